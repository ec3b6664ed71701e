//! Putting a chunk into the world from a stream, a piece at a time.
//!
//! Between [`Engine::begin_load`] and [`Engine::end_load`] come first the cells and then the records.
//! Cells go straight to the slot, or else to the bench and from there to the smallest form.

use super::Engine;
use super::plan::Depth;
use super::recipes::ClearRecords;
use super::set::Written;
use crate::bits::{SlotSet, bytes};
use crate::error::Invariant;
use crate::grid::{self, Crop, Place, Pos, Region};
use crate::metadata::{self, Record};
use crate::palette::{Packing, Rows};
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

    /// The bytes that a slot takes to name them.
    pub(crate) fn stored_len(&self) -> usize {
        self.0.len() * metadata::HEAD_LEN
    }

    /// Notes the base's records with a key. Says false if the base has too many to number.
    #[inline(never)]
    pub(crate) fn insert(&mut self, lists: &RecordLists<'_, '_>, key: Key) -> bool {
        let is_short = lists.base_is_short();
        let numbered = lists.in_base().take_while(|_| is_short).enumerate();
        numbered
            .filter(|(_, record)| record.key == key)
            .for_each(|(number, _)| self.0.insert(number as u8));
        is_short
    }

    /// The bytes of the base's other records.
    #[inline(never)]
    pub(crate) fn shown_len(&self, lists: &RecordLists<'_, '_>) -> usize {
        let shown = lists.in_base().enumerate().filter(|&(number, _)| {
            !u8::try_from(number).is_ok_and(|number| self.0.contains(number))
        });
        shown.fold(0, |len, (_, record)| len.saturating_add(record.stored_len()))
    }
}

