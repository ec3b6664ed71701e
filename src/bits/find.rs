//! Searching a run of little-endian numbers, a word at a time.

use super::bytes::number;
use super::stream::WORD;

/// The place of the first `wanted` among the `size`-byte numbers in `bytes`. `size` is 2 or 4.
#[inline(always)]
pub(crate) fn find(bytes: &[u8], size: usize, wanted: u32) -> Option<usize> {
    let bits = 8 * size as u32;
    let ones = usize::MAX / (usize::MAX >> (usize::BITS - bits));
    let pattern = ones * wanted as usize;
    // Subtracting 1 borrows into the top bit of the lowest field that is zero, and of none below.
    let matches = |word: usize| {
        let differences = word ^ pattern;
        differences.wrapping_sub(ones) & !differences & ones << (bits - 1)
    };
    let (words, rest) = bytes.as_chunks::<WORD>();
    let mut before = 0;
    for word in words {
        let found = matches(number(word) as usize);
        if found != 0 {
            return Some(before + (found.trailing_zeros() / bits) as usize);
        }
        before += WORD / size;
    }
    let place = match size {
        2 => rest.as_chunks::<2>().0.iter().position(|field| number(field) == wanted.into()),
        _ => rest.as_chunks::<4>().0.iter().position(|field| number(field) == wanted.into()),
    };
    Some(before + place?)
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    #[test]
    fn agrees_with_a_plain_search_at_every_length() {
        let values = [0x8000_8000u32, 1, 0, 0x8001, 1, 0xFFFF_FFFF, 0x100, 0x0001_0000, 7];
        for (size, len) in [2, 4].into_iter().flat_map(|size| (0..50).map(move |len| (size, len))) {
            let cut = |value: u32| value & (u32::MAX >> (32 - 8 * size));
            let list: Vec<_> = (0..len)
                .map(|n| if n % 3 == 0 { values[n / 3 % 9] } else { n as u32 })
                .map(cut)
                .collect();
            let bytes: Vec<_> =
                list.iter().flat_map(|value| value.to_le_bytes().into_iter().take(size)).collect();
            for wanted in values.into_iter().chain(0..50).map(cut) {
                assert_eq!(
                    super::find(&bytes, size, wanted),
                    list.iter().position(|&value| value == wanted)
                );
            }
        }
    }
}
