//! The journal: a world joined to a store that outlasts power cuts.
//!
//! - A chunk's entry is the value of the key that is its position.
//! - A commit is begun and finished in one step, when no chunk is due. So it is one instant.
//! - A chunk leaves RAM only once it is committed, and is read back when the window comes to it.
//!
//! The work is written once, as methods of [`Tie`] that can be called again after a wait. `front.rs`
//! wraps them for memories that block and for those that are awaited.

#[cfg(feature = "embedded-storage-async")]
mod awaited;
mod blocking;
mod copy;
mod fetch;
mod front;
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
use crate::error::Error;
use crate::storage::banks::Status;
use crate::storage::log::{Hash, Label, Port, Stop, Store};

/// The rows of a journal's table, unless the game gives its own.
const DEFAULT_ROWS: usize = 64;
const LEAST_ROWS: usize = 8;

/// A store, and what joins it to one world.
#[derive(Debug)]
struct Tie {
    store: Store,
    /// What the world bears that the store describes, but for its chunks that are due. Without such a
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

impl Tie {
    const NEW: Self = Self {
        store: Store::NEW,
        token: None,
        may_replace: false,
        is_replacing: false,
        has_told_of_damage: false,
        pace: Pace::NEW,
    };

    /// Comes once before each call.
    fn begin_call(&mut self, port: &mut Port<'_>) {
        if self.store.begin_call(port) {
            // Each try erases, so the next does not come at once.
            self.pace.begin_rest(port.layout);
        }
        if !self.store.is_scanned() {
            self.token = None;
        }
    }

    /// Scans the slot, and does so again if someone else has changed it.
    fn refresh(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        self.store.scan(port)?;
        if !self.store.is_unchanged(port)? {
            self.token = None;
            self.store.forget(port);
            self.store.scan(port)?;
        }
        Ok(())
    }

    fn begin_wipe(&mut self, port: &mut Port<'_>) {
        self.token = None;
        self.store.begin_wipe(port);
    }

    /// Refuses a slot that someone else has changed.
    fn check_unchanged(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        if self.store.is_unchanged(port)? { Ok(()) } else { Err(port.refuse(Error::NotLoaded)) }
    }

    /// The address of damage that a call has met and should be refused for. No two calls in a row are,
    /// so the game hears of it and then gets on.
    fn damage_to_tell(&mut self) -> Option<u32> {
        let damage = self.store.index.damage.untold.take_if(|_| !self.has_told_of_damage);
        self.has_told_of_damage = damage.is_some();
        damage
    }

    fn follows(&self, world: &mut Chunks<'_>) -> bool {
        self.token.is_some() && self.token == world.link().token
    }

    /// Gives the world a token that no other world or journal is likely to have, and returns it.
    fn stamp(&self, world: &mut Chunks<'_>) -> Option<NonZeroU32> {
        let link = world.link();
        // Two journals can have the same history, but not the same place in RAM.
        let place = core::ptr::from_ref(self).addr() as u32;
        let [own, borne] = [self.token, link.token].map(|token| token.map_or(0, NonZeroU32::get));
        link.token =
            NonZeroU32::new(Hash::of_words(&[own, borne, place, self.store.fingerprint()]) | 1);
        link.token
    }

    /// Whether the slot may be written by one who has not loaded it.
    fn is_free(&self) -> bool {
        !self.store.contents.is_occupied
            && (self.may_replace || self.store.status() == Status::Empty)
    }
}

/// The identity of the base that a label names.
const fn identity(&[_cell_bytes, _edge, identity @ ..]: &Label) -> u32 {
    u32::from_le_bytes(identity)
}
