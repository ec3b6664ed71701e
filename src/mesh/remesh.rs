//! Meshing again only the planes that an edit touches.
//!
//! A face lies between two layers of cells and depends on nothing else. So three layers of one
//! chunk's width are read at a time, which give the four planes on both sides of the middle one.

use core::array::from_fn;
use core::ops::ControlFlow;

use super::layer::Layer;
use super::load::classify_row;
use super::masks::set_bits;
use super::slab::{LAYERS, Slab};
use super::{Class, Materials, Mesher, Plane};
use crate::bits::bytes::tail;
use crate::cells::{Cells, are_joined};
use crate::error::Error;
use crate::grid::{Face, Region};
use crate::voxel::Voxel;

impl<V: Voxel, const EDGE: usize, M: Materials<V>> Mesher<V, EDGE, M> {
    /// Hands `visit` each plane of faces that a change to the cells in `edited` can alter, until it
    /// breaks. For one cell those are twelve planes, in up to four chunks. Their quads are those that
    /// [`Self::load_chunk`] would give, so a chunk that was meshed once needs no whole remesh, even if
    /// [`World::take_remesh`](crate::World::take_remesh) names it. It leaves nothing loaded.
    ///
    /// If your merge key looks at nearby cells, as ambient occlusion does, give `edited` a border.
    ///
    /// ```
    /// use core::ops::ControlFlow;
    /// use pocketvox::mesh::{Class, Mesher};
    /// use pocketvox::{Block, Chunk10, Region};
    ///
    /// let (mut chunk, mut mesher, mut mesh) = (Chunk10::new(), Mesher::<Block, 10>::new(), Vec::new());
    /// for pos in [[4, 4, 4], [5, 5, 5]] {
    ///     chunk.set(pos, Block::of::<1>())?;
    ///     let _ = mesher.remesh_planes(&chunk, Region::at(pos), Class::air_or_opaque, |plane| {
    ///         // A world has a mesh for each `plane.chunk()`.
    ///         mesh.retain(|quad| !plane.holds(quad));
    ///         plane.quads(|quad| {
    ///             mesh.push(quad);
    ///             ControlFlow::<()>::Continue(())
    ///         })
    ///     })?;
    /// }
    /// assert_eq!(mesh.len(), 12);
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    ///
    /// # Errors
    /// What `read_box` returns. The planes before it have been visited.
    pub fn remesh_planes<B>(
        &mut self,
        source: &impl Cells<Voxel = V>,
        edited: Region,
        classify: impl Fn(V) -> Class,
        mut visit: impl FnMut(Plane<'_, V, EDGE>) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B>, Error> {
        // The slabs overwrite whatever was loaded.
        self.masks.cubes.as_flattened_mut().fill(0);
        // A cube of edge 1 or 2 is too thin to hold a slab.
        let mut spare = [V::AIR; LAYERS * 2 * 2];
        let cells = if EDGE < LAYERS {
            &mut spare
        } else {
            self.cells.as_flattened_mut().as_flattened_mut()
        };
        // A slab's rows of bits borrow the room of the six sides.
        let layers = self.masks.hidden.as_chunks_mut().0;
        let faces = &mut self.masks.faces[0];
        let outcome = Slab::<EDGE>::for_each(edited, source.bounds(), |slab| {
            if let Err(error) = source.read_box(slab.cells(), cells) {
                return ControlFlow::Break(Err(error));
            }
            for (number, bits) in layers.iter_mut().enumerate() {
                classify_layer(&slab.layer(cells, number, Face::NegX, 0), &classify, bits);
            }
            // The four planes, each as the layer that has the faces and the one that they look into.
            const PLANES: [(usize, usize); 4] = [(0, 1), (1, 0), (1, 2), (2, 1)];
            for &(own, next) in tail(&PLANES, if slab.is_half_done { 2 } else { 0 }) {
                let Some((chunk, coordinate)) = slab.locate(own) else { continue };
                let Some(bits) = layers.get(own).zip(layers.get(next)) else { continue };
                let face = Face::new(slab.axis, next > own);
                let layer = slab.layer(cells, own, face, coordinate);
                let next_cells = slab.layer(cells, next, face, 0).cells;
                uncover(faces, bits, &|u, v| {
                    let at = u * layer.u_step + v * layer.v_step;
                    let pair = layer.cells.get(at).zip(next_cells.get(at));
                    pair.is_some_and(|(&a, &b)| are_joined(&self.materials, a, b))
                });
                visit(Plane { chunk, layer, rows: faces }).map_break(Ok)?;
            }
            ControlFlow::Continue(())
        });
        match outcome {
            ControlFlow::Continue(()) => Ok(ControlFlow::Continue(())),
            ControlFlow::Break(stop) => stop.map(ControlFlow::Break),
        }
    }
}

/// A layer's cubes and its opaque cells, as rows of bits along `u`.
type LayerBits<const EDGE: usize> = [[u32; EDGE]; 2];

/// A layer that does not exist is classed as air.
#[inline(never)] // Its loop needs all registers.
fn classify_layer<V: Voxel, const EDGE: usize>(
    layer: &Layer<'_, V>,
    classify: &impl Fn(V) -> Class,
    [cubes, opaque]: &mut LayerBits<EDGE>,
) {
    for v in 0..EDGE {
        let line = layer.cells_from(0, v);
        let across_x = line.get(..(EDGE - 1) * LAYERS + 1).filter(|_| layer.u_step == LAYERS);
        // The two usual steps are constants, which spares each cell a check of its bounds.
        (cubes[v], opaque[v]) = match (line.first_chunk::<EDGE>(), across_x) {
            (Some(row), _) if layer.u_step == 1 => classify_row(row, classify),
            (_, Some(line)) => classify_row::<V, EDGE>(&from_fn(|u| line[u * LAYERS]), classify),
            _ => {
                let cell = |u: usize| line.get(u * layer.u_step).copied().unwrap_or(V::AIR);
                classify_row::<V, EDGE>(&from_fn(cell), classify)
            }
        };
    }
}

/// Writes the faces of one layer that the next does not hide. It asks `are_joined` wherever a
/// see-through cell looks into another.
#[inline(never)] // Its loop needs all registers.
fn uncover<const EDGE: usize>(
    faces: &mut [u32; EDGE],
    ([cubes, opaque], [next_cubes, next_opaque]): (&LayerBits<EDGE>, &LayerBits<EDGE>),
    are_joined: &dyn Fn(usize, usize) -> bool,
) {
    let mut into_cubes = 0;
    for v in 0..EDGE {
        faces[v] = cubes[v] & !next_opaque[v];
        into_cubes |= faces[v] & next_cubes[v];
    }
    if into_cubes == 0 {
        return;
    }
    for v in 0..EDGE {
        for u in set_bits(faces[v] & !opaque[v] & next_cubes[v]) {
            faces[v] &= !(u32::from(are_joined(u, v)) << u);
        }
    }
}
