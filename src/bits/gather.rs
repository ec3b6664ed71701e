//! Turning a test on each element into a bitmask.

/// Bit `n` is set when element `n` passes, for up to 64 elements.
#[inline(always)]
pub(crate) fn gather<T, const N: usize>(items: &[T; N], test: impl Fn(&T) -> bool) -> u64 {
    if usize::BITS < 64 && N <= 32 {
        return items.iter().rfold(0u32, |mask, item| mask << 1 | u32::from(test(item))).into();
    }
    if N == 64 && !cfg!(all(feature = "simd", target_arch = "x86_64")) {
        // This many flags are made by vector code, and a product moves eight into its top byte.
        let mut flags = [0u8; 64];
        flags.iter_mut().zip(items).for_each(|(flag, item)| *flag = test(item).into());
        return flags.as_chunks::<8>().0.iter().rfold(0, |mask, eight| {
            mask << 8 | u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56
        });
    }
    items.chunks(16).rfold(0, |mask, group| mask << 16 | u64::from(sixteen(group, &test)))
}

#[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2"))]
#[inline(always)]
fn sixteen<T>(items: &[T], test: &impl Fn(&T) -> bool) -> u16 {
    let mut flags = [0; 16];
    flags
        .iter_mut()
        .zip(items)
        .for_each(|(flag, item)| *flag = 0u8.wrapping_sub(test(item).into()));
    safe_arch::move_mask_i8_m128i(flags.into()) as u16
}

/// Masking a table of weights is a shape that the compiler turns into vector code.
#[cfg(not(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2")))]
#[inline(always)]
fn sixteen<T>(items: &[T], test: &impl Fn(&T) -> bool) -> u16 {
    const WEIGHTS: [u16; 16] =
        [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16_384, 32_768];
    items
        .iter()
        .zip(WEIGHTS)
        .fold(0, |mask, (item, weight)| mask | weight & 0u16.wrapping_sub(test(item).into()))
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
