//! What a world lies over.

use core::fmt;
use core::marker::PhantomData;

use crate::cells::{self, Cells, Target};
use crate::error::Error;
use crate::grid::{Pos, Region};
use crate::metadata::Record;
use crate::voxel::Voxel;

/// The read-only cells under a [`World`](super::World): [`Air`], a [`Generator`], a
/// [`Level`](crate::level::Level), or a type of your own.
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

    /// Writes `part`, which lies in one chunk and in the target, where the target is still air.
    #[doc(hidden)]
    fn write_part(&self, part: &Region, target: &mut Target<'_, Self::Voxel>) {
        target.write_rows(*part, part.min, |start, row| {
            self.read_row(crate::grid::add(start, part.min), row)
        });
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

    fn write_part(&self, part: &Region, target: &mut Target<'_, B::Voxel>) {
        B::write_part(self, part, target);
    }

    fn passing_box(&self, cells: &Region, test: &dyn Fn(B::Voxel) -> bool) -> Region {
        B::passing_box(self, cells, test)
    }
}

/// The base with nothing in it. Its identity is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Air<V>(PhantomData<V>);

impl<V: Voxel> Air<V> {
    /// Endless air.
    pub const fn new() -> Self {
        Self(PhantomData)
    }
}

impl<V: Voxel> Default for Air<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V: Voxel> Cells for Air<V> {
    type Voxel = V;

    fn bounds(&self) -> Region {
        Region::ALL
    }

    #[inline]
    fn get(&self, _: Pos) -> Option<V> {
        Some(V::AIR)
    }

    fn read_box(&self, region: Region, out: &mut [V]) -> Result<(), Error> {
        Target::new(region, out).map(drop)
    }

    fn air_around(&self, _: Pos) -> Option<Region> {
        Some(Region::ALL)
    }
}

impl<V: Voxel, const EDGE: usize> Base<EDGE> for Air<V> {
    fn identity(&self) -> u32 {
        0
    }

    fn read_row(&self, _: Pos, row: &mut [V]) {
        row.fill(V::AIR);
    }
}

/// Endless terrain from a pure function of the position.
///
/// ```
/// use pocketvox::world::Generator;
/// use pocketvox::{Block, Region, World};
///
/// let seed = 7;
/// let hills = Generator::new(seed, |[x, y, z]| if y < (x ^ z) & 3 { Block::of::<1>() } else { Block::AIR });
///
/// let mut buffer = [0; 4096];
/// let window = Region::new([-2; 3], [1; 3]);
/// let mut world = World::<_, _, 16>::with_window(hills, &mut buffer, window)?;
/// world.set([-5, -1, 9], Block::AIR)?;
/// # Ok::<(), pocketvox::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Generator<F> {
    identity: u32,
    cell: F,
}

impl<V: Voxel, F: Fn(Pos) -> V> Generator<F> {
    /// A base with this [identity](Base::identity).
    pub const fn new(identity: u32, cell: F) -> Self {
        Self { identity, cell }
    }
}

impl<V: Voxel, F: Fn(Pos) -> V> Cells for Generator<F> {
    type Voxel = V;

    fn bounds(&self) -> Region {
        Region::ALL
    }

    #[inline]
    fn get(&self, pos: Pos) -> Option<V> {
        Some((self.cell)(pos))
    }
}

impl<V: Voxel, F: Fn(Pos) -> V, const EDGE: usize> Base<EDGE> for Generator<F> {
    fn identity(&self) -> u32 {
        self.identity
    }

    fn read_row(&self, [x, y, z]: Pos, row: &mut [V]) {
        row.iter_mut()
            .zip(0..)
            .for_each(|(cell, step)| *cell = (self.cell)([x.wrapping_add(step), y, z]));
    }
}

impl<F> fmt::Debug for Generator<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Generator").field("identity", &self.identity).finish_non_exhaustive()
    }
}

/// A base with its type and edge erased, so that the world's logic is in flash once.
pub(crate) trait Ground<V> {
    fn identity(&self) -> u32;
    fn is_air(&self, cells: &Region) -> bool;
    fn get(&self, pos: Pos) -> V;
    fn read_row(&self, start: &Pos, row: &mut [V]);
    fn read_all(&self, target: &mut Target<'_, V>);
    fn next_record(&self, chunk: &Pos, cursor: &mut usize) -> Option<Record<'_>>;
}

pub(super) struct Erased<A, const EDGE: usize>(pub(super) A);

impl<A: Base<EDGE>, const EDGE: usize> Ground<A::Voxel> for Erased<A, EDGE> {
    fn identity(&self) -> u32 {
        self.0.identity()
    }

    fn is_air(&self, &cells: &Region) -> bool {
        self.0.bounds().intersection(cells).is_empty()
            || self.0.air_around(cells.min).is_some_and(|air| air.encloses(cells))
    }

    fn get(&self, pos: Pos) -> A::Voxel {
        self.0.get(pos).unwrap_or(A::Voxel::AIR)
    }

    fn read_row(&self, start: &Pos, row: &mut [A::Voxel]) {
        self.0.read_row(*start, row);
    }

    fn read_all(&self, target: &mut Target<'_, A::Voxel>) {
        target.read_all(&self.0);
    }

    fn next_record(&self, chunk: &Pos, cursor: &mut usize) -> Option<Record<'_>> {
        self.0.next_record(*chunk, cursor)
    }
}
