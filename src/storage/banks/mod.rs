//! The format `PVXB`, which is only read: two copies of a payload in one range of addresses.
//!
//! ```text
//! range: | bank 0 | bank 1 |, each a whole number of erase units
//! bank:  | PVXB | sequence u32 | length u32 | payload | CRC-32C of all before |
//! ```
//!
//! A deletion is a copy whose length is [`DELETED`], with no payload.

mod reader;

use core::ops::Range;

pub use reader::{BankReader, Banks};

use super::memory::Geometry;
use crate::bits::bytes::u32_at;

const MAGIC: u32 = u32::from_le_bytes(*b"PVXB");
pub(super) const HEAD_LEN: u32 = 12;
const DELETED: u32 = u32::MAX;

/// The bytes of a bank that are not payload.
const OVERHEAD: u32 = HEAD_LEN + 4;

/// What a scan of [`Banks`] or of a [`Journal`](crate::save::Journal) found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Status {
    /// Nothing has been saved, or the save was deleted.
    Empty,
    /// The newest copy or commit is good.
    Good,
    /// The newest is damaged or was cut short, and the one before it is good.
    Recovered,
    /// Something was saved, but no copy is good, or a journal is damaged or was made for
    /// another range.
    Damaged,
}

/// The bytes of half a range and of a page that are whole units, if all of them suit the memory.
pub(super) fn usable(geometry: Geometry, range: &Range<u32>, page: u32) -> Option<(u32, u32)> {
    let Geometry { capacity, read_size, write_size, erase_size } = geometry;
    let transfer = read_size.max(write_size);
    let unit = transfer.max(erase_size);
    let half = range.end.checked_sub(range.start)? / 2;
    let bank_len = half - half.checked_rem(unit)?;
    let page_len = page - page.checked_rem(transfer)?;
    let multiples = [
        (transfer, read_size),
        (transfer, write_size),
        (unit, transfer),
        (unit, erase_size),
        (range.start, unit),
    ];
    let is_aligned = multiples.iter().all(|&(size, of)| size.checked_rem(of) == Some(0));
    let fits = range.end <= capacity && bank_len >= OVERHEAD && page_len != 0;
    (is_aligned && fits).then_some((bank_len, page_len))
}

/// Whether a bank starts with the magic, give or take a few flipped bits. Memory that was never
/// written can hold anything, so only this tells damage from no save.
pub(super) const fn is_marked(first_word: u32) -> bool {
    (first_word ^ MAGIC).count_ones() <= 3
}

/// What one bank holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    sequence: u32,
    /// That of the payload, unless it is a deletion.
    pub(super) len: Option<u32>,
    pub(super) is_marked: bool,
    pub(super) is_good: bool,
}

impl Found {
    /// A head that cannot be read was being written.
    pub(super) const UNREADABLE: Self =
        Self { sequence: 0, len: Some(0), is_marked: true, is_good: false };

    /// Takes in a head, and returns the length before the checksum if the copy can be good.
    pub(super) fn parse(&mut self, head: &[u8; HEAD_LEN as usize], bank_len: u32) -> Option<u32> {
        let magic = u32_at(head, 0);
        self.sequence = u32_at(head, 4);
        self.len = Some(u32_at(head, 8)).filter(|&len| len != DELETED);
        self.is_marked = is_marked(magic);
        let len = self.len.unwrap_or(0);
        (magic == MAGIC && len <= bank_len - OVERHEAD).then(|| HEAD_LEN + len)
    }
}

/// Sequence numbers wrap, so the newer is the one a short way ahead.
pub(super) const fn is_newer(sequence: u32, than: u32) -> bool {
    sequence.wrapping_sub(than) as i32 > 0
}

/// The number of the bank with the newest good copy, and what to tell the game.
pub(super) fn judge([first, second]: &[Found; 2]) -> (Option<usize>, Status) {
    let is_second = second.is_good && (is_newer(second.sequence, first.sequence) || !first.is_good);
    let (best, other) = if is_second { (second, first) } else { (first, second) };
    let other_is = |step| other.is_marked && other.sequence == best.sequence.wrapping_add(step);
    let other_is_unused = !other.is_marked && best.sequence == 0;
    let status = match best.is_good {
        true if best.len.is_none() && other_is(1) => Status::Damaged,
        true if best.len.is_none() => Status::Empty,
        true if other.is_good || other_is(u32::MAX) || other_is_unused => Status::Good,
        true => Status::Recovered,
        false if best.is_marked || other.is_marked => Status::Damaged,
        false => Status::Empty,
    };
    (best.is_good.then_some(is_second.into()), status)
}
