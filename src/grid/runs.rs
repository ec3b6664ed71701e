//! Walking a crop in pieces that fit a small array on the stack.

use super::{Crop, Pos, Region, per_axis};

/// A walk over a box in short runs along x. It is advanced by a call, so that a loop over it keeps
/// nothing else on the stack.
pub(crate) struct Runs {
    pub(crate) pos: Pos,
    /// 0 at the end.
    pub(crate) len: usize,
    crop: Crop,
}

impl Runs {
    pub(crate) const LONGEST: usize = if usize::BITS == 64 { 32 } else { 5 };
    pub(crate) const DONE: Self = Self { pos: [0; 3], len: 0, crop: Crop::EMPTY };

    #[inline(never)]
    pub(crate) fn begin(&mut self, crop: Crop) {
        *self = Self::first(crop);
    }

    #[inline]
    pub(crate) fn first(crop: Crop) -> Self {
        Self { pos: per_axis(|a| crop.min[a].into()), len: crop.width().min(Self::LONGEST), crop }
    }

    #[inline(never)]
    pub(crate) fn advance(&mut self) {
        let (Region { min, max }, [x, y, z]) = (self.crop.region(), self.pos);
        self.pos = match x + self.len as i32 {
            x if x <= max[0] => [x, y, z],
            _ if y < max[1] => [min[0], y + 1, z],
            _ => [min[0], min[1], z + 1],
        };
        self.len = if self.pos[2] > max[2] {
            0
        } else {
            Self::LONGEST.min((max[0] + 1 - self.pos[0]) as usize)
        };
    }
}
