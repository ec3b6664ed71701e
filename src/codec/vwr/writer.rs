//! Writing a VWR1 world with no seeking: first every size, then every chunk.

use embedded_io::Write;

use super::{
    EDGE, ROW_FLAGS, ROW_IS_EMPTY, ROW_LEN, ROW_OFFSET, ROW_POSITION, ROW_SIZE, VwrHeader,
};
use crate::bits::Crc32;
use crate::bits::bytes::{copy, store};
use crate::buffer::Buffer;
use crate::codec::fields;
use crate::codec::fuse::Fuse;
use crate::codec::stream::{Halt, Output, Progress};
use crate::error::{Argument, Error, StreamError};
use crate::grid::Positions;
use crate::palette::PaletteChunk;
use crate::voxel::Block;

/// Writes a VWR1 file in two rounds, because the table precedes the chunks.
///
/// Call [`Self::write_row`] for every position of [`VwrHeader::chunks`], in that order; then
/// [`Self::write_chunk`] for each row that was given a size; then [`Self::finish`]. Only a chunk
/// that [is blank](PaletteChunk::is_blank) may go without a size. After a failed write, every
/// further call gives [`Error::Aborted`].
///
/// ```
/// use pocketvox::codec::{VwrHeader, VwrWriter};
/// use pocketvox::{Block, Chunk10};
///
/// let ground = Chunk10::uniform(Block::of::<1>());
/// let header = VwrHeader::new(2);
/// let mut file = [0; 1024];
///
/// let mut writer = VwrWriter::new(&mut file[..], header)?;
/// for [_, y, _] in header.chunks().positions() {
///     writer.write_row((y == 0).then(|| ground.vch1_len()))?;
/// }
/// for _ in 0..4 {
///     writer.write_chunk(&ground)?;
/// }
/// writer.finish()?;
/// # Ok::<(), pocketvox::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "the file is complete only after `finish`"]
pub struct VwrWriter<W> {
    writer: Fuse<W>,
    rows: Positions,
    announced: Sizes,
    written: Sizes,
}

/// A running total and a checksum stand in for the list of sizes, which would need RAM.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Sizes {
    end: u64,
    crc: Crc32,
}

impl Sizes {
    fn push(&mut self, len: usize) {
        self.end += len as u64;
        self.crc.update(&(len as u32).to_le_bytes());
    }
}

impl<W: Write> VwrWriter<W> {
    /// Writes the header. [`VwrHeader::fits_the_game`] tells whether the game will load the file.
    ///
    /// # Errors
    /// The stream's error, or [`Error::Invalid`] for no chunks or a spawn outside the world.
    pub fn new(mut writer: W, header: VwrHeader) -> Result<Self, StreamError<W::Error>> {
        let bytes = header.to_bytes()?;
        Output::run(&mut writer, Progress::START, |output| output.put(&bytes))?;
        let sizes = Sizes { end: header.data_offset().into(), crc: Crc32::NEW };
        Ok(Self {
            writer: Fuse::new(writer),
            rows: header.chunks().positions(),
            announced: sizes,
            written: sizes,
        })
    }

    /// Writes the next row: the [`vch1_len`](PaletteChunk::vch1_len) of its chunk, or `None` for
    /// air.
    ///
    /// # Errors
    /// The stream's error, or [`Error::Invalid`] after the last row or for an impossible size.
    pub fn write_row(&mut self, vch1_len: Option<usize>) -> Result<(), StreamError<W::Error>> {
        self.writer.check()?;
        let mut later = self.rows.clone();
        let chunk = later.next().ok_or(Argument::Announced)?;
        let (offset, size, flags) = match vch1_len.map(u32::try_from) {
            None => (0, 0, ROW_IS_EMPTY),
            Some(Ok(size @ 1..)) => (self.announced.end, size, 0),
            Some(_) => return Err(Argument::Announced.into()),
        };
        let mut row = fields::to_bytes::<ROW_LEN>(&[(ROW_SIZE, size), (ROW_FLAGS, flags.into())]);
        copy(&mut row, ROW_OFFSET.start, &offset.to_le_bytes());
        for (coordinate, at) in chunk.into_iter().zip(ROW_POSITION) {
            store(&mut row, at, 2, coordinate as u32);
        }
        self.writer
            .run(|writer| Output::run(writer, Progress::START, |output| output.put(&row)))?;
        self.rows = later;
        if let Some(len) = vch1_len {
            self.announced.push(len);
        }
        Ok(())
    }

    /// Writes the next stored chunk, whatever it holds.
    ///
    /// # Errors
    /// The stream's error, or [`Error::Invalid`] if rows are missing or leave no room for it.
    pub fn write_chunk<B: Buffer, R: Buffer>(
        &mut self,
        chunk: &PaletteChunk<Block, EDGE, B, R>,
    ) -> Result<(), StreamError<W::Error>> {
        self.check_room(chunk.vch1_len())?;
        self.writer.run(|writer| chunk.write_vch1(writer))?;
        self.written.push(chunk.vch1_len());
        Ok(())
    }

    /// [`Self::write_chunk`] for a chunk of `len` bytes that `encode` writes.
    pub(crate) fn write_with(
        &mut self,
        len: usize,
        encode: impl FnOnce(&mut Output<'_>) -> Result<(), Halt>,
    ) -> Result<(), StreamError<W::Error>> {
        self.check_room(len)?;
        self.writer.run(|writer| Output::run(writer, Progress::START, encode))?;
        self.written.push(len);
        Ok(())
    }

    fn check_room(&self, len: usize) -> Result<(), Error> {
        self.writer.check()?;
        let in_turn = self.rows.clone().next().is_none()
            && len as u64 <= self.announced.end - self.written.end;
        if in_turn { Ok(()) } else { Err(Argument::Announced.into()) }
    }

    /// Checks that the chunks had the sizes in the table. It does not flush.
    ///
    /// # Errors
    /// [`Error::Invalid`] if they did not, or if some are missing.
    pub fn finish(self) -> Result<(), Error> {
        self.check_complete()
    }

    /// [`Self::finish`] with no copy of the writer on the stack.
    pub(crate) fn check_complete(&self) -> Result<(), Error> {
        self.check_room(0)?;
        if self.written != self.announced {
            return Err(Argument::Announced.into());
        }
        Ok(())
    }
}
