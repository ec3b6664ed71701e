//! The journal: a world's changes, appended to a log while the world is played.
//!
//! ```text
//! entry: | chunk x, y, z | the chunk's entry, as in a whole save |
//! state: | the window's lowest chunk and size | the game's state |, or nothing for a deletion
//! ```
//!
//! - A chunk's last entry before the last commit is what it holds.
//! - A commit is begun and finished in one step, when no chunk is due. So it is one instant.
//! - A chunk outside the window gets an address only once that entry is committed.
//!
//! [`Book`] is all that the journal knows. Its work is written once, over a [`Port`], and
//! `front.rs` wraps it for memories that block and for those that are awaited.

#[cfg(feature = "embedded-storage-async")]
mod awaited;
mod blocking;
mod followed;
mod frames;
mod front;
mod load;
mod locate;
pub(crate) mod sizes;
mod step;
mod stubs;
mod travel;

#[cfg(feature = "embedded-storage-async")]
pub use awaited::AsyncJournal;
pub use blocking::Journal;

use self::locate::{Filter, Repointing};
use crate::error::{Error, Invariant};
use crate::storage::banks::Status;
use crate::storage::log::{Commit, Contents, Frame, Hash, Port, Scan, Stop, Tail};
use crate::world::journaling::Marking;

/// What the journal knows of its slot, and how far it has got.
#[derive(Debug)]
struct Book {
    contents: Contents,
    is_scanned: bool,
    /// Whether the save that the slot holds was loaded, or may be replaced.
    is_open: bool,
    /// Whether a step has begun and not ended well. Its frames cannot be relied on then.
    is_busy: bool,
    /// What the world that it follows was last stamped with, or 0.
    token: u32,
    draft: Draft,
    tail: Option<Tail>,
    /// A state whose seal is being written. After an error, that seal may or may not be there.
    sealing: Option<Frame>,
    /// Of the game's state in the last commit.
    state_hash: Hash,
    /// The chunks that were due when the last step began, if it did not commit.
    backlog: usize,
    /// The entries that a step takes whatever its budget. It grows while steps do not gain on the edits.
    pace: u32,
    /// Whether the last step ended because its budget was spent.
    ran_out: bool,
    /// The chunks that are not as in the last commit although they may not be due.
    taken: Filter,
    /// A move has yet to make all chunks due.
    marking: Option<Marking>,
    /// The index in the window from which a move takes its next chunk.
    turn: usize,
    /// Whether more chunks may have come to be committed outside the window.
    may_locate: bool,
    /// Some chunks still have addresses in the bank before the last move.
    repointing: Option<Repointing>,
}

/// What has been done towards the next commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Draft {
    Nothing,
    /// Entries follow the last commit.
    Appending,
    /// All chunks are going to the spare bank.
    Moving,
    /// All chunks are being measured, which has come to this many bytes.
    Measuring(u32),
    /// It failed, so all chunks must go to the spare bank.
    Lost,
    /// They did not fit there. They are measured before the next try, which would wear the memory.
    TooLarge,
}

impl Book {
    const NEW: Self = Self {
        contents: Contents::NOTHING,
        is_scanned: false,
        is_open: false,
        is_busy: false,
        token: 0,
        draft: Draft::Nothing,
        tail: None,
        sealing: None,
        state_hash: Hash::NEW,
        backlog: usize::MAX,
        pace: 1,
        ran_out: false,
        taken: Filter::EMPTY,
        marking: None,
        turn: 0,
        may_locate: false,
        repointing: None,
    };

    const fn is_too_large(&self) -> bool {
        matches!(self.draft, Draft::TooLarge)
    }

    /// Whether the contents are what the memory holds.
    const fn is_current(&self) -> bool {
        self.is_scanned && self.sealing.is_none()
    }

    /// Goes on with a scan that began as `None`.
    fn scan(&mut self, port: &mut Port<'_>, scan: &mut Option<Scan>) -> Result<(), Stop> {
        if self.is_scanned {
            return self.settle_seal(port);
        }
        if scan.is_none() {
            self.contents = Contents::NOTHING;
        }
        scan.get_or_insert(Scan::START).run(port, &mut self.contents)?;
        self.is_scanned = true;
        Ok(())
    }

    /// Finds out whether a step that failed made its commit. Erasing a bank with such a commit would
    /// look like damage after a power cut.
    #[inline(never)]
    fn settle_seal(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        let (state, last) = (self.sealing.must()?, self.contents.commit.map(|commit| commit.bank));
        let tail = self.tail.as_mut().must()?;
        if tail.confirm(port, &state, &mut self.contents)?
            && let Some(old) = last.filter(|last| last.side != tail.bank.side)
        {
            self.repointing = Some(Repointing { old, next: state.previous });
        }
        self.sealing = None;
        Ok(())
    }

    /// The last commit, unless it is a deletion.
    fn commit(&self) -> Option<&Commit> {
        self.contents.commit.as_ref().filter(|commit| commit.state.payload_len != 0)
    }

    fn status(&self) -> Status {
        match self.commit().is_some() || self.contents.whole.is_some() {
            _ if self.contents.flaw.is_some() => Status::Damaged,
            true if self.contents.was_cut => Status::Recovered,
            true => Status::Good,
            false => Status::Empty,
        }
    }

    /// Refuses a slot that has nothing to read.
    fn check_readable(&self, port: &mut Port<'_>) -> Result<(), Stop> {
        match (self.contents.flaw, self.status()) {
            (Some((field, found, address)), _) => Err(port.reject(field, found, address)),
            (_, Status::Empty) => Err(port.refuse(Error::NoSave)),
            _ => Ok(()),
        }
    }

    fn salvage(&mut self) {
        if self.contents.flaw.take().is_some() {
            // The damage would be found again, unless the next step moves away from it.
            (self.contents.was_cut, self.draft) = (true, Draft::Lost);
        }
    }

    /// Gives up the frames since the last commit.
    fn lose_draft(&mut self) {
        (self.tail, self.marking, self.turn) = (None, None, 0);
        self.draft = match self.draft {
            Draft::TooLarge | Draft::Measuring(_) => Draft::TooLarge,
            _ => Draft::Lost,
        };
    }
}
