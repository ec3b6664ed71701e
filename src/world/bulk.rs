//! Edits of many cells: every chunk is measured before any is changed.

use super::edit::{Edit, overlap};
use super::editor::Editor;
use super::reader::{AsItIs, Reader};
use super::recipe::Recipe;
use super::walk::Walk;
use super::{Base, World};
use crate::bits::bytes;
use crate::buffer::Buffer;
use crate::cells::{self, Cells};
use crate::error::{Argument, Error, Full};
use crate::grid::{self, Crop, Place, Pos, Region, per_axis};
use crate::metadata::Record;
use crate::palette::{PaletteChunk, RecordStore};
use crate::voxel::Voxel;

/// Bulk edits. Each succeeds whenever the free bytes cover what its chunks grow by and one chunk
/// more, and otherwise changes nothing.
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// Writes every cell of a box. Records stay.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the box leaves the window, or [`Error::Full`].
    pub fn fill_box(&mut self, region: Region, value: A::Voxel) -> Result<(), Error> {
        self.editor().bulk(&region, [false; 3], &Edit::Fill(region, value))
    }

    /// Copies a box so that its lowest corner lands on `to`. The two may overlap. The records in
    /// the box replace those where it lands.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if either box leaves the window, or [`Error::Full`].
    #[inline(always)]
    pub fn copy_within(&mut self, from: Region, to: Pos) -> Result<(), Error> {
        let Some(copy) = &Transfer::new(self.bounds(), from, to, Origin::Itself) else {
            return Err(Error::OutOfBounds);
        };
        // Like `memmove`: start at the end that the box moves towards.
        self.editor().bulk(&copy.target, per_axis(|a| to[a] > from.min[a]), copy)
    }

    /// As [`Self::copy_within`], from another world of any edge.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if either box leaves its window, or [`Error::Full`].
    pub fn copy_from<A2: Base<EDGE2, Voxel = A::Voxel>, B2: Buffer, const EDGE2: usize>(
        &mut self,
        source: &World<A2, B2, EDGE2>,
        from: Region,
        to: Pos,
    ) -> Result<(), Error> {
        let reader = source.reader();
        let Some(copy) = &Transfer::new(source.bounds(), from, to, Origin::World(&reader)) else {
            return Err(Error::OutOfBounds);
        };
        self.editor().bulk(&copy.target, [false; 3], copy)
    }

    /// Copies a box of any cells, air included, so that its lowest corner lands on `to`. Records
    /// stay.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if either box leaves its bounds, or [`Error::Full`].
    pub fn paste(
        &mut self,
        source: &impl Cells<Voxel = A::Voxel>,
        from: Region,
        to: Pos,
    ) -> Result<(), Error> {
        let rows = |start, row: &mut [A::Voxel]| cells::read_row(source, start, row);
        let Some(copy) = &Transfer::new(source.bounds(), from, to, Origin::Cells(&rows)) else {
            return Err(Error::OutOfBounds);
        };
        self.editor().bulk(&copy.target, [false; 3], copy)
    }

    /// Replaces a whole chunk. Cells and records are in the chunk's own coordinates.
    ///
    /// ```
    /// use pocketvox::{Block, Chunk10, Region, World};
    ///
    /// let mut buffer = [0; 256];
    /// let mut world = World::<_, _, 10>::over_air(&mut buffer[..], Region::sized([0; 3], [2; 3]))?;
    /// let rock = Chunk10::uniform(Block::of::<1>());
    /// world.put_chunk([1, 0, 0], &rock, rock.records())?;
    /// assert_eq!(world.get([15, 5, 5]), Some(Block::of::<1>()));
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] for a chunk outside the window or a record outside the chunk,
    /// [`Error::Invalid`] for a payload over 65,535 bytes, or [`Error::Full`].
    pub fn put_chunk<'r>(
        &mut self,
        chunk: Pos,
        cells: &impl Cells<Voxel = A::Voxel>,
        records: impl IntoIterator<Item = Record<'r>, IntoIter: Clone>,
    ) -> Result<(), Error> {
        let (place, records) = (self.place(chunk)?, records.into_iter());
        for record in records.clone() {
            grid::index::<EDGE>(record.pos).ok_or(Error::OutOfBounds)?;
            u16::try_from(record.payload.len()).map_err(|_| Argument::Payload)?;
        }
        let whole = Whole {
            rows: &|start, row| cells::read_row(cells, start, row),
            records: &|visit| {
                records.clone().for_each(|record| {
                    visit(&Record { pos: grid::add(record.pos, place.cells.min), ..record })
                })
            },
        };
        let mut editor = self.editor();
        editor.put(&place, &whole)?;
        editor.touch(&place, &place.cells);
        Ok(())
    }

    /// Copies a whole chunk out, records included. It stays in the world.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`]; or [`Error::Full`] or [`Error::TooManyValues`], which leave `out` as
    /// if new.
    pub fn read_chunk<C: Buffer, R: Buffer>(
        &self,
        chunk: Pos,
        out: &mut PaletteChunk<A::Voxel, EDGE, C, R>,
    ) -> Result<(), Error> {
        let (place, reader) = (self.place(chunk)?, self.reader());
        out.load_rows(&|local, row| reader.read_own(&place, &local, row)).map_err(|error| {
            match error {
                Error::TooManyValues { .. } => Error::TooManyValues { chunk: Some(chunk) },
                other => other,
            }
        })?;
        copy_records(&reader, &place, &mut out.parts().1).inspect_err(|_| out.reset())
    }
}

