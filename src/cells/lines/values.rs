//! Sheets into a slice of values.

use super::{SMALL_PALETTE, Sheets, TABLE_WIDTH};
use crate::bits::bytes::{fill, number};
use crate::bits::{self, mask};
use crate::voxel::Voxel;

/// An entry of a stored palette; air past its end.
#[inline(always)]
pub(crate) fn entry<V: Voxel>(palette: &[u8], slot: usize) -> V {
    let stored = match V::BYTES {
        2 => palette.as_chunks::<2>().0.get(slot).map(number),
        _ => palette.as_chunks::<4>().0.get(slot).map(number),
    };
    V::from_stored(stored.unwrap_or(0) as u32)
}

/// A small palette where an entry takes one load. A stored one is unaligned, and often in slow ROM.
pub(crate) struct Table<V>([V; SMALL_PALETTE]);

impl<V: Voxel> Table<V> {
    pub(crate) const AIR: Self = Self([V::AIR; SMALL_PALETTE]);

    /// Takes a palette in, if it is small.
    #[inline(never)]
    pub(crate) fn of(&mut self, palette: &[u8]) -> Option<&Self> {
        for (slot, value) in self.0.get_mut(..palette.len() / V::BYTES)?.iter_mut().enumerate() {
            *value = entry(palette, slot);
        }
        Some(self)
    }

    /// Fills `out` from the fields that start at `first`.
    #[inline(never)]
    pub(crate) fn read_run(&self, fields: &[u8], width: u32, first: usize, mut out: &mut [V]) {
        let (mut bit, per_word) = (first * width as usize, bits::fields_per_word(width));
        while !out.is_empty() {
            let (cells, later) = out.split_at_mut(per_word.min(out.len()));
            self.read_word(bits::word_at(fields, bit), width, cells);
            (out, bit) = (later, bit + per_word * width as usize);
        }
    }

    #[inline(always)]
    fn read_word(&self, mut word: usize, width: u32, cells: &mut [V]) {
        let field = mask(width) as usize % SMALL_PALETTE;
        for cell in cells {
            *cell = self.0[word & field];
            word >>= width;
        }
    }

    /// For lines that run along the cells.
    #[inline(never)]
    fn write_along(&self, sheet: &Sheets, cells: &mut [V]) {
        let mut at = sheet.at;
        for &word in sheet.words() {
            let Some(cells) = cells.get_mut(at..at + usize::from(sheet.len)) else { return };
            if sheet.width == 0 {
                fill(cells, self.0[0])
            } else {
                self.read_word(word, sheet.width.into(), cells)
            }
            at += sheet.apart;
        }
    }

    /// For lines that lie side by side in the cells.
    #[inline(never)]
    fn write_across(&self, sheet: &Sheets, cells: &mut [V]) {
        let (words, width) = (sheet.words(), u32::from(sheet.width));
        let (mut at, mut shift, field) = (sheet.at, 0, mask(width) as usize % SMALL_PALETTE);
        for _ in 0..sheet.len {
            let Some(cells) = cells.get_mut(at..at + words.len()) else { return };
            for (cell, word) in cells.iter_mut().zip(words) {
                *cell = self.0[word >> shift & field];
            }
            (at, shift) = (at + sheet.step, shift + width);
        }
    }
}

impl Sheets {
    /// Writes the values of this sheet and of all after it, whose words `gather` fills. With
    /// `has_gaps`, entry 0 leaves a cell as it is. An index past the palette's end is air.
    #[inline(never)]
    pub(crate) fn write<V: Voxel>(
        &mut self,
        palette: &[u8],
        has_gaps: bool,
        cells: &mut [V],
        gather: &mut dyn FnMut(&mut Self),
    ) {
        let mut table = Table::AIR;
        let table = if u32::from(self.width) <= TABLE_WIDTH && !has_gaps {
            table.of(palette)
        } else {
            None
        };
        loop {
            if self.width != 0 {
                gather(self);
            }
            match table {
                Some(table) if self.apart == 1 => table.write_across(self, cells),
                Some(table) => table.write_along(self, cells),
                None => self.write_singly(palette, has_gaps, cells),
            }
            if !self.advance() {
                return;
            }
        }
    }

    #[inline(never)]
    fn write_singly<V: Voxel>(&self, palette: &[u8], has_gaps: bool, cells: &mut [V]) {
        for (line, &(mut word)) in self.words().iter().enumerate() {
            let mut at = self.at + line * self.apart;
            for _ in 0..self.len {
                let slot = word & mask(self.width.into()) as usize;
                if let Some(cell) = cells.get_mut(at).filter(|_| slot != 0 || !has_gaps) {
                    *cell = entry(palette, slot);
                }
                (word, at) = (word >> self.width, at + self.step);
            }
        }
    }
}
