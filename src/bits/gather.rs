//! Turning a test on each element into a bitmask.

/// Bit `n` is set when element `n` passes, for up to 64 elements.
#[inline(always)]
pub(crate) fn gather<T, const N: usize>(items: &[T; N], test: impl Fn(&T) -> bool) -> u64 {
    if usize::BITS < 64 && N <= 32 {
        return items.iter().rfold(0u32, |mask, item| mask << 1 | u32::from(test(item))).into();
    }
    // One byte for each element lets the compiler use vector comparisons.
    let mut flags = [0; 64];
    for (flag, item) in flags.iter_mut().zip(items) {
        *flag = 0u8.wrapping_sub(test(item).into());
    }
    let groups = flags.as_chunks::<16>().0.iter().take(N.div_ceil(16));
    groups.rfold(0, |mask, group| mask << 16 | u64::from(top_bits(group)))
}

#[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2"))]
#[inline(always)]
fn top_bits(flags: &[u8; 16]) -> u16 {
    safe_arch::move_mask_i8_m128i((*flags).into()) as u16
}

#[cfg(not(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2")))]
#[inline(always)]
fn top_bits(flags: &[u8; 16]) -> u16 {
    // Byte n keeps only bit n, and the product sums all eight in its top byte.
    let byte = |word: u64| {
        ((word & 0x8040_2010_0804_0201).wrapping_mul(0x0101_0101_0101_0101) >> 56) as u16
    };
    let both = u128::from_le_bytes(*flags);
    byte(both as u64) | byte((both >> 64) as u64) << 8
}

#[cfg(test)]
mod tests {
    fn round_trip<const N: usize>(mask: u64) {
        let items: [bool; N] = core::array::from_fn(|place| mask >> place & 1 == 1);
        assert_eq!(super::gather(&items, |&item| item), mask & u64::MAX >> (64 - N));
    }

    #[test]
    fn gives_back_the_mask_that_made_the_elements() {
        for mask in (0..5000u64).map(|n| n.wrapping_mul(0x9E37_79B9_7F4A_7C15)).chain([u64::MAX]) {
            round_trip::<1>(mask);
            round_trip::<10>(mask);
            round_trip::<17>(mask);
            round_trip::<32>(mask);
            round_trip::<64>(mask);
        }
    }
}
