//! Single edits, made in place so that they need no room for a second copy of the chunk.

use super::directory::{Entry, Home};
use super::editor::Editor;
use super::reader::Reader;
use super::recipe::{Need, Recipe, head_of};
use super::slot::{self, HEADER_LEN, Slack, Slot, slot_len};
use crate::bits::{self, bytes};
use crate::error::{Error, Full};
use crate::grid::{self, Crop, Place, Pos, Region};
use crate::metadata::{self, Head, Record, Splice};
use crate::palette::{Layout, reshape};
use crate::voxel::Voxel;

/// A chunk as it is, with one thing changed.
#[derive(Clone, Copy)]
pub(super) enum Edit<'a, V> {
    Fill(Region, V),
    SetRecord(Record<'a>),
    RemoveRecords(Pos, Option<u16>),
}

impl<V: Voxel> Recipe<V> for Edit<'_, V> {
    fn extent(&self, world: &Reader<'_, V>, place: &Place) -> Crop {
        match self {
            Self::Fill(region, value) if *value != V::AIR => {
                world.extent(place).union(place.crop(region))
            }
            _ => world.extent(place),
        }
    }

    fn read_row(&self, world: &Reader<'_, V>, place: &Place, start: &Pos, row: &mut [V]) {
        world.read_own(place, start, row);
        if let Self::Fill(region, value) = self
            && let Some((_, part)) = overlap(region, place, start, row)
        {
            part.fill(*value);
        }
    }

    fn visit_records(
        &self,
        world: &Reader<'_, V>,
        place: &Place,
        visit: &mut dyn FnMut(&Record<'_>),
    ) {
        let mut pending = if let Self::SetRecord(new) = self { Some(new) } else { None };
        world.visit_records(place, &mut |old| match self {
            Self::RemoveRecords(pos, kind)
                if old.pos == *pos && kind.is_none_or(|kind| kind == old.kind) => {}
            _ => visit(
                pending.take_if(|new| (new.pos, new.kind) == (old.pos, old.kind)).unwrap_or(old),
            ),
        });
        pending.into_iter().for_each(visit);
    }

    fn reads_world(&self) -> bool {
        true
    }
}

/// The part of a row that lies in `region`, and the world position that it starts at.
#[inline(never)]
pub(super) fn overlap<'a, V>(
    region: &Region,
    place: &Place,
    local: &Pos,
    row: &'a mut [V],
) -> Option<(Pos, &'a mut [V])> {
    let [x, y, z] = grid::add(*local, place.cells.min);
    let first = x.max(region.min[0]);
    let end = row.len().min((region.max[0].abs_diff(x) as usize).saturating_add(1));
    Some(([first, y, z], row.get_mut(first.abs_diff(x) as usize..end)?))
        .filter(|_| region.contains([first, y, z]))
}

