//! Writing one cell. It takes the first of these ways that suits the delta:
//!
//! 1. In its place, with at most one more item and one more entry.
//! 2. In a copy of a box with wider indices or a larger crop, which needs no measuring.
//! 3. By a [rewrite](super::rewrite), which finds the smallest layout.

use super::rewrite::{Draft, NewCells, NewRecords, Plan, smallest};
use crate::bits::{self, bytes};
use crate::error::{Error, Invariant};
use crate::grid::{Crop, MAX_EDGE, Pos, Region};
use crate::palette::Row;
use crate::world::patch::{Form, Layout, Patch};
use crate::world::refusal::Refusal;
use crate::world::store::{Deltas, Mark, Sizes, Store, delta};

/// A list is compared with a box whenever it has grown by this many items.
const ITEMS_BETWEEN_CHECKS: usize = 8;
/// No box of fewer cells is smaller than their list.
const FEWEST_IN_A_BOX: usize = 4;
/// Indices of this many bits are not widened before the unused entries have been dropped.
const WIDEST_UNCHECKED: u8 = 5;

/// Whether a delta would shrink by enough in its other form to be worth rewriting in a set. Tidying takes
/// back the rest.
fn is_far_smaller(smallest: &Layout, planned: &Layout) -> bool {
    let len = delta::len_with(smallest);
    smallest.form != planned.form && len + len / 4 < delta::len_with(planned)
}

/// The write of one cell.
#[derive(Clone, Copy)]
pub(in crate::world) struct CellWrite {
    pub(in crate::world) chunk: Pos,
    pub(in crate::world) local: Pos,
    pub(in crate::world) value: u32,
    /// The base's value there. A cell that gets it back is no longer stored.
    pub(in crate::world) under: u32,
}

impl CellWrite {
    fn stored(&self) -> Option<u32> {
        (self.value != self.under).then_some(self.value)
    }
}

impl NewCells for CellWrite {
    fn crop(&self, old: &Patch<'_>) -> Crop {
        old.crop().including(self.local)
    }

    fn read(&self, _: &Deltas<'_>, old: &Patch<'_>, line: [u8; 2], row: &mut Row) -> u32 {
        let [x, y, z] = self.local;
        let own = u32::from(line == [y as u8, z as u8]) << x;
        row[x as usize % MAX_EDGE] = self.value;
        old.read_row(line, own, row) | if self.stored().is_some() { own } else { 0 }
    }
}

/// What a write makes of a delta that keeps its form.
struct Step {
    old: Layout,
    new: Layout,
    /// The cell's entry. It is the last of the new layout if the value is new.
    entry: usize,
    /// The number of the cell's item in a list.
    item: usize,
}

impl Step {
    fn has_new_value(&self) -> bool {
        self.new.values() > self.old.values()
    }
}

