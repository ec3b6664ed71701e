//! Walking a ray through the grid.
//!
//! Crossings are ordered by comparing cross products of integers, so the walk is exact and no error
//! builds up.

use core::num::NonZeroU64;
use core::ops::Range;

use super::{FRACTION_BITS, MAX_DISTANCE, ONE, Shape, cell_of, from_f32, point_from_f32};
use crate::cells::{Cells, LastChunk};
use crate::error::{Argument, Error, Invariant};
use crate::grid::{self, Axis, Face, Pos, Region, per_axis};
use crate::voxel::Voxel;

/// A ray of limited reach.
///
/// A ray that passes exactly through an edge or a corner crosses x first, then y, then z, so it
/// never slips between two cells that touch.
///
/// ```
/// use pocketvox::query::{ONE, Ray, centre};
/// use pocketvox::{Block, Chunk10, Face};
///
/// let mut chunk = Chunk10::new();
/// chunk.set([2, 0, 2], Block::of::<1>())?;
///
/// let down = Ray::new(centre([2, 5, 2]), [0, -1, 0], 8 * ONE)?;
/// let hit = down.cast(&chunk, |block| !block.is_air()).expect("the block is in reach");
/// assert_eq!((hit.pos, hit.face, hit.before), ([2, 0, 2], Some(Face::PosY), Some([2, 1, 2])));
/// assert_eq!(hit.distance, 4 * ONE + ONE / 2);
/// # Ok::<(), pocketvox::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Ray {
    cell: Pos,
    /// How far along each axis, from the origin, its next cell border lies.
    next: [u32; 3],
    /// How far along each axis the reach goes.
    limit: [u32; 3],
    /// The size of each component of the direction, scaled up for a precise length.
    slope: [u32; 3],
    length: u32,
    forwards: [bool; 3],
}

/// Where a ray stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Hit<V> {
    /// The cell.
    pub pos: Pos,
    /// Its value.
    pub value: V,
    /// The face that the ray entered by; `None` if it started inside the cell.
    pub face: Option<Face>,
    /// The cell that the ray came from, where a new block would go; `None` as for `face`.
    pub before: Option<Pos>,
    /// How far the ray went, in units of [`ONE`].
    pub distance: i64,
}

impl Ray {
    /// A ray from `origin`. The direction may have any length.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a zero direction, an origin beyond `i32` cells, or a reach outside
    /// `0..=`[`MAX_DISTANCE`].
    pub fn new(origin: [i64; 3], direction: [i32; 3], reach: i64) -> Result<Self, Error> {
        let cell = cell_of(origin)?;
        if !(0..=MAX_DISTANCE).contains(&reach) {
            return Err(Argument::Distance.into());
        }
        let [x, y, z] = per_axis(|a| direction[a].unsigned_abs());
        let scale = (x | y | z).leading_zeros().saturating_sub(1);
        let slope = [x << scale, y << scale, z << scale];
        let length = square_root(slope.iter().map(|&n| u64::from(n) * u64::from(n)).sum());
        let divisor = NonZeroU64::new(length.into()).ok_or(Argument::Direction)?;
        let forwards = per_axis(|a| direction[a] > 0);
        let next = per_axis(|a| {
            let inside = origin[a] & (ONE - 1);
            (if forwards[a] { ONE - inside } else { inside }) as u32
        });
        let limit = per_axis(|a| (reach as u64 * u64::from(slope[a]) / divisor) as u32);
        Ok(Self { cell, next, limit, slope, length, forwards })
    }

    /// [`Self::new`] from lengths in cells.
    ///
    /// # Errors
    /// As [`Self::new`], and for any NaN or infinity.
    pub fn from_f32(origin: [f32; 3], direction: [f32; 3], reach: f32) -> Result<Self, Error> {
        let [x, y, z] = per_axis(|a| libm::fabsf(direction[a]));
        let largest = x.max(y).max(z);
        if largest == 0.0 || !direction.iter().all(|component| component.is_finite()) {
            return Err(Argument::Direction.into());
        }
        let direction =
            per_axis(|a| libm::roundf(direction[a] / largest * (1 << 30) as f32) as i32);
        Self::new(
            point_from_f32(origin)?,
            direction,
            from_f32(reach).map_err(|_| Argument::Distance)?,
        )
    }

    /// The first cell within reach whose value `accepts` takes, starting with the origin's own.
    pub fn cast<C: Cells>(
        &self,
        cells: &C,
        accepts: impl Fn(C::Voxel) -> bool,
    ) -> Option<Hit<C::Voxel>> {
        self.hits(cells, accepts).next()
    }

