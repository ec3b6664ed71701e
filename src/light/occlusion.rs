//! How hemmed in the corners of a face are.

use crate::cells::geometry::corner_steps;
use crate::cells::{Cells, LastChunk};
use crate::grid::{Face, Pos, per_axis};

/// The ambient occlusion of a face's four corners, in one byte.
///
/// Two neighbouring faces with equal occlusion have none that changes from one to the other, so
/// it is still right when it is stretched over a merged quad.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Occlusion(u8);

impl Occlusion {
    /// The occlusion of a face by the cells whose value `occludes` takes, for a game with no
    /// [`Light`](super::Light), which has it at hand.
    pub fn of<C: Cells>(
        cells: &C,
        pos: Pos,
        face: Face,
        occludes: impl Fn(C::Voxel) -> bool,
    ) -> Self {
        let normal = face.normal();
        let mut last_chunk = LastChunk::NONE;
        Self::around(face, |step| {
            let [Some(x), Some(y), Some(z)] = per_axis(|a| pos[a].checked_add(normal[a] + step[a]))
            else {
                return false;
            };
            cells.get_nearby([x, y, z], &mut last_chunk).is_some_and(&occludes)
        })
    }

    /// `occludes` is asked about the eight cells around the one before the face.
    pub(crate) fn around(face: Face, mut occludes: impl FnMut(Pos) -> bool) -> Self {
        let [u, v] = face.axis().others();
        // A bit for each cell of the 3 × 3, u fastest.
        let mut ring = 0u32;
        let mut step = [0; 3];
        for along_v in [1, 0, -1] {
            for along_u in [1, 0, -1] {
                step[u] = along_u;
                step[v] = along_v;
                ring = ring << 1 | u32::from(along_u | along_v != 0 && occludes(step));
            }
        }
        Self(corner_steps(face).iter().rfold(0, |all, &[u, v]| {
            let bit = |place: u8| (ring >> place & 1) as u8;
            let (beside_u, beside_v) = (bit(3 + 2 * u), bit(1 + 6 * v));
            // Two sides close a corner, whatever stands behind them.
            all << 2 | (beside_u + beside_v + (bit(2 * u + 6 * v) | beside_u & beside_v))
        }))
    }

    /// From 0 for an open corner to 3 for a closed one, in the order of
    /// [`Quad::corners`](crate::mesh::Quad::corners).
    pub const fn corners(self) -> [u8; 4] {
        [self.0 & 3, self.0 >> 2 & 3, self.0 >> 4 & 3, self.0 >> 6]
    }

    /// Two triangles over the corners, split on the brighter diagonal, so that a dark corner looks
    /// the same whichever way the face is turned.
    pub const fn triangles(self) -> [usize; 6] {
        let [a, b, c, d] = self.corners();
        if a + c <= b + d { [0, 1, 2, 0, 2, 3] } else { [1, 2, 3, 1, 3, 0] }
    }
}
