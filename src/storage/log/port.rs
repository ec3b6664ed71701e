//! The log's memory, pages and allowance for the length of one call, and reading through a page.

use core::ops::Range;

use super::device::{Device, Stop};
use super::format::{Bank, HEAD_LEN, Head, Mark, SEAL_LEN};
use super::inspection::Inspection;
use super::layout::Layout;
use super::table::TableRow;
use super::writer::Writer;
use crate::bits::bytes;
use crate::error::{Error, Field, FormatError};
use crate::storage::memory::{round_down, round_up};

/// SRAM gives a byte at a time, so a long read gains nothing there.
const BYTEWISE_READ_LEN: u32 = 64;

/// How often bad bytes are read again before they count as damaged.
const SECOND_LOOKS: u8 = 2;

/// This many bytes that are only read count in an allowance as one that is written.
pub(super) const READS_FOR_A_WRITE: u32 = 4;

/// Finding a frame takes about as long as writing this many bytes.
pub(super) const FRAME_COST: u32 = 16;

/// No piece of a move's work writes more, so it begins none with less left of an allowance.
pub(super) const PIECE_LEN: u32 = HEAD_LEN;

/// What a step may still do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    pub(crate) bytes: u32,
    pub(crate) may_erase: bool,
}

/// What outlives a port.
#[derive(Debug)]
pub(crate) struct PortState {
    /// The addresses of the bytes in the page for reading.
    held: Range<u32>,
    /// Reading ahead met a torn word among these addresses, so there reads are exact.
    exact: Range<u32>,
    /// The address that is being read again, and how often it has been.
    doubt: Option<(u32, u8)>,
    /// The last frame that was looked at.
    pub(super) inspection: Inspection,
    /// One for each side.
    pub(super) writers: [Writer; 2],
    /// Only a step has one. Other calls take as long as they must.
    pub(crate) allowance: Option<Allowance>,
    /// The cause of [`Stop::Refused`].
    pub(crate) failure: Error,
}

impl PortState {
    /// As a constant, it would take its whole size of flash.
    pub(crate) const fn new() -> Self {
        Self {
            held: 0..0,
            exact: 0..0,
            doubt: None,
            inspection: Inspection::IDLE,
            writers: [Writer::IDLE; 2],
            allowance: None,
            failure: Error::Inconsistent,
        }
    }

    pub(crate) fn refuse(&mut self, error: impl Into<Error>) -> Stop {
        self.failure = error.into();
        Stop::Refused
    }

    pub(crate) fn is_full(&self, stop: Stop) -> bool {
        stop == Stop::Refused && matches!(self.failure, Error::Full { .. })
    }

    /// Forgets all that was read, since the memory may have changed.
    pub(crate) const fn forget(&mut self) {
        self.held = 0..0;
        self.doubt = None;
        self.inspection.forget();
    }

    /// Forgets what was read of addresses that are about to change.
    pub(super) fn forget_among(&mut self, changed: Range<u32>) {
        if self.held.start < changed.end && changed.start < self.held.end {
            self.held = 0..0;
        }
        self.inspection.forget_unless_good();
    }
}

pub(crate) struct Port<'a> {
    pub(crate) device: &'a mut dyn Device,
    pub(crate) layout: &'a Layout,
    pub(crate) state: &'a mut PortState,
    pub(crate) input: &'a mut [u8],
    /// For each side, the bytes that wait for their unit of writing to fill.
    pub(crate) outputs: [&'a mut [u8]; 2],
    pub(crate) rows: &'a mut [TableRow],
}

