//! One chunk's worth of room outside a world's budget, for streaming chunks in and out.

use core::fmt;

use crate::bits::bytes;
use crate::codec::Entries;
use crate::palette::MAX_VALUES;
use crate::voxel::Voxel;

/// Room for one chunk, which loading and saving borrow. It holds nothing between calls; its size is
/// [`budget::scratch`](crate::budget::scratch).
#[repr(C)]
pub struct Scratch<V, const EDGE: usize> {
    cells: [[[V; EDGE]; EDGE]; EDGE],
    palette: [V; MAX_VALUES],
}

impl<V: Voxel, const EDGE: usize> Scratch<V, EDGE> {
    /// Unused scratch space. It is all zeros, so in a `static` it takes no flash.
    pub const fn new() -> Self {
        Self { cells: [[[V::AIR; EDGE]; EDGE]; EDGE], palette: [V::AIR; MAX_VALUES] }
    }

    /// Its cells in their order, and its palette.
    pub(crate) fn parts(&mut self) -> (&mut [V], &mut [V; MAX_VALUES]) {
        (self.cells.as_flattened_mut().as_flattened_mut(), &mut self.palette)
    }
}

/// A [`Scratch`] with its types erased. It holds stored values.
pub(crate) trait Bench: Entries {
    /// Reads consecutive cells.
    fn read(&self, first: usize, run: &mut [u32]);
    fn write(&mut self, first: usize, run: &[u32]);
}

impl<V: Voxel, const EDGE: usize> Bench for Scratch<V, EDGE> {
    fn read(&self, first: usize, run: &mut [u32]) {
        let cells = bytes::part(self.cells.as_flattened().as_flattened(), first, run.len());
        run.iter_mut().zip(cells).for_each(|(stored, cell)| *stored = cell.to_stored());
    }

    fn write(&mut self, first: usize, run: &[u32]) {
        let cells = bytes::part_mut(self.parts().0, first, run.len());
        cells.iter_mut().zip(run).for_each(|(cell, &stored)| *cell = V::from_stored(stored));
    }
}

impl<V: Voxel, const EDGE: usize> Entries for Scratch<V, EDGE> {
    fn entry(&self, entry: usize) -> u32 {
        self.palette.entry(entry)
    }

    fn set_entry(&mut self, entry: usize, value: u32) {
        self.palette.set_entry(entry, value);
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
