//! The caller's slice in `read_box`, addressed by position.

use super::{Part, Places, Sheets};
use crate::bits::bytes::{fill, part_mut};
use crate::error::{Error, Invariant};
use crate::grid::{self, Axis, Crop, Pos, Region};
use crate::voxel::Voxel;

#[derive(Debug)]
#[allow(unreachable_pub, reason = "a public trait names it")]
pub struct Target<'a, V> {
    pub(crate) region: Region,
    width: usize,
    height: usize,
    cells: &'a mut [V],
}

impl<'a, V: Voxel> Target<'a, V> {
    /// The part of `out` that `region` fills.
    #[inline(never)]
    pub(crate) fn check(region: Region, out: &mut [V]) -> Result<&mut [V], Error> {
        let [x, y, z] = region.size();
        // Small cores multiply 64-bit numbers by a routine, which no box of up to 1,024³ needs.
        let volume = if x | y | z < 1 << 10 { (x * y * z).into() } else { region.volume() };
        let needed = usize::try_from(volume).unwrap_or(usize::MAX);
        out.get_mut(..needed).ok_or(Error::SliceTooShort { needed })
    }

    /// Starts with all air, so that a container writes only what it stores.
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub(crate) fn new(region: Region, out: &'a mut [V]) -> Result<Self, Error> {
        Ok(Self::exact(region, Self::check(region, out)?))
    }

    /// [`Self::new`] for a slice that is known to have the box's size.
    #[inline(never)]
    pub(crate) fn exact(region: Region, cells: &'a mut [V]) -> Self {
        fill(cells, V::AIR);
        Self::over(region, cells)
    }

    /// A target that keeps what the slice holds. The slice has the box's size.
    pub(crate) fn over(region: Region, cells: &'a mut [V]) -> Self {
        let [width, height, _] = region.size();
        Self { region, width: width as usize, height: height as usize, cells }
    }

    /// Starts `sheets` on the cells of a stored box that lie in `wanted`, which lies in the target.
    /// Says false if there are none.
    #[inline(never)]
    pub(crate) fn start(
        &self,
        sheets: &mut Sheets,
        (stored, origin): (&Crop, &Pos),
        wanted: &Region,
        (axis, width): (Axis, u32),
    ) -> bool {
        let places =
            Places { corner: self.region.min, row: self.width, layer: self.width * self.height };
        Part::of(stored, origin, wanted, &places)
            .inspect(|part| sheets.start(part, stored, axis, width))
            .is_some()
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

    /// Writes one cell, which must lie in the target.
    #[inline]
    pub(crate) fn put(&mut self, pos: Pos, value: V) {
        let [x, y, z] = grid::sub(pos, self.region.min);
        let at = x as usize + (y as usize + z as usize * self.height) * self.width;
        if let Ok(cell) = self.cells.get_mut(at).must() {
            *cell = value;
        }
    }

    #[inline(always)]
    pub(crate) const fn cells_mut(&mut self) -> &mut [V] {
        self.cells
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
        let [x, y, z] = grid::sub(shared.min, self.region.min);
        let mut layer_at = x as usize + (y as usize + z as usize * self.height) * self.width;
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
