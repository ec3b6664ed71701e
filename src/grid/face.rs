//! The three axes and the six faces of a cell.

use core::ops::{Index, IndexMut};

use super::Pos;

/// An axis. It indexes any `[T; 3]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum Axis {
    /// Right.
    X,
    /// Up.
    Y,
    /// Towards the viewer.
    Z,
}

impl Axis {
    /// X, Y and Z.
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];

    /// The other two axes, the faster one first.
    pub const fn others(self) -> [Self; 2] {
        match self {
            Self::X => [Self::Y, Self::Z],
            Self::Y => [Self::X, Self::Z],
            Self::Z => [Self::X, Self::Y],
        }
    }
}

impl<T> Index<Axis> for [T; 3] {
    type Output = T;

    #[inline(always)]
    fn index(&self, axis: Axis) -> &T {
        let [x, y, z] = self;
        match axis {
            Axis::X => x,
            Axis::Y => y,
            Axis::Z => z,
        }
    }
}

impl<T> IndexMut<Axis> for [T; 3] {
    #[inline(always)]
    fn index_mut(&mut self, axis: Axis) -> &mut T {
        let [x, y, z] = self;
        match axis {
            Axis::X => x,
            Axis::Y => y,
            Axis::Z => z,
        }
    }
}

/// A side of a cell, named by the way it looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum Face {
    /// Towards −X.
    NegX,
    /// Towards +X.
    PosX,
    /// The bottom.
    NegY,
    /// The top.
    PosY,
    /// Towards −Z.
    NegZ,
    /// Towards +Z.
    PosZ,
}

impl Face {
    /// All six, in the order of their discriminants.
    pub const ALL: [Self; 6] =
        [Self::NegX, Self::PosX, Self::NegY, Self::PosY, Self::NegZ, Self::PosZ];

    /// The face that looks along `axis`, or against it.
    pub const fn new(axis: Axis, positive: bool) -> Self {
        match (axis, positive) {
            (Axis::X, false) => Self::NegX,
            (Axis::X, true) => Self::PosX,
            (Axis::Y, false) => Self::NegY,
            (Axis::Y, true) => Self::PosY,
            (Axis::Z, false) => Self::NegZ,
            (Axis::Z, true) => Self::PosZ,
        }
    }

    /// The axis that the face is square to.
    pub const fn axis(self) -> Axis {
        match self {
            Self::NegX | Self::PosX => Axis::X,
            Self::NegY | Self::PosY => Axis::Y,
            Self::NegZ | Self::PosZ => Axis::Z,
        }
    }

    /// Whether it looks the way that its axis grows.
    pub const fn is_positive(self) -> bool {
        self as u8 & 1 == 1
    }

    /// The face that looks the other way.
    #[must_use]
    pub const fn opposite(self) -> Self {
        Self::new(self.axis(), !self.is_positive())
    }

    /// The step from a cell to its neighbour behind this face.
    pub fn normal(self) -> Pos {
        let mut normal = [0; 3];
        normal[self.axis()] = if self.is_positive() { 1 } else { -1 };
        normal
    }
}

impl<T> Index<Face> for [T; 6] {
    type Output = T;

    #[inline(always)]
    fn index(&self, face: Face) -> &T {
        &self[face as usize]
    }
}

impl<T> IndexMut<Face> for [T; 6] {
    #[inline(always)]
    fn index_mut(&mut self, face: Face) -> &mut T {
        &mut self[face as usize]
    }
}
