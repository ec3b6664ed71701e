//! What everything costs, in bytes. `memory-budget.md` has the tables and the advice.
//!
//! The sizes are `const fn`s, so they can stand in a type, and they are the same on every target.
//! Arguments out of range give `usize::MAX`, which no buffer has. Live values report their own bytes
//! through `used_bytes` and `reserved_bytes`.
//!
//! ```
//! use pocketvox::{Block, Fixed, PaletteChunk, budget};
//!
//! const CELLS: usize = budget::palette_chunk::<Block>(10, 16);
//! assert_eq!(CELLS, 536);
//! assert_eq!(size_of::<PaletteChunk<Block, 10, Fixed<CELLS>>>(), 556);
//! ```

mod entropy;
mod world;

use crate::grid::{Edge, MAX_EDGE};
use crate::neighbourhood::Layout;
use crate::palette::Shape;
use crate::voxel::Voxel;
use crate::{metadata, save, sparse};

pub use self::entropy::entropy;
pub use self::world::*;
pub use crate::palette::{MAX_VALUES, bits_per_cell};
pub use crate::save::journal_sizes::*;

const fn checked(edge: usize) -> Option<Edge> {
    if edge > MAX_EDGE { None } else { Edge::checked(edge as u8) }
}

/// The cell buffer of a [`PaletteChunk`](crate::PaletteChunk) that holds up to `values` different
/// values, air included.
pub const fn palette_chunk<V: Voxel>(edge: usize, values: usize) -> usize {
    match checked(edge) {
        Some(edge) if values <= MAX_VALUES => Shape::<V>::indexed(edge, values).len(),
        _ => usize::MAX,
    }
}

/// The record buffer of a chunk with `count` records and this many bytes of payload in all.
pub const fn records(count: usize, payload_bytes: usize) -> usize {
    count.saturating_mul(metadata::HEAD_LEN).saturating_add(payload_bytes)
}

/// A whole palette chunk of [`Fixed`](crate::Fixed) buffers of these sizes.
pub const fn fixed_chunk<V: Voxel>(cell_bytes: usize, record_bytes: usize) -> usize {
    let buffers = cell_bytes.div_ceil(4).saturating_add(record_bytes.div_ceil(4)).saturating_mul(4);
    buffers.saturating_add(size_of::<Shape<V>>() + 3 * size_of::<u32>())
}

/// The slots that a [`VoxelStore`](sparse::VoxelStore) needs for this many voxels.
pub const fn store_slots(voxels: usize) -> usize {
    sparse::slots_for(voxels)
}

/// A whole [`Inline`](sparse::Inline) store for this many voxels.
pub const fn store<V: Voxel, K: sparse::Key>(voxels: usize) -> usize {
    store_slots(voxels)
        .saturating_mul(size_of::<K>() + size_of::<V>())
        .saturating_add(size_of::<u32>())
}

/// A whole [`SparseChunk`](sparse::SparseChunk) of inline slots for this many voxels.
pub const fn sparse_chunk<V: Voxel, K: sparse::Key>(voxels: usize) -> usize {
    // Its coordinates, its box and its dirty flag.
    store::<V, K>(voxels).saturating_add(12 + 12 + 4)
}

/// A [`Mesher`](crate::mesh::Mesher).
pub const fn mesher<V: Voxel>(edge: usize) -> usize {
    if checked(edge).is_none() {
        return usize::MAX;
    }
    let (masks, cells) = ((3 * edge + 6) * edge + 1, (edge + 1) * edge * edge);
    masks * size_of::<u32>() + cells * size_of::<V>()
}

/// The memory that a game lends to a [`Neighbourhood`](crate::neighbourhood::Neighbourhood).
pub const fn neighbourhood(layout: Layout) -> usize {
    layout.words().saturating_mul(size_of::<u32>())
}

/// A save with no changes and this much of the game's own state.
pub const fn empty_save(state_bytes: usize) -> usize {
    state_bytes.saturating_add(save::EMPTY_LEN)
}
