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
use crate::grid::{Axis, Crop, Pos, per_axis};

pub(super) const HEAD_LEN: usize = 6;
const ROW_COUNT_LEN: usize = 2;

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
}

/// A blob's head, and the count of rows that follows it in one layout.
#[derive(Clone, Copy)]
pub(super) struct Head {
    /// The box, and two bits of the layout.
    low: u32,
    /// The third, the entries less one, and the rows.
    high: u32,
}

impl Head {
    #[inline(always)]
    pub(super) fn at(blobs: &[u8], at: usize) -> Self {
        Self { low: bytes::u32_at(blobs, at), high: bytes::u32_at(blobs, at + 4) }
    }

    pub(super) const fn crop_bits(self) -> u32 {
        self.low & bits::mask(30)
    }

    pub(super) const fn form_code(self) -> u8 {
        (self.low >> 30 | (self.high & 1) << 2) as u8
    }

    pub(super) const fn entries(self) -> usize {
        (self.high as u16 >> 1) as usize + 1
    }

    pub(super) const fn rows(self) -> usize {
        (self.high >> 16) as usize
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
#[cfg(feature = "alloc")]
pub(super) fn line_of(size: [u8; 3], axis: Axis, cell: [usize; 3]) -> usize {
    match axis {
        Axis::X => cell[1] + cell[2] * usize::from(size[1]),
        Axis::Y => cell[0] + cell[2] * usize::from(size[0]),
        Axis::Z => cell[0] + cell[1] * usize::from(size[0]),
    }
}

/// The number of lines along `axis`.
#[inline(always)]
pub(super) fn line_count(size: [u8; 3], axis: Axis) -> usize {
    let [x, y, z] = per_axis(|a| usize::from(size[a]));
    match axis {
        Axis::X => y * z,
        Axis::Y => x * z,
        Axis::Z => x * y,
    }
}

impl Blob {
    /// What a chunk of air has.
    pub(super) const NONE: Self = Self {
        crop: Crop::EMPTY,
        form_code: 0,
        width: 0,
        number_width: 0,
        palette_at: 0,
        body_at: 0,
        indices_at: 0,
    };

    /// `at` must lie in `blobs`.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub(super) fn parse(blobs: &[u8], at: usize, cell_bytes: usize) -> Self {
        let head = Head::at(blobs, at);
        let mut blob =
            Self { crop: Crop::from_bits(head.low), form_code: head.form_code(), ..Self::NONE };
        let (mut head_len, mut body_len, mut indexed) = (HEAD_LEN, 0, head.entries());
        match blob.form() {
            Form::Plain => {}
            Form::Rows(axis) => {
                blob.number_width = width_for(head.rows()) as u8;
                head_len += ROW_COUNT_LEN;
                body_len = packed_len(line_count(blob.crop.size, axis), blob.number_width.into());
            }
            Form::Exceptions => {
                (body_len, indexed) = (ranked::stored_len(blob.crop.volume()), indexed - 1)
            }
        }
        blob.width = width_for(indexed) as u8;
        blob.palette_at = at + head_len;
        blob.body_at = blob.palette_at + head.entries() * cell_bytes;
        blob.indices_at = blob.body_at + body_len;
        blob
    }

    /// An unknown code, which a check refuses, reads as the last layout.
    #[inline(always)]
    pub(super) const fn form(&self) -> Form {
        match self.form_code {
            0 => Form::Plain,
            1 => Form::Rows(Axis::X),
            2 => Form::Rows(Axis::Y),
            3 => Form::Rows(Axis::Z),
            _ => Form::Exceptions,
        }
    }

    #[inline(always)]
    pub(super) fn to_words(self) -> [u32; 5] {
        let Self { crop: Crop { min: [x, y, z], size: [width, height, depth] }, .. } = self;
        [
            u32::from_le_bytes([x, y, z, width]),
            u32::from_le_bytes([
                height,
                depth,
                self.form_code | self.number_width << 3,
                self.width,
            ]),
            self.palette_at as u32,
            self.body_at as u32,
            self.indices_at as u32,
        ]
    }

    #[inline(always)]
    pub(super) fn from_words(&[first, second, palette_at, body_at, indices_at]: &[u32; 5]) -> Self {
        let ([x, y, z, size_x], [size_y, size_z, codes, width]) =
            (first.to_le_bytes(), second.to_le_bytes());
        Self {
            crop: Crop { min: [x, y, z], size: [size_x, size_y, size_z] },
            form_code: codes & 7,
            width,
            number_width: codes >> 3,
            palette_at: palette_at as usize,
            body_at: body_at as usize,
            indices_at: indices_at as usize,
        }
    }

    #[inline(always)]
    pub(super) fn palette<'a>(&self, blobs: &'a [u8]) -> &'a [u8] {
        blobs.get(self.palette_at..self.body_at).unwrap_or_default()
    }

    /// One cell's entry; `None` outside the box. On small cores its steps are calls, one after another,
    /// since a world reads its base from the deepest point of its stack.
    #[inline(always)]
    pub(super) fn slot(&self, blobs: &[u8], local: &Pos) -> Option<usize> {
        let cell = self.cell(local)?;
        let (field, least) = match self.form() {
            Form::Plain => (cell, 0),
            Form::Rows(axis) => {
                let numbers = bytes::tail(blobs, self.body_at);
                let row = bits::get(numbers, self.line(local), self.number_width.into());
                (row * usize::from(self.crop.size[axis]) + self.inside(local, axis), 0)
            }
            Form::Exceptions => match self.exception(blobs, cell) {
                Some(rank) => (rank, 1),
                None => return Some(0),
            },
        };
        Some(least + bits::get(bytes::tail(blobs, self.indices_at), field, self.width.into()))
    }

    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    fn cell(&self, local: &Pos) -> Option<usize> {
        self.crop.index(*local)
    }

    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    fn line(&self, local: &Pos) -> usize {
        let [u, v] = self.axis().others();
        self.inside(local, u) + self.inside(local, v) * usize::from(self.crop.size[u])
    }

    /// How far a cell of the box lies from its side.
    #[inline(always)]
    fn inside(&self, local: &Pos, axis: Axis) -> usize {
        (local[axis] - i32::from(self.crop.min[axis])) as usize
    }

    /// How many exceptions lie before a cell, if it is one.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    fn exception(&self, blobs: &[u8], cell: usize) -> Option<usize> {
        let bitmap = Ranked::new(bytes::tail(blobs, self.body_at), self.crop.volume());
        bitmap.contains(cell).then(|| bitmap.rank(cell))
    }

    /// The bits that tell its entries apart.
    #[inline(always)]
    pub(super) fn slot_width(&self, cell_bytes: usize) -> u32 {
        // A cell takes two bytes or four, so this divides.
        width_for((self.body_at - self.palette_at) >> (cell_bytes / 2))
    }

    /// The axis along which its lines are cheapest to gather.
    #[inline(always)]
    pub(super) const fn axis(&self) -> Axis {
        match self.form() {
            Form::Rows(axis) => axis,
            _ => Axis::X,
        }
    }
}
