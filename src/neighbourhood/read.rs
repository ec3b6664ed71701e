//! Unpacking a column of a source into its planes, or one cell.

use super::planes::{LOW_KIND_PLANES, Levels, light_mut, write_cells, write_number};
use super::ring::Offset;
use super::{HEIGHT, Neighbourhood, READ_COST};
use crate::bits::bytes::part;
use crate::cells::{Cells, LastChunk, ROOF_SEARCH, below_air, read_extent};
use crate::error::Invariant;
use crate::grid::{Pos, Region};
use crate::voxel::Voxel;

type Values<V> = [V; HEIGHT as usize];

impl<V: Voxel> Neighbourhood<'_, V> {
    /// Reads a column of the square, and leaves its light to be mended. Returns the cost.
    pub(super) fn read(&mut self, cells: &impl Cells<Voxel = V>, offset: Offset) -> u32 {
        let slot = self.columns.ring.slot(offset);
        let [x, floor, z] = self.columns.ring.bottom_of(offset);
        let top = floor + (HEIGHT as i32 - 1);
        let mut values = [V::AIR; HEIGHT as usize];
        read_column(cells, Region::new([x, floor, z], [x, top, z]), &mut values);
        self.unpack(slot, &values);

        let mut cost = READ_COST;
        let is_roofed = self.is_roofed(cells, [x, top, z], &mut values, &mut cost);
        let columns = &mut self.columns;
        columns.roofed.set(slot, is_roofed);
        if columns.unread.has(slot) {
            // It was dark to its neighbours, so they hear of whatever light it now gets.
            if let Ok(planes) = columns.planes.get_mut(slot).must() {
                *light_mut(planes) = Levels::default();
            }
            if let Some(levels) = columns.block_light.get_mut(slot) {
                *levels = Levels::default();
            }
        }
        columns.unread.set(slot, false);
        columns.stale.set(slot, false);
        columns.dirty.set(slot, true);
        cost
    }

    /// Reads one cell again, which lies at height `y` in the column in `slot`.
    pub(super) fn read_cell(
        &mut self,
        cells: &impl Cells<Voxel = V>,
        pos: Pos,
        slot: usize,
        y: u32,
    ) {
        let value = cells.get_nearby(pos, &mut { LastChunk::NONE }).unwrap_or(V::AIR);
        self.write(slot, 1 << y, value);
        self.columns.dirty.set(slot, true);
    }

    fn unpack(&mut self, slot: usize, values: &Values<V>) {
        self.columns.has_special_optics.set(slot, false);
        self.columns.has_variants.set(slot, false);
        // Where a run of one value begins, it is written from there to the top.
        let mut below = None;
        for (y, &value) in values.iter().enumerate() {
            if below.replace(value) != Some(value) {
                self.write(slot, u32::MAX << y, value);
            }
        }
    }

    /// Gives some cells of a column a value.
    // In line, the search for runs loses its registers, and a column takes a fifth longer.
    #[inline(never)]
    fn write(&mut self, slot: usize, cells: u32, value: V) {
        let number = self.kinds.number_of(value);
        let kind = self.kinds.get(number);
        let columns = &mut self.columns;
        if let Ok(planes) = columns.planes.get_mut(slot).must() {
            write_cells(planes, cells, kind.class, number);
        }
        if columns.has_high_kinds() {
            write_number(columns.high_kinds_mut(slot), cells, number >> LOW_KIND_PLANES);
        }
        if kind.has_special_optics() {
            columns.has_special_optics.set(slot, true);
        }
        if kind.value != value {
            columns.has_variants.set(slot, true);
        }
    }

    /// Whether anything above a column's top blocks light. Each read adds to the cost.
    // In line, it adds over a kilobyte to a step, which a game may keep in its small, fast RAM.
    #[inline(never)]
    fn is_roofed(
        &self,
        cells: &impl Cells<Voxel = V>,
        [x, top, z]: Pos,
        values: &mut Values<V>,
        cost: &mut u32,
    ) -> bool {
        let end = cells.extent().max[1].min(top.saturating_add(ROOF_SEARCH));
        let mut searched = top;
        while searched < end {
            let next = end.min(searched.saturating_add(HEIGHT as i32));
            let piece = below_air(cells, Region::new([x, searched + 1, z], [x, next, z]));
            searched = next;
            if piece.is_empty() {
                *cost += 1;
                continue;
            }
            *cost += READ_COST;
            let blocks = |&value: &V| self.kinds.get(self.kinds.number_of(value)).optics.blocks;
            if read_column(cells, piece, values).iter().any(blocks) {
                return true;
            }
        }
        false
    }
}

/// Reads a column that is at most as high as a neighbourhood.
fn read_column<'v, C: Cells>(
    cells: &C,
    column: Region,
    values: &'v mut Values<C::Voxel>,
) -> &'v [C::Voxel] {
    // The values have room for the box, so only a faulty source can refuse.
    if read_extent(cells, column, values).is_err() {
        values.fill(C::Voxel::AIR);
    }
    part(values, 0, column.size()[1] as usize)
}
