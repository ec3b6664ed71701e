//! The palette chunk's public type: thin wrappers that bring in the const parameters.

use core::fmt;

use super::edit::{Editor, Shape};
use super::layout::{Packed, value_at};
use super::load::{Loader, RUN};
use super::records::RecordStore;
use super::shortcuts;
use crate::bits::{self, bytes};
use crate::buffer::{Buffer, Fixed, OwnedBuffer};
use crate::cells::{self, Cells, Target};
use crate::error::Error;
use crate::grid::{Crop, Edge, MAX_EDGE, Pos, Region};
use crate::voxel::Voxel;

/// A cube of `EDGE`³ cells with at most 256 different values, at 0 to 8 bits a cell.
///
/// `B` is the byte budget for the cells and `R` the one for records: each a [`Fixed`], a
/// `&mut [u8]` or a `Vec<u8>`. [`budget`](crate::budget) does the arithmetic. A write is refused
/// only when the values in use after it do not fit.
///
/// ```
/// use pocketvox::{Block, Fixed, PaletteChunk, budget};
///
/// type Room = PaletteChunk<Block, 8, Fixed<{ budget::palette_chunk::<Block>(8, 4) }>>;
///
/// let mut room = Room::new();
/// room.set([1, 2, 3], Block::of::<5>())?;
/// assert_eq!(room.get([1, 2, 3]), Some(Block::of::<5>()));
/// assert_eq!(room.get([8, 0, 0]), None);
/// # Ok::<(), pocketvox::Error>(())
/// ```
///
/// An edge outside 1..=32 fails to build:
///
/// ```compile_fail,E0080
/// let chunk = pocketvox::PaletteChunk::<pocketvox::Block, 33, pocketvox::Fixed<0>>::new();
/// ```
#[repr(C)] // Keeps the shape within the reach of one Thumb load.
pub struct PaletteChunk<V, const EDGE: usize, B, R = Fixed<0>> {
    pub(super) shape: Shape<V>,
    pub(super) records_len: u32,
    cells: B,
    pub(super) records: R,
}

impl<V: Voxel, const EDGE: usize, B: OwnedBuffer, R: OwnedBuffer> PaletteChunk<V, EDGE, B, R> {
    /// A chunk of air.
    pub const fn new() -> Self {
        Self::uniform(V::AIR)
    }

    /// A chunk with one value in every cell. It uses none of its budget.
    pub const fn uniform(value: V) -> Self {
        let mut chunk = Self::with_buffers(B::NEW, R::NEW);
        chunk.shape.uniform = value;
        chunk
    }

    /// A clean chunk of the first `EDGE`³ cells. [`Self::load_slice`] does the same in place.
    ///
    /// # Errors
    /// As [`Self::load_slice`].
    pub fn from_slice(cells: &[V]) -> Result<Self, Error> {
        let mut chunk = Self::new();
        chunk.load_slice(cells)?;
        chunk.clear_dirty();
        Ok(chunk)
    }

    /// A copy, with its records and its dirty flag.
    ///
    /// # Errors
    /// [`Error::Full`] if an allocation fails.
    pub fn try_clone(&self) -> Result<Self, Error> {
        let mut copy = Self { cells: B::NEW, records: R::NEW, ..*self };
        copy.cells.ensure(self.shape.len())?;
        copy.records.ensure(self.records_len as usize)?;
        bytes::copy(copy.cells.bytes_mut(), 0, self.cell_bytes());
        bytes::copy(copy.records.bytes_mut(), 0, self.records().as_bytes());
        Ok(copy)
    }
}

impl<V: Voxel, const EDGE: usize, B: Buffer, R: Buffer> PaletteChunk<V, EDGE, B, R> {
    /// The cells along one side.
    pub const EDGE: usize = EDGE;
    /// The cells in the chunk.
    pub const VOLUME: usize = Edge::of::<EDGE>().volume();

    /// A chunk of air in the given buffers, such as borrowed slices.
    pub const fn with_buffers(cells: B, records: R) -> Self {
        let _ = Edge::of::<EDGE>();
        Self { shape: Shape::uniform(V::AIR), records_len: 0, cells, records }
    }

