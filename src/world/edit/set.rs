//! Writing one cell, in place and without looking at the rest of the chunk.

use super::plan::Depth;
use super::recipes::Fill;
use super::rework::{stow, unstow};
use super::{Changed, Engine, Work};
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

/// The widest index that a slot's header can state. A chunk with no unused values needs no more.
const MAX_WIDTH: u8 = 15;

/// One cell's edit, as its patch sees it.
#[derive(Clone, Copy)]
pub(super) struct CellEdit {
    local: [u8; 3],
    value: u32,
    /// [`ABSENT`] if it was.
    old_entry: u16,
    /// The entry of `value`, which is one past the last if that is new; or [`ABSENT`].
    entry: u16,
}

/// What came of writing a cell as far as its slot's length allows.
pub(super) enum Written {
    Same,
    Done,
    Pending(CellEdit),
}

impl Engine<'_> {
    #[inline(always)]
    pub(in crate::world) fn set(&mut self, pos: &Pos, value: u32) -> Result<(), Error> {
        let local = &mut [0; 3];
        let index = self.window().locate_into(pos, local).ok_or(Error::OutOfBounds)?;
        let (mut stage, mut depth) = (0, None);
        loop {
            let result = match depth {
                Some(depth) => self.set_exactly(pos, value, depth).map(|()| true),
                None => match &self.write_cell(index, Some(pos), local, value) {
                    Written::Same => return Ok(()),
                    Written::Done => break,
                    Written::Pending(edit) => self.repack(index, edit),
                },
            };
            depth = match result {
                Ok(true) => break,
                Ok(false) => Some(Depth::Shallow),
                Err(Refusal::Full(_)) if self.make_room(&mut stage)? => None,
                Err(Refusal::Full(_)) if depth != Some(Depth::Deep) => Some(Depth::Deep),
                Err(refusal) => return Err(refusal.into()),
            };
        }
        self.commit(index, &Changed::One { pos, local }, value);
        Ok(())
    }

    /// Measures the chunk as it will be, and converts it in place. The cell must change.
    #[cold]
    #[inline(never)]
    fn set_exactly(&mut self, pos: &Pos, value: u32, depth: Depth) -> Result<(), Refusal> {
        self.with_work(|engine, work| {
            engine.take_chunk_of_cell(work, pos)?;
            engine.reform(
                work,
                Some(&Fill { region: Region::at(*pos), value, may_claim: false }),
                depth,
            )
        })
    }

    #[inline(never)]
    pub(super) fn take_chunk_of_cell(&self, work: &mut Work, pos: &Pos) -> Result<(), Refusal> {
        self.take_chunk(work, &self.window().place_of_cell(*pos).must()?);
        Ok(())
    }

    /// Makes a cell absent if that gives it its value, and stores it if not. The base is asked only if
    /// `pos` is given.
    #[inline(never)]
    pub(super) fn write_cell(
        &mut self,
        index: usize,
        pos: Option<&Pos>,
        local: &Pos,
        value: u32,
    ) -> Written {
        let (blocks, slot) = (self.store.blocks(), &mut self.store.blocks().slot(index));
        let under = match pos {
            Some(pos) => {
                Some(blocks.own_backdrop(index, slot, local).unwrap_or_else(|| self.base.get(pos)))
            }
            None => slot.hides_base.then_some(0),
        };
        let (patch, packing) = (blocks.patch(slot), &slot.packing);
        let (values, old_entry) = (patch.values(), patch.entry(self.window().edge, local));
        if old_entry.map(|entry| values.get(entry)).or(under) == Some(value) {
            return Written::Same;
        }
        let edit = CellEdit {
            local: per_axis(|a| local[a] as u8),
            value,
            old_entry: old_entry.map_or(ABSENT, |entry| entry as u16),
            entry: if under == Some(value) {
                ABSENT
            } else {
                values.find(value).map_or(packing.values, |entry| entry as u16)
            },
        };
        // An absent cell's entry wraps round to the gap's index, if there is one.
        let (index, stored) =
            (edit.entry.wrapping_add(packing.has_gaps.into()), edit.stored(packing));
        let has_index = index < packing.values + u16::from(packing.has_gaps);
        let (Some(cell), true, 1..) = (packing.crop.index(*local), has_index, stored) else {
            return Written::Pending(edit);
        };
        (slot.packing.stored, slot.slack) = (stored, Slack::Loose);
        let bytes = self.store.bytes_of(slot);
        bits::put(
            bytes::tail_mut(bytes, slot.header_len()),
            cell,
            slot.packing.width.into(),
            index.into(),
        );
        slot.write_edited(bytes);
        self.store.note_slack(slot);
        Written::Done
    }

    /// Makes an edit that changes the slot's length or form. Says false if the slot has to shed its
    /// unused values first.
    #[inline(never)]
    pub(super) fn repack(&mut self, index: usize, edit: &CellEdit) -> Result<bool, Refusal> {
        self.with_work(|engine, work| {
            engine.take_slot(work, index);
            if !engine.plan_growth(work, edit) {
                return Ok(false);
            }
            let (edge, room) = (engine.window().edge, work.old.len().max(work.plan.slot.len()));
            edit.apply(engine.store.open(&mut work.old, room)?, work, edge);
            work.plan.slot.at = work.old.at;
            engine.store.finish(&mut work.plan.slot, room);
            Ok(true)
        })
    }

    #[inline(never)]
    fn plan_growth(&self, Work { old, plan, .. }: &mut Work, edit: &CellEdit) -> bool {
        let (edge, patch) = (self.window().edge, &self.store.blocks().patch(old));
        (plan.slot.packing, plan.slot.slack) = (grown(patch, edge, edit), Slack::Loose);
        let (from, to) = (&old.packing, &plan.slot.packing);
        if !is_in_step(from, to) {
            plan.crop = patch.bounds(edge).including(edit.local());
        }
        let is_wider =
            to.width > from.width && to.values > from.values && from.values >= FEW_VALUES;
        let is_crowded = is_wider && old.slack == Slack::Loose || to.width > MAX_WIDTH;
        from.is_list() || to.values == 0 || !is_crowded && to.values <= to.stored + 1
    }
}

