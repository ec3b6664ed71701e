//! A world whose edge and cell type are chosen at run time.

use std::any::Any;

use pocketvox::level::{self, Extras};
use pocketvox::world::{Air, Base};
use pocketvox::{
    Block, Buffer, Cells, Error, PackedVoxel, Pos, Record, Region, Voxel, World, grid,
};

use crate::failure::Failure;
use crate::progress::Progress;

pub(crate) type HostWorld<V, const EDGE: usize> = World<Air<V>, Vec<u8>, EDGE>;

/// The edges that the tool is built for. The library takes any up to 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Edge {
    #[value(name = "8")]
    Eight = 8,
    #[value(name = "10")]
    Ten = 10,
    #[value(name = "16")]
    Sixteen = 16,
    #[value(name = "32")]
    ThirtyTwo = 32,
}

impl Edge {
    pub(crate) const ALL: [Self; 4] = [Self::Eight, Self::Ten, Self::Sixteen, Self::ThirtyTwo];

    pub(crate) fn new(len: usize) -> Result<Self, Failure> {
        let known = Self::ALL.into_iter().find(|&edge| edge as usize == len);
        known.ok_or_else(|| {
            Failure::new(format_args!("wrong chunk edge (found {len}, expected 8, 10, 16 or 32)"))
        })
    }
}

/// Evaluates an expression with the constant `$name` set to an edge.
macro_rules! with_edge {
    ($edge:expr, $name:ident => $body:expr) => {
        match $edge {
            $crate::any_world::Edge::Eight => {
                const $name: usize = 8;
                $body
            }
            $crate::any_world::Edge::Ten => {
                const $name: usize = 10;
                $body
            }
            $crate::any_world::Edge::Sixteen => {
                const $name: usize = 16;
                $body
            }
            $crate::any_world::Edge::ThirtyTwo => {
                const $name: usize = 32;
                $body
            }
        }
    };
}
pub(crate) use with_edge;

/// Evaluates an expression with `$cell` set to a cell type and `$name` to an edge.
macro_rules! with_types {
    ($packed:expr, $edge:expr, $cell:ident, $name:ident => $body:expr) => {
        if $packed {
            type $cell = Option<pocketvox::PackedVoxel>;
            $crate::any_world::with_edge!($edge, $name => $body)
        } else {
            type $cell = pocketvox::Block;
            $crate::any_world::with_edge!($edge, $name => $body)
        }
    };
}
pub(crate) use with_types;

/// A cell of either type as a number, with air as 0.
pub(crate) trait Raw: Voxel {
    fn raw(self) -> u32;
    fn from_raw(raw: u32) -> Result<Self, Error>;
}

impl Raw for Block {
    fn raw(self) -> u32 {
        Self::raw(self).into()
    }

    fn from_raw(raw: u32) -> Result<Self, Error> {
        Ok(Self::from_raw(u16::try_from(raw).map_err(|_| pocketvox::Argument::Kind)?))
    }
}

impl Raw for Option<PackedVoxel> {
    fn raw(self) -> u32 {
        PackedVoxel::to_raw(self).max(0) as u32
    }

    fn from_raw(raw: u32) -> Result<Self, Error> {
        if raw == 0 { Ok(None) } else { PackedVoxel::from_raw(raw as i32) }
    }
}

