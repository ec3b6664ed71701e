//! A body that moves along a line, slides on what it meets and steps up.

use super::mover::Mover;
use super::{Aabb, Shape};
use crate::cells::{Cells, LastChunk};
use crate::error::Error;
use crate::grid::{Axis, Face, Pos};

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
    /// [`Error::Invalid`] if a part of `motion` or `step` is beyond [`MAX_DISTANCE`](super::MAX_DISTANCE), `step` is
    /// negative, or the move would leave `i32` cells.
    pub fn slide<C: Cells>(
        &self,
        cells: &C,
        motion: [i64; 3],
        step: i64,
        shape: impl Fn(C::Voxel) -> Option<Shape>,
    ) -> Result<Slide<C::Voxel>, Error> {
        let (mover, mut last_chunk) = (&mut Mover::new(self, &motion, step), LastChunk::NONE);
        mover.check()?;
        while mover.next_cell(&|| cells.extent()) {
            if let Some(value) = value_at(cells, &mover.pos, &mut last_chunk)
                && let Some(shape) = shape(value)
            {
                mover.consider(value, shape);
            }
        }
        Ok(mover.finish())
    }
}

#[inline(never)]
fn value_at<C: Cells>(cells: &C, pos: &Pos, last_chunk: &mut LastChunk) -> Option<C::Voxel> {
    cells.get_nearby(*pos, last_chunk)
}
