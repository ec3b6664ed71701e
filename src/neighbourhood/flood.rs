//! The flood from the eye, a column at a time.
//!
//! A ray never turns back on any axis. So a flood that only ever steps away from the eye reaches
//! every cell that a ray can. It enters a column from the two beside it that are a step nearer, and
//! spreads up and down from there. It takes the columns by their steps from the eye's:
//!
//! ```text
//!         2
//!      2  1  2          Each quarter of the plane has a diagonal of its own.
//!   2  1  E  1  2       A column on an axis lies in two quarters. Both flood it, and one reports it.
//!      2  1  2
//!         2
//! ```

use core::ops::{ControlFlow, Range};

use super::clip::Clip;
use super::columns::Columns;
use super::ring::Offset;
use super::{HEIGHT, MAX_RADIUS};
use crate::cells::geometry::FRACTION_BITS;
use crate::view::Eye;

/// The bits of fraction in a distance.
const COARSE: u32 = 6;

/// The flood goes at most this many columns along an axis.
const MOST_STEPS: usize = MAX_RADIUS as usize;

/// What the flood has entered in one column, for the faces there.
pub(super) struct Entered {
    /// The column's place from the eye's, and its slot.
    pub(super) offset: Offset,
    pub(super) slot: usize,
    /// The cubes that were entered along each axis.
    pub(super) along_x: u32,
    pub(super) along_y: u32,
    pub(super) along_z: u32,
    /// The models that were reached.
    pub(super) models: u32,
}

/// One way from the eye along x or z.
#[derive(Clone, Copy)]
struct Way {
    sign: i32,
    /// The steps to the side of the square.
    room: i32,
    /// How far the eye lies from the side of its cell that is behind it.
    behind: i32,
}

impl Way {
    fn new(sign: i32, from_middle: i32, radius: i32, fraction: u16) -> Self {
        let inside = i32::from(fraction) >> (FRACTION_BITS - COARSE);
        let behind = if sign > 0 { inside + 1 } else { (1 << COARSE) - inside };
        Self { sign, room: (radius - sign * from_middle).min(MOST_STEPS as i32), behind }
    }

    /// The least distance to a column so many steps out, squared.
    fn squared(self, steps: i32) -> i32 {
        let distance = ((steps << COARSE) - self.behind).max(0);
        distance * distance
    }
}

/// A quarter's columns at one number of steps from the eye's, by their steps along x.
struct Diagonal {
    x: Way,
    z: Way,
    /// The cells that were reached in each column.
    reached: [u32; MOST_STEPS + 1],
    /// The columns that the flood can enter on the next diagonal.
    alive: Range<i32>,
}

pub(super) struct Flood<'a> {
    columns: &'a Columns<'a>,
    clip: Clip,
    /// The eye's column, from the middle of the square.
    eye: Offset,
    range_squared: i32,
    /// Whether any column in range can be unread.
    may_meet_unread: bool,
    /// The eye's cell, if it lies between the floor and the top.
    eye_cell: u32,
    /// The cells from which the flood goes on upwards, and downwards.
    pub(super) rising: u32,
    falling: u32,
    /// The top cell if the eye is above it, or the lowest if the eye is below. Every column is entered there.
    inlet: u32,
}

impl<'a> Flood<'a> {
    /// There is none if the eye is beside the square, or out of range above or below it. All columns
    /// nearer to the middle than `read` have been read.
    pub(super) fn new(columns: &'a Columns<'a>, eye: &Eye, read: i32) -> Option<Self> {
        let offset = columns.ring.offset_of(eye.cell);
        let eye_y = eye.cell[1].saturating_sub(columns.ring.middle[1]);
        let range = i32::from(eye.range);
        if !columns.ring.holds(offset) || eye_y < -range - 1 || eye_y > HEIGHT as i32 + range {
            return None;
        }
        let (eye_cell, rising, inlet) = match eye_y {
            ..0 => (0, u32::MAX, 1),
            0..32 => (1 << eye_y, u32::MAX << eye_y, 0),
            32.. => (0, 0, 1 << (HEIGHT - 1)),
        };
        let steps = (range + 1).min(MOST_STEPS as i32);
        Some(Self {
            columns,
            clip: Clip::new(eye, eye_y, 2 * steps),
            eye: offset,
            range_squared: (range << COARSE) * (range << COARSE),
            may_meet_unread: read <= steps + offset.distance() as i32,
            eye_cell,
            rising,
            falling: !rising | eye_cell,
            inlet,
        })
    }

