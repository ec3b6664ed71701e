//! Kernels for 64-bit machines, with a copy of each for every width up to 8. Eight fields fill a
//! whole number of bytes, so every shift is a constant.
//!
//! Each does as much as it can from the start and returns how many fields that was; the general
//! kernels finish the rest. On 32-bit machines, where flash is dear, they do nothing.

use super::bytes::{load, number, tail, tail_mut};
use crate::stored::Stored;

macro_rules! for_width {
    ($width:expr, $kernel:ident $(::<$($generic:ty),*>)? ($($argument:expr),*)) => {
        match if usize::BITS == 64 { $width } else { 0 } {
            1 => $kernel::<1, $($($generic),*)?>($($argument),*),
            2 => $kernel::<2, $($($generic),*)?>($($argument),*),
            3 => $kernel::<3, $($($generic),*)?>($($argument),*),
            4 => $kernel::<4, $($($generic),*)?>($($argument),*),
            5 => $kernel::<5, $($($generic),*)?>($($argument),*),
            6 => $kernel::<6, $($($generic),*)?>($($argument),*),
            7 => $kernel::<7, $($($generic),*)?>($($argument),*),
            8 => $kernel::<8, $($($generic),*)?>($($argument),*),
            _ => 0,
        }
    };
}

/// Overwrites the fields from `first` on, if they start on a whole group.
#[inline]
pub(super) fn pack(stream: &mut [u8], first: usize, width: u32, fields: &[u16]) -> usize {
    fn kernel<const WIDTH: usize>(stream: &mut [u8], fields: &[u16]) -> usize {
        let groups = stream.as_chunks_mut::<WIDTH>().0.iter_mut().zip(fields.as_chunks::<8>().0);
        let done = 8 * groups.len();
        for (bytes, group) in groups {
            // Neighbours are joined in pairs, and the pairs in pairs, within a word.
            let four = |first: usize| {
                let lanes = (0..4)
                    .fold(0, |word, lane| word | u64::from(group[first + lane]) << (16 * lane));
                let pairs =
                    (lanes | lanes >> (16 - WIDTH)) & (((1 << (2 * WIDTH)) - 1) * 0x1_0000_0001);
                (pairs | pairs >> (32 - 2 * WIDTH)) & ((1 << (4 * WIDTH)) - 1)
            };
            let word = four(0) | four(4) << (4 * WIDTH);
            *bytes = *word.to_le_bytes().first_chunk().unwrap_or(bytes);
        }
        done
    }
    if !first.is_multiple_of(8) || fields.len() < 8 {
        return 0;
    }
    for_width!(width, kernel(tail_mut(stream, first / 8 * width as usize), fields))
}

/// Reads the fields from `first` on, if they start on a whole group.
#[inline]
pub(crate) fn unpack_groups(stream: &[u8], first: usize, width: u32, out: &mut [u16]) -> usize {
    fn kernel<const WIDTH: usize>(stream: &[u8], out: &mut [u16]) -> usize {
        let groups = out.as_chunks_mut::<8>().0.iter_mut().zip(stream.as_chunks::<WIDTH>().0);
        let done = 8 * groups.len();
        for (fields, bytes) in groups {
            *fields = core::array::from_fn(|place| {
                (number(bytes) >> (place * WIDTH)) as u16 & ((1 << WIDTH) - 1)
            });
        }
        done
    }
    if !first.is_multiple_of(8) {
        return 0;
    }
    for_width!(width, kernel(tail(stream, first / 8 * width as usize), out))
}

