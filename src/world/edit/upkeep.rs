//! Finding room: at once for an edit that needs it, or in steps for idle frames.

use super::rewrite::{Change, NewCells};
use crate::error::{Error, Invariant};
use crate::grid::Crop;
use crate::palette::Row;
use crate::world::patch::Patch;
use crate::world::store::{Mark, Patience, Slots, Store};

/// The cells that a slot has now.
pub(super) struct Same;

impl NewCells for Same {
    fn crop(&self, old: &Patch<'_>) -> Crop {
        old.crop()
    }

    fn read(
        &self,
        _: &Slots<'_>,
        old: &Patch<'_>,
        line: [u8; 2],
        row: &mut Row,
    ) -> Result<u32, Error> {
        Ok(old.read_row(line, row))
    }
}

impl Store<'_> {
    /// Makes a write that changes nothing if it fails, and tries it again while room can be found.
    pub(crate) fn with_room(
        &mut self,
        write: &mut dyn FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        loop {
            let needed = match write(self) {
                Err(Error::Full { needed }) => needed,
                written => return written,
            };
            if self.patience == Patience::Hurries {
                self.state.upkeep.is_wanted = true;
                return Err(Error::NeedsMaintenance);
            }
            if !self.make_room(needed)? {
                return Err(Error::Full { needed });
            }
        }
    }

    /// Works until a write that `needed` this much should fit, and says whether anything was gained.
    pub(super) fn make_room(&mut self, needed: usize) -> Result<bool, Error> {
        let in_use = |store: &Self| store.state.taken() + store.state.reserve();
        let (before, lack) = (in_use(self), needed.saturating_sub(self.state.capacity()));
        let mut has_worked = false;
        while before.saturating_sub(in_use(self)) < lack && self.find_room()? {
            has_worked = true;
        }
        Ok(has_worked)
    }

    /// Does one step, and says whether there was one to do.
    fn find_room(&mut self) -> Result<bool, Error> {
        // Dropping what a journal has costs less than tidying, and marks should be the last to go.
        let presses_first = self.state.link.may_drop || !self.can_tidy();
        if presses_first && self.state.upkeep.has_laps() {
            self.press()?;
            return Ok(true);
        }
        self.tidy_next()
    }

    /// Gives one loose slot its smallest layout, and says whether there was one.
    fn tidy_next(&mut self) -> Result<bool, Error> {
        if !self.can_tidy() {
            return Ok(false);
        }
        let at = self.next_marked(Mark::Loose)?.must()?;
        self.tidy(at).map(|()| true)
    }

    /// A slot is tidied through the reserve, which marks or a load may have borrowed.
    fn can_tidy(&self) -> bool {
        self.state.marked(Mark::Loose) != 0 && self.state.unused() >= self.state.reserve()
    }

    pub(super) fn tidy(&mut self, at: usize) -> Result<(), Error> {
        self.change_marks(at, 0, Mark::Loose.flag())?;
        let slot = self.slot_at(at)?;
        // The rover could drop such a slot while its draft is being placed.
        if self.state.may_drop(&slot) {
            return Ok(());
        }
        let change = &Change { chunk: slot.chunk(), cells: Some(&Same), records: None };
        let plan = &change.plan(&self.slots())?;
        if Some(plan.sizes.len()) >= plan.old_len {
            return Ok(());
        }
        self.rewrite(change, plan)?;
        self.state.upkeep.begin_again();
        Ok(())
    }

    /// Does one step of the work for idle frames, and says whether there was one to do.
    pub(in crate::world) fn maintain(&mut self) -> Result<bool, Error> {
        let has_worked =
            if self.state.upkeep.is_wanted { self.find_room()? } else { self.tidy_next()? };
        if has_worked || self.close_holes()? {
            return Ok(true);
        }
        self.state.upkeep.is_wanted = false;
        self.state.upkeep.is_done = true;
        Ok(false)
    }

    pub(in crate::world) fn compact(&mut self) -> Result<(), Error> {
        while self.tidy_next()? {}
        Ok(self.pack()?)
    }
}
