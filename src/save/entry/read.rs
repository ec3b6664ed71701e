//! Reading one chunk's entry into a world.
//!
//! Singles and boxes go straight to the chunk's slot, without a look at the base. An entry of version 1,
//! and any that finds no room that way, is laid over the base's cells on the bench instead, and the chunk
//! gets the smallest form of the result.

use super::records;
use super::tag::{Form, RecordForm, Tag, Version, read_varint};
use super::write::HAS_GAPS;
use crate::bits::{self, bytes};
use crate::codec::read_value;
use crate::codec::stream::{Halt, Input};
use crate::error::{Field, FormatError};
use crate::grid::{Crop, Edge, Place};
use crate::palette::{Packing, Values};
use crate::world::{Bench, Engine, Refusal, Slot};

/// Makes the chunk at `place` what the entry after `tag` says. It counts as a load and marks nothing.
/// After an error the chunk holds part of the entry, and is the caller's to drop.
///
/// Making room takes most of the stack, so it is done only from the two calls that this makes.
#[inline(always)]
pub(in crate::save) fn install(
    input: &mut Input<'_>,
    tag: &Tag,
    engine: &mut Engine<'_>,
    place: &Place,
    bench: &mut dyn Bench,
) -> Result<(), Halt> {
    engine.begin_load(place);
    let installed = match install_cells(input, tag, engine, place, bench) {
        Ok(hides_all) if tag.records != RecordForm::Unchanged => {
            records::install(input, tag.records, engine, place, hides_all)
        }
        installed => installed.map(drop),
    };
    engine.end_load(place);
    installed
}

/// Says whether the slot had to hide the base's records.
#[inline(never)]
fn install_cells(
    input: &mut Input<'_>,
    tag: &Tag,
    engine: &mut Engine<'_>,
    place: &Place,
    bench: &mut dyn Bench,
) -> Result<bool, Halt> {
    let mut hides_all = tag.records == RecordForm::Listed;
    let mut on_bench = tag.needs_bench || hides_all && engine.hide_base_records(place).is_err();
    let boxed = &read_head(input, tag, engine)?;
    if tag.form == Form::Indexed && !on_bench {
        match engine.with_room(|engine| load_box(input, boxed, engine, place.index)) {
            Ok(read) => return read.map(|()| hides_all),
            Err(Refusal::Full(_)) => on_bench = true,
            Err(refusal) => return Err(refuse(input, refusal)),
        }
    }
    let mut cells = CellReader::new(tag, boxed, on_bench);
    cells.read(input, engine, place, bench, true)?;
    if !cells.on_bench {
        return Ok(hides_all);
    }
    loop {
        match engine.with_room(|engine| engine.load_bench(place, bench, hides_all)) {
            // A chunk with no cells and no records needs no slot at all.
            Err(Refusal::Full(_)) if !hides_all && tag.records == RecordForm::Changes => {
                hides_all = true
            }
            Err(refusal) => return Err(refuse(input, refusal)),
            Ok(()) => return Ok(hides_all),
        }
    }
}

#[cold]
#[inline(never)]
pub(in crate::save) fn refuse(input: &mut Input<'_>, refusal: Refusal) -> Halt {
    input.fail(refusal)
}

#[inline(always)]
fn load_box(
    input: &mut Input<'_>,
    boxed: &Packing,
    engine: &mut Engine<'_>,
    index: usize,
) -> Result<Result<(), Halt>, Refusal> {
    let mut read = Err(Halt);
    engine.load_patch(index, boxed, &mut |patch| {
        read_patch(input, boxed, patch).ok().inspect(|_| read = Ok(()))
    })?;
    Ok(read)
}

/// Checks the entry after `tag`, and gives bytes that are enough for [`install`]. Unless it `is_exact`, it
/// does not read the base's cells, and gives `None` where it would have to.
#[inline(always)]
pub(in crate::save) fn measure(
    input: &mut Input<'_>,
    tag: &Tag,
    engine: &mut Engine<'_>,
    place: &Place,
    bench: &mut dyn Bench,
    is_exact: bool,
) -> Result<Option<usize>, Halt> {
    let boxed = &read_head(input, tag, engine)?;
    let mut cells = CellReader::new(tag, boxed, true);
    cells.read(input, engine, place, bench, is_exact)?;
    let (records_len, hides_all) =
        records::measure(input, tag.records, &engine.beside(place), is_exact)?;
    let count = cells.count.into();
    Ok(match tag.form {
        _ if is_exact => Some(
            engine
                .len_on_bench(place, bench, hides_all, records_len)
                .map_err(|refusal| refuse(input, refusal))?,
        ),
        _ if tag.needs_bench || count > Packing::MAX_LIST_VALUES && tag.form == Form::Singles => {
            None
        }
        Form::Indexed => Some(Slot::len_of(boxed, records_len)),
        _ => Some(Slot::len_of(
            &Packing::list(engine.window().edge, boxed.value_len, count, count),
            records_len,
        )),
    })
}

/// Reads an entry's cells one by one.
struct CellReader<'a> {
    tag: &'a Tag,
    boxed: &'a Packing,
    /// Singles that find no room in the slot move there.
    on_bench: bool,
    /// The singles so far.
    count: u16,
    /// The last one's value, which is air before the first, and the cell after it.
    value: u32,
    next: usize,
    has_more: bool,
}

impl<'a> CellReader<'a> {
    fn new(tag: &'a Tag, boxed: &'a Packing, on_bench: bool) -> Self {
        let has_more = tag.form == Form::Singles;
        Self { tag, boxed, on_bench, count: 0, value: 0, next: 0, has_more }
    }

