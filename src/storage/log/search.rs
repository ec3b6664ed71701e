//! Looking for seals and heads where there are no frames to follow.

use core::ops::Range;

use super::device::Stop;
use super::format::{HEAD_LEN, MAGIC, Mark, SEAL, SEAL_LEN};
use super::layout::MAX_BANK_LEN;
use super::port::Port;
use crate::bits::bytes::u32_at;

/// How far beyond an erase unit seals are sought behind the end of a tail, and across blank bytes. In
/// version 2 one wrong byte never hides the next frame, so this is only for wider damage.
pub(super) const LOOK_AHEAD: u32 = 16 * 1024;

/// No game moves between its banks this often.
const MOST_MOVES: u32 = 1 << 24;

/// A seal that a search came upon.
pub(super) struct Sighting {
    pub(super) address: u32,
    /// A stray seal has none that counts: it was written for a bank that starts elsewhere.
    pub(super) sequence: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Search {
    address: u32,
    end: u32,
    blank_from: u32,
}

impl Search {
    pub(super) const fn among(range: Range<u32>) -> Self {
        Self { address: range.start, end: range.end, blank_from: range.start }
    }

    /// Goes past the next seal of the bank at `bank_start`, whatever its sequence number.
    pub(super) fn next_seal(
        &mut self,
        port: &mut Port<'_>,
        bank_start: u32,
    ) -> Result<Option<Sighting>, Stop> {
        let most_blank = LOOK_AHEAD + port.layout.units.erase;
        while SEAL_LEN <= self.end.saturating_sub(self.address)
            && self.address - self.blank_from < most_blank
        {
            let bytes = port.glance(self.address, self.end)?;
            if matches!(bytes, [fill @ (0 | 0xFF), ..] if bytes.iter().all(|byte| byte == fill)) {
                self.address += bytes.len() as u32;
                continue;
            }
            let others = bytes.iter().take_while(|&&byte| byte != SEAL[0]).count() as u32;
            let may_be_seal = bytes.first() == Some(&SEAL[0]);
            let sighting = if may_be_seal { self.look(port, bank_start)? } else { None };
            self.address += others.max(1);
            self.blank_from = self.address;
            if sighting.is_some() {
                return Ok(sighting);
            }
        }
        Ok(None)
    }

    fn look(&self, port: &mut Port<'_>, bank_start: u32) -> Result<Option<Sighting>, Stop> {
        let stored = &mut [0; SEAL_LEN as usize];
        if !port.fill(self.address, stored, self.end)? || !stored.starts_with(&SEAL) {
            return Ok(None);
        }
        let address = self.address;
        if let Some(Mark { sequence, .. }) = Mark::parse(stored, SEAL, address - bank_start) {
            return Ok(Some(Sighting { address, sequence: Some(sequence) }));
        }
        // Any bytes imply some offset, so a stray seal must at least have likely numbers.
        let is_likely = Mark::implied_offset(stored) < MAX_BANK_LEN
            && u32_at(stored, Mark::SEQUENCE) < MOST_MOVES;
        Ok(is_likely.then_some(Sighting { address, sequence: None }))
    }

    /// The address of the next head. Whatever its range was, it starts an erase unit.
    pub(super) fn next_head(&mut self, port: &mut Port<'_>) -> Result<Option<u32>, Stop> {
        let layout = port.layout;
        while HEAD_LEN <= self.end.saturating_sub(self.address) {
            if layout.units.erase == 1 {
                let bytes = port.glance(self.address, self.end)?;
                // A head counts with one wrong byte, so either of its first two may show it.
                let pairs = bytes.iter().zip(bytes.iter().skip(1));
                let others = pairs.take_while(|&(&a, &b)| a != MAGIC[0] && b != MAGIC[1]).count();
                if others != 0 {
                    self.address += others as u32;
                    continue;
                }
            }
            if port.head(self.address)?.is_some() {
                return Ok(Some(self.address));
            }
            self.address = self.address.saturating_add(layout.units.erase);
        }
        Ok(None)
    }
}
