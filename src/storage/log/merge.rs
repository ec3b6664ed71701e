//! The work of a move: writing the spare bank's head, its run and its run mark.
//!
//! Entries that are appended to the old bank during a move are left out of the run, and start the new
//! bank's tail instead. Each frame is copied once at most, so the new bank is never the fuller.

use super::cursor::{Cursor, Next};
use super::device::Stop;
use super::format::{Bank, HEAD_LEN, Head, Mark, RUNS};
use super::frame::{Frame, Heading, Reading, Value};
use super::index::{FRAME_COST, Index, READS_FOR_A_WRITE};
use super::port::Port;
use super::table::TableRow;
use super::writer::{Allowance, Writer};
use crate::bits::bytes;
use crate::grid::Pos;

/// No piece of a move's work writes more, so it begins none with less left of a step's budget.
pub(super) const PIECE_LEN: u32 = HEAD_LEN;

/// What came of one piece of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Piece {
    Done,
    /// It needs the next step's allowance.
    Later,
    /// There is no more of its kind.
    Last,
    /// The spare bank is full.
    NoRoom,
    /// A frame read differently the second time, and wrong bytes have been written.
    Misread,
}

/// The spare bank while it is being written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub(super) bank: Bank,
    /// The old bank's entries from this address on have yet to go to the new tail.
    late_from: u32,
    /// The first frame that reaches into the run's last block. A seal's write can tear that block,
    /// so a scan checks the run from here.
    last_block: u32,
    /// The value that is being copied.
    copy: Option<(Value, Reading)>,
}

impl Move {
    /// Writes the head, which has been erased for.
    pub(super) fn begin(port: &mut Port<'_>, bank: Bank, late_from: u32) -> Result<Self, Stop> {
        port.device.expect_writes()?;
        port.push(bank.side, &Head::of(&bank, port.layout).0)?;
        port.pad(bank.side);
        Ok(Self { bank, late_from, last_block: bank.run_start(), copy: None })
    }

    /// Reads the head back, and leaves a gap behind it for the run mark.
    pub(super) fn begin_run(&self, port: &mut Port<'_>) -> Result<(), Stop> {
        port.read_back(self.bank.side)?;
        port.writer(self.bank.side).skip_to(self.bank.run_start());
        Ok(())
    }

    /// Takes the next key to the run, unless the owner is about to give it a new value.
    pub(super) fn merge(
        &mut self,
        port: &mut Port<'_>,
        index: &mut Index,
        cursor: &mut Cursor,
        allowance: &mut Allowance,
        is_due: &mut dyn FnMut(&Pos) -> bool,
    ) -> Result<Piece, Stop> {
        if self.copy.is_some() {
            return self.copy_on(port, allowance);
        }
        let row = match index.peek_within(port, cursor, allowance)? {
            Next::Key(row) if allowance.bytes >= PIECE_LEN => row,
            Next::Key(_) | Next::Later => return Ok(Piece::Later),
            Next::End => return Ok(Piece::Last),
        };
        let is_left_out = row.start >= self.late_from || is_due(&row.key);
        let value = if is_left_out { None } else { index.value_of(port, &row)? };
        let piece =
            self.begin_copy(port, &row, value.filter(|value| !value.is_empty()), allowance)?;
        if piece == Piece::Done {
            cursor.pass(&row.key);
        }
        Ok(piece)
    }

    pub(super) fn end_run(&mut self, port: &mut Port<'_>) {
        let writer = port.writer(self.bank.side);
        writer.chain = self.bank.first_link();
        self.bank.run_end = writer.end();
        if !self.bank.units.tear_by_the_block() {
            self.last_block = self.bank.run_end;
        }
    }

    /// Takes the next entry that came during the move to the new tail.
    pub(super) fn catch_up(
        &mut self,
        port: &mut Port<'_>,
        index: &mut Index,
        allowance: &mut Allowance,
    ) -> Result<Piece, Stop> {
        if self.copy.is_some() {
            return self.copy_on(port, allowance);
        }
        let late = index.table.used(port.rows).iter().filter(|row| row.start >= self.late_from);
        let Some(&row) = late.min_by_key(|row| row.start) else { return Ok(Piece::Last) };
        let value = index.value_of(port, &row)?;
        let piece = self.begin_copy(port, &row, value, allowance)?;
        if piece == Piece::Done {
            self.late_from = row.start + 1;
        }
        Ok(piece)
    }

