//! A body that moves along a line, slides on what it meets and steps up.
//!
//! The move is cut into legs of at most a cell, so the work grows with its length and not with the
//! box around it. Within a leg, times of contact are exact fractions.

use super::{Aabb, FRACTION_BITS, MAX_DISTANCE, ONE, SKIN, Shape};
use crate::cells::{Cells, Held};
use crate::error::{Argument, Error};
use crate::grid::{Axis, Face, Pos, Region, per_axis};

/// A leg meets at most two boxes along each level axis.
const STEPS_IN_A_LEG: u8 = 4;

/// A block that stopped a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Contact<V> {
    /// Its cell.
    pub pos: Pos,
    /// Its value.
    pub value: V,
    /// The side that was met: [`Face::PosY`] for a floor.
    pub face: Face,
}

/// What became of a move; see [`Aabb::slide`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Slide<V> {
    /// The body where it ended.
    pub body: Aabb,
    /// How far it went on each axis, steps included.
    pub moved: [i64; 3],
    /// What stopped it on each axis. A game sets that part of its velocity to zero.
    pub contacts: [Option<Contact<V>>; 3],
    /// How much of its rise was by steps, for a camera that follows smoothly.
    pub climbed: i64,
}

impl<V> Slide<V> {
    /// Whether a floor stopped it.
    pub fn on_ground(&self) -> bool {
        matches!(self.contacts[Axis::Y], Some(Contact { face: Face::PosY, .. }))
    }
}

