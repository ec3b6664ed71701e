//! Writing a chunk's new slot beside its old one: first measured, then written as a draft.

use crate::bits::{self, bytes};
use crate::error::{Argument, Broken, Error, Invariant};
use crate::grid::{Crop, MAX_EDGE, Pos};
use crate::metadata;
use crate::palette::{Census, Row, Rows, sorted_place};
use crate::world::patch::{Form, Format, Layout, Patch};
use crate::world::store::{Mark, Sizes, Slots, Store, slot};

/// The cells that a chunk's slot is to store. It is asked several times, and must answer alike.
pub(crate) trait NewCells {
    /// A box around them.
    fn crop(&self, old: &Patch<'_>) -> Crop;

    /// Writes those of a row, and gives a bit for each.
    fn read(
        &self,
        world: &Slots<'_>,
        old: &Patch<'_>,
        line: [u8; 2],
        row: &mut Row,
    ) -> Result<u32, Error>;
}

/// The records that a chunk's slot is to hold. A program that edits none links no such thing.
pub(crate) trait NewRecords {
    /// Hands `out` their bytes. It is asked several times, and must answer alike.
    fn write(&self, world: &Slots<'_>, chunk: Pos, out: &mut dyn FnMut(&[u8]));
}

/// What is to become of a chunk. `None` keeps what the old slot has.
#[derive(Clone, Copy)]
pub(super) struct Change<'a> {
    pub(super) chunk: Pos,
    pub(super) cells: Option<&'a dyn NewCells>,
    pub(super) records: Option<&'a dyn NewRecords>,
}

/// A change that has been measured.
pub(super) struct Plan {
    pub(super) sizes: Sizes,
    /// The length of the old slot, if there is one.
    pub(super) old_len: Option<usize>,
    census: Option<Census>,
}

/// The smaller of the two layouts for these cells.
pub(super) fn smallest(format: Format, crop: Crop, cells: usize, values: usize) -> Layout {
    let boxed = Layout::boxed(format, crop, cells, values, cells < crop.volume());
    let list = Layout::list(format, cells, values);
    let is_list =
        values <= Layout::MAX_LIST_ENTRIES && slot::len_with(&list) <= slot::len_with(&boxed);
    if is_list { list } else { boxed }
}

impl Change<'_> {
    pub(super) fn plan(&self, world: &Slots<'_>) -> Result<Plan, Error> {
        let (old, format) = (world.find(self.chunk), world.state.format);
        let patch = &old.map_or(Patch::empty(format), |slot| slot.patch());
        let sizes = old.map_or(Sizes::new(self.chunk, patch.layout), |slot| slot.sizes());
        let mut plan = Plan { sizes, old_len: old.map(|_| sizes.len()), census: None };
        if let Some(cells) = self.cells {
            let census =
                Census::of(&|line, row| cells.read(world, patch, line, row), cells.crop(patch))?;
            plan.sizes.layout = smallest(format, census.crop, census.cells, census.values);
            plan.census = Some(census);
        }
        if let Some(records) = self.records {
            let mut len = 0usize;
            records.write(world, self.chunk, &mut |piece| len = len.saturating_add(piece.len()));
            if len > metadata::MAX_BYTES {
                return Err(Argument::Payload.into());
            }
            plan.sizes.records_len = len;
        }
        Ok(plan)
    }

    fn write_cells(&self, plan: &Plan, world: &Slots<'_>, patch: &mut [u8]) -> Result<(), Error> {
        let old = &world.stored(self.chunk).0;
        let (Some(cells), Some(census)) = (self.cells, &plan.census) else {
            return Ok(bytes::put(patch, 0, old.bytes.get(..old.layout.len()).must()?)?);
        };
        let packer =
            &mut Packer { layout: &plan.sizes.layout, format: world.state.format, patch, done: 0 };
        packer.pack(census, &|line, row| cells.read(world, old, line, row))
    }

    fn write_records(&self, world: &Slots<'_>, list: &mut [u8]) -> Result<(), Error> {
        let Some(records) = self.records else {
            return Ok(bytes::put(
                list,
                0,
                bytes::part(world.stored(self.chunk).1.list, 0, list.len()),
            )?);
        };
        let mut len = 0;
        records.write(world, self.chunk, &mut |piece| {
            if let Some(room) = bytes::tail_mut(list, len).get_mut(..piece.len()) {
                bytes::copy(room, 0, piece);
            }
            len += piece.len();
        });
        if len == list.len() { Ok(()) } else { Err(Argument::ImpureBase.into()) }
    }
}

/// Fills the patch and the records of a draft, and may read the world meanwhile.
pub(super) type Filler<'a> =
    &'a mut dyn FnMut(&Slots<'_>, &mut [u8], &mut [u8]) -> Result<(), Error>;

