//! The box of chunks that a world's `get` and `set` reach.

use crate::error::Argument;
use crate::grid::{self, Axis, Edge, Pos, Region, per_axis};

/// Distances from the window's corner then fit 16 bits, which [`Edge::divide`] needs.
const MAX_CELLS_PER_AXIS: u32 = 1 << 16;

#[derive(Clone, Copy, Debug)]
#[repr(C)] // Keeps what `locate` reads within the reach of one Thumb load.
pub(crate) struct Window {
    origin: Pos,
    /// In cells.
    size: [u32; 3],
    pub(crate) chunks: Region,
}

impl Window {
    pub(super) const EMPTY: Self = Self { origin: [0; 3], size: [0; 3], chunks: Region::EMPTY };

    pub(crate) fn new(edge: Edge, chunks: Region) -> Result<Self, Argument> {
        if chunks.is_empty() {
            return Ok(Self::EMPTY);
        }
        let cells = chunks.scaled(edge.len() as i32).ok_or(Argument::Window)?;
        let mut window = Self { origin: cells.min, size: [0; 3], chunks };
        for axis in Axis::ALL {
            let last = cells.max[axis].abs_diff(cells.min[axis]);
            if last >= MAX_CELLS_PER_AXIS {
                return Err(Argument::Window);
            }
            window.size[axis] = last + 1;
        }
        Ok(window)
    }

    /// The same size with another lowest chunk.
    pub(crate) fn moved_to(&self, edge: Edge, min: Pos) -> Result<Self, Argument> {
        Self::new(edge, self.chunks.moved_to(min).ok_or(Argument::Window)?)
    }

    pub(crate) const fn cells(&self) -> Region {
        let [x, y, z] = self.size;
        Region::new(self.origin, grid::add(self.origin, [x as i32 - 1, y as i32 - 1, z as i32 - 1]))
    }

    /// A cell's chunk and its place in that, or `None` outside the window.
    #[inline(always)] // A constant `edge` then makes the divisions cheap.
    pub(super) fn locate(&self, edge: Edge, pos: Pos) -> Option<(Pos, Pos)> {
        let split = |axis: Axis| {
            let offset = pos[axis].wrapping_sub(self.origin[axis]) as u32;
            let (chunks, local) = (offset < self.size[axis]).then(|| edge.divide(offset))?;
            Some((self.chunks.min[axis].wrapping_add(chunks as i32), local as i32))
        };
        let (x, y, z) = (split(Axis::X)?, split(Axis::Y)?, split(Axis::Z)?);
        Some(([x.0, y.0, z.0], [x.1, y.1, z.1]))
    }

    /// The lowest chunk of a window that has a cell near its middle. Along an axis on which the cell
    /// is within three quarters of a chunk of the middle, the window stays; one that has just moved is
    /// within half a chunk.
    pub(super) fn following(&self, edge: Edge, pos: Pos) -> Pos {
        let (chunk, local) = edge.split(pos);
        let len = edge.len() as i32;
        per_axis(|a| {
            let size = self.chunks.size()[a] as i32;
            let ahead = chunk[a].saturating_sub(self.chunks.min[a]);
            // In quarters of a cell.
            let off_middle = || 4 * (ahead * len + local[a]) + 2 - 2 * size * len;
            if (0..size).contains(&ahead) && off_middle().abs() <= 3 * len {
                return self.chunks.min[a];
            }
            chunk[a].saturating_sub((size - i32::from(2 * local[a] >= len)) >> 1)
        })
    }
}
