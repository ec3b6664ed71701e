//! The mesher's memory.

use core::fmt;

use super::masks::Masks;
use super::{ByValue, Materials};
use crate::grid::Edge;
use crate::voxel::Voxel;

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
    pub(super) masks: Masks<EDGE>,
    pub(super) cells: [[[V; EDGE]; EDGE]; EDGE],
    /// The cells beyond one side, while they are loaded.
    pub(super) border: [[V; EDGE]; EDGE],
    pub(super) materials: M,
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
            masks: Masks::EMPTY,
            cells: [[[V::AIR; EDGE]; EDGE]; EDGE],
            border: [[V::AIR; EDGE]; EDGE],
            materials,
        }
    }

    /// The materials, to change them without making a new mesher, which is large. Load again after a change.
    pub const fn materials_mut(&mut self) -> &mut M {
        &mut self.materials
    }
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
