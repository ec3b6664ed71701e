//! A world of blocks to and from VCH1 and VWR1.

use embedded_io::{Read, Seek, Write};

use crate::bits::{self, bytes};
use crate::buffer::Buffer;
use crate::cells::Cells;
use crate::codec::stream::{Halt, Output, Progress};
use crate::codec::{
    Header, Section, VwrHeader, VwrReader, VwrRow, VwrWriter, vch1, write_section_head,
};
use crate::error::{Argument, Error, Invariant, StreamError};
use crate::grid::{self, Crop, Edge, Pos, Region};
use crate::metadata::Head;
use crate::palette::{Census, MAX_VALUES, Row, sorted_place};
use crate::stored::Stored;
use crate::voxel::Block;
use crate::world::{
    Base, Bulk, CellSource, ChunkRecords, Deltas, Draft, Scratch, Step, Store, World,
};

impl<A: Base<EDGE, Voxel = Block>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// Writes one chunk as VCH1, records included. It does not flush.
    ///
    /// # Errors
    /// The stream's error, [`Error::OutOfBounds`], or [`Error::TooManyValues`] before any byte is
    /// written.
    pub fn write_vch1<W: Write>(
        &self,
        chunk: Pos,
        mut writer: W,
        scratch: &mut Scratch<Block, EDGE>,
    ) -> Result<(), StreamError<W::Error>> {
        let copy = &self.copy_out(chunk, scratch)?;
        Output::run(&mut writer, Progress::START, |output| copy.write(output))
    }

    fn copy_out<'a>(
        &'a self,
        chunk: Pos,
        scratch: &'a mut Scratch<Block, EDGE>,
    ) -> Result<Copied<'a>, Error> {
        self.read_box(self.cells_of(chunk)?, scratch.cells_mut())?;
        Copied::new(chunk, Edge::of::<EDGE>(), scratch.cells_mut(), self.records_of(chunk))
    }
}

/// VWR1, which holds only 10³ chunks of blocks.
impl<A: Base<10, Voxel = Block>, B: Buffer> World<A, B, 10> {
    /// Loads up to `chunks` more chunks of a file, at least one. The first call replaces the window
    /// with the file's cube; call it again until it is [`Step::Done`]. Loaded chunks do not count as
    /// unsaved, unless a journal has begun to save the world meanwhile.
    ///
    /// ```
    /// use pocketvox::codec::{Cursor, VwrReader};
    /// use pocketvox::world::{Air, Scratch, Step};
    /// use pocketvox::{Block, Error, Fixed, World};
    ///
    /// fn load(world: &mut World<Air<Block>, Fixed<73_728>, 10>, file: &[u8]) -> Result<(), Error> {
    ///     let (mut seen, mut scratch) = ([0; 125], Scratch::new());
    ///     let mut reader = VwrReader::open(Cursor::new(file), &mut seen)?;
    ///     while world.load_vwr(&mut reader, 50, &mut scratch)? == Step::Pending {
    ///         // Draw a frame of the loading screen.
    ///     }
    ///     Ok(())
    /// }
    /// ```
    ///
    /// # Errors
    /// The stream's error, [`Error::Format`] or [`Error::Full`]. Each leaves the world as its base,
    /// and the reader at its start.
    pub fn load_vwr<R: Read + Seek>(
        &mut self,
        reader: &mut VwrReader<'_, R>,
        chunks: usize,
        scratch: &mut Scratch<Block, 10>,
    ) -> Result<Step, StreamError<R::Error>> {
        let loaded = self.load_rows(reader, chunks, scratch);
        if loaded.is_err() {
            self.reset(self.window())?;
            self.store().state.journal.note_failed_load();
            reader.rewind();
        }
        loaded.map(|()| if reader.rows_left() == 0 { Step::Done } else { Step::Pending })
    }

    fn load_rows<R: Read + Seek>(
        &mut self,
        reader: &mut VwrReader<'_, R>,
        chunks: usize,
        scratch: &mut Scratch<Block, 10>,
    ) -> Result<(), StreamError<R::Error>> {
        if reader.is_at_start() {
            self.reset(reader.header().chunks())?;
        }
        for _ in 0..chunks.max(1) {
            let Some(row) = &reader.next_row()? else { break };
            let cells = self.cells_of(row.chunk()).map_err(|_| Error::Edited)?;
            if row.is_stored() || !self.is_air(row.chunk()) {
                self.load_row(reader, row, &cells, scratch.cells_mut())?;
            }
        }
        Ok(())
    }

