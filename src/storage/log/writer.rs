//! Appending to a bank: erasing just ahead, writing through a page, and reading back.

use core::ops::Range;

use super::device::Stop;
use super::format::{Bank, Hash, Mark};
use super::frame::{Frame, Heading, MAX_PAYLOAD_LEN, Value, WORD_LEN};
use super::layout::{Layout, Side};
use super::port::Port;
use super::verify::KnownWord;
use crate::bits::{Crc32c, bytes};
use crate::error::{Argument, Error, Invariant};
use crate::storage::memory::{round_down, round_up};

/// The end of what has been written in one place. Its fields are addresses in the memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Writer {
    /// Where the page's bytes will go, and how many it holds.
    address: u32,
    filled: u32,
    erased_end: u32,
    limit: u32,
    /// The bytes from here to `address` have yet to be read back.
    unchecked: u32,
    written: Hash,
    /// How far reading back has got, and what it has read.
    check: Option<(u32, Hash)>,
    /// A word of the last bytes that were read back.
    pub(super) known: Option<KnownWord>,
    /// The checksum of the stored checksums of the tail's frames.
    pub(super) chain: Crc32c,
    /// The frame that is being written, and the checksum of its bytes so far.
    open: Option<(Frame, Crc32c)>,
}

impl Writer {
    pub(super) const IDLE: Self = Self::among(0..0);

    /// A writer for addresses that have yet to be erased.
    pub(super) const fn among(range: Range<u32>) -> Self {
        Self {
            address: range.start,
            filled: 0,
            erased_end: range.start,
            limit: range.end,
            unchecked: range.start,
            written: Hash::NEW,
            check: None,
            known: None,
            chain: Crc32c::NEW,
            open: None,
        }
    }

    /// A writer for addresses that were erased and left out.
    pub(super) const fn in_gap(range: Range<u32>) -> Self {
        Self { erased_end: range.end, ..Self::among(range) }
    }

    /// Where the next byte will go.
    pub(super) const fn end(&self) -> u32 {
        self.address + self.filled
    }

    /// The addresses of the bytes that are only in the page.
    pub(super) const fn waiting(&self) -> Range<u32> {
        self.address..self.end()
    }

    pub(super) const fn room(&self) -> u32 {
        self.limit.saturating_sub(self.end())
    }

    /// Goes on at a later unit. What has not been read back by now never is.
    pub(super) const fn skip_to(&mut self, address: u32) {
        self.address = address;
        self.unchecked = address;
        self.written = Hash::NEW;
    }
}