    /// The first block within reach whose [`Shape`] the ray meets. It passes the rest of a block's
    /// cell, such as the air over a slab, and the values that have no shape.
    ///
    /// The hit has the face of the shape and the distance to it. `before` is the cell beyond that face.
    ///
    /// ```
    /// use pocketvox::query::{ONE, Ray, Shape, centre};
    /// use pocketvox::{Block, Chunk10};
    ///
    /// let mut chunk = Chunk10::new();
    /// chunk.set([2, 0, 2], Block::of::<1>())?;
    /// let slabs = |block: Block| (!block.is_air()).then_some(Shape::SLAB);
    ///
    /// let down = Ray::new(centre([2, 5, 2]), [0, -1, 0], 8 * ONE)?;
    /// assert_eq!(down.cast_at_shapes(&chunk, slabs).map(|hit| hit.distance), Some(5 * ONE));
    /// let over = Ray::from_f32([0.0, 0.75, 2.5], [1.0, 0.0, 0.0], 8.0)?;
    /// assert_eq!(over.cast_at_shapes(&chunk, slabs), None);
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    pub fn cast_at_shapes<C: Cells>(
        &self,
        cells: &C,
        shape: impl Fn(C::Voxel) -> Option<Shape>,
    ) -> Option<Hit<C::Voxel>> {
        let mut hits = self.hits(cells, |value| shape(value).is_some());
        hits.find_map(|hit| match shape(hit.value)? {
            Shape::CUBE => Some(hit),
            shape => self.meet(hit.pos, hit.value, shape),
        })
    }

    /// Where the ray meets a shape in a cell that it passes. It is inside the shape once it has
    /// entered on every axis and left on none.
    fn meet<V>(&self, pos: Pos, value: V, shape: Shape) -> Option<Hit<V>> {
        let sides = per_axis(|axis| self.sides(axis, pos, shape));
        // A length along an axis, over that axis's slope, is a time. Cross products compare two.
        let is_sooner = |length: i64, axis: Axis, other_length: i64, other: Axis| {
            length * i64::from(self.slope[other]) < other_length * i64::from(self.slope[axis])
        };
        let mut entry = None;
        for axis in Axis::ALL {
            let Range { start: near, end: far } = sides[axis];
            // A shape has its lower side and not its upper, as a cell does.
            let margin = i64::from(self.forwards[axis]);
            let is_ahead = near >= margin;
            if far < margin || (is_ahead && self.slope[axis] == 0) {
                return None;
            }
            let is_latest = |last: Axis| !is_sooner(near, axis, sides[last].start, last);
            if is_ahead && entry.is_none_or(is_latest) {
                entry = Some(axis);
            }
        }
        let Some(axis) = entry else { return Some(self.hit(pos, value, None)) };
        let near = sides[axis].start;
        // Of two crossings at one time, the earlier axis comes first.
        let has_left = |other: Axis| match other < axis {
            true => self.slope[other] != 0 && !is_sooner(near, axis, sides[other].end, other),
            false => is_sooner(sides[other].end, other, near, axis),
        };
        if near > self.limit[axis].into() || axis.others().into_iter().any(has_left) {
            return None;
        }
        Some(self.hit(pos, value, Some((axis, near as u32))))
    }

    /// How far along an axis, from the origin, the near and the far side of a block's shape lie.
    fn sides(&self, axis: Axis, pos: Pos, shape: Shape) -> Range<i64> {
        let steps = i64::from(pos[axis].abs_diff(self.cell[axis]));
        let end_of_cell = i64::from(self.next[axis]) + steps * ONE;
        let in_cell = shape.at([0; 3]);
        if self.forwards[axis] {
            end_of_cell - ONE + in_cell.min[axis]..end_of_cell - ONE + in_cell.max[axis]
        } else {
            end_of_cell - in_cell.max[axis]..end_of_cell - in_cell.min[axis]
        }
    }

