//! Chunks outside the window. They have no directory entry, so they carry their coordinates.
//!
//! ```text
//! 0     1                13        16
//! | tag | x, y, z as i32 | address | slot, if it has one |
//!
//! tag: bits 0–1 the address's highest; 2 unsaved; 3 due in the journal; 4–5 kept as; 6–7 set
//! ```

use super::directory::{AIR, ANNEX, DUE};
use super::slot::{self, KEPT, KIND, Slack, Slot};
use super::{Blocks, Bookmark, Refusal, Store};
use crate::bits::bytes;
use crate::error::Invariant;
use crate::grid::{Axis, Pos, per_axis};

const UNSAVED: u8 = 0x04;
const IS_DUE: u8 = 0x08;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeptAs {
    /// It is the base's again, and stays until that is saved.
    Base = 0,
    Air = 1,
    Slot = 2,
    /// Its contents are only in the journal.
    Stub = 3,
}

/// The head of a chunk outside the window.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kept {
    /// Where it lies, until any block moves.
    pub(in crate::world) at: usize,
    pub(crate) chunk: Pos,
    /// Where the journal has it safely, or 0. With one, it becomes a stub when room is short.
    pub(crate) address: u32,
    pub(crate) kept_as: KeptAs,
    pub(crate) is_due: bool,
    pub(crate) is_unsaved: bool,
}

impl Kept {
    pub(crate) const HEAD_LEN: usize = 16;
    pub(crate) const ADDRESS_BITS: u32 = 26;

    /// A chunk that has no block yet. It is neither due nor unsaved.
    pub(crate) const fn new(chunk: Pos) -> Self {
        Self { at: 0, chunk, address: 0, kept_as: KeptAs::Base, is_due: false, is_unsaved: false }
    }

    /// The bytes of a block's head if it is a kept chunk, and otherwise none.
    pub(super) fn head_len(block: &[u8]) -> usize {
        if bytes::u8_at(block, 0) & KIND == KEPT { Self::HEAD_LEN } else { 0 }
    }

    pub(super) fn has_slot(block: &[u8]) -> bool {
        bytes::u8_at(block, 0) >> 4 & 3 == KeptAs::Slot as u8
    }

    fn len(&self, blocks: &Blocks<'_>) -> usize {
        Self::HEAD_LEN + blocks.kept_slot(self).len()
    }

    #[inline(never)]
    fn write(&self, buffer: &mut [u8]) {
        debug_assert!(self.address >> Self::ADDRESS_BITS == 0);
        let marks = u8::from(self.is_due) * IS_DUE + u8::from(self.is_unsaved) * UNSAVED;
        let tag = KEPT | (self.kept_as as u8) << 4 | marks | (self.address >> 24) as u8 & 3;
        bytes::store(buffer, self.at, 1, tag.into());
        for axis in Axis::ALL {
            bytes::store(buffer, self.at + 1 + 4 * axis as usize, 4, self.chunk[axis] as u32);
        }
        bytes::store(buffer, self.at + 13, 3, self.address);
    }

    const fn home(&self) -> usize {
        match self.kept_as {
            KeptAs::Slot => self.at + Self::HEAD_LEN,
            KeptAs::Air => AIR,
            KeptAs::Base | KeptAs::Stub => 0,
        }
    }

    const fn kept_as(home: usize) -> KeptAs {
        match home & !DUE {
            0 => KeptAs::Base,
            AIR => KeptAs::Air,
            _ => KeptAs::Slot,
        }
    }
}

impl Blocks<'_> {
    /// The block at `at`, if it is a kept chunk.
    #[inline(never)]
    pub(in crate::world) fn kept_at(&self, at: usize) -> Option<Kept> {
        let head: &[u8; Kept::HEAD_LEN] =
            self.from(at).first_chunk().filter(|head| head[0] & KIND == KEPT)?;
        Some(Kept {
            at,
            chunk: per_axis(|a| bytes::u32_at(head, 1 + 4 * a as usize) as i32),
            address: bytes::u32_at(head, 12) >> 8 | u32::from(head[0] & 3) << 24,
            kept_as: [KeptAs::Base, KeptAs::Air, KeptAs::Slot, KeptAs::Stub]
                [usize::from(head[0] >> 4 & 3)],
            is_due: head[0] & IS_DUE != 0,
            is_unsaved: head[0] & UNSAVED != 0,
        })
    }

    /// A kept chunk's slot. A stub's is blank.
    #[inline(never)]
    pub(crate) fn kept_slot(&self, kept: &Kept) -> Slot {
        match kept.kept_as {
            KeptAs::Slot => self.slot_at(kept.home()),
            _ => Slot::blank(ANNEX, self.state.value_len, kept.home()),
        }
    }
}

