//! Writing a chunk's new delta beside its old one. It is first measured as a [`Plan`].

use super::pack::{Packer, copy_patch};
use crate::bits::bytes;
use crate::error::{Broken, Invariant};
use crate::grid::{Crop, Pos};
use crate::metadata;
use crate::palette::{Census, Row};
use crate::world::patch::{Form, Format, Layout, Patch};
use crate::world::refusal::Refusal;
use crate::world::store::{Deltas, Mark, Sizes, Store, delta};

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

/// The records that a chunk's delta is to hold. A program that edits none links no such thing.
pub(crate) trait NewRecords {
    /// Hands `out` their bytes. It is asked several times, and must answer alike.
    fn write(&self, world: &Deltas<'_>, chunk: Pos, out: &mut dyn FnMut(&[u8]));

    /// The bytes that they take.
    fn measure(&self, world: &Deltas<'_>, chunk: Pos) -> Result<usize, Refusal> {
        let mut len = 0usize;
        self.write(world, chunk, &mut |piece| len = len.saturating_add(piece.len()));
        if len > metadata::MAX_BYTES { Err(Refusal::TooManyRecords) } else { Ok(len) }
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
    pub(super) sizes: Sizes,
    /// The length of the old delta, if there is one.
    pub(super) old_len: Option<usize>,
    /// Whether the old patch is copied. A box may get a wider layout that way.
    keeps_cells: bool,
    /// The cells that are packed, in place of the old ones or beside them.
    cells: Option<&'a dyn NewCells>,
    census: Census,
}

impl<'a> Plan<'a> {
    #[inline(always)] // It is then built where it lies, and takes its 150 bytes of stack only once.
    pub(super) fn new(world: &Deltas<'_>, chunk: Pos) -> Self {
        let (sizes, old_len) = world.sizes_of(chunk);
        Self { chunk, sizes, old_len, keeps_cells: true, cells: None, census: Census::NONE }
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
        self.sizes.layout = smallest(world.state.format, crop, count, values);
        self.cells = Some(cells);
        self.keeps_cells = false;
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
        let (old, format) = (&world.patch_of(self.chunk), world.state.format);
        if old.layout.form != Form::Box || part.lines().any(|line| old.layout.crop.has_row(line)) {
            return false;
        }
        let rows = &|line, row: &mut Row| cells.read(world, old, line, row);
        let mut values = old.layout.values();
        self.census.count(rows, part);
        self.census.list(rows, &mut |value| values += usize::from(old.entry_of(value).is_none()));
        let crop = old.layout.crop.union(self.census.crop);
        let count = usize::from(old.layout.cells) + self.census.cells;
        if self.census.cells == 0
            || cells.has_failed()
            || smallest(format, crop, count, values).form != Form::Box
        {
            return false;
        }
        let has_gaps = old.layout.has_gaps || count < crop.volume();
        self.sizes.layout = Layout::boxed(format, crop, count, values, has_gaps);
        self.cells = Some(cells);
        true
    }

    fn write_cells(&mut self, world: &Deltas<'_>, patch: &mut [u8]) -> Result<(), Refusal> {
        let (old, layout) = (&world.patch_of(self.chunk), &self.sizes.layout);
        if self.keeps_cells {
            copy_patch(old, layout, patch)?;
        }
        let Some(cells) = self.cells else { return Ok(()) };
        let packer = &mut Packer::new(layout, patch, old, self.keeps_cells);
        packer.pack(&mut self.census, &|line, row| cells.read(world, old, line, row))?;
        if cells.has_failed() { Err(Refusal::BadSource) } else { Ok(()) }
    }
}

/// A delta whose cells have been written, and that no chain leads to yet.
pub(super) struct Draft {
    pub(super) at: usize,
    /// Whether its cells are in their smallest layout, or `None` if they are as in the old delta.
    is_smallest: Option<bool>,
}

impl Store<'_> {
    /// Writes the cells that were planned. The records come later, when the plan is off the stack.
    #[inline(never)] // Its frame would otherwise add to that of the measuring.
    pub(super) fn write_draft(&mut self, plan: &mut Plan<'_>) -> Result<Draft, Refusal> {
        self.admit(plan.old_len, plan.sizes.len())?;
        let at = self.draft(plan.chunk, &plan.sizes)?;
        let (draft, world) = self.split(at, plan.sizes.len())?;
        let patch = draft.get_mut(plan.sizes.patch_at()..plan.sizes.patch_end()).must()?;
        if let Err(refusal) = plan.write_cells(&world, patch) {
            self.release(at)?;
            return Err(refusal);
        }
        Ok(Draft { at, is_smallest: plan.cells.map(|_| !plan.keeps_cells) })
    }

    /// Gives a draft the records that were measured for it.
    #[inline(never)] // Its frame would lie under the sources on the stack.
    pub(super) fn write_records(
        &mut self,
        draft: &Draft,
        chunk: Pos,
        records: &dyn NewRecords,
    ) -> Result<(), Refusal> {
        let (list, world) = self.records_room(draft.at)?;
        let mut len = 0;
        records.write(&world, chunk, &mut |piece| {
            if let Some(room) = bytes::tail_mut(list, len).get_mut(..piece.len()) {
                bytes::copy(room, 0, piece);
            }
            len += piece.len();
        });
        if len == list.len() {
            return Ok(());
        }
        self.release(draft.at)?;
        Err(Refusal::BadSource)
    }

    /// Gives a draft the records of the old delta.
    #[inline(never)] // Its frame would lie under the sources on the stack.
    pub(super) fn copy_records(&mut self, draft: &Draft, chunk: Pos) -> Result<(), Broken> {
        let (list, world) = self.records_room(draft.at)?;
        bytes::put(list, 0, world.records_of(chunk).list)
    }

    fn records_room(&mut self, at: usize) -> Result<(&mut [u8], Deltas<'_>), Broken> {
        let sizes = self.delta_at(at)?.sizes();
        let (draft, world) = self.split(at, sizes.len())?;
        Ok((draft.get_mut(sizes.records_at()..).must()?, world))
    }

    /// Makes a draft that has its records the delta of its chunk, and gives its offset.
    #[inline(never)] // Its frame would lie under the sources on the stack.
    pub(super) fn finish(&mut self, draft: &Draft, chunk: Pos) -> Result<usize, Refusal> {
        self.publish(draft.at, chunk)?;
        if let Some(is_smallest) = draft.is_smallest {
            let loose = Mark::Loose.flag();
            self.change_marks(draft.at, if is_smallest { 0 } else { loose }, loose)?;
        }
        Ok(draft.at)
    }

    /// Replaces a chunk's cells, and gives the offset of its new delta.
    pub(super) fn rewrite(&mut self, plan: &mut Plan<'_>) -> Result<usize, Refusal> {
        let draft = &self.write_draft(plan)?;
        if plan.sizes.records_len != 0 {
            self.copy_records(draft, plan.chunk)?;
        }
        self.finish(draft, plan.chunk)
    }

    /// Leaves a delta nothing but its marks.
    pub(super) fn empty_delta(&mut self, at: usize, chunk: Pos) -> Result<(), Refusal> {
        let sizes = Sizes::new(chunk, Layout::list(self.state.format, 0, 0));
        self.resize(at, self.delta_at(at)?.len(), sizes.len())?;
        Ok(sizes.write(self.bytes_from(at), chunk)?)
    }
}
