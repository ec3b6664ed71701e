//! Which cells' light an edit has changed.
//!
//! A cell's light changes only if a neighbour's does, or the edit is in it or roofs it, so the
//! changed cells are connected. A cube around the edit is flooded as it is and as it was. If the
//! difference stays clear of the cube's outermost cells, that is all of it.
//!
//! What leaves the cube is only bounded, since another flood would cost as much as it could save.
//! A change starts in the edited cell or in the column that it roofs, and goes on for fewer steps
//! than the reach. If it leaves only by the cube's floor, the column above that can be left out.

use super::Optics;
use super::flood::{Flood, MAX_SKY, Refusal};
use super::lighting::Sought;
use crate::bits::bytes::part;
use crate::grid::{self, Pos, Region, per_axis};

impl Flood<'_, '_> {
    /// Notes the cells whose shades may differ from when `pos` had the `old` optics.
    #[inline(always)]
    pub(super) fn find_changes(
        &mut self,
        pos: &Pos,
        old: Optics,
        touched: &mut Touched,
    ) -> Result<(), Refusal> {
        let new = self.scene.optics_at(*pos);
        if new != old && self.place_around(pos)? {
            self.read();
            self.run();
            self.suppose(old);
            self.run();
            self.bound_changes(new.blocks != old.blocks, touched);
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
    fn bound_changes(&self, may_shade: bool, touched: &mut Touched) {
        let sizes = self.window.sizes;
        let pos = self.middle();
        let edge = sizes.edge() as i32;
        let middle = [edge / 2; 3];
        let changed = self.window.noted().union(Region::at(middle));
        let leaves_by_floor = changed.min[1] < 0;
        let leaves_elsewhere = !Region::new([0, -1, 0], [edge - 1; 3]).encloses(changed);
        let changed = changed.shifted(grid::sub(pos, middle));

        let mut sources = Region::at(pos);
        if may_shade && (leaves_by_floor || leaves_elsewhere) {
            sources.min[1] = self.end_of_shadow(&pos);
        }
        touched.near = changed.with_border(1);
        if leaves_elsewhere || (leaves_by_floor && !may_shade) {
            touched.near = Region::at(pos).with_border(1);
        } else if leaves_by_floor {
            sources.max[1] -= middle[1] + 1;
            sources.min[1] = sources.min[1].min(sources.max[1]);
        } else {
            sources = Region::EMPTY;
        }
        touched.column = [sources.min[1], sources.max[1]];
        touched.cells = touched.near.union(sources.with_border(sizes.reach as u32));

        // Unless a shadow carries it out, a change has spent half an edge of its steps when it leaves.
        if !(may_shade && leaves_by_floor) {
            let steps_left = (sizes.reach - 1).saturating_sub(sizes.edge().div_ceil(2));
            touched.cells = touched.cells.intersection(changed.with_border(steps_left as u32 + 1));
        }
    }

    /// The height of the lowest cell that one at `pos` can roof.
    #[inline(never)]
    fn end_of_shadow(&self, &[x, mut y, z]: &Pos) -> i32 {
        let lowest_lit = self.scene.floor().saturating_sub(self.window.sizes.reach as i32);
        let bottom = lowest_lit.max(y.saturating_sub(2 * MAX_SKY));
        while y > bottom && !self.scene.optics_at([x, y - 1, z]).blocks {
            y -= 1;
        }
        y
    }

    /// Whether `region`, which is at most a chunk and lies in the source, has a touched cell that
    /// is not air.
    #[inline(always)]
    pub(super) fn has_solids(&mut self, touched: &Touched) -> bool {
        self.part = self.region;
        self.read_rows(Sought::Solids, 0);
        self.has_bits(touched)
    }

    #[inline(never)]
    fn has_bits(&self, Touched { near, column: [bottom, top], .. }: &Touched) -> bool {
        let (Region { min, max }, [x, _, middle_z]) = (self.region, self.middle());
        let height = self.region.size()[1] as usize;
        (min[2]..=max[2]).enumerate().any(|(layer, z)| {
            let rows = part(self.window.words, layer * height, height).iter().zip(min[1]..=max[1]);
            rows.filter(|row| *row.0 != 0).any(|(&row, y)| {
                let is_near = near.contains([near.min[0], y, z]);
                if is_near && has_any(row, near.min[0] - min[0], near.max[0] - min[0]) {
                    return true;
                }
                bottom <= top && {
                    // Light goes one step less than the reach. A cell is touched if any of the 26
                    // around it is lit, which is a step nearer on every axis.
                    let steps =
                        ((bottom - y).max(y - top) - 1).max(0) + ((z - middle_z).abs() - 1).max(0);
                    let spare = self.window.sizes.reach as i32 - steps;
                    spare > 0 && has_any(row, x - min[0] - spare, x - min[0] + spare)
                }
            })
        })
    }
}

/// Whether a row has a bit from `first` to `last`, which may lie outside it.
fn has_any(row: u32, first: i32, last: i32) -> bool {
    let (first, last) = (first.max(0), last.min(31));
    first <= last && row >> first << (first + 31 - last) != 0
}

/// The cells whose shades may have changed, and a walk over their chunks.
pub(super) struct Touched {
    /// They are those of this box, and those within reach of the edit's column between these heights.
    near: Region,
    column: [i32; 2],
    /// A box around them all.
    cells: Region,
    pub(super) chunk: Pos,
    is_begun: bool,
}

impl Touched {
    pub(super) const NONE: Self = Self {
        near: Region::EMPTY,
        column: [0; 2],
        cells: Region::EMPTY,
        chunk: [0; 3],
        is_begun: false,
    };

    #[inline(never)]
    pub(super) fn keep_inside(&mut self, bounds: &dyn Fn() -> Region) {
        self.cells = self.cells.intersection(bounds());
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
