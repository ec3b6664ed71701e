//! What an edit makes of the records that a slot holds.

use super::rewrite::NewRecords;
use crate::grid::{Pos, Region};
use crate::metadata::Record;
use crate::world::base::AnyBase;
use crate::world::read::{ChunkRecords, OwnRecord};
use crate::world::store::Slots;

/// An edit that brings more records than this to one chunk does not compare them with the base's,
/// which would take the product of their numbers.
const MOST_COMPARED: usize = 256;

/// An edit of records. Their *key* is their position and their kind.
pub(in crate::world) trait RecordEdit {
    /// Whether the records under a key go. It is true of the key of each that comes.
    fn replaces(&self, pos: Pos, kind: u16) -> bool;

    /// Hands `visit` the records that come to these cells.
    fn visit_new(&self, world: &Slots<'_>, cells: &Region, visit: &mut dyn FnMut(Record<'_>));
}

/// Clearing a box.
impl RecordEdit for Region {
    fn replaces(&self, pos: Pos, _: u16) -> bool {
        self.contains(pos)
    }

    fn visit_new(&self, _: &Slots<'_>, _: &Region, _: &mut dyn FnMut(Record<'_>)) {}
}

/// Replaces the records of one cell: those of one kind, or all.
pub(in crate::world) struct OnCell<R> {
    pub(in crate::world) pos: Pos,
    pub(in crate::world) kind: Option<u16>,
    pub(in crate::world) new: R,
}

impl<R: Fn(&Slots<'_>, &mut dyn FnMut(u16, &[u8]))> RecordEdit for OnCell<R> {
    fn replaces(&self, pos: Pos, kind: u16) -> bool {
        pos == self.pos && self.kind.is_none_or(|own| own == kind)
    }

    fn visit_new(&self, world: &Slots<'_>, _: &Region, visit: &mut dyn FnMut(Record<'_>)) {
        (self.new)(world, &mut |kind, payload| visit(Record { pos: self.pos, kind, payload }));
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
    fn write(&self, world: &Slots<'_>, chunk: Pos, out: &mut dyn FnMut(&[u8])) {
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
    fn write_new(&self, world: &Slots<'_>, records: &ChunkRecords<'_>, out: &mut dyn FnMut(&[u8])) {
        let visit_new = &|visit: &mut dyn FnMut(Record<'_>)| {
            self.edit.visit_new(world, &records.cells(), visit)
        };
        let mut count = 0;
        visit_new(&mut |_| count += 1);
        let mut compares = false;
        for old in records
            .in_base()
            .filter(|old| !records.lists_all() && self.edit.replaces(old.pos, old.kind))
        {
            compares = !self.claims && count <= MOST_COMPARED;
            let mut is_gone = true;
            if count <= MOST_COMPARED {
                visit_new(&mut |new| is_gone &= !has_key_of(&new, &old));
            }
            if is_gone {
                OwnRecord { payload: None, ..records.as_own(&old) }.write(out);
            }
        }
        visit_new(&mut |new| {
            if !compares || !is_as_in_base(&new, visit_new, records) {
                records.as_own(&new).write(out);
            }
        });
    }
}

fn has_key_of(this: &Record<'_>, that: &Record<'_>) -> bool {
    this.pos == that.pos && this.kind == that.kind
}

/// Whether the new records under one key are the base's.
fn is_as_in_base(
    key: &Record<'_>,
    visit_new: &dyn Fn(&mut dyn FnMut(Record<'_>)),
    records: &ChunkRecords<'_>,
) -> bool {
    let mut in_base = records.in_base().filter(|old| has_key_of(old, key));
    let mut is_same = true;
    visit_new(&mut |new| is_same &= !has_key_of(&new, key) || in_base.next() == Some(new));
    is_same && in_base.next().is_none()
}
