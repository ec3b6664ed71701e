//! A plain slice as a source of cells.

use super::{Cells, Target};
use crate::bits::bytes::{copy, part};
use crate::error::Error;
use crate::grid::{self, Pos, Region};
use crate::voxel::Voxel;

/// A flat array of cells that fills a box: x fastest, then y, then z.
///
/// ```
/// use pocketvox::{Block, Cells, Flat, Region};
///
/// let pillar = [Block::of::<1>(), Block::of::<2>()];
/// let pillar = Flat::new(Region::sized([0, 5, 0], [1, 2, 1]), &pillar)?;
/// assert_eq!(pillar.get([0, 6, 0]), Some(Block::of::<2>()));
/// # Ok::<(), pocketvox::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Flat<'a, V> {
    bounds: Region,
    width: usize,
    height: usize,
    cells: &'a [V],
}

impl<'a, V: Voxel> Flat<'a, V> {
    /// Views the start of `cells` as the box `bounds`.
    ///
    /// # Errors
    /// [`Error::SliceTooShort`] if `cells` is smaller than the box.
    pub fn new(bounds: Region, cells: &'a [V]) -> Result<Self, Error> {
        let needed = usize::try_from(bounds.volume()).unwrap_or(usize::MAX);
        let cells = cells.get(..needed).ok_or(Error::SliceTooShort { needed })?;
        let [width, height, _] = bounds.size();
        Ok(Self { bounds, width: width as usize, height: height as usize, cells })
    }

    fn copy_inside(&self, region: Region, mut out: &mut [V]) {
        let ([width, height, depth], mut layer) =
            (region.size(), self.index(grid::sub(region.min, self.bounds.min)));
        for _ in 0..depth {
            for line in 0..height as usize {
                let Some(row) = out.split_off_mut(..width as usize) else { return };
                let from = layer + line * self.width;
                match (row, self.cells.get(from..).unwrap_or_default()) {
                    ([only], [cell, ..]) => *only = *cell,
                    (row, cells) => copy_short(row, cells),
                }
            }
            layer += self.width * self.height;
        }
    }

    #[inline]
    fn index(&self, [x, y, z]: Pos) -> usize {
        x as usize + (y as usize + z as usize * self.height) * self.width
    }
}

impl<V: Voxel> Cells for Flat<'_, V> {
    type Voxel = V;

    fn bounds(&self) -> Region {
        self.bounds
    }

    #[inline]
    fn get(&self, pos: Pos) -> Option<V> {
        if !self.bounds.contains(pos) {
            return None;
        }
        self.cells.get(self.index(grid::sub(pos, self.bounds.min))).copied()
    }

    #[inline]
    fn read_box(&self, region: Region, out: &mut [V]) -> Result<(), Error> {
        if !region.is_empty() && self.bounds.encloses(region) {
            self.copy_inside(region, Target::check(region, out)?);
            return Ok(());
        }
        Target::new(region, out)?.write_rows(self.bounds, self.bounds.min, |start, row| {
            copy(row, 0, part(self.cells, self.index(start), row.len()));
        });
        Ok(())
    }
}

/// Rows are too short for a call to `memcpy` to pay.
#[inline(always)]
fn copy_short<V: Copy>(row: &mut [V], cells: &[V]) {
    match (row.first_chunk_mut::<16>(), cells.first_chunk::<16>()) {
        (Some(first), Some(cells)) => *first = *cells,
        _ => return copy(row, 0, part(cells, 0, row.len())),
    }
    if row.len() > 16 {
        copy(row, 16, part(cells, 16, row.len() - 16));
    }
}
