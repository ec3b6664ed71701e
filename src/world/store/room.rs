//! What the buffer admits, and what gives way when it is short.

use super::heap::Swept;
use super::index::LINK_LEN;
use super::{Delta, Mark, State, Store};
use crate::error::{Broken, Full};
use crate::grid::Region;
use crate::world::refusal::Refusal;

/// A world uses no more of its buffer, so every sum of two lengths fits 32 bits.
pub(crate) const MAX_BUFFER: usize = 1 << 30;
/// What a world with no deltas takes: one bucket.
pub(crate) const EMPTY_LEN: usize = LINK_LEN;
/// What each delta is charged for the buckets, of which there is one for four deltas.
pub(crate) const INDEX_SHARE: usize = 1;
/// The bytes that one step of maintenance moves.
const STEP_LEN: usize = 2048;

/// Whether an edit may do work that grows with the world, to find room.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::world) enum Patience {
    Waits,
    Hurries,
}

/// How far the search for room has got since the world last changed.
pub(in crate::world) struct Upkeep {
    /// The laps that the rover must still finish to have seen every delta and the largest.
    laps: u8,
    /// Whether an edit in a hurry found the buffer full.
    pub(in crate::world) is_wanted: bool,
    /// Whether maintenance is done.
    pub(in crate::world) is_done: bool,
}

impl Upkeep {
    pub(super) const NONE: Self = Self { laps: 0, is_wanted: false, is_done: false };

    /// Notes a change after which there may be more room to find.
    pub(in crate::world) const fn begin_again(&mut self) {
        // The rover is somewhere in a lap, so only the next one is whole.
        self.laps = 2;
        self.is_done = false;
    }

    /// Whether deltas may still give way, or the reserve may still shrink.
    pub(in crate::world) const fn has_laps(&self) -> bool {
        self.laps != 0
    }
}

impl State {
    /// The bytes of the deltas and of the buckets that they need.
    pub(in crate::world) const fn taken(&self) -> usize {
        EMPTY_LEN + self.heap.used + self.heap.deltas * INDEX_SHARE
    }

    pub(in crate::world) const fn reserve(&self) -> usize {
        if self.heap.deltas == 0 { 0 } else { self.heap.largest + INDEX_SHARE }
    }

    pub(in crate::world) const fn capacity(&self) -> usize {
        self.index.end
    }

    /// The free bytes, those of the reserve included.
    pub(in crate::world) const fn unused(&self) -> usize {
        self.index.end.saturating_sub(self.taken())
    }

    pub(super) const fn is_short(&self) -> bool {
        self.unused() < self.index.end / 4
    }

    /// Whether a journal has the delta's chunk, and the window has no use for it.
    pub(in crate::world) fn may_drop(&self, delta: &Delta<'_>) -> bool {
        let is_wanted =
            |chunk| self.window.chunks.contains(chunk) || self.link.expected.contains(chunk);
        self.link.may_drop && !delta.is_unsaved() && !is_wanted(delta.chunk())
    }

    /// Whether the rover should drop the chunks that a journal has.
    pub(super) const fn wants_drops(&self) -> bool {
        self.link.may_drop && self.is_short()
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
    pub(in crate::world) fn most_room(&self) -> usize {
        if self.buffer.can_grow() { MAX_BUFFER } else { self.state.index.end }
    }

    /// Checks that a delta of `new_len` bytes can replace one of `old_len`, or none.
    pub(in crate::world) fn admit(
        &mut self,
        old_len: Option<usize>,
        new_len: usize,
    ) -> Result<(), Refusal> {
        let growth = match old_len {
            Some(old_len) => new_len.saturating_sub(old_len),
            None => new_len.saturating_add(INDEX_SHARE),
        };
        self.admit_growth(growth, new_len)
    }

    /// Checks that the deltas can grow by this much in all, none of them to more than `longest`.
    #[inline(never)] // As for `draft`.
    pub(in crate::world) fn admit_growth(
        &mut self,
        growth: usize,
        longest: usize,
    ) -> Result<(), Refusal> {
        let draft = longest.saturating_add(INDEX_SHARE);
        // An edit that does not grow needs room only for its draft, which the reserve is there for.
        let spare = if growth == 0 { draft } else { draft.max(self.state.reserve()) };
        let needed = self.state.taken().saturating_add(growth).saturating_add(spare);
        if self.buffer.can_grow()
            && needed <= MAX_BUFFER
            && needed + needed / 4 > self.state.index.end
        {
            // Spare bytes keep the rover's work small, but an edit does not depend on them.
            let roomy = (needed + needed / 2).min(MAX_BUFFER);
            if let Some(end) =
                [roomy, needed].into_iter().find(|&end| self.buffer.ensure(end).is_ok())
            {
                self.move_index(end.max(self.state.index.end))?;
            }
        }
        if needed <= self.state.index.end { Ok(()) } else { Err(Refusal::Full(needed)) }
    }

    /// Drops the delta at the rover if the world can do without it, and says whether it did. Only when
    /// an edit `is_pressed` for room do marks give way.
    pub(super) fn gives_way(&mut self, at: usize, is_pressed: bool) -> Result<bool, Broken> {
        if !is_pressed && !self.state.wants_drops() {
            return Ok(false);
        }
        let (delta, link) = (self.delta_at(at)?, &self.state.link);
        let (chunk, is_unsaved) = (delta.chunk(), delta.is_unsaved());
        if self.state.may_drop(&delta) {
            self.drop_to_journal(at, chunk)?;
            return Ok(true);
        }
        // A journal must still hear of a chunk that has become the base's again.
        if !is_pressed || !delta.is_empty() || is_unsaved && link.is_followed() {
            return Ok(false);
        }
        if delta.has(Mark::Remesh) {
            self.forget_mesh(chunk);
        }
        if is_unsaved {
            self.state.unsaved = self.state.unsaved.union(Region::at(chunk));
        }
        self.remove(at)?;
        Ok(true)
    }

    /// Moves the rover a step, and lets every delta give way that can.
    pub(in crate::world) fn press(&mut self) -> Result<(), Broken> {
        let mut work = 0;
        while work < STEP_LEN {
            match self.move_rover(true)? {
                Swept::Bytes(len) => work += len,
                Swept::LapEnded => {
                    self.state.upkeep.laps = self.state.upkeep.laps.saturating_sub(1);
                    break;
                }
            }
        }
        Ok(())
    }

    /// Moves the rover a step if the free bytes are too scattered for any edit to go at once, and says
    /// whether it did.
    pub(in crate::world) fn close_holes(&mut self) -> Result<bool, Broken> {
        let (scattered, unused) = (self.state.heap.scattered(), self.state.unused());
        let is_needed =
            scattered > unused / 4 || scattered != 0 && unused / 4 < self.state.reserve();
        if is_needed {
            self.sweep(STEP_LEN)?;
        }
        Ok(is_needed)
    }

    /// Closes every hole, measures the reserve, and gives back what a growing buffer has to spare.
    pub(in crate::world) fn pack(&mut self) -> Result<(), Broken> {
        for _ in 0..2 {
            self.sweep(usize::MAX)?;
        }
        if self.buffer.can_grow() && self.state.index.buckets != 0 {
            let least = self.state.taken() + self.state.reserve();
            let end = least.max(self.state.heap.top + LINK_LEN * self.state.index.buckets);
            self.move_index(end.min(self.state.index.end))?;
            self.buffer.release(self.state.index.end);
        }
        Ok(())
    }
}
