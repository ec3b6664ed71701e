//! What rays, views and light must agree on: lengths in fixed point, and the corners of a face.

use crate::error::Argument;
use crate::grid::{Axis, Face, Pos, per_axis};

pub(crate) const FRACTION_BITS: u32 = 16;

/// The cell that a point lies in.
pub(crate) fn cell_of(point: [i64; 3]) -> Result<Pos, Argument> {
    match per_axis(|a| i32::try_from(point[a] >> FRACTION_BITS)) {
        [Ok(x), Ok(y), Ok(z)] => Ok([x, y, z]),
        _ => Err(Argument::Coordinate),
    }
}

/// A face's corners along the two [`Axis::others`] of its axis, counter-clockwise from outside.
pub(crate) fn corner_steps(face: Face) -> [[u8; 2]; 4] {
    // u × v is +X or +Z, but X × Z is −Y.
    if face.is_positive() == (face.axis() != Axis::Y) {
        [[0, 0], [1, 0], [1, 1], [0, 1]]
    } else {
        [[0, 0], [0, 1], [1, 1], [1, 0]]
    }
}
