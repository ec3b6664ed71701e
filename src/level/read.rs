//! A level's cells: one, or a box. A chunk's blob is found once a call.

use super::Level;
use super::blob::{Blob, Form};
use super::directory::Directory;
use super::gather::Gatherer;
use super::sections::{self, Sections};
use crate::bits::{bytes, width_for};
use crate::cells::{self, Cells, Indices, LastChunk, Lines, Sink, StoredBox, Target};
use crate::codec::Preamble;
use crate::error::{Error, FormatError};
use crate::grid::{self, Axis, Edge, Pos, Positions, Region, Window};
use crate::metadata::{Record, Records};
use crate::voxel::Voxel;
use crate::world::Base;

/// The chunks of a level. The width of a cell is a value, so that finding one is in flash once.
#[derive(Clone, Copy)]
pub(super) struct Chunks<'a> {
    pub(super) window: Window,
    pub(super) directory: Directory<'a>,
    pub(super) cell_bytes: u8,
}

impl<'a> Chunks<'a> {
    /// Finds the window and the directory of a file without its checksum.
    #[inline(never)] // Each cell type would carry a copy.
    pub(super) fn lay_out(body: &'a [u8], edge: Edge, cell_bytes: u8) -> Result<Self, FormatError> {
        let window = Preamble::parse_window(bytes::tail(body, Preamble::LEN), edge)?;
        let sections = Sections::unchecked(body);
        let blobs = sections.bytes(sections::CELLS);
        let directory =
            Directory::lay_out(sections.bytes(sections::DIRECTORY), blobs, window.len());
        Ok(Self { window, directory, cell_bytes })
    }

    /// Notes the chunk that holds a cell, and returns its lowest corner; `None` outside the level.
    #[inline(never)] // Every way to read would carry a copy.
    fn find(&self, pos: &Pos, note: &mut LastChunk) -> Option<Pos> {
        let (index, local) = self.window.locate(self.window.edge, *pos)?;
        let origin = grid::sub(*pos, local);
        *note = match &self.directory.blob(index, self.cell_bytes.into()) {
            Some(blob) => blob.noted_at(origin),
            None => LastChunk { origin: Some(origin), ..LastChunk::NONE },
        };
        note.origin
    }

    /// The box around a blob's solid cells, in the chunk at `origin`.
    fn solid_box(&self, blob: &Blob, origin: Pos) -> Region {
        // A trusted level's box was never checked, and may reach out of its chunk.
        blob.crop.region().intersection(self.window.edge.cells_at([0; 3])).shifted(origin)
    }

    /// The box around the solid cells of all chunks.
    pub(super) fn all_solids(&self) -> Region {
        let solids_of = |index| {
            let blob = self.directory.blob(index, self.cell_bytes.into())?;
            Some(self.solid_box(&blob, self.window.origin_at(index)?))
        };
        (0..self.window.len()).filter_map(solids_of).fold(Region::EMPTY, |all, one| all.union(one))
    }

    /// The thickest slab of a cell's chunk that holds it and lies outside the stored box.
    #[inline(never)] // Each cell type would carry a copy.
    fn air_in(&self, chunk: &LastChunk, pos: &Pos) -> Option<Region> {
        let origin = chunk.origin?;
        let edge = self.window.edge.len() as i32;
        let mut air = None;
        let mut thickest = 0;
        for a in [Axis::Y, Axis::X, Axis::Z] {
            let local = pos[a] - origin[a];
            let low = i32::from(chunk.crop.min[a]);
            let high = low + i32::from(chunk.crop.size[a]);
            let (first, end) = if local < low { (0, low.min(edge)) } else { (high, edge) };
            if local >= first && end - first > thickest {
                let slab = air.insert(self.window.edge.cells_at(origin));
                slab.min[a] = origin[a] + first;
                slab.max[a] = origin[a] + (end - 1);
                thickest = end - first;
            }
        }
        air
    }

    /// The level's chunks that hold any of these cells.
    #[inline(never)] // Its boxes would lie under the gathering on the stack.
    fn covering(&self, cells: &Region) -> Positions {
        self.window.edge.chunks_covering(&cells.intersection(self.window.cells())).positions()
    }

