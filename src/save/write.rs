//! Writing a whole save: a pass to measure it, then a pass to write it.

use embedded_io::Write;

use super::encode::Changes;
use super::{EMPTY_LEN, MAGIC};
use crate::buffer::Buffer;
use crate::codec::Preamble;
use crate::codec::stream::{Halt, Output, Progress};
use crate::error::{Argument, Error, StreamError};
use crate::voxel::Voxel;
use crate::world::{Base, Reader, Scratch, Workbench, World};

/// Exactly how many bytes [`write`](fn@write) writes with this much of the game's own state.
///
/// # Errors
/// [`Error::Invalid`] at 4 GiB.
pub fn len<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
    world: &World<A, B, EDGE>,
    state_len: usize,
    scratch: &mut Scratch<A::Voxel, EDGE>,
) -> Result<usize, Error> {
    let entries_len = { Pass::START }.measure(&world.reader(), &mut scratch.erased(), usize::MAX);
    Ok(total_len(state_len, entries_len)? as usize)
}

/// Writes what differs from the world's base, with the game's own `state`.
///
/// It neither flushes nor clears the unsaved marks: call [`World::mark_saved`] once the bytes are
/// safe. [`Saving`](super::Saving) does all of that.
///
/// # Errors
/// The stream's error, [`Error::WriteZero`], or [`Error::Invalid`] at 4 GiB or over an impure base.
pub fn write<A: Base<EDGE>, B: Buffer, const EDGE: usize, W: Write>(
    world: &World<A, B, EDGE>,
    state: &[u8],
    mut writer: W,
    scratch: &mut Scratch<A::Voxel, EDGE>,
) -> Result<(), StreamError<W::Error>> {
    let len = len(world, state.len(), scratch)? as u32;
    let (world, mut bench) = (world.reader(), scratch.erased());
    Output::run(&mut writer, Progress::CHECKSUMMED, |output| {
        write_header(output, &world, len, state.len())?;
        output.put(state)?;
        { Pass::START }.write(output, &world, &mut bench, usize::MAX)?;
        write_end(output, len)
    })
}

pub(super) fn total_len(state_len: usize, entries_len: u64) -> Result<u32, Argument> {
    let len = (state_len as u64).saturating_add(entries_len + EMPTY_LEN as u64);
    u32::try_from(len).map_err(|_| Argument::FileSize)
}

#[inline(never)]
pub(super) fn write_header<V: Voxel>(
    output: &mut Output<'_>,
    world: &Reader<'_, V>,
    len: u32,
    state_len: usize,
) -> Result<(), Halt> {
    Preamble::new::<V>(world.window.edge, len, world.base.identity()).write(output, MAGIC)?;
    Preamble::write_window(output, world.window.chunks())?;
    output.put(&(state_len as u32).to_le_bytes())
}

/// The length can be off only if the base is impure. Such a save would not load, so it must not
/// pass for a good one.
#[inline(never)]
pub(super) fn write_end(output: &mut Output<'_>, len: u32) -> Result<(), Halt> {
    if output.progress.offset + Preamble::CRC_LEN as u64 != u64::from(len) {
        return Err(output.fail(Argument::ImpureBase));
    }
    Preamble::write_checksum(output)
}

/// How far a walk over the chunks has got.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pass {
    pub(super) next: usize,
    /// The index after that of the last entry.
    after_entry: usize,
}

impl Pass {
    pub(super) const START: Self = Self { next: 0, after_entry: 0 };

    /// Writes the entries among the next `chunks` chunks that may differ from the base.
    #[inline(never)]
    pub(super) fn write<V: Voxel>(
        &mut self,
        output: &mut Output<'_>,
        world: &Reader<'_, V>,
        bench: &mut Workbench<'_, V>,
        mut chunks: usize,
    ) -> Result<(), Halt> {
        while self.next < world.window.len() && chunks != 0 {
            if world.may_differ(self.next)
                && let Some(place) = &world.window.place_at(self.next)
            {
                chunks -= 1;
                if let Some(changes) = &Changes::of(world, place, bench) {
                    changes.write(output, self.next - self.after_entry, world, place, bench)?;
                    self.after_entry = self.next + 1;
                }
            }
            self.next += 1;
        }
        Ok(())
    }

    /// The bytes that [`Self::write`] would write.
    pub(super) fn measure<V: Voxel>(
        &mut self,
        world: &Reader<'_, V>,
        bench: &mut Workbench<'_, V>,
        chunks: usize,
    ) -> u64 {
        Output::measure(|output| self.write(output, world, bench, chunks))
    }
}
