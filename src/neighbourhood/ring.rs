//! Where each column of the square around the player is kept.
//!
//! Counted row by row, the square's columns lie in consecutive slots of a ring. When the square
//! moves, only the slot of its first column changes. So a column stays in its slot for as long as it
//! is in the square, and one that enters takes the slot of one that has left.
//!
//! ```text
//!    0 1 2               1 2 3
//!    3 4 5    one step   4 5 6     3, 6 and 0 now hold the columns that have entered
//!    6 7 8    along x    7 8 0
//! ```

use crate::grid::{Pos, Region};

/// The bits of fraction in [`Ring::rows_per_slot`]. They suffice for a side of up to 160.
const FRACTION_BITS: u32 = 22;

/// A column's place in the square, counted from the middle one.
#[derive(Clone, Copy)]
pub(super) struct Offset {
    pub(super) x: i32,
    pub(super) z: i32,
}

impl Offset {
    /// The radius of the smallest square around the middle that holds it.
    pub(super) fn distance(self) -> u32 {
        self.x.unsigned_abs().max(self.z.unsigned_abs())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Ring {
    pub(super) radius: i32,
    pub(super) side: i32,
    len: i32,
    /// One over the side, so that small cores need not divide.
    rows_per_slot: i32,
    /// The lowest cell of the middle column, and that column's slot.
    pub(super) middle: Pos,
    middle_slot: i32,
}

impl Ring {
    pub(super) const fn new(radius: u32) -> Self {
        let side = 2 * radius + 1;
        Self {
            radius: radius as i32,
            side: side as i32,
            len: (side * side) as i32,
            rows_per_slot: ((1 << FRACTION_BITS) / (side | 1) + 1) as i32,
            middle: [0; 3],
            middle_slot: 0,
        }
    }

    pub(super) fn bounds(&self) -> Region {
        let [x, y, z] = self.middle;
        let top = y + (super::HEIGHT as i32 - 1);
        Region::new([x - self.radius, y, z - self.radius], [x + self.radius, top, z + self.radius])
    }

    pub(super) const fn holds(&self, offset: Offset) -> bool {
        let radius = self.radius as u32;
        offset.x.unsigned_abs() <= radius && offset.z.unsigned_abs() <= radius
    }

    /// The place of any cell's column, which may lie far outside the square.
    pub(super) const fn offset_of(&self, [x, _, z]: Pos) -> Offset {
        Offset { x: x.saturating_sub(self.middle[0]), z: z.saturating_sub(self.middle[2]) }
    }

    /// The lowest cell of a column of the square.
    pub(super) const fn bottom_of(&self, offset: Offset) -> Pos {
        [self.middle[0] + offset.x, self.middle[1], self.middle[2] + offset.z]
    }

    /// The slot of a column of the square.
    pub(super) const fn slot(&self, offset: Offset) -> usize {
        self.wrapped(self.middle_slot + offset.x + offset.z * self.side) as usize
    }

    /// The column in a slot.
    pub(super) const fn offset_in(&self, slot: usize) -> Offset {
        let from_first = self.wrapped(slot as i32 - self.middle_slot + self.len / 2);
        let row = (from_first * self.rows_per_slot) >> FRACTION_BITS;
        Offset { x: from_first - row * self.side - self.radius, z: row - self.radius }
    }

    /// Moves the square by less than its side.
    pub(super) const fn shift(&mut self, by: Offset) {
        self.middle_slot = self.slot(by) as i32;
        self.middle = self.bottom_of(by);
    }

    /// Brings a number that is less than one turn off into the ring.
    pub(super) const fn wrapped(&self, slot: i32) -> i32 {
        if slot < 0 {
            slot + self.len
        } else if slot >= self.len {
            slot - self.len
        } else {
            slot
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::neighbourhood::MAX_RADIUS;

    #[test]
    fn every_slot_of_every_ring_has_one_column_of_the_square() {
        for radius in 0..=MAX_RADIUS {
            let mut ring = Ring::new(radius);
            ring.shift(Offset { x: -ring.radius, z: ring.radius / 2 });
            for slot in 0..ring.len as usize {
                let offset = ring.offset_in(slot);
                assert!(ring.holds(offset) && ring.slot(offset) == slot);
            }
        }
    }
}