/// How many fields are certainly below `limit`: all, or none.
#[inline]
pub(super) fn all_below(stream: &[u8], fields: usize, width: u32, limit: usize) -> usize {
    fn kernel<const WIDTH: usize>(stream: &[u8], fields: usize, limit: usize) -> usize {
        if WIDTH == 8 {
            let largest = stream.iter().take(fields).fold(0, |largest, &field| field.max(largest));
            return if usize::from(largest) < limit { fields } else { 0 };
        }
        let step = 8 / WIDTH * WIDTH;
        let per_word = 8 * step / WIDTH;
        let ones = (0..per_word).fold(0u64, |ones, place| ones | 1 << (place * WIDTH));
        let top = ones << (WIDTH - 1);
        // With the limit in the upper half, a field is too large when its top bit is set and its
        // other bits carry into that bit.
        let (low, bias) = (top - ones, ones * ((1 << WIDTH) - limit as u64));
        let excess = |word: u64| word & ((word & low) + bias);
        let whole = stream.get(..fields / per_word * step).unwrap_or_default();
        let (mut found, mut done) = (0, 0);
        if step == 8 {
            found =
                whole.as_chunks::<8>().0.iter().fold(0, |found, word| found | excess(number(word)));
            done = whole.len();
        }
        // Each word reaches into the next one's bytes, so eight are taken at a time.
        while let Some(block) = whole.get(done..).and_then(<[u8]>::first_chunk::<64>) {
            let word = |place: usize| {
                block.get(place * step..).and_then(<[u8]>::first_chunk::<8>).map_or(0, number)
            };
            found |= (0..8).fold(0, |found, place| found | excess(word(place)));
            done += 8 * step;
        }
        // The last word may hold fewer fields.
        let mut left = fields - done / step * per_word;
        while left != 0 {
            let count = left.min(per_word);
            found |= excess(load::<8>(stream, done)) & u64::MAX >> (64 - count * WIDTH);
            (done, left) = (done + step, left - count);
        }
        if found & top == 0 { fields } else { 0 }
    }
    if 2 * limit <= 1 << width {
        return 0;
    }
    for_width!(width, kernel(stream, fields, limit))
}

/// Writes `entry(field)` for the fields from the first on. Every field is below `entries`.
#[inline]
pub(crate) fn expand<T: Stored + Copy>(
    stream: &[u8],
    width: u32,
    entries: usize,
    entry: impl Fn(usize) -> T,
    out: &mut [T],
) -> usize {
    fn kernel<const WIDTH: usize, T: Stored + Copy>(
        stream: &[u8],
        entries: usize,
        entry: &impl Fn(usize) -> T,
        out: &mut [T],
    ) -> usize {
        let groups = stream.as_chunks::<WIDTH>().0;
        #[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "ssse3"))]
        if WIDTH <= 6 && size_of::<T>() == 2 {
            return super::shuffle::expand::<WIDTH, T>(stream, entry, out);
        }
        // As many fields at once as keep the table within 512 bytes.
        match (WIDTH, size_of::<T>()) {
            (1, _) => by_table::<WIDTH, 4, 16, T>(groups, 16, entry, out),
            (2, _) => by_table::<WIDTH, 2, 16, T>(groups, 16, entry, out),
            (3, _) => by_table::<WIDTH, 2, 64, T>(groups, 64, entry, out),
            (4..=7, _) => by_table::<WIDTH, 1, 128, T>(groups, entries, entry, out),
            (_, 2) => by_table::<WIDTH, 1, 256, T>(groups, entries, entry, out),
            _ => 0,
        }
    }
    for_width!(width, kernel::<T>(stream, entries, &entry, out))
}