impl Aabb {
    /// Moves the box along `motion`. Where it meets a block it loses the part of the motion that
    /// leads into it, and goes on with the rest. `shape` gives the box of each value that blocks.
    ///
    /// A box that stands on something and is not rising climbs onto what is at most `step` higher,
    /// if there is room. Rounding and buried boxes are treated as in [`Self::sweep`].
    ///
    /// ```
    /// use pocketvox::query::{Aabb, ONE, Shape};
    /// use pocketvox::{Block, Chunk10, Region};
    ///
    /// const SLAB: Block = Block::of::<2>();
    /// let mut chunk = Chunk10::new();
    /// chunk.fill_box(Region::sized([0; 3], [10, 1, 10]), Block::of::<1>())?;
    /// chunk.fill_box(Region::new([3, 1, 0], [9, 1, 9]), SLAB)?;
    /// let shape = |block| match block {
    ///     Block::AIR => None,
    ///     SLAB => Some(Shape::SLAB),
    ///     _ => Some(Shape::CUBE),
    /// };
    ///
    /// let player = Aabb::from_f32([1.25, 1.0, 1.25], [1.75, 2.75, 1.75])?;
    /// let walk = player.slide(&chunk, [3 * ONE, -ONE / 8, ONE], ONE / 2, shape)?;
    /// assert_eq!((walk.moved, walk.on_ground()), ([3 * ONE, ONE / 2, ONE], true));
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`] if a part of `motion` or `step` is beyond [`MAX_DISTANCE`], `step` is
    /// negative, or the move would leave `i32` cells.
    pub fn slide<C: Cells>(
        &self,
        cells: &C,
        motion: [i64; 3],
        step: i64,
        shape: impl Fn(C::Voxel) -> Option<Shape>,
    ) -> Result<Slide<C::Voxel>, Error> {
        let mut held = Held::NOTHING;
        let mut block_at = |pos| {
            let value = cells.get_held(pos, &mut held)?;
            Some((value, shape(value)?))
        };
        let slide = Slide { body: *self, moved: [0; 3], contacts: [const { None }; 3], climbed: 0 };
        let mut mover = Mover { bounds: cells.bounds(), block_at: &mut block_at, slide };
        mover.follow(&motion, step)?;
        Ok(mover.slide)
    }

    fn shift(&mut self, axis: Axis, distance: i64) {
        self.min[axis] += distance;
        self.max[axis] += distance;
    }
}

/// A share of a move: `gone` of its `length` on some axis, which is never 0.
#[derive(Clone, Copy)]
struct Time {
    gone: u32,
    length: u32,
}

impl Time {
    const START: Self = Self { gone: 0, length: 1 };
    const END: Self = Self { gone: 1, length: 1 };

    /// `gone` is cut to the move.
    fn new(gone: i64, length: i64) -> Self {
        Self { gone: gone.min(length).max(0) as u32, length: length as u32 }
    }

    #[inline(never)]
    fn is_before(self, other: Self) -> bool {
        u64::from(self.gone) * u64::from(other.length)
            < u64::from(other.gone) * u64::from(self.length)
    }

    /// That share of a distance, rounded towards zero.
    #[inline(never)]
    fn of(self, distance: i64) -> i64 {
        let size = distance.unsigned_abs() * u64::from(self.gone) / u64::from(self.length).max(1);
        size as i64 * distance.signum()
    }
}

/// When and how a moving body meets a box.
#[derive(Clone, Copy)]
struct Impact {
    time: Time,
    axis: Axis,
    /// 1 face to face, 2 edge to edge, 3 corner to corner.
    axes_met: u8,
}

impl Impact {
    /// The body is inside the box once it has entered on every axis and left on none.
    #[inline(never)]
    fn of(body: &Aabb, core: &Aabb, motion: &[i64; 3], block: &Aabb) -> Option<Self> {
        let (mut last, mut leaves) = (None::<Self>, Time::END);
        // The first of tied axes is stopped, so a body that meets a ledge's edge lands on it.
        for axis in [Axis::Y, Axis::X, Axis::Z] {
            let (above, below) =
                (block.max[axis] - core.min[axis], core.max[axis] - block.min[axis]);
            let (gap, through) = match motion[axis] {
                0 if above > 0 && below > 0 => continue,
                0 => return None,
                1.. => (block.min[axis] - body.max[axis], above),
                _ => (body.min[axis] - block.max[axis], below),
            };
            let length = motion[axis].abs();
            let (time, exit) = (Time::new(gap, length), Time::new(through, length));
            if exit.is_before(leaves) {
                leaves = exit;
            }
            match &mut last {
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
    fn precedes(&self, other: &Self) -> bool {
        self.time.is_before(other.time)
            || (self.axes_met < other.axes_met && !other.time.is_before(self.time))
    }
}

struct Obstacle<V> {
    impact: Impact,
    pos: Pos,
    value: V,
    top: i64,
}

struct Mover<'a, V> {
    bounds: Region,
    block_at: &'a mut dyn FnMut(Pos) -> Option<(V, Shape)>,
    slide: Slide<V>,
}

impl<V> Mover<'_, V> {
    #[inline(never)]
    fn follow(&mut self, motion: &[i64; 3], step: i64) -> Result<(), Error> {
        let longest = motion.iter().fold(0, |longest, part| part.unsigned_abs().max(longest));
        if longest > MAX_DISTANCE as u64 || !(0..=MAX_DISTANCE).contains(&step) {
            return Err(Argument::Distance.into());
        }
        Axis::ALL.into_iter().try_for_each(|a| self.slide.body.moved(a, motion[a]).map(drop))?;
        let step = if motion[Axis::Y] > 0 { 0 } else { step };
        let (legs, mut time) = (longest.div_ceil(ONE as u64) as u32, Time::START);
        for gone in 1..legs + 1 {
            let start = core::mem::replace(&mut time, Time { gone, length: legs });
            let mut leg = per_axis(|a| match self.slide.contacts[a] {
                None => time.of(motion[a]) - start.of(motion[a]),
                Some(_) => 0,
            });
            self.follow_leg(&mut leg, step);
        }
        Ok(())
    }

    /// Each round ends the leg, stops an axis or takes a step.
    fn follow_leg(&mut self, leg: &mut [i64; 3], step: i64) {
        let mut steps_left = if step > 0 { STEPS_IN_A_LEG } else { 0 };
        while *leg != [0; 3] {
            let obstacle = self.first_obstacle(leg);
            let time = obstacle.as_ref().map_or(Time::END, |obstacle| obstacle.impact.time);
            for axis in Axis::ALL {
                let distance = time.of(leg[axis]);
                self.shift(axis, distance);
                leg[axis] -= distance;
            }
            let Some(Obstacle { impact: Impact { axis, .. }, pos, value, top }) = obstacle else {
                return;
            };
            if axis != Axis::Y && steps_left > 0 && self.climb(top, axis, leg[axis], step) {
                steps_left -= 1;
            } else {
                let face = Face::new(axis, leg[axis] < 0);
                (self.slide.contacts[axis], leg[axis]) = (Some(Contact { pos, value, face }), 0);
            }
        }
    }

    fn shift(&mut self, axis: Axis, distance: i64) {
        self.slide.body.shift(axis, distance);
        self.slide.moved[axis] += distance;
    }

    /// Lifts the body over what stands in its way, which reaches up to `top` at least, if it may.
    #[inline(never)]
    fn climb(&mut self, mut top: i64, axis: Axis, towards: i64, step: i64) -> bool {
        let feet = self.slide.body.min[Axis::Y];
        if top - feet > step + SKIN || self.top_ahead(Axis::Y, -SKIN).is_none() {
            return false;
        }
        while top - feet <= step + SKIN
            && let rise @ 1..=MAX_DISTANCE = top - self.slide.body.min[Axis::Y]
            && self.slide.body.max[Axis::Y] + rise <= -i64::from(i32::MIN) * ONE
            && self.top_ahead(Axis::Y, rise).is_none()
        {
            self.shift(Axis::Y, rise);
            let Some(higher) = self.top_ahead(axis, towards.signum()) else {
                self.slide.climbed += top - feet;
                return true;
            };
            top = higher;
        }
        self.shift(Axis::Y, feet - self.slide.body.min[Axis::Y]);
        false
    }

    /// The top of the first box that a move along one axis would meet.
    fn top_ahead(&mut self, axis: Axis, distance: i64) -> Option<i64> {
        let motion = per_axis(|a| if a == axis { distance } else { 0 });
        self.first_obstacle(&motion).map(|obstacle| obstacle.top)
    }

    #[inline(never)]
    fn first_obstacle(&mut self, motion: &[i64; 3]) -> Option<Obstacle<V>> {
        let (body, core) = (&self.slide.body, self.slide.body.core());
        let mut first = None::<Obstacle<V>>;
        for pos in cells_passed(body, motion).intersection(self.bounds) {
            let Some((value, shape)) = (self.block_at)(pos) else { continue };
            let block = shape.at(pos);
            if let Some(impact) = Impact::of(body, &core, motion, &block)
                && first.as_ref().is_none_or(|first| impact.precedes(&first.impact))
            {
                first = Some(Obstacle { impact, pos, value, top: block.max[Axis::Y] });
            }
        }
        first
    }
}

/// The cells in the box around a move.
#[inline(never)]
fn cells_passed(body: &Aabb, motion: &[i64; 3]) -> Region {
    let cell = |length: i64| (length >> FRACTION_BITS).clamp(i32::MIN.into(), i32::MAX.into());
    Region::new(
        per_axis(|a| cell(body.min[a] + motion[a].min(0)) as i32),
        per_axis(|a| cell(body.max[a] + motion[a].max(0) - 1) as i32),
    )
}
