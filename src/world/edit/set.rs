//! Writing one cell. It takes the first of these ways that suits the delta:
//!
//! 1. In its place, with at most one more item and one more entry.
//! 2. In a copy of a box with wider indices or a larger crop, which needs no measuring.
//! 3. By a [rewrite](super::rewrite), which finds the smallest layout.

use super::rewrite::{NewCells, Plan, smallest};
use crate::bits::{self, bytes};
use crate::error::{Error, Invariant};
use crate::grid::{Crop, MAX_EDGE, Pos, Region};
use crate::palette::Row;
use crate::world::patch::{Form, Format, Layout, Patch};
use crate::world::refusal::Refusal;
use crate::world::store::{Deltas, Header, Mark, Store, delta};

/// A list is compared with a box whenever it has grown by this many items.
const ITEMS_BETWEEN_CHECKS: usize = 8;
/// No box of fewer cells is smaller than their list.
const FEWEST_IN_A_BOX: u16 = 4;
/// Indices of this many bits are not widened before the unused entries have been dropped.
const WIDEST_UNCHECKED: u8 = 5;

/// Whether a delta would shrink by enough in its other form to be worth rewriting in a set. Tidying takes
/// back the rest.
fn is_far_smaller(smallest: &Layout, planned: &Layout) -> bool {
    let len = delta::len_with(smallest);
    smallest.form != planned.form && len + len / 4 < delta::len_with(planned)
}

/// The write of one cell.
pub(crate) struct CellWrite {
    pub(crate) chunk: Pos,
    pub(crate) local: Pos,
    /// `None` for the base's value, which is not stored.
    pub(crate) value: Option<u32>,
    /// The base's value there.
    pub(crate) under: u32,
}

impl NewCells for CellWrite {
    fn crop(&self, old: &Patch<'_>) -> Crop {
        old.crop().including(self.local)
    }

    fn read(&self, _: &Deltas<'_>, old: &Patch<'_>, line: [u8; 2], row: &mut Row) -> u32 {
        let [x, y, z] = self.local;
        let own = u32::from(line == [y as u8, z as u8]) << x;
        row[x as usize % MAX_EDGE] = self.value.unwrap_or(0);
        old.read_row(line, 0, own, row) | if self.value.is_some() { own } else { 0 }
    }
}

/// What a write makes of a patch that keeps its form.
struct Change {
    old: Layout,
    new: Layout,
    /// The cell's index in the new palette. A new value comes last.
    index: usize,
    /// The number of the cell's item in a list.
    item: usize,
}

impl Change {
    /// `None` if the chunk should be measured again.
    fn of(format: Format, patch: &Patch<'_>, write: &CellWrite, was_stored: bool) -> Option<Self> {
        let old = patch.layout;
        let is_stored = write.value.is_some();
        let cells = usize::from(old.cells) + usize::from(is_stored) - usize::from(was_stored);
        let place = write.value.map(|value| patch.place_of(value).unwrap_or(old.values()));
        let values = old.values() + usize::from(place == Some(old.values()));
        let would_shrink =
            |new: &Layout| is_far_smaller(&smallest(format, write.crop(patch), cells, values), new);
        let mut new = Layout { cells: cells as u16, ..old };
        let mut item = 0;
        let mut suits = true;
        if old.form == Form::List {
            new = Layout::list(format, cells, values);
            item = patch.search(format.edge.index(write.local)?).0;
            let is_checked = new.cells > old.cells && cells % ITEMS_BETWEEN_CHECKS == 0;
            suits = new.item_len == old.item_len
                && values <= Layout::MAX_LIST_ENTRIES.min(cells + 1)
                && !(is_checked && would_shrink(&new));
        } else if values > old.values()
            || old.crop.index(write.local).is_none()
            || !is_stored && !old.has_gaps
        {
            // The box needs an entry, a larger crop or its first gap.
            let crop = write.crop(patch);
            new = Layout::boxed(format, crop, cells, values, old.has_gaps || cells < crop.volume());
            suits = (new.width == old.width || old.width < WIDEST_UNCHECKED) && !would_shrink(&new);
        }
        // An absent cell has index 0.
        let index = place.map_or(0, |place| place + usize::from(new.has_gaps));
        (suits && cells != 0).then_some(Self { old, new, index, item })
    }
}

