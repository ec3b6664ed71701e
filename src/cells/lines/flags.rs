//! Sheets into the rows of a mask. A cell's place is its row's number times 32, and its bit.

use super::{Part, SMALL_PALETTE, Sheets};
use crate::bits::bytes::part_mut;
use crate::bits::mask;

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
                return flags.fill(part);
            }
        }
        read(&mut flags);
    }

    /// For lines along x. Neighbours are often the same row of a level, which is tested once.
    #[inline(never)]
    fn write_along(&mut self, sheet: &Sheets) {
        let (mut place, mut tested, mut found) = (sheet.at / ROW, None, 0);
        for &word in sheet.words() {
            if tested != Some(word) {
                (tested, found) = (
                    Some(word),
                    test_word(word, u32::from(sheet.width), usize::from(sheet.len), self.passing)
                        << (sheet.at % ROW),
                );
            }
            let Some(row) = self.rows.get_mut(place) else { return };
            (*row, place) = (*row | found, place + sheet.apart / ROW);
        }
    }

    /// For lines that lie side by side along x.
    #[inline(never)]
    fn write_across(&mut self, sheet: &Sheets) {
        let (mut place, mut shift) = (sheet.at / ROW, 0);
        let (passing, field) =
            (self.passing, mask(u32::from(sheet.width)) as usize % SMALL_PALETTE);
        for _ in 0..usize::from(sheet.len) {
            // The answers come in at the top, so that the loop needs no count of its own.
            let found = sheet
                .words()
                .iter()
                .fold(0, |found, word| found >> 1 | passing >> (word >> shift & field) << 31);
            let Some(row) = self.rows.get_mut(place) else { return };
            *row |= found >> (ROW - sheet.words().len()) << (sheet.at % ROW);
            (place, shift) = (place + sheet.step / ROW, shift + u32::from(sheet.width));
        }
    }

    #[inline(never)]
    fn write_singly(&mut self, sheet: &Sheets, passes: &dyn Fn(usize) -> bool) {
        for (line, &word) in sheet.words().iter().enumerate() {
            for cell in 0..usize::from(sheet.len) {
                let at = sheet.at + line * sheet.apart + cell * sheet.step;
                if let Some(row) = self.rows.get_mut(at / ROW) {
                    let slot = word >> (cell as u32 * u32::from(sheet.width))
                        & mask(u32::from(sheet.width)) as usize;
                    *row |= u32::from(passes(slot)) << (at % ROW);
                }
            }
        }
    }
}

#[inline(always)]
fn test_word(mut word: usize, width: u32, len: usize, passing: u32) -> u32 {
    let (mut found, field) = (0, mask(width) as usize % SMALL_PALETTE);
    for _ in 0..len {
        found = found >> 1 | passing >> (word & field) << 31;
        word >>= width;
    }
    found >> (ROW - len)
}

impl Flags<'_> {
    fn fill(&mut self, part: &Part) {
        if self.large.map_or(self.passing & 1 == 1, |passes| passes(0)) {
            let bits = u32::MAX >> (ROW - part.size[0]) << (part.at % ROW);
            for z in 0..part.size[2] {
                let rows = part_mut(self.rows, (part.at + z * part.steps[2]) / ROW, part.size[1]);
                rows.iter_mut().for_each(|row| *row |= bits);
            }
        }
    }

    pub(crate) fn write(&mut self, sheet: &Sheets) {
        match self.large {
            Some(passes) => self.write_singly(sheet, passes),
            None if sheet.step == 1 => self.write_along(sheet),
            None => self.write_across(sheet),
        }
    }
}
