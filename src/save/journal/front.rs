//! The calls that [`Journal`](super::Journal) and its awaited twin share.

use core::fmt;

use super::Book;
use super::load::{Loading, Target};
use super::locate::Batch;
use super::step::Pass;
use super::travel::Trip;
use crate::error::StreamError;
use crate::storage::log::{Device, Held, Layout, Port, Scan, Site, Stop};
use crate::storage::memory::{Geometry, Page};
use crate::world::journaling::Due;

/// What one call is working on. It is kept here, where it outlives a wait and takes no stack.
pub(super) struct Work {
    pub(super) scan: Option<Scan>,
    pub(super) pass: Pass,
    pub(super) due: Option<Due>,
    pub(super) loading: Loading,
    pub(super) target: Option<Target>,
    pub(super) trip: Trip,
    pub(super) batch: Batch,
}

impl fmt::Debug for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Work").finish_non_exhaustive()
    }
}

/// All of a journal but its memory.
#[derive(Debug)]
pub(super) struct Desk<const PAGE: usize> {
    pub(super) book: Book,
    pub(super) work: Work,
    site: Site,
    layout: Option<Layout>,
    held: Held,
    input: Page<PAGE>,
    output: Page<PAGE>,
}

impl<const PAGE: usize> Desk<PAGE> {
    pub(super) const fn new(site: Site) -> Self {
        const { assert!(PAGE >= 1 && PAGE <= 1 << 20, "the page must hold 1 byte to 1 MiB") };
        let (input, output) = (Page([0; PAGE]), Page([0; PAGE]));
        let (pass, trip, loading) = (Pass::NONE, Trip::NONE, Loading::Over);
        let work =
            Work { scan: None, pass, due: None, loading, target: None, trip, batch: Batch::new() };
        Self { book: Book::NEW, work, site, layout: None, held: Held::NOTHING, input, output }
    }

    /// Comes before a piece of work. `sizes` gives the memory's geometry and its tear size.
    #[inline(never)]
    pub(super) fn prepare(&mut self, sizes: &dyn Fn() -> (Geometry, u32)) -> Result<(), Stop> {
        if self.layout.is_none() {
            let (geometry, tear_size) = sizes();
            let layout = Layout::new(&self.site, geometry, tear_size, PAGE as u32);
            self.layout = Some(layout.map_err(|argument| self.held.refuse(argument))?);
        }
        self.held.forget();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn attempt(
        &mut self,
        device: &mut dyn Device,
        job: &mut impl FnMut(&mut Book, &mut Work, &mut Port<'_>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let Self { book, work, layout: Some(layout), held, input, output, .. } = self else {
            return Err(Stop::Broken);
        };
        job(
            book,
            work,
            &mut Port { device, layout, held, input: &mut input.0, output: &mut output.0 },
        )
    }

    #[cold]
    #[inline(never)]
    pub(super) fn report<E>(&self, stop: Stop, error: &mut Option<E>) -> StreamError<E> {
        stop.report(&self.held.failure, error.take())
    }
}

/// Declares the calls, in a type that has a `desk`, a `report`, and a `run` which repeats its job
/// after a wait. Errors stay small until they are reported, to spare the stack.
macro_rules! operations {
    ($error:ty, [$($async:tt)?], [$($await:tt)*]) => {
        /// Reads the slot and verifies all that it holds. Only the first call reads; the others below
        /// make it when they must.
        ///
        /// # Errors
        /// The storage's error, or [`Error::Invalid`](crate::Error::Invalid) if the range does not
        /// start on an erase unit, lie inside the storage or hold two units a slot, or if the units
        /// do not suit each other or the page.
        pub $($async)? fn scan(&mut self) -> Result<Status, StreamError<$error>> {
            let scanned = self.scan_once()$($await)*;
            scanned.map(|()| self.desk.book.status()).map_err(|stop| self.report(stop))
        }

        #[inline(never)]
        $($async)? fn scan_once(&mut self) -> Result<(), Stop> {
            if self.desk.book.is_current() {
                return Ok(());
            }
            self.desk.work.scan = None;
            self.run(|book, work, port| book.scan(port, &mut work.scan))$($await)*
        }

        #[inline(always)]
        $($async)? fn run_scanned(
            &mut self,
            job: impl FnMut(&mut Book, &mut Work, &mut Port<'_>) -> Result<(), Stop>,
        ) -> Result<(), Stop> {
            self.scan_once()$($await)*?;
            self.run(job)$($await)*
        }

        /// What the last commit says about itself. Its `len` is the bytes in use in its bank.
        ///
        /// # Errors
        /// As [`Self::scan`]; [`Error::NoSave`](crate::Error::NoSave) if the slot is empty, and
        /// [`Error::Format`](crate::Error::Format) if it is damaged.
        pub $($async)? fn inspect(&mut self) -> Result<Info, StreamError<$error>> {
            let mut info = None;
            let read = self.run_scanned(|book, _, port| book.inspect(port).map(|found| info = Some(found)));
            read$($await)*.and_then(|()| Ok(info.must()?)).map_err(|stop| self.report(stop))
        }

        /// Reads the game's state as of the last commit to the start of `buffer`, without a world.
        ///
        /// # Errors
        /// As [`Self::inspect`], or [`Error::SliceTooShort`](crate::Error::SliceTooShort).
        pub $($async)? fn read_state<'b>(
            &mut self,
            buffer: &'b mut [u8],
        ) -> Result<&'b [u8], StreamError<$error>> {
            let mut len = 0;
            let read = self.run_scanned(|book, _, port| book.read_state(port, buffer).map(|read| len = read));
            read$($await)*.and_then(|()| Ok(buffer.get(..len).must()?)).map_err(|stop| self.report(stop))
        }

        /// Replaces the world's changes with those of the last commit, and lets steps add to it. The
        /// window stays where it is; chunks outside it take 16 bytes each until it reaches them. If
        /// the slot is [`Status::Empty`], the world is left alone.
        ///
        /// # Errors
        /// As [`Self::scan`]; [`Error::Format`](crate::Error::Format), also for
        /// [`Status::Damaged`]; [`Error::WrongBase`](crate::Error::WrongBase); or
        /// [`Error::Full`](crate::Error::Full). Each leaves the world as its base, and the save safe
        /// from being replaced.
        pub $($async)? fn load<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            scratch: &mut Scratch<A::Voxel, EDGE>,
        ) -> Result<Status, StreamError<$error>> {
            self.load_with(world, scratch, false)$($await)*
        }

