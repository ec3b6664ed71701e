//! Whole saves on streams.

use core::ffi::c_void;

use vox::embedded_io::Read;
use vox::save;

use crate::io::{PvReader, PvWriter, Source};
use crate::memory;
use crate::status::{PvStatus, Refusal, given, status, tell};
use crate::types::PvBox;
use crate::world::{PvWorld, on_world};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_save_len(
    world: *const PvWorld,
    state_len: usize,
    scratch: *mut c_void,
    scratch_len: usize,
    len: Option<&mut usize>,
) -> PvStatus {
    status(|| {
        let len = given(len)?;
        *len = on_world!(world => {
            save::len(world, state_len, memory::scratch(scratch, scratch_len)?)
        })?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_save_write(
    world: *const PvWorld,
    state: *const c_void,
    state_len: usize,
    writer: Option<&PvWriter>,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| {
        let (state, writer) = (memory::bytes(state, state_len)?, PvWriter::checked(writer)?);
        Ok(on_world!(world => {
            save::write(world, state, writer, memory::scratch(scratch, scratch_len)?)
        })?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_save_load(
    world: *mut PvWorld,
    file: Option<&PvReader>,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| load(world, Source::new(file)?, scratch, scratch_len))
}

pub(crate) unsafe fn load(
    world: *mut PvWorld,
    reader: impl Read<Error: Into<Refusal>>,
    scratch: *mut c_void,
    scratch_len: usize,
) -> Result<(), Refusal> {
    Ok(on_world!(mut world => save::load(world, reader, memory::scratch(scratch, scratch_len)?))?)
}

#[repr(C)]
pub struct PvSaveInfo {
    pub window: PvBox,
    pub identity: u32,
    pub state_len: usize,
}

impl From<save::Info> for PvSaveInfo {
    fn from(info: save::Info) -> Self {
        Self { window: info.window.into(), identity: info.identity, state_len: info.state_len }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_save_inspect(
    file: Option<&PvReader>,
    state: *mut c_void,
    state_capacity: usize,
    info: Option<&mut PvSaveInfo>,
) -> PvStatus {
    status(|| {
        tell(info, save::inspect(Source::new(file)?)?.into());
        read_state(Source::new(file)?, state, state_capacity)
    })
}

pub(crate) unsafe fn read_state(
    reader: impl Read<Error: Into<Refusal>>,
    state: *mut c_void,
    capacity: usize,
) -> Result<(), Refusal> {
    if !state.is_null() {
        save::read_state(reader, cleared(state, capacity)?)?;
    }
    Ok(())
}

/// Room for the game's state. Fields that an older save lacks read as zero.
pub(crate) unsafe fn cleared<'a>(state: *mut c_void, len: usize) -> Result<&'a mut [u8], Refusal> {
    let state = memory::slice(state.cast(), len)?;
    state.fill(0);
    Ok(state)
}
