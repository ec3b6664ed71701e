//! Reading one chunk's entry into a world, with no look at the base.
//!
//! An indexed box and the records are copied to the chunk's delta as they lie. Other cells are gathered in
//! the scratch, and get the smallest delta that holds them. Either way the delta is no larger than the one
//! that was saved.

use super::tag::{Form, RecordForm, Tag, Version, read_varint};
use super::write::HAS_GAPS;
use crate::bits::{self, bytes};
use crate::codec::stream::{Halt, Input};
use crate::error::{Field, FormatError};
use crate::grid::{Crop, Edge, Pos};
use crate::stored::Stored;
use crate::voxel::PackedVoxel;
use crate::world::{AnyScratch, Format, Gathered, Layout, Loading, Store};

/// One entry on its way into a world.
pub(in crate::save) struct Incoming {
    pub(in crate::save) chunk: Pos,
    /// Whether it counts as an edit.
    pub(in crate::save) is_unsaved: bool,
    /// Whether it must end where the input does.
    pub(in crate::save) is_alone: bool,
}

impl Incoming {
    /// Makes the chunk what the entry after `tag` says. An error changes nothing.
    pub(in crate::save) fn install(
        &self,
        input: &mut Input<'_>,
        tag: &Tag,
        store: &mut Store<'_>,
        scratch: &mut dyn AnyScratch,
    ) -> Result<(), Halt> {
        let (mut loading, mut read) = match tag.form {
            Form::Indexed => {
                let layout = &read_box_head(input, tag.version, store.state.format)?;
                let mut loading =
                    store.load_box(self.chunk, layout).map_err(|error| input.fail(error))?;
                let read = read_box(input, tag.version, layout, store, &mut loading);
                (loading, read)
            }
            _ => {
                let cells = &mut Gathered::new(scratch);
                gather(input, tag, store.state.format, cells)?;
                (store.load_cells(self.chunk, cells).map_err(|error| input.fail(error))?, Ok(()))
            }
        };
        read = read.and_then(|()| read_records(input, tag.records, store, &mut loading));
        if read.is_ok() && self.is_alone && input.offset() != input.limit {
            read = Err(input.reject(Field::Length, (input.limit - input.offset()) as u32, 0));
        }
        let mut ended = match read {
            Ok(()) => store.end_load(loading, self.is_unsaved),
            Err(Halt) => store.abandon(loading),
        };
        // Version 1 may repeat a value in a box, which the next save must not.
        if read.is_ok() && tag.version == Version::One {
            ended = ended.and_then(|()| store.tidy_chunk(self.chunk));
        }
        ended.map_err(|error| input.fail(error)).and(read)
    }
}

#[inline(never)] // Its frame would lie under the packing of the delta on the stack.
fn gather(
    input: &mut Input<'_>,
    tag: &Tag,
    format: Format,
    cells: &mut Gathered<'_>,
) -> Result<(), Halt> {
    match tag.form {
        Form::Singles => read_singles(input, tag.version, format, cells),
        Form::Raw => read_raw(input, format, cells),
        Form::Unchanged | Form::Indexed => Ok(()),
    }
}

fn read_value(input: &mut Input<'_>, format: Format) -> Result<u32, Halt> {
    let mut field = [0; 4];
    input.fill(bytes::part_mut(&mut field, 0, format.value_len.into()))?;
    match u32::from_le_bytes(field) {
        value if format.value_len == 2 || Option::<PackedVoxel>::is_stored(value) => Ok(value),
        value => Err(input.reject(Field::Value, value, 4)),
    }
}

fn read_singles(
    input: &mut Input<'_>,
    version: Version,
    format: Format,
    cells: &mut Gathered<'_>,
) -> Result<(), Halt> {
    // The value before the first is air.
    let (mut value, mut next) = (0, 0);
    loop {
        let (offset, step) = (input.offset(), read_varint(input)?);
        let cell = next + (step >> version as u8);
        if cell >= format.edge.volume() {
            return Err(input.fail(FormatError::new(Field::Position, cell as u64, offset)));
        }
        if version == Version::One || step & 2 == 0 {
            value = read_value(input, format)?;
        }
        cells.put(format.edge.position(cell), value).map_err(|broken| input.fail(broken))?;
        if step & 1 == 0 {
            return Ok(());
        }
        next = cell + 1;
    }
}

