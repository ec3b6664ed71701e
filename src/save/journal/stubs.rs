//! The first half of a load: a stub for each changed chunk outside the window.
//!
//! Entries are met newest first. A chunk that became the base's again must hide its older entries,
//! so it gets a *blank*: a stub with no address, until the walk ends. The world that was saved held
//! no blanks, so they may not fit. The walk then gives up the highest blank and all chunks above it,
//! and a further walk takes those.

use super::followed::Followed;
use super::locate::Batch;
use crate::error::Field;
use crate::grid::Pos;
use crate::storage::log::{Commit, Port, Stop};
use crate::world::{Kept, Refusal, Step};

pub(super) struct Stubbing {
    /// The entry to look at next.
    next: u32,
    /// This walk takes the chunks strictly between these two, which are both the base's again.
    above: Option<Pos>,
    below: Option<Pos>,
}

impl Stubbing {
    pub(super) const fn new(commit: &Commit) -> Self {
        Self { next: commit.state.previous, above: None, below: None }
    }

    /// Takes one batch of entries, or ends a walk.
    #[inline(never)]
    pub(super) fn advance(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        commit: &Commit,
        batch: &mut Batch,
    ) -> Result<Step, Stop> {
        if self.next == 0 {
            forget_blanks(world);
            (self.next, self.above) = (commit.state.previous, self.below.take());
            return Ok(if self.above.is_some() { Step::Pending } else { Step::Done });
        }
        let (bank, window, above) = (&commit.bank, world.window(), &self.above);
        let gathered = batch.gather(port, bank, &mut self.next, &mut { u32::MAX }, &mut |chunk| {
            !window.contains(*chunk) && above.is_none_or(|above| *chunk > above)
        });
        // A newer entry has been there.
        world.engine.visit_outside(&mut |_, kept| {
            batch.take(&kept.chunk);
            !batch.is_empty()
        });
        while let Some((chunk, address)) = &batch.pop() {
            if world.engine.place_for(chunk).is_none() {
                return Err(port.reject(Field::Position, 0, bank.start + (address >> 1)));
            }
            self.add(world, chunk, *address).map_err(|refusal| port.refuse(refusal))?;
        }
        gathered.map(|()| Step::Pending)
    }

    #[inline(always)]
    fn add(&mut self, world: &mut Followed<'_>, chunk: &Pos, address: u32) -> Result<(), Refusal> {
        while self.below.is_none_or(|below| *chunk < below) {
            match world.add_stub(chunk, address) {
                Err(Refusal::Full(_)) if self.narrow(world, chunk, address) => {}
                added => return added,
            }
        }
        Ok(())
    }

    /// Gives up the highest blank, counting the one that did not fit, and says whether there was any.
    #[inline(never)]
    fn narrow(&mut self, world: &mut Followed<'_>, chunk: &Pos, address: u32) -> bool {
        let mut highest = None::<Kept>;
        world.engine.visit_outside(&mut |_, kept| {
            if kept.address == 0 && highest.is_none_or(|highest| kept.chunk > highest.chunk) {
                highest = Some(*kept);
            }
            true
        });
        self.below = match &highest {
            Some(kept) if address != 0 || kept.chunk > *chunk => {
                world.engine.store.forget(kept);
                Some(kept.chunk)
            }
            None if address != 0 => return false,
            _ => Some(*chunk),
        };
        true
    }
}

#[inline(never)]
fn forget_blanks(world: &mut Followed<'_>) {
    world.engine.visit_outside(&mut |store, kept| {
        if kept.address == 0 {
            store.forget(kept);
        }
        true
    });
}
