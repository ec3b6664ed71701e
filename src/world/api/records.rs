//! A world's records, by position and kind.

use crate::buffer::Buffer;
use crate::error::{Argument, Error, Invariant};
use crate::grid::{Crop, Edge, Pos, Region};
use crate::metadata::Record;
use crate::stored::Stored;
use crate::world::edit::{Fill, RecordEdit, Visit};
use crate::world::{Base, Bulk, CellSource, ChunkRecords, World};

/// Records. They share the buffer with the cells, and changing one asks for no remeshing.
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// All records, chunk by chunk. Filter by [`Record::kind`] to find those of one type.
    ///
    /// It asks for those of every chunk in the window. In a wide one, use [`Self::records_in`].
    pub fn records(&self) -> impl Iterator<Item = Record<'_>> + Clone {
        self.records_in(self.bounds())
    }

    /// The records in a box, chunk by chunk.
    pub fn records_in(&self, region: Region) -> impl Iterator<Item = Record<'_>> + Clone {
        let searched = if self.base().is_nothing() { self.state.changed } else { Region::ALL };
        let cells = region.intersection(self.bounds()).intersection(searched);
        let chunks = Edge::of::<EDGE>().chunks_covering(&cells).positions();
        chunks
            .flat_map(|chunk| self.records_of(chunk).iter())
            .filter(move |record| region.contains(record.pos))
    }

    /// The payload of the record with this key. If a file repeated the key, it is the first.
    pub fn record(&self, pos: Pos, kind: u16) -> Option<&[u8]> {
        let records = self.records_of(self.chunk_of(pos).ok()?);
        records.payloads(pos, kind).next()
    }

    /// The payload of the record with this key, to be changed in its place. It counts as an edit.
    ///
    /// ```
    /// use pocketvox::{Block, Region, World};
    ///
    /// const CHEST: u16 = 1;
    /// let mut buffer = [0; 256];
    /// let mut world = World::<_, _, 16>::over_air(&mut buffer, Region::at([0; 3]))?;
    /// world.set_with_records([1, 2, 3], Block::of::<54>(), [(CHEST, &[0; 27][..])])?;
    /// if let Some(items) = world.record_mut([1, 2, 3], CHEST)? {
    ///     items[4] = 64;
    /// }
    /// assert_eq!(world.record([1, 2, 3], CHEST).map(|items| items[4]), Some(64));
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::OutOfBounds`], or [`Error::Full`] if it is one of the base's and there is no room for a copy.
    pub fn record_mut(&mut self, pos: Pos, kind: u16) -> Result<Option<&mut [u8]>, Error> {
        let chunk = self.chunk_of(pos)?;
        self.state.journal.check_whole(chunk)?;
        if self.records_of(chunk).own_payload(pos, kind).is_none() {
            if self.record(pos, kind).is_none() {
                return Ok(None);
            }
            self.edit_cell(pos, None, Some(kind), true, &|old, visit| {
                old.payloads(pos, kind).for_each(|payload| visit(&Record { pos, kind, payload }));
            })?;
        }
        let payload = self.records_of(chunk).own_payload(pos, kind).must()?;
        let delta = self.deltas().find(chunk).must()?;
        let at = delta.at;
        let list_at = at + delta.header().records().start;
        let mut store = self.store();
        store.state.history.count();
        store.commit(at, chunk, Crop::EMPTY, 0)?;
        Ok(Some(store.into_bytes().get_mut(list_at + payload.start..list_at + payload.end).must()?))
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
        self.edit_cell(pos, None, Some(kind), false, &|old, visit| {
            visit(&Record { pos, kind, payload });
            // A file may have repeated the key.
            old.payloads(pos, kind)
                .skip(1)
                .for_each(|payload| visit(&Record { pos, kind, payload }));
        })
    }

    /// Writes a cell and replaces all its records with these kinds and payloads, all or nothing. Dig and
    /// build with it wherever cells have records, so that a new block does not inherit an old chest.
    ///
    /// ```
    /// use pocketvox::{Block, Region, World};
    ///
    /// let mut buffer = [0; 256];
    /// let mut world = World::<_, _, 16>::over_air(&mut buffer, Region::at([0; 3]))?;
    /// world.set_with_records([1, 2, 3], Block::of::<54>(), [(1, &b"gold"[..])])?;
    /// world.set_with_records([1, 2, 3], Block::AIR, [])?;
    /// assert_eq!(world.records().count(), 0);
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Self::set_record`].
    pub fn set_with_records<'r>(
        &mut self,
        pos: Pos,
        value: A::Voxel,
        records: impl IntoIterator<Item = (u16, &'r [u8]), IntoIter: Clone>,
    ) -> Result<(), Error> {
        let chunk = self.chunk_of(pos)?;
        let records = records.into_iter().map(|(kind, payload)| Record { pos, kind, payload });
        if records.clone().any(|record| record.payload.len() > u16::MAX.into()) {
            return Err(Argument::Payload.into());
        }
        if self.records_of(chunk).are_on_cell(pos, &mut records.clone()) {
            return self.set(pos, value);
        }
        let fill = &Fill(value.to_stored());
        let cell = (self.get(pos) != Some(value)).then_some(fill as _);
        self.edit_cell(pos, cell, None, false, &|_, visit| {
            records.clone().for_each(|new| visit(&new))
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
        let (mut store, base) = self.store_and_base();
        let records = &RecordEdit {
            base,
            replaces: &|pos, _| region.contains(pos),
            brings: &|_, _, _| {},
            stores_same: false,
        };
        store.apply(&Bulk { records: Some(records), ..Bulk::new(base, &region) })
    }

    fn remove_matching(&mut self, pos: Pos, kind: Option<u16>) -> Result<usize, Error> {
        let matches =
            |record: &Record<'_>| record.pos == pos && kind.is_none_or(|kind| kind == record.kind);
        let count = self.records_of(self.chunk_of(pos)?).iter().filter(matches).count();
        if count != 0 {
            self.edit_cell(pos, None, kind, false, &|_, _| {})?;
        }
        Ok(count)
    }

    /// Replaces a cell's records of one kind or of all, and perhaps its value.
    fn edit_cell(
        &mut self,
        pos: Pos,
        cells: Option<&dyn CellSource>,
        kind: Option<u16>,
        stores_same: bool,
        new: &dyn Fn(&ChunkRecords<'_>, Visit<'_>),
    ) -> Result<(), Error> {
        let (mut store, base) = self.store_and_base();
        let replaces = &|at, own| at == pos && kind.is_none_or(|kind| kind == own);
        let records =
            &RecordEdit { base, replaces, brings: &|_, old, visit| new(old, visit), stores_same };
        store.apply(&Bulk { cells, records: Some(records), ..Bulk::new(base, &Region::at(pos)) })
    }

    fn chunk_of(&self, pos: Pos) -> Result<Pos, Error> {
        Ok(self.state.window.locate(Edge::of::<EDGE>(), pos).ok_or(Error::OutOfBounds)?.0)
    }

    pub(crate) fn records_of(&self, chunk: Pos) -> ChunkRecords<'_> {
        ChunkRecords::of(&self.deltas(), self.any_base(), chunk)
    }
}
