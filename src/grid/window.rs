//! The box of chunks that a world or level covers, and finding a cell in it.

use crate::error::Argument;
use crate::grid::{self, Axis, Crop, Edge, Pos, Region, per_axis};

/// Distances from the window's corner then fit 16 bits, which [`Edge::divide`] needs.
const MAX_CELLS_PER_AXIS: u32 = 1 << 16;
/// A chunk's index then fits the three bytes that a slot has for it.
const MAX_CHUNKS: u64 = 1 << 24;

#[derive(Clone, Copy, Debug)]
#[repr(C)] // Keeps what `locate` reads within the reach of one Thumb load.
pub(crate) struct Window {
    origin: Pos,
    extent: [u32; 3],
    size: [u32; 3],
    min_chunk: Pos,
    pub(crate) edge: Edge,
}

/// One chunk of a window.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub(crate) index: usize,
    pub(crate) chunk: Pos,
    pub(crate) cells: Region,
}

impl Place {
    /// The part of a box that lies in this chunk, in the chunk's own coordinates.
    #[inline(never)]
    pub(crate) fn crop(&self, region: &Region) -> Crop {
        Crop::of(region.intersection(self.cells).shifted(grid::sub([0; 3], self.cells.min)))
    }
}

impl Window {
    pub(crate) const fn empty(edge: Edge) -> Self {
        Self { origin: [0; 3], extent: [0; 3], size: [0; 3], min_chunk: [0; 3], edge }
    }

    #[inline(never)]
    pub(crate) fn new(edge: Edge, chunks: Region) -> Result<Self, Argument> {
        if chunks.is_empty() {
            return Ok(Self::empty(edge));
        }
        let cells = chunks.scaled(edge.len() as i32).ok_or(Argument::Window)?;
        let extent = cells.size();
        if extent.iter().any(|&cells| cells > MAX_CELLS_PER_AXIS) || chunks.volume() > MAX_CHUNKS {
            return Err(Argument::Window);
        }
        Ok(Self { origin: cells.min, extent, size: chunks.size(), min_chunk: chunks.min, edge })
    }

    /// The same size with another lowest chunk.
    #[inline(never)]
    pub(crate) fn moved_to(&self, min: Pos) -> Result<Self, Argument> {
        Self::new(self.edge, self.chunks().moved_to(min).ok_or(Argument::Window)?)
    }

    /// The number of chunks.
    #[inline]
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
    const fn index(&self, [x, y, z]: [u32; 3]) -> usize {
        (x + (y + z * self.size[1]) * self.size[0]) as usize
    }

    /// What a step along each axis adds to a chunk's index.
    #[inline]
    pub(crate) const fn strides(&self) -> [usize; 3] {
        [1, self.size[0] as usize, (self.size[0] * self.size[1]) as usize]
    }

    #[inline(always)]
    pub(crate) fn index_of(&self, chunk: Pos) -> Option<usize> {
        let offset = per_axis(|a| chunk[a].wrapping_sub(self.min_chunk[a]) as u32);
        (offset[0] < self.size[0] && offset[1] < self.size[1] && offset[2] < self.size[2])
            .then(|| self.index(offset))
    }

    #[inline(never)]
    pub(crate) fn place(&self, chunk: Pos) -> Option<Place> {
        Some(Place {
            index: self.index_of(chunk)?,
            chunk,
            cells: self.edge.cells_at(self.edge.origin(chunk)),
        })
    }

    #[inline(never)]
    pub(crate) fn place_of_cell(&self, pos: Pos) -> Option<Place> {
        self.cells().contains(pos).then(|| self.chunk_of(pos)).and_then(|chunk| self.place(chunk))
    }

    /// The inverse of a place's index. It divides, so reading and writing cells must not use it.
    #[inline(never)]
    pub(crate) fn place_at(&self, index: usize) -> Option<Place> {
        let row = (index as u32).checked_div(self.size[0])?;
        let z = row.checked_div(self.size[1])?;
        let offset = [index as u32 - row * self.size[0], row - z * self.size[1], z];
        self.place(grid::add(self.min_chunk, per_axis(|a| offset[a] as i32)))
    }

    fn chunk_of(&self, pos: Pos) -> Pos {
        let offset = grid::sub(pos, self.origin);
        grid::add(self.min_chunk, per_axis(|a| self.edge.divide(offset[a] as u32).0 as i32))
    }

    /// The chunks that hold any of these cells.
    #[inline(never)]
    pub(crate) fn chunks_touching(&self, cells: Region) -> Region {
        let inside = cells.intersection(self.cells());
        if inside.is_empty() {
            inside
        } else {
            Region::new(self.chunk_of(inside.min), self.chunk_of(inside.max))
        }
    }

    /// [`Self::places`] as a call, whose loop then takes no room in the caller's stack frame.
    #[inline(never)]
    pub(crate) fn visit(&self, chunks: Region, visit: &mut dyn FnMut(&Place)) {
        for chunk in chunks.positions() {
            self.place(chunk).iter().for_each(&mut *visit);
        }
    }

    /// The places of these chunks, in the order of their indices.
    pub(crate) fn places(&self, chunks: Region) -> impl Iterator<Item = Place> + Clone + use<'_> {
        chunks.positions().filter_map(|chunk| self.place(chunk))
    }
}
