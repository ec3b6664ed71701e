//! The bases that C can choose from, as one type, so that the world's code is in flash once an edge.

use core::ffi::c_void;

use vox::level::Level;
use vox::world::{Air, Base, Generator};
use vox::{Block, Cells, Error, Pos, Record, Region};

use crate::types::{PvBlock, PvPos};

/// Endless terrain. `cell` must always give the same block for a position, and `identity` must
/// change when the terrain does, because saves hold only what differs from it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PvGenerator {
    pub context: *mut c_void,
    pub identity: u32,
    pub cell: Option<extern "C" fn(context: *mut c_void, pos: PvPos) -> PvBlock>,
}

impl PvGenerator {
    fn base(self) -> Generator<impl Fn(Pos) -> Block> {
        Generator::new(self.identity, move |pos: Pos| {
            Block::from_raw(self.cell.map_or(0, |cell| cell(self.context, pos.into())))
        })
    }
}

pub(crate) enum AnyBase<const EDGE: usize> {
    Air,
    Generator(PvGenerator),
    Level(Level<'static, Block, EDGE>),
}

macro_rules! on_base {
    ($base:expr, $name:ident => $body:expr) => {
        match $base {
            AnyBase::Air => {
                let $name = &Air::<Block>::new();
                $body
            }
            AnyBase::Generator(generator) => {
                let $name = &generator.base();
                $body
            }
            AnyBase::Level($name) => $body,
        }
    };
}

impl<const EDGE: usize> Cells for AnyBase<EDGE> {
    type Voxel = Block;

    fn bounds(&self) -> Region {
        on_base!(self, base => base.bounds())
    }

    fn get(&self, pos: Pos) -> Option<Block> {
        on_base!(self, base => base.get(pos))
    }

    fn read_box(&self, region: Region, out: &mut [Block]) -> Result<(), Error> {
        on_base!(self, base => base.read_box(region, out))
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        on_base!(self, base => base.air_around(pos))
    }
}

impl<const EDGE: usize> Base<EDGE> for AnyBase<EDGE> {
    fn identity(&self) -> u32 {
        on_base!(self, base => Base::<EDGE>::identity(base))
    }

    fn next_record(&self, chunk: Pos, cursor: &mut usize) -> Option<Record<'_>> {
        if let Self::Level(level) = self { level.next_record(chunk, cursor) } else { None }
    }
}
