//! Placing blocks in the buffer behind the directory.
//!
//! ```text
//! start              gap        rover                   top
//! | swept blocks     | free     | blocks and holes      | free |
//! ```
//!
//! Every free byte is zero, so a hole needs no bookkeeping. New blocks come from the two free runs. To
//! keep those from running out, a rover slides blocks down and so adds the holes that it passes to the
//! gap; at the top it starts again. Each allocation moves the rover in proportion to its own size, fast
//! enough to finish a lap before the runs are used up; a large one leaves part of that to the next few.
//! While a tenth of the buffer is free, none therefore waits for work that grows with the world.

use super::directory::MAX_BUFFER;
use super::slot::{self, Slot};
use super::{Blocks, Kept, Refusal, State, Store};
use crate::bits::bytes;
use crate::error::{Full, Invariant};

/// The most bytes that the rover passes for each one allocated.
const MAX_PACE: usize = 64;

/// An allocation moves the rover by this many of the bytes that are owed, or by an eighth if that is more.
const INSTALMENT: usize = 512;

/// A place in the heap that keeps its rank among the blocks while they move.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Bookmark {
    Maintenance,
    Journal,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Heap {
    start: usize,
    gap: usize,
    rover: usize,
    top: usize,
    /// The bytes of the directory and of all blocks.
    used: usize,
    /// The bytes that the rover has yet to pass for earlier allocations.
    debt: usize,
    /// Like the rover, they are never inside a block.
    bookmarks: [usize; 2],
}

impl Heap {
    pub(super) const fn new(start: usize) -> Self {
        Self {
            start,
            gap: start,
            rover: start,
            top: start,
            used: start,
            debt: 0,
            bookmarks: [0; 2],
        }
    }

    pub(super) const fn top(&self) -> usize {
        self.top
    }

    /// Notes that the free bytes from `at` to `end` now belong to a block.
    fn take(&mut self, at: usize, end: usize) {
        self.used += end - at;
        self.top = self.top.max(end);
        if at <= self.rover && end > self.gap {
            (self.gap, self.rover) = (end, self.rover.max(end));
        }
        self.bookmarks
            .iter_mut()
            .filter(|mark| (at..end).contains(*mark))
            .for_each(|mark| *mark = end);
    }
}

impl State {
    pub(crate) const fn used(&self) -> usize {
        self.heap.used
    }

    pub(crate) const fn bookmark(&self, which: Bookmark) -> usize {
        self.heap.bookmarks[which as usize]
    }

    /// `at` must be 0, or the start or end of a block.
    pub(crate) const fn set_bookmark(&mut self, which: Bookmark, at: usize) {
        self.heap.bookmarks[which as usize] = at;
    }

    /// Whether all free bytes lie at the end.
    pub(in crate::world) const fn is_packed(&self) -> bool {
        self.heap.used == self.heap.top
    }
}

/// The zeros at the start of `bytes[at..]`, counted up to `most`.
#[inline(never)]
fn zeros(bytes: &[u8], at: usize, most: usize) -> usize {
    let rest = bytes::tail(bytes, at);
    let rest = rest.get(..most).unwrap_or(rest);
    let words = if usize::BITS == 64 { rest.as_chunks::<8>().0 } else { &[] };
    let whole = 8 * words.iter().take_while(|&&word| u64::from_ne_bytes(word) == 0).count();
    whole + bytes::tail(rest, whole).iter().take_while(|&&byte| byte == 0).count()
}

impl Blocks<'_> {
    /// The length of the block at `at`.
    #[inline(never)]
    fn block_len(&self, at: usize) -> usize {
        let head_len = Kept::head_len(self.from(at));
        let has_slot = head_len == 0 || Kept::has_slot(self.from(at));
        head_len
            + if has_slot {
                slot::stored_len(self.from(at + head_len), self.state.value_len)
            } else {
                0
            }
    }

    /// The next kept chunk from `at` on, looking at no more than `blocks` blocks. `at` starts as 0, and
    /// is `usize::MAX` once all have been seen.
    #[inline(never)]
    pub(crate) fn next_kept(&self, at: &mut usize, blocks: usize) -> Option<Kept> {
        let heap = &self.state.heap;
        for _ in 0..blocks {
            *at =
                heap.start.max(if (heap.gap..heap.rover).contains(at) { heap.rover } else { *at });
            *at += zeros(self.low, *at, heap.top.saturating_sub(*at));
            if *at >= heap.top || self.state.kept == 0 {
                *at = usize::MAX;
                break;
            }
            let kept = self.kept_at(*at);
            *at += self.block_len(*at);
            if kept.is_some() {
                return kept;
            }
        }
        None
    }
}

