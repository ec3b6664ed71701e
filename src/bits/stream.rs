//! Reading and writing the fields of a bit stream.

use super::bytes::{load, tail, tail_mut, u32_at, u32_in_line};
use super::mask;

/// The bytes in a native word.
pub(super) const WORD: usize = size_of::<usize>();

/// The bits of a word that are left after the worst misalignment.
pub(super) const USABLE_BITS: u32 = usize::BITS - 7;

/// At least [`USABLE_BITS`] bits from this bit on.
#[inline(always)]
pub(crate) fn word_at(stream: &[u8], bit: usize) -> usize {
    let word = if usize::BITS == 64 {
        load::<8>(stream, bit >> 3) as usize
    } else {
        u32_in_line(stream, bit >> 3) as usize
    };
    word >> (bit & 7)
}

/// How many fields [`word_at`] gives, for widths up to 15. Small cores cannot divide.
#[inline(always)]
pub(crate) fn fields_per_word(width: u32) -> usize {
    static COUNTS: [u8; 16] = {
        let (mut table, mut width) = ([u32::BITS as u8; 16], 1);
        while width < table.len() {
            table[width] = (USABLE_BITS / width as u32) as u8;
            width += 1;
        }
        table
    };
    debug_assert!(width < 16);
    usize::from(COUNTS[width as usize % COUNTS.len()])
}

/// The field that starts at this bit, for widths up to 25.
#[inline(always)]
pub(crate) fn field_at(stream: &[u8], bit: usize, width: u32) -> usize {
    // Small cores load a byte at a time, and most fields lie in two.
    let word = match stream.get(bit >> 3..(bit >> 3) + 2) {
        Some(&[low, high]) if usize::BITS < 64 && (bit & 7) as u32 + width <= 16 => {
            u32::from(low) | u32::from(high) << 8
        }
        _ => u32_at(stream, bit >> 3),
    };
    (word >> (bit & 7) & mask(width)) as usize
}

/// [`field_at`] for widths up to 32.
#[inline]
pub(crate) fn wide_field_at(stream: &[u8], bit: usize, width: u32) -> u32 {
    if usize::BITS == 64 {
        return (load::<8>(stream, bit >> 3) >> (bit & 7) & ((1 << width) - 1)) as u32;
    }
    if width <= USABLE_BITS {
        field_at(stream, bit, width) as u32
    } else {
        in_halves(stream, bit, width)
    }
}

#[cold]
#[inline(never)] // Inlined, the rare case slows the loops around the common one.
fn in_halves(stream: &[u8], bit: usize, width: u32) -> u32 {
    let half = |bit: usize| u32_at(stream, bit >> 3) >> (bit & 7) & mask(16);
    half(bit) | (half(bit + 16) & mask(width - 16)) << 16
}

/// Field `index`, for widths up to 25.
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn get(stream: &[u8], index: usize, width: u32) -> usize {
    field_at(stream, index * width as usize, width)
}

/// [`get`] for widths up to 8, which needs half the loads where they cannot be unaligned.
/// A byte must follow the field.
#[inline(always)]
pub(crate) fn get_narrow(stream: &[u8], index: usize, width: u32) -> Option<usize> {
    let bit = index * width as usize;
    let pair = u16::from_le_bytes(*stream.get(bit >> 3..(bit >> 3) + 2)?.first_chunk()?);
    Some(((u32::from(pair) >> (bit & 7)) & mask(width)) as usize)
}

/// Overwrites field `index`, for widths up to 25.
#[cfg_attr(target_pointer_width = "64", inline)]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn put(stream: &mut [u8], index: usize, width: u32, value: usize) {
    put_at(stream, index * width as usize, width, value);
}

/// Overwrites the field that starts at this bit, for widths up to 25.
#[inline]
fn put_at(stream: &mut [u8], bit: usize, width: u32, value: usize) {
    let (mut field, mut value) = (mask(width) << (bit & 7), (value as u32) << (bit & 7));
    for byte in tail_mut(stream, bit >> 3) {
        *byte = *byte & !field as u8 | value as u8;
        (field, value) = (field >> 8, value >> 8);
        if field == 0 {
            break;
        }
    }
}

/// Copies fields to a stream whose fields are no narrower, and adds `added` to each. A stream comes with
/// its first bit and its width.
pub(crate) fn copy_fields(
    (from, mut from_bit, from_width): (&[u8], usize, u32),
    (to, mut to_bit, to_width): (&mut [u8], usize, u32),
    mut count: usize,
    added: u32,
) {
    // As many as surely lie in four bytes.
    static AT_ONCE: [u8; 17] = [32, 24, 12, 8, 6, 4, 4, 3, 3, 2, 2, 2, 2, 1, 1, 1, 1];
    let at_once = AT_ONCE.get(to_width as usize).map_or(1, |&fields| usize::from(fields));
    while count != 0 {
        let fields = count.min(at_once) as u32;
        let mut word = field_at(from, from_bit, fields * from_width) as u32;
        if from_width != to_width || added != 0 {
            let mut narrow = core::mem::take(&mut word);
            for place in 0..fields {
                word |= ((narrow & mask(from_width)) + added) << (place * to_width);
                narrow >>= from_width;
            }
        }
        put_at(to, to_bit, fields * to_width, word as usize);
        from_bit += (fields * from_width) as usize;
        to_bit += (fields * to_width) as usize;
        count -= fields as usize;
    }
}

