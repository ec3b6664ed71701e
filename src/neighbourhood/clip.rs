//! Which cells of a column lie in the frustum.
//!
//! Each of the frustum's planes crosses a column at some height, and keeps the cells above that or
//! those below. The height is linear in the column's x and z, so it moves by a fixed step along a
//! diagonal, and by another from one diagonal to the next.

use super::HEIGHT;
use crate::cells::geometry::FRACTION_BITS;
use crate::grid::{Axis, per_axis};
use crate::view::{Eye, Frustum};

/// The bits of fraction in a height.
const FINE: u32 = 8;

/// An upright plane is tilted by this much of a normal's unit, so that it crosses the columns at all.
const LEAST_TILT: i32 = 4;

/// One of the frustum's planes.
#[derive(Clone, Copy, Default)]
pub(super) struct Plane {
    /// All ones if it keeps the cells below its height, and zero if it keeps those from there up.
    keeps_below: u32,
    height_at_eye: i32,
    per_x: i32,
    per_z: i32,
}

impl Plane {
    /// `eye_y` counts from the floor, and no column is more than `steps` from the eye's.
    pub(super) fn all_of(eye: &Eye, eye_y: i32, steps: i32) -> [Self; 4] {
        let mut planes = [Self::default(); 4];
        for (plane, normal) in planes.iter_mut().zip(&eye.frustum.normals) {
            *plane = Self::new(per_axis(|a| normal[a].into()), eye, eye_y, steps);
        }
        planes
    }

    pub(super) fn cells_at_eye(&self) -> u32 {
        kept(self.height_at_eye, self.keeps_below)
    }

    fn new(normal: [i32; 3], eye: &Eye, eye_y: i32, steps: i32) -> Self {
        // A cell is inside if its farthest corner along the normal is.
        let corner = |a: Axis| {
            let side = if normal[a] > 0 { 1 << FRACTION_BITS } else { 0 };
            (normal[a] * (side - i32::from(eye.fraction[a]))) >> FRACTION_BITS
        };
        // The normal's error and the tilt add up over the way from the eye to a cell.
        let margin = (Frustum::ERROR + LEAST_TILT) * (steps + eye_y.abs() + HEIGHT as i32 + 4);
        let inside = corner(Axis::X) + corner(Axis::Y) + corner(Axis::Z) + margin;

        let rise = normal[Axis::Y].unsigned_abs().max(LEAST_TILT as u32);
        let in_cells = |length: i32| {
            let size = (length.unsigned_abs() << FINE).checked_div(rise).unwrap_or(0);
            size as i32 * length.signum()
        };
        // Each of the divisions may lose a unit.
        let room = in_cells(inside) + steps + 1;
        let per_x = in_cells(normal[Axis::X]);
        let per_z = in_cells(normal[Axis::Z]);
        if normal[Axis::Y] > 0 {
            // The lowest cell that is kept, rounded up.
            let height_at_eye = ((eye_y + 1) << FINE) - 1 - room;
            Self { keeps_below: 0, height_at_eye, per_x: -per_x, per_z: -per_z }
        } else {
            // The cell above the highest that is kept.
            let height_at_eye = ((eye_y + 1) << FINE) + room;
            Self { keeps_below: u32::MAX, height_at_eye, per_x, per_z }
        }
    }
}

/// A plane on one diagonal of one quarter.
#[derive(Clone, Copy, Default)]
struct Cut {
    keeps_below: u32,
    /// Its height where the diagonal has taken no steps along x.
    height: i32,
    per_column: i32,
    per_diagonal: i32,
}

/// The frustum on one diagonal of one quarter.
#[derive(Default)]
pub(super) struct Clip([Cut; 4]);

impl Clip {
    /// Goes to the diagonal that is only the eye's column.
    pub(super) fn start(&mut self, planes: &[Plane; 4], sign_x: i32, sign_z: i32) {
        for (cut, plane) in self.0.iter_mut().zip(planes) {
            *cut = Cut {
                keeps_below: plane.keeps_below,
                height: plane.height_at_eye,
                per_column: plane.per_x * sign_x - plane.per_z * sign_z,
                per_diagonal: plane.per_z * sign_z,
            };
        }
    }

    pub(super) fn advance(&mut self) {
        for cut in &mut self.0 {
            cut.height += cut.per_diagonal;
        }
    }

    /// The cells in view, and a few more, of the diagonal's column with these steps along x.
    pub(super) fn cells(&self, steps_x: i32) -> u32 {
        let mut cells = u32::MAX;
        for cut in &self.0 {
            cells &= kept(cut.height + cut.per_column * steps_x, cut.keeps_below);
        }
        cells
    }
}

/// The cells that a plane keeps of a column that it crosses at this height.
fn kept(height: i32, keeps_below: u32) -> u32 {
    let y = height >> FINE;
    // Below the floor its sign gives all cells, and above the top none.
    let from_there_up = u32::MAX.checked_shl(y as u32).unwrap_or((y >> 31) as u32);
    from_there_up ^ keeps_below
}
