//! Flooding the area within reach of a cube with light.
//!
//! The cells of level n or more are those of n + 1 or more, their open neighbours and the lamps of
//! level n. So each level is one dilation of rows of bits, and needs only the rows near enough to
//! the cube for that level to matter.

use super::Optics;
use super::levels::{self, Channel};
use super::sizes::{STRIP, Sizes};
use super::source::{Glows, MAX_SKY, Scene};
use crate::bits::bytes::{part, part_mut, tail, tail_mut};
use crate::error::{Argument, Error, Invariant};
use crate::grid::{self, Pos, Region, per_axis};

/// A bit for each two layers along z, which is set if a step lit a cell in either.
type Layers = u32;

const fn layer_bit(z: usize) -> Layers {
    1 << (z / 2)
}

pub(super) struct Flood<'a> {
    sizes: &'a Sizes,
    scene: &'a dyn Scene,
    /// The area's lowest cell.
    min: Pos,
    /// The cells that light can enter.
    open: &'a mut [u32],
    /// The cells that the flood has reached.
    lit: &'a mut [u32],
    /// The columns into which no sky light comes from above the area.
    roofed: &'a mut [u32],
    /// Half a strip's rows, and at least two layers.
    spare: &'a mut [u32],
    pub(super) levels: &'a mut [u32],
    /// The glows that may occur in the area.
    glows: Glows,
    /// A cell that is taken to have other optics than it has.
    supposed: Option<(Pos, Optics)>,
}

impl<'a> Flood<'a> {
    /// A flood for the cube at `origin`. `words` has the length that `sizes` gives.
    pub(super) fn new(
        sizes: &'a Sizes,
        scene: &'a dyn Scene,
        origin: Pos,
        words: &'a mut [u32],
    ) -> Result<Self, Error> {
        let bounds = scene.bounds();
        let fits = i32::MIN + sizes.reach as i32..=i32::MAX - (sizes.edge + sizes.reach - 1) as i32;
        if !origin.iter().all(|n| fits.contains(n)) {
            return Err(Error::OutOfBounds);
        } else if bounds.max[1].saturating_sub(origin[1].max(bounds.min[1])) > 2 * MAX_SKY {
            return Err(Argument::Sky.into());
        }
        let (mut rest, levels) = words.split_at_mut_checked(sizes.levels_at).must()?;
        levels.fill(0);
        let mut take = |per_strip: usize| rest.split_off_mut(..sizes.strips * per_strip).must();
        Ok(Self {
            sizes,
            scene,
            min: grid::sub(origin, [sizes.reach as i32; 3]),
            open: take(sizes.rows)?,
            lit: take(sizes.rows)?,
            roofed: take(sizes.side)?,
            spare: rest,
            levels,
            glows: 0,
            supposed: None,
        })
    }

    /// Reads the area's blockers, and the roofs above it.
    pub(super) fn read(&mut self) {
        (0..self.sizes.strips).for_each(|strip| self.read_strip(strip));
    }

    /// Some layers of a strip, without the rows and the far columns that lie in a margin.
    fn cells_of(&self, strip: usize, margin: usize, [first, end]: [usize; 2]) -> Region {
        let last = self.sizes.side - 1 - margin;
        let left = strip * STRIP;
        let cell = |local: [usize; 3]| per_axis(|a| self.min[a] + local[a] as i32);
        Region::new(
            cell([left, margin, first]),
            cell([last.min(left + 31).max(left), last, end - 1]),
        )
    }

    fn read_strip(&mut self, strip: usize) {
        let bounds = self.scene.bounds();
        let Sizes { side, rows, .. } = *self.sizes;
        let mut region = self.cells_of(strip, 0, [0, side]);
        let open = part_mut(self.open, strip * rows, rows);
        self.glows |= self.scene.blockers(&region, &region, open).1;
        let columns = u32::MAX >> (32 - region.width());
        open.iter_mut().for_each(|row| *row ^= columns);
        let roofed = part_mut(self.roofed, strip * side, side);
        for (z, roofed) in roofed.iter_mut().enumerate() {
            *roofed = !open.get((z + 1) * side - 1).must().map_or(0, |&top| top);
        }

        // Boxes are read up to the sky, over the columns that have no roof yet. `lit` is still free.
        while region.max[1] < bounds.max[1]
            && let Some(columns) = unroofed(roofed, region.min)
            && !columns.intersection(bounds).is_empty()
        {
            region.min[1] = bounds.min[1].max(region.max[1] + 1);
            region.max[1] = bounds.max[1].min(region.min[1].saturating_add(side as i32 - 1));
            if self.scene.blockers(&region, &region.intersection(columns), self.lit).0 {
                let height = region.size()[1] as usize;
                for (z, roofed) in roofed.iter_mut().enumerate() {
                    *roofed |= part(self.lit, z * height, height).iter().fold(0, |a, b| a | b);
                }
            }
        }
    }

