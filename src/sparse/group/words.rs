//! Four keys in a 64-bit word.

use crate::sparse::probe::{Found, Hasher, find_singly};

const LANES: usize = 4;
const ONES: u64 = 0x0001_0001_0001_0001;

/// The place of the first key that equals `wanted`.
#[inline(always)]
fn first_equal(&[a, b, c, d]: &[u16; LANES], wanted: u16) -> Option<usize> {
    let word = u64::from(a) | u64::from(b) << 16 | u64::from(c) << 32 | u64::from(d) << 48;
    let differences = word ^ (ONES * u64::from(wanted));
    // Subtracting 1 borrows into the top bit of the lowest lane that is zero, and of none below.
    let lanes = differences.wrapping_sub(ONES) & !differences & ONES << 15;
    (lanes != 0).then(|| lanes.trailing_zeros() as usize / 16)
}

/// Most searches end in the first group. The rest are out of line, which frees registers for those.
#[inline(always)]
pub(in crate::sparse) fn find<T>(
    keys: &[u16],
    home: usize,
    key: u16,
    answer: impl FnOnce(Found) -> T,
) -> T {
    if let Some(group) = keys.get(home..home + LANES).and_then(<[u16]>::first_chunk) {
        if let Some(lane) = first_equal(group, key) {
            return answer(Ok(home + lane));
        } else if let Some(lane) = first_equal(group, u16::MAX) {
            return answer(Err(home + lane));
        }
    }
    answer(find_further(keys, home, key))
}

#[cold]
#[inline(never)]
fn find_further(keys: &[u16], mut slot: usize, key: u16) -> Found {
    while let Some(group) = keys.get(slot..slot + LANES).and_then(<[u16]>::first_chunk) {
        if let Some(lane) = first_equal(group, key) {
            return Ok(slot + lane);
        } else if let Some(lane) = first_equal(group, u16::MAX) {
            return Err(slot + lane);
        }
        slot += LANES;
    }
    find_singly(keys, slot, key)
}

/// Never certain: without vectors, looking ahead costs more than algorithm R itself.
#[inline(always)]
pub(in crate::sparse) const fn ends_without_moves(_: &[u16], _: Hasher, _: usize) -> bool {
    false
}
