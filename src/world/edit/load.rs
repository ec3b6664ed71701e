//! A chunk that comes from a stream. It is a draft until all of it has been read, so a fault in the
//! stream changes nothing.

use super::bulk::Bulk;
use super::rewrite::{NewCells, Plan};
use crate::bits::bytes;
use crate::error::{Broken, Invariant};
use crate::grid::{Crop, Pos};
use crate::metadata;
use crate::world::patch::{Form, Layout};
use crate::world::read::OwnRecord;
use crate::world::refusal::Refusal;
use crate::world::store::{Mark, Sizes, Store, delta};

/// A draft that is being loaded. It must end in [`Store::end_load`] or [`Store::abandon`].
pub(crate) struct Loading {
    chunk: Pos,
    at: usize,
    sizes: Sizes,
}

impl Store<'_> {
    /// Begins a chunk that stores these cells and has no records yet.
    pub(crate) fn load_cells(
        &mut self,
        chunk: Pos,
        cells: &dyn NewCells,
    ) -> Result<Loading, Refusal> {
        self.with_room(&|store| {
            let plan = &mut Plan::new(&store.deltas(), chunk);
            plan.replace_cells(&store.deltas(), cells)?;
            store.begin_load(plan)
        })
    }

    /// Begins a chunk of which an edit writes every cell.
    pub(crate) fn load_whole(&mut self, chunk: Pos, edit: &Bulk<'_>) -> Result<Loading, Refusal> {
        self.with_room(&|store| {
            let overlay = edit.overlay(&store.deltas(), chunk);
            let plan = &mut Plan::new(&store.deltas(), chunk);
            edit.plan_cells(&store.deltas(), overlay.as_ref().must()?, plan)?;
            store.begin_load(plan)
        })
    }

    fn begin_load(&mut self, plan: &mut Plan<'_>) -> Result<Loading, Refusal> {
        plan.sizes = Sizes::new(plan.chunk, plan.sizes.layout);
        Ok(Loading { chunk: plan.chunk, at: self.write_draft(plan)?.at, sizes: plan.sizes })
    }

    /// Begins a chunk whose box is to be filled as it lies in a save.
    pub(crate) fn load_box(&mut self, chunk: Pos, layout: &Layout) -> Result<Loading, Refusal> {
        let sizes = Sizes::new(chunk, *layout);
        self.with_room(&|store| store.admit(store.deltas().sizes_of(chunk).1, sizes.len()))?;
        Ok(Loading { chunk, at: self.draft(chunk, &sizes)?, sizes })
    }

    /// The room for that box.
    pub(crate) fn loaded_patch(&mut self, loading: &Loading) -> Result<&mut [u8], Broken> {
        self.bytes_from(loading.at)
            .get_mut(loading.sizes.patch_at()..loading.sizes.patch_end())
            .must()
    }

    /// Notes how many cells that box stores.
    pub(crate) fn count_loaded(
        &mut self,
        loading: &mut Loading,
        cells: usize,
    ) -> Result<(), Broken> {
        loading.sizes.layout.cells = cells as u16;
        delta::set_cell_count(self.bytes_from(loading.at), cells as u16)
    }

    /// Says that the records to come are all of the chunk's, and not only those that differ.
    pub(crate) fn list_all_records(&mut self, loading: &mut Loading) -> Result<(), Refusal> {
        let mut sizes = loading.sizes;
        sizes.lists_all = true;
        self.grow_load(loading, &sizes)
    }

    /// Adds a record, and gives the room for its payload. One with no length has none.
    pub(crate) fn load_record(
        &mut self,
        loading: &mut Loading,
        [cell, kind]: [u16; 2],
        len: Option<u16>,
    ) -> Result<&mut [u8], Refusal> {
        let mut head = heapless::Vec::<u8, { OwnRecord::MAX_HEAD_LEN }>::new();
        let mut fits = true;
        OwnRecord::write_head(cell, kind, len, &mut |piece| {
            fits &= head.extend_from_slice(piece).is_ok()
        });
        fits.must()?;
        let added = head.len() + usize::from(len.unwrap_or(0));
        let mut sizes = loading.sizes;
        sizes.records_len += added;
        if sizes.records_len > metadata::MAX_BYTES {
            return Err(Refusal::TooManyRecords);
        }
        self.grow_load(loading, &sizes)?;
        let record =
            self.bytes_from(loading.at).get_mut(sizes.len() - added..sizes.len()).must()?;
        bytes::put(record, 0, &head)?;
        Ok(record.get_mut(head.len()..).must()?)
    }

    fn grow_load(&mut self, loading: &mut Loading, sizes: &Sizes) -> Result<(), Refusal> {
        let (old_len, new_len) = (loading.sizes.len(), sizes.len());
        self.holding(&mut loading.at, |store| {
            store.with_room(&|store| store.admit(Some(old_len), new_len))
        })?;
        loading.at = self.resize(loading.at, old_len, new_len)?;
        loading.sizes = *sizes;
        Ok(sizes.write(self.bytes_from(loading.at), loading.chunk)?)
    }

    pub(crate) fn abandon(&mut self, loading: Loading) -> Result<(), Refusal> {
        Ok(self.release(loading.at)?)
    }

    /// Makes the chunk what was loaded. It counts as an edit if it `is_unsaved`.
    pub(crate) fn end_load(&mut self, loading: Loading, is_unsaved: bool) -> Result<(), Refusal> {
        let Loading { chunk, at, sizes } = loading;
        self.publish(at, chunk)?;
        self.state.history.note_load(&self.state.cells_of(chunk));
        self.state.upkeep.begin_again();
        if sizes.layout.form == Form::Box {
            // It lies as it was saved, with any slack that it had then.
            self.change_marks(at, Mark::Loose.flag(), 0)?;
        }
        let cells = Crop::whole(self.state.format.edge);
        if is_unsaved {
            return self.commit(at, chunk, cells, 0);
        }
        self.change_marks(at, 0, Mark::Written.flag())?;
        self.unmark(at, Mark::Due)?;
        self.mark_for_remesh(chunk, cells, 0)
    }

    /// Rewrites a chunk that has just been loaded, if that makes it smaller.
    pub(crate) fn tidy_chunk(&mut self, chunk: Pos) -> Result<(), Refusal> {
        // The marks of the load may have borrowed the reserve, and then give way.
        self.with_room(&|store| match store.deltas().find(chunk).map(|delta| delta.at) {
            Some(at) => store.tidy(at),
            None => Ok(()),
        })
    }

    /// Drops a chunk as if it had never been loaded.
    pub(crate) fn discard(&mut self, chunk: Pos) -> Result<(), Refusal> {
        let Some(at) = self.deltas().find(chunk).map(|delta| delta.at) else { return Ok(()) };
        self.remove(at)?;
        self.state.history.note_load(&self.state.cells_of(chunk));
        self.mark_for_remesh(chunk, Crop::whole(self.state.format.edge), 0)
    }
}
