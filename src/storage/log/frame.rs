//! Frames: telling whether one starts at an address, and reading its value.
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
use super::format::{Bank, CRC_LEN, Version, find_wrong_byte, is_near};
use super::port::Port;
use super::position::{self, MAX_POSITION_LEN};
use crate::bits::Crc32c;
use crate::bits::bytes::{self, u32_at};
use crate::grid::{Pos, Region, per_axis};

/// The bytes of each of the two copies of the length and the kind.
pub(super) const WORD_LEN: usize = 3;
const WORD_MASK: u32 = (1 << (8 * WORD_LEN)) - 1;
pub(super) const HEADER_LEN: u32 = 2 * WORD_LEN as u32;
const OLD_HEADER_LEN: u32 = 8;
pub(crate) const FRAME_OVERHEAD: u32 = HEADER_LEN + CRC_LEN;
pub(super) const MAX_PAYLOAD_LEN: u32 = WORD_MASK >> 2;
const MAX_KEYS_LEN: usize = 2 * MAX_POSITION_LEN;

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
    const ENTRY: u32 = 0;
    const STATE: u32 = 1;
    const WINDOW: u32 = 2;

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
    fn read(kind: u32, payload: &mut &[u8]) -> Option<Self> {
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
    crc: Crc32c,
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

/// Bytes where a frame was expected.
#[derive(Clone, Copy, Debug)]
pub(super) struct Obstacle {
    /// Where they claim to end.
    pub(super) end: u32,
    pub(super) fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    /// It is a frame with one wrong byte, which is rot and not a torn write.
    OneByte,
    /// Its length is right, but not what follows.
    Payload,
    /// It may be no frame at all.
    Header,
}

/// The check of what lies at one address. It outlives a wait, and its verdict is kept until the next.
#[derive(Clone, Copy, Debug)]
pub(super) struct Inspection {
    start: u32,
    stage: Stage,
}

#[derive(Clone, Copy, Debug)]
enum Stage {
    Reading(Candidate),
    Good(Frame),
    Bad(Obstacle),
}

/// A header that may be a frame's, and its payload so far.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    kind: u32,
    payload_start: u32,
    header_crc: Crc32c,
    payload: Reading,
    /// The payload's first bytes, as they went into the checksum.
    keys: [u8; MAX_KEYS_LEN],
    /// What is at fault if the checksum is wrong.
    fault: Fault,
    /// The other copy of the length, if it differs in one byte.
    alternative: Option<u32>,
}

