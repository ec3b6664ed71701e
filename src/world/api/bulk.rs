//! Edits of many cells at once, and copying a chunk out.

use crate::bits::bytes;
use crate::buffer::Buffer;
use crate::cells::{self, Cells};
use crate::error::{Argument, Error};
use crate::grid::{self, Pos, Region, per_axis};
use crate::metadata::{Head, Record};
use crate::palette::{PaletteChunk, RecordStore};
use crate::stored::Stored;
use crate::voxel::Transform;
use crate::world::edit::{Bulk, Fill, Mapping, Piece, RecordEdit, Visit, WorldPart};
use crate::world::{AnyBase, Base, ChunkRecords, Store, World};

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
    /// All of the piece, air included, with its lowest corner on `to`. Of a level or a world, that is the
    /// box around its solid cells and records.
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

    #[inline(never)] // Its frame would lie under the whole edit on the stack.
    fn mapping(&self, piece: &impl Cells) -> Result<Mapping, Error> {
        let from = &self.part.unwrap_or_else(|| piece.piece());
        Mapping::new(&piece.bounds(), from, self.to, self.transform)
    }
}

/// Bulk edits. Each succeeds whenever the free bytes cover what its chunks and the reserve grow by,
/// and otherwise changes nothing. A chunk that it would leave as it is does not count as edited.
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// Writes every cell of a box. Records stay. The whole box may count as changed, so that a
    /// mended level does not show in it.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the box leaves the window, or [`Error::Full`].
    pub fn fill_box(&mut self, region: Region, value: A::Voxel) -> Result<(), Error> {
        let (mut store, base) = self.store_and_base();
        let fill = &Fill(value.to_stored());
        store.apply(&Bulk { cells: Some(fill), may_store_same: true, ..Bulk::new(base, &region) })
    }

    /// Copies a box so that its lowest corner lands on `to`. The two may overlap. The records in
    /// the box replace those where it lands.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if either box leaves the window, or [`Error::Full`].
    pub fn copy_within(&mut self, from: Region, to: Pos) -> Result<(), Error> {
        let mapping = &Mapping::new(&self.bounds(), &from, to, Transform::IDENTITY)?;
        let (mut store, base) = self.store_and_base();
        // Like `memmove`, it starts at the end that the box moves towards.
        let backwards = per_axis(|a| to[a] > from.min[a]);
        copy(&mut store, base, &WorldPart { other: None, base, mapping }, backwards)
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
        let mapping = &Mapping::new(&source.bounds(), &from, to, Transform::IDENTITY)?;
        let part = &WorldPart { other: Some(&source.deltas()), base: source.any_base(), mapping };
        let (mut store, base) = self.store_and_base();
        copy(&mut store, base, part, [false; 3])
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
        let mapping = &Mapping::new(&source.bounds(), &from, to, Transform::IDENTITY)?;
        let piece = &Piece::new(source, mapping);
        let (mut store, base) = self.store_and_base();
        store.apply(&Bulk { cells: Some(piece), ..Bulk::new(base, &mapping.target) })
    }

    /// Puts a piece down: any cells, such as a [`Level`](crate::level::Level) in ROM, with the records
    /// that lie among them. These replace the world's records where the piece lands. A packed voxel's own
    /// transform turns with the piece; [`Self::stamp_with`] can turn a block's variant.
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
        self.stamp_with(piece, records, stamp, |value, _| value)
    }

    /// [`Self::stamp`], with each value that is not air replaced by what `turn` makes of it and of the
    /// stamp's transform. Only the game knows which variants of its blocks face which way.
    ///
    /// ```
    /// use pocketvox::world::Stamp;
    /// use pocketvox::{Block, Flat, Region, Transform, World};
    ///
    /// // In this game, the variant of a stair counts quarter turns.
    /// let turn = |block: Block, by: Transform| match block.kind() {
    ///     7 => Block::new(7, (block.variant() + by.quarter_turns()) % 4).unwrap_or(block),
    ///     _ => block,
    /// };
    /// let stair = [Block::new(7, 3)?];
    /// let mut buffer = [0; 256];
    /// let mut world = World::<_, _, 16>::over_air(&mut buffer, Region::at([0; 3]))?;
    /// let stamp = Stamp::at([5, 0, 5]).transformed(Transform::turned(2));
    /// world.stamp_with(&Flat::new(Region::at([0; 3]), &stair)?, [], stamp, turn)?;
    /// assert_eq!(world.get([5, 0, 5]), Some(Block::new(7, 1)?));
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Self::stamp`].
    pub fn stamp_with<'r>(
        &mut self,
        piece: &impl Cells<Voxel = A::Voxel>,
        records: impl IntoIterator<Item = Record<'r>, IntoIter: Clone>,
        stamp: Stamp,
        turn: impl Fn(A::Voxel, Transform) -> A::Voxel,
    ) -> Result<(), Error> {
        let mapping = &stamp.mapping(piece)?;
        let records = &records.into_iter();
        let records = &|visit: Visit<'_>| records.clone().for_each(|record| visit(&record));
        let piece = &mut Piece::new(piece, mapping);
        piece.records = records;
        piece.skips_air = stamp.skips_air;
        piece.turn = Some(&turn);
        self.place(piece)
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
        let to = self.cells_of(chunk)?.min;
        let records = &records.into_iter();
        if records.clone().any(|record| grid::index::<EDGE>(record.pos).is_none()) {
            return Err(Error::OutOfBounds);
        }
        let from = Region::sized([0; 3], [EDGE as u32; 3]);
        let mapping = &Mapping::new(&from, &from, to, Transform::IDENTITY)?;
        let records = &|visit: Visit<'_>| records.clone().for_each(|record| visit(&record));
        let piece = &mut Piece::new(cells, mapping);
        piece.records = records;
        self.place(piece)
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
        let origin = self.cells_of(chunk)?.min;
        let read_row =
            |local, row: &mut [A::Voxel]| cells::read_row(self, grid::add(local, origin), row);
        out.load_rows(&read_row).map_err(|error| match error {
            Error::TooManyValues { .. } => Error::TooManyValues { chunk: Some(chunk) },
            other => other,
        })?;
        copy_records(self.records_of(chunk), &mut out.parts().1).inspect_err(|_| out.reset())
    }

    /// Puts a piece down with its records.
    fn place(&mut self, piece: &Piece<'_, A::Voxel>) -> Result<(), Error> {
        if piece.lands_any(&|record| record.payload.len() > u16::MAX.into()) {
            return Err(Argument::Payload.into());
        }
        let (mut store, base) = self.store_and_base();
        let records = &RecordEdit {
            base,
            replaces: &|pos, kind| piece.replaces(pos, kind),
            brings: &move |_, to, visit| {
                (piece.records)(&mut |record| piece.mapping.land_in(record, to, visit))
            },
            stores_same: false,
        };
        let edit = Bulk::new(base, &piece.mapping.target);
        store.apply(&Bulk { cells: Some(piece), records: Some(records), ..edit })
    }
}

fn copy(
    store: &mut Store<'_>,
    base: &dyn AnyBase,
    part: &WorldPart<'_>,
    backwards: [bool; 3],
) -> Result<(), Error> {
    let target = &part.mapping.target;
    let records = &RecordEdit {
        base,
        replaces: &|pos, _| target.contains(pos),
        brings: &|world, to, visit| part.visit_records(world, to, visit),
        stores_same: false,
    };
    let edit = Bulk::new(base, target);
    store.apply(&Bulk { cells: Some(part), records: Some(records), backwards, ..edit })
}

fn copy_records(records: ChunkRecords<'_>, out: &mut RecordStore<'_>) -> Result<(), Error> {
    for record in records.iter() {
        let head = Head::new(records.as_own(&record).cell.into(), record.kind, record.payload)?;
        bytes::put(out.append(head)?, 0, record.payload)?;
    }
    Ok(())
}
