//! Putting the chunk that lies in scratch space into the world.

use super::base_records::BaseRecords;
use super::directory::Home;
use super::editor::Editor;
use super::reader::{AsItIs, Reader};
use super::recipe::Recipe;
use super::slot::{Slack, slot_len};
use super::workbench::Workbench;
use crate::bits::bytes;
use crate::cells::Target;
use crate::error::Full;
use crate::grid::{Place, Pos};
use crate::metadata::Record;
use crate::palette::Survey;
use crate::voxel::Voxel;

impl<V: Voxel> Editor<'_, V> {
    /// Replaces a chunk with the bench's cells, and the base's records or none.
    #[inline(always)]
    pub(crate) fn put_cells(
        &mut self,
        place: &Place,
        bench: &Workbench<'_, V>,
        keeps_base_records: bool,
    ) -> Result<(), Full> {
        self.put(place, &OnBench { bench, keeps_base_records })
    }

    /// Replaces a chunk with the bench's cells, in a slot that records can be appended to.
    #[inline(always)]
    pub(crate) fn open_chunk(
        &mut self,
        place: &Place,
        bench: &Workbench<'_, V>,
    ) -> Result<(), Full> {
        self.with_room(|editor| {
            editor.build(place, &OnBench { bench, keeps_base_records: false }, Some(Slack::None))
        })
    }

    /// Makes sure that [`Self::open_chunk`] and this many bytes of records will fit.
    #[inline(never)]
    pub(crate) fn reserve_chunk(
        &mut self,
        place: &Place,
        bench: &Workbench<'_, V>,
        records_len: usize,
    ) -> Result<(), Full> {
        let len = self.slot_len_for(place, bench, records_len);
        self.with_room(|editor| {
            editor.reserve(len.saturating_sub(editor.reader().stored_len(place.index)))
        })
    }

    #[inline(never)]
    fn slot_len_for(&self, place: &Place, bench: &Workbench<'_, V>, records_len: usize) -> usize {
        let mut survey = Survey::new();
        self.job(place, &OnBench { bench, keeps_base_records: false }).survey(&mut survey);
        slot_len::<V>(survey.layout, records_len)
    }

    /// Ends [`Self::open_chunk`]: with its records, the chunk may have turned out to need no slot.
    #[inline(never)]
    pub(crate) fn close_chunk(&mut self, place: &Place) {
        if !self.revert_if_base(place, &AsItIs)
            && self
                .slot(place.index)
                .is_some_and(|slot| slot.layout.count == 0 && slot.records_len == 0)
        {
            self.replace(place.index, Home::Air);
        }
    }

    /// Copies a chunk of the base to RAM. Other copies are not evicted for it.
    pub(super) fn cache(
        &mut self,
        place: &Place,
        bench: &mut Workbench<'_, V>,
    ) -> Result<(), Full> {
        if self.home(place.index) != Home::Base {
            return Ok(());
        }
        // A costly generator gets the whole chunk in one call.
        self.base.read_all(&mut Target::exact(place.cells, bench.cells));
        let recipe = OnBench { bench, keeps_base_records: true };
        self.build(place, &recipe, Some(Slack::Cached)).or_else(|_| {
            self.reclaim(false);
            self.build(place, &recipe, Some(Slack::Cached))
        })
    }
}

struct OnBench<'a, V> {
    bench: &'a Workbench<'a, V>,
    keeps_base_records: bool,
}

impl<V: Voxel> Recipe<V> for OnBench<'_, V> {
    fn read_row(&self, _: &Reader<'_, V>, _: &Place, start: &Pos, row: &mut [V]) {
        bytes::copy(
            row,
            0,
            bytes::part(self.bench.cells, self.bench.edge.index(*start).unwrap_or(0), row.len()),
        );
    }

    fn visit_records(
        &self,
        world: &Reader<'_, V>,
        place: &Place,
        visit: &mut dyn FnMut(&Record<'_>),
    ) {
        if self.keeps_base_records {
            BaseRecords::new(world.base, place).visit(visit);
        }
    }

    fn reads_world(&self) -> bool {
        false
    }
}
