//! The store's states, and every transition between them.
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

use super::clear::Clearing;
use super::cursor::Cursor;
use super::device::Stop;
use super::format::{Bank, HEAD_LEN, Hash, Label, RUN_MARK_LEN, Version};
use super::index::Index;
use super::layout::Side;
use super::merge::{Measure, Move, PIECE_LEN, Piece};
use super::port::Port;
use super::replay::{Commit, Notes};
use super::scan::{Contents, Scan};
use super::verify::Verification;
use super::writer::{Allowance, Writer};
use crate::error::{Error, Field, Invariant};
use crate::grid::{Pos, Region};
use crate::storage::banks::Status;

/// A tail of more bytes than this is moved, if it has also had room for that many commits.
const LONGEST_TAIL: u32 = 176 * 1024;
const LEAST_COMMITS: u32 = 352;

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "there is one, and no allocator")]
pub(super) enum State {
    Unscanned,
    Scanning(Scan),
    /// The slot could not be read, and both banks are being cleared.
    Wiping(Clearing),
    /// No move is under way.
    Resting,
    /// The last move did not fit, so this one is tried without wearing the memory.
    Measuring(Measure),
    /// The spare bank may hold a seal that never counted. Were its head erased first, a power cut
    /// would leave what looks like damage.
    Revoking(Clearing),
    /// The start of the spare bank is being erased.
    Erasing,
    /// Its head has yet to be read back.
    Opening(Move),
    /// The run and the tail are going to its run.
    Merging(Move, Cursor),
    /// The owner is giving its run the keys of another store.
    Filling(Move),
    /// The entries that came meanwhile are going to its tail.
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

/// What [`Store::advance`] came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Moved {
    /// No move is under way.
    Nothing,
    /// It needs the next step's allowance.
    Partly,
    /// The new bank is the live one.
    Wholly,
    /// The keys that are not due take this many bytes. Pass the verdict to [`Store::judge_fit`].
    Measured(u32),
}

#[derive(Debug)]
pub(crate) struct Store {
    pub(super) state: State,
    pub(crate) contents: Contents,
    pub(crate) index: Index,
    pub(super) tail: Tail,
    /// Those that the next seal will commit.
    pub(crate) notes: Notes,
    /// The address of a seal that has yet to be read back.
    pub(super) sealing: Option<u32>,
    /// The label of a bank that is to replace all that the slot holds.
    replacement: Option<Label>,
    /// Whether a start could find anything but the last commit, or the owner has more to commit.
    pub(super) needs_commit: bool,
    /// Whether the last move or the commit behind it did not fit.
    is_crowded: bool,
    /// Whether a call has begun to write and not ended well.
    pub(crate) is_busy: bool,
    /// Whether entries were given up that the owner has yet to give again.
    pub(crate) has_lost_entries: bool,
    pub(super) verification: Verification,
    /// It goes into the next bank's salt, for bytes that have not passed through this store's tail.
    seed: u32,
}

