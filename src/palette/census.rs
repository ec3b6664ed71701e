//! Building a palette for cells that can be read more than once, with no room of its own.
//!
//! The stack cannot hold every palette, so values are found in rising order, a batch for each pass
//! over the cells. Real chunks need one pass.

use crate::bits::bytes;
use crate::error::Error;
use crate::grid::{Crop, MAX_EDGE};

const BATCH: usize = 32;

/// The stored values of a chunk's cells along x.
pub(crate) type Row = [u32; MAX_EDGE];

/// Fills the row at a y and a z, and gives a bit for each of its cells that counts.
pub(crate) type Rows<'a> = &'a dyn Fn([u8; 2], &mut Row) -> Result<u32, Error>;

/// How many cells there are, where they lie, and which values they have.
pub(crate) struct Census {
    /// The smallest box around the cells.
    pub(crate) crop: Crop,
    pub(crate) cells: usize,
    pub(crate) values: usize,
    first: Batch,
}

/// The smallest values from some floor up, sorted.
#[derive(Clone)]
struct Batch {
    values: [u32; BATCH],
    len: usize,
    /// Whether larger values were seen too.
    has_more: bool,
}

impl Census {
    /// Counts the cells of the rows that cross `within`.
    pub(crate) fn of(rows: Rows<'_>, within: Crop) -> Result<Self, Error> {
        let mut census = Self { crop: within, cells: 0, values: 0, first: Batch::EMPTY };
        (census.crop, census.cells) = census.first.gather(rows, within, 0)?;
        let mut values = 0;
        census.list(rows, &mut |_| values += 1)?;
        census.values = values;
        Ok(census)
    }

    /// Hands `visit` the different values in rising order.
    pub(crate) fn list(&self, rows: Rows<'_>, visit: &mut dyn FnMut(u32)) -> Result<(), Error> {
        let mut batch = self.first.clone();
        // A source that changes its answers could otherwise keep this going.
        for _ in (0..self.cells).step_by(BATCH) {
            batch.values.iter().take(batch.len).for_each(|&value| visit(value));
            if !batch.has_more {
                break;
            }
            batch.gather(rows, self.crop, batch.values[BATCH - 1].wrapping_add(1))?;
        }
        Ok(())
    }
}

impl Batch {
    const EMPTY: Self = Self { values: [0; BATCH], len: 0, has_more: false };

    /// Becomes the batch that starts at `floor`. Gives the box around the cells, and their number.
    fn gather(&mut self, rows: Rows<'_>, within: Crop, floor: u32) -> Result<(Crop, usize), Error> {
        self.len = 0;
        self.has_more = false;
        let mut row = [0; MAX_EDGE];
        let mut occupied = [0u32; 3];
        let mut cells = 0;
        for line @ [y, z] in within.lines() {
            let stored = rows(line, &mut row)?;
            if stored != 0 {
                occupied = [occupied[0] | stored, occupied[1] | 1 << y, occupied[2] | 1 << z];
                cells += self.add_row(&row, stored, floor);
            }
        }
        Ok((Crop::around(&occupied), cells))
    }

    /// Gives the number of cells.
    fn add_row(&mut self, row: &Row, mut stored: u32, floor: u32) -> usize {
        let mut cells = 0;
        let mut previous = None;
        for &value in row {
            if stored & 1 == 1 {
                cells += 1;
                // Neighbours are mostly alike, and then need no search.
                if previous.replace(value) != Some(value) && value >= floor {
                    self.insert(value);
                }
            }
            stored >>= 1;
            if stored == 0 {
                break;
            }
        }
        cells
    }

    fn insert(&mut self, mut value: u32) {
        for held in bytes::part_mut(&mut self.values, 0, self.len) {
            if *held == value {
                return;
            }
            if *held > value {
                core::mem::swap(held, &mut value);
            }
        }
        match self.values.get_mut(self.len) {
            Some(free) => {
                *free = value;
                self.len += 1;
            }
            None => self.has_more = true,
        }
    }
}

/// The place of `value` among `count` sorted ones, if it is there.
#[inline]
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
