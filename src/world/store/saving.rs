//! The marks that say what is still to be saved, and dropping the chunks that a journal has.

use super::{Mark, Store};
use crate::error::Broken;
use crate::grid::{Pos, Region};

impl Store<'_> {
    /// Drops every committed chunk outside a box, even in the window.
    pub(crate) fn drop_committed(&mut self, keep: &Region) -> Result<(), Broken> {
        self.change_each(&mut |store, at| {
            let delta = store.delta_at(at)?;
            let stays = delta.is_unsaved() || keep.contains(delta.chunk());
            if stays { Ok(()) } else { store.evict(at) }
        })?;
        self.state.upkeep.begin_again();
        Ok(())
    }

    /// A chunk that is due. Calls go round them.
    pub(crate) fn next_due(&mut self) -> Result<Option<Pos>, Broken> {
        let Some(at) = self.next_marked(Mark::Due)? else { return Ok(None) };
        Ok(Some(self.delta_at(at)?.chunk()))
    }

    pub(crate) fn mark_written(&mut self, chunk: Pos) -> Result<(), Broken> {
        match self.deltas().find(chunk).filter(|delta| delta.has(Mark::Due)) {
            Some(delta) => self.change_marks(delta.at, Mark::Written.flag(), Mark::Due.flag()),
            None => Ok(()),
        }
    }

    /// Takes one of the two unsaved marks off every delta that has it.
    pub(crate) fn mark_saved(&mut self, mark: Mark) -> Result<(), Broken> {
        self.unmark_all(mark)?;
        self.state.unsaved = Region::EMPTY;
        self.state.upkeep.begin_again();
        Ok(())
    }

    /// For a journal that has lost what it wrote since its last commit.
    pub(crate) fn make_written_due(&mut self) -> Result<(), Broken> {
        while let Some(at) = self.next_marked(Mark::Written)? {
            self.change_marks(at, Mark::Due.flag(), Mark::Written.flag())?;
        }
        Ok(())
    }

    /// For a journal that starts from nothing.
    pub(crate) fn make_all_due(&mut self) -> Result<(), Broken> {
        self.change_each(&mut |store, at| {
            let delta = store.delta_at(at)?;
            if delta.is_empty() && !delta.is_unsaved() {
                return Ok(());
            }
            store.change_marks(at, Mark::Due.flag(), Mark::Written.flag())
        })
    }
}
