//! The calls that [`Journal`](super::Journal) and its awaited twin share.

use super::copy::{CopyStop, Copying, End};
use super::{LEAST_ROWS, Tie};
use crate::error::{Error, StreamError};
use crate::storage::log::{Device, Layout, Port, PortState, Site, Stop, TableRow};
use crate::storage::memory::{Geometry, Page};

/// All of a journal but its memory.
#[derive(Debug)]
pub(super) struct Parts<const PAGE: usize, T> {
    pub(super) tie: Tie,
    site: Site,
    layout: Option<Layout>,
    port: PortState,
    input: Page<PAGE>,
    outputs: [Page<PAGE>; 2],
    table: T,
}

impl<const PAGE: usize, T: AsMut<[TableRow]>> Parts<PAGE, T> {
    pub(super) const fn new(site: Site, table: T) -> Self {
        const { assert!(PAGE >= 1 && PAGE <= 1 << 20, "the page must hold 1 byte to 1 MiB") };
        Self {
            tie: Tie::NEW,
            site,
            layout: None,
            port: PortState::NEW,
            input: Page([0; PAGE]),
            outputs: [Page([0; PAGE]), Page([0; PAGE])],
            table,
        }
    }

    /// Comes once before a job.
    pub(super) fn prepare(
        &mut self,
        device: &mut dyn Device,
        geometry: Geometry,
        tear_size: u32,
    ) -> Result<(), Stop> {
        if self.layout.is_none() {
            if self.table.as_mut().len() < LEAST_ROWS {
                return Err(self.port.refuse(Error::SliceTooShort { needed: LEAST_ROWS }));
            }
            let layout = Layout::new(&self.site, geometry, tear_size, PAGE as u32);
            self.layout = Some(layout.map_err(|argument| self.port.refuse(argument))?);
        }
        let (tie, mut port) = self.open(device)?;
        tie.begin_call(&mut port);
        Ok(())
    }

    pub(super) fn open<'a>(
        &'a mut self,
        device: &'a mut dyn Device,
    ) -> Result<(&'a mut Tie, Port<'a>), Stop> {
        let [first, second] = &mut self.outputs;
        let port = Port {
            device,
            layout: self.layout.as_ref().ok_or(Stop::Broken)?,
            state: &mut self.port,
            input: &mut self.input.0,
            outputs: [&mut first.0, &mut second.0],
            rows: self.table.as_mut(),
        };
        Ok((&mut self.tie, port))
    }

    pub(super) fn copy_to<const OTHER: usize>(
        &mut self,
        device: &mut dyn Device,
        target: &mut Parts<OTHER, impl AsMut<[TableRow]>>,
        target_device: &mut dyn Device,
        copying: &mut Copying,
    ) -> Result<(), CopyStop> {
        let (tie, port) = &mut self.open(device).map_err(CopyStop::Source)?;
        let source = &mut End { tie, port };
        let (tie, port) = &mut target.open(target_device).map_err(CopyStop::Target)?;
        copying.run(source, &mut End { tie, port })
    }

    pub(super) fn is_full(&self, stop: Stop) -> bool {
        stop == Stop::Refused && matches!(self.port.failure, Error::Full { .. })
    }

    pub(super) fn report<E>(&self, stop: Stop, error: &mut Option<E>) -> StreamError<E> {
        stop.report(&self.port.failure, error.take())
    }
}

