//! Which cells lie in the frustum and the range, for a view's flood and for a neighbourhood's.
//!
//! Both keep a line of 32 cells in a word, and count lines outwards from the eye's. All rounding
//! goes outwards too, so it may let a few cells too many through, but never too few.

use super::{Eye, Frustum};
use crate::cells::geometry::FRACTION_BITS;
use crate::grid::{Axis, per_axis};

/// The bits of fraction in the place of a cut, and in a distance.
const FINE: u32 = 8;
const COARSE: u32 = 6;

/// A side that runs along the lines is tilted by this much of a normal's unit, to cut them at all.
const LEAST_TILT: i32 = 4;

/// Where one side of the frustum cuts the lines of cells along an axis.
///
/// The side is flat, so the cut moves by a fixed amount with each step to another line.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cut {
    /// All ones if it keeps the bits below its place, and zero if it keeps those from there up.
    keeps_below: u32,
    place: i32,
    /// How far it moves with a step along each of the two other axes.
    per_step: [i32; 2],
}

impl Cut {
    /// The cuts of the eye's own line along `axis`, in which the eye's cell is bit `eye_bit`. They
    /// are right for the cells up to `most_steps` from the eye's, counted along all three axes.
    pub(crate) fn all(eye: &Eye, axis: Axis, eye_bit: i32, most_steps: i32) -> [Self; 4] {
        // The normal's error and the tilt add up over the way from the eye to a cell.
        let margin = (Frustum::ERROR + LEAST_TILT) * (most_steps + 4);
        let mut cuts = [Self::default(); 4];
        for (cut, normal) in cuts.iter_mut().zip(&eye.frustum.normals) {
            let normal = per_axis(|a| i32::from(normal[a]));
            // A cell is inside if its farthest corner along the normal is.
            let [x, y, z] = per_axis(|a| {
                let corner = if normal[a] > 0 { 1 << FRACTION_BITS } else { 0 };
                (normal[a] * (corner - i32::from(eye.fraction[a]))) >> FRACTION_BITS
            });
            let tilt = normal[axis].unsigned_abs().max(LEAST_TILT as u32);
            let in_cells = |length: i32| {
                let size = (length.unsigned_abs() << FINE).checked_div(tilt).unwrap_or(0);
                size as i32 * length.signum()
            };
            let room = in_cells(x + y + z + margin) + 1;
            let [u, v] = axis.others();
            let per_step = [in_cells(normal[u]), in_cells(normal[v])];
            let past_eye = (eye_bit + 1) << FINE;
            *cut = if normal[axis] > 0 {
                let per_step = [-per_step[0], -per_step[1]];
                Self { keeps_below: 0, place: past_eye - 1 - room, per_step }
            } else {
                Self { keeps_below: u32::MAX, place: past_eye + room, per_step }
            };
        }
        cuts
    }

    /// The same with the steps of a quadrant, which lead away from the eye with these signs.
    pub(crate) const fn outwards(self, [u, v]: [i32; 2]) -> Self {
        // Each step gives back the unit that its division may have lost.
        let slack = if self.keeps_below == 0 { -1 } else { 1 };
        Self { per_step: [self.per_step[0] * u + slack, self.per_step[1] * v + slack], ..self }
    }

    /// The same with a diagonal first step: out along the first axis, and back along the second.
    pub(crate) const fn diagonal(self) -> Self {
        Self { per_step: [self.per_step[0] - self.per_step[1], self.per_step[1]], ..self }
    }

    /// Goes to the line that lies so many steps on, and whose bit 0 is the present bit `first`.
    pub(crate) const fn advance(&mut self, [first, u, v]: [i32; 3]) {
        self.place += self.per_step[0] * u + self.per_step[1] * v - (first << FINE);
    }

    /// The cells that it keeps of the line that lies so many of its first steps on.
    pub(crate) fn kept(&self, steps: i32) -> u32 {
        let bit = (self.place + self.per_step[0] * steps) >> FINE;
        // Before the line its sign gives all cells, and after the line none.
        let from_there_up = u32::MAX.checked_shl(bit as u32).unwrap_or((bit >> 31) as u32);
        from_there_up ^ self.keeps_below
    }
}

/// One of the two ways from the eye along an axis.
#[derive(Clone, Copy, Default)]
pub(crate) struct Way {
    /// 1 or −1.
    pub(crate) sign: i32,
    /// The most steps that a flood may take.
    pub(crate) room: i32,
    /// How far the eye lies from the side of its cell that is behind it, rounded up.
    behind: i32,
}

impl Way {
    pub(crate) fn new(eye: &Eye, axis: Axis, sign: i32, room: i32) -> Self {
        let inside = i32::from(eye.fraction[axis]) >> (FRACTION_BITS - COARSE);
        let behind = if sign > 0 { inside + 1 } else { (1 << COARSE) - inside };
        Self { sign, room, behind }
    }

    /// The least distance along it to a cell so many steps out, squared.
    pub(crate) fn squared(self, steps: i32) -> i32 {
        let distance = ((steps << COARSE) - self.behind).max(0);
        distance * distance
    }
}

impl Eye {
    /// The range, in the unit of [`Way::squared`].
    pub(crate) const fn range_squared(&self) -> i32 {
        let range = (self.range as i32) << COARSE;
        range * range
    }
}