impl Engine<'_> {
    /// Makes a chunk the base's, and leaves its records alone until the load ends.
    #[inline(never)]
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
        let slot = &self.slot(place.index);
        let mut digest = self.digest_of(slot);
        if slot.hides_records {
            let depth = if self.store.is_short() { Depth::Deep } else { Depth::Shallow };
            let _ = self.with_work(|engine, work| {
                engine.take_chunk(work, place);
                engine.tidy_records(work, depth, true);
                digest = engine.digest_of(&work.old);
                Ok(())
            });
        }
        let [x, y, z] = place.chunk;
        self.count_edit(&[x as u32, y as u32, z as u32, digest]);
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
    #[inline(never)]
    pub(crate) fn hide_base_records(&mut self, place: &Place) -> Result<(), Refusal> {
        let hides = self.reader().base_has_records(place);
        self.with_work(|engine, work| {
            engine.take_chunk(work, place);
            engine.keep_records(work, 0, hides)
        })
    }

    /// Stores a cell that is absent so far, without asking the base, and says whether there was room. It
    /// takes no slack back.
    #[inline(never)]
    pub(crate) fn load_cell(
        &mut self,
        place: &Place,
        cell: usize,
        value: u32,
    ) -> Result<bool, Refusal> {
        let stored = if self.store.blocks().may_differ(place.index) {
            match &self.write_cell(place.index, None, &self.window().edge.position(cell), value) {
                Written::Same | Written::Done => Ok(true),
                Written::Pending(edit) => self.repack(place.index, edit),
            }
        } else {
            let list = &Packing::list(self.window().edge, self.state().value_len(), 1, 1);
            let mut fill = |patch: &mut [u8]| {
                list.put_item(patch, 0, cell, 0);
                list.put_value(patch, 0, value);
                Some(1)
            };
            self.load_patch(place.index, list, &mut fill).map(|()| true)
        };
        if let Err(Refusal::Full(_)) = stored { Ok(false) } else { stored }
    }

    /// Gives a chunk with no cells of its own a patch. `fill` writes it and returns how many cells
    /// it stores, unless it fails. It is not called if there is no room.
    #[inline(never)]
    pub(crate) fn load_patch(
        &mut self,
        index: usize,
        packing: &Packing,
        fill: &mut dyn FnMut(&mut [u8]) -> Option<usize>,
    ) -> Result<(), Refusal> {
        self.with_work(|engine, work| {
            engine.take_slot(work, index);
            let (slot, room) = (&mut work.old, Slot::len_of(packing, 0));
            if slot.hides_base {
                // Making room has made it whole.
                return Err(Refusal::Full(usize::MAX));
            }
            let bytes = engine.store.open(slot, room)?;
            if let Some(stored @ 1..) = fill(bytes::tail_mut(bytes, room - packing.len())) {
                slot.packing = Packing { stored: stored as u16, ..*packing };
            }
            slot.slack = Slack::Loose;
            engine.store.finish(slot, room);
            Ok(())
        })
    }

    /// Replaces a chunk's cells with those on the bench, and its records with none if asked to. It takes no
    /// slack back.
    #[inline(never)]
    pub(crate) fn load_bench(
        &mut self,
        place: &Place,
        bench: &dyn Bench,
        drops_records: bool,
    ) -> Result<(), Refusal> {
        self.begin_load(place);
        self.rebuild(place, &OnBench { bench, cells: &place.cells, drops_records })
    }

    #[inline(always)]
    fn rebuild(&mut self, place: &Place, recipe: &dyn Recipe) -> Result<(), Refusal> {
        self.with_work(
            #[inline(always)]
            |engine, work| {
                engine.take_chunk(work, place);
                engine.plan(work, recipe, Depth::Deep);
                engine.build(work, recipe)
            },
        )
    }

    /// The bytes of the slot for the cells on the bench and this many bytes of records.
    #[inline(never)]
    pub(crate) fn len_on_bench(
        &mut self,
        place: &Place,
        bench: &dyn Bench,
        drops_records: bool,
        records_len: usize,
    ) -> Result<usize, Refusal> {
        self.with_work(|engine, work| {
            engine.take_chunk(work, place);
            (work.plan.slot.records_len, work.plan.slot.hides_records) = (0, false);
            engine.plan(work, &OnBench { bench, cells: &place.cells, drops_records }, Depth::Deep);
            work.plan.slot.records_len = records_len;
            Ok(work.plan.slot.len())
        })
    }

    /// Adds a record with this many bytes of payload, or one that is gone. It takes no slack back.
    #[inline(never)]
    pub(crate) fn append_record(
        &mut self,
        place: &Place,
        key: Key,
        len: Option<usize>,
    ) -> Result<(), Refusal> {
        self.with_work(|engine, work| {
            engine.take_chunk(work, place);
            let (at, head) = (work.old.records_len, key.head(len));
            metadata::write(
                engine.open_records(work, at + head.stored_len(), work.old.hides_records)?,
                at,
                head,
                &[],
            );
            engine.close_records(work, at + head.stored_len());
            Ok(())
        })
    }

    /// The payload of the record that was appended last, to be filled.
    #[inline(never)]
    pub(crate) fn last_payload(&mut self, index: usize, len: usize) -> &mut [u8] {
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
        mut hides_all: bool,
    ) -> Result<(), Refusal> {
        let mut stage = 0;
        loop {
            match self.try_to_hide(place, hidden, hides_all) {
                Err(Refusal::Full(_)) if self.make_room(&mut stage)? => {}
                Err(Refusal::Full(_)) if !hides_all => hides_all = true,
                Err(refusal) => return self.become_air(place, hidden).ok_or(refusal),
                Ok(()) => return Ok(()),
            }
        }
    }

    #[inline(never)]
    fn try_to_hide(
        &mut self,
        place: &Place,
        hidden: &HiddenRecords,
        hides_all: bool,
    ) -> Result<(), Refusal> {
        self.with_work(|engine, work| {
            engine.take_chunk(work, place);
            *work.room.rows().1 = hidden.0;
            match hidden.stored_len() {
                _ if hides_all => engine.take_in_base_records(work),
                0 => Ok(()),
                len => engine.name_hidden_records(work, len),
            }
        })
    }

    /// A chunk that loses all its records needs no slot if the base has only air there.
    #[cold]
    #[inline(never)]
    fn become_air(&mut self, place: &Place, hidden: &HiddenRecords) -> Option<()> {
        let is_bare = self.slot_len(place.index) == 0 && hidden.shown_len(&self.beside(place)) == 0;
        is_bare.then(|| self.rebuild(place, &ClearRecords(place.cells)).ok())?
    }

    /// Puts a chunk's cells on the bench, or only the base's.
    #[inline(never)]
    pub(crate) fn copy_to_bench(
        &mut self,
        place: &Place,
        bench: &mut dyn Bench,
        with_changes: bool,
    ) -> Result<(), Refusal> {
        self.with_work(|engine, work| {
            engine.take_slot(work, place.index);
            if !with_changes {
                (work.old.packing, work.old.hides_base) =
                    (Packing::empty(work.old.packing.value_len), false);
            }
            let (world, survey, mut first) = (&engine.reader(), work.room.survey(), 0);
            let preview = &Preview::new(world, place, &work.old, &AsItIs, Mode::Solid);
            survey.begin(Crop::whole(world.edge()));
            while let Some(len) = survey.step(preview, |_, run, _| {
                bench.write(first, run);
                run.len()
            }) {
                first += len;
            }
            Ok(())
        })
    }

    /// Keeps the cells on the bench as a chunk's cache. Other caches are not evicted for it.
    #[inline(always)]
    pub(in crate::world) fn cache(
        &mut self,
        index: usize,
        bench: &dyn Bench,
    ) -> Result<(), Refusal> {
        self.try_to_cache(index, bench).or_else(|_| {
            self.make_room(&mut { Self::SETTLING })?;
            self.try_to_cache(index, bench)
        })
    }

    #[inline(never)]
    fn try_to_cache(&mut self, index: usize, bench: &dyn Bench) -> Result<(), Refusal> {
        self.with_work(|engine, work| {
            let (rows, copy, survey) =
                (&Solids { bench, edge: engine.window().edge }, &mut work.old, work.room.survey());
            *copy = Slot::blank(index, engine.state().value_len(), 0);
            copy.packing = survey.measure(rows, Crop::whole(rows.edge), copy.packing.value_len);
            engine.store.reserve(Slot::cache_len(&copy.packing))?;
            copy.at = engine.store.allocate(Slot::cache_len(&copy.packing))?;
            let patch = bytes::tail_mut(engine.store.bytes_of(copy), copy.header_len());
            survey.pack(rows, copy.packing.crop, &copy.packing, rows.edge, patch);
            engine.store.adopt_cache(copy);
            Ok(())
        })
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