    fn begin_copy(
        &mut self,
        port: &mut Port<'_>,
        row: &TableRow,
        value: Option<Value>,
        allowance: &mut Allowance,
    ) -> Result<Piece, Stop> {
        let Some(value) = value else {
            allowance.spend(FRAME_COST);
            return Ok(Piece::Done);
        };
        let heading = Heading::Entry(row.key);
        let len = heading.frame_len(value.len());
        if len > port.writer(self.bank.side).room() {
            return Ok(Piece::NoRoom);
        } else if !port.erase_for(self.bank.side, len, allowance)? {
            return Ok(Piece::Later);
        }
        port.device.expect_writes()?;
        port.begin_frame(&self.bank, &heading, value.len())?;
        allowance.spend(FRAME_COST + len - value.len() as u32);
        self.copy = Some((value, value.reading()));
        Ok(Piece::Done)
    }

    fn copy_on(&mut self, port: &mut Port<'_>, allowance: &mut Allowance) -> Result<Piece, Stop> {
        let Some((value, reading)) = &mut self.copy else { return Err(Stop::Broken) };
        // No bytes are taken until they can be written.
        port.device.expect_writes()?;
        let mut piece = [0; 32];
        let taken = reading.take(port, piece.len())?;
        let piece = bytes::part_mut(&mut piece, 0, taken.len());
        bytes::copy(piece, 0, taken);
        port.push_value(self.bank.side, piece)?;
        allowance.spend(piece.len() as u32);
        if !piece.is_empty() && reading.address != reading.end {
            return Ok(Piece::Done);
        } else if !value.confirms(port, reading)? {
            return Ok(Piece::Misread);
        }
        self.copy = None;
        self.end_frame(port).map(|_| Piece::Done)
    }

    pub(super) fn end_frame(&mut self, port: &mut Port<'_>) -> Result<Frame, Stop> {
        let frame = port.end_frame(&self.bank)?;
        let is_in_run = frame.start < self.bank.run_end;
        if is_in_run && frame.start <= self.bank.block_of(frame.end() - 1) {
            self.last_block = frame.start;
        }
        Ok(frame)
    }

    /// Fills the gap behind the head. The old bank's writer has no more to do, so it lends its page.
    pub(super) fn write_run_mark(&self, port: &mut Port<'_>) -> Result<(), Stop> {
        let Bank { start, sequence, run_end, salt, .. } = self.bank;
        let values = [run_end - start, self.last_block - start, salt];
        let mark = Mark::new(RUNS, sequence, &values, self.bank.run_mark() - start);
        let side = self.bank.side.other();
        port.device.expect_writes()?;
        *port.writer(side) = Writer::in_gap(self.bank.run_mark()..self.bank.run_start());
        port.push(side, mark.as_bytes())?;
        port.pad(side);
        Ok(())
    }
}

/// A move that writes nothing, to find out whether a real one would fit.
#[derive(Debug)]
pub(super) struct Measure {
    pub(super) cursor: Cursor,
    /// Of the frames so far.
    pub(super) len: u32,
}

impl Measure {
    pub(super) fn advance(
        &mut self,
        port: &mut Port<'_>,
        index: &mut Index,
        allowance: &mut Allowance,
        is_due: &mut dyn FnMut(&Pos) -> bool,
    ) -> Result<Piece, Stop> {
        let row = match index.peek_within(port, &mut self.cursor, allowance)? {
            Next::Key(row) => row,
            Next::Later => return Ok(Piece::Later),
            Next::End => return Ok(Piece::Last),
        };
        if !is_due(&row.key)
            && let Some(value) = index.value_of(port, &row)?
            && !value.is_empty()
        {
            self.len += Heading::Entry(row.key).frame_len(value.len());
        }
        allowance.spend(FRAME_COST + row.frame_len() / READS_FOR_A_WRITE);
        self.cursor.pass(&row.key);
        Ok(Piece::Done)
    }
}
