//! A world's records, by position and kind.

use super::edit::Edit;
use super::{Base, World};
use crate::buffer::Buffer;
use crate::error::{Argument, Error};
use crate::grid::{Pos, Region};
use crate::metadata::{self, Record};

/// Records. They share the buffer with the cells, and changing one asks for no remeshing.
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// All records, chunk by chunk. Filter by [`Record::kind`] to find those of one type.
    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        self.records_in(self.bounds())
    }

    /// The records in a box, chunk by chunk.
    pub fn records_in(&self, region: Region) -> impl Iterator<Item = Record<'_>> {
        let window = &self.state.window;
        let places = window.places(window.chunks_touching(region));
        places
            .flat_map(move |place| {
                let mut cursor = 0;
                core::iter::from_fn(move || self.reader().next_record(&place, &mut cursor))
            })
            .filter(move |record| region.contains(record.pos))
    }

    /// The payload of the record with this key. If a file repeated the key, it is the first.
    #[inline(never)]
    pub fn record(&self, pos: Pos, kind: u16) -> Option<&[u8]> {
        metadata::payload_of(
            self.reader().records(&self.state.window.place_of_cell(pos)?),
            pos,
            kind,
        )
    }

    /// Adds a record, or replaces its payload.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`], [`Error::Full`], or [`Error::Invalid`] above 65,535 bytes.
    pub fn set_record(&mut self, pos: Pos, kind: u16, payload: &[u8]) -> Result<(), Error> {
        u16::try_from(payload.len()).map_err(|_| Argument::Payload)?;
        if self.record(pos, kind) == Some(payload) {
            return Ok(());
        }
        self.editor().apply(&pos, &Edit::SetRecord(Record { pos, kind, payload }))
    }

    /// Removes the record with this key, and says whether there was one.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`], or [`Error::Full`] if the base's chunk has to be copied.
    pub fn remove_record(&mut self, pos: Pos, kind: u16) -> Result<bool, Error> {
        Ok(self.remove_matching(pos, Some(kind))? != 0)
    }

    /// Removes all of a cell's records, and says how many there were.
    ///
    /// # Errors
    /// As [`Self::remove_record`].
    pub fn remove_records(&mut self, pos: Pos) -> Result<usize, Error> {
        self.remove_matching(pos, None)
    }

    #[inline(never)]
    fn count_records(&self, pos: Pos, matches: &dyn Fn(&Record<'_>) -> bool) -> Option<usize> {
        Some(self.reader().records(&self.state.window.place_of_cell(pos)?).filter(matches).count())
    }

    fn remove_matching(&mut self, pos: Pos, kind: Option<u16>) -> Result<usize, Error> {
        let matches =
            |record: &Record<'_>| record.pos == pos && kind.is_none_or(|kind| kind == record.kind);
        let count = self.count_records(pos, &matches).ok_or(Error::OutOfBounds)?;
        if count != 0 {
            self.editor().apply(&pos, &Edit::RemoveRecords(pos, kind))?;
        }
        Ok(count)
    }
}
