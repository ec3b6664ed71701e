//! Building a palette for cells that can be read more than once, with no room of its own.
//!
//! The stack cannot hold every palette, so values are found in rising order, a batch for each pass
//! over the cells. Most chunks need one pass.

use core::ops::Range;

use crate::bits::{self, bytes};
use crate::grid::{Crop, MAX_EDGE};

/// Nine real chunks in ten have no more values.
const BATCH: usize = 20;

/// The stored values of a chunk's cells along x.
pub(crate) type Row = [u32; MAX_EDGE];

/// Fills the row at a y and a z, and gives a bit for each of its cells that counts.
pub(crate) type Rows<'a> = &'a dyn Fn([u8; 2], &mut Row) -> u32;

/// Takes the first run of one value off the cells of a row that have their bit in `rest`. Neighbours are
/// mostly alike, and a run needs only one search of a palette.
pub(crate) fn take_run(row: &Row, rest: &mut u32) -> Option<(u32, Range<usize>)> {
    let start = (*rest != 0).then(|| bits::lowest_bit(*rest))?;
    let after = !(*rest >> start);
    let cells =
        row.get(start..start + if after == 0 { MAX_EDGE } else { bits::lowest_bit(after) })?;
    let value = *cells.first()?;
    let end = start + bits::equal_len(cells, value);
    *rest &= u32::MAX.unbounded_shl(end as u32);
    Some((value, start..end))
}

/// How many cells there are, where they lie, and which values they have.
pub(crate) struct Census {
    /// The smallest box around the cells.
    pub(crate) crop: Crop,
    pub(crate) cells: usize,
    pub(crate) values: usize,
    /// The smallest values from some floor up, sorted, and their number.
    batch: [u32; BATCH],
    len: usize,
    /// Whether larger values were seen too.
    has_more: bool,
}

impl Census {
    pub(crate) const NONE: Self =
        Self { crop: Crop::EMPTY, cells: 0, values: 0, batch: [0; BATCH], len: 0, has_more: false };

    /// Counts the cells of the rows that cross `within`.
    pub(crate) fn count(&mut self, rows: Rows<'_>, within: Crop) {
        self.gather(rows, within, 0);
        self.values = self.len;
        while self.next_batch(rows, self.values) {
            self.values += self.len;
        }
    }

    /// Hands `visit` the different values in rising order.
    pub(crate) fn list(&mut self, rows: Rows<'_>, visit: &mut dyn FnMut(u32)) {
        if self.values > BATCH {
            self.gather(rows, self.crop, 0);
        }
        let mut listed = 0;
        loop {
            self.batch.iter().take(self.len).for_each(|&value| visit(value));
            listed += self.len;
            if !self.next_batch(rows, listed) {
                return;
            }
        }
    }

    /// Says whether there is one after this many values.
    fn next_batch(&mut self, rows: Rows<'_>, values: usize) -> bool {
        // A source that changes its answers could otherwise keep this going.
        let has_more = self.has_more && values < self.cells;
        if has_more {
            self.gather(rows, self.crop, self.batch[BATCH - 1].wrapping_add(1));
        }
        has_more
    }

    /// Finds the batch that starts at `floor`, the box around the cells, and their number.
    #[inline(never)] // Its row would lie under the packer's on the stack.
    fn gather(&mut self, rows: Rows<'_>, within: Crop, floor: u32) {
        self.cells = 0;
        self.len = 0;
        self.has_more = false;
        let mut row = [0; MAX_EDGE];
        let mut occupied = [0u32; 3];
        for line @ [y, z] in within.lines() {
            let mut stored = rows(line, &mut row);
            if stored != 0 {
                occupied = [occupied[0] | stored, occupied[1] | 1 << y, occupied[2] | 1 << z];
            }
            while let Some((value, places)) = take_run(&row, &mut stored) {
                self.cells += places.len();
                if value >= floor {
                    self.insert(value);
                }
            }
        }
        self.crop = Crop::around(&occupied);
    }

    fn insert(&mut self, mut value: u32) {
        for held in bytes::part_mut(&mut self.batch, 0, self.len) {
            if *held == value {
                return;
            }
            if *held > value {
                core::mem::swap(held, &mut value);
            }
        }
        match self.batch.get_mut(self.len) {
            Some(free) => {
                *free = value;
                self.len += 1;
            }
            None => self.has_more = true,
        }
    }
}

/// The place of `value` among `count` sorted ones, if it is there.
pub(crate) fn sorted_place(count: usize, value: u32, get: impl Fn(usize) -> u32) -> Option<usize> {
    let (mut low, mut len) = (0, count);
    while len > 1 {
        let half = len / 2;
        if get(low + half) <= value {
            low += half;
        }
        len -= half;
    }
    (len == 1 && get(low) == value).then_some(low)
}
