//! Which cells of a column lie in the frustum.
//!
//! Each of the frustum's planes cuts cells off the bottom of a column or off its top. How many is
//! linear in the column's x and z.

use super::HEIGHT;
use super::ring::Offset;
use crate::cells::geometry::FRACTION_BITS;
use crate::grid::{Axis, per_axis};
use crate::view::{Eye, Frustum};

/// The bits of fraction in a number of cells.
const FINE: u32 = 8;

/// An upright plane is tilted by this much of a normal's unit, so that it crosses the columns at all.
const LEAST_TILT: i32 = 4;

#[derive(Clone, Copy, Default)]
struct Cut {
    is_from_bottom: bool,
    at_eye: i32,
    per_x: i32,
    per_z: i32,
}

pub(super) struct Clip([Cut; 4]);

impl Clip {
    /// `eye_y` counts from the floor, and no column is more than `steps` from the eye's.
    pub(super) fn new(eye: &Eye, eye_y: i32, steps: i32) -> Self {
        let mut cuts = [Cut::default(); 4];
        for (cut, normal) in cuts.iter_mut().zip(&eye.frustum.normals) {
            *cut = Cut::new(per_axis(|a| normal[a].into()), eye, eye_y, steps);
        }
        Self(cuts)
    }

    /// The cells in view, and a few more, of the column at this offset from the eye's.
    pub(super) fn cells(&self, offset: Offset) -> u32 {
        let mut cells = u32::MAX;
        for cut in &self.0 {
            let count = (cut.at_eye + cut.per_x * offset.x + cut.per_z * offset.z) >> FINE;
            if count >= HEIGHT as i32 {
                return 0;
            } else if count > 0 {
                cells &= if cut.is_from_bottom { u32::MAX << count } else { u32::MAX >> count };
            }
        }
        cells
    }
}

impl Cut {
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
        let in_cells =
            |length: i32| ((length.unsigned_abs() << FINE) / rise) as i32 * length.signum();
        let is_from_bottom = normal[Axis::Y] > 0;
        let beyond_eye = if is_from_bottom { eye_y } else { HEIGHT as i32 - 1 - eye_y };
        // The count rounds up, less what each of the divisions may have lost.
        let rounding = (1 << FINE) - 1 - (steps + 1);
        Self {
            is_from_bottom,
            at_eye: (beyond_eye << FINE) - in_cells(inside) + rounding,
            per_x: -in_cells(normal[Axis::X]),
            per_z: -in_cells(normal[Axis::Z]),
        }
    }
}
