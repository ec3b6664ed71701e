//! One chunk's records in the base: walking them, finding one, and comparing others with them.

use super::base::Ground;
use crate::grid::{Place, Pos};
use crate::metadata::Record;

/// A cursor over the base's records of a chunk. It leaves out those that break the limits.
pub(crate) struct BaseRecords<'a, 'p, V> {
    base: &'a dyn Ground<V>,
    place: &'p Place,
    cursor: usize,
}

impl<'a, V> Iterator for BaseRecords<'a, '_, V> {
    type Item = Record<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Record<'a>> {
        next(self.base, self.place, &mut self.cursor)
    }
}

/// The base's next record in a chunk. `cursor` starts at 0.
#[inline(never)]
pub(super) fn next<'a, V>(
    base: &'a dyn Ground<V>,
    place: &Place,
    cursor: &mut usize,
) -> Option<Record<'a>> {
    loop {
        let record = base.next_record(&place.chunk, cursor);
        if record.as_ref().is_none_or(|record| {
            place.cells.contains(record.pos) && record.payload.len() <= u16::MAX.into()
        }) {
            return record;
        }
    }
}

impl<'a, 'p, V> BaseRecords<'a, 'p, V> {
    pub(crate) const fn new(base: &'a dyn Ground<V>, place: &'p Place) -> Self {
        Self { base, place, cursor: 0 }
    }

    #[inline(never)]
    pub(crate) fn payload(&mut self, pos: &Pos, kind: u16) -> Option<&'a [u8]> {
        loop {
            let record = self.next()?;
            if record.pos == *pos && record.kind == kind {
                return Some(record.payload);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn visit(mut self, visit: &mut dyn FnMut(&Record<'_>)) {
        while let Some(record) = &self.next() {
            visit(record);
        }
    }
}

/// Tells whether every key has the payloads that it has in the base. The order of different keys
/// does not count, so that removing a record and putting it back is no change; but a record that has
/// moved by 32 places or more is taken as changed.
pub(super) struct Matcher<'a, V> {
    /// The base's records, from the first that has no partner yet.
    unmatched: BaseRecords<'a, 'a, V>,
    /// A bit for each of those that has one.
    matched: u32,
    same: bool,
}

impl<'a, V> Matcher<'a, V> {
    pub(super) const fn new(base: &'a dyn Ground<V>, place: &'a Place) -> Self {
        Self { unmatched: BaseRecords::new(base, place), matched: 0, same: true }
    }

    #[inline(never)]
    pub(super) fn all_matched(&mut self) -> bool {
        self.same && self.unmatched.next().is_none()
    }

    #[inline(never)]
    pub(super) fn take(&mut self, record: &Record<'_>) {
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
