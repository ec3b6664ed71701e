//! A world whose edge and cell type are chosen at run time.

use std::any::Any;
use std::boxed::Box;
use std::fmt::Debug;
use std::vec;
use std::vec::Vec;

use super::copy::{Source, copy};
use super::error;
use super::host_world::{HostWorld, blank, with_edge, with_types};
use super::progress::Report;
use crate::cells::Cells;
use crate::error::Error;
use crate::grid::{self, Pos, Region};
use crate::level::{self, Extras, Level};
use crate::metadata::Record;
use crate::voxel::{PackedVoxel, Voxel};
use crate::world::{Air, World};

/// A [`World`] over air, of any edge and cell type. A cell is its stored number, with air as 0.
/// Sealed.
pub trait AnyWorld: Any + Debug + Sealed {
    /// The edge of its chunks.
    fn edge(&self) -> usize;
    /// 2 for blocks, and 4 for packed voxels.
    fn cell_bytes(&self) -> usize;
    /// As [`World::window`].
    fn window(&self) -> Region;
    /// As [`World::bounds`].
    fn bounds(&self) -> Region;
    /// The cell at `pos`; air outside the window.
    fn get(&self, pos: Pos) -> u32;
    /// As [`World::solids_in`].
    fn solids_in(&self, region: Region, visit: &mut dyn FnMut(Pos, u32));
    /// As [`World::records`].
    fn records(&self) -> Vec<Record<'_>>;
    /// As [`World::used_bytes`].
    fn used_bytes(&self) -> usize;
    /// As [`World::reserve_bytes`].
    fn reserve_bytes(&self) -> usize;
    /// What its records take of the bytes in use.
    fn record_bytes(&self) -> usize;
    /// As [`World::worst_set_bytes`].
    fn worst_set_bytes(&self) -> usize;
    /// The chunks that hold anything, x fastest, with their [`World::chunk_bytes`].
    fn stored_chunks(&self) -> Vec<(Pos, usize)>;
    /// As [`level::write`].
    ///
    /// # Errors
    /// The same.
    fn to_pvx(&self, extras: &Extras<'_>) -> Result<Vec<u8>, Error>;
}

/// What only this module does with a world.
#[allow(unreachable_pub, reason = "a public trait names it")]
pub trait Sealed {
    fn set(&mut self, pos: Pos, raw: u32) -> Result<(), Error>;
    /// Replaces chunks with air and these records, which come chunk by chunk. A key may repeat.
    fn put_records(&mut self, records: &[Record<'_>]) -> Result<(), Error>;
    fn compact(&mut self);
    /// The same contents, moved by `offset`, which may wrap, in a world that covers `cells`.
    fn rechunk(
        &self,
        edge: usize,
        cells: Region,
        offset: Pos,
        report: Report,
    ) -> Result<Box<dyn AnyWorld>, error::Error>;
    /// Whether a level opens, and has these cells and records.
    fn equals_level(&self, pvx: &[u8]) -> Result<bool, Error>;
}

pub(super) fn any_blank(
    packed: bool,
    edge: usize,
    cells: Region,
) -> Result<Box<dyn AnyWorld>, error::Error> {
    with_types!(packed, edge, V, EDGE => Ok(Box::new(blank::<V, EDGE>(cells)?)))
}

impl<V: Voxel, const EDGE: usize> AnyWorld for HostWorld<V, EDGE> {
    fn edge(&self) -> usize {
        EDGE
    }

    fn cell_bytes(&self) -> usize {
        V::BYTES
    }

    fn window(&self) -> Region {
        Self::window(self)
    }

    fn bounds(&self) -> Region {
        Self::bounds(self)
    }

    fn get(&self, pos: Pos) -> u32 {
        Self::get(self, pos).map_or(0, V::to_stored)
    }

    fn solids_in(&self, region: Region, visit: &mut dyn FnMut(Pos, u32)) {
        Self::solids_in(self, region).for_each(|(pos, value)| visit(pos, value.to_stored()));
    }

    fn records(&self) -> Vec<Record<'_>> {
        Self::records(self).collect()
    }

    fn used_bytes(&self) -> usize {
        Self::used_bytes(self)
    }

    fn reserve_bytes(&self) -> usize {
        Self::reserve_bytes(self)
    }

    fn record_bytes(&self) -> usize {
        self.deltas().all().map(|delta| delta.header().records_len).sum()
    }

    fn worst_set_bytes(&self) -> usize {
        Self::worst_set_bytes(self)
    }

    fn stored_chunks(&self) -> Vec<(Pos, usize)> {
        let with_bytes = |chunk| Some((chunk, self.chunk_bytes(chunk)?));
        let mut chunks: Vec<_> = self.changed_chunks().filter_map(with_bytes).collect();
        chunks.sort_unstable_by_key(|&([x, y, z], _)| [z, y, x]);
        chunks
    }

    fn to_pvx(&self, extras: &Extras<'_>) -> Result<Vec<u8>, Error> {
        level::write(self, extras)
    }
}

impl<V: Voxel, const EDGE: usize> Sealed for HostWorld<V, EDGE> {
    fn set(&mut self, pos: Pos, raw: u32) -> Result<(), Error> {
        Self::set(self, pos, V::from_stored(raw))
    }

