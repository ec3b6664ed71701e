//! The cells of a bulk edit, laid over those that one chunk has.

use core::cell::Cell;

use super::rewrite::{NewCells, Plan};
use crate::bits::{self, bytes};
use crate::error::Error;
use crate::grid::{self, Crop, MAX_EDGE, Pos, Region};
use crate::palette::Row;
use crate::world::base::AnyBase;
use crate::world::patch::Patch;
use crate::world::refusal::Refusal;
use crate::world::store::{Deltas, delta};

/// Where the cells of an edit come from.
pub(crate) trait CellSource {
    /// Fills `row` with the values for the cells along x from `start`, and gives a bit for each that is
    /// to be written.
    fn read_row(&self, world: &Deltas<'_>, start: Pos, row: &mut [u32]) -> u32;

    /// Why a row could not be read, if one could not.
    fn failure(&self) -> Option<Error> {
        None
    }
}

pub(super) struct Overlay<'a> {
    source: &'a dyn CellSource,
    base: &'a dyn AnyBase,
    /// The chunk's lowest corner, and the part of it that is written.
    origin: Pos,
    pub(super) part: Crop,
    /// Whether cells that equal the base's are stored too.
    stores_same: Cell<bool>,
}

impl<'a> Overlay<'a> {
    /// For the part of `region` that lies in a chunk.
    pub(super) fn new(
        source: &'a dyn CellSource,
        base: &'a dyn AnyBase,
        cells: &Region,
        region: &Region,
    ) -> Self {
        let part = Crop::of(region.intersection(*cells).shifted(grid::sub([0; 3], cells.min)));
        Self { source, base, origin: cells.min, part, stores_same: Cell::new(false) }
    }

    /// Plans what it makes of a chunk's cells, and says whether any changes.
    #[inline(always)] // A frame of its own would add 150 bytes under the sources on the stack.
    pub(super) fn plan<'p>(
        &'p self,
        world: &Deltas<'_>,
        plan: &mut Plan<'p>,
        may_store_same: bool,
    ) -> Result<bool, Refusal> {
        if !self.changes_cells(world, plan.chunk)? {
            return Ok(false);
        }
        if !may_store_same || self.base.is_nothing() {
            if !plan.add_cells(world, self, self.part) {
                plan.replace_cells(world, self)?;
            }
            return Ok(true);
        }
        // It stores either all its cells or those that differ from the base, whichever is smaller.
        let mut measure = |stores_same| {
            self.stores_same.set(stores_same);
            plan.replace_cells(world, self)?;
            // A box of one value is as small as a delta gets.
            let layout = &plan.header.layout;
            Ok::<_, Refusal>(if layout.stream_len() == 0 { 0 } else { delta::len_with(layout) })
        };
        let len_of_all = measure(true)?;
        if len_of_all != 0 && measure(false)? > len_of_all {
            measure(true)?;
        }
        Ok(true)
    }

    fn start_of(&self, [y, z]: [u8; 2]) -> Pos {
        grid::add(self.origin, [self.part.min[0].into(), y.into(), z.into()])
    }

    /// It stops at the first row that differs.
    #[inline(never)] // Its row would lie under that of the census on the stack.
    fn changes_cells(&self, world: &Deltas<'_>, chunk: Pos) -> Result<bool, Refusal> {
        let old = &world.patch_of(chunk);
        let mut row = [0; MAX_EDGE];
        let new = bytes::part_mut(&mut row, 0, self.part.width());
        let changes = self.part.lines().any(|line| {
            let written = self.source.read_row(world, self.start_of(line), new);
            written & self.differences(line, new, Some(old)) != 0
        });
        if self.has_failed() { Err(Refusal::BadSource) } else { Ok(changes) }
    }

    /// A bit for each of a row's new cells that differs from the base with `old` over it.
    #[inline(never)] // Its row would lie under the source on the stack.
    fn differences(&self, line: [u8; 2], new: &[u32], old: Option<&Patch<'_>>) -> u32 {
        // Air is all zeros.
        let mut row = [0; MAX_EDGE];
        let row = bytes::part_mut(&mut row, 0, new.len());
        if !self.base.is_nothing() {
            self.base.read_row(self.start_of(line), row);
        }
        if let Some(old) = old {
            old.read_row(line, self.part.min[0].into(), 0, row);
        }
        bits::differences(new, row)
    }
}

impl NewCells for Overlay<'_> {
    fn crop(&self, old: &Patch<'_>) -> Crop {
        old.crop().union(self.part)
    }

    fn read(&self, world: &Deltas<'_>, old: &Patch<'_>, line: [u8; 2], row: &mut Row) -> u32 {
        if !self.part.has_row(line) {
            return old.read_row(line, 0, 0, row);
        }
        let x = self.part.min[0];
        let new = bytes::part_mut(row, x.into(), self.part.width());
        let written = self.source.read_row(world, self.start_of(line), new);
        let stored =
            if self.stores_same.get() { u32::MAX } else { self.differences(line, new, None) };
        (written & stored) << x | old.read_row(line, 0, written << x, row)
    }

    fn has_failed(&self) -> bool {
        self.source.failure().is_some()
    }
}
