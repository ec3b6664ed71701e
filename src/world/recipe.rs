//! Building a chunk anew from a description of its contents: measure, then write.

use core::ops::{ControlFlow, Range};

use super::base_records::Matcher;
use super::directory::Home;
use super::editor::Editor;
use super::reader::Reader;
use super::slot::{HEADER_LEN, Slack, Slot, slot_len};
use crate::bits::bytes;
use crate::error::Full;
use crate::grid::{self, Crop, Place, Pos, Runs};
use crate::metadata::{self, Head, Record};
use crate::palette::{Layout, Rows, Survey};
use crate::voxel::Voxel;

/// What a chunk is to hold, in world coordinates. It is asked several times.
pub(crate) trait Recipe<V> {
    /// A box in the chunk outside which all is air.
    fn extent(&self, world: &Reader<'_, V>, _place: &Place) -> Crop {
        Crop::whole(world.window.edge)
    }

    /// `start` is in the chunk's own coordinates.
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

/// A recipe applied to one chunk. Its steps are separate calls, so that their stack frames do not
/// add up.
pub(super) struct Job<'a, V> {
    pub(super) world: Reader<'a, V>,
    pub(super) place: &'a Place,
    pub(super) recipe: &'a dyn Recipe<V>,
}

impl<V: Voxel> Rows<V> for Job<'_, V> {
    #[inline(always)]
    fn read(&self, start: &Pos, run: &mut [V]) {
        self.recipe.read_row(&self.world, self.place, start, run);
    }
}

impl<V: Voxel> Job<'_, V> {
    /// Surveys the recipe's cells, and returns the bytes of its records.
    #[inline(always)]
    pub(super) fn survey(&self, survey: &mut Survey<V>) -> usize {
        survey.measure(self.recipe.extent(&self.world, self.place), self);
        self.records_len()
    }

    #[inline(never)]
    fn records_len(&self) -> usize {
        let mut len = 0usize;
        self.recipe.visit_records(&self.world, self.place, &mut |record| {
            len = len.saturating_add(record.stored_len())
        });
        len
    }

    #[inline(always)]
    pub(super) fn gives_base(&self) -> bool {
        self.compare_cells(&mut |_, _| ControlFlow::Break(())).is_continue()
            && self.gives_base_records()
    }

    /// Hands `visit` each cell that differs from the base, with its index, in their order.
    #[inline(never)]
    pub(super) fn compare_cells(
        &self,
        visit: &mut dyn FnMut(usize, V) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (mut own, mut base, mut start) =
            ([V::AIR; Runs::LONGEST], [V::AIR; Runs::LONGEST], Runs::first(self.compared()));
        while let len @ 1.. = start.len {
            let (own, base) =
                (bytes::part_mut(&mut own, 0, len), bytes::part_mut(&mut base, 0, len));
            self.read(&start.pos, own);
            self.world.base.read_row(&grid::add(start.pos, self.place.cells.min), base);
            self.report_differences(&start.pos, own, base, visit)?;
            start.advance();
        }
        ControlFlow::Continue(())
    }

    #[inline(never)]
    fn compared(&self) -> Crop {
        let Self { world, place, recipe } = self;
        if world.base.is_air(&place.cells) {
            recipe.extent(world, place)
        } else {
            Crop::whole(world.window.edge)
        }
    }

    #[inline(never)]
    fn report_differences(
        &self,
        start: &Pos,
        own: &[V],
        base: &[V],
        visit: &mut dyn FnMut(usize, V) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let cells = own.iter().zip(base).zip(self.world.window.edge.index(*start).unwrap_or(0)..);
        cells
            .filter(|((own, base), _)| own != base)
            .try_for_each(|((&own, _), cell)| visit(cell, own))
    }

    #[inline(never)]
    pub(super) fn gives_base_records(&self) -> bool {
        let mut matcher = Matcher::new(self.world.base, self.place);
        self.recipe.visit_records(&self.world, self.place, &mut |record| matcher.take(record));
        matcher.all_matched()
    }

    #[inline(never)]
    fn write_records(&self, list: &mut [u8]) {
        let mut at = 0;
        self.recipe.visit_records(&self.world, self.place, &mut |record| {
            metadata::write(list, at, head_of(&self.world, self.place, *record), record.payload);
            at += record.stored_len();
        });
    }
}

