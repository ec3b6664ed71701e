//! Edits of a box, which may cross many chunks. All are measured before any is changed.

use super::rewrite::{Change, NewCells, NewRecords, Plan};
use crate::bits::bytes;
use crate::error::Error;
use crate::grid::{self, Crop, MAX_EDGE, Pos, Region, per_axis};
use crate::palette::Row;
use crate::world::base::AnyBase;
use crate::world::patch::Patch;
use crate::world::store::{INDEX_SHARE, Slots, Store};

/// Where the cells of an edit come from.
pub(crate) trait CellSource {
    /// Fills `row` with the values for the cells along x from `start`, and gives a bit for each that is
    /// to be written.
    fn read_row(&self, world: &Slots<'_>, start: Pos, row: &mut [u32]) -> Result<u32, Error>;
}

pub(crate) struct Bulk<'a> {
    pub(crate) base: &'a dyn AnyBase,
    pub(crate) region: Region,
    pub(crate) cells: Option<&'a dyn CellSource>,
    /// Whether cells that equal the base's may be stored too, where that makes a slot smaller.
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

    /// Measures what it makes of a chunk and hands that to `then`, unless the chunk stays as it is.
    pub(super) fn with_plan<'s>(
        &self,
        store: &mut Store<'s>,
        chunk: Pos,
        then: &mut dyn FnMut(&mut Store<'s>, &Change<'_>, &mut Plan, Crop) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let world = &store.slots();
        let cells = world.state.cells_of(chunk);
        let part = Crop::of(self.region.intersection(cells).shifted(grid::sub([0; 3], cells.min)));
        let overlay =
            |source, claims| Overlay { source, base: self.base, origin: cells.min, part, claims };
        let (differing, claiming) = (
            self.cells.map(|source| overlay(source, false)),
            self.cells.map(|source| overlay(source, true)),
        );
        let records = self.records.filter(|&records| changes_records(records, world, chunk));
        let mut change = Change { chunk, cells: None, records };
        if let Some(differing) = &differing
            && differing.changes_cells(world, &world.stored(chunk).0)?
        {
            change.cells = Some(differing);
        } else if records.is_none() {
            return Ok(());
        }
        let changed = if change.cells.is_some() { part } else { Crop::EMPTY };
        let may_claim = change.cells.is_some() && self.may_claim && !self.base.is_nothing();
        if let Some(claiming) = claiming.as_ref().filter(|_| may_claim) {
            let claimed = Change { cells: Some(claiming), ..change };
            let sizes = claimed.plan(world)?.sizes;
            // A box of one value is as small as a slot gets, so the base need not be read.
            if sizes.layout.stream_len() == 0 || sizes.len() < change.plan(world)?.sizes.len() {
                change = claimed;
            }
        }
        let plan = &mut change.plan(world)?;
        then(store, &change, plan, changed)
    }
}

fn changes_records(records: &dyn NewRecords, world: &Slots<'_>, chunk: Pos) -> bool {
    let mut rest = Some(world.stored(chunk).1.list);
    records.write(world, chunk, &mut |piece| rest = rest.and_then(|rest| rest.strip_prefix(piece)));
    rest.is_none_or(|rest| !rest.is_empty())
}

/// A source's cells over those that a chunk has.
struct Overlay<'a> {
    source: &'a dyn CellSource,
    base: &'a dyn AnyBase,
    /// The chunk's lowest corner, and the part of it that is written.
    origin: Pos,
    part: Crop,
    claims: bool,
}

