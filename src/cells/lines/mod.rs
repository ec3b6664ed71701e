//! Reading a box of palette indices into values, or into the bits of a mask.
//!
//! Whoever knows where the indices lie gathers a word of them for each of some parallel lines, and a
//! [`Sink`] takes that [`Sheet`]. Only the sink knows the cell type, so the rest is in flash once,
//! and each loop is small enough for the seven registers that Thumb code has to spare.

mod flags;
mod values;

pub(crate) use flags::Flags;
pub(crate) use values::{Table, Values, entry};

use crate::bits::{self, bytes::part_mut};
use crate::grid::{Axis, Crop, Pos, Region};

/// A palette of up to this many entries is looked up in an aligned table, or in the bits of a word.
const SMALL_PALETTE: usize = u32::BITS as usize;
/// The widest fields of such a palette.
pub(crate) const TABLE_WIDTH: u32 = SMALL_PALETTE.ilog2();

/// The most lines in a sheet.
const LINES: usize = 16;

/// Up to a word of indices from each of some lines. Either `step` or `apart` is 1.
pub(crate) struct Sheet<'a> {
    /// Bits past a line's last index mean nothing.
    words: &'a [usize],
    width: u32,
    /// The indices in each word.
    len: usize,
    /// The place in the sink of the first line's first cell, and the way to its next cell and to the
    /// next line.
    at: usize,
    step: usize,
    apart: usize,
}

/// Where sheets go. An index past the palette's end, which only damage makes, is air.
pub(crate) trait Sink {
    /// Gives every cell of a part entry 0.
    fn fill(&mut self, part: &Part);

    fn write(&mut self, sheet: &Sheet<'_>);
}

/// Which indices a sheet wants, out of a box that is cut into lines along one axis. Lines are
/// numbered with the lower of the other axes fastest.
pub(crate) struct Lines {
    pub(crate) first: usize,
    /// What each further line adds to that number.
    pub(crate) skip: usize,
    /// The cells of each line.
    pub(crate) from: usize,
    pub(crate) len: usize,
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

    /// Hands `sink` its cells in lines along `axis`, whose words `gather` fills with indices of `width` bits.
    #[inline(never)]
    pub(crate) fn read(
        &self,
        stored: &Crop,
        axis: Axis,
        width: u32,
        sink: &mut dyn Sink,
        gather: &mut dyn FnMut(&Lines, &mut [usize]),
    ) {
        if width == 0 {
            return sink.fill(self);
        }
        let [mut u, mut v] = axis.others();
        let (mut skip, mut sheet_skip) = (1, usize::from(stored.size[u]));
        let first = self.from[u] + self.from[v] * sheet_skip;
        if self.size[u] == 1 && (self.steps[axis] == 1 || self.steps[v] == 1) {
            // One sheet of many lines costs less than many of one.
            (u, v, skip, sheet_skip) = (v, u, sheet_skip, skip);
        }
        let (step, apart, per_word) =
            (self.steps[axis], self.steps[u], bits::fields_per_word(width));
        let (line_count, line_len, from) = (self.size[u], self.size[axis], self.from[axis]);
        let (mut words, mut sheet, mut line, mut cell) = ([0; LINES], 0, 0, 0);
        let (sheets, sheet_step) = (self.size[v], self.steps[v]);
        while sheet < sheets {
            let words = part_mut(&mut words, 0, LINES.min(line_count - line));
            let len = per_word.min(line_len - cell);
            gather(
                &Lines {
                    first: first + sheet * sheet_skip + line * skip,
                    skip,
                    from: from + cell,
                    len,
                },
                words,
            );
            let at = self.at + sheet * sheet_step + line * apart + cell * step;
            sink.write(&Sheet { words, width, len, at, step, apart });
            cell += len;
            if cell == line_len {
                (cell, line) = (0, line + words.len());
            }
            if line == line_count {
                (line, sheet) = (0, sheet + 1);
            }
        }
    }

    /// [`Self::read`] for a box that has an index for each cell, x fastest.
    #[inline(never)]
    pub(crate) fn read_plain(
        &self,
        stored: &Crop,
        indices: &[u8],
        width: u32,
        sink: &mut dyn Sink,
    ) {
        let row_bits = stored.width() * width as usize;
        self.read(stored, Axis::X, width, sink, &mut |lines, words| {
            let (mut bit, apart) =
                (lines.first * row_bits + lines.from * width as usize, lines.skip * row_bits);
            for word in words {
                (*word, bit) = (bits::word_at(indices, bit), bit + apart);
            }
        });
    }
}
