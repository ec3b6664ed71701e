//! Growing vectors so that a failed allocation is an error, and not a panic.

use alloc::vec::Vec;

use super::ranked::{self, BLOCK};
use crate::error::Full;

pub(super) fn push<T>(list: &mut Vec<T>, item: T) -> Result<(), Full> {
    list.try_reserve(1).map_err(|_| Full(size_of_val(list.as_slice()) + size_of::<T>()))?;
    list.push(item);
    Ok(())
}

pub(super) fn append(list: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Full> {
    list.try_reserve(bytes.len()).map_err(|_| Full(list.len().saturating_add(bytes.len())))?;
    list.extend_from_slice(bytes);
    Ok(())
}

pub(super) fn collect<T>(items: impl IntoIterator<Item = T>) -> Result<Vec<T>, Full> {
    let mut items = items.into_iter().fuse();
    let mut list = Vec::new();
    let known = items.size_hint().0;
    list.try_reserve_exact(known).map_err(|_| Full(known.saturating_mul(size_of::<T>())))?;
    // These fit what was reserved, so they need no check each.
    list.extend(items.by_ref().take(known));
    items.try_for_each(|item| push(&mut list, item))?;
    Ok(list)
}

/// Appends a bit stream of fields up to 32 bits wide, padded to a whole byte.
pub(super) fn append_stream(
    out: &mut Vec<u8>,
    width: u32,
    fields: impl IntoIterator<Item = usize>,
) -> Result<(), Full> {
    let mut word = 0u64;
    let mut filled = 0;
    for field in fields {
        word |= (field as u64) << filled;
        filled += width;
        while filled >= 8 {
            push(out, word as u8)?;
            word >>= 8;
            filled -= 8;
        }
    }
    if filled == 0 { Ok(()) } else { push(out, word as u8) }
}

pub(super) fn append_ranked(out: &mut Vec<u8>, bitmap: &[bool]) -> Result<(), Full> {
    append_stream(out, 1, bitmap.iter().map(|&bit| bit.into()))?;
    let running = bitmap.chunks(BLOCK).scan(0, |total, block| {
        let before = *total;
        *total += block.iter().filter(|&&bit| bit).count();
        Some(before)
    });
    append_stream(out, ranked::count_width(bitmap.len()), running.skip(1))
}
