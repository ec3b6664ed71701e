//! Editing a slot's records, and turning those that differ into all of a chunk's and back.

use super::plan::Depth;
use super::{Changed, Engine, Work};
use crate::bits::{Crc32, SlotSet, bytes};
use crate::error::Error;
use crate::grid::{Place, Region};
use crate::metadata::{self, Record, Splice};
use crate::world::read::{Key, OwnRecord, OwnRecords, Reader, Recipe, RecordCursor, RecordLists};
use crate::world::store::{Refusal, Slack};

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
    fn add_records(
        &self,
        world: &Reader<'_>,
        place: &Place,
        visit: &mut dyn FnMut(&OwnRecord<'_>),
    ) {
        let (Some(kind), Some(_)) = (self.kind, self.payload) else { return };
        let key = Key::of(world.edge(), place, &self.cell.min, kind);
        visit(&OwnRecord { key, payload: self.payload });
        let (lists, mut cursor) = (world.records_of(place), RecordCursor::START);
        core::iter::from_fn(|| lists.next_payload(key, &mut cursor))
            .skip(1)
            .for_each(|payload| visit(&OwnRecord { key, payload: Some(payload) }));
    }
}

/// Keeps those of a list's first `len` bytes of records that pass, and returns their length. The test
/// also gets each one's number.
#[inline(never)]
fn retain(list: &mut [u8], len: usize, passes: &dyn Fn(&OwnRecord<'_>, usize) -> bool) -> usize {
    let (mut at, mut kept, mut number) = (0, 0, 0);
    while let Some(record) = &OwnRecords(bytes::part(list, at, len - at)).next() {
        let (record_len, passes) = (record.stored_len(), passes(record, number));
        if passes {
            bytes::shift(list, at, kept, record_len);
            kept += record_len;
        }
        (at, number) = (at + record_len, number + 1);
    }
    kept
}

/// What tidying does to a slot's records.
#[derive(Clone, Copy)]
enum Chore {
    TakeInBase,
    /// Keep these bytes of them, and let the base's show.
    Show(usize),
    /// Keep those that differ, which take these bytes and are in the work's set.
    KeepDifferences(usize),
}

impl<'a> Engine<'a> {
    /// The base's records of a chunk, beside no list of its own.
    #[inline(always)]
    pub(crate) fn beside<'p>(&self, place: &'p Place) -> RecordLists<'a, 'p> {
        RecordLists {
            base: self.base,
            place,
            edge: self.window().edge,
            own: &[],
            hides_base: false,
        }
    }

    #[inline(always)]
    fn lists<'p>(&self, work: &'p Work) -> RecordLists<'_, 'p> {
        self.reader().record_lists(&work.place, &work.old)
    }

    /// Makes an edit that changes something.
    #[inline(always)]
    pub(in crate::world) fn edit_records(&mut self, edit: &RecordEdit<'_>) -> Result<(), Error> {
        let Some(place) = &self.window().place_of_cell(edit.cell.min) else {
            return Err(Error::OutOfBounds);
        };
        let in_place = |engine: &mut Self| {
            engine.with_work(|engine, work| {
                engine.take_chunk(work, place);
                engine.edit_list(work, edit)
            })
        };
        match self.with_room(in_place) {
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
    fn edit_list(&mut self, work: &mut Work, edit: &RecordEdit<'_>) -> Result<(), Refusal> {
        let lists = self.lists(work);
        let key = Key::of(lists.edge, lists.place, &edit.cell.min, edit.kind.unwrap_or(0));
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
            splice.apply(self.open_records(work, splice.new_len(), !shows_base)?);
            self.close_records(work, splice.new_len());
            return Ok(());
        }
        let mut len =
            OwnRecords(lists.own).filter(|own| !matches(own)).map(|own| own.stored_len()).sum();
        let (base, edge) = (self.base, lists.edge);
        let visit_added = |place: &Place, visit: &mut dyn FnMut(&OwnRecord<'_>)| {
            let base = RecordLists { base, place, edge, own: &[], hides_base: false };
            let mut is_first = edit.payload.is_some();
            if is_first && !restores {
                visit(&OwnRecord { key, payload: edit.payload });
            }
            // A removal names the base's records, and a set copies all but the first.
            let names_base =
                shows_base && (edit.payload.is_none() || !restores && first_own.is_none());
            for record in base
                .in_base()
                .take_while(|_| names_base)
                .filter(|record| matches(record) && !core::mem::take(&mut is_first))
            {
                visit(&OwnRecord { payload: edit.payload.and(record.payload), ..record });
            }
        };
        visit_added(&work.place, &mut |record| len += record.stored_len());
        let list = self.open_records(work, len, !shows_base)?;
        let mut at = retain(list, own_len, &|own, _| !matches(own));
        visit_added(&work.place, &mut |record| record.write(list, &mut at));
        self.close_records(work, at);
        Ok(())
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
        let made = self.with_work(|engine, work| {
            engine.take_chunk(work, place);
            engine.plan(work, edit, Depth::Deep);
            let planned = &work.plan.slot;
            if work.old.is_blank() || planned.is_blank() {
                return engine.build(work, edit);
            } else if planned.records_len == 0 {
                return engine.keep_records(work, 0, planned.hides_records);
            }
            engine.store.reserve(planned.len().saturating_sub(work.old.len()))?;
            if !work.old.hides_records {
                engine.note_dropped(work, edit);
                engine.take_in_base_records(work)?;
            }
            engine.edit_list(work, edit)
        });
        made.map_err(|refusal| match refusal {
            Refusal::Full(other) => Refusal::Full(needed.min(other)),
            other => other,
        })
    }

    /// Makes the work's set the base's records that an edit drops, so that they need no room on the way.
    #[inline(never)]
    fn note_dropped(&self, Work { place, room, .. }: &mut Work, edit: &RecordEdit<'_>) {
        let (lists, dropped) = (self.beside(place), room.rows().1);
        let key = Key::of(lists.edge, place, &edit.cell.min, 0);
        *dropped = SlotSet::EMPTY;
        for (record, number) in lists.in_base().zip(0..=u8::MAX) {
            if record.key.cell == key.cell && edit.kind.is_none_or(|kind| kind == record.key.kind) {
                dropped.insert(number);
            }
        }
        // A set replaces only the first of several, which must keep its place before the others.
        if edit.payload.is_some() && dropped.len() > 1 {
            *dropped = SlotSet::EMPTY;
        }
    }

    /// Gives the old slot's records room for at least `room` bytes, until [`Self::close_records`].
    #[inline(never)]
    pub(super) fn open_records(
        &mut self,
        work: &mut Work,
        room: usize,
        hides_records: bool,
    ) -> Result<&mut [u8], Refusal> {
        work.expect_records();
        let (old, new) = (&mut work.old, &mut work.plan.slot);
        *new = *old;
        (new.records_len, new.hides_records, new.slack) =
            (room.max(old.records_len), hides_records, old.slack.max(Slack::Tidy));
        match new.len().max(old.len()) {
            0 => Ok(&mut []),
            room => Ok(bytes::tail_mut(self.store.open(old, room)?, new.records_at())),
        }
    }

    /// Leaves the slot `len` bytes of records, and makes it the work's old one.
    #[inline(never)]
    pub(super) fn close_records(&mut self, work: &mut Work, len: usize) {
        let new = &mut work.plan.slot;
        let room = new.len().max(work.old.len());
        (new.at, new.records_len) = (work.old.at, len);
        self.store.finish(new, room);
        self.take_slot(work, work.place.index);
    }

    /// Keeps the first `len` bytes of the records.
    #[inline(always)]
    pub(super) fn keep_records(
        &mut self,
        work: &mut Work,
        len: usize,
        hides_records: bool,
    ) -> Result<(), Refusal> {
        self.open_records(work, 0, hides_records)?;
        self.close_records(work, len);
        Ok(())
    }

    /// Copies the base's records that show into the slot, which then hides them. The work's set has more of
    /// them to leave out, by their numbers. Above 256 it needs room for both lists at once.
    #[inline(never)]
    pub(super) fn take_in_base_records(&mut self, work: &mut Work) -> Result<(), Refusal> {
        let (room, is_few) = self.measure_with_base_records(work);
        let (base, edge, own_len) = (self.base, self.window().edge, work.old.records_len);
        self.note_reform();
        let list = self.open_records(work, room, true)?;
        let len = retain(list, own_len, &|own, _| !is_few || own.payload.is_some());
        let (mut hint, mut at, hidden) = (0, 0, work.room.rows().1);
        if let Some((own, rest)) = list.split_at_mut_checked(len) {
            let lists = &RecordLists { base, place: &work.place, edge, own, hides_base: false };
            for (number, record) in lists.in_base().enumerate() {
                if !if is_few {
                    hidden.contains(number as u8)
                } else {
                    lists.has_own(record.key, &mut hint)
                } {
                    record.write(rest, &mut at);
                }
            }
        }
        let len = retain(list, len + at, &|own, _| own.payload.is_some());
        self.close_records(work, len);
        Ok(())
    }

    /// Adds the base's records that the slot hides to the set. Gives the room that the others and the
    /// slot's need, and whether the set could hold them all.
    #[inline(never)]
    fn measure_with_base_records(&self, Work { place, old, room, .. }: &mut Work) -> (usize, bool) {
        let (lists, hidden) = (self.reader().record_lists(place, old), room.rows().1);
        let (mut hint, mut len, mut is_few) = (0, lists.own.len(), true);
        for (number, record) in lists.in_base().enumerate() {
            let is_own = lists.has_own(record.key, &mut hint);
            match u8::try_from(number) {
                Ok(number) if is_own || hidden.contains(number) => hidden.insert(number),
                number => {
                    (len, is_few) =
                        (len + if is_own { 0 } else { record.stored_len() }, number.is_ok())
                }
            }
        }
        let gone = OwnRecords(lists.own).filter(|own| is_few && own.payload.is_none()).count();
        (len - gone * metadata::HEAD_LEN, is_few)
    }

    /// Leaves a slot only the records that differ. When room is short it keeps whichever list is smaller.
    #[inline(never)]
    pub(super) fn tidy_records(&mut self, work: &mut Work, depth: Depth, may_grow: bool) {
        if self.state().chores.loading == Some(work.place.index as u32) {
            return;
        }
        // Failing only leaves the slot larger than it might be.
        let _ = match self.record_chore(work, depth, may_grow) {
            None => return,
            Some(Chore::TakeInBase) => self.take_in_base_records(work),
            Some(Chore::Show(len)) => self.keep_records(work, len, false),
            Some(Chore::KeepDifferences(len)) => self.keep_differences(work, len),
        };
        self.note_reform();
        self.take_slot(work, work.place.index);
    }

    #[inline(never)]
    fn record_chore(
        &self,
        Work { place, old, room, .. }: &mut Work,
        depth: Depth,
        may_grow: bool,
    ) -> Option<Chore> {
        let (lists, set) = (&self.reader().record_lists(place, old), room.rows().1);
        if !lists.hides_base {
            *set = SlotSet::EMPTY;
            let has_gone =
                depth == Depth::Deep && OwnRecords(lists.own).any(|own| own.payload.is_none());
            let gains = has_gone
                && (may_grow || lists.base_is_short())
                && lists.whole_len() < lists.own.len();
            gains.then_some(Chore::TakeInBase)
        } else if old.is_blank() {
            None
        } else if lists.next_in_base(&mut 0).is_none() {
            Some(Chore::Show(lists.own.len()))
        } else if lists.equal_base() {
            Some(Chore::Show(0))
        } else {
            lists
                .differences(set)
                .filter(|&len| len < lists.own.len() || depth != Depth::Deep && may_grow)
                .map(Chore::KeepDifferences)
        }
    }

    #[inline(never)]
    fn keep_differences(&mut self, work: &mut Work, len: usize) -> Result<(), Refusal> {
        let (base, edge, own_len) = (self.base, self.window().edge, work.old.records_len);
        let list = self.open_records(work, len, false)?;
        let (needed, first) =
            (&*work.room.rows().1, OwnRecords(bytes::part(list, 0, own_len)).count());
        let at = retain(list, own_len, &|_, number| needed.contains(number as u8));
        write_gone(
            &RecordLists { base, place: &work.place, edge, own: &[], hides_base: false },
            needed,
            first,
            bytes::tail_mut(list, at),
        );
        self.close_records(work, len);
        Ok(())
    }

    /// Adds `len` bytes of records that are gone: the base's whose numbers are in the work's set.
    #[inline(never)]
    pub(super) fn name_hidden_records(
        &mut self,
        work: &mut Work,
        len: usize,
    ) -> Result<(), Refusal> {
        let (base, edge, at) = (self.base, self.window().edge, work.old.records_len);
        let list = bytes::tail_mut(self.open_records(work, at + len, false)?, at);
        write_gone(
            &RecordLists { base, place: &work.place, edge, own: &[], hides_base: false },
            work.room.rows().1,
            0,
            list,
        );
        self.close_records(work, at + len);
        Ok(())
    }
}

/// Writes the base's records that are in `set` as gone. They are numbered from `first`.
#[inline(never)]
fn write_gone(lists: &RecordLists<'_, '_>, set: &SlotSet, first: usize, list: &mut [u8]) {
    let mut at = 0;
    for (_, record) in
        (first..SlotSet::LEN).zip(lists.in_base()).filter(|&(number, _)| set.contains(number as u8))
    {
        OwnRecord { payload: None, ..record }.write(list, &mut at);
    }
}
