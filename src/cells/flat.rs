//! A plain slice as a source of cells.

use super::{Cells, Target};
use crate::bits::bytes::{copy, part, tail};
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

    /// The cells of a box that is one row inside the bounds, which is what a paste asks for.
    #[inline]
    fn row(&self, Region { min, max }: Region) -> Option<&'a [V]> {
        let is_row = min[1] == max[1] && min[2] == max[2];
        if !is_row || !self.bounds.contains(min) || !(min[0]..=self.bounds.max[0]).contains(&max[0])
        {
            return None;
        }
        let start = self.index(grid::sub(min, self.bounds.min));
        self.cells.get(start..start + 1 + max[0].abs_diff(min[0]) as usize)
    }

    fn copy_inside(&self, region: Region, out: &mut [V]) {
        // A mesher's rows are too short for a call to `memcpy` to pay, so its widths are constants.
        match region.size()[0] as usize {
            1 if usize::BITS == 64 => self.copy_rows(region, 1, out),
            16 if usize::BITS == 64 => self.copy_rows(region, 16, out),
            width => self.copy_rows(region, width, out),
        }
    }

    #[inline(always)] // A constant width must reach the copy.
    fn copy_rows(&self, region: Region, width: usize, mut out: &mut [V]) {
        let [_, height, depth] = region.size();
        let mut layer = self.index(grid::sub(region.min, self.bounds.min));
        for _ in 0..depth {
            for line in 0..height as usize {
                let Some(row) = out.split_off_mut(..width) else { return };
                let Some(cells) = tail(self.cells, layer + line * self.width).get(..width) else {
                    return;
                };
                copy(row, 0, cells);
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
        if let Some(row) = self.row(region)
            && let Some(out) = out.get_mut(..row.len())
        {
            out.copy_from_slice(row);
            return Ok(());
        }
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