pub(crate) trait AnyWorld: Any {
    fn edge(&self) -> usize;
    fn cell_bytes(&self) -> usize;
    fn window(&self) -> Region;
    fn bounds(&self) -> Region;
    /// Air outside the window.
    fn get(&self, pos: Pos) -> u32;
    fn set(&mut self, pos: Pos, raw: u32) -> Result<(), Error>;
    fn solids_in(&self, region: Region, visit: &mut dyn FnMut(Pos, u32));
    fn records(&self) -> Vec<Record<'_>>;
    /// Replaces chunks with air and these records, which come chunk by chunk. A key may repeat.
    fn put_records(&mut self, records: &[Record<'_>]) -> Result<(), Error>;
    fn compact(&mut self);
    fn used_bytes(&self) -> usize;
    fn worst_set_bytes(&self) -> usize;
    /// The chunks that hold anything, with their bytes.
    fn stored_chunks(&self) -> Vec<(Pos, usize)>;
    fn to_pvx(&self, extras: &Extras<'_>) -> Result<Vec<u8>, Error>;
    /// The same contents, moved by `offset`, in a world of another edge that covers `cells`.
    fn rechunk(&self, edge: Edge, cells: Region, offset: Pos) -> Result<Box<dyn AnyWorld>, Error>;
}

pub(crate) fn blank(packed: bool, edge: Edge, cells: Region) -> Result<Box<dyn AnyWorld>, Error> {
    with_types!(packed, edge, V, EDGE => Ok(Box::new(HostWorld::<V, EDGE>::over_air(Vec::new(), grid::chunks_covering::<EDGE>(cells))?)))
}

/// Copies what `source` holds to a new world over air. It all lands inside `cells`.
pub(crate) fn copy_of<const TO: usize, const FROM: usize, A: Base<FROM, Voxel: Raw>, B: Buffer>(
    source: &World<A, B, FROM>,
    cells: Region,
    offset: Pos,
) -> Result<Box<dyn AnyWorld>, Error> {
    let mut copy =
        HostWorld::<A::Voxel, TO>::over_air(Vec::new(), grid::chunks_covering::<TO>(cells))?;
    let moved = |pos: Pos, sign: i32| {
        [0, 1, 2].map(|a| pos[a].saturating_add(offset[a].saturating_mul(sign)))
    };
    let wanted = Region::new(moved(cells.min, -1), moved(cells.max, -1));
    let mut progress = Progress::new("arranging chunks", source.window().volume());
    for region in source.window().positions().filter_map(grid::chunk_cells::<FROM>) {
        if source.air_around(region.min) != Some(region)
            || source.records_in(region).next().is_some()
        {
            let part = region.intersection(wanted);
            copy.copy_from(source, part, moved(part.min, 1))?;
        }
        progress.advance(1);
    }
    Ok(Box::new(copy))
}

impl<V: Raw, const EDGE: usize> AnyWorld for HostWorld<V, EDGE> {
    fn edge(&self) -> usize {
        EDGE
    }

    fn cell_bytes(&self) -> usize {
        size_of::<V>()
    }

    fn window(&self) -> Region {
        Self::window(self)
    }

    fn bounds(&self) -> Region {
        Self::bounds(self)
    }

    fn get(&self, pos: Pos) -> u32 {
        Self::get(self, pos).map_or(0, V::raw)
    }

    fn set(&mut self, pos: Pos, raw: u32) -> Result<(), Error> {
        Self::set(self, pos, V::from_raw(raw)?)
    }

    fn solids_in(&self, region: Region, visit: &mut dyn FnMut(Pos, u32)) {
        Self::solids_in(self, region).for_each(|(pos, value)| visit(pos, value.raw()));
    }

    fn records(&self) -> Vec<Record<'_>> {
        Self::records(self).collect()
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

    fn used_bytes(&self) -> usize {
        Self::used_bytes(self)
    }

    fn worst_set_bytes(&self) -> usize {
        Self::worst_set_bytes(self)
    }

    fn stored_chunks(&self) -> Vec<(Pos, usize)> {
        Self::window(self)
            .positions()
            .filter_map(|chunk| Some((chunk, self.chunk_bytes(chunk).filter(|&bytes| bytes != 0)?)))
            .collect()
    }

    fn to_pvx(&self, extras: &Extras<'_>) -> Result<Vec<u8>, Error> {
        let mut progress = Progress::new("encoding the level", 1);
        if self.used_bytes() > 1 << 20 {
            progress.draw();
        }
        level::write(self, extras)
    }

    fn rechunk(&self, edge: Edge, cells: Region, offset: Pos) -> Result<Box<dyn AnyWorld>, Error> {
        with_edge!(edge, TO => copy_of::<TO, EDGE, _, _>(self, cells, offset))
    }
}

impl dyn AnyWorld {
    pub(crate) fn is_packed(&self) -> bool {
        self.cell_bytes() == size_of::<PackedVoxel>()
    }

    pub(crate) fn typed<V: Raw, const EDGE: usize>(&self) -> Result<&HostWorld<V, EDGE>, Failure> {
        let world = (self as &dyn Any).downcast_ref();
        world.ok_or_else(|| {
            Failure::new("one level holds 16-bit blocks and the other packed voxels")
        })
    }

    /// The box around every solid cell and record.
    pub(crate) fn contents(&self) -> Region {
        let mut all = self
            .records()
            .iter()
            .fold(Region::EMPTY, |all, record| all.union(Region::at(record.pos)));
        self.solids_in(self.bounds(), &mut |pos, _| all = all.union(Region::at(pos)));
        all
    }
}
