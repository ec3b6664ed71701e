//! A chunk's records, from those of the base and those that its delta holds.
//!
//! ```text
//! | varint of cell << 1 | has no payload | kind | unless so: length, payload | …
//! ```
//!
//! A record's *key* is its cell and its kind. A key may have several records, of which the first counts.
//! A delta holds the records of each key that differs from the base, or one with no payload if the key has
//! none left. If the delta *lists all*, as some saves do, the base's records are gone, and one with no
//! payload has the payload of the base's.

use crate::bits::{ByteSet, bytes, varint};
use crate::error::Invariant;
use crate::grid::{self, Edge, Pos, Region};
use crate::metadata::Record;
use crate::world::base::AnyBase;
use crate::world::store::{Deltas, OwnRecords};

/// A record as a delta holds it.
#[derive(Clone, Copy)]
pub(crate) struct OwnRecord<'a> {
    pub(crate) cell: u16,
    pub(crate) kind: u16,
    pub(crate) payload: Option<&'a [u8]>,
}

impl<'a> OwnRecord<'a> {
    /// Takes one off the start of a list.
    pub(crate) fn take(list: &mut &'a [u8]) -> Option<Self> {
        let (first, kind) = (varint::take(list)?, varint::take(list)?);
        let mut record = Self { cell: (first >> 1) as u16, kind: kind as u16, payload: None };
        if first & 1 == 0 {
            let len = varint::take(list)? as usize;
            record.payload = Some(list.split_off(..len)?);
        }
        Some(record)
    }

    /// All of one but its payload.
    pub(crate) fn head(cell: u16, kind: u16, len: Option<u16>) -> heapless::Vec<u8, 9> {
        let first = u32::from(cell) << 1 | u32::from(len.is_none());
        let mut head = heapless::Vec::new();
        for number in [Some(first), Some(kind.into()), len.map(u32::from)].into_iter().flatten() {
            // None takes more than three bytes.
            let _ = head.extend_from_slice(varint::encode(number, &mut [0; _])).ok().must();
        }
        head
    }

    pub(crate) fn write(&self, out: &mut dyn FnMut(&[u8])) {
        out(&Self::head(self.cell, self.kind, self.payload.map(|payload| payload.len() as u16)));
        out(self.payload.unwrap_or_default());
    }

    pub(crate) const fn has_key_of(&self, other: &OwnRecord<'_>) -> bool {
        self.cell == other.cell && self.kind == other.kind
    }
}

/// The two lists of one chunk.
#[derive(Clone, Copy)]
pub(crate) struct ChunkRecords<'a> {
    base: &'a dyn AnyBase,
    chunk: Pos,
    edge: Edge,
    own: OwnRecords<'a>,
}

impl<'a> ChunkRecords<'a> {
    pub(crate) fn of(world: &Deltas<'a>, base: &'a dyn AnyBase, chunk: Pos) -> Self {
        Self { base, chunk, edge: world.state.format.edge, own: world.records_of(chunk) }
    }

    pub(crate) const fn cells(&self) -> Region {
        self.edge.cells_at(self.edge.origin(self.chunk))
    }

    pub(crate) fn contains(&self, pos: Pos) -> bool {
        self.edge.index(grid::sub(pos, self.edge.origin(self.chunk))).is_some()
    }

    pub(crate) const fn lists_all(&self) -> bool {
        self.own.lists_all
    }

    pub(crate) const fn position(&self, own: &OwnRecord<'_>) -> Pos {
        grid::add(self.edge.origin(self.chunk), self.edge.position(own.cell as usize))
    }

