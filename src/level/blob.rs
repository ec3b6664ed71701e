//! One chunk of a level: a palette over its solid box, with the indices in one of three layouts.
//!
//! ```text
//! head, 48 bits: | box 30 | layout 3 | entries − 1, 15 |
//!
//! plain:      | head | palette | an index for each cell |
//! rows:       | head | row count u16 | palette | a row number for each line | the rows' indices |
//! exceptions: | head | palette | ranked bitmap of cells that are not entry 0 | their index − 1 |
//! ```

use super::ranked::{self, Ranked};
use super::sections::Section;
use crate::bits::{self, bytes, packed_len, width_for};
use crate::error::{Field, FormatError};
use crate::grid::{Axis, Crop, Edge, Pos};
use crate::palette::Palette;
use crate::voxel::Voxel;

pub(super) const HEAD_LEN: usize = 6;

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

pub(super) struct Blob<'a, V> {
    pub(super) crop: Crop,
    form: Form,
    rows: usize,
    palette: Palette<'a, V>,
    /// What follows the palette, up to the end of the section.
    body: &'a [u8],
}

/// Which line along `axis` a cell of a box lies on.
#[inline(always)]
pub(super) fn line_of(size: [u8; 3], axis: Axis, cell: [usize; 3]) -> usize {
    let [u, v] = axis.others();
    cell[u] + cell[v] * usize::from(size[u])
}

/// The number of lines along `axis`.
#[inline(always)]
pub(super) fn line_count(size: [u8; 3], axis: Axis) -> usize {
    let [u, v] = axis.others();
    usize::from(size[u]) * usize::from(size[v])
}

impl<'a, V: Voxel> Blob<'a, V> {
    #[inline(always)]
    pub(super) fn parse(bytes: &'a [u8]) -> Option<Self> {
        let head = bytes::load::<8>(bytes, 0);
        let form = *Form::ALL.get((head >> 30 & 7) as usize)?;
        let count = (head >> 33 & 0x7FFF) as usize + 1;
        let head_len = if matches!(form, Form::Rows(_)) { HEAD_LEN + 2 } else { HEAD_LEN };
        let (palette, body) = bytes.get(head_len..)?.split_at_checked(count * V::BYTES)?;
        Some(Self {
            crop: Crop::from_bits(head as u32),
            form,
            rows: (head >> 48) as usize,
            palette: Palette::new(palette),
            body,
        })
    }

    /// One cell; `None` is air.
    #[inline(always)]
    pub(super) fn get(&self, local: Pos) -> Option<V> {
        let cell = self.crop.index(local)?;
        let slot = match self.form {
            Form::Plain => bits::get(self.body, cell, self.width()),
            Form::Rows(axis) => {
                let (rows, place) = self.find_in_rows(axis, local);
                bits::get(rows, place, self.width())
            }
            Form::Exceptions => {
                let bitmap = self.bitmap();
                if bitmap.contains(cell) { self.exception(bitmap.rank(cell)) } else { 0 }
            }
        };
        Some(self.palette.get(slot))
    }

    #[inline(always)]
    fn width(&self) -> u32 {
        width_for(self.palette.len())
    }

    /// The rows' indices, and the place of a cell among them.
    #[inline(always)]
    fn find_in_rows(&self, axis: Axis, local: Pos) -> (&'a [u8], usize) {
        let cell = self.inside(local);
        let number_width = width_for(self.rows);
        let row = bits::get(self.body, line_of(self.crop.size, axis, cell), number_width);
        let rows =
            bytes::tail(self.body, packed_len(line_count(self.crop.size, axis), number_width));
        (rows, row * usize::from(self.crop.size[axis]) + cell[axis])
    }

