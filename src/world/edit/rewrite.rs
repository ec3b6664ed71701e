//! Writing a chunk's new delta beside its old one, in three steps: a [`Plan`] measures it,
//! [`Store::write_draft`] writes its cells, and [`Store::finish`] adds its records and publishes it.

use super::pack;
use crate::bits::bytes;
use crate::grid::{Crop, Pos};
use crate::palette::{Census, Row};
use crate::world::patch::{Form, Format, Layout, Patch};
use crate::world::refusal::Refusal;
use crate::world::store::{Deltas, Draft, Header, Mark, Store, delta};

/// The cells that a chunk's delta is to store. It is asked several times, and must answer alike.
pub(crate) trait NewCells {
    /// A box around them.
    fn crop(&self, old: &Patch<'_>) -> Crop;

    /// Writes those of a row, and gives a bit for each.
    fn read(&self, world: &Deltas<'_>, old: &Patch<'_>, line: [u8; 2], row: &mut Row) -> u32;

    /// Whether some of them could not be read.
    fn has_failed(&self) -> bool {
        false
    }
}

/// The records that a chunk's delta is to hold. A program that edits none links only [`Unchanged`].
pub(crate) trait NewRecords {
    /// Hands `out` their bytes. It is asked several times, and must answer alike.
    fn write(&self, world: &Deltas<'_>, chunk: Pos, out: &mut dyn FnMut(&[u8]));
}

/// What a delta has now.
pub(super) struct Unchanged;

impl NewCells for Unchanged {
    fn crop(&self, old: &Patch<'_>) -> Crop {
        old.crop()
    }

    fn read(&self, _: &Deltas<'_>, old: &Patch<'_>, line: [u8; 2], row: &mut Row) -> u32 {
        old.read_row(line, 0, 0, row)
    }
}

impl NewRecords for Unchanged {
    fn write(&self, world: &Deltas<'_>, chunk: Pos, out: &mut dyn FnMut(&[u8])) {
        out(world.records_of(chunk).list);
    }
}

/// The smaller of the two layouts for these cells.
pub(super) fn smallest(format: Format, crop: Crop, cells: usize, values: usize) -> Layout {
    let boxed = Layout::boxed(format, crop, cells, values, cells < crop.volume());
    let list = Layout::list(format, cells, values);
    let is_list =
        values <= Layout::MAX_LIST_ENTRIES && delta::len_with(&list) <= delta::len_with(&boxed);
    if is_list { list } else { boxed }
}

/// What is to become of a chunk's delta. It starts as a copy of the old one.
pub(super) struct Plan<'a> {
    pub(super) chunk: Pos,
    pub(super) header: Header,
    /// The length of the old delta, if there is one.
    pub(super) old_len: Option<usize>,
    /// Whether the old patch is copied. A box may get a wider layout that way.
    keeps_cells: bool,
    is_tidy: bool,
    /// The cells that are packed, in place of the old ones or beside them.
    cells: Option<&'a dyn NewCells>,
    census: Census,
}

impl<'a> Plan<'a> {
    pub(super) fn new(world: &Deltas<'_>, chunk: Pos) -> Self {
        let old = world.find(chunk);
        let header = old.map_or(Header::empty(chunk, world.state.format), |old| old.header());
        Self {
            chunk,
            header,
            old_len: old.map(|_| header.delta_len()),
            keeps_cells: true,
            is_tidy: !old.is_some_and(|old| old.has(Mark::Untidy)),
            cells: None,
            census: Census::NONE,
        }
    }

    /// Stores these cells in place of the old ones, in their smallest layout.
    pub(super) fn replace_cells(
        &mut self,
        world: &Deltas<'_>,
        cells: &'a dyn NewCells,
    ) -> Result<(), Refusal> {
        let old = &world.patch_of(self.chunk);
        self.census.count(&|line, row| cells.read(world, old, line, row), cells.crop(old));
        let Census { crop, cells: count, values, .. } = self.census;
        self.header.layout = smallest(world.state.format, crop, count, values);
        self.cells = Some(cells);
        self.keeps_cells = false;
        self.is_tidy = true;
        if cells.has_failed() { Err(Refusal::BadSource) } else { Ok(()) }
    }

