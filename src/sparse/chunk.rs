//! A cube of cells over a store.

use core::fmt;

use super::slots::sealed::Key as _;
use super::slots::{Inline, Key, OwnedSlots, Slots};
use super::store::VoxelStore;
use crate::cells::Cells;
use crate::error::Error;
use crate::grid::{self, Pos, Region, per_axis};
use crate::voxel::{PackedVoxel, Voxel, VoxelEntry};

/// A cube of `EDGE`³ cells that stores only its solid ones.
///
/// ```
/// use pocketvox::sparse::{Inline, SparseChunk};
/// use pocketvox::{PackedVoxel, Transform, budget};
///
/// type Debris = SparseChunk<Inline<Option<PackedVoxel>, { budget::store_slots(96) }>>;
///
/// let mut chunk = Debris::new([2, 0, -1]);
/// let rock = PackedVoxel::new(9, Transform::IDENTITY)?;
/// chunk.set([3, 4, 5], Some(rock))?;
/// assert_eq!(chunk.origin(), Some([32, 0, -16]));
/// assert_eq!(chunk.solids().collect::<Vec<_>>(), [([3, 4, 5], Some(rock))]);
/// # Ok::<(), pocketvox::Error>(())
/// ```
///
/// The edge is a power of two: up to 32 with `u16` keys, and up to 1,024 with `u32`. Any other
/// fails to build:
///
/// ```compile_fail,E0080
/// # use pocketvox::{Block, sparse::{Inline, SparseChunk}};
/// let chunk = SparseChunk::<Inline<Block, 8>, 10>::new([0; 3]);
/// ```
///
/// ```compile_fail,E0080
/// # use pocketvox::{Block, sparse::{Inline, SparseChunk}};
/// let chunk = SparseChunk::<Inline<Block, 8, u16>, 64>::new([0; 3]);
/// ```
pub struct SparseChunk<S, const EDGE: usize = 16> {
    store: VoxelStore<S>,
    coords: Pos,
    /// The corners of a box around every voxel written since it was last tightened.
    written: [[i16; 3]; 2],
    dirty: bool,
}

const NOTHING_WRITTEN: [[i16; 3]; 2] = [[i16::MAX; 3], [-1; 3]];

impl<S: OwnedSlots, const EDGE: usize> SparseChunk<S, EDGE> {
    /// An empty chunk at these chunk coordinates.
    pub const fn new(coords: Pos) -> Self {
        Self::with_slots(coords, S::NEW)
    }

    /// A copy, with its box and its dirty flag.
    ///
    /// # Errors
    /// [`Error::Full`] if an allocation fails.
    pub fn try_clone(&self) -> Result<Self, Error> {
        Ok(Self { store: self.store.try_clone()?, ..*self })
    }
}

impl<S: Slots, const EDGE: usize> SparseChunk<S, EDGE> {
    /// The cells along one side.
    pub const EDGE: usize = EDGE;
    /// The bits of each coordinate in a linear index.
    pub const SHIFT: u32 = {
        assert!(EDGE.is_power_of_two(), "the edge must be a power of two");
        let largest = if size_of::<S::Key>() == 2 { 32 } else { 1024 };
        assert!(EDGE <= largest, "the edge is at most 32 with u16 keys, and 1024 with u32");
        EDGE.trailing_zeros()
    };
    /// `EDGE - 1`.
    pub const MASK: u32 = (1 << Self::SHIFT) - 1;

    /// An empty chunk in the given slots, such as [`Borrowed`](super::Borrowed) ones.
    pub const fn with_slots(coords: Pos, slots: S) -> Self {
        let _ = Self::SHIFT;
        Self {
            store: VoxelStore::with_slots(slots),
            coords,
            written: NOTHING_WRITTEN,
            dirty: false,
        }
    }

    /// The key of a cell, `x | y << SHIFT | z << 2 * SHIFT`, or `None` outside the chunk.
    #[inline]
    pub fn linear_index(pos: Pos) -> Option<S::Key> {
        let [x, y, z] = per_axis(|a| pos[a] as u32);
        (x | y | z <= Self::MASK)
            .then(|| S::Key::from_index(x | y << Self::SHIFT | z << (2 * Self::SHIFT)))
    }

