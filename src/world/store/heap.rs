//! Finding room for a delta, and closing the holes that old deltas leave.
//!
//! ```text
//! 0                swept    cursor                top
//! | swept deltas   | free   | deltas and holes    | free     | buckets |
//! ```
//!
//! New deltas come from the two free runs. A *sweep* slides the deltas at the cursor down, which adds
//! the holes among them to the lower run, and at the top it starts a new *pass*. Each allocation sweeps in
//! proportion to its length, so while a tenth of the buffer is free none waits for a whole pass.
//!
//! A hole starts with twice its length in one byte, or with a zero and its length in four more.

use super::delta::IS_DELTA;
use super::{MAX_BUFFER, Store};
use crate::bits::bytes;
use crate::error::{Broken, Invariant};
use crate::world::refusal::Refusal;

const SHORT_HOLE: usize = 127;
/// The bytes that are swept for one allocation, unless that is a large one.
const MOST_WORK: usize = 3072;
/// What a hole counts for in those. Nothing is copied, so a long one is no more work than a short one.
const HOLE_WORK: usize = 16;

pub(super) struct Heap {
    swept: usize,
    cursor: usize,
    pub(super) top: usize,
    /// The deltas and drafts, and their bytes.
    pub(super) deltas: usize,
    pub(super) used: usize,
    /// No delta is longer. It falls at the end of a pass, to the longest that the pass has seen.
    pub(super) largest: usize,
    largest_in_pass: usize,
    /// The bytes that are yet to be swept for earlier allocations of this pass.
    owed: usize,
    /// A delta or draft that an edit is working on. A sweep keeps this up to date.
    tracked: Option<usize>,
}

impl Heap {
    pub(super) const EMPTY: Self = Self {
        swept: 0,
        cursor: 0,
        top: 0,
        deltas: 0,
        used: 0,
        largest: 0,
        largest_in_pass: 0,
        owed: 0,
        tracked: None,
    };

    /// The free bytes below the top.
    pub(super) const fn scattered(&self) -> usize {
        self.top - self.used
    }

    fn note_len(&mut self, len: usize) {
        self.largest = self.largest.max(len);
        self.largest_in_pass = self.largest_in_pass.max(len);
    }
}

