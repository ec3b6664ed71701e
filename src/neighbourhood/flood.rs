//! The flood from the eye, a column at a time.
//!
//! A ray never turns back on any axis. So a flood that only ever steps away from the eye reaches
//! every cell that a ray can. It enters a column from the two beside it that are a step nearer, and
//! spreads up and down from there. It takes the columns by their steps from the eye's:
//!
//! ```text
//!         2
//!      2  1  2          Each quadrant of the plane has a diagonal of its own.
//!   2  1  E  1  2       A column on an axis lies in two quadrants. Both flood it, and one reports it.
//!      2  1  2
//!         2
//! ```

use core::ops::{ControlFlow, Range};

use super::columns::Columns;
use super::planes::Column;
use super::ring::Offset;
use super::{HEIGHT, MAX_RADIUS};
use crate::bits::bytes::part_mut;
use crate::error::Invariant;
use crate::grid::Axis;
use crate::view::Eye;
use crate::view::clip::{Cut, Way};

/// The cells that were reached in each column of a quadrant's last diagonal, after one word of none.
type Words = heapless::Vec<u32, { MAX_RADIUS as usize + 2 }>;

/// The signs of x and z in each quadrant.
const QUADRANTS: [[i32; 2]; 4] = [[1, 1], [-1, 1], [1, -1], [-1, -1]];

/// What the flood has entered in one column.
pub(super) struct Entered<'a> {
    pub(super) column: Column<'a>,
    /// The column's place from the eye's.
    pub(super) offset: Offset,
    /// The cubes that were entered along each axis.
    pub(super) along_x: u32,
    pub(super) along_y: u32,
    pub(super) along_z: u32,
    /// The models that were reached.
    pub(super) models: u32,
}

/// A quadrant's columns at one number of steps from the eye's. They are numbered by their steps along x.
#[derive(Default)]
struct Diagonal {
    /// Where the frustum cuts the column that has taken no steps along x.
    cuts: [Cut; 4],
    /// The columns that the flood can enter.
    alive: Range<i32>,
    x: Way,
    z: Way,
}

impl Diagonal {
    /// Leaves out the columns that lie beyond the square or the range.
    ///
    /// They keep their old [`Words`]. Only columns that are farther still could read those, and
    /// they are left out too.
    fn keep_in_range(&mut self, steps: i32, range_squared: i32) {
        let Self { x, z, alive, .. } = self;
        let is_far = |steps_x: i32| x.squared(steps_x) + z.squared(steps - steps_x) > range_squared;
        *alive = alive.start.max(steps - z.room)..alive.end.min(x.room + 1);
        while alive.start < alive.end && is_far(alive.start) {
            alive.start += 1;
        }
        while alive.start < alive.end && is_far(alive.end - 1) {
            alive.end -= 1;
        }
    }
}

pub(super) struct Flood<'a> {
    columns: &'a Columns<'a>,
    eye: &'a Eye,
    /// The eye's column, from the middle of the square.
    offset: Offset,
    /// All columns up to this many steps away lie in the square and in range.
    steps_in_range: i32,
    /// The cells from which the flood goes on upwards, and downwards. Both hold the eye's height.
    pub(super) rising: u32,
    falling: u32,
    /// The top cell if the eye is above it, or the lowest if it is below. Every column is entered there.
    inlet: u32,
    /// Where the frustum cuts the eye's column.
    cuts: [Cut; 4],
}

impl<'a> Flood<'a> {
    /// There is none if the eye is beside the square, or out of range above or below it.
    pub(super) fn new(columns: &'a Columns<'a>, eye: &'a Eye) -> Option<Self> {
        let offset = columns.ring.offset_of(eye.cell);
        let eye_y = eye.cell[1].saturating_sub(columns.ring.middle[1]);
        let range = i32::from(eye.range);
        if !columns.ring.holds(offset) || eye_y < -range - 1 || eye_y > HEIGHT as i32 + range {
            return None;
        }
        let (rising, falling, inlet) = match eye_y {
            ..0 => (u32::MAX, 0, 1),
            0..32 => (u32::MAX << eye_y, u32::MAX >> (31 - eye_y), 0),
            32.. => (0, u32::MAX, 1 << 31),
        };
        let off_middle = offset.distance() as i32;
        let most_steps = 2 * (range + 1).min(MAX_RADIUS as i32) + eye_y.abs() + HEIGHT as i32;
        Some(Self {
            columns,
            eye,
            offset,
            steps_in_range: range.min(columns.ring.radius - off_middle),
            rising,
            falling,
            inlet,
            cuts: Cut::all(eye, Axis::Y, eye_y, most_steps),
        })
    }

    /// Floods the eye's own column. Returns the cells that it reaches there, and what it enters.
    pub(super) fn start(&self) -> (u32, Entered<'a>) {
        let column = self.columns.column(self.columns.ring.slot(self.offset));
        let in_view = in_view(&self.cuts, 0);
        // An eye inside an opaque cell still looks out of it.
        let (reached, from_y) = self.spread(self.rising & self.falling, in_view & !column.opaque());
        let entered = Entered {
            column,
            offset: Offset { x: 0, z: 0 },
            along_x: 0,
            along_y: from_y & in_view & column.cubes(),
            along_z: 0,
            models: reached & column.models(),
        };
        (reached, entered)
    }

