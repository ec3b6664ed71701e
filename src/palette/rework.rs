//! Changing a whole chunk's layout in place: another width, or fewer entries.

use super::layout::{Layout, Packed, Palette, read_slots};
use crate::bits::{self, SlotSet, bytes};
use crate::error::Broken;
use crate::grid::{Crop, MAX_EDGE};
use crate::voxel::Voxel;

/// The slots that are moved at once. Long runs suit the kernels of 64-bit machines.
const RUN: usize = if usize::BITS == 64 { 256 } else { 32 };

/// Rewrites the first `cells` indices with another width, and keeps the entries that both layouts have.
///
/// Widening runs back to front and narrowing front to back, so no index is overwritten before it is
/// read.
pub(super) fn reshape<V: Voxel>(
    bytes: &mut [u8],
    cells: usize,
    from: Layout,
    to: Layout,
) -> Result<(), Broken> {
    let (palette_len, grows) =
        (usize::from(from.count.min(to.count)) * V::BYTES, to.width > from.width);
    if grows {
        bytes::shift(bytes, from.palette_at.into(), to.palette_at.into(), palette_len)?;
    }
    repack(bytes, cells, from.width.into(), to.width.into());
    if !grows {
        bytes::shift(bytes, from.palette_at.into(), to.palette_at.into(), palette_len)?;
    }
    Ok(())
}

fn repack(indices: &mut [u8], cells: usize, from: u32, to: u32) {
    let (mut slots, runs) = ([0; RUN], cells.div_ceil(RUN));
    for first in (0..runs).map(|run| RUN * if to > from { runs - 1 - run } else { run }) {
        let slots = bytes::part_mut(&mut slots, 0, RUN.min(cells - first));
        if from != 0 {
            read_slots(indices, first, from, slots);
        }
        bits::pack(indices, first, to, slots);
    }
}

/// A plan to drop a palette's unused and repeated entries.
pub(super) struct Remap {
    /// The slots whose entry stays.
    kept: SlotSet,
    /// Whether cells use a slot that repeats a kept one.
    has_twins: bool,
}

impl Remap {
    /// Plans as if the cells in `ignored` used no slot.
    pub(super) fn plan<V: Voxel>(packed: &Packed<'_, V>, ignored: Crop) -> Self {
        let (mut remap, mut row) = (Self { kept: SlotSet::EMPTY, has_twins: false }, [0; MAX_EDGE]);
        let row = bytes::part_mut(&mut row, 0, packed.crop.width());
        for (line, start) in packed.crop.rows().enumerate() {
            read_slots(packed.indices, line * row.len(), packed.width, row);
            let mut skipped = ignored.bits_in_row(start);
            for &slot in &*row {
                if skipped & 1 == 0 {
                    remap.kept.insert(slot as u8);
                }
                skipped >>= 1;
            }
        }
        for slot in (0..packed.palette.len()).map(|slot| slot as u8) {
            if remap.kept.contains(slot) && remap.first_twin(packed.palette, slot) != slot {
                remap.kept.remove(slot);
                remap.has_twins = true;
            }
        }
        remap
    }

    /// How many slots stay.
    pub(super) fn kept(&self) -> usize {
        self.kept.len()
    }

    /// The first kept slot with the same value, or else the slot itself.
    fn first_twin<V: Voxel>(&self, palette: Palette<'_, V>, slot: u8) -> u8 {
        let value = |slot: u8| palette.get(slot.into());
        (0..slot)
            .find(|&other| value(other) == value(slot) && self.kept.contains(other))
            .unwrap_or(slot)
    }

    /// Where a slot goes. One that is dropped goes to any valid slot.
    fn target<V: Voxel>(&self, palette: Palette<'_, V>, slot: u8) -> u16 {
        let slot = if self.has_twins { self.first_twin(palette, slot) } else { slot };
        if self.kept.contains(slot) { self.kept.count_below(slot) as u16 } else { 0 }
    }

    /// Carries the plan out. The width stays, and ignored cells are left with any valid slot.
    pub(super) fn apply<V: Voxel>(
        &self,
        bytes: &mut [u8],
        layout: &mut Layout,
    ) -> Result<(), Broken> {
        if self.kept() == usize::from(layout.count) {
            return Ok(());
        }
        let (mut row, mut done, mut previous) = ([0; MAX_EDGE], 0, (u16::MAX, 0));
        while done < layout.crop.volume() {
            let row = bytes::part_mut(&mut row, 0, MAX_EDGE.min(layout.crop.volume() - done));
            read_slots(bytes, done, layout.width.into(), row);
            for slot in row.iter_mut() {
                if *slot != previous.0 {
                    previous = (*slot, self.target::<V>(layout.view(bytes).palette, *slot as u8));
                }
                *slot = previous.1;
            }
            bits::pack(bytes, done, layout.width.into(), row);
            done += row.len();
        }
        let kept = (0..usize::from(layout.count)).filter(|&slot| self.kept.contains(slot as u8));
        for (to, from) in kept.enumerate() {
            bytes::shift(bytes, layout.entry_at::<V>(from), layout.entry_at::<V>(to), V::BYTES)?;
        }
        layout.count = self.kept() as u16;
        Ok(())
    }
}
