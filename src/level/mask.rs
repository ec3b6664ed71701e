//! Which of a level's cells pass a test, through each blob's palette and in its own layout.
//!
//! All bits start as air's answer, and those of the entries that answer otherwise are flipped. Views
//! and light stand on this with frames of their own, so it is shallower than reading values.

use super::blob::{Blob, Form};
use super::ranked::Ranked;
use super::read::Chunks;
use crate::bits::{self, bytes};
use crate::cells::mask::{SMALL, Sieve, Span};
use crate::cells::{Mask, Parts, entry};
use crate::grid::{self, Axis, Region};
use crate::voxel::Voxel;

impl Chunks<'_> {
    #[inline(never)]
    pub(super) fn test_part<V: Voxel>(&self, part: &Region, mask: &mut Mask<'_, V>) {
        let (air, mut piece) = ((mask.test)(V::AIR), Parts::START);
        if air {
            mask.fill(part, true);
        }
        while piece.advance(&self.window, part) {
            let Some(blob) = &self.blob_at(piece.index) else { continue };
            let Some(span) = &mask.span(&blob.crop, &piece) else { continue };
            let (blobs, palette) = (self.directory.blobs, blob.palette(self.directory.blobs));
            match palette.len() / V::BYTES {
                entries @ 1..=SMALL => match mask.unusual(palette, entries, air) {
                    0 => {}
                    chosen => {
                        blob.flip(blobs, span, [chosen, u32::MAX >> (SMALL - entries)], mask.rows)
                    }
                },
                _ => blob.test_cells(blobs, &piece, mask),
            }
        }
    }

    #[inline(never)]
    fn blob_at(&self, index: usize) -> Option<Blob> {
        self.directory.blob(index, self.cell_bytes.into())
    }
}

impl Blob {
    /// Inverts the bits of the cells whose entry is `chosen`, of all `entries`.
    #[inline(never)]
    fn flip(&self, blobs: &[u8], span: &Span, [chosen, entries]: [u32; 2], rows: &mut [u32]) {
        let stream = bytes::tail(blobs, self.indices_at);
        let mut sieve = Sieve { stream, width: self.width.into(), chosen };
        let (body, mut entries) = (bytes::tail(blobs, self.body_at), entries);
        match self.form() {
            _ if chosen == entries => return span.flip(rows),
            Form::Plain => {}
            Form::Rows(Axis::X) => return self.flip_rows(body, &sieve, span, rows),
            Form::Rows(axis) => return self.flip_columns(body, &sieve, span, axis, rows),
            // Where all exceptions answer alike, the bitmap is a plain stream of the two answers.
            Form::Exceptions if chosen == 1 || chosen == entries - 1 => {
                (sieve, entries) = (Sieve { stream: body, width: 1, chosen }, 0b11);
            }
            Form::Exceptions => return self.flip_exceptions(body, &mut sieve, span, rows),
        }
        sieve.flip_box(&self.crop, span, entries, rows);
    }

    /// Neighbouring lines are often the same row, which is then tested once.
    #[inline(never)]
    fn flip_rows(&self, numbers: &[u8], sieve: &Sieve<'_>, span: &Span, rows: &mut [u32]) {
        let (mut last, mut cells) = (usize::MAX, 0);
        for z in 0..span.size[2].into() {
            let layer = (usize::from(span.from[2]) + z) * usize::from(self.crop.size[1]);
            for (row, line) in
                span.rows(z, rows).iter_mut().zip(layer + usize::from(span.from[1])..)
            {
                let number = bits::get(numbers, line, self.number_width.into());
                if number != last {
                    let first = number * self.crop.width() + usize::from(span.from[0]);
                    (last, cells) = (number, sieve.line(first, span.size[0].into()) << span.shift);
                }
                *row ^= cells;
            }
        }
    }

    /// For lines along y or z. A run of the same row along x is written at once.
    #[inline(never)]
    fn flip_columns(
        &self,
        numbers: &[u8],
        sieve: &Sieve<'_>,
        span: &Span,
        axis: Axis,
        rows: &mut [u32],
    ) {
        let (across, step, apart) =
            if axis == Axis::Y { (Axis::Z, 1, span.layer) } else { (Axis::Y, span.layer, 1) };
        let (mut last, mut cells) = (usize::MAX, 0);
        for sheet in 0..usize::from(span.size[across]) {
            let (rows, mut run) = (bytes::tail_mut(rows, span.row + sheet * apart), 0);
            let first = (usize::from(span.from[across]) + sheet) * self.crop.width();
            let lines = first + usize::from(span.from[0])..;
            for (x, line) in (span.shift..span.shift + span.size[0]).zip(lines) {
                let number = bits::get(numbers, line, self.number_width.into());
                if number != last {
                    flip_column(rows, step, cells, core::mem::take(&mut run));
                    let first =
                        number * usize::from(self.crop.size[axis]) + usize::from(span.from[axis]);
                    (last, cells) = (number, sieve.line(first, span.size[axis].into()));
                }
                run |= 1 << x;
            }
            flip_column(rows, step, cells, run);
        }
    }

    #[inline(never)]
    fn flip_exceptions(&self, bitmap: &[u8], sieve: &mut Sieve<'_>, span: &Span, rows: &mut [u32]) {
        if sieve.chosen & 1 == 1 {
            span.flip(rows);
            sieve.chosen = !sieve.chosen;
        }
        sieve.chosen >>= 1;
        let (len, wanted) = (self.crop.width(), u32::MAX >> (32 - span.size[0]));
        for z in 0..span.size[2].into() {
            let mut cell = span.first_cell(z, &self.crop) - usize::from(span.from[0]);
            let mut before = Ranked::new(bitmap, self.crop.volume()).rank(cell);
            for row in span.rows(z, rows) {
                if let exceptions @ 1.. = bits::wide_field_at(bitmap, cell, len as u32) {
                    let count = bits::ones(exceptions);
                    let cells = deal(sieve.line(before, count), exceptions);
                    *row ^= (cells >> span.from[0] & wanted) << span.shift;
                    before += count;
                }
                cell += len;
            }
        }
    }

    /// For a large palette, whose entries are tested as they are met.
    #[inline(never)]
    fn test_cells<V: Voxel>(&self, blobs: &[u8], piece: &Parts, mask: &mut Mask<'_, V>) {
        for pos in piece.cells {
            if let Some(slot) = self.slot(blobs, &grid::sub(pos, piece.origin)) {
                mask.put(pos, (mask.test)(entry(self.palette(blobs), slot)));
            }
        }
    }
}

/// Inverts the bits of `run` in every `step`th row that has a bit in `cells`.
#[inline(never)]
fn flip_column(rows: &mut [u32], step: usize, mut cells: u32, run: u32) {
    let mut at = 0;
    while cells != 0
        && run != 0
        && let Some(row) = rows.get_mut(at)
    {
        if cells & 1 == 1 {
            *row ^= run;
        }
        (cells, at) = (cells >> 1, at + step);
    }
}

/// Deals the bits of `answers` out to the set bits of `places`, lowest first.
#[inline(never)]
fn deal(mut answers: u32, mut places: u32) -> u32 {
    let mut dealt = 0;
    while answers != 0 {
        let rest = places & places.wrapping_sub(1);
        if answers & 1 == 1 {
            dealt |= places ^ rest;
        }
        (answers, places) = (answers >> 1, rest);
    }
    dealt
}
