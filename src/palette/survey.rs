//! Measuring cells and then packing them as a patch, with no scratch space.
//!
//! The stack has no room for a whole palette, so values are found in rising order, a batch for each
//! pass over the cells. Real chunks need one pass.

use super::patch::{Packing, Values};
use crate::bits::{self, bytes};
use crate::grid::{Crop, Edge, Pos, Runs};

/// Fills a row along x from a position in the chunk's own coordinates.
pub(crate) type RowSource<'a, V> = &'a dyn Fn(Pos, &mut [V]);

const BATCH: usize = if usize::BITS == 64 { 32 } else { 10 };

/// Cells that can be read more than once, as stored values.
pub(crate) trait Rows {
    /// Fills a run along x from a position in the chunk's own coordinates, and returns a bit for each
    /// cell that is to be stored.
    fn read(&self, start: &Pos, run: &mut [u32]) -> u32;
}

/// Hands `visit` each run of a box, with its first position and its bits.
#[inline(always)]
pub(crate) fn visit_runs<E>(
    rows: &dyn Rows,
    crop: Crop,
    mut visit: impl FnMut(&Pos, &[u32], u32) -> Result<(), E>,
) -> Result<(), E> {
    let (mut run, mut start) = ([0; Runs::LONGEST], Runs::first(crop));
    while let len @ 1.. = start.len {
        let run = bytes::part_mut(&mut run, 0, len);
        let stored = rows.read(&start.pos, run);
        visit(&start.pos, run, stored)?;
        start.advance();
    }
    Ok(())
}

/// The smallest values from some floor up, sorted.
struct Batch {
    values: [u32; BATCH],
    len: usize,
    floor: u32,
    /// Whether larger values were seen too.
    overflowed: bool,
    /// A bit for each x, y and z at which a cell is stored.
    occupied: [u32; 3],
    stored: usize,
}

impl Batch {
    const FIRST: Self = Self {
        values: [0; BATCH],
        len: 0,
        floor: 0,
        overflowed: false,
        occupied: [0; 3],
        stored: 0,
    };

    #[inline(always)]
    fn gather(&mut self, rows: &dyn Rows, crop: Crop) {
        (self.len, self.overflowed, self.occupied, self.stored) = (0, false, [0; 3], 0);
        let Ok(()) = visit_runs::<core::convert::Infallible>(rows, crop, |start, run, stored| {
            self.add_run(start, run, stored);
            Ok(())
        });
    }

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

    /// Moves on to the larger values, and says whether there are any.
    fn advance(&mut self) -> bool {
        self.floor = self.values[BATCH - 1].wrapping_add(1);
        self.overflowed
    }
}

/// The tightest box of the cells in `extent`; all others are absent.
#[inline(never)]
pub(crate) fn survey(rows: &dyn Rows, extent: Crop, value_len: u8) -> Packing {
    let (mut batch, mut values, mut crop) = (Batch::FIRST, 0, extent);
    loop {
        batch.gather(rows, crop);
        (values, crop) = (values + batch.len, Crop::around(batch.occupied));
        if !batch.advance() || values >= crop.volume() {
            let values = values.min(batch.stored);
            return Packing::boxed(
                crop,
                value_len,
                batch.stored,
                values,
                batch.stored < crop.volume(),
            );
        }
    }
}

/// Hands `visit` the first `count` different values in `crop`, in rising order and with their entries.
#[inline(never)]
pub(crate) fn list_values(
    rows: &dyn Rows,
    crop: Crop,
    count: usize,
    visit: &mut dyn FnMut(usize, u32),
) {
    let (mut batch, mut entries) = (Batch::FIRST, 0..count);
    loop {
        batch.gather(rows, crop);
        for (&value, entry) in batch.values.iter().take(batch.len).zip(&mut entries) {
            visit(entry, value);
        }
        if !batch.advance() || entries.is_empty() {
            return;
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

/// Writes the cells that a survey found in `crop` to the start of `patch`, which is all zeros.
#[inline(always)]
pub(crate) fn pack(rows: &dyn Rows, crop: Crop, packing: &Packing, edge: Edge, patch: &mut [u8]) {
    let len = usize::from(packing.value_len);
    list_values(rows, crop, packing.values.into(), &mut |entry, value| {
        bytes::store(patch, packing.values_at() + entry * len, len, value);
    });
    if packing.stream_len() != 0 {
        pack_stream(rows, crop, packing, edge, patch);
    }
}

#[inline(never)]
fn pack_stream(rows: &dyn Rows, crop: Crop, packing: &Packing, edge: Edge, patch: &mut [u8]) {
    let mut done = 0;
    let Ok(()) = visit_runs::<core::convert::Infallible>(rows, crop, |start, run, stored| {
        done = pack_run(packing, edge.index(*start), run, stored, done, patch);
        Ok(())
    });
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
