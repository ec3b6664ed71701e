//! Lines into a slice of values. Each loop is small enough for the eight registers of Thumb code.

use super::{Lines, SMALL_PALETTE, Sink};
use crate::bits::bytes::{number, tail_mut};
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
            let (mut word, field) =
                (bits::word_at(fields, bit), mask(width) as usize % SMALL_PALETTE);
            for cell in cells {
                *cell = self.0[word & field];
                word >>= width;
            }
            (out, bit) = (later, bit + per_word * width as usize);
        }
    }

    /// [`Self::read_run`] into every `step`th cell.
    #[inline(never)]
    fn read_apart(&self, lines: &Lines<'_>, first: usize, out: &mut [V]) {
        let &Lines { fields, width, len, step, .. } = lines;
        let (mut bit, per_word) = (first * width as usize, bits::fields_per_word(width));
        let (mut at, end) = (0, out.len().min(len * step));
        while at < end {
            let (mut word, field) =
                (bits::word_at(fields, bit), mask(width) as usize % SMALL_PALETTE);
            let cells = out.get_mut(..end.min(at + per_word * step)).unwrap_or_default();
            while let Some(cell) = cells.get_mut(at) {
                *cell = self.0[word & field];
                (word, at) = (word >> width, at + step);
            }
            bit += per_word * width as usize;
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
    fn line(&mut self, lines: &Lines<'_>, first: usize, at: usize, count: usize) {
        let out = tail_mut(self.cells, at);
        match self.table {
            Some(table) if lines.skip == 1 && lines.len > 1 && lines.width != 0 => match lines.step
            {
                1 => table.read_run(
                    lines.fields,
                    lines.width,
                    first,
                    bits::bytes::part_mut(out, 0, lines.len),
                ),
                _ => table.read_apart(lines, first, out),
            },
            _ => read_singly(self.palette, lines, first, out),
        }
        if count > 1 {
            repeat(lines, count, out);
        }
    }

    fn exceptions(&mut self, lines: &Lines<'_>, first: usize, at: usize, mut cells: u32) {
        let mut bit = first * lines.width as usize;
        for cell in tail_mut(self.cells, at) {
            if cells & 1 == 1 {
                *cell = entry(self.palette, 1 + bits::field_at(lines.fields, bit, lines.width));
                bit += lines.width as usize;
            }
            cells >>= 1;
            if cells == 0 {
                break;
            }
        }
    }
}

#[inline(never)]
fn read_singly<V: Voxel>(palette: &[u8], lines: &Lines<'_>, first: usize, out: &mut [V]) {
    let &Lines { fields, width, len, skip, step, .. } = lines;
    if width == 0 {
        return fill_apart(out, 0, step, len, entry(palette, 0));
    }
    let (mut bit, mut at) = (first * width as usize, 0);
    let out = out.get_mut(..out.len().min(len * step)).unwrap_or_default();
    while let Some(cell) = out.get_mut(at) {
        *cell = entry(palette, bits::field_at(fields, bit, width));
        (bit, at) = (bit + skip * width as usize, at + step);
    }
}

/// Copies the line at the start of `out` to the lines after it, which are air.
#[inline(never)]
fn repeat<V: Voxel>(lines: &Lines<'_>, count: usize, out: &mut [V]) {
    for at in (0..lines.len).map(|cell| cell * lines.step) {
        if let Some(&value) = out.get(at).filter(|&&value| value != V::AIR) {
            fill_apart(out, at + lines.apart, lines.apart, count - 1, value);
        }
    }
}

#[inline(always)]
fn fill_apart<V: Copy>(out: &mut [V], mut at: usize, step: usize, len: usize, value: V) {
    let out = out.get_mut(..out.len().min(at + len * step)).unwrap_or_default();
    while let Some(cell) = out.get_mut(at) {
        (*cell, at) = (value, at + step);
    }
}
