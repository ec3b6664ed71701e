//! A world's buffer, and all that keeps it in order. Nothing here knows the base.
//!
//! ```text
//! | directory, 4 bytes a chunk | block | free | block | block | free … |
//! ```
//!
//! A block is a chunk's [`Slot`], a cached copy of a chunk of the base, or a chunk that is [`Kept`]
//! outside the window. Each says how long it is and whose it is, so any of them can be moved.

mod directory;
mod heap;
mod kept;
mod marks;
mod slot;
mod span;

use self::directory::Entry;
pub(crate) use self::directory::{ANNEX, ENTRY_LEN, MAX_BUFFER};
pub(crate) use self::heap::Bookmark;
use self::heap::Heap;
pub(crate) use self::kept::{Kept, KeptAs};
use self::marks::Marks;
pub(super) use self::slot::{Peek, peek};
pub(crate) use self::slot::{Slack, Slot};
pub(super) use self::span::Span;
use crate::bits::bytes;
use crate::buffer::sealed::Bytes;
use crate::error::{Broken, Error, Full};
use crate::grid::{Edge, Pos, Window};
use crate::palette::Patch;

/// Why the world did not take an edit. It is smaller than an [`Error`], which keeps deep calls small.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Refusal {
    Full(usize),
    NeedsMaintenance,
    Broken,
}

impl From<Full> for Refusal {
    fn from(Full(needed): Full) -> Self {
        Self::Full(needed)
    }
}

impl From<Broken> for Refusal {
    fn from(_: Broken) -> Self {
        Self::Broken
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Full(needed) => Self::Full { needed },
            Refusal::NeedsMaintenance => Self::NeedsMaintenance,
            Refusal::Broken => Self::Inconsistent,
        }
    }
}

/// What has happened to a world, by which work that is done in steps knows it from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct History {
    pub(crate) edits: u32,
    /// A running hash of what the edits were.
    pub(crate) digest: u32,
    /// Counts the times that the same contents were stored another way.
    pub(crate) reforms: u32,
}

impl History {
    /// Both steps can be undone, so two histories that differ in one word never meet.
    #[inline]
    pub(in crate::world) const fn hash(&mut self, word: u32) {
        self.digest = (self.digest ^ word).wrapping_mul(0x9E37_79B1).rotate_left(13);
    }
}

/// What is left for maintenance to do.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chores {
    /// The chunks among which some may be [`Slack::Loose`].
    pub(super) loose: Span,
    /// The chunks among which some may not be [`Slack::Settled`].
    pub(super) unsettled: Span,
    /// The chunks among which some may have a cache.
    pub(super) cached: Span,
    /// Whether a kept chunk may not be, or could become a stub.
    pub(super) outside: bool,
    /// The chunk whose records are being loaded, and must stay as they are.
    pub(super) loading: Option<u32>,
    /// The chunk that [`ANNEX`] was last loaded with.
    pub(super) in_annex: Pos,
    /// Whether an edit is waiting for bytes, or for the free ones to be joined.
    pub(super) wants_bytes: bool,
    pub(super) wants_packing: bool,
}

/// What a world keeps outside its buffer.
#[derive(Clone, Copy, Debug)]
#[repr(C)] // Keeps the window, which every read needs, within the reach of one Thumb load.
pub(crate) struct State {
    window: Window,
    value_len: u8,
    /// The number by which a journal knows the world that it follows. While it is 0, edits mark no
    /// chunk as due. Dropping all changes makes it 0.
    pub(super) token: u32,
    heap: Heap,
    marks: Marks,
    pub(super) history: History,
    pub(super) chores: Chores,
    /// The directory entry of [`ANNEX`].
    annex: u32,
    caches: u32,
    kept: u32,
    stubs: u32,
}

impl State {
    pub(super) const fn new(edge: Edge, value_len: usize) -> Self {
        Self {
            window: Window::empty(edge),
            value_len: value_len as u8,
            token: 0,
            heap: Heap::new(0),
            marks: Marks::NONE,
            history: History { edits: 0, digest: 0, reforms: 0 },
            chores: Chores {
                loose: Span::EMPTY,
                unsettled: Span::EMPTY,
                cached: Span::EMPTY,
                outside: false,
                loading: None,
                in_annex: [0; 3],
                wants_bytes: false,
                wants_packing: false,
            },
            annex: 0,
            caches: 0,
            kept: 0,
            stubs: 0,
        }
    }

