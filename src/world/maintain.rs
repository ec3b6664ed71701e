//! Taking slack back in steps, so that no edit has to.

use super::edit::{Depth, Engine};
use super::store::{Bookmark, Span};

/// The directory entries that a step looks at, and the bytes that it moves.
const ENTRIES: usize = 64;
const BYTES: usize = 2048;

impl Engine<'_> {
    /// Does one step, and says whether there was one to do.
    #[inline(always)]
    pub(super) fn maintain(&mut self) -> bool {
        self.store.is_patient = false;
        let chores = &self.store.state.chores;
        let is_short = chores.wants_bytes || self.store.is_short();
        if chores.wants_bytes && !chores.cached.is_empty() {
            self.evict_some();
        } else if is_short && !chores.unsettled.is_empty() || !chores.loose.is_empty() {
            self.tidy_one(is_short && !chores.unsettled.is_empty());
        } else if is_short && chores.outside {
            self.settle_one_outside();
        } else {
            return self.pack_some();
        }
        true
    }

    #[inline(never)]
    fn evict_some(&mut self) {
        for _ in 0..ENTRIES {
            let Some(index) = self.store.state.chores.cached.pop() else { break };
            self.store.drop_cache(index);
        }
    }

    #[inline(never)]
    fn tidy_one(&mut self, is_deep: bool) {
        for _ in 0..ENTRIES {
            let chores = &mut self.store.state.chores;
            let (span, depth): (&mut Span, _) = if is_deep {
                (&mut chores.unsettled, Depth::Deep)
            } else {
                (&mut chores.loose, Depth::Shallow)
            };
            if span.pop().is_none_or(|index| self.tidy(Ok(index), depth)) {
                break;
            }
        }
    }

    #[inline(never)]
    fn settle_one_outside(&mut self) {
        let mut at = self.state().bookmark(Bookmark::Maintenance);
        self.tidy(Err(&mut at), Depth::Deep);
        self.store.state.chores.outside = at != usize::MAX;
        self.store.state.set_bookmark(Bookmark::Maintenance, if at == usize::MAX { 0 } else { at });
    }

    #[inline(never)]
    fn pack_some(&mut self) -> bool {
        let chores = &self.store.state.chores;
        let is_wanted = (chores.wants_bytes || chores.wants_packing) && !self.state().is_packed();
        if is_wanted || self.store.has_holes(1) {
            self.store.sweep(BYTES);
            return true;
        }
        let chores = &mut self.store.state.chores;
        (chores.wants_bytes, chores.wants_packing) = (false, false);
        false
    }

    /// Does all of it at once, caches included.
    #[inline(always)]
    pub(super) fn compact(&mut self) {
        self.store.drop_caches();
        self.settle_all();
        self.store.shrink();
    }
}
