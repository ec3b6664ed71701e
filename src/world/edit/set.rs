//! Writing one cell, in place and without looking at the rest of the chunk.

use super::plan::Depth;
use super::recipes::Fill;
use super::rework::relay;
use super::{Changed, Engine};
use crate::bits::{self, bytes};
use crate::error::{Error, Invariant};
use crate::grid::{Crop, Edge, Pos, Region, per_axis};
use crate::palette::{ABSENT, Packing, Patch, Transcoder};
use crate::world::read::Reader;
use crate::world::store::{Refusal, Slack, Slot};

/// A list is compared with a box whenever it has grown by this many cells, since that takes a pass.
const LIST_STRIDE: usize = 8;

/// Below this many entries, unused ones are left to maintenance even if they widen a box.
const FEW_VALUES: u16 = 31;

/// One cell's edit, as its patch sees it.
struct CellEdit<'a> {
    local: &'a Pos,
    /// `None` makes it absent.
    value: Option<u32>,
    old_entry: Option<usize>,
    /// The entry of `value`. It is one past the last if the value is new.
    entry: Option<usize>,
}

impl Engine<'_> {
    #[inline(always)]
    pub(in crate::world) fn set(&mut self, pos: &Pos, value: u32) -> Result<(), Error> {
        let Some((index, local)) = &self.locate(pos) else { return Err(Error::OutOfBounds) };
        let changed = match self.with_room(|engine| engine.set_in_place(*index, pos, local, value))
        {
            Ok(Some(changed)) => changed,
            Ok(None) => self
                .with_room(|engine| engine.set_exactly(pos, value, Depth::Shallow))
                .or_else(|refusal| self.set_when_short(pos, value, refusal))?,
            Err(refusal) => self.set_when_short(pos, value, refusal)?,
        };
        if changed {
            self.commit(*index, &Changed::One { pos, local }, value);
        }
        Ok(())
    }

    #[cfg_attr(target_pointer_width = "32", inline(never))]
    fn locate(&self, pos: &Pos) -> Option<(usize, Pos)> {
        self.window().locate(self.window().edge, *pos)
    }

    /// Says whether the cell changed, or `None` if the slot has to shed its unused values first.
    #[inline(never)]
    fn set_in_place(
        &mut self,
        index: usize,
        pos: &Pos,
        local: &Pos,
        value: u32,
    ) -> Result<Option<bool>, Refusal> {
        let (world, slot) = (self.store.blocks(), &mut self.slot(index));
        let under = world.own_backdrop(index, slot, local).unwrap_or_else(|| self.base.get(pos));
        self.store_cell(slot, local, Some(value).filter(|&value| value != under), Some(under))
    }

    #[cold]
    #[inline(never)]
    fn set_when_short(&mut self, pos: &Pos, value: u32, refusal: Refusal) -> Result<bool, Refusal> {
        match refusal {
            Refusal::Full(_) => self.set_exactly(pos, value, Depth::Deep),
            _ => Err(refusal),
        }
    }

    /// Measures the chunk as it will be, and converts it in place. The cell must change.
    #[inline(always)]
    fn set_exactly(&mut self, pos: &Pos, value: u32, depth: Depth) -> Result<bool, Refusal> {
        let place = &self.window().place_of_cell(*pos).must()?;
        let cell = &Fill { region: Region::at(*pos), value, may_claim: false };
        self.reform(place, Some(cell), depth).map(|()| true)
    }

    /// Stores a cell's value, or makes it absent. An absent cell is `under`, if that is known. It says
    /// whether the cell changed, or `None` if the slot has to shed its unused values first.
    #[inline(always)]
    pub(super) fn store_cell(
        &mut self,
        slot: &mut Slot,
        local: &Pos,
        value: Option<u32>,
        under: Option<u32>,
    ) -> Result<Option<bool>, Refusal> {
        let patch = self.store.blocks().patch(slot);
        let (packing, values) = (slot.packing, patch.values());
        let old_entry = patch.entry(self.window().edge, local);
        if old_entry.map(|entry| values.get(entry)).or(under) == value.or(under) {
            return Ok(Some(false));
        }
        let entry = value.map(|value| values.find(value).unwrap_or(packing.values.into()));
        let stored = (packing.stored + u16::from(value.is_some()))
            .saturating_sub(old_entry.is_some().into());
        let index = entry.map_or(packing.has_gaps.then_some(0), |entry| {
            (entry < packing.values.into()).then_some(entry + usize::from(packing.has_gaps))
        });
        let (Some(cell), Some(index), 1..) = (packing.crop.index(*local), index, stored) else {
            return self.repack(slot, &CellEdit { local, value, old_entry, entry }, stored.into());
        };
        (slot.packing.stored, slot.slack) = (stored, Slack::Loose);
        let bytes = self.store.bytes_of(slot);
        bits::put(bytes::tail_mut(bytes, slot.header_len()), cell, packing.width.into(), index);
        slot.write_edited(bytes);
        self.store.note_slack(slot);
        Ok(Some(true))
    }

    /// The way of an edit that changes the slot's length or form.
    #[inline(never)]
    fn repack(
        &mut self,
        old: &mut Slot,
        edit: &CellEdit<'_>,
        stored: usize,
    ) -> Result<Option<bool>, Refusal> {
        let (edge, patch) = (self.window().edge, &self.store.blocks().patch(old));
        let new =
            &mut Slot { packing: grown(patch, edge, edit, stored), slack: Slack::Loose, ..*old };
        let (from, to) = (&{ old.packing }, &{ new.packing });
        let is_wider =
            to.width > from.width && to.values > from.values && from.values >= FEW_VALUES;
        let is_crowded = is_wider && (old.slack == Slack::Loose || to.width > 15);
        if !from.is_list() && to.values != 0 && (is_crowded || to.values > to.stored + 1) {
            return Ok(None);
        }
        let is_in_step = from.is_list() && from.item_len == to.item_len || from.has_stream_of(to);
        let (number, mut bounds) = (edge.index(*edit.local).must()?, Crop::EMPTY);
        let items_before = if from.is_list() { patch.items_before(number) } else { 0 };
        if !is_in_step && to.stored != 0 {
            bounds = patch.bounds(edge).including(*edit.local);
        }
        let (room, from_at, to_at) = (old.len().max(new.len()), old.header_len(), new.header_len());
        let bytes = self.store.open(old, room)?;
        relay(bytes, old, new, from.values_len(), &mut |area, _| {
            let stream = bytes::tail_mut(area, from_at);
            if to.stored == 0 {
            } else if !is_in_step {
                let map = &mut |row: [u8; 2], entries: &mut [u16]| edit.apply_to_row(row, entries);
                Transcoder { edge, from, to, bounds, map }.run(area, from_at, to_at);
            } else if from.is_list() {
                edit.splice(to, stream, from.stream_len(), items_before, number);
            } else if let (Some(cell), Some(entry)) = (to.crop.index(*edit.local), edit.entry) {
                bits::put(stream, cell, to.width.into(), entry + usize::from(to.has_gaps));
            }
        });
        if let (Some(value), true) = (edit.value, to.values > from.values) {
            bytes::store(bytes, new.values_at() + from.values_len(), to.value_len.into(), value);
        }
        if let (Some(entry), true) =
            (edit.old_entry, from.is_list() && to.is_list() && to.stored != 0)
        {
            drop_if_unused(bytes, new, entry);
        }
        new.at = old.at;
        self.store.finish(new, room);
        Ok(Some(true))
    }
}