impl Store<'_> {
    /// Takes bytes that have been admitted, for a draft. They are not cleared.
    pub(super) fn allocate(&mut self, len: usize) -> Result<usize, Refusal> {
        let at = self.take(len)?;
        self.state.heap.deltas += 1;
        self.state.heap.note_len(len);
        Ok(at)
    }

    fn take(&mut self, len: usize) -> Result<usize, Refusal> {
        let heap = &self.state.heap;
        let holes = heap.scattered() - (heap.cursor - heap.swept);
        if holes > self.state.unused() / 4 || self.state.wants_drops() {
            // A pass must end before the free runs do. The two paces suit a tenth and a quarter free.
            let share = len.min(MAX_BUFFER / 16) * if self.state.is_short() { 16 } else { 4 };
            // A long delta leaves part of its share to the short ones after it, so that no edit stalls.
            let owed = (self.state.heap.owed + share).min(MAX_BUFFER);
            let work = owed.min(MOST_WORK.max(share / 8 * 3));
            self.state.heap.owed = owed - work;
            self.sweep(work, false)?;
        }
        self.balance_table(len)?;
        let mut passes = 0;
        loop {
            let heap = &mut self.state.heap;
            let run = if heap.cursor - heap.swept >= len {
                &mut heap.swept
            } else if self.state.table.start() - heap.top >= len {
                &mut heap.top
            } else if self.may_stall {
                // After a whole pass, all free bytes are in one run.
                passes += u8::from(self.sweep(1, false)?);
                (passes <= 2).must()?;
                continue;
            } else {
                return Err(Refusal::NeedsMaintenance);
            };
            *run += len;
            heap.used += len;
            return Ok(*run - len);
        }
    }

    /// Frees a draft, or a delta that no chain leads to any more.
    pub(super) fn release(&mut self, at: usize) -> Result<(), Broken> {
        let len = self.delta_at(at)?.len();
        self.state.heap.deltas -= 1;
        self.free(at, len)
    }

    fn free(&mut self, at: usize, len: usize) -> Result<(), Broken> {
        self.state.heap.used -= len;
        self.write_hole(at, len)
    }

    fn write_hole(&mut self, at: usize, len: usize) -> Result<(), Broken> {
        let hole = self.bytes_from(at);
        match len {
            0 => Ok(()),
            1..=SHORT_HOLE => bytes::put_number(hole, 0, 1, 2 * len as u32),
            _ => {
                bytes::put_number(hole, 0, 1, 0)?;
                bytes::put_number(hole, 1, 4, len as u32)
            }
        }
    }

    /// The length of the hole at an offset, if there is one.
    fn hole_at(&self, at: usize) -> Option<usize> {
        let buffer = self.buffer.bytes();
        match bytes::u8_at(buffer, at) {
            0 => Some(bytes::u32_at(buffer, at + 1) as usize),
            first => (first & IS_DELTA == 0).then_some(usize::from(first / 2)),
        }
    }

    /// Gives a delta or a draft another length, which has been admitted, and gives its new offset. Its
    /// first bytes stay. The caller must make its header agree before anything else is done.
    pub(crate) fn resize(
        &mut self,
        mut at: usize,
        old: usize,
        new: usize,
    ) -> Result<usize, Refusal> {
        if new <= old {
            self.free(at + new, old - new)?;
            return Ok(at);
        }
        if !self.extend(at + old, new - old)? {
            // A delta that grows tends to grow again, so a hole is left behind it if there is room.
            let spare = (new / 4).min(self.state.unused().saturating_sub(new) / 16);
            let to = self.tracking(&mut at, |store| store.take(new + spare))?;
            self.relocate(at, to, old)?;
            self.free(at, old)?;
            self.free(to + new, spare)?;
            at = to;
        }
        self.state.heap.note_len(new);
        Ok(at)
    }

    /// Takes the free bytes at an offset, and says whether there were enough.
    fn extend(&mut self, at: usize, len: usize) -> Result<bool, Broken> {
        let heap = &mut self.state.heap;
        let run = if at == heap.swept {
            Some((&mut heap.swept, heap.cursor))
        } else {
            (at == heap.top).then_some((&mut heap.top, self.state.table.start()))
        };
        match run {
            Some((start, end)) if end - at >= len => *start += len,
            Some(_) => return Ok(false),
            None => match self.hole_at(at) {
                Some(hole) if hole >= len => self.write_hole(at + len, hole - len)?,
                _ => return Ok(false),
            },
        }
        self.state.heap.used += len;
        Ok(true)
    }

    /// Does work that may move the delta or draft at an offset, and keeps that offset right.
    pub(crate) fn tracking<T>(&mut self, at: &mut usize, work: impl FnOnce(&mut Self) -> T) -> T {
        self.state.heap.tracked = Some(*at);
        let done = work(self);
        *at = self.state.heap.tracked.take().unwrap_or(*at);
        done
    }

    /// Sweeps this many bytes or to the end of the pass, and says whether the pass has ended. It drops the
    /// deltas that [give way](Self::gives_way).
    pub(super) fn sweep(&mut self, mut work: usize, drops_marks: bool) -> Result<bool, Broken> {
        while work != 0 {
            let heap = &mut self.state.heap;
            let (from, to) = (heap.cursor, heap.swept);
            if from >= heap.top {
                heap.top = to;
                heap.swept = 0;
                heap.cursor = 0;
                heap.owed = 0;
                heap.largest = core::mem::take(&mut heap.largest_in_pass);
                return Ok(true);
            }
            if let Some(len) = self.hole_at(from) {
                (len != 0).must()?;
                self.state.heap.cursor += len;
                work = work.saturating_sub(len.min(HOLE_WORK));
                continue;
            }
            let len = self.delta_at(from)?.len();
            work = work.saturating_sub(len);
            if self.state.heap.tracked == Some(from) {
                self.state.heap.tracked = Some(to);
            } else if self.gives_way(from, drops_marks)? {
                // The next turn finds a hole here.
                self.evict(from)?;
                continue;
            }
            if from != to {
                self.relocate(from, to, len)?;
            }
            let heap = &mut self.state.heap;
            heap.swept += len;
            heap.cursor += len;
            heap.note_len(len);
        }
        Ok(false)
    }
}
