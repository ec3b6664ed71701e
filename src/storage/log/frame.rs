//! Frames, and reading their values.
//!
//! ```text
//! version 2: | length × 4 + kind, in 3 bytes | the same ^ tag | keys | value | CRC ^ tag      |
//! version 1: | length × 2 + kind, in 4 bytes | a link         | keys | value | CRC ^ sequence |
//! ```
//!
//! The tag is the bank's salt plus the frame's offset. So the next frame can be found from any byte,
//! and a frame that lies elsewhere than where it was written, such as in a payload, is none. The
//! length stands twice, so one wrong byte there loses nothing.

use super::device::Stop;
use super::format::{Bank, CRC_LEN, Version};
use super::port::Port;
use super::position::{self, MAX_POSITION_LEN};
use crate::bits::Crc32c;
use crate::bits::bytes;
use crate::grid::{Pos, Region, per_axis};

/// The bytes of each of the two copies of the length and the kind.
pub(super) const WORD_LEN: usize = 3;
pub(super) const WORD_MASK: u32 = (1 << (8 * WORD_LEN)) - 1;
pub(super) const HEADER_LEN: u32 = 2 * WORD_LEN as u32;
pub(crate) const FRAME_OVERHEAD: u32 = HEADER_LEN + CRC_LEN;
pub(super) const MAX_PAYLOAD_LEN: u32 = WORD_MASK >> 2;
pub(super) const MAX_KEYS_LEN: usize = 2 * MAX_POSITION_LEN;

/// What a frame is for, and its keys.
///
/// There is no fourth kind, so neither a seal, a skip nor padding can start a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Heading {
    /// The value of a key. An empty one deletes it.
    Entry(Pos),
    /// The game's own bytes.
    State,
    /// A box of keys that the owner wants back at the next start. In version 1 the state follows it.
    Window(Region),
}

impl Heading {
    pub(super) const ENTRY: u32 = 0;
    pub(super) const STATE: u32 = 1;
    pub(super) const WINDOW: u32 = 2;

    pub(super) const fn kind(&self) -> u32 {
        match self {
            Self::Entry(_) => Self::ENTRY,
            Self::State => Self::STATE,
            Self::Window(_) => Self::WINDOW,
        }
    }

    /// Writes its keys, and returns them.
    pub(super) fn write<'a>(&self, room: &'a mut [u8; MAX_KEYS_LEN]) -> &'a [u8] {
        let len = match self {
            Self::Entry(key) => position::write(key, room),
            Self::State => 0,
            Self::Window(window) => {
                let len = position::write(&window.min, room);
                let size = window.size();
                len + position::write(&per_axis(|a| size[a] as i32), bytes::tail_mut(room, len))
            }
        };
        bytes::part(room, 0, len)
    }

    /// Takes the keys off the front of a payload.
    pub(super) fn read(kind: u32, payload: &mut &[u8]) -> Option<Self> {
        if kind == Self::STATE {
            return Some(Self::State);
        }
        let first = position::read(payload)?;
        if kind == Self::ENTRY {
            return Some(Self::Entry(first));
        }
        let size = position::read(payload)?;
        Some(Self::Window(Region::sized(first, per_axis(|a| size[a] as u32))))
    }

    /// The bytes that a frame with this much of a value takes.
    pub(crate) fn frame_len(&self, value_len: usize) -> u32 {
        let keys_len = self.write(&mut [0; MAX_KEYS_LEN]).len() as u32;
        u32::try_from(value_len).unwrap_or(u32::MAX).saturating_add(keys_len + FRAME_OVERHEAD)
    }
}

/// A frame whose checksum held.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub(super) heading: Heading,
    pub(super) start: u32,
    pub(super) value: Value,
}

impl Frame {
    pub(super) const fn key(&self) -> Option<Pos> {
        match self.heading {
            Heading::Entry(key) => Some(key),
            _ => None,
        }
    }

    pub(super) const fn end(&self) -> u32 {
        self.value.end + CRC_LEN
    }

    /// The checksum as it is stored.
    pub(super) const fn checksum(&self, bank: &Bank) -> u32 {
        self.value.crc_after ^ bank.tag(self.start)
    }
}

/// Where a value lies, and what it takes to check it each time that it is read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Value {
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(super) crc_before: Crc32c,
    pub(super) crc_after: u32,
}

impl Value {
    pub(crate) const fn len(&self) -> usize {
        (self.end - self.start) as usize
    }

    pub(crate) const fn is_empty(&self) -> bool {
        self.end == self.start
    }

    /// A pass over it, which may be left and taken up again.
    pub(crate) const fn reading(&self) -> Reading {
        Reading { address: self.start, end: self.end, crc: self.crc_before }
    }

    /// A pass over it that will not wait.
    pub(crate) fn reading_at_once(&self, port: &mut Port<'_>) -> Result<Reading, Stop> {
        match port.expect_reads(self.start, self.end - self.start) {
            // The pass itself finds what cannot be read.
            Ok(()) | Err(Stop::Unreadable) => Ok(self.reading()),
            Err(stop) => Err(stop),
        }
    }

    /// Reads what is left of a pass, and says whether all its bytes were the right ones.
    pub(crate) fn confirms(&self, port: &mut Port<'_>, pass: &mut Reading) -> Result<bool, Stop> {
        Ok(pass.finish(port)? && pass.crc.value() == self.crc_after)
    }
}

/// A pass over bytes that computes their checksum.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub(crate) address: u32,
    pub(crate) end: u32,
    pub(super) crc: Crc32c,
}

impl Reading {
    pub(crate) const fn over(address: u32, len: u32) -> Self {
        Self { address, end: address + len, crc: Crc32c::NEW }
    }

    pub(super) const fn crc(&self) -> u32 {
        self.crc.value()
    }

    /// The next bytes, which are none at the end and where the memory cannot be read.
    pub(crate) fn take<'a>(
        &mut self,
        port: &'a mut Port<'_>,
        most: usize,
    ) -> Result<&'a [u8], Stop> {
        let len = most.min((self.end - self.address) as usize) as u32;
        if len == 0 {
            return Ok(&[]);
        }
        let piece = match port.piece(self.address, len, self.end + CRC_LEN) {
            Err(Stop::Unreadable) => &[],
            piece => piece?,
        };
        self.crc.update(piece);
        self.address += piece.len() as u32;
        Ok(piece)
    }

    /// Copies the next bytes to `buffer`, and returns how many it is short of.
    pub(crate) fn fill(
        &mut self,
        port: &mut Port<'_>,
        mut buffer: &mut [u8],
    ) -> Result<usize, Stop> {
        while let piece @ [_, ..] = self.take(port, buffer.len())? {
            bytes::copy(buffer, 0, piece);
            buffer = bytes::tail_mut(buffer, piece.len());
        }
        Ok(buffer.len())
    }

    /// Reads the rest, and says whether it could.
    pub(super) fn finish(&mut self, port: &mut Port<'_>) -> Result<bool, Stop> {
        while !self.take(port, usize::MAX)?.is_empty() {}
        Ok(self.address == self.end)
    }
}

impl Bank {
    pub(super) const fn tag(&self, address: u32) -> u32 {
        match self.version {
            Version::One => self.sequence,
            Version::Two => self.salt.wrapping_add(address - self.start),
        }
    }
}
