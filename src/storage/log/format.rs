//! The bytes of a bank. Offsets count from its start.
//!
//! ```text
//! 0       4         5       6       12         16       20     24      28       32      36
//! | JPVX | version | slots | label | sequence | offset | half | write | commit | erase | CRC |
//!
//! frame: | length × 2 + is a state | the last entry's offset, or 0 | payload | CRC of these ^ sequence |
//! seal:  | SEAL | sequence | CRC of the head's and all frames' checksums | CRC of these and offset |
//! skip:  | SKIP | sequence | the offset at which the log broke off      | CRC of these and offset |
//! ```

use super::layout::{Layout, Units};
use crate::bits::Crc32c;
use crate::bits::bytes::{self, u32_at};

pub(super) const MAGIC: [u8; 4] = *b"JPVX";
pub(super) const VERSION: u8 = 1;
pub(crate) const HEAD_LEN: u32 = 40;
pub(crate) const FRAME_HEAD_LEN: u32 = 8;
pub(crate) const FRAME_OVERHEAD: u32 = FRAME_HEAD_LEN + 4;
/// The length of a seal or a skip.
pub(crate) const MARK_LEN: u32 = 16;
pub(super) const SEAL: [u8; 4] = *b"SEAL";
pub(super) const SKIP: [u8; 4] = *b"SKIP";

pub(super) type Head = [u8; HEAD_LEN as usize];
pub(super) type Mark = [u8; MARK_LEN as usize];

/// What the log's owner wants to know of all its frames.
pub(crate) type Label = [u8; 6];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Entry = 0,
    /// The last frame of a commit. A seal follows it at the next unit of writing.
    State = 1,
}

/// A bank with a good head.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bank {
    /// Which half of the range it is in.
    pub(crate) side: u8,
    pub(crate) label: Label,
    pub(crate) start: u32,
    pub(crate) len: u32,
    pub(super) sequence: u32,
    /// Those that it was written with, which a dump's memory need not have.
    pub(super) units: Units,
}

impl Bank {
    pub(super) fn head(&self, layout: &Layout) -> Head {
        let mut head = [0; HEAD_LEN as usize];
        bytes::copy(&mut head, 0, &MAGIC);
        bytes::copy(&mut head, 4, &[VERSION, layout.slots]);
        bytes::copy(&mut head, 6, &self.label);
        let Units { write, commit, erase } = self.units;
        let words = [self.sequence, self.start - layout.start, layout.half, write, commit, erase];
        for (field, word) in bytes::tail_mut(&mut head, 12).chunks_exact_mut(4).zip(words) {
            bytes::store(field, 0, 4, word);
        }
        let crc = Crc32c::of(bytes::part(&head, 0, 36));
        bytes::store(&mut head, 36, 4, crc);
        head
    }
}

/// The fields of a head whose checksum is right.
pub(super) struct HeadView<'a>(&'a Head);

impl<'a> HeadView<'a> {
    pub(super) fn of(head: &'a Head) -> Option<Self> {
        let view = Self(head);
        let is_good =
            head.starts_with(&MAGIC) && Crc32c::of(bytes::part(head, 0, 36)) == u32_at(head, 36);
        is_good.then_some(view)
    }

    pub(super) const fn version(&self) -> u8 {
        self.0[4]
    }

    pub(super) const fn slots(&self) -> u8 {
        self.0[5]
    }

    pub(super) const fn label(&self) -> Label {
        let [_, _, _, _, _, _, a, b, c, d, e, f, ..] = *self.0;
        [a, b, c, d, e, f]
    }

    pub(super) fn sequence(&self) -> u32 {
        u32_at(self.0, 12)
    }

    /// From the start of the range to this bank.
    pub(super) fn offset(&self) -> u32 {
        u32_at(self.0, 16)
    }

    /// From a slot's first bank to its second.
    pub(super) fn half(&self) -> u32 {
        u32_at(self.0, 20)
    }

    pub(super) fn units(&self) -> Units {
        Units { write: u32_at(self.0, 24), commit: u32_at(self.0, 28), erase: u32_at(self.0, 32) }
    }
}

/// The start of the chain of checksums.
pub(super) fn chain_from(head: &Head) -> Crc32c {
    let mut chain = Crc32c::NEW;
    chain.update(bytes::tail(head, 36));
    chain
}

/// A seal or skip. Its checksum covers its offset, so a copy of it inside a payload means nothing.
#[inline(never)]
pub(super) fn mark(magic: [u8; 4], sequence: u32, value: u32, offset: u32) -> Mark {
    let mut mark = [0; MARK_LEN as usize];
    for (field, word) in mark.chunks_exact_mut(4).zip([u32_at(&magic, 0), sequence, value, offset])
    {
        bytes::store(field, 0, 4, word);
    }
    let crc = Crc32c::of(&mark);
    bytes::store(&mut mark, 12, 4, crc);
    mark
}

/// The sequence number and the value of a good seal or skip.
pub(super) fn parse_mark(found: &Mark, magic: [u8; 4], offset: u32) -> Option<(u32, u32)> {
    let (sequence, value) = (u32_at(found, 4), u32_at(found, 8));
    let is_good = found.starts_with(&magic) && *found == mark(magic, sequence, value, offset);
    is_good.then_some((sequence, value))
}

/// Whether the seal that a commit needs is there. It only has to prove that it was begun, so one
/// wrong byte loses no commit.
pub(super) fn is_sealed(found: &Mark, expected: &Mark) -> bool {
    found.iter().zip(expected).filter(|(found, expected)| found != expected).count() <= 1
}

/// Sequence numbers wrap, so the newer is the one a short way ahead.
pub(super) const fn is_newer(sequence: u32, than: u32) -> bool {
    sequence.wrapping_sub(than) as i32 > 0
}

/// FNV-1a, to compare bytes that are not both at hand. It is several times quicker than the CRC,
/// any one changed byte changes it, and it is not blind to data that ends in its own CRC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hash(pub(crate) u32);

impl Hash {
    pub(crate) const NEW: Self = Self(0x811C_9DC5);

    #[inline(never)]
    pub(crate) fn update(&mut self, bytes: &[u8]) {
        self.0 = bytes
            .iter()
            .fold(self.0, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    }
}
