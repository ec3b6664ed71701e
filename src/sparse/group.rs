//! Comparing several 16-bit keys at once. On 32-bit cores one key at a time is cheaper.

pub(super) use imp::{LANE_BITS, LANES, equal_lanes};

#[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2"))]
mod imp {
    use safe_arch::{cmp_eq_mask_i16_m128i, m128i, move_mask_i8_m128i, set_splat_i16_m128i};

    pub(in crate::sparse) const LANES: usize = 8;
    pub(in crate::sparse) const LANE_BITS: u32 = 2;

    /// `LANE_BITS` bits for each key, some of them set exactly where it equals `wanted`.
    #[inline(always)]
    pub(in crate::sparse) fn equal_lanes(keys: &[u16; LANES], wanted: u16) -> u64 {
        let equal = cmp_eq_mask_i16_m128i(m128i::from(*keys), set_splat_i16_m128i(wanted as i16));
        move_mask_i8_m128i(equal) as u32 as u64
    }
}

#[cfg(not(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2")))]
mod imp {
    pub(in crate::sparse) const LANES: usize = 4;
    pub(in crate::sparse) const LANE_BITS: u32 = 16;

    /// `LANE_BITS` bits for each key. The lowest set bit is in the first that equals `wanted`.
    #[inline(always)]
    pub(in crate::sparse) fn equal_lanes(keys: &[u16; LANES], wanted: u16) -> u64 {
        const ONES: u64 = 0x0001_0001_0001_0001;
        let [a, b, c, d] = *keys;
        let word = u64::from(a) | u64::from(b) << 16 | u64::from(c) << 32 | u64::from(d) << 48;
        let differences = word ^ (ONES * u64::from(wanted));
        // Subtracting 1 borrows into the top bit of the lowest lane that is zero, and of none below.
        differences.wrapping_sub(ONES) & !differences & ONES << 15
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_equal_lane_is_that_of_a_plain_search() {
        let values = [0, 1, 0x8000, 0xFFFF];
        for pick in 0..1usize << (2 * LANES) {
            let keys: [u16; LANES] = core::array::from_fn(|lane| values[pick >> (2 * lane) & 3]);
            for wanted in values {
                let lanes = equal_lanes(&keys, wanted);
                let first = (lanes != 0).then(|| (lanes.trailing_zeros() / LANE_BITS) as usize);
                assert_eq!(first, keys.iter().position(|&key| key == wanted));
            }
        }
    }
}
