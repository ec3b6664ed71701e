//! Some of a chunk's cells, with a palette: what a world's slot stores.
//!
//! ```text
//! list: | cell << width | entry, in 2 or 3 bytes, by rising cell | … | values |
//! box:  | an index for each cell of the box, one bit stream | a zero, if there are gaps | values |
//! ```
//!
//! A cell that is not stored is *absent*. In a box with gaps index 0 means absent, so the zero before
//! the values lets it be read as a palette in which that is air. No value occurs twice, but one may be
//! unused.

use super::layout::{Packed, Palette};
use crate::bits::{self, bytes};
use crate::grid::{Crop, Edge, Pos};
use crate::voxel::Voxel;

/// The sizes of a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Packing {
    /// Empty for a list.
    pub(crate) crop: Crop,
    /// The cells that are not absent.
    pub(crate) stored: u16,
    pub(crate) values: u16,
    /// The bits that name a value.
    pub(crate) width: u8,
    /// The bytes of a list's item; 0 for a box.
    pub(crate) item_len: u8,
    pub(crate) has_gaps: bool,
    pub(crate) value_len: u8,
}

impl Packing {
    /// A list's header has one byte for the number.
    pub(crate) const MAX_LIST_VALUES: usize = 255;
    /// What a box takes in a header beyond what a list does.
    pub(crate) const BOX_FIELDS_LEN: usize = 6;

    pub(crate) const fn empty(value_len: u8) -> Self {
        let crop = Crop::EMPTY;
        Self { crop, stored: 0, values: 0, width: 0, item_len: 2, has_gaps: false, value_len }
    }

    /// A list whose items are as short as its values allow.
    #[inline(never)]
    pub(crate) const fn list(edge: Edge, value_len: u8, stored: usize, values: usize) -> Self {
        let mut width = 8;
        while edge.volume() << width > 1 << 16 {
            width -= 1;
        }
        let (width, item_len) = if values <= 1 << width { (width, 2) } else { (8, 3) };
        Self {
            stored: stored as u16,
            values: values as u16,
            width,
            item_len,
            ..Self::empty(value_len)
        }
    }

    #[inline(never)]
    pub(crate) const fn boxed(
        crop: Crop,
        value_len: u8,
        stored: usize,
        values: usize,
        has_gaps: bool,
    ) -> Self {
        let width = bits::width_for(values + has_gaps as usize) as u8;
        Self {
            crop,
            stored: stored as u16,
            values: values as u16,
            width,
            item_len: 0,
            has_gaps,
            value_len,
        }
    }

    /// This box, or a list of its cells if that is no larger.
    #[inline(never)]
    pub(crate) fn or_list(&self, edge: Edge) -> Self {
        let list = Self::list(edge, self.value_len, self.stored.into(), self.values.into());
        let is_smaller = list.len() <= self.len() + Self::BOX_FIELDS_LEN;
        if is_smaller && usize::from(self.values) <= Self::MAX_LIST_VALUES { list } else { *self }
    }

    #[inline(always)]
    pub(crate) const fn is_list(&self) -> bool {
        self.item_len != 0
    }

    /// The bytes of the items or indices.
    #[inline]
    pub(crate) const fn stream_len(&self) -> usize {
        if self.is_list() {
            self.stored as usize * self.item_len as usize
        } else {
            bits::packed_len(self.crop.volume(), self.width as u32)
        }
    }

    #[inline]
    pub(crate) const fn values_at(&self) -> usize {
        self.stream_len() + if self.has_gaps { self.value_len as usize } else { 0 }
    }

    #[inline]
    pub(crate) const fn values_len(&self) -> usize {
        self.values as usize * self.value_len as usize
    }

    #[inline]
    pub(crate) const fn len(&self) -> usize {
        self.values_at() + self.values_len()
    }

    /// Whether a cell's index or item is written the same way in both.
    pub(crate) fn has_stream_of(&self, other: &Self) -> bool {
        (self.crop, self.width, self.item_len, self.has_gaps)
            == (other.crop, other.width, other.item_len, other.has_gaps)
    }

    /// A list's item: a cell's number, and the entry of its value.
    #[inline]
    pub(crate) fn item(&self, stream: &[u8], number: usize) -> (usize, usize) {
        let at = number * usize::from(self.item_len);
        let item = match (stream.get(at..at + 2), self.item_len) {
            (Some(&[low, high]), 2) => usize::from(u16::from_le_bytes([low, high])),
            (_, len) => (bytes::u32_at(stream, at) & bits::mask(8 * u32::from(len))) as usize,
        };
        (item >> self.width, item & bits::mask(self.width.into()) as usize)
    }

    #[inline(never)]
    pub(crate) fn put_value(&self, patch: &mut [u8], entry: usize, value: u32) {
        let len = usize::from(self.value_len);
        bytes::store(patch, self.values_at() + entry * len, len, value);
    }

    #[inline(never)]
    pub(crate) fn put_item(&self, stream: &mut [u8], number: usize, cell: usize, entry: usize) {
        let len = usize::from(self.item_len);
        bytes::store(stream, number * len, len, (cell << self.width | entry) as u32);
    }
}

