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

/// The entries of one row, for the whole edge.
pub(crate) type Row = [u16; MAX_EDGE];

/// A row, and the bits before it in the old stream and in the new.
#[derive(Clone, Copy)]
struct Cut {
    row: [u8; 2],
    read: usize,
    written: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// Finding the cut. Nothing is written, and the rows come again.
    Planning,
    Tail,
    Head,
    InPlace,
}

/// One rewriting of a stream. The caller changes each row between two calls of [`Self::next_row`], which
/// keeps its stack frame and theirs apart.
pub(crate) struct Transcoder<'a> {
    from: &'a Packing,
    to: &'a Packing,
    /// A box around the stored cells of both.
    bounds: Crop,
    at: Cut,
    cut: Cut,
    /// The bits of the area that reading and writing must not pass.
    ends: [usize; 2],
    edge: u8,
    phase: Phase,
    /// Whether a row has been read and is yet to be written.
    has_row: bool,
}

impl<'a> Transcoder<'a> {
    /// For a stream whose packing stays, and whose cells stay stored or absent.
    #[inline(never)]
    pub(crate) const fn in_place(edge: Edge, packing: &'a Packing, bounds: Crop) -> Self {
        let start = Cut { row: [bounds.min[1], bounds.min[2]], read: 0, written: 0 };
        let (edge, phase) = (edge.len() as u8, Phase::InPlace);
        Self {
            from: packing,
            to: packing,
            bounds,
            at: start,
            cut: start,
            ends: [packing.stream_len() * 8; 2],
            edge,
            phase,
            has_row: false,
        }
    }

    /// Gives the stream at the start of `area` another packing instead. `area` must hold either stream and
    /// 4 bytes more, since the parts move by whole bytes. Its other bytes are lost.
    #[inline(never)]
    pub(crate) fn repack_to(&mut self, to: &'a Packing, area: &mut [u8]) {
        let covers =
            |a: &Packing, b: &Packing| !b.is_list() && a.crop == self.bounds && a.width >= b.width;
        // If every row grows, or every row shrinks, the first is as good a start as any.
        let is_steady = covers(to, self.from) || covers(self.from, to);
        (self.to, self.phase) = (to, Phase::Planning);
        if is_steady {
            self.next_phase(area);
        }
    }

    /// Writes the row that it gave last, and reads the next into `row`. Gives its y and z.
    #[inline(never)]
    pub(crate) fn next_row(&mut self, area: &mut [u8], row: &mut Row) -> Option<[u8; 2]> {
        let row = bytes::part_mut(row, 0, self.edge.into());
        let is_first = !core::mem::replace(&mut self.has_row, true);
        if !is_first {
            if self.phase == Phase::Planning {
                self.count_row(row);
            } else {
                write_row(self.to, area, &mut self.at, self.ends[1], row);
            }
            let (Crop { min, size }, [y, z]) = (self.bounds, self.at.row);
            self.at.row = if y + 1 < min[1] + size[1] { [y + 1, z] } else { [min[1], z + 1] };
            if self.phase == Phase::Planning
                && self.at.written + self.cut.read > self.cut.written + self.at.read
            {
                self.cut = self.at;
            }
        }
        while !self.bounds.has_row(self.at.row)
            || self.phase == Phase::Head && self.at.row == self.cut.row
        {
            self.next_phase(area)?;
        }
        let from = &self.from.crop;
        if is_first || from.width() < self.bounds.width() || !from.has_row(self.at.row) {
            row.fill(ABSENT);
        }
        read_row(self.from, area, &mut self.at, self.ends[0], row);
        Some(self.at.row)
    }

    fn count_row(&mut self, row: &[u16]) {
        let items = row.iter().filter(|&&entry| entry != ABSENT).count();
        let bits = items * usize::from(self.to.item_len) * 8 + row_bits(self.to, self.at.row);
        // Only an impure base brings more items than were measured.
        self.at.written = (self.at.written + bits).min(self.to.stream_len() * 8);
    }

