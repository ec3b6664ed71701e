//! Many chunks in one buffer, over a read-only base.
//!
//! A world stores only what differs from its base. A chunk that nobody has changed costs its four bytes
//! in the directory. Any other has a *slot*, in the smallest of three forms:
//!
//! | Form | Holds | Suits |
//! |---|---|---|
//! | List | Each changed cell and its value | A few scattered cells |
//! | Box | A palette over the box around the changed cells | Houses, tunnels and fills |
//! | Whole | The chunk's solid cells, with nothing of the base | A chunk that was replaced |
//!
//! Edits leave slack behind. [`World::maintain`] takes it back in idle frames, and an edit does when
//! the buffer runs out, so a write is refused only if the contents after it do not fit.
//!
//! | To | Use |
//! |---|---|
//! | Name a world's type | [`OverAir`], [`OverLevel`](crate::level::OverLevel) |
//! | Walk over endless terrain | [`World::follow`], [`World::travel`] |
//! | Build with pieces | [`World::stamp`], [`World::copy_within`], [`World::clear_records`] |
//! | Look for cells | [`World::find`], [`World::solids`] |
//! | Never stall a frame | [`World::try_set`], [`World::maintain`] |

mod base;
mod edit;
mod face;
pub(crate) mod journaling;
mod maintain;
mod read;
mod scratch;
mod store;
mod travel;

use core::fmt;

use self::base::Erased;
pub use self::base::{Air, Base, BoxGenerator, Canvas, Generator, Layered};
use self::edit::Work;
pub(crate) use self::edit::{Engine, HiddenRecords};
pub use self::face::Stamp;
pub(crate) use self::read::{
    AsItIs, Key, Mode, OwnRecord, OwnRecords, Preview, Reader, RecordCursor, RecordLists,
};
pub(crate) use self::scratch::Bench;
pub use self::scratch::Scratch;
pub(crate) use self::store::{ANNEX, ENTRY_LEN, History, Kept, KeptAs, Refusal, Slot};
use self::store::{Blocks, State, Store};
use crate::buffer::Buffer;
use crate::error::Error;
use crate::grid::{Edge, Place, Pos, Region, Window};
use crate::stored::Stored;
use crate::voxel::{Block, Voxel};

/// A world with no base, in a borrowed buffer.
pub type OverAir<'a, const EDGE: usize, V = Block> = World<Air<V>, &'a mut [u8], EDGE>;

/// How far work that is done in steps has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use = "the work is complete only at `Done`"]
pub enum Step {
    /// Call again.
    Pending,
    /// Finished.
    Done,
}

/// An editable box of chunks, the *window*, that lies over a base `A` and keeps its changes in one
/// buffer `B`.
///
/// ```
/// use pocketvox::{Block, Error, Region, World};
///
/// let mut buffer = [0; 4096];
/// let window = Region::new([-2, 0, -2], [1, 1, 1]); // In chunks.
/// let mut world = World::<_, _, 16>::over_air(&mut buffer[..], window)?;
///
/// world.fill_box(Region::new([-32, 0, -32], [31, 3, 31]), Block::of::<1>())?;
/// world.set([-5, 3, 7], Block::AIR)?;
/// assert_eq!(world.get([-5, 2, 7]), Some(Block::of::<1>()));
/// assert_eq!(world.get([0, 32, 0]), None);
/// assert!(world.used_bytes() <= 514);
/// # Ok::<(), Error>(())
/// ```
///
/// A window spans at most 65,536 cells an axis and 16,777,216 chunks. An edge outside 1..=32 fails
/// to build.
#[repr(C)]
pub struct World<A, B, const EDGE: usize> {
    state: State,
    base: Erased<A, EDGE>,
    work: [Work; Work::IN_WORLD],
    buffer: B,
}

impl<V: Voxel, B: Buffer, const EDGE: usize> World<Air<V>, B, EDGE> {
    /// An empty world over these chunks.
    ///
    /// # Errors
    /// As [`Self::reset`].
    pub fn over_air(buffer: B, window: Region) -> Result<Self, Error> {
        Self::with_window(Air::new(), buffer, window)
    }
}

impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// A world with no chunks yet, for a `static`. [`Self::reset`] gives it a window in place.
    pub const fn new(base: A, buffer: B) -> Self {
        Self {
            state: State::new(Edge::of::<EDGE>(), A::Voxel::BYTES),
            base: Erased(base),
            work: [Work::NEW; _],
            buffer,
        }
    }

    /// A world over these chunks of `base`.
    ///
    /// # Errors
    /// As [`Self::reset`].
    pub fn with_window(base: A, buffer: B, window: Region) -> Result<Self, Error> {
        let mut world = Self::new(base, buffer);
        world.reset(window)?;
        Ok(world)
    }

    /// A world over all of a bounded base, such as a [`Level`](crate::level::Level).
    ///
    /// # Errors
    /// As [`Self::reset`]. An endless base needs [`Self::with_window`].
    pub fn over(base: A, buffer: B) -> Result<Self, Error> {
        let window = crate::grid::chunks_covering::<EDGE>(base.bounds());
        Self::with_window(base, buffer, window)
    }

    /// Drops every change and takes a new window, in chunks.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a window past the limits, or [`Error::Full`] if its directory does
    /// not fit.
    #[inline(never)]
    pub fn reset(&mut self, window: Region) -> Result<(), Error> {
        let window = Window::new(Edge::of::<EDGE>(), window)?;
        Ok(self.engine().reset(&window)?)
    }

    /// [`Self::reset`] over another base, such as the next level.
    ///
    /// # Errors
    /// As [`Self::reset`].
    pub fn reset_over(&mut self, base: A, window: Region) -> Result<(), Error> {
        self.reset(window)?;
        self.base = Erased(base);
        self.engine().hash_surroundings();
        Ok(())
    }

    /// What the world lies over.
    pub const fn base(&self) -> &A {
        &self.base.0
    }

    /// The chunks that it covers.
    pub const fn window(&self) -> Region {
        self.state.window().chunks()
    }

    /// The cells that it covers.
    pub const fn bounds(&self) -> Region {
        self.state.window().cells()
    }

    pub(crate) fn place(&self, chunk: Pos) -> Result<Place, Error> {
        self.state.window().place(chunk).ok_or(Error::OutOfBounds)
    }

    pub(crate) const fn history(&self) -> History {
        self.state.history()
    }

    #[inline(always)]
    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader { blocks: self.blocks(), base: &self.base }
    }

    #[inline(always)]
    fn blocks(&self) -> Blocks<'_> {
        Blocks::new(&self.state, self.buffer.bytes())
    }

    #[inline(always)]
    pub(crate) fn engine(&mut self) -> Engine<'_> {
        Engine {
            store: Store::new(&mut self.state, &mut self.buffer),
            base: &self.base,
            work: self.work.first_mut(),
        }
    }
}

impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> fmt::Debug for World<A, B, EDGE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("edge", &EDGE)
            .field("window", &self.window())
            .field("used_bytes", &self.used_bytes())
            .field("edits", &self.edits())
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "defmt")]
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> defmt::Format for World<A, B, EDGE> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "World(edge {}, {}, {} bytes)", EDGE, self.window(), self.used_bytes());
    }
}
