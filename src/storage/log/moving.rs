//! The work of a move: when to begin one, and writing the spare bank's head, run and run mark.
//!
//! Values that are appended to the old bank during a move are left out of the run, and start the new
//! bank's tail instead. Each frame is copied once at most, so the new bank is never the fuller.

use super::Log;
use super::device::Stop;
use super::format::{Bank, HEAD_LEN, Hash, Head, RUN_MARK_LEN, RUNS, Version};
use super::frame::{Heading, Value};
use super::index::Index;
use super::port::{FRAME_COST, PIECE_LEN, Port, READS_FOR_A_WRITE};
use super::states::State;
use super::table::TableRow;
use super::writer::Writer;
use crate::bits::bytes;
use crate::error::Invariant;
use crate::grid::Pos;

/// A tail of more bytes than this is moved, if it has also had room for that many commits.
const LONGEST_TAIL: u32 = 176 * 1024;
const LEAST_COMMITS: u32 = 352;

/// Names the keys that the owner will give before the next seal, whose old values are not needed.
type IsDue<'a> = &'a mut dyn FnMut(&Pos) -> bool;

/// What [`Log::advance`] came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Moved {
    /// No move is under way.
    Nothing,
    /// The keys that are not due take this many bytes. Pass the verdict to [`Log::judge_fit`].
    Measured(u32),
    /// The new bank is ready for its run.
    Opened,
    /// The new bank is the live one.
    Wholly,
}

/// What came of one piece of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Piece {
    Done,
    /// The present state has no more.
    Last,
    /// The spare bank is full.
    NoRoom,
    /// A frame read differently the second time, and wrong bytes have been written.
    Misread,
}

impl Log {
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

    /// Takes the bytes of all frames that the next commit needs, after [`Moved::Measured`].
    pub(crate) fn judge_fit(&mut self, port: &mut Port<'_>, frames_len: u32) -> Result<(), Stop> {
        if port.layout.bank_len_for(frames_len) > port.layout.bank_len {
            return Err(port.refuse_as_full(frames_len));
        }
        self.is_crowded = false;
        self.begin_move(port);
        Ok(())
    }

    /// Goes on with the move that is under way, until there is something to tell the owner.
    pub(crate) fn advance(
        &mut self,
        port: &mut Port<'_>,
        is_due: IsDue<'_>,
    ) -> Result<Moved, Stop> {
        while self.is_moving() {
            port.afford(PIECE_LEN)?;
            let piece = self.take_piece(port, is_due)?;
            if matches!(piece, Piece::NoRoom | Piece::Misread) {
                self.is_crowded = piece == Piece::NoRoom;
                self.abandon(port);
            } else if piece == Piece::Last
                && let Some(moved) = self.end_state(port)?
            {
                return Ok(moved);
            }
        }
        Ok(Moved::Nothing)
    }

    /// [`Self::advance`] for an owner that has no world, and so nothing that is due.
    pub(crate) fn advance_alone(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        match self.advance(port, &mut |_| false)? {
            Moved::Measured(len) => self.judge_fit(port, len),
            _ => Ok(()),
        }
    }

    /// Does a little of the work of the present state.
    fn take_piece(&mut self, port: &mut Port<'_>, is_due: IsDue<'_>) -> Result<Piece, Stop> {
        let index = &mut self.index;
        match &mut self.state {
            State::Wiping(clearing) | State::Revoking(clearing) => clearing.finish(port)?,
            State::Measuring(cursor, len) => {
                while let Some((row, value)) =
                    index.next(port, cursor, &mut |row| is_due(&row.key))?
                {
                    *len += Heading::Key(row.key).frame_len(value.len());
                    port.spend(FRAME_COST + row.frame_len() / READS_FOR_A_WRITE);
                    cursor.pass(&row.key);
                }
            }
            State::Erasing => {
                let len = port.layout.units.run_start();
                if len > port.layout.bank_len {
                    return Ok(Piece::NoRoom);
                }
                // The commit that is about to be relied on may have been found in a cache.
                port.device.sync()?;
                port.erase_for(self.contents.spare, len)?;
            }
            State::Opening(new) => {
                port.read_back(new.bank.side)?;
                // This leaves a gap behind the head for the run mark.
                port.writer(new.bank.side).skip_to(new.bank.run_start());
            }
            State::Merging(new, _) | State::CatchingUp(new) if new.copy.is_some() => {
                return new.copy_on(port);
            }
            State::Merging(new, cursor) => {
                let is_left_out =
                    &mut |row: &TableRow| row.start >= new.late_from || is_due(&row.key);
                if let Some((row, value)) = index.next(port, cursor, is_left_out)? {
                    return new.begin_copy(port, row.key, value).inspect(|_| cursor.pass(&row.key));
                }
            }
            State::CatchingUp(new) => return new.catch_up(port, index),
            State::Filling(_) => {}
            State::Unscanned | State::Scanning(_) | State::Resting | State::Unsealed => {
                return Err(Stop::Broken);
            }
        }
        Ok(Piece::Last)
    }

