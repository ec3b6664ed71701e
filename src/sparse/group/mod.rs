//! Probing several 16-bit keys at once. On 32-bit cores one key at a time is cheaper.
//!
//! A key never lies behind a free slot, so a match anywhere in a group needs no further test.

#[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2"))]
mod vectors;
#[cfg(not(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2")))]
mod words;

#[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2"))]
pub(super) use vectors::{ends_without_moves, find};
#[cfg(not(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2")))]
pub(super) use words::{ends_without_moves, find};

#[cfg(test)]
mod tests {
    use crate::sparse::probe::{Hasher, find_singly};

    #[test]
    fn a_search_agrees_with_one_key_at_a_time_from_every_home() {
        // Keys that differ from each other and from a free slot in one bit, at either end of a lane.
        let all: [u16; 16] = core::array::from_fn(|slot| {
            [0, 1, 0x8000, 0x7FFF, 0xFFFE, 0x8001].get(slot).copied().unwrap_or(slot as u16)
        });
        for (len, free) in [2, 4, 8, 16].into_iter().flat_map(|len| {
            (1..1u32 << len).filter(|free| free.count_ones() <= 3).map(move |free| (len, free))
        }) {
            let keys: [u16; 16] =
                core::array::from_fn(
                    |slot| if free >> slot & 1 == 1 { u16::MAX } else { all[slot] },
                );
            let keys = &keys[..len];
            for (home, key) in (0..len).flat_map(|home| all.map(|key| (home, key))) {
                let plain = find_singly(keys, home, key);
                // A stored key that its home does not reach would break the table's invariant.
                if plain.is_ok() || !keys.contains(&key) {
                    assert_eq!(super::find(keys, home, key, |found| found), plain.ok());
                }
            }
        }
    }

    #[test]
    fn a_long_cluster_is_searched_to_its_end_from_every_home() {
        for (free, home) in (0..64).flat_map(|free| (0..64).map(move |home| (free, home))) {
            let keys: [u16; 64] =
                core::array::from_fn(|slot| if slot == free { u16::MAX } else { slot as u16 });
            for key in (home..home + 64).map(|slot| slot % 64).take_while(|&slot| slot != free) {
                assert_eq!(super::find(&keys, home, key as u16, |found| found), Some(key));
            }
            assert_eq!(super::find(&keys, home, 64, |found| found), None);
        }
    }

    #[test]
    fn a_key_that_may_move_is_never_overlooked() {
        for slots in (4..=17).map(|log| 1 << log) {
            let (hasher, mut keys) = (Hasher::for_slots(slots), std::vec![u16::MAX; slots]);
            for (key, behind) in
                (0..u16::MAX).step_by(61).flat_map(|key| (0..9).map(move |n| (key, n)))
            {
                let slot = (hasher.home(key) + behind) % slots;
                keys[slot] = key;
                for gap in (1..=behind).filter(|&gap| gap <= slot) {
                    assert!(!super::ends_without_moves(&keys, hasher, slot - gap));
                }
                keys[slot] = u16::MAX;
            }
        }
    }
}
