//! What the game says about light, and reading a source by it.

use core::cell::Cell;

use super::flood::MAX_SKY;
use crate::cells::{Cells, LastChunk, Mask, ROOF_SEARCH};
use crate::grid::{Pos, Region};
use crate::voxel::Voxel;

/// What a value does to light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Optics {
    pub(crate) blocks: bool,
    pub(crate) glow: u8,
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
    /// Rules under which the sky begins above the source's [extent](Cells::extent). Over a base
    /// that states no top, that is 256 cells above a world's window.
    pub const fn new<V>(optics: F) -> Self
    where
        F: Fn(V) -> Optics,
    {
        Self { optics, top: i32::MAX }
    }

    /// The same, but all cells from this height up count as air. Bounds with no top need it,
    /// and a tall source is spared the search for roofs.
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

/// What a read of a scene looks for.
#[derive(Clone, Copy)]
pub(super) enum Sought {
    Blockers,
    /// The cells whose glow has its bit here.
    Lamps(u16),
    /// All but air.
    Solids,
}

/// The cells to be lit, whatever their type.
pub(super) trait Scene {
    /// The cells that are not taken for air.
    fn bounds(&self) -> Region;

    /// The lowest cell whose light anyone asks for.
    fn floor(&self) -> i32;

    fn optics_at(&self, pos: Pos) -> Optics;

    /// Masks `region` with only the cells of `part`, which lies in it and in the bounds. Looking for
    /// blockers, it returns a bit for each level of glow that may occur, with bit 0 for any blocker.
    fn read(&self, region: &Region, part: &Region, sought: Sought, rows: &mut [u32]) -> u16;
}

pub(super) struct Source<'a, C, F> {
    cells: &'a C,
    lighting: &'a Lighting<F>,
    /// The extent, up to where the sky begins.
    bounds: Region,
}

impl<'a, C: Cells, F> Source<'a, C, F> {
    pub(super) fn new(cells: &'a C, lighting: &'a Lighting<F>) -> Self {
        let mut bounds = cells.extent();
        bounds.max[1] = bounds.max[1].min(lighting.top);
        // The search for roofs must end, even where the base goes on for ever.
        let window_top = cells.bounds().max[1];
        if bounds.max[1].saturating_sub(window_top) > MAX_SKY {
            bounds.max[1] = window_top + ROOF_SEARCH;
        }
        Self { cells, lighting, bounds }
    }
}

impl<C: Cells, F: Fn(C::Voxel) -> Optics> Scene for Source<'_, C, F> {
    fn bounds(&self) -> Region {
        self.bounds
    }

    fn floor(&self) -> i32 {
        self.cells.bounds().min[1]
    }

    fn optics_at(&self, pos: Pos) -> Optics {
        let value = self.cells.get_nearby(pos, &mut { LastChunk::NONE });
        value.filter(|_| pos[1] <= self.bounds.max[1]).map_or(Optics::CLEAR, &self.lighting.optics)
    }

    fn read(&self, region: &Region, part: &Region, sought: Sought, rows: &mut [u32]) -> u16 {
        // A test for each kind of read, since one is run on every entry of every palette.
        let (found, optics) = (Cell::new(0), &self.lighting.optics);
        let test: &dyn Fn(C::Voxel) -> bool = match sought {
            Sought::Blockers => &|value| {
                let Optics { blocks, glow } = optics(value);
                found.set(found.get() | 1 << glow & !1 | u16::from(blocks));
                blocks
            },
            Sought::Lamps(glows) => &move |value| glows >> optics(value).glow & 1 != 0,
            Sought::Solids => &|value| value != C::Voxel::AIR,
        };
        Mask::read_part(self.cells, region, Some(part).filter(|part| !part.is_empty()), test, rows);
        found.get()
    }
}
