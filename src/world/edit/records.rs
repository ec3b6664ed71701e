//! What an edit makes of the records that a delta holds. A record's *key* is its position and its kind.

use super::rewrite::NewRecords;
use crate::bits::ByteSet;
use crate::grid::Pos;
use crate::metadata::Record;
use crate::world::base::AnyBase;
use crate::world::read::{ChunkRecords, OwnRecord};
use crate::world::store::Deltas;

/// An edit that brings more records than this to one chunk does not compare them with the base's,
/// which would take the product of their numbers.
const MOST_COMPARED: usize = 256;

/// Is handed records, one after another.
pub(crate) type Visit<'a> = &'a mut dyn FnMut(&Record<'_>);

/// Hands out the new records of one chunk.
type New<'a> = &'a dyn Fn(Visit<'_>);

/// An edit of records. Of what it brings, only the keys that differ from the base's are stored.
pub(crate) struct RecordEdit<'a> {
    pub(crate) base: &'a dyn AnyBase,
    /// Whether the records under a key go. It is true of the key of each that comes.
    pub(crate) replaces: &'a dyn Fn(Pos, u16) -> bool,
    /// Hands out the records that come to a chunk, given those that it has.
    pub(crate) brings: &'a dyn Fn(&Deltas<'_>, &ChunkRecords<'_>, Visit<'_>),
    /// Whether records that equal the base's are stored too.
    pub(crate) stores_same: bool,
}

impl NewRecords for RecordEdit<'_> {
    fn write(&self, world: &Deltas<'_>, chunk: Pos, out: &mut dyn FnMut(&[u8])) {
        let records = &ChunkRecords::of(world, self.base, chunk);
        let stays = |own: &OwnRecord<'_>| !(self.replaces)(records.position(own), own.kind);
        let mut own = records.own();
        // The new records take the place of the first that goes.
        own.by_ref().take_while(stays).for_each(|own| own.write(out));
        self.write_new(records, &|visit| (self.brings)(world, records, visit), out);
        own.filter(stays).for_each(|own| own.write(out));
    }
}

impl RecordEdit<'_> {
    /// Notes each of the base's records that goes and leaves its key empty, and then writes the new ones.
    fn write_new(&self, records: &ChunkRecords<'_>, new: New<'_>, out: &mut dyn FnMut(&[u8])) {
        let mut count = 0;
        new(&mut |_| count += 1);
        // The numbers of the new records that need not be stored.
        let mut same = ByteSet::EMPTY;
        let mut cursor = 0;
        while !records.lists_all()
            && let Some(old) = &records.next_in_base(&mut cursor)
        {
            if !(self.replaces)(old.pos, old.kind) {
                continue;
            }
            let has_key = |record: &Record<'_>| record.pos == old.pos && record.kind == old.kind;
            let mut is_gone = true;
            if count <= MOST_COMPARED {
                new(&mut |record| is_gone &= !has_key(record));
            }
            if is_gone {
                OwnRecord { payload: None, ..records.as_own(old) }.write(out);
            } else if !self.stores_same && is_as_in_base(old, new, records) {
                let mut numbers = 0..=u8::MAX;
                new(&mut |record| {
                    if let Some(number) = numbers.next().filter(|_| has_key(record)) {
                        same.insert(number);
                    }
                });
            }
        }
        let mut numbers = 0..=u8::MAX;
        new(&mut |record| {
            if !numbers.next().is_some_and(|number| same.contains(number)) {
                records.as_own(record).write(out);
            }
        });
    }
}

/// Whether the new records under the key of `old` are the base's. The base is asked between visits and not
/// from inside one, which would take too much stack.
fn is_as_in_base(old: &Record<'_>, new: New<'_>, records: &ChunkRecords<'_>) -> bool {
    let mut cursor = 0;
    let mut nth = 0;
    loop {
        let in_base = records.next_under(old.pos, old.kind, &mut cursor);
        let mut is_same = in_base.is_none();
        let mut numbers = 0usize..;
        new(&mut |record| {
            if record.pos == old.pos && record.kind == old.kind && numbers.next() == Some(nth) {
                is_same = in_base == Some(record.payload);
            }
        });
        if !is_same || in_base.is_none() {
            return is_same;
        }
        nth += 1;
    }
}
