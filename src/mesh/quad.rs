//! A rectangle of faces.

use crate::grid::{Axis, Face};

/// One face, or a rectangle of equal ones, in the coordinates of the meshed cube.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[non_exhaustive]
pub struct Quad<V> {
    /// The lowest cell that it covers.
    pub cell: [u8; 3],
    /// The cells that it covers along the two [`Axis::others`] of its face's axis.
    pub size: [u8; 2],
    /// The way it looks.
    pub face: Face,
    /// The value of every cell that it covers.
    pub value: V,
}

impl<V> Quad<V> {
    /// Two triangles over [`Self::corners`], wound the same way.
    pub const TRIANGLES: [usize; 6] = [0, 1, 2, 0, 2, 3];

    /// The four corners, counter-clockwise as seen from outside, in right-handed coordinates.
    pub fn corners(&self) -> [[u8; 3]; 4] {
        let (axis, [u, v]) = (self.face.axis(), self.face.axis().others());
        let step = |mut corner: [u8; 3], along: Axis, by: u8| {
            corner[along] = corner[along].saturating_add(by);
            corner
        };
        let first = step(self.cell, axis, self.face.is_positive().into());
        let (along_u, along_v) = (step(first, u, self.size[0]), step(first, v, self.size[1]));
        let last = step(along_u, v, self.size[1]);
        // u × v is +X or +Z, but X × Z is −Y.
        if self.face.is_positive() == (axis != Axis::Y) {
            [first, along_u, last, along_v]
        } else {
            [first, along_v, last, along_u]
        }
    }
}