/// Whether the other cells keep their items or indices.
fn is_in_step(from: &Packing, to: &Packing) -> bool {
    to.stored == 0 || from.is_list() && from.item_len == to.item_len || from.has_stream_of(to)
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
fn grown(patch: &Patch<'_>, edge: Edge, edit: &CellEdit) -> Packing {
    let (old, stored) = (&patch.packing, usize::from(edit.stored(&patch.packing)));
    if stored == 0 {
        return Packing::empty(old.value_len);
    }
    let values = usize::from(edit.entry.wrapping_add(1).max(old.values));
    let is_due = edit.old_entry == ABSENT && stored.is_multiple_of(LIST_STRIDE);
    if old.is_list() && !is_due && values <= Packing::MAX_LIST_VALUES {
        return Packing::list(edge, old.value_len, stored, values);
    }
    let crop = patch.bounds(edge).including(edit.local());
    let has_gaps = old.has_gaps || stored < crop.volume();
    let boxed = Packing::boxed(crop, old.value_len, stored, values, has_gaps);
    if boxed.has_stream_of(old) { boxed } else { boxed.or_list(edge) }
}

impl CellEdit {
    fn local(&self) -> Pos {
        per_axis(|a| self.local[a].into())
    }

    /// The cells that a patch stores after it.
    fn stored(&self, old: &Packing) -> u16 {
        (old.stored + u16::from(self.entry != ABSENT))
            .saturating_sub((self.old_entry != ABSENT).into())
    }

    /// Turns the old slot into the planned one, in bytes that have room for either.
    #[inline(never)]
    fn apply(&self, bytes: &mut [u8], Work { old, plan, room, .. }: &mut Work, edge: Edge) {
        let (from, to) = (&old.packing, &plan.slot.packing);
        let values_len = from.values_len().min(to.values_len());
        let (area, _) = stow(bytes, old, values_len);
        if to.stored == 0 {
        } else if is_in_step(from, to) {
            self.put(from, to, bytes::tail_mut(area, old.header_len()), edge);
        } else {
            let (rows, row) = (&mut Transcoder::in_place(edge, from, plan.crop), room.rows().0);
            bytes::shift(area, old.header_len(), 0, from.stream_len());
            rows.repack_to(to, area);
            while let Some(at) = rows.next_row(area, row) {
                if let Some(entry) = row
                    .get_mut(usize::from(self.local[0]))
                    .filter(|_| at == [self.local[1], self.local[2]])
                {
                    *entry = self.entry;
                }
            }
            bytes::shift(area, 0, plan.slot.header_len(), to.stream_len());
        }
        unstow(bytes, &plan.slot, values_len);
        if to.values > from.values {
            to.put_value(
                bytes::tail_mut(bytes, plan.slot.header_len()),
                from.values.into(),
                self.value,
            );
        }
        if from.is_list() && to.is_list() && self.old_entry < to.values {
            drop_if_unused(bytes, &mut plan.slot, self.old_entry.into());
        }
    }

    /// Writes the cell's index, or puts in, replaces or takes out its item.
    #[inline(never)]
    fn put(&self, from: &Packing, to: &Packing, stream: &mut [u8], edge: Edge) {
        if let Some(cell) = to.crop.index(self.local()) {
            bits::put(
                stream,
                cell,
                to.width.into(),
                self.entry.wrapping_add(to.has_gaps.into()).into(),
            );
        } else if let Ok(cell) = edge.index(self.local()).must() {
            let number = Patch { packing: *from, bytes: stream }.items_before(cell);
            let after =
                |entry: u16| (number + usize::from(entry != ABSENT)) * usize::from(to.item_len);
            bytes::shift(
                stream,
                after(self.old_entry),
                after(self.entry),
                from.stream_len() - after(self.old_entry),
            );
            if self.entry != ABSENT {
                to.put_item(stream, number, cell, self.entry.into());
            }
        }
    }
}

/// Keeps a list's palette tight: the last value takes the place of one that no item names.
#[inline(never)]
fn drop_if_unused(bytes: &mut [u8], slot: &mut Slot, entry: usize) {
    let (list, records_at) = (&slot.packing, slot.records_at());
    let (patch, last) = (bytes::tail_mut(bytes, slot.header_len()), usize::from(list.values) - 1);
    if (0..list.stored.into()).any(|number| list.item(patch, number).1 == entry) {
        return;
    }
    for number in 0..list.stored.into() {
        let (cell, named) = list.item(patch, number);
        if named == last {
            list.put_item(patch, number, cell, entry);
        }
    }
    list.put_value(patch, entry, Patch { packing: *list, bytes: patch }.values().get(last));
    slot.packing.values = last as u16;
    super::rework::shift(bytes, records_at, slot.records_at(), slot.records_len);
}
