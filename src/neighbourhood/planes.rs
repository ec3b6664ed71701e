//! Bit planes: a word with a bit for each cell of a column, the lowest cell in bit 0.
//!
//! A number for each cell takes a plane for each of its binary digits, the lowest digit first.

use crate::cells::Class;

pub(super) const CLASS_PLANES: usize = 2;
pub(super) const LEAST_KIND_PLANES: usize = 4;
pub(super) const MOST_KIND_PLANES: usize = 8;
pub(super) const LIGHT_PLANES: usize = 3;

/// The level of light in each cell.
pub(super) type Levels = [u32; LIGHT_PLANES];

/// The [`Class`] of each cell, as the two digits of [`Self::number_of`].
#[derive(Clone, Copy)]
pub(super) struct Classes(pub(super) [u32; CLASS_PLANES]);

impl Classes {
    pub(super) const fn number_of(class: Class) -> usize {
        match class {
            Class::NotCube => 0b00,
            Class::SeeThrough => 0b01,
            Class::Model => 0b10,
            Class::Opaque => 0b11,
        }
    }

    pub(super) const fn cubes(self) -> u32 {
        self.0[0]
    }

    pub(super) const fn see_through(self) -> u32 {
        self.0[0] & !self.0[1]
    }

    pub(super) const fn models(self) -> u32 {
        self.0[1] & !self.0[0]
    }

    pub(super) const fn opaque(self) -> u32 {
        self.0[0] & self.0[1]
    }
}

/// The number of the cell at height `y`.
pub(super) fn number_at(planes: &[u32], y: u32) -> usize {
    planes.iter().rfold(0, |number, plane| number << 1 | (plane >> y & 1) as usize)
}

/// Inverts, in some cells, the digits that are set in `digits`.
pub(super) fn invert(planes: &mut [u32], cells: u32, mut digits: usize) {
    for plane in planes {
        if digits & 1 != 0 {
            *plane ^= cells;
        }
        digits >>= 1;
    }
}
