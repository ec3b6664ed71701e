//! The layers of cells that hold both sides of every cell in a box.

use core::ops::ControlFlow;

use super::layer::Layer;
use crate::bits::bytes::tail;
use crate::grid::{Axis, Edge, Face, Pos, Region};

pub(super) const LAYERS: usize = 3;

/// Three layers of one chunk's width, or two at either end of `i32`.
pub(super) struct Slab<const EDGE: usize> {
    pub(super) axis: Axis,
    /// Whether the planes below the middle layer were part of the slab before.
    pub(super) is_half_done: bool,
    /// The middle layer, and its chunk.
    middle: i32,
    chunk: Pos,
    /// The chunks that can be meshed at all.
    meshable: Region,
}

impl<const EDGE: usize> Slab<EDGE> {
    /// Hands `visit` the slabs around the edited cells that lie in `bounds`. For each axis, their
    /// middle layers are every second one of those cells, and the last.
    pub(super) fn for_each<B>(
        edited: Region,
        bounds: Region,
        mut visit: impl FnMut(&Self) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let edited = edited.intersection(bounds);
        if edited.is_empty() {
            return ControlFlow::Continue(());
        }
        let (edge, len) = (Edge::of::<EDGE>(), EDGE as i32);
        let within_i32 = Region::new([i32::MIN / len; 3], [(i32::MAX - (len - 1)) / len; 3]);
        let meshable = edge.chunks_covering(&bounds).intersection(within_i32);
        let chunks = edge.chunks_covering(&edited).intersection(meshable);
        for axis in Axis::ALL {
            let mut middle = edited.min[axis];
            let mut is_half_done = false;
            loop {
                // The middle layer may lie in a chunk that cannot be meshed, and still hide faces.
                let mut crossed = chunks;
                crossed.min[axis] = edge.split([middle; 3]).0[0];
                crossed.max[axis] = crossed.min[axis];
                for chunk in crossed {
                    visit(&Self { axis, is_half_done, middle, chunk, meshable })?;
                }
                if middle == edited.max[axis] {
                    break;
                }
                is_half_done = middle + 1 == edited.max[axis];
                middle += if is_half_done { 1 } else { 2 };
            }
        }
        ControlFlow::Continue(())
    }

    pub(super) fn cells(&self) -> Region {
        let mut cells = Edge::of::<EDGE>().cells_at(Edge::of::<EDGE>().origin(self.chunk));
        cells.min[self.axis] = self.middle.saturating_sub(1);
        cells.max[self.axis] = self.middle.saturating_add(1);
        cells
    }

    /// The chunk and the coordinate in it of one of the layers, if that can be meshed.
    pub(super) fn locate(&self, number: usize) -> Option<(Pos, usize)> {
        let axis = self.axis;
        let mut chunk = self.chunk;
        let middle = self.middle.wrapping_sub(chunk[axis].wrapping_mul(EDGE as i32)) as usize;
        let (step, layer) = match (middle + number).checked_sub(1) {
            None => (-1, EDGE - 1),
            Some(layer) if layer == EDGE => (1, 0),
            Some(layer) => (0, layer),
        };
        chunk[axis] = chunk[axis].checked_add(step)?;
        let meshable = self.meshable.min[axis]..=self.meshable.max[axis];
        meshable.contains(&chunk[axis]).then_some((chunk, layer))
    }

    /// The cells of one of the layers, out of all that were read. One that does not exist has none.
    pub(super) fn layer<'a, V>(
        &self,
        cells: &'a [V],
        number: usize,
        face: Face,
        layer: usize,
    ) -> Layer<'a, V> {
        let lacks_first = usize::from(self.middle == i32::MIN);
        let thickness = LAYERS - lacks_first - usize::from(self.middle == i32::MAX);
        let (step, u_step, v_step) = match self.axis {
            Axis::X => (1, thickness, thickness * EDGE),
            Axis::Y => (EDGE, 1, thickness * EDGE),
            Axis::Z => (EDGE * EDGE, 1, EDGE),
        };
        let read = number.checked_sub(lacks_first).filter(|&read| read < thickness);
        let cells = read.map_or(&[][..], |read| tail(cells, read * step));
        Layer { face, axis: self.axis, layer, cells, u_step, v_step }
    }
}
