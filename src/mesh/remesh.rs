//! Meshing again only the planes that an edit touches.
//!
//! A face lies between two layers of cells and depends on nothing else. So three layers of one
//! chunk's width are read at a time, which give the four planes on both sides of the middle one.

use core::ops::ControlFlow;

use super::layer::Layer;
use super::load::classify_row;
use super::masks::set_bits;
use super::{Class, Materials, Mesher, Plane};
use crate::bits::bytes::tail;
use crate::cells::{Cells, are_joined};
use crate::error::Error;
use crate::grid::{self, Axis, Edge, Face, Pos, Region};
use crate::voxel::Voxel;

const LAYERS: usize = 3;

/// Three layers square to an axis, or two at either end of `i32`.
struct Slab {
    axis: Axis,
    cells: Region,
    /// The middle layer's chunk, and its coordinate in that.
    chunk: Pos,
    middle: usize,
    /// 1 if the lowest layer does not exist.
    first: usize,
    /// Whether the planes below the middle layer were part of the slab before.
    is_half_done: bool,
}

/// The slabs that hold both sides of every cell in a box.
struct Slabs<const EDGE: usize> {
    edited: Region,
    /// The chunks that hold the box, and those that can be meshed at all.
    chunks: Region,
    meshable: Region,
}

impl<const EDGE: usize> Slabs<EDGE> {
    #[inline(never)]
    fn new(edited: &Region, bounds: &Region) -> Self {
        let edge = EDGE as i32;
        let within_i32 = Region::new([i32::MIN / edge; 3], [(i32::MAX - (edge - 1)) / edge; 3]);
        let (edited, meshable) =
            (edited.intersection(*bounds), Self::covering(bounds).intersection(within_i32));
        Self { edited, chunks: Self::covering(&edited), meshable }
    }

    #[inline(never)]
    fn covering(cells: &Region) -> Region {
        grid::chunks_covering::<EDGE>(*cells)
    }

    /// Stops at the first slab for which `visit` says false.
    #[inline(never)]
    fn visit(&self, visit: &mut dyn FnMut(&Slab) -> bool) {
        for axis in Axis::ALL {
            let mut columns = self.chunks.intersection(self.meshable);
            (columns.min[axis], columns.max[axis]) = (0, 0);
            if self.edited.is_empty() || columns.is_empty() {
                continue;
            }
            let (mut middle, last) = (self.edited.min[axis], self.edited.max[axis]);
            let mut is_half_done = false;
            loop {
                if !columns
                    .positions()
                    .all(|column| visit(&Self::slab(axis, column, middle, is_half_done)))
                {
                    return;
                } else if middle >= last {
                    break;
                }
                is_half_done = middle + 1 == last;
                middle += 2 - i32::from(is_half_done);
            }
        }
    }

    #[inline(never)]
    fn slab(axis: Axis, mut chunk: Pos, middle: i32, is_half_done: bool) -> Slab {
        let mut cells = Edge::of::<EDGE>().cells_at(Edge::of::<EDGE>().origin(chunk));
        (cells.min[axis], cells.max[axis]) = (middle.saturating_sub(1), middle.saturating_add(1));
        chunk[axis] = middle.div_euclid(EDGE as i32);
        let (first, middle) = (
            usize::from(middle == i32::MIN),
            middle.wrapping_sub(chunk[axis].wrapping_mul(EDGE as i32)),
        );
        Slab { axis, cells, chunk, middle: middle as usize, first, is_half_done }
    }

    /// The chunk and the coordinate in it of one of a slab's layers, if that can be meshed.
    #[inline(never)]
    fn locate(&self, slab: &Slab, number: usize) -> Option<(Pos, usize)> {
        let (mut chunk, axis) = (slab.chunk, slab.axis);
        let (step, layer) = match (slab.middle + number).checked_sub(1) {
            None => (-1, EDGE - 1),
            Some(layer) if layer == EDGE => (1, 0),
            Some(layer) => (0, layer),
        };
        chunk[axis] = chunk[axis].checked_add(step)?;
        self.meshable.contains(chunk).then_some((chunk, layer))
    }
}

impl Slab {
    fn thickness(&self) -> usize {
        (self.cells.max[self.axis] - self.cells.min[self.axis]) as usize + 1
    }