    fn put_records(&mut self, records: &[Record<'_>]) -> Result<(), Error> {
        let split = |record: &Record<'_>| grid::split::<EDGE>(record.pos);
        records.chunk_by(|a, b| split(a).0 == split(b).0).try_for_each(|list| {
            let local = list.iter().map(|record| Record { pos: split(record).1, ..*record });
            self.put_chunk(split(&list[0]).0, &Air::new(), local)
        })
    }

    fn compact(&mut self) {
        Self::compact(self);
    }

    fn rechunk(
        &self,
        edge: usize,
        cells: Region,
        offset: Pos,
        report: Report,
    ) -> Result<Box<dyn AnyWorld>, error::Error> {
        let source = Source::new::<EDGE>(self, Self::records(self));
        with_edge!(edge, TO => Ok(Box::new(copy::<V, TO>(&source, cells, offset, report)?)))
    }

    fn equals_level(&self, pvx: &[u8]) -> Result<bool, Error> {
        let level = Level::<V, EDGE>::open(pvx)?;
        let (mut ours, mut theirs) = (vec![V::AIR; EDGE.pow(3)], vec![V::AIR; EDGE.pow(3)]);
        for cells in level.window().positions().filter_map(grid::chunk_cells::<EDGE>) {
            let both = [self.air_around(cells.min), level.air_around(cells.min)];
            if !both.iter().all(|air| air.is_some_and(|air| air.encloses(cells))) {
                self.read_box(cells, &mut ours)?;
                level.read_box(cells, &mut theirs)?;
                if ours != theirs {
                    return Ok(false);
                }
            }
        }
        Ok(level.window() == Self::window(self) && level.records().eq(Self::records(self)))
    }
}

impl dyn AnyWorld {
    /// Whether its cells are packed voxels, and not blocks.
    pub fn is_packed(&self) -> bool {
        self.cell_bytes() == size_of::<PackedVoxel>()
    }

    /// The world itself.
    ///
    /// # Errors
    /// If it has another cell type or edge.
    pub fn typed<V: Voxel, const EDGE: usize>(
        &self,
    ) -> Result<&World<Air<V>, Vec<u8>, EDGE>, error::Error> {
        let cells = |bytes| if bytes == 2 { "16-bit blocks" } else { "packed voxels" };
        (self as &dyn Any).downcast_ref().ok_or_else(|| {
            error::Error::unsupported(format_args!(
                "the level holds {} at edge {}, and not {} at edge {EDGE}",
                cells(self.cell_bytes()),
                self.edge(),
                cells(V::BYTES)
            ))
        })
    }

    /// The box around every solid cell and record.
    pub fn contents(&self) -> Region {
        let records = self.records().into_iter().map(|record| Region::at(record.pos));
        let mut all = records.fold(Region::EMPTY, |all, record| all.union(record));
        for (chunk, _) in self.stored_chunks() {
            let cells = self.cells_of(chunk);
            if !all.encloses(cells) {
                self.solids_in(cells, &mut |pos, _| all = all.union(Region::at(pos)));
            }
        }
        all
    }

    pub(super) fn cells_of(&self, chunk: Pos) -> Region {
        Region::sized(chunk.map(|n| n * self.edge() as i32), [self.edge() as u32; 3])
    }
}
