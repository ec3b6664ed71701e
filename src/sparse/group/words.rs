//! Four keys in a 64-bit word, and then arrays of keys in a shape that compilers turn into vector code.

use crate::bits::bytes::tail;
use crate::sparse::probe::{Hasher, find_singly};

const LANES: usize = 4;
const WIDE: usize = 16;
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

/// Most keys lie in the first group, and most other searches meet a free slot within [`WIDE`] keys.
/// The rest are out of line, which frees registers for those.
#[inline(always)]
pub(in crate::sparse) fn find<T>(
    keys: &[u16],
    home: usize,
    key: u16,
    answer: impl FnOnce(Option<usize>) -> T,
) -> T {
    if let Some(lane) = keys
        .get(home..home + LANES)
        .and_then(<[u16]>::first_chunk)
        .and_then(|group| first_equal(group, key))
    {
        return answer(Some(home + lane));
    }
    answer(if is_surely_absent(keys, home, key) { None } else { find_further(keys, home, key) })
}

#[inline(always)]
fn is_surely_absent(keys: &[u16], home: usize, key: u16) -> bool {
    const COUNTED: [[u16; WIDE]; 2] = [[0; WIDE], [u16::MAX; WIDE]];
    // Near the end the keys start early, which spares a branch that is hard to guess.
    let Some(start) = keys.len().checked_sub(WIDE).map(|last| home.min(last)) else { return false };
    let counted = tail(COUNTED.as_flattened(), WIDE - (home - start) % WIDE).first_chunk::<WIDE>();
    let (Some(keys), Some(counted)) = (tail(keys, start).first_chunk::<WIDE>(), counted) else {
        return false;
    };
    !any::<WIDE>(|lane| keys[lane] == key)
        && any::<WIDE>(|lane| keys[lane] & counted[lane] == u16::MAX)
}

/// With no early exit, so that all lanes are tested at once.
#[inline(always)]
fn any<const N: usize>(test: impl Fn(usize) -> bool) -> bool {
    (0..N).fold(false, |any, lane| any | test(lane))
}

#[cold]
#[inline(never)] // See `find`.
fn find_further(keys: &[u16], mut slot: usize, key: u16) -> Option<usize> {
    while let Some(group) = keys.get(slot..slot + LANES).and_then(<[u16]>::first_chunk) {
        if let Some(lane) = first_equal(group, key) {
            return Some(slot + lane);
        } else if first_equal(group, u16::MAX).is_some() {
            return None;
        }
        slot += LANES;
    }
    find_singly(keys, slot, key).ok()
}

/// Whether the cluster certainly ends within eight slots after `hole`, and no key of it may move there.
#[inline(always)]
pub(in crate::sparse) fn ends_without_moves(keys: &[u16], hasher: Hasher, hole: usize) -> bool {
    // Up to 2¹⁵ slots, the top half of a product holds the home, and a distance fits a signed lane.
    let (Some(keys), Some(shift @ 1..16), 64) =
        (tail(keys, hole + 1).first_chunk::<8>(), hasher.shift.checked_sub(16), usize::BITS)
    else {
        return false;
    };
    let (low, high, start) =
        (hasher.multiplier as u16, (hasher.multiplier >> 16) as u16, ((hole + 1) << shift) as u16);
    let may_move = |lane: usize| {
        let top = (((u32::from(keys[lane]) * u32::from(low)) >> 16) as u16)
            .wrapping_add(keys[lane].wrapping_mul(high));
        // How far its home lies after the group's start. One before it wraps round to a long way.
        (top.wrapping_sub(start) >> shift) as i16 > lane as i16
    };
    any::<8>(|lane| keys[lane] == u16::MAX)
        & !any::<8>(|lane| (keys[lane] != u16::MAX) & may_move(lane))
}