        /// [`Self::load`] for a game whose window moves: it first puts the window where it was at the last
        /// commit. There, a save always fits the buffer that it was made from.
        ///
        /// # Errors
        /// As [`Self::load`].
        pub $($async)? fn resume<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            scratch: &mut Scratch<A::Voxel, EDGE>,
        ) -> Result<Status, StreamError<$error>> {
            self.load_with(world, scratch, true)$($await)*
        }

        #[inline(always)]
        $($async)? fn load_with<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            scratch: &mut Scratch<A::Voxel, EDGE>,
            resumes: bool,
        ) -> Result<Status, StreamError<$error>> {
            self.desk.work.loading = Loading::Beginning { resumes };
            let loaded = self.run_scanned(|book, work, port| book.load(port, &mut Followed::of(world, scratch), work));
            let Err(stop) = loaded$($await)* else { return Ok(self.desk.book.status()) };
            world.engine().clear();
            Err(self.report(stop))
        }

        /// Gives up what lies behind the damage in a [`Status::Damaged`] slot, so that the last good
        /// commit before it loads. Returns the new status, which is `Empty` if there is none. Nothing
        /// is written until the next step.
        ///
        /// # Errors
        /// As [`Self::scan`].
        pub $($async)? fn salvage(&mut self) -> Result<Status, StreamError<$error>> {
            self.scan()$($await)*?;
            self.desk.book.salvage();
            Ok(self.desk.book.status())
        }

        /// Lets steps replace a save that was not loaded, as for a new game. That save stays until
        /// the new one's first commit.
        pub const fn start_afresh(&mut self) {
            self.desk.book.is_open = true;
        }

        /// Empties the slot. A power cut leaves the last commit or nothing. A world that has evicted
        /// chunks to this journal loses them, and must be reset.
        ///
        /// # Errors
        /// As [`Self::scan`], or [`Error::NotKept`](crate::Error::NotKept).
        pub $($async)? fn delete(&mut self) -> Result<(), StreamError<$error>> {
            self.desk.work.pass.begin(usize::MAX);
            let deleted = self.run_scanned(|book, work, port| book.delete(port, &mut work.pass));
            deleted$($await)*.map_err(|stop| self.report(stop))
        }

        /// Appends about `budget` bytes of what has changed, erases at most once, and reads the bytes
        /// back. When no change is left, it commits them with the game's `state`. Call it each frame:
        /// with nothing new in the world or the state, it only hashes the state.
        ///
        /// [`Step::Done`] means that the world and the state load as they are now. The world may be
        /// edited and moved between steps. After a [`reset`](World::reset) or a whole load, or given
        /// another world, the next commit replaces everything.
        ///
        /// A step keeps to its budget if that covers a commit and the entries of one chunk more than the
        /// game changes between two steps. If chunks change faster than that, steps exceed the budget
        /// more and more until there is a commit, so the save always finishes.
        ///
        /// # Errors
        /// As [`Self::scan`]; [`Error::NotLoaded`](crate::Error::NotLoaded);
        /// [`Error::Full`](crate::Error::Full) with the least range that it would take;
        /// [`Error::NotKept`](crate::Error::NotKept); [`Error::Evicted`](crate::Error::Evicted) for
        /// a world that depends on another journal; or [`Error::Format`](crate::Error::Format) if an
        /// evicted chunk has been damaged. The last commit stays, and so do the changes: later steps
        /// try again in the other bank.
        pub $($async)? fn step<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            state: &[u8],
            budget: usize,
            scratch: &mut Scratch<A::Voxel, EDGE>,
        ) -> Result<Step, StreamError<$error>> {
            let stepped = self.take_step(world, state, budget, scratch);
            stepped$($await)*.map_err(|stop| self.report(stop))
        }

        #[inline(never)]
        $($async)? fn take_step<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            state: &[u8],
            budget: usize,
            scratch: &mut Scratch<A::Voxel, EDGE>,
        ) -> Result<Step, Stop> {
            self.desk.work.pass.begin(budget);
            let stepped = self.run_scanned(|book, work, port| book.step(port, &mut Followed::of(world, scratch), state, work));
            stepped$($await)*.map(|()| self.desk.work.pass.outcome)
        }

        /// Takes steps until all is saved, as before the power goes off.
        ///
        /// # Errors
        /// As [`Self::step`].
        pub $($async)? fn save<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            state: &[u8],
            scratch: &mut Scratch<A::Voxel, EDGE>,
        ) -> Result<(), StreamError<$error>> {
            let mut may_retry = true;
            loop {
                match self.take_step(world, state, usize::MAX, scratch)$($await)* {
                    Ok(Step::Pending) => {}
                    // Earlier steps may have stored or counted a chunk several times.
                    Err(_) if self.desk.book.is_too_large() && core::mem::take(&mut may_retry) => {}
                    saved => return saved.map(drop).map_err(|stop| self.report(stop)),
                }
            }
        }

        /// [`World::travel`], which also reads back the chunks that the window reaches, and lets
        /// committed ones outside it leave RAM when that runs short. It writes nothing.
        ///
        /// # Errors
        /// As [`World::travel`], the storage's error, or [`Error::Format`](crate::Error::Format) if a
        /// chunk has been damaged. The window and all cells then stay as they were. After
        /// [`Error::Full`](crate::Error::Full), a [`save`](Self::save) lets more chunks leave.
        pub $($async)? fn travel<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            min_chunk: Pos,
            scratch: &mut Scratch<A::Voxel, EDGE>,
        ) -> Result<(), StreamError<$error>> {
            self.desk.work.trip.begin(&min_chunk);
            let moved = self.run(|book, work, port| book.travel(port, &mut Followed::of(world, scratch), work));
            moved$($await)*.map_err(|stop| self.report(stop))
        }

        /// [`World::follow`], by way of [`Self::travel`]. Call it every frame: it also makes room when
        /// the buffer runs short while the window stands still.
        ///
        /// # Errors
        /// As [`Self::travel`].
        pub $($async)? fn follow<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            pos: Pos,
            scratch: &mut Scratch<A::Voxel, EDGE>,
        ) -> Result<bool, StreamError<$error>> {
            self.desk.work.trip.begin(&world.following(pos));
            let moved = self.run(|book, work, port| book.travel(port, &mut Followed::of(world, scratch), work));
            moved$($await)*.map(|()| self.desk.work.trip.has_moved).map_err(|stop| self.report(stop))
        }
    };
}

pub(super) use operations;

/// What [`operations`] names.
pub(super) mod names {
    pub(in super::super) use super::super::followed::Followed;
    pub(in super::super) use super::super::load::Loading;
    pub(crate) use crate::buffer::Buffer;
    pub(crate) use crate::error::Invariant;
    pub(crate) use crate::grid::Pos;
    pub(crate) use crate::save::Info;
    pub(crate) use crate::storage::banks::Status;
    pub(crate) use crate::world::{Base, Scratch, Step, World};
}
