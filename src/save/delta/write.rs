//! Writing one chunk's delta, with no look at the base.

use super::tag::{At, Form, RecordForm, Tag, Version, write_varint};
use crate::bits::{self, bytes, varint};
use crate::codec::stream::{Halt, Output};
use crate::palette::MAX_VALUES;
use crate::world::{self, OwnRecord, OwnRecords, Patch};

/// In a stored box, the bit that says that index 0 is a cell as in the base.
pub(super) const HAS_GAPS: u32 = 1 << 30;

pub(in crate::save) fn write(
    output: &mut Output<'_>,
    at: At,
    (patch, records): &(Patch<'_>, OwnRecords<'_>),
) -> Result<(), Halt> {
    let record_form = match records {
        OwnRecords { lists_all: true, .. } => RecordForm::Listed,
        OwnRecords { list: [], .. } => RecordForm::Unchanged,
        _ => RecordForm::Changes,
    };
    let form = choose_form(patch);
    Tag { version: Version::Two, form, records: record_form }.write(output, &at)?;
    match form {
        Form::Unchanged => {}
        Form::Singles => write_singles(output, patch)?,
        Form::Indexed => write_indexed(output, patch)?,
        Form::Raw => {
            output.put(&patch.layout.crop.to_bits().to_le_bytes())?;
            for (_, value) in patch.cells() {
                output.put(bytes::part(&value.to_le_bytes(), 0, patch.layout.value_len.into()))?;
            }
        }
    }
    if record_form == RecordForm::Unchanged {
        return Ok(());
    }
    let mut rest = records.list;
    write_varint(output, core::iter::from_fn(|| OwnRecord::take(&mut rest)).count())?;
    output.put(records.list)
}

fn choose_form(Patch { layout, .. }: &Patch<'_>) -> Form {
    let most_as_singles = usize::from(layout.cells) * (2 + usize::from(layout.value_len));
    let as_indexed = 5 + layout.values() * usize::from(layout.value_len) + layout.stream_len();
    if layout.cells == 0 {
        Form::Unchanged
    } else if layout.form == world::Form::List {
        Form::Singles
    } else if layout.values() > MAX_VALUES {
        if usize::from(layout.cells) == layout.crop.volume() { Form::Raw } else { Form::Singles }
    } else if most_as_singles <= as_indexed {
        Form::Singles
    } else {
        Form::Indexed
    }
}

fn write_singles(output: &mut Output<'_>, patch: &Patch<'_>) -> Result<(), Halt> {
    // The value before the first is air.
    let mut previous = 0;
    let mut next = 0;
    for ((cell, value), left) in patch.cells().zip((0..patch.layout.cells).rev()) {
        let is_same = value == previous;
        let step = (cell - next) << 2 | usize::from(is_same) << 1 | usize::from(left != 0);
        // They go out together, since a write costs more than its bytes do.
        let mut single = [0; varint::MAX_LEN + 4];
        let step_len =
            single.first_chunk_mut().map_or(0, |room| varint::encode(step as u32, room).len());
        let value_len = if is_same { 0 } else { patch.layout.value_len.into() };
        bytes::store(&mut single, step_len, value_len, value);
        output.put(bytes::part(&single, 0, step_len + value_len))?;
        previous = value;
        next = cell + 1;
    }
    Ok(())
}

fn write_indexed(output: &mut Output<'_>, patch: &Patch<'_>) -> Result<(), Halt> {
    let layout = &patch.layout;
    let [a, b, c, d] =
        (layout.crop.to_bits() | if layout.has_gaps { HAS_GAPS } else { 0 }).to_le_bytes();
    output.put(&[a, b, c, d, (layout.values() - 1) as u8])?;
    output.put(patch.values())?;
    let bits = layout.crop.volume() * usize::from(layout.width);
    output.put(bytes::part(patch.stream(), 0, bits / 8))?;
    // A loaded box may have had anything after its last index.
    let last = bytes::u8_at(patch.stream(), bits / 8) & bits::mask(bits as u32 % 8) as u8;
    output.put(bytes::part(&[last], 0, usize::from(!bits.is_multiple_of(8))))
}
