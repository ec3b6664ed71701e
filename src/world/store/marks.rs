//! The marks in a delta's flags, and finding the deltas that have one.
//!
//! The buckets form 32 *groups*, by the low bits of their numbers. For each mark a word says which
//! groups may have it, so a search passes most deltas by. That word is only a hint, since deltas change
//! buckets; the count of the marked deltas is exact.

use super::delta::{self, FLAGS, LIST_HEADER_LEN, NEXT};
use super::table::END_OF_CHAIN;
use super::{Delta, State, Store};
use crate::bits::bytes;
use crate::error::{Broken, Invariant};

const GROUPS: usize = u32::BITS as usize;

#[derive(Clone, Copy)]
pub(crate) enum Mark {
    /// A cell in the chunk or next to it has changed since `take_remesh` gave it.
    Remesh,
    /// It has changed since it was last written to a journal or saved.
    Due,
    /// It has been written to a journal, which has not committed it yet.
    Written,
    /// It was edited in its place, so another layout may be smaller.
    Untidy,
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
    pub(crate) fn change_marks(&mut self, at: usize, add: u8, take: u8) -> Result<(), Broken> {
        let delta = self.delta_at(at)?;
        let old = delta.flags();
        let new = old & !take | add;
        if new == old {
            return Ok(());
        }
        let group = self.state.table.bucket_of(delta.key()) % GROUPS;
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

    /// Takes a mark off every delta. A journal's commit does this within a frame, so it walks the bytes
    /// and makes no call for a delta.
    pub(super) fn unmark_all(&mut self, mark: Mark) -> Result<(), Broken> {
        let search = core::mem::replace(&mut self.state.marks.0[mark as usize], Search::NONE);
        let table = &self.state.table;
        let buffer = self.buffer.bytes_mut();
        let mut left = search.count;
        let mut has_empty = false;
        // The hints miss a delta that has changed its bucket, so the other groups may need a search too.
        for groups in [search.groups, !search.groups] {
            let buckets = if left == 0 { 0 } else { table.buckets };
            for bucket in (0..buckets).filter(|bucket| groups >> (bucket % GROUPS) & 1 == 1) {
                let mut at = bytes::u32_in_line(buffer, table.link_at(bucket)) as usize;
                while at != END_OF_CHAIN {
                    let header: &mut [u8; LIST_HEADER_LEN] =
                        bytes::tail_mut(buffer, at).first_chunk_mut().must()?;
                    if header[FLAGS] & mark.flag() != 0 {
                        header[FLAGS] &= !mark.flag();
                        left = left.checked_sub(1).must()?;
                        has_empty |= delta::is_empty(header);
                    }
                    at = bytes::u32_in_line(header, NEXT) as usize;
                }
            }
        }
        if has_empty { self.change_each(&mut Self::drop_if_needless) } else { Ok(()) }
    }

    /// Drops a delta that was there only for marks which it has lost.
    pub(crate) fn drop_if_needless(&mut self, at: usize) -> Result<(), Broken> {
        let delta = self.delta_at(at)?;
        if !delta.is_unsaved() && !delta.has(Mark::Remesh) && delta.is_empty() {
            self.remove(at)?;
        }
        Ok(())
    }

    /// The offset of a delta that has a mark. Calls go round the deltas, so none waits for ever.
    #[inline(never)] // Its frame would lie under the tidying on the stack.
    pub(crate) fn next_marked(&mut self, mark: Mark) -> Result<Option<usize>, Broken> {
        let mut search = self.state.marks.0[mark as usize];
        if search.count == 0 {
            return Ok(None);
        }
        // Once the hints have run out every group is searched, so twice round is enough.
        let mut groups_left = 2 * GROUPS;
        loop {
            if search.bucket >= self.state.table.buckets {
                groups_left = groups_left.checked_sub(1).must()?;
                search.enter_next_group();
                continue;
            }
            let bucket = search.bucket;
            search.bucket += GROUPS;
            let found = self.deltas().chain(bucket).find(|delta| delta.has(mark));
            if let Some(Delta { at, .. }) = found {
                // The chain may have more, so its group gets another turn.
                search.groups |= 1 << (bucket % GROUPS);
                self.state.marks.0[mark as usize] = search;
                return Ok(Some(at));
            }
        }
    }
}
