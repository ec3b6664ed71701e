//! A chunk that comes from a stream. It is a draft until all of it has been read, so a fault in the
//! stream changes nothing.

use super::bulk::Bulk;
use super::rewrite::{NewCells, Plan};
use crate::bits::bytes;
use crate::error::{Broken, Invariant};
use crate::grid::{Crop, Pos};
use crate::metadata;
use crate::world::patch::Layout;
use crate::world::read::OwnRecord;
use crate::world::refusal::Refusal;
use crate::world::store::{Draft, Header, Mark, Store, delta};

impl Store<'_> {
    /// Begins a chunk that stores these cells and has no records yet.
    pub(crate) fn load_cells(
        &mut self,
        chunk: Pos,
        cells: &dyn NewCells,
    ) -> Result<Draft, Refusal> {
        self.with_room(|store| {
            let plan = &mut Plan::new(&store.deltas(), chunk);
            plan.replace_cells(&store.deltas(), cells)?;
            store.begin_load(plan)
        })
    }

    /// Begins a chunk of which an edit writes every cell.
    pub(crate) fn load_whole(&mut self, chunk: Pos, edit: &Bulk<'_>) -> Result<Draft, Refusal> {
        self.with_room(|store| {
            let overlay = edit.overlay(&store.deltas(), chunk);
            let plan = &mut Plan::new(&store.deltas(), chunk);
            overlay.as_ref().must()?.plan(&store.deltas(), plan, edit.may_store_same)?;
            store.begin_load(plan)
        })
    }

    /// The old records go.
    fn begin_load(&mut self, plan: &mut Plan<'_>) -> Result<Draft, Refusal> {
        plan.header = Header::new(plan.chunk, plan.header.layout);
        self.write_draft(plan)
    }

    /// Begins a chunk whose box is to be filled as it lies in a save, with any slack that it had then.
    pub(crate) fn load_box(&mut self, chunk: Pos, layout: &Layout) -> Result<Draft, Refusal> {
        let header = &Header::new(chunk, *layout);
        self.with_room(|store| {
            store.admit(store.deltas().find(chunk).map(|old| old.len()), header.delta_len())
        })?;
        Ok(Draft { is_tidy: false, ..self.draft(chunk, header)? })
    }

    /// The room for that box.
    pub(crate) fn loaded_patch(&mut self, draft: &Draft) -> Result<&mut [u8], Broken> {
        Ok(self.split(draft, self.delta_at(draft.at)?.header().patch())?.0)
    }

    /// Notes how many cells that box stores.
    pub(crate) fn count_loaded(&mut self, draft: &Draft, cells: usize) -> Result<(), Broken> {
        delta::set_cell_count(self.bytes_from(draft.at), cells as u16)
    }

    /// Says that the records to come are all of the chunk's, and not only those that differ.
    pub(crate) fn list_all_records(&mut self, draft: &mut Draft) -> Result<(), Refusal> {
        self.grow_records(draft, 0, true).map(drop)
    }

    /// Adds a record, and gives the room for its payload. One with no length has none.
    pub(crate) fn load_record(
        &mut self,
        draft: &mut Draft,
        [cell, kind]: [u16; 2],
        len: Option<u16>,
    ) -> Result<&mut [u8], Refusal> {
        let head = &OwnRecord::head(cell, kind, len);
        let room = self.grow_records(draft, head.len() + usize::from(len.unwrap_or(0)), false)?;
        bytes::put(room, 0, head)?;
        Ok(bytes::tail_mut(room, head.len()))
    }

    /// Gives the room for `added` more bytes of records.
    fn grow_records(
        &mut self,
        draft: &mut Draft,
        added: usize,
        lists_all: bool,
    ) -> Result<&mut [u8], Refusal> {
        let chunk = self.delta_at(draft.at)?.chunk();
        let mut header = self.delta_at(draft.at)?.header();
        let old_len = header.delta_len();
        header.records_len += added;
        header.lists_all |= lists_all;
        if header.records_len > metadata::MAX_BYTES {
            return Err(Refusal::TooManyRecords);
        }
        let new_len = header.delta_len();
        self.tracking(&mut draft.at, |store| {
            store.with_room(|store| store.admit(Some(old_len), new_len))
        })?;
        draft.at = self.resize(draft.at, old_len, new_len)?;
        let bytes = self.bytes_from(draft.at);
        header.write(bytes, chunk)?;
        Ok(bytes.get_mut(new_len - added..new_len).must()?)
    }

    /// Makes the chunk what was loaded. It counts as an edit if it `is_unsaved`.
    pub(crate) fn end_load(&mut self, draft: Draft, is_unsaved: bool) -> Result<(), Refusal> {
        let at = self.publish(&draft)?;
        let chunk = self.delta_at(at)?.chunk();
        let due = if is_unsaved { Mark::Due.flag() } else { 0 };
        self.change_marks(at, due, Mark::Due.flag() | Mark::Written.flag())?;
        if !is_unsaved {
            self.drop_if_needless(at)?;
        }
        self.note_load(chunk)
    }

    /// Drops a chunk as if it had never been loaded.
    pub(crate) fn discard(&mut self, chunk: Pos) -> Result<(), Refusal> {
        let Some(delta) = self.deltas().find(chunk) else { return Ok(()) };
        self.remove(delta.at)?;
        self.note_load(chunk)
    }

    /// What [`Self::commit`] and the history are to an edit. A load leaves the marks for saving to its caller.
    fn note_load(&mut self, chunk: Pos) -> Result<(), Refusal> {
        self.state.history.note_load(&self.state.cells_of(chunk));
        self.state.upkeep.begin_again();
        self.mark_for_remesh(chunk, Crop::whole(self.state.format.edge), 0)
    }

    /// Rewrites a chunk that has just been loaded, if that makes it smaller.
    pub(crate) fn tidy_chunk(&mut self, chunk: Pos) -> Result<(), Refusal> {
        // The marks of the load may have borrowed the reserve, and then give way.
        self.with_room(|store| match store.deltas().find(chunk) {
            Some(delta) => store.tidy(delta.at),
            None => Ok(()),
        })
    }
}
