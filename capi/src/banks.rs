//! Reading the whole saves that earlier releases left in two banks.

use core::ffi::c_void;

use vox::save::{self, Banks};

use crate::handle::{self, Handle, Kind, PV_HANDLE_BYTES, Site};
use crate::saves::{PvSaveInfo, load, read_state};
use crate::status::{PvStatus, given, status, tell};
use crate::storage::{Device, PvIsDamageFn, PvStorage, number_of};
use crate::world::PvWorld;

pub struct PvBanks(Banks<Device>);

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
        *out = handle::seal(site.handle, || PvBanks(banks));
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
    status(|| load(world, handle::unique(banks)?.0.reader()?, scratch, scratch_len))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_banks_inspect(
    banks: *mut PvBanks,
    state: *mut c_void,
    state_capacity: usize,
    info: Option<&mut PvSaveInfo>,
) -> PvStatus {
    status(|| {
        let banks = &mut handle::unique(banks)?.0;
        tell(info, save::inspect(banks.reader()?)?.into());
        read_state(banks.reader()?, state, state_capacity)
    })
}
