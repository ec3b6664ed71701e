//! Reading one chunk's delta into a world, with no look at the base.
//!
//! An indexed box and the records are copied as they lie. Other cells are gathered in the scratch, and
//! get the smallest form that holds them. Either way the delta is no larger than the one that was saved.

use super::tag::{At, Form, RecordForm, Tag, Version, read_varint};
use super::write::HAS_GAPS;
use crate::bits::{self, bytes};
use crate::codec::stream::{Halt, Input};
use crate::error::{Field, FormatError};
use crate::grid::{Crop, Pos};
use crate::save::chunks::Chunks;
use crate::stored::Stored;
use crate::voxel::PackedVoxel;
use crate::world::{Draft, Format, Gathered, Layout, Store};

/// What a delta is read from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// Other deltas may follow it.
    WholeSave,
    Journal,
    /// It counts as an edit.
    Changes,
}

impl Chunks<'_> {
    /// Reads a delta that skips nothing, names no chunk and fills the rest of `input`.
    pub(crate) fn install_alone(
        &mut self,
        chunk: Pos,
        input: &mut Input<'_>,
        version: Version,
        origin: Origin,
    ) -> Result<(), Halt> {
        let offset = input.offset();
        let (at, tag) = Tag::read(input, version)?;
        if at != At::Skipping(0) || !self.is_in_range(chunk) {
            let found = if let At::Skipping(skipped) = at { skipped as u64 } else { 0 };
            return Err(input.fail(FormatError::new(Field::Position, found, offset)));
        }
        self.install(input, &tag, chunk, origin)
    }

    /// Makes a chunk, wherever it lies, what the bytes after `tag` say. An error changes nothing.
    pub(crate) fn install(
        &mut self,
        input: &mut Input<'_>,
        tag: &Tag,
        chunk: Pos,
        origin: Origin,
    ) -> Result<(), Halt> {
        let store = &mut self.store;
        let reader = &mut Reader { input, tag: *tag, format: store.state.format };
        let (mut loading, mut read) = if tag.form == Form::Indexed {
            let layout = &reader.box_head()?;
            let mut loading = store.load_box(chunk, layout).map_err(|e| reader.input.fail(e))?;
            let read = reader.indexed(layout, store, &mut loading);
            (loading, read)
        } else {
            let cells = &mut Gathered::new(self.scratch);
            reader.gather(cells)?;
            (store.load_cells(chunk, cells).map_err(|error| reader.input.fail(error))?, Ok(()))
        };
        read = read.and_then(|()| reader.records(store, &mut loading));
        if read.is_ok() && origin != Origin::WholeSave && input.offset() != input.limit {
            read = Err(input.reject(Field::Length, (input.limit - input.offset()) as u32, 0));
        }
        let mut ended = match read {
            Ok(()) => store.end_load(loading, origin == Origin::Changes),
            Err(Halt) => store.abandon(loading),
        };
        // Version 1 may repeat a value in a box, which the next save must not.
        if read.is_ok() && tag.version == Version::One {
            ended = ended.and_then(|()| store.tidy_chunk(chunk));
        }
        ended.map_err(|error| input.fail(error)).and(read)
    }
}

/// The bytes behind a tag.
struct Reader<'a, 'i> {
    input: &'a mut Input<'i>,
    tag: Tag,
    format: Format,
}

impl Reader<'_, '_> {
    fn value(&mut self) -> Result<u32, Halt> {
        let mut field = [0; 4];
        self.input.fill(bytes::part_mut(&mut field, 0, self.format.value_len.into()))?;
        let value = u32::from_le_bytes(field);
        let is_valid = self.format.value_len == 2 || Option::<PackedVoxel>::is_stored(value);
        if is_valid { Ok(value) } else { Err(self.input.reject(Field::Value, value, 4)) }
    }

    /// A varint whose bits above the lowest `flags` must be less than `end`.
    fn number(&mut self, field: Field, flags: u8, end: usize) -> Result<usize, Halt> {
        let offset = self.input.offset();
        match read_varint(self.input)? {
            number if number >> flags < end => Ok(number),
            number => Err(self.input.fail(FormatError::new(field, number as u64 >> flags, offset))),
        }
    }

    /// Gives a box, and whether it has the flag that is `allowed`.
    fn crop(&mut self, allowed: u32) -> Result<(Crop, bool), Halt> {
        let stored = u32::from_le_bytes(self.input.array()?);
        let crop = Crop::from_bits(stored);
        if !crop.fits(self.format.edge) || crop.to_bits() != stored & !allowed {
            return Err(self.input.reject(Field::Crop, stored, 4));
        }
        Ok((crop, stored & allowed != 0))
    }

