//! Edits of a box, which may cross many chunks. All are measured before any is changed.

use super::overlay::{CellSource, Overlay};
use super::rewrite::{Draft, NewRecords, Plan};
use crate::error::Error;
use crate::grid::{Crop, Pos, Region, per_axis};
use crate::world::base::AnyBase;
use crate::world::refusal::Refusal;
use crate::world::store::{Deltas, INDEX_SHARE, Store};

pub(crate) struct Bulk<'a> {
    pub(crate) base: &'a dyn AnyBase,
    pub(crate) region: Region,
    pub(crate) cells: Option<&'a dyn CellSource>,
    /// Whether cells that equal the base's may be stored too, where that makes a delta smaller.
    pub(crate) may_claim: bool,
    pub(crate) records: Option<&'a dyn NewRecords>,
    /// The axes along which the chunks are written from the far end, as an overlapping copy needs.
    pub(crate) backwards: [bool; 3],
}

impl<'a> Bulk<'a> {
    /// An edit that changes nothing yet.
    pub(crate) const fn new(base: &'a dyn AnyBase, region: Region) -> Self {
        Self { base, region, cells: None, may_claim: false, records: None, backwards: [false; 3] }
    }

    pub(super) fn overlay(&self, world: &Deltas<'_>, chunk: Pos) -> Option<Overlay<'a>> {
        Some(Overlay::new(self.cells?, self.base, &world.state.cells_of(chunk), &self.region))
    }

    /// Plans what it makes of a chunk's cells, and says whether any changes.
    #[inline(always)] // A frame of its own would add 200 bytes under the sources.
    pub(super) fn plan_cells<'p>(
        &self,
        world: &Deltas<'_>,
        overlay: &'p Overlay<'_>,
        plan: &mut Plan<'p>,
    ) -> Result<bool, Refusal> {
        if !overlay.changes_cells(world, plan.chunk)? {
            return Ok(false);
        }
        if self.may_claim && !self.base.is_nothing() {
            plan_claim(world, overlay, plan)?;
        } else if !plan.add_cells(world, overlay, overlay.part) {
            plan.replace_cells(world, overlay)?;
        }
        Ok(true)
    }

    /// The length of a chunk's new records, unless they stay as they are.
    #[inline(never)] // Its frame would lie under the cells' sources.
    fn measure_records(&self, world: &Deltas<'_>, chunk: Pos) -> Result<Option<usize>, Refusal> {
        let Some(records) = self.records else { return Ok(None) };
        let mut rest = Some(world.records_of(chunk).list);
        records.write(world, chunk, &mut |piece| {
            rest = rest.and_then(|rest| rest.strip_prefix(piece))
        });
        if rest.is_some_and(<[u8]>::is_empty) {
            Ok(None)
        } else {
            records.measure(world, chunk).map(Some)
        }
    }
}

/// Stores either all of an overlay's cells or those that differ from the base, whichever is smaller.
fn plan_claim<'p>(
    world: &Deltas<'_>,
    overlay: &'p Overlay<'_>,
    plan: &mut Plan<'p>,
) -> Result<(), Refusal> {
    overlay.claims.set(true);
    plan.replace_cells(world, overlay)?;
    // A box of one value is as small as a delta gets, so the base need not be read.
    if plan.sizes.layout.stream_len() == 0 {
        return Ok(());
    }
    let claimed_len = plan.sizes.len();
    overlay.claims.set(false);
    plan.replace_cells(world, overlay)?;
    if plan.sizes.len() <= claimed_len {
        return Ok(());
    }
    overlay.claims.set(true);
    plan.replace_cells(world, overlay)
}

/// What the chunks of an edit come to.
#[derive(Default)]
struct Totals {
    growth: usize,
    longest: usize,
}

