//! Per-cell records, held as BMD1 stores them, one after another:
//!
//! ```text
//! | cell index u32 | kind u16 | length u16 | payload |
//! ```
//!
//! Chunks, views, worlds and levels all keep this form, so they share this parser.

use core::iter::FusedIterator;
use core::ops::Range;

use crate::bits::bytes::{put, shift, tail, u16_at, u32_at};
use crate::error::{Argument, Broken, Field, FormatError};
use crate::grid::{self, Edge, Pos};

/// The bytes before each payload.
pub(crate) const HEAD_LEN: usize = 8;

/// The most bytes of records in one chunk. It keeps every sum of sizes within 32 bits.
pub(crate) const MAX_BYTES: usize = 1 << 30;

/// Extra data on a cell, such as the contents of a chest.
///
/// Its key is its position and kind. It does not depend on the cell's value, so it may sit on air
/// and it outlives an erased block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct Record<'a> {
    /// The cell, in the coordinates of the chunk or world that holds it.
    pub pos: Pos,
    /// A type of the game's choosing.
    pub kind: u16,
    /// At most 65,535 bytes.
    pub payload: &'a [u8],
}

impl Record<'_> {
    pub(crate) const fn stored_len(&self) -> usize {
        HEAD_LEN + self.payload.len()
    }
}

/// What precedes a payload.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Head {
    pub(crate) cell: u32,
    pub(crate) kind: u16,
    pub(crate) len: u16,
}

impl Head {
    pub(crate) fn new(cell: usize, kind: u16, payload: &[u8]) -> Result<Self, Argument> {
        let len = u16::try_from(payload.len()).map_err(|_| Argument::Payload)?;
        Ok(Self { cell: cell as u32, kind, len })
    }

    pub(crate) fn parse(bytes: &[u8]) -> Self {
        Self { cell: u32_at(bytes, 0), kind: u16_at(bytes, 4), len: u16_at(bytes, 6) }
    }

    pub(crate) fn to_bytes(self) -> [u8; HEAD_LEN] {
        (u64::from(self.cell) | u64::from(self.kind) << 32 | u64::from(self.len) << 48)
            .to_le_bytes()
    }

    pub(crate) const fn stored_len(self) -> usize {
        HEAD_LEN + self.len as usize
    }

    /// Checks a head found at `offset`, where `room` bytes of its section remain.
    pub(crate) fn check(self, edge: Edge, room: usize, offset: u64) -> Result<(), FormatError> {
        if self.cell >= edge.volume() as u32 {
            Err(FormatError::new(Field::RecordCell, self.cell.into(), offset))
        } else if self.stored_len() > room {
            Err(FormatError::new(Field::RecordLength, self.len.into(), offset + 6))
        } else {
            Ok(())
        }
    }

    fn matches(self, cell: usize, kind: Option<u16>) -> bool {
        self.cell as usize == cell && kind.is_none_or(|kind| kind == self.kind)
    }
}

/// Checks records that should fill `list`, which starts at `offset` in its file.
pub(crate) fn validate(list: &[u8], edge: Edge, offset: usize) -> Result<(), FormatError> {
    let mut at = 0;
    while at < list.len() {
        let head = Head::parse(tail(list, at));
        head.check(edge, list.len() - at, (offset + at) as u64)?;
        at += head.stored_len();
    }
    Ok(())
}

/// Where the first record with this key is stored.
pub(crate) fn find(list: &[u8], cell: usize, kind: u16) -> Option<Range<usize>> {
    let mut at = 0;
    while at < list.len() {
        let head = Head::parse(tail(list, at));
        if head.matches(cell, Some(kind)) {
            return Some(at..at + head.stored_len());
        }
        at += head.stored_len();
    }
    None
}

/// Writes one record at `at`.
pub(crate) fn write(bytes: &mut [u8], at: usize, head: Head, payload: &[u8]) -> Result<(), Broken> {
    put(bytes, at, &head.to_bytes())?;
    put(bytes, at + HEAD_LEN, payload)
}

/// Setting one record: measured first, so that the caller can make room.
pub(crate) struct Splice<'a> {
    head: Head,
    payload: &'a [u8],
    replaced: Range<usize>,
    old_len: usize,
}

impl<'a> Splice<'a> {
    pub(crate) fn new(list: &[u8], head: Head, payload: &'a [u8]) -> Self {
        let replaced = find(list, head.cell as usize, head.kind).unwrap_or(list.len()..list.len());
        Self { head, payload, replaced, old_len: list.len() }
    }

    pub(crate) const fn new_len(&self) -> usize {
        self.old_len - (self.replaced.end - self.replaced.start) + self.head.stored_len()
    }

    /// `bytes` starts with the list, and has room for the longer of its two lengths.
    pub(crate) fn apply(&self, bytes: &mut [u8]) -> Result<(), Broken> {
        let Range { start, end } = self.replaced;
        shift(bytes, end, start + self.head.stored_len(), self.old_len - end)?;
        write(bytes, start, self.head, self.payload)
    }
}

/// Removes a cell's records, of one kind or of all. Returns the list's new length and how many
/// records went.
pub(crate) fn remove(
    list: &mut [u8],
    cell: usize,
    kind: Option<u16>,
) -> Result<(usize, usize), Broken> {
    let (mut at, mut kept, mut removed) = (0, 0, 0);
    while at < list.len() {
        let head = Head::parse(tail(list, at));
        if head.matches(cell, kind) {
            removed += 1;
        } else {
            shift(list, at, kept, head.stored_len())?;
            kept += head.stored_len();
        }
        at += head.stored_len();
    }
    Ok((kept, removed))
}

/// The records of one chunk, in the order of their insertion.
#[derive(Clone, Debug)]
pub struct Records<'a> {
    list: &'a [u8],
    edge: Edge,
    origin: Pos,
}

impl<'a> Records<'a> {
    /// `list` must be valid. `origin` is added to every position.
    pub(crate) const fn new(list: &'a [u8], edge: Edge, origin: Pos) -> Self {
        Self { list, edge, origin }
    }

    /// The stored form of the records still to come.
    pub(crate) const fn as_bytes(&self) -> &'a [u8] {
        self.list
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Record<'a>;

    #[inline(never)] // Its frame would deepen the stack of a stamp.
    fn next(&mut self) -> Option<Record<'a>> {
        let (head, rest) = self.list.split_first_chunk::<HEAD_LEN>()?;
        let head = Head::parse(head);
        let (payload, rest) = rest.split_at_checked(head.len.into())?;
        self.list = rest;
        let pos = grid::add(self.origin, self.edge.position(usize::from(head.cell as u16)));
        Some(Record { pos, kind: head.kind, payload })
    }
}

impl FusedIterator for Records<'_> {}

/// The payload of the first record with this key.
pub(crate) fn payload_of<'a>(
    mut records: impl Iterator<Item = Record<'a>>,
    pos: Pos,
    kind: u16,
) -> Option<&'a [u8]> {
    records.find(|record| record.pos == pos && record.kind == kind).map(|record| record.payload)
}
