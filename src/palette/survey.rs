//! Measuring cells and then packing them as a patch, with no scratch space.
//!
//! The stack has no room for a whole palette, so values are found in rising order, a batch for each
//! pass over the cells. Real chunks need one pass.

use super::patch::{Packing, Values};
use crate::bits::{self, bytes};
use crate::grid::{Crop, Edge, Pos, Runs};

const BATCH: usize = if usize::BITS == 64 { 32 } else { 8 };

/// Cells that can be read more than once, as stored values.
pub(crate) trait Rows {
    /// Fills a run along x from a position in the chunk's own coordinates, and returns a bit for each
    /// cell that is to be stored.
    fn read(&self, start: &Pos, run: &mut [u32]) -> u32;
}

/// The room that measuring and packing need.
pub(crate) struct Survey {
    batch: Batch,
    start: Runs,
    run: [u32; Runs::LONGEST],
}

/// The smallest values from some floor up, sorted.
struct Batch {
    values: [u32; BATCH],
    floor: u32,
    /// A bit for each x, y and z at which a cell is stored.
    occupied: [u32; 3],
    stored: u16,
    len: u8,
    /// Whether larger values were seen too.
    overflowed: bool,
}

impl Batch {
    #[inline(always)]
    fn add_run(&mut self, &[x, y, z]: &Pos, run: &[u32], mut stored: u32) {
        if stored == 0 {
            return;
        }
        let [xs, ys, zs] = self.occupied;
        self.occupied = [xs | stored << x, ys | 1 << y, zs | 1 << z];
        let mut previous = None;
        for &value in run {
            if stored & 1 == 1 {
                self.stored += 1;
                if previous.replace(value) != Some(value) && value >= self.floor {
                    self.insert(value);
                }
            }
            stored >>= 1;
        }
    }

    fn insert(&mut self, mut value: u32) {
        for held in bytes::part_mut(&mut self.values, 0, self.len.into()) {
            if *held == value {
                return;
            }
            if *held > value {
                core::mem::swap(held, &mut value);
            }
        }
        match self.values.get_mut(usize::from(self.len)) {
            Some(free) => (*free, self.len) = (value, self.len + 1),
            None => self.overflowed = true,
        }
    }
}

impl Survey {
    pub(crate) const NEW: Self = Self {
        batch: Batch {
            values: [0; BATCH],
            floor: 0,
            occupied: [0; 3],
            stored: 0,
            len: 0,
            overflowed: false,
        },
        start: Runs::DONE,
        run: [0; Runs::LONGEST],
    };

    /// Starts a pass over a box.
    pub(crate) fn begin(&mut self, crop: Crop) {
        self.start.begin(crop);
    }

    /// Reads the pass's next run, and hands it to `visit` with its first position and its bits.
    #[inline(always)]
    pub(crate) fn step<T>(
        &mut self,
        rows: &dyn Rows,
        visit: impl FnOnce(&Pos, &[u32], u32) -> T,
    ) -> Option<T> {
        let run = self.run.get_mut(..self.start.len).filter(|run| !run.is_empty())?;
        let stored = rows.read(&self.start.pos, run);
        let visited = visit(&self.start.pos, run, stored);
        self.start.advance();
        Some(visited)
    }

    #[inline(never)]
    fn begin_batch(&mut self, crop: Crop, floor: u32) {
        let batch = &mut self.batch;
        (batch.floor, batch.len, batch.overflowed) = (floor, 0, false);
        (batch.occupied, batch.stored) = ([0; 3], 0);
        self.start.begin(crop);
    }

    /// Hands `visit` the different values with their entries, in rising order, and counts them. It does
    /// nothing but call, since the source runs on top of its stack frame.
    #[inline(never)]
    fn find_values(&mut self, rows: &dyn Rows, visit: &mut dyn FnMut(usize, u32)) -> usize {
        let mut count = 0;
        loop {
            if let Some(run @ [_, ..]) = self.run.get_mut(..self.start.len) {
                let stored = rows.read(&self.start.pos, run);
                self.add_run(stored);
            } else if !self.end_batch(&mut count, visit) {
                return count;
            }
        }
    }

    #[inline(never)]
    fn add_run(&mut self, stored: u32) {
        self.batch.add_run(&self.start.pos, bytes::part(&self.run, 0, self.start.len), stored);
        self.start.advance();
    }

    /// Begins the next batch, and says whether there is one.
    #[inline(never)]
    fn end_batch(&mut self, count: &mut usize, visit: &mut dyn FnMut(usize, u32)) -> bool {
        let batch = &self.batch;
        for &value in batch.values.iter().take(batch.len.into()) {
            visit(*count, value);
            *count += 1;
        }
        let has_more = batch.overflowed && *count < batch.stored.into();
        if has_more {
            self.begin_batch(
                Crop::around(&batch.occupied),
                batch.values[BATCH - 1].wrapping_add(1),
            );
        }
        has_more
    }

