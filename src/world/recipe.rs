//! Building a chunk anew from a description of its contents: measure, then write.

use core::ops::ControlFlow;

use super::directory::Home;
use super::editor::Editor;
use super::reader::Reader;
use super::slot::{HEADER_LEN, Slack, Slot, slot_len};
use super::window::Place;
use crate::bits::bytes;
use crate::error::Full;
use crate::grid::{self, Crop, Pos};
use crate::metadata::{self, Head, Record};
use crate::palette::Survey;
use crate::voxel::Voxel;

/// What a chunk is to hold, in world coordinates. It is asked several times.
pub(crate) trait Recipe<V> {
    /// A box in the chunk outside which all is air.
    fn extent(&self, world: &Reader<'_, V>, _place: &Place) -> Crop {
        Crop::whole(world.window.edge)
    }

    fn read_row(&self, world: &Reader<'_, V>, place: &Place, start: &Pos, row: &mut [V]);

    /// Every record must lie in the chunk and have a payload that fits.
    fn visit_records(
        &self,
        world: &Reader<'_, V>,
        place: &Place,
        visit: &mut dyn FnMut(&Record<'_>),
    );

    /// Whether it reads the world's own chunks. If not, the old slot can go before the new comes.
    fn reads_world(&self) -> bool;
}

/// The least that a chunk's contents need.
#[derive(Clone, Copy, Debug)]
pub(super) enum Need {
    /// Only its directory entry.
    Entry(Home),
    Slot {
        len: usize,
    },
}

impl Need {
    pub(super) const fn len(self) -> usize {
        if let Self::Slot { len } = self { len } else { 0 }
    }
}

// The steps below are separate calls so that their stack frames do not add up.
impl<V: Voxel> Reader<'_, V> {
    /// Surveys the recipe's cells, and returns the bytes of its records.
    #[inline(always)]
    pub(super) fn survey(
        &self,
        place: &Place,
        recipe: &dyn Recipe<V>,
        survey: &mut Survey<V>,
    ) -> usize {
        let rows = |local, row: &mut [V]| {
            recipe.read_row(self, place, &grid::add(local, place.cells.min), row)
        };
        survey.measure(recipe.extent(self, place), &rows);
        let mut records_len = 0usize;
        recipe.visit_records(self, place, &mut |record| {
            records_len = records_len.saturating_add(record.stored_len())
        });
        records_len
    }

    #[inline(always)]
    pub(super) fn measure(&self, place: &Place, recipe: &dyn Recipe<V>) -> Need {
        if self.gives_base(place, recipe) {
            Need::Entry(Home::Base)
        } else {
            self.measure_own(place, recipe)
        }
    }

    #[inline(never)]
    fn measure_own(&self, place: &Place, recipe: &dyn Recipe<V>) -> Need {
        let mut survey = Survey::new();
        match (self.survey(place, recipe, &mut survey), survey.layout.count) {
            (0, 0) => Need::Entry(Home::Air),
            (records_len, _) => Need::Slot { len: slot_len::<V>(survey.layout, records_len) },
        }
    }

    #[inline(never)]
    fn gives_base(&self, place: &Place, recipe: &dyn Recipe<V>) -> bool {
        let crop = if self.base.is_air(&place.cells) {
            recipe.extent(self, place)
        } else {
            Crop::whole(self.window.edge)
        };
        let rows = |start: &Pos, row: &mut [V]| recipe.read_row(self, place, start, row);
        self.compare_cells(place, crop, &rows, &mut |_, _| ControlFlow::Break(())).is_continue()
            && self.same_records_as_base(place, &|visit| recipe.visit_records(self, place, visit))
    }
}

impl<V: Voxel> Editor<'_, V> {
    /// Gives a chunk the recipe's contents in their smallest form.
    #[inline(always)]
    pub(super) fn rebuild(&mut self, place: &Place, recipe: &dyn Recipe<V>) -> Result<(), Full> {
        if !self.reader().gives_base(place, recipe) {
            return self.build(place, recipe, None);
        }
        self.replace(place.index, Home::Base);
        Ok(())
    }

    /// [`Self::rebuild`] with no regard to the base. With `forced`, even air gets a slot.
    #[inline(never)]
    pub(super) fn build(
        &mut self,
        place: &Place,
        recipe: &dyn Recipe<V>,
        forced: Option<Slack>,
    ) -> Result<(), Full> {
        let mut survey = Survey::new();
        let records_len = self.reader().survey(place, recipe, &mut survey);
        if (records_len, survey.layout.count, forced) == (0, 0, None) {
            self.replace(place.index, Home::Air);
            return Ok(());
        }
        let mut slot = Slot {
            at: 0,
            owner: place.index,
            records_len,
            layout: survey.layout,
            slack: forced.unwrap_or(Slack::None),
        };
        self.place_slot(&mut slot, recipe.reads_world())?;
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
            recipe.read_row(&world, place, &grid::add(local, place.cells.min), row)
        };
        survey.pack(&rows, bytes::tail_mut(new, HEADER_LEN));
        write_records(&world, place, recipe, bytes::tail_mut(new, slot.records_at::<V>()));
        self.replace(place.index, Home::Slot(slot.at));
        Ok(())
    }

    /// Finds room for a new slot and writes its header. The old one goes first unless the recipe reads it.
    #[inline(never)]
    fn place_slot(&mut self, slot: &mut Slot, old_is_read: bool) -> Result<(), Full> {
        let reusable = if old_is_read { 0 } else { self.reader().stored_len(slot.owner) };
        self.reserve(slot.len::<V>().saturating_sub(reusable))?;
        if reusable != 0 {
            self.replace(slot.owner, Home::Air);
        }
        slot.at = self.allocate(slot.len::<V>());
        slot.write::<V>(bytes::tail_mut(self.heap(), slot.at));
        self.state.has_slack |= slot.slack != Slack::None;
        Ok(())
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
        self.with_room(|editor| editor.rebuild(place, recipe))
    }
}

#[inline(never)]
fn write_records<V: Voxel>(
    world: &Reader<'_, V>,
    place: &Place,
    recipe: &dyn Recipe<V>,
    list: &mut [u8],
) {
    let mut at = 0;
    recipe.visit_records(world, place, &mut |record| {
        metadata::write(list, at, head_of(world, place, *record), record.payload);
        at += record.stored_len();
    });
}

/// The stored head of a record that lies in this chunk.
pub(crate) fn head_of<V>(world: &Reader<'_, V>, place: &Place, record: Record<'_>) -> Head {
    let cell = world.window.edge.index(grid::sub(record.pos, place.cells.min));
    debug_assert!(cell.is_some());
    Head { cell: cell.unwrap_or(0) as u32, kind: record.kind, len: record.payload.len() as u16 }
}
