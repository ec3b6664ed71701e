//! The journal on a memory whose calls block. Most of its methods are in `calls.rs`.

use core::ops::Range;

use super::calls::Parts;
use super::copy::{CopyError, CopyStop, Copying};
use super::{DEFAULT_ROWS, Engine};
use crate::storage::log::{Direct, Port, Site, Stop, TableRow};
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
/// Three pages of `PAGE` bytes inside it gather reads and writes into the storage's units. The default
/// suits every unit up to 256 bytes. `T` is its [table](Self::with_table). `docs/journal.md` is its
/// manual.
#[derive(Debug)]
pub struct Journal<S: Storage, const PAGE: usize = 256, T = [TableRow; DEFAULT_ROWS]> {
    pub(super) parts: Parts<Direct<S>, PAGE, T>,
}

impl<S: Storage> Journal<S> {
    /// A journal in this range of addresses, which must start on an erase unit. Nothing is read yet.
    ///
    /// The range decides where the second bank lies, so a save opens only in the range that it was made
    /// in. It may be one that [`Banks`](crate::save::Banks) used: their save is carried over.
    pub const fn new(storage: S, range: Range<u32>) -> Self {
        Self::in_slot(storage, range, 0, 1)
    }

    /// Number `slot` of `slots` journals that share a range evenly. A save opens only with the number
    /// of slots that it was made with. One that [`Banks`](crate::save::Banks) left is in slot 0, and the others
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
        Some(Self::at(Sram(dump), site, [TableRow::EMPTY; DEFAULT_ROWS]))
    }
}

impl<S: Storage, const PAGE: usize> Journal<S, PAGE> {
    /// [`Journal::in_slot`] with a `PAGE` of your own: at least the storage's read and write units.
    pub const fn with_page(storage: S, range: Range<u32>, slot: u8, slots: u8) -> Self {
        Self::with_table(storage, range, slot, slots, [TableRow::EMPTY; DEFAULT_ROWS])
    }
}

impl<S: Storage, const PAGE: usize, T: AsMut<[TableRow]>> Journal<S, PAGE, T> {
    /// [`Journal::in_slot`] with a table of your own, of 8 rows or more. The default of 64 rows serves
    /// 1,536 changed chunks well, and [`budget::journal_table`](crate::budget::journal_table) gives the
    /// rows for more. A save opens with a table of any size.
    ///
    /// ```
    /// use pocketvox::budget;
    /// use pocketvox::save::{Journal, Sram, Status, TableRow};
    ///
    /// let mut memory = vec![0; 1 << 20];
    /// let mut table = [TableRow::EMPTY; budget::journal_table(6000)];
    /// let mut journal: Journal<_, 256, _> =
    ///     Journal::with_table(Sram(&mut memory[..]), 0..1 << 20, 0, 1, &mut table);
    /// assert_eq!(journal.scan()?, Status::Empty);
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    pub const fn with_table(storage: S, range: Range<u32>, slot: u8, slots: u8, table: T) -> Self {
        Self::at(storage, Site::new(range, slot, slots), table)
    }

    const fn at(storage: S, site: Site, table: T) -> Self {
        Self { parts: Parts::new(Direct { storage, error: None }, site, table) }
    }

    /// The storage.
    pub const fn storage(&self) -> &S {
        &self.parts.device.storage
    }

    /// The storage, for other slots and for the game's own data outside the range.
    pub const fn storage_mut(&mut self) -> &mut S {
        &mut self.parts.device.storage
    }

    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.parts.device.storage
    }

    /// Copies the last commit to another journal, such as a larger one, with no need of a world. The
    /// target must be empty, or have had [`start_afresh`](Self::start_afresh).
    ///
    /// The world that this journal was saving can go on in either, with its unsaved changes. Whichever
    /// saves it first keeps it.
    ///
    /// # Errors
    /// For the source, as [`Self::inspect`], or [`Error::Format`](crate::Error::Format), once, when it
    /// has met a damaged chunk. For the target, as [`Self::step`].
    pub fn copy_to<Other: Storage, const OTHER_PAGE: usize, OtherTable: AsMut<[TableRow]>>(
        &mut self,
        target: &mut Journal<Other, OTHER_PAGE, OtherTable>,
    ) -> Result<(), CopyError<S::Error, Other::Error>> {
        self.parts.prepare().map_err(|stop| CopyError::Source(self.report(stop)))?;
        target.parts.prepare().map_err(|stop| CopyError::Target(target.report(stop)))?;
        let copied = { Copying::NEW }.run(self.parts.open(), target.parts.open());
        copied.map_err(|stop| match stop {
            CopyStop::Source(stop) => CopyError::Source(self.report(stop)),
            CopyStop::Target(stop) => CopyError::Target(target.report(stop)),
        })
    }

    pub(super) fn run<R>(
        &mut self,
        mut job: impl FnMut(&mut Engine, &mut Port<'_>) -> Result<R, Stop>,
    ) -> Result<R, Stop> {
        self.parts.prepare()?;
        let (engine, port) = &mut self.parts.open()?;
        job(engine, port)
    }
}
