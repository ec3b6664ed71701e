//! Edits of many cells: every chunk is measured before any is changed.

use super::plan::{Depth, Plan};
use super::{Changed, Engine};
use crate::bits::Crc32;
use crate::grid::{Place, Walk};
use crate::world::read::{Mode, Preview, Recipe, Style};
use crate::world::store::Refusal;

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
        if recipe.has_records() {
            self.tidy_all_records(walk, depth);
        }
        Ok(())
    }

    /// Reserves the most that is in use at once while each chunk is built beside its old self.
    #[inline(never)]
    fn reserve_peak(
        &mut self,
        walk: &Walk,
        recipe: &dyn Recipe,
        depth: Depth,
    ) -> Result<(), Refusal> {
        let (before, mut step) = (self.state().used(), [0; 3]);
        let (mut used, mut peak) = (before, before);
        while let Some(place) = &walk.next(self.window(), &mut step) {
            if self.is_changed_by(place, recipe) {
                let (old, new) = self.lengths(place, recipe, depth);
                used = used.saturating_add(new);
                peak = peak.max(if recipe.style() == Style::Whole { used - old } else { used });
                used -= old;
            }
        }
        if recipe.has_failed() {
            Err(Refusal::Source)
        } else {
            Ok(self.store.reserve(peak - before)?)
        }
    }

    /// The bytes of a chunk's slot before a recipe and after it.
    #[inline(always)]
    fn lengths(&self, place: &Place, recipe: &dyn Recipe, depth: Depth) -> (usize, usize) {
        let plan = &mut Plan::new(self.slot(place.index));
        let old = plan.slot.len();
        self.reader().plan(plan, place, recipe, depth);
        (old, plan.slot.len())
    }

    #[inline(always)]
    fn is_changed_by(&self, place: &Place, recipe: &dyn Recipe) -> bool {
        self.changes_cells(place, recipe) || self.reader().changes_records(place, recipe)
    }

    #[inline(never)]
    fn changes_cells(&self, place: &Place, recipe: &dyn Recipe) -> bool {
        Preview::new(&self.reader(), place, &self.slot(place.index), recipe, Mode::Solid)
            .changes_cells()
    }

    #[inline(never)]
    fn build_all(&mut self, walk: &Walk, recipe: &dyn Recipe, depth: Depth) -> Result<(), Refusal> {
        let mut step = [0; 3];
        while let Some(place) = &walk.next(self.window(), &mut step) {
            let changes_cells = self.changes_cells(place, recipe);
            if changes_cells || self.reader().changes_records(place, recipe) {
                self.rebuild(place, recipe, depth)?;
                self.commit_chunk(place, Some(recipe).filter(|_| changes_cells));
            }
        }
        if recipe.has_failed() { Err(Refusal::Source) } else { Ok(()) }
    }

    #[inline(always)]
    pub(super) fn rebuild(
        &mut self,
        place: &Place,
        recipe: &dyn Recipe,
        depth: Depth,
    ) -> Result<(), Refusal> {
        let plan = &mut Plan::new(self.slot(place.index));
        self.reader().plan(plan, place, recipe, depth);
        self.build(plan, place, recipe)
    }

    #[inline(never)]
    fn commit_chunk(&mut self, place: &Place, writer: Option<&dyn Recipe>) {
        let cells = writer.map(|recipe| recipe.region().intersection(place.cells));
        self.commit(
            place.index,
            &cells.as_ref().map_or(Changed::Nothing, Changed::Some),
            self.digest_of(place.index),
        );
    }

    /// Counts a chunk that was replaced in some other way as edited.
    #[inline(never)]
    pub(crate) fn commit_whole(&mut self, place: &Place) {
        self.commit(place.index, &Changed::Some(&place.cells), self.digest_of(place.index));
    }

    /// A hash of a chunk's slot.
    #[inline(never)]
    pub(super) fn digest_of(&self, index: usize) -> u32 {
        let (slot, blocks, mut crc) = (&self.slot(index), self.store.blocks(), Crc32::NEW);
        let crop = slot.packing.crop;
        let form =
            [slot.hides_base.into(), slot.hides_records.into(), slot.packing.has_gaps.into()];
        crc.update([form, crop.min, crop.size].as_flattened());
        crc.update(crate::bits::bytes::part(blocks.patch(slot).bytes, 0, slot.packing.len()));
        crc.update(blocks.record_list(slot));
        crc.value()
    }

    /// A chunk is built with all its records, since that needs no comparison of keys.
    #[inline(never)]
    fn tidy_all_records(&mut self, walk: &Walk, depth: Depth) {
        let mut step = [0; 3];
        while let Some(place) = &walk.next(self.window(), &mut step) {
            self.tidy_records(place, depth, true);
        }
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
