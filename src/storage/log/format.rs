//! A bank's head and its marks. Offsets count from the start of the bank.
//!
//! ```text
//! head:     | JPVX | version | slots | label | sequence | offset | half | write | commit | erase | CRC |
//! run mark: | RUNS | sequence | the run's end | the first frame in its last block | salt | CRC |
//! seal:     | SEAL | sequence | the chain of checksums                                   | CRC |
//! skip:     | SKIP | sequence | the offset at which the tail broke off                   | CRC |
//! ```
//!
//! A mark's checksum also covers its offset, so a copy of it inside a payload means nothing. Heads
//! and marks are short enough for their checksum to put one wrong byte right.

use core::ops::Range;

use super::layout::{Layout, Side, Units};
use crate::bits::Crc32c;
use crate::bits::bytes::{self, u32_at};
use crate::storage::memory::round_up;

pub(super) const MAGIC: [u8; 4] = *b"JPVX";
pub(super) const RUNS: [u8; 4] = *b"RUNS";
pub(super) const SEAL: [u8; 4] = *b"SEAL";
pub(super) const SKIP: [u8; 4] = *b"SKIP";

pub(super) const HEAD_LEN: u32 = 40;
pub(super) const RUN_MARK_LEN: u32 = 24;
/// The length of a seal, and of a skip.
pub(crate) const SEAL_LEN: u32 = 16;
pub(super) const CRC_LEN: u32 = 4;
/// Where the run starts in a memory whose unit of writing is at most 8 bytes.
pub(crate) const RUN_START: u32 = HEAD_LEN + RUN_MARK_LEN;

/// What the store's owner wants to know of all its frames. All zeros mark a deletion.
pub(crate) type Label = [u8; 6];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Version {
    /// It has no run, and is only read.
    One = 1,
    Two = 2,
}

/// A bank with a good head. Its fields are addresses in the memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bank {
    pub(crate) label: Label,
    pub(crate) start: u32,
    pub(super) end: u32,
    pub(super) side: Side,
    pub(super) version: Version,
    pub(super) sequence: u32,
    /// Those that it was written with, which a dump's memory need not have.
    pub(super) units: Units,
    /// Ties each frame to this bank. In version 1 it is the head's checksum, and starts the chain only.
    pub(super) salt: u32,
    pub(super) run_end: u32,
}

impl Bank {
    pub(super) fn run_mark(&self) -> u32 {
        self.start + round_up(HEAD_LEN, self.units.write)
    }

    pub(super) fn run_start(&self) -> u32 {
        match self.version {
            Version::One => self.start + HEAD_LEN,
            Version::Two => self.start + self.units.run_start(),
        }
    }

    /// `address`, raised to a whole number of units from the bank's start.
    pub(super) fn aligned(&self, address: u32, unit: u32) -> u32 {
        self.start.saturating_add(round_up(address - self.start, unit))
    }

    /// The start of the unit of a commit that holds `address`.
    pub(super) fn block_of(&self, address: u32) -> u32 {
        self.aligned(address + 1, self.units.commit) - self.units.commit
    }

    /// The chain of checksums before the tail's first frame.
    pub(super) fn first_link(&self) -> Crc32c {
        let mut chain = Crc32c::NEW;
        chain.update(&self.salt.to_le_bytes());
        chain
    }
}

/// The bytes of a head whose checksum is right.
pub(super) struct Head(pub(super) [u8; HEAD_LEN as usize]);

impl Head {
    const VERSION: usize = 4;
    const SLOTS: usize = 5;
    const LABEL: Range<usize> = 6..12;
    const SEQUENCE: usize = 12;
    const OFFSET: usize = 16;
    const HALF: usize = 20;
    const WRITE_UNIT: usize = 24;
    const COMMIT_UNIT: usize = 28;
    const ERASE_UNIT: usize = 32;
    const CRC: usize = 36;

    pub(super) fn of(bank: &Bank, layout: &Layout) -> Self {
        let mut head = [0; HEAD_LEN as usize];
        bytes::copy(&mut head, 0, &MAGIC);
        head[Self::VERSION] = bank.version as u8;
        head[Self::SLOTS] = layout.slots;
        bytes::copy(&mut head, Self::LABEL.start, &bank.label);
        let Units { write, commit, erase } = bank.units;
        let words = [bank.sequence, bank.start - layout.start, layout.half, write, commit, erase];
        store_words(bytes::tail_mut(&mut head, Self::SEQUENCE), &words);
        let crc = Crc32c::of(&head[..Self::CRC]);
        bytes::store(&mut head, Self::CRC, 4, crc);
        Self(head)
    }