    fn load_row<R: Read + Seek>(
        &mut self,
        reader: &mut VwrReader<'_, R>,
        row: &VwrRow,
        region: &Region,
        cells: &mut [Block],
    ) -> Result<(), StreamError<R::Error>> {
        let rest = read_cells(reader, row, cells)?;
        if rest.is_none() && self.is_air(row.chunk()) && cells.iter().all(|cell| cell.is_air()) {
            return Ok(());
        }
        let hides_records = self.records_of(row.chunk()).in_base().next().is_some();
        let ((store, base), source) =
            (&mut self.store_and_base(), &FileChunk { cells, origin: region.min });
        let edit = &Bulk { cells: Some(source), may_store_same: true, ..Bulk::new(*base, region) };
        let mut loading = store.load_whole(row.chunk(), edit)?;
        let mut read = if hides_records {
            store.list_all_records(&mut loading).map_err(Into::into)
        } else {
            Ok(())
        };
        if let (Ok(()), Some(rest)) = (&read, rest) {
            read = read_records(reader, row, rest, store, &mut loading);
        }
        match read {
            Ok(()) => store.end_load(loading, store.state.journal.is_followed())?,
            Err(_) => store.abandon(loading)?,
        }
        read
    }

    /// Whether a chunk is known to be air with no records, so that loading one like it needs no room.
    fn is_air(&self, chunk: Pos) -> bool {
        self.base().is_nothing() && self.deltas().find(chunk).is_none()
    }

    /// The header of a new file just large enough for the window.
    ///
    /// # Errors
    /// [`Error::Invalid`] above 255 chunks an axis.
    pub fn vwr_header(&self) -> Result<VwrHeader, Error> {
        let [x, y, z] = self.window().size();
        let side = u8::try_from(x.max(y).max(z).max(1)).map_err(|_| Argument::ChunksPerAxis)?;
        Ok(VwrHeader::new(side))
    }

    /// Writes the world as VWR1. The window's lowest corner becomes the file's origin, and air
    /// fills the rest of the header's cube. It does not flush.
    ///
    /// # Errors
    /// The stream's error, [`Error::OutOfBounds`] if the window does not fit the cube,
    /// [`Error::Invalid`] for a bad header, or [`Error::TooManyValues`], which names the chunk.
    pub fn write_vwr<W: Write>(
        &self,
        header: VwrHeader,
        writer: W,
        scratch: &mut Scratch<Block, 10>,
    ) -> Result<(), StreamError<W::Error>> {
        if self.window().size().iter().any(|&chunks| chunks > header.chunks_per_axis.into()) {
            return Err(Error::OutOfBounds.into());
        }
        // The writer stays where it was made, since a move would take its stack twice.
        let mut started = VwrWriter::new(writer, header);
        let Ok(writer) = &mut started else { return started.map(drop) };
        let min = self.window().min;
        // The table precedes the chunks, so each chunk is read twice.
        for chunk in header.chunks() {
            let copy = self.copy_unless_blank(grid::add(min, chunk), scratch)?;
            writer.write_row(copy.map(|copy| copy.header.chunk_len()))?;
        }
        for chunk in header.chunks() {
            if let Some(copy) = self.copy_unless_blank(grid::add(min, chunk), scratch)? {
                writer.write_with(copy.header.chunk_len(), |output| copy.write(output))?;
            }
        }
        Ok(writer.check_complete()?)
    }

    /// `None` for a chunk that lies outside the window, or is air with no records.
    #[inline(never)] // Its frame would lie under the writing on the stack.
    fn copy_unless_blank<'a>(
        &'a self,
        chunk: Pos,
        scratch: &'a mut Scratch<Block, 10>,
    ) -> Result<Option<Copied<'a>>, Error> {
        let Ok(cells) = self.cells_of(chunk) else { return Ok(None) };
        let is_known_air = self.air_around(cells.min).is_some_and(|air| air.encloses(cells));
        if is_known_air && self.records_of(chunk).iter().next().is_none() {
            return Ok(None);
        }
        Ok(Some(self.copy_out(chunk, scratch)?).filter(|copy| !copy.is_blank()))
    }
}

/// The cells of one chunk of a VWR1 file.
struct FileChunk<'a> {
    cells: &'a [Block],
    origin: Pos,
}

impl CellSource for FileChunk<'_> {
    fn read_row(&self, _: &Deltas<'_>, start: Pos, row: &mut [u32]) -> u32 {
        let [_, y, z] = grid::sub(start, self.origin);
        read_row(self.cells, Edge::of::<10>(), [y as u8, z as u8], row)
    }
}

/// Reads a row's cells, and gives where its records begin if it has any.
#[inline(never)] // Its palette must be off the stack when the chunk is packed.
fn read_cells<R: Read + Seek>(
    reader: &mut VwrReader<'_, R>,
    row: &VwrRow,
    cells: &mut [Block],
) -> Result<Option<(Section, Progress)>, StreamError<R::Error>> {
    cells.fill(Block::AIR);
    reader
        .read_with(*row, |input, header| {
            let mut palette = [Block::AIR; MAX_VALUES];
            for entry in palette.iter_mut().take(header.count) {
                *entry = Block::from_raw(u16::from_le_bytes(input.array()?));
            }
            vch1::read_in_pieces(input, header, &mut |first, len, indices| {
                let cells = bytes::part_mut(cells, first, len);
                bits::unpack(indices, 0, header.width, cells, |entry| palette[entry % MAX_VALUES]);
            })?;
            let section = Section::open(input, header.edge, header.section_len)?;
            Ok((header.section_len != 0).then_some((section, input.progress)))
        })
        .map(Option::flatten)
}

