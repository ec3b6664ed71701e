//! Passing a chunk's records a piece at a time, for payloads that do not fit in RAM.

use embedded_io::{Read, Write};

use super::bmd1::{self, Section};
use super::fuse::Fuse;
use super::stream::{Halt, Input, Output, Progress};
use crate::bits::bytes::part_mut;
use crate::error::{Argument, Error, StreamError};
use crate::grid::{Edge, Pos};
use crate::metadata::{self, Head};

/// A record without its payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct RecordHead {
    /// The cell, in the chunk's own coordinates.
    pub pos: Pos,
    /// A type of the game's choosing.
    pub kind: u16,
    /// The bytes in its payload.
    pub len: u16,
}

/// How much a chunk's records hold in all, which VCH1 states before the first of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct RecordTotals {
    /// The number of records.
    pub count: u32,
    /// The bytes in all their payloads.
    pub payload_bytes: u32,
}

impl RecordTotals {
    pub(super) fn section_len(self) -> Result<u32, Argument> {
        let len = u64::from(self.count) * metadata::HEAD_LEN as u64 + u64::from(self.payload_bytes);
        match self.count {
            0 if len != 0 => Err(Argument::Announced),
            0 => Ok(0),
            _ if len > metadata::MAX_BYTES as u64 => Err(Argument::Payload),
            _ => Ok(len as u32 + bmd1::HEAD_LEN as u32),
        }
    }
}

/// Records on their way in, a piece at a time, from
/// [`read_vch1_cells`](crate::PaletteChunk::read_vch1_cells).
///
/// The chunk has been read and checked to its end once [`Self::next_record`] returns `None`. After
/// an error, every further call gives [`Error::Aborted`].
#[derive(Debug)]
pub struct RecordReader<R> {
    reader: Fuse<R>,
    progress: Progress,
    section: Section,
    payload_left: usize,
    chunk: Option<[u8; 3]>,
    totals: RecordTotals,
}

impl<R: Read> RecordReader<R> {
    pub(super) const fn new(
        reader: R,
        progress: Progress,
        section: Section,
        chunk: Option<[u8; 3]>,
    ) -> Self {
        let payload_bytes = section.bytes_left - section.count * metadata::HEAD_LEN as u32;
        let totals = RecordTotals { count: section.count, payload_bytes };
        Self { reader: Fuse::new(reader), progress, section, payload_left: 0, chunk, totals }
    }

    /// What the file announces.
    pub const fn totals(&self) -> RecordTotals {
        self.totals
    }

    /// Moves to the next record, skipping what is left of this one's payload.
    ///
    /// # Errors
    /// The stream's error, or [`Error::Format`].
    pub fn next_record(&mut self) -> Result<Option<RecordHead>, StreamError<R::Error>> {
        let unread = self.payload_left;
        let head =
            self.step(|section, input| input.skip(unread).and_then(|()| section.next(input)))?;
        self.payload_left = head.map_or(0, |head| head.len.into());
        let pos = |head: Head| self.section.edge.position(head.cell as usize);
        Ok(head.map(|head| RecordHead { pos: pos(head), kind: head.kind, len: head.len }))
    }

    /// Reads as much of the payload as fits `buffer`, and returns that piece. It is empty at the
    /// payload's end.
    ///
    /// # Errors
    /// The stream's error, or [`Error::Format`] if it ends early.
    pub fn read_payload<'b>(
        &mut self,
        buffer: &'b mut [u8],
    ) -> Result<&'b [u8], StreamError<R::Error>> {
        let piece = part_mut(buffer, 0, buffer.len().min(self.payload_left));
        self.step(|_, input| input.fill(piece))?;
        self.payload_left -= piece.len();
        Ok(piece)
    }

    fn step<T>(
        &mut self,
        read: impl FnOnce(&mut Section, &mut Input<'_>) -> Result<T, Halt>,
    ) -> Result<T, StreamError<R::Error>> {
        self.reader.run(|reader| {
            Input::run(reader, self.progress, |input| {
                let value = read(&mut self.section, input)
                    .map_err(|halt| self.chunk.map_or(halt, |chunk| input.blame(chunk)))?;
                self.progress = input.progress;
                Ok(value)
            })
        })
    }
}

/// Records on their way out, a piece at a time, from
/// [`write_vch1_cells`](crate::PaletteChunk::write_vch1_cells).
///
/// After a failed write, every further call gives [`Error::Aborted`].
#[derive(Debug)]
#[must_use = "the chunk is complete only after `finish`"]
pub struct RecordWriter<W> {
    writer: Fuse<W>,
    edge: Edge,
    left: RecordTotals,
    payload_left: usize,
}

impl<W: Write> RecordWriter<W> {
    pub(super) const fn new(writer: W, edge: Edge, totals: RecordTotals) -> Self {
        Self { writer: Fuse::new(writer), edge, left: totals, payload_left: 0 }
    }

    /// Starts the next record.
    ///
    /// # Errors
    /// The stream's error, [`Error::OutOfBounds`], or [`Error::Invalid`] if the last payload is
    /// incomplete or the record goes past the totals.
    pub fn begin_record(&mut self, head: RecordHead) -> Result<(), StreamError<W::Error>> {
        self.writer.check()?;
        let cell = self.edge.index(head.pos).ok_or(Error::OutOfBounds)? as u32;
        if self.payload_left != 0 {
            return Err(Argument::Announced.into());
        }
        let count = self.left.count.checked_sub(1).ok_or(Argument::Announced)?;
        let payload_bytes =
            self.left.payload_bytes.checked_sub(head.len.into()).ok_or(Argument::Announced)?;
        self.put(&Head { cell, kind: head.kind, len: head.len }.to_bytes())?;
        self.left = RecordTotals { count, payload_bytes };
        self.payload_left = head.len.into();
        Ok(())
    }

    /// Writes the next piece of the payload.
    ///
    /// # Errors
    /// The stream's error, or [`Error::Invalid`] if the piece goes past the record's length.
    pub fn write_payload(&mut self, piece: &[u8]) -> Result<(), StreamError<W::Error>> {
        self.writer.check()?;
        let left = self.payload_left.checked_sub(piece.len()).ok_or(Argument::Announced)?;
        self.put(piece)?;
        self.payload_left = left;
        Ok(())
    }

    /// Checks that the chunk is complete. It does not flush.
    ///
    /// # Errors
    /// [`Error::Invalid`] if less was written than announced.
    pub fn finish(self) -> Result<(), Error> {
        self.writer.check()?;
        if self.payload_left != 0 || self.left != RecordTotals::default() {
            return Err(Argument::Announced.into());
        }
        Ok(())
    }

    fn put(&mut self, bytes: &[u8]) -> Result<(), StreamError<W::Error>> {
        self.writer.run(|writer| Output::run(writer, Progress::START, |output| output.put(bytes)))
    }
}
