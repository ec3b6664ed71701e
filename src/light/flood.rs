//! Flooding a window with light.
//!
//! The cells of level n or more are those of n + 1 or more, their open neighbours and the lamps of
//! level n. So each level is one dilation of rows of bits, and needs only the rows near enough to
//! the cube for that level to matter.
//!
//! A source needs most of the stack, so the functions that read it do nothing else themselves.

use super::Optics;
use super::lighting::{Scene, Sought};
use super::spread::{Layers, add_lamps, dilate, light_columns};
use super::window::{Kind, Parts, STRIP, Window};
use crate::bits::bytes::{part, part_mut, tail_mut};
use crate::error::{Argument, Error};
use crate::grid::{self, Pos, Region, per_axis};

/// The height of the tallest world. Roofs are looked for through one such, and as far above it.
pub(super) const MAX_SKY: i32 = 1 << 16;

pub(super) struct Flood<'a, 'b> {
    pub(super) window: Window<'a>,
    pub(super) scene: &'b dyn Scene,
    /// The window's lowest cell.
    min: Pos,
    /// The box that is being read, and the part of it that matters and that the scene has.
    pub(super) region: Region,
    pub(super) part: Region,
    /// A bit for each level of glow that may occur in the window.
    glows: u16,
    /// Other optics for the cell in the middle of the cube.
    instead: Option<Optics>,
}

impl<'a, 'b> Flood<'a, 'b> {
    #[inline(always)]
    pub(super) const fn new(window: Window<'a>, scene: &'b dyn Scene) -> Self {
        let (region, part) = (Region::EMPTY, Region::EMPTY);
        Self { window, scene, min: [0; 3], region, part, glows: 0, instead: None }
    }

    /// Puts the cube's lowest corner at `origin`.
    #[inline(never)]
    pub(super) fn place(&mut self, origin: &Pos) -> Result<(), Refusal> {
        let (sizes, bounds) = (self.window.sizes, self.scene.bounds());
        let fits = i32::MIN + sizes.reach as i32..=i32::MAX - (sizes.side - sizes.reach) as i32 + 1;
        if !origin.iter().all(|n| fits.contains(n)) {
            return Err(Refusal::OutOfBounds);
        } else if bounds.max[1].saturating_sub(origin[1].max(bounds.min[1])) > 2 * MAX_SKY {
            return Err(Refusal::Sky);
        }
        self.min = grid::sub(*origin, [sizes.reach as i32; 3]);
        self.window.clear_levels();
        Ok(())
    }

    /// Reads the window's blockers, and the roofs above it.
    #[inline(never)]
    pub(super) fn read(&mut self) {
        for strip in 0..self.window.sizes.strips {
            self.choose(strip, 0, [0, self.window.sizes.side]);
            self.glows |= self.read_rows(Sought::Blockers, strip * self.window.sizes.rows) & !1;
            let mut is_open = self.open_strip(strip);
            while is_open && self.choose_above() {
                if self.read_rows(Sought::Blockers, self.window.sizes.lit_at()) & 1 != 0 {
                    is_open = self.add_roofs(strip);
                }
            }
        }
    }

    /// Masks the chosen box into the window's words from `at`.
    #[inline(always)]
    pub(super) fn read_rows(&mut self, sought: Sought, at: usize) -> u16 {
        self.scene.read(&self.region, &self.part, sought, tail_mut(self.window.words, at))
    }

    /// Chooses some layers of a strip, without the rows and columns in a margin.
    #[inline(never)]
    fn choose(&mut self, strip: usize, margin: usize, [first, end]: [usize; 2]) {
        let last = self.window.sizes.side - 1 - margin;
        let cell =
            |x: usize, y: usize, z: usize| grid::add(self.min, [x as i32, y as i32, z as i32]);
        self.region = Region::new(
            cell(strip * STRIP, margin, first),
            cell(last.min(strip * STRIP + 31).max(strip * STRIP), last, end - 1),
        );
        self.part = self.region.intersection(self.scene.bounds());
    }

    /// Chooses the next box up, over the same columns. Says false at the sky.
    #[inline(never)]
    fn choose_above(&mut self) -> bool {
        let (bounds, Region { min, max }) = (self.scene.bounds(), &mut self.region);
        if max[1] >= bounds.max[1] {
            return false;
        }
        min[1] = bounds.min[1].max(max[1] + 1);
        max[1] = bounds.max[1].min(min[1].saturating_add(self.window.sizes.side as i32 - 1));
        (self.part.min[1], self.part.max[1]) = (min[1], max[1]);
        !self.part.is_empty()
    }

    /// Turns a strip's blockers into its open cells. Says whether any column is open at the top.
    #[inline(never)]
    fn open_strip(&mut self, strip: usize) -> bool {
        let (sizes, Parts { open, cover, .. }) = (self.window.sizes, self.window.parts());
        let (open, columns) = (
            part_mut(open, strip * sizes.rows, sizes.rows),
            u32::MAX >> (32 - self.region.width()),
        );
        open.iter_mut().for_each(|row| *row ^= columns);
        for (z, cover) in part_mut(cover, strip * sizes.side, sizes.side).iter_mut().enumerate() {
            *cover = !open.get((z + 1) * sizes.side - 1).map_or(0, |&top| top);
        }
        self.narrow(strip)
    }

