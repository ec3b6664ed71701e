//! Searching a run of little-endian numbers.

use super::bytes::number;

/// The place of the first `wanted` among the `size`-byte numbers in `bytes`. `size` is 2 or 4.
#[inline(always)]
pub(crate) fn find(bytes: &[u8], size: usize, wanted: u32) -> Option<usize> {
    #[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2"))]
    if size == 2 && super::find_vectors::LENS.contains(&bytes.len()) {
        return super::find_vectors::find(bytes, wanted as u16);
    }
    if usize::BITS == 64 {
        return match size {
            2 => find_without_branches(bytes.as_chunks::<2>().0, wanted),
            _ => find_without_branches(bytes.as_chunks::<4>().0, wanted),
        };
    }
    match size {
        2 => bytes.as_chunks::<2>().0.iter().position(|field| number(field) as u32 == wanted),
        _ => bytes.as_chunks::<4>().0.iter().position(|field| number(field) as u32 == wanted),
    }
}

/// On a deep pipeline, a wrong guess at where the search ends costs more than searching it all, and
/// this loop becomes vector code. There are at most 2¹⁵ fields, so a place fits a signed lane.
#[inline(always)]
fn find_without_branches<const N: usize>(fields: &[[u8; N]], wanted: u32) -> Option<usize> {
    let (mut first, mut place) = (0i16, i16::MIN);
    for field in fields {
        let equal = -i16::from(number(field) as u32 == wanted);
        (first, place) = (first.min(place & equal), place.wrapping_add(1));
    }
    (first != 0).then(|| first.wrapping_sub(i16::MIN) as usize)
}

/// How many values at the start of a row equal `value`.
#[inline]
pub(crate) fn equal_len(row: &[u32], value: u32) -> usize {
    // Most rows are of one value, and a test that never stops early becomes vector code.
    if usize::BITS == 64 && row.iter().fold(0, |bits, cell| bits | cell ^ value) == 0 {
        return row.len();
    }
    row.iter().take_while(|&&cell| cell == value).count()
}

/// A bit for each place at which two rows of up to 32 values differ.
#[inline]
pub(crate) fn differences(these: &[u32], those: &[u32]) -> u32 {
    let pairs = these.iter().zip(those);
    if usize::BITS == 64 {
        // Most rows differ everywhere or nowhere, and counting becomes vector code.
        let count: u32 = pairs.clone().map(|(this, that)| u32::from(this != that)).sum();
        if count == 0 || count as usize == these.len() {
            return u32::MAX.unbounded_shr(u32::BITS - count);
        }
    }
    pairs.rfold(0, |bits, (this, that)| bits << 1 | u32::from(this != that))
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    #[test]
    fn agrees_with_a_plain_search_at_every_length() {
        let values = [0x8000_8000u32, 1, 0, 0x8001, 1, 0xFFFF_FFFF, 0x100, 0x0001_0000, 7];
        for (size, len) in [2, 4].into_iter().flat_map(|size| (0..260).map(move |len| (size, len)))
        {
            let cut = |value: u32| value & (u32::MAX >> (32 - 8 * size));
            let list: Vec<_> = (0..len)
                .map(|n| if n % 3 == 0 && n < 200 { values[n / 3 % 9] } else { n as u32 })
                .map(cut)
                .collect();
            let bytes: Vec<_> =
                list.iter().flat_map(|value| value.to_le_bytes().into_iter().take(size)).collect();
            for wanted in values.into_iter().chain(0..260).map(cut) {
                assert_eq!(
                    super::find(&bytes, size, wanted),
                    list.iter().position(|&value| value == wanted)
                );
            }
        }
    }
}