impl Store<'_> {
    /// Writes a draft whose length has been admitted, and gives its offset.
    pub(super) fn write_draft(
        &mut self,
        chunk: Pos,
        sizes: &Sizes,
        fill: Filler<'_>,
    ) -> Result<usize, Error> {
        let at = self.draft(chunk, sizes)?;
        let (draft, world) = self.split(at, sizes.len())?;
        let (front, records) = draft.split_at_mut_checked(sizes.records_at()).must()?;
        let patch = front.get_mut(sizes.patch_at()..sizes.patch_end()).must()?;
        let filled = fill(&world, patch, records);
        if filled.is_err() {
            self.release(at)?;
        }
        filled.map(|()| at)
    }

    pub(super) fn draft_planned(
        &mut self,
        change: &Change<'_>,
        plan: &Plan,
    ) -> Result<usize, Error> {
        self.admit(plan.old_len, plan.sizes.len())?;
        self.write_draft(change.chunk, &plan.sizes, &mut |world, patch, records| {
            change.write_cells(plan, world, patch)?;
            change.write_records(world, records)
        })
    }

    /// Replaces a chunk's slot, and gives the offset of the new one.
    pub(super) fn rewrite(&mut self, change: &Change<'_>, plan: &Plan) -> Result<usize, Error> {
        let draft = self.draft_planned(change, plan)?;
        self.publish(draft, change.chunk)?;
        if change.cells.is_some() {
            self.change_marks(draft, 0, Mark::Loose.flag())?;
        }
        Ok(draft)
    }

    /// Leaves a slot nothing but its marks.
    pub(super) fn empty_slot(&mut self, at: usize, chunk: Pos) -> Result<(), Error> {
        let sizes = Sizes::new(chunk, Layout::list(self.state.format, 0, 0));
        self.resize(at, self.slot_at(at)?.len(), sizes.len())?;
        Ok(sizes.write(self.bytes_from(at), chunk)?)
    }
}

/// A patch that is being written. Its palette is sorted.
struct Packer<'a> {
    layout: &'a Layout,
    format: Format,
    patch: &'a mut [u8],
    /// The cells that it stores so far.
    done: usize,
}

impl Packer<'_> {
    fn pack(&mut self, census: &Census, rows: Rows<'_>) -> Result<(), Error> {
        let layout = self.layout;
        let (mut entries, mut written) = (layout.has_gaps.into()..layout.entries.into(), Ok(()));
        census.list(rows, &mut |value| {
            if let Some(entry) = entries.next() {
                written = written.and(layout.put_value(self.patch, entry, value));
            }
        })?;
        written?;
        // A box of one value has no indices.
        if layout.stream_len() == 0 {
            return Ok(());
        }
        let mut row = [0; MAX_EDGE];
        for line in census.crop.lines() {
            let stored = rows(line, &mut row)?;
            if stored != 0 {
                self.pack_row(line, &row, stored).ok_or(Argument::ImpureBase)??;
            }
        }
        if self.done == usize::from(layout.cells) {
            Ok(())
        } else {
            Err(Argument::ImpureBase.into())
        }
    }

    /// `None` if the row is not what was measured.
    fn pack_row(&mut self, [y, z]: [u8; 2], row: &Row, stored: u32) -> Option<Result<(), Broken>> {
        let layout = self.layout;
        let mut entries = [0; MAX_EDGE];
        let count = self.look_up(row, stored, &mut entries)?;
        let first = self.done;
        self.done += count;
        if layout.form == Form::Box {
            let start = layout.crop.index([layout.crop.min[0].into(), y.into(), z.into()])?;
            let entries = bytes::part(&entries, layout.crop.min[0].into(), layout.crop.width());
            let stream = bytes::tail_mut(self.patch, layout.palette_len());
            bits::pack(stream, start, layout.width.into(), entries);
            return Some(Ok(()));
        }
        let start = self.format.edge.index([0, y.into(), z.into()])?;
        let mut items = (0..MAX_EDGE).filter(|x| stored >> x & 1 == 1).take(count).zip(first..);
        (self.done <= layout.cells.into()).then(|| {
            items.try_for_each(|(x, number)| {
                layout.put_item(self.patch, number, start + x, entries[x % MAX_EDGE].into())
            })
        })
    }

    /// Finds the entries of a row's stored cells, and counts them.
    fn look_up(&self, row: &Row, mut stored: u32, entries: &mut [u16; MAX_EDGE]) -> Option<usize> {
        let patch = Patch { layout: *self.layout, edge: self.format.edge, bytes: self.patch };
        let gap = usize::from(self.layout.has_gaps);
        let (mut count, mut previous) = (0, None);
        for (entry, &value) in entries.iter_mut().zip(row) {
            if stored & 1 == 1 {
                *entry = match previous {
                    // Neighbours are mostly alike, and then need no search.
                    Some((known, entry)) if known == value => entry,
                    _ => {
                        (gap + sorted_place(self.layout.values(), value, |place| {
                            patch.value(gap + place)
                        })?) as u16
                    }
                };
                previous = Some((value, *entry));
                count += 1;
            }
            stored >>= 1;
            if stored == 0 {
                break;
            }
        }
        Some(count)
    }
}
