//! The bytes of a delta, which holds all that a world knows about one chunk.
//!
//! ```text
//! 0       1      5     9             10      12     16        18
//! | flags | next | key | entries     | cells | patch | far | records |                    a list
//! | flags | next | key | width, gaps | cells | crop | entries | patch | far | records |   a box
//! ```
//!
//! `next` is the next delta of its bucket. `key` is the chunk's position if that is near the origin;
//! otherwise `far` follows with three `i32`. `records` is a length, with a flag in its top bit, and the
//! records as a save has them. Only a delta that has any spends bytes on it.
//!
//! [`Header::write`] writes these fields, when a delta is drafted and again whenever it changes its length
//! in its place. It leaves `next` and the marks alone. `budget` takes its sizes from here.

use core::ops::Range;

use crate::bits::bytes;
use crate::error::{Broken, Invariant};
use crate::grid::{Crop, Edge, Pos, per_axis};
use crate::world::patch::{Form, Format, Layout, Patch};

pub(super) const FLAGS: usize = 0;
pub(super) const NEXT: usize = 1;
const KEY: usize = 5;
const LIST_ENTRIES: usize = 9;
const BOX_WIDTH: usize = 9;
const CELLS: usize = 10;
const BOX_CROP: usize = 12;
const BOX_ENTRIES: usize = 16;
pub(super) const LIST_HEADER_LEN: usize = 12;
const BOX_HEADER_LEN: usize = 18;
pub(crate) const FAR_LEN: usize = 12;
const RECORDS_HEAD_LEN: usize = 4;

/// The low flags. The high ones are the [marks](super::Mark). A hole starts with an even byte.
pub(super) const IS_DELTA: u8 = 1;
const IS_BOX: u8 = 2;
const IS_FAR: u8 = 4;
const HAS_RECORDS: u8 = 8;
/// In a box's width.
const HAS_GAPS: u8 = 0x80;
/// In the length of the records.
const LISTS_ALL: u32 = 1 << 31;

/// Added to a position, it makes those that a key can hold positive.
const NEAR: Pos = [2048, 128, 2048];

/// A chunk's position in 12 bits of x, 12 of z and 8 of y. Far chunks share their keys with others.
#[inline]
pub(super) const fn key_of([x, y, z]: Pos) -> u32 {
    const BIAS: i32 = NEAR[0] + (NEAR[2] << 12) + (NEAR[1] << 24);
    x.wrapping_add(z << 12).wrapping_add(y << 24).wrapping_add(BIAS) as u32
}

#[inline]
const fn is_far([x, y, z]: Pos) -> bool {
    (x.wrapping_add(NEAR[0]) | z.wrapping_add(NEAR[2])) >> 12 | y.wrapping_add(NEAR[1]) >> 8 != 0
}

/// The records that a delta holds. See `read::records` for what they mean.
#[derive(Clone, Copy)]
pub(crate) struct OwnRecords<'a> {
    pub(crate) list: &'a [u8],
    /// Whether they are all of the chunk's, and not only those that differ from the base's.
    pub(crate) lists_all: bool,
}

/// All that decides where the parts of a delta lie.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub(crate) layout: Layout,
    pub(crate) records_len: usize,
    pub(crate) lists_all: bool,
    is_far: bool,
}

impl Header {
    /// For a delta with no records.
    pub(crate) const fn new(chunk: Pos, layout: Layout) -> Self {
        Self { layout, records_len: 0, lists_all: false, is_far: is_far(chunk) }
    }

    /// For a delta that has only marks.
    pub(crate) const fn empty(chunk: Pos, format: Format) -> Self {
        Self::new(chunk, Layout::list(format, 0, 0))
    }

    const fn has_records(&self) -> bool {
        self.records_len != 0 || self.lists_all
    }

    pub(crate) const fn patch(&self) -> Range<usize> {
        header_len(self.layout.form)..len_with(&self.layout)
    }

    pub(crate) const fn records(&self) -> Range<usize> {
        let far_len = if self.is_far { FAR_LEN } else { 0 };
        let head_len = if self.has_records() { RECORDS_HEAD_LEN } else { 0 };
        let start = self.patch().end + far_len + head_len;
        start..start.saturating_add(self.records_len)
    }

