//! Measuring a chunk as it will be, choosing its form, and building it beside its old self.

use super::{Engine, Work};
use crate::bits::bytes;
use crate::error::Broken;
use crate::grid::{Crop, Place};
use crate::palette::{Packing, Survey};
use crate::world::base::Matcher;
use crate::world::read::{Mode, Preview, Reader, Recipe, Style};
use crate::world::store::{Refusal, Slack, Slot};

/// How much of the base may be read to find a smaller form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::world) enum Depth {
    /// Only under the cells that are written.
    Shallow,
    /// Also the rest of a chunk that is or would be whole.
    Bulk,
    /// All that can help.
    Deep,
}

/// The slot that a chunk is to have.
pub(super) struct Plan {
    pub(super) slot: Slot,
    pub(super) mode: Mode,
    /// The box around its stored cells, also if it is a list.
    pub(super) crop: Crop,
    /// Whether its records are the recipe's, and not a copy of the old slot's.
    pub(super) has_new_records: bool,
}

impl Plan {
    pub(super) const fn new(slot: Slot) -> Self {
        Self { slot, mode: Mode::Kept, crop: Crop::EMPTY, has_new_records: false }
    }
}

impl Reader<'_> {
    #[inline(never)]
    pub(super) fn base_has_records(&self, place: &Place) -> bool {
        self.base.next_record(place, &mut 0).is_some()
    }
}

/// The search for a chunk's smallest form.
struct Choice {
    /// The bytes of the smallest so far.
    least: usize,
    /// A bit for each mode that is still worth a survey.
    modes: u8,
    hides_records: bool,
    depth: Depth,
}

impl Choice {
    #[inline(never)]
    fn new(preview: &Preview<'_>, recipe: &dyn Recipe, plan: &Plan, depth: Depth) -> Self {
        let modes = modes(preview, recipe.style(), depth);
        Self { least: usize::MAX, modes, hides_records: plan.slot.hides_records, depth }
    }

    /// Turns the preview and the survey to the next mode. After the last, it completes the plan and
    /// says false.
    #[inline(never)]
    fn begin_survey(
        &mut self,
        preview: &mut Preview<'_>,
        plan: &mut Plan,
        survey: &mut Survey,
    ) -> bool {
        if let Some(&mode) = Mode::OF_SLOTS.iter().find(|&&mode| self.modes >> mode as u8 & 1 == 1)
        {
            (preview.lens.mode, self.modes) = (mode, self.modes & (self.modes - 1));
            survey.begin_values(preview.extent());
            return true;
        }
        let is_plain =
            preview.lens.base_is_air && !plan.slot.hides_base && !plan.slot.hides_records;
        let is_settled = self.depth == Depth::Deep && !plan.has_new_records
            || is_plain && plan.slot.records_len == 0;
        (plan.slot.at, plan.slot.slack) =
            (0, if is_settled { Slack::Settled } else { Slack::Tidy });
        false
    }

    /// Takes the form that was surveyed if it is the smallest so far.
    #[inline(never)]
    fn consider(
        &mut self,
        world: &Reader<'_>,
        plan: &mut Plan,
        preview: &Preview<'_>,
        survey: &Survey,
        values: usize,
    ) {
        let boxed = &survey.measured(values, plan.slot.packing.value_len);
        let (hides_base, hides_records) = (preview.lens.hides_base(), self.hides_records);
        let mut slot =
            Slot { packing: boxed.or_list(world.edge()), hides_base, hides_records, ..plan.slot };
        if slot.packing.stored == 0 && slot.records_len == 0 {
            // Hiding nothing is the same as showing it, and may let the entry say it all.
            let (is_air, is_bare) =
                (preview.lens.base_is_air, !world.base_has_records(preview.lens.place));
            if (is_air || !hides_base) && (is_bare || !hides_records) {
                (slot.hides_base, slot.hides_records) = (false, false);
            } else if (is_air || hides_base) && (is_bare || hides_records) {
                (slot.hides_base, slot.hides_records) = (true, true);
            }
        }
        if slot.len() < self.least {
            self.least = slot.len();
            (plan.slot, plan.mode, plan.crop) = (slot, preview.lens.mode, boxed.crop);
        }
    }
}

/// A bit for each mode that is worth a survey.
fn modes(preview: &Preview<'_>, style: Style, depth: Depth) -> u8 {
    let (is_whole, is_plain) = (preview.lens.hides_base(), preview.lens.base_is_air);
    let claims = style == Style::Fill && !is_whole && !is_plain;
    let compares = depth != Depth::Shallow && is_whole
        || depth == Depth::Deep && !is_plain && style != Style::Whole;
    let replaces = depth == Depth::Bulk && preview.covers_chunk() && style != Style::Fill;
    let hides = (depth == Depth::Deep || replaces) && !is_whole && !is_plain;
    let bit = |is_set: bool, mode: Mode| u8::from(is_set) << mode as u8;
    bit(true, Mode::Kept)
        | bit(claims, Mode::Claimed)
        | bit(compares, Mode::Differing)
        | bit(hides, Mode::Solid)
}

