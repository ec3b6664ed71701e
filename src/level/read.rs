//! A level's cells: one, a box, or which of them pass a test. A chunk's blob is found once a call.

use super::Level;
use super::blob::Blob;
use super::directory::Directory;
use crate::cells::{
    self, Cells, Flags, Held, Mask, Part, Places, TABLE_WIDTH, Table, Target, Values,
};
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
    /// The chunk that holds a cell.
    #[inline(never)]
    fn at(&self, pos: &Pos) -> Option<Chunk> {
        let (index, local) = self.window.locate(self.window.edge, *pos)?;
        let blob = self.directory.blob(index, self.cell_bytes.into()).unwrap_or(Blob::NONE);
        Some(Chunk { origin: grid::sub(*pos, local), blob })
    }

    /// Notes the chunk that holds a cell: its origin, and then its blob.
    #[inline(never)]
    fn hold(&self, pos: &Pos, held: &mut Held) -> Option<()> {
        let Chunk { origin: [x, y, z], blob } = self.at(pos)?;
        let [a, b, c, d, e] = blob.to_words();
        // The mark keeps an empty note from passing for the chunk at the origin.
        held.0 = [x as u32, y as u32, z as u32, a, b | HELD_MARK, c, d, e];
        Some(())
    }

    /// The largest slab of a cell's chunk that holds it and lies outside the stored box.
    #[inline(never)]
    fn air_around(&self, pos: &Pos) -> Option<Region> {
        let Chunk { origin, blob } = self.at(pos)?;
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

    /// Calls `read` with the part of `cells` in each chunk.
    #[inline(never)]
    fn visit(&self, cells: &Region, read: &mut dyn FnMut(&Region)) {
        let inside = cells.intersection(self.window.cells());
        let Some((_, local)) =
            self.window.locate(self.window.edge, inside.min).filter(|_| !inside.is_empty())
        else {
            return;
        };
        let last = self.window.edge.len() as i32 - 1;
        let first = Region::new(
            inside.min,
            grid::per_axis(|a| inside.max[a].min(inside.min[a] + (last - local[a]))),
        );
        let mut part = first;
        'parts: loop {
            read(&part);
            for a in 0..3 {
                if part.max[a] < inside.max[a] {
                    part.min[a] = part.max[a] + 1;
                    part.max[a] = inside.max[a].min(part.min[a] + last);
                    continue 'parts;
                }
                (part.min[a], part.max[a]) = (first.min[a], first.max[a]);
            }
            return;
        }
    }

    /// Sets the bits of those cells in one chunk whose stored value passes.
    #[inline(never)]
    fn test(
        &self,
        cells: &Region,
        places: &Places,
        test: &dyn Fn(&[u8], usize) -> bool,
        rows: &mut [u32],
    ) {
        let Some(Chunk { origin, blob }) = &self.at(&cells.min) else { return };
        let Some(part) = &Part::of(&blob.crop, origin, cells, places) else { return };
        let (blobs, palette) = (self.directory.blobs, blob.palette(self.directory.blobs));
        let (entries, width) =
            (palette.len() >> (self.cell_bytes / 2), blob.slot_width(self.cell_bytes.into()));
        Flags::read(part, entries, &|slot| test(palette, slot), rows, |flags| {
            blob.read(blobs, width, part, flags)
        });
    }
}

/// A bit that the widths in [`Blob::to_words`] never reach.
const HELD_MARK: u32 = 1 << 31;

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

    #[inline(always)]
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

    #[inline]
    fn get(&self, pos: Pos) -> Option<V> {
        Self::get(self, pos)
    }

    fn read_box(&self, region: Region, out: &mut [V]) -> Result<(), Error> {
        let target = &mut Target::new(region, out)?;
        self.chunks.visit(&region, &mut |part| self.write_part(part, target));
        Ok(())
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        self.chunks.air_around(&pos)
    }

    #[inline]
    fn get_held(&self, pos: Pos, held: &mut Held) -> Option<V> {
        let local =
            |held: &Held| grid::per_axis(|a| pos[a].wrapping_sub(held.0[a as usize] as i32));
        if held.0[4] & HELD_MARK == 0 || Edge::of::<EDGE>().index(local(held)).is_none() {
            self.chunks.hold(&pos, held)?;
        }
        let [_, _, _, a, b, c, d, e] = held.0;
        Some(self.cell(&Blob::from_words(&[a, b & !HELD_MARK, c, d, e]), &local(held)))
    }

    fn test_part(&self, part: &Region, mask: &mut Mask<'_, V>) {
        // Where air passes, the cells that fail are found instead, since only those are stored.
        let (test, is_inverted) = (mask.test, (mask.test)(V::AIR));
        let is_marked = |palette: &[u8], slot| test(cells::entry(palette, slot)) != is_inverted;
        let (corner, height, rows) = mask.rows_mut();
        let places = Places { corner, row: Flags::ROW, layer: Flags::ROW * height };
        self.chunks.visit(part, &mut |cells| self.chunks.test(cells, &places, &is_marked, rows));
        if is_inverted {
            mask.update_rows(part, part.min, |_, bits| !bits);
        }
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

    fn read_row(&self, start: Pos, row: &mut [V]) {
        row.fill(V::AIR);
        let cells = Region::sized(start, [row.len().min(EDGE) as u32, 1, 1]);
        let places = Places { corner: start, row: EDGE, layer: EDGE };
        if let Some(Chunk { origin, blob }) = &self.chunks.at(&start)
            && let Some(part) = &Part::of(
                &blob.crop,
                origin,
                &cells.intersection(Edge::of::<EDGE>().cells_at(*origin)),
                &places,
            )
        {
            let blobs = self.chunks.directory.blobs;
            blob.read(
                blobs,
                blob.slot_width(V::BYTES),
                part,
                &mut Values { palette: blob.palette(blobs), table: None, cells: row },
            );
        }
    }

    #[inline(never)]
    fn write_part(&self, cells: &Region, target: &mut Target<'_, V>) {
        if let Some(Chunk { origin, blob }) = &self.chunks.at(&cells.min)
            && let Some(part) = &Part::of(&blob.crop, origin, cells, &target.places())
        {
            let (blobs, mut table) = (self.chunks.directory.blobs, Table::AIR);
            let palette = blob.palette(blobs);
            let width = blob.slot_width(V::BYTES);
            let table = if (1..=TABLE_WIDTH).contains(&width) { table.of(palette) } else { None };
            blob.read(
                blobs,
                width,
                part,
                &mut Values { palette, table, cells: target.cells_mut() },
            );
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
