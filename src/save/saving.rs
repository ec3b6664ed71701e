//! A save to banks, in steps.

use embedded_io::Write;

use super::entry::Version;
use super::write::{Pass, total_len, write_end, write_header};
use crate::buffer::Buffer;
use crate::codec::stream::{Halt, Output, Progress};
use crate::error::{Argument, Error, StreamError};
use crate::storage::banks::{Banks, Ticket};
use crate::storage::memory::Storage;
use crate::world::{Base, Bench, History, Reader, Scratch, Step, World};

/// The bytes of the game's state, or of reading back, that count as much work as one chunk.
const PIECE: usize = 256;

/// A save in progress. The older copy stays whole until the new one has been read back, so it
/// can be dropped at any time. The [module](super) has an example.
///
/// `T` is the game's own state: an array that the save owns, or a slice that it borrows.
#[derive(Debug)]
pub struct Saving<T> {
    state: T,
    job: Job,
}

/// The part of a save that does not depend on how its state is held.
#[derive(Debug)]
struct Job {
    history: History,
    pass: Pass,
    phase: Phase,
    /// Whether the last step ended well. If not, the next starts over.
    is_sound: bool,
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    /// `least` is the length of a version that was measured before and did not fit.
    Measuring {
        entries_len: u64,
        least: u32,
    },
    Writing {
        ticket: Ticket,
        len: u32,
        progress: Progress,
    },
    ReadingBack {
        ticket: Ticket,
    },
    Done,
}

impl<T: AsRef<[u8]>> Saving<T> {
    /// Starts to save the world as it is now, with the game's own `state`.
    pub const fn new<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
        world: &World<A, B, EDGE>,
        state: T,
    ) -> Self {
        Self { state, job: Job::new(world.history()) }
    }

    /// Measures or writes up to `chunks` changed chunks, at least one; each is first measured and
    /// later written. With `usize::MAX` one step does it all. The last steps sync the storage, read
    /// the copy back, 256 bytes for a chunk, and clear the world's unsaved marks: [`Step::Done`]
    /// means that the save loads.
    ///
    /// An edit between two steps ends the save, so a player who never pauses would never be saved.
    /// After [`Error::Edited`], start a new save and finish it in one step, or save through a
    /// [`Journal`](super::Journal), which goes on during edits. If maintenance stores a chunk another way
    /// between two steps, the save starts over by itself.
    ///
    /// # Errors
    /// [`Error::Edited`] if the world is not as it was at [`Self::new`], or is another; [`Error::Full`], before
    /// anything is erased; [`Error::Aborted`] if something else wrote to the banks between two steps;
    /// [`Argument::ImpureBase`]; [`Error::NotKept`]; or the storage's error. After all but the first,
    /// the next step starts over.
    pub fn step<A: Base<EDGE>, B: Buffer, const EDGE: usize, S: Storage, const PAGE: usize>(
        &mut self,
        world: &mut World<A, B, EDGE>,
        banks: &mut Banks<S, PAGE>,
        chunks: usize,
        scratch: &mut Scratch<A::Voxel, EDGE>,
    ) -> Result<Step, StreamError<S::Error>> {
        let (state, job) = (self.state.as_ref(), &mut self.job);
        if matches!(job.phase, Phase::Done) {
            return Ok(Step::Done);
        }
        job.resume(&world.history())?;
        let advanced = job.advance(state, &world.reader(), banks, chunks.max(1), scratch);
        if matches!(job.phase, Phase::Done) {
            world.mark_saved();
        }
        advanced
    }
}

impl Job {
    const fn new(history: History) -> Self {
        Self {
            history,
            pass: Pass::start(Version::Two),
            phase: Phase::Measuring { entries_len: 0, least: u32::MAX },
            is_sound: true,
        }
    }

    /// Begins a step.
    #[inline(never)]
    fn resume(&mut self, history: &History) -> Result<(), Error> {
        if (history.edits, history.digest) != (self.history.edits, self.history.digest) {
            return Err(Error::Edited);
        }
        let is_reformed = history.reforms != self.history.reforms;
        if !self.is_sound || is_reformed && !matches!(self.phase, Phase::ReadingBack { .. }) {
            *self = Self::new(*history);
        }
        self.is_sound = false;
        Ok(())
    }

    const fn pause<E>(&mut self) -> Result<Step, E> {
        self.is_sound = true;
        Ok(Step::Pending)
    }

