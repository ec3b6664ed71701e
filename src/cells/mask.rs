//! Which cells of a box pass a test, as a word for each row along x.
//!
//! A source that has palettes tests each entry once, and skips a chunk in which none passes. Every
//! value in the box is put to the test at least once, so a test can also note what occurs there.

mod sieve;
mod span;

use core::fmt;

pub(crate) use self::sieve::{SMALL, Sieve};
pub(crate) use self::span::Span;
use super::{Cells, Parts, below_air, entry};
use crate::bits::bytes::{self, part_mut};
use crate::error::Invariant;
use crate::grid::{self, Crop, Pos, Region};
use crate::voxel::Voxel;

/// Bit `x` of row `y + z × height` is the cell at `[x, y, z]` from the box's lowest corner.
#[allow(unreachable_pub, reason = "a public trait names it")]
pub struct Mask<'a, V> {
    pub(crate) test: &'a dyn Fn(V) -> bool,
    min: &'a Pos,
    height: usize,
    pub(crate) rows: &'a mut [u32],
}

/// Clears the rows of a box, and returns its height.
#[inline(never)]
fn clear(region: &Region, rows: &mut [u32]) -> usize {
    let [width, height, depth] = region.size();
    debug_assert!(width <= u32::BITS);
    part_mut(rows, 0, height as usize * depth as usize).fill(0);
    height as usize
}

/// The cells of a box that a source has, if any. As a call, it keeps its work out of the frames
/// that lie under the source's.
#[inline(never)]
pub(crate) fn inside(source: &(impl Cells + ?Sized), region: &Region) -> Option<Region> {
    Some(region.intersection(source.extent())).filter(|part| !part.is_empty())
}

impl<'a, V: Voxel> Mask<'a, V> {
    /// Tests a box that is at most 32 cells wide. Cells outside the extent do not pass.
    #[inline(always)]
    pub(crate) fn read(
        source: &(impl Cells<Voxel = V> + ?Sized),
        region: &'a Region,
        test: &'a dyn Fn(V) -> bool,
        rows: &'a mut [u32],
    ) {
        Self::read_part(source, region, inside(source, region).as_ref(), test, rows);
    }

    /// [`Self::read`] with only the cells of `part`, which lies inside the box and the extent.
    #[inline(always)]
    pub(crate) fn read_part(
        source: &(impl Cells<Voxel = V> + ?Sized),
        region: &'a Region,
        part: Option<&Region>,
        test: &'a dyn Fn(V) -> bool,
        rows: &'a mut [u32],
    ) {
        let height = clear(region, rows);
        if let Some(part) = part {
            source.test_part(part, &mut Self { test, min: &region.min, height, rows });
        }
    }

    /// Where those cells of a piece lie that its chunk stores.
    #[inline(always)]
    pub(crate) fn span(&self, stored: &Crop, piece: &Parts) -> Option<Span> {
        Span::of(stored, piece, self.min, self.height)
    }

    /// A bit for each entry of a small palette whose answer is not `usual`.
    #[inline(never)]
    pub(crate) fn unusual(&self, palette: &[u8], entries: usize, usual: bool) -> u32 {
        let passes = |slot| (self.test)(entry(palette, slot));
        (0..entries).rfold(0, |bits, slot| bits << 1 | u32::from(passes(slot) != usual))
    }

    /// Gives one cell its answer.
    #[inline]
    pub(crate) fn put(&mut self, pos: Pos, passes: bool) {
        let [x, y, z] = grid::sub(pos, *self.min);
        if let Ok(row) = self.rows.get_mut(y as usize + z as usize * self.height).must() {
            *row = *row & !(1 << x) | u32::from(passes) << x;
        }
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
        let [shift, y, z] = grid::sub(part.min, *self.min);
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

    /// Tests `part` through a source's `read_box`, but for the air that the source knows of.
    ///
    /// The boxes are as tall as they can be, since terrain is mostly worked out by columns.
    pub(crate) fn test_boxes(&mut self, part: &Region, source: &(impl Cells<Voxel = V> + ?Sized)) {
        const MOST_CELLS: usize = 128;
        const MOST_HEIGHT: u32 = 32;
        let skips_air = !(self.test)(V::AIR);
        let wanted = |region| if skips_air { below_air(source, region) } else { region };
        let part = wanted(*part);
        let height = part.size()[1].clamp(1, MOST_HEIGHT);
        let width = MOST_CELLS as u32 / height.next_power_of_two();
        let mut cells = [V::AIR; MOST_CELLS];

        for z in part.min[2]..=part.max[2] {
            for y in (part.min[1]..=part.max[1]).step_by(MOST_HEIGHT as usize) {
                for x in (part.min[0]..=part.max[0]).step_by(width.max(1) as usize) {
                    let piece = Region::sized([x, y, z], [width, height, 1]).intersection(part);
                    let piece = wanted(piece);
                    if !piece.is_empty() && source.read_extent(piece, &mut cells).is_ok() {
                        self.test_layer(&piece, &cells);
                    }
                }
            }
        }
    }

    /// Tests the cells of a box that is one cell deep.
    fn test_layer(&mut self, layer: &Region, cells: &[V]) {
        let test = self.test;
        self.update_rows(layer, layer.min, |[_, y, _], _| {
            let row = bytes::part(cells, y as usize * layer.width(), layer.width());
            row.iter().rfold(0, |bits, &value| bits << 1 | u32::from(test(value)))
        });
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
