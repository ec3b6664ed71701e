//! Giving a slot another form in place, so that it is never larger than before or after.
//!
//! 1. The values that the new form does not need are dropped.
//! 2. The stream is transcoded. A cell whose value is not in the palette gets the first free entry.
//! 3. Those cells get their values, which come from the base or the edit and so were never lost.

use super::plan::{Depth, Plan};
use super::recipes::Fill;
use super::{Engine, Work};
use crate::bits::{SlotSet, bytes};
use crate::grid::{Edge, Pos, Runs};
use crate::palette::{ABSENT, Row, Transcoder, Values};
use crate::world::read::{AsItIs, Lens, Mode, Recipe};
use crate::world::store::{Refusal, Slot};

/// Moves the first `values_len` bytes of a slot's values, and its records, to the end of `bytes`. Gives
/// the bytes before them, and the values.
#[inline(never)]
pub(super) fn stow<'a>(
    bytes: &'a mut [u8],
    old: &Slot,
    values_len: usize,
) -> (&'a mut [u8], &'a mut [u8]) {
    let records = bytes.len() - old.records_len;
    shift(bytes, old.records_at(), records, old.records_len);
    shift(bytes, old.values_at(), records - values_len, values_len);
    split(bytes::part_mut(bytes, 0, records), records - values_len)
}

/// Moves what [`stow`] moved to where a new slot has it.
#[inline(never)]
pub(super) fn unstow(bytes: &mut [u8], new: &Slot, values_len: usize) {
    let records = bytes.len() - new.records_len;
    shift(bytes, records - values_len, new.values_at(), values_len);
    shift(bytes, records, new.records_at(), new.records_len);
}

/// A part that is empty may lie past the slot's end.
#[inline]
pub(super) fn shift(bytes: &mut [u8], from: usize, to: usize, len: usize) {
    if len != 0 {
        bytes::shift(bytes, from, to, len);
    }
}

fn split(bytes: &mut [u8], at: usize) -> (&mut [u8], &mut [u8]) {
    debug_assert!(at <= bytes.len());
    bytes.split_at_mut(at.min(bytes.len()))
}

impl Engine<'_> {
    /// Gives the work's chunk the smallest form that `depth` can find, with one cell written if there is
    /// an edit.
    #[inline(always)]
    pub(super) fn reform(
        &mut self,
        work: &mut Work,
        edit: Option<&Fill>,
        depth: Depth,
    ) -> Result<(), Refusal> {
        self.plan_cells(work, edit.map_or(&AsItIs, |edit| edit as &dyn Recipe), depth);
        self.rework(work, edit)
    }

    #[inline(never)]
    fn rework(&mut self, work: &mut Work, edit: Option<&Fill>) -> Result<(), Refusal> {
        let len = work.old.len().max(work.plan.slot.len());
        if self.begin_rework(work, edit.is_some()) {
            let Work { place, old, plan, room, .. } = work;
            let (edge, (row, used)) = (self.window().edge, room.rows());
            let job = &mut Rework {
                lens: Lens::new(self.base, place, old, plan.mode),
                edit,
                row,
                used,
                stage: Stage::Marking,
                live: old.packing.values,
                first: 0,
                value_len: old.packing.value_len,
            };
            job.run(self.store.open(old, len)?, old, plan, edge);
        }
        work.plan.slot.at = work.old.at;
        self.store.finish(&mut work.plan.slot, len);
        Ok(())
    }

    /// Says whether any cells have to be rewritten, and makes the plan's box hold the old ones too.
    #[inline(never)]
    fn begin_rework(&mut self, Work { old, plan, .. }: &mut Work, has_edit: bool) -> bool {
        let new = &plan.slot;
        if !has_edit && old.packing == new.packing && old.hides_base == new.hides_base {
            return false;
        }
        self.note_reform();
        plan.crop = self.store.blocks().patch(old).bounds(self.window().edge).union(plan.crop);
        !new.is_blank()
    }
}

/// What a pass over the rows does.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// Notes which of 256 entries are used. It works down from the last, so that a set holds them however
    /// long the palette.
    Marking,
    Dropping,
    Transcoding,
    Adding,
}

