//! The marks in a delta's flags, and finding the deltas that have one.
//!
//! The buckets form 32 *groups*, by the low bits of their numbers. For each mark a word says which
//! groups may have it, so a search passes most deltas by. That word is only a hint, since deltas change
//! buckets; the count of the marked deltas is exact.

use super::delta::FLAGS;
use super::{Delta, State, Store};
use crate::error::{Broken, Invariant};

pub(super) const GROUPS: usize = u32::BITS as usize;

#[derive(Clone, Copy)]
pub(crate) enum Mark {
    /// A cell in the chunk or next to it has changed since `take_remesh` gave it.
    Remesh,
    /// It has changed since it was last written to a journal or saved.
    Due,
    /// It has been written to a journal, which has not committed it yet.
    Written,
    /// It was edited in its place, so another layout may be smaller.
    Loose,
}

impl Mark {
    pub(super) const ALL: u8 = 0xF0;
    const FIRST: u8 = 0x10;

    pub(crate) const fn flag(self) -> u8 {
        Self::FIRST << self as u8
    }
}

impl Delta<'_> {
    pub(crate) fn has(&self, mark: Mark) -> bool {
        self.flags() & mark.flag() != 0
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        self.has(Mark::Due) || self.has(Mark::Written)
    }
}

pub(super) struct Marks([Search; 4]);

impl Marks {
    pub(super) const NONE: Self = Self([Search::NONE; 4]);
}

/// The search for one mark.
#[derive(Clone, Copy)]
struct Search {
    count: usize,
    /// The groups that are still to be searched.
    groups: u32,
    /// The next bucket of the group that is being searched.
    bucket: usize,
}

impl Search {
    const NONE: Self = Self { count: 0, groups: 0, bucket: 0 };

    /// Goes on to the first bucket of the next group, in turn.
    fn enter_next_group(&mut self) {
        if self.groups == 0 {
            self.groups = u32::MAX;
        }
        loop {
            self.bucket = (self.bucket + 1) % GROUPS;
            if self.groups >> self.bucket & 1 == 1 {
                self.groups &= !(1 << self.bucket);
                return;
            }
        }
    }
}

impl State {
    /// How many deltas have a mark.
    pub(crate) const fn marked(&self, mark: Mark) -> usize {
        self.marks.0[mark as usize].count
    }
}

impl Store<'_> {
    /// Gives a delta some marks and takes others, both as flags.
    pub(in crate::world) fn change_marks(
        &mut self,
        at: usize,
        add: u8,
        take: u8,
    ) -> Result<(), Broken> {
        let delta = self.delta_at(at)?;
        let (old, new) = (delta.flags(), delta.flags() & !take | add);
        if new == old {
            return Ok(());
        }
        let group = self.state.index.bucket_of(delta.key()) % GROUPS;
        let mut flag = Mark::FIRST;
        for search in &mut self.state.marks.0 {
            if new & !old & flag != 0 {
                search.count += 1;
                search.groups |= 1 << group;
            } else if old & !new & flag != 0 {
                search.count -= 1;
                if search.count == 0 {
                    search.groups = 0;
                }
            }
            flag <<= 1;
        }
        *self.bytes_from(at).get_mut(FLAGS).must()? = new;
        Ok(())
    }

    /// Takes a mark off a delta, and drops the delta if that was all that it was there for.
    pub(in crate::world) fn unmark(&mut self, at: usize, mark: Mark) -> Result<(), Broken> {
        self.change_marks(at, 0, mark.flag())?;
        self.drop_if_needless(at)
    }

    /// [`Self::unmark`] for every delta.
    pub(super) fn unmark_all(&mut self, mark: Mark) -> Result<(), Broken> {
        let Search { count: mut left, groups, .. } = self.state.marks.0[mark as usize];
        let mut has_empty = false;
        // The hints miss a delta that has changed its bucket.
        for groups in [groups, u32::MAX] {
            if left != 0 {
                let cleared = self.clear_flag(mark.flag(), groups)?;
                left = left.checked_sub(cleared.0).must()?;
                has_empty |= cleared.1;
            }
        }
        self.state.marks.0[mark as usize] = Search::NONE;
        if has_empty { self.change_each(&mut Self::drop_if_needless) } else { Ok(()) }
    }

    fn drop_if_needless(&mut self, at: usize) -> Result<(), Broken> {
        let delta = self.delta_at(at)?;
        if !delta.is_unsaved() && !delta.has(Mark::Remesh) && delta.is_empty() {
            self.remove(at)?;
        }
        Ok(())
    }

    /// The offset of a delta that has a mark. Calls go round the deltas, so none waits for ever.
    pub(in crate::world) fn next_marked(&mut self, mark: Mark) -> Result<Option<usize>, Broken> {
        let mut search = self.state.marks.0[mark as usize];
        if search.count == 0 {
            return Ok(None);
        }
        // Once the hints have run out every group is searched, so twice round is enough.
        let (buckets, mut groups_left) = (self.state.index.buckets, 2 * GROUPS);
        loop {
            if search.bucket >= buckets {
                groups_left = groups_left.checked_sub(1).must()?;
                search.enter_next_group();
                continue;
            }
            let bucket = search.bucket;
            search.bucket += GROUPS;
            let found =
                self.deltas().chain(bucket).find(|delta| delta.has(mark)).map(|delta| delta.at);
            if let Some(at) = found {
                // The chain may have more, so its group gets another turn.
                search.groups |= 1 << (bucket % GROUPS);
                self.state.marks.0[mark as usize] = search;
                return Ok(Some(at));
            }
        }
    }
}
