//! A palette chunk to and from VCH1.
//!
//! ```text
//! | header | palette | indices | BMD1 section, if there are records |
//! ```
//!
//! The indices in memory are the file's, so encoding is a copy, and decoding a copy and a check.

use embedded_io::{Read, Write};

use super::bmd1::{self, Section};
use super::header::Header;
use super::records::{RecordReader, RecordTotals, RecordWriter};
use super::stream::{Halt, Input, Output, Progress};
use crate::bits::{self, bytes};
use crate::buffer::Buffer;
use crate::buffer::sealed::Bytes;
use crate::error::{Field, StreamError};
use crate::grid::Edge;
use crate::palette::{Editor, PaletteChunk, RecordStore, Shape};
use crate::voxel::Block;

/// VCH1. Only a chunk of [`Block`]s has this form.
impl<const EDGE: usize, B: Buffer, R: Buffer> PaletteChunk<Block, EDGE, B, R> {
    /// Exactly how many bytes [`Self::write_vch1`] writes.
    pub fn vch1_len(&self) -> usize {
        self.vch1_header().chunk_len()
    }

    fn vch1_header(&self) -> Header {
        let section_len = section_len(self.records().as_bytes().len());
        Header::new(Edge::of::<EDGE>(), self.palette_len(), section_len)
    }

    /// Writes the chunk with its palette as it is. It does not flush, or clear the dirty flag.
    ///
    /// ```
    /// use pocketvox::{Block, Chunk10};
    ///
    /// let mut chunk = Chunk10::new();
    /// chunk.set([1, 2, 3], Block::of::<5>())?;
    ///
    /// let mut file = [0; 256];
    /// chunk.write_vch1(&mut file[..])?;
    ///
    /// let mut copy = Chunk10::new();
    /// copy.read_vch1(&file[..chunk.vch1_len()])?;
    /// assert_eq!(copy, chunk);
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    ///
    /// # Errors
    /// The stream's error, or [`Error::WriteZero`](crate::Error::WriteZero).
    pub fn write_vch1<W: Write>(&self, mut writer: W) -> Result<(), StreamError<W::Error>> {
        Output::run(&mut writer, Progress::START, |output| {
            write_cells(output, &self.vch1_header(), self.shape(), self.cell_bytes())?;
            bmd1::write_section_head(output, self.records().count() as u32)?;
            output.put(self.records().as_bytes())
        })
    }

    /// Writes the cells, and leaves it to the caller to supply records in place of the chunk's own.
    ///
    /// # Errors
    /// As [`Self::write_vch1`], or [`Error::Invalid`](crate::Error::Invalid) for impossible totals.
    pub fn write_vch1_cells<W: Write>(
        &self,
        mut writer: W,
        records: RecordTotals,
    ) -> Result<RecordWriter<W>, StreamError<W::Error>> {
        let header = Header::new(Edge::of::<EDGE>(), self.palette_len(), records.section_len()?);
        Output::run(&mut writer, Progress::START, |output| {
            write_cells(output, &header, self.shape(), self.cell_bytes())?;
            bmd1::write_section_head(output, records.count)
        })?;
        Ok(RecordWriter::new(writer, header.edge, records))
    }

    /// Replaces the chunk with one from `reader`, in place, and reads no byte past it. The palette
    /// is kept as stored, so the budget must hold its unused entries too. The chunk is then clean.
    ///
    /// # Errors
    /// The stream's error, [`Error::Format`](crate::Error::Format) or
    /// [`Error::Full`](crate::Error::Full). Each leaves the chunk as if new.
    pub fn read_vch1<I: Read>(&mut self, mut reader: I) -> Result<(), StreamError<I::Error>> {
        Input::run(&mut reader, Progress::START, |input| {
            self.reset();
            let header = Header::read(input, Edge::of::<EDGE>())?;
            self.read_body(input, &header)
        })
    }

    /// Reads the cells, and hands the records to the caller instead of storing them.
    ///
    /// ```
    /// use pocketvox::{Block, Chunk10, Error};
    ///
    /// /// Sums every payload through 16 bytes of RAM.
    /// fn sum_payloads(file: &[u8], chunk: &mut Chunk10) -> Result<u32, Error> {
    ///     let mut records = chunk.read_vch1_cells(file)?;
    ///     let (mut sum, mut buffer) = (0, [0; 16]);
    ///     while records.next_record()?.is_some() {
    ///         while let piece @ [_, ..] = records.read_payload(&mut buffer)? {
    ///             sum += piece.iter().map(|&byte| u32::from(byte)).sum::<u32>();
    ///         }
    ///     }
    ///     Ok(sum)
    /// }
    /// ```
    ///
    /// # Errors
    /// As [`Self::read_vch1`].
    pub fn read_vch1_cells<I: Read>(
        &mut self,
        mut reader: I,
    ) -> Result<RecordReader<I>, StreamError<I::Error>> {
        let (section, progress) = Input::run(&mut reader, Progress::START, |input| {
            self.reset();
            let header = Header::read(input, Edge::of::<EDGE>())?;
            Ok((read_cells(input, &header, self.parts().0)?, input.progress))
        })?;
        Ok(RecordReader::new(reader, progress, section, None))
    }

