//! Changing a layout in place: another box, another width, fewer entries.

use super::layout::{Layout, Packed, Palette, read_slots};
use crate::bits::{self, SlotSet, bytes};
use crate::grid::{Crop, MAX_EDGE};
use crate::voxel::Voxel;

/// Rewrites `bytes` from one layout to another, keeping the entries that both have. Cells that
/// only the new box has get the slot `fill`.
///
/// The box and the width must both grow or both shrink (or stay). Growth runs back to front and
/// shrinking front to back, so no row is overwritten before it is read.
pub(crate) fn reshape<V: Voxel>(bytes: &mut [u8], from: Layout, to: Layout, fill: u16) {
    let palette_len = usize::from(from.count.min(to.count)) * V::BYTES;
    let grows = to.width > from.width || to.crop.volume() > from.crop.volume();
    if grows {
        bytes::shift(bytes, from.palette_at.into(), to.palette_at.into(), palette_len);
    }
    if usize::BITS == 64 && grows && to.crop == from.crop {
        widen(bytes, to.crop.volume(), from.width.into(), to.width.into());
    } else if to.width != 0 && (to.width, to.crop) != (from.width, from.crop) {
        move_rows(bytes, &from, &to, fill, grows);
    }
    if !grows {
        bytes::shift(bytes, from.palette_at.into(), to.palette_at.into(), palette_len);
    }
}

/// With no rows to move, the fields go in long runs, which suit the kernels of 64-bit machines.
fn widen(indices: &mut [u8], cells: usize, from: u32, to: u32) {
    const RUN: usize = 256;
    let mut run = [0; RUN];
    for first in (0..cells.div_ceil(RUN)).rev().map(|run| run * RUN) {
        let run = bytes::part_mut(&mut run, 0, RUN.min(cells - first));
        if from != 0 {
            read_slots(indices, first, from, run);
        }
        bits::pack(indices, first, to, run);
    }
}

#[inline(always)]
fn move_rows(indices: &mut [u8], from: &Layout, to: &Layout, fill: u16, backwards: bool) {
    let [_, height, depth] = to.crop.size;
    let along = |step: u8, len: u8| if backwards { len - 1 - step } else { step };
    for layer in 0..depth {
        for line in 0..height {
            move_row(indices, from, to, fill, [along(line, height), along(layer, depth)]);
        }
    }
}

/// Writes the row at this y and z, counted from the new box's corner.
#[inline(never)]
fn move_row(indices: &mut [u8], from: &Layout, to: &Layout, fill: u16, [y, z]: [u8; 2]) {
    let (old, new) = (&from.crop, &to.crop);
    let first_kept = old.min[0].max(new.min[0]);
    let source = old.index([first_kept.into(), (new.min[1] + y).into(), (new.min[2] + z).into()]);
    let target = (usize::from(y) + usize::from(z) * usize::from(new.size[1])) * new.width();
    if from.width == to.width && old.width() == new.width() && source == Some(target) {
        return;
    }
    let mut row = [0; MAX_EDGE];
    let row = bytes::part_mut(&mut row, 0, new.width());
    if source.is_none() || new.width() > old.width() {
        row.fill(fill);
    }
    if let Some(source) = source {
        let kept =
            bytes::part_mut(row, (first_kept - new.min[0]).into(), old.width().min(new.width()));
        read_slots(indices, source, from.width.into(), kept);
    }
    bits::pack(indices, target, to.width.into(), row);
}

/// A plan to drop the unused and repeated entries among 256 consecutive slots.
pub(crate) struct Remap {
    first: u16,
    len: u16,
    /// The slots whose entry stays.
    kept: SlotSet,
    /// Whether cells use a slot that repeats a kept one.
    has_twins: bool,
}

impl Remap {
    /// Plans for the slots from `first`, as if the cells in `ignored` used none.
    #[inline(never)]
    pub(crate) fn plan<V: Voxel>(packed: &Packed<'_, V>, first: usize, ignored: Crop) -> Self {
        let len = (packed.palette.len() - first).min(SlotSet::LEN) as u16;
        let mut remap = Self { first: first as u16, len, kept: SlotSet::EMPTY, has_twins: false };
        packed.visit_rows(&mut |start, slots| {
            let mut skipped = ignored.bits_in_row(start);
            for slot in slots {
                if let (Ok(place), 0) = (u8::try_from(slot.wrapping_sub(first as u16)), skipped & 1)
                {
                    remap.kept.insert(place);
                }
                skipped >>= 1;
            }
        });
        for place in (0..len).map(|place| place as u8) {
            if remap.kept.contains(place) && remap.first_twin(packed.palette, place) != place {
                remap.kept.remove(place);
                remap.has_twins = true;
            }
        }
        remap
    }

    /// How many of its slots stay.
    pub(crate) fn kept(&self) -> usize {
        self.kept.len()
    }

    /// The first kept slot with the same value, or else the slot itself.
    #[inline(never)]
    fn first_twin<V: Voxel>(&self, palette: Palette<'_, V>, place: u8) -> u8 {
        let value = |place: u8| palette.get(usize::from(self.first) + usize::from(place));
        (0..place)
            .find(|&other| value(other) == value(place) && self.kept.contains(other))
            .unwrap_or(place)
    }

    /// Where a slot goes. One that is dropped goes to any valid slot.
    #[inline(never)]
    fn target<V: Voxel>(&self, palette: Palette<'_, V>, slot: u16) -> u16 {
        let Some(above) = slot.checked_sub(self.first) else { return slot };
        let Ok(place) = u8::try_from(above) else { return slot - (self.len - self.kept() as u16) };
        let place = if self.has_twins { self.first_twin(palette, place) } else { place };
        if self.kept.contains(place) { self.first + self.kept.count_below(place) as u16 } else { 0 }
    }

    /// Carries the plan out. The width stays, and ignored cells are left with any valid slot.
    #[inline(never)]
    pub(crate) fn apply<V: Voxel>(&self, bytes: &mut [u8], layout: &mut Layout) {
        if self.kept() == usize::from(self.len) {
            return;
        }
        let (mut row, mut done, mut previous) = ([0; MAX_EDGE], 0, (u16::MAX, 0));
        while done < layout.crop.volume() {
            let row = bytes::part_mut(&mut row, 0, MAX_EDGE.min(layout.crop.volume() - done));
            read_slots(bytes, done, layout.width.into(), row);
            for slot in row.iter_mut() {
                if *slot != previous.0 {
                    previous = (*slot, self.target::<V>(layout.view(bytes).palette, *slot));
                }
                *slot = previous.1;
            }
            bits::pack(bytes, done, layout.width.into(), row);
            done += row.len();
        }
        let mut count = usize::from(self.first);
        for slot in self.first..layout.count {
            if u8::try_from(slot - self.first).ok().is_none_or(|place| self.kept.contains(place)) {
                bytes::shift(
                    bytes,
                    layout.entry_at::<V>(slot.into()),
                    layout.entry_at::<V>(count),
                    V::BYTES,
                );
                count += 1;
            }
        }
        layout.count = count as u16;
    }
}
