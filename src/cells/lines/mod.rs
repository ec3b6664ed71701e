//! Reading a box of palette indices into values.
//!
//! Whoever knows where the indices lie gathers a word of them for each line of a sheet, and a sink
//! takes the sheet. Only the sink knows the cell type, so the rest is in flash once, and each loop is
//! small enough for the seven registers that Thumb code has to spare.

mod sheets;
mod values;

pub(crate) use sheets::Sheets;
pub(crate) use values::{Table, entry};

use crate::grid::{Crop, Pos, Region};

/// A palette of up to this many entries is looked up in an aligned table, or in the bits of a word.
const SMALL_PALETTE: usize = u32::BITS as usize;
/// The widest fields of such a palette.
pub(crate) const TABLE_WIDTH: u32 = SMALL_PALETTE.ilog2();

/// How a sink's places lie: x fastest from the position `corner`.
pub(crate) struct Places {
    pub(crate) corner: Pos,
    pub(crate) row: usize,
    pub(crate) layer: usize,
}

/// The wanted cells of a stored box. It is never empty.
pub(crate) struct Part {
    /// Counted from the stored box's corner.
    pub(crate) from: [usize; 3],
    pub(crate) size: [usize; 3],
    /// The place of the first in the sink, and what a step along each axis adds to it.
    pub(crate) at: usize,
    pub(crate) steps: [usize; 3],
}

impl Part {
    /// `stored` lies in the chunk at `origin`, and `wanted` within the places.
    #[inline(never)]
    pub(crate) fn of(
        stored: &Crop,
        origin: &Pos,
        wanted: &Region,
        places: &Places,
    ) -> Option<Self> {
        let mut part =
            Self { from: [0; 3], size: [0; 3], at: 0, steps: [1, places.row, places.layer] };
        for (a, &origin) in origin.iter().enumerate() {
            let low = i32::from(stored.min[a]);
            let first = wanted.min[a].saturating_sub(origin).max(low);
            let last =
                wanted.max[a].saturating_sub(origin).min(low + i32::from(stored.size[a]) - 1);
            if first > last {
                return None;
            }
            (part.from[a], part.size[a]) = ((first - low) as usize, (last - first) as usize + 1);
            part.at += (origin + first).wrapping_sub(places.corner[a]) as usize * part.steps[a];
        }
        Some(part)
    }
}
