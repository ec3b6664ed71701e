//! What it takes to find a key in the live bank, and the damage that was met on the way.

use super::device::Stop;
use super::format::Bank;
use super::frame::Value;
use super::port::Port;
use super::table::{LOWEST_KEY, Table, TableRow};
use super::walk::{Found, Walk};
use super::writer::Allowance;
use crate::grid::Pos;

/// This many bytes that are only read count in a step's budget as one that is written.
pub(super) const READS_FOR_A_WRITE: u32 = 4;

/// Finding a frame takes about as long as writing this many bytes.
pub(super) const FRAME_COST: u32 = 16;

/// The live bank as readers see it, with the frames that await their seal.
#[derive(Debug)]
pub(crate) struct Index {
    /// There is none in an empty slot, nor while all its keys are being replaced.
    pub(super) bank: Option<Bank>,
    /// The end of its tail.
    pub(super) end: u32,
    pub(super) table: Table,
    /// How far the tail has been read, while the table is being filled.
    pub(super) walk: Option<Walk>,
    pub(crate) damage: Damage,
}

/// Addresses of damage.
#[derive(Debug)]
pub(crate) struct Damage {
    /// The last that was met in the live bank.
    pub(crate) met: Option<u32>,
    /// The owner has yet to hear of it.
    pub(crate) untold: Option<u32>,
    /// Whether the owner has yet to give again the values that it still has.
    pub(crate) wants_values: bool,
}

impl Damage {
    pub(crate) fn note(&mut self, address: u32) {
        if self.met.replace(address) != Some(address) {
            self.untold = Some(address);
            self.wants_values = true;
        }
    }
}

impl Index {
    pub(super) const EMPTY: Self = Self {
        bank: None,
        end: 0,
        table: Table::EMPTY,
        walk: None,
        damage: Damage { met: None, untold: None, wants_values: false },
    };

    /// Turns to another bank, or to an earlier end of its tail.
    pub(super) fn turn_to(&mut self, bank: Option<Bank>, end: u32) {
        self.bank = bank;
        self.end = end;
        self.damage.met = None;
        self.begin_at(LOWEST_KEY);
    }

    /// The value of a key that was peeked at, unless its frame is damaged.
    #[inline(never)] // Its frame would lie under every install, past 2 KiB of stack.
    pub(crate) fn value_of(
        &mut self,
        port: &mut Port<'_>,
        row: &TableRow,
    ) -> Result<Option<Value>, Stop> {
        let Some(bank) = &self.bank else { return Err(Stop::Broken) };
        loop {
            if let Ok(frame) = port.frame_at(bank, row.start, row.end)?
                && frame.key() == Some(row.key)
            {
                return Ok(Some(frame.value));
            } else if !port.look_again(row.start) {
                break;
            }
        }
        self.damage.note(row.start);
        Ok(None)
    }

    /// Brings the table up to date, so that it covers `key` if one is given. Says whether it got there.
    pub(super) fn update(
        &mut self,
        port: &mut Port<'_>,
        key: Option<&Pos>,
        allowance: &mut Allowance,
    ) -> Result<bool, Stop> {
        loop {
            let Some(bank) = &self.bank else { return Ok(true) };
            let Some(walk) = &mut self.walk else {
                let Some(key) = key.filter(|key| !self.table.covers(key)) else { return Ok(true) };
                self.begin_at(*key);
                continue;
            };
            if allowance.bytes == 0 {
                return Ok(false);
            }
            match walk.next(port, bank, self.end)? {
                Found::Frame => {
                    let frame = port.last_frame();
                    allowance.spend(FRAME_COST + (frame.end() - frame.start) / READS_FOR_A_WRITE);
                    if let Some(key) = frame.key() {
                        let row = TableRow::of(key, frame);
                        self.table.insert(port.rows, row);
                    }
                }
                Found::Seal(_) => allowance.spend(FRAME_COST),
                Found::Obstacle(obstacle) => {
                    let address = walk.address;
                    let is_first = walk.chain.is_some();
                    walk.step_over(&obstacle);
                    if is_first {
                        self.damage.note(address);
                    }
                }
                Found::End => self.walk = None,
            }
        }
    }

    /// Empties the table. It is filled from this key on when it is next needed.
    pub(super) fn begin_at(&mut self, from: Pos) {
        self.table = Table::starting_at(from);
        self.walk = self.bank.as_ref().map(|bank| Walk::new(bank, bank.run_end));
    }
}
