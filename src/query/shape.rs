//! The part of its cell that a block fills.

use super::{Aabb, ONE};
use crate::error::{Argument, Error};
use crate::grid::{Pos, per_axis};

const PARTS: u8 = 16;

/// The box that a block fills inside its cell, in sixteenths: a cube, a slab, a post or a pane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Shape {
    min: [u8; 3],
    max: [u8; 3],
}

impl Shape {
    /// The whole cell.
    pub const CUBE: Self = Self { min: [0; 3], max: [PARTS; 3] };
    /// The lower half of the cell.
    pub const SLAB: Self = Self { min: [0; 3], max: [PARTS, PARTS / 2, PARTS] };

    /// The box between two corners, in sixteenths of a cell.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless `min` is below `max` on every axis, and `max` is at most 16.
    pub const fn new(min: [u8; 3], max: [u8; 3]) -> Result<Self, Error> {
        let ([left, bottom, back], [right, top, front]) = (min, max);
        let fits = right <= PARTS && top <= PARTS && front <= PARTS;
        if fits && left < right && bottom < top && back < front {
            Ok(Self { min, max })
        } else {
            Err(Error::Invalid(Argument::Shape))
        }
    }

    /// Where it stands when its block is at `cell`.
    pub fn at(self, cell: Pos) -> Aabb {
        let corner = |parts: [u8; 3]| {
            per_axis(|a| i64::from(cell[a]) * ONE + i64::from(parts[a]) * (ONE / PARTS as i64))
        };
        Aabb { min: corner(self.min), max: corner(self.max) }
    }
}
