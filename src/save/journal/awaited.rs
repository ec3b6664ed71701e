//! The journal on flash whose calls are awaited. Most of its methods are in `calls.rs`.

use core::ops::Range;

use embedded_storage_async::nor_flash::NorFlash;

use super::calls::Parts;
use super::copy::CopyError::{Source, Target};
use super::copy::{CopyError, CopyStop, Copying};
use super::{DEFAULT_ROWS, Engine};
use crate::error::StreamError;
use crate::storage::log::{Deferred, Device, Port, Site, Stop, TableRow};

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
pub struct AsyncJournal<F: NorFlash, const BUFFER: usize, T = [TableRow; DEFAULT_ROWS]> {
    pub(super) parts: Parts<Deferred<F, BUFFER>, PAGE, T>,
}

const PAGE: usize = 256;

impl<F: NorFlash, const BUFFER: usize> AsyncJournal<F, BUFFER> {
    /// As [`Journal::new`](super::Journal::new).
    pub const fn new(flash: F, range: Range<u32>) -> Self {
        Self::in_slot(flash, range, 0, 1)
    }

    /// As [`Journal::in_slot`](super::Journal::in_slot).
    pub const fn in_slot(flash: F, range: Range<u32>, slot: u8, slots: u8) -> Self {
        Self::with_table(flash, range, slot, slots, [TableRow::EMPTY; DEFAULT_ROWS])
    }
}

impl<F: NorFlash, const BUFFER: usize, T: AsMut<[TableRow]>> AsyncJournal<F, BUFFER, T> {
    /// As [`Journal::with_table`](super::Journal::with_table).
    pub const fn with_table(flash: F, range: Range<u32>, slot: u8, slots: u8, table: T) -> Self {
        const { assert!(BUFFER >= 4 * PAGE, "the buffer must hold at least 1,024 bytes") };
        Self { parts: Parts::new(Deferred::new(flash), Site::new(range, slot, slots), table) }
    }

    /// Names the read errors that mean damage, as [`Ecc`](crate::save::Ecc) does.
    pub const fn set_damage(&mut self, is_damage: fn(&F::Error) -> bool) {
        self.parts.device.is_damage = is_damage;
    }

    /// The driver, for other slots and for the game's own data outside the range.
    pub const fn storage_mut(&mut self) -> &mut F {
        &mut self.parts.device.flash
    }

    /// Gives the driver back.
    pub fn into_storage(self) -> F {
        self.parts.device.flash
    }

    /// Erases the next unit if less than one is ready. A step holds the world while it waits and
    /// this does not, so call it between steps and the game can go on during the erase.
    ///
    /// # Errors
    /// The driver's.
    pub async fn erase_ahead(&mut self) -> Result<(), StreamError<F::Error>> {
        let erased = self.run(|engine, port| {
            // Only the slot of a world that is being saved may be touched.
            let is_open = engine.token.is_some() && engine.log.is_unchanged(port)?;
            if is_open { engine.log.erase_ahead(port) } else { Ok(()) }
        });
        erased.await.map_err(|stop| self.report(stop))
    }

    /// As [`Journal::copy_to`](super::Journal::copy_to).
    ///
    /// # Errors
    /// As there.
    pub async fn copy_to<
        Other: NorFlash,
        const OTHER_BUFFER: usize,
        OtherTable: AsMut<[TableRow]>,
    >(
        &mut self,
        target: &mut AsyncJournal<Other, OTHER_BUFFER, OtherTable>,
    ) -> Result<(), CopyError<F::Error, Other::Error>> {
        self.parts.prepare().map_err(|stop| Source(self.report(stop)))?;
        target.parts.prepare().map_err(|stop| Target(target.report(stop)))?;
        let copying = &mut { Copying::NEW };
        loop {
            match copying.run(self.parts.open(), target.parts.open()) {
                Ok(()) => return Ok(()),
                Err(CopyStop::Source(stop)) => {
                    self.wait(stop).await.map_err(|stop| Source(self.report(stop)))?;
                }
                Err(CopyStop::Target(stop)) => {
                    target.wait(stop).await.map_err(|stop| Target(target.report(stop)))?;
                }
            }
        }
    }

    pub(super) async fn run<R>(
        &mut self,
        mut job: impl FnMut(&mut Engine, &mut Port<'_>) -> Result<R, Stop>,
    ) -> Result<R, Stop> {
        self.parts.prepare()?;
        loop {
            match self.parts.open().and_then(|(engine, mut port)| job(engine, &mut port)) {
                Ok(result) => return Ok(result),
                Err(stop) => self.wait(stop).await?,
            }
        }
    }

    /// Serves a job that has stopped. `Ok` means that it is to be run again.
    async fn wait(&mut self, stop: Stop) -> Result<(), Stop> {
        let Parts { device, engine, .. } = &mut self.parts;
        // Even a refusal can leave frames in the buffer, which the log counts as written.
        let has_writes = device.sync().is_err();
        if stop == Stop::Wait || has_writes {
            // Should the writes fail or be dropped, the next call gives them up.
            let was_busy = engine.log.is_busy;
            engine.log.is_busy |= has_writes;
            if let Err(error) = device.serve().await {
                device.error = Some(error);
                return Err(Stop::Io);
            }
            engine.log.is_busy = was_busy;
        }
        if stop == Stop::Wait { Ok(()) } else { Err(stop) }
    }
}