    /// Adds cells in the rows of `part`, if those lie beside a box that stays one, and says whether it does.
    /// Terrain that comes layer by layer then has only its new rows measured.
    pub(super) fn add_cells(
        &mut self,
        world: &Deltas<'_>,
        cells: &'a dyn NewCells,
        part: Crop,
    ) -> bool {
        let old = &world.patch_of(self.chunk);
        if old.layout.form != Form::Box || part.lines().any(|line| old.layout.crop.has_row(line)) {
            return false;
        }
        let rows = &|line, row: &mut Row| cells.read(world, old, line, row);
        let mut values = old.layout.values();
        self.census.count(rows, part);
        self.census.list(rows, &mut |value| values += usize::from(old.place_of(value).is_none()));
        let format = world.state.format;
        let crop = old.layout.crop.union(self.census.crop);
        let count = usize::from(old.layout.cells) + self.census.cells;
        let stays_box = smallest(format, crop, count, values).form == Form::Box;
        if !stays_box || self.census.cells == 0 || cells.has_failed() {
            return false;
        }
        let has_gaps = old.layout.has_gaps || count < crop.volume();
        self.header.layout = Layout::boxed(format, crop, count, values, has_gaps);
        self.cells = Some(cells);
        self.is_tidy = false;
        true
    }

    fn write_cells(&mut self, world: &Deltas<'_>, patch: &mut [u8]) -> Result<(), Refusal> {
        let old = &world.patch_of(self.chunk);
        let layout = &self.header.layout;
        if self.keeps_cells {
            pack::copy(old, layout, patch)?;
        }
        let Some(cells) = self.cells else { return Ok(()) };
        let rows = &|line, row: &mut Row| cells.read(world, old, line, row);
        let kept = self.keeps_cells.then_some(old);
        pack::add_values(layout, patch, kept, &mut self.census, rows)?;
        // A box of one value has no indices.
        if layout.stream_len() != 0 {
            let kept_cells = kept.map_or(0, |old| old.layout.cells.into());
            pack::add_rows(layout, old.edge, patch, kept_cells, self.census.crop, rows)?;
        }
        if cells.has_failed() { Err(Refusal::BadSource) } else { Ok(()) }
    }
}

impl Store<'_> {
    /// Writes the cells that were planned. The records come later, when the plan is off the stack.
    pub(super) fn write_draft(&mut self, plan: &mut Plan<'_>) -> Result<Draft, Refusal> {
        self.admit(plan.old_len, plan.header.delta_len())?;
        let mut draft = self.draft(plan.chunk, &plan.header)?;
        draft.is_tidy = plan.is_tidy;
        let (patch, world) = &mut self.split(&draft, plan.header.patch())?;
        match plan.write_cells(world, patch) {
            Ok(()) => Ok(draft),
            Err(refusal) => self.abandon(draft).and(Err(refusal)),
        }
    }

    /// Gives a draft the records that were measured for it, publishes it, and gives its offset.
    pub(super) fn finish(
        &mut self,
        draft: Draft,
        records: &dyn NewRecords,
    ) -> Result<usize, Refusal> {
        let (chunk, part) =
            self.delta_at(draft.at).map(|new| (new.chunk(), new.header().records()))?;
        let (list, world) = &mut self.split(&draft, part)?;
        let mut len = 0;
        records.write(world, chunk, &mut |piece| {
            if let Some(room) = bytes::tail_mut(list, len).get_mut(..piece.len()) {
                bytes::copy(room, 0, piece);
            }
            len += piece.len();
        });
        if len != list.len() {
            return self.abandon(draft).and(Err(Refusal::BadSource));
        }
        Ok(self.publish(&draft)?)
    }

    /// Replaces a chunk's cells, and gives the offset of its new delta.
    pub(super) fn rewrite(&mut self, plan: &mut Plan<'_>) -> Result<usize, Refusal> {
        let draft = self.write_draft(plan)?;
        self.finish(draft, &Unchanged)
    }
}