    /// Reads what follows the header into a chunk that is as if new, and stays so on failure.
    pub(super) fn read_body(&mut self, input: &mut Input<'_>, header: &Header) -> Result<(), Halt> {
        let (cells, records) = self.parts();
        read_cells_and_records(input, header, cells, records).inspect_err(|_| self.reset())
    }
}

/// The size of the BMD1 section around records of this many bytes.
pub(crate) const fn section_len(record_bytes: usize) -> u32 {
    if record_bytes == 0 { 0 } else { (bmd1::HEAD_LEN + record_bytes) as u32 }
}

fn write_cells(
    output: &mut Output<'_>,
    header: &Header,
    shape: &Shape<Block>,
    cells: &[u8],
) -> Result<(), Halt> {
    header.write(output)?;
    if shape.width == 0 {
        output.put(&shape.uniform.raw().to_le_bytes())?;
        return output.zeros(header.index_len());
    }
    output.put(bytes::tail(cells, shape.palette_at.into()))?;
    output.put(bytes::part(cells, 0, shape.palette_at.into()))
}

fn read_cells_and_records(
    input: &mut Input<'_>,
    header: &Header,
    cells: Editor<'_, Block>,
    mut records: RecordStore<'_>,
) -> Result<(), Halt> {
    // On a fast machine, even an empty section takes a fifth of a small chunk's time.
    if usize::BITS == 64 && header.section_len == 0 {
        return read_shape(input, header, cells.buffer).map(|shape| *cells.shape = shape);
    }
    let mut section = read_cells(input, header, cells)?;
    while let Some(head) = section.next(input)? {
        let payload = records.append(head).map_err(|error| input.fail(error))?;
        input.fill(payload)?;
    }
    Ok(())
}

/// Reads up to the first record. The chunk changes only on success.
pub(super) fn read_cells(
    input: &mut Input<'_>,
    header: &Header,
    chunk: Editor<'_, Block>,
) -> Result<Section, Halt> {
    let shape = read_shape(input, header, chunk.buffer)?;
    let section = Section::open(input, header.edge, header.section_len)?;
    *chunk.shape = shape;
    Ok(section)
}

/// Reads the palette and indices into `buffer`, and returns the shape that makes them a chunk.
fn read_shape(
    input: &mut Input<'_>,
    header: &Header,
    buffer: &mut dyn Bytes,
) -> Result<Shape<Block>, Halt> {
    if header.count == 1 {
        let value = Block::from_raw(u16::from_le_bytes(input.array()?));
        read_in_pieces(input, header, &mut |_, _, _| ())?;
        return Ok(Shape::uniform(value));
    }
    let shape = Shape::indexed(header.edge, header.count);
    buffer.ensure(shape.len()).map_err(|full| input.fail(full))?;
    let bytes = buffer.bytes_mut();
    input.fill(bytes::part_mut(bytes, shape.palette_at.into(), 2 * header.count))?;
    let indices = bytes::part_mut(bytes, 0, shape.palette_at.into());
    input.fill(indices)?;
    check_indices(input, header, indices, header.edge.volume(), 0)?;
    Ok(shape)
}

/// Checks the `cells` indices that have just been read. `unread` bytes of indices follow them.
pub(super) fn check_indices(
    input: &mut Input<'_>,
    header: &Header,
    indices: &[u8],
    cells: usize,
    unread: usize,
) -> Result<(), Halt> {
    let Some(cell) = bits::first_at_least(indices, cells, header.width, header.count) else {
        return Ok(());
    };
    // A reader that takes the indices whole meets a cut before a bad index. All must agree with it.
    input.skip(unread)?;
    let back = unread + indices.len() - cell * header.width as usize / 8;
    Err(input.reject(Field::Index, bits::get(indices, cell, header.width) as u32, back))
}

/// Reads and checks the indices 64 cells at a time. `visit` gets the first cell, the number of
/// cells and their indices.
pub(crate) fn read_in_pieces(
    input: &mut Input<'_>,
    header: &Header,
    visit: &mut dyn FnMut(usize, usize, &[u8]),
) -> Result<(), Halt> {
    let mut piece = [0; 64];
    let (mut first, mut unread) = (0, header.index_len());
    while first < header.edge.volume() {
        let cells = (header.edge.volume() - first).min(64);
        let indices =
            bytes::part_mut(&mut piece, 0, crate::palette::index_bytes(cells, header.width));
        input.fill(indices)?;
        unread = unread.saturating_sub(indices.len());
        check_indices(input, header, indices, cells, unread)?;
        visit(first, cells, indices);
        first += cells;
    }
    Ok(())
}
