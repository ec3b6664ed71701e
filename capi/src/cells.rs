//! A world's cells: one, a box, or those that pass a test.

use core::ffi::c_void;

use vox::{Block, Cells, Error};

use crate::edges::on_edge;
use crate::status::{PvStatus, finished, given, status};
use crate::types::{PvBlock, PvBlocksFn, PvBox, PvPos, predicate};
use crate::world::{PvWorld, on_world};
use crate::{handle, memory};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_get(
    world: *const PvWorld,
    pos: PvPos,
    block: Option<&mut PvBlock>,
) -> PvStatus {
    status(|| {
        let block = given(block)?;
        *block = on_world!(world => world.get(pos.into())).ok_or(Error::OutOfBounds)?.raw();
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_set(world: *mut PvWorld, pos: PvPos, block: PvBlock) -> PvStatus {
    status(|| Ok(on_world!(mut world => world.set(pos.into(), Block::from_raw(block)))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_try_set(world: *mut PvWorld, pos: PvPos, block: PvBlock) -> PvStatus {
    status(|| Ok(on_world!(mut world => world.try_set(pos.into(), Block::from_raw(block)))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_fill_box(
    world: *mut PvWorld,
    cells: PvBox,
    block: PvBlock,
) -> PvStatus {
    status(|| Ok(on_world!(mut world => world.fill_box(cells.into(), Block::from_raw(block)))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_copy_box(world: *mut PvWorld, from: PvBox, to: PvPos) -> PvStatus {
    status(|| Ok(on_world!(mut world => world.copy_within(from.into(), to.into()))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_copy_from(
    world: *mut PvWorld,
    source: *const PvWorld,
    from: PvBox,
    to: PvPos,
) -> PvStatus {
    if core::ptr::eq(world, source) {
        return pv_copy_box(world, from, to);
    }
    status(|| {
        let (world, source) = (&mut handle::unique(world)?.0, &handle::shared(source)?.0);
        Ok(on_edge!(world, source => world.copy_from(source, from.into(), to.into()))?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_read_box(
    world: *const PvWorld,
    cells: PvBox,
    blocks: *mut PvBlock,
    count: usize,
) -> PvStatus {
    status(|| {
        let count = vox::Region::from(cells).volume().min(count as u64) as usize;
        let blocks = memory::slice(blocks.cast::<Block>(), count)?;
        Ok(on_world!(world => world.read_box(cells.into(), blocks))?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_find(
    world: *const PvWorld,
    cells: PvBox,
    wanted: PvBlocksFn,
    visit: Option<extern "C" fn(context: *mut c_void, pos: PvPos, block: PvBlock) -> bool>,
    context: *mut c_void,
) -> PvStatus {
    status(|| {
        let (visit, wanted) = (given(visit)?, predicate(wanted, context));
        let visit = |(pos, block): (vox::Pos, Block)| visit(context, pos.into(), block.raw());
        finished(on_world!(world => world.find(cells.into(), wanted).all(visit)))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_visit_changed_cells(
    world: *const PvWorld,
    chunk: PvPos,
    visit: Option<extern "C" fn(context: *mut c_void, pos: PvPos, block: PvBlock) -> bool>,
    context: *mut c_void,
) -> PvStatus {
    status(|| {
        let visit = given(visit)?;
        let visit = |(pos, block): (vox::Pos, Block)| visit(context, pos.into(), block.raw());
        finished(on_world!(world => world.changed_cells(chunk.into()).all(visit)))
    })
}
