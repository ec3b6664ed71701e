//! The journal on flash whose calls are awaited.

use core::ops::Range;

use embedded_storage_async::nor_flash::NorFlash;

use super::Book;
use super::front::names::*;
use super::front::{Desk, Work, operations};
use crate::error::StreamError;
use crate::storage::log::{Deferred, Port, Site, Stop};

/// [`Journal`](super::Journal) on an `embedded-storage-async` flash driver, with the same calls and
/// the same bytes. Other tasks run while it waits for the flash.
///
/// An entry passes through `BUFFER` bytes inside it in one piece, as does a save of
/// [`Banks`](crate::save::Banks) that is carried over. One that is longer than the buffer less 600
/// bytes is refused with [`Error::SliceTooShort`](crate::Error::SliceTooShort). The flash's units of
/// reading and writing must be at most 256 bytes.
///
/// A call that is dropped midway loses no commit. A dropped `load` leaves part of the save in the
/// world, so load again.
///
/// ```
/// use embedded_storage_async::nor_flash::NorFlash;
/// use pocketvox::save::AsyncJournal;
/// use pocketvox::world::{Air, Scratch};
/// use pocketvox::{Block, StreamError, World};
///
/// async fn play<F: NorFlash>(
///     flash: F,
///     world: &mut World<Air<Block>, &mut [u8], 10>,
///     scratch: &mut Scratch<Block, 10>,
/// ) -> Result<(), StreamError<F::Error>> {
///     let mut journal = AsyncJournal::<_, 4096>::new(flash, 0..128 * 1024);
///     journal.load(world, scratch).await?;
///     loop {
///         // Play a frame.
///         journal.step(world, &[], 512, scratch).await?;
///     }
/// }
/// ```
#[derive(Debug)]
pub struct AsyncJournal<F: NorFlash, const BUFFER: usize> {
    flash: F,
    is_damage: fn(&F::Error) -> bool,
    error: Option<F::Error>,
    device: Deferred<BUFFER>,
    desk: Desk<PAGE>,
}

const PAGE: usize = 256;

impl<F: NorFlash, const BUFFER: usize> AsyncJournal<F, BUFFER> {
    /// As [`Journal::new`](super::Journal::new).
    pub const fn new(flash: F, range: Range<u32>) -> Self {
        Self::in_slot(flash, range, 0, 1)
    }

    /// As [`Journal::in_slot`](super::Journal::in_slot).
    pub const fn in_slot(flash: F, range: Range<u32>, slot: u8, slots: u8) -> Self {
        const { assert!(BUFFER >= 4 * PAGE, "the buffer must hold at least 1,024 bytes") };
        let desk = Desk::new(Site::new(range, slot, slots));
        Self { flash, is_damage: |_| false, error: None, device: Deferred::NEW, desk }
    }

    /// Names the read errors that mean damage, as [`Ecc`](crate::save::Ecc) does.
    pub const fn set_damage(&mut self, is_damage: fn(&F::Error) -> bool) {
        self.is_damage = is_damage;
    }

    /// The driver, for other slots and for the game's own data outside the range.
    pub const fn storage_mut(&mut self) -> &mut F {
        &mut self.flash
    }

    /// Gives the driver back.
    pub fn into_storage(self) -> F {
        self.flash
    }

    /// Erases the next unit if less than one is ready. A step holds the world while it waits and
    /// this does not, so call it between steps and the game can go on during the erase.
    ///
    /// # Errors
    /// The driver's.
    pub async fn erase_ahead(&mut self) -> Result<(), StreamError<F::Error>> {
        let erased = self.run(|book, _, port| match &mut book.tail {
            Some(tail) if !book.is_busy => tail.erase_ahead(port),
            _ => Ok(()),
        });
        erased.await.map_err(|stop| self.report(stop))
    }

    async fn run(
        &mut self,
        mut job: impl FnMut(&mut Book, &mut Work, &mut Port<'_>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let geometry = Deferred::<BUFFER>::geometry(&self.flash);
        self.desk.prepare(&|| (geometry, geometry.write_size))?;
        self.device.clear();
        loop {
            match self.desk.attempt(&mut self.device, &mut job) {
                Err(Stop::Wait) => {}
                result => return result,
            }
            match self.device.serve(&mut self.flash, self.is_damage).await {
                Ok(damage) => self.error = damage.or(self.error.take()),
                Err(error) => {
                    self.error = Some(error);
                    return Err(Stop::Io);
                }
            }
        }
    }

    fn report(&mut self, stop: Stop) -> StreamError<F::Error> {
        self.desk.report(stop, &mut self.error)
    }

    operations!(F::Error, [async], [.await]);
}
