//! The visible faces of a chunk, one by one or merged into quads, with no heap.
//!
//! A [`Mesher`] reads a cube of cells and its six neighbouring layers from any
//! [`Cells`](crate::Cells), and keeps one bit for each cell in rows along x. A whole row's faces
//! are then a shift and a mask.

mod cull;
mod greedy;
mod load;
mod mesher;
mod quad;

pub use mesher::Mesher;
pub use quad::Quad;

/// How a value takes part in a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[non_exhaustive]
pub enum Class {
    /// Has no faces and hides none: air, or a model that the game draws itself.
    NotCube,
    /// Has faces, and hides only those of an equal value: water or glass.
    SeeThrough,
    /// Has faces, and hides its neighbours'.
    Opaque,
}

impl Class {
    /// The simplest classing: air is no cube, and everything else is opaque.
    #[inline]
    pub fn air_or_opaque<V: crate::voxel::Voxel>(value: V) -> Self {
        if value == V::AIR { Self::NotCube } else { Self::Opaque }
    }
}
