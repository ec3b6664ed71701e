//! What the buffer admits, and what gives way when it is short.

use super::table::LINK_LEN;
use super::{Delta, Mark, State, Store};
use crate::error::{Broken, Full};
use crate::grid::Region;
use crate::world::refusal::Refusal;

/// A world uses no more of its buffer, so every sum of two lengths fits 32 bits.
pub(crate) const MAX_BUFFER: usize = 1 << 30;
/// What a world with no deltas takes: one bucket.
pub(crate) const EMPTY_LEN: usize = LINK_LEN;
/// What each delta is charged for the buckets, of which there is one for four deltas.
pub(crate) const TABLE_SHARE: usize = 1;
/// The bytes that one step of maintenance moves.
const STEP_LEN: usize = 2048;

/// How far the search for room has got since the world last changed.
pub(crate) struct Upkeep {
    /// The passes that the sweep must still finish to have seen every delta and the largest.
    passes: u8,
    /// Whether an edit that may not stall found the buffer full.
    pub(crate) is_wanted: bool,
    /// Whether maintenance is done.
    pub(crate) is_done: bool,
}

impl Upkeep {
    pub(super) const NONE: Self = Self { passes: 0, is_wanted: false, is_done: false };

    /// Notes a change after which there may be more room to find.
    pub(crate) const fn begin_again(&mut self) {
        // The sweep is somewhere in a pass, so only the next one is whole.
        self.passes = 2;
        self.is_done = false;
    }
}

impl State {
    /// The bytes of the deltas and of the buckets that they need.
    const fn taken(&self) -> usize {
        EMPTY_LEN + self.heap.used + self.heap.deltas * TABLE_SHARE
    }

    pub(crate) const fn reserve(&self) -> usize {
        if self.heap.deltas == 0 { 0 } else { self.heap.largest + TABLE_SHARE }
    }

    pub(crate) const fn in_use(&self) -> usize {
        self.taken() + self.reserve()
    }

    pub(crate) const fn capacity(&self) -> usize {
        self.table.end
    }

    /// The free bytes, those of the reserve included.
    pub(crate) const fn unused(&self) -> usize {
        self.table.end.saturating_sub(self.taken())
    }

    pub(super) const fn is_short(&self) -> bool {
        self.unused() < self.table.end / 4
    }

    /// Whether a journal has the delta's chunk, and the window has no use for it.
    pub(crate) fn may_drop(&self, delta: &Delta<'_>) -> bool {
        let is_wanted =
            |chunk| self.window.chunks.contains(chunk) || self.journal.expected.contains(chunk);
        self.journal.may_drop && !delta.is_unsaved() && !is_wanted(delta.chunk())
    }

    /// Whether a sweep should drop the chunks that a journal has.
    pub(super) const fn wants_drops(&self) -> bool {
        self.journal.may_drop && self.is_short()
    }
}

