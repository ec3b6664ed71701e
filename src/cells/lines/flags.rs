//! Lines into the rows of a mask. A cell's place is its row's number times 32, and its bit.

use super::{Lines, Part, SMALL_PALETTE, Sink};
use crate::bits::{self, mask};

const ROW: usize = u32::BITS as usize;

/// The sink that writes which cells pass a test. Their bits start out clear.
pub(crate) struct Flags<'a> {
    /// A bit for each entry of a small palette that passes.
    passing: u32,
    /// What a larger one asks instead.
    large: Option<&'a dyn Fn(usize) -> bool>,
    rows: &'a mut [u32],
}

impl<'a> Flags<'a> {
    pub(crate) const ROW: usize = ROW;

    /// Tests each of a palette's entries, and has `read` hand over the lines only if they differ.
    #[inline(always)]
    pub(crate) fn read(
        part: &Part,
        entries: usize,
        passes: &'a dyn Fn(usize) -> bool,
        rows: &'a mut [u32],
        read: impl FnOnce(&mut Self),
    ) {
        let mut flags = Self { passing: 0, large: Some(passes), rows };
        if entries <= SMALL_PALETTE {
            flags.passing = (0..entries).rfold(0, |bits, slot| bits << 1 | u32::from(passes(slot)));
            flags.large = None;
            if flags.passing == 0 {
                return;
            } else if flags.passing == u32::MAX >> (SMALL_PALETTE - entries) {
                return part.fill(&mut flags);
            }
        }
        read(&mut flags);
    }

    #[inline(always)]
    fn passes(&self, slot: usize) -> bool {
        self.large.map_or(self.passing.wrapping_shr(slot as u32) & 1 == 1, |passes| passes(slot))
    }

    /// A bit for each cell of a line.
    #[inline(always)]
    fn test_line(&self, lines: &Lines<'_>, first: usize) -> u32 {
        let &Lines { fields, width, len, skip, .. } = lines;
        let mut bit = first * width as usize;
        if width == 0 {
            return if self.passes(0) { u32::MAX >> (ROW - len) } else { 0 };
        }
        // The answers come in at the top, so that the loops need no count of their own.
        let mut found = 0;
        if self.large.is_some() || skip != 1 || len == 1 {
            for _ in 0..len {
                found =
                    found >> 1 | u32::from(self.passes(bits::field_at(fields, bit, width))) << 31;
                bit += skip * width as usize;
            }
        } else {
            let mut left = len;
            while left != 0 {
                let count = left.min(bits::fields_per_word(width));
                found = test_word(bits::word_at(fields, bit), width, count, self.passing, found);
                (left, bit) = (left - count, bit + count * width as usize);
            }
        }
        found >> (ROW - len)
    }
}

#[inline(never)]
fn test_word(mut word: usize, width: u32, count: usize, passing: u32, mut found: u32) -> u32 {
    let field = mask(width) % u32::BITS;
    for _ in 0..count {
        found = found >> 1 | passing >> (word as u32 & field) << 31;
        word >>= width;
    }
    found
}

impl Sink for Flags<'_> {
    fn line(&mut self, lines: &Lines<'_>, first: usize, at: usize, count: usize) {
        let found = self.test_line(lines, first);
        if found == 0 {
            return;
        }
        // Which rows get bits, how far apart they lie, and the bits that each gets.
        let repeats = u32::MAX >> (ROW - count);
        let (mut chosen, step, bits) = match lines.step {
            1 => (repeats, lines.apart, found),
            step => (found, step, repeats),
        };
        let (mut place, bits) = (at / ROW, bits << (at % ROW));
        while chosen != 0
            && let Some(row) = self.rows.get_mut(place)
        {
            if chosen & 1 == 1 {
                *row |= bits;
            }
            (chosen, place) = (chosen >> 1, place + step / ROW);
        }
    }

    fn exceptions(&mut self, lines: &Lines<'_>, first: usize, at: usize, mut cells: u32) {
        let Some(&(mut row)) = self.rows.get(at / ROW) else { return };
        let mut bit = first * lines.width as usize;
        cells <<= at % ROW;
        row &= !cells;
        while cells != 0 {
            let rest = cells & (cells - 1);
            if self.passes(1 + bits::field_at(lines.fields, bit, lines.width)) {
                row |= cells ^ rest;
            }
            (cells, bit) = (rest, bit + lines.width as usize);
        }
        if let Some(stored) = self.rows.get_mut(at / ROW) {
            *stored = row;
        }
    }
}
