//! Finding the visible faces, and handing them out one by one.

use core::ops::ControlFlow;

use super::load::row_at;
use super::mesher::{set_bits, value_at};
use super::{Materials, Mesher, Quad};
use crate::bits::bytes::{tail, tail_mut};
use crate::cells::are_joined;
use crate::grid::{Axis, Face};
use crate::voxel::Voxel;

impl<V: Voxel, const EDGE: usize, M: Materials<V>> Mesher<V, EDGE, M> {
    /// Writes the visible faces of one direction to `planes`, as rows along x.
    #[inline(never)]
    pub(super) fn cull(&mut self, face: Face) {
        let (axis, side, hidden) = (face.axis(), Self::side(face), &self.hidden[face]);
        let (cubes, opaque) = (self.cubes.as_flattened(), self.opaque.as_flattened());
        let rows = self.planes.as_flattened_mut();
        if axis == Axis::X {
            let (up, down) = if face.is_positive() { (0, 1) } else { (1, 0) };
            for ((row, cubes), opaque) in rows.iter_mut().zip(cubes).zip(opaque) {
                *row = cubes & !(opaque << up >> down);
            }
            for (layer, &hidden) in
                self.planes.iter_mut().zip(hidden).filter(|(_, hidden)| **hidden != 0)
            {
                layer
                    .iter_mut()
                    .enumerate()
                    .for_each(|(y, row)| *row &= !((hidden >> y & 1) << side));
            }
        } else {
            // The neighbouring row is a fixed step away, except on the side, which is set afterwards.
            let (step, across) = if axis == Axis::Y { (1, EDGE) } else { (EDGE, 1) };
            let (own, next) = if face.is_positive() { (0, step) } else { (step, 0) };
            for ((row, cubes), opaque) in
                tail_mut(rows, own).iter_mut().zip(tail(cubes, own)).zip(tail(opaque, next))
            {
                *row = cubes & !opaque;
            }
            for (v, hidden) in hidden.iter().enumerate() {
                let index = side * step + v * across;
                if let (Some(row), Some(cubes)) = (rows.get_mut(index), cubes.get(index)) {
                    *row = cubes & !hidden;
                }
            }
        }
        if self.see_through != 0 {
            self.drop_faces_between_equals(face);
        }
    }

    fn drop_faces_between_equals(&mut self, face: Face) {
        let (axis, rows) = (face.axis(), self.planes.iter_mut().zip(&self.opaque));
        for (z, (layer, opaque)) in rows.enumerate() {
            for (y, (row, opaque)) in layer.iter_mut().zip(opaque).enumerate() {
                for cell in set_bits(*row & !opaque)
                    .map(|x| [x, y, z])
                    .filter(|cell| cell[axis] != Self::side(face))
                {
                    let mut next = cell;
                    next[axis] = if face.is_positive() { cell[axis] + 1 } else { cell[axis] - 1 };
                    let is_joined = row_at(&self.cubes, next[1], next[2]) >> next[0] & 1 == 1
                        && are_joined(
                            &self.materials,
                            value_at(&self.cells, cell),
                            value_at(&self.cells, next),
                        );
                    *row &= !(u32::from(is_joined) << cell[0]);
                }
            }
        }
    }

    /// How many faces [`Self::faces`] gives.
    pub fn face_count(&mut self) -> usize {
        let mut count = 0;
        for face in Face::ALL {
            self.cull(face);
            count += self
                .planes
                .as_flattened()
                .iter()
                .map(|row| row.count_ones() as usize)
                .sum::<usize>();
        }
        count
    }

    /// Hands `emit` each visible face as a 1×1 quad, until it breaks.
    pub fn faces<B>(&mut self, mut emit: impl FnMut(Quad<V>) -> ControlFlow<B>) -> ControlFlow<B> {
        for face in Face::ALL {
            self.cull(face);
            // Each loop's end is a wrong guess for the processor, so a word takes as many rows as fit.
            let (row_bits, per_word) = if EDGE <= 16 {
                (16, usize::BITS as usize / 16)
            } else {
                (32, usize::BITS as usize / 32)
            };
            for (z, (layer, cells)) in self.planes.iter().zip(&self.cells).enumerate() {
                for first in (0..EDGE.div_ceil(per_word)).map(|word| word * per_word) {
                    let row = |step: usize| {
                        layer
                            .get(first + step)
                            .map_or(0, |&row| (row as usize) << (step * row_bits))
                    };
                    let mut word = (0..per_word).fold(0, |word, step| word | row(step));
                    while word != 0 {
                        let bit = word.trailing_zeros() as usize;
                        let (x, y) = (bit % row_bits, first + bit / row_bits);
                        let value =
                            cells.as_flattened().get(x + y * EDGE).copied().unwrap_or(V::AIR);
                        emit(Quad {
                            cell: [x as u8, y as u8, z as u8],
                            size: [1, 1],
                            face,
                            value,
                        })?;
                        word &= word - 1;
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }
}
