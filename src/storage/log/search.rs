//! Looking for seals where the frames cannot be followed.

use super::format::{self, MARK_LEN, SEAL, is_newer};
use super::port::{Port, Stop};
use crate::storage::memory::round_up;

/// After this many bytes that are all alike, beyond an erase unit, the rest counts as never written.
const BLANK_LEN: u32 = 64 * 1024;

#[derive(Clone, Copy, Debug)]
pub(super) struct Search {
    /// The bank's address.
    start: u32,
    offset: u32,
    blank_from: u32,
    /// The newest sequence number in any seal so far.
    pub(super) newest: Option<u32>,
    /// The offset of the last seal with that number, unless there are several.
    pub(super) only: Option<u32>,
}

impl Search {
    pub(super) const fn new(start: u32, offset: u32) -> Self {
        Self { start, offset, blank_from: offset, newest: None, only: None }
    }

    /// Goes on to the end of the bank, or of what was ever written in it.
    #[inline(never)]
    pub(super) fn run(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        let (len, units) = (port.layout.bank_len, port.layout.units);
        while self.offset + MARK_LEN <= len
            && self.offset - self.blank_from < BLANK_LEN + units.erase
        {
            let address = self.start + self.offset;
            let rest = match port.piece(address, 1, self.start + len) {
                Ok(_) => port.held_from(address),
                Err(Stop::Unreadable) => {
                    self.offset = round_up(self.offset + 1, port.layout.read_size);
                    continue;
                }
                Err(stop) => return Err(stop),
            };
            let (is_blank, passed) = match rest {
                [fill @ (0 | 0xFF), ..] if rest.iter().all(|byte| byte == fill) => {
                    (true, rest.len())
                }
                _ => (false, rest.iter().take_while(|&&byte| byte != SEAL[0]).count()),
            };
            if passed == 0 {
                self.look(port)?;
            }
            self.offset += passed.max(1) as u32;
            self.blank_from = if is_blank { self.blank_from } else { self.offset };
        }
        Ok(())
    }

    fn look(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        let mut found = [0; MARK_LEN as usize];
        if port.try_fill(self.start + self.offset, &mut found, self.start + port.layout.bank_len)?
            && let Some((sequence, _)) = format::parse_mark(&found, SEAL, self.offset)
            && self.newest.is_none_or(|newest| !is_newer(newest, sequence))
        {
            self.only = Some(self.offset).filter(|_| self.newest != Some(sequence));
            self.newest = Some(sequence);
        }
        Ok(())
    }
}
