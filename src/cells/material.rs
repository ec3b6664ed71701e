//! How the game's values look to whatever finds faces: which hide which.

use crate::voxel::Voxel;

/// How a value takes part in a mesh or a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[non_exhaustive]
pub enum Class {
    /// Has no faces and hides none, and no view reports it: air.
    NotCube,
    /// Has faces, and hides only those of its own [material](Materials): water or glass.
    SeeThrough,
    /// Has faces, and hides its neighbours'.
    Opaque,
    /// Has no faces and hides none, but a view reports its cell, so that the game can draw a model
    /// there: a torch, a flower or a slab.
    Model,
}

impl Class {
    /// The simplest classing: air is no cube, and everything else is opaque.
    #[inline]
    pub fn air_or_opaque<V: Voxel>(value: V) -> Self {
        if value == V::AIR { Self::NotCube } else { Self::Opaque }
    }

    /// Whether it has faces.
    pub(crate) const fn is_cube(self) -> bool {
        matches!(self, Self::SeeThrough | Self::Opaque)
    }
}

/// Which [see-through](Class::SeeThrough) values count as one material, so that no face lies
/// between them: water of two levels, say. Equal values always do.
///
/// Any `Fn(V, V) -> bool` is one; see [`Mesher::with_materials`](crate::mesh::Mesher::with_materials).
pub trait Materials<V> {
    /// Whether two different see-through values are one material. Their order must not matter.
    fn are_one(&self, a: V, b: V) -> bool;
}

impl<V, F: Fn(V, V) -> bool> Materials<V> for F {
    #[inline]
    fn are_one(&self, a: V, b: V) -> bool {
        self(a, b)
    }
}

/// The [`Materials`] of a game in which each value is a material of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ByValue;

impl<V> Materials<V> for ByValue {
    #[inline]
    fn are_one(&self, _: V, _: V) -> bool {
        false
    }
}

/// Whether no face lies between two see-through cells.
#[inline]
pub(crate) fn are_joined<V: Voxel>(materials: &(impl Materials<V> + ?Sized), a: V, b: V) -> bool {
    a == b || materials.are_one(a, b)
}
