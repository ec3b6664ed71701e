//! Finding room: at once for an edit that needs it, or in steps for idle frames.

use super::rewrite::{Plan, Unchanged};
use crate::error::Invariant;
use crate::world::refusal::Refusal;
use crate::world::store::{Mark, Store};

impl Store<'_> {
    /// Makes a write that changes nothing if it fails, and tries it again while room can be found.
    pub(super) fn with_room<T>(
        &mut self,
        write: impl Fn(&mut Self) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        loop {
            match write(self) {
                Err(Refusal::Full(needed)) => self.make_room(needed)?,
                written => return written,
            }
        }
    }

    /// Works until a write that `needed` this much should fit. It fails if there is nothing to do.
    fn make_room(&mut self, needed: usize) -> Result<(), Refusal> {
        if !self.may_stall {
            self.state.upkeep.is_wanted = true;
            return Err(Refusal::NeedsMaintenance);
        }
        let goal = self.state.in_use().saturating_sub(needed.saturating_sub(self.state.capacity()));
        let mut outcome = Err(Refusal::Full(needed));
        while self.state.in_use() > goal && self.find_room()? {
            outcome = Ok(());
        }
        outcome
    }

    /// Does one step, and says whether there was one to do.
    fn find_room(&mut self) -> Result<bool, Refusal> {
        // Dropping what a journal has costs less than tidying, and marks should be the last to go.
        let drops_first = self.state.journal.may_drop || !self.can_tidy();
        Ok(drops_first && self.drop_some()? || self.tidy_next()?)
    }

    /// Gives one untidy delta its smallest layout, and says whether there was one.
    fn tidy_next(&mut self) -> Result<bool, Refusal> {
        if !self.can_tidy() {
            return Ok(false);
        }
        let at = self.next_marked(Mark::Untidy)?.must()?;
        self.tidy(at).map(|()| true)
    }

    /// A delta is tidied through the reserve, which marks or a load may have borrowed.
    fn can_tidy(&self) -> bool {
        self.state.marked(Mark::Untidy) != 0 && self.state.unused() >= self.state.reserve()
    }

    #[inline(never)] // Its plan would lie under the edit that it makes room for.
    pub(super) fn tidy(&mut self, at: usize) -> Result<(), Refusal> {
        self.change_marks(at, 0, Mark::Untidy.flag())?;
        let delta = self.delta_at(at)?;
        // A sweep could drop such a delta while its draft is being placed.
        if self.state.may_drop(&delta) {
            return Ok(());
        }
        let world = &self.deltas();
        let plan = &mut Plan::new(world, delta.chunk());
        plan.replace_cells(world, &Unchanged)?;
        if Some(plan.header.delta_len()) < plan.old_len {
            self.rewrite(plan)?;
            self.state.upkeep.begin_again();
        }
        Ok(())
    }

    /// Does one step of the work for idle frames, and says whether there was one to do.
    pub(crate) fn maintain(&mut self) -> Result<bool, Refusal> {
        let has_worked =
            if self.state.upkeep.is_wanted { self.find_room()? } else { self.tidy_next()? };
        if has_worked || self.close_holes()? {
            return Ok(true);
        }
        self.state.upkeep.is_wanted = false;
        self.state.upkeep.is_done = true;
        Ok(false)
    }

    pub(crate) fn compact(&mut self) -> Result<(), Refusal> {
        while self.tidy_next()? {}
        Ok(self.close_all_holes()?)
    }
}
