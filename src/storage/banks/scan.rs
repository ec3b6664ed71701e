//! Telling what the two banks hold.

use super::{Banks, DELETED, HEAD_LEN, MAGIC, OVERHEAD, Plan, Storage};
use crate::bits::Crc32c;
use crate::bits::bytes::u32_at;
use crate::error::StreamError;

/// What a scan of [`Banks`] or of a [`Journal`](crate::save::Journal) found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Status {
    /// Nothing has been saved, or the save was deleted.
    Empty,
    /// The newest copy or commit is good.
    Good,
    /// The newest is damaged or was cut short, and the one before it is good.
    Recovered,
    /// Something was saved, but no copy is good, or a journal is damaged or was made for
    /// another range.
    Damaged,
}

/// Where a copy is, and what its head says.
#[derive(Clone, Copy, Debug)]
pub(in crate::storage) struct Stamp {
    pub(in crate::storage) bank: u8,
    pub(super) sequence: u32,
    pub(in crate::storage) len: u32,
}

impl Stamp {
    pub(in crate::storage) const fn is_deletion(&self) -> bool {
        self.len == DELETED
    }

    pub(super) const fn payload_len(&self) -> u32 {
        if self.is_deletion() { 0 } else { self.len }
    }
}

/// What one bank holds.
#[derive(Clone, Copy, Debug)]
pub(in crate::storage) struct Found {
    copy: Stamp,
    /// Whether it starts with the magic, give or take a few flipped bits. Memory that was never
    /// written can hold anything, so only this tells damage from no save.
    marked: bool,
    pub(in crate::storage) good: bool,
}

pub(in crate::storage) const fn is_marked(first_word: u32) -> bool {
    (first_word ^ MAGIC).count_ones() <= 3
}

impl Found {
    pub(in crate::storage) const fn is_damaged(&self) -> bool {
        self.marked && !self.good
    }

    /// A head that cannot be read was being written.
    pub(in crate::storage) const fn unreadable(bank: u8) -> Self {
        Self { copy: Stamp { bank, sequence: 0, len: 0 }, marked: true, good: false }
    }

    /// Takes in a head, and returns the length before the checksum if the copy can be good.
    pub(in crate::storage) fn parse(
        &mut self,
        head: &[u8; HEAD_LEN as usize],
        bank_len: u32,
    ) -> Option<u32> {
        let magic = u32_at(head, 0);
        self.copy.sequence = u32_at(head, 4);
        self.copy.len = u32_at(head, 8);
        self.marked = is_marked(magic);
        let len = self.copy.payload_len();
        (magic == MAGIC && len <= bank_len - OVERHEAD).then(|| HEAD_LEN + len)
    }
}

/// The newest good copy in two banks, and what to tell the game.
pub(in crate::storage) fn judge([first, second]: &[Found; 2]) -> (Option<Stamp>, Status) {
    // Sequence numbers wrap, so the newer is the one a short way ahead.
    let second_is_newer = second.copy.sequence.wrapping_sub(first.copy.sequence) as i32 > 0;
    let (best, other) = if second.good && (second_is_newer || !first.good) {
        (second, first)
    } else {
        (first, second)
    };
    let other_is =
        |step: u32| other.marked && other.copy.sequence == best.copy.sequence.wrapping_add(step);
    let other_is_unused = !other.marked && best.copy.sequence == 0;
    let status = match best.good {
        true if best.copy.is_deletion() && other_is(1) => Status::Damaged,
        true if best.copy.is_deletion() => Status::Empty,
        true if other.good || other_is(u32::MAX) || other_is_unused => Status::Good,
        true => Status::Recovered,
        false if best.marked || other.marked => Status::Damaged,
        false => Status::Empty,
    };
    (best.good.then_some(best.copy), status)
}

impl<S: Storage, const PAGE: usize> Banks<S, PAGE> {
    /// Reads both banks and verifies their checksums.
    ///
    /// # Errors
    /// The storage's error, or [`Error::Invalid`](crate::Error::Invalid) if the range does not start
    /// on an erase unit, hold two of them or lie inside the storage, or if the units do not suit each
    /// other or the page.
    pub fn scan(&mut self) -> Result<Status, StreamError<S::Error>> {
        let (plan, mut banks) = (self.plan()?, [Found::unreadable(0), Found::unreadable(1)]);
        for found in &mut banks {
            match self.examine(&plan, found) {
                Err(error) if !self.storage.is_damage(&error) => {
                    return Err(StreamError::Io(error));
                }
                _ => {}
            }
        }
        let (newest, status) = judge(&banks);
        self.newest = Some(newest);
        Ok(status)
    }

    pub(super) fn newest(&mut self) -> Result<Option<Stamp>, StreamError<S::Error>> {
        if self.newest.is_none() {
            self.scan()?;
        }
        Ok(self.newest.flatten())
    }

    fn examine(&mut self, plan: &Plan, found: &mut Found) -> Result<(), S::Error> {
        let start = plan.bank_at(found.copy.bank);
        let head = self.span(plan, start, HEAD_LEN).array()?;
        if let Some(len) = found.parse(&head, plan.bank_len) {
            let (mut reader, mut crc) = (self.span(plan, start, len + 4), Crc32c::NEW);
            while reader.remaining() > 4 {
                crc.update(reader.take(reader.remaining() - 4)?);
            }
            found.good = reader.array()? == crc.value().to_le_bytes();
        }
        Ok(())
    }
}