/// Stored values, one after another, whose size is known only when the program runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Values<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) value_len: u8,
}

impl Values<'_> {
    #[inline]
    pub(crate) fn get(&self, entry: usize) -> u32 {
        match self.value_len {
            2 => bytes::u16_at(self.bytes, entry * 2).into(),
            _ => bytes::u32_at(self.bytes, entry * 4),
        }
    }

    #[cfg_attr(target_pointer_width = "32", inline(never))]
    pub(crate) fn find(&self, value: u32) -> Option<usize> {
        bits::find(self.bytes, self.value_len.into(), value)
    }
}

/// A patch where it lies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch<'a> {
    pub(crate) packing: Packing,
    /// From the patch's start on.
    pub(crate) bytes: &'a [u8],
}

impl<'a> Patch<'a> {
    #[inline]
    pub(crate) fn values(&self) -> Values<'a> {
        let bytes = bytes::part(self.bytes, self.packing.values_at(), self.packing.values_len());
        Values { bytes, value_len: self.packing.value_len }
    }

    /// A box as a palette over its cells, in which the absent ones are air.
    #[inline]
    pub(crate) fn packed<V: Voxel>(&self) -> Packed<'a, V> {
        let Packing { crop, width, values, has_gaps, .. } = self.packing;
        let entries = usize::from(values) + usize::from(has_gaps);
        let at = bits::packed_len(crop.volume(), width.into());
        let palette = Palette::new(bytes::part(self.bytes, at, entries * V::BYTES));
        Packed { crop, width: width.into(), indices: self.bytes, palette }
    }

    /// How many of a list's items lie before a cell.
    #[inline(never)]
    pub(crate) fn items_before(&self, cell: usize) -> usize {
        let (mut low, mut high) = (0, usize::from(self.packing.stored));
        while low < high {
            let middle = (low + high) / 2;
            if self.packing.item(self.bytes, middle).0 < cell {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    /// The entry of a cell's value; `None` if it is absent.
    #[inline]
    pub(crate) fn entry(&self, edge: Edge, local: &Pos) -> Option<usize> {
        let packing = &self.packing;
        if packing.is_list() {
            let cell = edge.index(*local)?;
            let number = Some(self.items_before(cell)).filter(|&at| at < packing.stored.into())?;
            let (found, entry) = packing.item(self.bytes, number);
            return (found == cell).then_some(entry);
        }
        bits::get(self.bytes, packing.crop.index(*local)?, packing.width.into())
            .checked_sub(packing.has_gaps.into())
    }

    #[inline(never)]
    pub(crate) fn get(&self, edge: Edge, local: &Pos) -> Option<u32> {
        self.entry(edge, local).map(|entry| self.values().get(entry))
    }

    /// Writes the stored cells of a run along x, and returns a bit for each of them.
    #[inline(always)]
    pub(crate) fn read_run(&self, edge: Edge, start: &Pos, run: &mut [u32]) -> u32 {
        if !self.packing.is_list() {
            return self.read_indices(start, run);
        }
        edge.index(*start).map_or(0, |first| self.read_items(self.items_before(first), first, run))
    }

    #[inline(never)]
    fn read_items(&self, before: usize, first: usize, run: &mut [u32]) -> u32 {
        let (values, mut stored) = (self.values(), 0);
        for number in before..self.packing.stored.into() {
            let (cell, entry) = self.packing.item(self.bytes, number);
            let Some(value) = run.get_mut(cell.wrapping_sub(first)) else { break };
            (*value, stored) = (values.get(entry), stored | 1 << (cell - first));
        }
        stored
    }

    #[inline(never)]
    fn read_indices(&self, start: &Pos, run: &mut [u32]) -> u32 {
        let (packing, mut stored) = (&self.packing, 0);
        if let Some((from, part)) = packing.crop.clip(*start, run)
            && let Some(first) = packing.crop.index(from)
        {
            bits::unpack(self.bytes, first, packing.width.into(), part, |index| index as u32);
            let (values, mut bit) = (self.values(), 1u32 << (from[0] - start[0]));
            for value in part {
                if let Some(entry) = value.checked_sub(packing.has_gaps.into()) {
                    (*value, stored) = (values.get(entry as usize), stored | bit);
                }
                bit <<= 1;
            }
        }
        stored
    }

    /// A box around the stored cells. For a list it is the smallest.
    #[inline(never)]
    pub(crate) fn bounds(&self, edge: Edge) -> Crop {
        let packing = &self.packing;
        if !packing.is_list() || packing.stored == 0 {
            return packing.crop;
        }
        Crop::around(&self.occupied(edge))
    }

    /// A bit for each x, y and z at which a list has a cell.
    #[inline(never)]
    fn occupied(&self, edge: Edge) -> [u32; 3] {
        (0..self.packing.stored.into()).fold([0; 3], |[xs, ys, zs], number| {
            let [x, y, z] = edge.position(self.packing.item(self.bytes, number).0 & 0x7FFF);
            [xs | 1 << x, ys | 1 << y, zs | 1 << (z & 31)]
        })
    }
}