    /// The cell at `pos`, or `None` outside the chunk.
    #[inline]
    pub fn get(&self, pos: Pos) -> Option<V> {
        let cell = Edge::of::<EDGE>().index(pos)?;
        let Shape { width, palette_at, uniform, .. } = self.shape;
        if width == 0 {
            return Some(uniform);
        }
        let entry = bits::get_narrow(self.cells.bytes(), cell, width.into())?;
        value_at(self.cells.bytes(), usize::from(palette_at) + entry * V::BYTES)
    }

    /// Writes one cell. Its records stay.
    ///
    /// With more than 128 entries, a chunk in a `Vec<u8>` makes room for all 256 and for a hash of
    /// 512 bytes, which finds them faster. It does without if that allocation fails, and
    /// [`Self::compact`] gives the memory back.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`], [`Error::Full`] or [`Error::TooManyValues`].
    #[inline]
    pub fn set(&mut self, pos: Pos, value: V) -> Result<(), Error> {
        let cell = Self::cell(pos)?;
        if self.cells.can_grow() && self.shape.width == shortcuts::WIDTH {
            return self.set_by_shortcut(cell, value);
        }
        let Some(entry) = self.packed().and_then(|packed| packed.palette.find(value)) else {
            return self.parts().0.fill_box(Region::at(pos), value);
        };
        bits::put_narrow(self.cells.bytes_mut(), cell, self.shape.width.into(), entry);
        self.shape.dirty = true;
        Ok(())
    }

    // Inlined, it makes `set` too large to inline, and a set among few values takes a third longer.
    #[inline(never)]
    fn set_by_shortcut(&mut self, cell: usize, value: V) -> Result<(), Error> {
        let edge = Edge::of::<EDGE>();
        let Some(entry) = shortcuts::find(edge, &self.shape, &mut self.cells, value) else {
            return self.parts().0.fill_box(Region::at(edge.position(cell)), value);
        };
        bits::put_narrow(self.cells.bytes_mut(), cell, shortcuts::WIDTH.into(), entry);
        self.shape.dirty = true;
        Ok(())
    }

    /// Writes every cell. Records stay.
    pub fn fill(&mut self, value: V) {
        self.shape = Shape { dirty: true, ..Shape::uniform(value) };
    }

    /// Writes every cell of a box. Records stay.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the box leaves the chunk, [`Error::Full`] or
    /// [`Error::TooManyValues`].
    pub fn fill_box(&mut self, region: Region, value: V) -> Result<(), Error> {
        if !self.bounds().encloses(region) {
            return Err(Error::OutOfBounds);
        }
        self.parts().0.fill_box(region, value)
    }

    /// Replaces the chunk with the first `EDGE`³ cells of a slice, and drops its records.
    ///
    /// # Errors
    /// [`Error::SliceTooShort`]; or [`Error::Full`] or [`Error::TooManyValues`], which leave the
    /// chunk as if new.
    pub fn load_slice(&mut self, cells: &[V]) -> Result<(), Error> {
        let cells =
            cells.get(..Self::VOLUME).ok_or(Error::SliceTooShort { needed: Self::VOLUME })?;
        self.reset();
        let mut loader = Loader::new(self.parts().0);
        cells.chunks(RUN).try_for_each(|run| loader.push(run))
    }

    /// Replaces the chunk with the cube of `source` whose lowest corner is `origin`, and drops its
    /// records. Cells outside the source's bounds are air.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the cube leaves `i32`; or [`Error::Full`] or
    /// [`Error::TooManyValues`], which leave the chunk as if new.
    pub fn load_from(&mut self, source: &impl Cells<Voxel = V>, origin: Pos) -> Result<(), Error> {
        self.bounds().moved_to(origin).ok_or(Error::OutOfBounds)?;
        self.load_rows(&|start, row| cells::read_row(source, crate::grid::add(origin, start), row))
    }

    pub(crate) fn load_rows(&mut self, source: &dyn Fn(Pos, &mut [V])) -> Result<(), Error> {
        self.reset();
        let (mut loader, mut row) = (Loader::new(self.parts().0), [V::AIR; EDGE]);
        Crop::whole(Edge::of::<EDGE>()).rows().try_for_each(|start| {
            source(start, &mut row);
            loader.push(&row)
        })
    }