    /// Makes the area what it would be with other optics in one of the cube's cells.
    pub(super) fn suppose(&mut self, pos: Pos, optics: Optics) {
        self.supposed = Some((pos, optics));
        self.glows |= 1 << optics.glow;
        for strip in 0..self.sizes.strips {
            let region = self.cells_of(strip, 0, [0, self.sizes.side]);
            put(tail_mut(self.open, strip * self.sizes.rows), &region, pos, !optics.blocks);
        }
    }

    /// Counts the sky light and the block light into the levels.
    pub(super) fn run(&mut self) {
        if self.roofed.iter().any(|&roofed| roofed != u32::MAX) {
            self.flood_sky();
        }
        // Bit 0 stands for the cells that do not glow.
        if self.glows > 1 {
            self.flood_lamps();
        }
    }

    fn flood_sky(&mut self) {
        let Sizes { side, reach, .. } = *self.sizes;
        for (layer, roofed) in self.roofed.iter().enumerate() {
            let lit = part_mut(self.lit, layer * side, side);
            let mut sky = !roofed;
            for (lit, open) in lit.iter_mut().zip(part(self.open, layer * side, side)).rev() {
                sky &= open;
                *lit = sky;
            }
        }
        let mut changed = Layers::MAX;
        for level in (1..reach + 1).rev() {
            if level < reach {
                changed = self.dilate(level, changed);
            }
            // Once the light has stopped spreading, all lower levels have the same cells.
            if changed == 0 {
                return levels::count(self.sizes, self.levels, self.lit, Channel::Sky, [level, 0]);
            }
            levels::count(self.sizes, self.levels, self.lit, Channel::Sky, [level, level - 1]);
        }
    }

    fn flood_lamps(&mut self) {
        let Sizes { side, reach, strips, .. } = *self.sizes;
        self.lit.fill(0);
        let mut changed = 0;
        let mut is_dark = true;
        for level in (1..reach + 1).rev() {
            if changed != 0 {
                changed = self.dilate(level, changed);
            }
            // A glow above the reach counts as the reach.
            let glows = self.glows & if level == reach { u16::MAX << level } else { 1 << level };
            let margin = reach - level;
            for strip in (0..strips).filter(|_| glows != 0) {
                // The spare rows take half of a strip at a time.
                changed |= self.add_lamps(strip, margin, [margin, side / 2], glows);
                changed |= self.add_lamps(strip, margin, [side / 2, side - margin], glows);
            }
            is_dark &= changed == 0;
            if !is_dark {
                levels::count(
                    self.sizes,
                    self.levels,
                    self.lit,
                    Channel::Block,
                    [level, level - 1],
                );
            }
        }
    }

    /// Lights the cells with these glows among some [cells of a strip](Self::cells_of).
    fn add_lamps(
        &mut self,
        strip: usize,
        margin: usize,
        layers: [usize; 2],
        glows: Glows,
    ) -> Layers {
        let region = self.cells_of(strip, margin, layers);
        self.scene.lamps(&region, glows, self.spare);
        if let Some((pos, optics)) = self.supposed {
            put(self.spare, &region, pos, glows >> optics.glow & 1 != 0);
        }
        let side = self.sizes.side;
        let height = side - 2 * margin;
        let mut changed = 0;
        for (layer, z) in (layers[0]..layers[1]).enumerate() {
            let rows = part_mut(self.lit, (strip * side + z) * side + margin, height);
            if join(rows, tail(self.spare, layer * height)) != 0 {
                changed |= layer_bit(z);
            }
        }
        changed
    }

