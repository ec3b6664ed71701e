//! Reading a VWR1 world a chunk at a time.

use embedded_io::{Read, Seek, SeekFrom};

use super::{
    EDGE, ROW_FLAGS, ROW_IS_EMPTY, ROW_LEN, ROW_OFFSET, ROW_POSITION, ROW_SIZE, VwrHeader,
};
use crate::bits::bytes::{load, u16_at, u32_at};
use crate::buffer::Buffer;
use crate::codec::stream::{Halt, Input, Progress};
use crate::codec::{Header, RecordReader, vch1};
use crate::error::{Error, Field, FormatError, StreamError};
use crate::grid::{Edge, Pos, per_axis};
use crate::palette::PaletteChunk;
use crate::voxel::Block;

/// One row of a VWR1 table, from [`VwrReader::next_row`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct VwrRow {
    chunk: [u8; 3],
    /// Where the row itself is.
    at: u64,
    offset: u64,
    /// 0 for an empty row.
    size: u32,
}

impl VwrRow {
    /// The chunk's coordinates.
    pub fn chunk(&self) -> Pos {
        per_axis(|a| self.chunk[a].into())
    }

    /// Whether the file holds a chunk for this row. If not, it is air.
    pub const fn is_stored(&self) -> bool {
        self.size != 0
    }

    fn error(&self, field: Field, found: u64, at: usize) -> FormatError {
        let error = FormatError::new(field, found, self.at + at as u64);
        FormatError { chunk: Some(self.chunk), ..error }
    }
}

/// Walks the table of a VWR1 file, and reads the chunks that the caller asks for.
///
/// ```
/// use pocketvox::codec::{Cursor, VwrReader};
/// use pocketvox::{Chunk10, Error};
///
/// fn count_solids(file: &[u8]) -> Result<usize, Error> {
///     let mut seen = [0; 125]; // One bit for each of up to 1,000 chunks.
///     let mut reader = VwrReader::open(Cursor::new(file), &mut seen)?;
///     let (mut chunk, mut solids) = (Chunk10::new(), 0);
///     while let Some(row) = reader.next_row()? {
///         reader.read_chunk(row, &mut chunk)?;
///         solids += chunk.solids().count();
///     }
///     Ok(solids)
/// }
/// ```
#[derive(Debug)]
pub struct VwrReader<'a, R> {
    stream: R,
    header: VwrHeader,
    file_len: u64,
    table_at: u32,
    rows_read: u32,
    /// One bit for each position that the table has named.
    seen: &'a mut [u8],
}

impl<'a, R: Read + Seek> VwrReader<'a, R> {
    /// Reads the header from the start of `stream`. `seen` needs one bit for each chunk.
    ///
    /// # Errors
    /// The stream's error, [`Error::Format`], or [`Error::SliceTooShort`] with the size for `seen`.
    pub fn open(mut stream: R, seen: &'a mut [u8]) -> Result<Self, StreamError<R::Error>> {
        let file_len = stream.seek(SeekFrom::End(0)).map_err(StreamError::Io)?;
        let (header, table_at) = read_at(&mut stream, 0, VwrHeader::read)?;
        if u64::from(table_at) + u64::from(header.chunk_count() * ROW_LEN as u32) > file_len {
            return Err(FormatError::new(Field::TableOffset, table_at.into(), 12).into());
        }
        let needed = header.chunk_count().div_ceil(8) as usize;
        let seen = seen.get_mut(..needed).ok_or(Error::SliceTooShort { needed })?;
        seen.fill(0);
        Ok(Self { stream, header, file_len, table_at, rows_read: 0, seen })
    }

    /// The file's header.
    pub const fn header(&self) -> VwrHeader {
        self.header
    }

    /// The rows that [`Self::next_row`] has yet to return.
    pub const fn rows_left(&self) -> usize {
        (self.header.chunk_count() - self.rows_read) as usize
    }

    pub(crate) const fn is_at_start(&self) -> bool {
        self.rows_read == 0
    }

    pub(crate) fn rewind(&mut self) {
        self.rows_read = 0;
        self.seen.fill(0);
    }

    /// The next row in the file's order, or `None` after the last.
    ///
    /// # Errors
    /// The stream's error, or [`Error::Format`]. The next call tries the same row.
    #[inline(never)] // Its frame would lie under the loading of a world on the stack.
    pub fn next_row(&mut self) -> Result<Option<VwrRow>, StreamError<R::Error>> {
        if self.rows_left() == 0 {
            return Ok(None);
        }
        let at = u64::from(self.table_at) + u64::from(self.rows_read * ROW_LEN as u32);
        let bytes = read_at(&mut self.stream, at, |input| input.array())?;
        let row = parse_row(&bytes, at, self.header.chunks_per_axis, self.file_len, self.seen)?;
        self.rows_read += 1;
        Ok(Some(row))
    }

