//! Streams that split their calls, count them and fail on demand.

use pocketvox::embedded_io::{ErrorKind, ErrorType, Read, Seek, SeekFrom, Write};
use pocketvox::{Error, StreamError};

pub const FAULT: ErrorKind = ErrorKind::TimedOut;

#[derive(Debug, Default)]
pub struct Pipe {
    pub bytes: Vec<u8>,
    pub position: u64,
    pub calls: usize,
    /// The most bytes for each call, over and over. With none, calls are not split.
    pub splits: Vec<usize>,
    pub failing_call: Option<usize>,
}

impl Pipe {
    pub fn new(bytes: &[u8]) -> Self {
        Self { bytes: bytes.to_vec(), ..Self::default() }
    }

    /// Splits that depend on the bytes, so that a fuzzer varies them too.
    pub fn choppy(bytes: &[u8]) -> Self {
        let splits =
            crc32fast::hash(bytes).to_le_bytes().map(|byte| 1 + usize::from(byte >> (byte % 8)));
        Self { splits: splits.to_vec(), ..Self::new(bytes) }
    }

    fn call(&mut self) -> Result<usize, ErrorKind> {
        self.calls += 1;
        if self.failing_call == Some(self.calls - 1) {
            return Err(FAULT);
        }
        Ok(self.splits.get(self.calls % self.splits.len().max(1)).copied().unwrap_or(usize::MAX))
    }
}

impl ErrorType for Pipe {
    type Error = ErrorKind;
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        assert!(!buffer.is_empty(), "an empty read may fail");
        let most = self.call()?;
        let rest = &self.bytes[self.position.min(self.bytes.len() as u64) as usize..];
        let count = most.min(buffer.len()).min(rest.len());
        buffer[..count].copy_from_slice(&rest[..count]);
        self.position += count as u64;
        Ok(count)
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        assert!(!bytes.is_empty(), "an empty write may fail");
        let count = self.call()?.min(bytes.len());
        self.bytes.extend(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

impl Seek for Pipe {
    fn seek(&mut self, to: SeekFrom) -> Result<u64, ErrorKind> {
        self.call()?;
        self.position = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::End(offset) => (self.bytes.len() as u64).checked_add_signed(offset).unwrap(),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset).unwrap(),
        };
        Ok(self.position)
    }
}

/// What `write` writes, through a writer that takes a few bytes a call.
pub fn written(write: impl FnOnce(&mut Pipe) -> Result<(), StreamError<ErrorKind>>) -> Vec<u8> {
    let mut pipe = Pipe { splits: vec![7, 1, 300], ..Pipe::default() };
    write(&mut pipe).unwrap();
    pipe.bytes
}

pub fn refusal<E: std::fmt::Debug>(error: StreamError<E>) -> Error {
    let StreamError::Refused(error) = error else { panic!("{error}") };
    error
}