    /// Spreads the lit cells by a step, to those of `level`. Only the layers beside those that the
    /// last step `changed` can gain any.
    fn dilate(&mut self, level: usize, changed: Layers) -> Layers {
        let Sizes { side, reach, strips, rows, .. } = *self.sizes;
        let margin = reach - level;
        let mut added = 0;
        for strip in 0..strips {
            // What a layer gains waits in the spare rows until the next has been worked out without it.
            let Ok((mut gains, mut waiting)) = self.spare.split_at_mut_checked(side).must() else {
                break;
            };
            let mut waiting_rows = None;
            for z in margin..side - margin + 1 {
                // A layer beyond the cube's border has that much less to spare in y.
                let first = margin + (reach - 1).saturating_sub(z.min(side - 1 - z));
                let at = (strip * side + z) * side + first;
                let len = side - 2 * first;
                let has_gains = z < side - margin
                    && changed & (layer_bit(z - 1) | layer_bit(z) | layer_bit(z + 1)) != 0
                    && gain(
                        part_mut(gains, 0, len),
                        tail(self.open, at),
                        tail(self.lit, at - side),
                        side,
                    );
                if let Some((at, len)) = waiting_rows.take() {
                    join(part_mut(self.lit, at, len), waiting);
                }
                if has_gains {
                    core::mem::swap(&mut gains, &mut waiting);
                    waiting_rows = Some((at, len));
                    added |= layer_bit(z);
                }
            }
        }
        // Two strips tell each other of the two columns that they share.
        if let Some((low, high)) = self.lit.split_at_mut_checked(rows) {
            for (low, high) in low.iter_mut().zip(high) {
                *low |= *high << STRIP;
                *high |= *low >> STRIP;
            }
        }
        added
    }
}

/// The box, of endless height, around the columns that have no roof. The first lies at `x` and `z`.
fn unroofed(roofed: &[u32], [x, _, z]: Pos) -> Option<Region> {
    let is_open = |&roofed: &u32| roofed != u32::MAX;
    let near = roofed.iter().position(is_open)? as i32;
    let far = roofed.iter().rposition(is_open)? as i32;
    let open = roofed.iter().fold(0, |open, roofed| open | !roofed);
    let [left, right] = [open.trailing_zeros() as i32, open.checked_ilog2()? as i32];
    Some(Region::new([x + left, i32::MIN, z + near], [x + right, i32::MAX, z + far]))
}

/// Sets or clears a cell's bit in the rows of a box, if it lies there.
fn put(rows: &mut [u32], region: &Region, pos: Pos, is_set: bool) {
    let [x, y, z] = grid::sub(pos, region.min);
    if region.contains(pos)
        && let Ok(row) = rows.get_mut((y + z * region.size()[1] as i32) as usize).must()
    {
        *row = *row & !(1 << x) | u32::from(is_set) << x;
    }
}

/// Adds `more` to some rows, and returns all bits of what it added.
fn join(rows: &mut [u32], more: &[u32]) -> u32 {
    rows.iter_mut().zip(more).fold(0, |all, (row, more)| {
        *row |= more;
        all | more
    })
}

/// Writes the dark, open cells of some rows that have a lit neighbour, and says whether there are
/// any. `lit` starts one layer before those rows.
fn gain(gains: &mut [u32], open: &[u32], lit: &[u32], side: usize) -> bool {
    let len = gains.len();
    let rows = |at: usize| tail(lit, at).get(..len);
    let Some(own) = rows(side) else { return false };
    let mut any_dark = 0;
    for ((dark, open), own) in gains.iter_mut().zip(open).zip(own) {
        *dark = open & !own;
        any_dark |= *dark;
    }
    // Most rows are all lit or all rock, and often whole layers.
    if any_dark == 0 {
        return false;
    }
    let (Some(before), Some(below), Some(above), Some(after)) =
        (rows(0), rows(side - 1), rows(side + 1), rows(2 * side))
    else {
        return false;
    };
    let mut any = 0;
    for (y, gain) in gains.iter_mut().enumerate().filter(|(_, gain)| **gain != 0) {
        let at = |rows: &[u32]| rows.get(y).copied().unwrap_or(0);
        *gain &= at(own) << 1 | at(own) >> 1 | at(before) | at(below) | at(above) | at(after);
        any |= *gain;
    }
    any != 0
}