impl Store<'_> {
    pub(crate) fn set(&mut self, write: &CellWrite, pos: Pos) -> Result<(), Error> {
        self.state.journal.check_whole(write.chunk)?;
        if let Some(at) = self.with_room(|store| store.write_cell(write))? {
            self.state.history.note(&Region::at(pos));
            self.commit(at, write.chunk, Crop::at(write.local), 0)?;
        }
        Ok(())
    }

    /// Gives the offset of the delta, unless the cell has the value already.
    #[inline(never)] // Its frame would lie under the search for room on the stack.
    fn write_cell(&mut self, write: &CellWrite) -> Result<Option<usize>, Refusal> {
        let delta = self.deltas().find(write.chunk);
        let patch = &delta.map_or(Patch::empty(self.state.format), |delta| delta.patch());
        let stored = patch.get(write.local);
        if stored.unwrap_or(write.under) == write.value.unwrap_or(write.under) {
            return Ok(None);
        }
        if let Some(change) = &Change::of(self.state.format, patch, write, stored.is_some()) {
            match self.make_space(delta.map(|delta| delta.at), write, change) {
                Ok(at) => return self.put_cell(at, write, change).map(|()| Some(at)),
                // The smallest layout may still fit.
                Err(Refusal::Full(_)) => {}
                Err(refusal) => return Err(refusal),
            }
        }
        self.write_beside(write, None).map(Some)
    }

    /// Copies the chunk's box to a `wider` layout, or else rewrites the chunk with the cell.
    fn write_beside(
        &mut self,
        write: &CellWrite,
        wider: Option<&Layout>,
    ) -> Result<usize, Refusal> {
        let plan = &mut Plan::new(&self.deltas(), write.chunk);
        match wider {
            Some(layout) => plan.header.layout = *layout,
            None => plan.replace_cells(&self.deltas(), write)?,
        }
        self.rewrite(plan)
    }

    /// Gives the chunk a delta in the new layout, and gives its offset. `at` is that of the old one.
    fn make_space(
        &mut self,
        at: Option<usize>,
        write: &CellWrite,
        Change { old, new, item, .. }: &Change,
    ) -> Result<usize, Refusal> {
        let Some(mut at) = at else {
            let header = &Header::new(write.chunk, *new);
            self.admit(None, header.delta_len())?;
            let draft = &self.draft(write.chunk, header)?;
            return Ok(self.publish(draft)?);
        };
        if new.crop != old.crop || new.width != old.width || new.has_gaps != old.has_gaps {
            return self.write_beside(write, Some(new));
        }
        if new.entries == old.entries && (new.form == Form::Box || new.cells == old.cells) {
            return Ok(at);
        }
        let mut header = self.delta_at(at)?.header();
        let old_len = header.delta_len();
        header.layout = *new;
        let new_len = header.delta_len();
        if new_len > old_len {
            self.admit(Some(old_len), new_len)?;
            at = self.resize(at, old_len, new_len)?;
        }
        // What follows the item moves by the whole change, and what precedes it by a new entry.
        let start = header.patch().start;
        let rest = start + old.item_at(item + usize::from(new.cells < old.cells));
        let delta = self.bytes_from(at);
        bytes::shift(delta, rest, rest + new_len - old_len, old_len - rest)?;
        let items_len = old.item_at(*item) - old.palette_len();
        bytes::shift(delta, start + old.palette_len(), start + new.palette_len(), items_len)?;
        header.write(delta, write.chunk)?;
        if new_len < old_len { self.resize(at, old_len, new_len) } else { Ok(at) }
    }

    /// Writes the cell to a delta that has the new layout.
    fn put_cell(&mut self, at: usize, write: &CellWrite, change: &Change) -> Result<(), Refusal> {
        let Change { old, new, index, item } = change;
        let edge = self.state.format.edge;
        let delta = self.bytes_from(at);
        delta::set_cell_count(delta, new.cells)?;
        let patch = bytes::tail_mut(delta, delta::header_len(new.form));
        if let Some(value) = write.value.filter(|_| new.values() > old.values()) {
            new.put_value(patch, *index, value)?;
        }
        if new.form == Form::Box {
            let stream = patch.get_mut(new.palette_len()..new.len()).must()?;
            bits::put(stream, new.crop.index(write.local).must()?, new.width.into(), *index);
        } else if write.value.is_some() {
            new.put_item(patch, *item, edge.index(write.local).must()?, *index)?;
        }
        if new.form == Form::Box || new.cells <= old.cells || new.cells >= FEWEST_IN_A_BOX {
            self.change_marks(at, Mark::Untidy.flag(), 0)?;
        }
        Ok(())
    }
}