impl Store<'_> {
    /// Moves the slot of the chunk at `index` behind this head, and leaves its entry the base's. The
    /// chunk must have no cache.
    #[inline(never)]
    pub(crate) fn keep(&mut self, index: usize, kept: &mut Kept) -> Result<(), Refusal> {
        let slot = &mut self.blocks().slot(index);
        let len = slot.len();
        if kept.kept_as != KeptAs::Stub {
            kept.kept_as = Kept::kept_as(self.blocks().home(index));
        }
        let block = self.open(slot, len + Kept::HEAD_LEN)?;
        bytes::shift(block, 0, Kept::HEAD_LEN, len);
        if len != 0 {
            slot::set_owner(bytes::tail_mut(block, Kept::HEAD_LEN), ANNEX);
        }
        kept.at = slot.at;
        kept.write(self.buffer.bytes_mut());
        self.point(index, 0);
        if slot.slack != Slack::Settled || kept.address != 0 {
            self.note_chore_outside();
        }
        self.count_kept(kept, 1);
        Ok(())
    }

    /// Makes a kept chunk's slot that of the chunk at `index`, which must be the base's and have no
    /// cache. Its marks are the caller's to set.
    #[inline(never)]
    pub(crate) fn restore(&mut self, kept: &Kept, index: usize) {
        let slot = &mut Slot { owner: index, is_due: false, ..self.blocks().kept_slot(kept) };
        self.point(index, kept.home());
        self.finish(slot, 0);
        self.release(kept.at, Kept::HEAD_LEN);
        self.count_kept(kept, u32::MAX);
    }

    /// Frees a kept chunk.
    pub(crate) fn forget(&mut self, kept: &Kept) {
        self.release(kept.at, kept.len(&self.blocks()));
        self.count_kept(kept, u32::MAX);
    }

    /// Changes a kept chunk's address or marks. One that is made a stub loses its slot.
    #[inline(never)]
    pub(crate) fn update(&mut self, old: &Kept, new: &Kept) {
        if new.kept_as == KeptAs::Stub {
            self.release(old.at + Kept::HEAD_LEN, self.blocks().kept_slot(old).len());
        }
        if (new.address, new.is_due) != (old.address, old.is_due) && new.address != 0 {
            self.note_chore_outside();
        }
        new.write(self.buffer.bytes_mut());
        self.count_kept(old, u32::MAX);
        self.count_kept(new, 1);
    }

    /// Lends a kept chunk's slot to [`ANNEX`], where it may shrink, but neither grow nor move.
    pub(in crate::world) fn lend(&mut self, kept: &Kept) -> usize {
        core::mem::replace(&mut self.state.annex, kept.home() as u32) as usize
    }

    /// Ends [`Self::lend`], which returned `previous`.
    pub(in crate::world) fn take_back(&mut self, at: usize, previous: usize) {
        let home = core::mem::replace(&mut self.state.annex, previous as u32);
        if let Ok(kept) = &self.blocks().kept_at(at).must() {
            self.update(kept, &Kept { kept_as: Kept::kept_as(home as usize), ..*kept });
        }
    }

    fn note_chore_outside(&mut self) {
        self.state.chores.outside = true;
        self.state.set_bookmark(Bookmark::Maintenance, 0);
    }

    /// Adds 1 or, wrapping round, −1 to each count that the chunk is in.
    fn count_kept(&mut self, kept: &Kept, step: u32) {
        let state = &mut *self.state;
        let count = |count: &mut u32, is_in: bool| {
            *count = count.wrapping_add(if is_in { step } else { 0 })
        };
        count(&mut state.kept, true);
        count(&mut state.stubs, kept.kept_as == KeptAs::Stub);
        count(&mut state.marks.due_outside, kept.is_due);
        count(&mut state.marks.unsaved_outside, kept.is_unsaved);
    }
}
