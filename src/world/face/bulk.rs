//! Edits of many cells at once, and copying a chunk out.

use core::iter;

use crate::bits::bytes;
use crate::buffer::Buffer;
use crate::cells::{Cells, Target};
use crate::error::Error;
use crate::grid::{self, Place, Pos, Region, Walk, per_axis};
use crate::metadata::Record;
use crate::palette::{PaletteChunk, RecordStore};
use crate::stored::Stored;
use crate::voxel::Transform;
use crate::world::edit::{Fill, Placing, Transfer};
use crate::world::read::{Reader, Recipe, RecordCursor, Style};
use crate::world::{Base, World};

/// Where and how [`World::stamp`] puts a piece down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct Stamp {
    to: Pos,
    part: Option<Region>,
    transform: Transform,
    skips_air: bool,
}

impl Stamp {
    /// All of the piece, air included, with its lowest corner on `to`.
    pub const fn at(to: Pos) -> Self {
        Self { to, part: None, transform: Transform::IDENTITY, skips_air: false }
    }

    /// Only this box of the piece, in the piece's own coordinates.
    pub const fn part(self, part: Region) -> Self {
        Self { part: Some(part), ..self }
    }

    /// Turns and mirrors it. The lowest corner of the box that this gives is the one that lands on `to`.
    pub const fn transformed(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// Leaves the world's cells and records wherever the piece has air.
    pub const fn skipping_air(self) -> Self {
        Self { skips_air: true, ..self }
    }

    /// `None` if it leaves the piece.
    #[inline(never)]
    fn source_box(&self, piece: &Region) -> Option<Region> {
        Some(self.part.unwrap_or(*piece)).filter(|&part| piece.encloses(part))
    }
}

/// Bulk edits. Each succeeds whenever the free bytes cover what its chunks grow by and one chunk more,
/// and otherwise changes nothing. A chunk that it would leave as it is does not count as edited.
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// Writes every cell of a box. Records stay. The whole box may count as changed, so that a
    /// mended level does not show in it.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the box leaves the window, or [`Error::Full`].
    pub fn fill_box(&mut self, region: Region, value: A::Voxel) -> Result<(), Error> {
        self.apply(&region, [false; 3], &Fill { region, value: value.to_stored(), may_claim: true })
    }

    /// Copies a box so that its lowest corner lands on `to`. The two may overlap. The records in
    /// the box replace those where it lands.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if either box leaves the window, or [`Error::Full`].
    #[inline(always)]
    pub fn copy_within(&mut self, from: Region, to: Pos) -> Result<(), Error> {
        let Some(copy) = &Transfer::new(None, self.bounds(), from, to) else {
            return Err(Error::OutOfBounds);
        };
        // Like `memmove`: start at the end that the box moves towards.
        self.apply(copy.region(), per_axis(|a| to[a] > from.min[a]), copy)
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
        let reader = &source.reader();
        let Some(copy) = &Transfer::new(Some(reader), source.bounds(), from, to) else {
            return Err(Error::OutOfBounds);
        };
        self.apply(copy.region(), [false; 3], copy)
    }

    /// Copies a box of any cells, air included, so that its lowest corner lands on `to`. Records
    /// stay. [`Self::stamp`] can also turn the box, and bring records.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if either box leaves its bounds, [`Error::Full`], or the source's error.
    pub fn paste(
        &mut self,
        source: &impl Cells<Voxel = A::Voxel>,
        from: Region,
        to: Pos,
    ) -> Result<(), Error> {
        if !source.bounds().encloses(from) {
            return Err(Error::OutOfBounds);
        }
        let placing =
            &mut Placing::<_, iter::Empty<_>>::new(source, from, Transform::IDENTITY, None);
        self.place_cells(placing, &to)
    }

