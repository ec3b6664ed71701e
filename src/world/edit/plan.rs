//! Measuring a chunk as it will be, choosing its form, and building it beside its old self.

use super::Engine;
use crate::bits::bytes;
use crate::grid::{Crop, Place};
use crate::metadata::Record;
use crate::palette::{self, Packing};
use crate::world::base::{BaseRecords, Matcher};
use crate::world::read::{Key, Mode, OwnRecord, Preview, Reader, Recipe, Style};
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

/// A recipe's view of a chunk. It forgets the old cells if the recipe overwrites them all.
#[inline(never)]
fn preview<'a>(
    world: &'a Reader<'a>,
    place: &'a Place,
    recipe: &'a dyn Recipe,
    mode: Mode,
) -> Preview<'a> {
    let old = &mut world.blocks.slot(place.index);
    if recipe.style() != Style::Other && recipe.region().encloses(place.cells) {
        (old.packing, old.hides_base) = (Packing::empty(old.packing.value_len), false);
    }
    Preview::new(world, place, old, recipe, mode)
}

impl Reader<'_> {
    /// Makes `plan`, which starts as the chunk's slot, the smallest that `depth` can find.
    #[inline(always)]
    pub(super) fn plan(&self, plan: &mut Plan, place: &Place, recipe: &dyn Recipe, depth: Depth) {
        self.plan_records(plan, place, recipe);
        self.plan_cells(plan, place, recipe, depth);
    }

    #[inline(never)]
    fn plan_records(&self, plan: &mut Plan, place: &Place, recipe: &dyn Recipe) {
        plan.slot.at = 0;
        plan.has_new_records = match recipe.style() {
            Style::Whole => recipe.has_records(),
            _ => self.changes_records(place, recipe),
        };
        if plan.has_new_records {
            let (mut matcher, mut len) = (Matcher::new(self.base, place), 0usize);
            self.visit_records_after(place, recipe, &mut |record| {
                matcher.take(record);
                len = len.saturating_add(record.stored_len());
            });
            let differ = !matcher.all_matched();
            plan.slot.records_len = if differ { len } else { 0 };
            plan.slot.hides_records = differ && self.base_has_records(place);
        }
    }

    #[inline(never)]
    pub(super) fn base_has_records(&self, place: &Place) -> bool {
        BaseRecords::new(self.base, place).next().is_some()
    }

    #[inline(never)]
    fn plan_cells(&self, plan: &mut Plan, place: &Place, recipe: &dyn Recipe, depth: Depth) {
        let preview = &mut preview(self, place, recipe, Mode::Kept);
        let (modes, hides_records) =
            (modes(preview, recipe.style(), depth), plan.slot.hides_records);
        let mut least = usize::MAX;
        for mode in Mode::ALL.into_iter().filter(|&mode| modes >> mode as u8 & 1 == 1) {
            preview.lens.mode = mode;
            let boxed = &palette::survey(preview, preview.extent(), plan.slot.packing.value_len);
            least = self.consider(plan, place, preview, boxed, hides_records, least);
        }
        let is_plain =
            preview.lens.base_is_air && !plan.slot.hides_base && !plan.slot.hides_records;
        let is_settled =
            depth == Depth::Deep && !plan.has_new_records || is_plain && plan.slot.records_len == 0;
        plan.slot.slack = if is_settled { Slack::Settled } else { Slack::Tidy };
    }

    /// Takes a surveyed form if it is smaller than `least` bytes, and returns the new least.
    #[inline(never)]
    fn consider(
        &self,
        plan: &mut Plan,
        place: &Place,
        preview: &Preview<'_>,
        boxed: &Packing,
        hides_records: bool,
        least: usize,
    ) -> usize {
        let hides_base = preview.lens.hides_base();
        let mut slot =
            Slot { packing: boxed.or_list(self.edge()), hides_base, hides_records, ..plan.slot };
        if slot.packing.stored == 0 && slot.records_len == 0 {
            // Hiding nothing is the same as showing it, and may let the entry say it all.
            let (is_air, is_bare) = (preview.lens.base_is_air, !self.base_has_records(place));
            if (is_air || !hides_base) && (is_bare || !hides_records) {
                (slot.hides_base, slot.hides_records) = (false, false);
            } else if (is_air || hides_base) && (is_bare || hides_records) {
                (slot.hides_base, slot.hides_records) = (true, true);
            }
        }
        if slot.len() < least {
            (plan.slot, plan.mode, plan.crop) = (slot, preview.lens.mode, boxed.crop);
        }
        least.min(slot.len())
    }

    /// Writes the cells and records of a plan to its bytes, which are all zeros.
    #[inline(always)]
    fn write_plan(&self, plan: &Plan, place: &Place, recipe: &dyn Recipe, bytes: &mut [u8]) {
        self.write_cells(plan, place, recipe, bytes);
        if plan.slot.records_len != 0 {
            self.write_records(plan, place, recipe, bytes::tail_mut(bytes, plan.slot.records_at()));
        }
    }

    #[inline(never)]
    fn write_cells(&self, plan: &Plan, place: &Place, recipe: &dyn Recipe, bytes: &mut [u8]) {
        let patch = bytes::tail_mut(bytes, plan.slot.header_len());
        palette::pack(
            &preview(self, place, recipe, plan.mode),
            plan.crop,
            &plan.slot.packing,
            self.edge(),
            patch,
        );
    }

    #[inline(never)]
    fn write_records(&self, plan: &Plan, place: &Place, recipe: &dyn Recipe, list: &mut [u8]) {
        if !plan.has_new_records {
            return bytes::copy(list, 0, self.records_of(place).own);
        }
        let mut at = 0;
        self.visit_records_after(place, recipe, &mut |&Record { ref pos, kind, payload }| {
            OwnRecord { key: Key::of(self.edge(), place, pos, kind), payload: Some(payload) }
                .write(list, &mut at);
        });
    }
}

/// A bit for each mode that is worth a survey.
#[inline(never)]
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
    /// Gives a chunk the slot of a plan. The old one is there until the new one is done, unless the
    /// recipe is [`Style::Whole`] and there is no room for both.
    #[inline(always)]
    pub(super) fn build(
        &mut self,
        plan: &mut Plan,
        place: &Place,
        recipe: &dyn Recipe,
    ) -> Result<(), Refusal> {
        let len = plan.slot.len();
        if len != 0 {
            plan.slot.at = self.room_for(place.index, len, recipe.style() == Style::Whole)?;
            let base = self.base;
            let (blocks, bytes) = self.store.around(plan.slot.at, len)?;
            Reader { blocks, base }.write_plan(plan, place, recipe, bytes);
        }
        if recipe.has_failed() {
            self.store.release(plan.slot.at, len);
            return Err(Refusal::Source);
        }
        self.store.replace(&mut plan.slot);
        Ok(())
    }

    #[inline(never)]
    fn room_for(&mut self, index: usize, len: usize, may_drop_old: bool) -> Result<usize, Refusal> {
        if let Err(full) = self.store.reserve(len) {
            let old_len = may_drop_old.then(|| self.slot(index).len()).ok_or(full)?;
            self.store.reserve(len.saturating_sub(old_len))?;
            self.store.drop_slot(index);
        }
        self.store.allocate(len)
    }
}
