//! Making sure that the memory is still as this log left it. A card can be swapped, and a second
//! journal can write to the slot.

use super::Log;
use super::device::Stop;
use super::format::{CRC_LEN, Head, Mark, SEAL_LEN, is_near};
use super::layout::Side;
use super::port::Port;
use super::walk::{Found, Walk};
use crate::bits::bytes::u32_at;
use crate::error::Error;

/// A word that the memory is known to hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KnownWord {
    address: u32,
    pub(super) word: u32,
}

impl KnownWord {
    /// The first word of some bytes.
    pub(super) fn among(address: u32, bytes: &[u8]) -> Option<Self> {
        Some(Self { address, word: u32::from_le_bytes(*bytes.first_chunk()?) })
    }

    /// A seal's checksum, which differs from that of any other commit.
    pub(super) fn of_seal(start: u32, seal: &Mark) -> Self {
        Self { address: start + SEAL_LEN - CRC_LEN, word: seal.checksum }
    }

    pub(super) const fn start_of_seal(&self) -> u32 {
        self.address + CRC_LEN - SEAL_LEN
    }

    /// One wrong byte is rot, and not another memory.
    fn holds(known: Option<Self>, port: &mut Port<'_>) -> Result<bool, Stop> {
        let Some(Self { address, word }) = known else { return Ok(true) };
        loop {
            if port.word(address, 0)?.is_some_and(|found| is_near(found, word)) {
                return Ok(true);
            } else if !port.look_again(address) {
                return Ok(false);
            }
        }
    }
}

/// The next thing to check. Each call of the journal begins again.
#[derive(Clone, Copy, Debug)]
pub(super) enum Verification {
    LastSeal,
    LastWritten(Side),
    /// Neither head may be newer than the log knows.
    Sequence(Side),
    /// No seal may follow the last commit.
    Tail(Walk),
    Passed,
    Failed,
}

impl Log {
    /// Whether the memory has the last commit's seal, which another card has not. It reads one word.
    pub(crate) fn has_last_seal(&self, port: &mut Port<'_>) -> Result<bool, Stop> {
        KnownWord::holds(self.contents.commit.as_ref().map(|commit| commit.seal), port)
    }

    /// Refuses a slot that someone else has changed.
    pub(crate) fn check_unchanged(&mut self, port: &mut Port<'_>) -> Result<(), Stop> {
        if self.is_unchanged(port)? { Ok(()) } else { Err(port.refuse(Error::NotLoaded)) }
    }

    /// Whether no one else has changed the slot. It reads a few words.
    pub(crate) fn is_unchanged(&mut self, port: &mut Port<'_>) -> Result<bool, Stop> {
        use Verification::*;
        if self.is_wiping() {
            return Ok(true);
        }
        let then = |holds: bool, next: Verification| if holds { next } else { Failed };
        loop {
            self.verification = match &mut self.verification {
                LastSeal => then(self.has_last_seal(port)?, LastWritten(Side::First)),
                &mut LastWritten(side) => {
                    then(KnownWord::holds(port.writer(side).known, port)?, Sequence(side))
                }
                Sequence(Side::First) => {
                    then(self.knows_head(port, Side::First)?, LastWritten(Side::Second))
                }
                Sequence(Side::Second) => {
                    let next = self.walk_from_last_seal().map_or(Passed, Tail);
                    then(self.knows_head(port, Side::Second)?, next)
                }
                Tail(walk) => {
                    let bank = &self.contents.commit.as_ref().ok_or(Stop::Broken)?.bank;
                    match walk.next_at_a_glance(port, bank, bank.end)? {
                        Found::Frame => continue,
                        Found::Seal(_) => Failed,
                        Found::Obstacle(_) | Found::End => Passed,
                    }
                }
                Passed => return Ok(true),
                Failed => return Ok(false),
            };
        }
    }

    fn knows_head(&self, port: &mut Port<'_>, side: Side) -> Result<bool, Stop> {
        let mut head = [0; _];
        let is_read = port.fill(port.layout.bank(side).start, &mut head, 0)?;
        // The checksum takes longest, and is needed only to believe bad news.
        Ok(!is_read
            || !self.contents.is_new(u32_at(&head, Head::SEQUENCE))
            || Head::parse(head).is_none_or(|head| !self.contents.is_new(head.sequence)))
    }

    /// There is none if this log has written behind its last commit, or may have.
    fn walk_from_last_seal(&self) -> Option<Walk> {
        let commit = self.contents.commit.as_ref()?;
        let is_last = self.can_append() && self.index.end == commit.end;
        is_last.then(|| Walk::after_seal(commit.end, commit.chain))
    }
}
