//! One chunk's changes in the buffer.
//!
//! ```text
//!       0     1       2       5        7        8         9          11
//! list: | tag | flags | owner | stored | values | patch | records |
//! box:  | tag | flags | owner | stored | values u16     | crop min | crop size | patch | records |
//!
//! tag:     bits 0–3 width; 4 gaps, or long items; 5 hides the base; 6–7 kind
//! records: | length u32 | records … |, if there are any
//! ```
//!
//! The tag is never zero, which tells a block from free space. The owner is the chunk's index, so that
//! a slot can be moved and its entry mended. A cache is a box whose flags and owner hold its link.

use super::State;
use super::directory::{AIR, ANNEX, DUE, Entry, FIRST_BLOCK};
use crate::bits::{self, bytes};
use crate::error::Invariant;
use crate::grid::{Crop, Edge, Pos};
use crate::palette::{Packing, value_at};
use crate::voxel::Voxel;

const LIST_HEADER_LEN: usize = 8;
const BOX_HEADER_LEN: usize = LIST_HEADER_LEN + Packing::BOX_FIELDS_LEN;
const RECORDS_PREFIX: usize = 4;

const WIDTH: u8 = 0x0F;
const GAPS_OR_LONG: u8 = 0x10;
const HIDES_BASE: u8 = 0x20;
pub(super) const KIND: u8 = 0xC0;
const CACHE: u8 = 0x00;
const BOX: u8 = 0x40;
const LIST: u8 = 0x80;
pub(super) const KEPT: u8 = 0xC0;

const SLACK: u8 = 0x03;
const HAS_RECORDS: u8 = 0x04;
const HIDES_RECORDS: u8 = 0x08;
pub(super) const IS_DUE: u8 = 0x10;
const IN_ANNEX: u8 = 0x20;

/// What maintenance may gain from a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Slack {
    /// Nothing: no form is smaller.
    Settled = 0,
    /// Only what a comparison with the base would show.
    Tidy = 1,
    /// It was edited in place, so its box or palette may be too large.
    Loose = 2,
}

/// A slot's header.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    /// 0 while it has no bytes.
    pub(in crate::world) at: usize,
    pub(in crate::world) owner: usize,
    pub(crate) records_len: usize,
    pub(crate) packing: Packing,
    pub(in crate::world) slack: Slack,
    /// Whether absent cells are air, and not the base's. Such a slot is *whole*.
    pub(crate) hides_base: bool,
    /// Whether its records are all of the chunk's, and not only those that differ.
    pub(crate) hides_records: bool,
    /// Whether the journal has yet to store it.
    pub(in crate::world) is_due: bool,
}

impl Slot {
    pub(crate) const fn blank(owner: usize, value_len: u8, home: usize) -> Self {
        Self {
            at: 0,
            owner,
            records_len: 0,
            packing: Packing::empty(value_len),
            slack: Slack::Settled,
            hides_base: home & AIR != 0,
            hides_records: home & AIR != 0,
            is_due: home & DUE != 0,
        }
    }

    pub(super) const fn blank_home(&self) -> usize {
        self.hides_base as usize * AIR + self.is_due as usize * DUE
    }

    /// `bytes` starts with the slot, which lies at `at` in its buffer.
    #[inline(always)]
    pub(super) fn parse(bytes: &[u8], at: usize, state: &State) -> Self {
        let header = bytes.first_chunk::<LIST_HEADER_LEN>();
        debug_assert!(header.is_some_and(|header| header[0] != 0 && header[0] & KIND != KEPT));
        let Some(&[tag, flags, _, _, _, stored_low, stored_high, values]) = header else {
            return Self::blank(0, state.value_len, 0);
        };
        let mut packing = Packing {
            stored: u16::from_le_bytes([stored_low, stored_high]),
            values: values.into(),
            width: tag & WIDTH,
            ..Packing::empty(state.value_len)
        };
        match bytes.first_chunk().filter(|_| tag & KIND != LIST) {
            Some(header) => {
                packing.values |= u16::from(header[8]) << 8;
                (packing.crop, packing.item_len) = (crop(header), 0);
                packing.has_gaps = tag & GAPS_OR_LONG != 0;
            }
            None => packing.item_len += u8::from(tag & GAPS_OR_LONG != 0),
        }
        let flags = if tag & KIND == CACHE { 0 } else { flags };
        let mut slot = Self {
            at,
            owner: owner(bytes),
            records_len: 0,
            packing,
            slack: match flags & SLACK {
                0 => Slack::Settled,
                1 => Slack::Tidy,
                _ => Slack::Loose,
            },
            hides_base: tag & HIDES_BASE != 0,
            hides_records: flags & HIDES_RECORDS != 0,
            is_due: flags & IS_DUE != 0,
        };
        if flags & HAS_RECORDS != 0 {
            slot.records_len = bytes::u32_at(bytes, slot.patch_end()) as usize;
        }
        slot
    }

