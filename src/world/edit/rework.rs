//! Giving a slot another form in place, so that it is never larger than before or after.
//!
//! 1. The values that the new form does not need are dropped.
//! 2. The stream is transcoded. A cell whose value is not in the palette gets the first free entry.
//! 3. Those cells get their values, which come from the base or the edit and so were never lost.

use super::Engine;
use super::plan::{Depth, Plan};
use super::recipes::Fill;
use crate::bits::{SlotSet, bytes};
use crate::grid::{Crop, Edge, Place, Pos, Runs};
use crate::palette::{ABSENT, Transcoder, Values};
use crate::world::read::{AsItIs, Lens, Mode, Recipe};
use crate::world::store::{Refusal, Slot};

/// Moves the first `values_len` bytes of a slot's values and its records to the end of `bytes`, lets
/// `rewrite` change all before them, and moves them to where the new slot has them.
#[inline(always)]
pub(super) fn relay(
    bytes: &mut [u8],
    old: &Slot,
    new: &Slot,
    values_len: usize,
    rewrite: &mut dyn FnMut(&mut [u8], &[u8]),
) {
    let values_len = values_len.min(new.packing.values_len());
    let records = bytes.len() - old.records_len;
    let values = records - values_len;
    shift(bytes, old.records_at(), records, old.records_len);
    shift(bytes, old.values_at(), values, values_len);
    if let Some((area, rest)) = bytes.split_at_mut_checked(values) {
        rewrite(area, bytes::part(rest, 0, values_len));
    }
    shift(bytes, values, new.values_at(), values_len);
    shift(bytes, records, new.records_at(), old.records_len);
}

/// A part that is empty may lie past the slot's end.
#[inline]
fn shift(bytes: &mut [u8], from: usize, to: usize, len: usize) {
    if len != 0 {
        bytes::shift(bytes, from, to, len);
    }
}

impl Engine<'_> {
    /// Gives a chunk the smallest form that `depth` can find, with one cell written if there is an edit.
    #[inline(always)]
    pub(super) fn reform(
        &mut self,
        place: &Place,
        edit: Option<&Fill>,
        depth: Depth,
    ) -> Result<(), Refusal> {
        let plan = &mut Plan::new(self.slot(place.index));
        self.plan_reform(plan, place, edit, depth);
        self.rework(plan, place, edit)
    }

    #[inline(never)]
    fn plan_reform(&self, plan: &mut Plan, place: &Place, edit: Option<&Fill>, depth: Depth) {
        self.reader().plan(plan, place, edit.map_or(&AsItIs, |edit| edit as &dyn Recipe), depth);
    }

    #[inline(never)]
    fn rework(
        &mut self,
        plan: &mut Plan,
        place: &Place,
        edit: Option<&Fill>,
    ) -> Result<(), Refusal> {
        let (old, new) = (&mut self.slot(place.index), &mut plan.slot);
        let is_same =
            edit.is_none() && (old.packing, old.hides_base) == (new.packing, new.hides_base);
        if !is_same {
            let history = &mut self.store.state.history;
            history.reforms = history.reforms.wrapping_add(1);
        }
        let room = old.len().max(new.len());
        if !is_same && !new.is_blank() {
            let edge = self.window().edge;
            let job = &mut Rework {
                lens: Lens::new(self.base, place, old, plan.mode),
                edit: edit.map(|edit| (place.crop(&edit.region).min, edit.value)),
                bounds: self.store.blocks().patch(old).bounds(edge).union(plan.crop),
                edge,
                live: old.packing.values.into(),
            };
            let bytes = self.store.open(old, room)?;
            job.drop_values(bytes, old);
            job.transcode(bytes, old, new);
            job.add_values(bytes, new);
        }
        new.at = old.at;
        self.store.finish(new, room);
        Ok(())
    }
}

struct Rework<'a> {
    lens: Lens<'a>,
    edit: Option<([u8; 3], u32)>,
    bounds: Crop,
    edge: Edge,
    /// The values that the palette has for now. A cell with a higher entry is not to be stored.
    live: usize,
}

