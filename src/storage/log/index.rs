//! What it takes to find a key in the live bank, and the damage that was met on the way.

use super::device::Stop;
use super::format::Bank;
use super::frame::{Heading, Value};
use super::port::{FRAME_COST, Port, READS_FOR_A_WRITE};
use super::table::{LOWEST_KEY, Table, TableRow};
use super::walk::{Found, Walk};
use crate::error::Invariant;
use crate::grid::Pos;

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

    /// The value that a row leads to, unless its frame is damaged.
    pub(super) fn value_of(
        &mut self,
        port: &mut Port<'_>,
        row: &TableRow,
    ) -> Result<Option<Value>, Stop> {
        let bank = self.bank.as_ref().must()?;
        loop {
            if let Ok(frame) = port.frame_at(bank, row.start, row.end)?
                && frame.heading == Heading::Key(row.key)
            {
                return Ok(Some(frame.value));
            } else if !port.look_again(row.start) {
                self.damage.note(row.start);
                return Ok(None);
            }
        }
    }

    /// Reads the rest of the tail into the table.
    pub(super) fn update(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        while let (Some(bank), Some(walk)) = (&self.bank, &mut self.walk) {
            port.afford(1)?;
            match walk.next(port, bank, self.end)? {
                Found::Frame => {
                    let frame = port.last_frame();
                    let len = frame.end() - frame.start;
                    if let Some(row) = TableRow::of(frame) {
                        self.table.insert(port.rows, row);
                    }
                    port.spend(FRAME_COST + len / READS_FOR_A_WRITE);
                }
                Found::Seal(_) => port.spend(FRAME_COST),
                Found::Obstacle(obstacle) => {
                    // Only the first obstacle finds the chain whole.
                    if walk.chain.is_some() {
                        self.damage.note(walk.address);
                    }
                    walk.step_over(&obstacle);
                }
                Found::End => self.walk = None,
            }
        }
        Ok(())
    }

    /// Empties the table. It is filled from this key on when it is next needed.
    pub(super) fn begin_at(&mut self, from: Pos) {
        self.table = Table::starting_at(from);
        self.walk = self.bank.as_ref().map(|bank| Walk::new(bank, bank.run_end));
    }
}