    #[inline(never)] // Its frame would lie under the packing of the delta on the stack.
    fn gather(&mut self, cells: &mut Gathered<'_>) -> Result<(), Halt> {
        if self.tag.form == Form::Singles {
            self.singles(cells)?;
        } else if self.tag.form == Form::Raw {
            for local in self.crop(0)?.0.region() {
                cells.put(local, self.value()?).map_err(|broken| self.input.fail(broken))?;
            }
        }
        Ok(())
    }

    fn singles(&mut self, cells: &mut Gathered<'_>) -> Result<(), Halt> {
        let edge = self.format.edge;
        // The value before the first is air.
        let mut value = 0;
        let mut next = 0;
        loop {
            let offset = self.input.offset();
            let step = read_varint(self.input)?;
            // Version 1 has one bit of flags, and version 2 has two.
            let cell = next + (step >> self.tag.version as u8);
            if cell >= edge.volume() {
                return Err(self.input.fail(FormatError::new(
                    Field::Position,
                    cell as u64,
                    offset,
                )));
            }
            if self.tag.version == Version::One || step & 2 == 0 {
                value = self.value()?;
            }
            cells.put(edge.position(cell), value).map_err(|broken| self.input.fail(broken))?;
            if step & 1 == 0 {
                return Ok(());
            }
            next = cell + 1;
        }
    }

    fn box_head(&mut self) -> Result<Layout, Halt> {
        let allowed = if self.tag.version == Version::Two { HAS_GAPS } else { 0 };
        let (crop, has_gaps) = self.crop(allowed)?;
        let [last_value] = self.input.array()?;
        Ok(Layout::boxed(self.format, crop, 0, usize::from(last_value) + 1, has_gaps))
    }

    #[inline(never)] // As for `gather`.
    fn indexed(
        &mut self,
        layout: &Layout,
        store: &mut Store<'_>,
        loading: &mut Draft,
    ) -> Result<(), Halt> {
        let patch = store.loaded_patch(loading).map_err(|broken| self.input.fail(broken))?;
        let len = usize::from(self.format.value_len);
        let first = usize::from(layout.has_gaps);
        for index in first..layout.entries.into() {
            let value = self.value()?;
            let earlier = bytes::part(patch, first * len, (index - first) * len);
            if self.tag.version == Version::Two && bits::find(earlier, len, value).is_some() {
                return Err(self.input.reject(Field::Value, value, len));
            }
            layout.put_value(patch, index, value).map_err(|broken| self.input.fail(broken))?;
        }
        let cells = self.indices(layout, bytes::tail_mut(patch, layout.palette_len()))?;
        store.count_loaded(loading, cells).map_err(|broken| self.input.fail(broken))
    }

    /// Gives how many cells they store.
    fn indices(&mut self, layout: &Layout, stream: &mut [u8]) -> Result<usize, Halt> {
        self.input.fill(stream)?;
        let width = usize::from(layout.width);
        let mut cells = layout.crop.volume();
        for cell in 0..if width == 0 { 0 } else { cells } {
            let index = bits::field_at(stream, cell * width, width as u32);
            if index >= layout.entries.into() {
                let back = stream.len() - cell * width / 8;
                return Err(self.input.reject(Field::Index, index as u32, back));
            }
            cells -= usize::from(index == 0 && layout.has_gaps);
        }
        Ok(cells)
    }

    fn records(&mut self, store: &mut Store<'_>, loading: &mut Draft) -> Result<(), Halt> {
        match self.tag.records {
            RecordForm::Unchanged => return Ok(()),
            RecordForm::Changes => {}
            RecordForm::Listed => {
                store.list_all_records(loading).map_err(|e| self.input.fail(e))?
            }
        }
        for _ in 0..read_varint(self.input)? {
            let first = self.number(Field::RecordCell, 1, self.format.edge.volume())?;
            let mut short = || self.number(Field::Varint, 0, 1 << 16).map(|number| number as u16);
            let key = [(first >> 1) as u16, short()?];
            let len = if first & 1 == 0 { Some(short()?) } else { None };
            let payload = store.load_record(loading, key, len).map_err(|e| self.input.fail(e))?;
            self.input.fill(payload)?;
        }
        Ok(())
    }
}
