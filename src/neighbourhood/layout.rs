//! The size of a neighbourhood, and of the memory that it borrows.

use super::MAX_RADIUS;
use super::column_set::ColumnSet;
use super::planes::{COLUMN_PLANES, LIGHT_PLANES, LOW_KIND_PLANES};
use crate::bits::width_for;
use crate::error::Argument;

const MAX_KINDS: usize = 256;

/// The sets of columns that [`Columns`](super::columns::Columns) keeps.
const COLUMN_SETS: usize = 6;

/// How large a neighbourhood is, and what it keeps for each cell.
///
/// A column takes 36 bytes with up to 16 kinds, and 4 more each time that their number doubles.
///
/// ```
/// use pocketvox::budget;
/// use pocketvox::neighbourhood::Layout;
///
/// const LAYOUT: Layout = Layout::new(17, 16);
/// assert_eq!(budget::neighbourhood(LAYOUT), 45_036);
/// let memory = [0u32; LAYOUT.words()];
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Layout {
    pub(super) radius: u32,
    pub(super) kinds: usize,
    has_separate_light: bool,
}

impl Layout {
    /// The columns up to `radius` from the player's along x and z, with room for this many
    /// [kinds](super::Kind). The radius is at most [`MAX_RADIUS`], and there are at most 256 kinds.
    ///
    /// Each cell has one level of light, the brighter of its sky light and its block light. Both
    /// parts of a [`Brightness`](crate::light::Brightness) then give that level.
    pub const fn new(radius: u32, kinds: usize) -> Self {
        Self { radius, kinds, has_separate_light: false }
    }

    /// The same with sky light and block light kept apart, for a game with day and night. That takes
    /// 12 more bytes for each column, and about twice the time to mend light.
    #[must_use]
    pub const fn with_separate_light(mut self) -> Self {
        self.has_separate_light = true;
        self
    }

    /// The length of the memory. It is `usize::MAX` if the radius or the kinds are out of range.
    pub const fn words(self) -> usize {
        if self.check().is_err() {
            return usize::MAX;
        }
        let planes = COLUMN_PLANES + self.high_kind_planes() + self.block_light_planes();
        planes * self.columns() + COLUMN_SETS * ColumnSet::words_for(self.columns())
    }

    pub(super) const fn check(self) -> Result<(), Argument> {
        if self.radius > MAX_RADIUS {
            Err(Argument::Radius)
        } else if self.kinds > MAX_KINDS {
            Err(Argument::Kinds)
        } else {
            Ok(())
        }
    }

    pub(super) const fn columns(self) -> usize {
        let side = 2 * self.radius as usize + 1;
        side * side
    }

    pub(super) const fn high_kind_planes(self) -> usize {
        (width_for(self.kinds) as usize).saturating_sub(LOW_KIND_PLANES)
    }

    pub(super) const fn block_light_planes(self) -> usize {
        if self.has_separate_light { LIGHT_PLANES } else { 0 }
    }
}
