//! The index of the tail: its keys in order, each with its newest frame.
//!
//! A tail can have more keys than the table has rows: one of version 1, one that a larger table
//! wrote, or one commit of very many keys. The table then covers a span of keys, and the tail is read
//! again for another span. That is slow, so the next move is begun at once.

use super::frame::{Frame, Heading};
use crate::bits::bytes;
use crate::grid::Pos;

/// The lowest key of all. Keys are in order of x, then y, then z.
pub(super) const LOWEST_KEY: Pos = [i32::MIN; 3];

/// One row of a [`Journal`](crate::save::Journal)'s table, in 20 bytes. A row stands for a chunk that
/// was saved since the last move between the banks.
#[derive(Clone, Copy, Debug, Default)]
pub struct TableRow {
    pub(crate) key: Pos,
    pub(crate) start: u32,
    pub(super) end: u32,
}

impl TableRow {
    /// A row to fill a new table with.
    pub const EMPTY: Self = Self { key: [0; 3], start: 0, end: 0 };

    /// The row of a frame that has a key.
    pub(super) fn of(frame: &Frame) -> Option<Self> {
        let Heading::Key(key) = frame.heading else { return None };
        Some(Self { key, start: frame.start, end: frame.end() })
    }

    pub(super) const fn frame_len(&self) -> u32 {
        self.end - self.start
    }
}

/// What the rows hold. They themselves are lent to each call.
#[derive(Clone, Copy, Debug)]
pub(super) struct Table {
    len: usize,
    /// The tail's keys from this one on are in the rows.
    from: Pos,
    /// The lowest key that found no row. No higher one has any.
    pub(super) left_out: Option<Pos>,
    /// The rows at the far end that are parked: they wait for a seal, the oldest last.
    parked: usize,
}

impl Table {
    pub(super) const EMPTY: Self = Self::starting_at(LOWEST_KEY);

    pub(super) const fn starting_at(from: Pos) -> Self {
        Self { len: 0, from, left_out: None, parked: 0 }
    }

    /// Whether all of the tail's keys have rows.
    pub(super) fn is_whole(&self) -> bool {
        self.from == LOWEST_KEY && self.left_out.is_none()
    }

    pub(super) fn covers(&self, key: &Pos) -> bool {
        self.from <= *key && self.left_out.is_none_or(|left_out| *key < left_out)
    }

    pub(super) fn used<'a>(&self, rows: &'a [TableRow]) -> &'a [TableRow] {
        bytes::part(rows, 0, self.len)
    }

    fn place_of(&self, rows: &[TableRow], key: &Pos) -> usize {
        self.used(rows).partition_point(|row| row.key < *key)
    }

    /// The first row that is not below `key`.
    pub(super) fn first_from(&self, rows: &[TableRow], key: &Pos) -> Option<TableRow> {
        self.used(rows).get(self.place_of(rows, key)).copied()
    }

    fn has(&self, rows: &[TableRow], key: &Pos) -> bool {
        self.first_from(rows, key).is_some_and(|row| row.key == *key)
    }

    /// Whether it would still be whole with this key.
    pub(super) fn has_room_for(&self, rows: &[TableRow], key: &Pos) -> bool {
        self.is_whole() && (self.len < rows.len() || self.has(rows, key))
    }

    /// Keeps a row aside, and says whether there was room. Each parked row also reserves its place.
    pub(super) fn park(&mut self, rows: &mut [TableRow], new: TableRow) -> bool {
        let free = rows.get_mut(self.len + self.parked + 1..).unwrap_or_default();
        let Some(row) = free.iter_mut().nth_back(self.parked) else { return false };
        *row = new;
        self.parked += 1;
        true
    }

    pub(super) fn insert_parked(&mut self, rows: &mut [TableRow]) {
        for number in 0..core::mem::take(&mut self.parked) {
            if let Some(&row) = rows.iter().nth_back(number) {
                self.insert(rows, row);
            }
        }
    }

    pub(super) fn insert(&mut self, rows: &mut [TableRow], new: TableRow) {
        if !self.covers(&new.key) {
            return;
        }
        let place = self.place_of(rows, &new.key);
        let mut end = place + 1;
        if !self.has(rows, &new.key) {
            if self.len == rows.len() {
                // The highest key gives way, which may be the new one.
                let last = rows.last().filter(|_| place < self.len);
                self.left_out = Some(last.map_or(new.key, |last| last.key));
            } else {
                self.len += 1;
            }
            end = self.len;
        }
        let mut carried = new;
        for row in rows.get_mut(place..end).unwrap_or_default() {
            core::mem::swap(row, &mut carried);
        }
    }
}
