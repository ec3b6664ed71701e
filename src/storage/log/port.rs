//! A memory with its type erased, so that the log is in flash once, and reading it through a page.

use super::layout::Layout;
use crate::bits::bytes;
use crate::error::{Broken, Error, Field, FormatError, StreamError};
use crate::storage::memory::{Storage, round_up};

/// Why an operation did not finish. It fits a register, which keeps deep call chains small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The memory failed, and the device has its error.
    Io,
    /// As `Io`, for a read whose error means damage.
    Unreadable,
    /// The device has work to await. Then the operation is to be called again.
    #[cfg_attr(not(feature = "embedded-storage-async"), expect(dead_code))]
    Wait,
    /// The cause is in the port.
    Refused,
    /// An invariant is broken.
    Broken,
}

impl From<Broken> for Stop {
    fn from(_: Broken) -> Self {
        Self::Broken
    }
}

/// [`Storage`], where any call but a write may ask to wait.
pub(crate) trait Device {
    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Stop>;
    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Stop>;
    fn erase(&mut self, address: u32, len: u32) -> Result<(), Stop>;
    fn sync(&mut self) -> Result<(), Stop>;

    /// The most bytes that can be read or written without a wait in between.
    fn reach(&self) -> u32 {
        u32::MAX
    }

    /// After this, reads among these bytes do not wait.
    fn expect_reads(&mut self, _address: u32, _len: u32) -> Result<(), Stop> {
        Ok(())
    }

    /// Comes before each run of writes.
    fn expect_writes(&mut self) -> Result<(), Stop> {
        Ok(())
    }
}

/// A memory whose calls block.
#[derive(Debug)]
pub(crate) struct Direct<S: Storage> {
    pub(crate) storage: S,
    pub(crate) error: Option<S::Error>,
}

impl<S: Storage> Direct<S> {
    fn keep(&mut self, result: Result<(), S::Error>) -> Result<(), Stop> {
        result.map_err(|error| {
            self.error = Some(error);
            Stop::Io
        })
    }
}

impl<S: Storage> Device for Direct<S> {
    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Stop> {
        let result = self.storage.read(address, buffer);
        let is_damage = result.as_ref().is_err_and(|error| self.storage.is_damage(error));
        self.keep(result).map_err(|stop| if is_damage { Stop::Unreadable } else { stop })
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Stop> {
        let result = self.storage.write(address, bytes);
        self.keep(result)
    }

    fn erase(&mut self, address: u32, len: u32) -> Result<(), Stop> {
        let result = self.storage.erase(address, len);
        self.keep(result)
    }

    fn sync(&mut self) -> Result<(), Stop> {
        let result = self.storage.sync();
        self.keep(result)
    }
}

impl Stop {
    /// The error for the caller, from the port's `failure` and the device's `error`.
    pub(crate) fn report<E>(self, failure: &Error, error: Option<E>) -> StreamError<E> {
        match (self, error) {
            (Self::Io | Self::Unreadable, Some(error)) => StreamError::Io(error),
            (Self::Refused, _) => StreamError::Refused(*failure),
            _ => Broken.into(),
        }
    }
}

/// What outlives a port: the state of its page for reading, and the cause of a refusal.
#[derive(Debug)]
pub(crate) struct Held {
    start: u32,
    len: u32,
    /// Reading ahead met a torn word before this address, so up to here reads are exact.
    exact_until: u32,
    pub(crate) failure: Error,
}

impl Held {
    #[cold]
    #[inline(never)]
    pub(crate) fn refuse(&mut self, error: impl Into<Error>) -> Stop {
        self.failure = error.into();
        Stop::Refused
    }

    /// Forgets what was read, since the memory may have changed.
    pub(crate) const fn forget(&mut self) {
        self.len = 0;
    }

    pub(crate) const NOTHING: Self =
        Self { start: 0, len: 0, exact_until: 0, failure: Error::Inconsistent };
}

pub(crate) struct Port<'a> {
    pub(crate) device: &'a mut dyn Device,
    pub(crate) layout: &'a Layout,
    pub(crate) held: &'a mut Held,
    pub(crate) input: &'a mut [u8],
    /// The bytes of a tail that wait for their unit to fill.
    pub(crate) output: &'a mut [u8],
}