impl<V: Voxel> Editor<'_, V> {
    /// Writes a cell if its chunk takes it as it is, and says whether the cell changed.
    #[inline(never)]
    fn try_set(&mut self, pos: &Pos, value: V) -> Option<bool> {
        let (index, local) = self.state.window.locate(self.state.window.edge, *pos)?;
        let buffer = self.buffer.bytes_mut();
        let changed = match Entry::read(buffer, index).home() {
            Home::Slot(at) => slot::try_set(buffer, at, local, value),
            Home::Air => (value == V::AIR).then_some(false),
            Home::Base => (self.base.get(*pos) == value).then_some(false),
        }?;
        if changed {
            self.state.has_slack = true;
            self.state.mark_unsaved(buffer, index);
            self.state.mark_around_cell(buffer, index, *pos, local);
        }
        Some(changed)
    }

    #[inline(always)]
    pub(super) fn set(&mut self, pos: &Pos, value: V) -> Result<(), Error> {
        match self.try_set(pos, value) {
            Some(_) => Ok(()),
            None => self.apply(pos, &Edit::Fill(Region::at(*pos), value)),
        }
    }

    /// Makes an edit in the chunk of `pos`. It fails only if the contents after it do not fit.
    #[inline(always)]
    pub(super) fn apply(&mut self, pos: &Pos, edit: &Edit<'_, V>) -> Result<(), Error> {
        let Some(place) = &self.state.window.place_of_cell(*pos) else {
            return Err(Error::OutOfBounds);
        };
        self.with_room(|editor| match editor.home(place.index) {
            Home::Slot(_) => editor.edit_slot(place, edit),
            _ => editor.rebuild(place, edit),
        })?;
        self.touch(place, if let Edit::Fill(cell, _) = edit { cell } else { &Region::EMPTY });
        Ok(())
    }

    #[inline(never)]
    fn edit_slot(&mut self, place: &Place, edit: &Edit<'_, V>) -> Result<(), Full> {
        let Some(slot) = &mut self.slot(place.index) else { return Ok(()) };
        if let Edit::Fill(cell, value) = edit
            && self.should_tighten(place, slot, cell, *value)
        {
            self.tighten(slot, Crop::EMPTY);
        }
        self.in_place(place, slot, edit).or_else(|_| self.exactly(place, slot, edit))
    }

    /// Unused entries would otherwise pile up, and widen every cell.
    #[inline(never)]
    fn should_tighten(&self, place: &Place, slot: &Slot, cell: &Region, value: V) -> bool {
        let local = grid::sub(cell.min, place.cells.min);
        slot.slack == Slack::Loose
            && Growth::of(slot, self.buffer.bytes(), local, value).layout.width > slot.layout.width
    }

    /// The way when room is short. The chunk first sheds all that the edit makes needless, so that
    /// it is never larger than before or after.
    #[inline(always)]
    fn exactly(&mut self, place: &Place, slot: &mut Slot, edit: &Edit<'_, V>) -> Result<(), Full> {
        let need = self.need(place, edit);
        if let Need::Entry(home) = need {
            self.replace(place.index, home);
            return Ok(());
        }
        self.reserve(need.len().saturating_sub(slot.len::<V>()))?;
        self.tighten(
            slot,
            if let Edit::Fill(cell, _) = edit { place.crop(cell) } else { Crop::EMPTY },
        );
        let made = self.in_place(place, slot, edit);
        debug_assert!(made.is_ok() && slot.len::<V>() == need.len());
        made
    }

    #[inline(never)]
    fn in_place(&mut self, place: &Place, slot: &mut Slot, edit: &Edit<'_, V>) -> Result<(), Full> {
        let head = |editor: &Self, pos, kind, payload| {
            head_of(&editor.reader(), place, Record { pos, kind, payload })
        };
        match *edit {
            Edit::Fill(cell, value) => {
                self.grow_and_set(slot, grid::sub(cell.min, place.cells.min), value)?
            }
            Edit::SetRecord(Record { pos, kind, payload }) => {
                let list = slot.records::<V>(bytes::tail(self.buffer.bytes(), slot.at));
                let splice = Splice::new(list, head(self, pos, kind, payload), payload);
                self.rewrite_records(slot, splice.new_len(), &mut |list| {
                    splice.apply(list);
                    splice.new_len()
                })?;
            }
            Edit::RemoveRecords(pos, kind) => {
                let cell = head(self, pos, 0, &[]).cell as usize;
                self.rewrite_records(slot, 0, &mut |list| metadata::remove(list, cell, kind).0)?;
            }
        }
        self.store_as_loose(slot);
        Ok(())
    }

    pub(super) fn store_as_loose(&mut self, slot: &mut Slot) {
        (slot.slack, self.state.has_slack) = (Slack::Loose, true);
        slot.write::<V>(bytes::tail_mut(self.heap(), slot.at));
    }

    /// Gives `rewrite` the records with room for at least `room` bytes; it returns their new length.
    #[inline(never)]
    fn rewrite_records(
        &mut self,
        slot: &mut Slot,
        room: usize,
        rewrite: &mut dyn FnMut(&mut [u8]) -> usize,
    ) -> Result<(), Full> {
        let room = room.max(slot.records_len);
        let roomy_len = slot_len::<V>(slot.layout, room);
        self.reserve(roomy_len - slot.len::<V>())?;
        self.extend(slot, roomy_len - slot.len::<V>());
        slot.records_len = rewrite(bytes::part_mut(
            bytes::tail_mut(self.heap(), slot.at + slot.records_at::<V>()),
            0,
            room,
        ));
        self.release(slot.at + slot.len::<V>(), roomy_len - slot.len::<V>());
        slot.write::<V>(bytes::tail_mut(self.heap(), slot.at));
        Ok(())
    }

    /// Adds a record to a chunk that has a slot, and returns its payload to be filled.
    #[inline(always)]
    pub(crate) fn append_record(&mut self, index: usize, head: &Head) -> Result<&mut [u8], Full> {
        self.with_room(|editor| editor.grow_records(index, head.stored_len()))?;
        Ok(self.write_last_head(index, head))
    }

    #[inline(never)]
    fn grow_records(&mut self, index: usize, by: usize) -> Result<(), Full> {
        let Some(slot) = &mut self.slot(index) else { return Err(Full(usize::MAX)) };
        let extra = slot_len::<V>(slot.layout, slot.records_len + by) - slot.len::<V>();
        self.reserve(extra)?;
        self.extend(slot, extra);
        slot.records_len += by;
        slot.write::<V>(bytes::tail_mut(self.heap(), slot.at));
        Ok(())
    }

    #[inline(never)]
    fn write_last_head(&mut self, index: usize, head: &Head) -> &mut [u8] {
        let end = self.slot(index).map_or(head.stored_len(), |slot| slot.at + slot.len::<V>());
        let record = bytes::part_mut(self.heap(), end - head.stored_len(), head.stored_len());
        metadata::write(record, 0, *head, &[]);
        bytes::tail_mut(record, metadata::HEAD_LEN)
    }

    /// Widens the box and the palette as far as one cell needs, and writes it.
    fn grow_and_set(&mut self, slot: &mut Slot, local: Pos, value: V) -> Result<(), Full> {
        let growth = Growth::of(slot, self.buffer.bytes(), local, value);
        let (old, new) = (*slot, growth.layout);
        let extra = new.len::<V>() - old.layout.len::<V>();
        self.reserve(extra)?;
        self.extend(slot, extra);
        slot.layout = new;
        let bytes = bytes::tail_mut(self.heap(), slot.at);
        if old.records_len != 0 {
            bytes::shift(bytes, old.records_at::<V>(), slot.records_at::<V>(), old.records_len);
        }
        let body = bytes::tail_mut(bytes, HEADER_LEN);
        reshape::<V>(body, old.layout, new, growth.air_slot.unwrap_or(0) as u16);
        if let Some(air_slot) = growth.air_slot {
            new.store_entry(body, air_slot, V::AIR);
        }
        if let Some(cell) = new.crop.index(local) {
            new.store_entry(body, growth.value_slot, value);
            bits::put(body, cell, new.width.into(), growth.value_slot);
        }
        Ok(())
    }
}

/// The layout that a slot needs to take one more cell.
struct Growth {
    layout: Layout,
    value_slot: usize,
    /// The slot for the other cells that a larger box brings in.
    air_slot: Option<usize>,
}

impl Growth {
    #[inline(never)]
    fn of<V: Voxel>(slot: &Slot, buffer: &[u8], local: Pos, value: V) -> Self {
        let old = slot.layout;
        if value == V::AIR && old.crop.index(local).is_none() {
            return Self { layout: old, value_slot: 0, air_slot: None };
        }
        let palette = old.view::<V>(bytes::tail(buffer, slot.at + HEADER_LEN)).palette;
        let crop = old.crop.including(local);
        let mut count = usize::from(old.count);
        let mut slot_for = |value| {
            palette.find(value).unwrap_or_else(|| {
                count += 1;
                count - 1
            })
        };
        let air_slot = (crop.volume() > old.crop.volume() + 1).then(|| slot_for(V::AIR));
        let value_slot = slot_for(value);
        Self { layout: Layout::cropped(crop, count), value_slot, air_slot }
    }
}
