//! Where the banks lie.

use core::ops::Range;

use super::format::{FRAME_OVERHEAD, HEAD_LEN, HeadView, MAGIC, MARK_LEN};
use crate::error::Argument;
use crate::storage::banks::plan;
use crate::storage::memory::{Geometry, round_up};

/// A bank's bytes past this many go unused, so that an offset and its side fit 26 bits.
const MAX_BANK_LEN: u32 = 1 << 25;

/// Each is a multiple of the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Units {
    pub(super) write: u32,
    /// What a torn write can damage. The frames after a commit start on such a unit.
    pub(super) commit: u32,
    pub(super) erase: u32,
}

impl Units {
    pub(super) fn are_sound(&self) -> bool {
        self.commit.checked_rem(self.write) == Some(0)
            && self.erase.checked_rem(self.commit) == Some(0)
            && (1..=MAX_BANK_LEN).contains(&self.erase)
    }
}

/// The part of a memory that the caller gave to one log.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub(crate) range: Range<u32>,
    pub(crate) slots: u8,
    pub(crate) slot: u8,
    /// In a dump, the erase unit of the memory that it came from. Otherwise 1.
    pub(crate) least_erase_size: u32,
}

impl Site {
    pub(crate) const fn new(range: Range<u32>, slot: u8, slots: u8) -> Self {
        Self { range, slots, slot, least_erase_size: 1 }
    }

    /// Slot 0 of the range that the first good head in a dump belongs to.
    pub(crate) fn find(dump: &[u8]) -> Option<Self> {
        (0..dump.len()).find_map(|at| {
            let head = dump.get(at..)?.first_chunk().filter(|head| head.starts_with(&MAGIC))?;
            let head = HeadView::of(head)?;
            let start = u32::try_from(at).ok()?.checked_sub(head.offset())?;
            let range = start..start.checked_add(head.half().checked_mul(2)?)?;
            Some(Self { least_erase_size: head.units().erase, ..Self::new(range, 0, head.slots()) })
        })
    }
}

/// The sizes that follow from a site and a memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub(super) start: u32,
    /// The length of a released bank in the same range.
    pub(super) half: u32,
    pub(crate) bank_len: u32,
    pub(super) units: Units,
    pub(super) read_size: u32,
    /// The part of a page that is a whole number of units.
    pub(super) page_len: u32,
    pub(super) slots: u8,
    pub(crate) slot: u8,
    /// Whether erasing takes no time, as in SRAM.
    pub(super) erases_freely: bool,
}

impl Layout {
    #[inline(never)]
    pub(crate) fn new(
        site: &Site,
        geometry: Geometry,
        tear_size: u32,
        page: u32,
    ) -> Result<Self, Argument> {
        // A dump may start anywhere in its memory, so only its length must suit that memory's unit.
        let erase_size = geometry.erase_size.max(site.least_erase_size);
        let plan = plan(geometry, &site.range, page);
        let plan = plan.ok_or(Argument::Geometry)?;
        let write = geometry.read_size.max(geometry.write_size);
        let erase = erase_size.max(write);
        let commit = round_up(tear_size.max(1), write);
        let commit = if erase.checked_rem(commit) == Some(0) { commit } else { erase };
        let units = Units { write, commit, erase };
        let share = plan.bank_len.checked_div(site.slots.into()).filter(|_| site.slot < site.slots);
        let share = share.ok_or(Argument::Slot)?.min(MAX_BANK_LEN);
        let layout = Self {
            start: site.range.start,
            half: plan.bank_len,
            bank_len: share - share.checked_rem(erase).ok_or(Argument::Geometry)?,
            units,
            read_size: geometry.read_size,
            page_len: plan.page_len,
            slots: site.slots,
            slot: site.slot,
            erases_freely: erase_size == 1,
        };
        let holds_a_commit = layout.commit_end(HEAD_LEN, 0) <= layout.bank_len;
        if units.are_sound() && holds_a_commit { Ok(layout) } else { Err(Argument::Geometry) }
    }

    pub(super) const fn bank_at(&self, slot: u8, side: u8) -> u32 {
        self.start + side as u32 * self.half + slot as u32 * self.bank_len
    }

    /// That of the slot's first bank.
    pub(crate) const fn address(&self) -> u32 {
        self.bank_at(self.slot, 0)
    }

    /// Where a commit ends that starts at `offset` with this many bytes of state.
    pub(crate) fn commit_end(&self, offset: u32, state_len: u32) -> u32 {
        let state_end = offset.saturating_add(FRAME_OVERHEAD).saturating_add(state_len);
        round_up(round_up(state_end, self.units.write).saturating_add(MARK_LEN), self.units.write)
    }

    /// The range that would give each bank this many bytes.
    pub(crate) fn range_for(&self, bank_len: u32) -> usize {
        (round_up(bank_len, self.units.erase) as usize).saturating_mul(2 * usize::from(self.slots))
    }
}
