//! Eight keys in an SSE2 vector.

use safe_arch::{
    add_i16_m128i, cmp_eq_mask_i16_m128i, cmp_gt_mask_i16_m128i, m128i, move_mask_i8_m128i,
    mul_i16_keep_low_m128i, mul_u16_keep_high_m128i, set_i32_m128i_s, set_splat_i16_m128i,
    shr_all_u16_m128i, sub_i16_m128i,
};

use crate::sparse::probe::{Hasher, find_singly};

const LANES: usize = 8;

#[inline(always)]
fn group_at(keys: &[u16], start: usize) -> Option<m128i> {
    Some(m128i::from(*keys.get(start..start + LANES)?.first_chunk::<LANES>()?))
}

#[inline(always)]
fn splat(low_half: u32) -> m128i {
    set_splat_i16_m128i(low_half as i16)
}

/// Two bits for each key, set where it equals `wanted`.
#[inline(always)]
fn equal(group: m128i, wanted: u16) -> u32 {
    move_mask_i8_m128i(cmp_eq_mask_i16_m128i(group, splat(wanted.into()))) as u32
}

#[inline(always)]
pub(in crate::sparse) fn find<T>(
    keys: &[u16],
    mut slot: usize,
    key: u16,
    answer: impl FnOnce(Option<usize>) -> T,
) -> T {
    let Some(last) = keys.len().checked_sub(LANES) else {
        return answer(find_singly(keys, slot, key).ok());
    };
    let lane = |lanes: u32| lanes.trailing_zeros() as usize / 2;
    loop {
        // Near the end the group starts early, which spares a branch that is hard to guess.
        let start = slot.min(last);
        let Some(group) = group_at(keys, start) else { return answer(None) };
        if let lanes @ 1.. = equal(group, key) {
            return answer(Some(start + lane(lanes)));
        } else if equal(group, u16::MAX).wrapping_shr(2 * (slot - start) as u32) != 0 {
            return answer(None);
        }
        slot = (start + LANES) & (keys.len() - 1);
    }
}

/// Whether the cluster certainly ends within a group after `hole`, and no key of it may move there.
#[inline(always)]
pub(in crate::sparse) fn ends_without_moves(keys: &[u16], hasher: Hasher, hole: usize) -> bool {
    // Up to 2¹⁵ slots, the top half of a product holds the home, and a distance fits a signed lane.
    let (Some(group), Some(shift @ 1..16)) =
        (group_at(keys, hole + 1), hasher.shift.checked_sub(16))
    else {
        return false;
    };
    let tops = add_i16_m128i(
        mul_u16_keep_high_m128i(group, splat(hasher.multiplier)),
        mul_i16_keep_low_m128i(group, splat(hasher.multiplier >> 16)),
    );
    // How far each home lies after the group's start. One before it wraps round to a long way.
    let homes = sub_i16_m128i(tops, splat((hole as u32 + 1) << shift));
    let homes = shr_all_u16_m128i(homes, set_i32_m128i_s(shift as i32));
    let may_move = cmp_gt_mask_i16_m128i(homes, m128i::from([0i16, 1, 2, 3, 4, 5, 6, 7]));
    let free = equal(group, u16::MAX);
    free != 0 && move_mask_i8_m128i(may_move) as u32 & !free == 0
}
