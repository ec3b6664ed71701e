//! Asynchronous flash behind the log's blocking logic.
//!
//! A call that needs the flash notes what it needs and asks to wait. [`Deferred::serve`] awaits
//! that, and the same call then succeeds. One buffer holds either what was read or what is to be
//! written.

use core::ops::Range;

use embedded_storage_async::nor_flash::NorFlash;

use super::device::{Device, Stop};
use crate::bits::bytes;
use crate::error::Invariant;
use crate::storage::memory::{Geometry, Page};

#[derive(Clone, Debug)]
enum Need {
    Nothing,
    Read(Range<u32>),
    Erase(Range<u32>),
}

#[derive(Debug)]
pub(crate) struct Deferred<F: NorFlash, const LEN: usize> {
    pub(crate) flash: F,
    /// Names the read errors that mean damage.
    pub(crate) is_damage: fn(&F::Error) -> bool,
    pub(crate) error: Option<F::Error>,
    buffer: Page<LEN>,
    /// The addresses of the buffer's bytes.
    held: Range<u32>,
    /// Whether they are yet to be written.
    is_dirty: bool,
    need: Need,
    /// The erase that was served last, until it is asked for again.
    erased: Option<u32>,
    /// The last read whose error meant damage.
    unreadable: Range<u32>,
}

impl<F: NorFlash, const LEN: usize> Deferred<F, LEN> {
    pub(crate) const fn new(flash: F) -> Self {
        Self {
            flash,
            is_damage: |_| false,
            error: None,
            buffer: Page([0; LEN]),
            held: 0..0,
            is_dirty: false,
            need: Need::Nothing,
            erased: None,
            unreadable: 0..0,
        }
    }

    /// Does what was asked for. A read error that means damage is only noted, since the logic may have
    /// a way round it.
    pub(crate) async fn serve(&mut self) -> Result<(), F::Error> {
        if self.is_dirty {
            let bytes = bytes::part(&self.buffer.0, 0, self.held.len());
            self.flash.write(self.held.start, bytes).await?;
            self.is_dirty = false;
            self.forget_reads();
        }
        match core::mem::replace(&mut self.need, Need::Nothing) {
            Need::Nothing => {}
            Need::Erase(range) => {
                self.flash.erase(range.start, range.end).await?;
                self.erased = Some(range.start);
                self.forget_reads();
            }
            Need::Read(range) => {
                // A call may read several pieces in a row, and all must be there when it is repeated.
                let follows = (self.held.start..=self.held.end).contains(&range.start);
                if !follows || (range.end - self.held.start) as usize > LEN {
                    self.held = range.start..range.start;
                }
                let missing = self.held.end..range.end;
                let room = bytes::part_mut(&mut self.buffer.0, self.held.len(), missing.len());
                match self.flash.read(missing.start, room).await {
                    Ok(()) => self.held.end = range.end,
                    Err(error) if (self.is_damage)(&error) => {
                        self.unreadable = range;
                        self.error = Some(error);
                    }
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(())
    }
}

impl<F: NorFlash, const LEN: usize> Device for Deferred<F, LEN> {
    /// Reads are whole words, so that each lands aligned in the buffer.
    fn geometry(&self) -> (Geometry, u32) {
        let sizes = Geometry::of_flash(
            self.flash.capacity(),
            F::READ_SIZE.max(4),
            F::WRITE_SIZE,
            F::ERASE_SIZE,
        );
        (sizes, sizes.write_size)
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Stop> {
        self.expect_reads(address, buffer.len() as u32)?;
        let offset = (address - self.held.start) as usize;
        bytes::copy(buffer, 0, bytes::part(&self.buffer.0, offset, buffer.len()));
        Ok(())
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Stop> {
        if !core::mem::replace(&mut self.is_dirty, true) {
            self.held = address..address;
        }
        (address == self.held.end && self.held.len() + bytes.len() <= LEN).must()?;
        bytes::copy(&mut self.buffer.0, self.held.len(), bytes);
        self.held.end += bytes.len() as u32;
        Ok(())
    }

    fn erase(&mut self, address: u32, len: u32) -> Result<(), Stop> {
        if self.erased.take() == Some(address) {
            return Ok(());
        }
        self.need = Need::Erase(address..address + len);
        Err(Stop::Wait)
    }

    fn sync(&mut self) -> Result<(), Stop> {
        if self.is_dirty { Err(Stop::Wait) } else { Ok(()) }
    }

    fn reach(&self) -> u32 {
        LEN as u32
    }

    fn expect_reads(&mut self, address: u32, len: u32) -> Result<(), Stop> {
        let range = address..address + len;
        let is_held = self.held.start <= range.start && range.end <= self.held.end;
        if len == 0 || !self.is_dirty && is_held {
            Ok(())
        } else if !self.is_dirty && range == self.unreadable {
            Err(Stop::Unreadable)
        } else {
            self.need = Need::Read(range);
            Err(Stop::Wait)
        }
    }

    fn expect_writes(&mut self) -> Result<(), Stop> {
        self.sync()
    }

    fn begin_call(&mut self) {
        self.is_dirty = false;
        self.need = Need::Nothing;
        self.erased = None;
        self.forget_reads();
    }

    fn forget_reads(&mut self) {
        if !self.is_dirty {
            self.held = 0..0;
        }
        self.unreadable = 0..0;
    }
}
