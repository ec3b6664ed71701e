//! Writing a new copy over the older bank, erasing just ahead of it.

use embedded_io::{ErrorType, Write};

use super::scan::Stamp;
use super::{Banks, MAGIC, OVERHEAD, Plan, Storage, range_for, round_up};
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
pub(in crate::save) struct Ticket(u32);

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
        let (bank, sequence) = self
            .newest()?
            .map_or((0, 0), |newest| (1 - newest.bank, newest.sequence.wrapping_add(1)));
        // The copy that is about to be relied on may have been found in a cache.
        self.storage.sync().map_err(StreamError::Io)?;
        let (copy, address) = (Stamp { bank, sequence, len: len as u32 }, plan.bank_at(bank));
        self.generation = self.generation.wrapping_add(1);
        self.draft = Some(Draft {
            plan,
            copy,
            address,
            erased_end: address,
            filled: 0,
            payload_left: copy.len,
            crc: Crc32c::NEW,
        });
        self.put(
            [MAGIC.to_le_bytes(), sequence.to_le_bytes(), copy.len.to_le_bytes()].as_flattened(),
        )?;
        Ok(BankWriter(self))
    }

    pub(in crate::save) fn resume(&mut self, ticket: Ticket) -> Option<BankWriter<'_, S, PAGE>> {
        (ticket.0 == self.generation && self.draft.is_some()).then_some(BankWriter(self))
    }

    #[inline(always)]
    fn put(&mut self, mut rest: &[u8]) -> Result<(), StreamError<S::Error>> {
        while !rest.is_empty() {
            let draft = self.draft.as_mut().ok_or(Error::Aborted)?;
            let room = (draft.plan.page_len - draft.filled) as usize;
            let (piece, later) = rest.split_at_checked(room).unwrap_or((rest, &[]));
            bytes::copy(&mut self.page, draft.filled as usize, piece);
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
        let draft = self.draft.as_mut().ok_or(Error::Aborted)?;
        let written = draft.write_page(&mut self.storage, &mut self.page);
        written.inspect_err(|_| self.draft = None).map_err(StreamError::Io)
    }
}

impl Draft {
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
    pub(in crate::save) const fn ticket(&self) -> Ticket {
        Ticket(self.0.generation)
    }

    /// Writes the checksum and syncs. Only then is this the newest copy.
    ///
    /// # Errors
    /// The storage's error, or [`Error::Invalid`] if less was written than announced.
    #[inline(never)]
    pub fn commit(self) -> Result<(), StreamError<S::Error>> {
        let banks = self.0;
        let Draft { payload_left: 0, crc, copy, .. } = banks.draft.ok_or(Error::Aborted)? else {
            return Err(Argument::Announced.into());
        };
        banks.put(&crc.value().to_le_bytes())?;
        banks.write_page()?;
        banks.draft = None;
        banks.storage.sync().map_err(StreamError::Io)?;
        banks.newest = Some(Some(copy));
        Ok(())
    }
}

impl<S: Storage, const PAGE: usize> ErrorType for BankWriter<'_, S, PAGE> {
    type Error = StreamError<S::Error>;
}

impl<S: Storage, const PAGE: usize> Write for BankWriter<'_, S, PAGE> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Self::Error> {
        let left = &mut self.0.draft.as_mut().ok_or(Error::Aborted)?.payload_left;
        *left = (*left as usize).checked_sub(bytes.len()).ok_or(Argument::Announced)? as u32;
        self.0.put(bytes).map(|()| bytes.len())
    }

    /// Does nothing: half a copy is worth nothing, and [`BankWriter::commit`] syncs the whole.
    fn flush(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }
}
