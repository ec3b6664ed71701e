//! Flooding a window with light.
//!
//! The cells of level n or more are those of n + 1 or more, their open neighbours and the lamps of
//! level n. So each level is one dilation of rows of bits, and needs only the rows near enough to
//! the cube for that level to matter.

use super::Optics;
use super::lighting::Scene;
use super::window::{Kind, STRIP, Sizes, Window};
use crate::bits::bytes::{part, part_mut, tail_mut};
use crate::error::{Argument, Error};
use crate::grid::{self, Pos, Region, per_axis};

/// How far above a window roofs are looked for: the height of the tallest world.
pub(super) const MAX_SKY: i32 = 1 << 16;

/// A window that has been read.
pub(super) struct Flood<'a, 'b> {
    pub(super) window: &'a mut Window<'b>,
    scene: &'a dyn Scene,
    /// The window's lowest cell.
    min: Pos,
    /// A bit for each level of glow that may occur in it.
    glows: u16,
}

impl<'a, 'b> Flood<'a, 'b> {
    /// Reads the cells within reach of the cube at `origin`, and the roofs above them.
    #[inline(never)]
    pub(super) fn read(
        window: &'a mut Window<'b>,
        scene: &'a dyn Scene,
        origin: Pos,
    ) -> Result<Self, Error> {
        let (sizes, bounds) = (window.sizes, scene.bounds());
        let fits = i32::MIN + sizes.reach as i32..=i32::MAX - (sizes.side - sizes.reach) as i32 + 1;
        if !origin.iter().all(|n| fits.contains(n)) {
            return Err(Error::OutOfBounds);
        } else if bounds.max[1].saturating_sub(origin[1].max(bounds.min[1])) > MAX_SKY {
            return Err(Argument::Sky.into());
        }
        let mut flood =
            Self { window, scene, min: grid::sub(origin, [sizes.reach as i32; 3]), glows: 0 };
        for strip in 0..sizes.strips() {
            flood.read_strip(strip);
        }
        Ok(flood)
    }

    /// The cells of a strip that lie at least `margin` inside the window.
    #[inline(never)]
    fn cells(&self, strip: usize, margin: usize) -> Region {
        let last = self.window.sizes.side - 1 - margin;
        let corner =
            |x: usize, rest: usize| grid::add(self.min, [x as i32, rest as i32, rest as i32]);
        Region::new(corner(strip * STRIP, margin), corner(last.min(strip * STRIP + 31), last))
    }

    fn read_strip(&mut self, strip: usize) {
        let (mut region, sizes) = (self.cells(strip, 0), self.window.sizes);
        let open = part_mut(self.window.open, strip * sizes.rows(), sizes.rows());
        self.glows |= self.scene.read_blockers(&region, open).glows;
        let columns = u32::MAX >> (32 - region.width());
        open.iter_mut().for_each(|row| *row ^= columns);

        // Roofs matter only to the columns that are open at the window's top.
        let cover = part_mut(self.window.cover, strip * sizes.side, sizes.side);
        let mut uncovered = 0;
        for (z, cover) in cover.iter_mut().enumerate() {
            let top = open.get((z + 1) * sizes.side - 1).map_or(0, |&top| top);
            (*cover, uncovered) = (!top, uncovered | top);
        }
        let bounds = self.scene.bounds();
        while uncovered != 0 && region.max[1] < bounds.max[1] {
            region.min[1] = bounds.min[1].max(region.max[1] + 1);
            region.max[1] = bounds.max[1].min(region.min[1].saturating_add(sizes.side as i32 - 1));
            if self.scene.read_blockers(&region, self.window.lit).blockers {
                let height = region.size()[1] as usize;
                uncovered = 0;
                for (z, cover) in cover.iter_mut().enumerate() {
                    let rows = part(self.window.lit, z * height, height);
                    *cover = rows.iter().fold(*cover, |cover, row| cover | row);
                    uncovered |= !*cover;
                }
            }
        }
    }

    /// Notes both kinds of light in the window, or what they would be with other optics in one cell
    /// of the cube. After that the window no longer matches the scene.
    #[inline(never)]
    pub(super) fn run(&mut self, instead: Option<(Pos, Optics)>) {
        if let Some((pos, optics)) = instead {
            self.glows |= 1 << optics.glow;
            for strip in 0..self.window.sizes.strips() {
                let (region, rows) = (self.cells(strip, 0), self.window.sizes.rows());
                put(tail_mut(self.window.open, strip * rows), &region, pos, !optics.blocks);
            }
        }
        self.flood_sky();
        self.flood_lamps(instead);
    }

    #[inline(never)]
    fn flood_sky(&mut self) {
        let window = &mut *self.window;
        let (Sizes { side, reach, .. }, mut any) = (window.sizes, 0);
        for (layer, cover) in window.cover.iter().enumerate() {
            let (mut sky, lit) = (!cover, part_mut(window.lit, layer * side, side));
            any |= sky;
            for (lit, open) in lit.iter_mut().zip(part(window.open, layer * side, side)).rev() {
                sky &= open;
                *lit = sky;
            }
        }
        if any == 0 {
            return;
        }
        let mut level = reach;
        loop {
            window.note(Kind::Sky, level..=level);
            level -= 1;
            if level == 0 {
                return;
            } else if !dilate(window, level) {
                return window.note(Kind::Sky, 1..=level);
            }
        }
    }