    /// Replaces `chunk` with the row's, as [`PaletteChunk::read_vch1`] does.
    ///
    /// # Errors
    /// The stream's error, [`Error::Format`] or [`Error::Full`]. Each leaves the chunk as if new.
    pub fn read_chunk<B: Buffer, M: Buffer>(
        &mut self,
        row: VwrRow,
        chunk: &mut PaletteChunk<Block, EDGE, B, M>,
    ) -> Result<(), StreamError<R::Error>> {
        chunk.reset();
        self.read_with(row, |input, header| chunk.read_body(input, header)).map(drop)
    }

    /// Reads the row's cells and hands its records to the caller, as
    /// [`PaletteChunk::read_vch1_cells`] does. An empty row has no record reader.
    ///
    /// # Errors
    /// As [`Self::read_chunk`].
    pub fn read_cells<B: Buffer, M: Buffer>(
        &mut self,
        row: VwrRow,
        chunk: &mut PaletteChunk<Block, EDGE, B, M>,
    ) -> Result<Option<RecordReader<&mut R>>, StreamError<R::Error>> {
        chunk.reset();
        let opened = self.read_with(row, |input, header| {
            Ok((vch1::read_cells(input, header, chunk.parts().0)?, input.progress))
        })?;
        Ok(opened.map(|(section, progress)| {
            RecordReader::new(&mut self.stream, progress, section, Some(row.chunk))
        }))
    }

    /// Goes on from where [`Self::read_with`] or an earlier call has left the row's chunk.
    pub(crate) fn read_on<T>(
        &mut self,
        row: &VwrRow,
        progress: &mut Progress,
        read: impl FnOnce(&mut Input<'_>) -> Result<T, Halt>,
    ) -> Result<T, StreamError<R::Error>> {
        Input::run(&mut self.stream, *progress, |input| {
            let value = read(input).map_err(|Halt| input.blame(row.chunk));
            *progress = input.progress;
            value
        })
    }

    /// Runs `read` on what follows the header of a stored row's chunk.
    pub(crate) fn read_with<T>(
        &mut self,
        row: VwrRow,
        read: impl FnOnce(&mut Input<'_>, &Header) -> Result<T, Halt>,
    ) -> Result<Option<T>, StreamError<R::Error>> {
        if !row.is_stored() {
            return Ok(None);
        }
        read_at(&mut self.stream, row.offset, |input| {
            let value = read_header(input, &row).and_then(|header| read(input, &header));
            value.map(Some).map_err(|Halt| input.blame(row.chunk))
        })
    }
}

fn read_at<R: Read + Seek, T>(
    stream: &mut R,
    offset: u64,
    read: impl FnOnce(&mut Input<'_>) -> Result<T, Halt>,
) -> Result<T, StreamError<R::Error>> {
    stream.seek(SeekFrom::Start(offset)).map_err(StreamError::Io)?;
    Input::run(stream, Progress::at(offset), read)
}

/// The header states the chunk's whole size, so one comparison keeps all reads inside the row.
fn read_header(input: &mut Input<'_>, row: &VwrRow) -> Result<Header, Halt> {
    let header = Header::read(input, Edge::of::<EDGE>())?;
    let len =
        input.offset() - row.offset + header.cells_len() as u64 + u64::from(header.section_len);
    if len > row.size.into() {
        return Err(input.fail(row.error(Field::RowSize, row.size.into(), ROW_SIZE.start)));
    }
    Ok(header)
}

fn parse_row(
    bytes: &[u8; ROW_LEN],
    at: u64,
    side: u8,
    file_len: u64,
    seen: &mut [u8],
) -> Result<VwrRow, FormatError> {
    let mut row = VwrRow { chunk: [0; 3], at, offset: 0, size: 0 };
    for (coordinate, field_at) in row.chunk.iter_mut().zip(ROW_POSITION) {
        let found = u16_at(bytes, field_at);
        if found >= side.into() {
            return Err(FormatError::new(Field::RowPosition, found.into(), at + field_at as u64));
        }
        *coordinate = found as u8;
    }
    if u16_at(bytes, ROW_FLAGS.start) & ROW_IS_EMPTY == 0 {
        row.offset = load::<8>(bytes, ROW_OFFSET.start);
        row.size = u32_at(bytes, ROW_SIZE.start);
        if row.offset > file_len {
            return Err(row.error(Field::RowOffset, row.offset, ROW_OFFSET.start));
        } else if row.size == 0 || u64::from(row.size) > file_len - row.offset {
            return Err(row.error(Field::RowSize, row.size.into(), ROW_SIZE.start));
        }
    }
    let index = row
        .chunk
        .iter()
        .rfold(0, |index, &coordinate| index * usize::from(side) + usize::from(coordinate));
    match seen.get_mut(index / 8) {
        Some(byte) if *byte >> (index % 8) & 1 == 0 => *byte |= 1 << (index % 8),
        _ => return Err(row.error(Field::RowRepeated, index as u64, ROW_POSITION[0])),
    }
    Ok(row)
}
