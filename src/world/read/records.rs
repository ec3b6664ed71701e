//! A chunk's records, from those of the base and those that its slot holds.
//!
//! ```text
//! | varint of cell << 1 | has no payload | kind | unless so: length, payload | …
//! ```
//!
//! A record's *key* is its cell and its kind. A key may have several records, of which the first counts.
//! A slot holds the records of each key that differs from the base, or one with no payload if the key has
//! none left. If the slot *lists all*, as some saves do, the base's records are gone, and one with no
//! payload has the payload of the base's.

use crate::bits::{SlotSet, bytes, varint};
use crate::grid::{self, Edge, Pos, Region};
use crate::metadata::Record;
use crate::world::base::AnyBase;
use crate::world::store::{OwnRecords, Slots};

/// A record as a slot holds it.
#[derive(Clone, Copy)]
pub(crate) struct OwnRecord<'a> {
    pub(crate) cell: u16,
    pub(crate) kind: u16,
    pub(crate) payload: Option<&'a [u8]>,
}

impl<'a> OwnRecord<'a> {
    pub(crate) const MAX_HEAD_LEN: usize = 9;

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

    pub(in crate::world) fn write_head(
        cell: u16,
        kind: u16,
        len: Option<u16>,
        out: &mut dyn FnMut(&[u8]),
    ) {
        let first = u32::from(cell) << 1 | u32::from(len.is_none());
        for number in [Some(first), Some(kind.into()), len.map(u32::from)].into_iter().flatten() {
            out(varint::encode(number, &mut [0; _]));
        }
    }

    pub(in crate::world) fn write(&self, out: &mut dyn FnMut(&[u8])) {
        Self::write_head(
            self.cell,
            self.kind,
            self.payload.map(|payload| payload.len() as u16),
            out,
        );
        out(self.payload.unwrap_or_default());
    }

    const fn has_key_of(&self, other: &OwnRecord<'_>) -> bool {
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
    pub(crate) fn of(world: &Slots<'a>, base: &'a dyn AnyBase, chunk: Pos) -> Self {
        Self { base, chunk, edge: world.state.format.edge, own: world.stored(chunk).1 }
    }

    pub(in crate::world) const fn cells(&self) -> Region {
        self.edge.cells_at(self.edge.origin(self.chunk))
    }

    pub(in crate::world) const fn lists_all(&self) -> bool {
        self.own.lists_all
    }

    pub(in crate::world) const fn position(&self, own: &OwnRecord<'_>) -> Pos {
        grid::add(self.edge.origin(self.chunk), self.edge.position(own.cell as usize))
    }

    /// For a record that lies in the chunk.
    pub(crate) fn as_own<'r>(&self, record: &Record<'r>) -> OwnRecord<'r> {
        let cell = self.edge.index(grid::sub(record.pos, self.edge.origin(self.chunk)));
        debug_assert!(cell.is_some());
        OwnRecord {
            cell: cell.unwrap_or(0) as u16,
            kind: record.kind,
            payload: Some(record.payload),
        }
    }

    pub(in crate::world) fn own(&self) -> impl Iterator<Item = OwnRecord<'a>> + Clone + use<'a> {
        let mut rest = self.own.list;
        core::iter::from_fn(move || OwnRecord::take(&mut rest))
    }

    /// The base's records, but for those that break the limits.
    pub(crate) fn in_base(&self) -> impl Iterator<Item = Record<'a>> + Clone + use<'a> {
        let (Self { base, chunk, .. }, cells, mut cursor) = (*self, self.cells(), 0);
        core::iter::from_fn(move || base.next_record(chunk, &mut cursor)).filter(move |record| {
            cells.contains(record.pos) && record.payload.len() <= u16::MAX.into()
        })
    }

    /// The base's records, with the slot's in the place of those that have their key, and then the rest of
    /// the slot's. The identity of a level that is made from the world depends on this order.
    pub(crate) fn iter(self) -> impl Iterator<Item = Record<'a>> + Clone + use<'a> {
        let mut in_base = (!self.own.lists_all).then(|| self.in_base());
        let mut rest = self.own().enumerate();
        // Which of the slot's first 256 records have taken a place, and where to search the slot next.
        let (mut placed, mut hint) = (SlotSet::EMPTY, 0);
        core::iter::from_fn(move || {
            while let Some(old) = in_base.as_mut().and_then(Iterator::next) {
                let key = &self.as_own(&old);
                if !self.has_own(key, &mut hint) {
                    return Some(old);
                }
                let takes_place = |(own, number): &(OwnRecord<'_>, u8)| {
                    own.has_key_of(key) && own.payload.is_some() && !placed.contains(*number)
                };
                if let Some((own, number)) = self.own().zip(0..=u8::MAX).find(takes_place) {
                    placed.insert(number);
                    return self.resolve(&own);
                }
            }
            in_base = None;
            let is_placed =
                |number| u8::try_from(number).is_ok_and(|number| placed.contains(number));
            rest.find_map(|(number, own)| self.resolve(&own).filter(|_| !is_placed(number)))
        })
    }

    /// The payloads under one key.
    pub(in crate::world) fn payloads(
        self,
        pos: Pos,
        kind: u16,
    ) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let key = self.as_own(&Record { pos, kind, payload: &[] });
        let shows_base = !self.own.lists_all && !self.has_own(&key, &mut 0);
        let own = self
            .own()
            .filter(move |own| own.has_key_of(&key))
            .filter_map(move |own| self.resolve(&own));
        let in_base = self.in_base().take_while(move |_| shows_base);
        let in_base = in_base.filter(move |record| record.pos == pos && record.kind == kind);
        own.chain(in_base).map(|record| record.payload)
    }

    /// Where the first payload under a key lies in the slot's list, if it is there.
    pub(in crate::world) fn own_payload(
        &self,
        pos: Pos,
        kind: u16,
    ) -> Option<core::ops::Range<usize>> {
        let (key, mut rest) = (self.as_own(&Record { pos, kind, payload: &[] }), self.own.list);
        loop {
            let own = OwnRecord::take(&mut rest)?;
            if own.has_key_of(&key) && self.resolve(&own).is_some() {
                let end = self.own.list.len() - rest.len();
                return Some(end - own.payload?.len()..end);
            }
        }
    }

    fn resolve(&self, own: &OwnRecord<'a>) -> Option<Record<'a>> {
        let (pos, kind) = (self.position(own), own.kind);
        match own.payload {
            Some(payload) => Some(Record { pos, kind, payload }),
            None if self.own.lists_all => {
                self.in_base().find(|old| old.pos == pos && old.kind == kind)
            }
            None => None,
        }
    }

    /// Whether the slot has a key. The search starts at `hint`, since both lists tend to be in one order.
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
