//! One chunk's bytes in a world's buffer.
//!
//! ```text
//! 0       1          4           7             9         11       14
//! | flags | crop min | crop size | index bytes | entries | owner | indices | palette | records |
//!
//! flags: bits 0–3 bits per cell, 4 has records, 5 cached, 6 loose, 7 always set
//! records, if any: | length u32 | records … |
//! ```
//!
//! The first byte is never zero, which tells a slot from free space. The owner is the chunk's
//! index, so that a slot can be moved and its directory entry mended.

use crate::bits::{self, bytes};
use crate::grid::{Crop, Pos};
use crate::palette::{Layout, Packed, value_at};
use crate::voxel::Voxel;

pub(super) const HEADER_LEN: usize = 14;
const RECORDS_PREFIX: usize = 4;

const WIDTH: u8 = 0x0F;
const HAS_RECORDS: u8 = 0x10;
const CACHED: u8 = 0x20;
const LOOSE: u8 = 0x40;
const PRESENT: u8 = 0x80;

/// What reclaiming may gain from a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slack {
    /// Nothing: it differs from the base and is as small as it can be.
    None = 0,
    /// Everything: it is a copy of the base.
    Cached = CACHED as isize,
    /// Unknown: it was edited in place.
    Loose = LOOSE as isize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub(super) at: usize,
    pub(super) owner: usize,
    pub(super) records_len: usize,
    pub(super) layout: Layout,
    pub(super) slack: Slack,
}

/// The bytes of a slot with this layout and this many bytes of records.
pub(crate) const fn slot_len<V: Voxel>(layout: Layout, records_len: usize) -> usize {
    let records = if records_len == 0 { 0 } else { records_len.saturating_add(RECORDS_PREFIX) };
    records.saturating_add(HEADER_LEN + layout.len::<V>())
}

#[inline(always)]
fn parse_layout(header: &[u8; HEADER_LEN]) -> Layout {
    let [flags, x, y, z, width, height, depth, at_low, at_high, count_low, count_high, ..] =
        *header;
    Layout {
        crop: Crop { min: [x, y, z], size: [width, height, depth] },
        width: flags & WIDTH,
        count: u16::from_le_bytes([count_low, count_high]),
        palette_at: u16::from_le_bytes([at_low, at_high]),
    }
}

/// The cells of the slot that `bytes` starts with.
#[inline(always)]
pub(super) fn packed<V: Voxel>(bytes: &[u8]) -> Packed<'_, V> {
    parse_layout(bytes.first_chunk().unwrap_or(&[0; HEADER_LEN]))
        .view(bytes::tail(bytes, HEADER_LEN))
}

/// One cell of the slot at `at`; `None` is air. This is the hot path of a world's `get`.
#[inline(always)]
pub(super) fn get<V: Voxel>(buffer: &[u8], at: usize, local: Pos) -> Option<V> {
    let (header, body) = buffer.get(at..)?.split_first_chunk()?;
    let layout = parse_layout(header);
    let value =
        |cell| value_at(body, layout.entry_at::<V>(bits::get(body, cell, layout.width.into())));
    if usize::BITS < 64 {
        let cell = layout.crop.index(local)?;
        let slot = if layout.width <= 8 {
            bits::get_narrow(body, cell, layout.width.into())?
        } else {
            wide_slot(body, cell, layout.width)
        };
        return value_at(body, layout.entry_at::<V>(slot));
    }
    // A deep pipeline cannot guess whether a cell is in the box, so it reads one either way.
    let (inside, cell) = layout.crop.index_or_zero(local);
    Some(core::hint::select_unpredictable(inside, value(cell)?, V::AIR))
}

#[cold]
#[inline(never)]
fn wide_slot(indices: &[u8], cell: usize, width: u8) -> usize {
    bits::get(indices, cell, width.into())
}

/// Writes a cell of the slot at `at`, if its box and palette allow it as they are. Says whether
/// the cell changed.
#[inline]
pub(super) fn try_set<V: Voxel>(
    buffer: &mut [u8],
    at: usize,
    local: Pos,
    value: V,
) -> Option<bool> {
    let (header, body) = buffer.get_mut(at..)?.split_first_chunk_mut()?;
    let layout = parse_layout(header);
    let Some(cell) = layout.crop.index(local) else { return (value == V::AIR).then_some(false) };
    let slot = layout.view(body).palette.find(value)?;
    let changes = bits::get(body, cell, layout.width.into()) != slot;
    if changes {
        bits::put(body, cell, layout.width.into(), slot);
        header[0] = header[0] & !CACHED | LOOSE;
    }
    Some(changes)
}

impl Slot {
    /// `bytes` starts with the slot, which lies at `at` in its buffer.
    #[inline(never)]
    pub(super) fn parse<V: Voxel>(bytes: &[u8], at: usize) -> Self {
        debug_assert!(bytes::u8_at(bytes, 0) & PRESENT != 0);
        let header = bytes.first_chunk().unwrap_or(&[0; HEADER_LEN]);
        let [flags, .., owner_low, owner_middle, owner_high] = *header;
        let layout = parse_layout(header);
        let has_records = flags & HAS_RECORDS != 0;
        Self {
            at,
            owner: u32::from_le_bytes([owner_low, owner_middle, owner_high, 0]) as usize,
            records_len: if has_records {
                bytes::u32_at(bytes, HEADER_LEN + layout.len::<V>()) as usize
            } else {
                0
            },
            layout,
            slack: match flags & (CACHED | LOOSE) {
                0 => Slack::None,
                CACHED => Slack::Cached,
                _ => Slack::Loose,
            },
        }
    }

    pub(super) fn read<V: Voxel>(buffer: &[u8], at: usize) -> Self {
        Self::parse::<V>(bytes::tail(buffer, at), at)
    }

    /// Writes the header and the length of the records. `bytes` starts with the slot.
    #[inline(never)]
    pub(super) fn write<V: Voxel>(&self, bytes: &mut [u8]) {
        let Layout {
            crop: Crop { min: [x, y, z], size: [width, height, depth] },
            count,
            palette_at,
            ..
        } = self.layout;
        let flags = PRESENT
            | self.slack as u8
            | if self.records_len == 0 { 0 } else { HAS_RECORDS }
            | self.layout.width;
        let ([at_low, at_high], [count_low, count_high]) =
            (palette_at.to_le_bytes(), count.to_le_bytes());
        let [low, middle, high, _] = (self.owner as u32).to_le_bytes();
        if let Some(header) = bytes.first_chunk_mut() {
            *header = [
                flags, x, y, z, width, height, depth, at_low, at_high, count_low, count_high, low,
                middle, high,
            ];
        }
        if self.records_len != 0 {
            bytes::store(
                bytes,
                HEADER_LEN + self.layout.len::<V>(),
                RECORDS_PREFIX,
                self.records_len as u32,
            );
        }
    }

    pub(super) const fn len<V: Voxel>(&self) -> usize {
        slot_len::<V>(self.layout, self.records_len)
    }

    /// Where the records start, or would, counted from the slot's start.
    pub(super) const fn records_at<V: Voxel>(&self) -> usize {
        HEADER_LEN + self.layout.len::<V>() + RECORDS_PREFIX
    }

    /// `bytes` starts with the slot.
    pub(super) fn records<'a, V: Voxel>(&self, bytes: &'a [u8]) -> &'a [u8] {
        bytes::part(bytes::tail(bytes, self.records_at::<V>()), 0, self.records_len)
    }
}
