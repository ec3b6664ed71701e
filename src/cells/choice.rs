//! Changing a mask's bits for the cells that have one of some chosen palette entries.
//!
//! Most tests single out an entry or two, such as air or a lamp, and then a whole word of plain indices
//! is compared with each where it lies. Gathering them first would make light a seventh slower. In
//! all other cases the indices are gathered, and looked up one by one.

use super::lines::Part;
use super::table::SMALL_PALETTE;
use super::{Indices, Lines, StoredBox};
use crate::bits::{self, bytes};

/// The cells in a row of a mask.
pub(super) const ROW_BITS: usize = u32::BITS as usize;

/// A bit for each chosen entry of a small palette, and for each that it has.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub(super) chosen: u32,
    pub(super) all: u32,
}

impl Choice {
    /// Clears the bits of the chosen cells.
    pub(super) fn clear(self, stored: &mut StoredBox<'_>, part: &Part, rows: &mut [u32]) {
        stored.walk(part, &mut |lines| self.change(lines, u32::MAX, rows));
    }

    /// Inverts the bits of the chosen cells.
    pub(super) fn flip(self, stored: &mut StoredBox<'_>, part: &Part, rows: &mut [u32]) {
        let others = self.all & !self.chosen;
        if others == 0 {
            // The indices then do not matter.
            let cells = u32::MAX >> (ROW_BITS - part.size[0]) << (part.at % ROW_BITS);
            for layer in 0..part.size[2] {
                layer_of(part, layer, rows).iter_mut().for_each(|row| *row ^= cells);
            }
            return;
        }
        let without_one = |bits: u32| bits & bits.wrapping_sub(1);
        let is_inverted = without_one(self.chosen) != 0 && without_one(without_one(others)) == 0;
        let few = if is_inverted { others } else { self.chosen };
        let second = without_one(few);
        if without_one(second) != 0 || !matches!(stored.indices, Indices::Plain(_)) {
            return stored.walk(part, &mut |lines| self.change(lines, 0, rows));
        }
        flip_plain(stored, part, bits::lowest_bit(few), !is_inverted, rows);
        // All but two entries are all but the first, less the second.
        if second != 0 {
            flip_plain(stored, part, bits::lowest_bit(second), true, rows);
        }
    }

    /// Inverts the bits of a batch's chosen cells, after it has set those that are in `set_first`.
    fn change(self, lines: &Lines, set_first: u32, rows: &mut [u32]) {
        let used = (1 << (lines.len * lines.width)) - 1;
        let mut words = lines.words();
        let mut place = lines.at;
        // Neighbouring lines are often equal, and a run of them is looked up once.
        while let [word, ..] = words {
            let run = words.iter().take_while(|&other| (other ^ word) & used == 0).count();
            let cells = self.look_up(*word, lines);
            // The run is a rectangle in the mask. One side lies along x, and the other picks rows.
            let whole_run = u32::MAX >> (ROW_BITS - run);
            let (along_x, mut picked, to_next_row) = match lines.to_next_cell {
                1 => (cells, whole_run, lines.to_next_line / ROW_BITS),
                step => (whole_run, cells, step / ROW_BITS),
            };
            let bits = along_x << (place % ROW_BITS);
            let mut at = place / ROW_BITS;
            while picked != 0
                && let Some(row) = rows.get_mut(at)
            {
                if picked & 1 == 1 {
                    *row = (*row | bits & set_first) ^ bits;
                }
                picked >>= 1;
                at += to_next_row;
            }
            words = bytes::tail(words, run);
            place += run * lines.to_next_line;
        }
    }

    /// A bit for each chosen cell of a line.
    fn look_up(self, mut word: usize, lines: &Lines) -> u32 {
        let field = bits::mask(lines.width.into()) as usize % SMALL_PALETTE;
        let mut found = (self.chosen & 1).wrapping_neg();
        if field != 0 {
            // The answers come in at the top, so that the loop needs no place of its own.
            for _ in 0..lines.len {
                found = found >> 1 | self.chosen >> (word & field) << 31;
                word >>= lines.width;
            }
        }
        found >> (ROW_BITS - usize::from(lines.len))
    }
}

/// A mask's rows in one layer of a part.
fn layer_of<'a>(part: &Part, layer: usize, rows: &'a mut [u32]) -> &'a mut [u32] {
    bytes::part_mut(rows, (part.at + layer * part.steps[2]) / ROW_BITS, part.size[1])
}

/// Some cells side by side in each row of a plain box, whose indices fit a word.
struct Strip<'a> {
    stream: &'a [u8],
    /// The stream's bits from one row to the next.
    row_bits: usize,
    /// The index that is looked for.
    index: usize,
    /// A bit for each cell, and the same or none if the cells that differ are the ones to flip.
    cells: u32,
    if_equal: u32,
    shift: usize,
}