impl Store<'_> {
    pub(in crate::world) fn set(&mut self, write: &CellWrite, pos: Pos) -> Result<(), Error> {
        self.state.link.check_whole(write.chunk)?;
        if let Some(at) = self.with_room(&|store| store.write_cell(write))? {
            self.state.history.note(&Region::at(pos));
            self.commit(at, write.chunk, Crop::at(write.local), 0)?;
        }
        Ok(())
    }

    /// Replaces records of one cell, and with a `write` its value too.
    pub(in crate::world) fn edit_cell(
        &mut self,
        pos: Pos,
        write: Option<&CellWrite>,
        records: &dyn NewRecords,
    ) -> Result<(), Error> {
        let (chunk, local) = self.state.format.edge.split(pos);
        self.state.link.check_whole(chunk)?;
        let at = self.with_room(&|store| {
            let draft =
                &store.draft_cell(chunk, write, records.measure(&store.deltas(), chunk)?)?;
            store.write_records(draft, chunk, records)?;
            store.finish(draft, chunk)
        })?;
        match write {
            Some(_) => self.state.history.note(&Region::at(pos)),
            None => self.state.history.count(),
        }
        Ok(self.commit(at, chunk, write.map_or(Crop::EMPTY, |_| Crop::at(local)), 0)?)
    }

    #[inline(never)] // Its plan would lie under the records on the stack.
    fn draft_cell(
        &mut self,
        chunk: Pos,
        write: Option<&CellWrite>,
        records_len: usize,
    ) -> Result<Draft, Refusal> {
        let plan = &mut Plan::new(&self.deltas(), chunk);
        plan.sizes.records_len = records_len;
        if let Some(write) = write {
            plan.replace_cells(&self.deltas(), write)?;
        }
        self.write_draft(plan)
    }

    /// Gives the offset of the delta, unless the cell has the value already.
    fn write_cell(&mut self, write: &CellWrite) -> Result<Option<usize>, Refusal> {
        let delta = self.deltas().find(write.chunk);
        let patch = &delta.map_or(Patch::empty(self.state.format), |delta| delta.patch());
        let own = patch.get(write.local);
        if own.unwrap_or(write.under) == write.value {
            return Ok(None);
        }
        let Some(at) = delta.map(|delta| delta.at) else {
            return self.write_first(write).map(Some);
        };
        if let Some(step) = &self.plan_step(patch, write, own.is_some()) {
            match self.take_step(at, step, write) {
                // The smallest layout may still fit.
                Err(Refusal::Full(_)) => {}
                written => return written.map(Some),
            }
        }
        self.write_beside(write, None).map(Some)
    }

    /// Gives a chunk that has no delta a list of one cell.
    fn write_first(&mut self, write: &CellWrite) -> Result<usize, Refusal> {
        let layout = Layout::list(self.state.format, 1, 1);
        let (sizes, cell) =
            (&Sizes::new(write.chunk, layout), self.state.format.edge.index(write.local).must()?);
        self.admit(None, sizes.len())?;
        let draft = self.draft(write.chunk, sizes)?;
        let patch = self.bytes_from(draft + sizes.patch_at());
        layout.put_value(patch, 0, write.value)?;
        layout.put_item(patch, 0, cell, 0)?;
        self.publish(draft, write.chunk)?;
        Ok(draft)
    }

    /// Copies the chunk's box to a `wider` layout, or else rewrites the chunk with the cell.
    #[inline(never)] // Most writes need no plan, which takes 150 bytes of stack.
    fn write_beside(
        &mut self,
        write: &CellWrite,
        wider: Option<&Layout>,
    ) -> Result<usize, Refusal> {
        let plan = &mut Plan::new(&self.deltas(), write.chunk);
        match wider {
            Some(layout) => plan.sizes.layout = *layout,
            None => plan.replace_cells(&self.deltas(), write)?,
        }
        self.rewrite(plan)
    }

    /// `None` if the chunk should be measured again.
    fn plan_step(&self, patch: &Patch<'_>, write: &CellWrite, was_stored: bool) -> Option<Step> {
        let (old, format) = (patch.layout, self.state.format);
        let cells = usize::from(old.cells) + usize::from(write.stored().is_some())
            - usize::from(was_stored);
        // An absent cell has entry 0.
        let known = write.stored().map_or(Some(0), |value| patch.entry_of(value));
        let values = old.values() + usize::from(known.is_none());
        if cells == 0 {
            return None;
        }
        if old.form == Form::List {
            let new = Layout::list(format, cells, values);
            let has_grown = cells > old.cells.into() && cells % ITEMS_BETWEEN_CHECKS == 0;
            let suits = new.item_len == old.item_len
                && values <= Layout::MAX_LIST_ENTRIES.min(cells + 1)
                && !(has_grown
                    && is_far_smaller(&smallest(format, write.crop(patch), cells, values), &new));
            let item = patch.search(format.edge.index(write.local)?).0;
            return suits.then_some(Step { old, new, entry: known.unwrap_or(values - 1), item });
        }
        let is_inside = old.crop.index(write.local).is_some();
        let has_entry = known.is_some() && (old.has_gaps || write.stored().is_some());
        if is_inside && has_entry {
            return Some(Step {
                old,
                new: Layout { cells: cells as u16, ..old },
                entry: known?,
                item: 0,
            });
        }
        let crop = old.crop.including(write.local);
        let new = Layout::boxed(format, crop, cells, values, old.has_gaps || cells < crop.volume());
        let entry = match known {
            Some(entry) if write.stored().is_some() => {
                entry + usize::from(new.has_gaps != old.has_gaps)
            }
            Some(gap) => gap,
            None => usize::from(new.entries) - 1,
        };
        let is_wasteful = new.width > old.width && old.width >= WIDEST_UNCHECKED
            || is_far_smaller(&smallest(format, crop, cells, values), &new);
        (!is_wasteful).then_some(Step { old, new, entry, item: 0 })
    }

    fn take_step(
        &mut self,
        mut at: usize,
        step: &Step,
        write: &CellWrite,
    ) -> Result<usize, Refusal> {
        let Step { old, new, entry, item } = step;
        let is_same_stream =
            new.crop == old.crop && new.width == old.width && new.has_gaps == old.has_gaps;
        if !is_same_stream {
            at = self.write_beside(write, Some(new))?;
        } else if step.has_new_value() || new.form == Form::List && new.cells != old.cells {
            at = self.reshape(at, write.chunk, step)?;
        }
        let delta = self.bytes_from(at);
        delta::set_cell_count(delta, new.cells)?;
        let patch = bytes::tail_mut(delta, delta::len_with(new) - new.len());
        if step.has_new_value() {
            new.put_value(patch, *entry, write.value)?;
        }
        if new.form == Form::Box {
            let stream = patch.get_mut(new.palette_len()..new.len()).must()?;
            bits::put(stream, new.crop.index(write.local).must()?, new.width.into(), *entry);
        } else if write.stored().is_some() {
            let cell = self.state.format.edge.index(write.local).must()?;
            new.put_item(
                self.bytes_from(at + delta::len_with(new) - new.len()),
                *item,
                cell,
                *entry,
            )?;
        }
        let is_tight = new.form == Form::List
            && new.cells > old.cells
            && usize::from(new.cells) < FEWEST_IN_A_BOX;
        if !is_tight {
            self.change_marks(at, Mark::Loose.flag(), 0)?;
        }
        Ok(at)
    }

    /// Opens room in a delta for an entry and an item, or closes that of an item.
    fn reshape(&mut self, at: usize, chunk: Pos, step: &Step) -> Result<usize, Refusal> {
        let Step { old, new, item, .. } = step;
        let sizes = self.delta_at(at)?.sizes();
        let (new_sizes, start) = (sizes.with_layout(*new), sizes.patch_at());
        let (old_len, new_len) = (sizes.len(), new_sizes.len());
        let mut at = at;
        if new_len > old_len {
            self.admit(Some(old_len), new_len)?;
            at = self.resize(at, old_len, new_len)?;
        }
        // What follows the item moves by the whole change, and what precedes it by a new entry.
        let rest = start + old.item_at(item + usize::from(new.cells < old.cells));
        let delta = self.bytes_from(at);
        bytes::shift(delta, rest, rest + new_len - old_len, old_len - rest)?;
        let items_len = old.item_at(*item) - old.palette_len();
        bytes::shift(delta, start + old.palette_len(), start + new.palette_len(), items_len)?;
        new_sizes.write(delta, chunk)?;
        if new_len < old_len {
            self.resize(at, old_len, new_len)?;
        }
        Ok(at)
    }
}