impl Store<'_> {
    pub(in crate::world) fn apply(&mut self, edit: &Bulk<'_>) -> Result<(), Error> {
        let chunks = &self.chunks_to_edit(&edit.region)?;
        if chunks.is_empty() {
            return Ok(());
        }
        let mut promised = 0;
        // One chunk is measured when it is written, and changes nothing if that fails.
        if chunks.min != chunks.max {
            promised = self.with_room(&|store| store.admit_all(edit, chunks))?;
        }
        let edits = self.state.history.edits;
        let mut next = Some(chunks.min);
        while let Some(step) = next {
            next = chunks.after(step);
            let from_far_end = |a| chunks.max[a] - (step[a] - chunks.min[a]);
            let chunk = per_axis(|a| if edit.backwards[a] { from_far_end(a) } else { step[a] });
            let has_changed = self.with_room(&|store| store.apply_to(edit, chunk, promised))?;
            // All chunks together count as one edit.
            if has_changed && self.state.history.edits == edits {
                match edit.cells {
                    Some(_) => self.state.history.note(&edit.region),
                    None => self.state.history.count(),
                }
            }
        }
        Ok(())
    }

    #[inline(never)] // Its boxes would lie under the whole edit on the stack.
    fn chunks_to_edit(&self, region: &Region) -> Result<Region, Error> {
        if !self.state.window.cells().encloses(*region) {
            return Err(Error::OutOfBounds);
        }
        let chunks = self.state.format.edge.chunks_covering(region);
        self.state.link.check_whole(chunks.min).map(|()| chunks)
    }

    /// Says whether the chunk has changed.
    fn apply_to(&mut self, edit: &Bulk<'_>, chunk: Pos, promised: usize) -> Result<bool, Refusal> {
        let records_len = edit.measure_records(&self.deltas(), chunk)?;
        let Some((draft, cells)) = &self.edit_cells(edit, chunk, records_len, None)? else {
            return Ok(false);
        };
        match edit.records.filter(|_| records_len.is_some()) {
            Some(records) => self.write_records(draft, chunk, records)?,
            None => self.copy_records(draft, chunk)?,
        }
        let at = self.finish(draft, chunk)?;
        self.commit(at, chunk, *cells, promised).map(|()| true)
    }

    /// Gives a draft of a chunk with the box of the cells that change, unless the chunk stays as it is.
    /// With `totals` it only adds the chunk to them.
    #[inline(never)] // Its plan would lie under the records on the stack.
    fn edit_cells(
        &mut self,
        edit: &Bulk<'_>,
        chunk: Pos,
        records_len: Option<usize>,
        totals: Option<&mut Totals>,
    ) -> Result<Option<(Draft, Crop)>, Refusal> {
        let world = &self.deltas();
        let overlay = edit.overlay(world, chunk);
        let plan = &mut Plan::new(world, chunk);
        plan.sizes.records_len = records_len.unwrap_or(plan.sizes.records_len);
        let cells = match &overlay {
            Some(overlay) if edit.plan_cells(world, overlay, plan)? => overlay.part,
            _ if records_len.is_some() => Crop::EMPTY,
            _ => return Ok(None),
        };
        let Some(totals) = totals else { return Ok(Some((self.write_draft(plan)?, cells))) };
        let len = plan.sizes.len();
        totals.growth +=
            plan.old_len.map_or(len + INDEX_SHARE, |old_len| len.saturating_sub(old_len));
        totals.longest = totals.longest.max(len);
        Ok(None)
    }

    /// Checks that the edit of every chunk fits, and gives the bytes that must stay free for it.
    #[inline(never)] // Its frame would lie under the writing on the stack.
    fn admit_all(&mut self, edit: &Bulk<'_>, chunks: &Region) -> Result<usize, Refusal> {
        let mut totals = Totals::default();
        for chunk in *chunks {
            let records_len = edit.measure_records(&self.deltas(), chunk)?;
            self.edit_cells(edit, chunk, records_len, Some(&mut totals))?;
            // An edit that no buffer of this size holds is refused without measuring the rest.
            if totals.growth > self.most_room() {
                break;
            }
        }
        if totals.longest != 0 {
            self.admit_growth(totals.growth, totals.longest)?;
        }
        Ok(totals.growth + (totals.longest + INDEX_SHARE).max(self.state.reserve()))
    }
}
