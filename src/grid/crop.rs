//! The part of a chunk that is stored, as six small numbers.

use super::{Edge, Pos, Region, per_axis};

/// A box in a chunk's own coordinates. An empty one is all zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(4))] // Thumb code then copies it in two moves, and not by a call.
pub(crate) struct Crop {
    pub(crate) min: [u8; 3],
    pub(crate) size: [u8; 3],
}

impl Crop {
    pub(crate) const EMPTY: Self = Self { min: [0; 3], size: [0; 3] };

    pub(crate) const fn whole(edge: Edge) -> Self {
        Self { min: [0; 3], size: [edge.len() as u8; 3] }
    }

    /// `local` must lie inside a chunk.
    pub(crate) fn of(local: Region) -> Self {
        if local.is_empty() {
            return Self::EMPTY;
        }
        Self {
            min: per_axis(|a| local.min[a] as u8),
            size: per_axis(|a| (local.max[a] - local.min[a] + 1) as u8),
        }
    }

    /// The smallest box that has, on each axis, every coordinate whose bit is set.
    #[inline(never)] // Its temporaries would deepen the stack of every edit.
    pub(crate) fn around(occupied: &[u32; 3]) -> Self {
        if occupied[0] == 0 {
            return Self::EMPTY;
        }
        let min = per_axis(|a| occupied[a].trailing_zeros() as u8);
        Self {
            min,
            size: per_axis(|a| (32 - occupied[a].leading_zeros() as u8).wrapping_sub(min[a])),
        }
    }

    /// Whether the row along x at this y and z crosses the box.
    #[inline(always)]
    pub(crate) const fn has_row(&self, [y, z]: [u8; 2]) -> bool {
        y.wrapping_sub(self.min[1]) < self.size[1] && z.wrapping_sub(self.min[2]) < self.size[2]
    }

    /// The 30-bit form in files, for a box that is not empty: five bits each for the lowest corner
    /// and for the size less one.
    pub(crate) fn to_bits(self) -> u32 {
        let sizes = self.size.iter().rfold(0, |bits, &size| bits << 5 | u32::from(size - 1));
        self.min.iter().rfold(sizes, |bits, &min| bits << 5 | u32::from(min))
    }

    #[inline(always)]
    pub(crate) fn from_bits(bits: u32) -> Self {
        let field = |place: u32| (bits >> (5 * place) & 31) as u8;
        Self { min: per_axis(|a| field(a as u32)), size: per_axis(|a| field(3 + a as u32) + 1) }
    }

    pub(crate) fn fits(self, edge: Edge) -> bool {
        per_axis(|a| usize::from(self.min[a] + self.size[a]) <= edge.len()) == [true; 3]
    }

    pub(crate) fn region(self) -> Region {
        let min = per_axis(|a| i32::from(self.min[a]));
        Region::new(min, per_axis(|a| min[a] + i32::from(self.size[a]) - 1))
    }

    /// The first cell of each row along x. The state is a few bytes, which keeps stack frames small.
    pub(crate) fn rows(self) -> impl Iterator<Item = Pos> {
        let (mut y, mut z) = (0, 0);
        core::iter::from_fn(move || {
            let start =
                (z < self.size[2]).then(|| [self.min[0], self.min[1] + y, self.min[2] + z])?;
            (y, z) = if y + 1 < self.size[1] { (y + 1, z) } else { (0, z + 1) };
            Some(per_axis(|a| start[a].into()))
        })
    }

    /// The y and z of each row along x.
    pub(crate) fn lines(self) -> impl Iterator<Item = [u8; 2]> {
        self.rows().map(|[_, y, z]| [y as u8, z as u8])
    }

    /// The box of one cell.
    pub(crate) fn at(local: Pos) -> Self {
        Self { min: per_axis(|a| local[a] as u8), size: [1; 3] }
    }

    /// The smallest box around this one and a cell.
    #[inline(never)] // Its temporaries would deepen the stack of every edit.
    pub(crate) fn including(self, local: Pos) -> Self {
        let cell = per_axis(|a| local[a] as u8);
        if self.size[0] == 0 {
            return Self { min: cell, size: [1; 3] };
        }
        let min = per_axis(|a| self.min[a].min(cell[a]));
        Self { min, size: per_axis(|a| (self.min[a] + self.size[a]).max(cell[a] + 1) - min[a]) }
    }

    /// The smallest box around both.
    pub(crate) fn union(self, other: Self) -> Self {
        let Region { min, max } = other.region();
        if other.size[0] == 0 { self } else { self.including(min).including(max) }
    }

    /// A bit for each cell of the row from `start` that lies in the box.
    pub(crate) fn bits_in_row(self, [x, y, z]: Pos) -> u32 {
        if self.index([self.min[0].into(), y, z]).is_none() {
            return 0;
        }
        u32::MAX >> (32 - self.size[0]) << self.min[0] >> x
    }

    pub(crate) const fn width(self) -> usize {
        self.size[0] as usize
    }

    pub(crate) const fn volume(self) -> usize {
        self.size[0] as usize * self.size[1] as usize * self.size[2] as usize
    }

    /// The place of a cell among those stored, or `None` outside the box.
    #[inline(always)]
    pub(crate) fn index(self, local: Pos) -> Option<usize> {
        let [x, y, z] = per_axis(|a| (local[a] as u32).wrapping_sub(self.min[a].into()));
        let [width, height, depth] = per_axis(|a| u32::from(self.size[a]));
        let is_inside = x < width && y < height && z < depth;
        if is_inside { Some((x + (y + z * height) * width) as usize) } else { None }
    }
}
