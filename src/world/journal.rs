//! What a world and its journal know of each other. The world knows no address in a save.
//!
//! ```text
//!              an edit            the journal writes it             the journal commits
//!  committed ───────────► due ───────────────────────────► written ─────────────────────► committed
//! ```
//!
//! A committed chunk outside the window may leave RAM, and the journal fetches it when the window
//! comes back. A chunk that has become the base's again keeps an empty delta until it is committed.

use core::num::NonZeroU32;

use crate::error::Error;
use crate::grid::{Pos, Region};

pub(crate) struct JournalState {
    /// The journal that this world was last loaded from or saved to.
    pub(crate) token: Option<NonZeroU32>,
    /// Whether a reset or a whole load has replaced the contents since then.
    pub(crate) was_reset: bool,
    /// Whether the contents came from a save, and not from the game.
    pub(crate) is_from_save: bool,
    /// Whether committed chunks may leave RAM when room is short.
    pub(crate) may_drop: bool,
    /// Whether chunks of the window itself are missing, so that no edit may be made.
    pub(crate) is_incomplete: bool,
    /// A box around the chunks that may be only in the journal.
    pub(crate) evicted: Region,
    /// Chunks that are about to enter the window, and so must stay in RAM.
    pub(crate) expected: Region,
}

impl JournalState {
    pub(super) const NONE: Self = Self {
        token: None,
        was_reset: false,
        is_from_save: false,
        may_drop: false,
        is_incomplete: false,
        evicted: Region::EMPTY,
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

    /// Notes that a load has left the world bare. That is nothing that the game wants saved, so the
    /// journal must no longer know the world.
    pub(crate) const fn note_failed_load(&mut self) {
        if self.token.is_some() {
            self.token = Some(NonZeroU32::MAX);
        }
    }

    /// Refuses a call that needs all of these chunks.
    pub(crate) fn check_present(&self, chunks: &Region) -> Result<(), Error> {
        let evicted = self.evicted.intersection(*chunks);
        if evicted.is_empty() { Ok(()) } else { Err(Error::Evicted { chunk: evicted.min }) }
    }

    /// Refuses an edit while the window is not whole.
    #[inline]
    pub(crate) const fn check_whole(&self, chunk: Pos) -> Result<(), Error> {
        if self.is_incomplete { Err(Error::Evicted { chunk }) } else { Ok(()) }
    }
}
