//! Putting a chunk into the world from a stream, a piece at a time.
//!
//! Between [`Engine::begin_load`] and [`Engine::end_load`] come first the cells and then the records.
//! Cells go straight to the slot, or else to the bench and from there to the smallest form.

use super::Engine;
use super::plan::{Depth, Plan};
use super::recipes::ClearRecords;
use crate::bits::{SlotSet, bytes};
use crate::error::Invariant;
use crate::grid::{self, Crop, Place, Pos, Region, Runs};
use crate::metadata::{self, Record};
use crate::palette::{self, Packing, Rows};
use crate::world::read::{AsItIs, Key, Mode, Preview, Reader, Recipe, RecordLists, Style};
use crate::world::scratch::Bench;
use crate::world::store::{ANNEX, Refusal, Slack, Slot};

/// The cells on a bench, as a whole chunk.
struct OnBench<'a> {
    bench: &'a dyn Bench,
    cells: &'a Region,
    drops_records: bool,
}

impl Recipe for OnBench<'_> {
    fn region(&self) -> &Region {
        self.cells
    }

    fn style(&self) -> Style {
        Style::Whole
    }

    fn write_run(&self, world: &Reader<'_>, start: &Pos, run: &mut [u32]) -> u32 {
        let Ok(first) = world.edge().index(grid::sub(*start, self.cells.min)).must() else {
            return 0;
        };
        self.bench.read(first, run);
        u32::MAX
    }

    fn has_records(&self) -> bool {
        self.drops_records
    }

    fn drops(&self, _: &Record<'_>) -> bool {
        self.drops_records
    }
}

/// The base's records that a stream says are gone, by their numbers. They are gathered here, since the
/// slot may have no room to name them all.
pub(crate) struct HiddenRecords(SlotSet);

impl HiddenRecords {
    pub(crate) const NONE: Self = Self(SlotSet::EMPTY);

    pub(crate) fn can_number(lists: &RecordLists<'_, '_>) -> bool {
        lists.in_base().nth(SlotSet::LEN).is_none()
    }

    /// The bytes that a slot takes to name them.
    pub(crate) fn stored_len(&self) -> usize {
        self.0.len() * metadata::HEAD_LEN
    }

    /// Notes the base's records with a key. Says false if the base has too many to number.
    #[inline(never)]
    pub(crate) fn insert(&mut self, world: &Reader<'_>, place: &Place, key: Key) -> bool {
        let lists = world.records_of(place);
        if !Self::can_number(&lists) {
            return false;
        }
        lists
            .in_base()
            .enumerate()
            .filter(|(_, record)| record.key == key)
            .for_each(|(number, _)| self.0.insert(number as u8));
        true
    }

    /// The bytes of the base's other records.
    #[inline(never)]
    pub(crate) fn shown_len(&self, world: &Reader<'_>, place: &Place) -> usize {
        let lists = world.records_of(place);
        let shown = lists.in_base().enumerate().filter(|&(number, _)| {
            !u8::try_from(number).is_ok_and(|number| self.0.contains(number))
        });
        shown.fold(0, |len, (_, record)| len.saturating_add(record.stored_len()))
    }
}

