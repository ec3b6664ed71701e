//! A source of cells with a neighbourhood in front of it.

use core::fmt;

use super::Neighbourhood;
use crate::cells::{Cells, LastChunk, Sink};
use crate::error::Error;
use crate::grid::{Pos, Region};
use crate::voxel::Voxel;

/// The same cells as `C`, and quicker to get near the player; see [`Neighbourhood::over`].
pub struct Cached<'a, C: Cells> {
    /// `None` while the cells have changes that it has not heard of.
    neighbourhood: Option<&'a Neighbourhood<'a, C::Voxel>>,
    cells: &'a C,
}

impl<V: Voxel> Neighbourhood<'_, V> {
    /// The cells that it follows, for rays and bodies.
    ///
    /// A cell comes from the planes wherever they are sure to have its very value, and otherwise
    /// from `cells`. So a body is stopped by a column that has not been read yet, by a block that was
    /// set a moment ago, and by the ground below the floor.
    pub fn over<'a, C: Cells<Voxel = V>>(&'a self, cells: &'a C) -> Cached<'a, C> {
        let mut is_current = true;
        cells.changes_since(self.edits, &mut |_| is_current = false);
        Cached { neighbourhood: is_current.then_some(self), cells }
    }

    fn exact_value(&self, pos: Pos) -> Option<V> {
        let (column, y) = self.locate(pos)?;
        let is_inexact =
            self.columns.stale.has(column.slot) || self.columns.has_variants.has(column.slot);
        (!is_inexact).then(|| self.kind_at(column, y).value)
    }
}

impl<C: Cells> Cached<'_, C> {
    fn kept(&self, pos: Pos) -> Option<C::Voxel> {
        self.neighbourhood?.exact_value(pos)
    }
}

impl<C: Cells> Cells for Cached<'_, C> {
    type Voxel = C::Voxel;

    fn bounds(&self) -> Region {
        self.cells.bounds()
    }

    fn get(&self, pos: Pos) -> Option<C::Voxel> {
        if !self.bounds().contains(pos) {
            return None;
        }
        self.kept(pos).or_else(|| self.cells.get(pos))
    }

    fn read_box(&self, region: Region, out: &mut [C::Voxel]) -> Result<(), Error> {
        self.cells.read_box(region, out)
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        self.cells.air_around(pos)
    }

    fn extent(&self) -> Region {
        self.cells.extent()
    }

    fn changes_since(&self, edits: u32, changed: &mut dyn FnMut(Region)) -> u32 {
        self.cells.changes_since(edits, changed)
    }

    fn read_into(&self, out: &mut dyn Sink<C::Voxel>) -> Result<(), Error> {
        self.cells.read_into(out)
    }

    fn piece(&self) -> Region {
        self.cells.piece()
    }

    fn get_nearby(&self, pos: Pos, last_chunk: &mut LastChunk) -> Option<C::Voxel> {
        self.kept(pos).or_else(|| self.cells.get_nearby(pos, last_chunk))
    }

    fn air_nearby(&self, pos: Pos, last_chunk: &mut LastChunk) -> Option<Region> {
        // A step through the planes is quicker than asking the source where its air ends.
        if self.neighbourhood.is_some_and(|near| near.locate(pos).is_some()) {
            return None;
        }
        self.cells.air_nearby(pos, last_chunk)
    }
}

impl<C: Cells> fmt::Debug for Cached<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cached").field("neighbourhood", &self.neighbourhood).finish_non_exhaustive()
    }
}
