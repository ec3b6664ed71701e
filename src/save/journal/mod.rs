//! The journal: a world joined to a log that outlasts power cuts.
//!
//! - A chunk's delta is the value of the key that is its position.
//! - A commit is begun and finished in one step, when no chunk is due. So it is one instant.
//! - A chunk leaves RAM only once it is committed, and is read back when the window comes to it.
//!
//! `calls.rs` declares the public calls once, for the blocking and the awaited journal. Each runs a
//! method of [`Engine`], or with a world one of [`Job`], which can be called again after a wait.

#[cfg(feature = "embedded-storage-async")]
mod awaited;
mod blocking;
mod calls;
mod copy;
mod fetch;
mod load;
pub(crate) mod sizes;
mod slot;
mod step;
mod travel;

use core::num::NonZeroU32;

#[cfg(feature = "embedded-storage-async")]
pub use awaited::AsyncJournal;
pub use blocking::Journal;
pub use copy::CopyError;
pub use slot::Usage;

use self::step::Pace;
use super::chunks::Chunks;
use crate::buffer::Buffer;
use crate::error::{Error, Field, FormatError};
use crate::grid::Pos;
use crate::storage::banks::Status;
use crate::storage::log::{Hash, Label, Log, Port, Stop};
use crate::world::{Base, Scratch, World};

/// The rows of a journal's table, unless the game gives its own.
const DEFAULT_ROWS: usize = 64;
const LEAST_ROWS: usize = 8;

/// A log, and what joins it to one world.
#[derive(Debug)]
struct Engine {
    log: Log,
    /// What the world bears that the log describes, but for its chunks that are due. Without such a
    /// world, nothing is written over a save.
    token: Option<NonZeroU32>,
    /// Whether the game has agreed to lose what the slot holds.
    may_replace: bool,
    /// Whether the last commit is of a world that has been reset since, or of another.
    is_replacing: bool,
    /// Whether the last call that read chunks was refused to tell of damage.
    has_told_of_damage: bool,
    pace: Pace,
}

impl Engine {
    /// As a constant, it would hold a second copy of the log's in flash.
    const fn new() -> Self {
        Self {
            log: Log::NEW,
            token: None,
            may_replace: false,
            is_replacing: false,
            has_told_of_damage: false,
            pace: Pace::NEW,
        }
    }

    /// Comes once before each call.
    fn begin_call(&mut self, port: &mut Port<'_>) {
        if self.log.begin_call(port) {
            // Each try erases, so the next does not come at once.
            self.pace.begin_rest(port.layout);
        }
        if !self.log.is_scanned() {
            self.token = None;
        }
    }

    /// Scans the slot, and does so again if someone else has changed it.
    fn refresh(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        self.log.scan(port)?;
        if !self.log.is_unchanged(port)? {
            self.token = None;
            self.log.forget(port);
            self.log.scan(port)?;
        }
        Ok(())
    }

    /// Stops following any world, and guards the save until a load has succeeded.
    fn close(&mut self) {
        self.token = None;
        self.may_replace = false;
        self.is_replacing = false;
        self.pace.rest = 0;
    }

    /// Gives the world a token that no other world or journal is likely to have, and returns it.
    fn stamp(&self, world: &mut Chunks<'_>) -> Option<NonZeroU32> {
        let link = world.link();
        // Two journals can have the same history, but not the same place in RAM.
        let place = core::ptr::from_ref(self).addr() as u32;
        let [own, borne] = [self.token, link.token].map(|token| token.map_or(0, u32::from));
        let hash = Hash::of_words(&[own, borne, place, self.log.fingerprint()]);
        link.token = NonZeroU32::new(hash | 1);
        link.token
    }

    /// Makes a world its base, with its window at `min`.
    fn clear(&self, world: &mut Chunks<'_>, min: Pos) -> Result<(), Error> {
        // No journal has this token, so none takes the world for the one that it was following.
        self.stamp(world);
        world.link().note_reset();
        // This reset is not the game's, so it replaces no save.
        world.link().was_reset = false;
        world.clear_at(min)
    }

    /// Whether the slot may be written by one who has not loaded it.
    fn is_free(&self) -> bool {
        !self.log.contents.is_occupied && (self.may_replace || self.log.status() == Status::Empty)
    }

    /// Tells of damage that the game has yet to hear of. The notice is taken only here and by a load,
    /// as the very last thing, so that no other error can take its place.
    fn tell_of_damage(&mut self) -> Result<(), Error> {
        let Some(address) = self.log.index.damage.untold.take() else { return Ok(()) };
        Err(FormatError::new(Field::Frame, 0, address.into()).into())
    }

    /// Refuses a call that has read chunks, to tell of damage. No two in a row are refused, so the
    /// game hears of it and then gets on.
    fn refuse_for_damage(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        let told = if self.has_told_of_damage { Ok(()) } else { self.tell_of_damage() };
        self.has_told_of_damage = told.is_err();
        port.pass_on(told)
    }
}

/// What a call works on if it has a world. It is made anew after each wait.
struct Job<'a, 'p> {
    engine: &'a mut Engine,
    port: &'a mut Port<'p>,
    world: Chunks<'a>,
}

impl<'a, 'p> Job<'a, 'p> {
    fn new<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
        engine: &'a mut Engine,
        port: &'a mut Port<'p>,
        world: &'a mut World<A, B, EDGE>,
        scratch: &'a mut Scratch<A::Voxel, EDGE>,
    ) -> Self {
        Self { engine, port, world: Chunks::of(world, scratch) }
    }

    fn follows(&mut self) -> bool {
        self.engine.token.is_some() && self.engine.token == self.world.link().token
    }
}

/// The identity of the base that a label names.
const fn identity(&[_cell_bytes, _edge, identity @ ..]: &Label) -> u32 {
    u32::from_le_bytes(identity)
}
