//! Reading a whole save.

use embedded_io::Read;

use super::decode::{self, Listed};
use super::entry::{Tag, read_varint};
use super::{EMPTY_LEN, MAGIC};
use crate::bits::bytes;
use crate::buffer::Buffer;
use crate::codec::stream::{Halt, Input, Progress};
use crate::error::{Error, Field, FormatError, StreamError};
use crate::grid::{Edge, Region};
use crate::voxel::Voxel;
use crate::world::{
    Base, Editor, Place, Preamble, Scratch, Window, Workbench, World, visit_base_records,
};

/// What a save says about itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Info {
    /// Its size in bytes.
    pub len: usize,
    /// The [identity](Base::identity) of the base that it was made over.
    pub identity: u32,
    /// The world's window at the time, in chunks. A game with a moving window restores it first.
    pub window: Region,
    /// The world's edge.
    pub edge: usize,
    /// 2 for blocks, 4 for packed voxels.
    pub cell_bytes: usize,
    /// The bytes of the game's own state.
    pub state_len: usize,
}

/// Reads a save to its end and verifies its checksum, without a world.
///
/// # Errors
/// The stream's error, or [`Error::Format`].
pub fn inspect<R: Read>(mut reader: R) -> Result<Info, StreamError<R::Error>> {
    Input::run(&mut reader, Progress::CHECKSUMMED, |input| {
        read_checked(input, &mut |_, _, _| Ok(()))
    })
}

/// Reads the game's own state to the start of `buffer`, without a world, and verifies the checksum.
///
/// # Errors
/// The stream's error, [`Error::Format`] or [`Error::SliceTooShort`].
pub fn read_state<R: Read>(
    mut reader: R,
    buffer: &mut [u8],
) -> Result<&[u8], StreamError<R::Error>> {
    let info = Input::run(&mut reader, Progress::CHECKSUMMED, |input| {
        read_checked(input, &mut |input, _, info| {
            let needed = info.state_len;
            let state = buffer
                .get_mut(..needed)
                .ok_or_else(|| input.fail(Error::SliceTooShort { needed }))?;
            input.fill(state)
        })
    })?;
    Ok(bytes::part(buffer, 0, info.state_len))
}

/// Replaces the world's changes with those of a save. The window stays where it is, and nothing is
/// then unsaved. A save always loads into a buffer that held the world it was made from.
///
/// # Errors
/// The stream's error, [`Error::Format`], [`Error::WrongBase`], [`Error::ChunkOutside`] or
/// [`Error::Full`]. Each leaves the world as its base.
pub fn load<A: Base<EDGE>, B: Buffer, const EDGE: usize, R: Read>(
    world: &mut World<A, B, EDGE>,
    mut reader: R,
    scratch: &mut Scratch<A::Voxel, EDGE>,
) -> Result<Info, StreamError<R::Error>> {
    let (mut editor, mut bench) = (world.editor(), scratch.erased());
    editor.clear();
    Input::run(&mut reader, Progress::CHECKSUMMED, |input| {
        let loaded = read_checked(input, &mut |input, preamble, info| {
            read_entries(input, preamble, info, &mut editor, &mut bench)
        });
        loaded.inspect_err(|_| editor.clear())
    })
}

