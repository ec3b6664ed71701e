//! Gathering a word of a blob's indices for each line of a sheet.

use super::blob::{Blob, Form};
use super::ranked::Ranked;
use crate::bits::bytes::tail;
use crate::bits::{self, mask};
use crate::cells::Sheets;

/// A cell of the box, and the exceptions before it.
#[derive(Clone, Copy)]
struct Count {
    cell: usize,
    before: usize,
}

pub(super) struct Gatherer<'a> {
    blobs: &'a [u8],
    blob: &'a Blob,
    /// Where the last sheet started and ended. The next one nearly always starts at one of them.
    start: Count,
    end: Count,
}

impl<'a> Gatherer<'a> {
    #[inline(always)]
    pub(super) const fn new(blobs: &'a [u8], blob: &'a Blob) -> Self {
        let start = Count { cell: 0, before: 0 };
        Self { blobs, blob, start, end: start }
    }

    /// The sheet's lines run along [`Blob::axis`], and its indices have [`Blob::slot_width`].
    #[inline(never)]
    pub(super) fn gather(&mut self, sheet: &mut Sheets) {
        let blob = self.blob;
        match blob.form() {
            Form::Plain => sheet.gather_plain(tail(self.blobs, blob.indices_at), blob.crop.width()),
            Form::Rows(axis) => {
                read_numbers(sheet, tail(self.blobs, blob.body_at), blob.number_width.into());
                look_up_rows(sheet, tail(self.blobs, blob.indices_at), blob.crop.size[axis].into());
            }
            Form::Exceptions => self.gather_exceptions(sheet),
        }
    }

    #[inline(never)]
    fn gather_exceptions(&mut self, sheet: &mut Sheets) {
        let (bitmap, row_len) = (tail(self.blobs, self.blob.body_at), self.blob.crop.width());
        let (mut cell, apart) =
            (usize::from(sheet.first) * row_len, usize::from(sheet.skip) * row_len);
        let (from, wanted, slot_width) =
            (u32::from(sheet.from), u32::MAX >> (32 - sheet.len), sheet.width.into());
        if self.start.cell == cell {
            self.end = self.start;
        }
        self.start = self.count_before(cell);
        self.end = self.start;
        for word in sheet.words_mut() {
            let (before, row) =
                (self.count_before(cell).before, bits::wide_field_at(bitmap, cell, row_len as u32));
            *word = match row >> from & wanted {
                0 => 0,
                cells => self.spread(before + bits::ones(row & mask(from)), cells, slot_width),
            };
            self.end = Count { cell: cell + row_len, before: before + bits::ones(row) };
            cell += apart;
        }
    }

    #[inline(always)]
    fn count_before(&self, cell: usize) -> Count {
        let rank =
            || Ranked::new(tail(self.blobs, self.blob.body_at), self.blob.crop.volume()).rank(cell);
        Count { cell, before: if self.end.cell == cell { self.end.before } else { rank() } }
    }

    /// The indices of some cells, of which those with a bit are the exceptions from `first` on.
    #[inline(never)]
    fn spread(&self, first: usize, mut cells: u32, slot_width: u32) -> usize {
        let width = u32::from(self.blob.width);
        let mut fields =
            bits::word_at(tail(self.blobs, self.blob.indices_at), first * width as usize);
        let (mut word, mut unit, field) = (0usize, 1usize, mask(width) as usize);
        loop {
            if cells & 1 == 1 {
                // Only damage makes an index so large that it reaches into the next.
                word = word.wrapping_add(((fields & field) + 1).wrapping_mul(unit));
                fields >>= width;
            }
            (cells, unit) = (cells >> 1, unit << slot_width);
            if cells == 0 {
                return word;
            }
        }
    }
}

/// Gives each line's word the number of its row.
#[inline(never)]
fn read_numbers(sheet: &mut Sheets, numbers: &[u8], width: u32) {
    // A blob has at most 1,024 rows, but a damaged one may claim more.
    let per_word = if sheet.skip == 1 && width < 16 { bits::fields_per_word(width) } else { 1 };
    let mut bit = usize::from(sheet.first) * width as usize;
    let (apart, mut out) = (per_word * usize::from(sheet.skip) * width as usize, sheet.words_mut());
    while !out.is_empty() {
        let (now, later) = out.split_at_mut(per_word.min(out.len()));
        let mut word = bits::word_at(numbers, bit);
        for number in now {
            (*number, word) = (word & mask(width) as usize, word >> width);
        }
        (out, bit) = (later, bit + apart);
    }
}

/// Replaces each row number by that row's indices. Neighbouring lines are often the same row.
#[inline(never)]
fn look_up_rows(sheet: &mut Sheets, indices: &[u8], row_len: usize) {
    let width = usize::from(sheet.width);
    let (from, row_bits, mut row, mut found) =
        (usize::from(sheet.from) * width, row_len * width, usize::MAX, 0);
    for word in sheet.words_mut() {
        if *word != row {
            (row, found) = (*word, bits::word_at(indices, *word * row_bits + from));
        }
        *word = found;
    }
}
