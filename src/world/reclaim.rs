//! Taking back the bytes that edits have left unused.

use super::directory::Home;
use super::editor::Editor;
use super::slot::{HEADER_LEN, Slack, Slot};
use crate::bits::{SlotSet, bytes};
use crate::grid::{Crop, Region};
use crate::palette::{Layout, Packed, Remap, reshape};
use crate::voxel::Voxel;

impl<V: Voxel> Editor<'_, V> {
    /// Gives every chunk its smallest form, which for a cached one is none if `evict` is set.
    #[cold]
    #[inline(never)]
    pub(super) fn reclaim(&mut self, evict: bool) {
        if !core::mem::take(&mut self.state.has_slack) {
            return;
        }
        for (index, chunk) in self.state.window.chunks().positions().enumerate() {
            let Some(mut slot) = self.slot(index) else { continue };
            match slot.slack {
                Slack::None => {}
                Slack::Cached if evict => self.replace(index, Home::Base),
                Slack::Cached => self.state.has_slack = true,
                Slack::Loose
                    if self
                        .state
                        .window
                        .place(chunk)
                        .is_some_and(|place| !self.reader().is_changed(&place)) =>
                {
                    self.replace(index, Home::Base);
                }
                Slack::Loose => {
                    slot.slack = Slack::None;
                    self.tighten(&mut slot, Region::EMPTY);
                    if slot.layout.count == 0 && slot.records_len == 0 {
                        self.replace(index, Home::Air);
                    }
                }
            }
        }
    }

    /// Shrinks a slot's box, palette and indices to what the cells outside `ignored` need.
    #[inline(never)]
    pub(super) fn tighten(&mut self, slot: &mut Slot, ignored: Region) {
        let old = *slot;
        let bytes = bytes::tail_mut(self.heap(), slot.at);
        let body = bytes::tail_mut(bytes, HEADER_LEN);
        let crop = Crop::of(solid_box::<V>(&old.layout.view(body), ignored));
        slot.layout = Layout::EMPTY;
        if crop.volume() != 0 {
            let mut cropped =
                Layout::with_width(crop, old.layout.count.into(), old.layout.width.into());
            reshape::<V>(body, old.layout, cropped, 0);
            drop_unused::<V>(body, &mut cropped, ignored);
            slot.layout = Layout::cropped(crop, cropped.count.into());
            reshape::<V>(body, cropped, slot.layout, 0);
        }
        if old.records_len != 0 {
            bytes::shift(bytes, old.records_at::<V>(), slot.records_at::<V>(), old.records_len);
        }
        slot.write::<V>(bytes);
        self.release(slot.at + slot.len::<V>(), old.len::<V>() - slot.len::<V>());
    }
}

#[inline(never)]
fn solid_box<V: Voxel>(packed: &Packed<'_, V>, ignored: Region) -> Region {
    let air = packed.palette.find(V::AIR);
    let mut solids = Region::EMPTY;
    packed.visit_rows(&mut |[x, y, z], slots| {
        let mut places = (0..slots.len()).zip(slots).filter(|&(step, &slot)| {
            Some(usize::from(slot)) != air && !ignored.contains([x + step as i32, y, z])
        });
        if let Some((first, _)) = places.next() {
            let last = places.next_back().map_or(first, |(last, _)| last);
            solids = solids.union(Region::new([x + first as i32, y, z], [x + last as i32, y, z]));
        }
    });
    solids
}

/// Works down from the last 256 slots, so that the plan fits the stack however wide the palette.
#[inline(never)]
fn drop_unused<V: Voxel>(body: &mut [u8], layout: &mut Layout, ignored: Region) {
    let mut remap = Remap::new();
    for group in (0..usize::from(layout.count).div_ceil(SlotSet::LEN)).rev() {
        remap.plan::<V>(&layout.view(body), group * SlotSet::LEN, ignored);
        remap.apply::<V>(body, layout);
    }
}
