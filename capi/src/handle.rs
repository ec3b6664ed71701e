//! Handles, which live at the start of the caller's memory.
//!
//! ```text
//! | up to 7 bytes | seal | handle | what only it refers to | …  | the rest |
//! |<------------------ a size that the header names --------->|
//! ```
//!
//! The seal is the handle's own address xor a number for its kind. So zeros, a copy at another
//! address and a handle of another kind are all refused.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use crate::memory;
use crate::status::{PV_BAD_HANDLE, PV_INVALID, PV_NULL, Refusal};

/// The handle of a world, of banks or of a VWR1 file.
pub const PV_HANDLE_BYTES: usize = 960;

/// The numbers are odd, so that no seal is zero.
#[repr(u32)]
pub(crate) enum Kind {
    Banks = 0x7076_4261,
    Base = 0x7076_4273,
    Canvas = 0x7076_4361,
    Journal = 0x7076_4A6F,
    Light = 0x7076_4C69,
    Neighbourhood = 0x7076_4E65,
    Palette = 0x7076_5061,
    Store = 0x7076_5375,
    Vwr = 0x7076_5677,
    World = 0x7076_576F,
}

pub(crate) trait Handle: Sized {
    const KIND: Kind;
}

/// What C's pointer to an `H` really points to. All kinds are aligned alike, so that a new handle
/// replaces the seal of any other in its memory.
#[repr(C, align(8))]
pub(crate) struct Sealed<H> {
    seal: usize,
    handle: H,
}

/// Makes the handle where it is to lie, since some are too large for a small stack.
#[inline(always)]
pub(crate) fn seal<H: Handle>(
    place: &mut MaybeUninit<Sealed<H>>,
    make: impl FnOnce() -> H,
) -> *mut H {
    let sealed = place.as_mut_ptr();
    unsafe {
        (&raw mut (*sealed).handle).write(make());
        (&raw mut (*sealed).seal).write(sealed.addr() ^ H::KIND as usize);
    }
    sealed.cast()
}

#[inline(always)]
unsafe fn checked<H: Handle>(pointer: *mut H) -> Result<*mut H, Refusal> {
    let sealed = pointer.cast::<Sealed<H>>();
    if sealed.is_null() {
        Err(PV_NULL.into())
    } else if sealed.is_aligned() && (*sealed).seal == sealed.addr() ^ H::KIND as usize {
        Ok(&raw mut (*sealed).handle)
    } else {
        Err(PV_BAD_HANDLE.into())
    }
}

#[inline(always)]
pub(crate) unsafe fn shared<'a, H: Handle>(pointer: *const H) -> Result<&'a H, Refusal> {
    Ok(&*checked(pointer.cast_mut())?)
}

#[inline(always)]
pub(crate) unsafe fn unique<'a, H: Handle>(pointer: *mut H) -> Result<&'a mut H, Refusal> {
    Ok(&mut *checked(pointer)?)
}

/// The caller's memory, divided and not yet written to.
pub(crate) struct Site<H: 'static, X: 'static> {
    pub(crate) handle: &'static mut MaybeUninit<Sealed<H>>,
    pub(crate) extra: &'static mut MaybeUninit<X>,
    pub(crate) rest: &'static mut [u8],
}

#[repr(C)]
struct Head<H, X>(MaybeUninit<Sealed<H>>, MaybeUninit<X>);

impl<H, X> Site<H, X> {
    /// The first `HEAD` bytes are for the handle and the extra value, and `rest` more must follow.
    pub(crate) unsafe fn new<const HEAD: usize>(
        memory: *mut c_void,
        len: usize,
        rest: usize,
    ) -> Result<Self, Refusal> {
        const { assert!(size_of::<Head<H, X>>() + align_of::<Head<H, X>>() - 1 <= HEAD) };
        let Head(handle, extra) = &mut *memory::aligned(memory, len, HEAD.saturating_add(rest))?;
        Ok(Self { handle, extra, rest: memory::slice(memory.byte_add(HEAD).cast(), len - HEAD)? })
    }

    /// Ends the handle that the memory may hold, before a call that can fail writes to `rest`.
    pub(crate) fn unseal(&mut self) {
        unsafe { (&raw mut (*self.handle.as_mut_ptr()).seal).write(0) }
    }
}

/// Refuses to make a handle in the memory of one that it will refer to.
pub(crate) fn apart<H>(memory: *mut c_void, len: usize, other: *const H) -> Result<(), Refusal> {
    let is_inside = !other.is_null() && other.addr().wrapping_sub(memory.addr()) < len;
    if is_inside { Err(PV_INVALID.into()) } else { Ok(()) }
}
