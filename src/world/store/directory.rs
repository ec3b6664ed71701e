//! The directory at the start of the buffer, and finding a chunk's slot and cache through it.
//!
//! ```text
//! entry: bit 0: to be remeshed    bit 1: unsaved    bits 2–31: the home
//! home:  0 the base's, 1 air and no records, 2 and 3 the same and due in the journal,
//!        or else a block's offset
//!
//! directory → slot            or            directory → cache → slot
//! ```
//!
//! A cache stands between an entry and its home, so it can come and go without touching the changes.

use super::slot::{self, Slack, Slot};
use super::{Blocks, Refusal, Store};
use crate::bits::bytes;
use crate::palette::Patch;

pub(crate) const ENTRY_LEN: usize = 4;

/// The largest buffer whose offsets fit an entry.
pub(crate) const MAX_BUFFER: usize = 1 << 30;

/// An index past every window's, under which a chunk outside the window is built or tidied.
pub(crate) const ANNEX: usize = 1 << 24;

pub(super) const AIR: usize = 1;
pub(super) const DUE: usize = 2;
/// The directory has at least one entry, so no block starts below this.
pub(super) const FIRST_BLOCK: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::world) enum Mark {
    Remesh = 1,
    Unsaved = 2,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::world) struct Entry(u32);

impl Entry {
    /// A chunk that has just come into the window.
    pub(super) const FRESH: Self = Self(Mark::Remesh as u32);

    #[inline(always)]
    pub(in crate::world) fn read(buffer: &[u8], index: usize) -> Self {
        let field = buffer.as_chunks::<ENTRY_LEN>().0.get(index);
        debug_assert!(field.is_some());
        Self(field.map_or(0, |field| u32::from_le_bytes(*field)))
    }

    #[inline]
    pub(super) fn write(self, buffer: &mut [u8], index: usize) {
        bytes::store(buffer, index * ENTRY_LEN, ENTRY_LEN, self.0);
    }

    #[inline(always)]
    pub(super) const fn target(self) -> usize {
        (self.0 >> 2) as usize
    }

    #[inline]
    pub(in crate::world) const fn has(self, mark: Mark) -> bool {
        self.0 & mark as u32 != 0
    }

    pub(super) const fn low_byte(self) -> u8 {
        self.0 as u8
    }

    pub(super) const fn with(self, mark: Mark) -> Self {
        Self(self.0 | mark as u32)
    }
}

/// A cache's field for its chunk's home. A home without a slot has no owner, so it is stored too.
const fn link(index: usize, home: usize) -> u32 {
    (if home < FIRST_BLOCK { (index << 2 | home) << 1 } else { home << 1 | 1 }) as u32
}

impl<'a> Blocks<'a> {
    /// Where a chunk's entry points: at its home or its cache.
    #[inline(always)]
    pub(super) fn target(&self, index: usize) -> usize {
        if index == ANNEX {
            self.state.annex as usize
        } else {
            Entry::read(self.low, index).target()
        }
    }

    #[inline(always)]
    fn is_cache(&self, target: usize) -> bool {
        self.state.caches != 0 && target >= FIRST_BLOCK && slot::is_cache(self.from(target))
    }

    #[cfg_attr(target_pointer_width = "32", inline(never))]
    pub(super) fn home(&self, index: usize) -> usize {
        match self.target(index) {
            cache if self.is_cache(cache) => match slot::link(self.from(cache)) as usize {
                link if link & 1 == 0 => link >> 1 & 3,
                link => link >> 1,
            },
            home => home,
        }
    }

    /// The index of the chunk whose cache lies at `at`.
    pub(super) fn cache_owner(&self, at: usize) -> usize {
        match slot::link(self.from(at)) as usize {
            link if link & 1 == 0 => link >> 3,
            link => slot::owner(self.from(link >> 1)),
        }
    }

    /// False if the chunk is known to be the base's at a glance.
    #[inline]
    pub(crate) fn may_differ(&self, index: usize) -> bool {
        self.home(index) & !DUE != 0
    }

    /// Where a chunk's slot lies, or 0.
    pub(in crate::world) fn slot_offset(&self, index: usize) -> usize {
        let home = self.home(index);
        if home < FIRST_BLOCK { 0 } else { home }
    }

    /// A chunk's slot. One that has only its entry gets a blank one.
    #[inline(never)]
    pub(crate) fn slot(&self, index: usize) -> Slot {
        match self.home(index) {
            home @ ..FIRST_BLOCK => Slot::blank(index, self.state.value_len, home),
            at => self.slot_at(at),
        }
    }

    #[cfg_attr(target_pointer_width = "32", inline(never))]
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    pub(super) fn slot_at(&self, at: usize) -> Slot {
        Slot::parse(self.from(at), at, self.state)
    }

    /// The cached copy of the base's chunk, in which the absent cells are air.
    #[inline]
    pub(in crate::world) fn cache(&self, index: usize) -> Option<Patch<'a>> {
        let target = self.target(index);
        self.is_cache(target).then(|| self.patch(&self.slot_at(target)))
    }

    /// The bytes that a chunk takes besides its directory entry.
    pub(in crate::world) fn chunk_len(&self, index: usize) -> usize {
        self.slot(index).len() + self.cache(index).map_or(0, |copy| Slot::cache_len(&copy.packing))
    }
}

