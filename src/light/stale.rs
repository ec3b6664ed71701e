//! Which cells' light an edit has changed.
//!
//! A cell's light changes only if a neighbour's does, or the edit is in it or roofs it, so the
//! changed cells are connected. A cube around the edit is flooded as it is and as it was. If the
//! difference stays clear of the cube's outermost cells, that is all of it.

use super::Optics;
use super::flood::{Flood, MAX_SKY, Refusal};
use super::lighting::Sought;
use crate::grid::{self, Pos, Region, per_axis};

impl Flood<'_, '_> {
    /// Leaves in `region` a box around the cells whose light or optics differ from when `pos` had
    /// the `old` ones.
    #[inline(always)]
    pub(super) fn find_changes(&mut self, pos: &Pos, old: Optics) -> Result<(), Refusal> {
        let new = self.scene.optics_at(*pos);
        if new != old && self.place_around(pos)? {
            self.read();
            self.run();
            self.suppose(old);
            self.run();
            self.bound_changes(new.blocks != old.blocks);
        }
        Ok(())
    }

    /// Says false if the scene has no such cell.
    #[inline(never)]
    fn place_around(&mut self, pos: &Pos) -> Result<bool, Refusal> {
        let origin = per_axis(|a| pos[a].saturating_sub(self.window.sizes.edge() as i32 / 2));
        Ok(self.scene.bounds().contains(*pos) && self.place(&origin).map(|()| true)?)
    }

    #[inline(never)]
    fn bound_changes(&mut self, may_shade: bool) {
        let (sizes, pos) = (self.window.sizes, self.middle());
        let middle = [sizes.edge() as i32 / 2; 3];
        let changed = self.window.noted().union(Region::at(middle));
        if Region::sized([0; 3], [sizes.edge() as u32; 3]).encloses(changed) {
            self.region = changed.shifted(grid::sub(pos, middle));
            return;
        }
        // All within reach may have changed, and so may all within reach of a shadow that leaves the cube.
        let mut sources = Region::at(pos);
        if may_shade && changed.min[1] < 0 {
            let bounds = self.scene.bounds();
            let bottom = bounds.min[1].max(bounds.max[1].saturating_sub(2 * MAX_SKY));
            while sources.min[1] > bottom
                && !self.scene.optics_at(grid::sub(sources.min, [0, 1, 0])).blocks
            {
                sources.min[1] -= 1;
            }
        }
        self.region = sources.with_border(sizes.reach as u32 - 1);
    }

    /// Whether `region`, which is at most a chunk and lies in the source, holds anything but air.
    #[inline(always)]
    pub(super) fn has_solids(&mut self) -> bool {
        self.part = self.region;
        self.read_rows(Sought::Solids, 0);
        self.has_bits()
    }

    #[inline(never)]
    fn has_bits(&self) -> bool {
        let [_, height, depth] = self.region.size();
        self.window.words.iter().take(height as usize * depth as usize).any(|&row| row != 0)
    }
}

/// The chunks that hold or touch some changed cells.
pub(super) struct Touched {
    cells: Region,
    pub(super) chunk: Pos,
    is_begun: bool,
}

impl Touched {
    #[inline(never)]
    pub(super) fn new(changed: &Region, bounds: &dyn Fn() -> Region) -> Self {
        Self {
            cells: changed.with_border(1).intersection(bounds()),
            chunk: [0; 3],
            is_begun: false,
        }
    }

    /// Goes on to the next chunk, and gives its share of the cells.
    #[inline(never)]
    pub(super) fn advance<const EDGE: usize>(&mut self, share: &mut Region) -> bool {
        let chunks = grid::chunks_covering::<EDGE>(self.cells);
        let [x, y, z] = self.chunk;
        self.chunk = match core::mem::replace(&mut self.is_begun, true) {
            _ if chunks.is_empty() => return false,
            false => chunks.min,
            _ if x < chunks.max[0] => [x + 1, y, z],
            _ if y < chunks.max[1] => [chunks.min[0], y + 1, z],
            _ if z < chunks.max[2] => [chunks.min[0], chunks.min[1], z + 1],
            _ => return false,
        };
        let cells = grid::chunk_cells::<EDGE>(self.chunk);
        *share = cells.map_or(Region::EMPTY, |cells| cells.intersection(self.cells));
        true
    }
}
