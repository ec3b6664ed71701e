//! The calls that [`Journal`] and its awaited twin share. A new one is written once, in [`calls`].

#[cfg(feature = "embedded-storage-async")]
use embedded_storage_async::nor_flash::NorFlash;

use super::load::Load;
use super::step::Stepping;
use super::travel::Trip;
use super::{Engine, Job, Journal, LEAST_ROWS, Usage};
use crate::buffer::Buffer;
use crate::error::{Broken, Error, Invariant, StreamError};
use crate::grid::{Pos, Region};
use crate::save::chunks::Chunks;
use crate::save::{Info, Status};
use crate::storage::log::{Cursor, Device, Layout, Port, PortState, Site, Stop, TableRow};
use crate::storage::memory::{Page, Storage};
use crate::world::{Base, Scratch, Step, World};

/// All of a journal, on either kind of device.
#[derive(Debug)]
pub(super) struct Parts<D, const PAGE: usize, T> {
    pub(super) device: D,
    pub(super) engine: Engine,
    site: Site,
    layout: Option<Layout>,
    port: PortState,
    pages: [Page<PAGE>; 3],
    table: T,
}

impl<D: Device, const PAGE: usize, T: AsMut<[TableRow]>> Parts<D, PAGE, T> {
    pub(super) const fn new(device: D, site: Site, table: T) -> Self {
        let pages = [Page::NEW; 3];
        Self {
            device,
            engine: Engine::new(),
            site,
            layout: None,
            port: PortState::new(),
            pages,
            table,
        }
    }

    /// Comes once before a job.
    pub(super) fn prepare(&mut self) -> Result<(), Stop> {
        if self.layout.is_none() {
            if self.table.as_mut().len() < LEAST_ROWS {
                return Err(self.port.refuse(Error::SliceTooShort { needed: LEAST_ROWS }));
            }
            let layout = Layout::new(&self.site, &self.device, PAGE as u32);
            self.layout = Some(layout.map_err(|argument| self.port.refuse(argument))?);
        }
        self.device.begin_call();
        self.open().map(|(engine, mut port)| engine.begin_call(&mut port))
    }

    pub(super) fn open(&mut self) -> Result<(&mut Engine, Port<'_>), Stop> {
        let [input, first, second] = &mut self.pages;
        let port = Port {
            device: &mut self.device,
            layout: self.layout.as_ref().ok_or(Stop::Broken)?,
            state: &mut self.port,
            input: &mut input.0,
            outputs: [&mut first.0, &mut second.0],
            rows: self.table.as_mut(),
        };
        Ok((&mut self.engine, port))
    }
}

