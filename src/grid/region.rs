//! A box of cells or of chunks.

use core::iter::FusedIterator;

use super::{Pos, per_axis};

/// A box of cells or chunks, with both corners included.
///
/// It is empty when `min` is above `max` on any axis.
///
/// ```
/// use pocketvox::Region;
///
/// let floor = Region::sized([-2, 0, -2], [5, 1, 5]);
/// assert_eq!(floor, Region::new([-2, 0, -2], [2, 0, 2]));
/// assert_eq!(floor.volume(), 25);
/// assert_eq!(floor.into_iter().nth(1), Some([-1, 0, -2]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct Region {
    /// The lowest corner.
    pub min: Pos,
    /// The highest corner.
    pub max: Pos,
}

impl Region {
    /// No position at all.
    pub const EMPTY: Self = Self::new([0; 3], [-1; 3]);
    /// Every position.
    pub const ALL: Self = Self::new([i32::MIN; 3], [i32::MAX; 3]);

    /// The box from `min` to `max`, both included.
    pub const fn new(min: Pos, max: Pos) -> Self {
        Self { min, max }
    }

    /// The box of one position.
    pub const fn at(pos: Pos) -> Self {
        Self::new(pos, pos)
    }

    /// The box of this size, ending at `i32::MAX` at the latest.
    pub const fn sized(min: Pos, size: [u32; 3]) -> Self {
        if size[0] == 0 || size[1] == 0 || size[2] == 0 {
            return Self::EMPTY;
        }
        let max = [
            min[0].saturating_add_unsigned(size[0] - 1),
            min[1].saturating_add_unsigned(size[1] - 1),
            min[2].saturating_add_unsigned(size[2] - 1),
        ];
        Self::new(min, max)
    }

    /// Whether it holds no position.
    pub const fn is_empty(&self) -> bool {
        self.min[0] > self.max[0] || self.min[1] > self.max[1] || self.min[2] > self.max[2]
    }

    /// Its length on each axis, at most `u32::MAX`.
    pub const fn size(&self) -> [u32; 3] {
        if self.is_empty() {
            return [0; 3];
        }
        [
            self.max[0].abs_diff(self.min[0]).saturating_add(1),
            self.max[1].abs_diff(self.min[1]).saturating_add(1),
            self.max[2].abs_diff(self.min[2]).saturating_add(1),
        ]
    }

    /// How many positions it holds, at most `u64::MAX`.
    pub const fn volume(&self) -> u64 {
        let [x, y, z] = self.size();
        (x as u64 * y as u64).saturating_mul(z as u64)
    }

    /// Whether `pos` lies inside.
    #[inline]
    pub fn contains(&self, pos: Pos) -> bool {
        per_axis(|a| self.min[a] <= pos[a] && pos[a] <= self.max[a]) == [true; 3]
    }

    /// Whether all of `other` lies inside. Every box encloses an empty one.
    pub fn encloses(&self, other: Self) -> bool {
        other.is_empty() || (self.contains(other.min) && self.contains(other.max))
    }

    /// The positions in both boxes.
    #[must_use]
    pub fn intersection(&self, other: Self) -> Self {
        Self::new(
            per_axis(|a| self.min[a].max(other.min[a])),
            per_axis(|a| self.max[a].min(other.max[a])),
        )
    }

    /// The smallest box around both.
    #[must_use]
    pub fn union(&self, other: Self) -> Self {
        if self.is_empty() {
            return other;
        }
        if other.is_empty() {
            return *self;
        }
        Self::new(
            per_axis(|a| self.min[a].min(other.min[a])),
            per_axis(|a| self.max[a].max(other.max[a])),
        )
    }

    /// The box with a border of this width on every side, within the range of `i32`.
    #[must_use]
    pub fn with_border(&self, width: u32) -> Self {
        if self.is_empty() {
            return *self;
        }
        Self::new(
            per_axis(|a| self.min[a].saturating_sub_unsigned(width)),
            per_axis(|a| self.max[a].saturating_add_unsigned(width)),
        )
    }

    /// Every position inside: x fastest, then y, then z.
    pub const fn positions(&self) -> Positions {
        Positions { region: *self, next: if self.is_empty() { None } else { Some(self.min) } }
    }

    /// The position that follows one of its own.
    #[inline]
    pub(crate) const fn after(&self, [x, y, z]: Pos) -> Option<Pos> {
        let Self { min, max } = self;
        if x < max[0] {
            Some([x + 1, y, z])
        } else if y < max[1] {
            Some([min[0], y + 1, z])
        } else if z < max[2] {
            Some([min[0], min[1], z + 1])
        } else {
            None
        }
    }

    /// The length along x of a box that is not empty and is known to fit in memory.
    pub(crate) const fn width(&self) -> usize {
        self.max[0].wrapping_sub(self.min[0]) as usize + 1
    }

    /// All space on one side of the box, a side that `pos` lies on; `None` if it lies inside. Above and
    /// below come first, since that is where most air is.
    pub(crate) fn side_of(&self, pos: Pos) -> Option<Self> {
        let mut side = Self::ALL;
        let mut axes = [super::Axis::Y, super::Axis::X, super::Axis::Z].into_iter();
        match axes.find(|&a| pos[a] < self.min[a] || pos[a] > self.max[a])? {
            axis if pos[axis] < self.min[axis] => side.max[axis] = self.min[axis] - 1,
            axis => side.min[axis] = self.max[axis] + 1,
        }
        Some(side)
    }

    /// The box moved by an offset that is known to keep it within `i32`.
    pub(crate) const fn shifted(&self, offset: Pos) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        Self::new(super::add(self.min, offset), super::add(self.max, offset))
    }

    /// The same size at another lowest corner, or `None` if that leaves `i32`.
    pub(crate) fn moved_to(&self, min: Pos) -> Option<Self> {
        if self.is_empty() {
            return Some(Self::EMPTY);
        }
        let [x, y, z] =
            per_axis(|a| min[a].checked_add_unsigned(self.max[a].abs_diff(self.min[a])));
        Some(Self::new(min, [x?, y?, z?]))
    }

    /// The cells of these chunks, or `None` if they leave `i32`.
    pub(crate) fn scaled(&self, edge: i32) -> Option<Self> {
        let mut cells = Self::EMPTY;
        for axis in super::Axis::ALL {
            cells.min[axis] = self.min[axis].checked_mul(edge)?;
            cells.max[axis] = self.max[axis].checked_mul(edge)?.checked_add(edge - 1)?;
        }
        Some(cells)
    }
}

impl IntoIterator for Region {
    type Item = Pos;
    type IntoIter = Positions;

    fn into_iter(self) -> Positions {
        self.positions()
    }
}

/// The iterator of [`Region::positions`].
#[derive(Clone, Debug)]
pub struct Positions {
    region: Region,
    next: Option<Pos>,
}

impl Iterator for Positions {
    type Item = Pos;

    #[inline]
    fn next(&mut self) -> Option<Pos> {
        let [x, y, z] = self.next?;
        self.next = self.region.after([x, y, z]);
        Some([x, y, z])
    }
}

impl FusedIterator for Positions {}