    /// Hands `report` each column in which it has entered anything, the nearest first.
    pub(super) fn run<B>(
        &self,
        eye: &Eye,
        report: &mut impl FnMut(&Entered) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let radius = self.columns.ring.radius;
        let diagonal = |sign_x, sign_z| Diagonal {
            x: Way::new(sign_x, self.eye.x, radius, eye.fraction[0]),
            z: Way::new(sign_z, self.eye.z, radius, eye.fraction[2]),
            reached: [0; MOST_STEPS + 1],
            alive: 0..1,
        };
        let mut quarters = [diagonal(1, 1), diagonal(-1, 1), diagonal(1, -1), diagonal(-1, -1)];
        let mut steps = 0;
        while quarters.iter().any(|diagonal| !diagonal.alive.is_empty()) {
            for diagonal in quarters.iter_mut().filter(|diagonal| !diagonal.alive.is_empty()) {
                self.advance(diagonal, steps, report)?;
            }
            steps += 1;
        }
        ControlFlow::Continue(())
    }

    /// Floods the columns of a quarter that lie so many steps from the eye's.
    fn advance<B>(
        &self,
        diagonal: &mut Diagonal,
        steps: i32,
        report: &mut impl FnMut(&Entered) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let columns = self.in_range(diagonal, steps);
        let mut alive: Option<Range<i32>> = None;
        // Going inwards along x, each column is overwritten only after the two that it leads to.
        for steps_x in columns.rev() {
            let steps_z = steps - steps_x;
            let at = steps_x as usize % diagonal.reached.len();
            let from_x = if at > 0 { diagonal.reached[at - 1] } else { 0 };
            let from_z = diagonal.reached[at];
            let offset = Offset { x: steps_x * diagonal.x.sign, z: steps_z * diagonal.z.sign };
            let is_reported =
                (steps_x > 0 || diagonal.x.sign > 0) && (steps_z > 0 || diagonal.z.sign > 0);

            let (reached, entered) = self.enter(offset, from_x, from_z);
            diagonal.reached[at] = reached;
            if reached | self.inlet != 0 {
                alive = Some(steps_x..alive.map_or(steps_x + 2, |alive| alive.end));
            }
            if is_reported && let Some(entered) = &entered {
                report(entered)?;
            }
        }
        diagonal.alive = alive.unwrap_or_default();
        ControlFlow::Continue(())
    }

    /// The living columns of a diagonal that lie in the square and in range.
    ///
    /// What is cut off keeps an old value in `reached`. Only columns that are farther still could
    /// read that, and they are cut off too.
    fn in_range(&self, diagonal: &Diagonal, steps: i32) -> Range<i32> {
        let Diagonal { x, z, alive, .. } = diagonal;
        let is_far =
            |steps_x: i32| x.squared(steps_x) + z.squared(steps - steps_x) > self.range_squared;
        let mut start = alive.start.max(steps - z.room);
        let mut end = alive.end.min(x.room + 1);
        while start < end && is_far(start) {
            start += 1;
        }
        while start < end && is_far(end - 1) {
            end -= 1;
        }
        start..end
    }

    /// Floods one column from the cells that were reached beside it. Returns those that it reaches.
    fn enter(&self, offset: Offset, from_x: u32, from_z: u32) -> (u32, Option<Entered>) {
        let slot =
            self.columns.ring.slot(Offset { x: self.eye.x + offset.x, z: self.eye.z + offset.z });
        if self.may_meet_unread && self.columns.unread.has(slot) {
            return (0, None);
        }
        let in_view = self.clip.cells(offset);
        let classes = self.columns.classes(slot);
        let open = in_view & !classes.opaque();

        // An eye inside an opaque cell still looks out of it.
        let mut reached =
            if offset.x | offset.z == 0 { self.eye_cell } else { (from_x | from_z) & open };
        let from_y = loop {
            let next = (reached & self.rising) << 1 | (reached & self.falling) >> 1 | self.inlet;
            if next & open & !reached == 0 {
                break next;
            }
            reached |= next & open;
        };

        let cubes = in_view & classes.cubes();
        let models = reached & classes.models();
        let has_any = (from_x | from_y | from_z) & cubes | models != 0;
        let entered = Entered {
            offset,
            slot,
            along_x: from_x & cubes,
            along_y: from_y & cubes,
            along_z: from_z & cubes,
            models,
        };
        (reached, has_any.then_some(entered))
    }
}
