//! Edits of a box, which may cross many chunks. All are measured before any is changed.

use super::overlay::{CellSource, Overlay};
use super::rewrite::{NewRecords, Plan, Unchanged};
use crate::error::Error;
use crate::grid::{Crop, Edge, Pos, Region, per_axis};
use crate::metadata;
use crate::world::base::AnyBase;
use crate::world::refusal::Refusal;
use crate::world::store::{Deltas, Draft, Store, TABLE_SHARE};

pub(crate) struct Bulk<'a> {
    pub(crate) base: &'a dyn AnyBase,
    pub(crate) region: &'a Region,
    pub(crate) cells: Option<&'a dyn CellSource>,
    /// Whether cells that equal the base's may be stored too, where that makes a delta smaller.
    pub(crate) may_store_same: bool,
    pub(crate) records: Option<&'a dyn NewRecords>,
    /// The axes along which the chunks are written from the far end, as an overlapping copy needs.
    pub(crate) backwards: [bool; 3],
}

impl<'a> Bulk<'a> {
    /// An edit that changes nothing yet.
    pub(crate) const fn new(base: &'a dyn AnyBase, region: &'a Region) -> Self {
        Self {
            base,
            region,
            cells: None,
            may_store_same: false,
            records: None,
            backwards: [false; 3],
        }
    }

    #[inline(never)] // Its boxes would lie under the sources on the stack.
    pub(super) fn overlay(&self, world: &Deltas<'_>, chunk: Pos) -> Option<Overlay<'a>> {
        Some(Overlay::new(self.cells?, self.base, &world.state.cells_of(chunk), self.region))
    }

    /// Goes on from a chunk to the next in the order of the edit, or from `None` to the first.
    #[inline(never)] // Its frame would lie under the whole edit on the stack.
    fn advance<'c>(&self, edge: Edge, chunk: &'c mut Option<Pos>) -> Option<&'c Pos> {
        let chunks @ Region { min, max } = edge.chunks_covering(self.region);
        let mirrored = |pos: Pos| {
            per_axis(|a| if self.backwards[a] { max[a] - (pos[a] - min[a]) } else { pos[a] })
        };
        let next = match *chunk {
            Some(chunk) => chunks.after(mirrored(chunk))?,
            None => chunks.positions().next()?,
        };
        Some(chunk.insert(mirrored(next)))
    }

    /// The length of a chunk's new records, unless they stay as they are.
    #[inline(never)] // Its frame would lie under the cells' sources on the stack.
    fn measure_records(&self, store: &Store<'_>, &chunk: &Pos) -> Result<Option<usize>, Refusal> {
        let Some(records) = self.records else { return Ok(None) };
        let world = &store.deltas();
        let mut len = 0usize;
        // What is left of the old list, for as long as the new one matches it.
        let mut unmatched = Some(world.records_of(chunk).list);
        records.write(world, chunk, &mut |piece| {
            len = len.saturating_add(piece.len());
            unmatched = unmatched.and_then(|rest| rest.strip_prefix(piece));
        });
        match unmatched {
            Some([]) => Ok(None),
            _ if len > metadata::MAX_BYTES => Err(Refusal::TooManyRecords),
            _ => Ok(Some(len)),
        }
    }
}

/// What the chunks of an edit come to.
#[derive(Default)]
struct Totals {
    growth: usize,
    longest: usize,
}

impl Store<'_> {
    pub(crate) fn apply(&mut self, edit: &Bulk<'_>) -> Result<(), Error> {
        let is_one_chunk = self.check(edit.region)?;
        self.write_all(edit, is_one_chunk)
            .map_err(|refusal| edit.cells.and_then(CellSource::failure).unwrap_or(refusal.into()))
    }

    /// Refuses a box that cannot be edited, and says whether it lies in one chunk.
    #[inline(never)] // Its boxes would lie under the whole edit on the stack.
    fn check(&self, region: &Region) -> Result<bool, Error> {
        if !self.state.window.cells().encloses(*region) {
            return Err(Error::OutOfBounds);
        }
        let chunks = self.state.format.edge.chunks_covering(region);
        self.state.journal.check_whole(chunks.min).map(|()| chunks.min == chunks.max)
    }

    fn write_all(&mut self, edit: &Bulk<'_>, is_one_chunk: bool) -> Result<(), Refusal> {
        // One chunk is measured when it is written, and changes nothing if that fails.
        let promised =
            if is_one_chunk { 0 } else { self.with_room(|store| store.admit_all(edit))? };
        let edits = self.state.history.edits;
        let mut current = None;
        while let Some(chunk) = edit.advance(self.state.format.edge, &mut current) {
            self.write_chunk(edit, chunk, promised, edits)?;
        }
        Ok(())
    }

    /// Checks that the edit of every chunk fits, and gives the bytes that must stay free for it.
    #[inline(never)] // Its frame would lie under the writing on the stack.
    fn admit_all(&mut self, edit: &Bulk<'_>) -> Result<usize, Refusal> {
        let mut totals = Totals::default();
        let mut current = None;
        // An edit that no buffer of this size holds is refused without measuring the rest.
        while totals.growth <= self.most_room()
            && let Some(chunk) = edit.advance(self.state.format.edge, &mut current)
        {
            let records_len = edit.measure_records(self, chunk)?;
            self.edit_cells(edit, chunk, records_len, Some(&mut totals))?;
        }
        if totals.longest != 0 {
            self.admit_growth(totals.growth, totals.longest)?;
        }
        Ok(totals.growth + (totals.longest + TABLE_SHARE).max(self.state.reserve()))
    }

    /// `edits` is the history's count before the first chunk.
    #[inline(never)] // Its frame would lie under the measuring on the stack.
    fn write_chunk(
        &mut self,
        edit: &Bulk<'_>,
        chunk: &Pos,
        promised: usize,
        edits: u32,
    ) -> Result<(), Refusal> {
        let records_len = edit.measure_records(self, chunk)?;
        let drafted = self.with_room(|store| store.edit_cells(edit, chunk, records_len, None))?;
        let Some((draft, cells)) = drafted else { return Ok(()) };
        let at = self.finish(draft, records_len.and(edit.records).unwrap_or(&Unchanged))?;
        // All chunks together count as one edit.
        match edit.cells {
            _ if self.state.history.edits != edits => {}
            Some(_) => self.state.history.note(edit.region),
            None => self.state.history.count(),
        }
        self.commit(at, *chunk, cells, promised)
    }

    /// Gives a draft of a chunk with the box of the cells that change, unless the chunk stays as it is.
    /// With `totals` it only adds the chunk to them.
    #[inline(never)] // Its plan would lie under the records on the stack.
    fn edit_cells(
        &mut self,
        edit: &Bulk<'_>,
        &chunk: &Pos,
        records_len: Option<usize>,
        totals: Option<&mut Totals>,
    ) -> Result<Option<(Draft, Crop)>, Refusal> {
        let world = &self.deltas();
        let overlay = edit.overlay(world, chunk);
        let plan = &mut Plan::new(world, chunk);
        plan.header.records_len = records_len.unwrap_or(plan.header.records_len);
        let cells = match &overlay {
            Some(overlay) if overlay.plan(world, plan, edit.may_store_same)? => overlay.part,
            _ if records_len.is_some() => Crop::EMPTY,
            _ => return Ok(None),
        };
        let Some(totals) = totals else { return Ok(Some((self.write_draft(plan)?, cells))) };
        let len = plan.header.delta_len();
        totals.growth += plan.old_len.map_or(len + TABLE_SHARE, |old| len.saturating_sub(old));
        totals.longest = totals.longest.max(len);
        Ok(None)
    }
}
