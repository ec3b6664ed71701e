//! Searching 16-bit numbers with SSE2, with no branch that depends on the number.

use safe_arch::{
    byte_shr_imm_u128_m128i as shift_bytes, cmp_eq_mask_i16_m128i, get_i32_from_m128i_s, m128i,
    max_u8_m128i, move_mask_i8_m128i, pack_i16_to_i8_m128i, set_splat_i8_m128i,
    set_splat_i16_m128i, sub_i8_m128i,
};

/// The sizes in bytes that [`find`] takes: 2 to 256 numbers.
pub(super) const LENS: core::ops::RangeInclusive<usize> = 4..=512;

/// The place of the first `wanted`.
#[inline(always)]
pub(super) fn find(bytes: &[u8], wanted: u16) -> Option<usize> {
    match bytes.len() {
        ..=8 => in_two_reads::<4>(bytes, wanted),
        9..=16 => in_two_reads::<8>(bytes, wanted),
        17..=32 => in_two_reads::<16>(bytes, wanted),
        _ => in_blocks(bytes, wanted),
    }
}

#[inline(always)]
fn equal<const N: usize>(bytes: &[u8; N], wanted: u16) -> m128i {
    let mut padded = [0u8; 16];
    padded.iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
    cmp_eq_mask_i16_m128i(padded.into(), set_splat_i16_m128i(wanted as i16))
}

/// For `N` to 2 `N` bytes, so the reads may overlap.
#[inline(always)]
fn in_two_reads<const N: usize>(bytes: &[u8], wanted: u16) -> Option<usize> {
    let matches = |part| move_mask_i8_m128i(equal::<N>(part, wanted)) as u32 & ((1 << N) - 1);
    let lanes = matches(bytes.first_chunk()?) | matches(bytes.last_chunk()?) << (bytes.len() - N);
    (lanes != 0).then(|| lanes.trailing_zeros() as usize / 2)
}

/// A match weighs 255 less its place, so the heaviest is the first.
#[inline(always)]
fn in_blocks(bytes: &[u8], wanted: u16) -> Option<usize> {
    let matches = |block: &[u8; 32]| {
        let (low, high) = (block.first_chunk::<16>()?, block.last_chunk::<16>()?);
        Some(pack_i16_to_i8_m128i(equal(low, wanted), equal(high, wanted)))
    };
    let lighter = |weights, by: usize| sub_i8_m128i(weights, set_splat_i8_m128i(by as i8));
    let mut weights = m128i::from(core::array::from_fn::<u8, 16, _>(|lane| !(lane as u8)));
    let mut best = matches(bytes.last_chunk()?)? & lighter(weights, bytes.len() / 2 - 16);
    for block in bytes.as_chunks().0 {
        best = max_u8_m128i(best, matches(block)? & weights);
        weights = lighter(weights, 16);
    }
    best = max_u8_m128i(best, shift_bytes::<8>(best));
    best = max_u8_m128i(best, shift_bytes::<4>(best));
    best = max_u8_m128i(best, shift_bytes::<2>(best));
    best = max_u8_m128i(best, shift_bytes::<1>(best));
    // A weight of 0 is either place 255 or no match.
    let place = usize::from(!(get_i32_from_m128i_s(best) as u8));
    (bytes.as_chunks().0.get(place) == Some(&wanted.to_le_bytes())).then_some(place)
}
