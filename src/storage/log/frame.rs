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
use super::format::{Bank, CRC_LEN};
use super::port::Port;
use crate::bits::{Crc32c, bytes, varint};
use crate::grid::{Pos, Region};
use crate::storage::memory::{round_down, round_up};

/// The bytes of each of the two copies of the length and the kind.
pub(super) const WORD_LEN: usize = 3;
pub(super) const WORD_MASK: u32 = (1 << (8 * WORD_LEN)) - 1;
pub(super) const HEADER_LEN: u32 = 2 * WORD_LEN as u32;
pub(crate) const FRAME_OVERHEAD: u32 = HEADER_LEN + CRC_LEN;
pub(super) const MAX_PAYLOAD_LEN: u32 = WORD_MASK >> 2;
pub(crate) const MAX_POSITION_LEN: usize = 3 * varint::MAX_LEN;
/// A window's size is at most 65,536 chunks an axis, which takes three bytes.
pub(crate) const MAX_WINDOW_LEN: usize = MAX_POSITION_LEN + 3 * 3;
pub(super) const MAX_KEYS_LEN: usize = 2 * MAX_POSITION_LEN;

/// What a frame is for, and its keys.
///
/// There is no fourth kind, so neither a seal, a skip nor padding can start a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Heading {
    /// The value of a key. An empty one deletes it.
    Key(Pos),
    /// The game's own bytes.
    State,
    /// A box of keys that the owner wants back at the next start. In version 1 the state follows it.
    Window(Region),
}

impl Heading {
    pub(super) const KEY: u32 = 0;
    pub(super) const STATE: u32 = 1;
    pub(super) const WINDOW: u32 = 2;

    pub(super) const fn kind(&self) -> u32 {
        match self {
            Self::Key(_) => Self::KEY,
            Self::State => Self::STATE,
            Self::Window(_) => Self::WINDOW,
        }
    }

    /// Writes its keys, and returns them. Each number is doubled, inverted if negative, and a varint.
    pub(super) fn write<'a>(&self, room: &'a mut [u8; MAX_KEYS_LEN]) -> &'a [u8] {
        let positions: &[Pos] = match self {
            Self::Key(key) => core::slice::from_ref(key),
            Self::State => &[],
            Self::Window(window) => &[window.min, window.size().map(|len| len as i32)],
        };
        let mut len = 0;
        for coordinate in positions.as_flattened() {
            let digits = &mut [0; _];
            let number = varint::encode((coordinate << 1 ^ coordinate >> 31) as u32, digits);
            bytes::copy(room, len, number);
            len += number.len();
        }
        bytes::part(room, 0, len)
    }

    /// Takes the keys off the front of a payload.
    pub(super) fn read(kind: u32, payload: &mut &[u8]) -> Option<Self> {
        let mut position = || {
            let mut pos = [0; 3];
            for coordinate in &mut pos {
                let number = varint::take(payload)?;
                *coordinate = (number >> 1) as i32 ^ -((number & 1) as i32);
            }
            Some(pos)
        };
        Some(match kind {
            Self::KEY => Self::Key(position()?),
            Self::STATE => Self::State,
            _ => Self::Window(Region::sized(position()?, position()?.map(|len| len as u32))),
        })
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
    pub(super) const fn end(&self) -> u32 {
        self.value.end + CRC_LEN
    }

    /// The checksum as it is stored.
    pub(super) const fn checksum(&self, bank: &Bank) -> u32 {
        self.value.right_crc ^ bank.tag(self.start)
    }
}

/// Bytes in the memory, and what it takes to check them each time that they are read. Reading takes
/// them off the front, so it is done on a copy, and may be left and taken up again.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Value {
    pub(crate) start: u32,
    pub(crate) end: u32,
    /// The checksum of all before them, and what it must come to behind them.
    pub(super) crc: Crc32c,
    pub(super) right_crc: u32,
}

impl Value {
    /// Bytes whose right checksum is not known.
    pub(crate) const fn over(start: u32, len: u32) -> Self {
        Self { start, end: start + len, crc: Crc32c::NEW, right_crc: 0 }
    }

    pub(crate) const fn len(&self) -> usize {
        (self.end - self.start) as usize
    }

    pub(crate) const fn is_empty(&self) -> bool {
        self.end == self.start
    }

    /// A copy that can be read with no wait.
    pub(crate) fn at_once(&self, port: &mut Port<'_>) -> Result<Self, Stop> {
        port.check_reach(self.end - self.start)?;
        let unit = port.layout.read_size;
        let start = round_down(self.start, unit);
        match port.device.expect_reads(start, round_up(self.end - start, unit)) {
            // The reading itself finds what cannot be read.
            Ok(()) | Err(Stop::Unreadable) => Ok(*self),
            Err(stop) => Err(stop),
        }
    }

    /// The next bytes, which are none at the end and where the memory cannot be read.
    pub(crate) fn take<'a>(
        &mut self,
        port: &'a mut Port<'_>,
        most: usize,
    ) -> Result<&'a [u8], Stop> {
        let len = most.min(self.len()) as u32;
        if len == 0 {
            return Ok(&[]);
        }
        let piece = match port.piece(self.start, len, self.end + CRC_LEN) {
            Err(Stop::Unreadable) => &[],
            piece => piece?,
        };
        self.crc.update(piece);
        self.start += piece.len() as u32;
        Ok(piece)
    }

    /// Copies the next bytes to `room`, and returns how many it is short of.
    pub(crate) fn fill(&mut self, port: &mut Port<'_>, mut room: &mut [u8]) -> Result<usize, Stop> {
        while let piece @ [_, ..] = self.take(port, room.len())? {
            bytes::copy(room, 0, piece);
            room = bytes::tail_mut(room, piece.len());
        }
        Ok(room.len())
    }

    /// Reads the rest, and says whether it could.
    pub(super) fn finish(&mut self, port: &mut Port<'_>) -> Result<bool, Stop> {
        while !self.take(port, usize::MAX)?.is_empty() {}
        Ok(self.is_empty())
    }

    /// Reads the rest of a value, and says whether all its bytes were the right ones.
    pub(crate) fn confirm(&mut self, port: &mut Port<'_>) -> Result<bool, Stop> {
        Ok(self.finish(port)? && self.crc.value() == self.right_crc)
    }
}
