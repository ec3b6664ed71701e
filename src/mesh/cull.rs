//! Finding the visible faces, and handing them out one by one.

use core::ops::ControlFlow;

use super::masks::set_bits;
use super::{Materials, Mesher, Quad};
use crate::bits::lowest_bit;
use crate::cells::are_joined;
use crate::grid::Face;
use crate::voxel::Voxel;

impl<V: Voxel, const EDGE: usize, M: Materials<V>> Mesher<V, EDGE, M> {
    /// Writes the visible faces of one direction to the masks, as rows along x. Returns a bit for
    /// each z that may have any.
    pub(super) fn cull(&mut self, face: Face) -> u32 {
        let filled = self.masks.cull(face);
        if self.masks.see_through != 0 {
            let cells = self.cells.as_flattened().as_flattened();
            self.masks.drop_joined(face, &|own, next| {
                let pair = cells.get(own).zip(cells.get(next));
                pair.is_some_and(|(&a, &b)| are_joined(&self.materials, a, b))
            });
        }
        filled
    }

    /// How many faces [`Self::faces`] gives.
    pub fn face_count(&mut self) -> usize {
        let mut count = 0;
        for face in Face::ALL {
            self.cull(face);
            let rows = self.masks.faces.as_flattened();
            count += rows.iter().map(|row| row.count_ones() as usize).sum::<usize>();
        }
        count
    }

    /// Hands `emit` each visible face as a 1×1 quad, until it breaks.
    pub fn faces<B>(&mut self, mut emit: impl FnMut(Quad<V>) -> ControlFlow<B>) -> ControlFlow<B> {
        // Each loop's end is a wrong guess for the processor, so a word takes as many rows as fit.
        let row_bits = if EDGE <= 16 { 16 } else { 32 };
        let per_word = usize::BITS as usize / row_bits;
        for face in Face::ALL {
            for z in set_bits(self.cull(face)) {
                let Some((rows, cells)) = self.masks.faces.get(z).zip(self.cells.get(z)) else {
                    break;
                };
                for first in (0..EDGE.div_ceil(per_word)).map(|word| word * per_word) {
                    let row = |step| rows.get(first + step).map_or(0, |&row: &u32| row as usize);
                    let mut word =
                        (0..per_word).fold(0, |word, step| word | row(step) << (step * row_bits));
                    while word != 0 {
                        let bit = match usize::BITS {
                            64 => word.trailing_zeros() as usize,
                            _ => lowest_bit(word as u32),
                        };
                        let (x, y) = (bit % row_bits, first + bit / row_bits);
                        let value =
                            cells.as_flattened().get(x + y * EDGE).copied().unwrap_or(V::AIR);
                        let cell = [x as u8, y as u8, z as u8];
                        emit(Quad { cell, size: [1, 1], face, value })?;
                        word &= word - 1;
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }
}