    #[inline(always)]
    fn bitmap(&self) -> Ranked<'a> {
        Ranked::new(self.body, self.crop.volume())
    }

    #[inline(always)]
    fn exception(&self, number: usize) -> usize {
        let indices = bytes::tail(self.body, ranked::stored_len(self.crop.volume()));
        1 + bits::get(indices, number, width_for(self.palette.len() - 1))
    }

    /// Fills a run along x that lies inside the box.
    #[inline(always)]
    pub(super) fn read_run(&self, start: &Pos, run: &mut [V]) {
        match self.form {
            Form::Plain => self.read_indices(self.body, self.crop.index(*start).unwrap_or(0), run),
            Form::Rows(axis) => self.read_from_rows(axis, start, run),
            Form::Exceptions => self.read_exceptions(self.crop.index(*start).unwrap_or(0), run),
        }
    }

    #[inline(never)]
    fn read_indices(&self, indices: &[u8], first: usize, run: &mut [V]) {
        bits::unpack(indices, first, self.width(), run, |slot| self.palette.get(slot));
    }

    #[inline(never)]
    fn read_from_rows(&self, axis: Axis, start: &Pos, run: &mut [V]) {
        let cell = self.inside(*start);
        let (width, number_width, len) =
            (self.width(), width_for(self.rows), usize::from(self.crop.size[axis]));
        let rows =
            bytes::tail(self.body, packed_len(line_count(self.crop.size, axis), number_width));
        let (line, along) = (line_of(self.crop.size, axis, cell), cell[axis]);
        // A run is either part of one line, or one cell from each of several in a row.
        let (line_step, along_step) = if axis == Axis::X { (0, 1) } else { (1, 0) };
        for (step, out) in run.iter_mut().enumerate() {
            let row = bits::get(self.body, line + step * line_step, number_width);
            *out = self.palette.get(bits::get(rows, row * len + along + step * along_step, width));
        }
    }

    #[inline(never)]
    fn read_exceptions(&self, first: usize, run: &mut [V]) {
        let (bitmap, width) = (self.bitmap(), width_for(self.palette.len() - 1));
        let (indices, mut number) =
            (bytes::tail(self.body, ranked::stored_len(self.crop.volume())), bitmap.rank(first));
        for (cell, place) in run.iter_mut().zip(first..) {
            let is_exception = bitmap.contains(place);
            *cell = self.palette.get(if is_exception {
                1 + bits::get(indices, number, width)
            } else {
                0
            });
            number += usize::from(is_exception);
        }
    }

    /// A cell's place counted from the box's corner.
    #[inline(always)]
    fn inside(&self, local: Pos) -> [usize; 3] {
        crate::grid::per_axis(|a| (local[a] - i32::from(self.crop.min[a])) as usize)
    }

    /// Checks the blob at `at` in its section, and returns where it ends.
    #[inline(never)]
    pub(super) fn check(
        section: &Section<'a>,
        at: usize,
        edge: Edge,
    ) -> Result<usize, FormatError> {
        let head = bytes::load::<8>(section.bytes, at);
        let bad_layout = || section.error(Field::Layout, (head >> 30 & 7) as usize, at + 3);
        let blob = Self::parse(bytes::tail(section.bytes, at)).ok_or_else(bad_layout)?;
        let (count, cells) = (blob.palette.len(), blob.crop.volume());
        if !blob.crop.fits(edge) {
            return Err(section.error(Field::Crop, head as usize & 0x3FFF_FFFF, at));
        } else if count > cells {
            return Err(section.error(Field::PaletteCount, count, at + 4));
        }
        let mut end = section.bytes.len() - blob.body.len();
        for entry_at in (0..count).map(|slot| end - (count - slot) * V::BYTES) {
            let stored = bytes::u32_at(section.bytes, entry_at) & u32::MAX >> (32 - 8 * V::BYTES);
            if !V::is_stored(stored) {
                return Err(section.error(Field::Value, stored as usize, entry_at));
            }
        }
        match blob.form {
            Form::Plain => section.check_stream(end, cells, count, Field::Index),
            Form::Rows(axis) if (1..=line_count(blob.crop.size, axis)).contains(&blob.rows) => {
                end = section.check_stream(
                    end,
                    line_count(blob.crop.size, axis),
                    blob.rows,
                    Field::Layout,
                )?;
                section.check_stream(
                    end,
                    blob.rows * usize::from(blob.crop.size[axis]),
                    count,
                    Field::Index,
                )
            }
            Form::Exceptions if count > 1 && ranked::stored_len(cells) <= blob.body.len() => {
                let exceptions = blob
                    .bitmap()
                    .total()
                    .map_err(|found| section.error(Field::Layout, found, end))?;
                section.check_stream(
                    end + ranked::stored_len(cells),
                    exceptions,
                    count - 1,
                    Field::Index,
                )
            }
            _ => Err(bad_layout()),
        }
    }
}

impl Section<'_> {
    /// Checks `fields` numbers below `limit`, as narrow as that allows, and returns where they end.
    pub(super) fn check_stream(
        &self,
        at: usize,
        fields: usize,
        limit: usize,
        field: Field,
    ) -> Result<usize, FormatError> {
        let width = width_for(limit);
        let stream = bytes::tail(self.bytes, at)
            .get(..packed_len(fields, width))
            .ok_or_else(|| self.wrong_size())?;
        match bits::first_at_least(stream, fields, width, limit) {
            Some(bad) => {
                Err(self.error(field, bits::get(stream, bad, width), at + bad * width as usize / 8))
            }
            None => Ok(at + stream.len()),
        }
    }
}