    /// Writes all cells to the start of `out`.
    ///
    /// # Errors
    /// [`Error::SliceTooShort`] below `EDGE`³ cells.
    pub fn unpack(&self, out: &mut [V]) -> Result<(), Error> {
        let out =
            out.get_mut(..Self::VOLUME).ok_or(Error::SliceTooShort { needed: Self::VOLUME })?;
        match self.packed() {
            Some(packed) => packed.read_all(out),
            None => out.fill(self.shape.uniform),
        }
        Ok(())
    }

    /// Every cell that is not air, with its position.
    pub fn solids(&self) -> impl Iterator<Item = (Pos, V)> {
        let searched =
            if self.air_around([0; 3]).is_some() { Region::EMPTY } else { self.bounds() };
        searched
            .positions()
            .filter_map(|pos| Some((pos, self.get(pos).filter(|&value| value != V::AIR)?)))
    }

    /// Whether every cell holds the same value, whatever the palette says.
    pub fn is_uniform(&self) -> bool {
        let Some(packed) = self.packed() else { return true };
        let (first, mut row) = (packed.get([0; 3]), [V::AIR; MAX_EDGE]);
        let row = bytes::part_mut(&mut row, 0, EDGE);
        (0..EDGE * EDGE).all(|line| {
            packed.read_run(line * EDGE, row);
            row.iter().all(|&value| value == first)
        })
    }

    /// Whether every cell is air. There may still be records.
    pub fn is_empty(&self) -> bool {
        self.get([0; 3]) == Some(V::AIR) && self.is_uniform()
    }

    /// Whether every cell is air and there are no records, so that a file may leave the chunk out.
    pub fn is_blank(&self) -> bool {
        self.records_len == 0 && self.is_empty()
    }

    /// Whether a write has succeeded since [`Self::clear_dirty`]. New and decoded chunks are clean,
    /// and removing a record that is not there is no write.
    pub const fn is_dirty(&self) -> bool {
        self.shape.dirty
    }

    /// Clears the dirty flag. Nothing else does, except decoding and a failed load.
    pub const fn clear_dirty(&mut self) {
        self.shape.dirty = false;
    }

    /// Drops unused and repeated entries, narrows the indices, and gives spare heap back. The cells
    /// and the dirty flag stay as they are.
    pub fn compact(&mut self) {
        if self.shape.width != 0 {
            let shrunk = self.parts().0.drop_unused(Crop::EMPTY, 0);
            debug_assert!(shrunk.is_ok());
        }
        self.cells.release(self.shape.len());
        self.records.release(self.records_len as usize);
    }

    /// The entries in the palette, unused ones included.
    pub const fn palette_len(&self) -> usize {
        self.shape.count as usize
    }

    /// The bits that each cell takes now, from 0 to 8.
    pub const fn bits_per_cell(&self) -> u32 {
        self.shape.width as u32
    }

    /// The bytes of both buffers that are in use.
    pub const fn used_bytes(&self) -> usize {
        self.shape.len() + self.records_len as usize
    }

    /// All bytes set aside for the chunk: the value itself and its buffers.
    pub fn reserved_bytes(&self) -> usize {
        size_of::<Self>() + self.cells.outside() + self.records.outside()
    }

    #[inline]
    pub(super) fn cell(pos: Pos) -> Result<usize, Error> {
        Edge::of::<EDGE>().index(pos).ok_or(Error::OutOfBounds)
    }

    #[inline]
    pub(crate) fn packed(&self) -> Option<Packed<'_, V>> {
        self.shape.view(Edge::of::<EDGE>(), self.cells.bytes())
    }

    pub(crate) const fn shape(&self) -> &Shape<V> {
        &self.shape
    }

    pub(crate) fn cell_bytes(&self) -> &[u8] {
        bytes::part(self.cells.bytes(), 0, self.shape.len())
    }

    #[inline]
    pub(crate) fn parts(&mut self) -> (Editor<'_, V>, RecordStore<'_>) {
        let editor =
            Editor { edge: Edge::of::<EDGE>(), shape: &mut self.shape, buffer: &mut self.cells };
        (editor, RecordStore::new(&mut self.records_len, &mut self.records))
    }

    /// Makes the chunk as if new.
    pub(crate) fn reset(&mut self) {
        self.shape = Shape::uniform(V::AIR);
        self.records_len = 0;
        if self.cells.can_grow() {
            shortcuts::forget::<V>(Edge::of::<EDGE>(), &mut self.cells);
        }
    }
}

