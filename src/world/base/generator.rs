//! Endless terrain from a function: of one cell, or of a box.

use core::fmt;
use core::marker::PhantomData;

use super::Base;
use crate::cells::{Cells, Target};
use crate::error::Error;
use crate::grid::{self, Pos, Region};
use crate::voxel::Voxel;

/// All cells up to a height.
const fn ground(top: i32) -> Region {
    Region::new([i32::MIN; 3], [i32::MAX, top, i32::MAX])
}

/// Endless terrain from a pure function of the position. [`BoxGenerator`] is quicker for terrain
/// that is computed by columns.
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
    /// The highest cell that the function is asked for.
    top: i32,
    cell: F,
}

impl<V: Voxel, F: Fn(Pos) -> V> Generator<F> {
    /// A base with this [identity](Base::identity).
    pub const fn new(identity: u32, cell: F) -> Self {
        Self { identity, top: i32::MAX, cell }
    }

    /// The same terrain with nothing but air from this height up, where the function is never called.
    ///
    /// Light then looks for roofs up to here. Otherwise it reads 256 cells above a world's window,
    /// which takes many times as long.
    #[must_use]
    pub const fn with_sky_at(mut self, height: i32) -> Self {
        self.top = height.saturating_sub(1);
        self
    }

    fn cell_at(&self, pos: Pos) -> V {
        if pos[1] > self.top { V::AIR } else { (self.cell)(pos) }
    }
}

impl<V: Voxel, F: Fn(Pos) -> V> Cells for Generator<F> {
    type Voxel = V;

    fn bounds(&self) -> Region {
        Region::ALL
    }

    #[inline]
    fn get(&self, pos: Pos) -> Option<V> {
        Some(self.cell_at(pos))
    }

    fn read_box(&self, region: Region, out: &mut [V]) -> Result<(), Error> {
        Target::new(region, out)?.write_rows(ground(self.top), region.min, |start, row| {
            let [left, y, z] = grid::add(start, region.min);
            for (steps, cell) in row.iter_mut().enumerate() {
                *cell = (self.cell)([left.wrapping_add(steps as i32), y, z]);
            }
        });
        Ok(())
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        ground(self.top).side_of(pos)
    }

    fn extent(&self) -> Region {
        ground(self.top)
    }
}

impl<V: Voxel, F: Fn(Pos) -> V, const EDGE: usize> Base<EDGE> for Generator<F> {
    fn identity(&self) -> u32 {
        self.identity
    }

    /// It takes less stack than a box, and a world calls it from the deepest point of its own.
    fn read_row(&self, [x, y, z]: Pos, row: &mut [V]) {
        for (cell, step) in row.iter_mut().zip(0..) {
            *cell = self.cell_at([x.wrapping_add(step), y, z]);
        }
    }
}

impl<F> fmt::Debug for Generator<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Generator").field("identity", &self.identity).finish_non_exhaustive()
    }
}

/// Endless terrain from a pure function that fills a box at once, so that what a column's cells share
/// is computed once. A cell must get the same value whatever box it is asked for in.
///
/// ```
/// use pocketvox::world::{BoxGenerator, Canvas};
/// use pocketvox::{Block, Region, World};
///
/// fn hills(canvas: &mut Canvas<'_, '_, Block>) {
///     for [x, z] in canvas.columns() {
///         let height = (x ^ z) & 3;
///         canvas.fill(Region::new([x, i32::MIN, z], [x, height - 1, z]), Block::of::<1>());
///         canvas.set([x, height, z], Block::of::<2>());
///     }
/// }
///
/// let mut buffer = [0; 4096];
/// let window = Region::new([-2; 3], [1; 3]);
/// let world = World::<_, _, 16>::with_window(BoxGenerator::new(7, hills), &mut buffer, window)?;
/// assert_eq!(world.get([1, 3, 2]), Some(Block::of::<2>()));
/// # Ok::<(), pocketvox::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct BoxGenerator<V, F = fn(&mut Canvas<'_, '_, V>)> {
    identity: u32,
    /// The highest cell that the function is asked for.
    top: i32,
    paint: F,
    voxel: PhantomData<V>,
}

/// The box that a [`BoxGenerator`] is asked for. It starts as air, and ignores what falls outside it.
#[derive(Debug)]
pub struct Canvas<'a, 'b, V> {
    region: Region,
    target: &'a mut Target<'b, V>,
}

impl<V: Voxel> Canvas<'_, '_, V> {
    /// The cells that are asked for.
    pub const fn region(&self) -> Region {
        self.region
    }

    /// The x and z of each column that crosses them.
    pub fn columns(&self) -> impl Iterator<Item = [i32; 2]> + use<V> {
        let Region { min, max } = self.region;
        Region::new(min, [max[0], min[1], max[2]]).positions().map(|[x, _, z]| [x, z])
    }

    /// Writes one cell.
    pub fn set(&mut self, pos: Pos, value: V) {
        self.fill(Region::at(pos), value);
    }

    /// Writes every cell of a box.
    pub fn fill(&mut self, region: Region, value: V) {
        self.target.fill(region.intersection(self.region), value);
    }
}

impl<V: Voxel, F: Fn(&mut Canvas<'_, '_, V>)> BoxGenerator<V, F> {
    /// A base with this [identity](Base::identity).
    pub const fn new(identity: u32, paint: F) -> Self {
        Self { identity, top: i32::MAX, paint, voxel: PhantomData }
    }

    /// The same terrain with nothing but air from this height up, where the function is never called.
    ///
    /// Light then looks for roofs up to here. Otherwise it reads 256 cells above a world's window,
    /// which takes many times as long.
    #[must_use]
    pub const fn with_sky_at(mut self, height: i32) -> Self {
        self.top = height.saturating_sub(1);
        self
    }
}

impl<V: Voxel, F: Fn(&mut Canvas<'_, '_, V>)> Cells for BoxGenerator<V, F> {
    type Voxel = V;

    fn bounds(&self) -> Region {
        Region::ALL
    }

    fn get(&self, pos: Pos) -> Option<V> {
        let mut cell = [V::AIR];
        self.read_box(Region::at(pos), &mut cell).ok()?;
        Some(cell[0])
    }

    fn read_box(&self, region: Region, out: &mut [V]) -> Result<(), Error> {
        let target = &mut Target::new(region, out)?;
        let region = region.intersection(ground(self.top));
        if !region.is_empty() {
            (self.paint)(&mut Canvas { region, target });
        }
        Ok(())
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        ground(self.top).side_of(pos)
    }

    fn extent(&self) -> Region {
        ground(self.top)
    }
}

impl<V: Voxel, F: Fn(&mut Canvas<'_, '_, V>), const EDGE: usize> Base<EDGE> for BoxGenerator<V, F> {
    fn identity(&self) -> u32 {
        self.identity
    }
}

impl<V, F> fmt::Debug for BoxGenerator<V, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BoxGenerator").field("identity", &self.identity).finish_non_exhaustive()
    }
}
