//! Finding room for a delta, and closing the holes that old deltas leave.
//!
//! ```text
//! 0                gap      rover                 top
//! | swept deltas    | free   | deltas and holes     | free     | buckets |
//! ```
//!
//! New deltas come from the two free runs. The *rover* slides deltas down, which adds the holes that it
//! passes to the gap, and at the top it starts a new *lap*. Each allocation moves it in proportion to
//! the bytes that it takes, so while a tenth of the buffer is free none waits for a whole lap.
//!
//! A hole starts with twice its length in one byte, or with a zero and its length in four more.

use super::Store;
use super::delta::IS_DELTA;
use super::index::LINK_LEN;
use super::room::{MAX_BUFFER, Patience};
use crate::bits::bytes;
use crate::error::{Broken, Invariant};
use crate::world::refusal::Refusal;

const SHORT_HOLE: usize = 127;
/// The bytes that the rover moves for one allocation, unless that is a large one.
const MOST_WORK: usize = 3072;

pub(super) struct Heap {
    gap: usize,
    rover: usize,
    pub(super) top: usize,
    /// The deltas and drafts, and their bytes.
    pub(super) deltas: usize,
    pub(super) used: usize,
    /// No delta is longer. It falls at the end of a lap, to the longest that the lap has seen.
    pub(super) largest: usize,
    largest_in_lap: usize,
    /// The bytes that the rover has yet to move for earlier allocations of this lap.
    owed: usize,
    /// A delta or draft that an edit is working on. The rover keeps this up to date.
    held: Option<usize>,
}

impl Heap {
    pub(super) const EMPTY: Self = Self {
        gap: 0,
        rover: 0,
        top: 0,
        deltas: 0,
        used: 0,
        largest: 0,
        largest_in_lap: 0,
        owed: 0,
        held: None,
    };

    /// The free bytes below the top.
    pub(super) const fn scattered(&self) -> usize {
        self.top - self.used
    }

    fn note_len(&mut self, len: usize) {
        self.largest = self.largest.max(len);
        self.largest_in_lap = self.largest_in_lap.max(len);
    }
}

/// What the rover has done.
#[derive(PartialEq)]
pub(super) enum Swept {
    Bytes(usize),
    LapEnded,
}