    /// Goes on from the cells that it has `reached` in the eye's column. Hands `report` each further
    /// column in which it enters anything, the nearest first.
    pub(super) fn run<B>(
        &self,
        reached: u32,
        report: &mut impl FnMut(Entered<'a>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let way = |axis, sign, from_middle: i32| {
            let room = self.columns.ring.radius - sign * from_middle;
            Way::new(self.eye, axis, sign, room.min(MAX_RADIUS as i32))
        };
        // They are filled in where they lie, since copies would take as much stack again.
        let mut diagonals: [Diagonal; 4] = Default::default();
        let mut words = [const { Words::new() }; 4];
        for ((diagonal, words), [sign_x, sign_z]) in
            diagonals.iter_mut().zip(&mut words).zip(QUADRANTS)
        {
            for (cut, at_eye) in diagonal.cuts.iter_mut().zip(&self.cuts) {
                *cut = at_eye.outwards([sign_x, sign_z]).diagonal();
            }
            diagonal.alive = 0..2;
            diagonal.x = way(Axis::X, sign_x, self.offset.x);
            diagonal.z = way(Axis::Z, sign_z, self.offset.z);
            let _ = words.push(0).and(words.push(reached)).ok().must();
        }

        let mut steps = 0;
        let mut is_alive = true;
        while core::mem::take(&mut is_alive) {
            steps += 1;
            for (diagonal, words) in diagonals.iter_mut().zip(&mut words) {
                if diagonal.alive.is_empty() {
                    continue;
                }
                // There is no room only for a column that is out of range.
                let _ = words.push(0);
                if steps > self.steps_in_range {
                    diagonal.keep_in_range(steps, self.eye.range_squared());
                }
                if !diagonal.alive.is_empty() {
                    is_alive = true;
                    self.advance(diagonal, words, steps, report)?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Floods the columns of a quadrant that lie so many steps from the eye's.
    // In line, its loop shares the few registers of Thumb code with its caller's.
    #[inline(never)]
    fn advance<B>(
        &self,
        diagonal: &mut Diagonal,
        reached: &mut Words,
        steps: i32,
        report: &mut impl FnMut(Entered<'a>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let Diagonal { cuts, alive, x, z } = diagonal;
        let ring = &self.columns.ring;
        let first_slot = ring.slot(Offset {
            x: self.offset.x + alive.start * x.sign,
            z: self.offset.z + (steps - alive.start) * z.sign,
        });
        let slots_apart = x.sign - z.sign * ring.side;
        let sign_x = x.sign;
        let sign_z = z.sign;
        cuts.iter_mut().for_each(|cut| cut.advance([0, 0, 1]));

        let words = part_mut(reached, alive.start as usize, (alive.end - alive.start) as usize + 1);
        let [before_first, words @ ..] = words else { return ControlFlow::Continue(()) };
        let mut from_z = *before_first;
        let mut next_slot = first_slot as i32;
        for (word, steps_x) in words.iter_mut().zip(alive.start..) {
            // What lay behind the last column along z lies beside this one along x.
            let from_x = core::mem::replace(&mut from_z, core::mem::take(word));
            let column = self.columns.column_round(next_slot);
            next_slot = column.slot as i32 + slots_apart;
            let in_view = in_view(cuts, steps_x);
            if in_view == 0 {
                continue;
            }

            let open = in_view & !column.opaque();
            let (reached, from_y) = self.spread((from_x | from_z) & open, open);
            *word = reached;
            let cubes = in_view & column.cubes();
            let models = reached & column.models();
            if (from_x | from_y | from_z) & cubes | models == 0 {
                continue;
            }

            let offset = Offset { x: steps_x * sign_x, z: (steps - steps_x) * sign_z };
            // Zero counts as positive, so the quadrants on the positive sides report the axes.
            if (offset.x ^ sign_x) | (offset.z ^ sign_z) >= 0 {
                report(Entered {
                    column,
                    offset,
                    along_x: from_x & cubes,
                    along_y: from_y & cubes,
                    along_z: from_z & cubes,
                    models,
                })?;
            }
        }

        let is_alive = |&reached: &u32| reached | self.inlet != 0;
        let ends = words.iter().position(is_alive).zip(words.iter().rposition(is_alive));
        // A column leads to the one of its own number, and to the next.
        *alive = match ends {
            Some((first, last)) => alive.start + first as i32..alive.start + last as i32 + 2,
            None => 0..0,
        };
        ControlFlow::Continue(())
    }

    /// Spreads up and down a column through its open cells. Returns the cells that are reached, and
    /// those that are entered from the cell above or below.
    fn spread(&self, mut reached: u32, open: u32) -> (u32, u32) {
        loop {
            let entered = (reached & self.rising) << 1 | (reached & self.falling) >> 1 | self.inlet;
            let more = reached | entered & open;
            if more == reached {
                return (reached, entered);
            }
            reached = more;
        }
    }
}

/// The cells in the frustum, and a few more, of a diagonal's column with these steps along x.
fn in_view(cuts: &[Cut; 4], steps_x: i32) -> u32 {
    cuts.iter().fold(u32::MAX, |cells, cut| cells & cut.kept(steps_x))
}
