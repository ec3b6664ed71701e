//! Reading a whole save.

use embedded_io::Read;

use super::chunks::Chunks;
use super::delta::{At, Origin, Tag, Version};
use super::{EMPTY_LEN, MAGIC};
use crate::bits::bytes;
use crate::buffer::Buffer;
use crate::codec::Preamble;
use crate::codec::stream::{Halt, Input, Progress};
use crate::error::{Error, Field, FormatError, StreamError};
use crate::grid::{self, Edge, Region};
use crate::world::{Base, Scratch, Window, World};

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
    Input::run(&mut reader, Progress::CHECKSUMMED, |input| summary(input, None))
}

/// Reads the game's own state to the start of `buffer`, without a world, and verifies the checksum.
///
/// # Errors
/// The stream's error, [`Error::Format`] or [`Error::SliceTooShort`].
pub fn read_state<R: Read>(
    mut reader: R,
    buffer: &mut [u8],
) -> Result<&[u8], StreamError<R::Error>> {
    let info =
        Input::run(&mut reader, Progress::CHECKSUMMED, |input| summary(input, Some(buffer)))?;
    Ok(bytes::part(buffer, 0, info.state_len))
}

/// Reads a save without a world. The game's state goes to the start of `room`, if that is given.
pub(super) fn summary(input: &mut Input<'_>, mut room: Option<&mut [u8]>) -> Result<Info, Halt> {
    read_checked(input, &mut |input, _, &Info { state_len: needed, .. }| match room
        .as_mut()
        .map(|room| room.get_mut(..needed))
    {
        Some(Some(state)) => input.fill(state),
        Some(None) => Err(input.fail(Error::SliceTooShort { needed })),
        None => Ok(()),
    })
}

/// Replaces the world's changes with those of a save. The window stays where it is, and chunks outside
/// it are [kept](World::travel). Nothing is then unsaved. A save always loads into a buffer
/// that held the world it was made from.
///
/// # Errors
/// The stream's error, [`Error::Format`], [`Error::WrongBase`] or [`Error::Full`]. Each leaves
/// the world as its base.
pub fn load<A: Base<EDGE>, B: Buffer, const EDGE: usize, R: Read>(
    world: &mut World<A, B, EDGE>,
    mut reader: R,
    scratch: &mut Scratch<A::Voxel, EDGE>,
) -> Result<(), StreamError<R::Error>> {
    let chunks = &mut Chunks::of(world, scratch);
    Input::run(&mut reader, Progress::CHECKSUMMED, |input| chunks.load_whole(input))
}

impl Chunks<'_> {
    /// Reads a whole save from an input that keeps its checksum.
    pub(super) fn load_whole(&mut self, input: &mut Input<'_>) -> Result<(), Halt> {
        let min = self.window().min;
        self.clear_at(min).map_err(|error| input.fail(error))?;
        self.link().note_reset();
        let loaded = read_checked(input, &mut |input, preamble, info| {
            self.read_deltas(input, preamble, info)
        });
        match loaded {
            Ok(_) => self.link().is_from_save = true,
            Err(Halt) => {
                self.link().note_failed_load();
                self.clear_at(min).map_err(|error| input.fail(error))?;
            }
        }
        loaded.map(drop)
    }

    pub(super) fn check_base(&self, preamble: &Preamble) -> Result<(), Error> {
        let format = self.store.state.format;
        preamble.check_sizes(format.value_len, format.edge)?;
        let saved = preamble.identity;
        let current = self.identity;
        if saved == current { Ok(()) } else { Err(Error::WrongBase { saved, current }) }
    }

    fn read_deltas(
        &mut self,
        input: &mut Input<'_>,
        preamble: &Preamble,
        info: &Info,
    ) -> Result<(), Halt> {
        self.check_base(preamble).map_err(|error| input.fail(error))?;
        input.skip(info.state_len)?;
        // A window of more than 2²⁴ chunks has no numbers for them.
        let numbered = grid::Window::new(self.store.state.format.edge, info.window).ok();
        let mut next = 0;
        while input.offset() < input.limit {
            let offset = input.offset();
            let (at, tag) = Tag::read(input, Version::of(preamble))?;
            let (chunk, found) = match at {
                At::Chunk(chunk) => (Some(chunk).filter(|&chunk| self.is_in_range(chunk)), 0),
                At::Skipping(skipped) => {
                    let number = next + skipped;
                    next = number + 1;
                    (numbered.and_then(|window| window.chunk_at(number)), number)
                }
            };
            let chunk = chunk.ok_or_else(|| {
                input.fail(FormatError::new(Field::Position, found as u64, offset))
            })?;
            self.install(input, &tag, chunk, Origin::WholeSave)?;
        }
        Ok(())
    }
}

/// Runs `body` after the header, then reads on to the checksum. Damage can look like any other
/// fault, so a wrong checksum is reported in its place.
fn read_checked(input: &mut Input<'_>, body: Body<'_>) -> Result<Info, Halt> {
    let preamble = &Preamble::read(input, MAGIC, EMPTY_LEN)?;
    let outcome =
        read_header(input, preamble).and_then(|info| body(input, preamble, &info).map(|()| info));
    check_end(input).and(outcome)
}

type Body<'a> = &'a mut dyn FnMut(&mut Input<'_>, &Preamble, &Info) -> Result<(), Halt>;

fn check_end(input: &mut Input<'_>) -> Result<(), Halt> {
    let end = core::mem::replace(&mut input.limit, u64::MAX);
    input.skip((end - input.offset()) as usize)?;
    let computed = input.progress.checksum();
    let stored = u32::from_le_bytes(input.array()?);
    if computed == stored { Ok(()) } else { Err(input.reject(Field::Checksum, stored, 4)) }
}

fn read_header(input: &mut Input<'_>, preamble: &Preamble) -> Result<Info, Halt> {
    input.limit = u64::from(preamble.len) - Preamble::CRC_LEN as u64;
    let window = input.array::<{ Preamble::WINDOW_LEN }>()?;
    let state_len = u32::from_le_bytes(input.array()?);
    let &Preamble { cell_bytes, edge, .. } = preamble;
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
        window: Preamble::parse_window_with(&window, |chunks| Window::new(edge, chunks).ok())
            .map_err(|error| input.fail(error))?
            .chunks,
        edge: edge.len(),
        cell_bytes: cell_bytes.into(),
        state_len: state_len as usize,
    })
}
