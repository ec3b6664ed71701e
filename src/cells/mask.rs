//! Which cells of a box pass a test, as a word for each row along x.
//!
//! Each entry of a small palette is tested once, and a chunk in which all answer as air does is
//! skipped. Every value in the box is put to the test at least once, so a test can also note what
//! occurs there.

use super::choice::{Choice, ROW_BITS};
use super::lines::Part;
use super::sink::ReadBox;
use super::table::SMALL_PALETTE;
use super::{Cells, Sink, StoredBox, TABLE_WIDTH, entry};
use crate::bits::bytes::{self, part_mut};
use crate::error::{Error, Invariant};
use crate::grid::{self, Pos, Region};
use crate::voxel::Voxel;

/// Bit `x` of row `y + z × height` is the cell at `[x, y, z]` from the box's lowest corner. A cell's
/// place is the number of its bit among those of all rows.
pub(crate) struct Mask<'a, V> {
    test: &'a dyn Fn(V) -> bool,
    air_passes: bool,
    corner: &'a Pos,
    height: usize,
    /// The cells that are tested. The bits of all others are clear.
    part: &'a Region,
    rows: &'a mut [u32],
}

impl<'a, V: Voxel> Mask<'a, V> {
    /// Tests a box that is at most 32 cells wide. Cells outside the extent do not pass.
    pub(crate) fn read(
        source: &(impl Cells<Voxel = V> + ?Sized),
        region: &Region,
        test: &dyn Fn(V) -> bool,
        rows: &mut [u32],
    ) {
        Mask::read_part(source, region, &region.intersection(source.extent()), test, rows);
    }

    /// [`Self::read`] with only the cells of `part`, which lies inside the box and the extent.
    #[inline(always)] // Its frame would lie under the source's, in the deep stack of a view.
    pub(crate) fn read_part(
        source: &(impl Cells<Voxel = V> + ?Sized),
        region: &'a Region,
        part: &'a Region,
        test: &'a dyn Fn(V) -> bool,
        rows: &'a mut [u32],
    ) {
        let [width, height, depth] = region.size();
        debug_assert!(width <= u32::BITS);
        let height = height as usize;
        part_mut(rows, 0, height * depth as usize).fill(0);
        if !part.is_empty() {
            let corner = &region.min;
            let mut mask = Self { test, air_passes: test(V::AIR), corner, height, part, rows };
            // A mask gives no error: what a faulty source refuses counts as air.
            let _ = source.read_into(&mut mask);
        }
    }

    fn place_of(&self, pos: Pos) -> usize {
        let [x, y, z] = grid::sub(pos, *self.corner);
        x as usize + (y as usize + z as usize * self.height) * ROW_BITS
    }

    /// Gives `len` cells along x the answers in `bits`, which has no others.
    fn write(&mut self, place: usize, len: usize, bits: u32) {
        let shift = place % ROW_BITS;
        if let Ok(row) = self.rows.get_mut(place / ROW_BITS).must() {
            *row = *row & !(u32::MAX >> (ROW_BITS - len) << shift) | bits << shift;
        }
    }

    /// For a large palette, whose entries are tested as they are met.
    fn put_singly(&mut self, stored: &mut StoredBox<'_>, part: &Part) {
        let StoredBox { palette, has_gaps, .. } = *stored;
        stored.walk(part, &mut |lines| {
            lines.for_each_cell(|place, index| {
                if index != 0 || !has_gaps {
                    self.write(place, 1, (self.test)(entry(palette, index)).into());
                }
            });
        });
    }
}

impl<V: Voxel> Sink<V> for Mask<'_, V> {
    fn region(&self) -> &Region {
        self.part
    }

    fn clear(&mut self) {
        if self.air_passes {
            let Region { min, max } = *self.part;
            let len = self.part.width();
            for start in Region::new(min, [min[0], max[1], max[2]]) {
                self.write(self.place_of(start), len, u32::MAX >> (ROW_BITS - len));
            }
        }
    }

    /// It asks for boxes that are as tall as they can be, since terrain is mostly worked out by columns.
    fn read_from(
        &mut self,
        read_box: ReadBox<'_, V>,
        trim: &dyn Fn(Region) -> Region,
    ) -> Result<(), Error> {
        // More cells would not fit the stack of a view.
        const MOST_CELLS: u32 = 64;
        const MOST_HEIGHT: u32 = 32;
        self.clear();
        let part = trim(*self.part);
        let height = part.size()[1].clamp(1, MOST_HEIGHT);
        let width = MOST_CELLS >> height.next_power_of_two().trailing_zeros();
        let mut cells = [V::AIR; MOST_CELLS as usize];
        for z in part.min[2]..=part.max[2] {
            for y in (part.min[1]..=part.max[1]).step_by(MOST_HEIGHT as usize) {
                for x in (part.min[0]..=part.max[0]).step_by(width.max(1) as usize) {
                    let piece =
                        trim(Region::sized([x, y, z], [width, height, 1]).intersection(part));
                    if piece.is_empty() || read_box(piece, &mut cells).is_err() {
                        continue;
                    }
                    let first = self.place_of(piece.min);
                    let len = piece.width();
                    for row in 0..piece.size()[1] as usize {
                        let values = bytes::part(&cells, row * len, len).iter();
                        let bits = values
                            .rfold(0, |bits, &value| bits << 1 | u32::from((self.test)(value)));
                        self.write(first + row * ROW_BITS, len, bits);
                    }
                }
            }
        }
        Ok(())
    }

    fn put(&mut self, pos: Pos, value: V) {
        self.write(self.place_of(pos), 1, (self.test)(value).into());
    }

    fn put_box(&mut self, stored: &mut StoredBox<'_>) {
        let steps = [1, ROW_BITS, self.height * ROW_BITS];
        let Some(part) = &Part::of(stored, self.part, self.corner, steps) else { return };
        let count = stored.palette.len() / V::BYTES;
        if !(1..=SMALL_PALETTE).contains(&count) || u32::from(stored.width) > TABLE_WIDTH {
            return self.put_singly(stored, part);
        }
        let all = u32::MAX >> (SMALL_PALETTE - count);
        let passes = |index| u32::from((self.test)(entry(stored.palette, index)));
        let passing = (0..count).rfold(0, |bits, index| bits << 1 | passes(index));
        // Once all cells of the box have one answer, those of the entries that differ are flipped.
        let differing = if stored.is_over_air {
            if self.air_passes { all & !passing } else { passing }
        } else {
            let without_gaps = all & !u32::from(stored.has_gaps);
            Choice { chosen: without_gaps, all }.clear(stored, part, self.rows);
            passing & without_gaps
        };
        if differing != 0 {
            Choice { chosen: differing, all }.flip(stored, part, self.rows);
        }
    }
}
