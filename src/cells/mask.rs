//! Which cells of a box pass a test, as a word for each row along x.
//!
//! A source that has palettes tests each entry once, and skips a chunk in which none passes. Every
//! value in the box is put to the test at least once, so a test can also note what occurs there.

use core::fmt;

use super::Cells;
use crate::bits::bytes::part_mut;
use crate::grid::{self, Pos, Region};
use crate::voxel::Voxel;

/// Bit `x` of row `y + z × height` is the cell at `[x, y, z]` from the box's lowest corner.
#[allow(unreachable_pub, reason = "a public trait names it")]
pub struct Mask<'a, V> {
    pub(crate) test: &'a dyn Fn(V) -> bool,
    min: Pos,
    height: usize,
    rows: &'a mut [u32],
}

impl<'a, V: Voxel> Mask<'a, V> {
    /// Tests a box that is at most 32 cells wide. Cells outside the bounds do not pass.
    #[inline]
    pub(crate) fn read(
        source: &(impl Cells<Voxel = V> + ?Sized),
        region: &Region,
        test: &'a dyn Fn(V) -> bool,
        rows: &'a mut [u32],
    ) {
        Self::read_within(source, region, &source.bounds(), test, rows);
    }

    /// [`Self::read`] with only the cells of `within`, which lies inside the bounds.
    #[inline]
    pub(crate) fn read_within(
        source: &(impl Cells<Voxel = V> + ?Sized),
        region: &Region,
        within: &Region,
        test: &'a dyn Fn(V) -> bool,
        rows: &'a mut [u32],
    ) {
        let [width, height, depth] = region.size();
        debug_assert!(width <= u32::BITS);
        let rows = part_mut(rows, 0, height as usize * depth as usize);
        rows.fill(0);
        let part = region.intersection(*within);
        if !part.is_empty() {
            source.test_part(
                &part,
                &mut Self { test, min: region.min, height: height as usize, rows },
            );
        }
    }

    /// The box's lowest corner, its height, and the rows.
    #[inline(always)]
    pub(crate) const fn rows_mut(&mut self) -> (Pos, usize, &mut [u32]) {
        (self.min, self.height, self.rows)
    }

    /// Replaces the bits of `part`. `bits` gets each row's first position counted from `origin`, and
    /// the row's old bits; it answers with that cell in bit 0. Bits past the part's width are ignored.
    #[inline(always)]
    pub(crate) fn update_rows(
        &mut self,
        part: &Region,
        origin: Pos,
        mut bits: impl FnMut(Pos, u32) -> u32,
    ) {
        if part.is_empty() {
            return;
        }
        let [shift, y, z] = grid::sub(part.min, self.min);
        let field = u32::MAX >> (32 - part.width()) << shift;
        let (first, last) = (grid::sub(part.min, origin), grid::sub(part.max, origin));
        let mut at = y as usize + z as usize * self.height;
        for z in first[2]..last[2] + 1 {
            let rows = part_mut(self.rows, at, (last[1] - first[1] + 1) as usize);
            for (row, y) in rows.iter_mut().zip(first[1]..) {
                *row = *row & !field | bits([first[0], y, z], *row >> shift) << shift & field;
            }
            at += self.height;
        }
    }

    /// Gives all of `part` the answer for one value.
    #[inline(never)]
    pub(crate) fn fill(&mut self, part: &Region, passes: bool) {
        self.update_rows(part, part.min, |_, _| if passes { u32::MAX } else { 0 });
    }

    /// Tests `part` a cell at a time.
    #[inline(never)]
    pub(crate) fn test_cells(&mut self, part: &Region, get: &dyn Fn(Pos) -> Option<V>) {
        let test = self.test;
        self.update_rows(part, part.min, |[_, y, z], _| {
            let passes = |x| get(grid::add(part.min, [x, y, z])).is_some_and(test);
            (0..part.width() as i32).rfold(0, |bits, x| bits << 1 | u32::from(passes(x)))
        });
    }
}

impl<V> fmt::Debug for Mask<'_, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mask").finish_non_exhaustive()
    }
}