impl Store<'_> {
    /// Takes bytes that have been admitted, for a draft. They are not cleared.
    pub(in crate::world) fn allocate(&mut self, len: usize) -> Result<usize, Refusal> {
        let at = self.take(len)?;
        self.state.heap.deltas += 1;
        self.state.heap.note_len(len);
        Ok(at)
    }

    fn take(&mut self, len: usize) -> Result<usize, Refusal> {
        let heap = &self.state.heap;
        let holes = heap.scattered() - (heap.rover - heap.gap);
        if holes > self.state.unused() / 4 || self.state.wants_drops() {
            // A lap must end before the free runs do. The two paces suit a tenth and a quarter free.
            let share = len.min(MAX_BUFFER / 16) * if self.state.is_short() { 16 } else { 4 };
            // A long delta leaves part of its share to the short ones after it, so that no edit stalls.
            let owed = (self.state.heap.owed + share).min(MAX_BUFFER);
            let work = owed.min(MOST_WORK.max(share / 8 * 3));
            self.state.heap.owed = owed - work;
            self.sweep(work)?;
        }
        self.balance_index(len)?;
        let mut laps = 0;
        loop {
            if let Some(at) = self.take_from_run(len) {
                self.state.heap.used += len;
                return Ok(at);
            }
            if self.patience == Patience::Hurries {
                return Err(Refusal::NeedsMaintenance);
            }
            if self.move_rover(false)? == Swept::LapEnded {
                // After a whole lap, all free bytes are in one run.
                laps += 1;
                (laps <= 2).must()?;
            }
        }
    }

    fn take_from_run(&mut self, len: usize) -> Option<usize> {
        let (limit, heap) = (self.state.index.start(), &mut self.state.heap);
        let run = if heap.rover - heap.gap >= len {
            &mut heap.gap
        } else if limit - heap.top >= len {
            &mut heap.top
        } else {
            return None;
        };
        *run += len;
        Some(*run - len)
    }

    /// Brings the number of buckets towards what suits the buffer once `len` more bytes are taken. There
    /// is always one for four deltas. More make chains shorter, so they get a part of what is free.
    fn balance_index(&mut self, len: usize) -> Result<(), Broken> {
        let deltas = self.state.heap.deltas + 1;
        let spare = self.state.unused().saturating_sub(len + super::INDEX_SHARE);
        let wanted = (deltas / 4 + spare / (4 * LINK_LEN)).min(2 * deltas) + 1;
        // When deltas go, the table follows slowly. Only the bytes that it must give up cannot wait.
        let most = deltas / 4 + spare / (2 * LINK_LEN) + 1;
        while self.state.index.buckets > most {
            self.remove_bucket()?;
        }
        for _ in 0..3 {
            let index = &self.state.index;
            if index.buckets > wanted + 1 {
                self.remove_bucket()?;
            } else if index.buckets < wanted
                && index.start() - self.state.heap.top >= LINK_LEN + len
            {
                self.add_bucket()?;
            }
        }
        Ok(())
    }

    /// Frees a draft, or a delta that no chain leads to any more.
    pub(in crate::world) fn release(&mut self, at: usize) -> Result<(), Broken> {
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
    pub(in crate::world) fn resize(
        &mut self,
        mut at: usize,
        old_len: usize,
        new_len: usize,
    ) -> Result<usize, Refusal> {
        if new_len <= old_len {
            self.free(at + new_len, old_len - new_len)?;
            return Ok(at);
        }
        if !self.extend(at + old_len, new_len - old_len)? {
            // A delta that grows tends to grow again, so a hole is left behind it if there is room.
            let spare = (new_len / 4).min(self.state.unused().saturating_sub(new_len) / 16);
            let to = self.holding(&mut at, |store| store.take(new_len + spare))?;
            self.relocate(at, to, old_len)?;
            self.free(at, old_len)?;
            self.free(to + new_len, spare)?;
            at = to;
        }
        self.state.heap.note_len(new_len);
        Ok(at)
    }

    /// Takes the free bytes at an offset, if there are enough.
    fn extend(&mut self, at: usize, len: usize) -> Result<bool, Broken> {
        let (limit, heap) = (self.state.index.start(), &mut self.state.heap);
        if at == heap.gap {
            if heap.rover - at < len {
                return Ok(false);
            }
            heap.gap += len;
        } else if at == heap.top {
            if limit - at < len {
                return Ok(false);
            }
            heap.top += len;
        } else {
            let Some(left) = self.hole_at(at).and_then(|hole| hole.checked_sub(len)) else {
                return Ok(false);
            };
            self.write_hole(at + len, left)?;
        }
        self.state.heap.used += len;
        Ok(true)
    }

    /// Does work that may move the delta or draft at an offset, and follows it.
    pub(in crate::world) fn holding<T>(
        &mut self,
        at: &mut usize,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.state.heap.held = Some(*at);
        let done = work(self);
        *at = self.state.heap.held.take().unwrap_or(*at);
        done
    }

    /// Moves the rover past this many bytes, or to the end of its lap.
    pub(super) fn sweep(&mut self, mut work: usize) -> Result<(), Broken> {
        while work != 0
            && let Swept::Bytes(len) = self.move_rover(false)?
        {
            work = work.saturating_sub(len);
        }
        Ok(())
    }

    /// Moves the rover past one hole or delta. Deltas that [give way](Self::gives_way) are dropped.
    pub(super) fn move_rover(&mut self, is_pressed: bool) -> Result<Swept, Broken> {
        let Heap { gap, rover, top, held, .. } = self.state.heap;
        if rover >= top {
            let heap = &mut self.state.heap;
            heap.top = gap;
            heap.gap = 0;
            heap.rover = 0;
            heap.owed = 0;
            heap.largest = core::mem::take(&mut heap.largest_in_lap);
            return Ok(Swept::LapEnded);
        }
        if let Some(len) = self.hole_at(rover) {
            (len != 0).must()?;
            self.state.heap.rover += len;
            // Nothing is copied, so a long hole is no more work than a short one.
            return Ok(Swept::Bytes(len.min(16)));
        }
        let len = self.delta_at(rover)?.len();
        if held == Some(rover) {
            self.state.heap.held = Some(gap);
        } else if self.gives_way(rover, is_pressed)? {
            return Ok(Swept::Bytes(len));
        }
        if gap != rover {
            self.relocate(rover, gap, len)?;
        }
        let heap = &mut self.state.heap;
        heap.gap += len;
        heap.rover += len;
        heap.note_len(len);
        Ok(Swept::Bytes(len))
    }
}
