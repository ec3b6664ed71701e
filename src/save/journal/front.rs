//! The calls that [`Journal`](super::Journal) and its awaited twin share.

use super::Book;
use crate::error::{Argument, StreamError};
use crate::storage::log::{Device, Held, Layout, Port, Site, Stop};
use crate::storage::memory::{Geometry, Page};

/// All of a journal but its memory.
#[derive(Debug)]
pub(super) struct Desk<const PAGE: usize> {
    pub(super) book: Book,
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
        Self { book: Book::NEW, site, layout: None, held: Held::NOTHING, input, output }
    }

    /// Comes before a piece of work. `sizes` gives the memory's geometry and its tear size.
    #[inline(never)]
    pub(super) fn prepare(&mut self, sizes: &dyn Fn() -> (Geometry, u32)) -> Result<(), Argument> {
        if self.layout.is_none() {
            let (geometry, tear_size) = sizes();
            self.layout = Some(Layout::new(&self.site, geometry, tear_size, PAGE as u32)?);
        }
        self.held.forget();
        Ok(())
    }

    #[inline(always)]
    #[allow(clippy::type_complexity, reason = "an alias would hide the lifetimes")]
    pub(super) fn attempt(
        &mut self,
        device: &mut dyn Device,
        work: &mut dyn FnMut(&mut Book, &mut Port<'_>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let Self { book, layout: Some(layout), held, input, output, .. } = self else {
            return Err(Stop::Broken);
        };
        work(book, &mut Port { device, layout, held, input: &mut input.0, output: &mut output.0 })
    }

    pub(super) fn report<E>(&self, stop: Stop, error: Option<E>) -> StreamError<E> {
        stop.report(&self.held.failure, error)
    }
}

/// Declares the calls, in a type that has a `desk` and a `run` which repeats its work after a wait.
macro_rules! operations {
    ($error:ty, [$($async:tt)?], [$($await:tt)*]) => {
        /// Reads the slot and verifies all that it holds. Only the first call reads; the others below
        /// make it when they must.
        ///
        /// # Errors
        /// The storage's error, or [`Error::Invalid`](crate::Error::Invalid) if the range does not
        /// start on an erase unit, lie inside the storage or hold two units a slot, or if the units
        /// do not suit each other or the page.
        #[inline]
        pub $($async)? fn scan(&mut self) -> Result<Status, StreamError<$error>> {
            if !self.desk.book.is_scanned {
                self.first_scan()$($await)*?;
            }
            Ok(self.desk.book.status())
        }

        #[inline(never)]
        $($async)? fn first_scan(&mut self) -> Result<(), StreamError<$error>> {
            let mut scan = None;
            self.run(|book, port| book.scan(port, &mut scan))$($await)*
        }

        /// What the last commit says about itself. Its `len` is the bytes in use in its bank.
        ///
        /// # Errors
        /// As [`Self::scan`]; [`Error::NoSave`](crate::Error::NoSave) if the slot is empty, and
        /// [`Error::Format`](crate::Error::Format) if it is damaged.
        pub $($async)? fn inspect(&mut self) -> Result<Info, StreamError<$error>> {
            self.scan()$($await)*?;
            let mut info = None;
            self.run(|book, port| book.inspect(port).map(|found| info = Some(found)))$($await)*?;
            Ok(info.must()?)
        }

        /// A box of chunks around all that have an entry, as for a map.
        ///
        /// # Errors
        /// As [`Self::inspect`].
        pub $($async)? fn extent(&mut self) -> Result<Region, StreamError<$error>> {
            self.scan()$($await)*?;
            let (mut next, mut extent) = (None, Region::EMPTY);
            self.run(|book, port| book.extend(port, &mut next, &mut extent))$($await)*?;
            Ok(extent)
        }

        /// Reads the game's state as of the last commit to the start of `buffer`, without a world.
        ///
        /// # Errors
        /// As [`Self::inspect`], or [`Error::SliceTooShort`](crate::Error::SliceTooShort).
        pub $($async)? fn read_state<'b>(
            &mut self,
            buffer: &'b mut [u8],
        ) -> Result<&'b [u8], StreamError<$error>> {
            self.scan()$($await)*?;
            let mut len = 0;
            self.run(|book, port| book.read_state(port, buffer).map(|read| len = read))$($await)*?;
            Ok(buffer.get(..len).must()?)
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
            let mut loaded = self.scan()$($await)*;
            if matches!(loaded, Ok(Status::Empty)) {
                return loaded;
            }
            self.desk.book.close();
            if loaded.is_ok() {
                let mut loading = Loading::Beginning;
                let work = |book: &mut Book, port: &mut Port<'_>| {
                    book.check_readable(port)?;
                    match book.commit() {
                        Some(_) => book.load(port, &mut Followed::of(world, scratch), &mut loading),
                        None => {
                            let loaded = crate::save::load(world, book.whole(port)?, scratch);
                            settle(port, loaded).map(|()| book.is_open = true)
                        }
                    }
                };
                loaded = self.run(work)$($await)*.and(loaded);
            }
            loaded.inspect_err(|_| world.engine().clear())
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
            self.scan()$($await)*?;
            let mut pass = Pass::new(usize::MAX);
            self.run(|book, port| book.delete(port, &mut pass))$($await)*
        }

        /// Appends about `budget` bytes of what has changed, erases at most once, and reads the bytes
        /// back. When no change is left, it commits them with the game's `state`. Call it each frame:
        /// with nothing new in the world or the state, it only hashes the state.
        ///
        /// [`Step::Done`] means that the world and the state load as they are now. The world may be
        /// edited and moved between steps. After a [`reset`](World::reset) or a whole load, or given
        /// another world, the next commit replaces everything.
        ///
        /// A step keeps to a budget that covers two entries and a commit, and then finishes even
        /// with an edit before every step. It exceeds a smaller one rather than never finish.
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
            self.scan()$($await)*?;
            let mut pass = Pass::new(budget);
            self.run(|book, port| book.step(port, &mut Followed::of(world, scratch), state, &mut pass))$($await)*?;
            Ok(pass.outcome)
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
            while self.step(world, state, usize::MAX, scratch)$($await)*? == Step::Pending {}
            Ok(())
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
            let mut trip = Trip::to(min_chunk);
            self.run(|book, port| book.travel(port, &mut Followed::of(world, scratch), &mut trip))$($await)*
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
            let (from, to) = (world.window().min, world.following(pos));
            self.travel(world, to, scratch)$($await)*.map(|()| from != to)
        }
    };
}

pub(super) use operations;

/// What [`operations`] names.
pub(super) mod names {
    pub(in super::super) use super::super::followed::Followed;
    pub(in super::super) use super::super::frames::settle;
    pub(in super::super) use super::super::load::Loading;
    pub(in super::super) use super::super::step::Pass;
    pub(in super::super) use super::super::travel::Trip;
    pub(crate) use crate::buffer::Buffer;
    pub(crate) use crate::error::Invariant;
    pub(crate) use crate::grid::{Pos, Region};
    pub(crate) use crate::save::Info;
    pub(crate) use crate::storage::banks::Status;
    pub(crate) use crate::world::{Base, Scratch, Step, World};
}
