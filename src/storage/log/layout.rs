//! Where the banks lie.

use core::ops::Range;

use super::device::Device;
use super::format::{HEAD_LEN, Head, RUN_MARK_LEN, SEAL_LEN};
use crate::error::Argument;
use crate::storage::banks::usable;
use crate::storage::memory::round_up;

/// A bank's bytes past this many go unused.
pub(super) const MAX_BANK_LEN: u32 = 1 << 25;

/// The half of the range that a bank is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    First,
    Second,
}

impl Side {
    pub(super) const fn other(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
        }
    }
}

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

    /// Whether a write can damage what earlier ones left beside it, as on a disk.
    pub(super) const fn tear_by_the_block(&self) -> bool {
        self.commit > self.write
    }

    /// The offset of the run. The head and the run mark are written at different times, so they
    /// share no unit.
    pub(super) fn run_start(&self) -> u32 {
        round_up(HEAD_LEN, self.write) + round_up(RUN_MARK_LEN, self.write)
    }

    /// Where a seal ends that follows frames which end at `offset`.
    pub(super) fn sealed_end(&self, offset: u32) -> u32 {
        round_up(round_up(offset, self.write).saturating_add(SEAL_LEN), self.write)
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
            let head = Head::parse(*dump.get(at..)?.first_chunk()?)?;
            let start = u32::try_from(at).ok()?.checked_sub(head.offset)?;
            let range = start..start.checked_add(head.half.checked_mul(2)?)?;
            Some(Self { least_erase_size: head.units.erase, ..Self::new(range, 0, head.slots) })
        })
    }
}

/// The sizes that follow from a site and a memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub(super) start: u32,
    /// The length of a bank of [`Banks`](crate::storage::banks::Banks) in the same range.
    pub(super) half: u32,
    pub(crate) bank_len: u32,
    pub(super) units: Units,
    pub(super) read_size: u32,
    /// The part of a page that is a whole number of units.
    pub(super) page_len: u32,
    pub(super) slots: u8,
    pub(super) slot: u8,
    /// Whether erasing takes no time and wears nothing, as in SRAM.
    pub(crate) erases_freely: bool,
}

impl Layout {
    pub(crate) fn new(site: &Site, device: &dyn Device, page: u32) -> Result<Self, Argument> {
        let (geometry, tear_size) = device.geometry();
        // A dump may start anywhere in its memory, so only its length must suit that memory's unit.
        let erase_size = geometry.erase_size.max(site.least_erase_size);
        let (half, page_len) = usable(geometry, &site.range, page).ok_or(Argument::Geometry)?;
        let write = geometry.read_size.max(geometry.write_size);
        let erase = erase_size.max(write);
        let commit = round_up(tear_size.max(1), write);
        let commit = if erase.checked_rem(commit) == Some(0) { commit } else { erase };
        let units = Units { write, commit, erase };
        let share = half.checked_div(site.slots.into()).filter(|_| site.slot < site.slots);
        let share = share.ok_or(Argument::Slot)?.min(MAX_BANK_LEN);
        let layout = Self {
            start: site.range.start,
            half,
            bank_len: share - share.checked_rem(erase).ok_or(Argument::Geometry)?,
            units,
            read_size: geometry.read_size,
            page_len,
            slots: site.slots,
            slot: site.slot,
            erases_freely: erase_size == 1,
        };
        let holds_a_seal = units.sealed_end(HEAD_LEN) <= layout.bank_len;
        if units.are_sound() && holds_a_seal { Ok(layout) } else { Err(Argument::Geometry) }
    }

    pub(super) const fn bank_at(&self, slot: u8, side: Side) -> u32 {
        self.start + side as u32 * self.half + slot as u32 * self.bank_len
    }

    /// The addresses of one of this slot's banks.
    pub(super) const fn bank(&self, side: Side) -> Range<u32> {
        let start = self.bank_at(self.slot, side);
        start..start + self.bank_len
    }

    /// The bytes that a bank needs for frames of this length in all, and one seal.
    pub(crate) fn bank_len_for(&self, frames_len: u32) -> u32 {
        self.units.sealed_end(self.units.run_start().saturating_add(frames_len))
    }
}