    /// The inverse of [`Self::linear_index`].
    #[inline]
    pub fn position(index: S::Key) -> Option<Pos> {
        (index.into() >> (3 * Self::SHIFT) == 0).then(|| Self::unpack_index(index))
    }

    /// The chunk's coordinates, counted in chunks.
    pub const fn coords(&self) -> Pos {
        self.coords
    }

    /// The world position of its lowest corner, or `None` if that lies beyond `i32`.
    pub fn origin(&self) -> Option<Pos> {
        grid::chunk_cells::<EDGE>(self.coords).map(|cells| cells.min)
    }

    /// The store, keyed by linear index.
    pub const fn store(&self) -> &VoxelStore<S> {
        &self.store
    }

    /// The solid cells.
    pub const fn len(&self) -> usize {
        self.store.len()
    }

    /// Whether every cell is air.
    pub const fn is_empty(&self) -> bool {
        self.store.is_empty()
    }

    /// Whether a voxel was written or deleted since [`Self::clear_dirty`]. A new chunk is clean.
    pub const fn is_dirty(&self) -> bool {
        self.dirty
    }

    /// Clears the dirty flag. Do so before a rebuild, so that an edit during it is not lost.
    pub const fn clear_dirty(&mut self) {
        self.dirty = false;
    }

    /// All bytes set aside for the chunk: the value itself and its slots.
    pub fn reserved_bytes(&self) -> usize {
        size_of::<Self>() - size_of::<VoxelStore<S>>() + self.store.reserved_bytes()
    }

    /// The cell at `pos`, or `None` outside the chunk.
    #[inline]
    pub fn get(&self, pos: Pos) -> Option<S::Value> {
        Some(self.store.get(Self::linear_index(pos)?))
    }

    /// Writes one cell. Air deletes.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] or [`Error::Full`].
    #[inline]
    pub fn set(&mut self, pos: Pos, value: S::Value) -> Result<(), Error> {
        if value == S::Value::AIR {
            return self.delete(pos).map(drop);
        } else if self.store.set(Self::linear_index(pos).ok_or(Error::OutOfBounds)?, value)? {
            include(&mut self.written, pos);
        }
        self.dirty = true;
        Ok(())
    }

    /// Makes a cell air, and says whether it was solid.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`].
    pub fn delete(&mut self, pos: Pos) -> Result<bool, Error> {
        let key = Self::linear_index(pos).ok_or(Error::OutOfBounds)?;
        let was_solid = self.store.delete(key);
        self.dirty |= was_solid;
        Ok(was_solid)
    }

    /// Makes every cell air, and empties the box of [`Self::may_contain`].
    pub fn clear(&mut self) {
        self.dirty |= !self.is_empty();
        self.store.clear();
        self.written = NOTHING_WRITTEN;
    }

    /// False if the cell is certainly air. It tests a box that writes grow and deletions leave.
    #[inline]
    pub fn may_contain(&self, pos: Pos) -> bool {
        let [min, max] = self.written;
        Region::new(per_axis(|a| min[a].into()), per_axis(|a| max[a].into())).contains(pos)
    }

    /// Shrinks the box of [`Self::may_contain`] to the solid cells, and a growing store to its
    /// smallest table.
    pub fn tighten(&mut self) {
        self.written = NOTHING_WRITTEN;
        self.store.keys().for_each(|key| include(&mut self.written, Self::unpack_index(key)));
        self.store.shrink_to_fit();
    }

    /// Every solid cell with its position, in no fixed order.
    pub fn solids(&self) -> impl ExactSizeIterator<Item = (Pos, S::Value)> + Clone {
        self.store.iter().map(|(key, value)| (Self::unpack_index(key), value))
    }

