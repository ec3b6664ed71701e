//! Edits of many cells: every chunk is measured before any is changed.

use super::plan::Depth;
use super::{Changed, Engine, Work};
use crate::bits::bytes;
use crate::grid::{Place, Walk};
use crate::palette::Packing;
use crate::world::read::{Mode, Preview, Recipe, Style};
use crate::world::store::{History, Refusal, Slot};

impl Engine<'_> {
    /// Applies a recipe to the chunks of a walk, but for those that it would leave as they are.
    #[inline(always)]
    pub(in crate::world) fn bulk(
        &mut self,
        walk: &Walk,
        recipe: &dyn Recipe,
    ) -> Result<(), Refusal> {
        let (mut depth, mut stage) = (Depth::Bulk, 0);
        loop {
            match self.reserve_peak(walk, recipe, depth) {
                Err(Refusal::Full(_)) if self.make_room(&mut stage)? => {}
                Err(Refusal::Full(_)) if depth == Depth::Bulk => depth = Depth::Deep,
                result => break result?,
            }
        }
        self.build_all(walk, recipe, depth)?;
        if recipe.has_records() { self.tidy_all_records(walk, depth) } else { Ok(()) }
    }

    /// Takes the walk's next chunk, and says whether there is one.
    #[inline(never)]
    fn take_next(&self, work: &mut Work, walk: &Walk, step: &mut [u32; 3]) -> bool {
        walk.next(self.window(), step).inspect(|place| self.take_chunk(work, place)).is_some()
    }

    /// Reserves the most that is in use at once while each chunk is built beside its old self.
    #[inline(never)]
    fn reserve_peak(
        &mut self,
        walk: &Walk,
        recipe: &dyn Recipe,
        depth: Depth,
    ) -> Result<(), Refusal> {
        self.with_work(|engine, work| {
            let (mut bytes, mut step) = ([engine.state().used(); 2], [0; 3]);
            while engine.take_next(work, walk, &mut step) {
                if engine.compare_records(work, recipe) || engine.changes_cells(work, recipe) {
                    engine.plan_compared(work, recipe, depth);
                    engine.count_planned(work, recipe, &mut bytes);
                }
            }
            Ok(engine.store.reserve(bytes[1] - engine.state().used())?)
        })
    }

    #[inline(never)]
    fn count_planned(&self, work: &Work, recipe: &dyn Recipe, [used, peak]: &mut [usize; 2]) {
        let (old, both) =
            (self.slot_len(work.place.index), used.saturating_add(work.plan.slot.len()));
        *used = both - old;
        *peak = (*peak).max(if recipe.style() == Style::Whole { *used } else { both });
    }

    #[inline(never)]
    fn changes_cells(&self, Work { place, old, room, .. }: &mut Work, recipe: &dyn Recipe) -> bool {
        Preview::new(&self.reader(), place, old, recipe, Mode::Solid).changes_cells(room.survey())
    }

    #[inline(never)]
    fn build_all(&mut self, walk: &Walk, recipe: &dyn Recipe, depth: Depth) -> Result<(), Refusal> {
        self.with_work(|engine, work| {
            let mut step = [0; 3];
            while engine.take_next(work, walk, &mut step) {
                let changes_cells = engine.changes_cells(work, recipe);
                if engine.compare_records(work, recipe) || changes_cells {
                    engine.plan_compared(work, recipe, depth);
                    engine.build(work, recipe)?;
                    engine.commit_chunk(work, recipe, changes_cells);
                }
            }
            Ok(())
        })
    }

    #[inline(never)]
    fn commit_chunk(
        &mut self,
        Work { place, .. }: &Work,
        recipe: &dyn Recipe,
        changes_cells: bool,
    ) {
        let cells = changes_cells.then(|| recipe.region().intersection(place.cells));
        self.commit(
            place.index,
            &cells.as_ref().map_or(Changed::Nothing, Changed::Some),
            self.digest_of(&self.slot(place.index)),
        );
    }

    /// Counts a chunk that was replaced in some other way as edited.
    #[inline(never)]
    pub(crate) fn commit_whole(&mut self, place: &Place) {
        self.commit(
            place.index,
            &Changed::Some(&place.cells),
            self.digest_of(&self.slot(place.index)),
        );
    }

    /// A hash of a chunk's slot.
    #[inline(never)]
    pub(super) fn digest_of(&self, slot: &Slot) -> u32 {
        let (blocks, Packing { crop, has_gaps, .. }) = (self.store.blocks(), slot.packing);
        let mut history = History { edits: 0, digest: 0, reforms: 0 };
        for (flag, [x, y, z]) in [(slot.hides_base, crop.min), (slot.hides_records, crop.size)] {
            history.hash(u32::from_le_bytes([
                x,
                y,
                z,
                1 | u8::from(flag) << 1 | u8::from(has_gaps) << 2,
            ]));
        }
        for part in
            [bytes::part(blocks.patch(slot).bytes, 0, slot.packing.len()), blocks.record_list(slot)]
        {
            part.iter().for_each(|&byte| history.hash(byte.into()));
        }
        history.digest
    }

    /// A chunk is built with all its records, since that needs no comparison of keys.
    #[inline(never)]
    fn tidy_all_records(&mut self, walk: &Walk, depth: Depth) -> Result<(), Refusal> {
        self.with_work(|engine, work| {
            let mut step = [0; 3];
            while engine.take_next(work, walk, &mut step) {
                engine.tidy_records(work, depth, true);
            }
            Ok(())
        })
    }

    /// Makes a chunk the base's again.
    #[inline(never)]
    pub(in crate::world) fn revert(&mut self, place: &Place) {
        let is_changed = self.reader().is_changed(place, &self.slot(place.index));
        self.store.drop_cache(place.index);
        self.store.drop_slot(place.index);
        if is_changed { self.commit_whole(place) } else { self.note_reform() }
    }
}
