//! Finding a bank's last commit, and the damage before it.

use super::device::Stop;
use super::format::{Bank, Version};
use super::frame::{Frame, Heading, Value};
use super::inspection::{Fault, Obstacle};
use super::port::Port;
use super::search::{LOOK_AHEAD, Search};
use super::table::{Table, TableRow};
use super::verify::KnownWord;
use super::walk::{Found, Walk};
use crate::bits::Crc32c;
use crate::grid::Region;

/// A seal that counts, and what it makes safe.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Commit {
    pub(crate) bank: Bank,
    /// Where the next frame would start.
    pub(crate) end: u32,
    pub(crate) notes: Notes,
    pub(super) seal: KnownWord,
    /// It cannot be known behind damage.
    pub(super) chain: Option<Crc32c>,
}

/// What a commit holds beside its keys. Either is missing only if it was lost to damage.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Notes {
    pub(crate) window: Option<Region>,
    pub(crate) state: Option<Value>,
}

impl Notes {
    pub(crate) const NONE: Self = Self { window: None, state: None };

    pub(crate) fn frames_len(&self) -> u32 {
        self.window.map_or(0, |window| Heading::Window(window).frame_len(0))
            + self.state.map_or(0, |state| Heading::State.frame_len(state.len()))
    }

    pub(super) fn take_in(&mut self, frame: &Frame, version: Version) {
        if let Heading::Window(window) = frame.heading {
            self.window = Some(window);
        }
        match (frame.heading, version) {
            (Heading::State, _) | (Heading::Window(_), Version::One) => {
                self.state = Some(frame.value)
            }
            _ => {}
        }
    }
}

/// A commit on a disk whose seal may have torn the frames in its own block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Doubt {
    /// That of the first bad frame.
    pub(super) address: u32,
    pub(super) seal: u32,
}

/// A walk over a whole tail, and what it has found.
#[derive(Debug)]
pub(super) struct Replay {
    pub(super) bank: Bank,
    /// The last commit that is not in doubt.
    pub(super) commit: Option<Commit>,
    pub(super) doubt: Option<Doubt>,
    /// The address of the first bad frame that a seal follows.
    pub(super) damage: Option<u32>,
    /// Whether frames follow the last seal, and whether the table has rows for any.
    pub(super) has_leftovers: bool,
    pub(super) has_leftover_rows: bool,
    walk: Walk,
    notes: Notes,
    /// The search for a seal behind an obstacle.
    search: Option<(Search, Obstacle)>,
    /// The address of the last seal that a search found. Every obstacle up to it is damage.
    proof: Option<u32>,
    /// The first obstacle since the last seal, and its address.
    gap: Option<(u32, Obstacle)>,
}

impl Replay {
    pub(super) fn new(bank: Bank, from: u32) -> Self {
        Self {
            bank,
            commit: None,
            doubt: None,
            damage: None,
            has_leftovers: false,
            has_leftover_rows: false,
            walk: Walk::new(&bank, from),
            notes: Notes::NONE,
            search: None,
            proof: None,
            gap: None,
        }
    }

    /// Goes on to the end of the tail, and puts its keys in the table.
    pub(super) fn run(&mut self, port: &mut Port<'_>, table: &mut Table) -> Result<(), Stop> {
        loop {
            if let Some((search, obstacle)) = &mut self.search {
                let Some(seal) = search.next_seal(port, self.bank.start)? else { break };
                if seal.sequence == Some(self.bank.sequence) {
                    let obstacle = *obstacle;
                    self.proof = Some(seal.address);
                    self.search = None;
                    self.step_over(obstacle);
                }
                continue;
            }
            match self.walk.next(port, &self.bank, self.bank.end)? {
                Found::Frame => self.take_frame(port, table),
                Found::Seal(seal) => {
                    table.insert_parked(port.rows);
                    self.take_seal(seal);
                }
                Found::Obstacle(obstacle) if self.proof >= Some(self.walk.address) => {
                    self.step_over(obstacle);
                }
                Found::Obstacle(obstacle) => self.look_ahead(obstacle),
                Found::End => break,
            }
        }
        self.damage = self.damage.or(self.gap.map(|(address, _)| address));
        Ok(())
    }

    fn take_frame(&mut self, port: &mut Port<'_>, table: &mut Table) {
        let frame = port.last_frame();
        if frame.start >= self.bank.run_end {
            self.has_leftovers = true;
            self.notes.take_in(frame, self.bank.version);
            if let Some(row) = TableRow::of(frame)
                && !table.park(port.rows, row)
            {
                // Should no seal follow, a row that was inserted makes the tail be read again.
                table.insert_parked(port.rows);
                table.insert(port.rows, row);
                self.has_leftover_rows = true;
            }
        }
    }

    fn take_seal(&mut self, seal: KnownWord) {
        // A later commit shows that the doubtful one was whole once.
        if let Some(doubt) = self.doubt.take() {
            self.damage.get_or_insert(doubt.address);
        }
        if let Some((address, obstacle)) = self.gap.take() {
            let may_be_torn = self.bank.units.tear_by_the_block()
                && obstacle.fault != Fault::OneByte
                && obstacle.end > self.bank.block_of(seal.start_of_seal());
            if may_be_torn {
                self.doubt = Some(Doubt { address, seal: seal.start_of_seal() });
                return;
            }
            self.damage.get_or_insert(address);
        }
        let Self { bank, walk, notes, .. } = *self;
        self.commit = Some(Commit { bank, end: walk.address, notes, seal, chain: walk.chain });
        self.has_leftovers = false;
        self.has_leftover_rows = false;
    }

    fn look_ahead(&mut self, obstacle: Obstacle) {
        // The payload of a frame that was cut short is the game's, and is not searched.
        let from = if obstacle.fault == Fault::Header { self.walk.address } else { obstacle.end };
        let end = match self.bank.version {
            Version::One => self.bank.end,
            Version::Two => from.saturating_add(LOOK_AHEAD + self.bank.units.erase),
        };
        self.search = Some((Search::among(from..end.min(self.bank.end)), obstacle));
    }

    fn step_over(&mut self, obstacle: Obstacle) {
        match &mut self.gap {
            // More than one byte is wrong by now.
            Some((_, first)) => first.fault = Fault::Header,
            None => self.gap = Some((self.walk.address, obstacle)),
        }
        self.walk.step_over(&obstacle);
    }
}
