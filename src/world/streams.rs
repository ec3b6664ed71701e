//! A world of blocks to and from VCH1 and VWR1.

use embedded_io::{Read, Seek, Write};

use super::directory::Home;
use super::editor::Editor;
use super::reader::Reader;
use super::workbench::Workbench;
use super::{Base, Scratch, Step, World, head_of};
use crate::bits::{self, bytes};
use crate::buffer::Buffer;
use crate::codec::stream::{Halt, Input, Output, Progress};
use crate::codec::{Header, Section, VwrHeader, VwrReader, VwrWriter, vch1, write_section_head};
use crate::error::{Argument, Error, StreamError};
use crate::grid::{self, Crop, Place, Pos};
use crate::voxel::Block;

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
        let (place, world, mut bench) = (self.place(chunk)?, self.reader(), scratch.erased());
        let header = prepare(&world, &place, &mut bench)?;
        Output::run(&mut writer, Progress::START, |output| {
            write_chunk(output, &world, &place, &bench, &header)
        })
    }
}

/// VWR1, which holds only 10³ chunks of blocks.
impl<A: Base<10, Voxel = Block>, B: Buffer> World<A, B, 10> {
    /// Loads up to `chunks` more chunks of a file, at least one. The first call replaces the window
    /// with the file's cube; call it again until it is [`Step::Done`]. Loaded chunks do not count as
    /// unsaved.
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
    #[inline]
    pub fn load_vwr<R: Read + Seek>(
        &mut self,
        reader: &mut VwrReader<'_, R>,
        chunks: usize,
        scratch: &mut Scratch<Block, 10>,
    ) -> Result<Step, StreamError<R::Error>> {
        let loaded = self.load_rows(reader, chunks, &mut scratch.erased());
        if loaded.is_err() {
            self.editor().clear();
            reader.rewind();
        }
        loaded.map(|()| if reader.rows_left() == 0 { Step::Done } else { Step::Pending })
    }

    #[inline(never)]
    fn begin_step<R: Read + Seek>(&mut self, reader: &VwrReader<'_, R>) -> Result<(), Error> {
        if reader.is_at_start() {
            return self.reset(reader.header().chunks());
        }
        // Slack from edits between two steps goes now, and not from deep inside a chunk.
        self.editor().reclaim(true);
        Ok(())
    }

    #[inline(always)]
    fn load_rows<R: Read + Seek>(
        &mut self,
        reader: &mut VwrReader<'_, R>,
        chunks: usize,
        bench: &mut Workbench<'_, Block>,
    ) -> Result<(), StreamError<R::Error>> {
        self.begin_step(reader)?;
        let mut editor = self.editor();
        for _ in 0..chunks.max(1) {
            let Some(row) = &reader.next_row()? else { break };
            let place = &editor.window().place(row.chunk()).ok_or(Error::Edited)?;
            if reader
                .read_with(*row, |input, header| {
                    read_chunk(input, header, &mut editor, place, bench)
                })?
                .is_none()
            {
                editor.erase(place);
            }
            editor.note_loaded(place);
        }
        Ok(())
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
        let mut started = VwrWriter::new(writer, header);
        let Ok(writer) = &mut started else { return started.map(drop) };
        let (world, mut bench) = (self.reader(), scratch.erased());
        for writing_chunks in [false, true] {
            for chunk in header.chunks().positions() {
                write_part(writer, &world, &chunk, &mut bench, writing_chunks)?;
            }
        }
        Ok(writer.check_complete()?)
    }
}

/// Writes a chunk's row of the table, or the chunk itself.
#[inline(never)]
fn write_part<W: Write>(
    writer: &mut VwrWriter<W>,
    world: &Reader<'_, Block>,
    chunk: &Pos,
    bench: &mut Workbench<'_, Block>,
    is_chunk: bool,
) -> Result<(), StreamError<W::Error>> {
    let place = world.window.place(grid::add(*chunk, world.window.chunks().min));
    let stored =
        place.as_ref().map_or(Ok(None), |place| prepare_unless_blank(world, place, bench))?;
    match (&place, &stored) {
        _ if !is_chunk => writer.write_row(stored.map(|header| header.chunk_len())),
        (Some(place), Some(header)) => writer.write_with(header.chunk_len(), |output| {
            write_chunk(output, world, place, bench, header)
        }),
        _ => Ok(()),
    }
}

