//! Giving the log frames, and committing them.

use super::Log;
use super::device::Stop;
use super::format::{Bank, Label, SEAL, SEAL_LEN, SKIP, Version};
use super::frame::{Heading, MAX_PAYLOAD_LEN, Value};
use super::layout::Side;
use super::moving::Piece;
use super::port::Port;
use super::replay::Commit;
use super::states::{State, Tail};
use super::table::TableRow;
use super::verify::KnownWord;
use crate::error::{Argument, Error, Invariant};
use crate::grid::Pos;
use crate::storage::banks::Status;

impl Log {
    /// The bank that frames go to.
    fn open_bank(&self) -> Result<&Bank, Stop> {
        match &self.state {
            State::Filling(new) => Ok(&new.bank),
            _ => Ok(self.index.bank.as_ref().must()?),
        }
    }

    /// Refuses frames that no move would make room for.
    pub(crate) fn check_len(port: &mut Port<'_>, frames_len: u32) -> Result<(), Stop> {
        if frames_len > MAX_PAYLOAD_LEN {
            return Err(port.refuse(Argument::FileSize));
        }
        port.check_reach(frames_len + SEAL_LEN)
    }

    /// Makes ready for the frame of this key, or without one for the frames before a seal and that seal.
    /// Says whether it could. If not, a move has been begun, and must end first.
    pub(crate) fn make_room(
        &mut self,
        port: &mut Port<'_>,
        key: Option<&Pos>,
        frames_len: u32,
    ) -> Result<bool, Stop> {
        if self.can_append() {
            self.index.update(port)?;
        }
        let Some(bank) = self.index.bank.as_ref().filter(|_| self.can_append()) else {
            self.demand_move(port);
            return Ok(false);
        };
        let offset = port.writer(bank.side).end() - bank.start;
        let end = (offset + self.skip_len()).saturating_add(frames_len);
        let end = if key.is_some() { end } else { bank.units.sealed_end(end) };
        // Before the first seal there is no bank to move to, so the tail may outgrow the table.
        let has_row = self.is_unsealed()
            || key.is_none_or(|key| self.index.table.has_room_for(port.rows, key));
        if end > bank.end - bank.start || !has_row {
            self.demand_move(port);
            return Ok(false);
        }
        port.erase_for(bank.side, end - offset)?;
        port.device.expect_writes()?;
        if self.tail == Tail::BrokenOff {
            port.push_mark(bank, bank.side, SKIP, &[self.index.end - bank.start])?;
            self.tail = Tail::Open;
        }
        Ok(true)
    }

    /// The bytes that the next frame brings with it.
    pub(crate) fn skip_len(&self) -> u32 {
        if self.tail == Tail::BrokenOff { SEAL_LEN } else { 0 }
    }

    /// Begins the frame for a value of another log, in a run that the owner fills. Says whether it fits.
    pub(crate) fn fill(&mut self, port: &mut Port<'_>, key: Pos, of: Value) -> Result<bool, Stop> {
        let State::Filling(new) = &mut self.state else { return Err(Stop::Broken) };
        Ok(new.begin_copy(port, key, of)? != Piece::NoRoom)
    }

    /// Begins a frame that there is room for.
    pub(crate) fn begin_frame(
        &mut self,
        port: &mut Port<'_>,
        heading: &Heading,
        value_len: usize,
    ) -> Result<(), Stop> {
        self.needs_commit = true;
        port.begin_frame(self.open_bank()?, heading, value_len)
    }

    pub(crate) fn push_value(&mut self, port: &mut Port<'_>, bytes: &[u8]) -> Result<(), Stop> {
        port.push_value(self.open_bank()?.side, bytes)
    }

    pub(crate) fn end_frame(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        if let State::Filling(new) = &mut self.state {
            return new.end_frame(port);
        }
        let frame = port.end_frame(self.open_bank()?)?;
        self.index.end = frame.end();
        self.notes.take_in(&frame, Version::Two);
        if let Some(row) = TableRow::of(&frame) {
            self.index.table.insert(port.rows, row);
            self.consider_move(port);
        }
        Ok(())
    }

