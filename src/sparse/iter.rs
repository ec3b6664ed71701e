//! Sweeping a table through a bitmask of its occupied slots, which spares a branch for each slot.

use core::iter::FusedIterator;

use super::slots::Key;
use crate::bits::bytes::tail;

const BLOCK: usize = usize::BITS as usize;

/// The keys and values of a [`VoxelStore`](super::VoxelStore), in the order of its slots.
#[derive(Clone, Debug)]
pub struct Iter<'a, K, V> {
    /// The slots from the current block on.
    keys: &'a [K],
    values: &'a [V],
    /// The occupied slots of the current block that are still to come.
    pending: usize,
    left: usize,
}

impl<'a, K: Key, V> Iter<'a, K, V> {
    #[inline]
    pub(super) fn new(keys: &'a [K], values: &'a [V], len: usize) -> Self {
        Self { keys, values, pending: occupied(keys), left: len }
    }
}

/// A bit for each of the first `BLOCK` slots that holds a key.
#[cfg_attr(target_pointer_width = "32", inline)]
#[cfg_attr(target_pointer_width = "64", inline(always))]
fn occupied<K: Key>(keys: &[K]) -> usize {
    let taken = |key: &K| *key != K::FREE;
    match keys.first_chunk::<BLOCK>() {
        Some(block) if BLOCK == 64 => crate::bits::gather(block, taken) as usize,
        _ => keys.iter().take(BLOCK).rfold(0, |mask, key| mask << 1 | usize::from(taken(key))),
    }
}

impl<K: Key, V: Copy> Iterator for Iter<'_, K, V> {
    type Item = (K, V);

    #[inline]
    fn next(&mut self) -> Option<(K, V)> {
        while self.pending == 0 {
            if self.keys.len() <= BLOCK {
                return None;
            }
            (self.keys, self.values) = (tail(self.keys, BLOCK), tail(self.values, BLOCK));
            self.pending = occupied(self.keys);
        }
        let slot = self.pending.trailing_zeros() as usize;
        self.pending &= self.pending - 1;
        self.left -= 1;
        Some((*self.keys.get(slot)?, *self.values.get(slot)?))
    }

    /// Two plain loops, which keep the block's bounds out of the inner one.
    #[inline]
    fn fold<B, F: FnMut(B, (K, V)) -> B>(mut self, mut total: B, mut add: F) -> B {
        if usize::BITS < 64 {
            // A small core guesses no branches, so a mask would only add to the work.
            let next =
                if self.pending == 0 { BLOCK } else { self.pending.trailing_zeros() as usize };
            let slots = tail(self.keys, next).iter().zip(tail(self.values, next));
            return slots
                .filter(|(key, _)| **key != K::FREE)
                .fold(total, |total, (&key, &value)| add(total, (key, value)));
        }
        while let (Some(keys), Some(values)) =
            (self.keys.first_chunk::<BLOCK>(), self.values.first_chunk::<BLOCK>())
        {
            while self.pending != 0 {
                let slot = self.pending.trailing_zeros() as usize % BLOCK;
                self.pending &= self.pending - 1;
                total = add(total, (keys[slot], values[slot]));
            }
            (self.keys, self.values) = (tail(self.keys, BLOCK), tail(self.values, BLOCK));
            self.pending = occupied(self.keys);
        }
        for pair in self {
            total = add(total, pair);
        }
        total
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<K: Key, V: Copy> ExactSizeIterator for Iter<'_, K, V> {}

impl<K: Key, V: Copy> FusedIterator for Iter<'_, K, V> {}
