//! Which of a stream's palette indices name one of some chosen entries.
//!
//! Most tests single out an entry or two, such as air or a lamp, and then whole words of indices are
//! compared with each. Nothing is assumed of the stream, which may be a damaged level's.

use super::Span;
use crate::bits;
use crate::grid::Crop;

/// A palette of up to this many entries has a bit for each in a word.
pub(crate) const SMALL: usize = u32::BITS as usize;

#[derive(Clone, Copy)]
pub(crate) struct Sieve<'a> {
    pub(crate) stream: &'a [u8],
    /// At most 5.
    pub(crate) width: u32,
    /// A bit for each chosen entry.
    pub(crate) chosen: u32,
}

/// Some cells side by side in each row, whose indices fit a word.
struct Strip<'a> {
    stream: &'a [u8],
    /// The stream's bits from one row to the next.
    apart: usize,
    /// The entry that is looked for, in every field.
    pattern: u32,
    /// A bit for each cell, and the same or none if the cells that differ are the ones to flip.
    cells: u32,
    if_equal: u32,
    shift: u32,
}

type Kernel = fn(&mut [u32], &Strip<'_>, usize);

/// For each width: its kernel, the fields that it takes at once, and the lowest bit of each.
static KERNELS: [(Kernel, u32, u32); 5] =
    [kernel::<1>(), kernel::<2>(), kernel::<3>(), kernel::<4>(), kernel::<5>()];

impl Sieve<'_> {
    /// A bit for each of up to 32 indices from the `first`.
    #[inline(never)]
    pub(crate) fn line(&self, first: usize, len: usize) -> u32 {
        let (width, mut found, mut done) = (self.width, 0, 0);
        if width == 0 {
            return (self.chosen & 1).wrapping_neg() >> (SMALL - len);
        }
        while done < len {
            let count = bits::fields_per_word(width).min(len - done);
            let word = bits::word_at(self.stream, (first + done) * width as usize);
            found = self.look_up(word, count, found);
            done += count;
        }
        found >> (SMALL - len)
    }

    /// The answers come in at the top, so that the loop needs no count of its own.
    #[inline(never)]
    fn look_up(&self, mut word: usize, count: usize, mut found: u32) -> u32 {
        let field = bits::mask(self.width) as usize % SMALL;
        for _ in 0..count {
            found = found >> 1 | self.chosen >> (word & field) << 31;
            word >>= self.width;
        }
        found
    }

    /// Inverts the bits of a span's chosen cells, where the stream has an index for each cell of
    /// `stored`. `entries` has a bit for each entry of the palette.
    #[inline(always)]
    pub(crate) fn flip_box(&self, stored: &Crop, span: &Span, entries: u32, rows: &mut [u32]) {
        let without_one = |bits: u32| bits & bits.wrapping_sub(1);
        let (chosen, others) = (self.chosen & entries, entries & !self.chosen);
        let is_inverted = without_one(chosen) != 0 && without_one(without_one(others)) == 0;
        let mut few = if is_inverted { others } else { chosen };
        if others == 0 {
            return span.flip(rows);
        } else if without_one(without_one(few)) != 0 {
            return self.flip_singly(stored, span, rows);
        }
        // All but two entries are all but the first, less the second.
        let (mut entry, mut flips_equal) = (0, !is_inverted);
        while few != 0 {
            if few & 1 == 1 {
                self.flip_entry(stored, span, (entry, flips_equal), rows);
                flips_equal = true;
            }
            (few, entry) = (few >> 1, entry + 1);
        }
    }

    #[inline(never)]
    fn flip_singly(&self, stored: &Crop, span: &Span, rows: &mut [u32]) {
        for z in 0..span.size[2].into() {
            let mut first = span.first_cell(z, stored);
            for row in span.rows(z, rows) {
                *row ^= self.line(first, span.size[0].into()) << span.shift;
                first += stored.width();
            }
        }
    }

    #[inline(never)]
    fn flip_entry(&self, stored: &Crop, span: &Span, wanted: (u32, bool), rows: &mut [u32]) {
        let (width, (entry, flips_equal)) = (self.width as usize, wanted);
        let Some(&(kernel, fields, ones)) = KERNELS.get(width.wrapping_sub(1)) else { return };
        let (apart, pattern) = (stored.width() * width, entry.wrapping_mul(ones));
        let mut strip =
            Strip { stream: self.stream, apart, pattern, cells: 0, if_equal: 0, shift: 0 };
        let (mut done, len) = (0, u32::from(span.size[0]));
        while done < len {
            strip.cells = bits::mask(fields.min(len - done));
            strip.if_equal = if flips_equal { strip.cells } else { 0 };
            strip.shift = u32::from(span.shift) + done;
            let mut bit = (span.first_cell(0, stored) + done as usize) * width;
            for z in 0..span.size[2].into() {
                kernel(span.rows(z, rows), &strip, bit);
                bit += apart * usize::from(stored.size[1]);
            }
            done += fields;
        }
    }
}

