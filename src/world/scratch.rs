//! One chunk's worth of room outside a world's budget, for streaming chunks in and out.

use core::fmt;

use super::workbench::Workbench;
use crate::grid::Edge;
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

    pub(crate) fn erased(&mut self) -> Workbench<'_, V> {
        let cells = self.cells.as_flattened_mut().as_flattened_mut();
        Workbench { edge: Edge::of::<EDGE>(), cells, palette: &mut self.palette }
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
