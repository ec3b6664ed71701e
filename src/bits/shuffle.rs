//! Expanding indices of up to 4 bits with SSSE3, whose byte shuffle is 16 look-ups at once.

use safe_arch::{
    bitand_m128i, m128i, mul_i16_keep_low_m128i, pack_i16_to_u8_m128i, set_splat_i8_m128i,
    shr_imm_u16_m128i, shuffle_av_i8z_all_m128i as shuffle, unpack_high_i8_m128i,
    unpack_low_i8_m128i,
};

use super::bytes::number;
use crate::stored::Stored;

/// Writes 2-byte values for the fields from the first on, and returns how many.
#[inline]
pub(super) fn expand<const WIDTH: usize, T: Stored>(
    groups: &[[u8; WIDTH]],
    entry: &impl Fn(usize) -> T,
    out: &mut [T],
) -> usize {
    let plane = |shift: u32| {
        m128i::from(core::array::from_fn::<u8, 16, _>(|slot| {
            (entry(slot).to_stored() >> shift) as u8
        }))
    };
    let (low_bytes, high_bytes) = (plane(0), plane(8));
    // Each 16-bit lane takes the two bytes around its field, and a product lifts the field to bit 8.
    let sources = |group: usize| {
        m128i::from(core::array::from_fn::<u8, 16, _>(|byte| {
            (group * WIDTH + byte / 2 * WIDTH / 8 + byte % 2) as u8
        }))
    };
    let lifts = m128i::from(core::array::from_fn::<u16, 8, _>(|lane| 1 << (8 - lane * WIDTH % 8)));
    let (first, second, field) =
        (sources(0), sources(1), set_splat_i8_m128i(super::mask(WIDTH as u32) as i8));

    let pairs = out.as_chunks_mut::<16>().0.iter_mut().zip(groups.as_chunks::<2>().0);
    let done = 16 * pairs.len();
    for (cells, [a, b]) in pairs {
        let bytes = m128i::from([number(a) | number(b) << (8 * WIDTH % 64), 0]);
        let lanes = |sources| {
            shr_imm_u16_m128i::<8>(mul_i16_keep_low_m128i(shuffle(bytes, sources), lifts))
        };
        let slots = bitand_m128i(pack_i16_to_u8_m128i(lanes(first), lanes(second)), field);
        let (low, high) = (shuffle(low_bytes, slots), shuffle(high_bytes, slots));
        let values: [[u16; 8]; 2] =
            [unpack_low_i8_m128i(low, high).into(), unpack_high_i8_m128i(low, high).into()];
        for (cell, &value) in cells.iter_mut().zip(values.as_flattened()) {
            *cell = T::from_stored(value.into());
        }
    }
    done
}