    /// Hands `visit` the stored box of each chunk that has cells in `region`.
    #[inline(never)] // Each cell type would carry a copy.
    fn visit_boxes(&self, region: Region, visit: &mut dyn FnMut(&mut StoredBox<'_>)) {
        let edge = self.window.edge;
        let blobs = self.directory.blobs;
        for chunk in &mut self.covering(&region) {
            let Some(index) = self.window.index_of(chunk) else { continue };
            let Some(blob) = &self.directory.blob(index, self.cell_bytes.into()) else { continue };
            // A cell takes two bytes or four, so this divides.
            let entries = (blob.body_at - blob.palette_at) >> (self.cell_bytes / 2);
            let mut gatherer = Gatherer::new(blobs, blob);
            let gather = &mut |lines: &mut Lines| gatherer.gather(lines);
            visit(&mut StoredBox {
                chunk: &edge.cells_at(edge.origin(chunk)),
                crop: blob.crop,
                palette: blob.palette(blobs),
                width: width_for(entries) as u8,
                has_gaps: false,
                is_over_air: true,
                indices: match blob.form() {
                    Form::Plain => Indices::Plain(bytes::tail(blobs, blob.indices_at)),
                    Form::Rows(axis) => Indices::Gathered(axis, gather),
                    Form::Exceptions => Indices::Gathered(Axis::X, gather),
                },
            });
        }
    }
}

impl<V: Voxel, const EDGE: usize> Level<'_, V, EDGE> {
    /// The cell at `pos`, or `None` outside the level.
    #[inline]
    pub fn get(&self, pos: Pos) -> Option<V> {
        let (index, local) = self.chunks.window.locate(Edge::of::<EDGE>(), pos)?;
        let blob = self.chunks.directory.blob(index, V::BYTES);
        Some(blob.map_or(V::AIR, |blob| self.cell(&blob, &local)))
    }

    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))] // Three ways to read share it.
    fn cell(&self, blob: &Blob, local: &Pos) -> V {
        let blobs = self.chunks.directory.blobs;
        blob.index(blobs, local).map_or(V::AIR, |index| cells::entry(blob.palette(blobs), index))
    }

    /// A cell's place in its chunk, which is looked for only if `last_chunk` is another.
    #[inline(always)] // Its frame would add to the deepest stack, that of a stamp.
    fn locate(&self, pos: &Pos, last_chunk: &mut LastChunk) -> Option<Pos> {
        match last_chunk.origin.map(|origin| grid::sub(*pos, origin)) {
            Some(local) if Edge::of::<EDGE>().index(local).is_some() => Some(local),
            _ => Some(grid::sub(*pos, self.chunks.find(pos, last_chunk)?)),
        }
    }
}

impl<V: Voxel, const EDGE: usize> Cells for Level<'_, V, EDGE> {
    type Voxel = V;

    fn bounds(&self) -> Region {
        Self::bounds(self)
    }

    #[inline]
    fn get(&self, pos: Pos) -> Option<V> {
        Self::get(self, pos)
    }

    fn read_box(&self, region: Region, out: &mut [V]) -> Result<(), Error> {
        self.read_into(&mut Target::over(region, out)?)
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        self.air_nearby(pos, &mut { LastChunk::NONE })
    }

    fn read_line(&self, line: &Region, out: &mut [u32]) -> Result<(), Error> {
        cells::read_singly(self, line, out)
    }

    fn read_into(&self, out: &mut dyn Sink<V>) -> Result<(), Error> {
        out.clear();
        self.chunks.visit_boxes(*out.region(), &mut |stored| out.put_box(stored));
        Ok(())
    }

    #[inline]
    fn get_nearby(&self, pos: Pos, last_chunk: &mut LastChunk) -> Option<V> {
        let local = self.locate(&pos, last_chunk)?;
        Some(self.cell(&Blob::from_note(last_chunk), &local))
    }

    fn air_nearby(&self, pos: Pos, last_chunk: &mut LastChunk) -> Option<Region> {
        self.locate(&pos, last_chunk)?;
        self.chunks.air_in(last_chunk, &pos)
    }

    fn piece(&self) -> Region {
        Self::piece(self)
    }
}

impl<V: Voxel, const EDGE: usize> Base<EDGE> for Level<'_, V, EDGE> {
    fn identity(&self) -> u32 {
        self.identity
    }

    fn next_record(&self, chunk: Pos, cursor: &mut usize) -> Option<Record<'_>> {
        let rest = self.records.of_chunk(self.chunks.window.index_of(chunk)?).get(*cursor..)?;
        Records::new(rest, Edge::of::<EDGE>(), Edge::of::<EDGE>().origin(chunk))
            .next()
            .inspect(|record| *cursor += record.stored_len())
    }

    /// A cell at a time, since a world calls it from the deepest point of its stack.
    fn read_row(&self, start: Pos, row: &mut [V]) {
        row.fill(V::AIR);
        if let Some((index, mut local)) = self.chunks.window.locate(Edge::of::<EDGE>(), start)
            && let Some(blob) = &self.chunks.directory.blob(index, V::BYTES)
        {
            for cell in row.iter_mut().take(EDGE - local[0] as usize) {
                *cell = self.cell(blob, &local);
                local[0] += 1;
            }
        }
    }

    fn passing_box(&self, cells: &Region, test: &dyn Fn(V) -> bool) -> Region {
        let mut chunk = LastChunk::NONE;
        let Some(origin) = self.chunks.find(&cells.min, &mut chunk) else { return Region::EMPTY };
        let blob = Blob::from_note(&chunk);
        let palette = blob.palette(self.chunks.directory.blobs);
        let mut values = (0..palette.len() / V::BYTES).map(|index| cells::entry(palette, index));
        if !values.any(|value| value != V::AIR && test(value)) {
            return Region::EMPTY;
        }
        self.chunks.solid_box(&blob, origin).intersection(*cells)
    }
}