/// Inverts the bits of a plain box's cells that have this index, or of all others.
#[inline(never)] // It is called twice.
fn flip_plain(
    stored: &StoredBox<'_>,
    part: &Part,
    index: usize,
    flips_equal: bool,
    rows: &mut [u32],
) {
    static BY_WIDTH: [fn(&mut [u32], &Strip<'_>, usize); 5] =
        [flip_strip::<1>, flip_strip::<2>, flip_strip::<3>, flip_strip::<4>, flip_strip::<5>];
    let width = usize::from(stored.width);
    let Indices::Plain(stream) = stored.indices else { return };
    let Some(flip_strip) = BY_WIDTH.get(width.wrapping_sub(1)) else { return };
    let row_bits = stored.crop.width() * width;
    let layer_bits = row_bits * usize::from(stored.crop.size[1]);
    let mut done = 0;
    while done < part.size[0] {
        let len = bits::fields_per_word(width as u32).min(part.size[0] - done);
        let cells = u32::MAX >> (ROW_BITS - len);
        let if_equal = if flips_equal { cells } else { 0 };
        let strip =
            Strip { stream, row_bits, index, cells, if_equal, shift: part.at % ROW_BITS + done };
        let mut bit =
            (part.from[0] + done) * width + part.from[1] * row_bits + part.from[2] * layer_bits;
        for layer in 0..part.size[2] {
            flip_strip(layer_of(part, layer, rows), &strip, bit);
            bit += layer_bits;
        }
        done += len;
    }
}

fn flip_strip<const WIDTH: u32>(rows: &mut [u32], strip: &Strip<'_>, mut bit: usize) {
    let pattern = strip.index.wrapping_mul(const { grouped(WIDTH, 1) });
    for row in rows {
        let differences = bits::word_at(strip.stream, bit) ^ pattern;
        let mut differs = (0..WIDTH).fold(0, |any, place| any | differences >> place);
        // Each index's answer is in its lowest bit. They close up in pairs, then fours, and so on.
        let mut close_up = |group: u32, places: usize| {
            if WIDTH > 1 && group < fields(WIDTH) {
                differs &= places;
                differs |= differs >> (group * (WIDTH - 1));
            }
        };
        close_up(1, const { grouped(WIDTH, 1) });
        close_up(2, const { grouped(WIDTH, 2) });
        close_up(4, const { grouped(WIDTH, 4) });
        close_up(8, const { grouped(WIDTH, 8) });
        close_up(16, const { grouped(WIDTH, 16) });
        *row ^= (differs as u32 & strip.cells ^ strip.if_equal) << strip.shift;
        bit += strip.row_bits;
    }
}

/// The indices in a word, which has lost up to seven bits to its alignment.
const fn fields(width: u32) -> u32 {
    (usize::BITS - 7) / width
}

/// The places of the indices' lowest bits, once they have closed up in groups of this size.
const fn grouped(width: u32, group: u32) -> usize {
    let mut places = 0;
    let mut field = 0;
    while field < fields(width) {
        places |= 1 << ((field - field % group) * width + field % group);
        field += 1;
    }
    places
}

#[cfg(test)]
mod tests {
    use std::vec;

    use super::*;
    use crate::grid::{Crop, Region};

    #[test]
    fn changing_a_box_equals_looking_up_each_cell_at_every_width_and_offset() {
        let mut state = 1u32;
        let mut random = |limit: u32| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            ((u64::from(state) * u64::from(limit)) >> 32) as u32
        };
        for _ in 0..4000 {
            let count = 1 + random(32) / (1 + random(6));
            let width = bits::width_for(count as usize);
            let crop = Crop { min: [0; 3], size: [1 + random(32) as u8, 3, 2] };
            let mut stream = vec![0xFF; bits::packed_len(crop.volume(), width)];
            for cell in 0..crop.volume() {
                bits::put(&mut stream, cell, width, random(count) as usize);
            }
            let all = u32::MAX >> (32 - count);
            let few = 1 << random(count) | 1 << random(count);
            let chosen = [few, !few, random(u32::MAX)][random(3) as usize] & all;
            let corner = [random(8) as i32 - 4, 1, 0];
            let cells = Region::sized(corner, [1 + random(32), 2, 2]).intersection(crop.region());
            let stored = &mut StoredBox {
                chunk: &crop.region(),
                crop,
                palette: &[],
                width: width as u8,
                has_gaps: false,
                is_over_air: true,
                indices: Indices::Plain(&stream),
            };
            let Some(part) = Part::of(stored, &cells, &corner, [1, 32, 64]) else { continue };

            let clears = chosen == 0 || random(4) == 0;
            let mut rows = [(); 4].map(|()| random(u32::MAX));
            let mut expected = rows;
            for pos @ [x, y, z] in cells {
                let index = bits::get(&stream, crop.index(pos).unwrap(), width);
                let row = &mut expected[(y - 1 + 2 * z) as usize];
                let bit = (chosen >> index & 1) << (x - corner[0]);
                *row = if clears { *row & !bit } else { *row ^ bit };
            }
            let change = if clears { Choice::clear } else { Choice::flip };
            change(Choice { chosen, all }, stored, &part, &mut rows);
            assert_eq!(rows, expected);
        }
    }
}
