//! Taking back the bytes that edits have left unused.

use super::directory::Home;
use super::editor::Editor;
use super::reader::AsItIs;
use super::slot::{HEADER_LEN, Slack, Slot};
use crate::bits::{SlotSet, bytes};
use crate::grid::{Crop, Pos};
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
        for chunk in self.state.window.chunks().positions() {
            self.reclaim_chunk(&chunk, evict);
        }
    }

    #[inline(always)]
    fn reclaim_chunk(&mut self, chunk: &Pos, evict: bool) {
        let Some(place) = &self.state.window.place(*chunk) else { return };
        let Some(slot) = &mut self.slot(place.index) else { return };
        match slot.slack {
            Slack::None => {}
            Slack::Cached if evict => self.replace(place.index, Home::Base),
            Slack::Cached => self.state.has_slack = true,
            Slack::Loose if self.revert_if_base(place, &AsItIs) => {}
            Slack::Loose => {
                slot.slack = Slack::None;
                self.tighten(slot, Crop::EMPTY);
                if slot.layout.count == 0 && slot.records_len == 0 {
                    self.replace(place.index, Home::Air);
                }
            }
        }
    }

    /// Shrinks a slot's box, palette and indices to what the cells outside `ignored` need.
    #[inline(never)]
    pub(super) fn tighten(&mut self, slot: &mut Slot, ignored: Crop) {
        let old = *slot;
        let bytes = bytes::tail_mut(self.heap(), slot.at);
        let body = bytes::tail_mut(bytes, HEADER_LEN);
        let crop = solid_box::<V>(&old.layout.view(body), ignored);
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
fn solid_box<V: Voxel>(packed: &Packed<'_, V>, ignored: Crop) -> Crop {
    let (air, mut solid_box) = (packed.palette.find(V::AIR), Crop::EMPTY);
    packed.visit_rows(&mut |start @ [x, y, z], slots| {
        let solids =
            slots.iter().rfold(0u32, |bits, &slot| bits << 1 | u32::from(Some(slot.into()) != air));
        let solids = solids & !ignored.bits_in_row(start);
        if let Some(last) = solids.checked_ilog2() {
            solid_box = solid_box
                .including([x + solids.trailing_zeros() as i32, y, z])
                .including([x + last as i32, y, z]);
        }
    });
    solid_box
}

/// Works down from the last 256 slots, so that the plan fits the stack however wide the palette.
#[inline(always)]
fn drop_unused<V: Voxel>(body: &mut [u8], layout: &mut Layout, ignored: Crop) {
    for group in (0..usize::from(layout.count).div_ceil(SlotSet::LEN)).rev() {
        Remap::plan::<V>(&layout.view(body), group * SlotSet::LEN, ignored)
            .apply::<V>(body, layout);
    }
}