    /// Every cell within reach whose value `accepts` takes, nearest first: a ray that goes on past
    /// glass.
    ///
    /// ```
    /// use pocketvox::query::{ONE, Ray, centre};
    /// use pocketvox::{Block, Chunk10};
    ///
    /// const GLASS: Block = Block::of::<2>();
    /// let mut chunk = Chunk10::new();
    /// chunk.set([3, 0, 0], GLASS)?;
    /// chunk.set([6, 0, 0], Block::of::<1>())?;
    /// chunk.set([8, 0, 0], GLASS)?;
    ///
    /// let shot = Ray::new(centre([0; 3]), [1, 0, 0], 20 * ONE)?;
    /// let hits = shot.hits(&chunk, |block| !block.is_air());
    /// assert_eq!(hits.take_while(|hit| hit.value == GLASS).count(), 1);
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    pub fn hits<C: Cells, F: Fn(C::Voxel) -> bool>(
        &self,
        cells: &C,
        accepts: F,
    ) -> impl Iterator<Item = Hit<C::Voxel>> {
        let skips_air = !accepts(C::Voxel::AIR);
        let mut walk = *self;
        let mut last_chunk = LastChunk::NONE;
        // The box that the walk leaves next: its own cell, or all the air that is known around it.
        let mut passed = None;
        let next = move || {
            loop {
                let crossed = match &passed {
                    Some(region) => Some(walk.leave(region)?),
                    None => None,
                };
                let pos = walk.cell;
                let passed = passed.insert(Region::at(pos));
                let passable = match cells.get_nearby(pos, &mut last_chunk) {
                    Some(value) if accepts(value) => {
                        let entry = crossed.map(|axis| (axis, walk.next[axis] - ONE as u32));
                        return Some(walk.hit(pos, value, entry));
                    }
                    Some(value) if value == C::Voxel::AIR && skips_air => {
                        cells.air_nearby(pos, &mut last_chunk)
                    }
                    Some(_) => None,
                    // Nothing stops the ray until it has reached the extent.
                    None => cells.extent().side_of(pos),
                };
                if let Some(region) = passable.filter(|region| region.contains(pos)) {
                    *passed = region;
                }
            }
        };
        core::iter::from_fn(next).fuse()
    }

    /// Moves to the first cell beyond `region`, and returns the axis that was crossed last.
    fn leave(&mut self, region: &Region) -> Option<Axis> {
        // No ray goes beyond the longest reach, which keeps the products below within 64 bits.
        let inside = per_axis(|a| {
            let end = if self.forwards[a] { region.max[a] } else { region.min[a] };
            end.abs_diff(self.cell[a]).min((MAX_DISTANCE / ONE) as u32 + 1)
        });
        let exit = per_axis(|a| u64::from(self.next[a]) + (u64::from(inside[a]) << FRACTION_BITS));
        let slope = per_axis(|a| u64::from(self.slope[a]));
        let mut first = Axis::X;
        for axis in [Axis::Y, Axis::Z] {
            if slope[first] == 0 || exit[axis] * slope[first] < exit[first] * slope[axis] {
                first = axis;
            }
        }
        if exit[first] > self.limit[first].into() {
            return None;
        }
        for axis in first.others() {
            // An earlier axis also takes a crossing that falls on the exit itself.
            let product = (exit[first] * slope[axis]).checked_sub((axis > first).into());
            if inside[axis] != 0
                && slope[axis] != 0
                && let Some(past) = product
                    .and_then(|n| n.checked_div(slope[first])?.checked_sub(self.next[axis].into()))
            {
                self.step(axis, (past >> FRACTION_BITS) as u32 + 1)?;
            }
        }
        self.step(first, inside[first] + 1)?;
        Some(first)
    }

    fn step(&mut self, axis: Axis, cells: u32) -> Option<()> {
        let from = self.cell[axis];
        self.cell[axis] = if self.forwards[axis] {
            from.checked_add_unsigned(cells)
        } else {
            from.checked_sub_unsigned(cells)
        }?;
        self.next[axis] += cells << FRACTION_BITS;
        Some(())
    }

    /// `entry` is the axis on which the ray entered, and how far along that axis it had got.
    fn hit<V>(&self, pos: Pos, value: V, entry: Option<(Axis, u32)>) -> Hit<V> {
        let face = entry.map(|(axis, _)| Face::new(axis, !self.forwards[axis]));
        // Only an axis with a slope is ever crossed.
        let distance = entry.and_then(|(axis, along)| {
            let scaled = u64::from(along) * u64::from(self.length);
            scaled.checked_div(self.slope[axis].into()).must().ok()
        });
        let before = face.map(|face| grid::add(pos, face.normal()));
        Hit { pos, value, face, before, distance: distance.unwrap_or(0) as i64 }
    }
}

/// Rounds down. `u64::isqrt` would bring a table and divisions into flash.
fn square_root(square: u64) -> u32 {
    (0..32).rfold(0u32, |root, bit| {
        let trial = u64::from(root | 1 << bit);
        if trial * trial <= square { trial as u32 } else { root }
    })
}
