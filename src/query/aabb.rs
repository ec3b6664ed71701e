//! A box that must not pass through cells.

use super::{FRACTION_BITS, MAX_DISTANCE, ONE, SKIN, cell_of, point_from_f32};
use crate::cells::{Cells, LastChunk};
use crate::error::{Argument, Error};
use crate::grid::{Axis, Region, per_axis};
use crate::voxel::Voxel;

/// An axis-aligned box in fixed point, such as a player's body.
///
/// It includes `min` and excludes `max`, so a box that rests on a cell does not touch it.
///
/// ```
/// use pocketvox::query::{Aabb, ONE};
/// use pocketvox::{Axis, Block, Chunk10, Region};
///
/// let mut chunk = Chunk10::new();
/// chunk.fill_box(Region::sized([0; 3], [10, 1, 10]), Block::of::<1>())?;
/// let solid = |block: Block| !block.is_air();
///
/// let player = Aabb::from_f32([4.2, 3.0, 4.2], [4.8, 4.8, 4.8])?;
/// let fall = player.sweep(&chunk, Axis::Y, -5 * ONE, solid)?;
/// assert_eq!(fall, -2 * ONE);
/// assert!(!player.moved(Axis::Y, fall)?.touches(&chunk, solid));
/// # Ok::<(), pocketvox::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Aabb {
    pub(super) min: [i64; 3],
    pub(super) max: [i64; 3],
}

impl Aabb {
    /// The box between two corners.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless `min` is below `max` on every axis and both lie within `i32` cells.
    pub fn new(min: [i64; 3], max: [i64; 3]) -> Result<Self, Error> {
        if per_axis(|a| min[a] < max[a]) != [true; 3] {
            return Err(Argument::Coordinate.into());
        }
        cell_of(min)?;
        cell_of(per_axis(|a| max[a] - 1))?;
        Ok(Self { min, max })
    }

    /// [`Self::new`] from lengths in cells.
    ///
    /// # Errors
    /// As [`Self::new`], and for any NaN or infinity.
    pub fn from_f32(min: [f32; 3], max: [f32; 3]) -> Result<Self, Error> {
        Self::new(point_from_f32(min)?, point_from_f32(max)?)
    }

    /// The lowest corner.
    pub const fn min(&self) -> [i64; 3] {
        self.min
    }

    /// The highest corner.
    pub const fn max(&self) -> [i64; 3] {
        self.max
    }

    /// The cells that the box reaches into.
    pub fn cells(&self) -> Region {
        let cell = |length: i64| (length >> FRACTION_BITS) as i32;
        Region::new(per_axis(|a| cell(self.min[a])), per_axis(|a| cell(self.max[a] - 1)))
    }

    /// The box moved along an axis.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it would leave `i32` cells.
    pub fn moved(&self, axis: Axis, distance: i64) -> Result<Self, Error> {
        let Self { mut min, mut max } = *self;
        min[axis] = min[axis].saturating_add(distance);
        max[axis] = max[axis].saturating_add(distance);
        Self::new(min, max)
    }

    /// Whether the box reaches into a cell whose value `blocks` takes, however little.
    pub fn touches<C: Cells>(&self, cells: &C, blocks: impl Fn(C::Voxel) -> bool) -> bool {
        any_in(cells, &self.cells(), &mut { LastChunk::NONE }, &blocks)
    }

    /// How much of `distance` the box can move along `axis` before it meets a cell that `blocks`
    /// takes.
    ///
    /// Rounding may leave a box a hair inside a floor. So a cell stops it if it has sunk in by at
    /// most [`SKIN`], and a cell that it grazes by at most half of that does not. Cells that it is
    /// deeper in do not stop it either, so a buried player can get out.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a distance beyond [`MAX_DISTANCE`] or a move out of `i32` cells.
    pub fn sweep<C: Cells>(
        &self,
        cells: &C,
        axis: Axis,
        distance: i64,
        blocks: impl Fn(C::Voxel) -> bool,
    ) -> Result<i64, Error> {
        if distance.unsigned_abs() > MAX_DISTANCE as u64 {
            return Err(Argument::Distance.into());
        }
        self.moved(axis, distance)?;
        // Layers are counted along the move: going backwards, layer n holds the cells at −1 − n.
        let front = if distance > 0 { self.max[axis] } else { -self.min[axis] };
        let last = (front + distance.abs() - 1) >> FRACTION_BITS;
        let mut next = (front - SKIN + ONE - 1) >> FRACTION_BITS;
        let mut layer = self.core().cells();
        let mut last_chunk = LastChunk::NONE;
        while next <= last {
            layer.min[axis] = if distance > 0 { next } else { !next } as i32;
            layer.max[axis] = layer.min[axis];
            // One layer is read sooner than the air around it is found.
            if next < last
                && let Some(air) = cells.air_nearby(layer.min, &mut last_chunk)
                && air.encloses(layer)
                && !blocks(C::Voxel::AIR)
            {
                next = if distance > 0 { air.max[axis] } else { !air.min[axis] }.into();
            } else if any_in(cells, &layer, &mut last_chunk, &blocks) {
                let gap = (next * ONE - front).max(0);
                return Ok(if distance > 0 { gap } else { -gap });
            }
            next += 1;
        }
        Ok(distance)
    }

    /// The box moved by a short way, with no check of its range.
    pub(super) fn shifted(&self, way: [i32; 3]) -> Self {
        Self {
            min: per_axis(|a| self.min[a] + i64::from(way[a])),
            max: per_axis(|a| self.max[a] + i64::from(way[a])),
        }
    }

    /// The box without the margin in which it only grazes a cell. The margin is half of [`SKIN`],
    /// so that what was passed as a graze still stops the box once rounding has added to it.
    pub(super) fn core(&self) -> Self {
        let margin = per_axis(|a| ((self.max[a] - self.min[a] - 1) >> 1).min(SKIN / 2));
        Self {
            min: per_axis(|a| self.min[a] + margin[a]),
            max: per_axis(|a| self.max[a] - margin[a]),
        }
    }
}

fn any_in<C: Cells>(
    cells: &C,
    region: &Region,
    last_chunk: &mut LastChunk,
    accepts: &impl Fn(C::Voxel) -> bool,
) -> bool {
    let mut positions = region.intersection(cells.extent()).positions();
    positions.any(|pos| cells.get_nearby(pos, last_chunk).is_some_and(accepts))
}
