//! Reading a world: its patches laid over its base. None of this asks where the window is.

mod boxes;
mod records;
mod search;

pub(super) use self::boxes::lay_over;
pub(crate) use self::records::{ChunkRecords, OwnRecord};
pub(super) use self::search::Search;
use super::base::AnyBase;
use super::patch::{Form, Layout};
use super::store::{Deltas, Header, TABLE_SHARE, delta};
use crate::grid::{self, Crop, Pos, Region};

impl Deltas<'_> {
    /// A cell's stored value, wherever it lies.
    pub(super) fn own_cell(&self, pos: Pos) -> Option<u32> {
        if !self.state.changed.contains(pos) {
            return None;
        }
        let (chunk, local) = self.state.format.edge.split(pos);
        self.find(chunk)?.patch().get(local)
    }

    /// A box around a cell in which no cell is stored, if one is known at little cost.
    pub(super) fn absent_around(&self, pos: Pos) -> Option<Region> {
        if self.state.changed.is_empty() {
            return Some(Region::ALL);
        }
        if let Some(side) = self.state.changed.side_of(pos) {
            return Some(side);
        }
        let chunk = self.state.format.edge.split(pos).0;
        let cells = self.state.cells_of(chunk);
        let patch = self.patch_of(chunk);
        if patch.layout.cells == 0 {
            return Some(cells);
        }
        Some(patch.rough_crop().region().shifted(cells.min).side_of(pos)?.intersection(cells))
    }

    /// Whether a chunk's cells or records differ from the base's. A fill may have stored cells that do
    /// not, so it looks for the first that does.
    pub(super) fn is_changed(&self, base: &dyn AnyBase, chunk: Pos) -> bool {
        let edge = self.state.format.edge;
        let differs = |(cell, value)| {
            let under = &mut [0];
            base.read_row(grid::add(edge.origin(chunk), edge.position(cell)), under);
            *under != [value]
        };
        self.patch_of(chunk).cells().any(differs) || ChunkRecords::of(self, base, chunk).differ()
    }

    /// A bound on what one set adds to the deltas and to the reserve.
    pub(super) fn worst_set_bytes(&self) -> usize {
        let format = self.state.format;
        let empty_delta = Header::empty([i32::MAX; 3], format).delta_len() + TABLE_SHARE;
        let mut most = empty_delta + Layout::list(format, 1, 1).len();
        for old in self.all().map(|delta| delta.patch().layout) {
            let (cells, values) = (usize::from(old.cells) + 1, old.values() + 1);
            let list = delta::len_with(&Layout::list(format, cells, values));
            let whole = Layout::boxed(format, Crop::whole(format.edge), cells, values, true);
            let boxed = delta::len_with(&whole);
            let new = match old.form {
                _ if values > Layout::MAX_LIST_ENTRIES => boxed,
                Form::List => list,
                // A set keeps a box until the list is smaller by a fifth.
                Form::Box => (list + list / 4).min(boxed),
            };
            most = most.max(new.saturating_sub(delta::len_with(&old)));
        }
        // The reserve may grow as much again, and a corner touches seven chunks that are then marked.
        2 * most + 7 * empty_delta
    }

    /// Reads the cells along x from `start` as stored values, whatever chunks they lie in.
    pub(super) fn read_row(&self, base: &dyn AnyBase, mut start: Pos, mut rest: &mut [u32]) {
        let edge = self.state.format.edge;
        while !rest.is_empty() {
            let (chunk, [x, y, z]) = edge.split(start);
            let len = rest.len().min(edge.len() - x as usize);
            let Some(part) = rest.split_off_mut(..len) else { return };
            base.read_row(start, part);
            self.patch_of(chunk).read_row([y as u8, z as u8], x as usize, 0, part);
            start[0] = start[0].wrapping_add(len as i32);
        }
    }
}
