//! A save to banks, in steps.

use super::banks::{Banks, Storage, Ticket};
use super::write::{Pass, total_len, write_end, write_header};
use crate::buffer::Buffer;
use crate::codec::stream::{Halt, Output, Progress};
use crate::error::{Error, StreamError};
use crate::voxel::Voxel;
use crate::world::{Base, Reader, Scratch, Step, Workbench, World};

/// The bytes of the game's state that count as much work as one chunk.
const STATE_PIECE: usize = 256;

/// A save in progress. The older copy stays whole until the new one is complete and synced, so it
/// can be dropped at any time. The [module](super) has an example.
#[derive(Debug)]
pub struct Saving<'a> {
    state: &'a [u8],
    edits: u32,
    pass: Pass,
    phase: Phase,
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    Measuring { entries_len: u64 },
    Writing { ticket: Ticket, len: u32, progress: Progress },
    Done,
}

impl<'a> Saving<'a> {
    /// Starts to save the world as it is now, with the game's own `state`.
    pub const fn new<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
        world: &World<A, B, EDGE>,
        state: &'a [u8],
    ) -> Self {
        Self {
            state,
            edits: world.edits(),
            pass: Pass::START,
            phase: Phase::Measuring { entries_len: 0 },
        }
    }

    /// Measures or writes up to `chunks` changed chunks, at least one; each is first measured and
    /// later written. With `usize::MAX` one step does it all. The last step syncs the storage and
    /// clears the world's unsaved marks.
    ///
    /// # Errors
    /// [`Error::Edited`] if the world has changed since [`Self::new`]; [`Error::Full`], before
    /// anything is erased; [`Error::Aborted`] if something else wrote to the banks between two steps;
    /// or the storage's error. After the last three, the next step starts over.
    pub fn step<A: Base<EDGE>, B: Buffer, const EDGE: usize, S: Storage, const PAGE: usize>(
        &mut self,
        world: &mut World<A, B, EDGE>,
        banks: &mut Banks<S, PAGE>,
        chunks: usize,
        scratch: &mut Scratch<A::Voxel, EDGE>,
    ) -> Result<Step, StreamError<S::Error>> {
        if matches!(self.phase, Phase::Done) {
            return Ok(Step::Done);
        } else if world.edits() != self.edits {
            return Err(Error::Edited.into());
        }
        let advanced = self.advance(&world.reader(), banks, chunks.max(1), &mut scratch.erased());
        match advanced {
            Ok(Step::Pending) => {}
            Ok(Step::Done) => world.mark_saved(),
            Err(_) => *self = Self::new(world, self.state),
        }
        advanced
    }

    fn advance<V: Voxel, S: Storage, const PAGE: usize>(
        &mut self,
        world: &Reader<'_, V>,
        banks: &mut Banks<S, PAGE>,
        chunks: usize,
        bench: &mut Workbench<'_, V>,
    ) -> Result<Step, StreamError<S::Error>> {
        if let Phase::Measuring { entries_len } = &mut self.phase {
            *entries_len += self.pass.measure(world, bench, chunks);
            if self.pass.next == world.window.len() {
                self.begin_writing(banks)?;
            }
            if chunks != usize::MAX {
                return Ok(Step::Pending);
            }
        }
        let Phase::Writing { ticket, len, progress } = self.phase else { return Ok(Step::Done) };
        let mut writer = banks.resume(ticket).ok_or(Error::Aborted)?;
        let step = Output::run(&mut writer, progress, |output| {
            let step = self.write_some(output, world, bench, len, chunks)?;
            self.phase = Phase::Writing { ticket, len, progress: output.progress };
            Ok(step)
        });
        if step.map_err(StreamError::flatten)? == Step::Pending {
            return Ok(Step::Pending);
        }
        writer.commit()?;
        self.phase = Phase::Done;
        Ok(Step::Done)
    }

    #[inline(never)]
    fn begin_writing<S: Storage, const PAGE: usize>(
        &mut self,
        banks: &mut Banks<S, PAGE>,
    ) -> Result<(), StreamError<S::Error>> {
        if let Phase::Measuring { entries_len } = self.phase {
            let len = total_len(self.state.len(), entries_len)?;
            let ticket = banks.writer(len as usize)?.ticket();
            (self.pass, self.phase) =
                (Pass::START, Phase::Writing { ticket, len, progress: Progress::CHECKSUMMED });
        }
        Ok(())
    }

    fn write_some<V: Voxel>(
        &mut self,
        output: &mut Output<'_>,
        world: &Reader<'_, V>,
        bench: &mut Workbench<'_, V>,
        len: u32,
        chunks: usize,
    ) -> Result<Step, Halt> {
        if output.progress.offset == 0 {
            write_header(output, world, len, self.state.len())?;
        }
        let state = crate::bits::bytes::tail(
            self.state,
            output.progress.offset as usize - super::HEADER_LEN,
        );
        let piece = state.get(..chunks.saturating_mul(STATE_PIECE)).unwrap_or(state);
        output.put(piece)?;
        if piece.len() < state.len() {
            return Ok(Step::Pending);
        }
        self.pass.write(output, world, bench, chunks)?;
        if self.pass.next < world.window.len() {
            return Ok(Step::Pending);
        }
        write_end(output, len).map(|()| Step::Done)
    }
}