    pub(crate) const fn delta_len(&self) -> usize {
        self.records().end
    }

    /// Writes all of a delta but its marks, its link, its patch and its records.
    pub(crate) fn write(&self, delta: &mut [u8], chunk: Pos) -> Result<(), Broken> {
        let Layout { crop, cells, entries, form, width, has_gaps, .. } = self.layout;
        let mut flags = IS_DELTA | bytes::u8_at(delta, FLAGS) & super::Mark::ALL;
        let delta = delta.get_mut(..self.records().start).must()?;
        let header = delta.first_chunk_mut::<LIST_HEADER_LEN>().must()?;
        bytes::copy(header, KEY, &key_of(chunk).to_le_bytes());
        bytes::copy(header, CELLS, &cells.to_le_bytes());
        header[LIST_ENTRIES] = entries as u8;
        if form == Form::Box {
            flags |= IS_BOX;
            header[BOX_WIDTH] = if has_gaps { width | HAS_GAPS } else { width };
            bytes::store(delta, BOX_CROP, 4, crop.to_bits());
            bytes::store(delta, BOX_ENTRIES, 2, entries.into());
        }
        let mut at = self.patch().end;
        if self.is_far {
            flags |= IS_FAR;
            for coordinate in chunk {
                bytes::store(delta, at, 4, coordinate as u32);
                at += 4;
            }
        }
        if self.has_records() {
            flags |= HAS_RECORDS;
            let head = self.records_len as u32 | if self.lists_all { LISTS_ALL } else { 0 };
            bytes::store(delta, at, RECORDS_HEAD_LEN, head);
        }
        *delta.get_mut(FLAGS).must()? = flags;
        Ok(())
    }
}

pub(crate) const fn header_len(form: Form) -> usize {
    match form {
        Form::List => LIST_HEADER_LEN,
        Form::Box => BOX_HEADER_LEN,
    }
}

/// The bytes of a delta that has this patch and nothing else.
pub(crate) const fn len_with(layout: &Layout) -> usize {
    header_len(layout.form) + layout.len()
}

/// [`Delta::is_empty`] for the start of a delta.
pub(super) const fn is_empty(header: &[u8; LIST_HEADER_LEN]) -> bool {
    header[FLAGS] & HAS_RECORDS == 0 && header[CELLS] | header[CELLS + 1] == 0
}

/// Notes how many cells a patch stores, after a write in its place.
pub(crate) fn set_cell_count(delta: &mut [u8], cells: u16) -> Result<(), Broken> {
    bytes::put_number(delta, CELLS, 2, cells.into())
}

/// [`Delta::chunk`] for far deltas. It takes no `Delta`, which `World::get` would have to put on the stack.
#[inline(never)] // It is rare, and would take registers from `World::get`.
fn is_at(bytes: &[u8], format: &Format, chunk: Pos) -> bool {
    Delta { at: 0, bytes, format }.chunk() == chunk
}

/// A cell of a delta that is a list.
#[inline(never)] // As a call, it keeps its registers out of the reads of boxes.
fn get_in_list(bytes: &[u8], format: &Format, cell: usize) -> Option<u32> {
    let list = Delta { at: 0, bytes, format }.as_list();
    Some(list.value(list.search_in_line(cell).1?))
}

/// A delta where it lies.
#[derive(Clone, Copy)]
pub(crate) struct Delta<'a> {
    /// Its offset in the buffer.
    pub(crate) at: usize,
    /// From its start on. It holds a list's header at the least.
    bytes: &'a [u8],
    format: &'a Format,
}

impl<'a> Delta<'a> {
    #[inline]
    pub(super) fn new(at: usize, bytes: &'a [u8], format: &'a Format) -> Option<Self> {
        (bytes.len() >= LIST_HEADER_LEN).then_some(Self { at, bytes, format })
    }

    #[inline]
    pub(super) fn flags(&self) -> u8 {
        bytes::u8_at(self.bytes, FLAGS)
    }

    #[inline]
    pub(super) fn next(&self) -> usize {
        bytes::u32_in_line(self.bytes, NEXT) as usize
    }

