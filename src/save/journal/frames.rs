//! What the journal puts in the log's frames, and reading them as streams.

use core::fmt;

use embedded_io::{ErrorKind, ErrorType, Read};

use crate::bits::bytes;
use crate::codec::stream::{Halt, Input, Progress};
use crate::error::{Field, StreamError};
use crate::grid::{Axis, Pos, Region, per_axis};
use crate::storage::log::{Bank, Frame, Port, Stop};

const MAX_NUMBER_LEN: usize = 5;
pub(super) const MAX_POSITION_LEN: usize = 3 * MAX_NUMBER_LEN;
/// A window's size is at most 65,536 chunks an axis, which takes three bytes.
pub(super) const MAX_WINDOW_LEN: usize = MAX_POSITION_LEN + 3 * 3;

/// Three signed numbers, each doubled, inverted if negative, and stored 7 bits a byte.
#[derive(Clone, Copy, Debug)]
pub(super) struct Position {
    bytes: [u8; MAX_POSITION_LEN],
    len: u8,
}

impl Position {
    #[inline(never)]
    pub(super) fn of(pos: &Pos) -> Self {
        let (mut bytes, mut len) = ([0; MAX_POSITION_LEN], 0);
        for coordinate in pos {
            let mut number = (coordinate << 1 ^ coordinate >> 31) as u32;
            for byte in bytes.iter_mut().skip(len) {
                *byte = number as u8 & 0x7F | u8::from(number > 0x7F) << 7;
                (number, len) = (number >> 7, len + 1);
                if number == 0 {
                    break;
                }
            }
        }
        Self { bytes, len: len as u8 }
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        bytes::part(&self.bytes, 0, self.len.into())
    }

    pub(super) const fn len(&self) -> u32 {
        self.len as u32
    }
}

/// Bytes of the memory that are yet to be read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) address: u32,
    pub(super) len: u32,
}

impl Span {
    pub(super) const fn payload(bank: &Bank, frame: &Frame) -> Self {
        Self { address: frame.payload_at(bank), len: frame.payload_len }
    }

    pub(super) const fn skip(&mut self, len: u32) {
        (self.address, self.len) = (self.address + len, self.len - len);
    }

    /// Takes a [`Position`] off the front.
    #[inline(never)]
    pub(super) fn position(&mut self, port: &mut Port<'_>) -> Result<Pos, Stop> {
        let mut field = [0; MAX_POSITION_LEN];
        let field = bytes::part_mut(&mut field, 0, MAX_POSITION_LEN.min(self.len as usize));
        port.fill(self.address, field, 0)?;
        let (mut pos, mut rest) = ([0; 3], field.iter());
        for axis in Axis::ALL {
            let (mut number, mut shift) = (0, 0);
            loop {
                match rest.next() {
                    Some(&byte) if shift < 28 || byte < 0x10 => {
                        number |= u32::from(byte & 0x7F) << (shift & 31);
                        if byte < 0x80 {
                            break;
                        }
                    }
                    _ => return Err(port.reject(Field::Varint, number, self.address)),
                }
                shift += 7;
            }
            pos[axis] = (number >> 1) as i32 ^ -((number & 1) as i32);
        }
        self.skip((field.len() - rest.len()) as u32);
        Ok(pos)
    }

    /// Runs `decode` on these bytes.
    #[inline(always)]
    pub(super) fn feed(
        mut self,
        port: &mut Port<'_>,
        progress: Progress,
        decode: impl FnOnce(&mut Input<'_>) -> Result<(), Halt>,
    ) -> Result<(), Stop> {
        let mut stop = None;
        let mut pull = |buffer: &mut [u8]| {
            let len = buffer.len().min(self.len as usize);
            if stop.is_none() {
                stop = port
                    .fill(self.address, bytes::part_mut(buffer, 0, len), self.address + self.len)
                    .err();
            }
            self.skip(len as u32);
            if stop.is_some() { buffer.len() } else { buffer.len() - len }
        };
        let mut input = Input::over(&mut pull, progress);
        if decode(&mut input).is_ok() {
            return Ok(());
        }
        port.held.failure = input.failure();
        Err(stop.unwrap_or(Stop::Refused))
    }

    /// Takes a window off the front.
    pub(super) fn window(&mut self, port: &mut Port<'_>) -> Result<Region, Stop> {
        let (min, size) = (self.position(port)?, self.position(port)?);
        Ok(Region::sized(min, per_axis(|a| size[a] as u32)))
    }
}

pub(super) fn window_positions(chunks: Region) -> [Position; 2] {
    [Position::of(&chunks.min), Position::of(&per_axis(|a| chunks.size()[a] as i32))]
}

/// An entry's place in the slot, as a world keeps it: never 0, and 26 bits long.
pub(super) const fn address_of(bank: &Bank, offset: u32) -> u32 {
    offset << 1 | bank.side as u32
}

/// An entry in a bank. Its checksum was checked when it was scanned or written.
pub(super) struct Stored {
    pub(super) frame: Frame,
    pub(super) chunk: Pos,
    /// What follows the coordinates: nothing, if the chunk is the base's again.
    pub(super) changes: Span,
}

impl Stored {
    #[inline(never)]
    pub(super) fn at(port: &mut Port<'_>, bank: &Bank, offset: u32) -> Result<Self, Stop> {
        let frame = Frame::entry_at(port, bank, offset)?;
        let mut changes = Span::payload(bank, &frame);
        Ok(Self { frame, chunk: changes.position(port)?, changes })
    }
}

/// A span as a stream.
pub(super) struct Source<'a, 'b>(pub(super) &'a mut Port<'b>, pub(super) Span);

/// Passes on what became of a call on a [`Source`].
pub(super) fn settle<T>(
    port: &mut Port<'_>,
    result: Result<T, StreamError<Stop>>,
) -> Result<T, Stop> {
    result.map_err(|error| match error {
        StreamError::Io(stop) => stop,
        StreamError::Refused(error) => port.refuse(error),
    })
}

impl ErrorType for Source<'_, '_> {
    type Error = Stop;
}

impl Read for Source<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Stop> {
        let Self(port, span) = self;
        let len = buffer.len().min(span.len as usize) as u32;
        if len == 0 {
            return Ok(0);
        }
        let piece = port.piece(span.address, len, span.address + span.len)?;
        bytes::copy(buffer, 0, piece);
        span.skip(piece.len() as u32);
        Ok(piece.len())
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the journal stopped")
    }
}

impl core::error::Error for Stop {}

impl embedded_io::Error for Stop {
    fn kind(&self) -> ErrorKind {
        ErrorKind::Other
    }
}
