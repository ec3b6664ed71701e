//! The layers of cells that hold both sides of every cell in a box.

use super::layer::Layer;
use crate::bits::bytes::tail;
use crate::grid::{Axis, Edge, Face, Pos, Region};

pub(super) const LAYERS: usize = 3;

/// A walk over slabs: three layers of one chunk's width, or two at either end of `i32`. For each
/// axis, the middle layers are every second one of the box, and its last.
pub(super) struct Slabs<const EDGE: usize> {
    pub(super) cells: Region,
    pub(super) axis: Axis,
    /// Whether the planes below the middle layer were part of the slab before.
    pub(super) is_half_done: bool,
    is_started: bool,
    /// The middle layer, and its chunk.
    middle: i32,
    chunk: Pos,
    edited: Region,
    /// The chunks that hold the box, and those that can be meshed at all.
    chunks: Region,
    meshable: Region,
}

impl<const EDGE: usize> Slabs<EDGE> {
    pub(super) const NONE: Self = Self {
        cells: Region::EMPTY,
        axis: Axis::X,
        is_half_done: false,
        is_started: false,
        middle: 0,
        chunk: [0; 3],
        edited: Region::EMPTY,
        chunks: Region::EMPTY,
        meshable: Region::EMPTY,
    };

    #[inline(never)]
    pub(super) fn start(&mut self, edited: &Region, bounds: &Region) {
        let edge = EDGE as i32;
        let within_i32 = Region::new([i32::MIN / edge; 3], [(i32::MAX - (edge - 1)) / edge; 3]);
        (self.edited, self.meshable) =
            (edited.intersection(*bounds), Self::covering(bounds).intersection(within_i32));
        self.chunks = Self::covering(&self.edited).intersection(self.meshable);
    }

    #[inline(never)]
    fn covering(cells: &Region) -> Region {
        let mut corners = [cells.min, cells.max];
        corners.as_flattened_mut().iter_mut().for_each(|cell| *cell = Self::chunk_of(*cell));
        if cells.is_empty() { Region::EMPTY } else { Region::new(corners[0], corners[1]) }
    }

    /// Near the origin it multiplies, since small cores divide slowly.
    #[inline(always)]
    fn chunk_of(coordinate: i32) -> i32 {
        let (edge, bias) = (EDGE as i32, (1 << 15) / EDGE as i32);
        match u16::try_from(coordinate.wrapping_add(bias * edge)) {
            Ok(biased) => Edge::of::<EDGE>().divide(biased.into()).0 as i32 - bias,
            Err(_) => coordinate.div_euclid(edge),
        }
    }

    /// Moves on to the next slab, and says if there is one.
    #[inline(never)]
    pub(super) fn advance(&mut self) -> bool {
        let has_next = if self.is_started {
            self.step()
        } else {
            !self.edited.is_empty() && self.begin(Axis::X)
        };
        if has_next {
            let (axis, middle) = (self.axis, self.middle);
            self.chunk[axis] = Self::chunk_of(middle);
            self.cells = Edge::of::<EDGE>().cells_at(Edge::of::<EDGE>().origin(self.chunk));
            (self.cells.min[axis], self.cells.max[axis]) =
                (middle.saturating_sub(1), middle.saturating_add(1));
        }
        has_next
    }

    /// Goes to the first slab of this axis or a later one. A cell in a chunk that leaves `i32` has
    /// slabs on one axis at most.
    fn begin(&mut self, first: Axis) -> bool {
        let has_slabs =
            |axis: &Axis| axis.others().iter().all(|&a| self.chunks.min[a] <= self.chunks.max[a]);
        let Some(axis) = Axis::ALL.into_iter().filter(|&axis| axis >= first).find(has_slabs) else {
            return false;
        };
        (self.axis, self.middle, self.chunk) = (axis, self.edited.min[axis], self.chunks.min);
        (self.is_started, self.is_half_done) = (true, false);
        true
    }

    fn step(&mut self) -> bool {
        for a in self.axis.others() {
            if self.chunk[a] < self.chunks.max[a] {
                self.chunk[a] += 1;
                return true;
            }
            self.chunk[a] = self.chunks.min[a];
        }
        let last = self.edited.max[self.axis];
        if self.middle < last {
            self.is_half_done = self.middle + 1 == last;
            self.middle += 2 - i32::from(self.is_half_done);
            return true;
        }
        Axis::ALL.get(self.axis as usize + 1).is_some_and(|&next| self.begin(next))
    }

    /// The chunk and the coordinate in it of one of the layers, if that can be meshed.
    #[inline(never)]
    pub(super) fn locate(&self, number: usize) -> Option<(Pos, usize)> {
        let (mut chunk, axis) = (self.chunk, self.axis);
        let middle = self.middle.wrapping_sub(chunk[axis].wrapping_mul(EDGE as i32)) as usize;
        let (step, layer) = match (middle + number).checked_sub(1) {
            None => (-1, EDGE - 1),
            Some(layer) if layer == EDGE => (1, 0),
            Some(layer) => (0, layer),
        };
        let moved = chunk[axis].checked_add(step)?;
        chunk[axis] = moved;
        (self.meshable.min[axis] <= moved && moved <= self.meshable.max[axis])
            .then_some((chunk, layer))
    }

    /// The cells of one of the layers, out of all that were read. One that does not exist has none.
    #[inline(always)]
    pub(super) fn layer<'a, V>(
        &self,
        cells: &'a [V],
        number: usize,
        face: Face,
        layer: usize,
    ) -> Layer<'a, V> {
        let (lacks_first, lacks_last) =
            (usize::from(self.middle == i32::MIN), usize::from(self.middle == i32::MAX));
        let thickness = LAYERS - lacks_first - lacks_last;
        let (step, u_step, v_step) = match self.axis {
            Axis::X => (1, thickness, thickness * EDGE),
            Axis::Y => (EDGE, 1, thickness * EDGE),
            Axis::Z => (EDGE * EDGE, 1, EDGE),
        };
        let read = number.checked_sub(lacks_first).filter(|&read| read < thickness);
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
