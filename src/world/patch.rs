//! The cells that a world stores for one chunk.
//!
//! ```text
//! list: | palette | an item for each cell, by rising cell |     item: cell << width | entry
//! box:  | palette | an entry for each cell of the box, as one bit stream |
//! ```
//!
//! A cell that is not stored is *absent*, and the base shows there. In a box with *gaps*, entry 0
//! stands for an absent cell. Its value is air, so over air the palette can be read as it is. An entry
//! may be unused.

use core::ops::Range;

use crate::bits::{self, bytes};
use crate::error::Broken;
use crate::grid::{Crop, Edge, MAX_EDGE, Pos, per_axis};
use crate::palette::Row;

/// What all patches of a world have in common.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Format {
    pub(crate) edge: Edge,
    /// The bytes of a value.
    pub(crate) value_len: u8,
    /// The bits that a cell's number leaves for its entry in an item of two bytes.
    short_width: u8,
}

impl Format {
    pub(crate) const fn new(edge: Edge, value_len: usize) -> Self {
        let spare = 16 - bits::width_for(edge.volume());
        Self {
            edge,
            value_len: value_len as u8,
            short_width: if spare < 8 { spare as u8 } else { 8 },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    List,
    Box,
}

/// The sizes of a patch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    /// The box. It is empty for a list.
    pub(crate) crop: Crop,
    /// The cells that are not absent.
    pub(crate) cells: u16,
    /// The entries of the palette, that of the gaps included.
    pub(crate) entries: u16,
    pub(crate) form: Form,
    /// The bits of an entry.
    pub(crate) width: u8,
    /// The bytes of an item. It is 0 for a box.
    pub(crate) item_len: u8,
    pub(crate) has_gaps: bool,
    pub(crate) value_len: u8,
}

impl Layout {
    /// A list's header has one byte for their number.
    pub(crate) const MAX_LIST_ENTRIES: usize = 255;

    /// A list whose items are as short as its entries allow.
    #[inline]
    pub(crate) const fn list(format: Format, cells: usize, entries: usize) -> Self {
        let is_short = entries <= 1 << format.short_width;
        Self {
            crop: Crop::EMPTY,
            cells: cells as u16,
            entries: entries as u16,
            form: Form::List,
            width: if is_short { format.short_width } else { 8 },
            item_len: if is_short { 2 } else { 3 },
            has_gaps: false,
            value_len: format.value_len,
        }
    }

    pub(crate) const fn boxed(
        format: Format,
        crop: Crop,
        cells: usize,
        values: usize,
        has_gaps: bool,
    ) -> Self {
        let entries = values + has_gaps as usize;
        Self {
            crop,
            cells: cells as u16,
            entries: entries as u16,
            form: Form::Box,
            width: bits::width_for(entries) as u8,
            item_len: 0,
            has_gaps,
            value_len: format.value_len,
        }
    }

    /// The entries that hold a value.
    pub(crate) const fn values(&self) -> usize {
        self.entries as usize - self.has_gaps as usize
    }

    #[inline]
    pub(crate) const fn palette_len(&self) -> usize {
        self.entries as usize * self.value_len as usize
    }

    /// The bytes of the items or of the bit stream.
    pub(crate) const fn stream_len(&self) -> usize {
        match self.form {
            Form::List => self.cells as usize * self.item_len as usize,
            Form::Box => bits::packed_len(self.crop.volume(), self.width as u32),
        }
    }

    pub(crate) const fn len(&self) -> usize {
        self.palette_len() + self.stream_len()
    }

    pub(crate) fn put_value(
        &self,
        patch: &mut [u8],
        entry: usize,
        value: u32,
    ) -> Result<(), Broken> {
        let len = self.value_len.into();
        bytes::put_number(patch, entry * len, len, value)
    }

    /// Where a list's item starts in its patch.
    pub(super) const fn item_at(&self, number: usize) -> usize {
        self.palette_len() + number * self.item_len as usize
    }

    pub(super) fn put_item(
        &self,
        patch: &mut [u8],
        number: usize,
        cell: usize,
        entry: usize,
    ) -> Result<(), Broken> {
        let item = cell << self.width | entry;
        bytes::put_number(patch, self.item_at(number), self.item_len.into(), item as u32)
    }
}

/// A patch where it lies.
#[derive(Clone, Copy)]
pub(crate) struct Patch<'a> {
    pub(crate) layout: Layout,
    pub(crate) edge: Edge,
    /// From its start on. What follows it lets kernels read whole words.
    pub(crate) bytes: &'a [u8],
}

impl<'a> Patch<'a> {
    pub(crate) const fn empty(format: Format) -> Self {
        Self { layout: Layout::list(format, 0, 0), edge: format.edge, bytes: &[] }
    }

