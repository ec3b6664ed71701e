//! Writing what differs in one chunk.
//!
//! A list or a box is written as it lies in its slot. A whole slot is compared with the base first, so
//! that it hides no mend, and so is every slot for version 1.

use super::records;
use super::tag::{At, Form, Piece, RecordForm, Tag, Version, varint_len};
use crate::bits::{self, bytes};
use crate::codec::stream::{Halt, Output};
use crate::codec::{Entries, write_indexed, write_value};
use crate::grid::{Edge, Place, Pos, Runs};
use crate::palette::{MAX_VALUES, Packing, Rows, Survey, Values};
use crate::world::{AsItIs, Mode, Preview, Reader, Slot};

/// In a stored box, the bit that says that index 0 is a cell as in the base.
pub(super) const HAS_GAPS: u32 = 1 << 30;

/// How one chunk is to be written.
pub(in crate::save) struct Entry<'a> {
    world: &'a Reader<'a>,
    place: &'a Place,
    slot: &'a Slot,
    version: Version,
    form: Form,
    records: RecordForm,
    /// What the comparison with the base found, if there was one.
    compared: Option<Packing>,
}

impl<'a> Entry<'a> {
    #[inline(always)]
    pub(in crate::save) fn of(
        world: &'a Reader<'a>,
        place: &'a Place,
        slot: &'a Slot,
        version: Version,
    ) -> Self {
        let mut entry = Self::undecided(world, place, slot, version);
        entry.decide();
        entry
    }

    /// With [`Self::decide`], it is [`Self::of`] without a second copy on the stack.
    #[inline(always)]
    pub(in crate::save) fn undecided(
        world: &'a Reader<'a>,
        place: &'a Place,
        slot: &'a Slot,
        version: Version,
    ) -> Self {
        let (form, records) = (Form::Unchanged, RecordForm::Unchanged);
        Self { world, place, slot, version, form, records, compared: None }
    }

    #[inline(always)]
    pub(in crate::save) fn decide(&mut self) {
        if self.choose() {
            self.compare();
        }
    }

    /// Whether the chunk is the base's.
    pub(in crate::save) fn is_empty(&self) -> bool {
        self.form == Form::Unchanged && self.records == RecordForm::Unchanged
    }

    /// Says whether the cells have to be compared with the base.
    #[inline(never)]
    fn choose(&mut self) -> bool {
        let (slot, packing) = (self.slot, &self.slot.packing);
        if slot.records_len != 0 || slot.hides_records {
            self.records =
                records::choose(&self.world.record_lists(self.place, slot), self.version);
        }
        if self.version == Version::One
            || slot.hides_base
            || usize::from(packing.values) > MAX_VALUES
        {
            return true;
        } else if packing.stored == 0
            || !packing.is_list() && !self.world.cells_differ(self.place, slot)
        {
            return false;
        }
        let most_as_singles = usize::from(packing.stored) * (2 + usize::from(packing.value_len));
        self.form = if packing.is_list() || most_as_singles <= indexed_len(packing) {
            Form::Singles
        } else {
            Form::Indexed
        };
        false
    }

