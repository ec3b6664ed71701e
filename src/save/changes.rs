//! One chunk's changes on their own.
//!
//! ```text
//! | preamble | chunk x, y, z as i32 | entry | CRC-32 |
//! ```

use embedded_io::Write;

use super::entry::{self, At, Entry, Tag, Version};
use super::read::check_base;
use super::write::{preamble, write_end};
use crate::bits::bytes;
use crate::buffer::Buffer;
use crate::codec::stream::{Halt, Input, Output, Progress};
use crate::codec::{Cursor, Preamble};
use crate::error::{Error, Field, FormatError, StreamError};
use crate::grid::{Place, Pos};
use crate::world::{Base, Bench, Engine, Reader, Refusal, Scratch, World};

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
    let (place, world) = (&world.place(chunk)?, &world.reader());
    Ok(len_of(&Entry::of(world, place, &world.blocks.slot(place.index), Version::Two), scratch)
        as usize)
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
    let (place, world) = (&world.place(chunk)?, &world.reader());
    Output::run(&mut writer, Progress::CHECKSUMMED, |output| write(output, world, place, scratch))
}

#[inline(never)]
fn write(
    output: &mut Output<'_>,
    world: &Reader<'_>,
    place: &Place,
    bench: &mut dyn Bench,
) -> Result<(), Halt> {
    let slot = &world.blocks.slot(place.index);
    let entry = &Entry::of(world, place, slot, Version::Two);
    let len = len_of(entry, bench);
    preamble(world, Version::Two, len).write(output, MAGIC)?;
    Preamble::write_position(output, place.chunk)?;
    entry.write(output, At::Skipping(0), bench)?;
    write_end(output, len)
}

#[inline(never)]
fn len_of(entry: &Entry<'_>, bench: &mut dyn Bench) -> u32 {
    Output::measure(|output| entry.write(output, At::Skipping(0), bench)) as u32
        + (HEADER_LEN + Preamble::CRC_LEN) as u32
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
    apply(&mut world.engine(), changes, scratch)
}

fn apply(engine: &mut Engine<'_>, changes: &[u8], bench: &mut dyn Bench) -> Result<Pos, Error> {
    let opened = open(engine, changes);
    let opened = opened.as_ref().map_err(|&error| error)?;
    let mut is_exact = false;
    loop {
        let len = measure(opened, engine, bench, is_exact)?;
        let mut reserve =
            |len: usize| engine.with_room(|engine| reserve(engine, &opened.place, len));
        match len.map(&mut reserve) {
            Some(Ok(())) => break,
            Some(Err(refusal)) if is_exact => return Err(refusal.into()),
            _ => is_exact = true,
        }
    }
    install(opened, engine, bench, is_exact)
}

/// Makes sure that a chunk's slot can have `len` bytes.
#[inline(never)]
fn reserve(engine: &mut Engine<'_>, place: &Place, len: usize) -> Result<(), Refusal> {
    Ok(engine.store.reserve(len.saturating_sub(engine.slot_len(place.index)))?)
}

/// Changes whose header is good.
struct Opened<'a> {
    /// The bytes before the checksum.
    body: &'a [u8],
    version: Version,
    place: Place,
}

#[inline(never)]
fn open<'a>(engine: &Engine<'_>, changes: &'a [u8]) -> Result<Opened<'a>, Error> {
    let (preamble, body) = Preamble::open(changes, MAGIC, HEADER_LEN + 1 + Preamble::CRC_LEN)?;
    check_base(&preamble, engine)?;
    let chunk = Preamble::position_at(body, Preamble::LEN);
    let place = engine.window().place(chunk).ok_or(Error::ChunkOutside { chunk })?;
    Ok(Opened { body, version: Version::of(&preamble), place })
}

#[inline(never)]
fn measure(
    &Opened { body, version, ref place }: &Opened<'_>,
    engine: &mut Engine<'_>,
    bench: &mut dyn Bench,
    is_exact: bool,
) -> Result<Option<usize>, Error> {
    let (entry, start) =
        (&mut Cursor::new(bytes::tail(body, HEADER_LEN)), Progress::at(HEADER_LEN as u64));
    Ok(Input::run(entry, start, |input| {
        let (at, tag) = &Tag::read(input, version)?;
        if *at != At::Skipping(0) {
            let found = if let At::Skipping(skipped) = *at { skipped as u64 } else { 0 };
            return Err(input.fail(FormatError::new(Field::Position, found, HEADER_LEN as u64)));
        }
        let len = entry::measure(input, tag, engine, place, bench, is_exact)?;
        if input.offset() != body.len() as u64 {
            return Err(input.fail(FormatError::new(
                Field::Length,
                (body.len() + Preamble::CRC_LEN) as u64,
                8,
            )));
        }
        Ok(len)
    })?)
}

#[inline(never)]
fn install(
    Opened { body, version, place }: &Opened<'_>,
    engine: &mut Engine<'_>,
    bench: &mut dyn Bench,
    on_bench: bool,
) -> Result<Pos, Error> {
    // The entry has been read once, so its slice gives all that is asked of it.
    let mut rest = bytes::tail(body, HEADER_LEN);
    let pull = &mut |buffer: &mut [u8]| {
        let piece = rest.split_off(..buffer.len()).inspect(|piece| bytes::copy(buffer, 0, piece));
        buffer.len() - piece.map_or(0, <[u8]>::len)
    };
    let input = &mut Input::over(pull, Progress::at(HEADER_LEN as u64));
    let installed = read_tag(input, *version, on_bench)
        .and_then(|tag| entry::install(input, &tag, engine, place, bench));
    installed.map_err(|Halt| input.failure())?;
    engine.commit_whole(place);
    Ok(place.chunk)
}

#[inline(never)]
fn read_tag(input: &mut Input<'_>, version: Version, on_bench: bool) -> Result<Tag, Halt> {
    let (_, mut tag) = Tag::read(input, version)?;
    tag.needs_bench |= on_bench;
    Ok(tag)
}