    /// Whether it has a key. Most others differ in the first byte, and a small core loads only that.
    #[inline]
    pub(super) fn has_key(&self, key: u32) -> bool {
        bytes::u8_at(self.bytes, KEY) == key as u8 && bytes::u32_in_line(self.bytes, KEY) == key
    }

    #[inline]
    pub(super) fn key(&self) -> u32 {
        bytes::u32_at(self.bytes, KEY)
    }

    /// Whether it is the delta of a chunk that has its key.
    #[inline]
    pub(super) fn is_for(&self, chunk: Pos) -> bool {
        if self.flags() & IS_FAR == 0 {
            !is_far(chunk)
        } else {
            is_at(self.bytes, self.format, chunk)
        }
    }

    pub(crate) fn chunk(&self) -> Pos {
        if self.flags() & IS_FAR != 0 {
            let far = len_with(&self.patch().layout);
            return per_axis(|a| bytes::u32_at(self.bytes, far + 4 * a as usize) as i32);
        }
        let key = self.key();
        let biased = [key & 0xFFF, key >> 24, key >> 12 & 0xFFF];
        per_axis(|a| biased[a] as i32 - NEAR[a])
    }

    pub(crate) fn patch(&self) -> Patch<'a> {
        self.as_box(self.format.value_len).unwrap_or_else(|| self.as_list())
    }

    /// A cell's value, unless it is absent. The edge and the size of a value are constants for the caller.
    #[inline(always)] // A call would add a fifth to `World::get`.
    pub(crate) fn get(&self, edge: Edge, value_len: u8, local: Pos) -> Option<u32> {
        match self.as_box(value_len) {
            Some(patch) => patch.get_in_box(local),
            None => get_in_list(self.bytes, self.format, edge.index(local)?),
        }
    }

    /// Whether the chunk is the base's, so that the delta has only marks.
    pub(crate) fn is_empty(&self) -> bool {
        self.bytes.first_chunk().is_some_and(is_empty)
    }

    /// Its patch, which must be a list.
    #[inline(always)] // As for `as_box`.
    fn as_list(&self) -> Patch<'a> {
        let cells = bytes::u16_at(self.bytes, CELLS);
        let entries = bytes::u8_at(self.bytes, LIST_ENTRIES);
        Patch {
            layout: Layout::list(*self.format, cells.into(), entries.into()),
            edge: self.format.edge,
            bytes: bytes::tail(self.bytes, LIST_HEADER_LEN),
        }
    }

    /// Its patch, if that is a box.
    #[inline(always)] // `World::get` then reads only the fields that it needs.
    fn as_box(&self, value_len: u8) -> Option<Patch<'a>> {
        let (header, patch) = self.bytes.split_first_chunk::<BOX_HEADER_LEN>()?;
        if header[FLAGS] & IS_BOX == 0 {
            return None;
        }
        let layout = Layout {
            crop: Crop::from_bits(bytes::u32_in_line(header, BOX_CROP)),
            cells: u16::from_le_bytes([header[CELLS], header[CELLS + 1]]),
            entries: u16::from_le_bytes([header[BOX_ENTRIES], header[BOX_ENTRIES + 1]]),
            form: Form::Box,
            width: header[BOX_WIDTH] & !HAS_GAPS,
            item_len: 0,
            has_gaps: header[BOX_WIDTH] & HAS_GAPS != 0,
            value_len,
        };
        Some(Patch { layout, edge: self.format.edge, bytes: patch })
    }

    pub(crate) fn header(&self) -> Header {
        let layout = self.patch().layout;
        let is_far = self.flags() & IS_FAR != 0;
        let mut head = 0;
        if self.flags() & HAS_RECORDS != 0 {
            head = bytes::u32_at(self.bytes, len_with(&layout) + if is_far { FAR_LEN } else { 0 });
        }
        let records_len = (head & !LISTS_ALL) as usize;
        Header { layout, records_len, lists_all: head & LISTS_ALL != 0, is_far }
    }

    pub(crate) fn len(&self) -> usize {
        self.header().delta_len()
    }

    pub(crate) fn records(&self) -> OwnRecords<'a> {
        let header = self.header();
        let list = bytes::part(self.bytes, header.records().start, header.records_len);
        OwnRecords { list, lists_all: header.lists_all }
    }
}
