//! Which cells' light an edit has changed.
//!
//! A cell's light changes only if a neighbour's does, or the edit is in it or roofs it, so the
//! changed cells are connected. A cube around the edit is flooded as it is and as it was. If the
//! difference stays clear of the cube's outermost cells, that is all of it.
//!
//! What leaves the cube is only bounded, since another flood would cost as much as it could save.
//! A change starts in the edited cell or in the column that it roofs, and goes on for fewer steps
//! than the reach. One that leaves by a wall or the ceiling has few steps left. Only a shadow that
//! leaves by the floor has them all, so the column from there down is bounded on its own.

use super::Optics;
use super::flood::{Flood, MAX_SKY, Refusal};
use super::lighting::Sought;
use crate::bits::bytes::part;
use crate::grid::{self, Axis, Pos, Region, per_axis};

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
        let shadow_leaves = may_shade && changed.min[1] < 0;
        let inside = Region::new([0, if shadow_leaves { -1 } else { 0 }, 0], [edge - 1; 3]);
        let near = if inside.encloses(changed) { changed } else { self.with_overflow(changed) };
        touched.near = near.shifted(grid::sub(pos, middle)).with_border(1);
        touched.cells = touched.near;

        // A shadow that stays in the cube ends among the changed cells.
        let lowest = if shadow_leaves { i32::MIN } else { pos[1] - (middle[1] - changed.min[1]) };
        let bottom = if may_shade { self.end_of_shadow(&pos, lowest) } else { pos[1] };
        touched.column = [bottom, pos[1]];

        if shadow_leaves {
            let top = pos[1] - (middle[1] + 1);
            let bottom = bottom.min(top);
            let shadow = Region::new([pos[0], bottom, pos[2]], [pos[0], top, pos[2]]);
            touched.shadow = Some([bottom, top]);
            touched.cells = touched.near.union(shadow.with_border(sizes.reach as u32));
        }
    }

    /// Widens the box of the `changed` cells, counted from the cube's corner, by where a change can
    /// get that has spent half an edge of its steps to leave the cube.
    #[inline(never)]
    fn with_overflow(&self, changed: Region) -> Region {
        let sizes = self.window.sizes;
        let edge = sizes.edge() as i32;
        let steps_left = (sizes.reach - 1).saturating_sub(sizes.edge().div_ceil(2)) as i32;
        // On a side by which nothing leaves, only those steps lead away from the edit's column.
        let min = per_axis(|a| {
            let is_down_the_column = a == Axis::Y;
            let start =
                if is_down_the_column || changed.min[a] < 0 { changed.min[a] } else { edge / 2 };
            start - steps_left
        });
        let max = per_axis(|a| steps_left + if changed.max[a] < edge { edge / 2 } else { edge });
        changed.union(Region::new(min, max))
    }

    /// The height of the lowest cell that one at `pos` can roof, but no less than `lowest`.
    #[inline(never)]
    fn end_of_shadow(&self, &[x, mut y, z]: &Pos, lowest: i32) -> i32 {
        let lowest_lit = self.scene.floor().saturating_sub(self.window.sizes.reach as i32);
        let bottom = lowest.max(lowest_lit).max(y.saturating_sub(2 * MAX_SKY));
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
    fn has_bits(&self, Touched { near, column, shadow, .. }: &Touched) -> bool {
        let (Region { min, max }, [x, _, middle_z]) = (self.region, self.middle());
        let height = self.region.size()[1] as usize;
        (min[2]..=max[2]).enumerate().any(|(layer, z)| {
            let rows = part(self.window.words, layer * height, height).iter().zip(min[1]..=max[1]);
            rows.filter(|row| *row.0 != 0).any(|(&row, y)| {
                let in_reach = |&[bottom, top]: &[i32; 2]| {
                    // Light goes one step less than the reach. A cell is touched if any of the 26
                    // around it is lit, which is a step nearer on every axis.
                    let steps =
                        ((bottom - y).max(y - top) - 1).max(0) + ((z - middle_z).abs() - 1).max(0);
                    let spare = self.window.sizes.reach as i32 - steps;
                    if spare > 0 { between(row, x - min[0] - spare, x - min[0] + spare) } else { 0 }
                };
                let is_near = near.contains([near.min[0], y, z])
                    && between(in_reach(column), near.min[0] - min[0], near.max[0] - min[0]) != 0;
                is_near || shadow.as_ref().is_some_and(|shadow| in_reach(shadow) != 0)
            })
        })
    }
}

/// A row's bits from `first` to `last`, which may lie outside it.
fn between(row: u32, first: i32, last: i32) -> u32 {
    let (first, last) = (first.max(0), last.min(31));
    if first <= last { row & (u32::MAX << first) & (u32::MAX >> (31 - last)) } else { 0 }
}

/// The cells whose shades may have changed, and a walk over their chunks.
pub(super) struct Touched {
    /// They are those of this box that are within reach of `column`, and all within reach of `shadow`.
    near: Region,
    /// The heights between which a change can start, in the edit's column.
    column: [i32; 2],
    /// Those of a shadow below the cube.
    shadow: Option<[i32; 2]>,
    /// A box around them all.
    cells: Region,
    pub(super) chunk: Pos,
    is_begun: bool,
}

impl Touched {
    pub(super) const NONE: Self = Self {
        near: Region::EMPTY,
        column: [0; 2],
        shadow: None,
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
