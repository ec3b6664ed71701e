//! A world's buffer, and what must stay true of it.
//!
//! ```text
//! 0                                                  end
//! | delta | delta | hole | delta |      free      | buckets |
//! ```
//!
//! | File | Its job |
//! |---|---|
//! | `delta` | The bytes of one delta |
//! | `index` | Finding a chunk's delta through a hash |
//! | `heap` | Finding room for a delta, and closing the holes |
//! | `room` | What the buffer admits, and what gives way when it is short |
//! | `marks`, `saving`, `remesh` | What is to be saved, tidied and meshed |
//!
//! A delta is written beside the one that it replaces, as a *draft* that no chain leads to. So that this
//! is always possible, the *reserve* stays free: as many bytes as the largest delta has.

pub(crate) mod delta;
mod heap;
mod index;
mod marks;
mod remesh;
mod room;
mod saving;

pub(crate) use self::delta::{Delta, OwnRecords, Sizes};
use self::heap::Heap;
use self::index::Index;
pub(crate) use self::marks::Mark;
use self::marks::Marks;
use self::remesh::Handed;
pub(crate) use self::room::{EMPTY_LEN, INDEX_SHARE, MAX_BUFFER};
pub(super) use self::room::{Patience, Upkeep};
use super::history::History;
use super::link::Link;
use super::patch::{Format, Layout, Patch};
use super::refusal::Refusal;
use super::window::Window;
use crate::bits::bytes;
use crate::buffer::sealed::Bytes;
use crate::error::{Broken, Invariant};
use crate::grid::{Pos, Region};

/// All of a world that is not in its buffer, but for its base.
#[repr(C)] // Keeps what `get` reads within the reach of one Thumb load.
pub(crate) struct State {
    pub(crate) window: Window,
    pub(crate) format: Format,
    index: Index,
    heap: Heap,
    marks: Marks,
    handed: Handed,
    pub(super) upkeep: Upkeep,
    /// A box around the cells of every chunk that has a delta.
    pub(super) changed: Region,
    /// A box around the chunks that are unsaved although they have no delta.
    pub(super) unsaved: Region,
    pub(crate) link: Link,
    pub(super) history: History,
}

impl State {
    pub(super) const fn new(format: Format) -> Self {
        Self {
            window: Window::EMPTY,
            format,
            index: Index::NONE,
            heap: Heap::EMPTY,
            marks: Marks::NONE,
            handed: Handed::NONE,
            upkeep: Upkeep::NONE,
            changed: Region::EMPTY,
            unsaved: Region::EMPTY,
            link: Link::NONE,
            history: History::NEW,
        }
    }

    /// The cells of a chunk that lies within `i32`.
    pub(crate) const fn cells_of(&self, chunk: Pos) -> Region {
        self.format.edge.cells_at(self.format.edge.origin(chunk))
    }
}

/// The deltas, for reading.
#[derive(Clone, Copy)]
pub(crate) struct Deltas<'a> {
    pub(crate) state: &'a State,
    /// While a draft is written, the buffer's bytes below it. Otherwise there are none.
    low: &'a [u8],
    /// The bytes from `high_at` on.
    high: &'a [u8],
    high_at: usize,
}

impl<'a> Deltas<'a> {
    #[inline]
    pub(super) const fn new(state: &'a State, buffer: &'a [u8]) -> Self {
        Self { state, low: &[], high: buffer, high_at: 0 }
    }

    #[inline]
    fn bytes_from(&self, at: usize) -> &'a [u8] {
        match at.checked_sub(self.high_at) {
            Some(offset) => bytes::tail(self.high, offset),
            None => bytes::tail(self.low, at),
        }
    }

    /// The delta at an offset. The link that ends a chain leads to none.
    #[inline]
    fn at(&self, at: usize) -> Option<Delta<'a>> {
        Delta::new(at, self.bytes_from(at), &self.state.format)
    }

    /// The cells that are stored of a chunk, which may be none.
    pub(crate) fn patch_of(&self, chunk: Pos) -> Patch<'a> {
        self.find(chunk).map_or(Patch::empty(self.state.format), |delta| delta.patch())
    }

    /// The records that are stored of a chunk, which may be none.
    pub(crate) fn records_of(&self, chunk: Pos) -> OwnRecords<'a> {
        self.find(chunk).map_or(OwnRecords { list: &[], lists_all: false }, |delta| delta.records())
    }

    /// The sizes of what is stored of a chunk, and the length of its delta if it has one.
    pub(super) fn sizes_of(&self, chunk: Pos) -> (Sizes, Option<usize>) {
        match self.find(chunk).map(|delta| delta.sizes()) {
            Some(sizes) => (sizes, Some(sizes.len())),
            None => (Sizes::new(chunk, Layout::list(self.state.format, 0, 0)), None),
        }
    }
}

