//! A chunk as it would be after an edit, and which of its cells a slot would then store.

use super::{OwnRecord, Reader, RecordCursor, RecordLists};
use crate::bits::bytes;
use crate::grid::{self, Crop, Place, Pos, Region, Runs};
use crate::metadata::Record;
use crate::palette::{Rows, Survey};
use crate::world::base::Ground;
use crate::world::store::Slot;

/// What an edit's cells are like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// One value. The slot may store all of them, even those that equal the base's.
    Fill,
    /// A whole chunk that owes nothing to the world, so the old slot can go before the new one comes.
    Whole,
    Other,
}

/// An edit, in world coordinates. It is asked several times.
pub(crate) trait Recipe {
    /// The cells that it may write, and whose records it may change.
    fn region(&self) -> &Region {
        &Region::EMPTY
    }

    fn style(&self) -> Style {
        Style::Other
    }

    /// Writes cells of a run that lies in its region, and returns a bit for each that it wrote.
    fn write_run(&self, _world: &Reader<'_>, _start: &Pos, _run: &mut [u32]) -> u32 {
        0
    }

    /// False if it neither drops nor adds a record.
    fn has_records(&self) -> bool {
        false
    }

    fn drops(&self, _record: &Record<'_>) -> bool {
        false
    }

    /// Every record must lie in the chunk and have a payload that fits.
    fn add_records(
        &self,
        _world: &Reader<'_>,
        _place: &Place,
        _visit: &mut dyn FnMut(&OwnRecord<'_>),
    ) {
    }
}

/// The recipe that changes nothing.
pub(crate) struct AsItIs;

impl Recipe for AsItIs {}

/// Which cells a slot is to store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Those that it did, and the written ones that differ from what lies under them.
    Kept,
    /// Those that it did, and all written ones.
    Claimed,
    /// Those that differ from the base.
    Differing,
    /// Those that are not air. The slot then hides the base.
    Solid,
    /// All of them, for a file that has no absent cells.
    All,
}

/// Decides that for the runs of one chunk.
#[derive(Clone, Copy)]
pub(crate) struct Lens<'a> {
    base: &'a dyn Ground,
    pub(crate) place: &'a Place,
    pub(crate) base_is_air: bool,
    /// Whether the old slot hides the base.
    hid_base: bool,
    pub(crate) mode: Mode,
}

/// The base's cells under a run, and a bit for each of the run's that is stored or written.
struct Under {
    cells: [u32; Runs::LONGEST],
    start: Pos,
    stored: u32,
    written: u32,
}

impl Mode {
    /// Of two forms of one size, the earlier is taken.
    pub(crate) const OF_SLOTS: [Self; 4] =
        [Self::Kept, Self::Claimed, Self::Differing, Self::Solid];
}

const fn all_of(run: &[u32]) -> u32 {
    u32::MAX >> (32 - run.len())
}

impl<'a> Lens<'a> {
    #[inline(never)]
    pub(crate) fn new(base: &'a dyn Ground, place: &'a Place, old: &Slot, mode: Mode) -> Self {
        Self { base, place, base_is_air: base.is_air(&place.cells), hid_base: old.hides_base, mode }
    }

    pub(crate) fn hides_base(&self) -> bool {
        match self.mode {
            Mode::Kept | Mode::Claimed => self.hid_base,
            mode => mode == Mode::Solid,
        }
    }

    /// Takes a run with its `stored` and `written` cells and zeros between them, and returns a bit for
    /// each cell that is to be stored. [`Mode::Solid`] fills in the others.
    #[inline(always)]
    pub(crate) fn choose(&self, local: &Pos, run: &mut [u32], stored: u32, written: u32) -> u32 {
        let under = &mut Under { cells: [0; _], start: *local, stored, written };
        if self.needs_base(under, all_of(run)) {
            self.base.read_run(&under.start, bytes::part_mut(&mut under.cells, 0, run.len()));
        }
        self.compare(run, under)
    }

    /// Also moves the run's start to the world's coordinates. This and the next are calls, so that little
    /// is on the stack while the base is read.
    #[cfg_attr(target_pointer_width = "32", inline(never))]
    fn needs_base(&self, under: &mut Under, all: u32) -> bool {
        let Under { stored, written, .. } = *under;
        let known = if self.hid_base { all } else { stored | written };
        let needs_base = match self.mode {
            Mode::Claimed => false,
            Mode::Kept => written != 0 && !self.hid_base,
            Mode::Differing => known != 0,
            Mode::Solid | Mode::All => known != all,
        };
        under.start = grid::add(under.start, self.place.cells.min);
        needs_base && !self.base_is_air
    }

    #[cfg_attr(target_pointer_width = "32", inline(never))]
    fn compare(
        &self,
        run: &mut [u32],
        &Under { cells: ref under, stored, written, .. }: &Under,
    ) -> u32 {
        let known = if self.hid_base { all_of(run) } else { stored | written };
        let (kept, compared) = match self.mode {
            Mode::Claimed => return stored | written,
            Mode::Kept if written == 0 => return stored,
            Mode::Kept => (stored & !written, written),
            Mode::Differing => (0, known),
            Mode::Solid => (0, u32::MAX),
            Mode::All => (all_of(run), 0),
        };
        let (mut differing, mut bit) = (0, 1u32);
        for (value, &(mut under)) in run.iter_mut().zip(under) {
            if matches!(self.mode, Mode::Solid | Mode::All) {
                *value = if known & bit == 0 { under } else { *value };
                under = 0;
            }
            differing |= if *value == under { 0 } else { bit };
            bit <<= 1;
        }
        kept | differing & compared
    }
}

