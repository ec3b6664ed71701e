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

/// Takes a cell's number and value.
type Sink<'a> = &'a mut dyn FnMut(&mut dyn Bench, usize, u32) -> Result<(), Refusal>;

/// Makes the chunk at `place` what the entry after `tag` says. It counts as a load and marks nothing.
/// After an error the chunk holds part of the entry, and is the caller's to drop.
#[inline(always)]
pub(in crate::save) fn install(
    input: &mut Input<'_>,
    tag: &Tag,
    engine: &mut Engine<'_>,
    place: &Place,
    bench: &mut dyn Bench,
) -> Result<(), Halt> {
    engine.begin_load(place);
    let installed = install_cells(input, tag, engine, place, bench)
        .and_then(|hides_all| records::install(input, tag.records, engine, place, hides_all));
    engine.end_load(place);
    installed
}

/// Says whether the slot had to hide the base's records.
#[inline(always)]
fn install_cells(
    input: &mut Input<'_>,
    tag: &Tag,
    engine: &mut Engine<'_>,
    place: &Place,
    bench: &mut dyn Bench,
) -> Result<bool, Halt> {
    let mut hides_all = tag.records == RecordForm::Listed;
    let is_direct = !tag.needs_bench && (!hides_all || engine.hide_base_records(place).is_ok());
    if !read_cells(input, tag, engine, place, bench, !is_direct)? {
        return Ok(hides_all);
    }
    loop {
        match engine.load_bench(place, bench, hides_all) {
            // A chunk with no cells and no records needs no slot at all.
            Err(Refusal::Full(_)) if !hides_all && tag.records == RecordForm::Changes => {
                hides_all = true
            }
            loaded => return loaded.map(|()| hides_all).map_err(|refusal| input.fail(refusal)),
        }
    }
}

/// Says whether the cells ended up on the bench.
#[inline(never)]
fn read_cells(
    input: &mut Input<'_>,
    tag: &Tag,
    engine: &mut Engine<'_>,
    place: &Place,
    bench: &mut dyn Bench,
    mut on_bench: bool,
) -> Result<bool, Halt> {
    let boxed = &read_head(input, tag, engine)?;
    if tag.form == Form::Indexed && !on_bench {
        let mut stored = None;
        match engine.load_box(place, boxed, &mut |patch| {
            stored = read_patch(input, boxed, patch).ok();
            stored
        }) {
            Ok(()) => return stored.map(|_| false).ok_or(Halt),
            Err(Refusal::Full(_)) => on_bench = true,
            Err(refusal) => return Err(input.fail(refusal)),
        }
    }
    if on_bench {
        engine.copy_base_to_bench(place, bench);
    }
    visit_cells(input, tag, boxed, engine.window().edge, bench, &mut |bench, cell, value| {
        if !on_bench {
            match engine.load_cell(place, cell, value) {
                Err(Refusal::Full(_)) => engine.copy_to_bench(place, bench),
                loaded => return loaded,
            }
            on_bench = true;
        }
        bench.write(cell, &[value]);
        Ok(())
    })?;
    Ok(on_bench)
}

/// Checks the entry after `tag`, and gives bytes that are enough for [`install`]. Unless it `is_exact`, it
/// does not read the base's cells, and gives `None` where it would have to.
#[inline(always)]
pub(in crate::save) fn measure(
    input: &mut Input<'_>,
    tag: &Tag,
    engine: &Engine<'_>,
    place: &Place,
    bench: &mut dyn Bench,
    is_exact: bool,
) -> Result<Option<usize>, Halt> {
    let cells = measure_cells(input, tag, engine, place, bench, is_exact)?;
    let (records_len, hides_all) =
        records::measure(input, tag.records, &engine.reader(), place, is_exact)?;
    Ok(match cells {
        _ if is_exact => Some(engine.len_on_bench(place, bench, hides_all, records_len)),
        cells => cells.map(|cells| Slot::len_of(&cells, records_len)),
    })
}

/// The most that the cells take on the direct way, if they can go that way. With `on_bench` it leaves
/// them there.
#[inline(never)]
fn measure_cells(
    input: &mut Input<'_>,
    tag: &Tag,
    engine: &Engine<'_>,
    place: &Place,
    bench: &mut dyn Bench,
    on_bench: bool,
) -> Result<Option<Packing>, Halt> {
    let (boxed, edge, mut cells) = (read_head(input, tag, engine)?, engine.window().edge, 0);
    if on_bench {
        engine.copy_base_to_bench(place, bench);
    }
    visit_cells(input, tag, &boxed, edge, bench, &mut |bench, cell, value| {
        cells += 1;
        bench.write(cell, &[value]);
        Ok(())
    })?;
    Ok(match tag.form {
        _ if tag.needs_bench => None,
        Form::Indexed => Some(boxed),
        Form::Unchanged | Form::Singles if cells <= Packing::MAX_LIST_VALUES => {
            Some(Packing::list(edge, boxed.value_len, cells, cells))
        }
        _ => None,
    })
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
#[inline(never)]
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

#[inline(always)]
fn visit_cells(
    input: &mut Input<'_>,
    tag: &Tag,
    boxed: &Packing,
    edge: Edge,
    bench: &mut dyn Bench,
    sink: Sink<'_>,
) -> Result<(), Halt> {
    match tag.form {
        Form::Unchanged => Ok(()),
        Form::Singles => visit_singles(input, tag.version, boxed.value_len, edge, bench, sink),
        Form::Indexed | Form::Raw => visit_box(input, tag.version, boxed, edge, bench, sink),
    }
}

#[inline(never)]
fn visit_singles(
    input: &mut Input<'_>,
    version: Version,
    value_len: u8,
    edge: Edge,
    bench: &mut dyn Bench,
    sink: Sink<'_>,
) -> Result<(), Halt> {
    // The value before the first is air.
    let (mut cell, mut value) = (0, 0);
    loop {
        let (offset, step) = (input.offset(), read_varint(input)?);
        cell += step >> version as u8;
        if cell >= edge.volume() {
            return Err(input.fail(FormatError::new(Field::Position, cell as u64, offset)));
        } else if version == Version::One || step & 2 == 0 {
            value = read_value(input, value_len)?;
        }
        sink(bench, cell, value).map_err(|refusal| input.fail(refusal))?;
        if step & 1 == 0 {
            return Ok(());
        }
        cell += 1;
    }
}

#[inline(never)]
fn visit_box(
    input: &mut Input<'_>,
    version: Version,
    boxed: &Packing,
    edge: Edge,
    bench: &mut dyn Bench,
    sink: Sink<'_>,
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
        sink(bench, cell, value).map_err(|refusal| input.fail(refusal))?;
    }
    Ok(())
}