impl<V: Voxel> Editor<'_, V> {
    #[inline(always)]
    pub(super) fn job<'a>(&'a self, place: &'a Place, recipe: &'a dyn Recipe<V>) -> Job<'a, V> {
        Job { world: self.reader(), place, recipe }
    }

    #[inline(always)]
    pub(super) fn need(&self, place: &Place, recipe: &dyn Recipe<V>) -> Need {
        if self.gives_base(place, recipe) {
            Need::Entry(Home::Base)
        } else {
            self.own_need(place, recipe)
        }
    }

    #[inline(never)]
    fn gives_base(&self, place: &Place, recipe: &dyn Recipe<V>) -> bool {
        self.job(place, recipe).gives_base()
    }

    #[inline(never)]
    fn own_need(&self, place: &Place, recipe: &dyn Recipe<V>) -> Need {
        let mut survey = Survey::new();
        match (self.job(place, recipe).survey(&mut survey), survey.layout.count) {
            (0, 0) => Need::Entry(Home::Air),
            (records_len, _) => Need::Slot { len: slot_len::<V>(survey.layout, records_len) },
        }
    }

    /// Gives a chunk the recipe's contents in their smallest form.
    #[inline(always)]
    pub(super) fn rebuild(&mut self, place: &Place, recipe: &dyn Recipe<V>) -> Result<(), Full> {
        if self.revert_if_base(place, recipe) { Ok(()) } else { self.build(place, recipe, None) }
    }

    #[inline(always)]
    pub(super) fn revert_if_base(&mut self, place: &Place, recipe: &dyn Recipe<V>) -> bool {
        let is_base = self.gives_base(place, recipe);
        if is_base {
            self.replace(place.index, Home::Base);
        }
        is_base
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
        let records_len = self.job(place, recipe).survey(&mut survey);
        let mut home = Home::Air;
        if (records_len, survey.layout.count, forced) != (0, 0, None) {
            let span =
                self.place_slot(place, &survey.layout, records_len, forced, recipe.reads_world())?;
            home = Home::Slot(span.start);
            let (world, new) = self.around(span);
            let job = Job { world, place, recipe };
            survey.pack(&job, bytes::tail_mut(new, HEADER_LEN));
            job.write_records(bytes::tail_mut(new, new.len() - records_len));
        }
        self.replace(place.index, home);
        Ok(())
    }

    /// A new slot's bytes, and a reader of all the others.
    #[inline(always)]
    fn around(&mut self, span: Range<usize>) -> (Reader<'_, V>, &mut [u8]) {
        let (low, rest) =
            self.buffer.bytes_mut().split_at_mut_checked(span.start).unwrap_or_default();
        let (new, high) = rest.split_at_mut_checked(span.len()).unwrap_or_default();
        (Reader { window: &self.state.window, base: self.base, low, high, high_at: span.end }, new)
    }

    /// Finds room for a new slot and writes its header. The old one goes first unless the recipe reads it.
    #[inline(never)]
    fn place_slot(
        &mut self,
        place: &Place,
        layout: &Layout,
        records_len: usize,
        forced: Option<Slack>,
        old_is_read: bool,
    ) -> Result<Range<usize>, Full> {
        let mut slot = Slot {
            at: 0,
            owner: place.index,
            records_len,
            layout: *layout,
            slack: forced.unwrap_or(Slack::None),
        };
        let reusable = if old_is_read { 0 } else { self.reader().stored_len(slot.owner) };
        self.reserve(slot.len::<V>().saturating_sub(reusable))?;
        if reusable != 0 {
            self.replace(slot.owner, Home::Air);
        }
        slot.at = self.allocate(slot.len::<V>());
        slot.write::<V>(bytes::tail_mut(self.heap(), slot.at));
        self.state.has_slack |= slot.slack != Slack::None;
        Ok(slot.at..slot.at + slot.len::<V>())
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

/// The stored head of a record that lies in this chunk.
pub(crate) fn head_of<V>(world: &Reader<'_, V>, place: &Place, record: Record<'_>) -> Head {
    let cell = world.window.edge.index(grid::sub(record.pos, place.cells.min));
    debug_assert!(cell.is_some());
    Head { cell: cell.unwrap_or(0) as u32, kind: record.kind, len: record.payload.len() as u16 }
}
