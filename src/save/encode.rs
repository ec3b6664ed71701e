//! Writing what differs in one chunk, in the smallest form.

use core::ops::ControlFlow;

use super::entry::{Form, Tag, varint_len, write_varint};
use crate::bits::{bytes, packed_len, width_for};
use crate::codec::stream::{Halt, Output};
use crate::grid::{Crop, Place};
use crate::voxel::Voxel;
use crate::world::{BaseRecords, Reader, Workbench, head_of, write_value};

/// How a chunk differs from the base.
pub(super) struct Changes {
    form: Form,
    has_records: bool,
    cells: u16,
    crop: Crop,
    entries: u16,
}

impl Changes {
    pub(super) const NONE: Self =
        Self { form: Form::Unchanged, has_records: false, cells: 0, crop: Crop::EMPTY, entries: 0 };

    /// Compares a chunk with the base, and leaves the box around its changes on the bench.
    #[inline(never)]
    pub(super) fn of<V: Voxel>(
        world: &Reader<'_, V>,
        place: &Place,
        bench: &mut Workbench<'_, V>,
    ) -> Option<Self> {
        if !world.may_differ(place.index) {
            return None;
        }
        let mut changes = Self { has_records: world.records_changed(place), ..Self::NONE };
        let (mut singles_len, mut next) = (0, 0);
        let _ = world.changed_cells(place, &mut |cell, _| {
            singles_len += varint_len((cell - next) << 1) + V::BYTES;
            (changes.cells, changes.crop, next) = (
                changes.cells + 1,
                changes.crop.including(world.window.edge.position(cell)),
                cell + 1,
            );
            ControlFlow::Continue(())
        });
        if changes.cells == 0 {
            return changes.has_records.then_some(changes);
        }
        changes.choose_form(singles_len, world, place, bench);
        Some(changes)
    }

    #[inline(never)]
    fn choose_form<V: Voxel>(
        &mut self,
        singles_len: usize,
        world: &Reader<'_, V>,
        place: &Place,
        bench: &mut Workbench<'_, V>,
    ) {
        let volume = self.crop.volume();
        let entries = bench.take_box(world, place, self.crop);
        let indexed_len = entries.map_or(usize::MAX, |count| {
            5 + count * V::BYTES + packed_len(volume, width_for(count))
        });
        let raw_len = 4 + volume * V::BYTES;
        self.entries = entries.unwrap_or(0) as u16;
        self.form = if singles_len <= indexed_len.min(raw_len) {
            Form::Singles
        } else if indexed_len <= raw_len {
            Form::Indexed
        } else {
            Form::Raw
        };
    }

    pub(super) fn write<V: Voxel>(
        &self,
        output: &mut Output<'_>,
        skipped: usize,
        world: &Reader<'_, V>,
        place: &Place,
        bench: &Workbench<'_, V>,
    ) -> Result<(), Halt> {
        Tag { skipped, has_records: self.has_records, form: self.form }.write(output)?;
        match self.form {
            Form::Unchanged => {}
            Form::Singles => self.write_singles(output, world, place)?,
            Form::Indexed | Form::Raw => self.write_box(output, bench)?,
        }
        if self.has_records { write_records(output, world, place) } else { Ok(()) }
    }

    #[inline(never)]
    fn write_singles<V: Voxel>(
        &self,
        output: &mut Output<'_>,
        world: &Reader<'_, V>,
        place: &Place,
    ) -> Result<(), Halt> {
        let (mut left, mut next, mut written) = (self.cells, 0, Ok(()));
        let _ = world.changed_cells(place, &mut |cell, value| {
            left -= 1;
            written = write_varint(output, (cell - next) << 1 | usize::from(left != 0))
                .and_then(|()| write_value(output, value));
            next = cell + 1;
            if left == 0 || written.is_err() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        written
    }

    #[inline(never)]
    fn write_box<V: Voxel>(
        &self,
        output: &mut Output<'_>,
        bench: &Workbench<'_, V>,
    ) -> Result<(), Halt> {
        let crop = self.crop;
        output.put(&crop.to_bits().to_le_bytes())?;
        if self.form == Form::Raw {
            return bytes::part(bench.cells, 0, crop.volume())
                .iter()
                .try_for_each(|&value| write_value(output, value));
        }
        output.put(&[(self.entries - 1) as u8])?;
        bench.write_indexed(
            output,
            crop.volume(),
            self.entries.into(),
            width_for(self.entries.into()),
        )
    }
}

/// Lists all of a chunk's records in their order, but spells out only those that the base lacks.
#[inline(never)]
fn write_records<V: Voxel>(
    output: &mut Output<'_>,
    world: &Reader<'_, V>,
    place: &Place,
) -> Result<(), Halt> {
    write_varint(output, world.record_count(place))?;
    let mut cursor = 0;
    while let Some(record) = &world.next_record(place, &mut cursor) {
        let in_base = BaseRecords::new(world.base, place).payload(&record.pos, record.kind)
            == Some(record.payload);
        write_varint(
            output,
            (head_of(world, place, *record).cell as usize) << 1 | usize::from(in_base),
        )?;
        write_varint(output, record.kind.into())?;
        if !in_base {
            write_varint(output, record.payload.len())?;
            output.put(record.payload)?;
        }
    }
    Ok(())
}
