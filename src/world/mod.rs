//! Many chunks in one buffer, over a read-only base.
//!
//! A world stores only what differs from its base. A chunk that nobody has changed costs nothing. Any
//! other has a *delta*, in the smaller of two forms:
//!
//! | Form | Holds | Suits |
//! |---|---|---|
//! | List | Each changed cell and its value | A few scattered cells |
//! | Box | A palette over the box around the changed cells | Houses, tunnels and fills |
//!
//! Edits leave slack behind. [`World::maintain`] takes it back in idle frames, and an edit does when
//! the buffer runs out. A delta is rewritten beside the old one, so a world keeps as many bytes free as
//! its largest delta has.
//!
//! | To | Use |
//! |---|---|
//! | Name a world's type | [`OverAir`], [`OverLevel`](crate::level::OverLevel) |
//! | Walk over endless terrain | [`World::follow`], [`World::travel`] |
//! | Build with pieces | [`World::stamp`], [`World::copy_within`], [`World::clear_records`] |
//! | Look for cells | [`World::find`], [`World::solids`], [`World::changed_cells`] |
//! | Never stall a frame | [`World::try_set`], [`World::maintain`] |

mod api;
mod base;
mod edit;
mod history;
mod journal;
mod patch;
mod read;
mod refusal;
mod scratch;
mod store;
mod window;

use core::fmt;

pub use self::api::Stamp;
pub(crate) use self::base::AnyBase;
use self::base::Erased;
pub use self::base::{Air, Base, BoxGenerator, Canvas, Generator, Layered};
pub(crate) use self::edit::{Bulk, CellSource};
pub(crate) use self::journal::JournalState;
pub(crate) use self::patch::{Form, Format, Layout, Patch};
pub(crate) use self::read::{ChunkRecords, OwnRecord};
pub use self::scratch::Scratch;
pub(crate) use self::scratch::{AnyScratch, Gathered};
use self::store::State;
pub(crate) use self::store::{
    Delta, Deltas, Draft, EMPTY_LEN, Header, Mark, OwnRecords, Store, TABLE_SHARE, delta::FAR_LEN,
};
pub(crate) use self::window::Window;
use crate::buffer::Buffer;
use crate::error::Error;
use crate::grid::{Edge, Pos, Region};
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
/// assert!(world.used_bytes() < 700);
/// # Ok::<(), Error>(())
/// ```
///
/// A window spans at most 65,536 cells an axis, and costs no RAM for its size. Light, the view, rays
/// and bodies also see what lies beyond it. An edge outside 1..=32 fails to build.
#[repr(C)]
pub struct World<A, B, const EDGE: usize> {
    state: State,
    buffer: B,
    base: Erased<A, EDGE>,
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
            state: State::new(Format::new(Edge::of::<EDGE>(), A::Voxel::BYTES)),
            base: Erased(base),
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
    /// [`Error::Invalid`] for a window past the limits, or [`Error::Full`] for a buffer of under 4
    /// bytes.
    pub fn reset(&mut self, window: Region) -> Result<(), Error> {
        let window = Window::new(Edge::of::<EDGE>(), window)?;
        self.store().clear(&window)?;
        self.state.journal.note_reset();
        Ok(())
    }

    /// [`Self::reset`] over another base, such as the next level.
    ///
    /// # Errors
    /// As [`Self::reset`].
    pub fn reset_over(&mut self, base: A, window: Region) -> Result<(), Error> {
        self.reset(window)?;
        self.base = Erased(base);
        Ok(())
    }

    /// What the world lies over.
    pub const fn base(&self) -> &A {
        &self.base.0
    }

    /// The chunks that it covers.
    pub const fn window(&self) -> Region {
        self.state.window.chunks
    }

    /// The cells that it covers.
    pub const fn bounds(&self) -> Region {
        self.state.window.cells()
    }

    /// The cells of a chunk that lies in the window.
    pub(crate) fn cells_of(&self, chunk: Pos) -> Result<Region, Error> {
        if self.window().contains(chunk) {
            Ok(self.state.cells_of(chunk))
        } else {
            Err(Error::OutOfBounds)
        }
    }

    pub(crate) const fn any_base(&self) -> &dyn AnyBase {
        &self.base
    }

    #[inline]
    pub(crate) fn deltas(&self) -> Deltas<'_> {
        Deltas::new(&self.state, self.buffer.bytes())
    }

    #[inline]
    pub(crate) fn store(&mut self) -> Store<'_> {
        Store::new(&mut self.state, &mut self.buffer)
    }

    pub(crate) fn store_and_base(&mut self) -> (Store<'_>, &dyn AnyBase) {
        (Store::new(&mut self.state, &mut self.buffer), &self.base)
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