impl Rework<'_> {
    /// Hands `visit` each entry of a row, with the cell's value if it is to be stored. With
    /// [`Mode::Solid`] and `all`, every cell has one.
    #[inline(never)]
    fn visit_row(
        &self,
        values: Values<'_>,
        [y, z]: [u8; 2],
        entries: &mut [u16],
        all: bool,
        visit: &mut dyn FnMut(&mut u16, Option<u32>),
    ) {
        let mut start: Pos = [self.bounds.min[0].into(), y.into(), z.into()];
        let mut rest = bytes::part_mut(entries, self.bounds.min[0].into(), self.bounds.width());
        while let Some(entries @ [_, ..]) = rest.split_off_mut(..rest.len().min(Runs::LONGEST)) {
            let mut run = [0; Runs::LONGEST];
            let run = bytes::part_mut(&mut run, 0, entries.len());
            let (mut stored, mut dead, mut written, mut bit) = (0, 0, 0, 1u32);
            for ((value, &entry), x) in run.iter_mut().zip(&*entries).zip(start[0] as u8..) {
                match self.edit {
                    Some((cell, new)) if cell == [x, y, z] => (*value, written) = (new, bit),
                    _ if usize::from(entry) < self.live => {
                        (*value, stored) = (values.get(entry.into()), stored | bit)
                    }
                    _ if entry != ABSENT => dead |= bit,
                    _ => {}
                }
                bit <<= 1;
            }
            let chosen = self.lens.choose(&start, run, stored, written);
            let mut chosen = if all { u32::MAX } else { chosen & !dead };
            for (entry, &value) in entries.iter_mut().zip(&*run) {
                visit(entry, (chosen & 1 == 1).then_some(value));
                chosen >>= 1;
            }
            start[0] += entries.len() as i32;
        }
    }

    /// Runs `map` over a slot's rows, with its values at hand.
    #[inline(always)]
    fn remap(
        &self,
        bytes: &mut [u8],
        slot: &Slot,
        map: &mut dyn FnMut(&mut [u8], [u8; 2], &mut [u16]),
    ) {
        let Some((stream, values)) = bytes.split_at_mut_checked(slot.values_at()) else { return };
        let (packing, map) =
            (&slot.packing, &mut |row, entries: &mut [u16]| map(values, row, entries));
        Transcoder { edge: self.edge, from: packing, to: packing, bounds: self.bounds, map }
            .remap(bytes::tail_mut(stream, slot.header_len()));
    }

    /// Works down from the last 256 entries, so that the set fits the stack however long the palette.
    #[inline(never)]
    fn drop_values(&mut self, bytes: &mut [u8], old: &Slot) {
        let value_len = old.packing.value_len;
        for first in (0..self.live.div_ceil(SlotSet::LEN)).rev().map(|group| group * SlotSet::LEN) {
            let mut used = SlotSet::EMPTY;
            self.remap(bytes, old, &mut |bytes, row, entries| {
                let values = Values { bytes, value_len };
                self.visit_row(values, row, entries, false, &mut |&mut entry, value| {
                    let entry = usize::from(entry);
                    if let (Ok(place), true) =
                        (u8::try_from(entry.wrapping_sub(first)), entry < self.live)
                        && value == Some(values.get(entry))
                    {
                        used.insert(place);
                    }
                });
            });
            self.keep_only(bytes, old, first, &used);
        }
    }

    #[inline(never)]
    fn keep_only(&mut self, bytes: &mut [u8], old: &Slot, first: usize, used: &SlotSet) {
        let dropped = (self.live - first).min(SlotSet::LEN) - used.len();
        if dropped == 0 {
            return;
        }
        let (live, len) = (self.live, usize::from(old.packing.value_len));
        let renumbered = |entry: usize| match (
            entry.checked_sub(first),
            u8::try_from(entry.wrapping_sub(first)),
        ) {
            _ if entry >= live => None,
            (None, _) => Some(entry),
            (_, Ok(place)) => used.contains(place).then(|| first + used.count_below(place)),
            _ => Some(entry - dropped),
        };
        let mut previous = (ABSENT, ABSENT);
        self.remap(bytes, old, &mut |_, _, entries| {
            for entry in entries.iter_mut().filter(|entry| **entry != ABSENT) {
                if *entry != previous.0 {
                    previous =
                        (*entry, renumbered((*entry).into()).unwrap_or(live - dropped) as u16);
                }
                *entry = previous.1;
            }
        });
        let values = bytes::tail_mut(bytes, old.values_at());
        for (entry, to) in (first..live).filter_map(|entry| Some((entry, renumbered(entry)?))) {
            bytes::shift(values, entry * len, to * len, len);
        }
        self.live -= dropped;
    }

    #[inline(never)]
    fn transcode(&mut self, bytes: &mut [u8], old: &Slot, new: &Slot) {
        // Only an impure base leaves more values than were measured.
        self.live = self.live.min(new.packing.values.into());
        let (live, value_len) = (self.live, old.packing.value_len);
        relay(bytes, old, new, live * usize::from(value_len), &mut |area, bytes| {
            let values = Values { bytes, value_len };
            let map = &mut |row, entries: &mut [u16]| {
                self.visit_row(values, row, entries, false, &mut |entry, value| {
                    *entry = match value {
                        None => ABSENT,
                        Some(value)
                            if usize::from(*entry) < live
                                && values.get((*entry).into()) == value =>
                        {
                            *entry
                        }
                        Some(value) => values.find(value).unwrap_or(live) as u16,
                    };
                });
            };
            Transcoder {
                edge: self.edge,
                from: &old.packing,
                to: &new.packing,
                bounds: self.bounds,
                map,
            }
            .run(area, old.header_len(), new.header_len());
        });
    }

    #[inline(never)]
    fn add_values(&mut self, bytes: &mut [u8], new: &Slot) {
        let (live, all, value_len) =
            (self.live, usize::from(new.packing.values), new.packing.value_len);
        let (len, mut count) = (usize::from(value_len), live);
        if live == all {
            return;
        }
        (self.lens.mode, self.live) = (Mode::Solid, 0);
        self.remap(bytes, new, &mut |bytes, row, entries| {
            self.visit_row(
                Values { bytes: &[], value_len },
                row,
                entries,
                true,
                &mut |entry, value| {
                    let Some(value) = value.filter(|_| usize::from(*entry) == live) else { return };
                    let known =
                        Values { bytes: bytes::part(bytes, 0, count * len), value_len }.find(value);
                    if known.is_none() && count < all {
                        bytes::store(bytes, count * len, len, value);
                        count += 1;
                    }
                    *entry = known.unwrap_or(count - 1) as u16;
                },
            );
        });
    }
}
