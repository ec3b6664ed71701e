//! Writing a whole save: a pass to measure it, then a pass to write it.

use embedded_io::Write;

use super::delta::{self, At, Version};
use super::{EMPTY_LEN, MAGIC};
use crate::buffer::Buffer;
use crate::codec::Preamble;
use crate::codec::stream::{Halt, Output, Progress};
use crate::error::{Argument, Error, StreamError};
use crate::grid::{self, Region};
use crate::world::{Base, Delta, Deltas, Scratch, World};

/// Changed chunks are numbered, which takes a walk over the box around them, if that box has no more
/// chunks than this for each. Otherwise each delta gives its position.
const WALKED_FOR_EACH: u64 = 512;

/// Exactly how many bytes [`write`](fn@write) writes with this much of the game's own state.
///
/// # Errors
/// [`Error::Invalid`] at 4 GiB, or [`Error::Evicted`] if a chunk is only in a journal.
pub fn len<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
    world: &World<A, B, EDGE>,
    state_len: usize,
    scratch: &mut Scratch<A::Voxel, EDGE>,
) -> Result<usize, Error> {
    let _ = scratch;
    Ok(total_len(&world.deltas(), state_len)? as usize)
}

/// Writes what differs from the world's base, in the window and kept outside it, with the game's own
/// `state`.
///
/// It neither flushes nor clears the unsaved marks: call [`World::mark_saved`] once the bytes are
/// safe. A [`Journal`](super::Journal) does all of that.
///
/// # Errors
/// The stream's error, [`Error::WriteZero`] or an error of [`len`].
pub fn write<A: Base<EDGE>, B: Buffer, const EDGE: usize, W: Write>(
    world: &World<A, B, EDGE>,
    state: &[u8],
    mut writer: W,
    scratch: &mut Scratch<A::Voxel, EDGE>,
) -> Result<(), StreamError<W::Error>> {
    let len = len(world, state.len(), scratch)? as u32;
    let identity = world.base().identity();
    let world = &world.deltas();
    Output::run(&mut writer, Progress::CHECKSUMMED, |output| {
        preamble(world, identity, len).write(output, MAGIC)?;
        Preamble::write_window(output, world.state.window.chunks)?;
        output.put(&(state.len() as u32).to_le_bytes())?;
        output.put(state)?;
        write_deltas(output, world)?;
        Preamble::write_checksum(output)
    })
}

pub(super) fn preamble(world: &Deltas<'_>, identity: u32, len: u32) -> Preamble {
    let format = world.state.format;
    Preamble {
        version: Version::Two as u8,
        cell_bytes: format.value_len,
        edge: format.edge.len() as u8,
        len,
        identity,
    }
}

fn total_len(world: &Deltas<'_>, state_len: usize) -> Result<u32, Error> {
    world.state.journal.check_present(&Region::ALL)?;
    let deltas_len = Output::measure(|output| write_deltas(output, world));
    let len = (state_len as u64).saturating_add(deltas_len + EMPTY_LEN as u64);
    Ok(u32::try_from(len).map_err(|_| Argument::FileSize)?)
}

fn write_deltas(output: &mut Output<'_>, world: &Deltas<'_>) -> Result<(), Halt> {
    let changed = || world.all().filter(|delta| !delta.is_empty());
    let write = |output: &mut Output<'_>, at, delta: &Delta<'_>| {
        delta::write(output, at, &(delta.patch(), delta.records()))
    };
    let window = world.state.window.chunks;
    let mut numbered = Region::EMPTY;
    let mut count = 0;
    for chunk in changed().map(|delta| delta.chunk()).filter(|&chunk| window.contains(chunk)) {
        numbered = numbered.union(Region::at(chunk));
        count += 1;
    }
    // Only a window of up to 2²⁴ chunks has numbers for them.
    match grid::Window::new(world.state.format.edge, window) {
        Ok(window) if numbered.volume() <= WALKED_FOR_EACH * count => {
            let mut next = 0;
            for chunk in numbered {
                if let Some(delta) = &world.find(chunk).filter(|delta| !delta.is_empty())
                    && let Some(number) = window.index_of(chunk)
                {
                    write(output, At::Skipping(number - next), delta)?;
                    next = number + 1;
                }
            }
        }
        _ => numbered = Region::EMPTY,
    }
    for delta in changed().filter(|delta| !numbered.contains(delta.chunk())) {
        write(output, At::Chunk(delta.chunk()), &delta)?;
    }
    Ok(())
}