    /// Puts a piece down: any cells, such as a [`Level`](crate::level::Level) in ROM, with the records
    /// that lie among them. These replace the world's records where the piece lands. A packed voxel's own
    /// transform turns with the piece.
    ///
    /// ```
    /// use pocketvox::world::Stamp;
    /// use pocketvox::{Block, Flat, Record, Region, Transform, World};
    ///
    /// let (wall, door) = (Block::of::<1>(), Block::of::<2>());
    /// let cells = [door, wall, Block::AIR];
    /// let piece = Flat::new(Region::sized([0; 3], [3, 1, 1]), &cells)?;
    /// let lock = Record { pos: [0; 3], kind: 1, payload: b"key 7" };
    ///
    /// let mut buffer = [0; 256];
    /// let mut world = World::<_, _, 16>::over_air(&mut buffer[..], Region::at([0; 3]))?;
    /// world.stamp(&piece, [lock], Stamp::at([5, 0, 5]).transformed(Transform::turned(1)).skipping_air())?;
    /// assert_eq!(world.get([5, 0, 7]), Some(door));
    /// assert_eq!(world.record([5, 0, 7], 1), Some(&b"key 7"[..]));
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the part leaves the piece or the window, [`Error::Invalid`] for a
    /// payload over 65,535 bytes, [`Error::Full`], or the piece's error.
    pub fn stamp<'r>(
        &mut self,
        piece: &impl Cells<Voxel = A::Voxel>,
        records: impl IntoIterator<Item = Record<'r>, IntoIter: Clone>,
        stamp: Stamp,
    ) -> Result<(), Error> {
        let Some(from) = stamp.source_box(&piece.bounds()) else { return Err(Error::OutOfBounds) };
        let records = &records.into_iter();
        let placing = &mut Placing::new(piece, from, stamp.transform, Some(records));
        placing.skips_air = stamp.skips_air;
        self.place_cells(placing, &stamp.to)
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
    /// [`Error::Invalid`] for a payload over 65,535 bytes, [`Error::Full`], or the error of `cells`.
    pub fn put_chunk<'r>(
        &mut self,
        chunk: Pos,
        cells: &impl Cells<Voxel = A::Voxel>,
        records: impl IntoIterator<Item = Record<'r>, IntoIter: Clone>,
    ) -> Result<(), Error> {
        let (to, records) = (self.place(chunk)?.cells.min, records.into_iter());
        if records.clone().any(|record| grid::index::<EDGE>(record.pos).is_none()) {
            return Err(Error::OutOfBounds);
        }
        let from = Region::sized([0; 3], [EDGE as u32; 3]);
        let placing = &mut Placing::new(cells, from, Transform::IDENTITY, Some(&records));
        placing.style = Style::Whole;
        self.place_cells(placing, &to)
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
        let place = &self.place(chunk)?;
        let read_row = |local, row: &mut [A::Voxel]| {
            let cells = Region::sized(grid::add(local, place.cells.min), [row.len() as u32, 1, 1]);
            self.write_to(&mut Target::exact(cells, row));
        };
        out.load_rows(&read_row).map_err(|error| match error {
            Error::TooManyValues { .. } => Error::TooManyValues { chunk: Some(chunk) },
            other => other,
        })?;
        copy_records(&self.reader(), place, &mut out.parts().1).inspect_err(|_| out.reset())
    }

    #[inline(always)]
    pub(super) fn apply(
        &mut self,
        region: &Region,
        backwards: [bool; 3],
        recipe: &dyn Recipe,
    ) -> Result<(), Error> {
        let Some(walk) = &Walk::over(self.state.window(), region, backwards) else {
            return Err(Error::OutOfBounds);
        };
        Ok(self.engine().bulk(walk, recipe)?)
    }

    #[inline(always)]
    fn place_cells<'r, C: Cells, R: Iterator<Item = Record<'r>> + Clone>(
        &mut self,
        placing: &mut Placing<'_, C, R>,
        to: &Pos,
    ) -> Result<(), Error> {
        placing.aim(to, self.state.window())?;
        placing.check_source()?;
        self.apply(placing.region(), [false; 3], placing)
    }
}

#[inline(never)]
fn copy_records(world: &Reader<'_>, place: &Place, out: &mut RecordStore<'_>) -> Result<(), Error> {
    let (lists, mut cursor) = (world.records_of(place), RecordCursor::START);
    while let Some(record) = &lists.next(&mut cursor) {
        bytes::copy(out.append(record.head())?, 0, record.payload.unwrap_or_default());
    }
    Ok(())
}