    #[inline(never)]
    fn flood_lamps(&mut self, instead: Option<(Pos, Optics)>) {
        if self.glows >> 1 == 0 {
            return;
        }
        self.window.lit.fill(0);
        let (reach, mut is_spreading, mut any) = (self.window.sizes.reach, false, false);
        for level in (1..reach + 1).rev() {
            is_spreading = is_spreading && dilate(self.window, level);
            let glows = self.glows & if level == reach { u16::MAX << level } else { 1 << level };
            if glows != 0 {
                for strip in 0..self.window.sizes.strips() {
                    is_spreading |= self.add_lamps(strip, reach - level, glows, instead);
                }
            }
            any |= is_spreading;
            if any {
                self.window.note(Kind::Block, level..=level);
            }
        }
    }

    /// Lights the lamps with these glows in a strip, and says whether there are any.
    #[inline(never)]
    fn add_lamps(
        &mut self,
        strip: usize,
        margin: usize,
        glows: u16,
        instead: Option<(Pos, Optics)>,
    ) -> bool {
        let (mut region, side) = (self.cells(strip, margin), self.window.sizes.side);
        let (height, mut any) = (side - 2 * margin, 0);
        // The spare rows take half of the layers at a time.
        for (first, layers) in [(margin, height / 2), (margin + height / 2, height.div_ceil(2))] {
            region.min[2] = self.min[2] + first as i32;
            region.max[2] = region.min[2] + (layers as i32 - 1);
            self.scene.read_lamps(&region, glows, self.window.spare);
            if let Some((pos, optics)) = instead {
                put(self.window.spare, &region, pos, glows >> optics.glow & 1 != 0);
            }
            for layer in 0..layers * usize::from(!region.is_empty()) {
                let at = (strip * side + first + layer) * side + margin;
                let lamps = part(self.window.spare, layer * height, height);
                for (lit, lamps) in part_mut(self.window.lit, at, height).iter_mut().zip(lamps) {
                    *lit |= lamps;
                    any |= lamps;
                }
            }
        }
        any != 0
    }
}

/// Sets or clears a cell's bit in the rows of a box, if it lies there.
#[inline(never)]
fn put(rows: &mut [u32], region: &Region, pos: Pos, is_set: bool) {
    let [x, y, z] = per_axis(|a| pos[a].wrapping_sub(region.min[a]) as usize);
    if region.contains(pos)
        && let Some(row) = rows.get_mut(y + z * region.size()[1] as usize)
    {
        *row = *row & !(1 << x) | u32::from(is_set) << x;
    }
}

/// Spreads the lit cells by a step, to those of `level`. Says whether any was added.
#[inline(never)]
fn dilate(window: &mut Window<'_>, level: usize) -> bool {
    let (sizes, mut added) = (window.sizes, 0);
    let Sizes { side, reach, .. } = sizes;
    let margin = reach - level;
    for strip in 0..sizes.strips() {
        // The layer before this one, as it was before the step.
        let before = part_mut(window.spare, 0, side);
        let outermost = part(window.lit, (strip * side + margin - 1) * side, side);
        before.iter_mut().zip(outermost).for_each(|(to, from)| *to = *from);
        for z in margin..side - margin {
            // A layer beyond the cube's border has that much less to spare in y.
            let beyond = (reach - 1).saturating_sub(z.min(side - 1 - z));
            let (first, len) = (margin + beyond, side - 2 * (margin + beyond));
            let at = (strip * side + z) * side + first;
            let Some((layer, after)) = tail_mut(window.lit, at - 1).split_at_mut_checked(side + 1)
            else {
                continue;
            };
            added |= dilate_layer(
                part_mut(layer, 0, len + 2),
                part_mut(before, first - 1, len + 2),
                after,
                part(window.open, at, len),
            );
        }
    }
    if let Some((low, high @ [_, ..])) = window.lit.split_at_mut_checked(sizes.rows()) {
        for (low, high) in low.iter_mut().zip(high) {
            (*low, *high) = (*low | *high << STRIP, *high | *low >> STRIP);
        }
    }
    added != 0
}

/// `layer` and `before` have one more row at each end than `open`. It leaves the old rows of `layer`
/// in `before`, and returns the bits that it added.
#[inline(never)]
fn dilate_layer(layer: &mut [u32], before: &mut [u32], after: &[u32], open: &[u32]) -> u32 {
    let len = open.len();
    if layer.len() != len + 2 || before.len() != len + 2 || after.len() < len {
        debug_assert!(false, "the rows do not match");
        return 0;
    }
    let (mut below, mut added) = (layer[0], 0);
    (before[0], before[len + 1]) = (below, layer[len + 1]);
    for y in 0..len {
        let row = layer[y + 1];
        let dark = open[y] & !row;
        if dark != 0 {
            let new =
                (row << 1 | row >> 1 | below | layer[y + 2] | before[y + 1] | after[y]) & dark;
            layer[y + 1] = row | new;
            added |= new;
        }
        (before[y + 1], below) = (row, row);
    }
    added
}
