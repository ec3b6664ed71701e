//! Turning palette indices into values.

use super::Lines;
use crate::bits::bytes::{fill, number};
use crate::bits::{self, mask};
use crate::voxel::Voxel;

/// A palette of up to this many entries is looked up in an aligned table, or in the bits of a word.
pub(super) const SMALL_PALETTE: usize = u32::BITS as usize;
/// The widest indices of such a palette.
pub(crate) const TABLE_WIDTH: u32 = SMALL_PALETTE.ilog2();

/// An entry of a stored palette; air past its end.
#[inline(always)] // It is a step of every get.
pub(crate) fn entry<V: Voxel>(palette: &[u8], index: usize) -> V {
    let stored = match V::BYTES {
        2 => palette.as_chunks::<2>().0.get(index).map(number),
        _ => palette.as_chunks::<4>().0.get(index).map(number),
    };
    V::from_stored(stored.unwrap_or(0) as u32)
}

/// A small palette where an entry takes one load. A stored one is unaligned, and often in slow ROM.
pub(crate) struct Table<V>([V; SMALL_PALETTE]);

impl<V: Voxel> Table<V> {
    pub(crate) const AIR: Self = Self([V::AIR; SMALL_PALETTE]);

    /// Takes a palette in, if it is small.
    pub(crate) fn of(&mut self, palette: &[u8]) -> Option<&Self> {
        for (index, value) in self.0.get_mut(..palette.len() / V::BYTES)?.iter_mut().enumerate() {
            *value = entry(palette, index);
        }
        Some(self)
    }

    /// Fills `out` from the indices that start at `first`.
    pub(crate) fn read_run(&self, indices: &[u8], width: u32, first: usize, mut out: &mut [V]) {
        let per_word = bits::fields_per_word(width);
        let mut bit = first * width as usize;
        while let Some(cells @ [_, ..]) = out.split_off_mut(..per_word.min(out.len())) {
            self.read_word(bits::word_at(indices, bit), width, cells);
            bit += per_word * width as usize;
        }
    }

    #[inline(always)] // A word has too few cells to pay for a call.
    fn read_word(&self, mut word: usize, width: u32, cells: &mut [V]) {
        // The remainder spares the table a check of its bounds.
        let field = mask(width) as usize % SMALL_PALETTE;
        for cell in cells {
            *cell = self.0[word & field];
            word >>= width;
        }
    }

    /// For lines that run along x.
    #[inline(never)] // Its loop needs all registers.
    pub(super) fn write_along(&self, lines: &Lines, cells: &mut [V]) {
        let mut at = lines.at;
        for &word in lines.words() {
            let Some(cells) = cells.get_mut(at..at + usize::from(lines.len)) else { return };
            match lines.width {
                0 => fill(cells, self.0[0]),
                width => self.read_word(word, width.into(), cells),
            }
            at += lines.to_next_line;
        }
    }

    /// For lines that lie side by side along x.
    #[inline(never)] // Its loop needs all registers.
    pub(super) fn write_across(&self, lines: &Lines, cells: &mut [V]) {
        let words = lines.words();
        let field = mask(lines.width.into()) as usize % SMALL_PALETTE;
        let mut at = lines.at;
        let mut shift = 0;
        for _ in 0..lines.len {
            let Some(cells) = cells.get_mut(at..at + words.len()) else { return };
            for (cell, word) in cells.iter_mut().zip(words) {
                *cell = self.0[word >> shift & field];
            }
            at += lines.to_next_cell;
            shift += u32::from(lines.width);
        }
    }
}
