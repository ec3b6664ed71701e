//! The caller's callbacks as streams and as storage.

use core::ffi::c_void;
use core::fmt;

use vox::embedded_io::{self, ErrorKind, ErrorType, Read, Seek, SeekFrom, Write};
use vox::save::{Geometry, Storage};

use crate::status::{Refusal, given};

#[derive(Debug)]
pub struct CallbackFailed;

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

fn succeeded(outcome: Option<bool>) -> Result<(), CallbackFailed> {
    if outcome == Some(true) { Ok(()) } else { Err(CallbackFailed) }
}

/// A file of `size` bytes. `read` fills `buffer` from `offset`, and returns whether it could.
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

/// Where bytes go. `write` takes all of them, and returns whether it could.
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

/// Save memory. Every access is aligned to its size, and the read and write sizes are at most 256.
/// Each callback returns whether it succeeded; `erase` and `sync` may be null if none is needed.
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

impl Storage for PvStorage {
    type Error = CallbackFailed;

    fn geometry(&self) -> Geometry {
        let Self { capacity, read_size, write_size, erase_size, .. } = *self;
        Geometry { capacity, read_size, write_size, erase_size }
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), CallbackFailed> {
        succeeded(
            self.read.map(|read| read(self.context, address, buffer.as_mut_ptr(), buffer.len())),
        )
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), CallbackFailed> {
        succeeded(self.write.map(|write| write(self.context, address, bytes.as_ptr(), bytes.len())))
    }

    fn erase(&mut self, address: u32, len: u32) -> Result<(), CallbackFailed> {
        succeeded(Some(self.erase.is_none_or(|erase| erase(self.context, address, len as usize))))
    }

    fn sync(&mut self) -> Result<(), CallbackFailed> {
        succeeded(Some(self.sync.is_none_or(|sync| sync(self.context))))
    }
}
