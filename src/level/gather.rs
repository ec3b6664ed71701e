//! Gathering a word of a blob's indices for each of some lines, where they are not plain.

use super::blob::{Blob, Form};
use super::ranked::Ranked;
use crate::bits::bytes::tail;
use crate::bits::{self, mask};
use crate::cells::Lines;

pub(super) struct Gatherer<'a> {
    blobs: &'a [u8],
    blob: &'a Blob,
    /// The cell after the last line, and the exceptions before it. The next line mostly starts there,
    /// which spares counting them.
    next_cell: usize,
    next_rank: usize,
}

impl<'a> Gatherer<'a> {
    pub(super) const fn new(blobs: &'a [u8], blob: &'a Blob) -> Self {
        Self { blobs, blob, next_cell: 0, next_rank: 0 }
    }

    /// The indices that it gives are wide enough for every entry.
    pub(super) fn gather(&mut self, lines: &mut Lines) {
        let blob = self.blob;
        let Form::Rows(axis) = blob.form() else { return self.gather_exceptions(lines) };
        read_numbers(lines, tail(self.blobs, blob.body_at), blob.number_width.into());
        look_up_rows(lines, tail(self.blobs, blob.indices_at), blob.crop.size[axis].into());
    }

    #[inline(never)] // Its loop needs all registers.
    fn gather_exceptions(&mut self, lines: &mut Lines) {
        let bitmap = tail(self.blobs, self.blob.body_at);
        let line_len = self.blob.crop.width();
        let Lines { from, len, width, skip, first, .. } = *lines;
        let wanted = u32::MAX >> (32 - len);
        let mut cell = first * line_len;
        for word in lines.words_mut() {
            if cell != self.next_cell {
                self.next_rank = Ranked::new(bitmap, self.blob.crop.volume()).rank(cell);
            }
            let exceptions = bits::wide_field_at(bitmap, cell, line_len as u32);
            *word = match exceptions >> from & wanted {
                0 => 0,
                cells => {
                    let first = self.next_rank + bits::ones(exceptions & mask(from.into()));
                    self.spread(first, cells, width.into())
                }
            };
            self.next_cell = cell + line_len;
            self.next_rank += bits::ones(exceptions);
            cell += skip * line_len;
        }
    }

    /// The indices of some cells, of which those with a bit are the exceptions from `first` on.
    #[inline(never)] // Its loop needs all registers.
    fn spread(&self, first: usize, mut cells: u32, width: u32) -> usize {
        let stored_width = u32::from(self.blob.width);
        let field = mask(stored_width) as usize;
        let mut stored =
            bits::word_at(tail(self.blobs, self.blob.indices_at), first * stored_width as usize);
        let mut word = 0usize;
        let mut unit = 1usize;
        while cells != 0 {
            if cells & 1 == 1 {
                // Only damage makes an index so large that it reaches into the next.
                word = word.wrapping_add(((stored & field) + 1).wrapping_mul(unit));
                stored >>= stored_width;
            }
            cells >>= 1;
            unit <<= width;
        }
        word
    }
}

/// Gives each line's word the number of its row.
#[inline(never)] // Its loop needs all registers.
fn read_numbers(lines: &mut Lines, numbers: &[u8], width: u32) {
    // A blob has at most 1,024 rows, but a damaged one may claim more.
    let per_word = if lines.skip == 1 && width < 16 { bits::fields_per_word(width) } else { 1 };
    let word_bits = per_word * lines.skip * width as usize;
    let mut bit = lines.first * width as usize;
    let mut rest = lines.words_mut();
    while let Some(some @ [_, ..]) = rest.split_off_mut(..per_word.min(rest.len())) {
        let mut word = bits::word_at(numbers, bit);
        for number in some {
            *number = word & mask(width) as usize;
            word >>= width;
        }
        bit += word_bits;
    }
}

/// Replaces each row number by that row's indices. Neighbouring lines are often the same row.
#[inline(never)] // Its loop needs all registers.
fn look_up_rows(lines: &mut Lines, indices: &[u8], row_len: usize) {
    let width = usize::from(lines.width);
    let from = usize::from(lines.from) * width;
    let row_bits = row_len * width;
    let mut last_row = None;
    let mut found = 0;
    for word in lines.words_mut() {
        if last_row != Some(*word) {
            last_row = Some(*word);
            found = bits::word_at(indices, *word * row_bits + from);
        }
        *word = found;
    }
}
