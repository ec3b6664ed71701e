//! Whole saves in two banks.

use core::ffi::c_void;

use vox::save::{self, Banks, Saving};
use vox::world::Step;

use crate::handle::{self, Handle, Kind, PV_HANDLE_BYTES, Site};
use crate::memory;
use crate::saves::{PvSaveInfo, load, read_state};
use crate::status::{PV_INVALID, PvStatus, given, status, tell};
use crate::storage::{Device, PvIsDamageFn, PvStorage, number_of};
use crate::world::{PvWorld, on_world};

pub struct PvBanks {
    banks: Banks<Device>,
    saving: Option<Saving<&'static [u8]>>,
}

impl Handle for PvBanks {
    const KIND: Kind = Kind::Banks;
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_banks_open(
    memory: *mut c_void,
    memory_len: usize,
    storage: Option<&PvStorage>,
    start: u32,
    end: u32,
    found: Option<&mut u8>,
    banks: Option<&mut *mut PvBanks>,
) -> PvStatus {
    pv_banks_open_ecc(memory, memory_len, storage, None, start, end, found, banks)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_banks_open_ecc(
    memory: *mut c_void,
    memory_len: usize,
    storage: Option<&PvStorage>,
    is_damage: PvIsDamageFn,
    start: u32,
    end: u32,
    found: Option<&mut u8>,
    banks: Option<&mut *mut PvBanks>,
) -> PvStatus {
    status(|| {
        let (device, found, out) =
            (Device::new(storage, is_damage, 0)?, given(found)?, given(banks)?);
        let site = Site::<_, ()>::new::<PV_HANDLE_BYTES>(memory, memory_len, 0)?;
        // On the stack until the scan has gone well, since the memory may hold other banks.
        let mut banks = Banks::new(device, start..end);
        *found = number_of(banks.scan()?);
        *out = handle::seal(site.handle, || PvBanks { banks, saving: None });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_banks_begin(
    banks: *mut PvBanks,
    world: *const PvWorld,
    state: *const c_void,
    state_len: usize,
) -> PvStatus {
    status(|| {
        let (banks, state) = (handle::unique(banks)?, memory::bytes(state, state_len)?);
        banks.saving = Some(on_world!(world => Saving::new(world, state)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_banks_step(
    banks: *mut PvBanks,
    world: *mut PvWorld,
    chunks: usize,
    scratch: *mut c_void,
    scratch_len: usize,
    done: Option<&mut bool>,
) -> PvStatus {
    status(|| {
        let (PvBanks { banks, saving }, done) = (handle::unique(banks)?, given(done)?);
        let steps = saving.as_mut().ok_or(PV_INVALID)?;
        let step = on_world!(mut world => {
            steps.step(world, banks, chunks, memory::scratch(scratch, scratch_len)?)
        })?;
        *done = step == Step::Done;
        saving.take_if(|_| *done);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_banks_load(
    banks: *mut PvBanks,
    world: *mut PvWorld,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| load(world, handle::unique(banks)?.banks.reader()?, scratch, scratch_len))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_banks_inspect(
    banks: *mut PvBanks,
    state: *mut c_void,
    state_capacity: usize,
    info: Option<&mut PvSaveInfo>,
) -> PvStatus {
    status(|| {
        let banks = &mut handle::unique(banks)?.banks;
        tell(info, save::inspect(banks.reader()?)?.into());
        read_state(banks.reader()?, state, state_capacity)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_banks_delete(banks: *mut PvBanks) -> PvStatus {
    status(|| {
        let PvBanks { banks, saving } = handle::unique(banks)?;
        banks.delete()?;
        *saving = None;
        Ok(())
    })
}