#[inline(never)]
fn copy_records<V: Voxel>(
    world: &Reader<'_, V>,
    place: &Place,
    out: &mut RecordStore<'_>,
) -> Result<(), Error> {
    for record in world.records(place) {
        bytes::copy(out.append(super::head_of(world, place, record))?, 0, record.payload);
    }
    Ok(())
}

impl<V: Voxel> Editor<'_, V> {
    #[inline(always)]
    fn bulk(
        &mut self,
        region: &Region,
        backwards: [bool; 3],
        recipe: &dyn Recipe<V>,
    ) -> Result<(), Error> {
        let walk = Walk::over(&self.state.window, region, backwards).ok_or(Error::OutOfBounds)?;
        self.with_room(|editor| editor.reserve_peak(&walk, recipe))?;
        Ok(self.commit(&walk, region, recipe)?)
    }

    /// Reserves the most that is in use at once while each chunk is built beside its old self.
    #[inline(never)]
    fn reserve_peak(&mut self, walk: &Walk, recipe: &dyn Recipe<V>) -> Result<(), Full> {
        let (before, mut step) = (self.state.used, [0; 3]);
        let (mut used, mut peak) = (before, before);
        while let Some(place) = &walk.next(&self.state.window, &mut step) {
            used = used.saturating_add(self.need(place, recipe).len());
            peak = peak.max(used);
            used -= self.reader().stored_len(place.index);
        }
        self.reserve(peak - before)
    }

    #[inline(never)]
    fn commit(&mut self, walk: &Walk, region: &Region, recipe: &dyn Recipe<V>) -> Result<(), Full> {
        let mut step = [0; 3];
        while let Some(place) = &walk.next(&self.state.window, &mut step) {
            self.rebuild(place, recipe)?;
            self.touch(place, region);
        }
        Ok(())
    }
}

enum Origin<'a, V> {
    Itself,
    World(&'a Reader<'a, V>),
    Cells(&'a dyn Fn(Pos, &mut [V])),
}

/// The world as it is, with a box from elsewhere laid over it.
struct Transfer<'a, V> {
    origin: Origin<'a, V>,
    target: Region,
    /// From a source position to its target. It may have wrapped.
    offset: Pos,
}

impl<'a, V> Transfer<'a, V> {
    #[inline(never)]
    fn new(source_bounds: Region, from: Region, to: Pos, origin: Origin<'a, V>) -> Option<Self> {
        let target = from.moved_to(to).filter(|_| source_bounds.encloses(from))?;
        Some(Self { origin, target, offset: grid::sub(to, from.min) })
    }
}

impl<V: Voxel> Transfer<'_, V> {
    /// The next of the source's chunks that land in this one. `step` starts as zeros.
    #[inline(never)]
    fn next_source(
        &self,
        source: &Reader<'_, V>,
        place: &Place,
        step: &mut [u32; 3],
    ) -> Option<Place> {
        let from = self.target.intersection(place.cells).shifted(grid::sub([0; 3], self.offset));
        Walk::touching(source.window, &from).next(source.window, step)
    }

    /// Moves a record to where it lands, and says whether that is in this chunk.
    #[inline(never)]
    fn lands(&self, record: &mut Record<'_>, place: &Place) -> bool {
        record.pos = grid::add(record.pos, self.offset);
        self.target.contains(record.pos) && place.cells.contains(record.pos)
    }
}

impl<V: Voxel> Recipe<V> for Transfer<'_, V> {
    fn extent(&self, world: &Reader<'_, V>, place: &Place) -> Crop {
        world.extent(place).union(place.crop(&self.target))
    }

    fn read_row(&self, world: &Reader<'_, V>, place: &Place, start: &Pos, row: &mut [V]) {
        world.read_own(place, start, row);
        let Some((start, part)) = &mut overlap(&self.target, place, start, row) else { return };
        *start = grid::sub(*start, self.offset);
        let source = match self.origin {
            Origin::Cells(rows) => return rows(*start, part),
            Origin::World(other) => other,
            Origin::Itself => world,
        };
        source.read_span(start, part);
    }

    fn visit_records(
        &self,
        world: &Reader<'_, V>,
        place: &Place,
        visit: &mut dyn FnMut(&Record<'_>),
    ) {
        let source = match self.origin {
            Origin::Cells(_) => return AsItIs.visit_records(world, place, visit),
            Origin::World(other) => other,
            Origin::Itself => world,
        };
        let mut cursor = 0;
        while let Some(record) = &world.next_record(place, &mut cursor) {
            if !self.target.contains(record.pos) {
                visit(record);
            }
        }
        let mut step = [0; 3];
        while let Some(from) = &self.next_source(source, place, &mut step) {
            cursor = 0;
            while let Some(record) = &mut source.next_record(from, &mut cursor) {
                if self.lands(record, place) {
                    visit(record);
                }
            }
        }
    }

    fn reads_world(&self) -> bool {
        true
    }
}

/// A chunk given whole: rows in its own coordinates, and records at their world positions.
pub(crate) struct Whole<'a, V> {
    pub(crate) rows: &'a dyn Fn(Pos, &mut [V]),
    pub(crate) records: super::reader::RecordSource<'a>,
}

impl<V: Voxel> Recipe<V> for Whole<'_, V> {
    fn read_row(&self, _: &Reader<'_, V>, _: &Place, start: &Pos, row: &mut [V]) {
        (self.rows)(*start, row);
    }

    fn visit_records(&self, _: &Reader<'_, V>, _: &Place, visit: &mut dyn FnMut(&Record<'_>)) {
        (self.records)(visit);
    }

    fn reads_world(&self) -> bool {
        false
    }
}
