//! Taking back the bytes that edits have left unused.

use super::Engine;
use super::plan::Depth;
use crate::grid::Place;
use crate::world::store::{ANNEX, Kept, KeptAs, Refusal, Slack, Span};

impl Engine<'_> {
    /// Takes the next and costlier step to free bytes, and says whether there was one. `stage` starts at 0.
    #[cold]
    #[inline(never)]
    pub(super) fn make_room(&mut self, stage: &mut u8) -> Result<bool, Refusal> {
        let (state, chores) = (self.state(), &self.state().chores);
        let (has_copies, has_slack) =
            (state.caches() != 0 || chores.outside, !chores.unsettled.is_empty() || chores.outside);
        if !self.store.is_patient && (has_copies || has_slack) {
            self.store.state.chores.wants_bytes = true;
            return Err(Refusal::NeedsMaintenance);
        } else if *stage == 0 && has_copies {
            *stage = 1;
            self.store.drop_caches();
            self.visit_kept(|engine, kept| _ = engine.make_stub(kept));
        } else if *stage <= 1 && has_slack {
            *stage = 2;
            self.settle_all();
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Gives every chunk its smallest form.
    #[inline(always)]
    pub(in crate::world) fn settle_all(&mut self) {
        let chores = &mut self.store.state.chores;
        let mut span = core::mem::replace(&mut chores.unsettled, Span::EMPTY);
        chores.loose = Span::EMPTY;
        let mut annex = Some(ANNEX);
        while let Some(index) = span.pop().or_else(|| annex.take()) {
            self.tidy_at(index, Depth::Deep);
        }
        self.visit_kept(Self::settle_kept);
        self.store.state.chores.outside = false;
    }

    #[inline(always)]
    fn visit_kept(&mut self, visit: fn(&mut Self, &Kept)) {
        let mut at = 0;
        while self.state().chores.outside
            && let Some(kept) = &self.store.blocks().next_kept(&mut at, usize::MAX)
        {
            visit(self, kept);
        }
    }

    /// Frees the slot of a chunk that the journal has safely, and says whether it is one.
    pub(in crate::world) fn make_stub(&mut self, kept: &Kept) -> bool {
        let is_safe = kept.address != 0 && !kept.is_due && kept.kept_as == KeptAs::Slot;
        if is_safe {
            self.store.update(kept, &Kept { kept_as: KeptAs::Stub, ..*kept });
            self.note_reform();
        }
        is_safe
    }

    #[inline(never)]
    pub(in crate::world) fn settle_kept(&mut self, kept: &Kept) {
        if let (Some(place), true) = (
            &Place::outside(self.window().edge, kept.chunk, ANNEX),
            self.store.blocks().kept_slot(kept).slack != Slack::Settled,
        ) {
            let (annex, loading) = (self.store.lend(kept), self.store.state.chores.loading.take());
            self.tidy(place, Depth::Deep, false);
            self.store.take_back(kept, annex);
            self.store.state.chores.loading = loading;
        }
    }

    /// Tidies a chunk of the window or the one in the annex, and says whether it needed that.
    #[inline(always)]
    pub(in crate::world) fn tidy_at(&mut self, index: usize, depth: Depth) -> bool {
        let Some(place) = &self.untidy_place(index, depth) else { return false };
        self.tidy(place, depth, true);
        true
    }

    #[inline(never)]
    fn untidy_place(&self, index: usize, depth: Depth) -> Option<Place> {
        let least = if depth == Depth::Deep { Slack::Tidy } else { Slack::Loose };
        let is_untidy = self.store.blocks().may_differ(index) && self.slot(index).slack >= least;
        match is_untidy.then_some(index)? {
            ANNEX => Place::outside(self.window().edge, self.state().chores.in_annex, ANNEX),
            index => self.window().place_at(index),
        }
    }

    #[inline(always)]
    fn tidy(&mut self, place: &Place, depth: Depth, may_grow: bool) {
        if self.state().chores.loading != Some(place.index as u32) {
            self.tidy_records(place, depth, may_grow);
        }
        // Over a pure base no form that is chosen is larger, so it needs no room.
        let _ = self.reform(place, None, depth);
    }

    pub(super) fn note_reform(&mut self) {
        let history = &mut self.store.state.history;
        history.reforms = history.reforms.wrapping_add(1);
    }
}
