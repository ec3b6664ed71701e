//! Telling whether a frame starts at an address.

use super::device::Stop;
use super::format::{Bank, CRC_LEN, Version, find_wrong_byte, is_near};
use super::frame::{
    FRAME_OVERHEAD, Frame, HEADER_LEN, Heading, MAX_KEYS_LEN, Value, WORD_LEN, WORD_MASK,
};
use super::port::Port;
use crate::bits::bytes::{self, u32_at};

/// That of version 1.
const OLD_HEADER_LEN: u32 = 8;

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
/// It is changed in place, since a copy costs a small core as much as the checksum.
#[derive(Debug)]
pub(super) struct Inspection {
    stage: Stage,
    /// What is at fault if the checksum is wrong.
    fault: Fault,
    kind: u32,
    /// What has yet to be read of the payload.
    payload: Value,
    /// The other copy of the length, if it differs in one byte.
    alternative: Option<u32>,
    /// Until the checksum has held, it has no heading, and its value is the whole payload.
    frame: Frame,
    /// The payload's first bytes, as they went into the checksum.
    keys: [u8; MAX_KEYS_LEN],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Idle,
    Reading,
    Good,
    Bad,
}

impl Inspection {
    pub(super) const IDLE: Self = Self {
        stage: Stage::Idle,
        fault: Fault::Header,
        kind: Heading::KEY,
        payload: Value::over(0, 0),
        alternative: None,
        frame: Frame { heading: Heading::State, start: 0, value: Value::over(0, 0) },
        keys: [0; MAX_KEYS_LEN],
    };

    pub(super) const fn forget(&mut self) {
        self.stage = Stage::Idle;
    }

    /// A frame may yet be written where there was none.
    pub(super) fn forget_unless_good(&mut self) {
        if self.stage != Stage::Good {
            self.forget();
        }
    }

    fn is_at(&self, address: u32) -> bool {
        self.stage != Stage::Idle && self.frame.start == address
    }

    fn take_header(&mut self, header: &[u8], bank: &Bank, limit: u32, is_lenient: bool) {
        let start = self.frame.start;
        let first = u32_at(header, 0);
        if bank.version == Version::One {
            let kind = if first & 1 == 0 { Heading::KEY } else { Heading::WINDOW };
            // The link is the offset of an earlier frame.
            if first != 0 && u32_at(header, 4) < start - bank.start {
                self.begin_payload(kind, header, start + OLD_HEADER_LEN, first >> 1, limit);
            }
            return;
        }
        let first = first & WORD_MASK;
        let second = (u32_at(header, WORD_LEN) ^ bank.tag(start)) & WORD_MASK;
        if first == second {
            self.try_word(first, limit);
            if self.stage == Stage::Reading {
                self.fault = Fault::Payload;
            }
        } else if is_lenient && is_near(first, second) {
            self.alternative = Some(second);
            self.try_word(first, limit);
        }
    }

    fn try_word(&mut self, word: u32, limit: u32) {
        let header = &word.to_le_bytes()[..WORD_LEN];
        self.begin_payload(word & 3, header, self.frame.start + HEADER_LEN, word >> 2, limit);
    }

    /// Goes on to a payload, if it can be one.
    fn begin_payload(&mut self, kind: u32, header: &[u8], start: u32, len: u32, limit: u32) {
        if kind <= Heading::WINDOW && len + CRC_LEN <= limit.saturating_sub(start) {
            self.stage = Stage::Reading;
            self.kind = kind;
            self.payload = Value::over(start, len);
            self.payload.crc.update(header);
            self.frame.value = self.payload;
        }
    }

    fn take_piece(&mut self, piece: &[u8]) {
        let taken = self.payload.start - self.frame.value.start;
        let keys = bytes::tail_mut(&mut self.keys, taken as usize);
        keys.iter_mut().zip(piece).for_each(|(kept, &byte)| *kept = byte);
        self.payload.crc.update(piece);
        self.payload.start += piece.len() as u32;
    }

    /// `checksum` is the stored one without its tag, if it and the payload could be read.
    fn judge(&mut self, checksum: Option<u32>) {
        self.stage = Stage::Bad;
        let Some(difference) = checksum.map(|checksum| checksum ^ self.payload.crc.value()) else {
            return;
        };
        let len = self.frame.value.len() as u32;
        if difference == 0 {
            self.fault = Fault::Payload;
            self.take_keys(len);
        } else if self.alternative.is_none()
            && (is_near(difference, 0) || find_wrong_byte(difference, len).is_some())
        {
            self.fault = Fault::OneByte;
        }
    }

