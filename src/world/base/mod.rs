//! What a world lies over.

mod air;
mod erased;
mod generator;
mod layered;

pub use self::air::Air;
pub(crate) use self::erased::AnyBase;
pub(super) use self::erased::Erased;
pub use self::generator::{BoxGenerator, Canvas, Generator};
pub use self::layered::Layered;
use crate::cells::{self, Cells};
use crate::grid::{Pos, Region};
use crate::metadata::Record;

/// The read-only cells under a [`World`](super::World): [`Air`], a [`Generator`] or
/// [`BoxGenerator`], a [`Level`](crate::level::Level), one of them [`Layered`] on another, or a type of
/// your own.
///
/// A base must be pure: the same question gets the same answer, today and in the next release of
/// the game, because saves hold only what differs from it. Override [`Cells::read_box`] if many
/// cells at once are cheaper, and [`Cells::air_around`] to let the sky be skipped.
///
/// Unlike a [`Generator`] over a closure, a type of your own can be named in a struct's field:
///
/// ```
/// use pocketvox::world::Base;
/// use pocketvox::{Block, Cells, Pos, Region, World};
///
/// struct Hills {
///     seed: u32,
/// }
///
/// impl Cells for Hills {
///     type Voxel = Block;
///
///     fn bounds(&self) -> Region {
///         Region::ALL
///     }
///
///     fn get(&self, [x, y, z]: Pos) -> Option<Block> {
///         let height = (x ^ z ^ self.seed as i32) & 3;
///         Some(if y < height { Block::of::<1>() } else { Block::AIR })
///     }
/// }
///
/// impl Base<16> for Hills {
///     fn identity(&self) -> u32 {
///         self.seed
///     }
/// }
///
/// let mut buffer = [0; 4096];
/// let world: World<Hills, &mut [u8], 16> =
///     World::with_window(Hills { seed: 7 }, &mut buffer[..], Region::new([-2; 3], [1; 3]))?;
/// assert_eq!(world.get([0, -1, 0]), Some(Block::of::<1>()));
/// # Ok::<(), pocketvox::Error>(())
/// ```
pub trait Base<const EDGE: usize>: Cells {
    /// A number that changes whenever the contents do, such as a hash of a seed. A save loads only
    /// over the identity that it was made over.
    fn identity(&self) -> u32;

    /// A chunk's next record, at its world position. `cursor` starts at 0 for each chunk and is the
    /// implementation's to advance. Records outside the chunk or over 65,535 bytes are ignored.
    fn next_record(&self, chunk: Pos, cursor: &mut usize) -> Option<Record<'_>> {
        let _ = (chunk, cursor);
        None
    }

    /// Fills `row` with the cells along x from `start`, all in one chunk. A world copies and
    /// compares by rows, so override this if you can beat [`Cells::read_box`] on one.
    fn read_row(&self, start: Pos, row: &mut [Self::Voxel]) {
        cells::read_row(self, start, row);
    }

    /// Whether it is [`Air`], which the compiler can then leave out of every read.
    #[doc(hidden)]
    fn is_nothing(&self) -> bool {
        false
    }

    /// A box in a chunk's `cells` outside which no cell passes `test`. Air does not pass.
    #[doc(hidden)]
    fn passing_box(&self, cells: &Region, test: &dyn Fn(Self::Voxel) -> bool) -> Region {
        let _ = test;
        let is_air = self.air_around(cells.min).is_some_and(|air| air.encloses(*cells));
        if is_air { Region::EMPTY } else { cells.intersection(self.bounds()) }
    }
}

impl<const EDGE: usize, B: Base<EDGE> + ?Sized> Base<EDGE> for &B {
    fn identity(&self) -> u32 {
        B::identity(self)
    }

    fn next_record(&self, chunk: Pos, cursor: &mut usize) -> Option<Record<'_>> {
        B::next_record(self, chunk, cursor)
    }

    fn read_row(&self, start: Pos, row: &mut [B::Voxel]) {
        B::read_row(self, start, row);
    }

    fn passing_box(&self, cells: &Region, test: &dyn Fn(B::Voxel) -> bool) -> Region {
        B::passing_box(self, cells, test)
    }

    fn is_nothing(&self) -> bool {
        B::is_nothing(self)
    }
}
