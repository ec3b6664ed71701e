//! The caller's callbacks as save memory.

use core::ffi::c_void;

use vox::save::{Geometry, Status, Storage};

use crate::io::{CallbackFailed, succeeded};
use crate::status::{Refusal, given};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct PvStorage {
    pub context: *mut c_void,
    pub capacity: u32,
    pub read_size: u32,
    pub write_size: u32,
    pub erase_size: u32,
    pub read: Option<
        extern "C" fn(context: *mut c_void, address: u32, buffer: *mut u8, len: usize) -> bool,
    >,
    pub write: Option<
        extern "C" fn(context: *mut c_void, address: u32, bytes: *const u8, len: usize) -> bool,
    >,
    pub erase: Option<extern "C" fn(context: *mut c_void, address: u32, len: usize) -> bool>,
    pub sync: Option<extern "C" fn(context: *mut c_void) -> bool>,
}

pub type PvIsDamageFn = Option<extern "C" fn(context: *mut c_void) -> bool>;

/// A [`PvStorage`], and what it has no fields for.
pub(crate) struct Device {
    calls: PvStorage,
    is_damage: PvIsDamageFn,
    /// 0 for the erase unit.
    tear_size: u32,
}

impl Device {
    pub(crate) fn new(
        storage: Option<&PvStorage>,
        is_damage: PvIsDamageFn,
        tear_size: u32,
    ) -> Result<Self, Refusal> {
        let calls = *given(storage.filter(|calls| calls.read.is_some() && calls.write.is_some()))?;
        Ok(Self { calls, is_damage, tear_size })
    }
}

impl Storage for Device {
    type Error = CallbackFailed;

    fn geometry(&self) -> Geometry {
        let PvStorage { capacity, read_size, write_size, erase_size, .. } = self.calls;
        Geometry { capacity, read_size, write_size, erase_size }
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), CallbackFailed> {
        let PvStorage { context, read, .. } = self.calls;
        succeeded(read.map(|read| read(context, address, buffer.as_mut_ptr(), buffer.len())))
            .map_err(|_| CallbackFailed { is_damage: self.is_damage.is_some_and(|is| is(context)) })
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), CallbackFailed> {
        let PvStorage { context, write, .. } = self.calls;
        succeeded(write.map(|write| write(context, address, bytes.as_ptr(), bytes.len())))
    }

    fn erase(&mut self, address: u32, len: u32) -> Result<(), CallbackFailed> {
        let PvStorage { context, erase, .. } = self.calls;
        succeeded(Some(erase.is_none_or(|erase| erase(context, address, len as usize))))
    }

    fn sync(&mut self) -> Result<(), CallbackFailed> {
        succeeded(Some(self.calls.sync.is_none_or(|sync| sync(self.calls.context))))
    }

    fn is_damage(&self, error: &CallbackFailed) -> bool {
        error.is_damage
    }

    fn tear_size(&self) -> u32 {
        if self.tear_size == 0 { self.calls.erase_size } else { self.tear_size }
    }
}

pub const PV_BANKS_EMPTY: u8 = 0;
pub const PV_BANKS_GOOD: u8 = 1;
pub const PV_BANKS_RECOVERED: u8 = 2;
pub const PV_BANKS_DAMAGED: u8 = 3;

pub(crate) fn number_of(status: Status) -> u8 {
    match status {
        Status::Empty => PV_BANKS_EMPTY,
        Status::Good => PV_BANKS_GOOD,
        Status::Recovered => PV_BANKS_RECOVERED,
        _ => PV_BANKS_DAMAGED,
    }
}
