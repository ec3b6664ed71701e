//! A log of bytes by key, safe from power cuts. It knows no cell.
//!
//! ```text
//! range: | slot 0 | slot 1 | … | slot 0 | slot 1 | … |, a bank of each slot in each half
//! bank:  | head | run mark | frames in key order | frame | frame | seal | frame | seal | torn …
//!                            the run, searched     the tail, indexed by a table in RAM
//!                            where it lies
//! ```
//!
//! - Frames count once a seal follows them. A seal is written only after all before it was synced
//!   and read back, so one behind a bad frame proves damage, where a power cut would have left none.
//! - Nothing in a frame is used before its checksum holds.
//! - After a restart nothing is written in the last commit's erase unit, since a torn word can look
//!   erased. The tail goes on in the next unit, behind a skip.
//! - A move merges the run and the tail into the other bank. The old bank stays whole until the
//!   new one has a seal. `states.rs` has every state and transition.
//! - A [`Commit`] is made in two places: by `append.rs` as it seals, and by `replay.rs` after a restart.
//!
//! Every operation can be called again after [`Stop::Wait`] or [`Stop::Later`], which is all that
//! awaited flash and a step's budget need. For that, code notes its progress before it turns from one
//! place in the memory to another.
//!
//! `docs/journal.md` gives the bytes.

mod append;
mod clear;
mod cursor;
#[cfg(feature = "embedded-storage-async")]
mod deferred;
mod device;
mod format;
mod frame;
mod index;
mod inspection;
mod layout;
mod moving;
mod port;
mod replay;
mod scan;
mod search;
mod states;
mod table;
mod verify;
mod walk;
mod writer;

pub(crate) use cursor::Cursor;
#[cfg(feature = "embedded-storage-async")]
pub(crate) use deferred::Deferred;
pub(crate) use device::{Device, Direct, Stop};
pub(crate) use format::{Hash, Label, RUN_START, SEAL_LEN};
pub(crate) use frame::{FRAME_OVERHEAD, Heading, MAX_POSITION_LEN, MAX_WINDOW_LEN, Value};
pub(crate) use layout::{Layout, Site};
pub(crate) use moving::Moved;
pub(crate) use port::{Allowance, Port, PortState};
pub(crate) use scan::Flaw;
pub use table::TableRow;

use self::index::Index;
use self::replay::{Commit, Notes};
use self::scan::Contents;
use self::states::{State, Tail};
use self::verify::Verification;
use super::banks::Status;
use crate::error::Field;

/// All that is known of one slot.
#[derive(Debug)]
pub(crate) struct Log {
    state: State,
    pub(crate) contents: Contents,
    pub(crate) index: Index,
    tail: Tail,
    /// Those that the next seal will commit.
    pub(crate) notes: Notes,
    /// The address of a seal that has yet to be read back.
    sealing: Option<u32>,
    /// The label of a bank that is to replace all that the slot holds.
    pub(crate) replacement: Option<Label>,
    /// Whether a start could find anything but the last commit, or the owner has more to commit.
    needs_commit: bool,
    /// Whether the last move or the commit behind it did not fit.
    is_crowded: bool,
    /// Whether a call has begun to write and not ended well.
    pub(crate) is_busy: bool,
    /// Whether values were given up that the owner has yet to give again.
    pub(crate) has_lost_values: bool,
    verification: Verification,
    /// It goes into the next bank's salt, for bytes that have not passed through this log's tail.
    seed: u32,
}

impl Log {
    pub(crate) const NEW: Self = Self {
        state: State::Unscanned,
        contents: Contents::NOTHING,
        index: Index::EMPTY,
        tail: Tail::Closed,
        notes: Notes::NONE,
        sealing: None,
        replacement: None,
        needs_commit: false,
        is_crowded: false,
        is_busy: false,
        has_lost_values: false,
        verification: Verification::LastSeal,
        seed: 0,
    };

    /// The last commit, unless it is a deletion.
    pub(crate) fn commit(&self) -> Option<&Commit> {
        self.contents.commit.as_ref().filter(|commit| commit.bank.label != Label::default())
    }

    /// It differs from that of any other commit.
    pub(crate) fn fingerprint(&self) -> u32 {
        self.contents.commit.as_ref().map_or(0, |commit| commit.seal.word)
    }

    pub(crate) fn status(&self) -> Status {
        match self.commit().is_some() || self.contents.whole.is_some() {
            _ if self.contents.flaw.is_some() => Status::Damaged,
            true if self.contents.was_cut => Status::Recovered,
            true => Status::Good,
            false => Status::Empty,
        }
    }

    /// That of the next commit.
    pub(crate) fn label(&self) -> Option<Label> {
        self.replacement.or(self.index.bank.map(|bank| bank.label))
    }

    /// Whether a start would find the last commit, with no damage that is known.
    pub(crate) const fn is_settled(&self) -> bool {
        !self.needs_commit && self.index.damage.met.is_none()
    }

    fn can_append(&self) -> bool {
        self.tail != Tail::Closed && self.index.damage.met.is_none()
    }

    /// Accepts the loss of what is damaged. Another version or layout is no damage.
    pub(crate) fn salvage(&mut self) {
        let is_damage = |flaw: &mut Flaw| matches!(flaw.field, Field::Frame | Field::Checksum);
        if let Some(flaw) = self.contents.flaw.take_if(is_damage) {
            self.contents.was_cut = true;
            self.contents.is_salvaged = true;
            self.index.damage.met = Some(flaw.address);
        }
    }

    /// Gives up the last commit's state, which has been damaged since the scan. The owner knows of it.
    pub(crate) fn lose_state(&mut self, address: u32) {
        if let Some(commit) = &mut self.contents.commit {
            commit.notes.state = None;
        }
        self.notes.state = None;
        self.index.damage.met = Some(address);
    }
}