struct Rework<'a> {
    lens: Lens<'a>,
    edit: Option<&'a Fill>,
    row: &'a mut Row,
    used: &'a mut SlotSet,
    /// The values that the palette has for now. A cell with a higher entry is not to be stored.
    live: u16,
    /// The first of the 256 entries, or while values are added the first free entry.
    first: u16,
    stage: Stage,
    value_len: u8,
}

impl Rework<'_> {
    /// All passes run from this one frame, since the base is read at the end of the chain.
    #[inline(always)]
    fn run(&mut self, bytes: &mut [u8], old: &Slot, plan: &Plan, edge: Edge) {
        self.first = self.live.next_multiple_of(SlotSet::LEN as u16);
        self.next_group();
        loop {
            let slot = if self.stage == Stage::Adding { &plan.slot } else { old };
            let rows = &mut Transcoder::in_place(edge, &slot.packing, plan.crop);
            let (stream, values) = &mut self.begin_pass(bytes, slot, &plan.slot);
            if self.stage == Stage::Transcoding {
                rows.repack_to(&plan.slot.packing, stream);
            }
            while let Some([y, z]) = rows.next_row(stream, self.row) {
                self.visit_row(values, [plan.crop.min[0], y, z, plan.crop.size[0]]);
            }
            if !self.end_pass(bytes, old, &plan.slot) {
                return;
            }
        }
    }

    #[inline(never)]
    fn next_group(&mut self) {
        (*self.used, self.stage) =
            (SlotSet::EMPTY, if self.first == 0 { Stage::Transcoding } else { Stage::Marking });
        self.first = self.first.saturating_sub(SlotSet::LEN as u16);
    }

    /// Gives the bytes of the stream and those of the values.
    #[inline(never)]
    fn begin_pass<'b>(
        &mut self,
        bytes: &'b mut [u8],
        slot: &Slot,
        new: &Slot,
    ) -> (&'b mut [u8], &'b mut [u8]) {
        if self.stage != Stage::Transcoding {
            let (stream, values) =
                split(bytes::tail_mut(bytes, slot.header_len()), slot.packing.values_at());
            return (stream, bytes::part_mut(values, 0, slot.packing.values_len()));
        }
        // Only an impure base leaves more values than were measured.
        self.live = self.live.min(new.packing.values);
        let (area, values) =
            stow(bytes, slot, usize::from(self.live) * usize::from(slot.packing.value_len));
        bytes::shift(area, slot.header_len(), 0, slot.packing.stream_len());
        (area, values)
    }

    /// Says whether another pass follows.
    #[inline(never)]
    fn end_pass(&mut self, bytes: &mut [u8], old: &Slot, new: &Slot) -> bool {
        let len = usize::from(old.packing.value_len);
        match self.stage {
            Stage::Marking if self.dropped() == 0 => self.next_group(),
            Stage::Marking => self.stage = Stage::Dropping,
            Stage::Dropping => {
                let values = bytes::tail_mut(bytes, old.values_at());
                for (entry, to) in (self.first..self.live)
                    .filter_map(|entry| Some((entry, self.renumbered(entry)?)))
                {
                    bytes::shift(values, usize::from(entry) * len, usize::from(to) * len, len);
                }
                self.live -= self.dropped();
                self.next_group();
            }
            Stage::Transcoding => {
                bytes::shift(bytes, 0, new.header_len(), new.packing.stream_len());
                unstow(bytes, new, usize::from(self.live) * len);
                (self.stage, self.lens.mode, self.first) = (Stage::Adding, Mode::Solid, self.live);
                return self.live != new.packing.values;
            }
            Stage::Adding => return false,
        }
        true
    }

    #[inline(never)]
    fn dropped(&self) -> u16 {
        (self.live - self.first).min(SlotSet::LEN as u16) - self.used.len() as u16
    }

    /// Where an entry goes when the unused ones among the 256 are dropped.
    #[inline(never)]
    fn renumbered(&self, entry: u16) -> Option<u16> {
        match entry.checked_sub(self.first).map(u8::try_from) {
            _ if entry >= self.live => None,
            None => Some(entry),
            Some(Ok(place)) => {
                self.used.contains(place).then(|| self.first + self.used.count_below(place) as u16)
            }
            Some(Err(_)) => Some(entry - self.dropped()),
        }
    }

    /// Does the stage's work on `len` cells of the row.
    #[inline(never)]
    fn visit_row(&mut self, values: &mut &mut [u8], [x, y, z, mut len]: [u8; 4]) {
        let (mut start, mut run) = ([x.into(), y.into(), z.into()], [0; Runs::LONGEST]);
        while let Some(run @ [_, ..]) = run.get_mut(..Runs::LONGEST.min(len.into())) {
            let mut chosen = 0;
            if self.stage != Stage::Dropping {
                let [stored, written, dead] = &self.read_run(values, &start, run);
                chosen = self.lens.choose(&start, run, *stored, *written) & !dead;
            }
            self.write_run(values, start[0] as usize, run, chosen);
            (start[0], len) = (start[0] + run.len() as i32, len - run.len() as u8);
        }
    }

    /// Fills in the cells that are known without the base. Gives a bit for each that is stored, written, or
    /// has lost its value.
    #[inline(never)]
    fn read_run(&self, bytes: &&mut [u8], start: &Pos, run: &mut [u32]) -> [u32; 3] {
        let values = Values { bytes, value_len: self.value_len };
        run.fill(0);
        let live = if self.stage == Stage::Adding { 0 } else { self.live };
        let edited = self
            .edit
            .map(|edit| (crate::grid::sub(edit.region.min, self.lens.place.cells.min), edit.value));
        let ([mut stored, mut written, mut dead], mut bit, mut pos) = ([0; 3], 1u32, *start);
        for (value, &entry) in run.iter_mut().zip(bytes::tail(self.row, start[0] as usize)) {
            match edited {
                Some((cell, new)) if cell == pos => (*value, written) = (new, bit),
                _ if entry < live => (*value, stored) = (values.get(entry.into()), stored | bit),
                _ if entry != ABSENT => dead |= bit,
                _ => {}
            }
            (bit, pos[0]) = (bit << 1, pos[0] + 1);
        }
        [stored, written, dead]
    }

    #[inline(never)]
    fn write_run(&mut self, bytes: &mut &mut [u8], x: usize, run: &[u32], mut chosen: u32) {
        let value_len = self.value_len;
        for (x, &value) in (x..).zip(run) {
            let Some(&entry) = self.row.get(x) else { return };
            let values = Values { bytes, value_len };
            let is_its_own = entry < self.live && values.get(entry.into()) == value;
            let new = match self.stage {
                Stage::Marking => {
                    if let (Ok(place), true, 1) =
                        (u8::try_from(entry.wrapping_sub(self.first)), is_its_own, chosen & 1)
                    {
                        self.used.insert(place);
                    }
                    entry
                }
                Stage::Dropping if entry != ABSENT => {
                    self.renumbered(entry).unwrap_or_else(|| self.live - self.dropped())
                }
                Stage::Transcoding if chosen & 1 == 0 => ABSENT,
                Stage::Transcoding if !is_its_own => {
                    values.find(value).map_or(self.live, |entry| entry as u16)
                }
                Stage::Adding if entry == self.live => self.add(bytes, value_len, value),
                _ => entry,
            };
            self.row.get_mut(x).into_iter().for_each(|entry| *entry = new);
            chosen >>= 1;
        }
    }

    /// The entry of a value, which is added if it is new. Only an impure base brings too many.
    fn add(&mut self, bytes: &mut [u8], value_len: u8, value: u32) -> u16 {
        let (len, at) = (usize::from(value_len), usize::from(self.first) * usize::from(value_len));
        let known = Values { bytes: bytes::part(bytes, 0, at), value_len }.find(value);
        if known.is_none() && at < bytes.len() {
            bytes::store(bytes, at, len, value);
            self.first += 1;
        }
        known.map_or(self.first - 1, |entry| entry as u16)
    }
}
