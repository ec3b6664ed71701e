//! Rays and boxes against any [`Cells`](crate::Cells).
//!
//! Lengths are `i64` in units of 1/65,536 cell, so results need no floating-point unit and are the
//! same on every target. Cell `n` spans `n × ONE` up to, but not including, `(n + 1) × ONE`. Cells
//! outside the source's bounds never stop anything.

mod aabb;
mod ray;

pub use aabb::Aabb;
pub use ray::{Hit, Ray};

use crate::error::{Argument, Error};
use crate::grid::{Pos, per_axis};

const FRACTION_BITS: u32 = 16;

/// The length of one cell.
pub const ONE: i64 = 1 << FRACTION_BITS;

/// The longest reach of a ray or move of a box: 32,768 cells.
pub const MAX_DISTANCE: i64 = 32_768 * ONE;

/// The middle of a cell.
pub fn centre(cell: Pos) -> [i64; 3] {
    per_axis(|a| i64::from(cell[a]) * ONE + ONE / 2)
}

/// A length in cells as fixed point, rounded down.
///
/// # Errors
/// [`Error::Invalid`] for NaN and for lengths beyond the range of `i32` cells.
pub fn from_f32(cells: f32) -> Result<i64, Error> {
    if (i32::MIN as f32..-(i32::MIN as f32)).contains(&cells) {
        Ok(libm::floorf(cells * ONE as f32) as i64)
    } else {
        Err(Argument::Coordinate.into())
    }
}

/// A fixed-point length in cells.
pub fn to_f32(length: i64) -> f32 {
    length as f32 / ONE as f32
}

fn point_from_f32([x, y, z]: [f32; 3]) -> Result<[i64; 3], Error> {
    Ok([from_f32(x)?, from_f32(y)?, from_f32(z)?])
}

/// The cell that a point lies in.
fn cell_of(point: [i64; 3]) -> Result<Pos, Argument> {
    match per_axis(|a| i32::try_from(point[a] >> FRACTION_BITS)) {
        [Ok(x), Ok(y), Ok(z)] => Ok([x, y, z]),
        _ => Err(Argument::Coordinate),
    }
}