    /// Replaces the cells with the cube of `source` whose lowest corner is `origin`.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the cube leaves `i32`, or [`Error::Full`].
    pub fn load_from(
        &mut self,
        source: &impl Cells<Voxel = S::Value>,
        origin: Pos,
    ) -> Result<(), Error> {
        let cube = self.bounds().moved_to(origin).ok_or(Error::OutOfBounds)?;
        let cells = cube.intersection(source.bounds()).positions();
        let mut solids = cells.filter_map(|pos| {
            Some((pos, source.get(pos).filter(|&value| value != S::Value::AIR)?))
        });
        self.store.try_reserve(solids.clone().count().saturating_sub(self.len()))?;
        self.clear();
        solids.try_for_each(|(pos, value)| self.set(grid::sub(pos, origin), value))
    }

    #[inline]
    fn unpack_index(index: S::Key) -> Pos {
        per_axis(|a| (index.into() >> (a as u32 * Self::SHIFT) & Self::MASK) as i32)
    }
}

fn include([min, max]: &mut [[i16; 3]; 2], pos: Pos) {
    (*min, *max) =
        (per_axis(|a| min[a].min(pos[a] as i16)), per_axis(|a| max[a].max(pos[a] as i16)));
}

/// The same cells with their fields unpacked.
impl<S: Slots<Value = Option<PackedVoxel>>, const EDGE: usize> SparseChunk<S, EDGE> {
    /// The voxel at `pos`, or `None` for air and outside the chunk.
    pub fn entry(&self, pos: Pos) -> Option<VoxelEntry> {
        self.get(pos)?.map(PackedVoxel::unpack)
    }

    /// Packs and writes a voxel.
    ///
    /// # Errors
    /// As [`Self::set`], or [`Error::Invalid`] for a block id out of range.
    pub fn set_entry(&mut self, pos: Pos, entry: VoxelEntry) -> Result<(), Error> {
        self.set(pos, Some(entry.try_into()?))
    }

    /// Every voxel with its linear index, in no fixed order.
    pub fn entries(&self) -> impl Iterator<Item = (S::Key, VoxelEntry)> {
        self.store.iter().filter_map(|(key, cell)| Some((key, cell?.unpack())))
    }
}

impl<S: Slots, const EDGE: usize> Cells for SparseChunk<S, EDGE> {
    type Voxel = S::Value;

    fn bounds(&self) -> Region {
        Region::new([0; 3], [Self::MASK as i32; 3])
    }

    #[inline]
    fn get(&self, pos: Pos) -> Option<S::Value> {
        let key = Self::linear_index(pos)?;
        Some(if self.may_contain(pos) { self.store.get(key) } else { S::Value::AIR })
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        Some(self.bounds()).filter(|bounds| self.is_empty() && bounds.contains(pos))
    }
}

/// Only for inline slots, where it cannot fail. Others have [`SparseChunk::try_clone`].
impl<V: Voxel, const N: usize, K: Key, const EDGE: usize> Clone
    for SparseChunk<Inline<V, N, K>, EDGE>
{
    fn clone(&self) -> Self {
        Self { store: self.store.clone(), ..*self }
    }
}

/// By content: the same coordinates and the same cells.
impl<S: Slots, T, const EDGE: usize> PartialEq<SparseChunk<T, EDGE>> for SparseChunk<S, EDGE>
where
    T: Slots<Key = S::Key, Value = S::Value>,
{
    fn eq(&self, other: &SparseChunk<T, EDGE>) -> bool {
        self.coords == other.coords && self.store == other.store
    }
}

impl<S: Slots, const EDGE: usize> Eq for SparseChunk<S, EDGE> {}

impl<S: Slots, const EDGE: usize> fmt::Debug for SparseChunk<S, EDGE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SparseChunk")
            .field("edge", &EDGE)
            .field("coords", &self.coords)
            .field("len", &self.len())
            .field("dirty", &self.dirty)
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "defmt")]
impl<S: Slots, const EDGE: usize> defmt::Format for SparseChunk<S, EDGE> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "SparseChunk(edge {}, at {}, {} voxels)", EDGE, self.coords, self.len());
    }
}
