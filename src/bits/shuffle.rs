//! Expanding indices of up to 6 bits with SSSE3, whose byte shuffle is 16 look-ups at once.

use core::array::from_fn;

use safe_arch::{
    bitand_m128i, bitxor_m128i, m128i, mul_i16_keep_low_m128i, pack_i16_to_u8_m128i,
    set_splat_i8_m128i, shr_imm_u16_m128i, shuffle_av_i8z_all_m128i as shuffle, sub_i8_m128i,
    unpack_high_i8_m128i, unpack_low_i8_m128i,
};

use crate::stored::Stored;

/// The low and the high bytes of a palette, 16 entries to a vector.
///
/// A shuffle gives zero for a negative index. So each vector holds its difference from the one
/// before, and a look-up joins all those at or below its index.
struct Planes<const VECTORS: usize>([[m128i; 2]; VECTORS]);

impl<const VECTORS: usize> Planes<VECTORS> {
    #[inline(always)]
    fn new<T: Stored>(entry: &impl Fn(usize) -> T) -> Self {
        let mut before = [0; 16];
        Self(from_fn(|vector| {
            let values: [u16; 16] = from_fn(|lane| entry(16 * vector + lane).to_stored() as u16);
            let plane = |shift: u32| {
                m128i::from(from_fn::<u8, 16, _>(|lane| {
                    ((values[lane] ^ before[lane]) >> shift) as u8
                }))
            };
            let planes = [plane(0), plane(8)];
            before = values;
            planes
        }))
    }

    /// Writes the values of 16 indices, whose bits above `WIDTH` may hold anything.
    #[inline(always)]
    fn write<const WIDTH: usize, T: Stored>(&self, indices: m128i, cells: &mut [T; 16]) {
        let mut indices =
            bitand_m128i(indices, set_splat_i8_m128i(super::mask(WIDTH as u32) as i8));
        let (mut low, mut high) = (m128i::default(), m128i::default());
        for [low_bytes, high_bytes] in self.0 {
            low = bitxor_m128i(low, shuffle(low_bytes, indices));
            high = bitxor_m128i(high, shuffle(high_bytes, indices));
            indices = sub_i8_m128i(indices, set_splat_i8_m128i(16));
        }
        let values: [[u16; 8]; 2] =
            [unpack_low_i8_m128i(low, high).into(), unpack_high_i8_m128i(low, high).into()];
        for (cell, &value) in cells.iter_mut().zip(values.as_flattened()) {
            *cell = T::from_stored(value.into());
        }
    }
}

/// Writes 2-byte values for the fields from the first on, and returns how many.
#[inline]
pub(super) fn expand<const WIDTH: usize, T: Stored>(
    stream: &[u8],
    entry: &impl Fn(usize) -> T,
    out: &mut [T],
) -> usize {
    let out = out.as_chunks_mut::<16>().0;
    16 * match WIDTH {
        1 | 2 | 4 => by_halving::<WIDTH, T>(stream, &Planes::new(entry), out),
        3 => by_lifting::<WIDTH, 1, T>(stream, &Planes::new(entry), out),
        5 => by_lifting::<WIDTH, 2, T>(stream, &Planes::new(entry), out),
        _ => by_lifting::<WIDTH, 4, T>(stream, &Planes::new(entry), out),
    }
}

/// For widths that divide a byte: each byte is split in two until it is one field.
#[inline(always)]
fn by_halving<const WIDTH: usize, T: Stored>(
    stream: &[u8],
    planes: &Planes<1>,
    out: &mut [[T; 16]],
) -> usize {
    let halves = |low, high| [unpack_low_i8_m128i(low, high), unpack_high_i8_m128i(low, high)];
    let mut done = 0;
    for (rows, &bytes) in out.chunks_exact_mut(8 / WIDTH).zip(stream.as_chunks::<16>().0) {
        let mut rows = rows.iter_mut();
        let mut write =
            |indices| _ = rows.next().map(|cells| planes.write::<WIDTH, T>(indices, cells));
        for nibbles in halves(bytes.into(), shr_imm_u16_m128i::<4>(bytes.into())) {
            if WIDTH == 4 {
                write(nibbles);
                continue;
            }
            for pairs in halves(nibbles, shr_imm_u16_m128i::<2>(nibbles)) {
                if WIDTH == 2 {
                    write(pairs);
                } else {
                    halves(pairs, shr_imm_u16_m128i::<1>(pairs)).into_iter().for_each(&mut write);
                }
            }
        }
        done += 8 / WIDTH;
    }
    let rest = super::bytes::tail(stream, 2 * WIDTH * done);
    done + by_lifting::<WIDTH, 1, T>(rest, planes, super::bytes::tail_mut(out, done))
}

/// Each 16-bit lane takes the two bytes around its field, and a product lifts the field to bit 8.
#[inline(always)]
fn by_lifting<const WIDTH: usize, const VECTORS: usize, T: Stored>(
    mut stream: &[u8],
    planes: &Planes<VECTORS>,
    out: &mut [[T; 16]],
) -> usize {
    let sources = |group: usize| {
        m128i::from(from_fn::<u8, 16, _>(|byte| {
            (group * WIDTH + byte / 2 * WIDTH / 8 + byte % 2) as u8
        }))
    };
    let lifts = m128i::from(from_fn::<u16, 8, _>(|lane| 1 << (8 - lane * WIDTH % 8)));
    for (done, cells) in out.iter_mut().enumerate() {
        let Some(&bytes) = stream.first_chunk::<16>() else { return done };
        let lanes = |group| {
            let around = shuffle(bytes.into(), sources(group));
            shr_imm_u16_m128i::<8>(mul_i16_keep_low_m128i(around, lifts))
        };
        planes.write::<WIDTH, T>(pack_i16_to_u8_m128i(lanes(0), lanes(1)), cells);
        stream = super::bytes::tail(stream, 2 * WIDTH);
    }
    out.len()
}
