//! Kernels over bytes and bit streams. None of them can panic.
//!
//! A stream holds fields of one width, lowest bit first, with no gaps:
//!
//! ```text
//! byte      0               1
//! bit       0 1 2 3 4 5 6 7 0 1 2 3 4 5 6 7
//! 3 bits    [ 0 ] [ 1 ] [ 2 ] [ 3 ] [ 4 ] [ 5 …
//! ```
//!
//! Bytes past the end of a slice read as zero.

// The small kernels are inlined, for the reason that `grid` gives. Those that have many callers and take
// many instructions on a small core stay calls there, to spare flash.

pub(crate) mod bytes;
mod count;
mod crc;
mod find;
#[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "sse2"))]
mod find_vectors;
mod gather;
mod groups;
mod set;
#[cfg(all(feature = "simd", target_arch = "x86_64", target_feature = "ssse3"))]
mod shuffle;
mod stream;
mod validate;
pub(crate) mod varint;

pub(crate) use count::{byte_ones, lowest_bit, ones, width_for};
pub(crate) use crc::{Crc32, Crc32c};
pub(crate) use find::{differences, equal_len, find};
pub(crate) use gather::gather;
pub(crate) use groups::{expand, unpack_groups};
pub(crate) use set::ByteSet;
pub(crate) use stream::{
    copy_fields, field_at, fields_per_word, get, get_narrow, pack, put, put_narrow, unpack,
    wide_field_at, word_at,
};
pub(crate) use validate::{contains, first_at_least};

/// The bytes that `fields` fields of `width` bits take.
#[inline]
pub(crate) const fn packed_len(fields: usize, width: u32) -> usize {
    (fields * width as usize).div_ceil(8)
}

/// The lowest `width` bits, for a width below 32.
#[inline(always)]
pub(crate) const fn mask(width: u32) -> u32 {
    (1 << width) - 1
}
