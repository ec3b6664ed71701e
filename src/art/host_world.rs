//! The world that holds a scene, at each edge and cell type that is compiled in.

use std::vec::Vec;

use super::error::{self, dimensions};
use crate::grid::{self, Edge, Region, Window};
use crate::voxel::Voxel;
use crate::world::{Air, World};

pub(super) type HostWorld<V, const EDGE: usize> = World<Air<V>, Vec<u8>, EDGE>;

/// Evaluates an expression with the constant `$name` set to an edge, or returns an error if that is
/// none of the four that are compiled in.
macro_rules! with_edge {
    ($edge:expr, $name:ident => $body:expr) => {
        $crate::art::host_world::with_edge!(@among 8 10 16 32; $edge, $name => $body)
    };
    (@among $($known:literal)*; $edge:expr, $name:ident => $body:expr) => {
        match $edge {
            $($known => {
                const $name: usize = $known;
                $body
            })*
            other => return Err($crate::art::host_world::wrong_edge(other)),
        }
    };
}
pub(super) use with_edge;

/// The same, with `$cell` set to a cell type too.
macro_rules! with_types {
    ($packed:expr, $edge:expr, $cell:ident, $name:ident => $body:expr) => {
        if $packed {
            type $cell = Option<$crate::voxel::PackedVoxel>;
            $crate::art::host_world::with_edge!($edge, $name => $body)
        } else {
            type $cell = $crate::voxel::Block;
            $crate::art::host_world::with_edge!($edge, $name => $body)
        }
    };
}
pub(super) use with_types;

pub(super) fn wrong_edge(found: usize) -> error::Error {
    error::Error::unsupported(format_args!(
        "wrong chunk edge (found {found}, expected 8, 10, 16 or 32)"
    ))
}

/// An empty world that covers `cells`.
pub(super) fn blank<V: Voxel, const EDGE: usize>(
    cells: Region,
) -> Result<HostWorld<V, EDGE>, error::Error> {
    let chunks = grid::chunks_covering::<EDGE>(cells);
    let corners = [(chunks.min, cells.min), (chunks.max, cells.max)];
    if let Some((_, cell)) = corners.iter().find(|end| grid::chunk_cells::<EDGE>(end.0).is_none()) {
        return Err(error::Error::limit(format_args!(
            "at edge {EDGE}, the chunk around {} reaches beyond 32-bit coordinates; move the scene \
             nearer to the origin, as --origin does",
            error::position(*cell)
        )));
    }
    // A world takes any number of chunks, but a scene must fit a level.
    Window::new(Edge::of::<EDGE>(), chunks).map_err(|_| {
        error::Error::limit(format_args!(
            "the scene spans {} cells, too many at edge {EDGE}: a level has at most 65,536 cells an \
             axis and 16,777,216 chunks; move its parts closer or use a larger --edge",
            dimensions(cells)
        ))
    })?;
    Ok(World::over_air(Vec::new(), chunks)?)
}