    /// The tightest box of the cells in `crop`; all others are absent.
    #[inline(always)]
    pub(crate) fn measure(&mut self, rows: &dyn Rows, crop: Crop, value_len: u8) -> Packing {
        self.begin_values(crop);
        let values = self.count_values(rows);
        self.measured(values, value_len)
    }

    /// The first step of [`Self::measure`].
    #[inline(always)]
    pub(crate) fn begin_values(&mut self, crop: Crop) {
        self.begin_batch(crop, 0);
    }

    /// The second.
    #[inline(always)]
    pub(crate) fn count_values(&mut self, rows: &dyn Rows) -> usize {
        self.find_values(rows, &mut |_, _| {})
    }

    /// The last.
    #[inline(never)]
    pub(crate) fn measured(&self, values: usize, value_len: u8) -> Packing {
        let (crop, stored) = (Crop::around(&self.batch.occupied), usize::from(self.batch.stored));
        Packing::boxed(crop, value_len, stored, values.min(stored), stored < crop.volume())
    }

    /// Hands `visit` the different values in `crop`, in rising order and with their entries. An impure
    /// source may give more than were measured.
    #[inline(always)]
    pub(crate) fn list_values(
        &mut self,
        rows: &dyn Rows,
        crop: Crop,
        visit: &mut dyn FnMut(usize, u32),
    ) {
        self.begin_values(crop);
        self.find_values(rows, visit);
    }

    /// Writes the cells that were measured in `crop` to the start of `patch`, which is all zeros.
    #[inline(always)]
    pub(crate) fn pack(
        &mut self,
        rows: &dyn Rows,
        crop: Crop,
        packing: &Packing,
        edge: Edge,
        patch: &mut [u8],
    ) {
        let packer = &mut Packer { packing, edge, patch, done: 0 };
        self.list_values(rows, crop, &mut |entry, value| packer.put_value(entry, value));
        self.pack_stream(rows, crop, packer);
    }

    #[inline(never)]
    fn pack_stream(&mut self, rows: &dyn Rows, crop: Crop, packer: &mut Packer<'_>) {
        self.begin(if packer.packing.stream_len() == 0 { Crop::EMPTY } else { crop });
        while self.step(rows, |start, run, stored| packer.pack_run(start, run, stored)).is_some() {}
    }
}

/// The entry of `value` among `count` sorted ones. It is a valid one even if an impure source has
/// changed its mind since the survey.
#[inline(always)]
pub(crate) fn sorted_entry(count: usize, value: u32, get: impl Fn(usize) -> u32) -> usize {
    let (mut low, mut len) = (0, count);
    while len > 1 {
        let half = len / 2;
        if get(low + half) <= value {
            low += half;
        }
        len -= half;
    }
    low
}

/// A patch that is being written: its values, and then its stream.
struct Packer<'a> {
    packing: &'a Packing,
    edge: Edge,
    patch: &'a mut [u8],
    /// The items or indices so far.
    done: usize,
}

impl Packer<'_> {
    fn put_value(&mut self, entry: usize, value: u32) {
        if entry < self.packing.values.into() {
            self.packing.put_value(self.patch, entry, value);
        }
    }

    /// It is a call, so that its indices are off the stack while the source runs.
    #[inline(never)]
    fn pack_run(&mut self, start: &Pos, run: &[u32], mut stored: u32) {
        let packing = self.packing;
        let (Some((stream, values)), Some(first)) =
            (self.patch.split_at_mut_checked(packing.values_at()), self.edge.index(*start))
        else {
            return;
        };
        let sorted = Values { bytes: values, value_len: packing.value_len };
        let (mut indices, mut previous) = ([0; Runs::LONGEST], (sorted.get(0), 0));
        for ((index, &value), cell) in indices.iter_mut().zip(run).zip(first..) {
            if stored & 1 == 1 {
                if value != previous.0 {
                    previous = (
                        value,
                        sorted_entry(packing.values.into(), value, |entry| sorted.get(entry)),
                    );
                }
                *index = (previous.1 + usize::from(packing.has_gaps)) as u16;
                if packing.is_list() && self.done < packing.stored.into() {
                    packing.put_item(stream, self.done, cell, previous.1);
                    self.done += 1;
                }
            }
            stored >>= 1;
        }
        if !packing.is_list() {
            bits::pack(
                stream,
                self.done,
                packing.width.into(),
                bytes::part(&indices, 0, run.len()),
            );
            self.done += run.len();
        }
    }
}