impl Overlay<'_> {
    fn start_of(&self, [y, z]: [u8; 2]) -> Pos {
        grid::add(self.origin, [self.part.min[0].into(), y.into(), z.into()])
    }

    fn within_part<'r>(&self, row: &'r mut Row) -> &'r mut [u32] {
        bytes::part_mut(row, self.part.min[0].into(), self.part.width())
    }

    /// It stops at the first row that differs.
    fn changes_cells(&self, world: &Slots<'_>, old: &Patch<'_>) -> Result<bool, Error> {
        let (mut now, mut new) = ([0; MAX_EDGE], [0; MAX_EDGE]);
        for line in self.part.lines() {
            self.base.read_row(self.start_of(line), self.within_part(&mut now));
            old.read_row(line, &mut now);
            let new = self.within_part(&mut new);
            let written = self.source.read_row(world, self.start_of(line), new)?;
            if written & differences(new, self.within_part(&mut now)) != 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A bit for each place at which two rows differ.
fn differences(these: &[u32], those: &[u32]) -> u32 {
    these.iter().zip(those).rfold(0, |bits, (this, that)| bits << 1 | u32::from(this != that))
}

impl NewCells for Overlay<'_> {
    fn crop(&self, old: &Patch<'_>) -> Crop {
        old.crop().union(self.part)
    }

    fn read(
        &self,
        world: &Slots<'_>,
        old: &Patch<'_>,
        line: [u8; 2],
        row: &mut Row,
    ) -> Result<u32, Error> {
        if !self.part.has_row(line) {
            return Ok(old.read_row(line, row));
        }
        let (start, shift) = (self.start_of(line), self.part.min[0]);
        let written = self.source.read_row(world, start, self.within_part(row))?;
        let mut other = [0; MAX_EDGE];
        let mut stored = written;
        if !self.claims {
            self.base.read_row(start, self.within_part(&mut other));
            stored &= differences(self.within_part(row), self.within_part(&mut other));
        }
        let kept = old.read_row(line, &mut other) & !(written << shift);
        if kept != 0 {
            for (x, (value, old)) in row.iter_mut().zip(other).enumerate() {
                if kept >> x & 1 == 1 {
                    *value = old;
                }
            }
        }
        Ok(stored << shift | kept)
    }
}

impl Store<'_> {
    pub(in crate::world) fn apply(&mut self, edit: &Bulk<'_>) -> Result<(), Error> {
        if !self.state.window.cells().encloses(edit.region) {
            return Err(Error::OutOfBounds);
        }
        let chunks = self.state.format.edge.chunks_covering(&edit.region);
        if chunks.is_empty() {
            return Ok(());
        }
        self.state.link.check_whole(chunks.min)?;
        let mut promised = 0;
        // One chunk is measured when it is written, and changes nothing if that fails.
        if chunks.min != chunks.max {
            self.with_room(&mut |store| store.admit_all(edit, chunks).map(|len| promised = len))?;
        }
        let mut is_counted = false;
        for step in chunks {
            let from_far_end = |a| chunks.max[a] - (step[a] - chunks.min[a]);
            let chunk = per_axis(|a| if edit.backwards[a] { from_far_end(a) } else { step[a] });
            let mut written = None;
            self.with_room(&mut |store| {
                edit.with_plan(store, chunk, &mut |store, change, plan, cells| {
                    written = Some((store.rewrite(change, plan)?, cells));
                    Ok(())
                })
            })?;
            let Some((at, cells)) = written else { continue };
            if !core::mem::replace(&mut is_counted, true) {
                match edit.cells {
                    Some(_) => self.state.history.note(&edit.region),
                    None => self.state.history.count(),
                }
            }
            self.commit(at, chunk, cells, promised)?;
        }
        Ok(())
    }

    /// Checks that the edit of every chunk fits, and gives the bytes that must stay free for it.
    fn admit_all(&mut self, edit: &Bulk<'_>, chunks: Region) -> Result<usize, Error> {
        let (mut growth, mut longest) = (0usize, 0);
        for chunk in chunks {
            edit.with_plan(self, chunk, &mut |store, _, plan, _| {
                let len = plan.sizes.len();
                growth +=
                    plan.old_len.map_or(len + INDEX_SHARE, |old_len| len.saturating_sub(old_len));
                longest = len.max(longest);
                // An edit that no buffer of this size holds is refused without measuring the rest.
                if growth > store.most_room() {
                    store.admit_growth(growth, longest)
                } else {
                    Ok(())
                }
            })?;
        }
        if longest != 0 {
            self.admit_growth(growth, longest)?;
        }
        Ok(growth + (longest + INDEX_SHARE).max(self.state.reserve()))
    }
}
