//! Where the art is put: at its own coordinates, or moved.

use super::error::{Error, position};
use crate::grid::Pos;

/// A cell in the editor's own coordinates, which moves and turns may take beyond `i32`.
pub(super) type Point = [i64; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Placement {
    /// Everything moves by this much, whatever the art holds.
    Offset(Pos),
    /// The lowest corner of the art lands here, so the move changes when the art grows.
    Origin(Pos),
}

impl Placement {
    pub(super) const UNMOVED: Self = Self::Offset([0; 3]);

    /// How far to move art with this lowest corner. Art with no cells has none.
    pub(super) fn offset(self, corner: Option<Point>) -> Point {
        match (self, corner) {
            (Self::Offset(offset), _) => offset.map(i64::from),
            (Self::Origin(origin), Some(corner)) => {
                [0, 1, 2].map(|a| i64::from(origin[a]) - corner[a])
            }
            (Self::Origin(_), None) => [0; 3],
        }
    }
}

/// `point + offset` as a cell.
pub(super) fn narrow(point: Point, offset: Point, what: &str) -> Result<Pos, Error> {
    let moved = [0, 1, 2].map(|a| point[a] + offset[a]);
    match moved.map(i32::try_from) {
        [Ok(x), Ok(y), Ok(z)] => Ok([x, y, z]),
        _ => Err(Error::limit(format_args!(
            "{what} lands on {}, beyond 32-bit coordinates",
            position(moved)
        ))),
    }
}
