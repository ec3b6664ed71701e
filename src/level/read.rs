//! A level's cells: one, or a box. A chunk's blob is found once a call.

use super::Level;
use super::blob::Blob;
use super::directory::Directory;
use super::gather::Gatherer;
use crate::cells::{self, Cells, LastChunk, Mask, Parts, Sheets, Target};
use crate::error::Error;
use crate::grid::{self, Axis, Edge, Pos, Region, Window};
use crate::metadata::{Record, Records};
use crate::voxel::Voxel;
use crate::world::Base;

/// The chunks of a level, with the width of a cell as a value.
#[derive(Clone, Copy)]
pub(super) struct Chunks<'a> {
    pub(super) window: Window,
    pub(super) directory: Directory<'a>,
    pub(super) cell_bytes: u8,
}

/// One chunk of a level. Air has a blob with an empty box.
struct Chunk {
    origin: Pos,
    blob: Blob,
}

impl Chunks<'_> {
    /// Writes a cell's place in its chunk, and that chunk's blob if it has one. Says false outside
    /// the level. Writing in place spares the callers' stack a copy.
    #[inline(always)]
    fn find(&self, pos: &Pos, local: &mut Pos, blob: &mut Blob) -> bool {
        let Some(index) = self.window.locate_into(pos, local) else { return false };
        if let Some(at) = self.directory.find(index) {
            *blob = Blob::parse(self.directory.blobs, at, self.cell_bytes.into());
        }
        true
    }

    /// The chunk that holds a cell.
    #[inline(never)]
    fn at(&self, pos: &Pos) -> Option<Chunk> {
        let (mut local, mut blob) = ([0; 3], Blob::NONE);
        self.find(pos, &mut local, &mut blob)
            .then(|| Chunk { origin: grid::sub(*pos, local), blob })
    }

    /// Notes the chunk that holds a cell: its origin, and then its blob.
    #[inline(never)]
    fn hold(&self, pos: &Pos, last_chunk: &mut LastChunk) -> Option<()> {
        let (mut local, mut blob) = ([0; 3], Blob::NONE);
        self.find(pos, &mut local, &mut blob).then_some(())?;
        let ([x, y, z], [a, b, c, d, e]) = (grid::sub(*pos, local), blob.to_words());
        // The mark keeps an empty note from passing for the chunk at the origin.
        last_chunk.0 = [x as u32, y as u32, z as u32, a, b | HELD_MARK, c, d, e];
        Some(())
    }

    #[inline(never)]
    fn air_around(&self, pos: &Pos) -> Option<Region> {
        self.air_in(&self.at(pos)?, pos)
    }

    /// The box around the solid cells of all chunks.
    pub(super) fn solid_box(&self) -> Region {
        let whole_chunk = self.window.edge.cells_at([0; 3]);
        let solids_of = |index| {
            let blob = self.directory.blob(index, self.cell_bytes.into())?;
            // A trusted level's box was never checked, and may reach out of its chunk.
            let solids = blob.crop.region().intersection(whole_chunk);
            let origin = self.window.place_at(index)?.cells.min;
            (!solids.is_empty()).then(|| solids.shifted(origin))
        };
        (0..self.window.len()).filter_map(solids_of).fold(Region::EMPTY, |all, one| all.union(one))
    }

    /// The largest slab of a cell's chunk that holds it and lies outside the stored box.
    #[inline(always)]
    fn air_in(&self, &Chunk { origin, ref blob }: &Chunk, pos: &Pos) -> Option<Region> {
        let (cells, edge) = (self.window.edge.cells_at(origin), self.window.edge.len() as i32);
        let (mut air, mut thickest) = (None, 0);
        for a in [Axis::Y, Axis::X, Axis::Z] {
            let (local, low) = (pos[a] - origin[a], i32::from(blob.crop.min[a]));
            let high = low + i32::from(blob.crop.size[a]);
            let (first, end) = if local < low { (0, low.min(edge)) } else { (high, edge) };
            if local >= first && end - first > thickest {
                let slab = air.insert(cells);
                (slab.min[a], slab.max[a], thickest) =
                    (origin[a] + first, origin[a] + (end - 1), end - first);
            }
        }
        air
    }
}

/// A bit that the widths in [`Blob::to_words`] never reach.
const HELD_MARK: u32 = 1 << 31;

#[inline(always)]
fn held_blob(&LastChunk([_, _, _, a, b, c, d, e]): &LastChunk) -> Blob {
    Blob::from_words(&[a, b & !HELD_MARK, c, d, e])
}

#[inline(always)]
fn held_local(last_chunk: &LastChunk, pos: &Pos) -> Pos {
    grid::per_axis(|a| pos[a].wrapping_sub(last_chunk.0[a as usize] as i32))
}