    #[inline(always)]
    fn preview(&self, mode: Mode) -> Preview<'a> {
        Preview::new(self.world, self.place, self.slot, &AsItIs, mode)
    }

    #[inline(never)]
    fn compare(&mut self) {
        let (preview, survey) = (&mut self.preview(Mode::Differing), &mut { Survey::NEW });
        survey.begin_values(preview.extent());
        let values = survey.count_values(preview);
        self.note_measured(survey, values);
        let singles = &mut (self.singles(), 0);
        while survey
            .step(preview, |start, run, stored| self.count_run(singles, start, run, stored))
            .is_some()
        {}
        // Version 1 has no gaps, so its box is measured again with all its cells.
        if self.version == Version::One {
            preview.lens.mode = Mode::All;
            survey.begin_values(self.packing().crop);
            let values = survey.count_values(preview);
            self.note_measured(survey, values);
        }
        self.choose_form(singles.1);
    }

    /// Keeps the first count of the cells that differ, and begins a pass over their box.
    #[inline(never)]
    fn note_measured(&mut self, survey: &mut Survey, values: usize) {
        let boxed = survey.measured(values, self.slot.packing.value_len);
        self.compared = Some(Packing { stored: self.compared.unwrap_or(boxed).stored, ..boxed });
        survey.begin(boxed.crop);
    }

    #[inline(never)]
    fn choose_form(&mut self, singles_len: usize) {
        let boxed = self.packing();
        let indexed_len =
            if usize::from(boxed.values) <= MAX_VALUES { indexed_len(boxed) } else { usize::MAX };
        let raw_len = if boxed.has_gaps {
            usize::MAX
        } else {
            4 + boxed.crop.volume() * usize::from(boxed.value_len)
        };
        self.form = match singles_len.min(indexed_len).min(raw_len) {
            0 => Form::Unchanged,
            least if least == singles_len => Form::Singles,
            least if least == indexed_len => Form::Indexed,
            _ => Form::Raw,
        };
    }

    #[inline(never)]
    fn count_run(
        &self,
        (singles, len): &mut (Singles, usize),
        start: &Pos,
        run: &[u32],
        stored: u32,
    ) {
        for (cell, value) in stored_cells(self.world.edge(), start, run, stored) {
            let (step, value) = singles.next(cell, value);
            *len += varint_len(step) + value.map_or(0, |_| self.slot.packing.value_len.into());
        }
    }

    fn packing(&self) -> &Packing {
        self.compared.as_ref().unwrap_or(&self.slot.packing)
    }

    fn singles(&self) -> Singles {
        Singles { left: self.packing().stored, next: 0, previous: 0, version: self.version }
    }

    /// `table` is room for a palette.
    #[inline(always)]
    pub(in crate::save) fn write(
        &self,
        output: &mut Output<'_>,
        at: At,
        table: &mut dyn Entries,
    ) -> Result<(), Halt> {
        let Self { version, form, records, .. } = *self;
        Tag { version, form, records, needs_bench: false }.write(output, &at)?;
        match (self.form, &self.compared) {
            (Form::Unchanged, _) => {}
            (Form::Singles, None) if self.slot.packing.is_list() => {
                write_list(output, self.world, self.slot, &mut { Piece::EMPTY })?
            }
            (Form::Singles | Form::Raw, _) => self.write_cells(output)?,
            (_, None) => write_patch(output, self.world, self.slot)?,
            (_, Some(boxed)) => self.write_compared(output, boxed, table)?,
        }
        if self.records == RecordForm::Unchanged { Ok(()) } else { self.write_records(output) }
    }

    #[inline(never)]
    fn write_records(&self, output: &mut Output<'_>) -> Result<(), Halt> {
        records::write(output, &self.world.record_lists(self.place, self.slot), self.records)
    }

    /// The mode in which a preview gives the cells of the chosen form.
    fn mode(&self) -> Mode {
        match self.compared {
            None => Mode::Kept,
            Some(_) if self.version == Version::One && self.form != Form::Singles => Mode::All,
            Some(_) => Mode::Differing,
        }
    }

    /// Writes singles or a raw box.
    #[inline(never)]
    fn write_cells(&self, output: &mut Output<'_>) -> Result<(), Halt> {
        if self.form == Form::Raw {
            write_box_head(output, self.packing(), Form::Raw)?;
        }
        let (rows, singles, mut run) =
            (&self.preview(self.mode()), &mut self.singles(), [0; Runs::LONGEST]);
        let mut start = Runs::first(self.packing().crop);
        while let Some(run @ [_, ..]) = run.get_mut(..start.len) {
            let stored = rows.read(&start.pos, run);
            self.write_run(output, singles, &start.pos, run, stored)?;
            start.advance();
        }
        Ok(())
    }

    #[inline(never)]
    fn write_run(
        &self,
        output: &mut Output<'_>,
        singles: &mut Singles,
        start: &Pos,
        run: &[u32],
        stored: u32,
    ) -> Result<(), Halt> {
        let value_len = self.slot.packing.value_len;
        stored_cells(self.world.edge(), start, run, stored).try_for_each(|(cell, value)| match self
            .form
        {
            Form::Raw => write_value(output, value_len, value),
            _ => singles.write(output, &mut { Piece::EMPTY }, value_len, cell, value),
        })
    }

    #[inline(never)]
    fn write_compared(
        &self,
        output: &mut Output<'_>,
        boxed: &Packing,
        table: &mut dyn Entries,
    ) -> Result<(), Halt> {
        write_box_head(output, boxed, Form::Indexed)?;
        write_indexed(output, &self.preview(self.mode()), boxed, table)
    }
}

