//! Changing a layout in place: another box, another width, fewer entries.

use super::layout::{Layout, Packed, read_slots};
use crate::bits::{self, SlotSet, bytes};
use crate::grid::{MAX_EDGE, Region};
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
    if to.width != 0 && (to.width, to.crop) != (from.width, from.crop) {
        move_rows(bytes, from, to, fill, grows);
    }
    if !grows {
        bytes::shift(bytes, from.palette_at.into(), to.palette_at.into(), palette_len);
    }
}

fn move_rows(indices: &mut [u8], from: Layout, to: Layout, fill: u16, backwards: bool) {
    let (old, new) = (from.crop.region(), to.crop.region());
    let shared = old.intersection(new);
    let same_rows = from.width == to.width && from.crop.width() == to.crop.width();
    let along = |step: u8, len: u8| i32::from(if backwards { len - 1 - step } else { step });
    let [_, height, depth] = to.crop.size;
    let mut row = [0; MAX_EDGE];
    let row = bytes::part_mut(&mut row, 0, to.crop.width());
    for layer in 0..depth {
        for line in 0..height {
            let (y, z) = (along(line, height), along(layer, depth));
            let target = (y + z * i32::from(height)) as usize * row.len();
            let source = from.crop.index([shared.min[0], new.min[1] + y, new.min[2] + z]);
            if same_rows && source == Some(target) {
                continue;
            }
            if source.is_none() || row.len() > from.crop.width() {
                row.fill(fill);
            }
            if let Some(source) = source {
                let kept =
                    bytes::part_mut(row, (shared.min[0] - new.min[0]) as usize, shared.width());
                read_slots(indices, source, from.width.into(), kept);
            }
            bits::pack(indices, target, to.width.into(), row);
        }
    }
}

/// A plan to drop the unused and repeated entries among 256 consecutive slots.
pub(crate) struct Remap {
    first: u16,
    len: u16,
    /// The slots whose entry stays.
    kept: SlotSet,
    /// The new place of each slot. Unused ones get any.
    places: [u8; SlotSet::LEN],
}

impl Remap {
    pub(crate) const fn new() -> Self {
        Self { first: 0, len: 0, kept: SlotSet::EMPTY, places: [0; SlotSet::LEN] }
    }

    /// Plans for the slots from `first`, as if the cells in `ignored` used none. Returns how many
    /// of them stay.
    pub(crate) fn plan<V: Voxel>(
        &mut self,
        packed: &Packed<'_, V>,
        first: usize,
        ignored: Region,
    ) -> usize {
        let mut used = SlotSet::EMPTY;
        packed.visit_rows(&mut |[x, y, z], slots| {
            let crosses = ignored.contains([ignored.min[0], y, z]);
            for (x, &slot) in (x..).zip(slots) {
                let place = u8::try_from(slot.wrapping_sub(first as u16));
                if let (Ok(place), false) = (place, crosses && ignored.contains([x, y, z])) {
                    used.insert(place);
                }
            }
        });
        self.first = first as u16;
        self.len = (packed.palette.len() - first).min(SlotSet::LEN) as u16;
        self.kept = SlotSet::EMPTY;
        let value = |place: u8| packed.palette.get(first + usize::from(place));
        let mut count = 0;
        for place in (0..self.len).map(|place| place as u8) {
            let twin = |&other: &u8| self.kept.contains(other) && value(other) == value(place);
            self.places[usize::from(place)] = if !used.contains(place) {
                0
            } else if let Some(twin) = (0..place).find(twin) {
                self.places[usize::from(twin)]
            } else {
                self.kept.insert(place);
                count += 1;
                (count - 1) as u8
            };
        }
        count
    }

    /// Carries the plan out. The width stays, and ignored cells are left with any valid slot.
    pub(crate) fn apply<V: Voxel>(&self, bytes: &mut [u8], layout: &mut Layout) {
        let dropped = self.len - self.kept.len() as u16;
        if dropped == 0 {
            return;
        }
        let mut row = [0; MAX_EDGE];
        let mut done = 0;
        while done < layout.crop.volume() {
            let row = bytes::part_mut(&mut row, 0, MAX_EDGE.min(layout.crop.volume() - done));
            read_slots(bytes, done, layout.width.into(), row);
            for slot in row.iter_mut().filter(|slot| **slot >= self.first) {
                *slot = match u8::try_from(*slot - self.first) {
                    Ok(_) if dropped == self.len => 0,
                    Ok(place) => self.first + u16::from(self.places[usize::from(place)]),
                    Err(_) => *slot - dropped,
                };
            }
            bits::pack(bytes, done, layout.width.into(), row);
            done += row.len();
        }
        let mut count = usize::from(self.first);
        for slot in self.first..layout.count {
            if u8::try_from(slot - self.first).ok().is_none_or(|place| self.kept.contains(place)) {
                let (from, to) = (layout.entry_at::<V>(slot.into()), layout.entry_at::<V>(count));
                bytes::shift(bytes, from, to, V::BYTES);
                count += 1;
            }
        }
        layout.count = count as u16;
    }
}