fn read_raw(input: &mut Input<'_>, format: Format, cells: &mut Gathered<'_>) -> Result<(), Halt> {
    for local in read_crop(input, format.edge, 0)?.0.region() {
        let value = read_value(input, format)?;
        cells.put(local, value).map_err(|broken| input.fail(broken))?;
    }
    Ok(())
}

/// Gives a box, and whether it has the flag that is `allowed`.
fn read_crop(input: &mut Input<'_>, edge: Edge, allowed: u32) -> Result<(Crop, bool), Halt> {
    let stored = u32::from_le_bytes(input.array()?);
    let crop = Crop::from_bits(stored);
    if !crop.fits(edge) || crop.to_bits() != stored & !allowed {
        return Err(input.reject(Field::Crop, stored, 4));
    }
    Ok((crop, stored & allowed != 0))
}

fn read_box_head(input: &mut Input<'_>, version: Version, format: Format) -> Result<Layout, Halt> {
    let (crop, has_gaps) =
        read_crop(input, format.edge, if version == Version::Two { HAS_GAPS } else { 0 })?;
    let [last_value] = input.array()?;
    Ok(Layout::boxed(format, crop, 0, usize::from(last_value) + 1, has_gaps))
}

#[inline(never)] // As for `gather`.
fn read_box(
    input: &mut Input<'_>,
    version: Version,
    layout: &Layout,
    store: &mut Store<'_>,
    loading: &mut Loading,
) -> Result<(), Halt> {
    let format = store.state.format;
    let patch = store.loaded_patch(loading).map_err(|broken| input.fail(broken))?;
    read_palette(input, version, format, layout, patch)?;
    let cells = read_indices(input, layout, bytes::tail_mut(patch, layout.palette_len()))?;
    store.count_loaded(loading, cells).map_err(|broken| input.fail(broken))
}

fn read_palette(
    input: &mut Input<'_>,
    version: Version,
    format: Format,
    layout: &Layout,
    patch: &mut [u8],
) -> Result<(), Halt> {
    let (len, first) = (usize::from(format.value_len), usize::from(layout.has_gaps));
    for entry in first..layout.entries.into() {
        let value = read_value(input, format)?;
        let earlier = bytes::part(patch, first * len, (entry - first) * len);
        if version == Version::Two && bits::find(earlier, len, value).is_some() {
            return Err(input.reject(Field::Value, value, len));
        }
        layout.put_value(patch, entry, value).map_err(|broken| input.fail(broken))?;
    }
    Ok(())
}

/// Gives how many cells they store.
fn read_indices(input: &mut Input<'_>, layout: &Layout, stream: &mut [u8]) -> Result<usize, Halt> {
    input.fill(stream)?;
    let (width, volume) = (usize::from(layout.width), layout.crop.volume());
    let mut cells = volume;
    for cell in 0..if width == 0 { 0 } else { volume } {
        let entry = bits::field_at(stream, cell * width, width as u32);
        if entry >= layout.entries.into() {
            return Err(input.reject(Field::Index, entry as u32, stream.len() - cell * width / 8));
        }
        cells -= usize::from(entry == 0 && layout.has_gaps);
    }
    Ok(cells)
}

fn read_records(
    input: &mut Input<'_>,
    form: RecordForm,
    store: &mut Store<'_>,
    loading: &mut Loading,
) -> Result<(), Halt> {
    match form {
        RecordForm::Unchanged => return Ok(()),
        RecordForm::Changes => {}
        RecordForm::Listed => store.list_all_records(loading).map_err(|error| input.fail(error))?,
    }
    for _ in 0..read_varint(input)? {
        let (offset, first) = (input.offset(), read_varint(input)?);
        if first >> 1 >= store.state.format.edge.volume() {
            return Err(input.fail(FormatError::new(Field::RecordCell, first as u64 >> 1, offset)));
        }
        let key = [(first >> 1) as u16, read_short(input)?];
        let len = if first & 1 == 0 { Some(read_short(input)?) } else { None };
        let payload = store.load_record(loading, key, len).map_err(|error| input.fail(error))?;
        input.fill(payload)?;
    }
    Ok(())
}

fn read_short(input: &mut Input<'_>) -> Result<u16, Halt> {
    let (offset, number) = (input.offset(), read_varint(input)?);
    u16::try_from(number)
        .map_err(|_| input.fail(FormatError::new(Field::Varint, number as u64, offset)))
}
