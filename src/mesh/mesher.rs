//! The mesher's memory, and finding a cell in it.

use core::fmt;

use super::{ByValue, Materials};
use crate::grid::{Axis, Edge, Face};
use crate::voxel::Voxel;

/// A row of bits for each pair of the two slower coordinates.
pub(super) type Rows<const EDGE: usize> = [[u32; EDGE]; EDGE];

/// The scratch space for meshing cubes of `EDGE`³ cells. One serves every chunk in turn; its size
/// is [`budget::mesher`](crate::budget::mesher).
///
/// ```
/// use core::ops::ControlFlow;
/// use pocketvox::mesh::{Class, Mesher};
/// use pocketvox::{Block, Chunk10, Region};
///
/// let mut chunk = Chunk10::new();
/// chunk.fill_box(Region::sized([1, 1, 1], [4, 2, 3]), Block::of::<1>())?;
///
/// let mut mesher = Mesher::<Block, 10>::new();
/// mesher.load_at(&chunk, [0; 3], Class::air_or_opaque)?;
/// assert_eq!((mesher.face_count(), mesher.quad_count()), (52, 6));
///
/// let mut vertices = Vec::new();
/// let _ = mesher.quads(|quad| {
///     vertices.extend(quad.corners());
///     if vertices.len() < 1000 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
/// });
/// assert_eq!(vertices.len(), 24);
/// # Ok::<(), pocketvox::Error>(())
/// ```
pub struct Mesher<V, const EDGE: usize, M = ByValue> {
    pub(super) cubes: Rows<EDGE>,
    pub(super) opaque: Rows<EDGE>,
    /// The faces of one direction, while they are handed out.
    pub(super) planes: Rows<EDGE>,
    /// For each side, the faces on it that a cell outside hides.
    pub(super) hidden: [[u32; EDGE]; 6],
    pub(super) cells: [[[V; EDGE]; EDGE]; EDGE],
    pub(super) border: [[V; EDGE]; EDGE],
    /// All rows' see-through cells, joined. Most chunks have none, and skip a pass.
    pub(super) see_through: u32,
    pub(super) materials: M,
}

/// The place of each set bit, lowest first.
#[inline(always)]
pub(super) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(place)
    })
}

impl<V: Voxel, const EDGE: usize> Mesher<V, EDGE> {
    /// A mesher with nothing loaded. An edge outside 1..=32 fails to build.
    pub const fn new() -> Self {
        Self::with_materials(ByValue)
    }
}

impl<V: Voxel, const EDGE: usize, M: Materials<V>> Mesher<V, EDGE, M> {
    /// A mesher that puts no face between see-through cells of one material.
    ///
    /// ```
    /// use pocketvox::mesh::{Class, Mesher};
    /// use pocketvox::{Block, Chunk10};
    ///
    /// let mut pond = Chunk10::new();
    /// pond.set([0, 0, 0], Block::new(7, 1)?)?; // Water of two levels.
    /// pond.set([1, 0, 0], Block::new(7, 2)?)?;
    ///
    /// let mut mesher = Mesher::<Block, 10, _>::with_materials(|a: Block, b: Block| a.kind() == b.kind());
    /// mesher.load_at(&pond, [0; 3], |block| if block.is_air() { Class::NotCube } else { Class::SeeThrough })?;
    /// assert_eq!(mesher.face_count(), 10);
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    pub const fn with_materials(materials: M) -> Self {
        let _ = Edge::of::<EDGE>();
        Self {
            cubes: [[0; EDGE]; EDGE],
            opaque: [[0; EDGE]; EDGE],
            planes: [[0; EDGE]; EDGE],
            hidden: [[0; EDGE]; 6],
            cells: [[[V::AIR; EDGE]; EDGE]; EDGE],
            border: [[V::AIR; EDGE]; EDGE],
            see_through: 0,
            materials,
        }
    }

    pub(super) const fn side(face: Face) -> usize {
        if face.is_positive() { EDGE - 1 } else { 0 }
    }
}

/// The cell at `u` and `v` in a layer square to `axis`.
#[inline(always)]
pub(super) const fn place(axis: Axis, layer: usize, u: usize, v: usize) -> [usize; 3] {
    match axis {
        Axis::X => [layer, u, v],
        Axis::Y => [u, layer, v],
        Axis::Z => [u, v, layer],
    }
}

#[inline(always)]
pub(super) fn value_at<V: Voxel, const EDGE: usize>(
    cells: &[[[V; EDGE]; EDGE]; EDGE],
    [x, y, z]: [usize; 3],
) -> V {
    cells.as_flattened().as_flattened().get(x + (y + z * EDGE) * EDGE).copied().unwrap_or(V::AIR)
}

impl<V: Voxel, const EDGE: usize> Default for Mesher<V, EDGE> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V, const EDGE: usize, M> fmt::Debug for Mesher<V, EDGE, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mesher").field("edge", &EDGE).finish_non_exhaustive()
    }
}