impl Editor<'_, Block> {
    #[inline(never)]
    fn note_loaded(&mut self, place: &Place) {
        self.state.mark_around(self.buffer.bytes_mut(), place.cells);
        self.state.edits = self.state.edits.wrapping_add(1);
    }

    #[inline(never)]
    fn erase(&mut self, place: &Place) {
        let blank_base = self.base.is_air(&place.cells)
            && super::BaseRecords::new(self.base, place).next().is_none();
        self.replace(place.index, if blank_base { Home::Base } else { Home::Air });
    }
}

#[inline(never)]
fn read_chunk(
    input: &mut Input<'_>,
    header: &Header,
    editor: &mut Editor<'_, Block>,
    place: &Place,
    bench: &mut Workbench<'_, Block>,
) -> Result<(), Halt> {
    let mut section = read_cells(input, header, bench)?;
    if section.bytes_left == 0 {
        return editor.put_cells(place, bench, false).map_err(|full| input.full(full));
    }
    editor.open_chunk(place, bench).map_err(|full| input.full(full))?;
    read_records(input, &mut section, editor, place)?;
    editor.close_chunk(place);
    Ok(())
}

#[inline(never)]
fn read_records(
    input: &mut Input<'_>,
    section: &mut Section,
    editor: &mut Editor<'_, Block>,
    place: &Place,
) -> Result<(), Halt> {
    while let Some(head) = section.next(input)? {
        let payload = editor.append_record(place.index, &head).map_err(|full| input.full(full))?;
        input.fill(payload)?;
    }
    Ok(())
}

#[inline(never)]
fn read_cells(
    input: &mut Input<'_>,
    header: &Header,
    bench: &mut Workbench<'_, Block>,
) -> Result<Section, Halt> {
    bench.read_palette(input, header.count)?;
    vch1::read_in_pieces(input, header, &mut |first, cells, indices| {
        let run = bytes::part_mut(bench.cells, first, cells);
        bits::unpack(indices, 0, header.width, run, |slot| bench.palette[slot & 0xFF]);
    })?;
    Section::open(input, header.edge, header.section_len)
}

/// Reads a chunk onto the bench, and returns its header.
#[inline(never)]
fn prepare(
    world: &Reader<'_, Block>,
    place: &Place,
    bench: &mut Workbench<'_, Block>,
) -> Result<Header, Error> {
    let count = bench
        .take_box(world, place, Crop::whole(bench.edge))
        .ok_or(Error::TooManyValues { chunk: Some(place.chunk) })?;
    let record_bytes = world.records(place).map(|record| record.stored_len()).sum();
    Ok(Header::new(bench.edge, count, vch1::section_len(record_bytes)))
}

#[inline(never)]
fn prepare_unless_blank(
    world: &Reader<'_, Block>,
    place: &Place,
    bench: &mut Workbench<'_, Block>,
) -> Result<Option<Header>, Error> {
    if world.extent(place) == Crop::EMPTY && world.records(place).next().is_none() {
        return Ok(None);
    }
    let header = prepare(world, place, bench)?;
    Ok((header.count > 1 || header.section_len != 0 || !bench.palette[0].is_air())
        .then_some(header))
}

#[inline(never)]
fn write_chunk(
    output: &mut Output<'_>,
    world: &Reader<'_, Block>,
    place: &Place,
    bench: &Workbench<'_, Block>,
    header: &Header,
) -> Result<(), Halt> {
    let cells = header.edge.volume();
    header.write(output)?;
    bench.write_indexed(output, cells, header.count, header.width)?;
    output.zeros(header.index_len() - bits::packed_len(cells, header.width))?;
    write_section_head(output, world.record_count(place) as u32)?;
    world.records(place).try_for_each(|record| {
        output.put(&head_of(world, place, record).to_bytes())?;
        output.put(record.payload)
    })
}