impl<V: Voxel, const EDGE: usize> Level<'_, V, EDGE> {
    /// The cell at `pos`, or `None` outside the level.
    #[inline]
    pub fn get(&self, pos: Pos) -> Option<V> {
        let (index, local) = self.chunks.window.locate(Edge::of::<EDGE>(), pos)?;
        Some(
            self.chunks
                .directory
                .blob(index, V::BYTES)
                .map_or(V::AIR, |blob| self.cell(&blob, &local)),
        )
    }

    /// Notes the chunk that holds a cell, which is looked for only if `last_chunk` has another.
    #[inline(always)]
    fn hold(&self, pos: &Pos, last_chunk: &mut LastChunk) -> Option<()> {
        let is_held = Edge::of::<EDGE>().index(held_local(last_chunk, pos)).is_some();
        if is_held && last_chunk.0[4] & HELD_MARK != 0 {
            Some(())
        } else {
            self.chunks.hold(pos, last_chunk)
        }
    }

    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    fn held_cell(&self, last_chunk: &LastChunk, pos: &Pos) -> V {
        self.cell(&held_blob(last_chunk), &held_local(last_chunk, pos))
    }

    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    fn cell(&self, blob: &Blob, local: &Pos) -> V {
        let blobs = self.chunks.directory.blobs;
        blob.slot(blobs, local).map_or(V::AIR, |slot| cells::entry(blob.palette(blobs), slot))
    }
}

impl<V: Voxel, const EDGE: usize> Cells for Level<'_, V, EDGE> {
    type Voxel = V;

    fn bounds(&self) -> Region {
        Self::bounds(self)
    }

    fn piece(&self) -> Region {
        Self::piece(self)
    }

    #[inline]
    fn get(&self, pos: Pos) -> Option<V> {
        Self::get(self, pos)
    }

    fn read_box(&self, region: Region, out: &mut [V]) -> Result<(), Error> {
        // The target is used where it lies, since a move would take its room twice on the stack.
        let mut target = Target::new(region, out);
        let (target, mut part) = (target.as_mut().map_err(|error| *error)?, Parts::START);
        while part.advance(&self.chunks.window, &target.region) {
            self.write_part(&part.cells, target);
        }
        Ok(())
    }

    fn read_line(&self, line: Region, out: &mut [V]) -> Result<(), Error> {
        cells::read_singly(self, line, out)
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        self.chunks.air_around(&pos)
    }

    #[inline]
    fn get_nearby(&self, pos: Pos, last_chunk: &mut LastChunk) -> Option<V> {
        self.hold(&pos, last_chunk).map(|()| self.held_cell(last_chunk, &pos))
    }

    fn air_nearby(&self, pos: Pos, last_chunk: &mut LastChunk) -> Option<Region> {
        self.hold(&pos, last_chunk)?;
        let origin = grid::per_axis(|a| last_chunk.0[a as usize] as i32);
        self.chunks.air_in(&Chunk { origin, blob: held_blob(last_chunk) }, &pos)
    }

    fn test_part(&self, part: &Region, mask: &mut Mask<'_, V>) {
        self.chunks.test_part(part, mask);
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
        let (mut local, mut blob) = ([0; 3], Blob::NONE);
        self.chunks.find(&start, &mut local, &mut blob);
        for cell in row {
            *cell = if local[0] < EDGE as i32 { self.cell(&blob, &local) } else { V::AIR };
            local[0] = local[0].saturating_add(1);
        }
    }

    fn passing_box(&self, cells: &Region, test: &dyn Fn(V) -> bool) -> Region {
        let Some(Chunk { origin, blob }) = self.chunks.at(&cells.min) else { return Region::EMPTY };
        let palette = blob.palette(self.chunks.directory.blobs);
        let mut values = (0..palette.len() / V::BYTES).map(|slot| cells::entry(palette, slot));
        if !values.any(|value| value != V::AIR && test(value)) {
            return Region::EMPTY;
        }
        blob.crop
            .region()
            .intersection(Edge::of::<EDGE>().cells_at([0; 3]))
            .shifted(origin)
            .intersection(*cells)
    }
}

impl<V: Voxel, const EDGE: usize> Level<'_, V, EDGE> {
    /// Writes cells of one chunk to a target that is air there.
    #[inline(never)]
    fn write_part(&self, cells: &Region, target: &mut Target<'_, V>) {
        let (mut sheets, blobs) = (Sheets::NONE, self.chunks.directory.blobs);
        if let Some(Chunk { origin, blob }) = &self.chunks.at(&cells.min)
            && target.start(
                &mut sheets,
                (&blob.crop, origin),
                cells,
                (blob.axis(), blob.slot_width(V::BYTES)),
            )
        {
            let mut gatherer = Gatherer::new(blobs, blob);
            sheets.write(blob.palette(blobs), false, target.cells_mut(), &mut |sheet| {
                gatherer.gather(sheet)
            });
        }
    }
}
