//! One chunk of a level: a palette over its solid box, with the indices in one of three layouts.
//!
//! ```text
//! head, 48 bits: | box 30 | layout 3 | entries − 1, 15 |
//!
//! plain:      | head | palette | an index for each cell |
//! rows:       | head | row count u16 | palette | a row number for each line | the rows' indices |
//! exceptions: | head | palette | ranked bitmap of cells that are not entry 0 | their index − 1 |
//! ```
//!
//! Reading assumes nothing about the bytes, since a trusted level's were never checked.

use super::ranked::{self, Ranked};
use crate::bits::{self, bytes, packed_len, width_for};
use crate::cells::LastChunk;
use crate::grid::{Axis, Crop, Pos, per_axis};

pub(super) const HEAD_LEN: usize = 6;
pub(super) const ROW_COUNT_LEN: usize = 2;

/// The layout of a blob's indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Plain,
    /// Equal lines along this axis are stored once.
    Rows(Axis),
    Exceptions,
}

impl Form {
    /// In the order of their codes.
    pub(super) const ALL: [Self; 5] = [
        Self::Plain,
        Self::Rows(Axis::X),
        Self::Rows(Axis::Y),
        Self::Rows(Axis::Z),
        Self::Exceptions,
    ];

    /// An unknown code, which a check refuses, reads as the last layout.
    #[inline]
    const fn of(code: u8) -> Self {
        if (code as usize) < Self::ALL.len() { Self::ALL[code as usize] } else { Self::Exceptions }
    }
}

/// A blob's head, and the count of rows that follows it in one layout.
pub(super) struct Head {
    pub(super) crop_bits: u32,
    pub(super) form_code: u8,
    pub(super) entries: usize,
    pub(super) rows: usize,
}

impl Head {
    #[inline(always)] // It is a step of every get, and then needs no memory.
    pub(super) fn at(blobs: &[u8], at: usize) -> Self {
        let (low, high) = (bytes::u32_at(blobs, at), bytes::u32_at(blobs, at + 4));
        Self {
            crop_bits: low & bits::mask(30),
            form_code: (low >> 30 | (high & 1) << 2) as u8,
            entries: usize::from(high as u16 >> 1) + 1,
            rows: (high >> 16) as usize,
        }
    }
}

/// Where the parts of a blob lie in the section of all blobs.
#[derive(Clone, Copy)]
pub(super) struct Blob {
    pub(super) crop: Crop,
    form_code: u8,
    /// Of the indices.
    pub(super) width: u8,
    pub(super) number_width: u8,
    pub(super) palette_at: usize,
    /// The row numbers or the bitmap.
    pub(super) body_at: usize,
    pub(super) indices_at: usize,
}

/// Which line along `axis` a cell of a box lies on.
#[inline]
pub(super) fn line_of(size: [u8; 3], axis: Axis, cell: [usize; 3]) -> usize {
    match axis {
        Axis::X => cell[1] + cell[2] * usize::from(size[1]),
        Axis::Y => cell[0] + cell[2] * usize::from(size[0]),
        Axis::Z => cell[0] + cell[1] * usize::from(size[0]),
    }
}

/// The number of lines along `axis`.
#[inline]
pub(super) fn line_count(size: [u8; 3], axis: Axis) -> usize {
    let [x, y, z] = per_axis(|a| usize::from(size[a]));
    match axis {
        Axis::X => y * z,
        Axis::Y => x * z,
        Axis::Z => x * y,
    }
}

impl Blob {
    /// `at` must lie in `blobs`.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))] // See `Directory::blob`.
    pub(super) fn parse(blobs: &[u8], at: usize, cell_bytes: usize) -> Self {
        let Head { crop_bits, form_code, entries, rows } = Head::at(blobs, at);
        let crop = Crop::from_bits(crop_bits);
        let mut palette_at = at + HEAD_LEN;
        let mut number_width = 0;
        let mut indexed = entries;
        let body_len = match Form::of(form_code) {
            Form::Plain => 0,
            Form::Rows(axis) => {
                palette_at += ROW_COUNT_LEN;
                number_width = width_for(rows) as u8;
                packed_len(line_count(crop.size, axis), number_width.into())
            }
            Form::Exceptions => {
                // No exception is entry 0.
                indexed -= 1;
                ranked::stored_len(crop.volume())
            }
        };
        let body_at = palette_at + entries * cell_bytes;
        let indices_at = body_at + body_len;
        let width = width_for(indexed) as u8;
        Self { crop, form_code, width, number_width, palette_at, body_at, indices_at }
    }

    #[inline]
    pub(super) const fn form(&self) -> Form {
        Form::of(self.form_code)
    }

    /// The note from which [`Self::from_note`] gives it back, for the chunk at `origin`.
    #[inline(always)] // As a call, it would put a copy on the stack.
    pub(super) const fn noted_at(&self, origin: Pos) -> LastChunk {
        LastChunk {
            origin: Some(origin),
            crop: self.crop,
            codes: [self.form_code, self.width, self.number_width],
            offsets: [self.palette_at, self.body_at, self.indices_at],
        }
    }

    pub(super) const fn from_note(note: &LastChunk) -> Self {
        let [form_code, width, number_width] = note.codes;
        let [palette_at, body_at, indices_at] = note.offsets;
        Self { crop: note.crop, form_code, width, number_width, palette_at, body_at, indices_at }
    }

    #[inline]
    pub(super) fn palette<'a>(&self, blobs: &'a [u8]) -> &'a [u8] {
        blobs.get(self.palette_at..self.body_at).unwrap_or_default()
    }

    /// The index of one cell's entry; `None` outside the box.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    pub(super) fn index(&self, blobs: &[u8], local: &Pos) -> Option<usize> {
        let cell = self.crop.index(*local)?;
        let body = bytes::tail(blobs, self.body_at);
        let stored = |at| bits::get(bytes::tail(blobs, self.indices_at), at, self.width.into());
        Some(match self.form() {
            Form::Plain => stored(cell),
            Form::Rows(axis) => {
                let inside = per_axis(|a| (local[a] - i32::from(self.crop.min[a])) as usize);
                let line = line_of(self.crop.size, axis, inside);
                let row = bits::get(body, line, self.number_width.into());
                stored(row * usize::from(self.crop.size[axis]) + inside[axis])
            }
            Form::Exceptions => {
                let bitmap = Ranked::new(body, self.crop.volume());
                if bitmap.contains(cell) { 1 + stored(bitmap.rank(cell)) } else { 0 }
            }
        })
    }
}
