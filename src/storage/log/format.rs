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

use super::layout::{Layout, Side, Units};
use crate::bits::Crc32c;
use crate::bits::bytes::{self, u32_at};
use crate::storage::memory::{round_down, round_up};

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

/// What the log's owner wants to know of all its frames. All zeros mark a deletion.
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
        self.start + round_down(address - self.start, self.units.commit)
    }

    /// What ties a frame to its address in this bank.
    pub(super) const fn tag(&self, address: u32) -> u32 {
        match self.version {
            Version::One => self.sequence,
            Version::Two => self.salt.wrapping_add(address - self.start),
        }
    }

    /// The chain of checksums before the tail's first frame.
    pub(super) fn first_link(&self) -> Crc32c {
        let mut chain = Crc32c::NEW;
        chain.update(&self.salt.to_le_bytes());
        chain
    }
}

/// A head whose checksum is right.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Head {
    pub(super) version: u8,
    pub(super) slots: u8,
    label: Label,
    pub(super) sequence: u32,
    /// From the start of the range to this bank.
    pub(super) offset: u32,
    /// From a slot's first bank to its second.
    pub(super) half: u32,
    pub(super) units: Units,
    checksum: u32,
}

impl Head {
    const VERSION: usize = 4;
    const SLOTS: usize = 5;
    const LABEL: usize = 6;
    pub(super) const SEQUENCE: usize = 12;
    const OFFSET: usize = 16;
    const HALF: usize = 20;
    const WRITE_UNIT: usize = 24;
    const COMMIT_UNIT: usize = 28;
    const ERASE_UNIT: usize = 32;
    const CRC: usize = 36;

    pub(super) fn emit(bank: &Bank, layout: &Layout) -> [u8; HEAD_LEN as usize] {
        let mut head = [0; _];
        bytes::copy(&mut head, 0, &MAGIC);
        head[Self::VERSION] = bank.version as u8;
        head[Self::SLOTS] = layout.slots;
        bytes::copy(&mut head, Self::LABEL, &bank.label);
        let Units { write, commit, erase } = bank.units;
        let words = [bank.sequence, bank.start - layout.start, layout.half, write, commit, erase];
        store_words(bytes::tail_mut(&mut head, Self::SEQUENCE), &words);
        let crc = Crc32c::of(&head[..Self::CRC]);
        bytes::store(&mut head, Self::CRC, 4, crc);
        head
    }

    pub(super) fn parse(mut head: [u8; HEAD_LEN as usize]) -> Option<Self> {
        is_good_or_mended(&mut head, MAGIC).then_some(())?;
        Some(Self {
            version: head[Self::VERSION],
            slots: head[Self::SLOTS],
            label: *head[Self::LABEL..].first_chunk()?,
            sequence: u32_at(&head, Self::SEQUENCE),
            offset: u32_at(&head, Self::OFFSET),
            half: u32_at(&head, Self::HALF),
            units: Units {
                write: u32_at(&head, Self::WRITE_UNIT),
                commit: u32_at(&head, Self::COMMIT_UNIT),
                erase: u32_at(&head, Self::ERASE_UNIT),
            },
            checksum: u32_at(&head, Self::CRC),
        })
    }

    /// Whether it was written for this address in this range.
    pub(super) fn suits(&self, layout: &Layout, address: u32) -> bool {
        self.slots == layout.slots
            && self.half == layout.half
            && self.offset == address - layout.start
            && self.units.are_sound()
    }

    /// Its bank as if the run were empty, unless the version is unknown.
    pub(super) fn bank(&self, layout: &Layout, side: Side, start: u32) -> Option<Bank> {
        Some(Bank {
            label: self.label,
            start,
            end: start + layout.bank_len,
            side,
            version: [Version::One, Version::Two].into_iter().find(|&v| v as u8 == self.version)?,
            sequence: self.sequence,
            units: self.units,
            salt: self.checksum,
            run_end: start + HEAD_LEN,
        })
    }
}

/// A run mark, a seal or a skip whose checksum is right.
pub(super) struct Mark {
    pub(super) sequence: u32,
    /// A seal and a skip have only the first.
    pub(super) values: [u32; 3],
    pub(super) checksum: u32,
}

/// Room for a mark, and for its offset, which stands before the checksum while that is computed.
type MarkRoom = [u8; RUN_MARK_LEN as usize + 4];

impl Mark {
    pub(super) const SEQUENCE: usize = 4;
    const VALUES: usize = 8;

    pub(super) fn emit<'a>(
        magic: [u8; 4],
        sequence: u32,
        values: &[u32],
        offset: u32,
        room: &'a mut MarkRoom,
    ) -> &'a [u8] {
        let crc_at = Self::VALUES + 4 * values.len();
        let mark = bytes::part_mut(room, 0, crc_at + 4);
        store_words(mark, &[u32::from_le_bytes(magic), sequence]);
        store_words(bytes::tail_mut(mark, Self::VALUES), values);
        bytes::store(mark, crc_at, 4, offset);
        bytes::store(mark, crc_at, 4, Crc32c::of(mark));
        mark
    }

    /// The mark, if it was written with this magic at this offset. One wrong byte is put right.
    pub(super) fn parse(stored: &[u8], magic: [u8; 4], offset: u32) -> Option<Self> {
        let room = &mut [0; _];
        let whole = with_offset(stored, offset, room);
        (is_good_or_mended(whole, magic) && u32_at(whole, stored.len() - 4) == offset).then(|| {
            Self {
                sequence: u32_at(whole, Self::SEQUENCE),
                values: core::array::from_fn(|number| u32_at(whole, Self::VALUES + 4 * number)),
                checksum: u32_at(whole, stored.len()),
            }
        })
    }

    /// The one offset at which the checksum of these bytes would be right.
    pub(super) fn implied_offset(stored: &[u8]) -> u32 {
        let difference = crc_difference(with_offset(stored, 0, &mut [0; _]));
        (0..4).fold(difference, |difference, _| one_byte_earlier(difference))
    }
}

/// The bytes that a mark's checksum covers, and the checksum behind them.
fn with_offset<'a>(stored: &[u8], offset: u32, room: &'a mut MarkRoom) -> &'a mut [u8] {
    let crc_at = stored.len() - 4;
    bytes::copy(room, 0, stored);
    store_words(bytes::tail_mut(room, crc_at), &[offset, u32_at(stored, crc_at)]);
    bytes::part_mut(room, 0, stored.len() + 4)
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
        assert_eq!(Head::parse(good).map(|head| head.checksum), Some(crc));
        for (at, bits) in (0..good.len()).flat_map(|at| (0..=255).map(move |bits| (at, bits))) {
            let mut head = good;
            head[at] ^= bits;
            assert_eq!(Head::parse(head), Head::parse(good));
        }
    }

    #[test]
    fn a_mark_counts_only_at_its_own_offset() {
        let room = &mut [0; _];
        let seal = Mark::emit(SEAL, 3, &[99], 1000, room);
        assert_eq!(Mark::implied_offset(seal), 1000);
        assert!((0..2000).all(|at| Mark::parse(seal, SEAL, at).is_some() == (at == 1000)));
    }
}
