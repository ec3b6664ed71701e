//! Moving one chunk's cells between scratch space and a stream.

use super::base::Ground;
use super::reader::Reader;
use crate::bits::{self, bytes};
use crate::codec::stream::{Halt, Input, Output};
use crate::error::Field;
use crate::grid::{self, Crop, Edge, Place};
use crate::palette::MAX_VALUES;
use crate::voxel::Voxel;

/// A [`Scratch`](super::Scratch) with its edge erased.
pub(crate) struct Workbench<'a, V> {
    pub(crate) edge: Edge,
    pub(crate) cells: &'a mut [V],
    pub(crate) palette: &'a mut [V; MAX_VALUES],
}

impl<V: Voxel> Workbench<'_, V> {
    /// Reads a box of one chunk and lists its values in the order of their first appearance.
    /// Returns their number, or `None` above 256.
    #[inline(never)]
    pub(crate) fn take_box(
        &mut self,
        world: &Reader<'_, V>,
        place: &Place,
        crop: Crop,
    ) -> Option<usize> {
        let cells = bytes::part_mut(self.cells, 0, crop.volume());
        for (number, start) in crop.rows().enumerate() {
            world.read_own(
                place,
                &start,
                bytes::part_mut(cells, number * crop.width(), crop.width()),
            );
        }
        let (mut count, mut previous) = (0, None);
        for &value in cells.iter() {
            if previous.replace(value) != Some(value)
                && !bytes::part(self.palette, 0, count).contains(&value)
            {
                *self.palette.get_mut(count)? = value;
                count += 1;
            }
        }
        Some(count)
    }

    /// Writes the palette of [`Self::take_box`], and the indices of its `cells` cells.
    #[inline(never)]
    pub(crate) fn write_indexed(
        &self,
        output: &mut Output<'_>,
        cells: usize,
        count: usize,
        width: u32,
    ) -> Result<(), Halt> {
        let palette = bytes::part(self.palette, 0, count);
        palette.iter().try_for_each(|&value| write_value(output, value))?;
        let mut slot = 0;
        // Eight indices fill whole bytes.
        for first in (0..cells).step_by(8) {
            let group = bytes::part(self.cells, first, (cells - first).min(8));
            let mut packed = [0; 8];
            for (place, value) in group.iter().enumerate() {
                if palette.get(slot) != Some(value) {
                    slot = palette.iter().position(|entry| entry == value).unwrap_or(0);
                }
                bits::put(&mut packed, place, width, slot);
            }
            output.put(bytes::part(&packed, 0, bits::packed_len(group.len(), width)))?;
        }
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn read_palette(&mut self, input: &mut Input<'_>, count: usize) -> Result<(), Halt> {
        for entry in self.palette.iter_mut().take(count) {
            *entry = read_value(input)?;
        }
        Ok(())
    }

    /// Fills the cells from the base, by rows, which takes less stack than one call for the box.
    #[inline(never)]
    pub(crate) fn take_base(&mut self, base: &dyn Ground<V>, place: &Place) {
        for (number, start) in Crop::whole(self.edge).rows().enumerate() {
            let row = bytes::part_mut(self.cells, number * self.edge.len(), self.edge.len());
            base.read_row(&grid::add(start, place.cells.min), row);
        }
    }
}

#[inline(never)]
pub(crate) fn write_value<V: Voxel>(output: &mut Output<'_>, value: V) -> Result<(), Halt> {
    output.put(bytes::part(&value.to_stored().to_le_bytes(), 0, V::BYTES))
}

#[inline(never)]
pub(crate) fn read_value<V: Voxel>(input: &mut Input<'_>) -> Result<V, Halt> {
    let mut field = [0; 4];
    input.fill(bytes::part_mut(&mut field, 0, V::BYTES))?;
    let stored = u32::from_le_bytes(field);
    if V::is_stored(stored) {
        Ok(V::from_stored(stored))
    } else {
        Err(input.reject(Field::Value, stored, V::BYTES))
    }
}
