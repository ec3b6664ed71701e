//! Building a chunk anew from a description of its contents: measure, then write.

use core::ops::ControlFlow;

use super::directory::Home;
use super::editor::Editor;
use super::reader::Reader;
use super::slot::{HEADER_LEN, Slack, Slot, slot_len};
use super::window::Place;
use crate::bits::bytes;
use crate::error::Full;
use crate::grid::{self, Pos, Region};
use crate::metadata::{self, Head, Record};
use crate::palette::Survey;
use crate::voxel::Voxel;

/// What a chunk is to hold, in world coordinates. It is asked several times.
pub(crate) trait Recipe<V> {
    /// A box in the chunk outside which all is air.
    fn extent(&self, _world: &Reader<'_, V>, place: &Place) -> Region {
        place.cells
    }

    fn read_row(&self, world: &Reader<'_, V>, place: &Place, start: Pos, row: &mut [V]);

    /// Every record must lie in the chunk and have a payload that fits.
    fn visit_records(
        &self,
        world: &Reader<'_, V>,
        place: &Place,
        visit: &mut dyn FnMut(Record<'_>),
    );

    /// Whether it reads the world's own chunks. If not, the old slot can go before the new comes.
    fn reads_world(&self) -> bool;
}

/// The least that a chunk's contents need.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    /// Where it belongs if it needs no slot.
    pub(super) home: Option<Home>,
    pub(super) records_len: usize,
    pub(super) slot_len: usize,
}

impl Plan {
    pub(super) const fn len(&self) -> usize {
        if self.home.is_some() { 0 } else { self.slot_len }
    }
}

impl<V: Voxel> Reader<'_, V> {
    /// With `forced` the plan is for a slot, whether or not the contents need one.
    pub(super) fn plan(
        &self,
        place: &Place,
        recipe: &dyn Recipe<V>,
        survey: &mut Survey<V>,
        forced: bool,
    ) -> Plan {
        let rows = |local, row: &mut [V]| {
            recipe.read_row(self, place, grid::add(local, place.cells.min), row)
        };
        survey.measure(place.local(recipe.extent(self, place)), &rows);
        let mut records_len = 0usize;
        recipe.visit_records(self, place, &mut |record| {
            records_len = records_len.saturating_add(record.stored_len())
        });
        let all_air = survey.layout.count == 0;
        let home = if forced {
            None
        } else if self.gives_base(place, recipe, all_air) {
            Some(Home::Base)
        } else {
            (all_air && records_len == 0).then_some(Home::Air)
        };
        Plan { home, records_len, slot_len: slot_len::<V>(survey.layout, records_len) }
    }

    /// [`Self::plan`] for a caller that will not write.
    #[inline(never)]
    pub(super) fn measure(&self, place: &Place, recipe: &dyn Recipe<V>) -> Plan {
        self.plan(place, recipe, &mut Survey::new(), false)
    }

    fn gives_base(&self, place: &Place, recipe: &dyn Recipe<V>, all_air: bool) -> bool {
        let rows = |start, row: &mut [V]| recipe.read_row(self, place, start, row);
        let same_cells = if self.base.is_air(place.cells) {
            all_air
        } else {
            self.compare_cells(place.cells, &rows, &mut |_, _| ControlFlow::Break(())).is_continue()
        };
        same_cells
            && self.same_records_as_base(place, &|visit| recipe.visit_records(self, place, visit))
    }
}

impl<V: Voxel> Editor<'_, V> {
    /// Gives a chunk the recipe's contents in their smallest form. With `forced` it gets a slot
    /// even if it needs none.
    #[inline(never)]
    pub(super) fn rebuild(
        &mut self,
        place: &Place,
        recipe: &dyn Recipe<V>,
        forced: Option<Slack>,
    ) -> Result<(), Full> {
        let mut survey = Survey::new();
        let plan = self.reader().plan(place, recipe, &mut survey, forced.is_some());
        if let Some(home) = plan.home {
            self.replace(place.index, home);
            return Ok(());
        }
        let reusable = if recipe.reads_world() { 0 } else { self.reader().stored_len(place.index) };
        self.reserve(plan.slot_len.saturating_sub(reusable))?;
        if reusable != 0 {
            self.replace(place.index, Home::Air);
        }
        let at = self.allocate(plan.slot_len);
        let slack = forced.unwrap_or(Slack::None);
        let slot = Slot {
            at,
            owner: place.index,
            records_len: plan.records_len,
            layout: survey.layout,
            slack,
        };
        self.write_slot(place, recipe, &slot, &mut survey);
        self.replace(place.index, Home::Slot(at));
        self.state.has_slack |= slack != Slack::None;
        Ok(())
    }

    fn write_slot(
        &mut self,
        place: &Place,
        recipe: &dyn Recipe<V>,
        slot: &Slot,
        survey: &mut Survey<V>,
    ) {
        let (low, rest) = self.buffer.bytes_mut().split_at_mut_checked(slot.at).unwrap_or_default();
        let (new, high) = rest.split_at_mut_checked(slot.len::<V>()).unwrap_or_default();
        let world = Reader {
            window: &self.state.window,
            base: self.base,
            low,
            high,
            high_at: slot.at + new.len(),
        };
        let rows = |local, row: &mut [V]| {
            recipe.read_row(&world, place, grid::add(local, place.cells.min), row)
        };
        slot.write::<V>(new);
        survey.pack(&rows, bytes::tail_mut(new, HEADER_LEN));
        let mut at = slot.records_at::<V>();
        recipe.visit_records(&world, place, &mut |record| {
            metadata::write(new, at, head_of(&world, place, record), record.payload);
            at += record.stored_len();
        });
    }

    /// Runs `attempt`, and if the buffer is full takes back all slack and runs it again.
    #[inline(always)]
    pub(super) fn with_room(
        &mut self,
        mut attempt: impl FnMut(&mut Self) -> Result<(), Full>,
    ) -> Result<(), Full> {
        loop {
            match attempt(self) {
                Err(_) if self.state.has_slack => self.reclaim(true),
                result => return result,
            }
        }
    }

    /// Replaces a whole chunk, without marking it.
    pub(crate) fn put(&mut self, place: &Place, recipe: &dyn Recipe<V>) -> Result<(), Full> {
        self.with_room(|editor| editor.rebuild(place, recipe, None))
    }
}

/// The stored head of a record that lies in this chunk.
pub(crate) fn head_of<V>(world: &Reader<'_, V>, place: &Place, record: Record<'_>) -> Head {
    let cell = world.window.edge.index(grid::sub(record.pos, place.cells.min));
    debug_assert!(cell.is_some());
    Head { cell: cell.unwrap_or(0) as u32, kind: record.kind, len: record.payload.len() as u16 }
}
