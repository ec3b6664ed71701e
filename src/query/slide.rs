//! A body that moves along a line, slides on what it meets and steps up.
//!
//! The move is cut into legs of at most a cell, so the work grows with its length and not with the
//! box around it. A leg is followed until it ends or all its axes are stopped.

use super::impact::{Impact, Time};
use super::{Aabb, FRACTION_BITS, MAX_DISTANCE, ONE, SKIN, Shape};
use crate::cells::{Cells, LastChunk};
use crate::error::{Argument, Error};
use crate::grid::{self, Axis, Face, Pos, Region, per_axis};

/// A leg meets at most two boxes along each level axis.
const CLIMBS_IN_A_LEG: u8 = 4;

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
        let longest = motion.iter().fold(0, |longest, part| part.unsigned_abs().max(longest));
        if longest > MAX_DISTANCE as u64 || !(0..=MAX_DISTANCE).contains(&step) {
            return Err(Argument::Distance.into());
        }
        for axis in Axis::ALL {
            self.moved(axis, motion[axis])?;
        }
        let mut course = Course { cells, last_chunk: LastChunk::NONE, shape, step };
        let mut slide = Slide { body: *self, moved: [0; 3], contacts: [None; 3], climbed: 0 };
        let climbs = if step > 0 && motion[Axis::Y] <= 0 { CLIMBS_IN_A_LEG } else { 0 };
        let legs = longest.div_ceil(ONE as u64) as i64;
        for number in 0..legs {
            let (from, to) = (Time::new(number, legs), Time::new(number + 1, legs));
            let leg = per_axis(|a| match slide.contacts[a] {
                Some(_) => 0,
                None => (to.of(motion[a]) - from.of(motion[a])) as i32,
            });
            course.follow(&mut slide, leg, climbs);
        }
        slide.moved = per_axis(|a| slide.body.min[a] - self.min[a]);
        Ok(slide)
    }
}

/// The blocks that a body moves among, and the highest that it steps up.
struct Course<'a, C, F> {
    cells: &'a C,
    last_chunk: LastChunk,
    shape: F,
    step: i64,
}

/// A block in a body's way.
struct Obstacle<V> {
    impact: Impact,
    pos: Pos,
    value: V,
    /// The height of its shape's top.
    top: i64,
}

impl<C: Cells, F: Fn(C::Voxel) -> Option<Shape>> Course<'_, C, F> {
    /// Moves the body along a leg. Each obstacle is climbed, or else it stops one axis.
    fn follow(&mut self, slide: &mut Slide<C::Voxel>, mut leg: [i32; 3], mut climbs: u8) {
        while leg != [0; 3] {
            let Some(obstacle) = self.first_obstacle(&slide.body, leg) else {
                slide.body = slide.body.shifted(leg);
                return;
            };
            let Obstacle { impact: Impact { time, axis, .. }, pos, value, top } = obstacle;
            let gone = per_axis(|a| time.of(leg[a].into()) as i32);
            slide.body = slide.body.shifted(gone);
            leg = grid::sub(leg, gone);

            let ahead = per_axis(|a| if a == axis { leg[a].signum() } else { 0 });
            if axis != Axis::Y
                && climbs > 0
                && let Some(rise) = self.climb(&slide.body, ahead, top)
            {
                climbs -= 1;
                slide.body = slide.body.shifted([0, rise, 0]);
                slide.climbed += i64::from(rise);
            } else {
                let face = Face::new(axis, leg[axis] < 0);
                slide.contacts[axis] = Some(Contact { pos, value, face });
                leg[axis] = 0;
            }
        }
    }

    /// How far a body must rise until it can go a hair `ahead`, where a wall reaches up to `top`.
    /// `None` if that is more than a step, it stands on nothing, or it has no room.
    fn climb(&mut self, body: &Aabb, ahead: [i32; 3], mut top: i64) -> Option<i32> {
        let most = (self.step + SKIN).min(i32::MAX.into());
        let mut risen = 0;
        let mut raised = *body;
        loop {
            let rise = top - body.min[Axis::Y];
            if rise <= risen || rise > most {
                return None;
            } else if risen == 0 {
                self.first_obstacle(body, [0, -SKIN as i32, 0])?;
            }
            if self.first_obstacle(&raised, [0, (rise - risen) as i32, 0]).is_some() {
                return None;
            }
            raised = body.moved(Axis::Y, rise).ok()?;
            risen = rise;
            // Another block may stand on the wall.
            let Some(wall) = self.first_obstacle(&raised, ahead) else { return Some(rise as i32) };
            top = wall.top;
        }
    }

    /// What a body meets first on a short, straight way.
    fn first_obstacle(&mut self, body: &Aabb, way: [i32; 3]) -> Option<Obstacle<C::Voxel>> {
        let cell = |length: i64, more: i32| {
            let cell = (length + i64::from(more)) >> FRACTION_BITS;
            cell.clamp(i32::MIN.into(), i32::MAX.into()) as i32
        };
        let low = per_axis(|a| cell(body.min[a], way[a].min(0)));
        let high = per_axis(|a| cell(body.max[a] - 1, way[a].max(0)));
        let mut first: Option<Obstacle<_>> = None;
        for pos in Region::new(low, high).intersection(self.cells.extent()) {
            if let Some(value) = value_at(self.cells, &pos, &mut self.last_chunk)
                && let Some(block) = (self.shape)(value).map(|shape| shape.at(pos))
                && let Some(impact) = Impact::of(body, &body.core(), way, &block)
                && first.as_ref().is_none_or(|first| impact.precedes(&first.impact))
            {
                first = Some(Obstacle { impact, pos, value, top: block.max[Axis::Y] });
            }
        }
        first
    }
}

// As a function of its own, a game can keep it in its small, fast RAM without the rest of a slide.
#[inline(never)]
fn value_at<C: Cells>(cells: &C, pos: &Pos, last_chunk: &mut LastChunk) -> Option<C::Voxel> {
    cells.get_nearby(*pos, last_chunk)
}