/// The fields that four bytes hold from any field's first bit on.
const fn fields(width: u32) -> u32 {
    (24 + (1 << width.trailing_zeros())) / width
}

/// The places of the fields' lowest bits once they have been moved together in groups of this size.
const fn grouped(width: u32, group: u32) -> u32 {
    let (mut places, mut field) = (0, 0);
    while field < fields(width) {
        places |= 1 << ((field - field % group) * width + field % group);
        field += 1;
    }
    places
}

const fn kernel<const WIDTH: u32>() -> (Kernel, u32, u32) {
    (flip_strip::<WIDTH>, fields(WIDTH), grouped(WIDTH, 1))
}

fn flip_strip<const WIDTH: u32>(rows: &mut [u32], strip: &Strip<'_>, mut bit: usize) {
    for row in rows {
        let differences = bits::word_at(strip.stream, bit) as u32 ^ strip.pattern;
        let mut differs = (0..WIDTH).fold(0, |any, place| any | differences >> place);
        if WIDTH > 1 {
            // Each field's answer is in its lowest bit. They close up in pairs, then fours, and so on.
            let gap = WIDTH - 1;
            differs &= const { grouped(WIDTH, 1) };
            differs = (differs | differs >> gap) & const { grouped(WIDTH, 2) };
            differs = (differs | differs >> (2 * gap)) & const { grouped(WIDTH, 4) };
            differs |= differs >> (4 * gap);
            if const { fields(WIDTH) > 8 } {
                differs &= const { grouped(WIDTH, 8) };
                differs |= differs.unbounded_shr(8 * gap);
            }
        }
        *row ^= (differs & strip.cells ^ strip.if_equal) << strip.shift;
        bit += strip.apart;
    }
}

#[cfg(test)]
mod tests {
    use std::vec;

    use super::*;
    use crate::cells::Parts;
    use crate::grid::Region;

    #[test]
    fn flipping_a_box_equals_looking_up_each_cell_at_every_width_and_offset() {
        let mut state = 1u32;
        let mut random = |limit: u32| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            ((u64::from(state) * u64::from(limit)) >> 32) as u32
        };
        for _ in 0..3000 {
            let count = 1 + random(32) / (1 + random(6));
            let (width, entries) = (bits::width_for(count as usize), u32::MAX >> (32 - count));
            let crop = Crop { min: [0; 3], size: [1 + random(32) as u8, 3, 2] };
            let mut stream = vec![0xFF; bits::packed_len(crop.volume(), width)];
            for cell in 0..crop.volume() {
                bits::put(&mut stream, cell, width, random(count) as usize);
            }
            let few = 1 << random(count) | 1 << random(count);
            let chosen = [few, !few, random(u32::MAX)][random(3) as usize];
            let corner = [random(8) as i32 - 4, 1, 0];
            let cells = Region::sized(corner, [1 + random(32), 2, 2]).intersection(crop.region());
            let piece = Parts { cells, origin: [0; 3], index: 0 };
            let Some(span) = Span::of(&crop, &piece, &corner, 2) else { continue };

            let mut rows = [(); 4].map(|()| random(u32::MAX));
            let mut expected = rows;
            for pos @ [x, y, z] in cells {
                let index = bits::get(&stream, crop.index(pos).unwrap(), width);
                expected[(y - 1 + 2 * z) as usize] ^= (chosen >> index & 1) << (x - corner[0]);
            }
            Sieve { stream: &stream, width, chosen }.flip_box(&crop, &span, entries, &mut rows);
            assert_eq!(rows, expected);
        }
    }
}
