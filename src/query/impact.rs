//! When a moving box meets a standing one, as an exact fraction of its move.

use super::{Aabb, SKIN};
use crate::grid::Axis;

/// A share of a move: `gone` of its `length` on some axis, which is never 0.
#[derive(Clone, Copy)]
pub(super) struct Time {
    gone: u32,
    length: u32,
}

impl Time {
    const END: Self = Self { gone: 1, length: 1 };

    /// `gone` is cut to the move.
    pub(super) fn new(gone: i64, length: i64) -> Self {
        Self { gone: gone.min(length).max(0) as u32, length: length as u32 }
    }

    fn is_before(self, other: Self) -> bool {
        u64::from(self.gone) * u64::from(other.length)
            < u64::from(other.gone) * u64::from(self.length)
    }

    /// That share of a distance, rounded towards zero.
    pub(super) fn of(self, distance: i64) -> i64 {
        let size = distance.unsigned_abs() * u64::from(self.gone) / u64::from(self.length).max(1);
        size as i64 * distance.signum()
    }
}

/// When and how a moving body meets a box.
#[derive(Clone, Copy)]
pub(super) struct Impact {
    pub(super) time: Time,
    pub(super) axis: Axis,
    /// 1 face to face, 2 edge to edge, 3 corner to corner.
    axes_met: u8,
}

impl Impact {
    /// The body is inside the box once it has entered on every axis and left on none.
    pub(super) fn of(body: &Aabb, core: &Aabb, motion: [i32; 3], block: &Aabb) -> Option<Self> {
        let mut last: Option<Self> = None;
        let mut leaves = Time::END;
        // The first of tied axes is stopped, so a body that meets a ledge's edge lands on it.
        for axis in [Axis::Y, Axis::X, Axis::Z] {
            // How far the body must go up or down this axis until it only grazes the box.
            let above = block.max[axis] - core.min[axis];
            let below = core.max[axis] - block.min[axis];
            let (gap, through) = match motion[axis] {
                0 if above > 0 && below > 0 => continue,
                0 => return None,
                1.. => (block.min[axis] - body.max[axis], above),
                _ => (body.min[axis] - block.max[axis], below),
            };
            let length = i64::from(motion[axis]).abs();
            let (time, exit) = (Time::new(gap, length), Time::new(through, length));
            if exit.is_before(leaves) {
                leaves = exit;
            }
            match &mut last {
                // On this axis it is in too deep to be stopped.
                _ if gap < -SKIN => {}
                Some(last) if time.is_before(last.time) => {}
                Some(last) if !last.time.is_before(time) => last.axes_met += 1,
                _ => last = Some(Self { time, axis, axes_met: 1 }),
            }
        }
        last.filter(|last| last.time.is_before(leaves))
    }

    /// A face goes before an edge that is met at the same time, or the seams of a floor would
    /// stop a body.
    pub(super) fn precedes(&self, other: &Self) -> bool {
        self.time.is_before(other.time)
            || (self.axes_met < other.axes_met && !other.time.is_before(self.time))
    }
}
