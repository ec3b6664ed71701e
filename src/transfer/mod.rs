//! A world of blocks to and from VCH1 and VWR1.

use embedded_io::{Read, Seek, Write};

use crate::bits::{self, bytes};
use crate::buffer::Buffer;
use crate::codec::stream::{Halt, Input, Output, Progress};
use crate::codec::{
    Header, Section, VwrHeader, VwrReader, VwrWriter, read_value, vch1, write_indexed,
    write_section_head,
};
use crate::error::{Argument, Error, StreamError};
use crate::grid::{self, Crop, Place, Pos};
use crate::palette::{MAX_VALUES, Packing, Survey};
use crate::stored::Stored;
use crate::voxel::Block;
use crate::world::{
    AsItIs, Base, Bench, Engine, Key, Mode, Preview, Reader, RecordCursor, Scratch, Step, World,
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
        let (place, world) = (&self.place(chunk)?, &self.reader());
        let (header, _) = &prepare(world, place)?;
        Output::run(&mut writer, Progress::START, |output| {
            write_chunk(output, world, place, scratch, header)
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
        let loaded = self.load_rows(reader, chunks, scratch);
        if loaded.is_err() {
            self.engine().clear();
            reader.rewind();
        }
        loaded.map(|()| if reader.rows_left() == 0 { Step::Done } else { Step::Pending })
    }

    #[inline(never)]
    fn begin_step<R: Read + Seek>(&mut self, reader: &VwrReader<'_, R>) -> Result<(), Error> {
        if reader.is_at_start() {
            return self.reset(reader.header().chunks());
        }
        Ok(())
    }

    #[inline(always)]
    fn load_rows<R: Read + Seek>(
        &mut self,
        reader: &mut VwrReader<'_, R>,
        chunks: usize,
        scratch: &mut Scratch<Block, 10>,
    ) -> Result<(), StreamError<R::Error>> {
        self.begin_step(reader)?;
        let engine = &mut self.engine();
        for _ in 0..chunks.max(1) {
            let Some(row) = &reader.next_row()? else { break };
            let place = &engine.window().place(row.chunk()).ok_or(Error::Edited)?;
            if reader
                .read_with(*row, |input, header| read_chunk(input, header, engine, place, scratch))?
                .is_none()
            {
                engine.load_air(place);
            }
            engine.end_load(place);
            engine.mark_for_remesh(place);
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
        let world = self.reader();
        for writing_chunks in [false, true] {
            for chunk in header.chunks().positions() {
                write_part(writer, &world, &chunk, scratch, writing_chunks)?;
            }
        }
        Ok(writer.check_complete()?)
    }
}

/// Writes a chunk's row of the table, or the chunk itself.
#[inline(never)]
fn write_part<W: Write>(
    writer: &mut VwrWriter<W>,
    world: &Reader<'_>,
    chunk: &Pos,
    bench: &mut dyn Bench,
    is_chunk: bool,
) -> Result<(), StreamError<W::Error>> {
    let place = world.window().place(grid::add(*chunk, world.window().chunks().min));
    let stored = place
        .as_ref()
        .map(|place| prepare(world, place))
        .transpose()?
        .and_then(|(header, is_blank)| (!is_blank).then_some(header));
    match (&place, &stored) {
        _ if !is_chunk => writer.write_row(stored.map(|header| header.chunk_len())),
        (Some(place), Some(header)) => writer.write_with(header.chunk_len(), |output| {
            write_chunk(output, world, place, bench, header)
        }),
        _ => Ok(()),
    }
}

#[inline(never)]
fn read_chunk(
    input: &mut Input<'_>,
    header: &Header,
    engine: &mut Engine<'_>,
    place: &Place,
    scratch: &mut Scratch<Block, 10>,
) -> Result<(), Halt> {
    let mut section = read_cells(input, header, scratch)?;
    engine
        .with_room(|engine| engine.load_bench(place, scratch, true))
        .map_err(|refusal| input.fail(refusal))?;
    read_records(input, &mut section, engine, place)
}

#[inline(always)]
fn read_records(
    input: &mut Input<'_>,
    section: &mut Section,
    engine: &mut Engine<'_>,
    place: &Place,
) -> Result<(), Halt> {
    while let Some(head) = section.next(input)? {
        let key = Key { cell: head.cell as u16, kind: head.kind };
        engine
            .with_room(|engine| engine.append_record(place, key, Some(head.len.into())))
            .map_err(|refusal| input.fail(refusal))?;
        input.fill(engine.last_payload(place.index, head.len.into()))?;
    }
    Ok(())
}

#[inline(never)]
fn read_cells(
    input: &mut Input<'_>,
    header: &Header,
    scratch: &mut Scratch<Block, 10>,
) -> Result<Section, Halt> {
    let (cells, palette) = scratch.parts();
    for entry in palette.iter_mut().take(header.count) {
        *entry = Block::from_stored(read_value(input, Block::BYTES as u8)?);
    }
    vch1::read_in_pieces(input, header, &mut |first, len, indices| {
        bits::unpack(indices, 0, header.width, bytes::part_mut(cells, first, len), |slot| {
            palette[slot & 0xFF]
        });
    })?;
    Section::open(input, header.edge, header.section_len)
}

/// A chunk's header, and whether it is all air and has no records.
#[inline(never)]
fn prepare(world: &Reader<'_>, place: &Place) -> Result<(Header, bool), Error> {
    let (slot, edge) = (&world.blocks.slot(place.index), world.edge());
    let solids = &Preview::new(world, place, slot, &AsItIs, Mode::Solid);
    let Packing { stored, values, .. } =
        { Survey::NEW }.measure(solids, solids.extent(), Block::BYTES as u8);
    let count = usize::from(values) + usize::from(usize::from(stored) < edge.volume());
    if count > MAX_VALUES {
        return Err(Error::TooManyValues { chunk: Some(place.chunk) });
    }
    let record_bytes = world.records_of(place).whole_len();
    Ok((
        Header::new(edge, count, vch1::section_len(record_bytes)),
        stored == 0 && record_bytes == 0,
    ))
}

#[inline(always)]
fn write_chunk(
    output: &mut Output<'_>,
    world: &Reader<'_>,
    place: &Place,
    bench: &mut dyn Bench,
    header: &Header,
) -> Result<(), Halt> {
    header.write(output)?;
    write_cells(output, world, place, bench, header)?;
    write_records(output, world, place)
}

#[inline(never)]
fn write_cells(
    output: &mut Output<'_>,
    world: &Reader<'_>,
    place: &Place,
    bench: &mut dyn Bench,
    header: &Header,
) -> Result<(), Halt> {
    let cells = header.edge.volume();
    let boxed =
        &Packing::boxed(Crop::whole(header.edge), Block::BYTES as u8, cells, header.count, false);
    let slot = &world.blocks.slot(place.index);
    write_indexed(output, &Preview::new(world, place, slot, &AsItIs, Mode::All), boxed, bench)?;
    output.zeros(header.index_len() - boxed.stream_len())
}

#[inline(never)]
fn write_records(output: &mut Output<'_>, world: &Reader<'_>, place: &Place) -> Result<(), Halt> {
    let lists = &world.records_of(place);
    let records = || {
        let mut cursor = RecordCursor::START;
        core::iter::from_fn(move || lists.next(&mut cursor))
    };
    write_section_head(output, records().count() as u32)?;
    records().try_for_each(|record| {
        output.put(&record.head().to_bytes())?;
        output.put(record.payload.unwrap_or_default())
    })
}
