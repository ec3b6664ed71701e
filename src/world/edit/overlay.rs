//! The cells of a bulk edit, laid over those that one chunk has.

use core::cell::Cell;

use super::rewrite::NewCells;
use crate::bits::{self, bytes};
use crate::grid::{self, Crop, MAX_EDGE, Pos, Region};
use crate::palette::Row;
use crate::world::base::AnyBase;
use crate::world::patch::Patch;
use crate::world::refusal::Refusal;
use crate::world::store::Deltas;

/// Where the cells of an edit come from.
pub(crate) trait CellSource {
    /// Fills `row` with the values for the cells along x from `start`, and gives a bit for each that is
    /// to be written.
    fn read_row(&self, world: &Deltas<'_>, start: Pos, row: &mut [u32]) -> u32;

    /// Whether a row could not be read.
    fn has_failed(&self) -> bool {
        false
    }
}

pub(super) struct Overlay<'a> {
    source: &'a dyn CellSource,
    base: &'a dyn AnyBase,
    /// The chunk's lowest corner, and the part of it that is written.
    origin: Pos,
    pub(super) part: Crop,
    /// Whether cells that equal the base's are stored too.
    pub(super) claims: Cell<bool>,
}

impl<'a> Overlay<'a> {
    /// For the part of `region` that lies among a chunk's `cells`.
    pub(super) fn new(
        source: &'a dyn CellSource,
        base: &'a dyn AnyBase,
        cells: &Region,
        region: &Region,
    ) -> Self {
        let part = Crop::of(region.intersection(*cells).shifted(grid::sub([0; 3], cells.min)));
        Self { source, base, origin: cells.min, part, claims: Cell::new(false) }
    }

    fn start_of(&self, [y, z]: [u8; 2]) -> Pos {
        grid::add(self.origin, [self.part.min[0].into(), y.into(), z.into()])
    }

    fn within_part<'r>(&self, row: &'r mut Row) -> &'r mut [u32] {
        bytes::part_mut(row, self.part.min[0].into(), self.part.width())
    }

    /// It stops at the first row that differs.
    #[inline(never)] // Its row would lie under those of the measuring on the stack.
    pub(super) fn changes_cells(&self, world: &Deltas<'_>, chunk: Pos) -> Result<bool, Refusal> {
        let (old, mut row) = (&world.patch_of(chunk), [0; MAX_EDGE]);
        let changes = self.part.lines().any(|line| {
            let new = self.within_part(&mut row);
            self.source.read_row(world, self.start_of(line), new)
                & self.differences(line, new, Some(old))
                != 0
        });
        if self.source.has_failed() { Err(Refusal::BadSource) } else { Ok(changes) }
    }

    /// A bit for each of a row's new cells that differs from the base with `old` over it.
    #[inline(never)] // Its row would lie under the source on the stack.
    fn differences(&self, line: [u8; 2], new: &[u32], old: Option<&Patch<'_>>) -> u32 {
        // Air is all zeros.
        let mut row = [0; MAX_EDGE];
        if !self.base.is_nothing() {
            self.base.read_row(self.start_of(line), self.within_part(&mut row));
        }
        if let Some(old) = old {
            old.read_row(line, 0, &mut row);
        }
        bits::differences(new, self.within_part(&mut row))
    }
}

impl NewCells for Overlay<'_> {
    fn crop(&self, old: &Patch<'_>) -> Crop {
        old.crop().union(self.part)
    }

    fn read(&self, world: &Deltas<'_>, old: &Patch<'_>, line: [u8; 2], row: &mut Row) -> u32 {
        if !self.part.has_row(line) {
            return old.read_row(line, 0, row);
        }
        let (new, shift) = (self.within_part(row), self.part.min[0]);
        let written = self.source.read_row(world, self.start_of(line), new);
        let stored =
            if self.claims.get() { written } else { written & self.differences(line, new, None) };
        stored << shift | old.read_row(line, written << shift, row)
    }

    fn has_failed(&self) -> bool {
        self.source.has_failed()
    }
}