    /// Writes the spare bank's head, which has been erased for.
    pub(super) fn write_head(&mut self, port: &mut Port<'_>) -> Result<Move, Stop> {
        let side = self.contents.spare;
        let range = port.layout.bank(side);
        let sequence = self.contents.sequence.map_or(1, |newest| newest.wrapping_add(1));
        // The salt depends on every byte that will be in the run, so none of those can depend on it.
        let since = port.writer(side.other()).chain.value();
        let bank = Bank {
            label: self.label().must()?,
            start: range.start,
            end: range.end,
            side,
            version: Version::Two,
            sequence,
            units: port.layout.units,
            salt: Hash::of_words(&[self.fingerprint(), since, self.seed, sequence, range.start]),
            run_end: range.end,
        };
        port.device.expect_writes()?;
        port.push(side, &Head::emit(&bank, port.layout))?;
        port.pad(side);
        port.spend(HEAD_LEN);
        self.contents.sequence = Some(sequence);
        Ok(Move { bank, late_from: self.index.end, last_block: bank.run_start(), copy: None })
    }
}

/// The spare bank while it is being written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub(super) bank: Bank,
    /// The old bank's values from this address on have yet to go to the new tail.
    late_from: u32,
    /// The first frame that reaches into the run's last block. A seal's write can tear that block,
    /// so a scan checks the run from here.
    last_block: u32,
    /// The value that is being copied.
    copy: Option<Value>,
}

impl Move {
    pub(super) fn end_run(&mut self, port: &mut Port<'_>) {
        let writer = port.writer(self.bank.side);
        writer.chain = self.bank.first_link();
        self.bank.run_end = writer.end();
        if !self.bank.units.tear_by_the_block() {
            self.last_block = self.bank.run_end;
        }
    }

    /// Takes the next value that came during the move to the new tail.
    fn catch_up(&mut self, port: &mut Port<'_>, index: &mut Index) -> Result<Piece, Stop> {
        let late = index.table.used(port.rows).iter().filter(|row| row.start >= self.late_from);
        let Some(&row) = late.min_by_key(|row| row.start) else { return Ok(Piece::Last) };
        let piece = match index.value_of(port, &row)? {
            Some(value) => self.begin_copy(port, row.key, value)?,
            None => Piece::Done,
        };
        self.late_from = row.start + 1;
        Ok(piece)
    }

    pub(super) fn begin_copy(
        &mut self,
        port: &mut Port<'_>,
        key: Pos,
        value: Value,
    ) -> Result<Piece, Stop> {
        let heading = &Heading::Key(key);
        let frame_len = heading.frame_len(value.len());
        if frame_len > port.writer(self.bank.side).room() {
            return Ok(Piece::NoRoom);
        }
        port.erase_for(self.bank.side, frame_len)?;
        port.device.expect_writes()?;
        port.spend(FRAME_COST + frame_len - value.len() as u32);
        self.copy = Some(value);
        port.begin_frame(&self.bank, heading, value.len()).map(|()| Piece::Done)
    }

    fn copy_on(&mut self, port: &mut Port<'_>) -> Result<Piece, Stop> {
        let reading = self.copy.as_mut().must()?;
        // No bytes are taken until they can be written.
        port.device.expect_writes()?;
        let mut piece = [0; 32];
        let taken = reading.take(port, piece.len())?;
        let piece = bytes::part_mut(&mut piece, 0, taken.len());
        bytes::copy(piece, 0, taken);
        port.push_value(self.bank.side, piece)?;
        port.spend(piece.len() as u32);
        if !piece.is_empty() && !reading.is_empty() {
            return Ok(Piece::Done);
        }
        // Bytes that could not be read have not been written, even if they can be read now.
        if !reading.is_empty() || !reading.confirm(port)? {
            return Ok(Piece::Misread);
        }
        self.end_frame(port).map(|()| Piece::Done)
    }

    pub(super) fn end_frame(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        self.copy = None;
        let frame = port.end_frame(&self.bank)?;
        let is_in_run = frame.start < self.bank.run_end;
        if is_in_run && frame.start <= self.bank.block_of(frame.end() - 1) {
            self.last_block = frame.start;
        }
        Ok(())
    }

    /// Fills the gap behind the head. The old bank's writer has no more to do, so it lends its page.
    pub(super) fn write_run_mark(&self, port: &mut Port<'_>) -> Result<(), Stop> {
        let Bank { start, run_end, salt, .. } = self.bank;
        let side = self.bank.side.other();
        port.device.expect_writes()?;
        *port.writer(side) = Writer::in_gap(self.bank.run_mark()..self.bank.run_start());
        port.push_mark(&self.bank, side, RUNS, &[run_end - start, self.last_block - start, salt])?;
        port.pad(side);
        port.spend(RUN_MARK_LEN);
        Ok(())
    }
}
