//! BMD1, the records of a VCH1 chunk, as a stream.
//!
//! ```text
//! | BMD1 | version u16 | 0 u16 | record count u32 | records … |
//! ```

use embedded_io::{Read, Write};

use super::stream::{Halt, Input, Output, Progress};
use crate::bits::bytes::{part_mut, store, u16_at, u32_at};
use crate::error::{Argument, Error, Field, FormatError, StreamError};
use crate::grid::{Edge, Pos};
use crate::metadata::{self, Head};

pub(super) const HEAD_LEN: usize = 12;
const MAGIC: u32 = u32::from_le_bytes(*b"BMD1");
const VERSION: u16 = 1;

/// The parser of one section. It reserves nothing on the word of a count.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Section {
    edge: Edge,
    count_at: u64,
    count: u32,
    records_left: u32,
    pub(crate) bytes_left: u32,
}

impl Section {
    /// Reads the head of a section of `len` bytes; with 0 there is none.
    #[inline(never)]
    pub(crate) fn open(input: &mut Input<'_>, edge: Edge, len: u32) -> Result<Self, Halt> {
        let mut section =
            Self { edge, count_at: input.offset() + 8, count: 0, records_left: 0, bytes_left: 0 };
        if len == 0 {
            return Ok(section);
        }
        let head = input.array::<HEAD_LEN>()?;
        if u32_at(&head, 0) != MAGIC {
            return Err(input.reject(Field::RecordMagic, u32_at(&head, 0), HEAD_LEN));
        } else if u16_at(&head, 4) != VERSION {
            return Err(input.reject(Field::RecordVersion, u16_at(&head, 4).into(), 8));
        } else if u16_at(&head, 6) != 0 {
            return Err(input.reject(Field::Reserved, u16_at(&head, 6).into(), 6));
        }
        section.count = u32_at(&head, 8);
        (section.records_left, section.bytes_left) = (section.count, len - HEAD_LEN as u32);
        section.check_count(input)?;
        Ok(section)
    }

    fn check_count(&self, input: &mut Input<'_>) -> Result<(), Halt> {
        let too_many = self.records_left > self.bytes_left / metadata::HEAD_LEN as u32;
        if too_many || (self.records_left == 0 && self.bytes_left != 0) {
            return Err(input.fail(FormatError::new(
                Field::RecordCount,
                self.count.into(),
                self.count_at,
            )));
        }
        Ok(())
    }

    /// The next record's head. The caller reads its payload before asking again.
    #[inline(never)]
    pub(crate) fn next(&mut self, input: &mut Input<'_>) -> Result<Option<Head>, Halt> {
        self.check_count(input)?;
        if self.records_left == 0 {
            return Ok(None);
        }
        let offset = input.offset();
        let head = Head::parse(&input.array::<{ metadata::HEAD_LEN }>()?);
        head.check(self.edge, self.bytes_left as usize, offset)
            .map_err(|error| input.fail(error))?;
        self.records_left -= 1;
        self.bytes_left -= head.stored_len() as u32;
        Ok(Some(head))
    }
}

/// Writes the head of a section, unless it would have no records.
pub(crate) fn write_section_head(output: &mut Output<'_>, count: u32) -> Result<(), Halt> {
    if count == 0 {
        return Ok(());
    }
    let mut head = [0; HEAD_LEN];
    store(&mut head, 0, 4, MAGIC);
    store(&mut head, 4, 4, VERSION.into());
    store(&mut head, 8, 4, count);
    output.put(&head)
}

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
            0 if len != 0 => Err(Argument::Sequence),
            0 => Ok(0),
            _ if len > metadata::MAX_BYTES as u64 => Err(Argument::Payload),
            _ => Ok(len as u32 + HEAD_LEN as u32),
        }
    }
}

/// Records on their way in, a piece at a time, from
/// [`read_vch1_cells`](crate::PaletteChunk::read_vch1_cells).
///
/// The chunk has been read and checked to its end once [`Self::next_record`] returns `None`. After
/// an error, every further call fails.
#[derive(Debug)]
pub struct RecordReader<R> {
    reader: R,
    progress: Progress,
    section: Section,
    payload_left: usize,
    chunk: Option<[u8; 3]>,
    totals: RecordTotals,
    failed: bool,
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
        Self { reader, progress, section, payload_left: 0, chunk, totals, failed: false }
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
        if core::mem::replace(&mut self.failed, true) {
            return Err(Argument::Sequence.into());
        }
        Input::run(&mut self.reader, self.progress, |input| {
            let value = read(&mut self.section, input)
                .map_err(|halt| self.chunk.map_or(halt, |chunk| input.blame(chunk)))?;
            (self.progress, self.failed) = (input.progress, false);
            Ok(value)
        })
    }
}

/// Records on their way out, a piece at a time, from
/// [`write_vch1_cells`](crate::PaletteChunk::write_vch1_cells).
#[derive(Debug)]
#[must_use = "the chunk is complete only after `finish`"]
pub struct RecordWriter<W> {
    writer: W,
    edge: Edge,
    left: RecordTotals,
    payload_left: usize,
}

impl<W: Write> RecordWriter<W> {
    pub(super) const fn new(writer: W, edge: Edge, totals: RecordTotals) -> Self {
        Self { writer, edge, left: totals, payload_left: 0 }
    }

    /// Starts the next record.
    ///
    /// # Errors
    /// The stream's error, [`Error::OutOfBounds`], or [`Error::Invalid`] if the last payload is
    /// incomplete or the record goes past the totals.
    pub fn begin_record(&mut self, head: RecordHead) -> Result<(), StreamError<W::Error>> {
        let cell = self.edge.index(head.pos).ok_or(Error::OutOfBounds)? as u32;
        let left =
            (self.left.count.checked_sub(1), self.left.payload_bytes.checked_sub(head.len.into()));
        let (0, (Some(count), Some(payload_bytes))) = (self.payload_left, left) else {
            return Err(Argument::Sequence.into());
        };
        self.put(&Head { cell, kind: head.kind, len: head.len }.to_bytes())?;
        (self.left, self.payload_left) = (RecordTotals { count, payload_bytes }, head.len.into());
        Ok(())
    }

    /// Writes the next piece of the payload.
    ///
    /// # Errors
    /// The stream's error, or [`Error::Invalid`] if the piece goes past the record's length.
    pub fn write_payload(&mut self, piece: &[u8]) -> Result<(), StreamError<W::Error>> {
        let left = self.payload_left.checked_sub(piece.len()).ok_or(Argument::Sequence)?;
        self.put(piece)?;
        self.payload_left = left;
        Ok(())
    }

    /// Checks that the chunk is complete. It does not flush.
    ///
    /// # Errors
    /// [`Error::Invalid`] if less was written than announced.
    pub fn finish(self) -> Result<(), Error> {
        if self.payload_left != 0 || self.left != RecordTotals::default() {
            return Err(Argument::Sequence.into());
        }
        Ok(())
    }

    fn put(&mut self, bytes: &[u8]) -> Result<(), StreamError<W::Error>> {
        Output::run(&mut self.writer, Progress::START, |output| output.put(bytes))
    }
}
