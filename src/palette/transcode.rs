//! Rewriting a patch's stream in place, from any packing to any other.
//!
//! Rows are read and written in their order, with the reader ahead of the writer. Where the new rows
//! are longer than the old ones the writer catches up, and it must never pass. So the work starts at
//! the row where the writer would be furthest ahead, runs to the end, and then does the rows before.
//! From that start, no run of rows grows by more than the whole stream does:
//!
//! ```text
//! | old head |  →new tail→      →old tail→ |      first
//! | →new head→     →old head→ |  new tail  |      then
//! | new head | new tail |                         joined
//! ```

use super::patch::Packing;
use crate::bits::{self, bytes};
use crate::grid::{Crop, Edge, MAX_EDGE};

/// In a row, the entry of a cell that is not stored. It is the gap's index, less one.
pub(crate) const ABSENT: u16 = u16::MAX;

/// Changes the entries of the row at a y and z. They are given for the whole edge.
pub(crate) type RowMap<'a> = &'a mut dyn FnMut([u8; 2], &mut [u16]);

/// One rewriting of a stream.
pub(crate) struct Transcoder<'a> {
    pub(crate) edge: Edge,
    pub(crate) from: &'a Packing,
    pub(crate) to: &'a Packing,
    /// A box around the stored cells of both.
    pub(crate) bounds: Crop,
    pub(crate) map: RowMap<'a>,
}

/// A row, and the bits before it in the old stream and in the new.
#[derive(Clone, Copy)]
struct Cut {
    row: [u8; 2],
    read: usize,
    written: usize,
}

impl Transcoder<'_> {
    /// Rewrites the stream at `from_at` to lie at `to_at`. Both must be at least 4, since the parts
    /// move by whole bytes. `area` must hold either stream, and its other bytes are lost.
    #[inline(never)]
    pub(crate) fn run(&mut self, area: &mut [u8], from_at: usize, to_at: usize) {
        let (old_len, new_len) = (self.from.stream_len(), self.to.stream_len());
        bytes::shift(area, from_at, 0, old_len);
        let cut = if self.is_steady() { self.start() } else { self.furthest_ahead(area) };
        let (head_len, tail_from) = (cut.read.div_ceil(8), cut.read / 8);
        let (joint, phase) = (cut.written / 8, cut.written % 8);

        let old_tail = area.len() - (old_len - tail_from);
        bytes::shift(area, tail_from, old_tail, old_len - tail_from);
        let mut at =
            Cut { read: old_tail * 8 + cut.read % 8, written: head_len * 8 + phase, ..cut };
        let ends = [area.len() * 8, (head_len + new_len - joint) * 8];
        self.rewrite(area, &mut at, None, ends);

        let new_tail = area.len() - (new_len - joint);
        bytes::shift(area, head_len, new_tail, new_len - joint);
        bytes::shift(area, 0, new_tail - head_len, head_len);
        at = Cut { read: (new_tail - head_len) * 8, ..self.start() };
        self.rewrite(area, &mut at, Some(cut.row), [new_tail * 8, cut.written]);

        let low_bits = bits::mask(phase as u32) as u8;
        let shared = bytes::u8_at(area, joint) & low_bits;
        bytes::shift(area, new_tail, joint, new_len - joint);
        if let Some(byte) = area.get_mut(joint) {
            *byte = *byte & !low_bits | shared;
        }
        bytes::shift(area, 0, to_at, new_len);
    }

    /// Rewrites a stream whose packing stays, and whose cells stay stored or absent.
    #[inline(always)]
    pub(crate) fn remap(&mut self, stream: &mut [u8]) {
        let end = self.from.stream_len() * 8;
        self.rewrite(stream, &mut self.start(), None, [end; 2]);
    }

    const fn start(&self) -> Cut {
        Cut { row: [self.bounds.min[1], self.bounds.min[2]], read: 0, written: 0 }
    }

    /// Whether every row grows, or every row shrinks.
    fn is_steady(&self) -> bool {
        let covers = |a: &Packing, b: &Packing| a.crop == self.bounds && a.width >= b.width;
        !self.from.is_list()
            && !self.to.is_list()
            && (covers(self.to, self.from) || covers(self.from, self.to))
    }

    #[inline(never)]
    fn furthest_ahead(&mut self, stream: &[u8]) -> Cut {
        let (mut at, mut best, mut row) = (self.start(), self.start(), [ABSENT; MAX_EDGE]);
        let row = bytes::part_mut(&mut row, 0, self.edge.len());
        while self.has_row(at.row) {
            if self.to.is_list() || self.from.is_list() {
                read_row(self.from, self.edge, stream, &mut at, self.from.stream_len() * 8, row);
            } else {
                at.read += row_bits(self.from, at.row);
            }
            if self.to.is_list() {
                (self.map)(at.row, row);
                let items = row.iter().filter(|&&entry| entry != ABSENT).count();
                at.written += items * usize::from(self.to.item_len) * 8;
                // Only an impure base brings more items than were measured.
                at.written = at.written.min(self.to.stream_len() * 8);
            } else {
                at.written += row_bits(self.to, at.row);
            }
            at.row = self.after(at.row);
            if at.written + best.read > best.written + at.read {
                best = at;
            }
        }
        best
    }

    /// Does the rows from `at` up to `stop`. Neither side passes its end.
    #[inline(never)]
    fn rewrite(&mut self, area: &mut [u8], at: &mut Cut, stop: Option<[u8; 2]>, ends: [usize; 2]) {
        let mut row = [ABSENT; MAX_EDGE];
        let row = bytes::part_mut(&mut row, 0, self.edge.len());
        while self.has_row(at.row) && Some(at.row) != stop {
            read_row(self.from, self.edge, area, at, ends[0], row);
            (self.map)(at.row, row);
            write_row(self.to, self.edge, area, at, ends[1], row);
            at.row = self.after(at.row);
        }
    }

    const fn has_row(&self, [_, z]: [u8; 2]) -> bool {
        z < self.bounds.min[2] + self.bounds.size[2]
    }

    const fn after(&self, [y, z]: [u8; 2]) -> [u8; 2] {
        let Crop { min, size } = self.bounds;
        if y + 1 < min[1] + size[1] { [y + 1, z] } else { [min[1], z + 1] }
    }
}

