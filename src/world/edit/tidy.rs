//! Taking back the bytes that edits have left unused.

use super::plan::Depth;
use super::{Engine, Work};
use crate::grid::Place;
use crate::world::store::{ANNEX, Chores, Kept, KeptAs, Refusal, Slack, Span};

/// What the annex held before a kept chunk was lent to it.
struct Lent {
    at: usize,
    annex: usize,
    loading: Option<u32>,
}

/// A walk over the chunks that may not be settled: in the window, in the annex, and kept.
struct Round {
    span: Span,
    annex: Option<usize>,
    kept_at: usize,
}

impl Round {
    fn begin(chores: &mut Chores) -> Self {
        chores.loose = Span::EMPTY;
        let span = core::mem::replace(&mut chores.unsettled, Span::EMPTY);
        Self { span, annex: Some(ANNEX), kept_at: if chores.outside { 0 } else { usize::MAX } }
    }

    /// What [`Engine::tidy`] is to take next.
    #[inline(never)]
    fn next(&mut self) -> Option<Result<usize, &mut usize>> {
        match self.span.pop().or_else(|| self.annex.take()) {
            Some(index) => Some(Ok(index)),
            None => (self.kept_at != usize::MAX).then_some(Err(&mut self.kept_at)),
        }
    }
}

impl Engine<'_> {
    /// The stage of [`Self::make_room`] that leaves caches alone.
    pub(super) const SETTLING: u8 = 1;

    /// Takes the next and costlier step to free bytes, and says whether there was one. `stage` starts at 0.
    #[cold]
    #[inline(never)]
    pub(super) fn make_room(&mut self, stage: &mut u8) -> Result<bool, Refusal> {
        let has_step = self.begin_stage(stage)?;
        if has_step && *stage > Self::SETTLING {
            self.settle_all();
        }
        Ok(has_step)
    }

    /// Does all of the next step but the settling, which needs the stack.
    #[inline(never)]
    fn begin_stage(&mut self, stage: &mut u8) -> Result<bool, Refusal> {
        let (state, chores) = (self.state(), &self.state().chores);
        let (has_copies, has_slack) =
            (state.caches() != 0 || chores.outside, !chores.unsettled.is_empty() || chores.outside);
        if !self.store.is_patient && (has_copies || has_slack) {
            self.store.state.chores.wants_bytes = true;
            return Err(Refusal::NeedsMaintenance);
        } else if *stage == 0 && has_copies {
            *stage = Self::SETTLING;
            self.store.drop_caches();
            self.make_stubs();
        } else if *stage <= Self::SETTLING && has_slack {
            *stage = Self::SETTLING + 1;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Gives every chunk its smallest form.
    #[inline(always)]
    pub(in crate::world) fn settle_all(&mut self) {
        let round = &mut Round::begin(&mut self.store.state.chores);
        while let Some(chunk) = round.next() {
            self.tidy(chunk, Depth::Deep);
        }
        self.store.state.chores.outside = false;
    }

    #[inline(never)]
    fn make_stubs(&mut self) {
        let mut at = 0;
        while let Some(kept) = &self.store.blocks().next_kept(&mut at, usize::MAX) {
            self.make_stub(kept);
        }
    }

    /// Frees the slot of a chunk that the journal has safely, and says whether it is one.
    #[inline(never)]
    fn make_stub(&mut self, kept: &Kept) -> bool {
        let is_safe = kept.address != 0 && !kept.is_due && kept.kept_as == KeptAs::Slot;
        if is_safe {
            self.store.update(kept, &Kept { kept_as: KeptAs::Stub, ..*kept });
            self.note_reform();
        }
        is_safe
    }

    /// Tidies the chunk at an index, or else the next kept one among a few blocks from an offset. Says
    /// whether there was one that needed it.
    #[inline(always)]
    pub(in crate::world) fn tidy(
        &mut self,
        chunk: Result<usize, &mut usize>,
        depth: Depth,
    ) -> bool {
        let tidied = self.with_work(
            #[inline(always)]
            |engine, work| {
                let mut lent = None;
                let is_untidy = match chunk {
                    Ok(index) => engine.take_untidy(work, index, depth),
                    Err(at) => engine.take_kept(work, at, &mut lent),
                };
                if is_untidy {
                    if let Some(tidy_records) = work.tidy_records {
                        tidy_records(engine, work, depth, lent.is_none());
                    }
                    // Over a pure base no form that is chosen is larger, so it needs no room.
                    let _ = engine.reform(work, None, depth);
                    lent.inspect(|lent| engine.give_back(lent));
                }
                Ok(is_untidy)
            },
        );
        matches!(tidied, Ok(true))
    }

    #[inline(never)]
    fn take_untidy(&self, work: &mut Work, index: usize, depth: Depth) -> bool {
        let least = if depth == Depth::Deep { Slack::Tidy } else { Slack::Loose };
        let place = match index {
            _ if !self.store.blocks().may_differ(index) || self.slot(index).slack < least => None,
            ANNEX => Place::outside(self.window().edge, self.state().chores.in_annex, ANNEX),
            index => self.window().place_at(index),
        };
        place.inspect(|place| self.take_chunk(work, place)).is_some()
    }

    #[inline(never)]
    fn take_kept(&mut self, work: &mut Work, at: &mut usize, lent: &mut Option<Lent>) -> bool {
        const BLOCKS: usize = 64;
        let Some(kept) = &self.store.blocks().next_kept(at, BLOCKS) else { return false };
        let is_untidy =
            !self.make_stub(kept) && self.store.blocks().kept_slot(kept).slack != Slack::Settled;
        let Some(place) =
            &Place::outside(self.window().edge, kept.chunk, ANNEX).filter(|_| is_untidy)
        else {
            return false;
        };
        *lent = Some(Lent {
            at: kept.at,
            annex: self.store.lend(kept),
            loading: self.store.state.chores.loading.take(),
        });
        self.take_chunk(work, place);
        true
    }

    #[inline(never)]
    fn give_back(&mut self, lent: &Lent) {
        self.store.take_back(lent.at, lent.annex);
        self.store.state.chores.loading = lent.loading;
    }

    pub(super) fn note_reform(&mut self) {
        let history = &mut self.store.state.history;
        history.reforms = history.reforms.wrapping_add(1);
    }
}
