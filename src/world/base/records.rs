//! One chunk's records by their keys, and comparing them with the base's.
//!
//! A slot stores records as [`metadata`] does. One whose cell has the top bit set is *gone*: it has no
//! payload, and only hides the base's records with its key.

use super::Ground;
use crate::grid::{self, Edge, Place, Pos};
use crate::metadata::{self, Head, Record};

const GONE: u32 = 1 << 31;

/// A record's cell and kind. A key may have several records, of which the first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key {
    pub(crate) cell: u16,
    pub(crate) kind: u16,
}

impl Key {
    /// `pos` must lie in the chunk.
    #[inline(never)]
    pub(crate) fn of(edge: Edge, place: &Place, pos: &Pos, kind: u16) -> Self {
        let [x, y, z] = grid::sub(*pos, place.cells.min);
        debug_assert!(place.cells.contains(*pos));
        Self { cell: (x + (y + z * edge.len() as i32) * edge.len() as i32) as u16, kind }
    }

    /// The head of a record with this many bytes of payload, or of one that is gone.
    pub(crate) fn head(self, len: Option<usize>) -> Head {
        let cell = u32::from(self.cell) | if len.is_none() { GONE } else { 0 };
        Head { cell, kind: self.kind, len: len.map_or(0, |len| len as u16) }
    }
}

/// A record of one chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OwnRecord<'a> {
    pub(crate) key: Key,
    /// `None` if it is gone.
    pub(crate) payload: Option<&'a [u8]>,
}

impl<'a> OwnRecord<'a> {
    /// `None` unless it lies in the chunk and its payload fits.
    #[inline(never)]
    pub(super) fn of(record: &Record<'a>, edge: Edge, place: &Place) -> Option<Self> {
        let cell = edge.index(grid::sub(record.pos, place.cells.min))?;
        let key = Key { cell: cell as u16, kind: record.kind };
        (record.payload.len() <= u16::MAX.into())
            .then_some(Self { key, payload: Some(record.payload) })
    }

    pub(crate) fn stored_len(&self) -> usize {
        metadata::HEAD_LEN + self.payload.map_or(0, <[u8]>::len)
    }

    pub(crate) fn head(&self) -> Head {
        self.key.head(self.payload.map(<[u8]>::len))
    }

    /// Writes it at `at`, and moves that on.
    #[inline(never)]
    pub(crate) fn write(&self, list: &mut [u8], at: &mut usize) {
        metadata::write(list, *at, self.head(), self.payload.unwrap_or_default());
        *at += self.stored_len();
    }
}

/// The rest of a slot's list.
#[derive(Clone)]
pub(crate) struct OwnRecords<'a>(pub(crate) &'a [u8]);

impl<'a> OwnRecords<'a> {
    /// Counts only the records under a key that are not gone.
    #[inline(never)]
    pub(in crate::world) fn nth_with(self, key: Key, rank: usize) -> Option<OwnRecord<'a>> {
        self.filter(|own| own.key == key && own.payload.is_some()).nth(rank)
    }
}

impl<'a> Iterator for OwnRecords<'a> {
    type Item = OwnRecord<'a>;

    #[inline(never)]
    fn next(&mut self) -> Option<OwnRecord<'a>> {
        let (head, rest) = self.0.split_first_chunk::<{ metadata::HEAD_LEN }>()?;
        let head = Head::parse(head);
        let (payload, rest) = rest.split_at_checked(head.len.into())?;
        self.0 = rest;
        let key = Key { cell: head.cell as u16, kind: head.kind };
        Some(OwnRecord { key, payload: (head.cell & GONE == 0).then_some(payload) })
    }
}

/// Tells whether every key has the payloads that it has in the base. The order of different keys
/// does not count, so that removing a record and putting it back is no change; but a record that has
/// moved by 32 places or more is taken as changed.
pub(in crate::world) struct Matcher<'a> {
    base: &'a dyn Ground,
    place: &'a Place,
    /// At the first of the base's records that has no partner yet.
    cursor: usize,
    /// A bit for each from there on that has one.
    matched: u32,
    same: bool,
}

impl<'a> Matcher<'a> {
    pub(in crate::world) const fn new(base: &'a dyn Ground, place: &'a Place) -> Self {
        Self { base, place, cursor: 0, matched: 0, same: true }
    }

    #[inline(never)]
    pub(in crate::world) fn all_matched(&mut self) -> bool {
        self.same && self.base.next_record(self.place, &mut self.cursor).is_none()
    }

    #[inline(never)]
    pub(in crate::world) fn take(&mut self, record: &OwnRecord<'_>) {
        let (mut first, mut bit) = (self.cursor, u32::from(core::mem::take(&mut self.same)));
        while bit != 0
            && let Some(other) = &self.base.next_record(self.place, &mut self.cursor)
        {
            if !self.same && self.matched & bit == 0 && other.key == record.key {
                if other.payload != record.payload {
                    return;
                }
                (self.same, self.matched) = (true, self.matched | bit);
            }
            if bit == 1 && self.matched & 1 == 1 {
                (first, self.matched) = (self.cursor, self.matched >> 1);
            } else if self.same {
                break;
            } else {
                bit <<= 1;
            }
        }
        self.cursor = first;
    }
}
