//! The log's states, and every transition between them.
//!
//! ```text
//!  Unscanned ─► Scanning ─► Resting ◄────────────────── seal ────────────────────┐
//!      │                    ▲  │ the bank or the table is three quarters full,   │
//!      └─► Wiping ──────────┘  │ or the bank takes no more                       │
//!                              ▼                                                 │
//!                         (Measuring) ─► (Revoking) ─► Erasing ─► Opening        │
//!                                                                    │           │
//!                                          (Filling) ◄─ a copy ── Merging        │
//!                                              │                     ▼           │
//!                                              └──────────────► CatchingUp ─► Unsealed
//! ```
//!
//! From `Resting` to `CatchingUp` frames and seals go to the old bank, if it takes them. In `Unsealed`
//! they go to the new one, and the old one still holds the last commit. Any failure leads back to
//! `Resting` at that commit, with a bank that takes no more.

use super::Log;
use super::clear::Clearing;
use super::cursor::Cursor;
use super::device::Stop;
use super::format::Label;
use super::layout::Side;
use super::moving::{Move, Moved};
use super::port::Port;
use super::replay::{Commit, Notes};
use super::scan::{Contents, Scan};
use super::verify::Verification;
use super::writer::Writer;
use crate::grid::Region;

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "there is one, and no allocator")]
pub(super) enum State {
    Unscanned,
    Scanning(Scan),
    /// The slot could not be read, and both banks are being cleared.
    Wiping(Clearing),
    /// No move is under way.
    Resting,
    /// The last move did not fit, so this one is tried without wearing the memory. It counts bytes.
    Measuring(Cursor, u32),
    /// The spare bank may hold a seal that never counted. Were its head erased first, a power cut
    /// would leave what looks like damage.
    Revoking(Clearing),
    /// The start of the spare bank is being erased.
    Erasing,
    /// Its head has yet to be read back.
    Opening(Move),
    /// The run and the tail are going to its run.
    Merging(Move, Cursor),
    /// The owner is giving its run the keys of another log.
    Filling(Move),
    /// The values that came meanwhile are going to its tail.
    CatchingUp(Move),
    /// It is the live bank, and has no seal yet.
    Unsealed,
}

/// Whether the live bank takes frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tail {
    Open,
    /// It does, behind a skip.
    BrokenOff,
    Closed,
}

impl Log {
    pub(crate) const fn is_scanned(&self) -> bool {
        !matches!(self.state, State::Unscanned | State::Scanning(_))
    }

    pub(super) const fn is_wiping(&self) -> bool {
        matches!(self.state, State::Wiping(_))
    }

    pub(crate) const fn is_unsealed(&self) -> bool {
        matches!(self.state, State::Unsealed)
    }

    pub(crate) const fn is_moving(&self) -> bool {
        self.is_scanned() && !matches!(self.state, State::Resting | State::Unsealed)
    }

    /// Comes once before each call of the journal, and says whether the last one failed as it wrote.
    pub(crate) fn begin_call(&mut self, port: &mut Port<'_>) -> bool {
        let has_failed = core::mem::take(&mut self.is_busy);
        match self.state {
            // What was read or cleared so far may have been on another card.
            State::Scanning(_) => self.forget(port),
            State::Wiping(_) if has_failed => self.forget(port),
            _ if has_failed => self.abandon(port),
            _ => {}
        }
        self.verification = Verification::LastSeal;
        port.state.forget();
        port.state.allowance = None;
        has_failed
    }

    /// Forgets all, so that the slot is scanned again.
    pub(crate) fn forget(&mut self, port: &mut Port<'_>) {
        *self = Self::NEW;
        port.state.writers.fill(Writer::IDLE);
        port.state.forget();
    }

    /// Reads the slot, unless that has been done.
    pub(crate) fn scan(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        if matches!(self.state, State::Unscanned) {
            self.state = State::Scanning(Scan::START);
        }
        let State::Scanning(scan) = &mut self.state else { return Ok(()) };
        scan.run(port, &mut self.contents, &mut self.index.table)?;
        let Scan { can_append, is_indexed, .. } = *scan;
        let table = self.index.table;
        self.return_to_commit();
        self.verification = Verification::Passed;
        if is_indexed {
            self.index.table = table;
            self.index.walk = None;
        }
        if let Some(Commit { bank, end, chain: Some(chain), .. }) = self.contents.commit
            && can_append
        {
            let next_unit = bank.aligned(end, bank.units.erase);
            *port.writer(bank.side) = Writer::among(next_unit..bank.end);
            port.writer(bank.side).chain = chain;
            self.tail = if next_unit == end { Tail::Open } else { Tail::BrokenOff };
        }
        Ok(())
    }

    /// Gives up a slot that cannot be read.
    pub(crate) fn begin_wipe(&mut self, port: &mut Port<'_>) {
        self.forget(port);
        self.state = State::Wiping(Clearing::of_bank(port, Side::First));
    }

    /// Gives up the frames since the last commit, and any move. The next commit goes to a new bank.
    pub(super) fn abandon(&mut self, port: &mut Port<'_>) {
        self.return_to_commit();
        self.needs_commit = true;
        self.has_lost_values = true;
        port.state.writers.fill(Writer::IDLE);
    }