impl Store {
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
        has_lost_entries: false,
        verification: Verification::LastSeal,
        seed: 0,
    };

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
        let (can_append, is_indexed, table) = (scan.can_append, scan.is_indexed, self.index.table);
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
        self.has_lost_entries = true;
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

    /// Accepts the loss of what is damaged. Another version or layout is no damage.
    pub(crate) fn salvage(&mut self) {
        let flaw =
            self.contents.flaw.take_if(|flaw| matches!(flaw.field, Field::Frame | Field::Checksum));
        if let Some(flaw) = flaw {
            self.contents.was_cut = true;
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

    /// The last commit, unless it is a deletion.
    pub(crate) fn commit(&self) -> Option<&Commit> {
        self.contents.commit.as_ref().filter(|commit| commit.bank.label != Label::default())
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

    pub(crate) const fn is_scanned(&self) -> bool {
        !matches!(self.state, State::Unscanned | State::Scanning(_))
    }

    pub(crate) const fn is_wiping(&self) -> bool {
        matches!(self.state, State::Wiping(_))
    }

    pub(crate) const fn is_replacing(&self) -> bool {
        self.replacement.is_some()
    }

    pub(crate) const fn is_unsealed(&self) -> bool {
        matches!(self.state, State::Unsealed)
    }

    pub(crate) const fn is_moving(&self) -> bool {
        self.is_scanned() && !matches!(self.state, State::Resting | State::Unsealed)
    }

    pub(super) fn can_append(&self) -> bool {
        self.tail != Tail::Closed && self.index.damage.met.is_none()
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

    /// Begins a move in good time, so that it can be over before one is demanded.
    pub(super) fn consider_move(&mut self, port: &mut Port<'_>) {
        let Some(bank) = &self.index.bank else { return };
        let rows = self.index.table.used(port.rows).len();
        // Every start reads the whole tail, but for the unused ends of its blocks.
        let longest_tail = LONGEST_TAIL.max(bank.units.commit.saturating_mul(LEAST_COMMITS));
        if rows >= port.rows.len() - port.rows.len() / 4
            || bank.end - self.index.end < (bank.end - bank.run_end) / 4
            || self.index.end - bank.run_end > longest_tail
        {
            self.begin_move(port);
        }
    }

    fn begin_move(&mut self, port: &mut Port<'_>) {
        if !matches!(self.state, State::Resting) {
            return;
        }
        let spare = self.contents.spare;
        let loose_seal = self.contents.loose_seal.filter(|at| port.layout.bank(spare).contains(at));
        self.state = if self.is_crowded {
            State::Measuring(Measure { cursor: Cursor::new(Region::ALL), len: 0 })
        } else if let Some(address) = loose_seal {
            State::Revoking(Clearing::of_seal(port, spare, address))
        } else {
            *port.writer(spare) = Writer::among(port.layout.bank(spare));
            State::Erasing
        };
    }

    /// Takes the bytes of all frames that the next commit needs, after [`Moved::Measured`].
    pub(crate) fn judge_fit(&mut self, port: &mut Port<'_>, frames_len: u32) -> Result<(), Stop> {
        let bank_len = port.layout.bank_len_for(frames_len);
        if bank_len > port.layout.bank_len {
            return Err(port.refuse(Error::Full { needed: port.layout.range_for(bank_len) }));
        }
        self.is_crowded = false;
        self.begin_move(port);
        Ok(())
    }

    /// Spends an allowance on the move that is under way. `is_due` names the keys that the owner
    /// will give before the next seal, whose old values are not needed.
    pub(crate) fn advance(
        &mut self,
        port: &mut Port<'_>,
        allowance: &mut Allowance,
        is_due: &mut dyn FnMut(&Pos) -> bool,
    ) -> Result<Moved, Stop> {
        while self.is_moving() && allowance.bytes >= PIECE_LEN {
            match self.take_piece(port, allowance, is_due)? {
                Piece::Done => {}
                Piece::Later => return Ok(Moved::Partly),
                Piece::Last => {
                    if let Some(moved) = self.end_state(port, allowance)? {
                        return Ok(moved);
                    }
                }
                piece @ (Piece::NoRoom | Piece::Misread) => {
                    self.is_crowded = piece == Piece::NoRoom;
                    self.abandon(port);
                }
            }
        }
        Ok(if self.is_moving() { Moved::Partly } else { Moved::Nothing })
    }

    /// Does a little of the work of the present state.
    fn take_piece(
        &mut self,
        port: &mut Port<'_>,
        allowance: &mut Allowance,
        is_due: &mut dyn FnMut(&Pos) -> bool,
    ) -> Result<Piece, Stop> {
        let last_if = |is_done: bool| if is_done { Piece::Last } else { Piece::Later };
        let index = &mut self.index;
        match &mut self.state {
            State::Wiping(clearing) | State::Revoking(clearing) => {
                clearing.advance(port, allowance).map(last_if)
            }
            State::Measuring(measure) => measure.advance(port, index, allowance, is_due),
            State::Erasing => {
                let len = port.layout.units.run_start();
                if len > port.layout.bank_len {
                    return Ok(Piece::NoRoom);
                }
                // The commit that is about to be relied on may have been found in a cache.
                port.device.sync()?;
                port.erase_for(self.contents.spare, len, allowance).map(last_if)
            }
            State::Opening(new) => new.begin_run(port).map(|()| Piece::Last),
            State::Merging(new, cursor) => new.merge(port, index, cursor, allowance, is_due),
            State::Filling(_) => Ok(Piece::Last),
            State::CatchingUp(new) => new.catch_up(port, index, allowance),
            State::Unscanned | State::Scanning(_) | State::Resting | State::Unsealed => {
                Err(Stop::Broken)
            }
        }
    }

    /// Goes on from a state whose work is done. Returns what the owner must hear of first, if anything.
    fn end_state(
        &mut self,
        port: &mut Port<'_>,
        allowance: &mut Allowance,
    ) -> Result<Option<Moved>, Stop> {
        match &mut self.state {
            State::Wiping(Clearing { side: Side::First, .. }) => {
                self.state = State::Wiping(Clearing::of_bank(port, Side::Second));
            }
            State::Wiping(_) => self.state = State::Resting,
            &mut State::Measuring(Measure { len, .. }) => {
                self.state = State::Resting;
                return Ok(Some(Moved::Measured(len)));
            }
            State::Revoking(_) => {
                self.contents.loose_seal = None;
                self.state = State::Resting;
                self.begin_move(port);
            }
            State::Erasing => {
                let bank = self.next_bank(port)?;
                self.state = State::Opening(Move::begin(port, bank, self.index.end)?);
                self.contents.sequence = Some(bank.sequence);
                allowance.spend(HEAD_LEN);
            }
            State::Opening(new) => self.state = State::Merging(*new, Cursor::new(Region::ALL)),
            State::Merging(new, _) | State::Filling(new) => {
                new.end_run(port);
                self.state = State::CatchingUp(*new);
            }
            State::CatchingUp(new) => {
                new.write_run_mark(port)?;
                allowance.spend(RUN_MARK_LEN);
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

    /// Goes on towards a bank whose run the owner fills, and says whether it is ready for that.
    /// `seed` must depend on all the bytes that are to come.
    pub(crate) fn begin_filling(&mut self, port: &mut Port<'_>, seed: u32) -> Result<bool, Stop> {
        self.seed = seed;
        self.begin_move(port);
        if let State::Merging(new, _) = self.state {
            self.state = State::Filling(new);
            return Ok(true);
        }
        let allowance = &mut { Allowance::WHOLE };
        match self.take_piece(port, allowance, &mut |_| false)? {
            Piece::Last => self.end_state(port, allowance).map(|_| false),
            Piece::NoRoom => self.judge_fit(port, 0).map(|()| false),
            _ => Ok(false),
        }
    }

    fn next_bank(&self, port: &mut Port<'_>) -> Result<Bank, Stop> {
        let side = self.contents.spare;
        let range = port.layout.bank(side);
        let sequence = self.contents.sequence.map_or(1, |newest| newest.wrapping_add(1));
        // The salt depends on every byte that will be in the run, so none of those can depend on it.
        let last_seal = self.contents.commit.map_or(0, |commit| commit.seal.word);
        let since = port.writer(side.other()).chain.value();
        Ok(Bank {
            label: self.label().must()?,
            start: range.start,
            end: range.end,
            side,
            version: Version::Two,
            sequence,
            units: port.layout.units,
            salt: Hash::of_words(&[last_seal, since, self.seed, sequence, range.start]),
            run_end: range.end,
        })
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