impl Engine<'_> {
    /// Makes the plan, which starts as the chunk's slot, the smallest that `depth` can find.
    #[inline(always)]
    pub(super) fn plan(&self, work: &mut Work, recipe: &dyn Recipe, depth: Depth) {
        self.compare_records(work, recipe);
        self.plan_compared(work, recipe, depth);
    }

    /// The first step of [`Self::plan`]. Says whether the recipe changes the chunk's records.
    #[inline(never)]
    pub(super) fn compare_records(&self, work: &mut Work, recipe: &dyn Recipe) -> bool {
        work.plan.has_new_records = self.reader().changes_records(&work.place, recipe);
        work.plan.has_new_records
    }

    /// The rest of it.
    #[inline(always)]
    pub(super) fn plan_compared(&self, work: &mut Work, recipe: &dyn Recipe, depth: Depth) {
        self.plan_records(work, recipe);
        self.plan_cells(work, recipe, depth);
    }

    /// It also forgets the old cells, if the recipe overwrites them all.
    #[inline(never)]
    fn plan_records(&self, Work { place, old, plan, .. }: &mut Work, recipe: &dyn Recipe) {
        if recipe.style() != Style::Other && recipe.region().encloses(place.cells) {
            (old.packing, old.hides_base) = (Packing::empty(old.packing.value_len), false);
        }
        plan.has_new_records |= recipe.style() == Style::Whole && recipe.has_records();
        if plan.has_new_records {
            let (world, mut matcher, mut len) =
                (&self.reader(), Matcher::new(self.base, place), 0usize);
            world.visit_records_after(place, recipe, &mut |record| {
                matcher.take(record);
                len = len.saturating_add(record.stored_len());
            });
            let differ = !matcher.all_matched();
            plan.slot.records_len = if differ { len } else { 0 };
            plan.slot.hides_records = differ && world.base_has_records(place);
        }
    }

    /// It does nothing but call, since the base is read on top of its stack frame.
    #[inline(never)]
    pub(super) fn plan_cells(&self, work: &mut Work, recipe: &dyn Recipe, depth: Depth) {
        let Work { place, old, plan, room, .. } = work;
        let world = &self.reader();
        let preview = &mut Preview::new(world, place, old, recipe, Mode::Kept);
        let choice = &mut Choice::new(preview, recipe, plan, depth);
        while choice.begin_survey(preview, plan, room.survey()) {
            let values = room.survey().count_values(preview);
            choice.consider(world, plan, preview, room.survey(), values);
        }
    }

    /// Gives a chunk the slot of the plan. The old one is there until the new one is done, unless the
    /// recipe is [`Style::Whole`] and there is no room for both.
    #[inline(always)]
    pub(super) fn build(&mut self, work: &mut Work, recipe: &dyn Recipe) -> Result<(), Refusal> {
        work.expect_records();
        if work.plan.slot.len() != 0 {
            self.find_room(work, recipe)?;
            self.write_cells(work, recipe)?;
            self.write_records(work, recipe)?;
        }
        self.store.replace(&mut work.plan.slot);
        Ok(())
    }

    #[inline(never)]
    fn find_room(
        &mut self,
        Work { plan, .. }: &mut Work,
        recipe: &dyn Recipe,
    ) -> Result<(), Refusal> {
        let (index, len) = (plan.slot.owner, plan.slot.len());
        if let Err(full) = self.store.reserve(len) {
            let old_len =
                (recipe.style() == Style::Whole).then(|| self.slot_len(index)).ok_or(full)?;
            self.store.reserve(len.saturating_sub(old_len))?;
            self.store.drop_slot(index);
        }
        plan.slot.at = self.store.allocate(len)?;
        Ok(())
    }

    /// The world as it is, and the bytes of a slot that is not yet part of it.
    #[inline(never)]
    fn around(&mut self, new: &Slot) -> Result<(Reader<'_>, &mut [u8]), Broken> {
        let (blocks, bytes) = self.store.around(new.at, new.len())?;
        Ok((Reader { blocks, base: self.base }, bytes))
    }

    #[inline(never)]
    fn write_cells(
        &mut self,
        Work { place, old, plan, room, .. }: &mut Work,
        recipe: &dyn Recipe,
    ) -> Result<(), Refusal> {
        old.at = self.store.blocks().slot_offset(place.index);
        let Ok((world, bytes)) = &mut self.around(&plan.slot) else { return Err(Refusal::Broken) };
        let patch = bytes::tail_mut(bytes, plan.slot.header_len());
        room.survey().pack(
            &Preview::new(world, place, old, recipe, plan.mode),
            plan.crop,
            &plan.slot.packing,
            world.edge(),
            patch,
        );
        Ok(())
    }

    #[inline(never)]
    fn write_records(
        &mut self,
        Work { place, plan, .. }: &Work,
        recipe: &dyn Recipe,
    ) -> Result<(), Refusal> {
        let Ok((world, bytes)) = &mut self.around(&plan.slot) else { return Err(Refusal::Broken) };
        let (list, mut at) = (bytes::tail_mut(bytes, plan.slot.records_at()), 0);
        if plan.slot.records_len == 0 {
        } else if plan.has_new_records {
            world.visit_records_after(place, recipe, &mut |record| record.write(list, &mut at));
        } else {
            bytes::copy(list, 0, world.records_of(place).own);
        }
        Ok(())
    }
}