/// Whether a slot's entry in version 2 is its list and nothing else. Most are, and they can be written
/// without working out where their chunk lies.
#[inline(always)]
pub(in crate::save) fn is_plain_list(slot: &Slot) -> bool {
    let has_records = slot.records_len != 0 || slot.hides_records;
    slot.packing.is_list() && slot.packing.stored != 0 && !slot.hides_base && !has_records
}

#[inline(always)]
pub(in crate::save) fn write_plain_list(
    output: &mut Output<'_>,
    world: &Reader<'_>,
    slot: &Slot,
    skipped: usize,
) -> Result<(), Halt> {
    let mut piece = Piece::EMPTY;
    piece.push_tag_of_singles(skipped);
    write_list(output, world, slot, &mut piece)
}

/// Writes what `piece` holds, and then a list as singles.
#[inline(never)]
fn write_list(
    output: &mut Output<'_>,
    world: &Reader<'_>,
    slot: &Slot,
    piece: &mut Piece,
) -> Result<(), Halt> {
    let (list, bytes) = (&slot.packing, world.blocks.patch(slot).bytes);
    let values = Values { bytes: bytes::tail(bytes, list.stream_len()), value_len: list.value_len };
    let mut singles = Singles { left: list.stored, next: 0, previous: 0, version: Version::Two };
    (0..list.stored.into()).try_for_each(|number| {
        let (cell, entry) = list.item(bytes, number);
        singles.write(output, piece, list.value_len, cell, values.get(entry))
    })
}

const fn indexed_len(boxed: &Packing) -> usize {
    5 + boxed.values_len() + boxed.stream_len()
}

/// The number and value of each cell of a run that has its bit.
#[inline(always)]
fn stored_cells<'r>(
    edge: Edge,
    &[x, y, z]: &Pos,
    run: &'r [u32],
    stored: u32,
) -> impl Iterator<Item = (usize, u32)> + 'r {
    let first = (x + (y + z * edge.len() as i32) * edge.len() as i32) as usize;
    run.iter()
        .enumerate()
        .filter(move |&(step, _)| stored >> step & 1 == 1)
        .map(move |(step, &value)| (first + step, value))
}

#[inline(never)]
fn write_box_head(output: &mut Output<'_>, boxed: &Packing, form: Form) -> Result<(), Halt> {
    let [a, b, c, d] =
        (boxed.crop.to_bits() | if boxed.has_gaps { HAS_GAPS } else { 0 }).to_le_bytes();
    output.put(bytes::part(
        &[a, b, c, d, boxed.values.wrapping_sub(1) as u8],
        0,
        if form == Form::Raw { 4 } else { 5 },
    ))
}

#[inline(never)]
fn write_patch(output: &mut Output<'_>, world: &Reader<'_>, slot: &Slot) -> Result<(), Halt> {
    let patch = &world.blocks.patch(slot);
    write_box_head(output, &patch.packing, Form::Indexed)?;
    output.put(patch.values().bytes)?;
    let bits = patch.packing.crop.volume() * usize::from(patch.packing.width);
    output.put(bytes::part(patch.bytes, 0, bits / 8))?;
    // What follows the last index in RAM is left over from other forms.
    let last = bytes::u8_at(patch.bytes, bits / 8) & bits::mask(bits as u32 % 8) as u8;
    output.put(bytes::part(&[last], 0, usize::from(!bits.is_multiple_of(8))))
}

/// The state of a run of singles.
struct Singles {
    left: u16,
    next: usize,
    /// It starts as air.
    previous: u32,
    version: Version,
}

impl Singles {
    /// The varint for a cell, and its value unless that is left out.
    fn next(&mut self, cell: usize, value: u32) -> (usize, Option<u32>) {
        let skipped = cell.saturating_sub(core::mem::replace(&mut self.next, cell + 1));
        self.left = self.left.saturating_sub(1);
        let (more, is_same) =
            (usize::from(self.left != 0), core::mem::replace(&mut self.previous, value) == value);
        match self.version {
            Version::One => (skipped << 1 | more, Some(value)),
            Version::Two => {
                (skipped << 2 | usize::from(is_same) << 1 | more, Some(value).filter(|_| !is_same))
            }
        }
    }

    #[inline(always)]
    fn write(
        &mut self,
        output: &mut Output<'_>,
        piece: &mut Piece,
        value_len: u8,
        cell: usize,
        value: u32,
    ) -> Result<(), Halt> {
        let (step, value) = self.next(cell, value);
        piece.push_varint(step);
        if let Some(value) = value {
            piece.push_value(value_len, value);
        }
        piece.write(output)
    }
}