    /// The bench gets the base's cells first if it `needs_base`.
    #[inline(always)]
    fn read(
        &mut self,
        input: &mut Input<'_>,
        engine: &mut Engine<'_>,
        place: &Place,
        bench: &mut dyn Bench,
        needs_base: bool,
    ) -> Result<(), Halt> {
        if self.on_bench && needs_base {
            engine.copy_to_bench(place, bench, false).map_err(|refusal| refuse(input, refusal))?;
        }
        while self.has_more {
            let cell = self.read_single(input, engine.window().edge)?;
            if !self.on_bench
                && !engine
                    .load_cell(place, cell, self.value)
                    .map_err(|refusal| refuse(input, refusal))?
            {
                engine
                    .copy_to_bench(place, bench, true)
                    .map_err(|refusal| refuse(input, refusal))?;
                self.on_bench = true;
            }
            if self.on_bench {
                bench.write(cell, core::slice::from_ref(&self.value));
            }
        }
        match self.tag.form {
            Form::Indexed | Form::Raw => {
                read_box(input, self.tag.version, self.boxed, engine.window().edge, bench)
            }
            Form::Unchanged | Form::Singles => Ok(()),
        }
    }

    /// Gives its cell.
    #[inline(never)]
    fn read_single(&mut self, input: &mut Input<'_>, edge: Edge) -> Result<usize, Halt> {
        let (version, offset, step) = (self.tag.version, input.offset(), read_varint(input)?);
        let cell = self.next + (step >> version as u8);
        if cell >= edge.volume() {
            return Err(input.fail(FormatError::new(Field::Position, cell as u64, offset)));
        } else if version == Version::One || step & 2 == 0 {
            self.value = read_value(input, self.boxed.value_len)?;
        }
        (self.next, self.has_more, self.count) = (cell + 1, step & 1 == 1, self.count + 1);
        Ok(cell)
    }
}

/// The sizes of a box. Other forms have none.
#[inline(never)]
fn read_head(input: &mut Input<'_>, tag: &Tag, engine: &Engine<'_>) -> Result<Packing, Halt> {
    let value_len = engine.state().value_len();
    if matches!(tag.form, Form::Unchanged | Form::Singles) {
        return Ok(Packing::empty(value_len));
    }
    let stored = u32::from_le_bytes(input.array()?);
    let gaps = if (tag.version, tag.form) == (Version::Two, Form::Indexed) {
        stored & HAS_GAPS
    } else {
        0
    };
    let crop = Crop::from_bits(stored);
    if !crop.fits(engine.window().edge) || crop.to_bits() | gaps != stored {
        return Err(input.reject(Field::Crop, stored, 4));
    }
    let values = if tag.form == Form::Raw { 0 } else { usize::from(input.array::<1>()?[0]) + 1 };
    Ok(Packing::boxed(crop, value_len, 0, values, gaps != 0))
}

/// Reads a box to where a slot has it, and returns how many cells it stores.
#[inline(always)]
fn read_patch(input: &mut Input<'_>, boxed: &Packing, patch: &mut [u8]) -> Result<usize, Halt> {
    let (len, values) = (usize::from(boxed.value_len), bytes::tail_mut(patch, boxed.values_at()));
    for at in (0..boxed.values.into()).map(|entry: usize| entry * len) {
        let value = read_value(input, boxed.value_len)?;
        if (Values { bytes: bytes::part(values, 0, at), value_len: boxed.value_len })
            .find(value)
            .is_some()
        {
            return Err(input.reject(Field::Value, value, len));
        }
        bytes::store(values, at, len, value);
    }
    input.fill(bytes::part_mut(patch, 0, boxed.stream_len()))?;
    let (gap, width) = (usize::from(boxed.has_gaps), usize::from(boxed.width));
    (0..boxed.crop.volume()).try_fold(0, |stored, cell| {
        match bits::get(patch, cell, width as u32) {
            index if index < usize::from(boxed.values) + gap => {
                Ok(stored + usize::from(index >= gap))
            }
            index => {
                Err(input.reject(Field::Index, index as u32, boxed.stream_len() - cell * width / 8))
            }
        }
    })
}

/// Writes a box's cells to the bench.
#[inline(never)]
fn read_box(
    input: &mut Input<'_>,
    version: Version,
    boxed: &Packing,
    edge: Edge,
    bench: &mut dyn Bench,
) -> Result<(), Halt> {
    let (values, width) = (usize::from(boxed.values), u32::from(boxed.width));
    for entry in 0..values {
        let value = read_value(input, boxed.value_len)?;
        if version == Version::Two && (0..entry).any(|other| bench.entry(other) == value) {
            return Err(input.reject(Field::Value, value, boxed.value_len.into()));
        }
        bench.set_entry(entry, value);
    }
    let (mut word, mut held) = (0, 0);
    for cell in boxed
        .crop
        .rows()
        .filter_map(|start| edge.index(start))
        .flat_map(|first| first..first + boxed.crop.width())
    {
        while held < width {
            (word, held) = (word | u32::from(input.array::<1>()?[0]) << held, held + 8);
        }
        let index = word & bits::mask(width);
        (word, held) = (word >> width, held - width);
        let value = match (index as usize).checked_sub(boxed.has_gaps.into()) {
            _ if values == 0 => read_value(input, boxed.value_len)?,
            Some(entry) if entry < values => bench.entry(entry),
            Some(_) => return Err(input.reject(Field::Index, index, 1)),
            None => continue,
        };
        bench.write(cell, &[value]);
    }
    Ok(())
}
