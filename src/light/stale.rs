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

use super::flood::Flood;
use super::sizes::Sizes;
use super::source::{MAX_SKY, Scene};
use super::{Optics, levels};
use crate::cells::{Cells, Mask};
use crate::error::Error;
use crate::grid::{self, Axis, Pos, Region, per_axis};
use crate::voxel::Voxel;

/// The box around an edited cell and those whose light differs from when it had the `old` optics,
/// counted from the corner of the cube around it.
pub(super) fn changed_cells(
    sizes: &Sizes,
    scene: &dyn Scene,
    pos: Pos,
    old: Optics,
    words: &mut [u32],
) -> Result<Region, Error> {
    let half = sizes.edge as i32 / 2;
    let mut flood = Flood::new(sizes, scene, per_axis(|a| pos[a].saturating_sub(half)), words)?;
    flood.read();
    flood.run();
    flood.suppose(pos, old);
    flood.run();
    Ok(levels::box_of_nonzero(sizes, flood.levels).union(Region::at([half; 3])))
}

/// The cells whose shades may have changed: those of `near` that are within reach of `column`, and
/// all within reach of `shadow`.
pub(super) struct Touched {
    reach: i32,
    near: Region,
    /// The edited cell and those that it roofs, where a change can start.
    column: Region,
    /// The part of a shadow that lies below the cube. It is mostly empty.
    shadow: Region,
}

// In line, `new` and `name_chunks` would add to the frames that lie under the flood's reads.
impl Touched {
    /// Bounds what the `changed` cells may lead to. An edit `may_shade` if it changed whether its cell
    /// blocks light. `floor` is the height of the lowest cell whose light anyone asks for.
    #[inline(never)]
    pub(super) fn new(
        sizes: &Sizes,
        scene: &dyn Scene,
        pos: Pos,
        changed: Region,
        may_shade: bool,
        floor: i32,
    ) -> Self {
        let edge = sizes.edge as i32;
        let origin = grid::sub(pos, [edge / 2; 3]);
        let shadow_leaves = may_shade && changed.min[1] < 0;
        let inside = Region::new([0, if shadow_leaves { -1 } else { 0 }, 0], [edge - 1; 3]);
        let near = if inside.encloses(changed) { changed } else { with_overflow(sizes, changed) };

        // The shadow ends on a blocker. One that stays in the cube ends among the changed cells.
        let reach = sizes.reach as i32;
        let [x, y, z] = pos;
        let lowest = if shadow_leaves { i32::MIN } else { origin[1] + changed.min[1] };
        let lowest = lowest.max(floor.saturating_sub(reach)).max(y.saturating_sub(2 * MAX_SKY));
        let mut bottom = y;
        while may_shade && bottom > lowest && !scene.optics_at([x, bottom - 1, z]).blocks {
            bottom -= 1;
        }
        let below_cube = origin[1] - 1;
        let shadow = Region::new([x, bottom.min(below_cube), z], [x, below_cube, z]);
        Self {
            reach,
            near: near.shifted(origin).with_border(1),
            column: Region::new([x, bottom, z], pos),
            shadow: if shadow_leaves { shadow } else { Region::EMPTY },
        }
    }

    /// Hands `stale` each chunk of `source` with a touched cell that is not air.
    #[inline(never)]
    pub(super) fn name_chunks<const EDGE: usize, C: Cells>(
        &self,
        source: &C,
        rows: &mut [u32],
        mut stale: impl FnMut(Pos),
    ) {
        let all = self.near.union(self.shadow.with_border(self.reach as u32));
        let all = all.intersection(source.bounds());
        for chunk in grid::chunks_covering::<EDGE>(all) {
            let Some(cells) = grid::chunk_cells::<EDGE>(chunk) else { continue };
            let part = cells.intersection(all);
            Mask::read(source, &part, &|value| value != C::Voxel::AIR, rows);
            if self.is_any_in(part, rows) {
                stale(chunk);
            }
        }
    }

    /// Whether the mask of a box has any of them.
    fn is_any_in(&self, Region { min, max }: Region, rows: &[u32]) -> bool {
        let row_starts = Region::new(min, [min[0], max[1], max[2]]);
        row_starts.positions().zip(rows).filter(|(_, row)| **row != 0).any(|([x, y, z], row)| {
            // Light goes one step less than the reach. A cell is touched if any of the 26 around it
            // is lit, which is a step nearer on every axis.
            let within_reach = |column @ Region { min, max }: &Region| {
                let steps = |a: Axis, at: i32| ((min[a] - at).max(at - max[a]) - 1).max(0);
                if column.is_empty() {
                    return 0;
                }
                match self.reach - steps(Axis::Y, y) - steps(Axis::Z, z) {
                    spare @ 1.. => between(min[0] - x - spare, min[0] - x + spare),
                    _ => 0,
                }
            };
            let Region { min, max } = self.near;
            let is_near = self.near.contains([min[0], y, z]);
            let near = if is_near { between(min[0] - x, max[0] - x) } else { 0 };
            row & (near & within_reach(&self.column) | within_reach(&self.shadow)) != 0
        })
    }
}

/// Widens the box of the `changed` cells, counted from the cube's corner, by where a change can get
/// that has spent half an edge of its steps to leave the cube.
fn with_overflow(sizes: &Sizes, changed: Region) -> Region {
    let edge = sizes.edge as i32;
    let steps_left = (sizes.reach - 1).saturating_sub(sizes.edge.div_ceil(2)) as i32;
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

/// The bits from `first` to `last`, which may lie outside a word.
fn between(first: i32, last: i32) -> u32 {
    let (first, last) = (first.max(0), last.min(31));
    if first <= last { (u32::MAX << first) & (u32::MAX >> (31 - last)) } else { 0 }
}
