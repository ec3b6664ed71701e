//! What an edit makes of the records that a delta holds.

use super::rewrite::NewRecords;
use crate::bits::ByteSet;
use crate::grid::{Pos, Region};
use crate::metadata::Record;
use crate::world::base::AnyBase;
use crate::world::read::{ChunkRecords, OwnRecord};
use crate::world::store::Deltas;

/// An edit that brings more records than this to one chunk does not compare them with the base's,
/// which would take the product of their numbers.
const MOST_COMPARED: usize = 256;

/// An edit of records. Their *key* is their position and their kind.
pub(in crate::world) trait RecordEdit {
    /// Whether the records under a key go. It is true of the key of each that comes.
    fn replaces(&self, pos: Pos, kind: u16) -> bool;

    /// Hands `visit` the records that come to these cells.
    fn visit_new(&self, world: &Deltas<'_>, cells: &Region, visit: &mut dyn FnMut(&Record<'_>));
}

/// Clearing a box.
impl RecordEdit for Region {
    fn replaces(&self, pos: Pos, _: u16) -> bool {
        self.contains(pos)
    }

    fn visit_new(&self, _: &Deltas<'_>, _: &Region, _: &mut dyn FnMut(&Record<'_>)) {}
}

/// Replaces the records of one cell: those of one kind, or all.
pub(in crate::world) struct OnCell<R> {
    pub(in crate::world) pos: Pos,
    pub(in crate::world) kind: Option<u16>,
    pub(in crate::world) new: R,
}

impl<R: Fn(&Deltas<'_>, &mut dyn FnMut(u16, &[u8]))> RecordEdit for OnCell<R> {
    fn replaces(&self, pos: Pos, kind: u16) -> bool {
        pos == self.pos && self.kind.is_none_or(|own| own == kind)
    }

    fn visit_new(&self, world: &Deltas<'_>, _: &Region, visit: &mut dyn FnMut(&Record<'_>)) {
        (self.new)(world, &mut |kind, payload| visit(&Record { pos: self.pos, kind, payload }));
    }
}

/// An edit as its differences from the base.
pub(in crate::world) struct Differences<'a> {
    pub(in crate::world) edit: &'a dyn RecordEdit,
    pub(in crate::world) base: &'a dyn AnyBase,
    /// Whether records that equal the base's are stored too.
    pub(in crate::world) claims: bool,
}

impl NewRecords for Differences<'_> {
    fn write(&self, world: &Deltas<'_>, chunk: Pos, out: &mut dyn FnMut(&[u8])) {
        let records = &ChunkRecords::of(world, self.base, chunk);
        let mut has_written_new = false;
        for own in records.own() {
            if !self.edit.replaces(records.position(&own), own.kind) {
                own.write(out);
            } else if !core::mem::replace(&mut has_written_new, true) {
                // A record that is replaced keeps its place.
                self.write_new(world, records, out);
            }
        }
        if !has_written_new {
            self.write_new(world, records, out);
        }
    }
}

impl Differences<'_> {
    fn write_new(
        &self,
        world: &Deltas<'_>,
        records: &ChunkRecords<'_>,
        out: &mut dyn FnMut(&[u8]),
    ) {
        let cells = &records.cells();
        let new: VisitNew<'_> = &|visit| self.edit.visit_new(world, cells, visit);
        let mut count = 0;
        new(&mut |_| count += 1);
        let is_few = count <= MOST_COMPARED;
        let replaces_any =
            !records.lists_all() && self.write_gone(is_few.then_some(new), records, out);
        let compares = replaces_any && is_few && !self.claims;
        // Comparing one record goes over the new ones again, so it is not done from inside a visit.
        let mut same = ByteSet::EMPTY;
        for number in (0..=u8::MAX).take(if compares { count } else { 0 }) {
            if is_as_in_base(number, new, records) {
                same.insert(number);
            }
        }
        let mut numbers = 0..=u8::MAX;
        new(&mut |record| {
            if !numbers.next().is_some_and(|number| same.contains(number)) {
                records.as_own(record).write(out);
            }
        });
    }

    /// Notes each of the base's records that goes, unless one of the `new` has its key. Says whether any goes.
    #[inline(always)] // A frame of its own would add 100 bytes to the deepest call of all.
    fn write_gone(
        &self,
        new: Option<VisitNew<'_>>,
        records: &ChunkRecords<'_>,
        out: &mut dyn FnMut(&[u8]),
    ) -> bool {
        let mut replaces_any = false;
        for old in records.in_base().filter(|old| self.edit.replaces(old.pos, old.kind)) {
            replaces_any = true;
            let mut is_gone = true;
            if let Some(new) = new {
                new(&mut |record| is_gone &= record.pos != old.pos || record.kind != old.kind);
            }
            if is_gone {
                OwnRecord { payload: None, ..records.as_own(&old) }.write(out);
            }
        }
        replaces_any
    }
}

/// Hands a visitor the new records of one chunk.
type VisitNew<'a> = &'a dyn Fn(&mut dyn FnMut(&Record<'_>));

/// Whether the new records that have the key of the one with this number are the base's.
fn is_as_in_base(number: u8, new: VisitNew<'_>, records: &ChunkRecords<'_>) -> bool {
    let (mut numbers, mut key) = (0.., OwnRecord { cell: 0, kind: 0, payload: None });
    new(&mut |record| {
        if numbers.next() == Some(usize::from(number)) {
            key.cell = records.as_own(record).cell;
            key.kind = record.kind;
        }
    });
    let (mut is_same, mut cursor) = (true, 0);
    new(&mut |record| {
        if is_same && records.as_own(record).has_key_of(&key) {
            is_same = records.next_under(&key, &mut cursor) == Some(record.payload);
        }
    });
    is_same && records.next_under(&key, &mut cursor).is_none()
}
