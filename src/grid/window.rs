//! The box of chunks that a level or a save numbers, and finding a cell in it.

use crate::error::Argument;
use crate::grid::{self, Axis, Edge, Pos, Region, per_axis};

/// Distances from the window's corner then fit 16 bits, which [`Edge::divide`] needs.
const MAX_CELLS_PER_AXIS: u32 = 1 << 16;
/// A chunk's number then fits the varint that a save has for it.
const MAX_CHUNKS: u32 = 1 << 24;

#[derive(Clone, Copy, Debug)]
#[repr(C)] // Keeps what `locate` reads within the reach of one Thumb load.
pub(crate) struct Window {
    origin: Pos,
    extent: [u32; 3],
    size: [u32; 3],
    min_chunk: Pos,
    pub(crate) edge: Edge,
}

impl Window {
    pub(crate) const fn empty(edge: Edge) -> Self {
        Self { origin: [0; 3], extent: [0; 3], size: [0; 3], min_chunk: [0; 3], edge }
    }

    #[inline(always)] // Its result is then built in place, which opens a trusted level sooner.
    pub(crate) fn new(edge: Edge, chunks: Region) -> Result<Self, Argument> {
        let (mut window, mut len) = (Self::empty(edge), 1u32);
        if chunks.is_empty() {
            return Ok(window);
        }
        for a in Axis::ALL {
            let size = chunks.max[a].abs_diff(chunks.min[a]).min(MAX_CELLS_PER_AXIS) + 1;
            let extent = size * edge.len() as u32;
            let origin = chunks.min[a].checked_mul(edge.len() as i32).ok_or(Argument::Window)?;
            len = len.saturating_mul(size);
            let is_in_range = origin.checked_add_unsigned(extent - 1).is_some();
            if !is_in_range || extent > MAX_CELLS_PER_AXIS || len > MAX_CHUNKS {
                return Err(Argument::Window);
            }
            window.origin[a] = origin;
            window.extent[a] = extent;
            window.min_chunk[a] = chunks.min[a];
            window.size[a] = size;
        }
        Ok(window)
    }

    /// The number of chunks.
    pub(crate) const fn len(&self) -> usize {
        (self.size[0] * self.size[1] * self.size[2]) as usize
    }

    pub(crate) const fn chunks(&self) -> Region {
        Region::new(self.min_chunk, Self::last(self.min_chunk, self.size))
    }

    pub(crate) const fn cells(&self) -> Region {
        Region::new(self.origin, Self::last(self.origin, self.extent))
    }

    const fn last(first: Pos, [x, y, z]: [u32; 3]) -> Pos {
        grid::add(first, [x as i32 - 1, y as i32 - 1, z as i32 - 1])
    }

    /// The index of a cell's chunk, and the cell's place inside it. A const `edge` makes it cheap.
    #[inline(always)]
    pub(crate) fn locate(&self, edge: Edge, pos: Pos) -> Option<(usize, Pos)> {
        // One axis at a time, since Thumb code has few registers.
        let split = |a: Axis| {
            Some(pos[a].wrapping_sub(self.origin[a]) as u32)
                .filter(|&offset| offset < self.extent[a])
                .map(|offset| edge.divide(offset))
        };
        let (layer, z) = split(Axis::Z)?;
        let (row, y) = split(Axis::Y).map(|(row, y)| (row + layer * self.size[1], y))?;
        let (index, x) = split(Axis::X).map(|(column, x)| (column + row * self.size[0], x))?;
        Some((index as usize, [x as i32, y as i32, z as i32]))
    }

    #[inline(always)]
    pub(crate) fn index_of(&self, chunk: Pos) -> Option<usize> {
        let [x, y, z] = per_axis(|a| chunk[a].wrapping_sub(self.min_chunk[a]) as u32);
        let [width, height, depth] = self.size;
        (x < width && y < height && z < depth).then(|| (x + (y + z * height) * width) as usize)
    }

    /// The inverse of [`Self::index_of`]. It divides, so reading and writing a cell must not use it.
    pub(crate) fn chunk_at(&self, index: usize) -> Option<Pos> {
        let index = u32::try_from(index).ok().filter(|_| index < self.len())?;
        let [width, height, _] = self.size;
        let row = index.checked_div(width)?;
        let z = row.checked_div(height)?;
        let offset = [index - row * width, row - z * height, z];
        Some(grid::add(self.min_chunk, per_axis(|a| offset[a] as i32)))
    }

    /// The lowest cell of the chunk with this index.
    pub(crate) fn origin_at(&self, index: usize) -> Option<Pos> {
        Some(self.edge.origin(self.chunk_at(index)?))
    }
}