#[inline(never)] // Its frame would lie under the packing on the stack.
fn read_records<R: Read + Seek>(
    reader: &mut VwrReader<'_, R>,
    row: &VwrRow,
    (mut section, mut progress): (Section, Progress),
    store: &mut Store<'_>,
    loading: &mut Draft,
) -> Result<(), StreamError<R::Error>> {
    while let Some(head) = reader.read_on(row, &mut progress, |input| section.next(input))? {
        let payload = store.load_record(loading, [head.cell as u16, head.kind], Some(head.len))?;
        reader.read_on(row, &mut progress, |input| input.fill(payload))?;
    }
    Ok(())
}

/// A chunk that is ready to be written as VCH1.
struct Copied<'a> {
    cells: &'a [Block],
    records: ChunkRecords<'a>,
    header: Header,
}

impl<'a> Copied<'a> {
    #[inline(never)] // Its census would lie under the reading of the cells on the stack.
    fn new(
        chunk: Pos,
        edge: Edge,
        cells: &'a [Block],
        records: ChunkRecords<'a>,
    ) -> Result<Self, Error> {
        let mut census = Census::NONE;
        census.count(&|line, row| read_row(cells, edge, line, row), Crop::whole(edge));
        let values = census.values;
        if values > MAX_VALUES {
            return Err(Error::TooManyValues { chunk: Some(chunk) });
        }
        let record_bytes = records.iter().map(|record| record.stored_len()).sum();
        Ok(Self {
            cells,
            records,
            header: Header::new(edge, values, vch1::section_len(record_bytes)),
        })
    }

    fn is_blank(&self) -> bool {
        self.header.count == 1
            && self.cells.first() == Some(&Block::AIR)
            && self.header.section_len == 0
    }

    #[inline(never)] // Its records would lie under the reading of the cells on the stack.
    fn write(&self, output: &mut Output<'_>) -> Result<(), Halt> {
        self.header.write(output)?;
        self.write_cells(output)?;
        write_section_head(output, self.records.iter().count() as u32)?;
        self.records.iter().try_for_each(|record| {
            let cell = self.records.as_own(&record).cell.into();
            output.put(
                &Head { cell, kind: record.kind, len: record.payload.len() as u16 }.to_bytes(),
            )?;
            output.put(record.payload)
        })
    }

    /// Writes the palette, which is sorted, and the indices.
    #[inline(never)] // Its palette would lie under the records on the stack.
    fn write_cells(&self, output: &mut Output<'_>) -> Result<(), Halt> {
        let Header { count, width, .. } = self.header;
        let mut palette = heapless::Vec::<u16, MAX_VALUES>::new();
        let rows = &|line, row: &mut Row| read_row(self.cells, self.header.edge, line, row);
        let mut census = Census::NONE;
        census.count(rows, Crop::whole(self.header.edge));
        // They were counted, so all fit.
        census.list(rows, &mut |value| _ = palette.push(value as u16));
        palette.iter().try_for_each(|value| output.put(&value.to_le_bytes()))?;
        // Any multiple of eight indices fills whole bytes.
        const RUN: usize = 32;
        let value_at = |place: usize| palette.get(place).map_or(0, |&value| value.into());
        for run in self.cells.chunks(RUN).filter(|_| width != 0) {
            let (mut entries, mut packed) = ([0; RUN], [0; RUN]);
            for (entry, cell) in entries.iter_mut().zip(run) {
                let place = sorted_place(count, cell.to_stored(), value_at).must();
                *entry = place.map_err(|broken| output.fail(broken))? as u16;
            }
            bits::pack(&mut packed, 0, width, bytes::part(&entries, 0, run.len()));
            output.put(bytes::part(&packed, 0, bits::packed_len(run.len(), width)))?;
        }
        output.zeros(self.header.index_len() - bits::packed_len(self.cells.len(), width))
    }
}

/// A row of a chunk's cells, all of which count.
fn read_row(cells: &[Block], edge: Edge, [y, z]: [u8; 2], row: &mut [u32]) -> u32 {
    let first = (usize::from(y) + usize::from(z) * edge.len()) * edge.len();
    for (stored, cell) in row.iter_mut().zip(bytes::part(cells, first, edge.len())) {
        *stored = cell.to_stored();
    }
    u32::MAX >> (32 - edge.len())
}
