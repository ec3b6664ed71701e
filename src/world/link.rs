//! What a world and its journal know of each other. The world knows no address in a save.
//!
//! ```text
//!              an edit            the journal writes it             the journal commits
//!  committed ───────────► due ───────────────────────────► written ─────────────────────► committed
//! ```
//!
//! A committed chunk outside the window may leave RAM, and the journal fetches it when the window
//! comes back. A chunk that has become the base's again keeps an empty slot until it is committed.

use core::num::NonZeroU32;

use super::store::{Mark, Store};
use crate::error::{Broken, Error};
use crate::grid::{Pos, Region};

pub(crate) struct Link {
    /// The journal that this world was last loaded from or saved to.
    pub(crate) token: Option<NonZeroU32>,
    /// Whether a reset or a whole load has replaced the contents since then.
    pub(crate) was_reset: bool,
    /// Whether the contents came from a save, and not from the game.
    pub(crate) is_from_save: bool,
    /// Whether committed chunks may leave RAM when room is short.
    pub(crate) may_drop: bool,
    /// Whether chunks of the window itself are missing, so that no edit may be made.
    pub(crate) has_holes: bool,
    /// A box around the chunks that may be only in the journal.
    pub(crate) absent: Region,
    /// Chunks that are about to enter the window, and so must stay in RAM.
    pub(crate) expected: Region,
}

impl Link {
    pub(super) const NONE: Self = Self {
        token: None,
        was_reset: false,
        is_from_save: false,
        may_drop: false,
        has_holes: false,
        absent: Region::EMPTY,
        expected: Region::EMPTY,
    };

    /// Whether a journal counts on the marks to tell it of every change.
    pub(crate) const fn is_followed(&self) -> bool {
        self.token.is_some() && !self.was_reset
    }

    /// Notes that the world's contents were replaced.
    pub(crate) const fn note_reset(&mut self) {
        *self = Self { token: self.token, was_reset: true, ..Self::NONE };
    }

    /// Refuses a call that needs all of these chunks.
    pub(crate) fn check_present(&self, chunks: &Region) -> Result<(), Error> {
        let absent = self.absent.intersection(*chunks);
        if absent.is_empty() { Ok(()) } else { Err(Error::Evicted { chunk: absent.min }) }
    }

    /// Refuses an edit while the window is not whole.
    #[inline]
    pub(crate) const fn check_whole(&self, chunk: Pos) -> Result<(), Error> {
        if self.has_holes { Err(Error::Evicted { chunk }) } else { Ok(()) }
    }
}

impl Store<'_> {
    /// Drops a committed slot.
    pub(super) fn drop_to_journal(&mut self, at: usize, chunk: Pos) -> Result<(), Broken> {
        self.state.link.absent = self.state.link.absent.union(Region::at(chunk));
        self.remove(at)
    }

    /// Drops every committed chunk outside a box, even in the window.
    pub(crate) fn drop_committed(&mut self, keep: &Region) -> Result<(), Broken> {
        self.change_each(&mut |store, at| {
            let slot = store.slot_at(at)?;
            let chunk = slot.chunk();
            if slot.is_unsaved() || keep.contains(chunk) {
                return Ok(());
            }
            if slot.has(Mark::Remesh) {
                store.forget_mesh(chunk);
            }
            store.drop_to_journal(at, chunk)
        })?;
        self.state.upkeep.begin_again();
        Ok(())
    }

    /// A chunk that is due. Calls go round them.
    pub(crate) fn next_due(&mut self) -> Result<Option<Pos>, Broken> {
        let Some(at) = self.next_marked(Mark::Due)? else { return Ok(None) };
        Ok(Some(self.slot_at(at)?.chunk()))
    }

    pub(crate) fn mark_written(&mut self, chunk: Pos) -> Result<(), Broken> {
        match self.slots().find(chunk).filter(|slot| slot.has(Mark::Due)).map(|slot| slot.at) {
            Some(at) => self.change_marks(at, Mark::Written.flag(), Mark::Due.flag()),
            None => Ok(()),
        }
    }

    /// Takes one of the two unsaved marks off every slot that has it.
    pub(crate) fn mark_saved(&mut self, mark: Mark) -> Result<(), Broken> {
        while let Some(at) = self.next_marked(mark)? {
            self.unmark(at, mark)?;
        }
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
            let slot = store.slot_at(at)?;
            if slot.sizes().is_empty() && !slot.is_unsaved() {
                return Ok(());
            }
            store.change_marks(at, Mark::Due.flag(), Mark::Written.flag())
        })
    }
}
