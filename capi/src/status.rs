//! Status codes and their messages.

use core::convert::Infallible;
use core::ffi::c_char;
use core::num::NonZero;

use vox::{Error, Field, StreamError};

use crate::detail;
use crate::io::CallbackFailed;

/// What a call came to. It is no enum, because their size differs between compilers.
pub type PvStatus = i32;

pub const PV_OK: PvStatus = 0;
pub const PV_NULL: PvStatus = 1;
pub const PV_TOO_SMALL: PvStatus = 2;
pub const PV_BAD_EDGE: PvStatus = 3;
pub const PV_INVALID: PvStatus = 4;
pub const PV_OUT_OF_BOUNDS: PvStatus = 5;
pub const PV_FULL: PvStatus = 6;
pub const PV_TOO_MANY_VALUES: PvStatus = 7;
pub const PV_MALFORMED: PvStatus = 8;
pub const PV_TRUNCATED: PvStatus = 9;
pub const PV_DAMAGED: PvStatus = 10;
pub const PV_IO: PvStatus = 11;
pub const PV_WRONG_BASE: PvStatus = 12;
pub const PV_CHUNK_OUTSIDE: PvStatus = 13;
pub const PV_EDITED: PvStatus = 14;
pub const PV_NO_SAVE: PvStatus = 15;
pub const PV_NOT_FOUND: PvStatus = 16;
pub const PV_STOPPED: PvStatus = 17;
pub const PV_ABORTED: PvStatus = 18;
pub const PV_NOT_KEPT: PvStatus = 19;
pub const PV_NOT_LOADED: PvStatus = 20;
pub const PV_EVICTED: PvStatus = 21;
pub const PV_NEEDS_MAINTENANCE: PvStatus = 22;
pub const PV_INCONSISTENT: PvStatus = 23;
pub const PV_BAD_HANDLE: PvStatus = 24;
pub const PV_TOO_WIDE: PvStatus = 25;

#[unsafe(no_mangle)]
pub extern "C" fn pv_status_message(status: PvStatus) -> *const c_char {
    let message = match status {
        PV_OK => c"success",
        PV_NULL => c"a pointer or callback is null",
        PV_TOO_SMALL => c"a buffer is too small",
        PV_BAD_EDGE => c"the edge is not in this build, or differs from that of a file or handle",
        PV_INVALID => c"an argument breaks a stated limit",
        PV_OUT_OF_BOUNDS => c"the position is outside the window",
        PV_FULL => c"the world's memory or the save memory is full",
        PV_TOO_MANY_VALUES => c"the chunk has more than 256 values",
        PV_MALFORMED => c"the file is malformed or of another kind",
        PV_TRUNCATED => c"the data ends early",
        PV_DAMAGED => c"the checksum does not match, so the data is damaged",
        PV_IO => c"an I/O callback failed",
        PV_WRONG_BASE => c"the save belongs to another base",
        PV_CHUNK_OUTSIDE => c"a saved chunk lies outside the window",
        PV_EDITED => c"the world was edited between two steps",
        PV_NO_SAVE => c"there is no good save to read",
        PV_NOT_FOUND => c"there is none",
        PV_STOPPED => c"a callback asked to stop",
        PV_ABORTED => c"another write to the save memory came between two steps",
        PV_NOT_KEPT => c"the save memory did not keep what was written",
        PV_NOT_LOADED => c"saving would replace a save that was not loaded",
        PV_EVICTED => c"a chunk is only in the journal, so use the journal's call",
        PV_NEEDS_MAINTENANCE => c"the world needs maintenance before this edit",
        PV_INCONSISTENT => c"the library's own data is inconsistent",
        PV_BAD_HANDLE => c"the pointer is no handle of this kind, or the handle has moved",
        PV_TOO_WIDE => c"a block does not fit the array's cells",
        _ => c"unknown status",
    };
    message.as_ptr()
}

/// A status other than `PV_OK`. It is negative once the error callback has had it.
pub(crate) struct Refusal(NonZero<PvStatus>);

/// The body of every call that gives a status.
#[inline(always)]
pub(crate) fn status(call: impl FnOnce() -> Result<(), Refusal>) -> PvStatus {
    call().map_or_else(conclude, |()| PV_OK)
}

#[inline(never)]
fn conclude(Refusal(status): Refusal) -> PvStatus {
    // The two that are left out are answers, and no errors.
    if !matches!(status.get(), ..0 | PV_NOT_FOUND | PV_STOPPED) {
        detail::report(status.get(), None);
    }
    status.get().wrapping_abs()
}

pub(crate) fn given<T>(pointer: Option<T>) -> Result<T, Refusal> {
    pointer.ok_or(PV_NULL.into())
}

/// Writes to a pointer that may be null.
pub(crate) fn tell<T>(out: Option<&mut T>, value: T) {
    if let Some(out) = out {
        *out = value;
    }
}

pub(crate) fn found<T>(value: Option<T>) -> Result<T, Refusal> {
    value.ok_or(PV_NOT_FOUND.into())
}

/// The end of a walk that a callback can stop.
pub(crate) fn finished(is_finished: bool) -> Result<(), Refusal> {
    if is_finished { Ok(()) } else { Err(PV_STOPPED.into()) }
}

impl From<PvStatus> for Refusal {
    #[inline(always)]
    fn from(status: PvStatus) -> Self {
        Self(NonZero::new(status).unwrap_or(const { NonZero::new(PV_INCONSISTENT).unwrap() }))
    }
}

impl From<Error> for Refusal {
    #[inline(never)]
    fn from(error: Error) -> Self {
        let status = match error {
            Error::OutOfBounds => PV_OUT_OF_BOUNDS,
            Error::Full { .. } => PV_FULL,
            Error::TooManyValues { .. } => PV_TOO_MANY_VALUES,
            Error::SliceTooShort { .. } => PV_TOO_SMALL,
            Error::Format(format) => match format.field {
                Field::Edge => PV_BAD_EDGE,
                Field::Truncated => PV_TRUNCATED,
                Field::Checksum | Field::Frame => PV_DAMAGED,
                _ => PV_MALFORMED,
            },
            Error::WriteZero => PV_IO,
            Error::ChunkOutside { .. } => PV_CHUNK_OUTSIDE,
            Error::WrongBase { .. } => PV_WRONG_BASE,
            Error::Edited => PV_EDITED,
            Error::Aborted => PV_ABORTED,
            Error::NoSave => PV_NO_SAVE,
            Error::NotKept => PV_NOT_KEPT,
            Error::NotLoaded => PV_NOT_LOADED,
            Error::Evicted { .. } => PV_EVICTED,
            Error::NeedsMaintenance => PV_NEEDS_MAINTENANCE,
            Error::Inconsistent => PV_INCONSISTENT,
            _ => PV_INVALID,
        };
        detail::report(status, Some(&error));
        (-status).into()
    }
}

impl From<CallbackFailed> for Refusal {
    fn from(_: CallbackFailed) -> Self {
        PV_IO.into()
    }
}

impl From<Infallible> for Refusal {
    fn from(never: Infallible) -> Self {
        match never {}
    }
}

impl<E: Into<Refusal>> From<StreamError<E>> for Refusal {
    fn from(error: StreamError<E>) -> Self {
        match error {
            StreamError::Io(error) => error.into(),
            StreamError::Refused(error) => error.into(),
        }
    }
}
