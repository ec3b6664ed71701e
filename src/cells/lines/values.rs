//! Sheets into a slice of values.

use super::{Part, SMALL_PALETTE, Sheet, Sink};
use crate::bits::bytes::{fill, number, part_mut};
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
    fn write_along(&self, sheet: &Sheet<'_>, cells: &mut [V]) {
        let mut at = sheet.at;
        for &word in sheet.words {
            let Some(cells) = cells.get_mut(at..at + sheet.len) else { return };
            self.read_word(word, sheet.width, cells);
            at += sheet.apart;
        }
    }

    /// For lines that lie side by side in the cells.
    #[inline(never)]
    fn write_across(&self, sheet: &Sheet<'_>, cells: &mut [V]) {
        let (mut at, mut shift, field) = (sheet.at, 0, mask(sheet.width) as usize % SMALL_PALETTE);
        for _ in 0..sheet.len {
            let Some(cells) = cells.get_mut(at..at + sheet.words.len()) else { return };
            for (cell, word) in cells.iter_mut().zip(sheet.words) {
                *cell = self.0[word >> shift & field];
            }
            (at, shift) = (at + sheet.step, shift + sheet.width);
        }
    }
}

/// The sink that writes values.
pub(crate) struct Values<'a, V> {
    pub(crate) palette: &'a [u8],
    /// The same palette, where enough cells are read to pay for it.
    pub(crate) table: Option<&'a Table<V>>,
    pub(crate) cells: &'a mut [V],
}

impl<V: Voxel> Sink for Values<'_, V> {
    fn fill(&mut self, part: &Part) {
        let (value, [mut len, mut rows, layers]) = (entry(self.palette, 0), part.size);
        if len == part.steps[1] {
            (len, rows) = (len * rows, 1);
        }
        for z in 0..layers {
            for y in 0..rows {
                fill(
                    part_mut(self.cells, part.at + y * part.steps[1] + z * part.steps[2], len),
                    value,
                );
            }
        }
    }

    fn write(&mut self, sheet: &Sheet<'_>) {
        match self.table {
            Some(table) if sheet.apart == 1 => table.write_across(sheet, self.cells),
            Some(table) => table.write_along(sheet, self.cells),
            None => write_singly(self.palette, sheet, self.cells),
        }
    }
}

#[inline(never)]
fn write_singly<V: Voxel>(palette: &[u8], sheet: &Sheet<'_>, cells: &mut [V]) {
    for (line, &(mut word)) in sheet.words.iter().enumerate() {
        let mut at = sheet.at + line * sheet.apart;
        for _ in 0..sheet.len {
            let Some(cell) = cells.get_mut(at) else { return };
            *cell = entry(palette, word & mask(sheet.width) as usize);
            (word, at) = (word >> sheet.width, at + sheet.step);
        }
    }
}