impl Port<'_> {
    pub(super) const fn writer(&mut self, side: Side) -> &mut Writer {
        &mut self.state.writers[side as usize]
    }

    /// Erases until `len` more bytes are ready, or as many as there is room for.
    pub(super) fn erase_for(&mut self, side: Side, len: u32) -> Result<(), Stop> {
        let Layout { units, erases_freely, .. } = *self.layout;
        let writer = self.writer(side);
        let end = writer.end().saturating_add(len).min(writer.limit);
        while let start = self.writer(side).erased_end
            && start < end
        {
            if !erases_freely && self.state.allowance.is_some_and(|left| !left.may_erase) {
                return Err(Stop::Later);
            }
            let len = if erases_freely { round_up(end - start, units.write) } else { units.erase };
            self.state.forget_among(start..start + len);
            self.device.erase(start, len)?;
            self.writer(side).erased_end += len;
            if let Some(allowance) = &mut self.state.allowance {
                allowance.may_erase = false;
            }
        }
        Ok(())
    }

    /// Appends bytes that have been erased for. It never waits.
    pub(super) fn push(&mut self, side: Side, mut rest: &[u8]) -> Result<(), Stop> {
        let end = self.writer(side).end();
        self.state.forget_among(end..end + rest.len() as u32);
        while !rest.is_empty() {
            let filled = self.writer(side).filled;
            let room = (self.layout.page_len - filled) as usize;
            let (piece, later) = rest.split_at_checked(room).unwrap_or((rest, &[]));
            bytes::put(self.outputs[side as usize], filled as usize, piece)?;
            self.writer(side).filled += piece.len() as u32;
            if piece.len() == room {
                self.write_page(side, self.layout.page_len)?;
            }
            rest = later;
        }
        Ok(())
    }

    /// Appends a mark of this bank through the writer of `side`.
    pub(super) fn push_mark(
        &mut self,
        bank: &Bank,
        side: Side,
        magic: [u8; 4],
        values: &[u32],
    ) -> Result<(), Stop> {
        let offset = self.writer(side).end() - bank.start;
        self.push(side, Mark::emit(magic, bank.sequence, values, offset, &mut [0; _]))
    }

    /// Writes the first `len` bytes of the page, which are whole units.
    fn write_page(&mut self, side: Side, len: u32) -> Result<(), Stop> {
        let Writer { address, erased_end, .. } = *self.writer(side);
        (address + len <= erased_end).must()?;
        self.state.forget_among(address..address + len);
        let page = &mut *self.outputs[side as usize];
        let units = bytes::part(page, 0, len as usize);
        self.device.write(address, units)?;
        let writer = &mut self.state.writers[side as usize];
        writer.written.update(units);
        writer.address += len;
        writer.filled -= len;
        bytes::shift(page, len as usize, 0, writer.filled as usize)?;
        Ok(())
    }

    /// Fills the last unit, so that a flush writes all.
    pub(super) fn pad(&mut self, side: Side) {
        let filled = self.writer(side).filled;
        let padded = round_up(filled, self.layout.units.write);
        let page = &mut *self.outputs[side as usize];
        bytes::part_mut(page, filled as usize, (padded - filled) as usize).fill(0xFF);
        self.writer(side).filled = padded;
    }

    /// Writes the page's whole units.
    pub(super) fn flush(&mut self, side: Side) -> Result<(), Stop> {
        let len = round_down(self.writer(side).filled, self.layout.units.write);
        if len != 0 {
            self.device.expect_writes()?;
            self.write_page(side, len)?;
        }
        Ok(())
    }

    /// Makes all whole units safe, and reads back those that are new.
    pub(super) fn read_back(&mut self, side: Side) -> Result<(), Stop> {
        self.flush(side)?;
        let Writer { unchecked, address: end, written, check, .. } = *self.writer(side);
        if unchecked == end {
            return Ok(());
        } else if check.is_none() {
            self.device.sync()?;
        }
        let (mut address, mut read) = check.unwrap_or((unchecked, Hash::NEW));
        while address != end || read != written {
            if address == end {
                if !self.look_again(unchecked) {
                    return Err(self.refuse(Error::NotKept));
                }
                address = unchecked;
                read = Hash::NEW;
            }
            self.writer(side).check = Some((address, read));
            let piece = match self.piece(address, end - address, 0) {
                Err(Stop::Unreadable) => return Err(self.refuse(Error::NotKept)),
                piece => piece?,
            };
            read.update(piece);
            let known = KnownWord::among(address, piece);
            address += piece.len() as u32;
            self.writer(side).known = known.or(self.writer(side).known);
        }
        let writer = self.writer(side);
        writer.check = None;
        writer.skip_to(end);
        Ok(())
    }

    /// Begins a frame that has been erased for. Its value follows with no wait in between.
    pub(super) fn begin_frame(
        &mut self,
        bank: &Bank,
        heading: &Heading,
        value_len: usize,
    ) -> Result<(), Stop> {
        let room = &mut [0; _];
        let keys = heading.write(room);
        let payload_len = value_len.saturating_add(keys.len());
        if payload_len > MAX_PAYLOAD_LEN as usize {
            return Err(self.refuse(Argument::FileSize));
        }
        let start = self.writer(bank.side).end();
        let word = (payload_len as u32) << 2 | heading.kind();
        let copies = [word.to_le_bytes(), (word ^ bank.tag(start)).to_le_bytes()];
        for part in [&copies[0][..WORD_LEN], &copies[1][..WORD_LEN], keys] {
            self.push(bank.side, part)?;
        }
        let mut crc = Crc32c::NEW;
        crc.update(&copies[0][..WORD_LEN]);
        crc.update(keys);
        let writer = self.writer(bank.side);
        let end = writer.end() + value_len as u32;
        let value = Value { start: writer.end(), end, crc, right_crc: 0 };
        writer.open = Some((Frame { heading: *heading, start, value }, crc));
        Ok(())
    }

    /// Adds to the open frame's value.
    pub(super) fn push_value(&mut self, side: Side, bytes: &[u8]) -> Result<(), Stop> {
        let writer = self.writer(side);
        let end = writer.end();
        let (frame, crc) = writer.open.as_mut().must()?;
        (bytes.len() <= (frame.value.end - end) as usize).must()?;
        crc.update(bytes);
        self.push(side, bytes)
    }

    pub(super) fn end_frame(&mut self, bank: &Bank) -> Result<Frame, Stop> {
        let writer = self.writer(bank.side);
        let (mut frame, crc) = writer.open.take().must()?;
        (writer.end() == frame.value.end).must()?;
        frame.value.right_crc = crc.value();
        let checksum = frame.checksum(bank).to_le_bytes();
        writer.chain.update(&checksum);
        self.push(bank.side, &checksum)?;
        Ok(frame)
    }
}
