//! Reading banks without a journal.

use core::ops::Range;

use embedded_io::{ErrorType, Read};

use super::{Found, HEAD_LEN, Status, judge, usable};
use crate::bits::{Crc32c, bytes};
use crate::error::{Argument, Error, StreamError};
use crate::storage::memory::{Page, Storage, round_down, round_up};

/// Reads a payload that is kept in two copies, in the format `PVXB`. To go on saving a world that was
/// kept so, open a [`Journal`](crate::save::Journal) on the same range.
///
/// `PAGE` bytes inside it gather reads into the storage's units. The default suits every unit up to
/// 256 bytes.
///
/// ```
/// use pocketvox::embedded_io::Read;
/// use pocketvox::save::{Banks, Sram, Status};
///
/// let mut sram = [0; 128];
/// sram[..21].copy_from_slice(b"PVXB\0\0\0\0\x05\0\0\0hello\xa1\x23\x47\x30");
/// let mut banks = Banks::new(Sram(&mut sram), 0..128);
/// assert_eq!(banks.scan()?, Status::Good);
/// let mut payload = [0; 5];
/// banks.reader()?.read_exact(&mut payload)?;
/// assert_eq!(&payload, b"hello");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Banks<S, const PAGE: usize = 256> {
    storage: S,
    range: Range<u32>,
    /// The address and length of the newest good payload, once the banks have been scanned.
    payload: Option<Option<(u32, u32)>>,
    /// The part of the page that is a whole number of units.
    page_len: u32,
    page: Page<PAGE>,
}

impl<S: Storage> Banks<S> {
    /// Banks in the range of addresses that they were written in. Nothing is read yet.
    pub const fn new(storage: S, range: Range<u32>) -> Self {
        Self::with_page(storage, range)
    }
}

impl<S: Storage, const PAGE: usize> Banks<S, PAGE> {
    /// [`Banks::new`] with a `PAGE` of your own: at least the storage's read and write units.
    pub const fn with_page(storage: S, range: Range<u32>) -> Self {
        Self { storage, range, payload: None, page_len: 0, page: Page::NEW }
    }

    /// The storage.
    pub const fn storage(&self) -> &S {
        &self.storage
    }

    /// The storage, for the game's own data outside the banks' range. A write inside it goes unseen
    /// until the next [`Self::scan`].
    pub const fn storage_mut(&mut self) -> &mut S {
        &mut self.storage
    }

    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.storage
    }

    /// Reads both banks and verifies their checksums.
    ///
    /// # Errors
    /// The storage's error, or [`Error::Invalid`] if the range does not start on an erase unit, hold
    /// two of them or lie inside the storage, or if the units do not suit each other or the page.
    pub fn scan(&mut self) -> Result<Status, StreamError<S::Error>> {
        let (bank_len, page_len) =
            usable(self.storage.geometry(), &self.range, PAGE as u32).ok_or(Argument::Geometry)?;
        self.page_len = page_len;
        let starts = [self.range.start, self.range.start + bank_len];
        let mut banks = [Found::UNREADABLE; 2];
        for (found, &start) in banks.iter_mut().zip(&starts) {
            if let Err(error) = self.examine(start, bank_len, found)
                && !self.storage.is_damage(&error)
            {
                return Err(StreamError::Io(error));
            }
        }
        let (newest, status) = judge(&banks);
        let payload = |bank: usize| Some((starts.get(bank)? + HEAD_LEN, banks.get(bank)?.len?));
        self.payload = Some(newest.and_then(payload));
        Ok(status)
    }

    /// Reads the newest good copy, scanning first if need be.
    ///
    /// # Errors
    /// As [`Self::scan`], or [`Error::NoSave`].
    pub fn reader(&mut self) -> Result<BankReader<'_, S>, StreamError<S::Error>> {
        if self.payload.is_none() {
            self.scan()?;
        }
        let (start, len) = self.payload.flatten().ok_or(Error::NoSave)?;
        Ok(self.reader_at(start, len))
    }

    fn examine(&mut self, start: u32, bank_len: u32, found: &mut Found) -> Result<(), S::Error> {
        let head = self.reader_at(start, HEAD_LEN).array()?;
        let Some(len) = found.parse(&head, bank_len) else { return Ok(()) };
        let mut reader = self.reader_at(start, len + 4);
        let mut crc = Crc32c::NEW;
        while reader.remaining() > 4 {
            crc.update(reader.take(reader.remaining() - 4)?);
        }
        found.is_good = reader.array()? == crc.value().to_le_bytes();
        Ok(())
    }

    fn reader_at(&mut self, start: u32, len: u32) -> BankReader<'_, S> {
        let page = bytes::part_mut(&mut self.page.0, 0, self.page_len as usize);
        BankReader { storage: &mut self.storage, page, held: 0..0, next: start, end: start + len }
    }
}

/// The payload of the newest good copy, from [`Banks::reader`].
#[derive(Debug)]
pub struct BankReader<'a, S> {
    storage: &'a mut S,
    page: &'a mut [u8],
    /// The addresses that the page holds.
    held: Range<u32>,
    next: u32,
    end: u32,
}

impl<S: Storage> BankReader<'_, S> {
    /// The bytes still to be read.
    pub const fn remaining(&self) -> usize {
        (self.end - self.next) as usize
    }

    /// Takes up to `most` bytes. They are none only at the end.
    fn take(&mut self, most: usize) -> Result<&[u8], S::Error> {
        let most = most.min(self.remaining());
        if most != 0 && !self.held.contains(&self.next) {
            let unit = self.storage.geometry().read_size;
            let start = round_down(self.next, unit);
            let len = round_up(self.end - start, unit).min(self.page.len() as u32);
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

    fn array<const N: usize>(&mut self) -> Result<[u8; N], S::Error> {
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
