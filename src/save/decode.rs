//! Reading one chunk's entry.

use super::entry::{Form, read_varint};
use crate::bits::{self, bytes, packed_len, width_for};
use crate::codec::stream::{Halt, Input};
use crate::error::{Field, FormatError};
use crate::grid::{self, Crop, Edge};
use crate::metadata::{self, Head};
use crate::voxel::Voxel;
use crate::world::{ChunkRecords, Ground, Place, Workbench, read_value};

/// Applies the entry's cells to those on the bench.
#[inline(never)]
pub(super) fn read_cells<V: Voxel>(
    input: &mut Input<'_>,
    form: Form,
    bench: &mut Workbench<'_, V>,
) -> Result<(), Halt> {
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

/// One item of an entry's list of records.
pub(super) enum Listed<'a> {
    /// Its payload follows in the stream.
    Own(Head),
    InBase(Head, &'a [u8]),
    /// It was as in the base, and a mended base no longer has it.
    Gone,
}

pub(super) fn read_record<'a, V>(
    input: &mut Input<'_>,
    base: &'a dyn Ground<V>,
    edge: Edge,
    place: &Place,
) -> Result<Listed<'a>, Halt> {
    let (offset, key) = (input.offset(), read_varint(input)?);
    let cell = key >> 1;
    if cell >= edge.volume() {
        return Err(input.fail(FormatError::new(Field::RecordCell, cell as u64, offset)));
    }
    let head = Head { cell: cell as u32, kind: read_short(input)?, len: 0 };
    if key & 1 == 0 {
        return Ok(Listed::Own(Head { len: read_short(input)?, ..head }));
    }
    let pos = grid::add(place.cells.min, edge.position(cell));
    let payload = metadata::payload_of(ChunkRecords::of_base(base, place), pos, head.kind);
    Ok(payload.map_or(Listed::Gone, |payload| {
        Listed::InBase(Head { len: payload.len() as u16, ..head }, payload)
    }))
}

fn read_short(input: &mut Input<'_>) -> Result<u16, Halt> {
    let (offset, number) = (input.offset(), read_varint(input)?);
    u16::try_from(number)
        .map_err(|_| input.fail(FormatError::new(Field::Varint, number as u64, offset)))
}