/// [`put`] with no loop, for widths up to 8. A byte must follow the field.
#[inline(always)]
pub(crate) fn put_narrow(stream: &mut [u8], index: usize, width: u32, value: usize) {
    let bit = index * width as usize;
    let pair = stream.get_mut(bit >> 3..(bit >> 3) + 2).and_then(<[u8]>::first_chunk_mut);
    debug_assert!(pair.is_some());
    if let Some(pair) = pair {
        let kept = u32::from(u16::from_le_bytes(*pair)) & !(mask(width) << (bit & 7));
        *pair = ((kept | (value as u32) << (bit & 7)) as u16).to_le_bytes();
    }
}

/// Fills `out` from the fields that start at `first`, for widths up to 16.
#[inline]
pub(crate) fn unpack<T>(
    stream: &[u8],
    first: usize,
    width: u32,
    out: &mut [T],
    convert: impl Fn(usize) -> T,
) {
    let field = mask(width) as usize;
    // The word runs out when `used` passes `last`; it starts out spent.
    let last = USABLE_BITS - width;
    let mut used = last + 1;
    let mut bit = (first * width as usize).wrapping_sub(used as usize);
    let mut word = 0;
    for cell in out {
        if used > last {
            bit = bit.wrapping_add(used as usize);
            (word, used) = (word_at(stream, bit), 0);
        }
        *cell = convert(word & field);
        word >>= width;
        used += width;
    }
}

/// Overwrites the fields that start at `first`, and no other bit, for widths up to 16.
#[inline(never)]
pub(crate) fn pack(stream: &mut [u8], first: usize, width: u32, fields: &[u16]) {
    const HALF: u32 = usize::BITS / 2;
    let done = super::groups::pack(stream, first, width, fields);
    let (first, fields) = (first + done, tail(fields, done));
    let bit = first * width as usize;
    let mut rest = tail_mut(stream, bit >> 3);
    let mut filled = (bit & 7) as u32;
    let mut word = rest.first().map_or(0, |&byte| usize::from(byte) & mask(filled) as usize);
    for &field in fields {
        debug_assert!(u32::from(field) <= mask(width));
        word |= usize::from(field) << filled;
        filled += width;
        if filled >= HALF {
            let Some((half, later)) = rest.split_first_chunk_mut::<{ WORD / 2 }>() else {
                return debug_assert!(false, "the fields pass the end of the stream");
            };
            *half = *word.to_le_bytes().first_chunk().unwrap_or(half);
            (rest, word, filled) = (later, word >> HALF, filled - HALF);
        }
    }
    for byte in rest {
        if filled < 8 {
            *byte = *byte & !mask(filled) as u8 | word as u8;
            break;
        }
        *byte = word as u8;
        (word, filled) = (word >> 8, filled - 8);
    }
}

#[cfg(test)]
pub(super) mod tests {
    use std::vec::Vec;

    use super::*;

    pub(in crate::bits) fn plain_get(stream: &[u8], index: usize, width: u32) -> usize {
        let bit = |at: usize| usize::from(stream[at / 8] >> (at % 8) & 1);
        (0..width as usize).map(|place| bit(index * width as usize + place) << place).sum()
    }

    pub(in crate::bits) fn noise(len: usize) -> Vec<u8> {
        (1..=len as u32)
            .map(|n| (n.wrapping_mul(n).wrapping_mul(0x9E37_79B9) >> 24) as u8)
            .collect()
    }

    #[test]
    fn reads_agree_with_a_bit_at_a_time_up_to_the_last_byte() {
        for width in 0..=16 {
            let stream = noise(crate::bits::packed_len(77, width));
            let plain: Vec<_> = (0..77).map(|index| plain_get(&stream, index, width)).collect();
            for first in 0..77 {
                assert_eq!(get(&stream, first, width), plain[first]);
                let mut out = std::vec![usize::MAX; 77 - first];
                unpack(&stream, first, width, &mut out, |field| field);
                assert_eq!(out, plain[first..]);
            }
        }
    }

    #[test]
    fn wide_reads_agree_with_a_bit_at_a_time() {
        for (width, index) in (0..=32).flat_map(|width| (0..9).map(move |index| (width, index))) {
            let stream = noise(crate::bits::packed_len(9, width));
            assert_eq!(
                wide_field_at(&stream, index * width as usize, width) as usize,
                plain_get(&stream, index, width)
            );
        }
    }

    #[test]
    fn writes_change_their_fields_and_no_other_bit() {
        for (width, first, len) in
            (0..=16).flat_map(|w| (0..9).flat_map(move |f| (0..20).map(move |l| (w, f, l))))
        {
            let before = noise(crate::bits::packed_len(first + len, width) + len % 2);
            let fields: Vec<_> =
                (0..len as u32).map(|n| ((n * 40_503 + 7) & mask(width)) as u16).collect();
            let mut plain = before.clone();
            let mut single = before.clone();
            for (index, &field) in (first..).zip(&fields) {
                put(&mut single, index, width, field.into());
                for place in 0..width as usize {
                    let at = index * width as usize + place;
                    plain[at / 8] =
                        plain[at / 8] & !(1 << (at % 8)) | ((field >> place & 1) as u8) << (at % 8);
                }
            }
            let mut packed = before;
            pack(&mut packed, first, width, &fields);
            assert_eq!((&packed, &single), (&plain, &plain));
        }
    }
}
