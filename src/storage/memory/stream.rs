//! A stream that reads, writes and seeks, as a memory.

use embedded_io::{Read, Seek, SeekFrom, Write};

use super::{Geometry, Storage};
use crate::bits::bytes;
use crate::error::{Error, StreamError};

/// [`Storage`] on any `embedded-io` stream, such as a file on an SD card. A sync is its `flush`,
/// which must return only once the bytes are on the card. Where that rewrites the file system's own
/// tables, as in `embedded-sdmmc`, use [`without_flushes`](Self::without_flushes).
///
/// ```
/// use pocketvox::StreamError;
/// use pocketvox::embedded_io::{Read, Seek, Write};
/// use pocketvox::save::{Journal, Stream};
///
/// fn journal_in<F: Read + Write + Seek>(file: F) -> Result<Journal<Stream<F>>, StreamError<F::Error>> {
///     const LEN: u32 = 1 << 20;
///     Ok(Journal::new(Stream::open(file, LEN, 512)?, 0..LEN))
/// }
/// ```
#[derive(Debug)]
pub struct Stream<T> {
    stream: T,
    capacity: u32,
    block_size: u32,
    flushes: bool,
}

impl<T: Read + Write + Seek> Stream<T> {
    /// Makes the stream at least `capacity` bytes long, so that no save has to grow it.
    /// `block_size` is what a power cut can tear at once: at least 512 bytes on a card.
    ///
    /// # Errors
    /// The stream's error, or [`Error::WriteZero`] if it cannot grow. [`Error::Invalid`] for a
    /// `std::fs::File` in a `FromStd`, whose `flush` does nothing: use `save::File` for that.
    pub fn open(
        mut stream: T,
        capacity: u32,
        block_size: u32,
    ) -> Result<Self, StreamError<T::Error>> {
        #[cfg(feature = "std")]
        if is_std_file::<T>() {
            return Err(crate::error::Argument::Unsynced.into());
        }
        let mut len = stream.seek(SeekFrom::End(0)).map_err(StreamError::Io)?;
        while let missing @ 1.. = u64::from(capacity).saturating_sub(len) {
            let zeros = bytes::part(&[0; 128], 0, missing.min(128) as usize);
            match stream.write(zeros).map_err(StreamError::Io)? {
                0 => return Err(Error::WriteZero.into()),
                count => len += count.min(zeros.len()) as u64,
            }
        }
        stream.flush().map_err(StreamError::Io)?;
        Ok(Self { stream, capacity, block_size, flushes: true })
    }

    /// Never flushes the stream again. This is for one whose every `write` reaches the card, as in
    /// `embedded-sdmmc`. Its `flush` only rewrites the directory and the count of free blocks, and a
    /// power cut during that can lose the file or the whole card.
    #[must_use]
    pub const fn without_flushes(mut self) -> Self {
        self.flushes = false;
        self
    }

    /// Gives the stream back.
    pub fn into_inner(self) -> T {
        self.stream
    }
}

impl<T: Read + Write + Seek> Storage for Stream<T> {
    type Error = T::Error;

    fn geometry(&self) -> Geometry {
        Geometry { erase_size: self.block_size, ..Geometry::bytewise(self.capacity) }
    }

    /// Bytes past the end of a stream that has shrunk read as zeros, which no checksum accepts.
    fn read(&mut self, address: u32, mut buffer: &mut [u8]) -> Result<(), T::Error> {
        self.stream.seek(SeekFrom::Start(address.into()))?;
        while !buffer.is_empty() {
            match self.stream.read(buffer)? {
                0 => break,
                count => buffer = bytes::tail_mut(buffer, count),
            }
        }
        buffer.fill(0);
        Ok(())
    }

    /// Bytes that the stream does not take are missed when they are read back.
    fn write(&mut self, address: u32, mut bytes: &[u8]) -> Result<(), T::Error> {
        self.stream.seek(SeekFrom::Start(address.into()))?;
        while !bytes.is_empty() {
            match self.stream.write(bytes)? {
                0 => break,
                count => bytes = bytes::tail(bytes, count),
            }
        }
        Ok(())
    }

    fn erase(&mut self, _: u32, _: u32) -> Result<(), T::Error> {
        Ok(())
    }

    fn sync(&mut self) -> Result<(), T::Error> {
        if self.flushes { self.stream.flush() } else { Ok(()) }
    }
}

/// No trait tells a file from another stream, and adapters come from several crates, so it goes by
/// the type's name.
#[cfg(feature = "std")]
fn is_std_file<T>() -> bool {
    let name = core::any::type_name::<T>();
    name.contains("::FromStd<") && name.contains(core::any::type_name::<std::fs::File>())
}
