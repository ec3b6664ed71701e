//! Turning the caller's pointers into references. The rule at the head of the header makes each of
//! these sound.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use vox::Block;
use vox::mesh::Mesher;
use vox::world::Scratch;

use crate::status::{PV_NULL, PV_TOO_SMALL, Refusal};

/// The bytes at the start of a handle's memory that hold the handle itself.
pub const PV_HANDLE_BYTES: usize = 640;

/// Room for aligning scratch space.
pub(crate) const ALIGNMENT_BYTES: usize = 3;

/// Null will do for no bytes.
pub(crate) unsafe fn bytes<'a>(start: *const c_void, len: usize) -> Result<&'a [u8], Refusal> {
    match (start.is_null(), len) {
        (_, 0) => Ok(&[]),
        (true, _) => Err(Refusal(PV_NULL)),
        (false, _) => Ok(unsafe { core::slice::from_raw_parts(start.cast(), len) }),
    }
}

/// Clears the memory first, since C may not have initialised it.
pub(crate) unsafe fn cleared<'a, T: Zeroable>(
    start: *mut T,
    len: usize,
) -> Result<&'a mut [T], Refusal> {
    if start.is_null() {
        return Err(Refusal(PV_NULL));
    }
    unsafe {
        start.write_bytes(0, len);
        Ok(core::slice::from_raw_parts_mut(start, len))
    }
}

/// A type for which all zeros is a valid value.
pub(crate) unsafe trait Zeroable {}

unsafe impl Zeroable for u8 {}
unsafe impl Zeroable for Block {}
// Both hold only blocks and integers.
unsafe impl<const EDGE: usize> Zeroable for Scratch<Block, EDGE> {}
unsafe impl<const EDGE: usize> Zeroable for Mesher<Block, EDGE> {}

/// The first aligned place for a `T` in memory of which `needed` bytes are promised to be enough.
fn aligned<T>(memory: *mut c_void, len: usize, needed: usize) -> Result<*mut T, Refusal> {
    match (memory.is_null(), len < needed) {
        (true, _) => Err(Refusal(PV_NULL)),
        (_, true) => Err(Refusal(PV_TOO_SMALL)),
        _ => Ok(memory.wrapping_byte_add(memory.addr().wrapping_neg() % align_of::<T>()).cast()),
    }
}

pub(crate) unsafe fn scratch<'a, T: Zeroable>(
    memory: *mut c_void,
    len: usize,
) -> Result<&'a mut T, Refusal> {
    const { assert!(align_of::<T>() <= ALIGNMENT_BYTES + 1) };
    let place = aligned::<T>(memory, len, size_of::<T>() + ALIGNMENT_BYTES)?;
    unsafe { cleared(place, 1) }?.first_mut().ok_or(Refusal(PV_TOO_SMALL))
}

/// The place for a handle, and the memory after it.
pub(crate) unsafe fn handle<T>(
    memory: *mut c_void,
    len: usize,
) -> Result<(&'static mut MaybeUninit<T>, &'static mut [u8]), Refusal> {
    const { assert!(size_of::<T>() + align_of::<T>() <= PV_HANDLE_BYTES) };
    let place = aligned::<MaybeUninit<T>>(memory, len, PV_HANDLE_BYTES)?;
    unsafe {
        Ok((&mut *place, cleared(memory.byte_add(PV_HANDLE_BYTES).cast(), len - PV_HANDLE_BYTES)?))
    }
}