impl Store<'_> {
    /// How much of the buffer an empty world uses. One that cannot grow is used whole from the start.
    pub(super) fn usable_len(&mut self) -> Result<usize, Refusal> {
        let whole = if self.buffer.can_grow() { 0 } else { self.buffer.reserved() };
        self.buffer
            .ensure(whole.clamp(EMPTY_LEN, MAX_BUFFER))
            .map_err(|Full(len)| Refusal::Full(len))?;
        Ok(self.buffer.bytes().len().min(MAX_BUFFER))
    }

    /// The length that the buffer can ever have.
    pub(crate) fn most_room(&self) -> usize {
        if self.buffer.can_grow() { MAX_BUFFER } else { self.state.table.end }
    }

    /// Checks that a delta of `new_len` bytes can replace one of `old_len`, or none.
    pub(crate) fn admit(&mut self, old_len: Option<usize>, new_len: usize) -> Result<(), Refusal> {
        let growth = match old_len {
            Some(old_len) => new_len.saturating_sub(old_len),
            None => new_len.saturating_add(TABLE_SHARE),
        };
        self.admit_growth(growth, new_len)
    }

    /// Checks that the deltas can grow by this much in all, none of them to more than `longest`.
    pub(crate) fn admit_growth(&mut self, growth: usize, longest: usize) -> Result<(), Refusal> {
        let draft = longest.saturating_add(TABLE_SHARE);
        // An edit that does not grow needs room only for its draft, which the reserve is there for.
        let spare = if growth == 0 { draft } else { draft.max(self.state.reserve()) };
        let needed = self.state.taken().saturating_add(growth).saturating_add(spare);
        if self.buffer.can_grow()
            && needed <= MAX_BUFFER
            && needed + needed / 4 > self.state.table.end
        {
            // Spare bytes keep the sweep's work small, but an edit does not depend on them.
            let roomy = (needed + needed / 2).min(MAX_BUFFER);
            if let Some(end) =
                [roomy, needed].into_iter().find(|&end| self.buffer.ensure(end).is_ok())
            {
                self.move_table(end.max(self.state.table.end))?;
            }
        }
        if needed <= self.state.table.end { Ok(()) } else { Err(Refusal::Full(needed)) }
    }

    /// Whether the world can do without a delta.
    pub(super) fn gives_way(&self, at: usize, drops_marks: bool) -> Result<bool, Broken> {
        if !drops_marks && !self.state.wants_drops() {
            return Ok(false);
        }
        let delta = &self.delta_at(at)?;
        // A journal must still hear of a chunk that has become the base's again.
        let is_awaited = delta.is_unsaved() && self.state.journal.is_followed();
        Ok(self.state.may_drop(delta) || drops_marks && delta.is_empty() && !is_awaited)
    }

    /// Drops a delta that is empty or that a journal has, and notes in boxes what it stood for.
    pub(super) fn evict(&mut self, at: usize) -> Result<(), Broken> {
        let delta = self.delta_at(at)?;
        let chunk = delta.chunk();
        let is_empty = delta.is_empty();
        let is_unsaved = delta.is_unsaved();
        if delta.has(Mark::Remesh) {
            self.state.handed_out.forget(chunk);
        }
        if is_unsaved || !is_empty {
            let state = &mut *self.state;
            let around = if is_empty { &mut state.unsaved } else { &mut state.journal.evicted };
            *around = around.union(Region::at(chunk));
        }
        self.remove(at)
    }

    /// Sweeps a step in which every delta gives way that can, unless the sweep has seen them all since the
    /// last change. Says whether it did.
    pub(crate) fn drop_some(&mut self) -> Result<bool, Broken> {
        let is_needed = self.state.upkeep.passes != 0;
        if is_needed && self.sweep(STEP_LEN, true)? {
            self.state.upkeep.passes -= 1;
        }
        Ok(is_needed)
    }

    /// Sweeps a step if the free bytes are too scattered for any edit to go at once. Says whether it did.
    pub(crate) fn close_holes(&mut self) -> Result<bool, Broken> {
        let (scattered, unused) = (self.state.heap.scattered(), self.state.unused());
        let is_needed =
            scattered > unused / 4 || scattered != 0 && unused / 4 < self.state.reserve();
        if is_needed {
            self.sweep(STEP_LEN, false)?;
        }
        Ok(is_needed)
    }

    /// It also measures the reserve, and gives back what a growing buffer has to spare.
    pub(crate) fn close_all_holes(&mut self) -> Result<(), Broken> {
        for _ in 0..2 {
            self.sweep(usize::MAX, false)?;
        }
        if self.buffer.can_grow() && self.state.table.buckets != 0 {
            let least = self.state.heap.top + LINK_LEN * self.state.table.buckets;
            self.move_table(self.state.in_use().max(least).min(self.state.table.end))?;
            self.buffer.release(self.state.table.end);
        }
        Ok(())
    }
}
