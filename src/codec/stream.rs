//! Streams with their types erased, so that each codec is in flash once.
//!
//! A step that fails returns the empty [`Halt`] and leaves the cause in the stream.
//! `embedded-io`'s own `read_exact` and `write_all` can panic, so the loops are here.

use embedded_io::{Read, Write};

use crate::bits::{Crc32, bytes};
use crate::error::{Error, Field, FormatError, StreamError};

/// A failure whose cause is kept by the [`Input`] or [`Output`].
#[derive(Debug)]
pub(crate) struct Halt;

/// How far a stream has got. It outlives one call where work goes in steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    pub(crate) offset: u64,
    /// The checksum of the bytes so far, if the format has one.
    pub(crate) crc: Option<Crc32>,
}

impl Progress {
    pub(crate) const START: Self = Self::at(0);
    pub(crate) const CHECKSUMMED: Self = Self { offset: 0, crc: Some(Crc32::NEW) };

    pub(crate) const fn at(offset: u64) -> Self {
        Self { offset, crc: None }
    }

    fn advance(&mut self, bytes: &[u8]) {
        self.offset += bytes.len() as u64;
        if let Some(crc) = &mut self.crc {
            crc.update(bytes);
        }
    }

    pub(crate) fn checksum(&self) -> u32 {
        self.crc.map_or(0, Crc32::value)
    }
}

pub(crate) struct Input<'a> {
    /// Fills the buffer, and returns how many bytes it could not get.
    pull: &'a mut dyn FnMut(&mut [u8]) -> usize,
    pub(crate) progress: Progress,
    /// The offset that a stated length forbids reading past.
    pub(crate) limit: u64,
    failure: Error,
}

impl<'a> Input<'a> {
    /// An input on a function that keeps its own errors. It returns how many bytes it could not get.
    pub(crate) fn over(pull: &'a mut dyn FnMut(&mut [u8]) -> usize, progress: Progress) -> Self {
        Self { pull, progress, limit: u64::MAX, failure: Error::OutOfBounds }
    }

    /// Why it halted.
    pub(crate) const fn failure(&self) -> Error {
        self.failure
    }

    /// Runs `decode` on `reader`. An I/O error wins over the truncation that it looks like.
    pub(crate) fn run<R: Read, T>(
        reader: &mut R,
        progress: Progress,
        decode: impl FnOnce(&mut Input<'_>) -> Result<T, Halt>,
    ) -> Result<T, StreamError<R::Error>> {
        let mut io_error = None;
        let mut pull = |mut rest: &mut [u8]| {
            while !rest.is_empty() && io_error.is_none() {
                match reader.read(rest) {
                    Ok(0) => break,
                    Ok(count) => rest = bytes::tail_mut(rest, count),
                    Err(error) => io_error = Some(error),
                }
            }
            rest.len()
        };
        let mut input = Input::over(&mut pull, progress);
        let result = decode(&mut input).map_err(|Halt| input.failure);
        result.map_err(|failure| io_error.map_or(StreamError::Refused(failure), StreamError::Io))
    }

    pub(crate) fn offset(&self) -> u64 {
        self.progress.offset
    }

    #[cfg_attr(target_pointer_width = "32", inline(never))] // It has many callers, and flash is dear.
    pub(crate) fn fill(&mut self, buffer: &mut [u8]) -> Result<(), Halt> {
        if buffer.len() as u64 > self.limit - self.offset() {
            return Err(self.reject(Field::Length, buffer.len() as u32, 0));
        }
        let missing = (self.pull)(buffer);
        if missing != 0 {
            self.progress.offset += (buffer.len() - missing) as u64;
            let end = self.offset();
            return Err(self.fail(FormatError::new(Field::Truncated, end, end)));
        }
        self.progress.advance(buffer);
        Ok(())
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N], Halt> {
        let mut array = [0; N];
        self.fill(&mut array)?;
        Ok(array)
    }

    pub(crate) fn skip(&mut self, mut len: usize) -> Result<(), Halt> {
        let mut piece = [0; 32];
        while len != 0 {
            let count = len.min(piece.len());
            self.fill(bytes::part_mut(&mut piece, 0, count))?;
            len -= count;
        }
        Ok(())
    }

    /// Fails over a field that starts `back` bytes before the next one to be read.
    #[cold]
    pub(crate) fn reject(&mut self, field: Field, found: u32, back: usize) -> Halt {
        self.fail(FormatError::new(field, found.into(), self.offset() - back as u64))
    }

    pub(crate) fn fail(&mut self, error: impl Into<Error>) -> Halt {
        self.failure = error.into();
        Halt
    }

    /// Adds the chunk to a format error.
    pub(crate) fn blame(&mut self, chunk: [u8; 3]) -> Halt {
        if let Error::Format(error) = &mut self.failure {
            error.chunk = Some(chunk);
        }
        Halt
    }
}

pub(crate) struct Output<'a> {
    /// Writes all bytes, and says whether it could.
    push: &'a mut dyn FnMut(&[u8]) -> bool,
    pub(crate) progress: Progress,
    failure: Error,
}

impl Output<'_> {
    pub(crate) fn run<W: Write, T>(
        writer: &mut W,
        progress: Progress,
        encode: impl FnOnce(&mut Output<'_>) -> Result<T, Halt>,
    ) -> Result<T, StreamError<W::Error>> {
        let mut io_error = None;
        let mut push = |mut rest: &[u8]| {
            while !rest.is_empty() {
                match writer.write(rest) {
                    Ok(0) => return false,
                    Ok(count) => rest = bytes::tail(rest, count),
                    Err(error) => {
                        io_error = Some(error);
                        return false;
                    }
                }
            }
            true
        };
        let mut output = Output { push: &mut push, progress, failure: Error::WriteZero };
        let result = encode(&mut output).map_err(|Halt| output.failure);
        result.map_err(|failure| io_error.map_or(StreamError::Refused(failure), StreamError::Io))
    }

    /// Runs `encode` on a function that says whether it took the bytes, and keeps its own errors.
    pub(crate) fn feed(
        push: &mut dyn FnMut(&[u8]) -> bool,
        encode: impl FnOnce(&mut Output<'_>) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        encode(&mut Output { push, progress: Progress::START, failure: Error::WriteZero })
    }

    /// The bytes that `encode` would write. It must fail only if a write does.
    pub(crate) fn measure(encode: impl FnOnce(&mut Output<'_>) -> Result<(), Halt>) -> u64 {
        let mut output =
            Output { push: &mut |_| true, progress: Progress::START, failure: Error::WriteZero };
        let measured = encode(&mut output);
        debug_assert!(measured.is_ok());
        output.progress.offset
    }

    #[cfg_attr(target_pointer_width = "32", inline(never))] // It has many callers, and flash is dear.
    pub(crate) fn put(&mut self, bytes: &[u8]) -> Result<(), Halt> {
        if !(self.push)(bytes) {
            return Err(Halt);
        }
        self.progress.advance(bytes);
        Ok(())
    }

    pub(crate) fn zeros(&mut self, mut len: usize) -> Result<(), Halt> {
        while len != 0 {
            let count = len.min(32);
            self.put(bytes::part(&[0; 32], 0, count))?;
            len -= count;
        }
        Ok(())
    }

    pub(crate) fn fail(&mut self, error: impl Into<Error>) -> Halt {
        self.failure = error.into();
        Halt
    }
}
