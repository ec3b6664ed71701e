//! The cells that a world stores for one chunk.
//!
//! ```text
//! list: | palette | an item for each cell, by rising cell |     item: cell << width | index
//! box:  | palette | an index for each cell of the box, as one bit stream |
//! ```
//!
//! A cell that is not stored is *absent*, and the base shows there. In a box with *gaps*, index 0
//! stands for an absent cell. Its entry is air, so over air the palette can be read as it is. An entry
//! may be unused.

use crate::bits::{self, bytes};
use crate::error::Broken;
use crate::grid::{Crop, Edge, Pos, per_axis};

/// What all patches of a world have in common.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Format {
    pub(crate) edge: Edge,
    /// The bytes of a value.
    pub(crate) value_len: u8,
    /// The bits that a cell's number leaves for its index in an item of two bytes.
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
    /// The bits of an index.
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
        index: usize,
        value: u32,
    ) -> Result<(), Broken> {
        let len = self.value_len.into();
        bytes::put_number(patch, index * len, len, value)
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
        index: usize,
    ) -> Result<(), Broken> {
        let item = cell << self.width | index;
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
        let gap_len = if self.layout.has_gaps { self.layout.value_len } else { 0 };
        bytes::tail(self.palette(), gap_len.into())
    }

    #[inline]
    pub(crate) fn stream(&self) -> &'a [u8] {
        bytes::tail(self.bytes, self.layout.palette_len())
    }

    #[inline]
    pub(crate) fn value(&self, index: usize) -> u32 {
        match self.layout.value_len {
            2 => self.bytes.as_chunks::<2>().0.get(index).map_or(0, bytes::number) as u32,
            _ => self.bytes.as_chunks::<4>().0.get(index).map_or(0, bytes::number) as u32,
        }
    }

    /// The value at an index, unless it stands for an absent cell.
    #[inline]
    fn stored_value(&self, index: usize) -> Option<u32> {
        (index != 0 || !self.layout.has_gaps).then(|| self.value(index))
    }

    /// Where a value is among [`Self::values`].
    pub(super) fn place_of(&self, value: u32) -> Option<usize> {
        bits::find(self.values(), self.layout.value_len.into(), value)
    }

    /// A cell's value, unless it is absent.
    pub(crate) fn get(&self, local: Pos) -> Option<u32> {
        match self.layout.form {
            Form::Box => self.get_in_box(local),
            Form::List => Some(self.value(self.search(self.edge.index(local)?).1?)),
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

    #[inline]
    fn raw_item(&self, number: usize) -> usize {
        let item = match *bytes::tail(self.bytes, self.layout.item_at(number)) {
            [low, high, ..] if self.layout.item_len == 2 => [low, high, 0, 0],
            [low, middle, high, ..] => [low, middle, high, 0],
            _ => [0; 4],
        };
        u32::from_le_bytes(item) as usize
    }

    /// The cell and the index of a list's item.
    #[inline]
    pub(super) fn item(&self, number: usize) -> (usize, usize) {
        let item = self.raw_item(number);
        (item >> self.layout.width, item & bits::mask(self.layout.width.into()) as usize)
    }

    /// The number that a cell's item has in a list or would get, and its index if it has one.
    pub(super) fn search(&self, cell: usize) -> (usize, Option<usize>) {
        self.search_in_line(cell)
    }

    #[inline(always)] // `World::get` then keeps the layout in registers, which saves a sixth of a read.
    pub(super) fn search_in_line(&self, cell: usize) -> (usize, Option<usize>) {
        // An item starts with its cell, so it is compared whole.
        let least = cell << self.layout.width;
        let count = usize::from(self.layout.cells);
        let (first, item) = if self.layout.item_len == 2 {
            // Nearly all lists have short items, and a slice of those is searched in half the time.
            let items = bytes::part(self.stream().as_chunks::<2>().0, 0, count);
            let first = items.partition_point(|item| (bytes::number(item) as usize) < least);
            (first, items.get(first).map(|item| bytes::number(item) as usize))
        } else {
            let (mut first, mut len) = (0, count);
            while len != 0 {
                if self.raw_item(first + len / 2) < least {
                    first += len - len / 2;
                }
                len /= 2;
            }
            (first, (first < count).then(|| self.raw_item(first)))
        };
        let index = item.map(|item| item ^ least);
        (first, index.filter(|index| index >> self.layout.width == 0))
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

    /// Writes the stored cells of a line from `first_x` on to `row`, but for those that have a bit in
    /// `skipped`, and gives a bit for each. The others stay as they are.
    pub(super) fn read_row(
        &self,
        [y, z]: [u8; 2],
        first_x: usize,
        skipped: u32,
        row: &mut [u32],
    ) -> u32 {
        let Layout { crop, form, width, cells, .. } = self.layout;
        let start = [crop.min[0].into(), y.into(), z.into()];
        let mut stored = 0;
        let mut put = |x: usize, index| {
            let place = x.wrapping_sub(first_x);
            if let Some(cell) = row.get_mut(place)
                && skipped >> place & 1 == 0
                && let Some(value) = self.stored_value(index)
            {
                *cell = value;
                stored |= 1 << place;
            }
        };
        if form == Form::Box {
            let Some(first) = crop.index(start) else { return 0 };
            let stream = self.stream();
            for step in 0..crop.width() {
                let bit = (first + step) * usize::from(width);
                put(usize::from(crop.min[0]) + step, bits::field_at(stream, bit, width.into()));
            }
        } else if cells != 0 {
            let first = self.edge.index(start).unwrap_or(0);
            let items = (self.search(first).0..cells.into()).map(|number| self.item(number));
            for (cell, index) in items.take_while(|(cell, _)| cell - first < self.edge.len()) {
                put(cell - first, index);
            }
        }
        stored
    }

    /// The number and the value of each stored cell, by rising cell.
    pub(crate) fn cells(self) -> impl Iterator<Item = (usize, u32)> + use<'a> {
        let mut items = 0..usize::from(self.layout.cells);
        let mut in_box = self.layout.crop.region().positions();
        core::iter::from_fn(move || match self.layout.form {
            Form::List => {
                let (cell, index) = self.item(items.next()?);
                Some((cell, self.value(index)))
            }
            Form::Box => in_box.find_map(|local| Some((self.edge.index(local)?, self.get(local)?))),
        })
    }
}