    pub(super) fn parse(mut head: [u8; HEAD_LEN as usize]) -> Option<Self> {
        is_good_or_mended(&mut head, MAGIC).then_some(Self(head))
    }

    pub(super) const fn version_byte(&self) -> u8 {
        self.0[Self::VERSION]
    }

    pub(super) const fn version(&self) -> Option<Version> {
        match self.version_byte() {
            1 => Some(Version::One),
            2 => Some(Version::Two),
            _ => None,
        }
    }

    pub(super) const fn slots(&self) -> u8 {
        self.0[Self::SLOTS]
    }

    pub(super) fn sequence(&self) -> u32 {
        u32_at(&self.0, Self::SEQUENCE)
    }

    /// From the start of the range to this bank.
    pub(super) fn offset(&self) -> u32 {
        u32_at(&self.0, Self::OFFSET)
    }

    /// From a slot's first bank to its second.
    pub(super) fn half(&self) -> u32 {
        u32_at(&self.0, Self::HALF)
    }

    pub(super) fn units(&self) -> Units {
        Units {
            write: u32_at(&self.0, Self::WRITE_UNIT),
            commit: u32_at(&self.0, Self::COMMIT_UNIT),
            erase: u32_at(&self.0, Self::ERASE_UNIT),
        }
    }

    /// Whether it was written for this address in this range.
    pub(super) fn suits(&self, layout: &Layout, address: u32) -> bool {
        self.slots() == layout.slots
            && self.half() == layout.half
            && self.offset() == address - layout.start
            && self.units().are_sound()
    }

    /// Its bank, as if the run were empty and the version 1.
    pub(super) fn bank(&self, layout: &Layout, side: Side, version: Version) -> Bank {
        let start = layout.start + self.offset();
        let mut label = Label::default();
        bytes::copy(&mut label, 0, &self.0[Self::LABEL]);
        Bank {
            label,
            start,
            end: start + layout.bank_len,
            side,
            version,
            sequence: self.sequence(),
            units: self.units(),
            salt: u32_at(&self.0, Self::CRC),
            run_end: start + HEAD_LEN,
        }
    }
}

/// A run mark, a seal or a skip.
pub(super) struct Mark {
    /// There is room for the offset, which stands before the checksum while that is computed.
    bytes: [u8; RUN_MARK_LEN as usize + 4],
    len: usize,
}

impl Mark {
    const SEQUENCE: usize = 4;
    const VALUES: usize = 8;

    /// Room for a mark of this length.
    pub(super) const fn blank(len: u32) -> Self {
        Self { bytes: [0; RUN_MARK_LEN as usize + 4], len: len as usize }
    }

    pub(super) fn new(magic: [u8; 4], sequence: u32, values: &[u32], offset: u32) -> Self {
        let crc_at = Self::VALUES + 4 * values.len();
        let mut mark = Self::blank(crc_at as u32 + CRC_LEN);
        store_words(&mut mark.bytes, &[u32::from_le_bytes(magic), sequence]);
        store_words(bytes::tail_mut(&mut mark.bytes, Self::VALUES), values);
        bytes::store(&mut mark.bytes, crc_at, 4, offset);
        let crc = Crc32c::of(mark.as_bytes());
        bytes::store(&mut mark.bytes, crc_at, 4, crc);
        mark
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        bytes::part(&self.bytes, 0, self.len)
    }

    pub(super) fn as_bytes_mut(&mut self) -> &mut [u8] {
        bytes::part_mut(&mut self.bytes, 0, self.len)
    }

    /// The bytes that the checksum covers, and the checksum behind them.
    fn with_offset(&self, offset: u32) -> Self {
        let mut whole = Self { bytes: self.bytes, len: self.len + 4 };
        store_words(bytes::tail_mut(&mut whole.bytes, self.len - 4), &[offset, self.checksum()]);
        whole
    }

    /// Whether it was written with this magic at this offset. One wrong byte is put right.
    pub(super) fn mend(&mut self, magic: [u8; 4], offset: u32) -> bool {
        let mut whole = self.with_offset(offset);
        let is_good = is_good_or_mended(whole.as_bytes_mut(), magic)
            && u32_at(&whole.bytes, self.len - 4) == offset;
        if is_good {
            self.bytes = whole.bytes;
            bytes::store(&mut self.bytes, self.len - 4, 4, whole.checksum());
        }
        is_good
    }

