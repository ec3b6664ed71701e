//! Many chunks in one buffer, over a read-only base.
//!
//! ```text
//! | directory, 4 bytes a chunk | slot | free | slot | slot | free … |
//! ```
//!
//! A chunk that is air or equal to the base has only its directory entry. Any other has a slot: a
//! palette over the box around its solid cells, and its records. Edits leave slack behind and take
//! it back when the buffer runs out, so a write is refused only if the contents after it do not fit.

mod base;
mod base_records;
mod bulk;
mod directory;
mod edit;
mod editor;
mod heap;
mod install;
mod marks;
mod memory;
mod moving;
mod reader;
mod recipe;
mod reclaim;
mod records;
mod scratch;
mod slot;
mod streams;
mod walk;
mod workbench;

use core::fmt;

pub use base::{Air, Base, Generator};
pub use scratch::Scratch;

use self::base::Erased;
pub(crate) use self::base::Ground;
pub(crate) use self::base_records::BaseRecords;
pub(crate) use self::directory::ENTRY_LEN;
use self::directory::{Entry, Home};
pub(crate) use self::editor::Editor;
use self::editor::State;
pub(crate) use self::reader::Reader;
pub(crate) use self::recipe::head_of;
pub(crate) use self::slot::slot_len;
pub(crate) use self::workbench::{Workbench, read_value, write_value};
use crate::buffer::Buffer;
use crate::cells::{Cells, Target};
use crate::error::Error;
use crate::grid::{Edge, Place, Pos, Region, Window};
use crate::voxel::Voxel;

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
/// assert_eq!(world.used_bytes(), 514);
/// # Ok::<(), Error>(())
/// ```
///
/// A window spans at most 65,536 cells an axis and 16,777,216 chunks. An edge outside 1..=32 fails
/// to build.
#[repr(C)]
pub struct World<A, B, const EDGE: usize> {
    state: State,
    base: Erased<A, EDGE>,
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
        Self { state: State::new(Edge::of::<EDGE>()), base: Erased(base), buffer }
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
        Ok(self.editor().reset(window)?)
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
        self.state.window.chunks()
    }

    /// The cells that it covers.
    pub const fn bounds(&self) -> Region {
        self.state.window.cells()
    }

    /// The cell at `pos`, or `None` outside the window.
    #[cfg_attr(target_pointer_width = "32", inline)]
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    pub fn get(&self, pos: Pos) -> Option<A::Voxel> {
        let (index, local) = self.state.window.locate(Edge::of::<EDGE>(), pos)?;
        let value = match self.entry(index).home() {
            Home::Slot(at) => slot::get(self.buffer.bytes(), at, local),
            Home::Base => self.base.0.get(pos),
            Home::Air => None,
        };
        Some(value.unwrap_or(A::Voxel::AIR))
    }

    /// Writes one cell. Its records stay. Writing the value that it has is no edit.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`], or [`Error::Full`] if the world after the write does not fit. Erasing
    /// can need room too.
    #[inline]
    pub fn set(&mut self, pos: Pos, value: A::Voxel) -> Result<(), Error> {
        self.editor().set(&pos, value)
    }

    /// Every cell that is not air, chunk by chunk.
    pub fn solids(&self) -> impl Iterator<Item = (Pos, A::Voxel)> {
        self.solids_in(self.bounds())
    }

    /// The cells of a box that are not air, chunk by chunk.
    pub fn solids_in(&self, region: Region) -> impl Iterator<Item = (Pos, A::Voxel)> {
        let window = &self.state.window;
        let places = window.places(window.chunks_touching(region));
        let positions = places.flat_map(move |place| {
            self.reader()
                .extent(&place)
                .region()
                .shifted(place.cells.min)
                .intersection(region)
                .positions()
        });
        positions
            .filter_map(|pos| Some((pos, self.get(pos).filter(|&value| value != A::Voxel::AIR)?)))
    }

    #[inline(always)]
    fn entry(&self, index: usize) -> Entry {
        Entry::read(self.buffer.bytes(), index)
    }

    pub(crate) fn place(&self, chunk: Pos) -> Result<Place, Error> {
        self.state.window.place(chunk).ok_or(Error::OutOfBounds)
    }

    pub(crate) fn reader(&self) -> Reader<'_, A::Voxel> {
        Reader::new(&self.state.window, self.buffer.bytes(), &self.base)
    }

    #[inline]
    pub(crate) fn editor(&mut self) -> Editor<'_, A::Voxel> {
        Editor { state: &mut self.state, buffer: &mut self.buffer, base: &self.base }
    }
}

impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> Cells for World<A, B, EDGE> {
    type Voxel = A::Voxel;

    fn bounds(&self) -> Region {
        Self::bounds(self)
    }

    #[inline]
    fn get(&self, pos: Pos) -> Option<A::Voxel> {
        Self::get(self, pos)
    }

    #[inline(never)]
    fn read_box(&self, region: Region, out: &mut [A::Voxel]) -> Result<(), Error> {
        self.reader().write_to(&mut Target::new(region, out)?);
        Ok(())
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        let (index, local) = self.state.window.locate(Edge::of::<EDGE>(), pos)?;
        let chunk = Edge::of::<EDGE>().cells_at(crate::grid::sub(pos, local));
        match self.entry(index).home() {
            Home::Slot(at) => (self.reader().slot(at).0.layout.count == 0).then_some(chunk),
            Home::Base if self.base.0.bounds().intersection(chunk).is_empty() => Some(chunk),
            Home::Base => self.base.0.air_around(pos).map(|air| air.intersection(chunk)),
            Home::Air => Some(chunk),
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
