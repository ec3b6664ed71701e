//! Telling the chunks outside the window where their entries are.
//!
//! A world finds such a chunk only by looking through all of them, so entries are gathered, newest
//! first, and each look serves a batch.

use super::Book;
use super::followed::Followed;
use super::frames::{Stored, address_of};
use crate::error::Invariant;
use crate::grid::Pos;
use crate::storage::log::{Bank, Port, Stop};
use crate::world::{Kept, KeptAs};

/// What looking at one entry counts for in a step's budget.
const ENTRY_COST: u32 = 24;

/// A set of chunks that may claim some that it was not given.
#[derive(Clone, Copy, Debug)]
pub(super) struct Filter([u8; 32]);

impl Filter {
    pub(super) const EMPTY: Self = Self([0; 32]);
    pub(super) const FULL: Self = Self([0xFF; 32]);

    fn place(&[x, y, z]: &Pos) -> (usize, u8) {
        let hash = x.wrapping_add(z.wrapping_mul(11)).wrapping_add(y.wrapping_mul(101)) as u8;
        (usize::from(hash >> 3), 1 << (hash & 7))
    }

    pub(super) fn insert(&mut self, chunk: &Pos) {
        let (byte, bit) = Self::place(chunk);
        self.0[byte] |= bit;
    }

    fn may_hold(&self, chunk: &Pos) -> bool {
        let (byte, bit) = Self::place(chunk);
        self.0[byte] & bit != 0
    }
}

/// Chunks with the address of their newest entry, or 0 where they are the base's again.
pub(super) struct Batch {
    found: heapless::Vec<(Pos, u32), 16>,
    filter: Filter,
}

impl Batch {
    pub(super) const fn new() -> Self {
        Self { found: heapless::Vec::new(), filter: Filter::EMPTY }
    }

    /// Starts anew, and walks back from the entry at `next` until the batch is full or `entries` are spent. What was
    /// gathered before an error is good.
    #[inline(never)]
    pub(super) fn gather(
        &mut self,
        port: &mut Port<'_>,
        bank: &Bank,
        next: &mut u32,
        entries: &mut u32,
        wants: &mut dyn FnMut(&Pos) -> bool,
    ) -> Result<(), Stop> {
        self.clear();
        port.read_behind(bank.start, bank.start + bank.len.min(*next + 32))?;
        while *next != 0 && *entries != 0 && !self.found.is_full() {
            let entry = &Stored::at(port, bank, *next);
            let entry = entry.as_ref().map_err(|stop| *stop)?;
            if wants(&entry.chunk) {
                let address = if entry.changes.len == 0 { 0 } else { address_of(bank, *next) };
                self.add(&entry.chunk, address)?;
            }
            (*next, *entries) = (entry.frame.previous, *entries - 1);
        }
        Ok(())
    }

    #[inline(never)]
    fn clear(&mut self) {
        self.found.clear();
        self.filter = Filter::EMPTY;
    }

    /// Keeps the first address that it is given for a chunk.
    #[inline(never)]
    fn add(&mut self, chunk: &Pos, address: u32) -> Result<(), Stop> {
        if self.index_of(chunk).is_none() {
            self.found.push((*chunk, address)).is_ok().must()?;
            self.filter.insert(chunk);
        }
        Ok(())
    }

    fn index_of(&self, chunk: &Pos) -> Option<usize> {
        self.filter
            .may_hold(chunk)
            .then(|| self.found.iter().position(|(found, _)| found == chunk))?
    }

    pub(super) fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// Takes a chunk out, and returns its address.
    pub(super) fn take(&mut self, chunk: &Pos) -> Option<u32> {
        let index = self.index_of(chunk)?;
        let last = self.found.pop()?;
        Some(self.found.get_mut(index).map_or(last, |place| core::mem::replace(place, last)).1)
    }

    pub(super) fn pop(&mut self) -> Option<(Pos, u32)> {
        self.found.pop()
    }

    /// Gives their addresses to the chunks that `wants` one, and returns how many those were.
    fn hand_out(&mut self, world: &mut Followed<'_>, wants: &dyn Fn(&Kept) -> bool) -> usize {
        let mut served = 0;
        world.engine.visit_outside(&mut |store, kept| {
            if let Some(address) = self.take(&kept.chunk).filter(|_| wants(kept)) {
                served += 1;
                if address == 0 { store.forget(kept) } else { store.set_address(kept, address) }
            }
            !self.is_empty()
        });
        served
    }
}

/// The old bank stays whole after a move, until no chunk has an address in it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Repointing {
    pub(super) old: Bank,
    /// The entry of the new bank to look at next.
    pub(super) next: u32,
}

/// A search for the entries of chunks that could leave RAM.
pub(super) struct Locating {
    next: u32,
    wanted: Filter,
    missing: usize,
}

impl Book {
    /// Goes on with [`Repointing`] as far as `budget` goes, and takes its cost from that.
    #[inline(never)]
    pub(super) fn repoint(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        batch: &mut Batch,
        budget: &mut u32,
    ) -> Result<(), Stop> {
        while let Some(Repointing { old, next }) = &mut self.repointing
            && *budget != 0
        {
            let bank = &self.contents.commit.as_ref().must()?.bank;
            let (allowed, window) = (budget.div_ceil(ENTRY_COST), world.window());
            let mut left = allowed;
            let gathered =
                batch.gather(port, bank, next, &mut left, &mut |chunk| !window.contains(*chunk));
            *budget = budget.saturating_sub((allowed - left).saturating_mul(ENTRY_COST));
            // Such a chunk has not been edited since before the move, so it has only one entry.
            batch.hand_out(world, &|kept| {
                kept.address != 0 && kept.address & 1 == u32::from(old.side)
            });
            gathered?;
            self.repointing.take_if(|repointing| repointing.next == 0);
        }
        Ok(())
    }

    /// Lets committed chunks leave RAM, if they take more of it than is free, or if it `is_short`.
    #[inline(never)]
    pub(super) fn locate(
        &self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        batch: &mut Batch,
        is_short: bool,
        locating: &mut Option<Locating>,
    ) -> Result<(), Stop> {
        let Some(commit) = self.commit().filter(|_| self.follows(world)) else { return Ok(()) };
        let wants = |kept: &Kept| {
            let is_committed = !kept.is_due && !self.taken.may_hold(&kept.chunk);
            is_committed && kept.kept_as == KeptAs::Slot && kept.address == 0
        };
        let Locating { next, wanted, missing } = locating.get_or_insert_with(|| {
            let (mut wanted, mut missing, mut bytes) = (Filter::EMPTY, 0, 0);
            world.engine.visit_outside(&mut |store, kept| {
                if wants(kept) {
                    wanted.insert(&kept.chunk);
                    (missing, bytes) = (missing + 1, bytes + store.blocks().kept_slot(kept).len());
                }
                true
            });
            let is_worth_it = is_short || bytes > world.engine.store.free();
            Locating {
                next: commit.state.previous,
                wanted,
                missing: if is_worth_it { missing } else { 0 },
            }
        });
        while *missing != 0 && *next != 0 {
            let gathered = batch
                .gather(port, &commit.bank, next, &mut 256, &mut |chunk| wanted.may_hold(chunk));
            *missing = missing.saturating_sub(batch.hand_out(world, &wants));
            gathered?;
        }
        Ok(())
    }
}