impl Inspection {
    pub(super) const fn is_of_a_good_frame(&self) -> bool {
        matches!(self.stage, Stage::Good(_))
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

impl Candidate {
    /// It must end by `limit`.
    fn new(kind: u32, header: &[u8], payload_start: u32, len: u32, limit: u32) -> Option<Self> {
        let mut header_crc = Crc32c::NEW;
        header_crc.update(header);
        let fits = len + CRC_LEN <= limit.saturating_sub(payload_start);
        (fits && kind <= Heading::WINDOW).then(|| Self {
            kind,
            payload_start,
            header_crc,
            payload: Reading { address: payload_start, end: payload_start + len, crc: header_crc },
            keys: [0; MAX_KEYS_LEN],
            fault: Fault::Header,
            alternative: None,
        })
    }

    fn of_word(word: u32, start: u32, limit: u32) -> Option<Self> {
        Self::new(word & 3, &word.to_le_bytes()[..WORD_LEN], start + HEADER_LEN, word >> 2, limit)
    }

    fn at(port: &mut Port<'_>, bank: &Bank, start: u32, limit: u32) -> Result<Option<Self>, Stop> {
        let mut header = [0; OLD_HEADER_LEN as usize];
        if limit.saturating_sub(start) < FRAME_OVERHEAD || !port.fill(start, &mut header, limit)? {
            return Ok(None);
        }
        if bank.version == Version::One {
            let word = u32_at(&header, 0);
            let kind = if word & 1 == 0 { Heading::ENTRY } else { Heading::WINDOW };
            // The link is the offset of an earlier entry.
            if word == 0 || u32_at(&header, 4) >= start - bank.start {
                return Ok(None);
            }
            return Ok(Self::new(kind, &header, start + OLD_HEADER_LEN, word >> 1, limit));
        }
        let first = u32_at(&header, 0) & WORD_MASK;
        let second = (u32_at(&header, WORD_LEN) ^ bank.tag(start)) & WORD_MASK;
        if !is_near(first, second) {
            return Ok(None);
        }
        Ok(match Self::of_word(first, start, limit) {
            Some(candidate) if first == second => Some(Self { fault: Fault::Payload, ..candidate }),
            Some(candidate) => Some(Self { alternative: Some(second), ..candidate }),
            None => Self::of_word(second, start, limit),
        })
    }

    /// Reads on to the checksum, and returns what it should be xor what it is.
    fn read(&mut self, port: &mut Port<'_>, tag: u32, limit: u32) -> Result<Option<u32>, Stop> {
        while self.payload.address < self.payload.end {
            let done = (self.payload.address - self.payload_start) as usize;
            // The next frames are read with the last bytes of this one.
            let len = self.payload.end - self.payload.address;
            let piece = match port.piece(self.payload.address, len, limit) {
                Err(Stop::Unreadable) => return Ok(None),
                piece => piece?,
            };
            let keys = bytes::tail_mut(&mut self.keys, done);
            keys.iter_mut().zip(piece).for_each(|(kept, &byte)| *kept = byte);
            self.payload.crc.update(piece);
            self.payload.address += piece.len() as u32;
        }
        Ok(port.word(self.payload.end, limit)?.map(|stored| stored ^ tag ^ self.payload.crc()))
    }

    /// The frame that it is, once its checksum has held.
    fn frame(&self, start: u32) -> Option<Frame> {
        let len = (self.payload.end - self.payload_start) as usize;
        let front = self.keys.get(..len).unwrap_or(&self.keys);
        let mut rest = front;
        // Version 1 marks a deletion by a state with no window.
        let is_deletion = self.kind == Heading::WINDOW && len == 0;
        let heading =
            Heading::read(if is_deletion { Heading::STATE } else { self.kind }, &mut rest)?;
        let keys = bytes::part(front, 0, front.len() - rest.len());
        let mut crc_before = self.header_crc;
        crc_before.update(keys);
        let value = Value {
            start: self.payload_start + keys.len() as u32,
            end: self.payload.end,
            crc_before,
            crc_after: self.payload.crc(),
        };
        Some(Frame { heading, start, value })
    }

    /// What comes of it, given the result of [`Self::read`].
    fn verdict(&self, difference: Option<u32>, start: u32, limit: u32) -> Stage {
        let end = self.payload.end + CRC_LEN;
        if difference == Some(0) {
            let malformed = Stage::Bad(Obstacle { end, fault: Fault::Payload });
            return self.frame(start).map_or(malformed, Stage::Good);
        }
        if let Some(other) = self.alternative.and_then(|word| Self::of_word(word, start, limit)) {
            return Stage::Reading(other);
        }
        let len = self.payload.end - self.payload_start;
        let is_one_byte =
            difference.is_some_and(|bits| is_near(bits, 0) || find_wrong_byte(bits, len).is_some());
        Stage::Bad(Obstacle { end, fault: if is_one_byte { Fault::OneByte } else { self.fault } })
    }
}

impl Port<'_> {
    /// The frame that starts at `start` and ends by `limit`, or what is there instead.
    pub(super) fn frame_at(
        &mut self,
        bank: &Bank,
        start: u32,
        limit: u32,
    ) -> Result<Result<Frame, Obstacle>, Stop> {
        let mut stage = match self.state.inspection {
            Some(inspection) if inspection.start == start => inspection.stage,
            _ => {
                let end = start.saturating_add(OLD_HEADER_LEN);
                let nothing = Stage::Bad(Obstacle { end, fault: Fault::Header });
                Candidate::at(self, bank, start, limit)?.map_or(nothing, Stage::Reading)
            }
        };
        let verdict = loop {
            match &mut stage {
                Stage::Reading(candidate) => match candidate.read(self, bank.tag(start), limit) {
                    Ok(difference) => stage = candidate.verdict(difference, start, limit),
                    Err(stop) => break Err(stop),
                },
                Stage::Good(frame) => break Ok(Ok(*frame)),
                Stage::Bad(obstacle) => break Ok(Err(*obstacle)),
            }
        };
        self.state.inspection = Some(Inspection { start, stage });
        verdict
    }

    /// Moves `address` on to the first frame of the run that starts before `end`, and returns it.
    pub(super) fn find_frame(
        &mut self,
        bank: &Bank,
        address: &mut u32,
        end: u32,
    ) -> Result<Option<Frame>, Stop> {
        while *address < end {
            let is_begun = self.state.inspection.is_some_and(|last| last.start == *address);
            if !is_begun {
                // The lowest bytes of a header's two words rule out nearly every address.
                let bytes = self.glance(*address, bank.run_end)?;
                let pairs = bytes.iter().zip(bytes::tail(bytes, WORD_LEN));
                let mut tag = bank.tag(*address) as u8;
                let ruled_out = pairs.take_while(|&(first, second)| {
                    let is_header = first ^ second == tag;
                    tag = tag.wrapping_add(1);
                    !is_header
                });
                if let count @ 1.. = ruled_out.count().max(usize::from(bytes.is_empty())) {
                    *address += count as u32;
                    continue;
                }
            }
            if let Ok(frame) = self.frame_at(bank, *address, bank.run_end)? {
                return Ok(Some(frame));
            }
            *address += 1;
        }
        Ok(None)
    }
}
