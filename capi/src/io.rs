//! The caller's callbacks as streams.

use core::ffi::c_void;
use core::fmt;

use vox::embedded_io::{self, ErrorKind, ErrorType, Read, Seek, SeekFrom, Write};

use crate::status::{Refusal, given};

#[derive(Debug)]
pub struct CallbackFailed {
    /// Whether a read of save memory failed on data that is lost until it is erased.
    pub(crate) is_damage: bool,
}

impl fmt::Display for CallbackFailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a callback failed")
    }
}

impl core::error::Error for CallbackFailed {}

impl embedded_io::Error for CallbackFailed {
    fn kind(&self) -> ErrorKind {
        ErrorKind::Other
    }
}

pub(crate) fn succeeded(outcome: Option<bool>) -> Result<(), CallbackFailed> {
    if outcome == Some(true) { Ok(()) } else { Err(CallbackFailed { is_damage: false }) }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct PvReader {
    pub context: *mut c_void,
    pub size: u32,
    pub read: Option<
        extern "C" fn(context: *mut c_void, offset: u32, buffer: *mut u8, len: usize) -> bool,
    >,
}

pub(crate) struct Source {
    file: PvReader,
    position: u64,
}

impl Source {
    pub(crate) fn new(file: Option<&PvReader>) -> Result<Self, Refusal> {
        Ok(Self { file: *given(file.filter(|file| file.read.is_some()))?, position: 0 })
    }
}

impl ErrorType for Source {
    type Error = CallbackFailed;
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, CallbackFailed> {
        let len =
            buffer.len().min(u64::from(self.file.size).saturating_sub(self.position) as usize);
        if len != 0 {
            succeeded(self.file.read.map(|read| {
                read(self.file.context, self.position as u32, buffer.as_mut_ptr(), len)
            }))?;
        }
        self.position += len as u64;
        Ok(len)
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> Result<u64, CallbackFailed> {
        self.position = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::End(offset) => u64::from(self.file.size).saturating_add_signed(offset),
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
        };
        Ok(self.position)
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct PvWriter {
    pub context: *mut c_void,
    pub write: Option<extern "C" fn(context: *mut c_void, bytes: *const u8, len: usize) -> bool>,
}

impl PvWriter {
    pub(crate) fn checked(writer: Option<&Self>) -> Result<Self, Refusal> {
        given(writer.copied().filter(|writer| writer.write.is_some()))
    }
}

impl ErrorType for PvWriter {
    type Error = CallbackFailed;
}

impl Write for PvWriter {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, CallbackFailed> {
        succeeded(self.write.map(|write| write(self.context, bytes.as_ptr(), bytes.len())))
            .map(|()| bytes.len())
    }

    fn flush(&mut self) -> Result<(), CallbackFailed> {
        Ok(())
    }
}