    /// Makes a frame of a payload whose checksum has held.
    fn take_keys(&mut self, len: u32) {
        let front = self.keys.get(..len as usize).unwrap_or(&self.keys);
        let mut rest = front;
        // Version 1 marks a deletion by a state with no window.
        let kind =
            if self.kind == Heading::WINDOW && len == 0 { Heading::STATE } else { self.kind };
        let Some(heading) = Heading::read(kind, &mut rest) else { return };
        let keys = bytes::part(front, 0, front.len() - rest.len());
        self.frame.heading = heading;
        self.frame.value.start += keys.len() as u32;
        self.frame.value.crc.update(keys);
        self.frame.value.right_crc = self.payload.crc.value();
        self.stage = Stage::Good;
    }
}

impl Port<'_> {
    /// The frame that starts at `start` and ends by `limit`, or what is there instead.
    pub(super) fn frame_at(
        &mut self,
        bank: &Bank,
        start: u32,
        limit: u32,
    ) -> Result<Result<&Frame, Obstacle>, Stop> {
        if !self.state.inspection.is_at(start) {
            self.read_header(bank, start, limit)?;
        }
        loop {
            let inspection = &mut self.state.inspection;
            match (inspection.stage, inspection.alternative) {
                (Stage::Reading, _) => self.read_payload(bank.tag(start), limit)?,
                (Stage::Good, _) => return Ok(Ok(self.last_frame())),
                (_, Some(word)) => {
                    inspection.alternative = None;
                    inspection.try_word(word, limit);
                }
                (_, None) => {
                    let end = inspection.payload.end.saturating_add(CRC_LEN);
                    return Ok(Err(Obstacle { end, fault: inspection.fault }));
                }
            }
        }
    }

    /// The frame that has just been found.
    pub(super) const fn last_frame(&self) -> &Frame {
        &self.state.inspection.frame
    }

    fn read_header(&mut self, bank: &Bank, start: u32, limit: u32) -> Result<(), Stop> {
        let mut header = [0; OLD_HEADER_LEN as usize];
        let is_read = limit.saturating_sub(start) >= FRAME_OVERHEAD
            && self.fill(start, &mut header, limit)?;
        // Other bytes are near a header too often to be read as one at the first look.
        let is_lenient = self.is_looking_again(start);
        let inspection = &mut self.state.inspection;
        inspection.stage = Stage::Bad;
        inspection.fault = Fault::Header;
        inspection.alternative = None;
        inspection.frame.start = start;
        inspection.payload.end = start.saturating_add(OLD_HEADER_LEN - CRC_LEN);
        if is_read {
            inspection.take_header(&header, bank, limit, is_lenient);
        }
        Ok(())
    }

    /// Reads the payload's next piece, or the checksum behind the last.
    fn read_payload(&mut self, tag: u32, limit: u32) -> Result<(), Stop> {
        let Value { start: address, end, .. } = self.state.inspection.payload;
        if address == end {
            let checksum = self.word(end, limit)?.map(|stored| stored ^ tag);
            self.state.inspection.judge(checksum);
            return Ok(());
        }
        match self.hold(address, end - address, limit) {
            Ok(place) => {
                self.state.inspection.take_piece(bytes::part(self.input, place.start, place.len()))
            }
            Err(Stop::Unreadable) => self.state.inspection.judge(None),
            Err(stop) => return Err(stop),
        }
        Ok(())
    }

    /// Moves `address` on to the first frame of the run that starts before `end`, and returns it.
    /// Frames that are longer than `longest` are passed by.
    pub(super) fn find_frame(
        &mut self,
        bank: &Bank,
        address: &mut u32,
        end: u32,
        longest: u32,
    ) -> Result<Option<&Frame>, Stop> {
        while *address < end {
            let is_begun = self.state.inspection.is_at(*address);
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
            let limit = address.saturating_add(longest).min(bank.run_end);
            if self.frame_at(bank, *address, limit)?.is_ok() {
                return Ok(Some(self.last_frame()));
            }
            *address += 1;
        }
        Ok(None)
    }
}