    fn return_to_commit(&mut self) {
        let commit = self.contents.commit.as_ref().filter(|_| self.replacement.is_none());
        self.index.turn_to(commit.map(|commit| commit.bank), commit.map_or(0, |commit| commit.end));
        self.notes = commit.map_or(Notes::NONE, |commit| commit.notes);
        self.state = State::Resting;
        self.tail = Tail::Closed;
        self.sealing = None;
    }

    /// Lets readers see just the last commit.
    pub(crate) fn rewind(&mut self, port: &mut Port<'_>) {
        // A scan that has waited may have found a commit, and must still go on to its end.
        if !self.is_scanned() {
            return;
        }
        let was_replacing = self.replacement.take().is_some();
        let has_draft = self.index.end != self.contents.commit.map_or(0, |commit| commit.end);
        if self.is_wiping() {
            self.forget(port);
        } else if was_replacing || has_draft {
            self.abandon(port);
        } else if self.is_moving() {
            // It may have left out keys that were due.
            self.state = State::Resting;
            *port.writer(self.contents.spare) = Writer::IDLE;
        }
    }

    /// Lets the next commit hold only what is given from now on.
    pub(crate) fn replace(&mut self, port: &mut Port<'_>, label: Label) {
        self.replacement = Some(label);
        self.is_crowded = false;
        self.needs_commit = true;
        if !self.is_wiping() {
            self.abandon(port);
        }
    }

    /// The live bank or the table takes no more, so a move must come first.
    pub(super) fn demand_move(&mut self, port: &mut Port<'_>) {
        if self.is_unsealed() {
            // The bank that would be moved to holds the last commit.
            self.is_crowded = self.can_append();
            self.abandon(port);
        }
        self.begin_move(port);
    }

    pub(super) fn begin_move(&mut self, port: &mut Port<'_>) {
        if !matches!(self.state, State::Resting) {
            return;
        }
        let spare = self.contents.spare;
        let loose_seal = self.contents.loose_seal.filter(|at| port.layout.bank(spare).contains(at));
        self.state = if self.is_crowded {
            State::Measuring(Cursor::new(Region::ALL), 0)
        } else if let Some(address) = loose_seal {
            State::Revoking(Clearing::of_seal(port, spare, address))
        } else {
            *port.writer(spare) = Writer::among(port.layout.bank(spare));
            State::Erasing
        };
    }

    /// Goes on from a state whose work is done. Returns what the owner must hear of first, if anything.
    #[inline(never)] // Its frame would lie under every read of a move, past 2 KiB of stack.
    pub(super) fn end_state(&mut self, port: &mut Port<'_>) -> Result<Option<Moved>, Stop> {
        match &mut self.state {
            State::Wiping(Clearing { side: Side::First, .. }) => {
                self.state = State::Wiping(Clearing::of_bank(port, Side::Second));
            }
            State::Wiping(_) => self.state = State::Resting,
            &mut State::Measuring(_, len) => {
                self.state = State::Resting;
                return Ok(Some(Moved::Measured(len)));
            }
            State::Revoking(_) => {
                self.contents.loose_seal = None;
                self.state = State::Resting;
                self.begin_move(port);
            }
            State::Erasing => self.state = State::Opening(self.write_head(port)?),
            State::Opening(new) => {
                self.state = State::Merging(*new, Cursor::new(Region::ALL));
                return Ok(Some(Moved::Opened));
            }
            State::Merging(new, _) | State::Filling(new) => {
                new.end_run(port);
                self.state = State::CatchingUp(*new);
            }
            State::CatchingUp(new) => {
                new.write_run_mark(port)?;
                self.index.turn_to(Some(new.bank), port.writer(new.bank.side).end());
                port.state.forget();
                self.notes = Notes::NONE;
                self.tail = Tail::Open;
                self.state = State::Unsealed;
                return Ok(Some(Moved::Wholly));
            }
            State::Unscanned | State::Scanning(_) | State::Resting | State::Unsealed => {
                return Err(Stop::Broken);
            }
        }
        Ok(None)
    }

    /// Opens a bank whose run the owner fills. `seed` must depend on all the bytes that are to come.
    pub(crate) fn begin_filling(&mut self, port: &mut Port<'_>, seed: u32) -> Result<(), Stop> {
        self.seed = seed;
        loop {
            if let State::Merging(new, _) = self.state {
                self.state = State::Filling(new);
                return Ok(());
            }
            self.begin_move(port);
            self.advance_alone(port)?;
        }
    }

    /// Makes a commit the slot's last, now that its seal has been read back.
    pub(super) fn confirm(&mut self, port: &mut Port<'_>, commit: Commit) {
        let sequence = self.contents.sequence;
        let spare = commit.bank.side.other();
        let loose_seal = self.contents.loose_seal.filter(|_| !self.is_unsealed());
        self.contents =
            Contents { commit: Some(commit), spare, sequence, loose_seal, ..Contents::NOTHING };
        self.index.end = commit.end;
        self.sealing = None;
        self.needs_commit = false;
        self.replacement = None;
        if !self.is_unsealed() {
            return self.consider_move(port);
        }
        // Another move would gain nothing now, unless the tail has outgrown the table.
        self.state = State::Resting;
        if !self.index.table.is_whole() {
            self.begin_move(port);
        }
    }
}
