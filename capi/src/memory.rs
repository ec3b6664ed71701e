//! Turning the caller's pointers into references.
//!
//! Memory from C is taken as it is, since clearing a scratch would cost more than many a call. The
//! library reads only what it has written there.

use core::ffi::c_void;

use vox::mesh::Mesher;
use vox::world::Scratch;
use vox::{Block, Error};

use crate::status::{PV_NULL, Refusal};

/// Room for aligning scratch space.
pub(crate) const ALIGNMENT_BYTES: usize = 3;

/// A type that any bytes are a value of.
pub(crate) unsafe trait Plain {}

unsafe impl Plain for u8 {}
unsafe impl Plain for u16 {}
unsafe impl Plain for u32 {}
unsafe impl Plain for Block {}
// Both hold only blocks and integers.
unsafe impl<const EDGE: usize> Plain for Scratch<Block, EDGE> {}
unsafe impl<const EDGE: usize> Plain for Mesher<Block, EDGE> {}

/// Null will do for no bytes.
pub(crate) unsafe fn bytes<'a>(start: *const c_void, len: usize) -> Result<&'a [u8], Refusal> {
    list(start.cast(), len)
}

/// Null will do for an empty list.
pub(crate) unsafe fn list<'a, T>(start: *const T, len: usize) -> Result<&'a [T], Refusal> {
    match (start.is_null(), len) {
        (_, 0) => Ok(&[]),
        (true, _) => Err(PV_NULL.into()),
        (false, _) => Ok(core::slice::from_raw_parts(start, len)),
    }
}

pub(crate) unsafe fn slice<'a, T: Plain>(
    start: *mut T,
    len: usize,
) -> Result<&'a mut [T], Refusal> {
    if start.is_null() {
        return Err(PV_NULL.into());
    }
    Ok(core::slice::from_raw_parts_mut(start, len))
}

pub(crate) fn too_small(needed: usize) -> Refusal {
    Error::SliceTooShort { needed }.into()
}

/// The first aligned place for a `T` in memory of which `needed` bytes are promised to be enough.
pub(crate) fn aligned<T>(
    memory: *mut c_void,
    len: usize,
    needed: usize,
) -> Result<*mut T, Refusal> {
    match (memory.is_null(), len < needed) {
        (true, _) => Err(PV_NULL.into()),
        (_, true) => Err(too_small(needed)),
        _ => Ok(memory.wrapping_byte_add(memory.addr().wrapping_neg() % align_of::<T>()).cast()),
    }
}

pub(crate) unsafe fn scratch<'a, T: Plain>(
    memory: *mut c_void,
    len: usize,
) -> Result<&'a mut T, Refusal> {
    const { assert!(align_of::<T>() <= ALIGNMENT_BYTES + 1) };
    Ok(&mut *aligned::<T>(memory, len, size_of::<T>() + ALIGNMENT_BYTES)?)
}

/// Scratch space of exactly `count` values.
pub(crate) unsafe fn scratch_of<'a, T: Plain>(
    memory: *mut c_void,
    len: usize,
    count: usize,
) -> Result<&'a mut [T], Refusal> {
    let needed = count.saturating_mul(size_of::<T>()).saturating_add(align_of::<T>() - 1);
    slice(aligned(memory, len, needed)?, count)
}
