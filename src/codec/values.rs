//! Cells in a stream: stored values, and a palette with its indices.

use super::stream::{Halt, Input, Output};
use crate::bits::bytes;
use crate::error::Field;
use crate::grid::Runs;
use crate::palette::{self, MAX_VALUES, Packing, Rows, Survey};
use crate::stored::Stored;
use crate::voxel::{PackedVoxel, Voxel};

/// Room for a palette of 256 stored values. Entries wrap round.
pub(crate) trait Entries {
    fn entry(&self, entry: usize) -> u32;
    fn set_entry(&mut self, entry: usize, value: u32);
}

impl<V: Voxel> Entries for [V; MAX_VALUES] {
    fn entry(&self, entry: usize) -> u32 {
        self[entry % MAX_VALUES].to_stored()
    }

    fn set_entry(&mut self, entry: usize, value: u32) {
        self[entry % MAX_VALUES] = V::from_stored(value);
    }
}

#[inline(never)]
pub(crate) fn write_value(output: &mut Output<'_>, value_len: u8, value: u32) -> Result<(), Halt> {
    output.put(bytes::part(&value.to_le_bytes(), 0, value_len.into()))
}

#[inline(never)]
pub(crate) fn read_value(input: &mut Input<'_>, value_len: u8) -> Result<u32, Halt> {
    let mut field = [0; 4];
    input.fill(bytes::part_mut(&mut field, 0, value_len.into()))?;
    match u32::from_le_bytes(field) {
        value if value_len == 2 || Option::<PackedVoxel>::is_stored(value) => Ok(value),
        value => Err(input.reject(Field::Value, value, 4)),
    }
}

/// Writes the values of a box that was surveyed, of which there are at most 256, and then its indices.
#[inline(always)]
pub(crate) fn write_indexed(
    output: &mut Output<'_>,
    rows: &dyn Rows,
    boxed: &Packing,
    table: &mut dyn Entries,
) -> Result<(), Halt> {
    list_values(rows, boxed, table);
    write_indices(output, rows, boxed, table)
}

#[inline(never)]
fn list_values(rows: &dyn Rows, boxed: &Packing, table: &mut dyn Entries) {
    { Survey::NEW }
        .list_values(rows, boxed.crop, &mut |entry, value| table.set_entry(entry, value));
}

#[inline(never)]
fn write_indices(
    output: &mut Output<'_>,
    rows: &dyn Rows,
    boxed: &Packing,
    table: &dyn Entries,
) -> Result<(), Halt> {
    (0..boxed.values.into())
        .try_for_each(|entry| write_value(output, boxed.value_len, table.entry(entry)))?;
    let (rest, mut run, mut start) = (
        &mut Rest { word: 0, held: 0, packed: [0; _] },
        [0; Runs::LONGEST],
        Runs::first(boxed.crop),
    );
    while let Some(run @ [_, ..]) = run.get_mut(..start.len).filter(|_| boxed.width != 0) {
        let stored = rows.read(&start.pos, run);
        output.put(rest.pack(run, stored, boxed, table))?;
        start.advance();
    }
    output.put(bytes::part(&[rest.word as u8], 0, usize::from(rest.held != 0)))
}

/// The most whole bytes that a run's indices fill.
const PACKED_LEN: usize = Runs::LONGEST * 9 / 8 + 1;

/// The bits that do not fill a byte yet, and the last run's that did.
struct Rest {
    word: u32,
    held: u8,
    packed: [u8; PACKED_LEN],
}

impl Rest {
    #[inline(never)]
    fn pack(
        &mut self,
        run: &[u32],
        mut stored: u32,
        boxed: &Packing,
        table: &dyn Entries,
    ) -> &[u8] {
        let (mut len, mut previous) = (0, None);
        for &value in run {
            if stored & 1 == 1 {
                let (_, entry) =
                    previous.filter(|&(known, _)| known == value).unwrap_or_else(|| {
                        (
                            value,
                            palette::sorted_entry(boxed.values.into(), value, |entry| {
                                table.entry(entry)
                            }),
                        )
                    });
                previous = Some((value, entry));
                self.word |= (entry as u32 + u32::from(boxed.has_gaps)) << self.held;
            }
            (stored, self.held) = (stored >> 1, self.held + boxed.width);
            while self.held >= 8 {
                bytes::store(&mut self.packed, len, 1, self.word);
                (len, self.word, self.held) = (len + 1, self.word >> 8, self.held - 8);
            }
        }
        bytes::part(&self.packed, 0, len)
    }
}