impl Store<'_> {
    fn len(&self) -> usize {
        self.buffer.bytes().len().min(MAX_BUFFER)
    }

    pub(crate) fn free(&self) -> usize {
        self.len() - self.state.heap.used
    }

    pub(in crate::world) fn is_short(&self) -> bool {
        !self.buffer.can_grow() && self.free().saturating_mul(10) < self.len()
    }

    /// The free bytes that lie in holes, as eighths of all free bytes, are at least this many.
    pub(in crate::world) fn has_holes(&self, eighths: usize) -> bool {
        let Heap { gap, rover, top, used, .. } = self.state.heap;
        top - used - (rover - gap) > self.free() / 8 * eighths
    }

    /// Makes sure that `extra` more bytes are free.
    #[inline(never)]
    pub(crate) fn reserve(&mut self, extra: usize) -> Result<(), Full> {
        let needed = self.state.heap.used.saturating_add(extra);
        if needed > MAX_BUFFER {
            return Err(Full(needed));
        }
        // A buffer that can grow does so early: with few holes, the rover slides a lot.
        let blocks = needed - self.state.heap.start;
        if extra != 0
            && self.len() < needed + blocks / 8
            && self.buffer.ensure(needed + blocks / 2).is_ok()
        {
            return Ok(());
        }
        self.buffer.ensure(needed)
    }

    /// Takes `len` reserved bytes. Blocks may move.
    #[inline(never)]
    pub(in crate::world) fn allocate(&mut self, len: usize) -> Result<usize, Refusal> {
        let work = self.pace(len);
        self.sweep(work);
        // The rest of this lap and one more meet every hole.
        let mut laps = 0;
        loop {
            let Heap { gap, rover, top, .. } = self.state.heap;
            let fits =
                [(gap, rover), (top, self.len())].into_iter().find(|(at, end)| end - at >= len);
            if let Some((at, _)) = fits {
                self.state.heap.take(at, at + len);
                return Ok(at);
            }
            self.may_stall()?;
            (laps < 2).must()?;
            laps += usize::from(self.sweep(len));
        }
    }

    /// An impatient edit is refused, unless maintenance has nothing left to do for it.
    fn may_stall(&mut self) -> Result<(), Refusal> {
        if self.is_patient || self.state.is_packed() {
            return Ok(());
        }
        self.state.chores.wants_packing = true;
        Err(Refusal::NeedsMaintenance)
    }

    /// How far the rover is to move: by the share of a lap that `len` bytes are of the free runs.
    #[inline(never)]
    fn pace(&mut self, len: usize) -> usize {
        if !self.has_holes(2) {
            self.state.heap.debt = 0;
            return 0;
        }
        let Heap { start, gap, rover, top, mut debt, .. } = self.state.heap;
        let (runs, mut lap) = (rover - gap + self.len() - top, top - start);
        // Writing a cell must not divide.
        for _ in 0..MAX_PACE {
            (lap, debt) = (lap.saturating_sub(runs), debt.saturating_add(len));
            if lap == 0 {
                break;
            }
        }
        let work = debt.min(INSTALMENT).max(debt / 8);
        self.state.heap.debt = debt - work;
        work
    }

    /// Moves the rover past at least `work` bytes or to the end of its lap, and says which.
    #[inline(never)]
    pub(in crate::world) fn sweep(&mut self, work: usize) -> bool {
        let stop = self.state.heap.rover.saturating_add(work);
        while let heap = &mut self.state.heap
            && heap.rover < stop.min(heap.top)
        {
            match zeros(self.buffer.bytes(), heap.rover, stop.min(heap.top) - heap.rover) {
                0 => self.slide(),
                hole => heap.rover += hole,
            }
        }
        let heap = &mut self.state.heap;
        let has_ended = heap.rover >= heap.top;
        if has_ended {
            (heap.top, heap.gap, heap.rover) = (heap.gap, heap.start, heap.start);
        }
        has_ended
    }

    /// Moves the block at the rover to the gap's other side.
    #[inline(always)]
    fn slide(&mut self) {
        let Heap { gap: to, rover: from, .. } = self.state.heap;
        let len = self.blocks().block_len(from);
        if from != to {
            let buffer = self.buffer.bytes_mut();
            bytes::shift(buffer, from, to, len);
            let vacated = len.min(from - to);
            bytes::part_mut(buffer, from + len - vacated, vacated).fill(0);
            self.moved(from, to);
        }
        let heap = &mut self.state.heap;
        heap.bookmarks
            .iter_mut()
            .filter(|mark| (to..=from).contains(*mark))
            .for_each(|mark| *mark = to);
        (heap.gap, heap.rover) = (to + len, from + len);
    }

    /// Mends the pointer to a block that has moved.
    #[inline(never)]
    fn moved(&mut self, from: usize, to: usize) {
        let blocks = self.blocks();
        if Kept::head_len(blocks.from(to)) != 0 {
            // A save that goes in steps walks the kept chunks by their offsets.
            self.state.history.reforms = self.state.history.reforms.wrapping_add(1);
        } else if slot::is_cache(blocks.from(to)) {
            self.point(blocks.cache_owner(to), to);
        } else {
            self.rehome(slot::owner(blocks.from(to)), from, to);
        }
    }

    /// Gives back the `len` bytes at `at`.
    #[inline(never)]
    pub(in crate::world) fn release(&mut self, at: usize, len: usize) {
        bytes::part_mut(self.buffer.bytes_mut(), at, len).fill(0);
        self.state.heap.used -= len;
    }

    /// Adds `extra` bytes to the end of a slot, which may move.
    #[inline(always)]
    pub(super) fn extend(&mut self, slot: &mut Slot, extra: usize) -> Result<(), Refusal> {
        self.reserve(extra)?;
        let work = self.pace(extra);
        self.sweep(work);
        if self.extend_in_place(slot, extra) {
            return Ok(());
        } else if self.free() >= slot.len() + extra {
            slot.at = self.allocate(slot.len() + extra)?;
            self.relocate(slot);
            return Ok(());
        }
        self.may_stall()?;
        // The links of caches could not be followed while many blocks move at once.
        self.drop_caches();
        self.pack();
        self.squeeze_in(slot, extra);
        Ok(())
    }

    /// Takes the bytes behind a slot if they are free, and says whether they were.
    #[inline(never)]
    fn extend_in_place(&mut self, slot: &mut Slot, extra: usize) -> bool {
        slot.at = self.blocks().home(slot.owner);
        let end = slot.at + slot.len();
        let is_free = end + extra <= self.len() && zeros(self.buffer.bytes(), end, extra) == extra;
        if is_free {
            self.state.heap.take(end, end + extra);
        }
        is_free
    }

    /// Moves a slot's bytes to where it now says that it is.
    #[inline(never)]
    fn relocate(&mut self, slot: &Slot) {
        let (from, len) = (self.blocks().home(slot.owner), slot.len());
        bytes::shift(self.buffer.bytes_mut(), from, slot.at, len);
        self.release(from, len);
        self.rehome(slot.owner, from, slot.at);
    }

    /// With no room for a second copy: moves `extra` of the free bytes at the end behind the slot.
    #[cold]
    #[inline(never)]
    fn squeeze_in(&mut self, slot: &mut Slot, extra: usize) {
        slot.at = self.blocks().home(slot.owner);
        let (end, top) = (slot.at + slot.len(), self.state.heap.top);
        let buffer = self.buffer.bytes_mut();
        bytes::shift(buffer, end, end + extra, top - end);
        bytes::part_mut(buffer, end, extra).fill(0);
        let mut at = end + extra;
        while at < top + extra {
            self.moved(at - extra, at);
            at += self.blocks().block_len(at);
        }
        let heap = &mut self.state.heap;
        heap.top += extra;
        heap.bookmarks
            .iter_mut()
            .filter(|mark| **mark >= end)
            .for_each(|mark| *mark = mark.saturating_add(extra));
        heap.take(end, end + extra);
    }

    /// Joins all free bytes at the end of the buffer.
    pub(in crate::world) fn pack(&mut self) {
        let heap = &mut self.state.heap;
        (heap.gap, heap.rover) = (heap.start, heap.start);
        self.sweep(usize::MAX);
    }

    /// Lets a buffer that can grow give back its free bytes.
    pub(in crate::world) fn shrink(&mut self) {
        self.pack();
        self.buffer.release(self.state.heap.used);
    }
}
