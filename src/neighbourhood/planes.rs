//! Bit planes: a word with a bit for each cell of a column, the lowest cell in bit 0.
//!
//! A number for each cell takes a plane for each of its binary digits, the lowest digit first.

use crate::cells::Class;

const CLASS_PLANES: usize = 2;
pub(super) const LOW_KIND_PLANES: usize = 4;
pub(super) const LIGHT_PLANES: usize = 3;
pub(super) const COLUMN_PLANES: usize = CLASS_PLANES + LOW_KIND_PLANES + LIGHT_PLANES;

/// The level of light in each cell.
pub(super) type Levels = [u32; LIGHT_PLANES];

/// The planes that a column has in every layout: its classes, the low digits of its kinds, and its
/// light. They lie together, so that one check of bounds serves them all.
pub(super) type Planes = [u32; COLUMN_PLANES];

/// A column's planes, and its slot, by which all else about it is found.
#[derive(Clone, Copy)]
pub(super) struct Column<'a> {
    pub(super) planes: &'a Planes,
    pub(super) slot: usize,
}

/// The number of a class. Its lower digit says that it is a cube.
const fn number_of_class(class: Class) -> usize {
    match class {
        Class::NotCube => 0b00,
        Class::SeeThrough => 0b01,
        Class::Model => 0b10,
        Class::Opaque => 0b11,
    }
}

impl<'a> Column<'a> {
    pub(super) const fn cubes(self) -> u32 {
        self.planes[0]
    }

    pub(super) const fn see_through(self) -> u32 {
        self.planes[0] & !self.planes[1]
    }

    pub(super) const fn models(self) -> u32 {
        self.planes[1] & !self.planes[0]
    }

    pub(super) const fn opaque(self) -> u32 {
        self.planes[0] & self.planes[1]
    }

    pub(super) const fn low_kinds(self) -> &'a [u32; LOW_KIND_PLANES] {
        let [_, _, kinds @ .., _, _, _] = self.planes;
        kinds
    }

    /// The sky light, with the block light too unless the two are kept apart.
    pub(super) const fn light(self) -> &'a Levels {
        let [_, _, _, _, _, _, light @ ..] = self.planes;
        light
    }
}

/// Gives some cells a class, and the low digits of a kind's number.
pub(super) fn write_cells(planes: &mut Planes, cells: u32, class: Class, kind: usize) {
    let [class_and_kind @ .., _, _, _] = planes;
    write_number(class_and_kind, cells, kind << CLASS_PLANES | number_of_class(class));
}

/// Gives all cells the class of air.
pub(super) const fn make_unseen(planes: &mut Planes) {
    planes[0] = 0;
    planes[1] = 0;
}

pub(super) const fn light_mut(planes: &mut Planes) -> &mut Levels {
    let [_, _, _, _, _, _, light @ ..] = planes;
    light
}

/// The number of the cell at height `y`.
pub(super) fn number_at(planes: &[u32], y: u32) -> usize {
    planes.iter().rfold(0, |number, plane| 2 * number + (plane >> y & 1) as usize)
}

/// Gives some cells a number. Digits for which there is no plane are dropped.
pub(super) fn write_number(planes: &mut [u32], cells: u32, mut number: usize) {
    for plane in planes {
        // Negating a digit makes a word of it, with no branch.
        let digit = (number as u32 & 1).wrapping_neg();
        *plane ^= (*plane ^ digit) & cells;
        number >>= 1;
    }
}