impl Port<'_> {
    pub(crate) fn refuse(&mut self, error: impl Into<Error>) -> Stop {
        self.state.refuse(error)
    }

    /// Passes on what the log's owner has come to.
    pub(crate) fn pass_on<T>(&mut self, result: Result<T, Error>) -> Result<T, Stop> {
        result.map_err(|error| self.refuse(error))
    }

    /// Refuses the bytes at an address.
    pub(crate) fn reject(&mut self, field: Field, found: u32, address: u32) -> Stop {
        self.refuse(FormatError::new(field, found.into(), address.into()))
    }

    /// Refuses frames of this length in all, and names the range that would hold them and a seal.
    pub(crate) fn refuse_as_full(&mut self, frames_len: u32) -> Stop {
        let bank_len = round_up(self.layout.bank_len_for(frames_len), self.layout.units.erase);
        let needed = (bank_len as usize).saturating_mul(2 * usize::from(self.layout.slots));
        self.refuse(Error::Full { needed })
    }

    /// What is left of the allowance.
    pub(crate) fn bytes_left(&self) -> u32 {
        self.state.allowance.map_or(u32::MAX, |allowance| allowance.bytes)
    }

    pub(super) fn afford(&self, bytes: u32) -> Result<(), Stop> {
        if bytes <= self.bytes_left() { Ok(()) } else { Err(Stop::Later) }
    }

    pub(crate) const fn spend(&mut self, bytes: u32) {
        if let Some(allowance) = &mut self.state.allowance {
            allowance.bytes = allowance.bytes.saturating_sub(bytes);
        }
    }

    /// Says whether the bad bytes at `address` should be read once more, since a read can be wrong
    /// where the memory is right.
    pub(crate) fn look_again(&mut self, address: u32) -> bool {
        let looks = self.state.doubt.filter(|doubt| doubt.0 == address).map_or(0, |doubt| doubt.1);
        if looks < SECOND_LOOKS {
            self.state.forget();
            self.device.forget_reads();
            self.state.doubt = Some((address, looks + 1));
        }
        looks < SECOND_LOOKS
    }

    pub(super) fn is_looking_again(&self, address: u32) -> bool {
        self.state.doubt.is_some_and(|doubt| doubt.0 == address)
    }

    /// From 1 to `len` bytes at `address`. Those up to `ahead` may be read with them.
    pub(super) fn piece(&mut self, address: u32, len: u32, ahead: u32) -> Result<&[u8], Stop> {
        let place = self.hold(address, len, ahead)?;
        Ok(bytes::part(self.input, place.start, place.len()))
    }

    /// [`Self::piece`], as a place in the page for reading.
    pub(super) fn hold(&mut self, at: u32, len: u32, ahead: u32) -> Result<Range<usize>, Stop> {
        if !self.state.held.contains(&at) {
            self.fetch(at, len, ahead)?;
        }
        let held = &self.state.held;
        let start = (at - held.start) as usize;
        Ok(start..start + len.min(held.end - at) as usize)
    }

    /// Up to a page of bytes from `address` towards `end`. There are none if the first cannot be read.
    pub(super) fn glance(&mut self, address: u32, end: u32) -> Result<&[u8], Stop> {
        match self.piece(address, 1, end) {
            Ok(_) => self.piece(address, end - address, end),
            Err(Stop::Unreadable) => Ok(&[]),
            Err(stop) => Err(stop),
        }
    }

    fn fetch(&mut self, address: u32, len: u32, mut ahead: u32) -> Result<(), Stop> {
        self.state.held = 0..0;
        let mut written_end = u32::MAX;
        // The last bytes of a frame may still be waiting in a page for writing.
        for (writer, output) in self.state.writers.iter().zip(&self.outputs) {
            let waiting = writer.waiting();
            if waiting.contains(&address) {
                bytes::put(self.input, 0, bytes::part(output, 0, waiting.len()))?;
                self.state.held = waiting;
                return Ok(());
            } else if address < waiting.start && !waiting.is_empty() {
                written_end = written_end.min(waiting.start);
            }
        }
        if self.layout.erases_freely {
            ahead = ahead.min(address.saturating_add(BYTEWISE_READ_LEN));
        }
        let unit = self.layout.read_size;
        let start = round_down(address, unit);
        let needed_end = address.saturating_add(len);
        loop {
            let is_exact = self.state.exact.contains(&start);
            let end = if is_exact { needed_end } else { needed_end.max(ahead) };
            let len = round_up((end.min(written_end) - start).min(self.layout.page_len), unit);
            match self.device.read(start, bytes::part_mut(self.input, 0, len as usize)) {
                Ok(()) => {
                    self.state.held = start..start + len;
                    return Ok(());
                }
                Err(Stop::Unreadable) if !is_exact => self.state.exact = start..start + len,
                Err(stop) => return Err(stop),
            }
        }
    }

    /// Fills `buffer` from an address, and says whether the bytes could be read.
    pub(super) fn fill(&mut self, at: u32, buffer: &mut [u8], ahead: u32) -> Result<bool, Stop> {
        // Bytes that cross the page's end start the next page, since they are often asked for again.
        if at.saturating_add(buffer.len() as u32) > self.state.held.end {
            self.state.held = 0..0;
        }
        let mut filled = 0;
        while filled < buffer.len() {
            let piece = match self.piece(at + filled as u32, (buffer.len() - filled) as u32, ahead)
            {
                Err(Stop::Unreadable) => return Ok(false),
                piece => piece?,
            };
            bytes::copy(buffer, filled, piece);
            filled += piece.len();
        }
        Ok(true)
    }

    pub(super) fn word(&mut self, address: u32, ahead: u32) -> Result<Option<u32>, Stop> {
        // Every frame's checksum comes this way, and nearly always from the page.
        let page = bytes::part(self.input, 0, self.state.held.len());
        if let Some(skipped) = address.checked_sub(self.state.held.start)
            && let Some(word) = bytes::tail(page, skipped as usize).first_chunk()
        {
            return Ok(Some(u32::from_le_bytes(*word)));
        }
        let mut word = [0; 4];
        Ok(self.fill(address, &mut word, ahead)?.then(|| u32::from_le_bytes(word)))
    }

    pub(super) fn head(&mut self, address: u32) -> Result<Option<Head>, Stop> {
        let mut head = [0; HEAD_LEN as usize];
        Ok(if self.fill(address, &mut head, 0)? { Head::parse(head) } else { None })
    }

    /// The bank's own seal or skip at `address`, if there is one.
    pub(super) fn mark(
        &mut self,
        bank: &Bank,
        magic: [u8; 4],
        address: u32,
        ahead: u32,
    ) -> Result<Option<Mark>, Stop> {
        let stored = &mut [0; SEAL_LEN as usize];
        if SEAL_LEN > bank.end.saturating_sub(address) || !self.fill(address, stored, ahead)? {
            return Ok(None);
        }
        let mark = Mark::parse(stored, magic, address - bank.start);
        Ok(mark.filter(|mark| mark.sequence == bank.sequence))
    }

    /// Refuses a frame that the device could not pass in one piece, with a page on either side.
    pub(super) fn check_reach(&mut self, len: u32) -> Result<(), Stop> {
        match len.saturating_add(2 * self.layout.page_len) {
            needed if needed <= self.device.reach() => Ok(()),
            needed => Err(self.refuse(Error::SliceTooShort { needed: needed as usize })),
        }
    }
}
