//! A level's records, kept apart from the cells so that equal chunks can share a blob.
//!
//! ```text
//! | chunk count u32 | chunk index u32, end u32 | … | records, chunk by chunk |
//! ```

use super::sections::Section;
use crate::bits::bytes::{tail, u32_at};
use crate::error::{Field, FormatError};
use crate::grid::Window;
use crate::metadata::{self, Records};

#[derive(Clone, Copy)]
pub(super) struct RecordTable<'a> {
    /// In rising order of chunk index.
    rows: &'a [[u8; 8]],
    lists: &'a [u8],
}

impl<'a> RecordTable<'a> {
    pub(super) const EMPTY: Self = Self { rows: &[], lists: &[] };

    /// Finds the table's parts in constant time, unless it is cut short.
    pub(super) fn parse(section: &'a [u8]) -> Option<Self> {
        let rows: &[[u8; 8]] =
            section.get(4..)?.as_chunks().0.get(..u32_at(section, 0) as usize)?;
        Some(Self { rows, lists: tail(section, 4 + size_of_val(rows)) })
    }

    fn list(&self, number: usize) -> &'a [u8] {
        let end = |number: usize| self.rows.get(number).map_or(0, |row| u32_at(row, 4) as usize);
        self.lists.get(end(number.wrapping_sub(1))..end(number)).unwrap_or_default()
    }

    pub(super) fn of_chunk(&self, index: usize) -> &'a [u8] {
        self.rows
            .binary_search_by_key(&index, |row| u32_at(row, 0) as usize)
            .map_or(&[], |number| self.list(number))
    }

    /// The records of one of the chunks that have any.
    pub(super) fn nth(&self, number: usize, window: &Window) -> Option<Records<'a>> {
        let origin = window.origin_at(u32_at(self.rows.get(number)?, 0) as usize);
        Some(Records::new(self.list(number), window.edge, origin.unwrap_or_default()))
    }
}

pub(super) fn check(section: &Section<'_>, window: &Window) -> Result<(), FormatError> {
    let RecordTable { rows, lists } =
        RecordTable::parse(section.bytes).ok_or_else(|| section.wrong_size())?;
    let lists_at = section.at + 4 + size_of_val(rows);
    let mut least_index = 0;
    let mut start = 0;
    for (number, row) in rows.iter().enumerate() {
        let (index, end) = (u32_at(row, 0) as usize, u32_at(row, 4) as usize);
        if !(least_index..window.len()).contains(&index) {
            return Err(section.error(Field::Directory, index, 4 + 8 * number));
        }
        let list = lists
            .get(start..end)
            .ok_or_else(|| section.error(Field::Directory, end, 8 + 8 * number))?;
        metadata::validate(list, window.edge, lists_at + start)?;
        least_index = index + 1;
        start = end;
    }
    if start == lists.len() { Ok(()) } else { Err(section.wrong_size()) }
}
