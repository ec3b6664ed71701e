//! The error callback, which learns more of a refusal than its status says.
//!
//! It is the library's only static. Calls read it and never write it, so threads with worlds of
//! their own share nothing that changes.

use core::ffi::{CStr, c_char, c_void};
use core::fmt::{self, Write};

use vox::Error;

use crate::status::{PvStatus, pv_status_message};
use crate::types::PvPos;

#[repr(C)]
pub struct PvError {
    pub status: PvStatus,
    pub has_chunk: bool,
    pub chunk: PvPos,
    pub needed: usize,
    pub offset: u64,
    pub found: u64,
    pub field: [c_char; 24],
    pub cause: *const c_void,
}

pub type PvErrorFn = Option<extern "C" fn(context: *mut c_void, error: *const PvError)>;

/// `describe` is reached only from here, so a program with no callback does not carry it.
#[derive(Clone, Copy)]
struct Listener {
    describe: fn(PvStatus, Option<&Error>) -> PvError,
    callback: extern "C" fn(context: *mut c_void, error: *const PvError),
    context: *mut c_void,
}

static mut LISTENER: Option<Listener> = None;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_on_error(callback: PvErrorFn, context: *mut c_void) {
    LISTENER = callback.map(|callback| Listener { describe, callback, context });
}

#[inline(never)]
pub(crate) fn report(status: PvStatus, cause: Option<&Error>) {
    if let Some(Listener { describe, callback, context }) = unsafe { LISTENER } {
        callback(context, &describe(status, cause));
    }
}

fn describe(status: PvStatus, cause: Option<&Error>) -> PvError {
    let (mut needed, mut offset, mut found, mut field, mut at) = (0, 0, 0, [0; 24], None);
    match cause {
        Some(&(Error::Full { needed: bytes } | Error::SliceTooShort { needed: bytes })) => {
            needed = bytes;
        }
        Some(&(Error::ChunkOutside { chunk } | Error::Evicted { chunk })) => at = Some(chunk),
        Some(&Error::TooManyValues { chunk }) => at = chunk,
        Some(&Error::WrongBase { saved, .. }) => found = saved.into(),
        Some(Error::Format(format)) => {
            (offset, found) = (format.offset, format.found);
            at = format.chunk.map(|chunk| chunk.map(i32::from));
            print(&mut field, format_args!("{:?}", format.field));
        }
        _ => {}
    }
    PvError {
        status,
        has_chunk: at.is_some(),
        chunk: at.unwrap_or_default().into(),
        needed,
        offset,
        found,
        field,
        cause: cause.map_or(core::ptr::null(), |cause| core::ptr::from_ref(cause).cast()),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_error_text(
    error: Option<&PvError>,
    text: *mut c_char,
    capacity: usize,
) -> usize {
    let Some(error) = error else { return 0 };
    let text =
        if text.is_null() { &mut [] } else { core::slice::from_raw_parts_mut(text, capacity) };
    if let Some(cause) = error.cause.cast::<Error>().as_ref() {
        return print(text, format_args!("{cause}"));
    }
    let message = CStr::from_ptr(pv_status_message(error.status)).to_bytes();
    Text::fill(text, |text| text.put(message))
}

fn print(text: &mut [c_char], message: fmt::Arguments<'_>) -> usize {
    // `Text` takes every write.
    Text::fill(text, |text| _ = text.write_fmt(message))
}

/// Writes as `snprintf` does: what fits, and then a zero.
struct Text<'a> {
    chars: &'a mut [c_char],
    len: usize,
}

impl Text<'_> {
    /// Gives the length of the whole text.
    fn fill(chars: &mut [c_char], write: impl FnOnce(&mut Text<'_>)) -> usize {
        let mut text = Text { chars, len: 0 };
        write(&mut text);
        if let Some(end) = text.chars.iter_mut().take(text.len + 1).next_back() {
            *end = 0;
        }
        text.len
    }

    fn put(&mut self, bytes: &[u8]) {
        self.chars
            .iter_mut()
            .skip(self.len)
            .zip(bytes)
            .for_each(|(to, &from)| *to = from as c_char);
        self.len += bytes.len();
    }
}

impl Write for Text<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.put(text.as_bytes());
        Ok(())
    }
}
