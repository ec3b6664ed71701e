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
    #[inline(never)]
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

    /// Finds the first batch of values or, if `is_next`, the one after the last. Says whether more follow.
    #[inline(always)]
    fn gather(&mut self, rows: &dyn Rows, crop: Crop, is_next: bool) -> bool {
        let batch = &mut self.batch;
        batch.floor = if is_next { batch.values[BATCH - 1].wrapping_add(1) } else { 0 };
        (batch.len, batch.overflowed, batch.occupied, batch.stored) = (0, false, [0; 3], 0);
        self.start.begin(crop);
        while let Some(run @ [_, ..]) = self.run.get_mut(..self.start.len) {
            let stored = rows.read(&self.start.pos, run);
            batch.add_run(&self.start.pos, run, stored);
            self.start.advance();
        }
        batch.overflowed
    }

    /// The tightest box of the cells in `extent`; all others are absent.
    #[inline(never)]
    pub(crate) fn measure(&mut self, rows: &dyn Rows, mut crop: Crop, value_len: u8) -> Packing {
        let mut values = 0;
        loop {
            let has_more = self.gather(rows, crop, values != 0);
            (values, crop) =
                (values + usize::from(self.batch.len), Crop::around(&self.batch.occupied));
            let stored = usize::from(self.batch.stored);
            if !has_more || values >= stored {
                return Packing::boxed(
                    crop,
                    value_len,
                    stored,
                    values.min(stored),
                    stored < crop.volume(),
                );
            }
        }
    }

    /// Hands `visit` the first `count` different values in `crop`, in rising order and with their entries.
    #[inline(never)]
    pub(crate) fn list_values(
        &mut self,
        rows: &dyn Rows,
        crop: Crop,
        count: usize,
        visit: &mut dyn FnMut(usize, u32),
    ) {
        let mut entries = 0..count;
        loop {
            let has_more = self.gather(rows, crop, entries.start != 0);
            for (&value, entry) in
                self.batch.values.iter().take(self.batch.len.into()).zip(&mut entries)
            {
                visit(entry, value);
            }
            if !has_more || entries.is_empty() {
                return;
            }
        }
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
        self.list_values(rows, crop, packing.values.into(), &mut |entry, value| {
            packing.put_value(patch, entry, value)
        });
        self.begin(if packing.stream_len() == 0 { Crop::EMPTY } else { crop });
        self.pack_stream(rows, packing, edge, patch);
    }

    #[inline(never)]
    fn pack_stream(&mut self, rows: &dyn Rows, packing: &Packing, edge: Edge, patch: &mut [u8]) {
        let mut done = 0;
        while let Some(next) = self.step(rows, |start, run, stored| {
            pack_run(packing, edge.index(*start), run, stored, done, patch)
        }) {
            done = next;
        }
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

/// Writes the items or indices from number `done` on, and returns the next number. It is a function of
/// its own so that its indices are off the stack while the source runs.
#[inline(never)]
fn pack_run(
    packing: &Packing,
    first: Option<usize>,
    run: &[u32],
    mut stored: u32,
    mut done: usize,
    patch: &mut [u8],
) -> usize {
    let (Some((stream, values)), Some(first)) =
        (patch.split_at_mut_checked(packing.values_at()), first)
    else {
        return done;
    };
    let sorted = Values { bytes: values, value_len: packing.value_len };
    let (mut indices, mut previous) = ([0; Runs::LONGEST], (sorted.get(0), 0));
    for ((index, &value), cell) in indices.iter_mut().zip(run).zip(first..) {
        if stored & 1 == 1 {
            if value != previous.0 {
                previous =
                    (value, sorted_entry(packing.values.into(), value, |entry| sorted.get(entry)));
            }
            *index = (previous.1 + usize::from(packing.has_gaps)) as u16;
            if packing.is_list() && done < packing.stored.into() {
                packing.put_item(stream, done, cell, previous.1);
                done += 1;
            }
        }
        stored >>= 1;
    }
    if packing.is_list() {
        return done;
    }
    bits::pack(stream, done, packing.width.into(), bytes::part(&indices, 0, run.len()));
    done + run.len()
}
