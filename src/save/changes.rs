//! One chunk's changes on their own.
//!
//! ```text
//! | preamble | chunk x, y, z as i32 | entry | CRC-32 |
//! ```

use embedded_io::Write;

use super::decode;
use super::encode::Changes;
use super::entry::Tag;
use super::read::check_base;
use super::write::write_end;
use crate::bits::bytes;
use crate::buffer::Buffer;
use crate::codec::stream::{Halt, Input, Output, Progress};
use crate::codec::{Cursor, Preamble};
use crate::error::{Error, Field, FormatError, StreamError};
use crate::grid::{Place, Pos};
use crate::voxel::Voxel;
use crate::world::{Base, Editor, Reader, Scratch, Workbench, World};

const MAGIC: [u8; 4] = *b"PVXC";
const HEADER_LEN: usize = Preamble::LEN + 12;

/// Exactly how many bytes [`write_changes`] writes.
///
/// # Errors
/// [`Error::OutOfBounds`].
pub fn changes_len<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
    world: &World<A, B, EDGE>,
    chunk: Pos,
    scratch: &mut Scratch<A::Voxel, EDGE>,
) -> Result<usize, Error> {
    Ok(prepare(&world.reader(), &world.place(chunk)?, &mut scratch.erased()).1 as usize)
}

/// Writes what differs from the base in one chunk, with its coordinates and a checksum. See
/// [`World::move_window`] for an example.
///
/// # Errors
/// The stream's error, [`Error::WriteZero`] or [`Error::OutOfBounds`].
pub fn write_changes<A: Base<EDGE>, B: Buffer, const EDGE: usize, W: Write>(
    world: &World<A, B, EDGE>,
    chunk: Pos,
    mut writer: W,
    scratch: &mut Scratch<A::Voxel, EDGE>,
) -> Result<(), StreamError<W::Error>> {
    let (place, world, mut bench) = (world.place(chunk)?, world.reader(), scratch.erased());
    let (changes, len) = prepare(&world, &place, &mut bench);
    Output::run(&mut writer, Progress::CHECKSUMMED, |output| {
        Preamble::new::<A::Voxel>(bench.edge, len, world.base.identity()).write(output, MAGIC)?;
        Preamble::write_position(output, chunk)?;
        changes.write(output, 0, &world, &place, &bench)?;
        write_end(output, len)
    })
}

#[inline(always)]
fn prepare<V: Voxel>(
    world: &Reader<'_, V>,
    place: &Place,
    bench: &mut Workbench<'_, V>,
) -> (Changes, u32) {
    let changes = Changes::of(world, place, bench).unwrap_or(Changes::NONE);
    let entry_len = Output::measure(|output| changes.write(output, 0, world, place, bench));
    (changes, entry_len as u32 + (HEADER_LEN + Preamble::CRC_LEN) as u32)
}

/// Makes a chunk its base plus the changes from [`write_changes`], and returns its coordinates. It
/// counts as an edit. Bytes after the changes are ignored.
///
/// It takes a slice, so that the checksum is verified before anything changes.
///
/// # Errors
/// [`Error::Format`], [`Error::WrongBase`], [`Error::ChunkOutside`] or [`Error::Full`].
pub fn apply_changes<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
    world: &mut World<A, B, EDGE>,
    changes: &[u8],
    scratch: &mut Scratch<A::Voxel, EDGE>,
) -> Result<Pos, Error> {
    apply(&mut world.editor(), changes, &mut scratch.erased())
}

fn apply<V: Voxel>(
    editor: &mut Editor<'_, V>,
    changes: &[u8],
    bench: &mut Workbench<'_, V>,
) -> Result<Pos, Error> {
    let opened = open(editor, changes);
    let (body, place) = opened.as_ref().map_err(|&error| error)?;
    let records = check_entry(body, editor, place, bench)?;
    if let Some((_, len @ 1..)) = records {
        editor.reserve_chunk(place, bench, len)?;
    }
    // A list whose records are all gone from the base is an empty one, and takes no slot of its own.
    match records {
        Some((at, 1..)) => {
            parse(body, at, |input| decode::put_chunk(input, true, editor, place, bench))?
        }
        _ => editor.put_cells(place, bench, records.is_none())?,
    }
    editor.touch(place, &place.cells);
    Ok(place.chunk)
}

/// Checks the header, and returns the bytes before the checksum and the chunk that they are for.
#[inline(never)]
fn open<'a, V: Voxel>(
    editor: &Editor<'_, V>,
    changes: &'a [u8],
) -> Result<(&'a [u8], Place), Error> {
    let (preamble, body) = Preamble::open(changes, MAGIC, HEADER_LEN + 1 + Preamble::CRC_LEN)?;
    check_base(&preamble, editor)?;
    let chunk = Preamble::position_at(body, Preamble::LEN);
    Ok((body, editor.window().place(chunk).ok_or(Error::ChunkOutside { chunk })?))
}

fn parse<T>(
    body: &[u8],
    at: usize,
    read: impl FnOnce(&mut Input<'_>) -> Result<T, Halt>,
) -> Result<T, Error> {
    Ok(Input::run(&mut Cursor::new(bytes::tail(body, at)), Progress::at(at as u64), read)?)
}

/// Leaves the entry's cells on the bench and checks its records, if it has any. Returns where they
/// start and the bytes that they will take.
#[inline(never)]
fn check_entry<V: Voxel>(
    body: &[u8],
    editor: &Editor<'_, V>,
    place: &Place,
    bench: &mut Workbench<'_, V>,
) -> Result<Option<(usize, usize)>, Error> {
    parse(body, HEADER_LEN, |input| {
        let tag = Tag::read(input)?;
        if tag.skipped != 0 {
            return Err(input.fail(FormatError::new(
                Field::Position,
                tag.skipped as u64,
                HEADER_LEN as u64,
            )));
        }
        decode::read_cells(input, tag.form, editor, place, bench)?;
        let records = if tag.has_records {
            Some((input.offset() as usize, decode::measure_records(input, editor, place)?))
        } else {
            None
        };
        if input.offset() != body.len() as u64 {
            return Err(input.fail(FormatError::new(
                Field::Length,
                (body.len() + Preamble::CRC_LEN) as u64,
                8,
            )));
        }
        Ok(records)
    })
}
