//! Telling what the two banks hold.

use super::{Banks, DELETED, HEAD_LEN, MAGIC, OVERHEAD, Plan, Storage};
use crate::bits::Crc32c;
use crate::error::StreamError;

/// What [`Banks::scan`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Status {
    /// Nothing has been saved, or the save was deleted.
    Empty,
    /// The newest copy is good.
    Good,
    /// The newest copy is damaged or was cut short, and the one before it is good.
    Recovered,
    /// Something was saved, but no copy is good.
    Damaged,
}

/// Where a copy is, and what its head says.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stamp {
    pub(super) bank: u8,
    pub(super) sequence: u32,
    pub(super) len: u32,
}

impl Stamp {
    pub(super) const fn is_deletion(&self) -> bool {
        self.len == DELETED
    }

    pub(super) const fn payload_len(&self) -> u32 {
        if self.is_deletion() { 0 } else { self.len }
    }
}

struct Found {
    copy: Stamp,
    /// Whether it starts with the magic, give or take a few flipped bits. Memory that was never
    /// written can hold anything, so only this tells damage from no save.
    marked: bool,
    good: bool,
}

impl<S: Storage, const PAGE: usize> Banks<S, PAGE> {
    /// Reads both banks and verifies their checksums. Call it at start-up. It ends a write in
    /// progress.
    ///
    /// # Errors
    /// The storage's error, or as [`Self::capacity`].
    pub fn scan(&mut self) -> Result<Status, StreamError<S::Error>> {
        let plan = self.plan()?;
        let mut examine = |bank| self.examine(&plan, bank).map_err(StreamError::Io);
        let (first, second) = (examine(0)?, examine(1)?);
        // Sequence numbers wrap, so the newer is the one a short way ahead.
        let second_is_newer = second.copy.sequence.wrapping_sub(first.copy.sequence) as i32 > 0;
        let (best, other) = if second.good && (second_is_newer || !first.good) {
            (second, first)
        } else {
            (first, second)
        };
        self.newest = Some(best.good.then_some(best.copy));
        let other_is_older =
            other.marked && other.copy.sequence == best.copy.sequence.wrapping_sub(1);
        let other_is_unused = !other.marked && best.copy.sequence == 0;
        let other_is_newer = other.copy.sequence == best.copy.sequence.wrapping_add(1);
        Ok(match best.good {
            true if best.copy.is_deletion() && other.marked && other_is_newer => Status::Damaged,
            true if best.copy.is_deletion() => Status::Empty,
            true if other.good || other_is_older || other_is_unused => Status::Good,
            true => Status::Recovered,
            false if best.marked || other.marked => Status::Damaged,
            false => Status::Empty,
        })
    }

    pub(super) fn newest(&mut self) -> Result<Option<Stamp>, StreamError<S::Error>> {
        if self.newest.is_none() {
            self.scan()?;
        }
        Ok(self.newest.flatten())
    }

    fn examine(&mut self, plan: &Plan, bank: u8) -> Result<Found, S::Error> {
        // A head that cannot be read was being written.
        let mut found =
            Found { copy: Stamp { bank, sequence: 0, len: 0 }, marked: true, good: false };
        match self.read_bank(plan, &mut found) {
            Err(error) if !self.storage.is_damage(&error) => Err(error),
            _ => Ok(found),
        }
    }

    fn read_bank(&mut self, plan: &Plan, found: &mut Found) -> Result<(), S::Error> {
        let (bank, start) = (found.copy.bank, plan.bank_at(found.copy.bank));
        let mut head = self.span(plan, start, HEAD_LEN);
        let (magic, sequence, len) = (head.word()?, head.word()?, head.word()?);
        found.copy = Stamp { bank, sequence, len };
        found.marked = (magic ^ MAGIC).count_ones() <= 3;
        let len = found.copy.payload_len();
        if magic == MAGIC && len <= plan.bank_len - OVERHEAD {
            let (mut reader, mut crc) = (self.span(plan, start, len + OVERHEAD), Crc32c::NEW);
            while reader.remaining() > 4 {
                crc.update(reader.take(reader.remaining() - 4)?);
            }
            found.good = reader.word()? == crc.value();
        }
        Ok(())
    }
}
