//! A seekable reader over a slice, which `embedded-io` lacks.

use core::convert::Infallible;

use embedded_io::{ErrorType, Read, Seek, SeekFrom};

use crate::bits::bytes::{copy, part, tail};

/// Reads and seeks in a slice, such as a `.vwr` file in ROM.
///
/// It cannot fail: a seek before the start stops there, and a read past the end gives nothing.
#[derive(Clone, Debug)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    position: u64,
}

impl<'a> Cursor<'a> {
    /// A cursor at the start of `bytes`.
    pub const fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }
}

impl ErrorType for Cursor<'_> {
    type Error = Infallible;
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        let rest = tail(self.bytes, usize::try_from(self.position).unwrap_or(usize::MAX));
        let count = rest.len().min(buffer.len());
        copy(buffer, 0, part(rest, 0, count));
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Cursor<'_> {
    fn seek(&mut self, to: SeekFrom) -> Result<u64, Infallible> {
        self.position = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::End(offset) => (self.bytes.len() as u64).saturating_add_signed(offset),
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
        };
        Ok(self.position)
    }
}
