//! A world's records, by position and kind.

use crate::buffer::Buffer;
use crate::error::{Argument, Error};
use crate::grid::{Pos, Region};
use crate::metadata::Record;
use crate::world::edit::{ClearRecords, RecordEdit};
use crate::world::read::RecordCursor;
use crate::world::{Base, World};

/// Records. They share the buffer with the cells, and changing one asks for no remeshing.
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// All records, chunk by chunk. Filter by [`Record::kind`] to find those of one type.
    pub fn records(&self) -> impl Iterator<Item = Record<'_>> + Clone {
        self.records_in(self.bounds())
    }

    /// The records in a box, chunk by chunk.
    pub fn records_in(&self, region: Region) -> impl Iterator<Item = Record<'_>> + Clone {
        let window = self.state.window();
        let places = window.places(window.chunks_touching(region));
        places
            .flat_map(move |place| {
                let mut cursor = RecordCursor::START;
                core::iter::from_fn(move || self.reader().next_record(&place, &mut cursor))
            })
            .filter(move |record| region.contains(record.pos))
    }

    /// The payload of the record with this key. If a file repeated the key, it is the first.
    pub fn record(&self, pos: Pos, kind: u16) -> Option<&[u8]> {
        self.reader().record(&pos, kind)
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
        self.engine().edit_records(&RecordEdit {
            cell: Region::at(pos),
            kind: Some(kind),
            payload: Some(payload),
        })
    }

    /// Removes the record with this key, and says whether there was one.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`], or [`Error::Full`] if it is one of the base's and the world has no
    /// room to note that.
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

    /// Removes all records in a box, as after its cells were cut out. It is a bulk edit.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the box leaves the window, or [`Error::Full`].
    pub fn clear_records(&mut self, region: Region) -> Result<(), Error> {
        self.apply(&region, [false; 3], &ClearRecords(region))
    }

    fn remove_matching(&mut self, pos: Pos, kind: Option<u16>) -> Result<usize, Error> {
        let edit = &RecordEdit { cell: Region::at(pos), kind, payload: None };
        let count = self.reader().count_dropped(&pos, edit).ok_or(Error::OutOfBounds)?;
        if count != 0 {
            self.engine().edit_records(edit)?;
        }
        Ok(count)
    }
}
