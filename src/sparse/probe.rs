//! Linear probing over plain slices.
//!
//! Invariants: the length is a power of two (or 0), at least one slot is free, no key occurs twice,
//! no free slot lies between a key's home and its place, and free slots hold air.

use super::group::{LANE_BITS, LANES, equal_lanes};
use super::slots::Key;
use crate::voxel::Voxel;

/// One multiplier for each capacity up to 2¹⁴: of 3,000 random ones, that with the fewest probes on
/// planes, boxes, lattices and terrain. They differ so that the order of one table is no pattern
/// to another; with a single multiplier, copying into a growing table is quadratic.
const MULTIPLIERS: [u32; 15] = [
    0x3DBB_4E8F,
    0xF281_4A57,
    0x5AD6_F181,
    0xB72C_944F,
    0x6C5D_0D77,
    0x9ED1_5179,
    0x5D85_9BF7,
    0x320D_A749,
    0x2E0C_41B5,
    0xE6F8_A029,
    0x3212_A75D,
    0x4468_ED21,
    0xE7EB_479D,
    0x153F_8CA7,
    0xDF9D_9309,
];

/// Maps a key to its home slot: the top bits of a product.
#[derive(Clone, Copy, Debug)]
#[allow(unreachable_pub, reason = "sealed traits name it")]
pub struct Hasher {
    multiplier: u32,
    shift: u32,
}

impl Hasher {
    /// For a power of two from 2 to 2³¹.
    pub(super) const fn for_slots(slots: usize) -> Self {
        let log = slots.trailing_zeros();
        let multiplier = if (log as usize) < MULTIPLIERS.len() {
            MULTIPLIERS[log as usize]
        } else {
            0x9E37_79B9u32.wrapping_pow(log + 1 - MULTIPLIERS.len() as u32)
        };
        Self { multiplier, shift: 32 - log }
    }

    #[inline(always)]
    pub(super) fn home(self, key: impl Key) -> usize {
        (key.into().wrapping_mul(self.multiplier) >> self.shift) as usize
    }
}

/// The slot that holds `key`, or else the free slot where it would go. Looking for the key that
/// marks free slots finds a free slot.
#[inline(always)]
pub(super) fn find<K: Key>(keys: &[K], hasher: Hasher, key: K) -> Result<usize, usize> {
    let mut slot = hasher.home(key);
    if let Some(narrow) = K::as_narrow(keys).filter(|_| usize::BITS == 64) {
        let lane = |lanes: u64| (lanes.trailing_zeros() / LANE_BITS) as usize;
        while let Some(group) = narrow.get(slot..slot + LANES).and_then(<[u16]>::first_chunk) {
            // A key never lies behind a free slot, so a match needs no further test.
            let equal = equal_lanes(group, key.into() as u16);
            if equal != 0 {
                return Ok(slot + lane(equal));
            }
            let free = equal_lanes(group, u16::FREE);
            if free != 0 {
                return Err(slot + lane(free));
            }
            slot += LANES;
        }
    }
    loop {
        slot &= keys.len().wrapping_sub(1);
        match keys.get(slot) {
            Some(&held) if held == key => return Ok(slot),
            Some(&held) if held != K::FREE => slot += 1,
            _ => return Err(slot),
        }
    }
}

#[inline(always)]
pub(super) fn write<K, V>(keys: &mut [K], values: &mut [V], slot: usize, key: K, value: V) {
    debug_assert!(slot < keys.len());
    if let (Some(held_key), Some(held_value)) = (keys.get_mut(slot), values.get_mut(slot)) {
        (*held_key, *held_value) = (key, value);
    }
}

/// Frees a slot with Knuth's algorithm R (TAOCP 6.4): later keys of the cluster move back into the
/// hole unless that would put them before their home. No tombstone is left.
#[inline]
pub(super) fn remove<K: Key, V: Voxel>(
    keys: &mut [K],
    values: &mut [V],
    hasher: Hasher,
    mut hole: usize,
) {
    let mask = keys.len().wrapping_sub(1);
    let mut slot = hole;
    loop {
        slot = (slot + 1) & mask;
        let Some(&key) = keys.get(slot).filter(|&&key| key != K::FREE) else { break };
        // Distances are taken round the end of the table.
        let may_move = slot.wrapping_sub(hasher.home(key)) & mask >= slot.wrapping_sub(hole) & mask;
        // Copying either way spares a branch: a hole that stays is overwritten again.
        write(keys, values, hole, key, values.get(slot).copied().unwrap_or(V::AIR));
        hole = core::hint::select_unpredictable(may_move, slot, hole);
    }
    write(keys, values, hole, K::FREE, V::AIR);
}

/// Where a key goes that is known to be absent. One key at a time is the faster way while a table
/// fills, because a wide load waits for the narrow stores before it.
#[inline(always)]
pub(super) fn first_free<K: Key>(keys: &[K], hasher: Hasher, key: K) -> usize {
    let mut slot = hasher.home(key);
    while keys.get(slot).is_some_and(|&held| held != K::FREE) {
        slot = (slot + 1) & (keys.len() - 1);
    }
    slot
}