impl Store<'_> {
    #[inline(never)]
    pub(super) fn point(&mut self, index: usize, target: usize) {
        if index == ANNEX {
            self.state.annex = target as u32;
        } else {
            let buffer = self.buffer.bytes_mut();
            Entry(Entry::read(buffer, index).0 & 3 | (target as u32) << 2).write(buffer, index);
        }
    }

    /// Gives a chunk another home. `old` is the one that it had, whose bytes may be gone.
    #[inline(never)]
    pub(super) fn rehome(&mut self, index: usize, old: usize, new: usize) {
        match self.blocks().target(index) {
            target if target == old => self.point(index, new),
            cache => {
                slot::set_link(bytes::tail_mut(self.buffer.bytes_mut(), cache), link(index, new))
            }
        }
    }

    /// Gives a slot at least `room` bytes, which may move it or bring it into being. Until
    /// [`Self::finish`], its bytes are the caller's and nothing else may change.
    #[inline(never)]
    pub(in crate::world) fn open(
        &mut self,
        slot: &mut Slot,
        room: usize,
    ) -> Result<&mut [u8], Refusal> {
        if slot.at == 0 {
            self.reserve(room)?;
            slot.at = self.allocate(room)?;
            let old = self.blocks().home(slot.owner);
            self.rehome(slot.owner, old, slot.at);
        } else if room > slot.len() {
            self.extend(slot, room - slot.len())?;
        }
        Ok(bytes::part_mut(self.buffer.bytes_mut(), slot.at, room))
    }

    /// The bytes of a slot, to be changed in ways that keep its length.
    #[inline]
    pub(in crate::world) fn bytes_of(&mut self, slot: &Slot) -> &mut [u8] {
        bytes::tail_mut(self.buffer.bytes_mut(), slot.at)
    }

    /// Writes the header of a slot that has `room` bytes, and frees those that it does not need.
    #[inline(never)]
    pub(in crate::world) fn finish(&mut self, slot: &mut Slot, room: usize) {
        let (at, len) = (slot.at, slot.len());
        if len == 0 {
            let old = if at == 0 { self.blocks().home(slot.owner) } else { at };
            self.rehome(slot.owner, old, slot.blank_home());
            slot.at = 0;
        } else {
            slot.write(bytes::tail_mut(self.buffer.bytes_mut(), at));
            self.note_slack(slot);
        }
        if room > len {
            self.release(at + len, room - len);
        }
    }

    #[inline]
    pub(in crate::world) fn note_slack(&mut self, slot: &Slot) {
        let chores = &mut self.state.chores;
        if slot.slack == Slack::Settled {
        } else if slot.owner == ANNEX {
            chores.outside = true;
        } else {
            chores.unsettled.include(slot.owner);
            if slot.slack == Slack::Loose {
                chores.loose.include(slot.owner);
            }
        }
    }

    /// Frees a chunk's slot, and makes `new` its own. That is blank, or was written to a new block.
    #[inline(never)]
    pub(in crate::world) fn replace(&mut self, new: &mut Slot) {
        let (blocks, home) = (self.blocks(), self.blocks().home(new.owner));
        let old_len = if home < FIRST_BLOCK {
            0
        } else {
            slot::stored_len(blocks.from(home), self.state.value_len)
        };
        new.is_due = blocks.is_due(new.owner);
        self.rehome(new.owner, home, if new.at == 0 { new.blank_home() } else { new.at });
        self.release(home, old_len);
        self.finish(new, new.len());
    }

    /// Makes a chunk the base's.
    #[inline(never)]
    pub(crate) fn drop_slot(&mut self, index: usize) {
        self.replace(&mut Slot::blank(index, self.state.value_len, 0));
    }

    /// Makes the block that `copy` was written to the cache of its chunk.
    pub(in crate::world) fn adopt_cache(&mut self, copy: &Slot) {
        let home = self.blocks().home(copy.owner);
        copy.write_as_cache(
            bytes::tail_mut(self.buffer.bytes_mut(), copy.at),
            link(copy.owner, home),
        );
        self.point(copy.owner, copy.at);
        self.state.caches += 1;
        self.state.chores.cached.include(copy.owner);
    }

    #[inline(never)]
    pub(in crate::world) fn drop_cache(&mut self, index: usize) {
        let blocks = self.blocks();
        if let (at, home) = (blocks.target(index), blocks.home(index))
            && at != home
        {
            let len = slot::stored_len(blocks.from(at), self.state.value_len);
            self.point(index, home);
            self.release(at, len);
            self.state.caches -= 1;
        }
    }

    pub(in crate::world) fn drop_caches(&mut self) {
        while let Some(index) = self.state.chores.cached.pop() {
            self.drop_cache(index);
        }
    }

    /// Tells a chunk's blocks that its entry has moved to `index`.
    pub(super) fn renumber(&mut self, index: usize) {
        let (target, home) = (self.blocks().target(index), self.blocks().home(index));
        if home >= FIRST_BLOCK {
            slot::set_owner(bytes::tail_mut(self.buffer.bytes_mut(), home), index);
        }
        if target != home {
            self.rehome(index, home, home);
        }
    }
}
