//! Rays and boxes against any [`Cells`](crate::Cells).
//!
//! Lengths are `i64` in units of 1/65,536 cell, so results need no floating-point unit and are the
//! same on every target. Cell `n` spans `n × ONE` up to, but not including, `(n + 1) × ONE`. Cells
//! outside the source's [extent](crate::Cells::extent) never stop anything.

mod aabb;
mod impact;
mod ray;
mod shape;
mod slide;

pub use aabb::Aabb;
pub use ray::{Hit, Ray};
pub use shape::Shape;
pub use slide::{Contact, Slide};

use crate::cells::geometry::{FRACTION_BITS, cell_of};
use crate::error::{Argument, Error};
use crate::grid::{Pos, per_axis};

/// The length of one cell.
pub const ONE: i64 = 1 << FRACTION_BITS;

/// The longest reach of a ray or move of a box: 32,768 cells.
pub const MAX_DISTANCE: i64 = 32_768 * ONE;

/// How far a body may have sunk into a cell and still be stopped by it: 1/512 cell.
///
/// That covers the rounding of a position kept as `f32`, up to 4,096 cells from the origin.
pub const SKIN: i64 = ONE / 512;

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
