//! Visiting the keys in a box in order, from the run and the tail together.

use super::device::Stop;
use super::format::Bank;
use super::frame::Fault;
use super::index::Index;
use super::port::Port;
use super::table::{LOWEST_KEY, TableRow};
use super::writer::Allowance;
use crate::grid::{Pos, Region};

/// Within this many bytes, going from frame to frame is quicker than probing.
const NEAR: u32 = 128;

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

    /// Goes past a key that [`Index::peek`] gave.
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

/// What [`Index::peek_within`] came to.
pub(super) enum Next {
    Key(TableRow),
    /// The allowance is spent.
    Later,
    End,
}

impl Index {
    /// The cursor's next key, and its newest frame. The cursor stays before it.
    pub(super) fn peek_within(
        &mut self,
        port: &mut Port<'_>,
        cursor: &mut Cursor,
        allowance: &mut Allowance,
    ) -> Result<Next, Stop> {
        let Some(bank) = self.bank else { return Ok(Next::End) };
        while let Some(wanted) = cursor.wanted {
            if !self.update(port, Some(&wanted), allowance)? {
                return Ok(Next::Later);
            }
            let run = cursor.run.get_or_insert_with(|| RunCursor::new(&bank, &wanted));
            let in_run = self.seek(port, &bank, run, &wanted)?;
            let in_tail = self.table.first_from(port.rows, &wanted);
            let first = match (in_tail, in_run) {
                (Some(newer), Some(older)) if older.key < newer.key => Some(older),
                _ => in_tail.or(in_run),
            };
            match (first.filter(|row| self.table.covers(&row.key)), self.table.left_out) {
                (Some(row), _) if cursor.region.contains(row.key) => return Ok(Next::Key(row)),
                (Some(row), _) => cursor.pass(&row.key),
                // The tail has more keys than the table shows.
                (None, Some(key)) if cursor.region.contains(key) => cursor.want(Some(key)),
                (None, Some(key)) => cursor.pass(&key),
                (None, None) => break,
            }
        }
        Ok(Next::End)
    }

    /// [`Self::peek_within`], however long it takes.
    pub(crate) fn peek(
        &mut self,
        port: &mut Port<'_>,
        cursor: &mut Cursor,
    ) -> Result<Option<TableRow>, Stop> {
        Ok(match self.peek_within(port, cursor, &mut { Allowance::WHOLE })? {
            Next::Key(row) => Some(row),
            Next::Later | Next::End => None,
        })
    }

    /// The run's first entry that is not below `wanted`.
    fn seek(
        &mut self,
        port: &mut Port<'_>,
        bank: &Bank,
        run: &mut RunCursor,
        wanted: &Pos,
    ) -> Result<Option<TableRow>, Stop> {
        while run.low < bank.run_end {
            let left = run.high.min(bank.run_end).saturating_sub(run.low);
            match &mut run.motion {
                Motion::At(row) if row.key >= *wanted => return Ok(Some(*row)),
                Motion::At(row) => {
                    run.low = row.end;
                    run.motion = Motion::Choosing;
                }
                Motion::Choosing if run.low > run.stroll_end && left > NEAR => {
                    let middle = run.low + run.stride.min(left / 2);
                    run.stride = run.stride.saturating_mul(2);
                    run.motion = Motion::Probing { middle, address: middle };
                }
                Motion::Choosing => self.check_next(port, bank, run)?,
                Motion::Probing { middle, address } => {
                    match port.find_frame(bank, address, run.low + left)? {
                        Some(frame) if frame.key().is_some_and(|key| key < *wanted) => {
                            run.low = frame.end();
                        }
                        _ => run.high = *middle,
                    }
                    run.motion = Motion::Choosing;
                }
                Motion::Recovering => {
                    port.find_frame(bank, &mut run.low, bank.run_end)?;
                    run.motion = Motion::Choosing;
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
        run: &mut RunCursor,
    ) -> Result<(), Stop> {
        match port.frame_at(bank, run.low, bank.run_end)? {
            Ok(frame) => match frame.key() {
                Some(key) => run.motion = Motion::At(TableRow::of(key, &frame)),
                None => run.low = frame.end(),
            },
            Err(_) if port.look_again(run.low) => {}
            Err(obstacle) => {
                self.note_damage(run.low);
                if obstacle.fault == Fault::Header {
                    run.low += 1;
                    run.motion = Motion::Recovering;
                } else {
                    run.low = obstacle.end;
                }
            }
        }
        Ok(())
    }
}

impl RunCursor {
    fn new(bank: &Bank, wanted: &Pos) -> Self {
        let low = bank.run_start();
        // The first search may end anywhere, so it halves the run from the start.
        let stroll_end = if *wanted == LOWEST_KEY { low } else { low - 1 };
        Self { low, high: u32::MAX, stroll_end, stride: u32::MAX, motion: Motion::Choosing }
    }
}
