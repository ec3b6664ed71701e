//! The store's memory and its pages, for the length of one call, and reading through a page.

use core::ops::Range;

use super::device::{Device, Stop};
use super::format::{Bank, HEAD_LEN, Head, Mark};
use super::inspection::Inspection;
use super::layout::Layout;
use super::table::TableRow;
use super::writer::Writer;
use crate::bits::bytes;
use crate::error::{Error, Field, FormatError};
use crate::storage::memory::round_up;

/// SRAM gives a byte at a time, so a long read gains nothing there.
const BYTEWISE_READ_LEN: u32 = 64;

/// How often bad bytes are read again before they count as damaged.
const SECOND_LOOKS: u8 = 2;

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
    /// The cause of [`Stop::Refused`].
    pub(crate) failure: Error,
}

impl PortState {
    pub(crate) const NEW: Self = Self {
        held: 0..0,
        exact: 0..0,
        doubt: None,
        inspection: Inspection::IDLE,
        writers: [Writer::IDLE; 2],
        failure: Error::Inconsistent,
    };

    pub(crate) fn refuse(&mut self, error: impl Into<Error>) -> Stop {
        self.failure = error.into();
        Stop::Refused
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

    /// Passes on what the store's owner has come to.
    pub(crate) fn heed<T>(&mut self, result: Result<T, Error>) -> Result<T, Stop> {
        result.map_err(|error| self.refuse(error))
    }

    /// Refuses the bytes at an address.
    pub(crate) fn reject(&mut self, field: Field, found: u32, address: u32) -> Stop {
        self.refuse(FormatError::new(field, found.into(), address.into()))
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
    pub(super) fn hold(
        &mut self,
        address: u32,
        len: u32,
        ahead: u32,
    ) -> Result<Range<usize>, Stop> {
        if !self.state.held.contains(&address) {
            self.fetch(address, len, ahead)?;
        }
        let held = &self.state.held;
        let start = (address - held.start) as usize;
        Ok(start..start + len.min(held.end - address) as usize)
    }

    /// Up to a page of bytes from `address` towards `end`. There are none if the first cannot be read.
    pub(super) fn glance(&mut self, address: u32, end: u32) -> Result<&[u8], Stop> {
        match self.piece(address, 1, end) {
            Ok(_) => {}
            Err(Stop::Unreadable) => return Ok(&[]),
            Err(stop) => return Err(stop),
        }
        self.piece(address, end - address, end)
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
        let start = round_up(address + 1, unit) - unit;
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

    /// Fills `buffer`, and says whether the bytes could be read.
    pub(super) fn fill(
        &mut self,
        mut address: u32,
        mut buffer: &mut [u8],
        ahead: u32,
    ) -> Result<bool, Stop> {
        // Bytes that cross the page's end start the next page, since they are often asked for again.
        if address.saturating_add(buffer.len() as u32) > self.state.held.end {
            self.state.held = 0..0;
        }
        while !buffer.is_empty() {
            let piece = match self.piece(address, buffer.len() as u32, ahead) {
                Err(Stop::Unreadable) => return Ok(false),
                piece => piece?,
            };
            bytes::copy(buffer, 0, piece);
            address += piece.len() as u32;
            buffer = bytes::tail_mut(buffer, piece.len());
        }
        Ok(true)
    }

    pub(super) fn word(&mut self, address: u32, ahead: u32) -> Result<Option<u32>, Stop> {
        // Every frame's checksum comes this way, and nearly always from the page.
        if let Some(skipped) = address.checked_sub(self.state.held.start)
            && let Some(word) =
                bytes::tail(bytes::part(self.input, 0, self.state.held.len()), skipped as usize)
                    .first_chunk()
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
        let mut mark = Mark::blank(super::format::SEAL_LEN);
        let is_there = mark.as_bytes().len() as u32 <= bank.end.saturating_sub(address)
            && self.fill(address, mark.as_bytes_mut(), ahead)?
            && mark.mend(magic, address - bank.start)
            && mark.sequence() == bank.sequence;
        Ok(is_there.then_some(mark))
    }

    /// Makes sure that these bytes can be read with no wait.
    pub(crate) fn expect_reads(&mut self, address: u32, len: u32) -> Result<(), Stop> {
        self.check_reach(len)?;
        let unit = self.layout.read_size;
        let start = round_up(address + 1, unit) - unit;
        self.device.expect_reads(start, round_up(address + len - start, unit))
    }

    /// Refuses a frame that the device could not pass in one piece, with a page on either side.
    pub(crate) fn check_reach(&mut self, len: u32) -> Result<(), Stop> {
        match len.saturating_add(2 * self.layout.page_len) {
            needed if needed <= self.device.reach() => Ok(()),
            needed => Err(self.refuse(Error::SliceTooShort { needed: needed as usize })),
        }
    }
}
