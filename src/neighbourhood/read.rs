//! Unpacking one column of a source into its planes.

use super::planes::{CLASS_PLANES, Classes, MOST_KIND_PLANES, invert};
use super::ring::Offset;
use super::{HEIGHT, Neighbourhood, READ_COST};
use crate::bits::bytes::{copy, part};
use crate::cells::{Cells, ROOF_SEARCH, below_air};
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
            for light in [&mut *columns.sky_light, &mut *columns.block_light] {
                if let Some(levels) = light.get_mut(slot) {
                    *levels = Default::default();
                }
            }
        }
        columns.unread.set(slot, false);
        columns.stale.set(slot, false);
        columns.dirty.set(slot, true);
        cost
    }

    fn unpack(&mut self, slot: usize, values: &Values<V>) {
        let mut classes = [0; CLASS_PLANES];
        let mut kinds = [0; MOST_KIND_PLANES];
        let mut has_special_optics = false;
        let mut has_variants = false;

        // The planes start as air. Where a run of one value begins, they change from there to the top.
        let mut last_value = V::AIR;
        let mut last_number = 0;
        let mut last_class = 0;
        for (y, &value) in values.iter().enumerate() {
            if value == last_value {
                continue;
            }
            let number = self.kinds.number_of(value);
            let kind = self.kinds.get(number);
            let class = Classes::number_of(kind.class);
            invert(&mut kinds, u32::MAX << y, number ^ last_number);
            invert(&mut classes, u32::MAX << y, class ^ last_class);
            has_special_optics |= kind.has_special_optics();
            has_variants |= kind.value != value;
            last_value = value;
            last_number = number;
            last_class = class;
        }

        let kept_kinds = self.columns.kinds_mut(slot);
        copy(kept_kinds, 0, part(&kinds, 0, kept_kinds.len()));
        if let Ok(kept_classes) = self.columns.classes.get_mut(slot).must() {
            *kept_classes = classes;
        }
        self.columns.has_special_optics.set(slot, has_special_optics);
        self.columns.has_variants.set(slot, has_variants);
    }

    /// Whether anything above a column's top blocks light. Each read adds to the cost.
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
    if cells.read_extent(column, values).is_err() {
        values.fill(C::Voxel::AIR);
    }
    part(values, 0, column.size()[1] as usize)
}
