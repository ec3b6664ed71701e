//! Writing a new copy over the older bank, erasing just ahead of it.

use embedded_io::{ErrorType, Write};

use super::check::Check;
use super::scan::Stamp;
use super::{Banks, DELETED, HEAD_LEN, MAGIC, OVERHEAD, Plan, Storage, Task, range_for, round_up};
use crate::bits::{Crc32c, bytes};
use crate::error::{Argument, Error, StreamError};

/// A copy that is being written. It lives in [`Banks`], so that it can span frames.
#[derive(Clone, Copy, Debug)]
pub(super) struct Draft {
    plan: Plan,
    copy: Stamp,
    /// Where the page's bytes will go.
    address: u32,
    erased_end: u32,
    filled: u32,
    payload_left: u32,
    crc: Crc32c,
}

/// Names one write, to go on with it later.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ticket(u32);

/// A new copy on its way in, from [`Banks::writer`]. After an error of the storage's, every
/// further call gives [`Error::Aborted`].
#[derive(Debug)]
#[must_use = "the copy counts only after `commit`"]
pub struct BankWriter<'a, S, const PAGE: usize = 256>(&'a mut Banks<S, PAGE>);

impl<S: Storage, const PAGE: usize> Banks<S, PAGE> {
    /// Starts a new copy of exactly `len` bytes, scanning first if need be.
    ///
    /// # Errors
    /// As [`Self::scan`], or [`Error::Full`] with the range's size that it would take. Nothing has
    /// been erased then.
    #[inline(never)]
    pub fn writer(&mut self, len: usize) -> Result<BankWriter<'_, S, PAGE>, StreamError<S::Error>> {
        let plan = self.plan()?;
        if len > (plan.bank_len - OVERHEAD) as usize {
            return Err(
                Error::Full { needed: range_for(len, plan.geometry.erase_size as usize) }.into()
            );
        }
        self.begin(plan, len as u32)?;
        Ok(BankWriter(self))
    }

    /// Deletes the save, so that a scan gives [`Status::Empty`](super::Status::Empty). A power cut
    /// leaves the newest copy or none, never the older one.
    ///
    /// # Errors
    /// As [`Self::scan`], or [`Error::NotKept`].
    pub fn delete(&mut self) -> Result<(), StreamError<S::Error>> {
        let plan = self.plan()?;
        let other = 1 - self.begin(plan, DELETED)?;
        BankWriter(self).commit()?;
        // Otherwise damage to the deletion would bring the save back.
        self.task = Task::Writing(Draft::new(plan, Stamp { bank: other, sequence: 0, len: 0 }));
        self.put(&[0; HEAD_LEN as usize])?;
        self.write_page()?;
        self.task = Task::None;
        self.storage.sync().map_err(StreamError::Io)
    }

    /// Writes the head of a new copy, and returns its bank.
    #[inline(always)]
    fn begin(&mut self, plan: Plan, len: u32) -> Result<u8, StreamError<S::Error>> {
        let (bank, sequence) = self
            .newest()?
            .map_or((0, 0), |newest| (1 - newest.bank, newest.sequence.wrapping_add(1)));
        // The copy that is about to be relied on may have been found in a cache.
        self.storage.sync().map_err(StreamError::Io)?;
        self.generation = self.generation.wrapping_add(1);
        self.task = Task::Writing(Draft::new(plan, Stamp { bank, sequence, len }));
        self.put([MAGIC, sequence, len].map(u32::to_le_bytes).as_flattened())?;
        Ok(bank)
    }

    pub(crate) fn resume(&mut self, ticket: Ticket) -> Option<BankWriter<'_, S, PAGE>> {
        let is_current = ticket.0 == self.generation && !matches!(self.task, Task::None);
        is_current.then_some(BankWriter(self))
    }

    #[inline(always)]
    fn put(&mut self, mut rest: &[u8]) -> Result<(), StreamError<S::Error>> {
        while !rest.is_empty() {
            let draft = self.task.draft()?;
            let room = (draft.plan.page_len - draft.filled) as usize;
            let (piece, later) = rest.split_at_checked(room).unwrap_or((rest, &[]));
            bytes::copy(&mut self.page.0, draft.filled as usize, piece);
            draft.crc.update(piece);
            (draft.filled, rest) = (draft.filled + piece.len() as u32, later);
            if piece.len() == room {
                self.write_page()?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn write_page(&mut self) -> Result<(), StreamError<S::Error>> {
        let draft = self.task.draft()?;
        let written = draft.write_page(&mut self.storage, &mut self.page.0);
        written.inspect_err(|_| self.task = Task::None).map_err(StreamError::Io)
    }
}

impl Task {
    const fn draft(&mut self) -> Result<&mut Draft, Error> {
        match self {
            Self::Writing(draft) => Ok(draft),
            _ => Err(Error::Aborted),
        }
    }
}

impl Draft {
    const fn new(plan: Plan, copy: Stamp) -> Self {
        let (address, payload_left) = (plan.bank_at(copy.bank), copy.payload_len());
        Self { plan, copy, address, erased_end: address, filled: 0, payload_left, crc: Crc32c::NEW }
    }

    fn write_page<S: Storage>(&mut self, storage: &mut S, page: &mut [u8]) -> Result<(), S::Error> {
        let len = round_up(self.filled, self.plan.geometry.write_size);
        let (page, end) = (bytes::part_mut(page, 0, len as usize), self.address + len);
        bytes::tail_mut(page, self.filled as usize).fill(0xFF);
        if end > self.erased_end {
            let erased = round_up(end - self.erased_end, self.plan.geometry.erase_size);
            storage.erase(self.erased_end, erased)?;
            self.erased_end += erased;
        }
        if len != 0 {
            storage.write(self.address, page)?;
        }
        (self.address, self.filled) = (end, 0);
        Ok(())
    }
}

impl<S: Storage, const PAGE: usize> BankWriter<'_, S, PAGE> {
    pub(crate) const fn ticket(&self) -> Ticket {
        Ticket(self.0.generation)
    }

    /// Writes the checksum, syncs, and reads the copy back. Only then is this the newest copy.
    ///
    /// # Errors
    /// The storage's error, [`Error::NotKept`], or [`Error::Invalid`] if less was written than
    /// announced.
    pub fn commit(mut self) -> Result<(), StreamError<S::Error>> {
        self.seal()?;
        self.read_back(usize::MAX).map(drop)
    }

    /// Writes the checksum and syncs.
    #[inline(never)]
    pub(crate) fn seal(&mut self) -> Result<(), StreamError<S::Error>> {
        let banks = &mut *self.0;
        let Draft { payload_left: 0, crc, copy, .. } = *banks.task.draft()? else {
            return Err(Argument::Announced.into());
        };
        banks.put(&crc.value().to_le_bytes())?;
        banks.write_page()?;
        banks.task = Task::None;
        banks.storage.sync().map_err(StreamError::Io)?;
        banks.task = Task::Checking(Check::new(copy, crc.value()));
        Ok(())
    }

    /// Reads back about `bytes` more of a sealed copy, and says whether it now counts.
    pub(crate) fn read_back(&mut self, bytes: usize) -> Result<bool, StreamError<S::Error>> {
        self.0.check(bytes)
    }
}

impl<S: Storage, const PAGE: usize> ErrorType for BankWriter<'_, S, PAGE> {
    type Error = StreamError<S::Error>;
}

impl<S: Storage, const PAGE: usize> Write for BankWriter<'_, S, PAGE> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Self::Error> {
        let left = &mut self.0.task.draft()?.payload_left;
        *left = (*left as usize).checked_sub(bytes.len()).ok_or(Argument::Announced)? as u32;
        self.0.put(bytes).map(|()| bytes.len())
    }

    /// Does nothing: half a copy is worth nothing, and [`BankWriter::commit`] syncs the whole.
    fn flush(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }
}
