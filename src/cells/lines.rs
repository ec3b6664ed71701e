//! Walking the wanted cells of a stored box, a batch of lines at a time.
//!
//! Whoever knows where the indices lie gathers a word of them for each line, and a sink takes the
//! batch. Only the sink knows the cell type, so the rest is in flash once. Each of those loops is
//! small enough for the seven registers that Thumb code has to spare, as long as it is a call.

use super::{Indices, StoredBox};
use crate::bits::{self, bytes};
use crate::grid::{Axis, Pos, Region};

/// The most lines in a batch.
const BATCH: usize = 16;

/// The wanted cells of a stored box, and their places in a sink. It is never empty.
pub(super) struct Part {
    /// Counted from the stored box's corner.
    pub(super) from: [usize; 3],
    pub(super) size: [usize; 3],
    /// The place of the first, and what a step along each axis adds to it.
    pub(super) at: usize,
    pub(super) steps: [usize; 3],
}

impl Part {
    /// For a sink whose place 0 is the cell at `corner`.
    #[inline(never)] // Each sink and cell type would carry a copy.
    pub(super) fn of(
        stored: &StoredBox<'_>,
        wanted: &Region,
        corner: &Pos,
        steps: [usize; 3],
    ) -> Option<Self> {
        let mut part = Self { from: [0; 3], size: [0; 3], at: 0, steps };
        // Height comes first, since most boxes that miss lie above or below.
        for a in [Axis::Y, Axis::X, Axis::Z] {
            let origin = stored.chunk.min[a];
            let low = i32::from(stored.crop.min[a]);
            let high = low + i32::from(stored.crop.size[a]) - 1;
            let first = wanted.min[a].saturating_sub(origin).max(low);
            // A damaged level's box may reach out of its chunk.
            let last = wanted.max[a].min(stored.chunk.max[a]).saturating_sub(origin).min(high);
            if first > last {
                return None;
            }
            part.from[a] = (first - low) as usize;
            part.size[a] = (last - first) as usize + 1;
            part.at += (origin + first).wrapping_sub(corner[a]) as usize * steps[a];
        }
        Some(part)
    }
}

/// Up to a word of indices from each of some parallel lines of a stored box.
///
/// A box's lines along one axis are numbered with the lower of the other two axes fastest.
#[repr(C)] // Keeps the small fields within the reach of one Thumb load.
pub(crate) struct Lines {
    /// The bits of an index.
    pub(crate) width: u8,
    /// The first cell on each line, counted from the box's side, and the cells on each.
    pub(crate) from: u8,
    pub(crate) len: u8,
    count: u8,
    /// The number of the first line, and what each further line adds to it.
    pub(crate) first: usize,
    pub(crate) skip: usize,
    /// The sink's place for the first line's first cell, and the way from there to the line's next
    /// cell and to the next line. One of those two is 1.
    pub(super) at: usize,
    pub(super) to_next_cell: usize,
    pub(super) to_next_line: usize,
    words: [usize; BATCH],
}

impl StoredBox<'_> {
    /// Gathers the indices of a part, and hands `take` each batch.
    #[inline(never)] // Each sink and cell type would carry a copy.
    pub(super) fn walk(&mut self, part: &Part, take: &mut dyn FnMut(&Lines)) {
        let along = match self.indices {
            Indices::Plain(_) => Axis::X,
            Indices::Gathered(axis, _) => axis,
        };
        // A batch has lines that are neighbours along the first of these, in one layer of the second.
        let mut others = along.others();
        let mut skips = [1, usize::from(self.crop.size[others[0]])];
        let first = part.from[others[0]] + part.from[others[1]] * skips[1];
        if part.size[others[0]] == 1 && (part.steps[along] == 1 || part.steps[others[1]] == 1) {
            // One batch of many lines costs less than many of one.
            others = [others[1], others[0]];
            skips = [skips[1], skips[0]];
        }
        let [cells, count, layers] = [along, others[0], others[1]].map(|a| part.size[a]);
        let to_next_layer = part.steps[others[1]];
        let mut lines = Lines {
            width: self.width,
            from: part.from[along] as u8,
            len: 0,
            count: 0,
            first,
            skip: skips[0],
            at: 0,
            to_next_cell: part.steps[along],
            to_next_line: part.steps[others[0]],
            words: [0; BATCH],
        };
        let mut cell = 0;
        while cell < cells {
            lines.len = bits::fields_per_word(self.width.into()).min(cells - cell) as u8;
            for line in (0..count.div_ceil(BATCH)).map(|batch| batch * BATCH) {
                lines.count = BATCH.min(count - line) as u8;
                lines.first = first + line * lines.skip;
                lines.at = part.at + cell * lines.to_next_cell + line * lines.to_next_line;
                for _ in 0..layers {
                    match &mut self.indices {
                        _ if lines.width == 0 => {}
                        Indices::Plain(stream) => lines.gather_plain(stream, self.crop.width()),
                        Indices::Gathered(_, gather) => gather(&mut lines),
                    }
                    take(&lines);
                    lines.first += skips[1];
                    lines.at += to_next_layer;
                }
            }
            cell += usize::from(lines.len);
            lines.from += lines.len;
        }
    }
}

impl Lines {
    /// A word for each line. Bits past a line's last index mean nothing.
    #[inline(always)] // Every loop over a batch starts with one of these two.
    pub(super) fn words(&self) -> &[usize] {
        bytes::part(&self.words, 0, self.count.into())
    }

    #[inline(always)]
    pub(crate) fn words_mut(&mut self) -> &mut [usize] {
        bytes::part_mut(&mut self.words, 0, self.count.into())
    }

    /// Fills the words from a box that has an index for each cell, in lines along x.
    #[inline(never)] // Its loop needs all registers.
    fn gather_plain(&mut self, indices: &[u8], line_len: usize) {
        let width = usize::from(self.width);
        let line_bits = self.skip * line_len * width;
        let mut bit = (self.first * line_len + usize::from(self.from)) * width;
        for word in self.words_mut() {
            *word = bits::word_at(indices, bit);
            bit += line_bits;
        }
    }

    /// Hands `visit` the place and the index of each cell. It is the slow way, for any palette.
    #[inline(never)] // Its frame would lie under the quick ways on the stack.
    pub(super) fn for_each_cell(&self, mut visit: impl FnMut(usize, usize)) {
        for (line, &(mut word)) in self.words().iter().enumerate() {
            let mut at = self.at + line * self.to_next_line;
            for _ in 0..self.len {
                visit(at, word & bits::mask(self.width.into()) as usize);
                word >>= self.width;
                at += self.to_next_cell;
            }
        }
    }
}