    #[inline(always)]
    pub(crate) const fn window(&self) -> &Window {
        &self.window
    }

    #[inline(always)]
    pub(crate) const fn edge(&self) -> Edge {
        self.window.edge
    }

    pub(crate) const fn value_len(&self) -> u8 {
        self.value_len
    }

    pub(crate) const fn history(&self) -> History {
        self.history
    }

    pub(super) const fn caches(&self) -> usize {
        self.caches as usize
    }

    /// The chunks outside the window, stubs included.
    pub(crate) const fn kept(&self) -> usize {
        self.kept as usize
    }

    pub(crate) const fn stubs(&self) -> usize {
        self.stubs as usize
    }
}

/// A buffer that is being read.
#[derive(Clone, Copy)]
pub(crate) struct Blocks<'a> {
    pub(crate) state: &'a State,
    /// The buffer, in two pieces while a new block between them is being written.
    low: &'a [u8],
    high: &'a [u8],
    high_at: usize,
}

impl<'a> Blocks<'a> {
    #[inline(always)]
    pub(super) const fn new(state: &'a State, buffer: &'a [u8]) -> Self {
        Self { state, low: buffer, high: &[], high_at: usize::MAX }
    }

    #[inline(always)]
    fn from(&self, at: usize) -> &'a [u8] {
        match at.checked_sub(self.high_at) {
            Some(at) => bytes::tail(self.high, at),
            None => bytes::tail(self.low, at),
        }
    }

    #[inline(always)]
    pub(crate) fn patch(&self, slot: &Slot) -> Patch<'a> {
        Patch { packing: slot.packing, bytes: self.from(slot.at + slot.header_len()) }
    }

    #[inline(never)]
    pub(crate) fn record_list(&self, slot: &Slot) -> &'a [u8] {
        bytes::part(self.from(slot.at + slot.records_at()), 0, slot.records_len)
    }
}

/// A buffer that is being changed.
pub(crate) struct Store<'a> {
    pub(super) state: &'a mut State,
    buffer: &'a mut dyn Bytes,
    /// Whether it may do work that grows with the world to find room.
    pub(super) is_patient: bool,
}

impl<'a> Store<'a> {
    #[inline(always)]
    pub(super) const fn new(state: &'a mut State, buffer: &'a mut dyn Bytes) -> Self {
        Self { state, buffer, is_patient: true }
    }

    #[inline(always)]
    pub(crate) fn blocks(&self) -> Blocks<'_> {
        Blocks::new(self.state, self.buffer.bytes())
    }

    /// The bytes of a block that is not yet in the directory, and all the others to be read meanwhile.
    #[inline(always)]
    pub(super) fn around(
        &mut self,
        at: usize,
        len: usize,
    ) -> Result<(Blocks<'_>, &mut [u8]), Broken> {
        use crate::error::Invariant;
        let (low, rest) = self.buffer.bytes_mut().split_at_mut_checked(at).must()?;
        let (new, high) = rest.split_at_mut_checked(len).must()?;
        Ok((Blocks { state: self.state, low, high, high_at: at + len }, new))
    }

    /// Takes another window, with every chunk as in the base.
    pub(super) fn reset(&mut self, window: &Window) -> Result<(), Full> {
        self.buffer
            .ensure((window.len() * ENTRY_LEN).max(self.buffer.reserved().min(MAX_BUFFER)))?;
        self.state.window = *window;
        self.buffer.bytes_mut().fill(0);
        self.clear();
        Ok(())
    }

    /// Makes every chunk the base's.
    #[inline(never)]
    pub(super) fn clear(&mut self) {
        let State { window, value_len, history, heap, .. } = *self.state;
        *self.state = State::new(window.edge, value_len.into());
        self.state.window = window;
        self.state.history = History { edits: history.edits.wrapping_add(1), ..history };
        self.state.heap = Heap::new(window.len() * ENTRY_LEN);
        self.state.marks = Marks::all_to_remesh(window.len());
        let buffer = self.buffer.bytes_mut();
        // Past the heap's top all is zero, unless the world has never had a window.
        let dirty = if window.len() == 0 { buffer.len() } else { heap.top().min(buffer.len()) };
        bytes::part_mut(buffer, 0, dirty).fill(0);
        bytes::part_mut(buffer.as_chunks_mut::<ENTRY_LEN>().0, 0, window.len())
            .iter_mut()
            .for_each(|entry| entry[0] = Entry::FRESH.low_byte());
    }
}
