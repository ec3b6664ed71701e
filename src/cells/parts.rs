//! Walking a box of cells a chunk at a time, in little stack.

use crate::grid::{self, Pos, Region, Window};

/// The part of a box that lies in one chunk of a window.
pub(crate) struct Parts {
    pub(crate) cells: Region,
    /// The chunk's lowest corner, and its index.
    pub(crate) origin: Pos,
    pub(crate) index: usize,
}

impl Parts {
    /// Before the first part.
    pub(crate) const START: Self = Self { cells: Region::EMPTY, origin: [0; 3], index: usize::MAX };

    /// Moves on to the next part of `region`, in the order of the indices, and says if there is one.
    #[inline(never)]
    pub(crate) fn advance(&mut self, window: &Window, region: &Region) -> bool {
        let (end, last) = (region.max[0].min(window.cells().max[0]), window.edge.len() as i32 - 1);
        if self.index != Self::START.index && self.cells.max[0] < end {
            // The next chunk along x needs no search.
            let x = self.cells.max[0] + 1;
            (self.origin[0], self.cells.min[0], self.cells.max[0]) = (x, x, end.min(x + last));
            self.index += 1;
            return true;
        }
        let inside = region.intersection(window.cells());
        let mut corner = inside.min;
        if self.index != Self::START.index {
            let Region { min: [.., z], max } = self.cells;
            corner = match grid::per_axis(|a| max[a] < inside.max[a]) {
                [_, true, _] => [corner[0], max[1] + 1, z],
                [_, _, true] => [corner[0], corner[1], max[2] + 1],
                _ => return false,
            };
        } else if inside.is_empty() {
            return false;
        }
        let Some((index, local)) = window.locate(window.edge, corner) else { return false };
        let origin = grid::sub(corner, local);
        let cells = Region::new(corner, grid::per_axis(|a| inside.max[a].min(origin[a] + last)));
        *self = Self { cells, origin, index };
        true
    }
}
