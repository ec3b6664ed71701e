//! A chunk's records: the base's, with the slot's in place of those that have their key, and then the
//! rest of the slot's.

use super::Reader;
use crate::bits::{SlotSet, bytes};
use crate::grid::{self, Edge, Place, Pos};
use crate::metadata::{self, Record};
use crate::world::base::{Ground, Key, Matcher, OwnRecord, OwnRecords};
use crate::world::store::Slot;

/// How far a walk over a chunk's records has got.
#[derive(Clone, Copy)]
pub(crate) struct RecordCursor {
    in_base: Option<usize>,
    /// In the slot's list: where a key was last found, and after the base's records where the next is.
    own: usize,
}

impl RecordCursor {
    pub(crate) const START: Self = Self { in_base: Some(0), own: 0 };
}

/// A chunk's two lists of records.
pub(crate) struct RecordLists<'a, 'p> {
    pub(crate) base: &'a dyn Ground,
    pub(crate) place: &'p Place,
    pub(crate) edge: Edge,
    pub(crate) own: &'a [u8],
    pub(crate) hides_base: bool,
}

impl<'a> RecordLists<'a, '_> {
    /// The base's next record. `cursor` starts at 0.
    #[inline(always)]
    pub(crate) fn next_in_base(&self, cursor: &mut usize) -> Option<OwnRecord<'a>> {
        self.base.next_record(self.place, cursor)
    }

    pub(crate) fn in_base(&self) -> impl Iterator<Item = OwnRecord<'a>> {
        let mut cursor = 0;
        core::iter::from_fn(move || self.next_in_base(&mut cursor))
    }

    /// Whether the slot has a key. The search starts at `hint`, since both lists tend to be in one order.
    #[inline(never)]
    pub(crate) fn has_own(&self, key: Key, hint: &mut usize) -> bool {
        for (from, to) in [(*hint, self.own.len()), (0, *hint)] {
            let mut rest = OwnRecords(bytes::part(self.own, from, to - from));
            if rest.any(|own| own.key == key) {
                *hint = to - rest.0.len();
                return true;
            }
        }
        false
    }

    /// The chunk's next record.
    #[inline(never)]
    pub(crate) fn next(&self, cursor: &mut RecordCursor) -> Option<OwnRecord<'a>> {
        while let Some(in_base) = cursor.in_base.as_mut().filter(|_| !self.hides_base) {
            match self.next_in_base(in_base) {
                Some(OwnRecord { key, .. }) if self.has_own(key, &mut cursor.own) => {
                    let rank = self.count_in_base(key, Some(*in_base));
                    if let Some(own) = OwnRecords(self.own).nth_with(key, rank) {
                        return Some(own);
                    }
                }
                None => *cursor = RecordCursor { in_base: None, own: 0 },
                shown => return shown,
            }
        }
        let mut rest = OwnRecords(bytes::tail(self.own, cursor.own));
        while let Some(own) = rest.next() {
            cursor.own = self.own.len() - rest.0.len();
            let places = if self.hides_base { 0 } else { self.count_in_base(own.key, None) };
            let so_far = OwnRecords(bytes::part(self.own, 0, cursor.own));
            if own.payload.is_some() && (places == 0 || so_far.nth_with(own.key, places).is_some())
            {
                return Some(own);
            }
        }
        None
    }

    /// How many of the base's records have a key, before the one that leaves its cursor at `end`.
    #[inline(always)]
    fn count_in_base(&self, key: Key, end: Option<usize>) -> usize {
        let (mut cursor, mut count) = (0, 0);
        while let Some(record) = self.next_in_base(&mut cursor).filter(|_| Some(cursor) != end) {
            count += usize::from(record.key == key);
        }
        count
    }

    /// The next of the payloads that the chunk has under one key. It takes linear time in all.
    #[inline(never)]
    pub(crate) fn next_payload(&self, key: Key, cursor: &mut RecordCursor) -> Option<&'a [u8]> {
        if cursor.in_base == Some(0) && (self.hides_base || self.has_own(key, &mut 0)) {
            cursor.in_base = None;
        }
        if let Some(in_base) = &mut cursor.in_base {
            return self.next_base_payload(key, in_base);
        }
        let mut rest = OwnRecords(bytes::tail(self.own, cursor.own));
        let payload = rest.find_map(|own| own.payload.filter(|_| own.key == key));
        cursor.own = self.own.len() - rest.0.len();
        payload
    }

    #[inline(always)]
    pub(crate) fn next_base_payload(&self, key: Key, cursor: &mut usize) -> Option<&'a [u8]> {
        core::iter::from_fn(|| self.next_in_base(cursor)).find(|record| record.key == key)?.payload
    }

    /// Whether the slot's payloads under a key are not the base's, after the first `skipped` of each.
    #[inline(never)]
    pub(crate) fn differs(&self, key: Key, mut skipped: usize) -> bool {
        let (mut own, mut cursor) = (OwnRecords(self.own), 0);
        loop {
            let own = own.find_map(|own| own.payload.filter(|_| own.key == key));
            match (own, self.next_base_payload(key, &mut cursor)) {
                (None, None) => return false,
                (own, in_base) if skipped == 0 && own != in_base => return true,
                _ => skipped = skipped.saturating_sub(1),
            }
        }
    }

    /// Whether the base's records can be numbered in a [`SlotSet`].
    #[inline(never)]
    pub(crate) fn base_is_short(&self) -> bool {
        self.in_base().nth(SlotSet::LEN).is_none()
    }

    /// Numbers the slot's records and then the base's, and sets `needed` to those that a slot must name if
    /// it shows the base's: its own that differ, and the base's that are gone. Gives their bytes, or `None`
    /// if there are too many to number. Comparing them takes quadratic time.
    #[inline(never)]
    pub(crate) fn differences(&self, needed: &mut SlotSet) -> Option<usize> {
        let (mut own, mut numbers, mut cursor, mut len) =
            (OwnRecords(self.own), 0..=u8::MAX, 0, 0usize);
        OwnRecords(self.own).nth(SlotSet::LEN).is_none().then(|| *needed = SlotSet::EMPTY)?;
        loop {
            let is_own = !own.0.is_empty();
            let Some(record) = (if is_own { own.next() } else { self.next_in_base(&mut cursor) })
            else {
                return Some(len);
            };
            let number = numbers.next()?;
            if if is_own { self.differs(record.key, 0) } else { !self.has_own(record.key, &mut 0) }
            {
                needed.insert(number);
                len = len.saturating_add(if is_own {
                    record.stored_len()
                } else {
                    metadata::HEAD_LEN
                });
            }
        }
    }

    /// The bytes of all the chunk's records.
    #[inline(never)]
    pub(crate) fn whole_len(&self) -> usize {
        let mut cursor = RecordCursor::START;
        core::iter::from_fn(|| self.next(&mut cursor))
            .fold(0, |len, record| len.saturating_add(record.stored_len()))
    }

    /// Whether every key has the payloads that it has in the base.
    #[inline(never)]
    pub(crate) fn equal_base(&self) -> bool {
        if !self.hides_base {
            return !OwnRecords(self.own).any(|own| self.differs(own.key, 0));
        }
        let mut matcher = Matcher::new(self.base, self.place);
        OwnRecords(self.own).filter(|own| own.payload.is_some()).for_each(|own| matcher.take(&own));
        matcher.all_matched()
    }

    #[inline(never)]
    pub(crate) fn placed(&self, record: &OwnRecord<'a>) -> Option<Record<'a>> {
        let pos = grid::add(self.place.cells.min, self.edge.position(record.key.cell.into()));
        Some(Record { pos, kind: record.key.kind, payload: record.payload? })
    }
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub(crate) fn record_lists<'p>(&self, place: &'p Place, slot: &Slot) -> RecordLists<'a, 'p> {
        let own = self.blocks.record_list(slot);
        RecordLists {
            base: self.base,
            place,
            edge: self.edge(),
            own,
            hides_base: slot.hides_records,
        }
    }

    #[inline(never)]
    pub(crate) fn records_of<'p>(&self, place: &'p Place) -> RecordLists<'a, 'p> {
        self.record_lists(place, &self.blocks.slot(place.index))
    }

    /// A chunk's next record, at its world position.
    #[inline(never)]
    pub(crate) fn next_record(
        &self,
        place: &Place,
        cursor: &mut RecordCursor,
    ) -> Option<Record<'a>> {
        let lists = self.records_of(place);
        lists.placed(&lists.next(cursor)?)
    }

    /// The first payload under a key.
    #[inline(never)]
    pub(in crate::world) fn record(&self, pos: &Pos, kind: u16) -> Option<&'a [u8]> {
        let place = &self.window().place_of_cell(*pos)?;
        self.records_of(place)
            .next_payload(Key::of(self.edge(), place, pos, kind), &mut { RecordCursor::START })
    }
}
