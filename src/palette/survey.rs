//! Measuring cells and then packing them over their solid box, with no scratch space.
//!
//! The stack has no room for a whole palette, so values are found in rising order, a batch for each
//! pass over the cells. Real chunks need one pass.

use super::layout::{Layout, Palette};
use crate::bits::{self, bytes};
use crate::grid::{Crop, Pos, Runs};
use crate::voxel::Voxel;

/// Fills a row along x from a position in the chunk's own coordinates.
pub(crate) type RowSource<'a, V> = &'a dyn Fn(Pos, &mut [V]);

const BATCH: usize = if usize::BITS == 64 { 32 } else { 10 };

const PIECE: usize = Runs::LONGEST;

/// Cells that can be read more than once.
pub(crate) trait Rows<V> {
    /// Fills a run along x from a position in the chunk's own coordinates.
    fn read(&self, start: &Pos, run: &mut [V]);
}

/// The smallest values above some floor, sorted.
struct Batch<V> {
    values: [V; BATCH],
    len: usize,
    /// Whether larger values were seen too.
    overflowed: bool,
}

impl<V: Voxel> Batch<V> {
    fn values(&self) -> &[V] {
        bytes::part(&self.values, 0, self.len)
    }

    fn insert(&mut self, mut value: V) {
        for held in bytes::part_mut(&mut self.values, 0, self.len) {
            if *held == value {
                return;
            }
            if *held > value {
                core::mem::swap(held, &mut value);
            }
        }
        match self.values.get_mut(self.len) {
            Some(free) => (*free, self.len) = (value, self.len + 1),
            None => self.overflowed = true,
        }
    }

    /// Takes in a row's values above `floor`, grows the box around its solid cells, and counts them.
    #[inline(never)]
    fn add_row(&mut self, row: &[V], floor: V, &[x, y, z]: &Pos, solid_box: &mut Crop) -> usize {
        let (mut first, mut last, mut solids, mut previous) = (i32::MAX, 0, 0, V::AIR);
        for (x, &value) in (x..).zip(row).filter(|(_, value)| **value != V::AIR) {
            (first, last, solids) = (first.min(x), x, solids + 1);
            if value != previous && value > floor {
                self.insert(value);
            }
            previous = value;
        }
        if solids != 0 {
            *solid_box = solid_box.including([first, y, z]).including([last, y, z]);
        }
        solids
    }

    fn next_floor(&self) -> Option<V> {
        self.values().last().copied().filter(|_| self.overflowed)
    }
}

pub(crate) struct Survey<V> {
    /// The tightest layout of the cells.
    pub(crate) layout: Layout,
    /// Whether air lies inside the solid box.
    pub(crate) has_air: bool,
    batch: Batch<V>,
    /// Whether `batch` holds every solid value.
    complete: bool,
}

impl<V: Voxel> Survey<V> {
    pub(crate) const fn new() -> Self {
        let batch = Batch { values: [V::AIR; BATCH], len: 0, overflowed: false };
        Self { layout: Layout::EMPTY, has_air: false, batch, complete: true }
    }

    /// Measures the cells in `extent`; all others are air.
    #[inline(always)]
    pub(crate) fn measure(&mut self, extent: Crop, source: &impl Rows<V>) {
        let (crop, solids) = self.scan(extent, V::AIR, source);
        self.has_air = solids < crop.volume();
        self.complete = !self.batch.overflowed;
        let mut count = usize::from(self.has_air) + self.batch.len;
        while let Some(floor) = self.batch.next_floor() {
            self.scan(crop, floor, source);
            count += self.batch.len;
        }
        self.layout = Layout::cropped(crop, count);
    }

    /// Gathers the batch above `floor`. Returns the box around the solid cells and their number.
    #[inline(never)]
    fn scan(&mut self, extent: Crop, floor: V, source: &impl Rows<V>) -> (Crop, usize) {
        (self.batch.len, self.batch.overflowed) = (0, false);
        let (mut run, mut solid_box, mut solids) = ([V::AIR; PIECE], Crop::EMPTY, 0);
        let mut start = Runs::first(extent);
        while let len @ 1.. = start.len {
            let run = bytes::part_mut(&mut run, 0, len);
            source.read(&start.pos, run);
            solids += self.batch.add_row(run, floor, &start.pos, &mut solid_box);
            start.advance();
        }
        (solid_box, solids)
    }

    /// Writes the cells that were measured to the start of `bytes`, which is all zeros.
    #[inline(always)]
    pub(crate) fn pack(&mut self, source: &impl Rows<V>, bytes: &mut [u8]) {
        let (mut slot, mut floor) = (usize::from(self.has_air), Some(V::AIR));
        while let Some(above) = floor {
            if !self.complete {
                self.scan(self.layout.crop, above, source);
            }
            self.store_batch(slot, bytes);
            (slot, floor) = (slot + self.batch.len, self.batch.next_floor());
        }
        if self.layout.width != 0 {
            pack_rows(&self.layout, source, bytes);
        }
    }

    /// Air needs no storing: it is zero, and sorts first.
    #[inline(never)]
    fn store_batch(&self, first: usize, bytes: &mut [u8]) {
        for (&value, slot) in self.batch.values().iter().zip(first..self.layout.count.into()) {
            self.layout.store_entry(bytes, slot, value);
        }
    }
}

#[inline(never)]
fn pack_rows<V: Voxel>(layout: &Layout, source: &impl Rows<V>, bytes: &mut [u8]) {
    let (mut run, mut start) = ([V::AIR; PIECE], Runs::first(layout.crop));
    while let len @ 1.. = start.len {
        let run = bytes::part_mut(&mut run, 0, len);
        source.read(&start.pos, run);
        pack_row::<V>(run, layout, &start.pos, bytes);
        start.advance();
    }
}

/// A function of its own, so that its slots are off the stack while the source runs.
#[inline(never)]
fn pack_row<V: Voxel>(row: &[V], layout: &Layout, start: &Pos, bytes: &mut [u8]) {
    let sorted = layout.view(bytes).palette;
    let (mut slots, mut previous) = ([0; PIECE], (sorted.get(0), 0));
    for (slot, &value) in slots.iter_mut().zip(row) {
        if value != previous.0 {
            previous = (value, search(sorted, value) as u16);
        }
        *slot = previous.1;
    }
    bits::pack(
        bytes,
        layout.crop.index(*start).unwrap_or(0),
        layout.width.into(),
        bytes::part(&slots, 0, row.len()),
    );
}

/// The slot of `value`. It is a valid one even if an impure source changed its mind.
fn search<V: Voxel>(sorted: Palette<'_, V>, value: V) -> usize {
    let (mut low, mut len) = (0, sorted.len());
    while len > 1 {
        let half = len / 2;
        if sorted.get(low + half) <= value {
            low += half;
        }
        len -= half;
    }
    low
}
