//! Putting a piece down, turned and mirrored.

use core::ffi::c_void;
use core::iter;

use vox::world::Stamp;
use vox::{Axis, Block, Cells, Error, Pos, Record, Region, Transform, grid};

use crate::arrays::{Array, PvArray};
use crate::base::PvBase;
use crate::edges::on_edge;
use crate::handle;
use crate::status::{PvStatus, Refusal, given, status};
use crate::types::{PvBlock, PvBox, PvPos};
use crate::world::{PvWorld, on_world};

#[repr(C)]
pub struct PvStamp {
    pub to: PvPos,
    pub turns: u8,
    pub mirrored: [bool; 3],
    pub skips_air: bool,
}

impl PvStamp {
    fn of(&self, part: Region) -> Stamp {
        let mirrors = Axis::ALL.into_iter().filter(|&axis| self.mirrored[axis]);
        let transform = mirrors.fold(Transform::turned(self.turns), Transform::mirrored);
        let stamp = Stamp::at(self.to.into()).part(part).transformed(transform);
        if self.skips_air { stamp.skipping_air() } else { stamp }
    }
}

/// Refuses a part that cannot fit, before its cells or chunks are walked: it may be endless.
unsafe fn check_size(world: *const PvWorld, part: Region) -> Result<(), Refusal> {
    let is_too_large = part.volume() > on_world!(world => world.bounds()).volume();
    if is_too_large { Err(Error::OutOfBounds.into()) } else { Ok(()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_stamp(
    world: *mut PvWorld,
    piece: *const PvBase,
    part: Option<&PvBox>,
    stamp: Option<&PvStamp>,
) -> PvStatus {
    pv_stamp_turning(world, piece, part, stamp, None, core::ptr::null_mut())
}

pub type PvTurnFn =
    Option<extern "C" fn(context: *mut c_void, block: PvBlock, stamp: *const PvStamp) -> PvBlock>;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_stamp_turning(
    world: *mut PvWorld,
    piece: *const PvBase,
    part: Option<&PvBox>,
    stamp: Option<&PvStamp>,
    turn: PvTurnFn,
    context: *mut c_void,
) -> PvStatus {
    status(|| {
        let (piece, stamp) = (&handle::shared(piece)?.cells, given(stamp)?);
        let turn = |block: Block| {
            turn.map_or(block, |turn| Block::from_raw(turn(context, block.raw(), stamp)))
        };
        on_edge!(piece => {
            let piece = *piece;
            let part = part.map_or_else(|| piece.piece(), |&part| part.into());
            let chunks = grid::chunks_covering::<EDGE>(part);
            check_size(world, part)?;
            put(world, piece, chunks, &|chunk, at| piece.next_record(chunk, at), stamp.of(part), &turn)
        })
    })
}

/// Knows nothing of the piece's edge, so that it is in flash once.
#[inline(never)]
unsafe fn put(
    world: *mut PvWorld,
    piece: &dyn Cells<Voxel = Block>,
    chunks: Region,
    next_record: &dyn Fn(Pos, &mut usize) -> Option<Record<'static>>,
    stamp: Stamp,
    turn: &dyn Fn(Block) -> Block,
) -> Result<(), Refusal> {
    let records = chunks.positions().flat_map(|chunk| {
        let mut cursor = 0;
        iter::from_fn(move || next_record(chunk, &mut cursor))
    });
    Ok(on_world!(mut world => world.stamp_with(&piece, records, stamp, |block, _| turn(block)))?)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_stamp_array(
    world: *mut PvWorld,
    cells: PvBox,
    array: Option<&PvArray>,
    stamp: Option<&PvStamp>,
) -> PvStatus {
    status(|| {
        let (array, stamp) = (&Array::new(array, cells.into())?, given(stamp)?);
        check_size(world, array.bounds())?;
        array.check_kinds()?;
        put(world, array, Region::EMPTY, &|_, _| None, stamp.of(array.bounds()), &|block| block)
    })
}