    /// It shares its caller's stack frame, and leaves to calls all that it can.
    #[inline(always)]
    fn advance<S: Storage, const PAGE: usize>(
        &mut self,
        state: &[u8],
        world: &Reader<'_>,
        banks: &mut Banks<S, PAGE>,
        chunks: usize,
        bench: &mut dyn Bench,
    ) -> Result<Step, StreamError<S::Error>> {
        while let Phase::Measuring { entries_len, .. } = &mut self.phase {
            *entries_len += self.pass.measure(world, bench, chunks)?;
            if self.pass.is_done() {
                self.begin_writing(state.len(), world.blocks.state.kept() == 0, banks)?;
            }
            if chunks != usize::MAX {
                return self.pause();
            }
        }
        if let Phase::Writing { ticket, len, progress } = self.phase {
            let writer = &mut banks.resume(ticket).ok_or(Error::Aborted)?;
            let mut refusal = None;
            let push = &mut |bytes: &[u8]| {
                writer.write(bytes).map_err(|error| refusal = Some(error)).is_ok()
            };
            let output = &mut Output::over(push, progress);
            match self.write_some(output, state, world, bench, len, chunks) {
                Ok(Step::Done) => {}
                Ok(Step::Pending) => {
                    self.phase = Phase::Writing { ticket, len, progress: output.progress };
                    return self.pause();
                }
                Err(Halt) => {
                    let failure = output.failure();
                    return Err(blame(&mut refusal, &failure));
                }
            }
        }
        self.read_back(banks, chunks)
    }

    /// Seals a copy that is all written, and reads some of it back.
    #[inline(never)]
    fn read_back<S: Storage, const PAGE: usize>(
        &mut self,
        banks: &mut Banks<S, PAGE>,
        chunks: usize,
    ) -> Result<Step, StreamError<S::Error>> {
        if let Phase::Writing { ticket, .. } = self.phase {
            banks.resume(ticket).ok_or(Error::Aborted)?.seal()?;
            self.phase = Phase::ReadingBack { ticket };
        }
        if let Phase::ReadingBack { ticket } = self.phase {
            let mut writer = banks.resume(ticket).ok_or(Error::Aborted)?;
            if !writer.read_back(chunks.saturating_mul(PIECE))? {
                return self.pause();
            }
        }
        self.phase = Phase::Done;
        Ok(Step::Done)
    }

    #[inline(never)]
    fn begin_writing<S: Storage, const PAGE: usize>(
        &mut self,
        state_len: usize,
        has_version_1: bool,
        banks: &mut Banks<S, PAGE>,
    ) -> Result<(), StreamError<S::Error>> {
        let Phase::Measuring { entries_len, least } = self.phase else { return Ok(()) };
        let (len, mut version) = (total_len(state_len, entries_len)?, self.pass.version);
        // Version 1 may claim more cells than were changed, and can be the smaller for it.
        self.phase =
            if version == Version::Two && has_version_1 && len as usize > banks.capacity()? {
                version = Version::One;
                Phase::Measuring { entries_len: 0, least: len }
            } else {
                let ticket = banks.writer(len.min(least) as usize)?.ticket();
                Phase::Writing { ticket, len, progress: Progress::CHECKSUMMED }
            };
        self.pass = Pass::start(version);
        Ok(())
    }

    /// Writes the header and some of the state, and says whether all of that is written.
    #[inline(never)]
    fn write_start(
        &self,
        output: &mut Output<'_>,
        state: &[u8],
        world: &Reader<'_>,
        len: u32,
        chunks: usize,
    ) -> Result<bool, Halt> {
        if output.progress.offset == 0 {
            write_header(output, world, self.pass.version, len, state.len())?;
        }
        let state =
            crate::bits::bytes::tail(state, output.progress.offset as usize - super::HEADER_LEN);
        let piece = state.get(..chunks.saturating_mul(PIECE)).unwrap_or(state);
        output.put(piece).map(|()| piece.len() == state.len())
    }

    #[inline(always)]
    fn write_some(
        &mut self,
        output: &mut Output<'_>,
        state: &[u8],
        world: &Reader<'_>,
        bench: &mut dyn Bench,
        len: u32,
        chunks: usize,
    ) -> Result<Step, Halt> {
        if !self.write_start(output, state, world, len, chunks)? {
            return Ok(Step::Pending);
        }
        self.pass.write(output, world, bench, chunks)?;
        if !self.pass.is_done() {
            return Ok(Step::Pending);
        }
        write_end(output, len).map(|()| Step::Done)
    }
}

/// Why writing halted: what the banks said, or else the output.
#[cold]
#[inline(never)]
fn blame<E>(refusal: &mut Option<StreamError<E>>, failure: &Error) -> StreamError<E> {
    match refusal.take() {
        // Only a base that changed its answers makes a save longer than it was measured.
        Some(StreamError::Refused(Error::Invalid(Argument::Announced))) => {
            Argument::ImpureBase.into()
        }
        Some(other) => other,
        None => (*failure).into(),
    }
}
