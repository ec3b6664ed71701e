//! A world of blocks to and from VCH1 and VWR1.

use embedded_io::{Read, Seek, Write};

use crate::bits::{self, bytes};
use crate::buffer::Buffer;
use crate::cells::{Cells, Target};
use crate::codec::stream::{Halt, Output, Progress};
use crate::codec::{
    Header, Section, VwrHeader, VwrReader, VwrRow, VwrWriter, read_value, vch1, write_indexed,
    write_section_head,
};
use crate::error::{Argument, Error, Invariant, StreamError};
use crate::grid::{self, Crop, Edge, Place, Pos};
use crate::palette::{MAX_VALUES, Packing, Rows, Survey};
use crate::stored::Stored;
use crate::voxel::Block;
use crate::world::{Base, Key, Reader, RecordCursor, Scratch, Step, World};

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
        let place = &self.place(chunk)?;
        self.copy_out(place, scratch);
        let world = &self.reader();
        let (header, _) = &prepare(world, place, scratch.parts().0)?;
        Output::run(&mut writer, Progress::START, |output| {
            write_chunk(output, world, place, scratch.parts(), header)
        })
    }

    /// Fills the scratch with a chunk's cells. Writing them from there needs little stack.
    #[inline(never)]
    fn copy_out(&self, place: &Place, scratch: &mut Scratch<Block, EDGE>) {
        self.write_to(&mut Target::exact(place.cells, scratch.parts().0));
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
            let Some(place) = &engine.window().place(row.chunk()) else {
                return Err(Error::Edited.into());
            };
            let mut rest = None;
            read_cells(reader, row, scratch, &mut rest)?;
            if let Some((section, progress)) = &mut rest {
                // Room is made from this frame and not under the stream's, to spare the stack.
                engine
                    .with_room(|engine| engine.load_bench(place, scratch, true))
                    .map_err(Error::from)?;
                while let Some(head) = reader.read_on(row, progress, |input| section.next(input))? {
                    let (key, len) =
                        (Key { cell: head.cell as u16, kind: head.kind }, head.len.into());
                    engine
                        .with_room(|engine| engine.append_record(place, key, Some(len)))
                        .map_err(Error::from)?;
                    let payload = engine.last_payload(place.index, len);
                    reader.read_on(row, progress, |input| input.fill(payload))?;
                }
            } else {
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
        for is_chunk in [false, true] {
            for chunk in header.chunks().positions() {
                let place = &self.stored_place(&chunk);
                place.as_ref().inspect(|place| self.copy_out(place, scratch));
                write_part(writer, &self.reader(), place.as_ref(), scratch, is_chunk)?;
            }
        }
        Ok(writer.check_complete()?)
    }

    /// The place of a chunk of the file, unless it is plainly air with no records.
    #[inline(never)]
    fn stored_place(&self, chunk: &Pos) -> Option<Place> {
        let place = self.place(grid::add(*chunk, self.window().min)).ok()?;
        let is_air = self.air_around(place.cells.min).is_some_and(|air| air.encloses(place.cells));
        (!is_air || self.reader().records_of(&place).whole_len() != 0).then_some(place)
    }
}

/// Writes a chunk's row of the table, or the chunk itself.
#[inline(never)]
fn write_part<W: Write>(
    writer: &mut VwrWriter<W>,
    world: &Reader<'_>,
    place: Option<&Place>,
    scratch: &mut Scratch<Block, 10>,
    is_chunk: bool,
) -> Result<(), StreamError<W::Error>> {
    let prepared = place.map(|place| prepare(world, place, scratch.parts().0)).transpose()?;
    let stored = prepared.and_then(|(header, is_blank)| (!is_blank).then_some(header));
    match (place, &stored) {
        _ if !is_chunk => writer.write_row(stored.map(|header| header.chunk_len())),
        (Some(place), Some(header)) => writer.write_with(header.chunk_len(), |output| {
            write_chunk(output, world, place, scratch.parts(), header)
        }),
        _ => Ok(()),
    }
}

/// Reads a stored row's cells to the scratch, and leaves in `rest` where its records begin.
#[inline(never)]
fn read_cells<R: Read + Seek>(
    reader: &mut VwrReader<'_, R>,
    row: &VwrRow,
    scratch: &mut Scratch<Block, 10>,
    rest: &mut Option<(Section, Progress)>,
) -> Result<(), StreamError<R::Error>> {
    *rest = reader.read_with(*row, |input, header| {
        let (cells, palette) = scratch.parts();
        for entry in palette.iter_mut().take(header.count) {
            *entry = Block::from_stored(read_value(input, Block::BYTES as u8)?);
        }
        vch1::read_in_pieces(input, header, &mut |first, len, indices| {
            bits::unpack(indices, 0, header.width, bytes::part_mut(cells, first, len), |slot| {
                palette[slot & 0xFF]
            });
        })?;
        Ok((Section::open(input, header.edge, header.section_len)?, input.progress))
    })?;
    Ok(())
}

/// All cells of a chunk.
struct Copied<'a> {
    cells: &'a [Block],
    edge: Edge,
}

impl Rows for Copied<'_> {
    fn read(&self, start: &Pos, run: &mut [u32]) -> u32 {
        let Ok(first) = self.edge.index(*start).must() else { return 0 };
        let cells = bytes::tail(self.cells, first);
        run.iter_mut().zip(cells).for_each(|(stored, cell)| *stored = cell.to_stored());
        u32::MAX >> (32 - run.len())
    }
}

/// The header for a chunk's cells, and whether it is all air and has no records.
#[inline(never)]
fn prepare(world: &Reader<'_>, place: &Place, cells: &[Block]) -> Result<(Header, bool), Error> {
    let edge = world.edge();
    let measured =
        { Survey::NEW }.measure(&Copied { cells, edge }, Crop::whole(edge), Block::BYTES as u8);
    let count = usize::from(measured.values);
    if count > MAX_VALUES {
        return Err(Error::TooManyValues { chunk: Some(place.chunk) });
    }
    let record_bytes = world.records_of(place).whole_len();
    let is_air = count == 1 && cells.first() == Some(&Block::AIR);
    Ok((Header::new(edge, count, vch1::section_len(record_bytes)), is_air && record_bytes == 0))
}

#[inline(always)]
fn write_chunk(
    output: &mut Output<'_>,
    world: &Reader<'_>,
    place: &Place,
    (cells, palette): (&mut [Block], &mut [Block; MAX_VALUES]),
    header: &Header,
) -> Result<(), Halt> {
    write_header(output, header)?;
    write_cells(output, cells, palette, header)?;
    write_records(output, world, place)
}

#[inline(never)]
fn write_header(output: &mut Output<'_>, header: &Header) -> Result<(), Halt> {
    header.write(output)
}

#[inline(never)]
fn write_cells(
    output: &mut Output<'_>,
    cells: &[Block],
    palette: &mut [Block; MAX_VALUES],
    header: &Header,
) -> Result<(), Halt> {
    let edge = header.edge;
    let boxed =
        &Packing::boxed(Crop::whole(edge), Block::BYTES as u8, cells.len(), header.count, false);
    write_indexed(output, &Copied { cells, edge }, boxed, palette)?;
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