    /// Writes all but the patch's cells and values and the records. `bytes` starts with the slot.
    #[inline(never)]
    pub(super) fn write(&self, bytes: &mut [u8]) {
        let Packing { crop, stored, values, width, item_len, has_gaps, value_len } = self.packing;
        let flag = |is_set: bool, flag: u8| if is_set { flag } else { 0 };
        let tag = width
            | flag(has_gaps || item_len == 3, GAPS_OR_LONG)
            | flag(self.hides_base, HIDES_BASE)
            | if self.packing.is_list() { LIST } else { BOX };
        let flags = self.slack as u8
            | flag(self.records_len != 0, HAS_RECORDS)
            | flag(self.hides_records, HIDES_RECORDS)
            | flag(self.is_due, IS_DUE)
            | flag(self.owner == ANNEX, IN_ANNEX);
        let [low, middle, high, _] = (self.owner as u32).to_le_bytes();
        let ([stored_low, stored_high], [values, more]) =
            (stored.to_le_bytes(), values.to_le_bytes());
        let Some((header, rest)) = bytes.split_first_chunk_mut() else {
            return debug_assert!(false);
        };
        *header = [tag, flags, low, middle, high, stored_low, stored_high, values];
        if let (0, Some(fields)) = (item_len, rest.first_chunk_mut()) {
            let Crop { min: [x, y, z], size: [across, up, deep] } = crop;
            *fields = [more, x | y << 5, y >> 3 | z << 2, across, up, deep];
        }
        if has_gaps {
            bytes::store(bytes, self.values_at() - usize::from(value_len), value_len.into(), 0);
        }
        if self.records_len != 0 {
            bytes::store(bytes, self.patch_end(), RECORDS_PREFIX, self.records_len as u32);
        }
    }

    pub(super) fn write_as_cache(&self, bytes: &mut [u8], link: u32) {
        self.write(bytes);
        if let Some(tag) = bytes.first_mut() {
            *tag = *tag & !KIND | CACHE | HIDES_BASE;
        }
        set_link(bytes, link);
    }

    /// Writes what a cell's edit in place has changed in the header.
    #[inline]
    pub(in crate::world) fn write_edited(&self, bytes: &mut [u8]) {
        if let Some([_, flags, _, _, _, low, high]) = bytes.first_chunk_mut() {
            *flags = *flags & !SLACK | self.slack as u8;
            [*low, *high] = self.packing.stored.to_le_bytes();
        }
    }

    #[inline(always)]
    pub(crate) const fn header_len(&self) -> usize {
        if self.packing.is_list() { LIST_HEADER_LEN } else { BOX_HEADER_LEN }
    }

    #[inline]
    pub(crate) const fn values_at(&self) -> usize {
        self.header_len() + self.packing.values_at()
    }

    #[inline(never)]
    const fn patch_end(&self) -> usize {
        self.header_len() + self.packing.len()
    }

    /// Where the records start, or would, counted from the slot's start.
    pub(in crate::world) const fn records_at(&self) -> usize {
        self.patch_end() + RECORDS_PREFIX
    }

    /// Whether a directory entry says all that there is to say.
    pub(crate) const fn is_blank(&self) -> bool {
        self.packing.stored == 0 && self.records_len == 0 && self.hides_base == self.hides_records
    }

    /// Its bytes; none if it is blank.
    #[inline(never)]
    pub(crate) const fn len(&self) -> usize {
        if self.is_blank() { 0 } else { Self::len_of(&self.packing, self.records_len) }
    }

    /// The bytes of a slot that is not blank.
    pub(crate) const fn len_of(packing: &Packing, records_len: usize) -> usize {
        let header = if packing.is_list() { LIST_HEADER_LEN } else { BOX_HEADER_LEN };
        let records = if records_len == 0 { 0 } else { records_len.saturating_add(RECORDS_PREFIX) };
        records.saturating_add(header + packing.len())
    }

    pub(in crate::world) const fn cache_len(packing: &Packing) -> usize {
        Self::len_of(packing, 0)
    }
}

#[inline(always)]
fn crop(&[.., low, high, across, up, deep]: &[u8; BOX_HEADER_LEN]) -> Crop {
    Crop { min: [low & 31, (low >> 5 | high << 3) & 31, high >> 2], size: [across, up, deep] }
}

/// The bytes of the slot or cache that `block` starts with. The heap asks it of every block that it
/// moves, so it reads no more than it must.
#[inline(never)]
pub(super) fn stored_len(block: &[u8], value_len: u8) -> usize {
    let Ok(&[tag, flags, _, _, _, low, high, values]) = block.first_chunk().must() else {
        return block.len();
    };
    let (has_flag, value_len) = (usize::from(tag & GAPS_OR_LONG != 0), usize::from(value_len));
    let patch_end = match block.first_chunk::<BOX_HEADER_LEN>().filter(|_| tag & KIND != LIST) {
        Some(header) => {
            let entries = usize::from(u16::from_le_bytes([values, header[8]])) + has_flag;
            BOX_HEADER_LEN
                + bits::packed_len(crop(header).volume(), (tag & WIDTH).into())
                + entries * value_len
        }
        None => {
            LIST_HEADER_LEN
                + usize::from(u16::from_le_bytes([low, high])) * (2 + has_flag)
                + usize::from(values) * value_len
        }
    };
    let has_records = tag & KIND != CACHE && flags & HAS_RECORDS != 0;
    patch_end
        + if has_records { RECORDS_PREFIX + bytes::u32_at(block, patch_end) as usize } else { 0 }
}

