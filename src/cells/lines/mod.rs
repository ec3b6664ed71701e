//! Reading a box of palette indices a line at a time, into values or into the bits of a mask.
//!
//! Whoever knows where the indices lie describes them as [`Lines`], and a [`Sink`] takes them. Only
//! the sink knows the cell type, so the rest is in flash once.

mod flags;
mod values;

pub(crate) use flags::Flags;
pub(crate) use values::{Table, Values, entry};

use crate::grid::{Axis, Crop, Pos, Region};

/// A palette of up to this many entries is looked up in an aligned table, or in the bits of a word.
const SMALL_PALETTE: usize = u32::BITS as usize;
/// The widest fields of such a palette.
pub(crate) const TABLE_WIDTH: u32 = SMALL_PALETTE.ilog2();

/// What the lines of one box have in common.
pub(crate) struct Lines<'a> {
    pub(crate) fields: &'a [u8],
    pub(crate) width: u32,
    /// The cells of a line. For [`Flags`], at most 32.
    pub(crate) len: usize,
    /// The fields from one of them to the next.
    pub(crate) skip: usize,
    /// The places in the sink from one of them to the next.
    pub(crate) step: usize,
    /// The places in the sink from one line to the next.
    pub(crate) apart: usize,
}

/// Where lines go. A field past the palette's end, which only damage makes, is air.
pub(crate) trait Sink {
    /// Writes the line that starts at field `first` to place `at`, and to `count - 1` more lines.
    /// Those must still be air, and run along x or lie side by side along it.
    fn line(&mut self, lines: &Lines<'_>, first: usize, at: usize, count: usize);

    /// In a line along x that is all entry 0, gives each cell that has a bit in `cells` the next
    /// field, which is its entry less one.
    fn exceptions(&mut self, lines: &Lines<'_>, first: usize, at: usize, cells: u32);
}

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
        for a in 0..3 {
            let low = i32::from(stored.min[a]);
            let first = wanted.min[a].saturating_sub(origin[a]).max(low);
            let last =
                wanted.max[a].saturating_sub(origin[a]).min(low + i32::from(stored.size[a]) - 1);
            if first > last {
                return None;
            }
            (part.from[a], part.size[a]) = ((first - low) as usize, (last - first) as usize + 1);
            part.at += (origin[a] + first).wrapping_sub(places.corner[a]) as usize * part.steps[a];
        }
        Some(part)
    }

    /// Hands `sink` its cells of a box that has an index for each, x fastest.
    #[inline(never)]
    pub(crate) fn read_plain(&self, stored: &Crop, fields: &[u8], width: u32, sink: &mut dyn Sink) {
        let row = stored.width();
        let skips = [1, row, row * usize::from(stored.size[1])];
        // Rows that are a few cells long cost more in calls than columns do in loads.
        let is_thin = self.size[0] < 4 && self.size[0] < self.size[1] && width != 0;
        let (along, across) = if is_thin { (Axis::Y, Axis::X) } else { (Axis::X, Axis::Y) };
        let (len, skip, step) = (self.size[along], skips[along], self.steps[along]);
        let lines = Lines { fields, width, len, skip, step, apart: self.steps[across] };
        let first = self.from[0] + self.from[1] * skips[1] + self.from[2] * skips[2];
        for z in 0..self.size[2] {
            let (mut first, mut at) = (first + z * skips[2], self.at + z * self.steps[2]);
            for _ in 0..self.size[across] {
                sink.line(&lines, first, at, 1);
                (first, at) = (first + skips[across], at + lines.apart);
            }
        }
    }

    /// Gives all its cells entry 0, in a sink where they are still air.
    #[inline(never)]
    pub(crate) fn fill(&self, sink: &mut dyn Sink) {
        let lines = Lines {
            fields: &[],
            width: 0,
            len: self.size[0],
            skip: 1,
            step: 1,
            apart: self.steps[1],
        };
        (0..self.size[2])
            .for_each(|z| sink.line(&lines, 0, self.at + z * self.steps[2], self.size[1]));
    }
}
