//! Meshing again only the planes that an edit touches.
//!
//! A face lies between two layers of cells and depends on nothing else. So three layers of one
//! chunk's width are read at a time, which give the four planes on both sides of the middle one.

use core::ops::ControlFlow;

use super::load::{classify_row, read};
use super::masks::{Masks, set_bits};
use super::slabs::{LAYERS, Slabs};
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
        self.masks.cubes.as_flattened_mut().fill(0);
        let mut slab = Slabs::<EDGE>::NONE;
        start(&mut slab, source, &edited);
        // A cube of edge 1 or 2 is too thin to hold a slab.
        let mut spare = [V::AIR; LAYERS * 2 * 2];
        let cells = if EDGE < LAYERS {
            &mut spare
        } else {
            self.cells.as_flattened_mut().as_flattened_mut()
        };
        let mut work = Work { masks: &mut self.masks, materials: &self.materials };
        while slab.advance() {
            read(source, &slab.cells, cells)?;
            work.classify(&slab, cells, &classify);
            if let stop @ ControlFlow::Break(_) = work.visit(&slab, cells, &mut visit) {
                return Ok(stop);
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

#[inline(never)]
fn start<const EDGE: usize>(slabs: &mut Slabs<EDGE>, source: &impl Cells, edited: &Region) {
    slabs.start(edited, &source.bounds());
}

/// The room that a slab's rows of bits borrow.
struct Work<'a, M, const EDGE: usize> {
    /// The six sides' rows hold each layer's cubes, and then its opaque cells.
    masks: &'a mut Masks<EDGE>,
    materials: &'a M,
}

impl<M, const EDGE: usize> Work<'_, M, EDGE> {
    #[inline(never)]
    fn classify<V: Voxel>(
        &mut self,
        slab: &Slabs<EDGE>,
        cells: &[V],
        classify: &impl Fn(V) -> Class,
    ) {
        for (number, [cubes, opaque]) in self.masks.hidden.as_chunks_mut().0.iter_mut().enumerate()
        {
            let layer = slab.layer(cells, number, Face::NegX, 0);
            for (v, (cubes, opaque)) in cubes.iter_mut().zip(opaque).enumerate() {
                let line = layer.cells_from(0, v);
                (*cubes, *opaque) = match line.first_chunk::<EDGE>() {
                    Some(row) if layer.u_step == 1 => classify_row(row, classify),
                    _ => classify_apart::<V, EDGE>(line, layer.u_step, classify),
                };
            }
        }
    }

    /// Hands out the planes on both sides of a slab's middle layer.
    #[inline(never)]
    fn visit<V: Voxel, B>(
        &mut self,
        slab: &Slabs<EDGE>,
        cells: &[V],
        visit: &mut impl FnMut(Plane<'_, V, EDGE>) -> ControlFlow<B>,
    ) -> ControlFlow<B>
    where
        M: Materials<V>,
    {
        const SIDES: [(u8, u8); 4] = [(0, 1), (1, 0), (1, 2), (2, 1)];
        let (masks, Some(rows)) =
            (self.masks.hidden.as_chunks::<2>().0, self.masks.faces.first_mut())
        else {
            return ControlFlow::Continue(());
        };
        for &(own, next) in tail(&SIDES, 2 * usize::from(slab.is_half_done)) {
            let (face, own, next) =
                (Face::new(slab.axis, next > own), usize::from(own), usize::from(next));
            let (Some((chunk, coordinate)), Some(own_masks), Some(next_masks)) =
                (slab.locate(own), masks.get(own), masks.get(next))
            else {
                continue;
            };
            let layer = slab.layer(cells, own, face, coordinate);
            if uncover(rows, own_masks, next_masks) {
                let next_cells = slab.layer(cells, next, face, 0).cells;
                for (v, row) in rows.iter_mut().enumerate() {
                    for u in set_bits(*row & !own_masks[1][v] & next_masks[0][v]) {
                        let at = u * layer.u_step + v * layer.v_step;
                        let pair = layer.cells.get(at).zip(next_cells.get(at));
                        *row &= !(u32::from(
                            pair.is_some_and(|(&a, &b)| are_joined(self.materials, a, b)),
                        ) << u);
                    }
                }
            }
            visit(Plane { chunk, layer, rows })?;
        }
        ControlFlow::Continue(())
    }
}

/// Writes the faces of one layer that no opaque cell of the next hides, and says whether any of them
/// looks into a cube, which is then see-through.
#[inline(never)]
fn uncover<const EDGE: usize>(
    rows: &mut [u32; EDGE],
    [cubes, _]: &[[u32; EDGE]; 2],
    [next_cubes, next_opaque]: &[[u32; EDGE]; 2],
) -> bool {
    let mut into_cubes = 0;
    for v in 0..EDGE {
        rows[v] = cubes[v] & !next_opaque[v];
        into_cubes |= rows[v] & next_cubes[v];
    }
    into_cubes != 0
}

/// [`classify_row`] for every `step`th cell. A row that does not exist is classed as air.
#[inline(always)]
fn classify_apart<V: Voxel, const EDGE: usize>(
    line: &[V],
    step: usize,
    classify: &impl Fn(V) -> Class,
) -> (u32, u32) {
    let row = match line.get(..(EDGE - 1) * LAYERS + 1) {
        Some(line) if step == LAYERS => core::array::from_fn(|u| line[u * LAYERS]),
        _ => core::array::from_fn(|u| line.get(u * step).copied().unwrap_or(V::AIR)),
    };
    classify_row::<V, EDGE>(&row, classify)
}