/// Declares the calls, in a type that has `parts`, a `report`, and a `run` which repeats its job after
/// a wait. Errors stay small until they are reported, to spare the stack.
macro_rules! operations {
    ($error:ty, [$($async:tt)?], [$($await:tt)*]) => {
        /// Finds the slot's last commit. Only the first call reads; the others below make it when they
        /// must. It checks what was saved since the last move between the banks. Older chunks are
        /// checked when they are read.
        ///
        /// # Errors
        /// The storage's error, or [`Error::Invalid`](crate::Error::Invalid) if the range does not
        /// start on an erase unit, lie inside the storage or hold two units a slot, or if the units
        /// do not suit each other or the page.
        pub $($async)? fn scan(&mut self) -> Result<Status, StreamError<$error>> {
            let scanned = self.run(|tie, port| tie.store.scan(port))$($await)*;
            scanned.map(|()| self.parts.tie.store.status()).map_err(|stop| self.report(stop))
        }

        /// What the last commit says about itself. Its `len` is the bytes in use in its bank.
        ///
        /// # Errors
        /// As [`Self::scan`]; [`Error::NoSave`](crate::Error::NoSave) if the slot is empty, and
        /// [`Error::Format`](crate::Error::Format) if it is damaged.
        pub $($async)? fn inspect(&mut self) -> Result<Info, StreamError<$error>> {
            self.run(|tie, port| tie.inspect(port))$($await)*.map_err(|stop| self.report(stop))
        }

        /// How full the slot is. It reads nothing once the slot has been scanned, so a game can watch
        /// it and warn the player well before a step gives [`Error::Full`](crate::Error::Full).
        ///
        /// # Errors
        /// As [`Self::scan`].
        pub $($async)? fn usage(&mut self) -> Result<Usage, StreamError<$error>> {
            self.run(|tie, port| tie.usage(port))$($await)*.map_err(|stop| self.report(stop))
        }

        /// The smallest box of chunks around all that the journal holds, as for a map. It reads and checks
        /// all of them.
        ///
        /// # Errors
        /// As [`Self::scan`], or [`Error::Format`](crate::Error::Format), once, when it has met a damaged
        /// chunk.
        pub $($async)? fn extent(&mut self) -> Result<Region, StreamError<$error>> {
            let mut extent = Region::EMPTY;
            let mut cursor = Cursor::new(Region::ALL);
            let read = self.run(|tie, port| tie.widen(port, &mut extent, &mut cursor))$($await)*;
            read.map(|()| extent).map_err(|stop| self.report(stop))
        }

        /// Reads the game's state as of the last commit to the start of `buffer`, without a world.
        ///
        /// # Errors
        /// As [`Self::inspect`], or [`Error::SliceTooShort`](crate::Error::SliceTooShort). A state that has
        /// been damaged since the scan gives [`Error::Format`](crate::Error::Format) once, and is then empty.
        pub $($async)? fn read_state<'b>(
            &mut self,
            buffer: &'b mut [u8],
        ) -> Result<&'b [u8], StreamError<$error>> {
            let read = self.run(|tie, port| tie.read_state(port, buffer))$($await)*;
            read.and_then(|len| Ok(buffer.get(..len).must()?)).map_err(|stop| self.report(stop))
        }

        /// Replaces the world's changes with those of the last commit, and lets steps add to it. The
        /// window stays where it is, and chunks outside it stay in the journal until it reaches them.
        ///
        /// If the slot is [`Status::Empty`], a world that came from a save or went to one is cleared.
        /// One that the game has only just built is left alone.
        ///
        /// # Errors
        /// As [`Self::scan`]; [`Error::Format`](crate::Error::Format), also for
        /// [`Status::Damaged`]; [`Error::WrongBase`](crate::Error::WrongBase); or
        /// [`Error::Full`](crate::Error::Full). Each leaves the world as its base with its window
        /// where it was, and the save safe from being replaced.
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
            let mut load = Load::new(resumes);
            let loaded = self.run(|tie, port| tie.load(port, &mut Chunks::of(world, scratch), &mut load));
            let Err(stop) = loaded$($await)* else { return Ok(self.parts.tie.store.status()) };
            self.parts.tie.clear(&mut Chunks::of(world, scratch), here)?;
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
            self.parts.tie.store.salvage();
            Ok(self.parts.tie.store.status())
        }

        /// Lets steps replace whatever the slot holds, as for a new game. That save stays until the new
        /// one's first commit, unless the slot cannot be read: then it is first wiped.
        pub const fn start_afresh(&mut self) {
            self.parts.tie.may_replace = true;
        }

        /// Sets the least number of steps from one commit to the next. The default is 300, or 0 on a
        /// memory with an erase unit of one byte, which does not wear. [`Self::save`] never waits.
        pub const fn set_commit_spacing(&mut self, steps: u16) {
            self.parts.tie.pace.spacing = Some(steps);
            self.parts.tie.pace.rest = 0;
        }

        /// Empties the slot. A power cut leaves the last commit or nothing. A slot that cannot be read
        /// is wiped instead, with no reading. A world that has evicted chunks to this journal loses
        /// them, and must be reset.
        ///
        /// # Errors
        /// As [`Self::scan`], or [`Error::NotKept`](crate::Error::NotKept).
        pub $($async)? fn delete(&mut self) -> Result<(), StreamError<$error>> {
            self.scan_or_wipe()$($await)*.map_err(|stop| self.report(stop))?;
            let mut stage = Deletion::Beginning;
            self.run(|tie, port| tie.delete(port, &mut stage))$($await)*.map_err(|stop| self.report(stop))
        }

        /// For a slot that the game has given up. One failed read is no reason to wipe it, but two are.
        $($async)? fn scan_or_wipe(&mut self) -> Result<(), Stop> {
            for _ in 0..2 {
                match self.run(|tie, port| tie.refresh(port))$($await)* {
                    Err(Stop::Io | Stop::Unreadable) => {}
                    scanned => return scanned,
                }
            }
            let begun = self.run(|tie, port| {
                tie.begin_wipe(port);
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
        /// As [`Self::scan`]; [`Error::NotLoaded`](crate::Error::NotLoaded);
        /// [`Error::WrongBase`](crate::Error::WrongBase) for another world over another base;
        /// [`Error::Full`](crate::Error::Full) with the least range that it would take;
        /// [`Error::NotKept`](crate::Error::NotKept); [`Error::Evicted`](crate::Error::Evicted) for
        /// a world that depends on another journal; or [`Error::Format`](crate::Error::Format), once,
        /// when it has met a damaged chunk. The last commit stays, and so do the changes: later steps
        /// try again.
        pub $($async)? fn step<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            state: &[u8],
            budget: usize,
            scratch: &mut Scratch<A::Voxel, EDGE>,
        ) -> Result<Step, StreamError<$error>> {
            let mut pass = Pass::new(budget);
            self.take_step(world, state, scratch, &mut pass)$($await)*.map_err(|stop| self.report(stop))?;
            pass.damage.map_or(Ok(pass.outcome), |address| Err(damage_at(address).into()))
        }

        $($async)? fn take_step<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            state: &[u8],
            scratch: &mut Scratch<A::Voxel, EDGE>,
            pass: &mut Pass,
        ) -> Result<(), Stop> {
            if self.parts.tie.may_replace && self.parts.tie.token.is_none() {
                self.scan_or_wipe()$($await)*?;
            }
            self.run(|tie, port| tie.step(port, &mut Chunks::of(world, scratch), state, pass))$($await)*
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
            let mut damage = None;
            loop {
                let mut pass = Pass::urgent();
                let stepped = self.take_step(world, state, scratch, &mut pass)$($await)*;
                damage = damage.or(pass.damage);
                match stepped {
                    Ok(()) if pass.outcome == Step::Pending => {}
                    Ok(()) => return damage.map_or(Ok(()), |address| Err(damage_at(address).into())),
                    // Earlier steps may have counted a chunk that has changed since.
                    Err(stop) if may_retry && self.parts.is_full(stop) => may_retry = false,
                    Err(stop) => return Err(self.report(stop)),
                }
            }
        }

        /// [`World::travel`], which also reads back the chunks that the window reaches. From now on,
        /// committed chunks outside the window leave RAM when that runs short. It writes nothing.
        ///
        /// # Errors
        /// As [`World::travel`]; the storage's error; [`Error::NotLoaded`](crate::Error::NotLoaded) if
        /// the slot has been changed by someone else; or [`Error::Format`](crate::Error::Format), once,
        /// when it has met a damaged chunk. The window and its cells then stay as they were. After
        /// [`Error::Full`](crate::Error::Full), a [`save`](Self::save) lets more chunks leave.
        ///
        /// Where the buffer cannot hold both windows, the old one is dropped first and read again after
        /// a failure. If that fails too, edits give [`Error::Evicted`](crate::Error::Evicted) until a
        /// later call succeeds.
        pub $($async)? fn travel<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            min_chunk: Pos,
            scratch: &mut Scratch<A::Voxel, EDGE>,
        ) -> Result<(), StreamError<$error>> {
            self.go(world, min_chunk, scratch)$($await)*.map(drop)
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
            self.go(world, world.following(pos), scratch)$($await)*
        }

        /// Moves the window, and says whether it is elsewhere now.
        $($async)? fn go<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
            &mut self,
            world: &mut World<A, B, EDGE>,
            min: Pos,
            scratch: &mut Scratch<A::Voxel, EDGE>,
        ) -> Result<bool, StreamError<$error>> {
            let here = world.window().min;
            let mut trip = Trip::to(min);
            let moved = self.run(|tie, port| tie.travel(port, &mut Chunks::of(world, scratch), &mut trip));
            let Err(stop) = moved$($await)* else { return Ok(min != here) };
            let error = self.report(stop);
            // The way back does nothing unless the old window was dropped. The first error is the news.
            trip.turn_back(here);
            let back = self.run(|tie, port| tie.travel(port, &mut Chunks::of(world, scratch), &mut trip));
            let _ = back$($await)*;
            Err(error)
        }
    };
}

pub(super) use operations;

/// What [`operations`] names.
pub(super) mod names {
    pub(in super::super) use super::super::fetch::damage_at;
    pub(in super::super) use super::super::load::Load;
    pub(in super::super) use super::super::slot::{Deletion, Usage};
    pub(in super::super) use super::super::step::Pass;
    pub(in super::super) use super::super::travel::Trip;
    pub(crate) use crate::buffer::Buffer;
    pub(crate) use crate::error::Invariant;
    pub(crate) use crate::grid::{Pos, Region};
    pub(crate) use crate::save::Info;
    pub(in super::super) use crate::save::chunks::Chunks;
    pub(crate) use crate::storage::banks::Status;
    pub(crate) use crate::storage::log::Cursor;
    pub(crate) use crate::world::{Base, Scratch, Step, World};
}
