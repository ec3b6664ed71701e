//! A rectangle of faces.

use crate::cells::geometry::corner_steps;
use crate::grid::Face;

/// One face, or a rectangle of equal ones, in the coordinates of the meshed cube.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[non_exhaustive]
pub struct Quad<V> {
    /// The lowest cell that it covers.
    pub cell: [u8; 3],
    /// The cells that it covers along the two [`Axis::others`](crate::Axis::others) of its face's axis.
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
        let axis = self.face.axis();
        let [u, v] = axis.others();
        corner_steps(self.face).map(|[along_u, along_v]| {
            let mut corner = self.cell;
            corner[axis] = corner[axis].saturating_add(self.face.is_positive().into());
            corner[u] = corner[u].saturating_add(along_u * self.size[0]);
            corner[v] = corner[v].saturating_add(along_v * self.size[1]);
            corner
        })
    }
}