impl Reader<'_> {
    /// The most that [`grown`] can add to any slot.
    pub(in crate::world) fn worst_set_bytes(&self) -> usize {
        let edge = self.edge();
        let growths = (0..self.window().len()).map(|index| {
            let slot = self.blocks.slot(index);
            let Packing { stored, values, value_len, .. } = slot.packing;
            let (stored, values) = (usize::from(stored) + 1, usize::from(values) + 1);
            let worst = if slot.packing.is_list() && values <= Packing::MAX_LIST_VALUES {
                Packing::list(edge, value_len, stored, values)
            } else {
                let crop = self.blocks.patch(&slot).bounds(edge);
                let size =
                    per_axis(|a| (crop.min[a] + crop.size[a]).max(edge.len() as u8 - crop.min[a]));
                Packing::boxed(Crop { min: [0; 3], size }, value_len, stored, values, true)
                    .or_list(edge)
            };
            let worst = Slot::len_of(&worst, slot.records_len).saturating_sub(slot.len());
            worst.max(value_len.into())
        });
        growths.max().unwrap_or(0)
    }
}

/// The packing that takes an edit: the same form, unless the other is now smaller.
#[inline(never)]
fn grown(patch: &Patch<'_>, edge: Edge, edit: &CellEdit<'_>, stored: usize) -> Packing {
    let old = &patch.packing;
    if stored == 0 {
        return Packing::empty(old.value_len);
    }
    let values = edit.entry.map_or(0, |entry| entry + 1).max(old.values.into());
    let is_due = edit.old_entry.is_none() && stored.is_multiple_of(LIST_STRIDE);
    if old.is_list() && !is_due && values <= Packing::MAX_LIST_VALUES {
        return Packing::list(edge, old.value_len, stored, values);
    }
    let crop = patch.bounds(edge).including(*edit.local);
    let has_gaps = old.has_gaps || stored < crop.volume();
    let boxed = Packing::boxed(crop, old.value_len, stored, values, has_gaps);
    if boxed.has_stream_of(old) { boxed } else { boxed.or_list(edge) }
}

impl CellEdit<'_> {
    fn apply_to_row(&self, [y, z]: [u8; 2], entries: &mut [u16]) {
        let [x, own_y, own_z] = *self.local;
        if let Some(entry) =
            entries.get_mut(x as usize).filter(|_| [y, z] == [own_y as u8, own_z as u8])
        {
            *entry = self.entry.map_or(ABSENT, |entry| entry as u16);
        }
    }

    /// Puts in, replaces or takes out item `number` of a list.
    #[inline(never)]
    fn splice(
        &self,
        list: &Packing,
        stream: &mut [u8],
        old_len: usize,
        number: usize,
        cell: usize,
    ) {
        let at = |is_there: bool| (number + usize::from(is_there)) * usize::from(list.item_len);
        let from = at(self.old_entry.is_some());
        bytes::shift(stream, from, at(self.entry.is_some()), old_len - from);
        if let Some(entry) = self.entry {
            list.put_item(stream, number, cell, entry);
        }
    }
}

/// Keeps a list's palette tight: the last value takes the place of one that no item names.
#[inline(never)]
fn drop_if_unused(bytes: &mut [u8], slot: &mut Slot, entry: usize) {
    let (old, list) = (*slot, slot.packing);
    let (stream, last) =
        (bytes::tail_mut(bytes, old.header_len()), usize::from(list.values).saturating_sub(1));
    if entry > last || (0..list.stored.into()).any(|number| list.item(stream, number).1 == entry) {
        return;
    }
    for number in 0..list.stored.into() {
        let (cell, named) = list.item(stream, number);
        if named == last {
            list.put_item(stream, number, cell, entry);
        }
    }
    let (len, at) = (usize::from(list.value_len), old.values_at());
    bytes::shift(bytes, at + last * len, at + entry * len, len);
    slot.packing.values = last as u16;
    if old.records_len != 0 {
        bytes::shift(bytes, old.records_at(), slot.records_at(), old.records_len);
    }
}
