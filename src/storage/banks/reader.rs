//! Reading a bank through the page buffer.

use embedded_io::{ErrorType, Read};

use super::{Banks, HEAD_LEN, Plan, Storage, round_up};
use crate::bits::bytes;
use crate::error::{Error, StreamError};

/// The payload of the newest good copy, from [`Banks::reader`].
#[derive(Debug)]
pub struct BankReader<'a, S> {
    storage: &'a mut S,
    page: &'a mut [u8],
    read_size: u32,
    /// The addresses that the page holds.
    held: core::ops::Range<u32>,
    next: u32,
    end: u32,
}

impl<S: Storage, const PAGE: usize> Banks<S, PAGE> {
    /// Reads the newest good copy, scanning first if need be.
    ///
    /// # Errors
    /// As [`Self::scan`], or [`Error::NoSave`].
    pub fn reader(&mut self) -> Result<BankReader<'_, S>, StreamError<S::Error>> {
        let plan = self.plan()?;
        let copy = self.newest()?.filter(|copy| !copy.is_deletion()).ok_or(Error::NoSave)?;
        Ok(self.span(&plan, plan.bank_at(copy.bank) + HEAD_LEN, copy.len))
    }

    pub(super) fn span(&mut self, plan: &Plan, start: u32, len: u32) -> BankReader<'_, S> {
        let (page, read_size) =
            (bytes::part_mut(&mut self.page.0, 0, plan.page_len as usize), plan.geometry.read_size);
        BankReader {
            storage: &mut self.storage,
            page,
            read_size,
            held: 0..0,
            next: start,
            end: start + len,
        }
    }
}

impl<S: Storage> BankReader<'_, S> {
    /// The bytes still to be read.
    pub const fn remaining(&self) -> usize {
        (self.end - self.next) as usize
    }

    /// Takes up to `most` bytes. They are none only at the end.
    pub(super) fn take(&mut self, most: usize) -> Result<&[u8], S::Error> {
        let most = most.min(self.remaining());
        if most != 0 && !self.held.contains(&self.next) {
            let start = self.next - self.next.checked_rem(self.read_size).unwrap_or(0);
            let len = round_up(self.end - start, self.read_size).min(self.page.len() as u32);
            self.held = 0..0;
            self.storage.read(start, bytes::part_mut(self.page, 0, len as usize))?;
            self.held = start..start + len;
        }
        let held = bytes::part(self.page, 0, self.held.len());
        let rest = bytes::tail(held, self.next.saturating_sub(self.held.start) as usize);
        let piece = rest.get(..most).unwrap_or(rest);
        self.next += piece.len() as u32;
        Ok(piece)
    }

    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N], S::Error> {
        let mut array = [0; N];
        for byte in &mut array {
            *byte = bytes::u8_at(self.take(1)?, 0);
        }
        Ok(array)
    }
}

impl<S: Storage> ErrorType for BankReader<'_, S> {
    type Error = StreamError<S::Error>;
}

impl<S: Storage> Read for BankReader<'_, S> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Self::Error> {
        let piece = self.take(buffer.len()).map_err(StreamError::Io)?;
        bytes::copy(buffer, 0, piece);
        Ok(piece.len())
    }
}
