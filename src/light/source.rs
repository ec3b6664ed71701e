//! Reading a source by the game's rules of light.
//!
//! The flood sees it as a [`Scene`], so a program has one flood for all its types of cells.

use core::cell::Cell;

use super::{Lighting, Optics};
use crate::cells::{Cells, LastChunk, Mask, ROOF_SEARCH};
use crate::grid::{Pos, Region};

/// The height of the tallest world. Roofs are looked for through one such, and as far above it.
pub(super) const MAX_SKY: i32 = 1 << 16;

/// A bit for each level of glow.
pub(super) type Glows = u16;

pub(super) trait Scene {
    /// The cells that are not taken for air.
    fn bounds(&self) -> Region;

    fn optics_at(&self, pos: Pos) -> Optics;

    /// Masks the blockers of `region` that lie in `part`. Returns whether there may be any, and
    /// the glows that may occur there.
    fn blockers(&self, region: &Region, part: &Region, rows: &mut [u32]) -> (bool, Glows);

    /// Masks the cells that have one of these glows.
    fn lamps(&self, region: &Region, glows: Glows, rows: &mut [u32]);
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

    fn mask(
        &self,
        region: &Region,
        part: &Region,
        test: &dyn Fn(C::Voxel) -> bool,
        rows: &mut [u32],
    ) {
        let part = part.intersection(self.bounds);
        Mask::read_part(self.cells, region, &part, test, rows);
    }
}

impl<C: Cells, F: Fn(C::Voxel) -> Optics> Scene for Source<'_, C, F> {
    fn bounds(&self) -> Region {
        self.bounds
    }

    fn optics_at(&self, pos: Pos) -> Optics {
        let value = self.cells.get_nearby(pos, &mut { LastChunk::NONE });
        value.filter(|_| pos[1] <= self.bounds.max[1]).map_or(Optics::CLEAR, &self.lighting.optics)
    }

    fn blockers(&self, region: &Region, part: &Region, rows: &mut [u32]) -> (bool, Glows) {
        // Every value in the part is put to the test, so the test can note what occurs.
        let has_blockers = Cell::new(false);
        let glows = Cell::new(0);
        let test = |value| {
            let Optics { blocks, glow } = (self.lighting.optics)(value);
            has_blockers.set(has_blockers.get() | blocks);
            glows.set(glows.get() | 1 << glow);
            blocks
        };
        self.mask(region, part, &test, rows);
        (has_blockers.get(), glows.get())
    }

    fn lamps(&self, region: &Region, glows: Glows, rows: &mut [u32]) {
        let test = |value| glows >> (self.lighting.optics)(value).glow & 1 != 0;
        self.mask(region, region, &test, rows);
    }
}
