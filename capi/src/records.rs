//! A world's records.

use core::ffi::c_void;

use vox::{Block, Record};

use crate::memory;
use crate::status::{PvStatus, Refusal, finished, found, given, status};
use crate::types::{PvBlock, PvBox, PvPos};
use crate::world::{PvWorld, on_world};

#[repr(C)]
pub struct PvRecord {
    pub pos: PvPos,
    pub kind: u16,
    pub payload: *const u8,
    pub len: usize,
}

impl PvRecord {
    pub(crate) fn new(pos: PvPos, kind: u16, payload: &[u8]) -> Self {
        Self { pos, kind, payload: payload.as_ptr(), len: payload.len() }
    }
}

pub type PvRecordFn = Option<extern "C" fn(context: *mut c_void, record: *const PvRecord) -> bool>;

pub(crate) fn visitor(
    visit: PvRecordFn,
    context: *mut c_void,
) -> Result<impl Fn(Record<'_>) -> bool, Refusal> {
    let visit = given(visit)?;
    Ok(move |Record { pos, kind, payload }: Record<'_>| {
        visit(context, &PvRecord::new(pos.into(), kind, payload))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_record_get(
    world: *const PvWorld,
    pos: PvPos,
    kind: u16,
    record: Option<&mut PvRecord>,
) -> PvStatus {
    status(|| {
        let record = given(record)?;
        let payload = found(on_world!(world => world.record(pos.into(), kind)))?;
        *record = PvRecord::new(pos, kind, payload);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_record_set(
    world: *mut PvWorld,
    pos: PvPos,
    kind: u16,
    payload: *const c_void,
    len: usize,
) -> PvStatus {
    status(|| {
        let payload = memory::bytes(payload, len)?;
        Ok(on_world!(mut world => world.set_record(pos.into(), kind, payload))?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_record_edit(
    world: *mut PvWorld,
    pos: PvPos,
    kind: u16,
    payload: Option<&mut *mut u8>,
    len: Option<&mut usize>,
) -> PvStatus {
    status(|| {
        let (payload, len) = (given(payload)?, given(len)?);
        let bytes = found(on_world!(mut world => world.record_mut(pos.into(), kind))?)?;
        *len = bytes.len();
        *payload = bytes.as_mut_ptr();
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_set_with_records(
    world: *mut PvWorld,
    pos: PvPos,
    block: PvBlock,
    records: *const PvRecord,
    count: usize,
) -> PvStatus {
    status(|| {
        let payload = |record: &PvRecord| memory::list(record.payload, record.len);
        let records = memory::list(records, count)?;
        records.iter().try_for_each(|record| payload(record).map(drop))?;
        let records =
            records.iter().filter_map(|record| Some((record.kind, payload(record).ok()?)));
        Ok(
            on_world!(mut world => world.set_with_records(pos.into(), Block::from_raw(block), records))?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_record_remove(world: *mut PvWorld, pos: PvPos, kind: u16) -> PvStatus {
    status(|| found(on_world!(mut world => world.remove_record(pos.into(), kind))?.then_some(())))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_clear_records(world: *mut PvWorld, cells: PvBox) -> PvStatus {
    status(|| Ok(on_world!(mut world => world.clear_records(cells.into()))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_visit_records(
    world: *const PvWorld,
    cells: PvBox,
    visit: PvRecordFn,
    context: *mut c_void,
) -> PvStatus {
    status(|| {
        let visit = visitor(visit, context)?;
        finished(on_world!(world => world.records_in(cells.into()).all(visit)))
    })
}
