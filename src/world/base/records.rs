//! One chunk's records in the base: walking them, and comparing others with them.

use super::Ground;
use crate::grid::Place;
use crate::metadata::Record;

/// A cursor over the base's records of a chunk. It leaves out those that break the limits.
pub(crate) struct BaseRecords<'a, 'p> {
    base: &'a dyn Ground,
    place: &'p Place,
    pub(crate) cursor: usize,
}

impl<'a> Iterator for BaseRecords<'a, '_> {
    type Item = Record<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Record<'a>> {
        next(self.base, self.place, &mut self.cursor)
    }
}

/// The base's next record in a chunk. `cursor` starts at 0.
#[inline(always)]
fn next<'a>(base: &'a dyn Ground, place: &Place, cursor: &mut usize) -> Option<Record<'a>> {
    loop {
        let record = base.next_record(&place.chunk, cursor);
        if record.as_ref().is_none_or(|record| {
            place.cells.contains(record.pos) && record.payload.len() <= u16::MAX.into()
        }) {
            return record;
        }
    }
}

impl<'a, 'p> BaseRecords<'a, 'p> {
    pub(crate) const fn new(base: &'a dyn Ground, place: &'p Place) -> Self {
        Self { base, place, cursor: 0 }
    }
}

/// Tells whether every key has the payloads that it has in the base. The order of different keys
/// does not count, so that removing a record and putting it back is no change; but a record that has
/// moved by 32 places or more is taken as changed.
pub(in crate::world) struct Matcher<'a> {
    /// The base's records, from the first that has no partner yet.
    unmatched: BaseRecords<'a, 'a>,
    /// A bit for each of those that has one.
    matched: u32,
    same: bool,
}

impl<'a> Matcher<'a> {
    pub(in crate::world) const fn new(base: &'a dyn Ground, place: &'a Place) -> Self {
        Self { unmatched: BaseRecords::new(base, place), matched: 0, same: true }
    }

    #[inline(never)]
    pub(in crate::world) fn all_matched(&mut self) -> bool {
        self.same && self.unmatched.next().is_none()
    }

    #[inline(never)]
    pub(in crate::world) fn take(&mut self, record: &Record<'_>) {
        let (mut first, mut bit) =
            (self.unmatched.cursor, u32::from(core::mem::take(&mut self.same)));
        while bit != 0
            && let Some(other) = &self.unmatched.next()
        {
            if !self.same
                && self.matched & bit == 0
                && other.pos == record.pos
                && other.kind == record.kind
            {
                if other.payload != record.payload {
                    return;
                }
                (self.same, self.matched) = (true, self.matched | bit);
            }
            if bit == 1 && self.matched & 1 == 1 {
                (first, self.matched) = (self.unmatched.cursor, self.matched >> 1);
            } else if self.same {
                break;
            } else {
                bit <<= 1;
            }
        }
        self.unmatched.cursor = first;
    }
}
