//! Writing a whole save: a pass to measure it, then a pass to write it.

use embedded_io::Write;

use super::entry::{self, At, Entry, Version};
use super::{EMPTY_LEN, MAGIC};
use crate::buffer::Buffer;
use crate::codec::Preamble;
use crate::codec::stream::{Halt, Output, Progress};
use crate::error::{Argument, Error, Invariant, StreamError};
use crate::grid::Place;
use crate::world::{ANNEX, Base, Bench, KeptAs, Reader, Scratch, Slot, World};

/// Exactly how many bytes [`write`](fn@write) writes with this much of the game's own state.
///
/// # Errors
/// [`Error::Invalid`] at 4 GiB, or [`Error::Evicted`] if a chunk is only in a journal.
pub fn len<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
    world: &World<A, B, EDGE>,
    state_len: usize,
    scratch: &mut Scratch<A::Voxel, EDGE>,
) -> Result<usize, Error> {
    let entries_len = Pass::start(Version::Two).measure(&world.reader(), scratch, usize::MAX)?;
    Ok(total_len(state_len, entries_len)? as usize)
}

/// Writes what differs from the world's base, in the window and kept outside it, with the game's own
/// `state`.
///
/// It neither flushes nor clears the unsaved marks: call [`World::mark_saved`] once the bytes are
/// safe. [`Saving`](super::Saving) does all of that.
///
/// # Errors
/// The stream's error, [`Error::WriteZero`], an error of [`len`], or [`Error::Invalid`] over an impure
/// base.
pub fn write<A: Base<EDGE>, B: Buffer, const EDGE: usize, W: Write>(
    world: &World<A, B, EDGE>,
    state: &[u8],
    mut writer: W,
    scratch: &mut Scratch<A::Voxel, EDGE>,
) -> Result<(), StreamError<W::Error>> {
    let len = len(world, state.len(), scratch)? as u32;
    let world = &world.reader();
    Output::run(&mut writer, Progress::CHECKSUMMED, |output| {
        write_header(output, world, Version::Two, len, state.len())?;
        output.put(state)?;
        Pass::start(Version::Two).write(output, world, scratch, usize::MAX)?;
        write_end(output, len)
    })
}

pub(super) fn preamble(world: &Reader<'_>, version: Version, len: u32) -> Preamble {
    let (cell_bytes, edge) = (world.blocks.state.value_len(), world.edge().len() as u8);
    Preamble { version: version as u8, cell_bytes, edge, len, identity: world.base.identity() }
}

pub(super) fn total_len(state_len: usize, entries_len: u64) -> Result<u32, Argument> {
    let len = (state_len as u64).saturating_add(entries_len + EMPTY_LEN as u64);
    u32::try_from(len).map_err(|_| Argument::FileSize)
}

#[inline(never)]
pub(super) fn write_header(
    output: &mut Output<'_>,
    world: &Reader<'_>,
    version: Version,
    len: u32,
    state_len: usize,
) -> Result<(), Halt> {
    preamble(world, version, len).write(output, MAGIC)?;
    Preamble::write_window(output, world.window().chunks())?;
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

/// How far a walk over the chunks has got: those in the window, and then those kept outside it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pass {
    pub(super) version: Version,
    next: usize,
    /// The index after that of the last entry.
    after_entry: usize,
    next_kept: usize,
}

impl Pass {
    pub(super) const fn start(version: Version) -> Self {
        Self { version, next: 0, after_entry: 0, next_kept: 0 }
    }

    pub(super) const fn is_done(&self) -> bool {
        self.next_kept == usize::MAX
    }

    /// Writes the entries among the next `chunks` chunks that may differ from the base.
    #[inline(never)]
    pub(super) fn write(
        &mut self,
        output: &mut Output<'_>,
        world: &Reader<'_>,
        bench: &mut dyn Bench,
        mut chunks: usize,
    ) -> Result<(), Halt> {
        while chunks != 0 && !self.is_done() {
            let in_window = self.next_in_window(world);
            let slot = &mut world.blocks.slot(in_window.unwrap_or(ANNEX));
            chunks -= 1;
            if in_window.is_some() && self.version == Version::Two && entry::is_plain_list(slot) {
                entry::write_plain_list(output, world, slot, self.skipped())?;
                continue;
            }
            let Some(place) = &self.place(world, in_window, slot) else {
                return if self.is_done() { Ok(()) } else { Err(output.fail(Error::Inconsistent)) };
            };
            let entry = &mut Entry::undecided(world, place, slot, self.version);
            entry.decide();
            if !entry.is_empty() {
                let is_kept = place.index == ANNEX;
                let at =
                    if is_kept { At::Chunk(place.chunk) } else { At::Skipping(self.skipped()) };
                entry.write(output, at, bench)?;
            }
        }
        Ok(())
    }

    /// Counts the chunks between the last entry and that of the window's current chunk, which it notes.
    fn skipped(&mut self) -> usize {
        self.next - 1 - core::mem::replace(&mut self.after_entry, self.next)
    }

    #[inline(never)]
    fn next_in_window(&mut self, world: &Reader<'_>) -> Option<usize> {
        while let Some(index) = world.blocks.next_in_use(self.next) {
            self.next = index + 1;
            if world.blocks.may_differ(index) {
                return Some(index);
            }
        }
        self.next = world.window().len();
        None
    }

    /// The place of the chunk at an index, or else of the next kept one, whose slot it fills in.
    #[inline(never)]
    fn place(
        &mut self,
        world: &Reader<'_>,
        index: Option<usize>,
        slot: &mut Slot,
    ) -> Option<Place> {
        if let Some(index) = index {
            return world.window().place_at(index).must().ok();
        }
        let kept = &world.blocks.next_kept(&mut self.next_kept, usize::MAX)?;
        *slot = world.blocks.kept_slot(kept);
        Place::outside(world.edge(), kept.chunk, ANNEX).must().ok()
    }

    /// The bytes that [`Self::write`] would write.
    #[inline(always)]
    pub(super) fn measure(
        &mut self,
        world: &Reader<'_>,
        bench: &mut dyn Bench,
        chunks: usize,
    ) -> Result<u64, Error> {
        if world.blocks.state.stubs() != 0 {
            return Err(evicted(world));
        }
        Ok(Output::measure(|output| self.write(output, world, bench, chunks)))
    }
}

#[cold]
#[inline(never)]
fn evicted(world: &Reader<'_>) -> Error {
    let mut at = 0;
    let mut kept = core::iter::from_fn(|| world.blocks.next_kept(&mut at, usize::MAX));
    kept.find(|kept| kept.kept_as == KeptAs::Stub)
        .must()
        .map_or_else(Error::from, |stub| Error::Evicted { chunk: stub.chunk })
}