    /// The cells of one of its layers, out of all that were read. One that does not exist has none.
    #[inline(always)]
    fn layer<'a, V, const EDGE: usize>(
        &self,
        cells: &'a [V],
        number: usize,
        face: Face,
        layer: usize,
    ) -> Layer<'a, V> {
        let thickness = self.thickness();
        let (step, u_step, v_step) = match self.axis {
            Axis::X => (1, thickness, thickness * EDGE),
            Axis::Y => (EDGE, 1, thickness * EDGE),
            Axis::Z => (EDGE * EDGE, 1, EDGE),
        };
        let read = number.checked_sub(self.first).filter(|&read| read < thickness);
        Layer {
            face,
            axis: self.axis,
            layer,
            cells: read.map_or(&[], |read| tail(cells, read * step)),
            u_step,
            v_step,
        }
    }
}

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
        let (slabs, mut outcome) =
            (Slabs::<EDGE>::new(&edited, &source.bounds()), Ok(ControlFlow::Continue(())));
        // A cube of edge 1 or 2 is too thin to hold a slab.
        let mut spare = [V::AIR; LAYERS * 2 * 2];
        let cells = if EDGE < LAYERS {
            &mut spare
        } else {
            self.cells.as_flattened_mut().as_flattened_mut()
        };
        let mut work = Work { masks: &mut self.masks.hidden, materials: &self.materials };
        let Some(rows) = self.masks.faces.first_mut() else { return outcome };
        slabs.visit(&mut |slab| {
            if let Err(error) = source.read_box(slab.cells, cells) {
                outcome = Err(error);
                return false;
            }
            work.classify(slab, cells, &classify);
            let sides = [(0, 1), (1, 0), (1, 2), (2, 1)];
            for &(own, next) in tail(&sides, 2 * usize::from(slab.is_half_done)) {
                let Some((chunk, coordinate)) = slabs.locate(slab, own) else { continue };
                let layer = |number| {
                    slab.layer::<V, EDGE>(
                        cells,
                        number,
                        Face::new(slab.axis, next > own),
                        coordinate,
                    )
                };
                let own_layer = layer(own);
                work.cull([own, next], &own_layer, layer(next).cells, rows);
                if let stop @ ControlFlow::Break(_) = visit(Plane { chunk, layer: own_layer, rows })
                {
                    outcome = Ok(stop);
                    return false;
                }
            }
            true
        });
        outcome
    }
}

/// The room that a slab's rows of bits borrow.
struct Work<'a, M, const EDGE: usize> {
    /// For each layer its cubes, and then its opaque cells.
    masks: &'a mut [[u32; EDGE]; 2 * LAYERS],
    materials: &'a M,
}

impl<M, const EDGE: usize> Work<'_, M, EDGE> {
    #[inline(never)]
    fn classify<V: Voxel>(&mut self, slab: &Slab, cells: &[V], classify: &impl Fn(V) -> Class) {
        for (number, [cubes, opaque]) in self.masks.as_chunks_mut().0.iter_mut().enumerate() {
            let layer = slab.layer::<V, EDGE>(cells, number, Face::NegX, 0);
            for (v, (cubes, opaque)) in cubes.iter_mut().zip(opaque).enumerate() {
                let line = layer.cells_from(0, v);
                (*cubes, *opaque) = match line.first_chunk::<EDGE>() {
                    Some(row) if layer.u_step == 1 => classify_row(row, classify),
                    _ => classify_apart::<V, EDGE>(line, layer.u_step, classify),
                };
            }
        }
    }

    /// Writes the faces of the first layer that the second does not hide.
    #[inline(never)]
    fn cull<V: Voxel>(
        &self,
        numbers: [usize; 2],
        layer: &Layer<'_, V>,
        next_cells: &[V],
        rows: &mut [u32; EDGE],
    ) where
        M: Materials<V>,
    {
        let masks = self.masks.as_chunks::<2>().0;
        let (Some([cubes, opaque]), Some([next_cubes, next_opaque])) =
            (masks.get(numbers[0]), masks.get(numbers[1]))
        else {
            return;
        };
        for (v, row) in rows.iter_mut().enumerate() {
            *row = cubes[v] & !next_opaque[v];
            for u in set_bits(*row & !opaque[v] & next_cubes[v]) {
                let at = u * layer.u_step + v * layer.v_step;
                let pair = layer.cells.get(at).zip(next_cells.get(at));
                *row &= !(u32::from(pair.is_some_and(|(&a, &b)| are_joined(self.materials, a, b)))
                    << u);
            }
        }
    }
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
