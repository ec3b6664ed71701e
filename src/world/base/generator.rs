//! Endless terrain from a function: of one cell, or of a box.

use core::fmt;
use core::marker::PhantomData;

use super::Base;
use crate::cells::{Cells, Mask, Target};
use crate::error::Error;
use crate::grid::{Pos, Region};
use crate::voxel::Voxel;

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
    #[inline(never)]
    pub fn fill(&mut self, region: Region, value: V) {
        let part = region.intersection(self.region);
        self.target.write_rows(part, part.min, |_, row| row.fill(value));
    }
}

impl<V: Voxel, F: Fn(&mut Canvas<'_, '_, V>)> BoxGenerator<V, F> {
    /// A base with this [identity](Base::identity).
    pub const fn new(identity: u32, paint: F) -> Self {
        Self { identity, paint, voxel: PhantomData }
    }

    fn paint_box(&self, region: Region, cells: &mut [V]) {
        (self.paint)(&mut Canvas { region, target: &mut Target::exact(region, cells) });
    }
}

impl<V: Voxel, F: Fn(&mut Canvas<'_, '_, V>)> Cells for BoxGenerator<V, F> {
    type Voxel = V;

    fn bounds(&self) -> Region {
        Region::ALL
    }

    fn get(&self, pos: Pos) -> Option<V> {
        let mut cell = [V::AIR];
        self.paint_box(Region::at(pos), &mut cell);
        Some(cell[0])
    }

    fn read_box(&self, region: Region, out: &mut [V]) -> Result<(), Error> {
        let cells = Target::check(region, out)?;
        if !cells.is_empty() {
            self.paint_box(region, cells);
        }
        Ok(())
    }

    /// A column at a time, since that is what such a function is good at.
    fn test_part(&self, part: &Region, mask: &mut Mask<'_, V>) {
        const PIECE: usize = 32;
        let Region { min, max } = *part;
        let mut column = [V::AIR; PIECE];
        for [x, _, z] in Region::new(min, [max[0], min[1], max[2]]).positions() {
            let mut bottom = Some(min[1]);
            while let Some(y) = bottom.filter(|&y| y <= max[1]) {
                let piece = Region::sized([x, y, z], [1, PIECE as u32, 1]).intersection(*part);
                let cells = crate::bits::bytes::part_mut(&mut column, 0, piece.size()[1] as usize);
                self.paint_box(piece, cells);
                let (test, cells) = (mask.test, &*cells);
                mask.update_rows(&piece, piece.min, |[_, y, _], _| {
                    cells.get(y as usize).is_some_and(|&value| test(value)).into()
                });
                bottom = piece.max[1].checked_add(1);
            }
        }
    }
}

impl<V: Voxel, F: Fn(&mut Canvas<'_, '_, V>), const EDGE: usize> Base<EDGE> for BoxGenerator<V, F> {
    fn identity(&self) -> u32 {
        self.identity
    }

    fn write_part(&self, part: &Region, target: &mut Target<'_, V>) {
        (self.paint)(&mut Canvas { region: *part, target });
    }
}

impl<V, F> fmt::Debug for BoxGenerator<V, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BoxGenerator").field("identity", &self.identity).finish_non_exhaustive()
    }
}