/// The deltas, for changing. Any call that makes room may move them all.
pub(crate) struct Store<'a> {
    pub(crate) state: &'a mut State,
    buffer: &'a mut dyn Bytes,
    pub(super) patience: Patience,
}

impl<'a> Store<'a> {
    pub(super) fn new(state: &'a mut State, buffer: &'a mut dyn Bytes) -> Self {
        Self { state, buffer, patience: Patience::Waits }
    }

    #[inline]
    pub(crate) fn deltas(&self) -> Deltas<'_> {
        Deltas::new(self.state, self.buffer.bytes())
    }

    /// The delta or the draft at an offset.
    #[inline(never)] // Its many copies would take flash.
    pub(super) fn delta_at(&self, at: usize) -> Result<Delta<'_>, Broken> {
        self.deltas().at(at).must()
    }

    /// The buffer from an offset on.
    #[inline]
    pub(super) fn bytes_from(&mut self, at: usize) -> &mut [u8] {
        bytes::tail_mut(self.buffer.bytes_mut(), at)
    }

    pub(super) fn into_bytes(self) -> &'a mut [u8] {
        self.buffer.bytes_mut()
    }

    /// A draft for writing, and all other deltas for reading.
    #[inline(never)] // Its frame would lie under the sources on the stack.
    pub(super) fn split(
        &mut self,
        at: usize,
        len: usize,
    ) -> Result<(&mut [u8], Deltas<'_>), Broken> {
        let (low, rest) = self.buffer.bytes_mut().split_at_mut_checked(at).must()?;
        let (draft, high) = rest.split_at_mut_checked(len).must()?;
        Ok((draft, Deltas { state: self.state, low, high, high_at: at + len }))
    }

    /// Drops every delta and takes a window.
    pub(crate) fn clear(&mut self, window: &Window) -> Result<(), Refusal> {
        let end = self.usable_len()?;
        let state = &mut *self.state;
        state.window = *window;
        state.heap = Heap::EMPTY;
        state.marks = Marks::NONE;
        state.handed = Handed::NONE;
        state.upkeep = Upkeep::NONE;
        state.changed = Region::EMPTY;
        state.unsaved = Region::EMPTY;
        state.history.note(&Region::ALL);
        Ok(self.clear_index(end)?)
    }

    /// Takes bytes that have been admitted for a draft, and writes its header. Its patch is all zeros.
    #[inline(never)] // Its frame would lie under the sources on the stack.
    pub(super) fn draft(&mut self, chunk: Pos, sizes: &Sizes) -> Result<usize, Refusal> {
        let at = self.allocate(sizes.len())?;
        let draft = self.bytes_from(at);
        draft.get_mut(..sizes.patch_end()).must()?.fill(0);
        sizes.write(draft, chunk)?;
        Ok(at)
    }

    /// Makes a draft the delta of its chunk. It takes over the marks of the delta that it replaces.
    pub(super) fn publish(&mut self, draft: usize, chunk: Pos) -> Result<(), Broken> {
        let mut marks = 0;
        match self.deltas().find(chunk).map(|old| (old.at, old.flags())) {
            Some((old, flags)) => {
                marks = flags & Mark::ALL;
                self.remove(old)?;
            }
            None => self.state.changed = self.state.changed.union(self.state.cells_of(chunk)),
        }
        self.link(draft)?;
        self.change_marks(draft, marks, 0)
    }

    /// Drops a delta with its marks.
    pub(super) fn remove(&mut self, at: usize) -> Result<(), Broken> {
        self.change_marks(at, 0, Mark::ALL)?;
        self.unlink(at)?;
        self.release(at)
    }
}