    #[inline(never)]
    fn add_roofs(&mut self, strip: usize) -> bool {
        let (side, Parts { lit, cover, .. }) = (self.window.sizes.side, self.window.parts());
        let height = self.region.size()[1] as usize;
        for (z, cover) in part_mut(cover, strip * side, side).iter_mut().enumerate() {
            *cover = part(lit, z * height, height).iter().fold(*cover, |cover, row| cover | row);
        }
        self.narrow(strip)
    }

    /// Cuts the part to the columns that have no roof yet. Says whether there are any.
    #[inline(never)]
    fn narrow(&mut self, strip: usize) -> bool {
        let side = self.window.sizes.side;
        let cover = part(self.window.parts().cover, strip * side, side);
        let is_open = |&cover: &u32| cover != u32::MAX;
        let (Some(near), Some(far)) =
            (cover.iter().position(is_open), cover.iter().rposition(is_open))
        else {
            return false;
        };
        let open = cover.iter().fold(0, |open, cover| open | !cover);
        let [x, _, z] = self.region.min;
        let low = [x + open.trailing_zeros() as i32, i32::MIN, z + near as i32];
        let high = [x + (31 - open.leading_zeros() as i32), i32::MAX, z + far as i32];
        self.part = self.part.intersection(Region::new(low, high));
        true
    }

    /// The cell in the middle of the cube.
    pub(super) fn middle(&self) -> Pos {
        grid::add(self.min, [(self.window.sizes.reach + self.window.sizes.edge() / 2) as i32; 3])
    }

    /// Makes the window what it would be with other optics in the cell in the middle.
    #[inline(never)]
    pub(super) fn suppose(&mut self, optics: Optics) {
        (self.instead, self.glows) = (Some(optics), self.glows | 1 << optics.glow & !1);
        for strip in 0..self.window.sizes.strips {
            self.choose(strip, 0, [0, self.window.sizes.side]);
            self.put_middle(strip * self.window.sizes.rows, !optics.blocks);
        }
    }

    /// Sets or clears the middle cell's bit in the chosen box's rows, if it lies there.
    #[inline(never)]
    fn put_middle(&mut self, at: usize, is_set: bool) {
        let (pos, region) = (self.middle(), &self.region);
        let [x, y, z] = per_axis(|a| pos[a].wrapping_sub(region.min[a]) as usize);
        if region.contains(pos)
            && let Some(row) = self.window.words.get_mut(at + y + z * region.size()[1] as usize)
        {
            *row = *row & !(1 << x) | u32::from(is_set) << x;
        }
    }

    /// Notes both kinds of light in the window.
    #[inline(always)]
    pub(super) fn run(&mut self) {
        self.flood_sky();
        if self.glows != 0 {
            self.flood_lamps();
        }
    }

    #[inline(never)]
    fn flood_sky(&mut self) {
        let (mut level, mut changed) = (self.window.sizes.reach, light_columns(&mut self.window));
        while changed != 0 && level != 0 {
            self.window.note(Kind::Sky, level, level - 1);
            level -= 1;
            changed = if level == 0 { 0 } else { dilate(&mut self.window, level, changed) };
            if changed == 0 {
                self.window.note(Kind::Sky, level, 0);
            }
        }
    }

    #[inline(never)]
    fn flood_lamps(&mut self) {
        let (sizes, mut changed, mut is_dark) = (self.window.sizes, 0, true);
        part_mut(self.window.words, sizes.lit_at(), sizes.lit_at()).fill(0);
        for level in (1..sizes.reach + 1).rev() {
            if changed != 0 {
                changed = dilate(&mut self.window, level, changed);
            }
            let glows =
                self.glows & if level == sizes.reach { u16::MAX << level } else { 1 << level };
            // The spare rows take half of a strip at a time.
            for half in 0..if glows == 0 { 0 } else { 2 * sizes.strips } {
                self.choose_half(half, sizes.reach - level);
                self.read_rows(Sought::Lamps(glows), sizes.spare_at());
                changed |= self.light_lamps(half / 2, glows);
            }
            is_dark &= changed == 0;
            if !is_dark {
                self.window.note(Kind::Block, level, level - 1);
            }
        }
    }

    #[inline(never)]
    fn choose_half(&mut self, half: usize, margin: usize) {
        let side = self.window.sizes.side;
        let layers =
            if half.is_multiple_of(2) { [margin, side / 2] } else { [side / 2, side - margin] };
        self.choose(half / 2, margin, layers);
    }

    #[inline(never)]
    fn light_lamps(&mut self, strip: usize, glows: u16) -> Layers {
        if let Some(optics) = self.instead {
            self.put_middle(self.window.sizes.spare_at(), glows >> optics.glow & 1 != 0);
        }
        let ([_, y, z], [_, height, depth]) =
            (grid::sub(self.region.min, self.min), self.region.size());
        add_lamps(
            &mut self.window,
            strip,
            [y as usize, z as usize],
            [height as usize, depth as usize],
        )
    }
}

/// Why a cube cannot be lit. It is smaller than an [`Error`], which keeps the callers' frames small.
#[derive(Clone, Copy)]
pub(super) enum Refusal {
    OutOfBounds,
    Sky,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::OutOfBounds => Self::OutOfBounds,
            Refusal::Sky => Argument::Sky.into(),
        }
    }
}
