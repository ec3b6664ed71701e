//! The caller's slice in `read_box`, addressed by position.

use super::lines::Part;
use super::sink::ReadBox;
use super::{Sink, StoredBox, TABLE_WIDTH, Table, entry};
use crate::bits::bytes::{fill, part_mut, tail_mut};
use crate::error::{Error, Invariant};
use crate::grid::{self, Pos, Region};
use crate::voxel::Voxel;

#[derive(Debug)]
pub(crate) struct Target<'a, V> {
    pub(crate) region: Region,
    width: usize,
    height: usize,
    pub(crate) cells: &'a mut [V],
}

impl<'a, V: Voxel> Target<'a, V> {
    /// The part of `out` that `region` fills.
    pub(crate) fn check(region: Region, out: &mut [V]) -> Result<&mut [V], Error> {
        let [x, y, z] = region.size();
        // Small cores multiply 64-bit numbers by a routine, which no box of up to 1,024³ needs.
        let volume = if x | y | z < 1 << 10 { (x * y * z).into() } else { region.volume() };
        let needed = usize::try_from(volume).unwrap_or(usize::MAX);
        out.get_mut(..needed).ok_or(Error::SliceTooShort { needed })
    }

    /// A target that keeps what the slice holds.
    pub(crate) fn over(region: Region, out: &'a mut [V]) -> Result<Self, Error> {
        let cells = Self::check(region, out)?;
        let [width, height, _] = region.size();
        Ok(Self { region, width: width as usize, height: height as usize, cells })
    }

    /// Starts with all air, so that a container writes only what it stores.
    pub(crate) fn new(region: Region, out: &'a mut [V]) -> Result<Self, Error> {
        let mut target = Self::over(region, out)?;
        target.clear();
        Ok(target)
    }

    fn place_of(&self, pos: Pos) -> usize {
        let [x, y, z] = grid::sub(pos, self.region.min);
        x as usize + (y as usize + z as usize * self.height) * self.width
    }

    /// Writes every cell of a box that is empty or lies in the target.
    ///
    /// It goes column by column, since terrain is painted in upright runs.
    pub(crate) fn fill(&mut self, part: Region, value: V) {
        if part.is_empty() {
            return;
        }
        let [left, bottom, near] = grid::sub(part.min, self.region.min);
        let [right, top, far] = grid::sub(part.max, self.region.min);
        for z in near as usize..far as usize + 1 {
            let first_row = (bottom as usize + z * self.height) * self.width;
            let last_row = (top as usize + z * self.height) * self.width;
            for x in left as usize..right as usize + 1 {
                let mut at = first_row + x;
                let column = part_mut(self.cells, 0, last_row + x + 1);
                while let Some(cell) = column.get_mut(at) {
                    *cell = value;
                    at += self.width;
                }
            }
        }
    }

    /// Makes air of the cells that lie outside `kept`.
    #[inline(never)] // Its boxes would lie under every read of a world on the stack.
    pub(crate) fn clear_outside(&mut self, kept: &Region) {
        if kept.encloses(self.region) {
            return;
        }
        let kept = kept.intersection(self.region);
        if kept.is_empty() {
            return self.clear();
        }
        // What lies between the kept rows in the slice is cleared.
        let mut done = 0;
        for start in Region::new(kept.min, [kept.min[0], kept.max[1], kept.max[2]]) {
            let at = self.place_of(start);
            fill(part_mut(self.cells, done, at - done), V::AIR);
            done = at + kept.width();
        }
        fill(tail_mut(self.cells, done), V::AIR);
    }

    /// Hands `write` each row of the target that lies in `stored`, with the row's first position
    /// counted from `origin`.
    #[inline]
    pub(crate) fn write_rows(
        &mut self,
        stored: Region,
        origin: Pos,
        mut write: impl FnMut(Pos, &mut [V]),
    ) {
        let shared = stored.intersection(self.region);
        if shared.is_empty() {
            return;
        }
        let mut layer_at = self.place_of(shared.min);
        let (first, last) = (grid::sub(shared.min, origin), grid::sub(shared.max, origin));
        let len = shared.width();
        for z in first[2]..last[2] + 1 {
            let mut at = layer_at;
            for y in first[1]..last[1] + 1 {
                write([first[0], y, z], part_mut(self.cells, at, len));
                at += self.width;
            }
            layer_at += self.width * self.height;
        }
    }
}

impl<V: Voxel> Sink<V> for Target<'_, V> {
    fn region(&self) -> &Region {
        &self.region
    }

    fn clear(&mut self) {
        fill(self.cells, V::AIR);
    }

    fn read_from(
        &mut self,
        read_box: ReadBox<'_, V>,
        _: &dyn Fn(Region) -> Region,
    ) -> Result<(), Error> {
        if self.cells.is_empty() { Ok(()) } else { read_box(self.region, self.cells) }
    }

    fn put(&mut self, pos: Pos, value: V) {
        if let Ok(cell) = self.cells.get_mut(self.place_of(pos)).must() {
            *cell = value;
        }
    }

    /// An index past the palette's end is air.
    fn put_box(&mut self, stored: &mut StoredBox<'_>) {
        let steps = [1, self.width, self.width * self.height];
        let Some(part) = &Part::of(stored, &self.region, &self.region.min, steps) else { return };
        // Over air, writing the gaps is quicker than skipping them.
        let skips_gaps = stored.has_gaps && !stored.is_over_air;
        let palette = stored.palette;
        let mut table = Table::AIR;
        let is_small = u32::from(stored.width) <= TABLE_WIDTH;
        let table = if is_small && !skips_gaps { table.of(palette) } else { None };
        stored.walk(part, &mut |lines| match table {
            Some(table) if lines.to_next_line == 1 => table.write_across(lines, self.cells),
            Some(table) => table.write_along(lines, self.cells),
            None => lines.for_each_cell(|at, index| {
                if let Some(cell) = self.cells.get_mut(at).filter(|_| index != 0 || !skips_gaps) {
                    *cell = entry(palette, index);
                }
            }),
        });
    }
}
