//! Finding room: at once for an edit that needs it, or in steps for idle frames.

use super::rewrite::{NewCells, Plan};
use crate::error::Invariant;
use crate::grid::Crop;
use crate::palette::Row;
use crate::world::patch::Patch;
use crate::world::refusal::Refusal;
use crate::world::store::{Deltas, Mark, Patience, Store};

/// The cells that a delta has now.
pub(super) struct Same;

impl NewCells for Same {
    fn crop(&self, old: &Patch<'_>) -> Crop {
        old.crop()
    }

    fn read(&self, _: &Deltas<'_>, old: &Patch<'_>, line: [u8; 2], row: &mut Row) -> u32 {
        old.read_row(line, 0, row)
    }
}

impl Store<'_> {
    /// Makes a write that changes nothing if it fails, and tries it again while room can be found.
    pub(super) fn with_room<T>(
        &mut self,
        write: &dyn Fn(&mut Self) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        loop {
            match write(self) {
                Err(Refusal::Full(needed)) => self.make_room(needed)?,
                written => return written,
            }
        }
    }

    /// Works until a write that `needed` this much should fit. It fails if there is nothing to do.
    #[inline(never)] // Its frame would lie under every write on the stack.
    fn make_room(&mut self, needed: usize) -> Result<(), Refusal> {
        if self.patience == Patience::Hurries {
            self.state.upkeep.is_wanted = true;
            return Err(Refusal::NeedsMaintenance);
        }
        let in_use = |store: &Self| store.state.taken() + store.state.reserve();
        let goal = in_use(self).saturating_sub(needed.saturating_sub(self.state.capacity()));
        let mut outcome = Err(Refusal::Full(needed));
        while in_use(self) > goal && self.find_room()? {
            outcome = Ok(());
        }
        outcome
    }

    /// Does one step, and says whether there was one to do.
    fn find_room(&mut self) -> Result<bool, Refusal> {
        // Dropping what a journal has costs less than tidying, and marks should be the last to go.
        let presses_first = self.state.link.may_drop || !self.can_tidy();
        if presses_first && self.state.upkeep.has_laps() {
            self.press()?;
            return Ok(true);
        }
        self.tidy_next()
    }

    /// Gives one loose delta its smallest layout, and says whether there was one.
    fn tidy_next(&mut self) -> Result<bool, Refusal> {
        if !self.can_tidy() {
            return Ok(false);
        }
        let at = self.next_marked(Mark::Loose)?.must()?;
        self.tidy(at).map(|()| true)
    }

    /// A delta is tidied through the reserve, which marks or a load may have borrowed.
    fn can_tidy(&self) -> bool {
        self.state.marked(Mark::Loose) != 0 && self.state.unused() >= self.state.reserve()
    }

    #[inline(never)] // Its plan would lie under the edit that it makes room for.
    pub(super) fn tidy(&mut self, at: usize) -> Result<(), Refusal> {
        self.change_marks(at, 0, Mark::Loose.flag())?;
        let delta = self.delta_at(at)?;
        // The rover could drop such a delta while its draft is being placed.
        if self.state.may_drop(&delta) {
            return Ok(());
        }
        let plan = &mut Plan::new(&self.deltas(), delta.chunk());
        plan.replace_cells(&self.deltas(), &Same)?;
        if Some(plan.sizes.len()) >= plan.old_len {
            return Ok(());
        }
        self.rewrite(plan)?;
        self.state.upkeep.begin_again();
        Ok(())
    }

    /// Does one step of the work for idle frames, and says whether there was one to do.
    pub(in crate::world) fn maintain(&mut self) -> Result<bool, Refusal> {
        let has_worked =
            if self.state.upkeep.is_wanted { self.find_room()? } else { self.tidy_next()? };
        if has_worked || self.close_holes()? {
            return Ok(true);
        }
        self.state.upkeep.is_wanted = false;
        self.state.upkeep.is_done = true;
        Ok(false)
    }

    pub(in crate::world) fn compact(&mut self) -> Result<(), Refusal> {
        while self.tidy_next()? {}
        Ok(self.pack()?)
    }
}
