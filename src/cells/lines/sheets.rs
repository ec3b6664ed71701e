//! Cutting a part of a stored box into sheets.

use super::Part;
use crate::bits::{self, bytes::part_mut};
use crate::grid::{Axis, Crop};

/// The most lines in a sheet.
const LINES: usize = 16;

/// A walk over a part's sheets. A sheet is up to a word of indices from each of some parallel lines.
///
/// The box is cut into lines along one axis, numbered with the lower of the other axes fastest. The
/// walk is advanced by calls that return before the next is made, which keeps the stack shallow.
#[repr(C)] // Keeps the small fields within the reach of one Thumb load.
pub(crate) struct Sheets {
    /// The bits of an index.
    pub(crate) width: u8,
    /// The sheet's first cell on each line, counted from the box's side, and its cells on each.
    pub(crate) from: u8,
    pub(crate) len: u8,
    count: u8,
    /// How far the walk has come along the lines, across them and through the layers of lines, and
    /// how far it goes.
    done: [u8; 3],
    size: [u8; 3],
    /// The number of the sheet's first line, and what each further line adds to it.
    pub(crate) first: u16,
    pub(crate) skip: u16,
    layer_skip: u16,
    /// The sink's place for the first line's first cell, and the way from there to the line's next
    /// cell and to the next line. One of those two is 1.
    pub(super) at: usize,
    pub(super) step: usize,
    pub(super) apart: usize,
    layer_step: usize,
    words: [usize; LINES],
}

impl Sheets {
    pub(crate) const NONE: Self = Self {
        width: 0,
        from: 0,
        len: 0,
        count: 0,
        done: [0; 3],
        size: [0; 3],
        first: 0,
        skip: 0,
        layer_skip: 0,
        at: 0,
        step: 0,
        apart: 0,
        layer_step: 0,
        words: [0; LINES],
    };

    /// Starts a new walk at the first sheet of a part, with lines along `axis`.
    #[inline(never)]
    pub(crate) fn start(&mut self, part: &Part, stored: &Crop, axis: Axis, width: u32) {
        let [mut u, mut v] = axis.others();
        (self.skip, self.layer_skip) = (1, stored.size[u].into());
        self.first = part.from[u] as u16 + part.from[v] as u16 * self.layer_skip;
        if part.size[u] == 1 && (part.steps[axis] == 1 || part.steps[v] == 1) {
            // One sheet of many lines costs less than many of one.
            (u, v, self.skip, self.layer_skip) = (v, u, self.layer_skip, 1);
        }
        (self.width, self.from, self.at) = (width as u8, part.from[axis] as u8, part.at);
        (self.step, self.apart, self.layer_step) = (part.steps[axis], part.steps[u], part.steps[v]);
        self.size = [part.size[axis] as u8, part.size[u] as u8, part.size[v] as u8];
        self.measure();
    }

    #[inline(always)]
    fn measure(&mut self) {
        self.len =
            (self.size[0] - self.done[0]).min(bits::fields_per_word(self.width.into()) as u8);
        self.count = (self.size[1] - self.done[1]).min(LINES as u8);
    }

    /// Moves on to the next sheet, and says if there is one.
    #[inline(never)]
    pub(crate) fn advance(&mut self) -> bool {
        let [cells, lines, layers] = self.done;
        if cells + self.len < self.size[0] {
            (self.done[0], self.from) = (cells + self.len, self.from + self.len);
            self.at += usize::from(self.len) * self.step;
        } else {
            (self.done[0], self.from) = (0, self.from - cells);
            self.at -= usize::from(cells) * self.step;
            if lines + self.count < self.size[1] {
                self.done[1] += self.count;
                self.first += u16::from(self.count) * self.skip;
                self.at += usize::from(self.count) * self.apart;
            } else if layers + 1 < self.size[2] {
                (self.done[1], self.done[2]) = (0, layers + 1);
                self.first = self.first - u16::from(lines) * self.skip + self.layer_skip;
                self.at = self.at - usize::from(lines) * self.apart + self.layer_step;
            } else {
                return false;
            }
        }
        self.measure();
        true
    }

    /// A word for each line of the sheet. Bits past a line's last index mean nothing.
    #[inline(always)]
    pub(super) fn words(&self) -> &[usize] {
        bits::bytes::part(&self.words, 0, self.count.into())
    }

    #[inline(always)]
    pub(crate) fn words_mut(&mut self) -> &mut [usize] {
        part_mut(&mut self.words, 0, self.count.into())
    }

    /// Fills the words from a box that has an index for each cell, in lines along x.
    #[inline(never)]
    pub(crate) fn gather_plain(&mut self, indices: &[u8], row_len: usize) {
        let width = usize::from(self.width);
        let mut bit = (usize::from(self.first) * row_len + usize::from(self.from)) * width;
        let apart = usize::from(self.skip) * row_len * width;
        for word in self.words_mut() {
            (*word, bit) = (bits::word_at(indices, bit), bit + apart);
        }
    }
}
