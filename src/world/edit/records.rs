//! Editing a slot's records, and turning those that differ into all of a chunk's and back.

use super::plan::{Depth, Plan};
use super::{Changed, Engine};
use crate::bits::{Crc32, SlotSet, bytes};
use crate::error::Error;
use crate::grid::{Place, Region};
use crate::metadata::{self, Record, Splice};
use crate::world::read::{Key, OwnRecord, OwnRecords, Reader, Recipe, RecordCursor, RecordLists};
use crate::world::store::{Refusal, Slack, Slot};

/// Setting one record of a cell, or removing those of one kind or of all.
pub(in crate::world) struct RecordEdit<'a> {
    pub(in crate::world) cell: Region,
    pub(in crate::world) kind: Option<u16>,
    pub(in crate::world) payload: Option<&'a [u8]>,
}

impl Recipe for RecordEdit<'_> {
    fn has_records(&self) -> bool {
        true
    }

    fn drops(&self, record: &Record<'_>) -> bool {
        record.pos == self.cell.min && self.kind.is_none_or(|kind| kind == record.kind)
    }

    /// Only the first record with the key is replaced.
    fn add_records(&self, world: &Reader<'_>, place: &Place, visit: &mut dyn FnMut(&Record<'_>)) {
        let (Some(kind), Some(payload), pos) = (self.kind, self.payload, self.cell.min) else {
            return;
        };
        visit(&Record { pos, kind, payload });
        let (lists, key, mut cursor) = (
            world.records_of(place),
            Key::of(world.edge(), place, &pos, kind),
            RecordCursor::START,
        );
        core::iter::from_fn(|| lists.next_payload(key, &mut cursor))
            .skip(1)
            .for_each(|payload| visit(&Record { pos, kind, payload }));
    }
}