    pub(crate) fn palette(&self) -> &'a [u8] {
        bytes::part(self.bytes, 0, self.layout.palette_len())
    }

    /// The palette without the entry of the gaps.
    pub(crate) fn values(&self) -> &'a [u8] {
        bytes::tail(
            self.palette(),
            if self.layout.has_gaps { self.layout.value_len.into() } else { 0 },
        )
    }

    #[inline]
    pub(crate) fn stream(&self) -> &'a [u8] {
        bytes::tail(self.bytes, self.layout.palette_len())
    }

    #[inline]
    pub(crate) fn value(&self, entry: usize) -> u32 {
        match self.layout.value_len {
            2 => self.bytes.as_chunks::<2>().0.get(entry).map_or(0, bytes::number) as u32,
            _ => self.bytes.as_chunks::<4>().0.get(entry).map_or(0, bytes::number) as u32,
        }
    }

    /// The value of a box's entry, unless it stands for an absent cell.
    #[inline]
    fn stored_value(&self, entry: usize) -> Option<u32> {
        (entry != 0 || !self.layout.has_gaps).then(|| self.value(entry))
    }

    /// The entry that holds a value.
    pub(super) fn entry_of(&self, value: u32) -> Option<usize> {
        let place = bits::find(self.values(), self.layout.value_len.into(), value)?;
        Some(place + usize::from(self.layout.has_gaps))
    }

    /// A cell's value, unless it is absent.
    pub(crate) fn get(&self, local: Pos) -> Option<u32> {
        match self.layout.form {
            Form::Box => self.get_in_box(local),
            Form::List => {
                let number = self.search(self.edge.index(local)?).ok()?;
                Some(self.value(self.item(number).1))
            }
        }
    }

    #[inline(always)] // `World::get` then knows the size of a value.
    pub(super) fn get_in_box(&self, local: Pos) -> Option<u32> {
        let width = self.layout.width;
        let bit = self.layout.crop.index(local)? * usize::from(width);
        self.stored_value(bits::field_at(
            self.bytes,
            8 * self.layout.palette_len() + bit,
            width.into(),
        ))
    }

    /// The cell and the entry of a list's item.
    #[inline]
    pub(super) fn item(&self, number: usize) -> (usize, usize) {
        let Layout { item_len, width, .. } = self.layout;
        let item =
            bits::field_at(self.bytes, 8 * self.layout.item_at(number), 8 * u32::from(item_len));
        (item >> width, item & bits::mask(width.into()) as usize)
    }

    /// The number of a cell's item in a list, or else the number that it would get.
    pub(super) fn search(&self, cell: usize) -> Result<usize, usize> {
        let Range { mut start, mut end } = 0..usize::from(self.layout.cells);
        while start < end {
            let middle = (start + end) / 2;
            match self.item(middle).0.cmp(&cell) {
                core::cmp::Ordering::Less => start = middle + 1,
                core::cmp::Ordering::Equal => return Ok(middle),
                core::cmp::Ordering::Greater => end = middle,
            }
        }
        Err(start)
    }

    /// The items of a list from a cell on, each as its cell and its entry.
    pub(super) fn items_from(&self, cell: usize) -> impl Iterator<Item = (usize, usize)> {
        let (Ok(first) | Err(first)) = self.search(cell);
        (first..self.layout.cells.into()).map(|number| self.item(number))
    }

    /// The smallest box around a list's cells, or a box's own.
    pub(crate) fn crop(&self) -> Crop {
        if self.layout.form == Form::Box {
            return self.layout.crop;
        }
        let mut occupied = [0; 3];
        for number in 0..self.layout.cells.into() {
            let local = self.edge.position(self.item(number).0);
            occupied = per_axis(|a| occupied[a] | 1 << local[a]);
        }
        Crop::around(&occupied)
    }

    /// A box around the cells, for which a list is not read through: it is sorted by z.
    pub(super) fn rough_crop(&self) -> Crop {
        let (Form::List, Some(last)) =
            (self.layout.form, usize::from(self.layout.cells).checked_sub(1))
        else {
            return self.layout.crop;
        };
        let layer = |number| self.edge.position(self.item(number).0)[2] as u8;
        let mut crop = Crop::whole(self.edge);
        crop.min[2] = layer(0);
        crop.size[2] = layer(last) - layer(0) + 1;
        crop
    }

    /// Writes the stored cells of a row, and gives a bit for each. The others stay as they are.
    pub(super) fn read_row(&self, [y, z]: [u8; 2], row: &mut Row) -> u32 {
        let Layout { crop, form, width, .. } = self.layout;
        let start = [crop.min[0].into(), y.into(), z.into()];
        let mut stored = 0;
        if form == Form::List {
            let first = self.edge.index(start).unwrap_or(0);
            for (cell, entry) in self.items_from(first) {
                let x = cell - first;
                let Some(value) = row.get_mut(x).filter(|_| x < self.edge.len()) else { break };
                *value = self.value(entry);
                stored |= 1 << x;
            }
        } else if let Some(first) = crop.index(start) {
            let mut entries = [0; MAX_EDGE];
            let entries = bytes::part_mut(&mut entries, 0, crop.width());
            bits::unpack(self.stream(), first, width.into(), entries, |entry| entry as u16);
            for (value, entry) in bytes::tail_mut(row, crop.min[0].into()).iter_mut().zip(entries) {
                stored >>= 1;
                if let Some(own) = self.stored_value((*entry).into()) {
                    *value = own;
                    stored |= 1 << 31;
                }
            }
            // The bits came in at the top.
            stored >>= u32::BITS - u32::from(crop.min[0] + crop.size[0]);
        }
        stored
    }

    /// The number and the value of each stored cell, by rising cell.
    pub(crate) fn cells(self) -> impl Iterator<Item = (usize, u32)> + use<'a> {
        let mut items = 0..usize::from(self.layout.cells);
        let mut in_box = self.layout.crop.region().positions();
        core::iter::from_fn(move || match self.layout.form {
            Form::List => {
                let (cell, entry) = self.item(items.next()?);
                Some((cell, self.value(entry)))
            }
            Form::Box => in_box.find_map(|local| Some((self.edge.index(local)?, self.get(local)?))),
        })
    }
}
