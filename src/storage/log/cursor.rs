//! Finding the frames of a bank, and checking one.

use super::format::{self, Bank, FRAME_HEAD_LEN, FRAME_OVERHEAD, HEAD_LEN, Kind, MARK_LEN, SKIP};
use super::port::{Port, Stop};
use crate::bits::Crc32c;
use crate::bits::bytes::u32_at;
use crate::error::Field;
use crate::storage::memory::round_up;

/// A frame that lies inside its bank. Its checksum may be wrong.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    /// From the start of the bank.
    pub(crate) offset: u32,
    pub(crate) payload_len: u32,
    /// The offset of the last entry before it, or 0.
    pub(crate) previous: u32,
    pub(crate) kind: Kind,
}

impl Frame {
    /// The frame at `offset`, if its length can be right.
    #[inline(never)]
    fn at(port: &mut Port<'_>, bank: &Bank, offset: u32, ahead: u32) -> Result<Option<Self>, Stop> {
        let Some(room) = bank.len.checked_sub(offset.saturating_add(FRAME_OVERHEAD)) else {
            return Ok(None);
        };
        let mut head = [0; FRAME_HEAD_LEN as usize];
        port.fill(bank.start + offset, &mut head, ahead)?;
        let (word, previous) = (u32_at(&head, 0), u32_at(&head, 4));
        let kind = if word & 1 == 0 { Kind::Entry } else { Kind::State };
        Ok(Some(Self { offset, payload_len: word >> 1, previous, kind })
            .filter(|_| word >> 1 <= room && previous < offset))
    }

    /// [`Self::at`] where an entry is known to be. The start of its payload is read with it.
    pub(crate) fn entry_at(port: &mut Port<'_>, bank: &Bank, offset: u32) -> Result<Self, Stop> {
        let frame = Self::at(port, bank, offset, bank.start + bank.len.min(offset + 24))?;
        frame
            .filter(|frame| frame.kind == Kind::Entry)
            .ok_or_else(|| port.reject(Field::Length, 0, bank.start + offset))
    }

    pub(crate) const fn payload_at(&self, bank: &Bank) -> u32 {
        bank.start + self.offset + FRAME_HEAD_LEN
    }

    pub(crate) const fn len(&self) -> u32 {
        self.payload_len + FRAME_OVERHEAD
    }

    pub(super) const fn head(&self) -> [[u8; 4]; 2] {
        [(self.payload_len << 1 | self.kind as u32).to_le_bytes(), self.previous.to_le_bytes()]
    }

    /// Where the seal of a state lies.
    pub(super) fn seal_offset(&self, bank: &Bank) -> u32 {
        round_up(self.offset + self.len(), bank.units.write)
    }
}

/// A pass over a frame's payload that computes its checksum.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FrameCheck {
    address: u32,
    end: u32,
    crc: Crc32c,
}

impl FrameCheck {
    pub(crate) fn new(bank: &Bank, frame: &Frame) -> Self {
        let (mut crc, address) = (Crc32c::NEW, frame.payload_at(bank));
        crc.update(frame.head().as_flattened());
        Self { address, end: address + frame.payload_len, crc }
    }

    /// The same for bytes of another format.
    pub(super) const fn over(address: u32, len: u32) -> Self {
        Self { address, end: address + len, crc: Crc32c::NEW }
    }

    /// The next bytes of the payload, which are none only at its end.
    #[inline(never)]
    pub(crate) fn take<'a>(&mut self, port: &'a mut Port<'_>, most: u32) -> Result<&'a [u8], Stop> {
        if self.address == self.end {
            return Ok(&[]);
        }
        let piece = port.piece(self.address, most.min(self.end - self.address), self.end + 4)?;
        self.crc.update(piece);
        self.address += piece.len() as u32;
        Ok(piece)
    }

    /// Reads the rest, and returns the stored checksum if it is the CRC xor `sequence`.
    #[inline(never)]
    pub(super) fn checksum(
        &mut self,
        port: &mut Port<'_>,
        sequence: u32,
    ) -> Result<Option<[u8; 4]>, Stop> {
        while !self.take(port, u32::MAX)?.is_empty() {}
        let mut stored = [0; 4];
        port.fill(self.end, &mut stored, 0)?;
        Ok(Some(stored).filter(|&stored| u32::from_le_bytes(stored) == self.crc.value() ^ sequence))
    }

    /// Reads the rest, and refuses a wrong checksum.
    pub(crate) fn finish(&mut self, port: &mut Port<'_>, bank: &Bank) -> Result<(), Stop> {
        match self.checksum(port, bank.sequence)? {
            Some(_) => Ok(()),
            None => Err(port.reject(Field::Checksum, self.crc.value(), self.end)),
        }
    }
}

/// A place between two frames.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cursor {
    pub(super) offset: u32,
    last_entry: u32,
    /// Whether a commit ends here, so that the log may go on behind a skip.
    follows_commit: bool,
    /// The start of the next erase unit, once it has been looked at, and the offset in its skip.
    skip: (u32, Option<u32>),
}

impl Cursor {
    pub(super) const START: Self =
        Self { offset: HEAD_LEN, last_entry: 0, follows_commit: false, skip: (0, None) };

    /// The next frame, if there can be one.
    #[inline(never)]
    pub(super) fn frame(
        &mut self,
        port: &mut Port<'_>,
        bank: &Bank,
    ) -> Result<Option<Frame>, Stop> {
        if self.follows_commit {
            self.take_skip(port, bank)?;
            self.follows_commit = false;
        }
        let frame = Frame::at(port, bank, self.offset, bank.start + bank.len)?;
        Ok(frame.filter(|frame| frame.previous == self.last_entry))
    }

    /// Goes past a frame, and past the seal of a state.
    pub(super) fn pass(&mut self, bank: &Bank, frame: &Frame) {
        self.follows_commit = frame.kind == Kind::State;
        match frame.kind {
            Kind::Entry => {
                (self.last_entry, self.offset) = (frame.offset, frame.offset + frame.len())
            }
            Kind::State => {
                self.offset = round_up(frame.seal_offset(bank) + MARK_LEN, bank.units.commit)
            }
        }
    }

    fn take_skip(&mut self, port: &mut Port<'_>, bank: &Bank) -> Result<(), Stop> {
        let at = round_up(self.offset, bank.units.erase);
        if at == self.offset || at + MARK_LEN > bank.len {
            return Ok(());
        }
        if self.skip.0 != at {
            let mut found = [0; MARK_LEN as usize];
            let is_read = port.try_fill(bank.start + at, &mut found, 0)?;
            let skip = format::parse_mark(&found, SKIP, at);
            let skip = skip.filter(|&(sequence, _)| is_read && sequence == bank.sequence);
            self.skip = (at, skip.map(|(_, from)| from));
        }
        if self.skip.1 == Some(self.offset) {
            self.offset = at + MARK_LEN;
        }
        Ok(())
    }
}
