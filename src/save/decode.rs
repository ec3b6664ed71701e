//! Reading one chunk's entry.

use super::entry::{Form, read_varint};
use crate::bits::{self, bytes, packed_len, width_for};
use crate::codec::stream::{Halt, Input};
use crate::error::{Field, FormatError};
use crate::grid::{self, Crop, Edge, Place};
use crate::metadata::Head;
use crate::voxel::Voxel;
use crate::world::{BaseRecords, Editor, Ground, Workbench, read_value};

/// Leaves the base's cells on the bench, with the entry's applied to them.
#[inline(never)]
pub(super) fn read_cells<V: Voxel>(
    input: &mut Input<'_>,
    form: Form,
    editor: &Editor<'_, V>,
    place: &Place,
    bench: &mut Workbench<'_, V>,
) -> Result<(), Halt> {
    bench.take_base(editor.base, place);
    match form {
        Form::Unchanged => Ok(()),
        Form::Singles => read_singles(input, bench.cells),
        Form::Indexed | Form::Raw => read_box(input, form, bench),
    }
}

fn read_singles<V: Voxel>(input: &mut Input<'_>, cells: &mut [V]) -> Result<(), Halt> {
    let mut next = 0;
    loop {
        let (offset, step) = (input.offset(), read_varint(input)?);
        next += step >> 1;
        let cell = cells
            .get_mut(next)
            .ok_or_else(|| input.fail(FormatError::new(Field::Position, next as u64, offset)))?;
        *cell = read_value(input)?;
        if step & 1 == 0 {
            return Ok(());
        }
        next += 1;
    }
}

fn read_box<V: Voxel>(
    input: &mut Input<'_>,
    form: Form,
    bench: &mut Workbench<'_, V>,
) -> Result<(), Halt> {
    let stored = u32::from_le_bytes(input.array()?);
    let crop = Crop::from_bits(stored);
    if !crop.fits(bench.edge) || crop.to_bits() != stored {
        return Err(input.reject(Field::Crop, stored, 4));
    }
    let count = if form == Form::Raw { 0 } else { usize::from(input.array::<1>()?[0]) + 1 };
    bench.read_palette(input, count)?;
    let (width, mut group) = (width_for(count), [0; 8]);
    for (number, pos) in crop.region().positions().enumerate() {
        let value = if form == Form::Raw {
            read_value(input)?
        } else {
            // Eight indices fill whole bytes.
            if number % 8 == 0 {
                input.fill(bytes::part_mut(
                    &mut group,
                    0,
                    packed_len((crop.volume() - number).min(8), width),
                ))?;
            }
            let slot = bits::get(&group, number % 8, width);
            *bytes::part(bench.palette, 0, count)
                .get(slot)
                .ok_or_else(|| input.reject(Field::Index, slot as u32, 1))?
        };
        if let Some(cell) = bench.edge.index(pos).and_then(|index| bench.cells.get_mut(index)) {
            *cell = value;
        }
    }
    Ok(())
}

/// Replaces a chunk with the cells on the bench and the entry's records, which come next.
#[inline(always)]
pub(super) fn put_chunk<V: Voxel>(
    input: &mut Input<'_>,
    has_records: bool,
    editor: &mut Editor<'_, V>,
    place: &Place,
    bench: &Workbench<'_, V>,
) -> Result<(), Halt> {
    let count = if has_records { read_varint(input)? } else { 0 };
    if count == 0 {
        return editor.put_cells(place, bench, !has_records).map_err(|full| input.full(full));
    }
    editor.open_chunk(place, bench).map_err(|full| input.full(full))?;
    append_records(input, count, editor, place)?;
    editor.close_chunk(place);
    Ok(())
}

#[inline(never)]
fn append_records<V: Voxel>(
    input: &mut Input<'_>,
    count: usize,
    editor: &mut Editor<'_, V>,
    place: &Place,
) -> Result<(), Halt> {
    for _ in 0..count {
        match read_record(input, editor.base, editor.window().edge, place)? {
            Listed::Own(head) => {
                let payload =
                    editor.append_record(place.index, &head).map_err(|full| input.full(full))?;
                input.fill(payload)?;
            }
            Listed::InBase(head, payload) => bytes::copy(
                editor.append_record(place.index, &head).map_err(|full| input.full(full))?,
                0,
                payload,
            ),
            Listed::Gone => {}
        }
    }
    Ok(())
}

/// Checks an entry's list of records, and returns the bytes that they will take.
#[inline(never)]
pub(super) fn measure_records<V: Voxel>(
    input: &mut Input<'_>,
    editor: &Editor<'_, V>,
    place: &Place,
) -> Result<usize, Halt> {
    (0..read_varint(input)?).try_fold(0usize, |len, _| {
        Ok(len.saturating_add(
            match read_record(input, editor.base, editor.window().edge, place)? {
                Listed::Own(head) => input.skip(head.len.into()).map(|()| head.stored_len())?,
                Listed::InBase(head, _) => head.stored_len(),
                Listed::Gone => 0,
            },
        ))
    })
}

/// One item of an entry's list of records.
enum Listed<'a> {
    /// Its payload follows in the stream.
    Own(Head),
    InBase(Head, &'a [u8]),
    /// It was as in the base, and a mended base no longer has it.
    Gone,
}

#[inline(always)]
fn read_record<'a, V>(
    input: &mut Input<'_>,
    base: &'a dyn Ground<V>,
    edge: Edge,
    place: &Place,
) -> Result<Listed<'a>, Halt> {
    let (head, is_own) = read_head(input, edge)?;
    if is_own {
        return Ok(Listed::Own(head));
    }
    let pos = grid::add(place.cells.min, edge.position(head.cell as usize));
    let payload = BaseRecords::new(base, place).payload(&pos, head.kind);
    Ok(payload.map_or(Listed::Gone, |payload| {
        Listed::InBase(Head { len: payload.len() as u16, ..head }, payload)
    }))
}

/// A record's head, and whether its payload follows.
#[inline(never)]
fn read_head(input: &mut Input<'_>, edge: Edge) -> Result<(Head, bool), Halt> {
    let (offset, key) = (input.offset(), read_varint(input)?);
    let (cell, is_own) = (key >> 1, key & 1 == 0);
    if cell >= edge.volume() {
        return Err(input.fail(FormatError::new(Field::RecordCell, cell as u64, offset)));
    }
    let kind = read_short(input)?;
    Ok((Head { cell: cell as u32, kind, len: if is_own { read_short(input)? } else { 0 } }, is_own))
}

fn read_short(input: &mut Input<'_>) -> Result<u16, Halt> {
    let (offset, number) = (input.offset(), read_varint(input)?);
    u16::try_from(number)
        .map_err(|_| input.fail(FormatError::new(Field::Varint, number as u64, offset)))
}