/// Looks up `RUN` fields at once, in a table of which `rows` rows are needed.
#[inline(never)] // The tables of all widths would otherwise share one frame.
fn by_table<const WIDTH: usize, const RUN: usize, const ROWS: usize, T: Copy>(
    groups: &[[u8; WIDTH]],
    rows: usize,
    entry: &impl Fn(usize) -> T,
    out: &mut [T],
) -> usize {
    let mut table = [[entry(0); RUN]; ROWS];
    for (fields, row) in table.iter_mut().take(rows).enumerate() {
        *row = core::array::from_fn(|place| entry(fields >> (place * WIDTH) & ((1 << WIDTH) - 1)));
    }
    let groups = out.as_chunks_mut::<8>().0.iter_mut().zip(groups);
    let done = 8 * groups.len();
    for (cells, bytes) in groups {
        // Sky and rock come in long runs, which need one look-up.
        let (word, first) = (number(bytes), number(bytes) & ((1 << WIDTH) - 1));
        if RUN == 1 && word >> WIDTH == word & ((1 << (7 * WIDTH)) - 1) {
            *cells = [table[first as usize % ROWS][0]; 8];
            continue;
        }
        for (place, run) in cells.as_chunks_mut::<RUN>().0.iter_mut().enumerate() {
            let (bit, len) = (place * RUN * WIDTH, RUN * WIDTH);
            let byte = |at: usize| bytes.get(at).map_or(0, |&byte| usize::from(byte));
            let pair = if bit % 8 + len > 8 {
                byte(bit / 8) | byte(bit / 8 + 1) << 8
            } else {
                byte(bit / 8)
            };
            *run = table[(pair >> (bit % 8) & ((1 << len) - 1)) % ROWS];
        }
    }
    done
}

/// A kernel that gives up is covered for by the general ones, so only these tests would notice.
#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use std::vec::Vec;

    use super::super::{packed_len, put};
    use super::*;

    #[derive(Clone, Copy, PartialEq)]
    struct Cell(u16);

    impl Stored for Cell {
        const BYTES: usize = 2;

        fn to_stored(self) -> u32 {
            self.0.into()
        }

        fn from_stored(stored: u32) -> Self {
            Self(stored as u16)
        }
    }

    fn stream_of(fields: &[u16], width: u32) -> Vec<u8> {
        let mut stream = std::vec![0; packed_len(fields.len(), width)];
        for (index, &field) in fields.iter().enumerate() {
            put(&mut stream, index, width, field.into());
        }
        stream
    }

    #[test]
    fn every_whole_group_is_taken_on() {
        for (width, len) in (1..=8).flat_map(|width| [8, 64, 512].map(|len| (width, len))) {
            let fields: Vec<u16> = (0..len + 8).map(|n| (n * 37 % (1 << width)) as u16).collect();
            let stream = stream_of(&fields, width);

            let mut packed = stream_of(&std::vec![0; len + 8], width);
            assert_eq!(pack(&mut packed, 0, width, &fields[..8]), 8);
            assert_eq!(pack(&mut packed, 8, width, &fields[8..]), len);
            assert_eq!(packed, stream);

            let mut unpacked = std::vec![0; len];
            assert_eq!(unpack_groups(&stream, 8, width, &mut unpacked), len);
            assert_eq!(unpacked, fields[8..]);

            let entry = |field: usize| Cell(field as u16 * 3 + 0x100);
            let mut cells = std::vec![Cell(0); len + 8];
            let done = expand(&stream, width, 1 << width, entry, &mut cells);
            // The vector kernels leave whatever is less than a vector.
            assert!(stream.len() - packed_len(done, width) < 16, "{done} of {len} at {width} bits");
            assert!(cells[..done].iter().zip(&fields).all(|(&cell, &n)| cell == entry(n.into())));
        }
    }

    #[test]
    fn a_stream_is_vouched_for_exactly_when_it_is_sound() {
        for (width, len) in (2..=8).flat_map(|width| [5, 27, 301].map(|len| (width, len))) {
            let full = (1 << width) - 1;
            for limit in [full / 2 + 2, full] {
                let mut fields = std::vec![limit as u16 - 1; len];
                // Ones follow the last field, and are no part of the stream.
                fields.extend([full as u16; 32]);
                assert_eq!(all_below(&stream_of(&fields, width), len, width, limit), len);
                for bad in 0..len {
                    let mut stream = std::vec![0; packed_len(len, width)];
                    put(&mut stream, bad, width, limit);
                    assert_eq!(all_below(&stream, len, width, limit), 0);
                }
            }
        }
    }
}