    /// The one offset at which its checksum would be right.
    pub(super) fn implied_offset(&self) -> u32 {
        let difference = crc_difference(self.with_offset(0).as_bytes());
        (0..4).fold(difference, |difference, _| one_byte_earlier(difference))
    }

    pub(super) fn sequence(&self) -> u32 {
        u32_at(&self.bytes, Self::SEQUENCE)
    }

    pub(super) fn value(&self, number: usize) -> u32 {
        u32_at(&self.bytes, Self::VALUES + 4 * number)
    }

    pub(super) fn checksum(&self) -> u32 {
        u32_at(&self.bytes, self.len - 4)
    }
}

fn store_words(bytes: &mut [u8], words: &[u32]) {
    for (field, &word) in bytes.chunks_exact_mut(4).zip(words) {
        bytes::store(field, 0, 4, word);
    }
}

/// Whether two words differ in one byte at most.
pub(super) fn is_near(word: u32, other: u32) -> bool {
    (word ^ other).to_le_bytes().iter().filter(|&&byte| byte != 0).count() <= 1
}

/// The computed checksum xor the stored one, for bytes that end in theirs.
fn crc_difference(all: &[u8]) -> u32 {
    let len = all.len().saturating_sub(CRC_LEN as usize);
    Crc32c::of(bytes::part(all, 0, len)) ^ u32_at(all, len)
}

/// Checks bytes that start with a magic and end in their checksum, and puts one wrong byte right.
fn is_good_or_mended(all: &mut [u8], magic: [u8; 4]) -> bool {
    if !is_near(u32_at(all, 0), u32::from_le_bytes(magic)) {
        return false;
    }
    let len = all.len().saturating_sub(CRC_LEN as usize);
    let difference = crc_difference(all);
    if is_near(difference, 0) {
        let right = u32_at(all, len) ^ difference;
        bytes::store(all, len, 4, right);
    } else if let Some((back, bits)) = find_wrong_byte(difference, len as u32)
        && let Some(byte) = all.get_mut(len - back as usize)
    {
        *byte ^= bits;
    } else {
        return false;
    }
    all.starts_with(&magic)
}

/// The one wrong byte among `len` that explains a difference of checksums: how far it lies before
/// their end, and its wrong bits.
///
/// A CRC is linear, so the difference is the CRC of the wrong bits alone. Running it backwards
/// brings those bits into the lowest byte just where they went in.
pub(super) fn find_wrong_byte(mut difference: u32, len: u32) -> Option<(u32, u8)> {
    (1..len.saturating_add(1)).find_map(|back| {
        difference = one_byte_earlier(difference);
        Some((back, u8::try_from(difference).ok()?))
    })
}

/// Undoes what a byte of zeros does to CRC-32C.
fn one_byte_earlier(crc: u32) -> u32 {
    const POLYNOMIAL: u32 = 0x82F6_3B78;
    (0..8).fold(crc, |crc, _| if crc >> 31 == 1 { (crc ^ POLYNOMIAL) << 1 | 1 } else { crc << 1 })
}

/// Sequence numbers wrap, so the newer is the one a short way ahead.
pub(super) const fn is_newer(sequence: u32, than: u32) -> bool {
    sequence.wrapping_sub(than) as i32 > 0
}

/// FNV-1a, to compare what was written with what is read back. It is several times quicker than the
/// CRC, any one changed byte changes it, and it is not blind to data that ends in its own CRC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hash(pub(crate) u32);

impl Hash {
    pub(crate) const NEW: Self = Self(0x811C_9DC5);

    pub(crate) fn update(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        }
    }

    pub(crate) fn of_words(words: &[u32]) -> u32 {
        let mut hash = Self::NEW;
        words.iter().for_each(|word| hash.update(&word.to_le_bytes()));
        hash.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_wrong_byte_of_a_head_is_put_right() {
        let mut good = [7; HEAD_LEN as usize];
        good[..4].copy_from_slice(&MAGIC);
        let crc = Crc32c::of(&good[..Head::CRC]);
        good[Head::CRC..].copy_from_slice(&crc.to_le_bytes());
        for (at, bits) in (0..good.len()).flat_map(|at| (0..=255).map(move |bits| (at, bits))) {
            let mut head = good;
            head[at] ^= bits;
            assert_eq!(Head::parse(head).map(|head| head.0), Some(good));
        }
    }

    #[test]
    fn a_mark_counts_only_at_its_own_offset() {
        let seal = || Mark::new(SEAL, 3, &[99], 1000);
        assert_eq!(seal().implied_offset(), 1000);
        assert!((0..2000).all(|offset| seal().mend(SEAL, offset) == (offset == 1000)));
    }
}
