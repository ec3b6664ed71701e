//! Which cells' light an edit has changed.
//!
//! A cell's light changes only if a neighbour's does, or the edit is in it or roofs it, so the
//! changed cells are connected. A cube around the edit is flooded as it is and as it was. If the
//! difference stays clear of the cube's outermost cells, that is all of it.

use super::Optics;
use super::flood::{Flood, MAX_SKY};
use super::lighting::Scene;
use super::window::Window;
use crate::error::Error;
use crate::grid::{self, Pos, Region, per_axis};

/// A box around the cells whose light or optics differ from when `pos` had the `old` ones.
#[inline(never)]
pub(super) fn changed_cells(
    window: &mut Window<'_>,
    scene: &dyn Scene,
    pos: Pos,
    old: Optics,
) -> Result<Region, Error> {
    let (new, sizes) = (scene.optics_at(pos), window.sizes);
    if new == old || !scene.bounds().contains(pos) {
        return Ok(Region::EMPTY);
    }
    let origin = per_axis(|a| pos[a].saturating_sub(sizes.edge() as i32 / 2));
    let mut flood = Flood::read(window, scene, origin)?;
    flood.run(None);
    flood.run(Some((pos, old)));
    let changed = window.noted().union(Region::at(grid::sub(pos, origin)));
    if Region::sized([0; 3], [sizes.edge() as u32; 3]).encloses(changed) {
        return Ok(changed.shifted(origin));
    }
    // All within reach may have changed, and so may all within reach of a shadow that leaves the cube.
    let mut sources = Region::at(pos);
    if new.blocks != old.blocks && changed.min[1] < 0 {
        let bottom = scene.bounds().min[1].max(scene.bounds().max[1].saturating_sub(2 * MAX_SKY));
        while sources.min[1] > bottom && !scene.optics_at(grid::sub(sources.min, [0, 1, 0])).blocks
        {
            sources.min[1] -= 1;
        }
    }
    Ok(sources.with_border(sizes.reach as u32 - 1))
}
