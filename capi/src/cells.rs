//! Cells and records.

use core::ffi::c_void;

use vox::{Block, Cells, Error, Region};

use crate::memory;
use crate::status::{PV_NOT_FOUND, PV_STOPPED, PvStatus, Refusal, given, status};
use crate::types::{PvBlock, PvBox, PvPos};
use crate::world::{PvWorld, on_world};

#[unsafe(no_mangle)]
pub extern "C" fn pv_get(
    world: Option<&PvWorld>,
    pos: PvPos,
    block: Option<&mut PvBlock>,
) -> PvStatus {
    status(|| {
        let block = given(block)?;
        *block = on_world!(world => world.get(pos.into())).ok_or(Error::OutOfBounds)?.raw();
        Ok(())
    })
}

/// Gives `PV_FULL` only if the world after the write does not fit. Erasing can need room too.
#[unsafe(no_mangle)]
pub extern "C" fn pv_set(world: Option<&mut PvWorld>, pos: PvPos, block: PvBlock) -> PvStatus {
    status(|| Ok(on_world!(world => world.set(pos.into(), Block::from_raw(block)))?))
}

/// Writes every cell of a box, or none.
#[unsafe(no_mangle)]
pub extern "C" fn pv_fill_box(
    world: Option<&mut PvWorld>,
    cells: PvBox,
    block: PvBlock,
) -> PvStatus {
    status(|| Ok(on_world!(world => world.fill_box(cells.into(), Block::from_raw(block)))?))
}

/// Copies a box and its records so that its lowest corner lands on `to`. The two may overlap.
#[unsafe(no_mangle)]
pub extern "C" fn pv_copy_box(world: Option<&mut PvWorld>, from: PvBox, to: PvPos) -> PvStatus {
    status(|| Ok(on_world!(world => world.copy_within(from.into(), to.into()))?))
}

/// Reads a box into `count` blocks: x fastest, then y, then z. Cells outside the window are air.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_read_box(
    world: Option<&PvWorld>,
    cells: PvBox,
    blocks: *mut PvBlock,
    count: usize,
) -> PvStatus {
    status(|| {
        let count = Region::from(cells).volume().min(count as u64) as usize;
        Ok(
            on_world!(world => world.read_box(cells.into(), unsafe { memory::cleared(blocks.cast::<Block>(), count) }?))?,
        )
    })
}

/// Extra data on a cell. The payload lies in the world, and is valid until the world next changes.
#[repr(C)]
pub struct PvRecord {
    pub pos: PvPos,
    pub kind: u16,
    pub payload: *const u8,
    pub len: usize,
}

/// Finds the record with this position and kind, or gives `PV_NOT_FOUND`.
#[unsafe(no_mangle)]
pub extern "C" fn pv_record_get(
    world: Option<&PvWorld>,
    pos: PvPos,
    kind: u16,
    record: Option<&mut PvRecord>,
) -> PvStatus {
    status(|| {
        let record = given(record)?;
        let payload =
            on_world!(world => world.record(pos.into(), kind)).ok_or(Refusal(PV_NOT_FOUND))?;
        *record = PvRecord { pos, kind, payload: payload.as_ptr(), len: payload.len() };
        Ok(())
    })
}

/// Adds a record of up to 65,535 bytes, or replaces its payload. The payload must not lie in the
/// world's own memory, so copy one from `pv_record_get` first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_record_set(
    world: Option<&mut PvWorld>,
    pos: PvPos,
    kind: u16,
    payload: *const c_void,
    len: usize,
) -> PvStatus {
    status(|| {
        Ok(
            on_world!(world => world.set_record(pos.into(), kind, unsafe { memory::bytes(payload, len) }?))?,
        )
    })
}

/// Removes the record with this position and kind, or gives `PV_NOT_FOUND`.
#[unsafe(no_mangle)]
pub extern "C" fn pv_record_remove(world: Option<&mut PvWorld>, pos: PvPos, kind: u16) -> PvStatus {
    status(|| {
        on_world!(world => world.remove_record(pos.into(), kind))?
            .then_some(())
            .ok_or(Refusal(PV_NOT_FOUND))
    })
}

/// Hands `visit` each record in a box of cells, while it returns true.
#[unsafe(no_mangle)]
pub extern "C" fn pv_visit_records(
    world: Option<&PvWorld>,
    cells: PvBox,
    visit: Option<extern "C" fn(context: *mut c_void, record: *const PvRecord) -> bool>,
    context: *mut c_void,
) -> PvStatus {
    status(|| {
        let visit = given(visit)?;
        let finished = on_world!(world => world.records_in(cells.into()).all(|vox::Record { pos, kind, payload }| {
            visit(context, &PvRecord { pos: pos.into(), kind, payload: payload.as_ptr(), len: payload.len() })
        }));
        finished.then_some(()).ok_or(Refusal(PV_STOPPED))
    })
}