impl Port<'_> {
    #[cold]
    pub(crate) fn refuse(&mut self, error: impl Into<Error>) -> Stop {
        self.held.refuse(error)
    }

    /// Refuses the bytes at an address.
    #[cold]
    #[inline(never)]
    pub(crate) fn reject(&mut self, field: Field, found: u32, address: u32) -> Stop {
        self.refuse(FormatError::new(field, found.into(), address.into()))
    }

    /// The page for reading, as room for other bytes until the next read.
    pub(crate) const fn lend_page(&mut self) -> &mut [u8] {
        self.held.forget();
        self.input
    }

    /// From 1 to `len` bytes at `address`. Those up to `ahead` may be read with them.
    #[inline(never)]
    pub(crate) fn piece(&mut self, address: u32, len: u32, ahead: u32) -> Result<&[u8], Stop> {
        if address.wrapping_sub(self.held.start) >= self.held.len {
            self.fetch(address, len, ahead)?;
        }
        let skipped = address - self.held.start;
        Ok(bytes::part(self.input, skipped as usize, len.min(self.held.len - skipped) as usize))
    }

    /// All bytes that are held from an address on, which a piece has just been taken at.
    pub(super) fn held_from(&self, address: u32) -> &[u8] {
        let held = bytes::part(self.input, 0, self.held.len as usize);
        bytes::tail(held, (address - self.held.start) as usize)
    }

    fn fetch(&mut self, address: u32, len: u32, ahead: u32) -> Result<(), Stop> {
        let (unit, most) = (self.layout.read_size, self.layout.page_len);
        let start = round_up(address + 1, unit) - unit;
        let up_to = |end: u32| round_up((end - start).min(most), unit);
        let (exact, wide) = (up_to(address + len), up_to(ahead.max(address + len)));
        self.held.len = 0;
        loop {
            let is_exact = self.held.exact_until.wrapping_sub(start).wrapping_sub(1) < 2 * most;
            let len = if is_exact { exact } else { wide };
            match self.device.read(start, bytes::part_mut(self.input, 0, len as usize)) {
                Err(Stop::Unreadable) if !is_exact => self.held.exact_until = start + len,
                result => return result.map(|()| (self.held.start, self.held.len) = (start, len)),
            }
        }
    }

    #[inline(never)]
    pub(crate) fn fill(
        &mut self,
        mut address: u32,
        mut buffer: &mut [u8],
        ahead: u32,
    ) -> Result<(), Stop> {
        while !buffer.is_empty() {
            let piece = self.piece(address, buffer.len() as u32, ahead)?;
            bytes::copy(buffer, 0, piece);
            address += piece.len() as u32;
            buffer = bytes::tail_mut(buffer, piece.len());
        }
        Ok(())
    }

    /// [`Self::fill`], which says whether the bytes could be read.
    pub(super) fn try_fill(
        &mut self,
        address: u32,
        buffer: &mut [u8],
        ahead: u32,
    ) -> Result<bool, Stop> {
        match self.fill(address, buffer, ahead) {
            Err(Stop::Unreadable) => Ok(false),
            result => result.map(|()| true),
        }
    }

    /// Makes sure that these bytes can be read with no wait.
    pub(crate) fn expect_reads(&mut self, address: u32, len: u32) -> Result<(), Stop> {
        self.check_reach(len)?;
        let unit = self.layout.read_size;
        let start = round_up(address + 1, unit) - unit;
        self.device.expect_reads(start, round_up(address + len - start, unit))
    }

    /// Where the device would wait for each read, has it fetch the bytes from `start` up to `end` at
    /// once, or the last of them.
    pub(crate) fn read_behind(&mut self, start: u32, end: u32) -> Result<(), Stop> {
        let len = (end - start).min(self.device.reach().saturating_sub(2 * self.layout.page_len));
        match self.expect_reads(end - len, len) {
            Err(Stop::Unreadable) => Ok(()),
            result => result,
        }
    }

    /// Refuses a frame that the device could not pass in one piece, with a page on either side.
    pub(super) fn check_reach(&mut self, len: u32) -> Result<(), Stop> {
        match len.saturating_add(2 * self.layout.page_len) {
            needed if needed <= self.device.reach() => Ok(()),
            needed => Err(self.refuse(Error::SliceTooShort { needed: needed as usize })),
        }
    }
}
