//! What the game says about light, and reading a source by it.

use core::cell::Cell;

use crate::cells::{Cells, Mask};
use crate::grid::{Pos, Region};
use crate::voxel::Voxel;

/// What a value does to light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Optics {
    pub(super) blocks: bool,
    pub(super) glow: u8,
}

impl Optics {
    /// Lets light through: air, glass, a flower.
    pub const CLEAR: Self = Self { blocks: false, glow: 0 };
    /// Blocks light.
    pub const OPAQUE: Self = Self { blocks: true, glow: 0 };

    /// The same, and a source of block light of this level. One above the reach counts as the reach.
    #[must_use]
    pub const fn glowing(self, level: u8) -> Self {
        Self { glow: if level < 15 { level } else { 15 }, ..self }
    }

    /// The simplest optics: air is clear, everything else is opaque, and nothing glows.
    #[inline]
    pub fn air_or_opaque<V: Voxel>(value: V) -> Self {
        if value == V::AIR { Self::CLEAR } else { Self::OPAQUE }
    }
}

/// A game's rules of light: the [`Optics`] of each value, and where the sky begins.
#[derive(Clone, Copy, Debug)]
pub struct Lighting<F> {
    optics: F,
    top: i32,
}

impl<F> Lighting<F> {
    /// Rules under which the sky begins above the source's bounds.
    pub const fn new<V>(optics: F) -> Self
    where
        F: Fn(V) -> Optics,
    {
        Self { optics, top: i32::MAX }
    }

    /// The same, but all cells from this height up count as air. A source with no top needs it,
    /// and a tall one is spared the search for roofs.
    #[must_use]
    pub const fn with_sky_at(mut self, height: i32) -> Self {
        self.top = height.saturating_sub(1);
        self
    }

    pub(super) fn optics<V>(&self, value: V) -> Optics
    where
        F: Fn(V) -> Optics,
    {
        (self.optics)(value)
    }
}

/// What may occur in a box that was read.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub(super) blockers: bool,
    /// A bit for each level of glow.
    pub(super) glows: u16,
}

/// The cells to be lit, whatever their type.
pub(super) trait Scene {
    /// The cells that are not taken for air.
    fn bounds(&self) -> &Region;

    fn optics_at(&self, pos: Pos) -> Optics;

    fn read_blockers(&self, region: &Region, rows: &mut [u32]) -> Found;

    /// Masks the cells whose glow has its bit in `glows`.
    fn read_lamps(&self, region: &Region, glows: u16, rows: &mut [u32]);
}

pub(super) struct Source<'a, C, F> {
    pub(super) cells: &'a C,
    optics: &'a F,
    bounds: Region,
}

impl<'a, C: Cells, F> Source<'a, C, F> {
    pub(super) fn new(cells: &'a C, lighting: &'a Lighting<F>) -> Self {
        let mut bounds = cells.bounds();
        bounds.max[1] = bounds.max[1].min(lighting.top);
        Self { cells, optics: &lighting.optics, bounds }
    }

    /// Whether a box of at most a chunk holds anything but air.
    #[inline(never)]
    pub(super) fn has_solids(&self, region: &Region, rows: &mut [u32]) -> bool {
        Mask::read(self.cells, region, &|value| value != C::Voxel::AIR, rows);
        let [_, height, depth] = region.size();
        rows.iter().take(height as usize * depth as usize).any(|&row| row != 0)
    }
}

impl<C: Cells, F: Fn(C::Voxel) -> Optics> Scene for Source<'_, C, F> {
    fn bounds(&self) -> &Region {
        &self.bounds
    }

    fn optics_at(&self, pos: Pos) -> Optics {
        let value = self.cells.get(pos).filter(|_| self.bounds.contains(pos));
        value.map_or(Optics::CLEAR, self.optics)
    }

    fn read_blockers(&self, region: &Region, rows: &mut [u32]) -> Found {
        let (blockers, glows) = (Cell::new(false), Cell::new(0));
        let blocks = |value| {
            let Optics { blocks, glow } = (self.optics)(value);
            blockers.set(blockers.get() | blocks);
            glows.set(glows.get() | 1 << glow);
            blocks
        };
        Mask::read_within(self.cells, region, &self.bounds, &blocks, rows);
        Found { blockers: blockers.get(), glows: glows.get() }
    }

    fn read_lamps(&self, region: &Region, glows: u16, rows: &mut [u32]) {
        let is_lamp = |value| glows >> (self.optics)(value).glow & 1 != 0;
        Mask::read_within(self.cells, region, &self.bounds, &is_lamp, rows);
    }
}