/// Keeps those of a list's first `len` bytes of records that pass, and returns their length.
#[inline(never)]
fn retain(list: &mut [u8], len: usize, passes: &dyn Fn(&OwnRecord<'_>) -> bool) -> usize {
    let (mut at, mut kept) = (0, 0);
    while let Some(record) = &OwnRecords(bytes::part(list, at, len - at)).next() {
        let (record_len, passes) = (record.stored_len(), passes(record));
        if passes {
            bytes::shift(list, at, kept, record_len);
            kept += record_len;
        }
        at += record_len;
    }
    kept
}

impl<'a> Engine<'a> {
    /// The base's records of a chunk, beside a list that is not borrowed from the world.
    pub(crate) fn beside<'l, 'p>(&self, place: &'p Place, own: &'l [u8]) -> RecordLists<'l, 'p>
    where
        'a: 'l,
    {
        RecordLists { base: self.base, place, edge: self.window().edge, own, hides_base: false }
    }

    /// Makes an edit that changes something.
    #[inline(always)]
    pub(in crate::world) fn edit_records(&mut self, edit: &RecordEdit<'_>) -> Result<(), Error> {
        let Some(place) = &self.window().place_of_cell(edit.cell.min) else {
            return Err(Error::OutOfBounds);
        };
        match self.with_room(|engine| engine.edit_list(place, edit)) {
            Err(Refusal::Full(needed)) => self.edit_when_short(place, edit, needed)?,
            result => result?,
        }
        self.commit(place.index, &Changed::Nothing, self.digest_of_edit(place, edit));
        Ok(())
    }

    #[inline(never)]
    fn digest_of_edit(&self, place: &Place, edit: &RecordEdit<'_>) -> u32 {
        let (key, mut crc) = (
            Key::of(self.window().edge, place, &edit.cell.min, edit.kind.unwrap_or(0)),
            Crc32::NEW,
        );
        crc.update(&key.head(edit.payload.map(<[u8]>::len)).to_bytes());
        crc.update(edit.payload.unwrap_or(&[edit.kind.is_some().into()]));
        crc.value()
    }

    #[inline(never)]
    fn edit_list(&mut self, place: &Place, edit: &RecordEdit<'_>) -> Result<(), Refusal> {
        let lists = self.reader().records_of(place);
        let key = Key::of(lists.edge, place, &edit.cell.min, edit.kind.unwrap_or(0));
        let matches = |record: &OwnRecord<'_>| {
            record.key.cell == key.cell && (edit.kind.is_none() || record.key == key)
        };
        let (shows_base, own_len) = (!lists.hides_base, lists.own.len());
        let first_own = OwnRecords(lists.own).find(matches).map(|own| own.payload.is_some());
        // A key that has the base's payloads again needs no record of its own.
        let restores = shows_base
            && edit.payload.is_some()
            && lists.next_base_payload(key, &mut 0) == edit.payload
            && !lists.differs(key, 1);
        if let (Some(payload), Some(true), false) = (edit.payload, first_own, restores) {
            let splice = Splice::new(lists.own, key.head(Some(payload.len())), payload);
            return self.rewrite_records(place.index, splice.new_len(), !shows_base, &mut |list| {
                splice.apply(list);
                splice.new_len()
            });
        }
        let mut len =
            OwnRecords(lists.own).filter(|own| !matches(own)).map(|own| own.stored_len()).sum();
        let base = self.beside(place, &[]);
        let visit_added = |visit: &mut dyn FnMut(&OwnRecord<'_>)| {
            let in_base = base.in_base().filter(|record| shows_base && matches(record));
            if edit.payload.is_none() {
                in_base.for_each(|record| visit(&OwnRecord { payload: None, ..record }));
            } else if !restores {
                visit(&OwnRecord { key, payload: edit.payload });
                in_base.skip(1).filter(|_| first_own.is_none()).for_each(|record| visit(&record));
            }
        };
        visit_added(&mut |record| len += record.stored_len());
        self.rewrite_records(place.index, len, !shows_base, &mut |list| {
            let mut at = retain(list, own_len, &|own| !matches(own));
            visit_added(&mut |record| record.write(list, &mut at));
            at
        })
    }

    /// The chunk may still fit as the base's or as air, or with all its records in its slot.
    #[cold]
    #[inline(never)]
    fn edit_when_short(
        &mut self,
        place: &Place,
        edit: &RecordEdit<'_>,
        needed: usize,
    ) -> Result<(), Refusal> {
        let plan = &mut Plan::new(self.slot(place.index));
        let old_len = plan.slot.len();
        self.reader().plan(plan, place, edit, Depth::Deep);
        let made = if old_len == 0 || plan.slot.is_blank() {
            self.build(plan, place, edit)
        } else if plan.slot.records_len == 0 {
            self.rewrite_records(place.index, 0, plan.slot.hides_records, &mut |_| 0)
        } else {
            let reserved =
                self.store.reserve(plan.slot.len().saturating_sub(old_len)).map_err(Refusal::from);
            reserved
                .and_then(|()| self.take_in_base_records(place, SlotSet::EMPTY))
                .and_then(|()| self.edit_list(place, edit))
        };
        made.map_err(|refusal| match refusal {
            Refusal::Full(other) => Refusal::Full(needed.min(other)),
            other => other,
        })
    }

    /// Gives `rewrite` a slot's records with room for at least `room` bytes; it returns their new length.
    #[inline(never)]
    pub(super) fn rewrite_records(
        &mut self,
        index: usize,
        room: usize,
        hides_records: bool,
        rewrite: &mut dyn FnMut(&mut [u8]) -> usize,
    ) -> Result<(), Refusal> {
        let old = &mut self.slot(index);
        let (records_len, slack) = (room.max(old.records_len), old.slack.max(Slack::Tidy));
        let new = &mut Slot { records_len, hides_records, slack, ..*old };
        let room = new.len().max(old.len());
        if room != 0 {
            let bytes = self.store.open(old, room)?;
            (new.at, new.records_len) = (old.at, rewrite(bytes::tail_mut(bytes, new.records_at())));
        }
        self.store.finish(new, room);
        Ok(())
    }

    /// Copies the base's records that show into the slot, which then hides them. `hidden` has more of
    /// them to leave out, by their numbers. Above 256 it needs room for both lists at once.
    #[inline(never)]
    pub(super) fn take_in_base_records(
        &mut self,
        place: &Place,
        mut hidden: SlotSet,
    ) -> Result<(), Refusal> {
        let lists = self.reader().records_of(place);
        if lists.hides_base && self.state().chores.loading != Some(place.index as u32) {
            return Ok(());
        }
        let (own_len, mut hint, mut added, mut is_few) = (lists.own.len(), 0, 0, true);
        for (number, record) in lists.in_base().enumerate() {
            let is_own = lists.has_own(record.key, &mut hint);
            match u8::try_from(number) {
                Ok(number) if is_own || hidden.contains(number) => hidden.insert(number),
                number => {
                    (added, is_few) =
                        (added + if is_own { 0 } else { record.stored_len() }, number.is_ok())
                }
            }
        }
        let gone = OwnRecords(lists.own).filter(|own| is_few && own.payload.is_none()).count();
        let base = self.beside(place, &[]);
        self.note_reform();
        self.rewrite_records(
            place.index,
            own_len + added - gone * metadata::HEAD_LEN,
            true,
            &mut |list| {
                let len = retain(list, own_len, &|own| !is_few || own.payload.is_some());
                let Some((own, rest)) = list.split_at_mut_checked(len) else { return len };
                let (lists, mut hint, mut at) = (RecordLists { own, ..base }, 0, 0);
                for (number, record) in base.in_base().enumerate() {
                    if !if is_few {
                        hidden.contains(number as u8)
                    } else {
                        lists.has_own(record.key, &mut hint)
                    } {
                        record.write(rest, &mut at);
                    }
                }
                retain(list, len + at, &|own| own.payload.is_some())
            },
        )
    }

    /// Leaves a slot only the records that differ, if there is room to work. When room is short it
    /// keeps whichever list is smaller.
    #[inline(never)]
    pub(super) fn tidy_records(&mut self, place: &Place, depth: Depth, may_grow: bool) {
        let lists = self.reader().records_of(place);
        let own_len = lists.own.len();
        // Failing only leaves the slot larger than it might be.
        let _ = if !lists.hides_base {
            let has_gone = || OwnRecords(lists.own).any(|own| own.payload.is_none());
            let is_few = || lists.in_base().nth(SlotSet::LEN).is_none();
            if depth != Depth::Deep
                || !has_gone()
                || !(may_grow || is_few())
                || lists.whole_len() >= own_len
            {
                return;
            }
            self.take_in_base_records(place, SlotSet::EMPTY)
        } else if self.slot(place.index).is_blank() {
            return;
        } else if !self.reader().base_has_records(place) {
            self.rewrite_records(place.index, 0, false, &mut |_| own_len)
        } else if lists.equal_base() {
            self.note_reform();
            self.rewrite_records(place.index, 0, false, &mut |_| 0)
        } else if may_grow && lists.can_compare() {
            self.keep_differing_records(place, depth)
        } else {
            return;
        };
    }

    #[inline(never)]
    fn keep_differing_records(&mut self, place: &Place, depth: Depth) -> Result<(), Refusal> {
        let (lists, mut len) = (self.reader().records_of(place), 0);
        lists.visit_changes(&mut |record| len += record.stored_len());
        let (own_len, base) = (lists.own.len(), self.beside(place, &[]));
        if depth == Depth::Deep && len >= own_len {
            return Ok(());
        }
        self.note_reform();
        self.rewrite_records(place.index, own_len + len, false, &mut |list| {
            if let Some((own, rest)) = list.split_at_mut_checked(own_len) {
                let mut at = 0;
                RecordLists { own, hides_base: true, ..base }
                    .visit_changes(&mut |record| record.write(rest, &mut at));
            }
            bytes::shift(list, own_len, 0, len);
            len
        })
    }
}
