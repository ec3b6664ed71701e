//! Gathering a word of indices for each of some lines, from the layouts that do not store them plainly.

use super::ranked::Ranked;
use crate::bits::{self, mask};
use crate::cells::Lines;
use crate::grid::Crop;

pub(super) struct Rows<'a> {
    pub(super) numbers: &'a [u8],
    pub(super) number_width: u32,
    pub(super) indices: &'a [u8],
    pub(super) width: u32,
    pub(super) row_bits: usize,
}

impl Rows<'_> {
    #[inline(always)]
    pub(super) fn gather(&self, lines: &Lines, words: &mut [usize]) {
        self.read_numbers(lines, words);
        // Neighbouring lines are often the same row.
        let (from, mut row, mut indices) = (lines.from * self.width as usize, usize::MAX, 0);
        for word in words {
            if *word != row {
                (row, indices) = (*word, bits::word_at(self.indices, *word * self.row_bits + from));
            }
            *word = indices;
        }
    }

    #[inline(never)]
    fn read_numbers(&self, lines: &Lines, mut out: &mut [usize]) {
        let width = self.number_width;
        // A blob has at most 1,024 rows, but a damaged one may claim more.
        let per_word = if lines.skip == 1 && (1..16).contains(&width) {
            bits::fields_per_word(width)
        } else {
            1
        };
        let (mut bit, apart) =
            (lines.first * width as usize, per_word * lines.skip * width as usize);
        while !out.is_empty() {
            let (numbers, later) = out.split_at_mut(per_word.min(out.len()));
            let mut word = bits::word_at(self.numbers, bit);
            for number in numbers {
                (*number, word) = (word & mask(width) as usize, word >> width);
            }
            (out, bit) = (later, bit + apart);
        }
    }
}

/// A cell, and the exceptions before it.
#[derive(Clone, Copy)]
struct Count {
    cell: usize,
    before: usize,
}

pub(super) struct Exceptions<'a> {
    bitmap: &'a [u8],
    volume: usize,
    row_len: usize,
    indices: &'a [u8],
    width: u32,
    slot_width: u32,
    /// Where the last sheet started and ended. The next one nearly always starts at one of them.
    start: Count,
    end: Count,
}

impl<'a> Exceptions<'a> {
    #[inline(always)]
    pub(super) const fn new(
        bitmap: &'a [u8],
        crop: &Crop,
        indices: &'a [u8],
        [width, slot_width]: [u32; 2],
    ) -> Self {
        let start = Count { cell: 0, before: 0 };
        Self {
            bitmap,
            volume: crop.volume(),
            row_len: crop.width(),
            indices,
            width,
            slot_width,
            start,
            end: start,
        }
    }

    #[inline(always)]
    pub(super) fn gather(&mut self, lines: &Lines, words: &mut [usize]) {
        let (mut cell, row_len) = (lines.first * self.row_len, self.row_len);
        let (skipped, wanted) = (mask(lines.from as u32), u32::MAX >> (32 - lines.len));
        let mut count = if self.start.cell == cell { self.start } else { self.end };
        if count.cell != cell {
            count = self.count_before(cell);
        }
        self.start = count;
        for word in words {
            if count.cell != cell {
                count = self.count_before(cell);
            }
            let row = bits::wide_field_at(self.bitmap, cell, row_len as u32);
            *word = match row >> lines.from & wanted {
                0 => 0,
                cells => self.spread(count.before + bits::ones(row & skipped), cells),
            };
            count = Count { cell: cell + row_len, before: count.before + bits::ones(row) };
            cell += lines.skip * row_len;
        }
        self.end = count;
    }

    #[inline(never)]
    fn count_before(&self, cell: usize) -> Count {
        Count { cell, before: Ranked::new(self.bitmap, self.volume).rank(cell) }
    }

    /// The indices of some cells, of which those with a bit are the exceptions from `first` on.
    #[inline(never)]
    fn spread(&self, first: usize, mut cells: u32) -> usize {
        let mut fields = bits::word_at(self.indices, first * self.width as usize);
        let (mut word, mut unit, field) = (0usize, 1usize, mask(self.width) as usize);
        loop {
            if cells & 1 == 1 {
                // Only damage makes an index so large that it reaches into the next.
                word = word.wrapping_add(((fields & field) + 1).wrapping_mul(unit));
                fields >>= self.width;
            }
            (cells, unit) = (cells >> 1, unit << self.slot_width);
            if cells == 0 {
                return word;
            }
        }
    }
}
