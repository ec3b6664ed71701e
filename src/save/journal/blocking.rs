//! The journal on a memory whose calls block.

use core::ops::Range;

use super::Book;
use super::front::names::*;
use super::front::{Desk, Work, operations};
use crate::error::StreamError;
use crate::storage::log::{Direct, Port, Site, Stop};
use crate::storage::memory::{Sram, Storage};

/// A save that grows while the world is played, and holds the chunks that have left RAM.
///
/// Call [`load`](Self::load) at start-up and [`step`](Self::step) each frame. A power cut at any
/// moment leaves the last commit or the new one.
///
/// ```
/// use pocketvox::save::{Journal, Sram, Status};
/// use pocketvox::world::{Scratch, Step};
/// use pocketvox::{Block, Error, Region, World};
///
/// let (mut buffer, mut sram, mut scratch) = ([0; 1024], [0; 1024], Scratch::new());
/// let mut world = World::<_, _, 8>::over_air(&mut buffer, Region::sized([0; 3], [4; 3]))?;
/// let mut journal = Journal::new(Sram(&mut sram), 0..1024);
/// assert_eq!(journal.load(&mut world, &mut scratch)?, Status::Empty);
///
/// world.set([9, 9, 9], Block::of::<1>())?;
/// while journal.step(&mut world, b"3 lives", 128, &mut scratch)? == Step::Pending {
///     // Play a frame. The world may be edited.
/// }
///
/// // After the next start:
/// world.reset(world.window())?;
/// let mut journal = Journal::new(Sram(&mut sram), 0..1024);
/// assert_eq!(journal.load(&mut world, &mut scratch)?, Status::Good);
/// assert_eq!(world.get([9, 9, 9]), Some(Block::of::<1>()));
/// assert_eq!(journal.read_state(&mut [0; 16])?, b"3 lives");
/// # Ok::<(), Error>(())
/// ```
///
/// Two pages of `PAGE` bytes inside it gather reads and writes into the storage's units. The default
/// suits every unit up to 256 bytes. `docs/journal.md` is its manual.
#[derive(Debug)]
pub struct Journal<S: Storage, const PAGE: usize = 256> {
    device: Direct<S>,
    desk: Desk<PAGE>,
}

impl<S: Storage> Journal<S> {
    /// A journal in this range of addresses, which must start on an erase unit. Nothing is read yet.
    ///
    /// The range decides where the second bank lies, so it must stay the same in every release of
    /// the game. It may be one that [`Banks`](crate::save::Banks) used: their save is carried over.
    pub const fn new(storage: S, range: Range<u32>) -> Self {
        Self::in_slot(storage, range, 0, 1)
    }

    /// Number `slot` of `slots` journals that share a range evenly. The number of slots must never
    /// change either. A save that [`Banks`](crate::save::Banks) left is in slot 0, and the others
    /// cannot be written until it has been saved again or deleted.
    ///
    /// ```
    /// use pocketvox::save::{Journal, Sram, Status};
    ///
    /// let mut sram = [0; 3072];
    /// let mut memory = Sram(&mut sram);
    /// for slot in 0..3 {
    ///     let mut journal = Journal::in_slot(&mut memory, 0..3072, slot, 3);
    ///     match journal.scan()? {
    ///         Status::Empty => println!("new game"),
    ///         Status::Damaged => println!("damaged"),
    ///         _ => println!("{:?}", journal.read_state(&mut [0; 16])?),
    ///     }
    /// }
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    pub const fn in_slot(storage: S, range: Range<u32>, slot: u8, slots: u8) -> Self {
        Self::with_page(storage, range, slot, slots)
    }
}

impl<'a> Journal<Sram<&'a mut [u8]>> {
    /// A slot of the first journal in a dump of any memory, whose range and slots need not be known.
    pub fn in_dump(dump: &'a mut [u8], slot: u8) -> Option<Self> {
        let site = Site { slot, ..Site::find(dump)? };
        Some(Self { device: Direct { storage: Sram(dump), error: None }, desk: Desk::new(site) })
    }
}

impl<S: Storage, const PAGE: usize> Journal<S, PAGE> {
    /// [`Journal::in_slot`] with a `PAGE` of your own: at least the storage's read and write units.
    pub const fn with_page(storage: S, range: Range<u32>, slot: u8, slots: u8) -> Self {
        Self {
            device: Direct { storage, error: None },
            desk: Desk::new(Site::new(range, slot, slots)),
        }
    }

    /// The storage.
    pub const fn storage(&self) -> &S {
        &self.device.storage
    }

    /// The storage, for other slots and for the game's own data outside the range.
    pub const fn storage_mut(&mut self) -> &mut S {
        &mut self.device.storage
    }

    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.device.storage
    }

    #[inline(always)]
    fn run(
        &mut self,
        mut job: impl FnMut(&mut Book, &mut Work, &mut Port<'_>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let storage = &self.device.storage;
        self.desk.prepare(&|| (storage.geometry(), storage.tear_size()))?;
        self.desk.attempt(&mut self.device, &mut job)
    }

    #[inline(always)]
    fn report(&mut self, stop: Stop) -> StreamError<S::Error> {
        self.desk.report(stop, &mut self.device.error)
    }

    operations!(S::Error, [], []);
}