type Body<'a> = &'a mut dyn FnMut(&mut Input<'_>, &Preamble, &Info) -> Result<(), Halt>;

/// Runs `body` after the header, then reads on to the checksum. Damage can look like any other
/// fault, so a wrong checksum is reported in its place.
#[inline(never)]
fn read_checked(input: &mut Input<'_>, body: Body<'_>) -> Result<Info, Halt> {
    let preamble = Preamble::read(input, MAGIC, EMPTY_LEN)?;
    let end = u64::from(preamble.len) - Preamble::CRC_LEN as u64;
    input.limit = end;
    let outcome =
        read_header(input, &preamble).and_then(|info| body(input, &preamble, &info).map(|()| info));
    input.limit = u64::MAX;
    input.skip((end - input.offset()) as usize)?;
    let (computed, stored) = (input.progress.checksum(), u32::from_le_bytes(input.array()?));
    if computed == stored { outcome } else { Err(input.reject(Field::Checksum, stored, 4)) }
}

#[inline(never)]
fn read_header(input: &mut Input<'_>, preamble: &Preamble) -> Result<Info, Halt> {
    let window = input.array::<{ Preamble::WINDOW_LEN }>()?;
    let state_len = u32::from_le_bytes(input.array()?);
    let (cell_bytes, edge) = (preamble.cell_bytes, preamble.edge);
    if state_len > preamble.len - EMPTY_LEN as u32 {
        return Err(input.reject(Field::Length, state_len, 4));
    } else if cell_bytes != 2 && cell_bytes != 4 {
        return Err(input.fail(FormatError::new(Field::CellType, cell_bytes.into(), 5)));
    }
    let edge = Edge::checked(edge)
        .ok_or_else(|| input.fail(FormatError::new(Field::Edge, edge.into(), 6)))?;
    Ok(Info {
        len: preamble.len as usize,
        identity: preamble.identity,
        window: Preamble::parse_window(&window, edge).map_err(|error| input.fail(error))?.chunks(),
        edge: edge.len(),
        cell_bytes: cell_bytes.into(),
        state_len: state_len as usize,
    })
}

pub(super) fn check_base<V: Voxel>(
    preamble: &Preamble,
    editor: &Editor<'_, V>,
) -> Result<(), Error> {
    preamble.check::<V>(editor.window().edge)?;
    let (saved, current) = (preamble.identity, editor.base.identity());
    if saved == current { Ok(()) } else { Err(Error::WrongBase { saved, current }) }
}

fn read_entries<V: Voxel>(
    input: &mut Input<'_>,
    preamble: &Preamble,
    info: &Info,
    editor: &mut Editor<'_, V>,
    bench: &mut Workbench<'_, V>,
) -> Result<(), Halt> {
    check_base(preamble, editor).map_err(|error| input.fail(error))?;
    input.skip(info.state_len)?;
    let mut next = 0;
    while input.offset() < input.limit {
        let (tag, place) = read_tag(input, info, editor.window(), &mut next)?;
        bench.take_base(&editor.reader(), &place);
        decode::read_cells(input, tag.form, bench)?;
        let base = editor.base;
        match if tag.has_records { Some(read_varint(input)?) } else { None } {
            None => editor
                .put_cells(&place, bench, &|visit| visit_base_records(base, &place, visit))
                .map_err(|full| input.fail(full))?,
            Some(0) => editor.put_cells(&place, bench, &|_| ()).map_err(|full| input.fail(full))?,
            Some(count) => {
                editor.open_chunk(&place, bench).map_err(|full| input.fail(full))?;
                read_records(input, count, editor, &place)?;
            }
        }
    }
    Ok(())
}

#[inline(never)]
fn read_tag(
    input: &mut Input<'_>,
    info: &Info,
    window: &Window,
    next: &mut usize,
) -> Result<(Tag, Place), Halt> {
    let (offset, tag) = (input.offset(), Tag::read(input)?);
    let index = *next + tag.skipped;
    let saved = Window::new(window.edge, info.window).ok().and_then(|saved| saved.place_at(index));
    let chunk = saved
        .ok_or_else(|| input.fail(FormatError::new(Field::Position, index as u64, offset)))?
        .chunk;
    *next = index + 1;
    Ok((tag, window.place(chunk).ok_or_else(|| input.fail(Error::ChunkOutside { chunk }))?))
}

#[inline(never)]
fn read_records<V: Voxel>(
    input: &mut Input<'_>,
    count: usize,
    editor: &mut Editor<'_, V>,
    place: &Place,
) -> Result<(), Halt> {
    for _ in 0..count {
        match decode::read_record(input, editor.base, editor.window().edge, place)? {
            Listed::Own(head) => {
                let payload =
                    editor.append_record(place.index, head).map_err(|full| input.fail(full))?;
                input.fill(payload)?;
            }
            Listed::InBase(head, payload) => {
                bytes::copy(
                    editor.append_record(place.index, head).map_err(|full| input.fail(full))?,
                    0,
                    payload,
                );
            }
            Listed::Gone => {}
        }
    }
    editor.close_chunk(place);
    Ok(())
}
