//! One chunk's worth of room outside a world's budget, for streaming chunks in and out.

use core::fmt;

use super::edit::NewCells;
use super::patch::Patch;
use super::store::Deltas;
use crate::error::{Broken, Invariant};
use crate::grid::{Crop, Pos};
use crate::palette::Row;
use crate::voxel::Voxel;

/// Room for one chunk, which loading and saving borrow. It holds nothing between calls; its size is
/// [`budget::scratch`](crate::budget::scratch).
#[repr(C)]
pub struct Scratch<V, const EDGE: usize> {
    cells: [[[V; EDGE]; EDGE]; EDGE],
    /// For each row, a bit for each cell that has been put.
    stored: [[[u8; 4]; EDGE]; EDGE],
}

impl<V: Voxel, const EDGE: usize> Scratch<V, EDGE> {
    /// Unused scratch space. It is all zeros, so in a `static` it takes no flash.
    pub const fn new() -> Self {
        Self { cells: [[[V::AIR; EDGE]; EDGE]; EDGE], stored: [[[0; 4]; EDGE]; EDGE] }
    }

    /// Its cells in their order.
    pub(crate) const fn cells_mut(&mut self) -> &mut [V] {
        self.cells.as_flattened_mut().as_flattened_mut()
    }
}

/// A [`Scratch`] with its types erased. It holds stored values.
pub(crate) trait AnyScratch {
    fn clear(&mut self);
    fn put(&mut self, local: Pos, value: u32) -> Result<(), Broken>;
    /// Writes the cells of a row that have been put, and gives a bit for each.
    fn read_row(&self, line: [u8; 2], row: &mut Row) -> u32;
}

impl<V: Voxel, const EDGE: usize> AnyScratch for Scratch<V, EDGE> {
    fn clear(&mut self) {
        self.stored.as_flattened_mut().as_flattened_mut().fill(0);
    }

    fn put(&mut self, local: Pos, value: u32) -> Result<(), Broken> {
        let [x, y, z] = local.map(|coordinate| coordinate as usize);
        *self.cells.get_mut(z).and_then(|layer| layer.get_mut(y)?.get_mut(x)).must()? =
            V::from_stored(value);
        *self.stored.get_mut(z).and_then(|layer| layer.get_mut(y)?.get_mut(x / 8)).must()? |=
            1 << (x % 8);
        Ok(())
    }

    fn read_row(&self, [y, z]: [u8; 2], row: &mut Row) -> u32 {
        let number = usize::from(y) + usize::from(z) * EDGE;
        let stored =
            self.stored.as_flattened().get(number).map_or(0, |&bits| u32::from_le_bytes(bits));
        if let Some(cells) = self.cells.as_flattened().get(number).filter(|_| stored != 0) {
            for (value, cell) in row.iter_mut().zip(cells) {
                *value = cell.to_stored();
            }
        }
        stored
    }
}

/// Cells that are gathered one by one for a chunk's delta.
pub(crate) struct Gathered<'a> {
    scratch: &'a mut dyn AnyScratch,
    /// A bit for each x, y and z at which there is one.
    occupied: [u32; 3],
}

impl<'a> Gathered<'a> {
    pub(crate) fn new(scratch: &'a mut dyn AnyScratch) -> Self {
        scratch.clear();
        Self { scratch, occupied: [0; 3] }
    }

    pub(crate) fn put(&mut self, local: Pos, value: u32) -> Result<(), Broken> {
        for (occupied, coordinate) in self.occupied.iter_mut().zip(local) {
            *occupied |= 1 << coordinate;
        }
        self.scratch.put(local, value)
    }
}

impl NewCells for Gathered<'_> {
    fn crop(&self, _: &Patch<'_>) -> Crop {
        Crop::around(&self.occupied)
    }

    fn read(&self, _: &Deltas<'_>, _: &Patch<'_>, line: [u8; 2], row: &mut Row) -> u32 {
        self.scratch.read_row(line, row)
    }
}

impl<V: Voxel, const EDGE: usize> Default for Scratch<V, EDGE> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V, const EDGE: usize> fmt::Debug for Scratch<V, EDGE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch").field("edge", &EDGE).finish_non_exhaustive()
    }
}
