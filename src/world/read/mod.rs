//! Reading a world: its changes laid over its base.

mod cells;
mod mask;
mod preview;
mod records;
mod search;

pub(super) use self::cells::write_chunk;
pub(super) use self::mask::test_part;
pub(crate) use self::preview::{AsItIs, Lens, Mode, Preview, Recipe, Style};
pub(crate) use self::records::{RecordCursor, RecordLists};
pub(super) use self::search::Search;
use super::base::Ground;
pub(crate) use super::base::{Key, OwnRecord, OwnRecords};
use super::store::{Blocks, Slot};
use crate::grid::{Crop, Edge, Place, Pos, Region, Runs, Walk, Window};
use crate::palette::Rows;

/// A world that is being read, with its types erased.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub(crate) blocks: Blocks<'a>,
    pub(crate) base: &'a dyn Ground,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub(crate) const fn window(&self) -> &'a Window {
        self.blocks.state.window()
    }

    #[inline(always)]
    pub(crate) const fn edge(&self) -> Edge {
        self.blocks.state.edge()
    }

    /// Reads a run that lies inside the window, whatever chunks it crosses.
    #[inline(always)]
    pub(super) fn read_span(&self, start: &mut Pos, mut run: &mut [u32]) {
        let local = &mut [0; 3];
        while let Some(index) = self.window().locate_into(start, local)
            && let Some(part @ [_, ..]) =
                run.split_off_mut(..run.len().min(self.edge().len() - local[0] as usize))
        {
            part.fill(0);
            if self.blocks.shows_base(index) {
                self.base.read_run(start, part);
            }
            self.overlay(index, local, part);
            start[0] = start[0].wrapping_add(part.len() as i32);
        }
    }

    #[inline(never)]
    fn overlay(&self, index: usize, local: &Pos, run: &mut [u32]) {
        let mut own = [0; Runs::LONGEST];
        let own = crate::bits::bytes::part_mut(&mut own, 0, run.len());
        let mut stored =
            self.blocks.patch(&self.blocks.slot(index)).read_run(self.edge(), local, own);
        for (cell, value) in run.iter_mut().zip(own) {
            if stored & 1 == 1 {
                *cell = *value;
            }
            stored >>= 1;
        }
    }

    /// Whether a chunk's cells or records differ from the base's.
    #[inline(never)]
    pub(crate) fn is_changed(&self, place: &Place, slot: &Slot) -> bool {
        !self.record_lists(place, slot).equal_base() || self.cells_differ(place, slot)
    }

    /// It stops at the first cell that differs.
    #[inline(never)]
    pub(crate) fn cells_differ(&self, place: &Place, slot: &Slot) -> bool {
        let (preview, mut run) =
            (&Preview::new(self, place, slot, &AsItIs, Mode::Differing), [0; Runs::LONGEST]);
        let mut start = Runs::first(preview.extent());
        while let Some(run @ [_, ..]) = run.get_mut(..start.len) {
            if preview.read(&start.pos, run) != 0 {
                return true;
            }
            start.advance();
        }
        false
    }

    /// How many of the records in the chunk of `pos` a recipe drops; `None` outside the window.
    #[inline(never)]
    pub(super) fn count_dropped(&self, pos: &Pos, recipe: &dyn Recipe) -> Option<usize> {
        let (place, mut cursor) = (&self.window().place_of_cell(*pos)?, RecordCursor::START);
        Some(
            core::iter::from_fn(|| self.next_record(place, &mut cursor))
                .filter(|record| recipe.drops(record))
                .count(),
        )
    }

    /// The next chunk that a window leaves behind. `step` starts as zeros.
    #[inline(never)]
    pub(super) fn next_leaving(&self, new: &Window, step: &mut [u32; 3]) -> Option<Place> {
        let walk = Walk::new(self.window().chunks(), [false; 3]);
        core::iter::from_fn(|| walk.next(self.window(), step))
            .find(|place| new.index_of(place.chunk).is_none())
    }
}

impl Blocks<'_> {
    /// A cell's stored value, unless it has to come from the base.
    #[inline(never)]
    pub(super) fn own_cell(&self, index: usize, local: &Pos) -> Option<u32> {
        let slot = &self.slot(index);
        self.patch(slot)
            .get(self.state.edge(), local)
            .or_else(|| self.own_backdrop(index, slot, local))
    }

    /// What an absent cell is, unless that has to come from the base.
    #[inline]
    pub(super) fn own_backdrop(&self, index: usize, slot: &Slot, local: &Pos) -> Option<u32> {
        if slot.hides_base {
            return Some(0);
        }
        (self.state.caches() != 0).then(|| self.cached_cell(index, local))?
    }

    #[inline(never)]
    fn cached_cell(&self, index: usize, local: &Pos) -> Option<u32> {
        self.cache(index).map(|copy| copy.get(self.state.edge(), local).unwrap_or(0))
    }

    #[inline(never)]
    fn shows_base(&self, index: usize) -> bool {
        !self.may_differ(index) || !self.slot(index).hides_base
    }

    /// Whether a chunk's absent cells come from the base itself.
    pub(super) fn reads_base(&self, index: usize) -> bool {
        self.shows_base(index) && self.cache(index).is_none()
    }

    /// A box of absent cells around one, and whether the base shows there.
    #[inline(never)]
    pub(super) fn absent_around(
        &self,
        index: usize,
        pos: &Pos,
        local: &Pos,
    ) -> Option<(Region, bool)> {
        let (edge, origin) = (self.state.edge(), crate::grid::sub(*pos, *local));
        if !self.may_differ(index) {
            return Some((edge.cells_at(origin), true));
        }
        let slot = &self.slot(index);
        let side = match self.patch(slot).bounds(edge) {
            Crop::EMPTY => Region::ALL,
            stored => stored.region().shifted(origin).side_of(*pos)?,
        };
        Some((side.intersection(edge.cells_at(origin)), !slot.hides_base))
    }
}
