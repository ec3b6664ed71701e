//! Finding the cells that pass a test, a few rows of a chunk at a time.

use crate::grid::{Pos, Positions, Region};
use crate::world::store::Deltas;

/// Which cells are still to be looked at. The cells themselves are the caller's to read.
pub(crate) struct Search {
    region: Region,
    chunks: Positions,
    /// The part of the current chunk in which a cell may pass.
    part: Region,
    /// Where its next rows start, unless it is done.
    next: Option<Pos>,
    /// The last cell of the row that has been reached among the current ones, and its number in them.
    row_end: Pos,
    row_end_number: usize,
}

impl Search {
    /// The most cells in the rows that are given at once.
    pub(crate) const MOST_CELLS: usize = 100;

    pub(crate) fn new(world: &Deltas<'_>, region: Region) -> Self {
        let chunks = world.state.format.edge.chunks_covering(&region).positions();
        Self { region, chunks, part: Region::EMPTY, next: None, row_end: [0; 3], row_end_number: 0 }
    }

    /// The next rows in which a cell may pass `test`. Unless air passes, `base` gives a box outside
    /// which none does in a chunk of the base.
    pub(crate) fn next_rows(
        &mut self,
        world: &Deltas<'_>,
        test: &dyn Fn(u32) -> bool,
        base: &dyn Fn(&Region) -> Region,
    ) -> Option<Region> {
        while self.next.is_none() {
            self.part =
                passing_box(world, self.chunks.next()?, test, base).intersection(self.region);
            self.next = Some(self.part.min).filter(|_| !self.part.is_empty());
        }
        let start @ [x, y, z] = self.next?;
        let max = self.part.max;
        self.row_end = [max[0], y, z];
        self.row_end_number = self.part.width() - 1;
        let mut rows = 1;
        while (rows + 1) * self.part.width() <= Self::MOST_CELLS
            && (rows as u32) <= max[1].abs_diff(y)
        {
            rows += 1;
        }
        let top = y + (rows - 1) as i32;
        self.next = match (top < max[1], z < max[2]) {
            (true, _) => Some([x, top + 1, z]),
            (_, true) => Some([x, self.part.min[1], z + 1]),
            _ => None,
        };
        Some(Region::new(start, [max[0], top, z]))
    }

    /// Where the cell with this number lies in the current rows. The numbers must rise.
    #[inline]
    pub(crate) fn position(&mut self, number: usize) -> Pos {
        while number > self.row_end_number {
            self.row_end_number += self.part.width();
            self.row_end[1] += 1;
        }
        let [x, y, z] = self.row_end;
        [x - (self.row_end_number - number) as i32, y, z]
    }
}

fn passing_box(
    world: &Deltas<'_>,
    chunk: Pos,
    test: &dyn Fn(u32) -> bool,
    base: &dyn Fn(&Region) -> Region,
) -> Region {
    let cells = world.state.cells_of(chunk);
    if test(0) {
        return cells;
    }
    let patch = world.patch_of(chunk);
    let passes = (0..patch.layout.entries.into()).any(|index| test(patch.value(index)));
    let own = if passes { patch.crop().region().shifted(cells.min) } else { Region::EMPTY };
    own.union(base(&cells))
}