    /// Moves the parts of the stream to where the next phase wants them; `None` after the last.
    #[inline(never)]
    fn next_phase(&mut self, area: &mut [u8]) -> Option<()> {
        let Cut { row, read, written } = self.cut;
        let (head_len, joint) = (read.div_ceil(8), written / 8);
        let tail_len = self.to.stream_len() - joint;
        let new_tail = area.len() - tail_len;
        match self.phase {
            Phase::Planning => {
                let old_len = self.from.stream_len() - read / 8;
                bytes::shift(area, read / 8, area.len() - old_len, old_len);
                self.at = Cut {
                    row,
                    read: (area.len() - old_len) * 8 + read % 8,
                    written: head_len * 8 + written % 8,
                };
                (self.phase, self.ends) =
                    (Phase::Tail, [area.len() * 8, (head_len + tail_len) * 8]);
            }
            Phase::Tail if row == [self.bounds.min[1], self.bounds.min[2]] => return None,
            Phase::Tail => {
                bytes::shift(area, head_len, new_tail, tail_len);
                bytes::shift(area, 0, new_tail - head_len, head_len);
                self.at = Cut {
                    row: [self.bounds.min[1], self.bounds.min[2]],
                    read: (new_tail - head_len) * 8,
                    written: 0,
                };
                (self.phase, self.ends) = (Phase::Head, [new_tail * 8, written]);
            }
            Phase::Head => {
                let low_bits = bits::mask(written as u32 % 8) as u8;
                let shared = bytes::u8_at(area, joint) & low_bits;
                bytes::shift(area, new_tail, joint, tail_len);
                let byte = area.get_mut(joint)?;
                *byte = *byte & !low_bits | shared;
                return None;
            }
            Phase::InPlace => return None,
        }
        Some(())
    }
}

/// The bits that a box has for a row.
fn row_bits(packing: &Packing, row: [u8; 2]) -> usize {
    if packing.crop.has_row(row) { packing.crop.width() * usize::from(packing.width) } else { 0 }
}

const fn first_cell(edge: usize, [y, z]: [u8; 2]) -> usize {
    (y as usize + z as usize * edge) * edge
}

#[inline(never)]
fn read_row(packing: &Packing, area: &[u8], at: &mut Cut, end: usize, row: &mut [u16]) {
    if packing.is_list() {
        let (first, item_bits) = (first_cell(row.len(), at.row), usize::from(packing.item_len) * 8);
        while at.read + item_bits <= end {
            let (cell, entry) = packing.item(bytes::tail(area, at.read / 8), 0);
            let Some(place) = row.get_mut(cell.wrapping_sub(first)) else { break };
            (*place, at.read) = (entry as u16, at.read + item_bits);
        }
    } else if packing.crop.has_row(at.row) {
        let (width, gap) = (u32::from(packing.width), u16::from(packing.has_gaps));
        let mut rest = bytes::part_mut(row, packing.crop.min[0].into(), packing.crop.width());
        while let Some(now @ [_, ..]) =
            rest.split_off_mut(..rest.len().min(bits::fields_per_word(width)))
        {
            let word = bits::word_at(area, at.read);
            at.read += now.len() * width as usize;
            spread(word, width, gap, now);
        }
    }
}

/// This and [`join`] are calls, so that their loops have all of a small core's registers.
#[cfg_attr(target_pointer_width = "32", inline(never))]
fn spread(mut word: usize, width: u32, gap: u16, entries: &mut [u16]) {
    for entry in entries {
        *entry = (word as u16 & bits::mask(width) as u16).wrapping_sub(gap);
        word >>= width;
    }
}

#[inline(never)]
fn write_row(packing: &Packing, area: &mut [u8], at: &mut Cut, end: usize, row: &[u16]) {
    let (width, gap) = (u32::from(packing.width), u16::from(packing.has_gaps));
    if packing.is_list() {
        let item_bits = usize::from(packing.item_len) * 8;
        for (&entry, cell) in row.iter().zip(first_cell(row.len(), at.row)..) {
            if entry != ABSENT && at.written + item_bits <= end {
                let entry = usize::from(entry) & bits::mask(width) as usize;
                packing.put_item(bytes::tail_mut(area, at.written / 8), 0, cell, entry);
                at.written += item_bits;
            }
        }
    } else if packing.crop.has_row(at.row) {
        let entries = bytes::part(row, packing.crop.min[0].into(), packing.crop.width());
        let (target, held) = (bytes::tail_mut(area, at.written / 8), at.written as u32 % 8);
        at.written += entries.len() * width as usize;
        join(entries, target, held, width, gap.into());
    }
}

/// Writes indices behind the first `held` bits of `target`, and keeps the bits around them.
#[cfg_attr(target_pointer_width = "32", inline(never))]
fn join(entries: &[u16], target: &mut [u8], mut held: u32, width: u32, gap: u32) {
    let mut word = u32::from(bytes::u8_at(target, 0)) & bits::mask(held);
    let mut entries = entries.iter();
    for byte in target {
        while held < 8 {
            let Some(&entry) = entries.next() else {
                return *byte = *byte >> held << held | word as u8;
            };
            word |= ((u32::from(entry) + gap) & bits::mask(width)) << held;
            held += width;
        }
        (*byte, word, held) = (word as u8, word >> 8, held - 8);
    }
}