impl<V: Voxel, const EDGE: usize, B: Buffer, R: Buffer> Cells for PaletteChunk<V, EDGE, B, R> {
    type Voxel = V;

    fn bounds(&self) -> Region {
        Edge::of::<EDGE>().cells_at([0; 3])
    }

    #[inline]
    fn get(&self, pos: Pos) -> Option<V> {
        Self::get(self, pos)
    }

    fn read_box(&self, region: Region, out: &mut [V]) -> Result<(), Error> {
        if region == self.bounds() {
            return self.unpack(out);
        }
        let mut target = Target::new(region, out)?;
        match self.packed() {
            Some(packed) => packed.write_to([0; 3], &mut target),
            None => target.write_rows(self.bounds(), [0; 3], |_, row| row.fill(self.shape.uniform)),
        }
        Ok(())
    }

    fn read_line(&self, line: &Region, out: &mut [u32]) -> Result<(), Error> {
        cells::read_singly(self, line, out)
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        let all_air = self.shape.width == 0 && self.shape.uniform == V::AIR;
        Some(self.bounds()).filter(|bounds| all_air && bounds.contains(pos))
    }
}

impl<V: Voxel, const EDGE: usize, B: OwnedBuffer, R: OwnedBuffer> Default
    for PaletteChunk<V, EDGE, B, R>
{
    fn default() -> Self {
        Self::new()
    }
}

/// Only for fixed buffers, where it cannot fail. Others have [`PaletteChunk::try_clone`].
impl<V: Voxel, const EDGE: usize, const B: usize, const R: usize> Clone
    for PaletteChunk<V, EDGE, Fixed<B>, Fixed<R>>
{
    fn clone(&self) -> Self {
        Self { cells: self.cells.clone(), records: self.records.clone(), ..*self }
    }
}

/// By content: the same cells, and the same records in the same order.
impl<V: Voxel, const EDGE: usize, B: Buffer, R: Buffer, B2: Buffer, R2: Buffer>
    PartialEq<PaletteChunk<V, EDGE, B2, R2>> for PaletteChunk<V, EDGE, B, R>
{
    fn eq(&self, other: &PaletteChunk<V, EDGE, B2, R2>) -> bool {
        self.records().as_bytes() == other.records().as_bytes()
            && self.bounds().positions().all(|pos| self.get(pos) == other.get(pos))
    }
}

impl<V: Voxel, const EDGE: usize, B: Buffer, R: Buffer> Eq for PaletteChunk<V, EDGE, B, R> {}

impl<V: Voxel, const EDGE: usize, B: Buffer, R: Buffer> fmt::Debug for PaletteChunk<V, EDGE, B, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PaletteChunk")
            .field("edge", &EDGE)
            .field("palette_len", &self.palette_len())
            .field("used_bytes", &self.used_bytes())
            .field("dirty", &self.is_dirty())
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "defmt")]
impl<V: Voxel, const EDGE: usize, B: Buffer, R: Buffer> defmt::Format
    for PaletteChunk<V, EDGE, B, R>
{
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(
            f,
            "PaletteChunk(edge {}, {} entries, {} bytes)",
            EDGE,
            self.palette_len(),
            self.used_bytes()
        );
    }
}

/// Fills boxes and sets records until the input ends. Edits that do not fit are left out.
#[cfg(feature = "arbitrary")]
impl<'a, V, const EDGE: usize, B, R> arbitrary::Arbitrary<'a> for PaletteChunk<V, EDGE, B, R>
where
    V: Voxel + arbitrary::Arbitrary<'a>,
    B: OwnedBuffer,
    R: OwnedBuffer,
{
    fn arbitrary(input: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<Self> {
        let mut chunk = Self::uniform(input.arbitrary()?);
        for edit in input.arbitrary_iter::<([[u8; 3]; 2], V, Option<(u16, &[u8])>)>()? {
            let (corners, value, record) = edit?;
            let [a, b] = corners.map(|pos| Region::at(pos.map(|n| i32::from(n) % EDGE as i32)));
            let _ = chunk.fill_box(a.union(b), value);
            let _ = record.map(|(kind, payload)| chunk.set_record(a.min, kind, payload));
        }
        Ok(chunk)
    }
}
