//! A world's buffer, and what must stay true of it.
//!
//! ```text
//! 0                                                     end
//! | delta | delta | hole | delta |      free      | buckets |
//! ```
//!
//! | File | Its job |
//! |---|---|
//! | `delta` | The bytes of one delta |
//! | `table` | Finding a chunk's delta through a hash |
//! | `heap` | Finding room for a delta, and closing the holes |
//! | `room` | What the buffer admits, and what gives way when it is short |
//! | `marks`, `saving`, `remesh` | What is to be saved, tidied and meshed |
//!
//! A delta is written beside the one that it replaces, as a [`Draft`] that no chain leads to. So that this
//! is always possible, the *reserve* stays free: as many bytes as the largest delta has.

pub(crate) mod delta;
mod heap;
mod marks;
mod remesh;
mod room;
mod saving;
mod table;

use core::ops::Range;

pub(crate) use self::delta::{Delta, Header, OwnRecords};
use self::heap::Heap;
pub(crate) use self::marks::Mark;
use self::marks::Marks;
use self::remesh::HandedOut;
use self::room::Upkeep;
pub(crate) use self::room::{EMPTY_LEN, MAX_BUFFER, TABLE_SHARE};
use self::table::Table;
use super::history::History;
use super::journal::JournalState;
use super::patch::{Format, Patch};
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
    table: Table,
    heap: Heap,
    marks: Marks,
    handed_out: HandedOut,
    pub(super) upkeep: Upkeep,
    /// A box around the cells of every chunk that has a delta.
    pub(super) changed: Region,
    /// A box around the chunks that are unsaved although they have no delta.
    pub(super) unsaved: Region,
    pub(crate) journal: JournalState,
    pub(super) history: History,
}

impl State {
    pub(super) const fn new(format: Format) -> Self {
        Self {
            window: Window::EMPTY,
            format,
            table: Table::NONE,
            heap: Heap::EMPTY,
            marks: Marks::NONE,
            handed_out: HandedOut::NONE,
            upkeep: Upkeep::NONE,
            changed: Region::EMPTY,
            unsaved: Region::EMPTY,
            journal: JournalState::NONE,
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
}

/// A delta that no chain leads to yet. It must end in [`Store::publish`] or [`Store::abandon`].
pub(crate) struct Draft {
    pub(super) at: usize,
    /// Whether its cells are known to be in their smallest layout.
    pub(super) is_tidy: bool,
}

/// The deltas, for changing. Any call that makes room may move them all.
pub(crate) struct Store<'a> {
    pub(crate) state: &'a mut State,
    buffer: &'a mut dyn Bytes,
    /// Whether an edit may do work that grows with the world, to find room.
    pub(super) may_stall: bool,
}

impl<'a> Store<'a> {
    pub(super) fn new(state: &'a mut State, buffer: &'a mut dyn Bytes) -> Self {
        Self { state, buffer, may_stall: true }
    }

    pub(crate) fn deltas(&self) -> Deltas<'_> {
        Deltas::new(self.state, self.buffer.bytes())
    }

    /// The delta or the draft at an offset.
    pub(super) fn delta_at(&self, at: usize) -> Result<Delta<'_>, Broken> {
        self.deltas().at(at).must()
    }

    /// The buffer from an offset on.
    pub(super) fn bytes_from(&mut self, at: usize) -> &mut [u8] {
        bytes::tail_mut(self.buffer.bytes_mut(), at)
    }

    pub(super) fn into_bytes(self) -> &'a mut [u8] {
        self.buffer.bytes_mut()
    }

    /// A part of a draft for writing, and all deltas for reading.
    pub(super) fn split(
        &mut self,
        draft: &Draft,
        part: Range<usize>,
    ) -> Result<(&mut [u8], Deltas<'_>), Broken> {
        let high_at = draft.at + part.end;
        let (rest, high) = self.buffer.bytes_mut().split_at_mut_checked(high_at).must()?;
        let (low, part) = rest.split_at_mut_checked(draft.at + part.start).must()?;
        Ok((part, Deltas { state: self.state, low, high, high_at }))
    }

    /// Drops every delta and takes a window.
    pub(crate) fn clear(&mut self, window: &Window) -> Result<(), Refusal> {
        let end = self.usable_len()?;
        let state = &mut *self.state;
        state.window = *window;
        state.heap = Heap::EMPTY;
        state.marks = Marks::NONE;
        state.handed_out = HandedOut::NONE;
        state.upkeep = Upkeep::NONE;
        state.changed = Region::EMPTY;
        state.unsaved = Region::EMPTY;
        state.history.note(&Region::ALL);
        Ok(self.clear_table(end)?)
    }

    /// Takes bytes that have been admitted for a draft, and writes its header. Its patch is all zeros.
    pub(super) fn draft(&mut self, chunk: Pos, header: &Header) -> Result<Draft, Refusal> {
        let at = self.allocate(header.delta_len())?;
        let bytes = self.bytes_from(at);
        bytes.get_mut(..header.patch().end).must()?.fill(0);
        header.write(bytes, chunk)?;
        Ok(Draft { at, is_tidy: true })
    }

    /// Makes a draft the delta of its chunk, and gives its offset. Every new delta passes through here,
    /// so this is where it takes over what must outlive a rewrite: the marks.
    pub(super) fn publish(&mut self, draft: &Draft) -> Result<usize, Broken> {
        let chunk = self.delta_at(draft.at)?.chunk();
        let mut marks = if draft.is_tidy { 0 } else { Mark::Untidy.flag() };
        match self.deltas().find(chunk) {
            Some(old) => {
                marks |= old.flags() & Mark::ALL & !Mark::Untidy.flag();
                self.remove(old.at)?;
            }
            None => self.state.changed = self.state.changed.union(self.state.cells_of(chunk)),
        }
        self.link(draft.at)?;
        self.change_marks(draft.at, marks, 0)?;
        Ok(draft.at)
    }

    pub(crate) fn abandon(&mut self, draft: Draft) -> Result<(), Refusal> {
        Ok(self.release(draft.at)?)
    }

    /// Drops a delta with its marks.
    pub(super) fn remove(&mut self, at: usize) -> Result<(), Broken> {
        self.change_marks(at, 0, Mark::ALL)?;
        self.unlink(at)?;
        self.release(at)
    }
}