    /// Writes a whole frame that there is room for.
    pub(crate) fn put(
        &mut self,
        port: &mut Port<'_>,
        heading: &Heading,
        value: &[u8],
    ) -> Result<(), Stop> {
        self.begin_frame(port, heading, value.len())?;
        self.push_value(port, value)?;
        self.end_frame(port)
    }

    /// Makes safe what has been written, and reads it back.
    pub(crate) fn read_back(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        // Zeros are not read back, since the memory may be one that cannot be read.
        let cleared = match &self.state {
            State::Wiping(clearing) | State::Revoking(clearing) => Some(clearing.side),
            _ => None,
        };
        for side in [Side::First, Side::Second] {
            if cleared != Some(side) {
                port.read_back(side)?;
            }
        }
        Ok(())
    }

    /// Commits the frames so far. There must be room for the seal.
    pub(crate) fn seal(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        let bank = *self.open_bank()?;
        let address = match self.sealing {
            Some(address) => address,
            None => self.write_seal(port, &bank)?,
        };
        port.flush(bank.side)?;
        port.device.sync()?;
        let chain = port.writer(bank.side).chain;
        let seal = loop {
            match port.mark(&bank, SEAL, address, 0)? {
                Some(seal) if seal.values[0] == chain.value() => break seal,
                _ if port.look_again(address) => {}
                _ => return Err(port.refuse(Error::NotKept)),
            }
        };
        let end = bank.aligned(address + SEAL_LEN, bank.units.commit);
        port.writer(bank.side).skip_to(end);
        port.writer(bank.side).known = None;
        let seal = KnownWord::of_seal(address, &seal);
        self.confirm(port, Commit { bank, end, notes: self.notes, seal, chain: Some(chain) });
        Ok(())
    }

    fn write_seal(&mut self, port: &mut Port<'_>, bank: &Bank) -> Result<u32, Stop> {
        port.pad(bank.side);
        self.read_back(port)?;
        port.device.expect_writes()?;
        let address = port.writer(bank.side).end();
        let chain = port.writer(bank.side).chain.value();
        if self.is_unsealed() {
            self.contents.loose_seal = Some(address);
        }
        self.sealing = Some(address);
        port.push_mark(bank, bank.side, SEAL, &[chain])?;
        port.pad(bank.side);
        Ok(address)
    }

    /// Commits a bank that holds nothing, or ends a wipe. The slot must have been scanned.
    pub(crate) fn delete(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        // It is busy only if this is called again after a wait.
        if !self.is_busy && !self.is_wiping() {
            // After a failed step, the memory may hold a commit that the log does not count.
            if self.status() == Status::Empty && self.is_settled() {
                return Ok(());
            }
            self.replace(port, Label::default());
        }
        self.is_busy = true;
        if self.is_wiping() {
            self.advance_alone(port)?;
        } else {
            while self.sealing.is_none() && !self.make_room(port, None, 0)? {
                self.advance_alone(port)?;
            }
            self.seal(port)?;
        }
        self.is_busy = false;
        Ok(())
    }

    /// Erases the next unit of a bank that is being written, if less than one is ready.
    #[cfg(feature = "embedded-storage-async")]
    pub(crate) fn erase_ahead(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        let live = self.index.bank.filter(|_| self.can_append()).map(|bank| bank.side);
        let is_spare_open =
            matches!(self.state, State::Erasing | State::Merging(..) | State::CatchingUp(_));
        for side in [live, is_spare_open.then_some(self.contents.spare)].into_iter().flatten() {
            port.erase_for(side, port.layout.units.erase)?;
        }
        Ok(())
    }

    /// No less than the bytes of the frames that a move would keep, and no more once one has ended.
    pub(crate) fn live_len(&self, port: &Port<'_>) -> u32 {
        let Some(bank) = &self.index.bank else { return 0 };
        if self.index.walk.is_some() || !self.index.table.is_whole() {
            return self.index.end - bank.run_start();
        }
        let tail: u32 = self.index.table.used(port.rows).iter().map(TableRow::frame_len).sum();
        let notes = self.contents.commit.map_or(self.notes, |commit| commit.notes);
        bank.run_end - bank.run_start() + tail + notes.frames_len()
    }
}
