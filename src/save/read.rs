//! Reading a whole save.

use embedded_io::Read;

use super::entry::{self, At, Tag, Version};
use super::{EMPTY_LEN, MAGIC};
use crate::bits::bytes;
use crate::buffer::Buffer;
use crate::codec::Preamble;
use crate::codec::stream::{Halt, Input, Progress};
use crate::error::{Error, Field, FormatError, StreamError};
use crate::grid::{Edge, Place, Region, Window};
use crate::world::{ANNEX, Base, Bench, Engine, Kept, Scratch, World};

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
    Input::run(&mut reader, Progress::CHECKSUMMED, |input| read_checked(input, |_, info| Ok(*info)))
}

/// Reads the game's own state to the start of `buffer`, without a world, and verifies the checksum.
///
/// # Errors
/// The stream's error, [`Error::Format`] or [`Error::SliceTooShort`].
pub fn read_state<R: Read>(
    mut reader: R,
    buffer: &mut [u8],
) -> Result<&[u8], StreamError<R::Error>> {
    let len = Input::run(&mut reader, Progress::CHECKSUMMED, |input| {
        read_checked(input, |input, info| {
            let needed = info.state_len;
            let state = buffer
                .get_mut(..needed)
                .ok_or_else(|| input.fail(Error::SliceTooShort { needed }))?;
            input.fill(state).map(|()| needed)
        })
    })?;
    Ok(bytes::part(buffer, 0, len))
}

/// Replaces the world's changes with those of a save. The window stays where it is, and chunks outside
/// it are [kept](World::travel). Nothing is then unsaved. With the same window, a save always loads into
/// a buffer that held the world it was made from.
///
/// # Errors
/// The stream's error, [`Error::Format`], [`Error::WrongBase`] or [`Error::Full`]. Each leaves
/// the world as its base.
pub fn load<A: Base<EDGE>, B: Buffer, const EDGE: usize, R: Read>(
    world: &mut World<A, B, EDGE>,
    mut reader: R,
    scratch: &mut Scratch<A::Voxel, EDGE>,
) -> Result<(), StreamError<R::Error>> {
    let engine = &mut world.engine();
    Input::run(&mut reader, Progress::CHECKSUMMED, |input| load_erased(input, engine, scratch))
}

#[inline(never)]
pub(super) fn load_erased(
    input: &mut Input<'_>,
    engine: &mut Engine<'_>,
    bench: &mut dyn Bench,
) -> Result<(), Halt> {
    engine.clear();
    let mut loaded = read_entries(input, engine, bench);
    // Without a good preamble, the file has no known end.
    if input.limit != u64::MAX {
        loaded = check_end(input).and(loaded);
    }
    loaded.inspect_err(|_| engine.clear())
}

/// Runs `body` after the header, then reads on to the checksum. Damage can look like any other
/// fault, so a wrong checksum is reported in its place.
#[inline(always)]
fn read_checked<T>(
    input: &mut Input<'_>,
    body: impl FnOnce(&mut Input<'_>, &Info) -> Result<T, Halt>,
) -> Result<T, Halt> {
    let preamble = Preamble::read(input, MAGIC, EMPTY_LEN)?;
    let outcome = read_header(input, &preamble).and_then(|info| body(input, &info));
    check_end(input).and(outcome)
}

#[inline(never)]
fn check_end(input: &mut Input<'_>) -> Result<(), Halt> {
    let end = core::mem::replace(&mut input.limit, u64::MAX);
    input.skip((end - input.offset()) as usize)?;
    let (computed, stored) = (input.progress.checksum(), u32::from_le_bytes(input.array()?));
    if computed == stored { Ok(()) } else { Err(input.reject(Field::Checksum, stored, 4)) }
}

#[inline(never)]
fn read_header(input: &mut Input<'_>, preamble: &Preamble) -> Result<Info, Halt> {
    input.limit = u64::from(preamble.len) - Preamble::CRC_LEN as u64;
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

#[inline(never)]
pub(super) fn check_base(preamble: &Preamble, engine: &Engine<'_>) -> Result<(), Error> {
    preamble.check_sizes(engine.state().value_len(), engine.window().edge)?;
    let (saved, current) = (preamble.identity, engine.base.identity());
    if saved == current { Ok(()) } else { Err(Error::WrongBase { saved, current }) }
}

#[inline(always)]
fn read_entries(
    input: &mut Input<'_>,
    engine: &mut Engine<'_>,
    bench: &mut dyn Bench,
) -> Result<(), Halt> {
    let Ok(entries) = &mut Entries::open(input, engine) else { return Err(Halt) };
    while input.offset() < input.limit {
        let Ok((tag, place)) = &entries.next(input, engine) else { return Err(Halt) };
        entry::install(input, tag, engine, place, bench)?;
        if place.index == ANNEX {
            put_away(input, engine, place)?;
        }
    }
    Ok(())
}

#[inline(never)]
fn put_away(input: &mut Input<'_>, engine: &mut Engine<'_>, place: &Place) -> Result<(), Halt> {
    engine.put_away(&mut Kept::new(place.chunk)).map_err(|refusal| entry::refuse(input, refusal))
}

/// What it takes to tell which chunk each of a save's entries is for.
struct Entries {
    version: Version,
    /// The window that it was saved with, and whether the world has another.
    window: Region,
    has_moved: bool,
    /// The index there after that of the last entry.
    next: usize,
}

impl Entries {
    /// Reads on to the first entry.
    #[inline(never)]
    fn open(input: &mut Input<'_>, engine: &Engine<'_>) -> Result<Self, Halt> {
        let preamble = &Preamble::read(input, MAGIC, EMPTY_LEN)?;
        let Info { window, state_len, .. } = read_header(input, preamble)?;
        check_base(preamble, engine).map_err(|error| input.fail(error))?;
        input.skip(state_len)?;
        let has_moved = window != engine.window().chunks();
        Ok(Self { version: Version::of(preamble), window, has_moved, next: 0 })
    }

    #[inline(never)]
    fn next(&mut self, input: &mut Input<'_>, engine: &Engine<'_>) -> Result<(Tag, Place), Halt> {
        let (offset, (at, tag)) = (input.offset(), Tag::read(input, self.version)?);
        let (place, found) = match &at {
            At::Chunk(chunk) => (engine.place_for(chunk), 0),
            At::Skipping(skipped) => {
                let index = self.next + skipped;
                self.next = index + 1;
                (self.place_at(index, engine), index)
            }
        };
        let misplaced = || input.fail(FormatError::new(Field::Position, found as u64, offset));
        Ok((tag, place.ok_or_else(misplaced)?))
    }

    #[inline(never)]
    fn place_at(&self, index: usize, engine: &Engine<'_>) -> Option<Place> {
        if !self.has_moved {
            return engine.window().place_at(index);
        }
        let saved = Window::new(engine.window().edge, self.window).ok()?;
        engine.place_for(&saved.place_at(index)?.chunk)
    }
}