/// Declares the calls, in a type that has `parts`, and a `run` which repeats its job after a wait.
/// Errors stay small until they are reported, to spare the stack.
macro_rules! calls {
    ($error:ty, [$($async:tt)?], [$($await:tt)*]) => {
        pub(super) fn report(&mut self, stop: Stop) -> StreamError<$error> {
            match (stop, self.parts.device.error.take()) {
                (Stop::Io | Stop::Unreadable, Some(error)) => StreamError::Io(error),
                (Stop::Refused, _) => StreamError::Refused(self.parts.port.failure),
                _ => Broken.into(),
            }
        }

        /// Finds the slot's last commit. Only the first call reads; the others below make it when they
        /// must. It checks what was saved since the last move between the banks. Older chunks are
        /// checked when they are read.
        ///
        /// # Errors
        /// The storage's error, or [`Error::Invalid`] if the range does not start on an erase unit, lie
        /// inside the storage or hold two units a slot, or if the units do not suit each other or the
        /// page.
        pub $($async)? fn scan(&mut self) -> Result<Status, StreamError<$error>> {
            let scanned = self.run(|engine, port| engine.log.scan(port))$($await)*;
            scanned.map(|()| self.parts.engine.log.status()).map_err(|stop| self.report(stop))
        }

        /// What the last commit says about itself. Its `len` is the bytes in use in its bank.
        ///
        /// # Errors
        /// As [`Self::scan`]; [`Error::NoSave`] if the slot is empty, and [`Error::Format`] if it is
        /// damaged.
        pub $($async)? fn inspect(&mut self) -> Result<Info, StreamError<$error>> {
            self.run(|engine, port| engine.inspect(port, None))$($await)*.map_err(|stop| self.report(stop))
        }

        /// How full the slot is. It reads nothing once the slot has been scanned, so a game can watch
        /// it and warn the player well before a step gives [`Error::Full`].
        ///
        /// # Errors
        /// As [`Self::scan`].
        pub $($async)? fn usage(&mut self) -> Result<Usage, StreamError<$error>> {
            self.run(|engine, port| engine.usage(port))$($await)*.map_err(|stop| self.report(stop))
        }

        /// The smallest box of chunks around all that the journal holds, as for a map. It reads and checks
        /// all of them.
        ///
        /// # Errors
        /// As [`Self::scan`], or [`Error::Format`], once, when it has met a damaged chunk.
        pub $($async)? fn extent(&mut self) -> Result<Region, StreamError<$error>> {
            let mut extent = Region::EMPTY;
            let mut cursor = Cursor::new(Region::ALL);
            let read = self.run(|engine, port| engine.widen(port, &mut extent, &mut cursor))$($await)*;
            read.map(|()| extent).map_err(|stop| self.report(stop))
        }

        /// Reads the game's state as of the last commit to the start of `buffer`, without a world.
        ///
        /// # Errors
        /// As [`Self::inspect`], or [`Error::SliceTooShort`]. A state that has been damaged since the
        /// scan gives [`Error::Format`] once, and is then empty.
        pub $($async)? fn read_state<'b>(
            &mut self,
            buffer: &'b mut [u8],
        ) -> Result<&'b [u8], StreamError<$error>> {
            let read = self.run(|engine, port| engine.inspect(port, Some(buffer)))$($await)*;
            read.and_then(|info| Ok(buffer.get(..info.state_len).must()?)).map_err(|stop| self.report(stop))
        }

        /// Replaces the world's changes with those of the last commit, and lets steps add to it. The
        /// window stays where it is, and chunks outside it stay in the journal until it reaches them.
        ///
        /// If the slot is [`Status::Empty`], a world that came from a save or went to one is cleared.
        /// One that the game has only just built is left alone.
        ///
        /// # Errors
        /// As [`Self::scan`]; [`Error::Format`], also for [`Status::Damaged`]; [`Error::WrongBase`]; or
        /// [`Error::Full`]. Each leaves the world as its base with its window where it was, and the
        /// save safe from being replaced.
        pub $($async)? fn load<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            scratch: &mut Scratch<A::Voxel, EDGE>,
        ) -> Result<Status, StreamError<$error>> {
            self.load_with(world, scratch, false)$($await)*
        }

        /// [`Self::load`] for a game whose window moves: it first puts the window where it was at the
        /// last commit. There, a save always fits the buffer that it was made from.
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

        $($async)? fn load_with<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            scratch: &mut Scratch<A::Voxel, EDGE>,
            resumes: bool,
        ) -> Result<Status, StreamError<$error>> {
            let here = world.window().min;
            let mut load = Load::Beginning;
            let loaded = self.run(|engine, port| {
                Job::new(engine, port, world, scratch).load(&mut load, resumes)
            });
            let Err(stop) = loaded$($await)* else { return Ok(self.parts.engine.log.status()) };
            self.parts.engine.clear(&mut Chunks::of(world, scratch), here)?;
            Err(self.report(stop))
        }

        /// Accepts the loss of what is damaged in a [`Status::Damaged`] slot, so that the rest loads. A
        /// damaged chunk or state is as it was at an earlier commit, or is gone. Returns the new status,
        /// which stays `Damaged` for a save of another range or version. Nothing is written until the
        /// next step.
        ///
        /// # Errors
        /// As [`Self::scan`].
        pub $($async)? fn salvage(&mut self) -> Result<Status, StreamError<$error>> {
            self.scan()$($await)*?;
            self.parts.engine.log.salvage();
            Ok(self.parts.engine.log.status())
        }

        /// Lets steps replace whatever the slot holds, as for a new game. That save stays until the new
        /// one's first commit, unless the slot cannot be read: then it is first wiped. A world with chunks
        /// that are only in another journal, or on another card, is still refused.
        pub const fn start_afresh(&mut self) {
            self.parts.engine.may_replace = true;
        }

        /// Sets the least number of steps from one commit to the next. The default is 300, or 0 on a
        /// memory with an erase unit of one byte, which does not wear. [`Self::save`] never waits.
        pub const fn set_commit_spacing(&mut self, steps: u16) {
            self.parts.engine.pace.spacing = Some(steps);
            self.parts.engine.pace.rest = 0;
        }

        /// Empties the slot. A power cut leaves the last commit or nothing. A slot that cannot be read
        /// is wiped instead, with no reading. A world that has evicted chunks to this journal loses
        /// them, and must be reset.
        ///
        /// # Errors
        /// As [`Self::scan`], or [`Error::NotKept`].
        pub $($async)? fn delete(&mut self) -> Result<(), StreamError<$error>> {
            self.scan_or_wipe()$($await)*.map_err(|stop| self.report(stop))?;
            self.parts.engine.close();
            self.run(|engine, port| engine.log.delete(port))$($await)*.map_err(|stop| self.report(stop))
        }

        /// For a slot that the game has given up. One failed read is no reason to wipe it, but two are.
        $($async)? fn scan_or_wipe(&mut self) -> Result<(), Stop> {
            for _ in 0..2 {
                match self.run(|engine, port| engine.refresh(port))$($await)* {
                    Err(Stop::Io | Stop::Unreadable) => {}
                    scanned => return scanned,
                }
            }
            let begun = self.run(|engine, port| {
                engine.token = None;
                engine.log.begin_wipe(port);
                Ok(())
            });
            begun$($await)*
        }

        /// Appends about `budget` bytes of what has changed, erases at most once, and reads the bytes
        /// back. When no change is left, it commits them with the game's `state`. Call it each frame.
        /// On a memory that wears, commits are [spaced out](Self::set_commit_spacing), and the steps
        /// between them give [`Step::Pending`].
        ///
        /// [`Step::Done`] means that the world and the state load as they are now. The world may be
        /// edited and moved between steps. After a [`reset`](World::reset), a
        /// [`reset_over`](World::reset_over) or a whole load, or given a new world over the same base,
        /// the next commit replaces everything.
        ///
        /// A step keeps to its budget if that covers a commit and the entries of one chunk more than the
        /// game changes between two steps. If chunks change faster than that, steps exceed the budget
        /// more and more until there is a commit, so the save always finishes.
        ///
        /// # Errors
        /// As [`Self::scan`]; [`Error::NotLoaded`]; [`Error::WrongBase`] for another world over another
        /// base; [`Error::Full`] with the least range that it would take; [`Error::NotKept`];
        /// [`Error::Evicted`] for a world that depends on another journal; or [`Error::Format`], once,
        /// when it has met a damaged chunk. The last commit stays, and so do the changes: later steps
        /// try again.
        pub $($async)? fn step<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            state: &[u8],
            budget: usize,
            scratch: &mut Scratch<A::Voxel, EDGE>,
        ) -> Result<Step, StreamError<$error>> {
            let stepped = self.take_step(world, state, Some(budget), scratch)$($await)*;
            let step = stepped.map_err(|stop| self.report(stop))?;
            self.parts.engine.tell_of_damage()?;
            Ok(step)
        }

        $($async)? fn take_step<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            state: &[u8],
            budget: Option<usize>,
            scratch: &mut Scratch<A::Voxel, EDGE>,
        ) -> Result<Step, Stop> {
            if self.parts.engine.may_replace && self.parts.engine.token.is_none() {
                self.scan_or_wipe()$($await)*?;
            }
            let step = &mut Stepping::new(state, budget);
            self.run(|engine, port| Job::new(engine, port, world, scratch).step(step))$($await)*
        }

        /// Commits now, however long that takes, as before the power goes off.
        ///
        /// # Errors
        /// As [`Self::step`]. It tells of a damaged chunk only once it has committed all the others.
        pub $($async)? fn save<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            state: &[u8],
            scratch: &mut Scratch<A::Voxel, EDGE>,
        ) -> Result<(), StreamError<$error>> {
            let mut may_retry = true;
            loop {
                match self.take_step(world, state, None, scratch)$($await)* {
                    Ok(Step::Pending) => {}
                    Ok(Step::Done) => return Ok(self.parts.engine.tell_of_damage()?),
                    // Earlier steps may have counted a chunk that has changed since.
                    Err(stop) if may_retry && self.parts.port.is_full(stop) => may_retry = false,
                    Err(stop) => return Err(self.report(stop)),
                }
            }
        }

        /// [`World::travel`], which also reads back the chunks that the window reaches. From now on,
        /// committed chunks outside the window leave RAM when that runs short. It writes nothing.
        ///
        /// # Errors
        /// As [`World::travel`]; the storage's error; [`Error::NotLoaded`] if the slot has been changed
        /// by someone else; or [`Error::Format`], once, when it has met a damaged chunk. The window and
        /// its cells then stay as they were. After [`Error::Full`], a [`save`](Self::save) lets more
        /// chunks leave.
        ///
        /// Where the buffer cannot hold both windows, the old one is dropped first and read again after
        /// a failure. If that fails too, edits give [`Error::Evicted`] until a
        /// later call succeeds.
        pub $($async)? fn travel<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            min_chunk: Pos,
            scratch: &mut Scratch<A::Voxel, EDGE>,
        ) -> Result<(), StreamError<$error>> {
            let here = world.window().min;
            let mut trip = Trip::to(min_chunk);
            let moved = self.run(|engine, port| Job::new(engine, port, world, scratch).travel(&mut trip));
            let Err(stop) = moved$($await)* else { return Ok(()) };
            let error = self.report(stop);
            // The way back does nothing unless the old window was dropped. The first error is the news.
            trip.turn_back(here);
            let back = self.run(|engine, port| Job::new(engine, port, world, scratch).travel(&mut trip));
            let _ = back$($await)*;
            Err(error)
        }

        /// [`World::follow`], by way of [`Self::travel`]. Call it every frame.
        ///
        /// # Errors
        /// As [`Self::travel`].
        pub $($async)? fn follow<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            pos: Pos,
            scratch: &mut Scratch<A::Voxel, EDGE>,
        ) -> Result<bool, StreamError<$error>> {
            let min = world.following(pos);
            let moves = min != world.window().min;
            self.travel(world, min, scratch)$($await)*.map(|()| moves)
        }
    };
}

impl<S: Storage, const PAGE: usize, T: AsMut<[TableRow]>> Journal<S, PAGE, T> {
    calls!(S::Error, [], []);
}

#[cfg(feature = "embedded-storage-async")]
impl<F: NorFlash, const BUFFER: usize, T: AsMut<[TableRow]>> super::AsyncJournal<F, BUFFER, T> {
    calls!(F::Error, [async], [.await]);
}