impl Engine<'_> {
    /// Makes a chunk the base's, and leaves its records alone until the load ends.
    pub(crate) fn begin_load(&mut self, place: &Place) {
        if self.store.blocks().may_differ(place.index) {
            self.store.drop_slot(place.index);
        }
        let chores = &mut self.store.state.chores;
        chores.loading = Some(place.index as u32);
        if place.index == ANNEX {
            chores.in_annex = place.chunk;
        }
    }

    /// Ends a load, whether or not it worked. It counts, but marks nothing.
    #[inline(never)]
    pub(crate) fn end_load(&mut self, place: &Place) {
        self.store.state.chores.loading = None;
        if self.slot(place.index).hides_records {
            self.tidy_records(
                place,
                if self.store.is_short() { Depth::Deep } else { Depth::Shallow },
                true,
            );
        }
        let [x, y, z] = place.chunk;
        self.count_edit(&[x as u32, y as u32, z as u32, self.digest_of(place.index)]);
    }

    /// Makes a chunk all air, with no records.
    #[inline(never)]
    pub(crate) fn load_air(&mut self, place: &Place) {
        let hides = !self.base.is_air(&place.cells) || self.reader().base_has_records(place);
        let blank = Slot::blank(place.index, self.state().value_len(), 0);
        self.store.replace(&mut Slot { hides_base: hides, hides_records: hides, ..blank });
    }

    pub(crate) fn mark_for_remesh(&mut self, place: &Place) {
        self.store.mark_around(&place.cells);
    }

    /// Makes the records that will be appended all of the chunk's. It takes no slack back.
    pub(crate) fn hide_base_records(&mut self, place: &Place) -> Result<(), Refusal> {
        if !self.reader().base_has_records(place) {
            return Ok(());
        }
        self.rewrite_records(place.index, 0, true, &mut |_| 0)
    }

    /// Stores a cell that is absent so far, without asking the base.
    #[inline(always)]
    pub(crate) fn load_cell(
        &mut self,
        place: &Place,
        cell: usize,
        value: u32,
    ) -> Result<(), Refusal> {
        self.with_room(|engine| engine.try_load_cell(place.index, cell, value))
    }

    #[inline(never)]
    fn try_load_cell(&mut self, index: usize, cell: usize, value: u32) -> Result<(), Refusal> {
        let (slot, local) = (&mut self.slot(index), &self.window().edge.position(cell));
        // Making room may have made the slot whole, and then air is not stored.
        let under = slot.hides_base.then_some(0);
        let stored =
            self.store_cell(slot, local, Some(value).filter(|&value| Some(value) != under), under)?;
        stored.map(drop).ok_or(Refusal::Full(usize::MAX))
    }

    /// Gives a chunk with no cells of its own a box. `fill` writes the patch and returns how many cells
    /// it stores, unless it fails. It is not called if there is no room.
    #[inline(always)]
    pub(crate) fn load_box(
        &mut self,
        place: &Place,
        packing: &Packing,
        fill: &mut dyn FnMut(&mut [u8]) -> Option<usize>,
    ) -> Result<(), Refusal> {
        let room = Slot::len_of(packing, 0);
        self.with_room(|engine| {
            Ok(engine.store.reserve(room - engine.slot(place.index).len())?)
        })?;
        self.fill_box_slot(place.index, packing, room, fill)
    }

    #[inline(never)]
    fn fill_box_slot(
        &mut self,
        index: usize,
        packing: &Packing,
        room: usize,
        fill: &mut dyn FnMut(&mut [u8]) -> Option<usize>,
    ) -> Result<(), Refusal> {
        let slot = &mut self.slot(index);
        if slot.hides_base {
            return Err(Refusal::Full(usize::MAX));
        }
        let bytes = self.store.open(slot, room)?;
        if let Some(stored @ 1..) = fill(bytes::tail_mut(bytes, room - packing.len())) {
            slot.packing = Packing { stored: stored as u16, ..*packing };
        }
        slot.slack = Slack::Loose;
        self.store.finish(slot, room);
        Ok(())
    }

    /// Replaces a chunk's cells with those on the bench, and its records with none if asked to.
    #[inline(always)]
    pub(crate) fn load_bench(
        &mut self,
        place: &Place,
        bench: &dyn Bench,
        drops_records: bool,
    ) -> Result<(), Refusal> {
        self.begin_load(place);
        self.with_room(|engine| {
            engine.try_load_bench(place, &OnBench { bench, cells: &place.cells, drops_records })
        })
    }

    #[inline(never)]
    fn try_load_bench(&mut self, place: &Place, recipe: &OnBench<'_>) -> Result<(), Refusal> {
        self.rebuild(place, recipe, Depth::Deep)
    }

    /// The bytes of the slot for the cells on the bench and this many bytes of records.
    #[inline(never)]
    pub(crate) fn len_on_bench(
        &self,
        place: &Place,
        bench: &dyn Bench,
        drops_records: bool,
        records_len: usize,
    ) -> usize {
        let plan =
            &mut Plan::new(Slot { records_len: 0, hides_records: false, ..self.slot(place.index) });
        self.reader().plan(
            plan,
            place,
            &OnBench { bench, cells: &place.cells, drops_records },
            Depth::Deep,
        );
        Slot { records_len, ..plan.slot }.len()
    }

    /// Adds a record with this many bytes of payload, or one that is gone, and returns the payload to
    /// be filled.
    #[inline(always)]
    pub(crate) fn append_record(
        &mut self,
        place: &Place,
        key: Key,
        len: Option<usize>,
    ) -> Result<&mut [u8], Refusal> {
        self.with_room(|engine| engine.append_head(place, key, len))?;
        Ok(self.last_payload(place.index, len.unwrap_or(0)))
    }

    #[inline(never)]
    fn append_head(&mut self, place: &Place, key: Key, len: Option<usize>) -> Result<(), Refusal> {
        let (Slot { records_len: at, hides_records, .. }, head) =
            (self.slot(place.index), key.head(len));
        let end = at + head.stored_len();
        self.rewrite_records(place.index, end, hides_records, &mut |list| {
            metadata::write(list, at, head, &[]);
            end
        })
    }

    #[inline(never)]
    fn last_payload(&mut self, index: usize, len: usize) -> &mut [u8] {
        let slot = &self.slot(index);
        bytes::part_mut(self.store.bytes_of(slot), slot.len() - len, len)
    }

    /// Ends a list of the records that differ. The slot names the hidden ones or, if it must, copies the
    /// others. It must if it `hides_all` of the base's.
    #[inline(always)]
    pub(crate) fn hide_records(
        &mut self,
        place: &Place,
        hidden: &HiddenRecords,
        hides_all: bool,
    ) -> Result<(), Refusal> {
        if !hides_all {
            match self.with_room(|engine| engine.append_gone(place, &hidden.0)) {
                Err(Refusal::Full(_)) => {}
                result => return result,
            }
        }
        self.with_room(|engine| engine.take_in_base_records(place, hidden.0))
            .or_else(|refusal| self.become_air(place, hidden).ok_or(refusal))
    }

    /// A chunk that loses all its records needs no slot if the base has only air there.
    #[cold]
    #[inline(never)]
    fn become_air(&mut self, place: &Place, hidden: &HiddenRecords) -> Option<()> {
        let is_bare =
            self.slot(place.index).len() == 0 && hidden.shown_len(&self.reader(), place) == 0;
        is_bare.then(|| self.rebuild(place, &ClearRecords(place.cells), Depth::Deep).ok())?
    }

    #[inline(never)]
    fn append_gone(&mut self, place: &Place, hidden: &SlotSet) -> Result<(), Refusal> {
        if hidden.len() == 0 {
            return Ok(());
        }
        let (mut at, base) = (self.slot(place.index).records_len, self.beside(place, &[]));
        self.rewrite_records(
            place.index,
            at + hidden.len() * metadata::HEAD_LEN,
            false,
            &mut |list| {
                for (record, _) in
                    base.in_base().zip(0..=u8::MAX).filter(|&(_, number)| hidden.contains(number))
                {
                    metadata::write(list, at, record.key.head(None), &[]);
                    at += metadata::HEAD_LEN;
                }
                at
            },
        )
    }

    /// Puts a chunk's cells on the bench.
    #[inline(never)]
    pub(crate) fn copy_to_bench(&self, place: &Place, bench: &mut dyn Bench) {
        self.copy_slot_to_bench(place, &self.slot(place.index), bench);
    }

    #[inline(never)]
    pub(crate) fn copy_base_to_bench(&self, place: &Place, bench: &mut dyn Bench) {
        self.copy_slot_to_bench(
            place,
            &Slot::blank(place.index, self.state().value_len(), 0),
            bench,
        );
    }

    #[inline(never)]
    fn copy_slot_to_bench(&self, place: &Place, slot: &Slot, bench: &mut dyn Bench) {
        let (world, mut first) = (&self.reader(), 0);
        let (preview, mut run) =
            (Preview::new(world, place, slot, &AsItIs, Mode::Solid), [0; Runs::LONGEST]);
        let mut start = Runs::first(Crop::whole(world.edge()));
        while let len @ 1.. = start.len {
            let run = bytes::part_mut(&mut run, 0, len);
            preview.read(&start.pos, run);
            bench.write(first, run);
            first += len;
            start.advance();
        }
    }

    /// Keeps the cells on the bench as a chunk's cache. Other caches are not evicted for it.
    #[inline(always)]
    pub(in crate::world) fn cache(
        &mut self,
        place: &Place,
        bench: &dyn Bench,
    ) -> Result<(), Refusal> {
        let copy = &mut self.slot(ANNEX);
        let rows = &Solids { bench, edge: self.window().edge };
        copy.packing = palette::survey(rows, Crop::whole(rows.edge), copy.packing.value_len);
        let len = Slot::cache_len(&copy.packing);
        if self.store.reserve(len).is_err() {
            self.settle_for_cache();
            self.store.reserve(len)?;
        }
        (copy.at, copy.owner) = (self.store.allocate(len)?, place.index);
        let patch = bytes::tail_mut(self.store.bytes_of(copy), copy.header_len());
        palette::pack(rows, copy.packing.crop, &copy.packing, rows.edge, patch);
        self.store.adopt_cache(copy);
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn settle_for_cache(&mut self) {
        self.settle_all();
    }
}

/// The cells on a bench that are not air.
struct Solids<'a> {
    bench: &'a dyn Bench,
    edge: grid::Edge,
}

impl Rows for Solids<'_> {
    fn read(&self, start: &Pos, run: &mut [u32]) -> u32 {
        let Ok(first) = self.edge.index(*start).must() else { return 0 };
        self.bench.read(first, run);
        run.iter().rfold(0, |bits, &value| bits << 1 | u32::from(value != 0))
    }
}
