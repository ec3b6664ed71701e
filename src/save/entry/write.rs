//! Writing what differs in one chunk.
//!
//! A list or a box is written as it lies in its slot. A whole slot is compared with the base first, so
//! that it hides no mend, and so is every slot for version 1.

use super::records;
use super::tag::{At, Form, RecordForm, Tag, Version, varint_len, write_varint};
use crate::bits::{self, bytes};
use crate::codec::stream::{Halt, Output};
use crate::codec::{Entries, write_indexed, write_value};
use crate::grid::{Edge, Place, Pos};
use crate::palette::{self, MAX_VALUES, Packing, Patch, Rows, visit_runs};
use crate::world::{AsItIs, Filled, Mode, Preview, Reader, Slot};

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
        let (form, records) = (Form::Unchanged, RecordForm::Unchanged);
        let mut entry = Self { world, place, slot, version, form, records, compared: None };
        entry.choose();
        entry
    }

    /// Whether the chunk is the base's.
    pub(in crate::save) fn is_empty(&self) -> bool {
        self.form == Form::Unchanged && self.records == RecordForm::Unchanged
    }

    #[inline(never)]
    fn choose(&mut self) {
        let (slot, packing) = (self.slot, &self.slot.packing);
        if slot.records_len != 0 || slot.hides_records {
            self.records =
                records::choose(&self.world.record_lists(self.place, slot), self.version);
        }
        if self.version == Version::One
            || slot.hides_base
            || usize::from(packing.values) > MAX_VALUES
        {
            return self.compare();
        } else if packing.stored == 0
            || !packing.is_list() && !self.world.cells_differ(self.place, slot)
        {
            return;
        }
        let most_as_singles = usize::from(packing.stored) * (2 + usize::from(packing.value_len));
        self.form = if packing.is_list() || most_as_singles <= indexed_len(packing) {
            Form::Singles
        } else {
            Form::Indexed
        };
    }

    #[inline(always)]
    fn preview(&self, mode: Mode) -> Preview<'a> {
        Preview::new(self.world, self.place, self.slot, &AsItIs, mode)
    }

    #[inline(never)]
    fn compare(&mut self) {
        let (preview, value_len) =
            (&mut self.preview(Mode::Differing), self.slot.packing.value_len);
        let mut boxed = palette::survey(preview, preview.extent(), value_len);
        if boxed.stored == 0 {
            return;
        }
        self.compared = Some(boxed);
        let singles_len = self.singles_len(preview);
        if self.version == Version::One {
            preview.lens.mode = Mode::Solid;
            boxed = Packing {
                stored: boxed.stored,
                ..palette::survey(&Filled(preview), boxed.crop, value_len)
            };
        }
        let indexed_len =
            if usize::from(boxed.values) <= MAX_VALUES { indexed_len(&boxed) } else { usize::MAX };
        let raw_len = if boxed.has_gaps {
            usize::MAX
        } else {
            4 + boxed.crop.volume() * usize::from(value_len)
        };
        self.compared = Some(boxed);
        self.form = match singles_len.min(indexed_len).min(raw_len) {
            least if least == singles_len => Form::Singles,
            least if least == indexed_len => Form::Indexed,
            _ => Form::Raw,
        };
    }

    #[inline(never)]
    fn singles_len(&self, rows: &dyn Rows) -> usize {
        let (mut singles, mut len) = (self.singles(), 0);
        let _ = self.visit_cells(rows, &mut |cell, value| {
            let (step, value) = singles.next(cell, value);
            len += varint_len(step) + value.map_or(0, |_| self.slot.packing.value_len.into());
            Ok(())
        });
        len
    }

    fn packing(&self) -> &Packing {
        self.compared.as_ref().unwrap_or(&self.slot.packing)
    }

    fn singles(&self) -> Singles {
        Singles { left: self.packing().stored, next: 0, previous: 0, version: self.version }
    }

    /// Hands `visit` the stored cells of the box, by their numbers.
    #[inline(always)]
    fn visit_cells(
        &self,
        rows: &dyn Rows,
        visit: &mut dyn FnMut(usize, u32) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        visit_runs(rows, self.packing().crop, |start, run, stored| {
            visit_run(self.world.edge(), start, run, stored, visit)
        })
    }

    /// `table` is room for a palette.
    #[inline(always)]
    pub(in crate::save) fn write(
        &self,
        output: &mut Output<'_>,
        at: At,
        table: &mut dyn Entries,
    ) -> Result<(), Halt> {
        Tag {
            at,
            version: self.version,
            form: self.form,
            records: self.records,
            needs_bench: false,
        }
        .write(output)?;
        match (self.form, &self.compared) {
            (Form::Unchanged, _) => {}
            (Form::Singles, None) if self.slot.packing.is_list() => self.write_list(output)?,
            (Form::Singles, _) => self.write_singles(output)?,
            (_, None) => write_patch(output, &self.world.blocks.patch(self.slot))?,
            (_, Some(boxed)) => self.write_compared(output, boxed, table)?,
        }
        if self.records == RecordForm::Unchanged { Ok(()) } else { self.write_records(output) }
    }

    #[inline(never)]
    fn write_records(&self, output: &mut Output<'_>) -> Result<(), Halt> {
        records::write(output, &self.world.record_lists(self.place, self.slot), self.records)
    }

    #[inline(never)]
    fn write_list(&self, output: &mut Output<'_>) -> Result<(), Halt> {
        let (list, mut singles) = (self.world.blocks.patch(self.slot), self.singles());
        (0..list.packing.stored.into()).try_for_each(|number| {
            let (cell, entry) = list.packing.item(list.bytes, number);
            singles.write(output, list.packing.value_len, cell, list.values().get(entry))
        })
    }

    #[inline(never)]
    fn write_singles(&self, output: &mut Output<'_>) -> Result<(), Halt> {
        let (rows, mut singles) = (
            &self.preview(if self.compared.is_some() { Mode::Differing } else { Mode::Kept }),
            self.singles(),
        );
        self.visit_cells(rows, &mut |cell, value| {
            singles.write(output, self.slot.packing.value_len, cell, value)
        })
    }

    #[inline(never)]
    fn write_compared(
        &self,
        output: &mut Output<'_>,
        boxed: &Packing,
        table: &mut dyn Entries,
    ) -> Result<(), Halt> {
        let preview =
            &self.preview(if self.version == Version::One { Mode::Solid } else { Mode::Differing });
        let rows: &dyn Rows = if self.version == Version::One { &Filled(preview) } else { preview };
        write_box_head(output, boxed, self.form)?;
        if self.form == Form::Indexed {
            return write_indexed(output, rows, boxed, table);
        }
        self.write_raw(output, rows)
    }

    #[inline(never)]
    fn write_raw(&self, output: &mut Output<'_>, rows: &dyn Rows) -> Result<(), Halt> {
        self.visit_cells(rows, &mut |_, value| {
            write_value(output, self.slot.packing.value_len, value)
        })
    }
}

const fn indexed_len(boxed: &Packing) -> usize {
    5 + boxed.values_len() + boxed.stream_len()
}

#[inline(never)]
fn visit_run(
    edge: Edge,
    start: &Pos,
    run: &[u32],
    stored: u32,
    visit: &mut dyn FnMut(usize, u32) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let Some(first) = edge.index(*start).filter(|_| stored != 0) else { return Ok(()) };
    let cells = run.iter().enumerate().filter(|&(step, _)| stored >> step & 1 == 1);
    cells.into_iter().try_for_each(|(step, &value)| visit(first + step, value))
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
fn write_patch(output: &mut Output<'_>, patch: &Patch<'_>) -> Result<(), Halt> {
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

    #[inline(never)]
    fn write(
        &mut self,
        output: &mut Output<'_>,
        value_len: u8,
        cell: usize,
        value: u32,
    ) -> Result<(), Halt> {
        let (step, value) = self.next(cell, value);
        write_varint(output, step)?;
        value.map_or(Ok(()), |value| write_value(output, value_len, value))
    }
}