/// A recipe applied to one chunk.
pub(crate) struct Preview<'a> {
    world: &'a Reader<'a>,
    old: &'a Slot,
    recipe: &'a dyn Recipe,
    /// The recipe's part of the chunk.
    written: Crop,
    pub(crate) lens: Lens<'a>,
}

impl<'a> Preview<'a> {
    #[inline(never)]
    pub(crate) fn new(
        world: &'a Reader<'a>,
        place: &'a Place,
        old: &'a Slot,
        recipe: &'a dyn Recipe,
        mode: Mode,
    ) -> Self {
        let (written, lens) =
            (place.crop(recipe.region()), Lens::new(world.base, place, old, mode));
        Self { world, old, recipe, written, lens }
    }

    pub(crate) fn covers_chunk(&self) -> bool {
        self.written == Crop::whole(self.world.edge())
    }

    /// A box outside which no cell is to be stored.
    #[inline(never)]
    pub(crate) fn extent(&self) -> Crop {
        if self.lens.hides_base() != self.lens.hid_base && !self.lens.base_is_air {
            Crop::whole(self.world.edge())
        } else {
            self.world.blocks.patch(self.old).bounds(self.world.edge()).union(self.written)
        }
    }

    /// Lets the recipe write its part of a run.
    #[inline(always)]
    fn write(&self, start: &Pos, run: &mut [u32]) -> u32 {
        let mut first = *start;
        let part @ [_, ..] = self.written_part(&mut first, run) else { return 0 };
        let written = self.recipe.write_run(self.world, &first, part) & all_of(part);
        written << (first[0].wrapping_sub(self.lens.place.cells.min[0]) - start[0])
    }

    /// That part. `first` goes from the run's start in the chunk to the part's in the world.
    #[cfg_attr(target_pointer_width = "32", inline(never))]
    fn written_part<'r>(&self, first: &mut Pos, run: &'r mut [u32]) -> &'r mut [u32] {
        let Some((local, part)) = self.written.clip(*first, run) else { return &mut [] };
        *first = grid::add(local, self.lens.place.cells.min);
        part
    }

    #[inline(never)]
    fn read_old(&self, start: &Pos, run: &mut [u32]) -> u32 {
        run.fill(0);
        self.world.blocks.patch(self.old).read_run(self.world.edge(), start, run)
    }

    /// Whether the recipe would give any cell another value. The mode must be [`Mode::Solid`].
    #[inline(always)]
    pub(crate) fn changes_cells(&mut self, survey: &mut Survey) -> bool {
        let recipe = core::mem::replace(&mut self.recipe, &AsItIs);
        survey.begin(self.written);
        loop {
            match survey.step(self, |start, run, _| self.would_change(recipe, start, run)) {
                Some(false) => {}
                found => return found.is_some(),
            }
        }
    }

    #[inline(never)]
    fn would_change(&self, recipe: &dyn Recipe, start: &Pos, old: &[u32]) -> bool {
        let mut new = [0; Runs::LONGEST];
        let new = bytes::part_mut(&mut new, 0, old.len());
        bytes::copy(new, 0, old);
        recipe.write_run(self.world, &grid::add(*start, self.lens.place.cells.min), new);
        old.iter().ne(new)
    }
}

impl Rows for Preview<'_> {
    fn read(&self, start: &Pos, run: &mut [u32]) -> u32 {
        let stored = self.read_old(start, run);
        let written = self.write(start, run);
        self.lens.choose(start, run, stored, written)
    }
}

impl Reader<'_> {
    /// Hands `visit` all records that a chunk would have after a recipe.
    #[inline(always)]
    pub(in crate::world) fn visit_records_after(
        &self,
        place: &Place,
        recipe: &dyn Recipe,
        visit: &mut dyn FnMut(&OwnRecord<'_>),
    ) {
        self.visit_kept_records(place, recipe, visit);
        recipe.add_records(self, place, visit);
    }

    #[inline(never)]
    fn visit_kept_records(
        &self,
        place: &Place,
        recipe: &dyn Recipe,
        visit: &mut dyn FnMut(&OwnRecord<'_>),
    ) {
        let (lists, mut cursor) = (&self.records_of(place), RecordCursor::START);
        while let Some(record) = &lists.next(&mut cursor) {
            if !is_dropped(lists, record, recipe) {
                visit(record);
            }
        }
    }

    /// Whether the records that a recipe adds to a chunk are not simply those that it drops.
    #[inline(always)]
    pub(in crate::world) fn changes_records(&self, place: &Place, recipe: &dyn Recipe) -> bool {
        if !recipe.has_records() {
            return false;
        }
        let mut dropped = Dropped {
            lists: self.records_of(place),
            recipe,
            cursor: RecordCursor::START,
            differ: false,
        };
        recipe.add_records(self, place, &mut |added| dropped.compare_next(Some(added)));
        dropped.compare_next(None);
        dropped.differ
    }
}

#[inline(never)]
fn is_dropped(lists: &RecordLists<'_, '_>, record: &OwnRecord<'_>, recipe: &dyn Recipe) -> bool {
    lists.placed(record).as_ref().is_some_and(|record| recipe.drops(record))
}

/// The records that a recipe drops, while they are compared with those that it adds.
struct Dropped<'a> {
    lists: RecordLists<'a, 'a>,
    recipe: &'a dyn Recipe,
    cursor: RecordCursor,
    differ: bool,
}

impl Dropped<'_> {
    #[inline(never)]
    fn compare_next(&mut self, added: Option<&OwnRecord<'_>>) {
        while !self.differ {
            let old = &self.lists.next(&mut self.cursor);
            if old.as_ref().is_none_or(|old| is_dropped(&self.lists, old, self.recipe)) {
                self.differ = old.as_ref() != added;
                return;
            }
        }
    }
}
