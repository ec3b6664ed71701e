//! Visiting the keys in a box in order, from the run and the tail together.

use super::device::Stop;
use super::format::Bank;
use super::frame::Value;
use super::index::{Damage, Index};
use super::inspection::Fault;
use super::port::{FRAME_COST, PIECE_LEN, Port};
use super::table::{LOWEST_KEY, TableRow};
use crate::grid::{Pos, Region};

/// Within this many bytes, going from frame to frame is quicker than probing.
const NEAR: u32 = 128;

/// Now and then a payload looks like the header of a huge frame, which a probe must not read. A real
/// one is found by going from frame to frame.
const LONGEST_PROBE: u32 = 4096;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor {
    region: Region,
    /// The lowest key in the box that has not been passed.
    wanted: Option<Pos>,
    run: Option<RunCursor>,
}

/// A search in the run. It probes in strides that double, until they halve what is left.
#[derive(Clone, Copy, Debug)]
struct RunCursor {
    /// The start of a frame. All before it have keys below the wanted one.
    low: u32,
    /// No frame that starts from here on has such a key.
    high: u32,
    /// Up to here it goes from frame to frame, since the wanted key is often the next.
    stroll_end: u32,
    stride: u32,
    motion: Motion,
}

#[derive(Clone, Copy, Debug)]
enum Motion {
    /// It has yet to choose its next read.
    Choosing,
    /// The frame at `low` has been checked.
    At(TableRow),
    /// It looks for the first frame from `middle` on, and has got to `address`.
    Probing { middle: u32, address: u32 },
    /// It looks for the first frame behind damage.
    Recovering,
}

impl Cursor {
    pub(crate) const fn new(region: Region) -> Self {
        let wanted = if region.is_empty() { None } else { Some(region.min) };
        Self { region, wanted, run: None }
    }

    /// Goes past a key that [`Index::next`] gave.
    pub(crate) fn pass(&mut self, key: &Pos) {
        self.want(self.first_after(key));
    }

    fn want(&mut self, key: Option<Pos>) {
        self.wanted = key;
        if let Some(run) = &mut self.run {
            run.high = u32::MAX;
            run.stroll_end = run.low.saturating_add(NEAR);
            run.stride = NEAR;
        }
    }

    /// The first key in the box above `key`, whose x is not below the box's.
    fn first_after(&self, &[x, y, z]: &Pos) -> Option<Pos> {
        let Region { min, max } = self.region;
        let is_in_plane = x <= max[0];
        let is_in_row = is_in_plane && (min[1]..=max[1]).contains(&y);
        if is_in_row && z < max[2] {
            Some([x, y, min[2].max(z + 1)])
        } else if is_in_plane && y < max[1] {
            Some([x, min[1].max(y + 1), min[2]])
        } else if x < max[0] {
            Some([x + 1, min[1], min[2]])
        } else {
            None
        }
    }
}

impl Index {
    /// The cursor's next key whose value is good, not empty and not to be skipped. The cursor stays
    /// before it.
    #[inline(never)] // Its frame would lie under every install, past 2 KiB of stack.
    pub(crate) fn next(
        &mut self,
        port: &mut Port<'_>,
        cursor: &mut Cursor,
        is_skipped: &mut dyn FnMut(&TableRow) -> bool,
    ) -> Result<Option<(TableRow, Value)>, Stop> {
        while let Some(row) = self.peek(port, cursor)? {
            // Finding the key may have taken what was left.
            port.afford(PIECE_LEN)?;
            if !is_skipped(&row)
                && let Some(value) = self.value_of(port, &row)?.filter(|value| !value.is_empty())
            {
                return Ok(Some((row, value)));
            }
            port.spend(FRAME_COST);
            cursor.pass(&row.key);
        }
        Ok(None)
    }