pub(super) fn is_cache(block: &[u8]) -> bool {
    bytes::u8_at(block, 0) & KIND == CACHE
}

pub(super) fn link(cache: &[u8]) -> u32 {
    bytes::u32_at(cache, 1)
}

pub(super) fn set_link(cache: &mut [u8], link: u32) {
    bytes::store(cache, 1, 4, link);
}

pub(super) fn owner(slot: &[u8]) -> usize {
    let fields = bytes::u32_at(slot, 1);
    if fields as u8 & IN_ANNEX == 0 { (fields >> 8) as usize } else { ANNEX }
}

pub(super) fn set_owner(slot: &mut [u8], owner: usize) {
    bytes::store(slot, 2, 3, owner as u32);
    if let Some(flags) = slot.get_mut(1) {
        *flags = *flags & !IN_ANNEX | if owner == ANNEX { IN_ANNEX } else { 0 };
    }
}

/// What a glance at the buffer tells of a cell.
pub(in crate::world) enum Peek<V> {
    /// The base has it.
    Base,
    /// The slot has it if `is_own`, and otherwise the base. The value is then air.
    Slot { value: V, is_own: bool },
    /// It takes the whole header: the chunk has a cache, or very many values.
    Unknown,
}

/// The hot path of a world's `get`.
#[inline(always)]
pub(in crate::world) fn peek<V: Voxel>(
    buffer: &[u8],
    edge: Edge,
    index: usize,
    local: Pos,
) -> Peek<V> {
    match Entry::read(buffer, index).target() {
        home @ ..FIRST_BLOCK if home & AIR == 0 => Peek::Base,
        ..FIRST_BLOCK => Peek::Slot { value: V::AIR, is_own: true },
        at => match bytes::tail(buffer, at) {
            block @ [tag, ..] if tag & KIND == BOX => peek_in_box(block, local),
            block => edge.index(local).and_then(|cell| peek_in_list(block, cell)),
        }
        .unwrap_or(Peek::Unknown),
    }
}

#[inline(never)]
fn peek_in_list<V: Voxel>(block: &[u8], cell: usize) -> Option<Peek<V>> {
    let (&[tag, _, _, _, _, low, high, _], body) = block
        .split_first_chunk()
        .filter(|(header, _)| header[0] & (KIND | GAPS_OR_LONG) == LIST)?;
    let (items, values) =
        body.split_at_checked(2 * usize::from(u16::from_le_bytes([low, high])))?;
    let (mut items, width) = (items.as_chunks::<2>().0, u32::from(tag & WIDTH));
    while let (before, [item, after @ ..]) = items.split_at(items.len() / 2) {
        let item = usize::from(u16::from_le_bytes(*item));
        if item >> width == cell {
            let value = value_at(values, (item & bits::mask(width) as usize) * V::BYTES)?;
            return Some(Peek::Slot { value, is_own: true });
        }
        items = if item >> width < cell { after } else { before };
    }
    Some(Peek::Slot { value: V::AIR, is_own: tag & HIDES_BASE != 0 })
}

#[inline(always)]
fn peek_in_box<V: Voxel>(block: &[u8], local: Pos) -> Option<Peek<V>> {
    let (header, body) = block.split_first_chunk()?;
    let (tag, crop) = (header[0], crop(header));
    let (width, is_whole) = (u32::from(tag & WIDTH), tag & HIDES_BASE != 0);
    let value =
        |index: usize| value_at(body, bits::packed_len(crop.volume(), width) + index * V::BYTES);
    let is_stored = |index: usize| (index != 0) | (tag & GAPS_OR_LONG == 0);
    if usize::BITS < 64 {
        let Some(cell) = crop.index(local) else {
            return Some(Peek::Slot { value: V::AIR, is_own: is_whole });
        };
        let index = bits::get_narrow(body, cell, Some(width).filter(|&width| width <= 8)?)?;
        return Some(Peek::Slot { value: value(index)?, is_own: is_whole || is_stored(index) });
    }
    // A deep pipeline cannot guess whether a cell is in the box, so it reads one either way.
    let (inside, cell) = crop.index_or_zero(local);
    let index = bits::get(body, cell, width);
    let value = core::hint::select_unpredictable(inside, value(index)?, V::AIR);
    Some(Peek::Slot { value, is_own: is_whole | (inside & is_stored(index)) })
}
