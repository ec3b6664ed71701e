//! Slices and little-endian numbers, with no way to panic.
//!
//! A range that must exist is a debug assertion, so tests and fuzzers see a broken invariant. In a
//! release build, the helpers that write what a chunk or world keeps give an error: [`put`],
//! [`put_number`] and [`shift`]. The others are for reading and for local arrays, and do nothing.
//!
//! Small cores load and store numbers a byte at a time, so there those are calls, to spare flash.

use crate::error::{Broken, Invariant};

/// The `len` elements from `at`, which must exist.
#[inline]
pub(crate) fn part<T>(all: &[T], at: usize, len: usize) -> &[T] {
    let part = all.get(at..at.wrapping_add(len));
    debug_assert!(part.is_some());
    part.unwrap_or_default()
}

/// The `len` elements from `at`, which must exist.
#[inline]
pub(crate) fn part_mut<T>(all: &mut [T], at: usize, len: usize) -> &mut [T] {
    let part = all.get_mut(at..at.wrapping_add(len));
    debug_assert!(part.is_some());
    part.unwrap_or_default()
}

/// Everything from `at`; empty past the end.
#[inline]
pub(crate) fn tail<T>(all: &[T], at: usize) -> &[T] {
    all.get(at..).unwrap_or_default()
}

/// Everything from `at`; empty past the end.
#[inline]
pub(crate) fn tail_mut<T>(all: &mut [T], at: usize) -> &mut [T] {
    all.get_mut(at..).unwrap_or_default()
}

/// Copies `from` to `to[at..]`.
#[inline]
pub(crate) fn copy<T: Copy>(to: &mut [T], at: usize, from: &[T]) {
    for (to, from) in part_mut(to, at, from.len()).iter_mut().zip(from) {
        *to = *from;
    }
}

/// [`copy`] where data is at stake.
pub(crate) fn put(to: &mut [u8], at: usize, from: &[u8]) -> Result<(), Broken> {
    copy(to.get_mut(at..at.wrapping_add(from.len())).must()?, 0, from);
    Ok(())
}

/// [`store`] where data is at stake.
#[cfg_attr(target_pointer_width = "64", inline)]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn put_number(to: &mut [u8], at: usize, len: usize, value: u32) -> Result<(), Broken> {
    store(to.get_mut(at..at.wrapping_add(len)).must()?, 0, len, value);
    Ok(())
}

/// Four elements a turn, since a small core spends longer on a loop's branch than on its store.
#[inline(never)]
pub(crate) fn fill<T: Copy>(all: &mut [T], value: T) {
    if usize::BITS == 64 {
        return all.fill(value);
    }
    let (fours, rest) = all.as_chunks_mut();
    fours.fill([value; 4]);
    rest.fill(value);
}

/// Moves `len` elements inside one slice. The ranges may overlap.
#[inline(never)] // The compiler then sees that the checks rule out a panic, even at "z".
pub(crate) fn shift(all: &mut [u8], from: usize, to: usize, len: usize) -> Result<(), Broken> {
    let end = from.wrapping_add(len);
    if from > end || end > all.len() || to > all.len() - len {
        return false.must();
    }
    if from != to {
        all.copy_within(from..end, to);
    }
    Ok(())
}

/// The little-endian number in `N` bytes, for `N` up to 8.
#[inline(always)]
pub(crate) fn load<const N: usize>(bytes: &[u8], at: usize) -> u64 {
    match bytes.get(at..at.wrapping_add(N)).and_then(<[u8]>::first_chunk::<N>) {
        Some(field) => number(field),
        None => load_cut(bytes, at, N),
    }
}

#[inline(always)]
pub(crate) fn number<const N: usize>(field: &[u8; N]) -> u64 {
    let mut word = [0; 8];
    if let Some(low) = word.first_chunk_mut() {
        *low = *field;
    }
    u64::from_le_bytes(word)
}

#[cold]
#[inline(never)] // Inlined, the rare case slows the loops around the common one.
fn load_cut(bytes: &[u8], at: usize, len: usize) -> u64 {
    tail(bytes, at).iter().take(len).rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

#[inline(always)]
pub(crate) fn u8_at(bytes: &[u8], at: usize) -> u8 {
    bytes.get(at).copied().unwrap_or(0)
}

#[cfg_attr(target_pointer_width = "64", inline)]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn u16_at(bytes: &[u8], at: usize) -> u16 {
    match tail(bytes, at).first_chunk() {
        Some(field) => u16::from_le_bytes(*field),
        None => u32_cut(bytes, at) as u16,
    }
}

#[cfg_attr(target_pointer_width = "64", inline)]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn u32_at(bytes: &[u8], at: usize) -> u32 {
    let bytes = tail(bytes, at);
    bytes.first_chunk().map_or_else(|| fold_bytes(bytes), |field| u32::from_le_bytes(*field))
}

/// [`u32_at`] for the few loops where a call would show.
#[inline(always)]
pub(crate) fn u32_in_line(bytes: &[u8], at: usize) -> u32 {
    match tail(bytes, at).first_chunk() {
        Some(field) => u32::from_le_bytes(*field),
        None => u32_cut(bytes, at),
    }
}

/// Apart from [`load_cut`], so that small cores need no 64-bit numbers.
#[cold]
#[inline(never)] // Inlined, the rare case slows the loops around the common one.
fn u32_cut(bytes: &[u8], at: usize) -> u32 {
    fold_bytes(tail(bytes, at))
}

#[inline(always)]
fn fold_bytes(bytes: &[u8]) -> u32 {
    bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte))
}

/// Stores the low `len` bytes of `value`, little-endian.
#[cfg_attr(target_pointer_width = "64", inline)]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn store(bytes: &mut [u8], at: usize, len: usize, value: u32) {
    // A loop would become a call of `memcpy`.
    let [first, second, third, fourth] = value.to_le_bytes();
    match part_mut(bytes, at, len) {
        [] => {}
        [a] => *a = first,
        [a, b] => (*a, *b) = (first, second),
        [a, b, c] => (*a, *b, *c) = (first, second, third),
        [a, b, c, d, ..] => (*a, *b, *c, *d) = (first, second, third, fourth),
    }
}
