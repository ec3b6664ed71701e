//! Linear probing over plain slices.
//!
//! Invariants: the length is a power of two (or 0), at least one slot is free, no key occurs twice,
//! no free slot lies between a key's home and its place, and free slots hold air.

use super::group;
use super::slots::Key;
use crate::voxel::Voxel;

/// One multiplier for each capacity from 2¹ to 2³⁰. They differ so that the order of one table is
/// no pattern to another; with a single multiplier, copying into a growing table is quadratic.
///
/// Up to 2¹⁴ each is the best of many random ones on planes, boxes, strides, terrain and the orders
/// of larger tables. The rest are the fractions of the square roots of the first primes.
const MULTIPLIERS: [u32; 30] = [
    0xC197_86EB,
    0x7AAB_99CD,
    0xA64B_584B,
    0x6B22_7D71,
    0xCA74_BA75,
    0x653C_5E8B,
    0xBD4B_7621,
    0x9F8D_7385,
    0x292E_4CAB,
    0x59E9_DCF9,
    0x9170_D803,
    0x8A2C_6123,
    0xDF9A_92E9,
    0x73E4_9E0F,
    0x6A09_E667,
    0xBB67_AE85,
    0x3C6E_F373,
    0xA54F_F53B,
    0x510E_527F,
    0x9B05_688D,
    0x1F83_D9AB,
    0x5BE0_CD19,
    0xCBBB_9D5D,
    0x629A_292B,
    0x9159_015B,
    0x152F_ECD9,
    0x6733_2667,
    0x8EB4_4A87,
    0xDB0C_2E0D,
    0x47B5_481D,
];

/// Maps a key to its home slot: the top bits of a product.
#[derive(Clone, Copy, Debug)]
#[allow(unreachable_pub, reason = "sealed traits name it")]
pub struct Hasher {
    pub(super) multiplier: u32,
    pub(super) shift: u32,
}

impl Hasher {
    /// For a power of two from 2 to 2³⁰.
    pub(super) const fn for_slots(slots: usize) -> Self {
        let log = slots.trailing_zeros();
        let multiplier = MULTIPLIERS[(log as usize - 1) % MULTIPLIERS.len()];
        Self { multiplier, shift: 32 - log }
    }

    #[inline(always)]
    pub(super) fn home(self, key: impl Key) -> usize {
        (key.into().wrapping_mul(self.multiplier) >> self.shift) as usize
    }
}

/// The slot that holds a key, or else the free slot where it would go.
pub(super) type Found = Result<usize, usize>;

/// Hands `answer` the result of a search, at each exit on its own, so that the part of it that the
/// caller ignores is never computed. Looking for the key that marks free slots finds a free slot.
#[inline(always)]
pub(super) fn find<K: Key, T>(
    keys: &[K],
    hasher: Hasher,
    key: K,
    answer: impl FnOnce(Option<usize>) -> T,
) -> T {
    match K::as_narrow(keys).filter(|_| usize::BITS == 64) {
        Some(narrow) => group::find(narrow, hasher.home(key), key.into() as u16, answer),
        None => answer(find_singly(keys, hasher.home(key), key).ok()),
    }
}

#[inline(always)]
pub(super) fn find_singly<K: Key>(keys: &[K], mut slot: usize, key: K) -> Found {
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
    if K::as_narrow(keys).is_some_and(|keys| group::ends_without_moves(keys, hasher, hole)) {
        return write(keys, values, hole, K::FREE, V::AIR);
    }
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

/// Where a key goes that is known to be absent.
#[inline(always)]
pub(super) fn first_free<K: Key>(keys: &[K], hasher: Hasher, key: K) -> usize {
    let mut slot = hasher.home(key);
    while keys.get(slot).is_some_and(|&held| held != K::FREE) {
        slot = (slot + 1) & (keys.len() - 1);
    }
    slot
}