    /// The cursor's next key, and its newest frame.
    fn peek(&mut self, port: &mut Port<'_>, cursor: &mut Cursor) -> Result<Option<TableRow>, Stop> {
        while let Some(wanted) = cursor.wanted {
            port.afford(PIECE_LEN)?;
            self.update(port)?;
            if !self.table.covers(&wanted) {
                self.begin_at(wanted);
                continue;
            }
            let Some(bank) = &self.bank else { break };
            let run = cursor.run.get_or_insert_with(|| RunCursor::new(bank, &wanted));
            let in_run = run.seek(port, bank, &wanted, &mut self.damage)?;
            let in_tail = self.table.first_from(port.rows, &wanted);
            let first = match (in_tail, in_run) {
                (Some(newer), Some(older)) if older.key < newer.key => Some(older),
                _ => in_tail.or(in_run),
            };
            match (first.filter(|row| self.table.covers(&row.key)), self.table.left_out) {
                (Some(row), _) if cursor.region.contains(row.key) => return Ok(Some(row)),
                (Some(row), _) => cursor.pass(&row.key),
                // The tail has more keys than the table shows.
                (None, Some(key)) if cursor.region.contains(key) => cursor.want(Some(key)),
                (None, Some(key)) => cursor.pass(&key),
                (None, None) => break,
            }
        }
        Ok(None)
    }
}

impl RunCursor {
    fn new(bank: &Bank, wanted: &Pos) -> Self {
        let low = bank.run_start();
        // The first search may end anywhere, so it halves the run from the start.
        let stroll_end = if *wanted == LOWEST_KEY { low } else { low - 1 };
        Self { low, high: u32::MAX, stroll_end, stride: u32::MAX, motion: Motion::Choosing }
    }

    /// The run's first frame that is not below `wanted`.
    fn seek(
        &mut self,
        port: &mut Port<'_>,
        bank: &Bank,
        wanted: &Pos,
        damage: &mut Damage,
    ) -> Result<Option<TableRow>, Stop> {
        while self.low < bank.run_end {
            let left = self.high.min(bank.run_end).saturating_sub(self.low);
            match &mut self.motion {
                Motion::At(row) if row.key >= *wanted => return Ok(Some(*row)),
                Motion::At(row) => {
                    self.low = row.end;
                    self.motion = Motion::Choosing;
                }
                Motion::Choosing if self.low > self.stroll_end && left > NEAR => {
                    let middle = self.low + self.stride.min(left / 2);
                    self.stride = self.stride.saturating_mul(2);
                    self.motion = Motion::Probing { middle, address: middle };
                }
                Motion::Choosing => self.check_next(port, bank, damage)?,
                Motion::Probing { middle, address } => {
                    let found = port.find_frame(bank, address, self.low + left, LONGEST_PROBE)?;
                    match found.and_then(TableRow::of) {
                        Some(row) if row.key < *wanted => self.low = row.end,
                        _ => self.high = *middle,
                    }
                    self.motion = Motion::Choosing;
                }
                Motion::Recovering => {
                    port.find_frame(bank, &mut self.low, bank.run_end, u32::MAX)?;
                    self.motion = Motion::Choosing;
                }
            }
        }
        Ok(None)
    }

    /// Checks the frame at which a search stands.
    fn check_next(
        &mut self,
        port: &mut Port<'_>,
        bank: &Bank,
        damage: &mut Damage,
    ) -> Result<(), Stop> {
        match port.frame_at(bank, self.low, bank.run_end)? {
            Ok(frame) => match TableRow::of(frame) {
                Some(row) => self.motion = Motion::At(row),
                None => self.low = frame.end(),
            },
            Err(obstacle) => {
                if port.look_again(self.low) {
                    return Ok(());
                }
                damage.note(self.low);
                if obstacle.fault == Fault::Header {
                    self.low += 1;
                    self.motion = Motion::Recovering;
                } else {
                    self.low = obstacle.end;
                }
            }
        }
        Ok(())
    }
}