    /// For a record that lies in the chunk.
    pub(crate) fn as_own<'r>(&self, record: &Record<'r>) -> OwnRecord<'r> {
        let cell = self.edge.index(grid::sub(record.pos, self.edge.origin(self.chunk)));
        let cell = cell.must().unwrap_or(0) as u16;
        OwnRecord { cell, kind: record.kind, payload: Some(record.payload) }
    }

    pub(crate) fn own(&self) -> impl Iterator<Item = OwnRecord<'a>> + Clone + use<'a> {
        let mut rest = self.own.list;
        core::iter::from_fn(move || OwnRecord::take(&mut rest))
    }

    /// The base's next record, but for those that break the limits. `cursor` starts at 0.
    pub(crate) fn next_in_base(&self, cursor: &mut usize) -> Option<Record<'a>> {
        loop {
            let record = self.base.next_record(self.chunk, cursor)?;
            if self.contains(record.pos) && record.payload.len() <= u16::MAX.into() {
                return Some(record);
            }
        }
    }

    pub(crate) fn in_base(&self) -> impl Iterator<Item = Record<'a>> {
        let mut cursor = 0;
        core::iter::from_fn(move || self.next_in_base(&mut cursor))
    }

    /// The base's next payload under a key. `cursor` starts at 0.
    pub(crate) fn next_under(&self, pos: Pos, kind: u16, cursor: &mut usize) -> Option<&'a [u8]> {
        let mut in_base = core::iter::from_fn(|| self.next_in_base(cursor));
        in_base.find(|old| old.pos == pos && old.kind == kind).map(|old| old.payload)
    }

    pub(crate) const fn iter(self) -> Listing<'a> {
        let in_base = if self.own.lists_all { None } else { Some(0) };
        let rest = self.own.list;
        Listing { records: self, in_base, hint: 0, rest, number: 0, placed: ByteSet::EMPTY }
    }

    /// The payloads under one key.
    pub(crate) fn payloads(&self, pos: Pos, kind: u16) -> impl Iterator<Item = &'a [u8]> {
        let key = self.as_own(&Record { pos, kind, payload: &[] });
        let mut in_base = (!self.own.lists_all && !self.has_own(&key, &mut 0)).then_some(0);
        let mut own = self.own().filter(move |own| own.has_key_of(&key));
        core::iter::from_fn(move || match &mut in_base {
            Some(cursor) => self.next_under(pos, kind, cursor),
            None => own.find_map(|own| self.payload_of(&own)),
        })
    }

    /// Whether a cell has just these records, in this order.
    #[inline(never)] // Its listing would lie under the edit that follows on the stack.
    pub(crate) fn are_on_cell(&self, pos: Pos, new: &mut dyn Iterator<Item = Record<'_>>) -> bool {
        let mut on_cell = self.iter().filter(|old| old.pos == pos);
        on_cell.all(|old| new.next() == Some(old)) && new.next().is_none()
    }

    /// Where the first payload under a key lies in the delta's list, if it is there.
    pub(crate) fn own_payload(&self, pos: Pos, kind: u16) -> Option<core::ops::Range<usize>> {
        let key = self.as_own(&Record { pos, kind, payload: &[] });
        let mut rest = self.own.list;
        loop {
            let own = OwnRecord::take(&mut rest)?;
            if own.has_key_of(&key) && self.payload_of(&own).is_some() {
                let end = self.own.list.len() - rest.len();
                return Some(end - own.payload?.len()..end);
            }
        }
    }

    fn payload_of(&self, own: &OwnRecord<'a>) -> Option<&'a [u8]> {
        let in_base = || self.next_under(self.position(own), own.kind, &mut 0);
        own.payload.or_else(|| self.own.lists_all.then(in_base)?)
    }

    fn resolve(&self, own: &OwnRecord<'a>) -> Option<Record<'a>> {
        Some(Record { payload: self.payload_of(own)?, pos: self.position(own), kind: own.kind })
    }

    /// Whether the delta has a key. The search starts at `hint`, since both lists tend to be in one order.
    fn has_own(&self, key: &OwnRecord<'_>, hint: &mut usize) -> bool {
        for (from, to) in [(*hint, self.own.list.len()), (0, *hint)] {
            let mut rest = bytes::part(self.own.list, from, to - from);
            while let Some(own) = OwnRecord::take(&mut rest) {
                if own.has_key_of(key) {
                    *hint = to - rest.len();
                    return true;
                }
            }
        }
        false
    }

    /// Whether any key has other payloads than in the base. The order of different keys does not count.
    pub(super) fn differ(&self) -> bool {
        let differs = |pos, kind| {
            let in_base = self.in_base().filter(|old| old.pos == pos && old.kind == kind);
            !in_base.map(|old| old.payload).eq(self.payloads(pos, kind))
        };
        self.own().any(|own| differs(self.position(&own), own.kind))
            || self.own.lists_all
                && self.in_base().any(|old| !self.has_own(&self.as_own(&old), &mut 0))
    }
}

/// The base's records, with the delta's in the place of those that have their key, and then the rest of the
/// delta's. The identity of a level that is made from the world depends on this order.
#[derive(Clone)]
pub(crate) struct Listing<'a> {
    records: ChunkRecords<'a>,
    /// The base's cursor, until its records are done.
    in_base: Option<usize>,
    /// Where to search the delta's list next.
    hint: usize,
    /// The delta's records that are still to be looked at, and the number of the first.
    rest: &'a [u8],
    number: usize,
    /// Which of the delta's first 256 records have taken a place.
    placed: ByteSet,
}

impl<'a> Listing<'a> {
    /// The delta's next record that can stand in the place of one of the base's.
    fn take_place(&mut self, key: &OwnRecord<'_>) -> Option<Record<'a>> {
        let (own, number) = self.records.own().zip(0..=u8::MAX).find(|(own, number)| {
            own.has_key_of(key) && own.payload.is_some() && !self.placed.contains(*number)
        })?;
        self.placed.insert(number);
        self.records.resolve(&own)
    }
}

impl<'a> Iterator for Listing<'a> {
    type Item = Record<'a>;

    #[inline(never)] // Its frame would lie under whatever is done with a record.
    fn next(&mut self) -> Option<Record<'a>> {
        while let Some(old) =
            self.in_base.as_mut().and_then(|cursor| self.records.next_in_base(cursor))
        {
            let key = &self.records.as_own(&old);
            if !self.records.has_own(key, &mut self.hint) {
                return Some(old);
            } else if let Some(own) = self.take_place(key) {
                return Some(own);
            }
        }
        self.in_base = None;
        loop {
            let own = OwnRecord::take(&mut self.rest)?;
            let is_placed =
                u8::try_from(self.number).is_ok_and(|number| self.placed.contains(number));
            self.number += 1;
            if !is_placed && let Some(record) = self.records.resolve(&own) {
                return Some(record);
            }
        }
    }
}