/// The bits that a box has for a row.
fn row_bits(packing: &Packing, row: [u8; 2]) -> usize {
    if packing.crop.has_row(row) { packing.crop.width() * usize::from(packing.width) } else { 0 }
}

const fn first_cell(edge: Edge, [y, z]: [u8; 2]) -> usize {
    (y as usize + z as usize * edge.len()) * edge.len()
}

#[inline(never)]
fn read_row(packing: &Packing, edge: Edge, area: &[u8], at: &mut Cut, end: usize, row: &mut [u16]) {
    if packing.crop.width() < row.len() || !packing.crop.has_row(at.row) {
        row.fill(ABSENT);
    }
    if packing.is_list() {
        let (first, item_bits) = (first_cell(edge, at.row), usize::from(packing.item_len) * 8);
        while at.read + item_bits <= end {
            let (cell, entry) = packing.item(bytes::tail(area, at.read / 8), 0);
            let Some(place) = row.get_mut(cell.wrapping_sub(first)) else { break };
            (*place, at.read) = (entry as u16, at.read + item_bits);
        }
    } else if packing.crop.has_row(at.row) {
        let (width, gap) = (u32::from(packing.width), u16::from(packing.has_gaps));
        let mut source = bytes::tail(area, at.read / 8).iter();
        let mut next = || source.next().map_or(0, |&byte| u32::from(byte));
        let (mut word, mut held) = (next() >> (at.read % 8), 8 - at.read as u32 % 8);
        for entry in bytes::part_mut(row, packing.crop.min[0].into(), packing.crop.width()) {
            while held < width {
                (word, held) = (word | next() << held, held + 8);
            }
            *entry = ((word & bits::mask(width)) as u16).wrapping_sub(gap);
            (word, held) = (word >> width, held - width);
        }
        at.read += packing.crop.width() * width as usize;
    }
}

#[inline(never)]
fn write_row(
    packing: &Packing,
    edge: Edge,
    area: &mut [u8],
    at: &mut Cut,
    end: usize,
    row: &[u16],
) {
    let (width, gap) = (u32::from(packing.width), u16::from(packing.has_gaps));
    if packing.is_list() {
        let item_bits = usize::from(packing.item_len) * 8;
        for (&entry, cell) in row.iter().zip(first_cell(edge, at.row)..) {
            if entry != ABSENT && at.written + item_bits <= end {
                let entry = usize::from(entry) & bits::mask(width) as usize;
                packing.put_item(bytes::tail_mut(area, at.written / 8), 0, cell, entry);
                at.written += item_bits;
            }
        }
    } else if packing.crop.has_row(at.row) {
        let mut held = at.written as u32 % 8;
        let mut word = u32::from(bytes::u8_at(area, at.written / 8)) & bits::mask(held);
        let mut target = bytes::tail_mut(area, at.written / 8).iter_mut();
        for entry in bytes::part(row, packing.crop.min[0].into(), packing.crop.width()) {
            word |= (u32::from(entry.wrapping_add(gap)) & bits::mask(width)) << held;
            held += width;
            while held >= 8 {
                target.next().into_iter().for_each(|byte| *byte = word as u8);
                (word, held) = (word >> 8, held - 8);
            }
        }
        if let Some(byte) = target.next() {
            *byte = *byte & !bits::mask(held) as u8 | word as u8;
        }
        at.written += packing.crop.width() * width as usize;
    }
}
