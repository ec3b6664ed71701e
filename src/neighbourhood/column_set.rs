//! A set of columns, with a bit for each slot of the ring.

use crate::bits::bytes::tail;
use crate::bits::lowest_bit;
use crate::error::Invariant;

pub(super) struct ColumnSet<'a> {
    words: &'a mut [u32],
    /// The word in which [`Self::take`] looks first.
    cursor: usize,
    len: usize,
}

impl<'a> ColumnSet<'a> {
    pub(super) const fn words_for(slots: usize) -> usize {
        slots.div_ceil(32)
    }

    /// An empty set.
    pub(super) fn new(words: &'a mut [u32]) -> Self {
        words.fill(0);
        Self { words, cursor: 0, len: 0 }
    }

    pub(super) fn has(&self, slot: usize) -> bool {
        self.words.get(slot / 32).must().is_ok_and(|word| word >> (slot % 32) & 1 != 0)
    }

    pub(super) fn set(&mut self, slot: usize, is_in: bool) {
        if let Ok(word) = self.words.get_mut(slot / 32).must()
            && (*word >> (slot % 32) & 1 != 0) != is_in
        {
            *word ^= 1 << (slot % 32);
            self.len = if is_in { self.len + 1 } else { self.len - 1 };
        }
    }

    pub(super) fn clear(&mut self) {
        self.words.fill(0);
        self.len = 0;
    }

    /// Adds every slot, and the spare bits after the last. Such a set is not for [`Self::take`].
    pub(super) fn fill(&mut self) {
        self.words.fill(u32::MAX);
        self.len = 32 * self.words.len();
    }

    /// Takes a slot out. It goes round and round, so that no slot waits for ever.
    pub(super) fn take(&mut self) -> Option<usize> {
        if self.len == 0 {
            return None;
        }
        let first_from = |start: usize| {
            tail(self.words, start).iter().position(|&word| word != 0).map(|at| start + at)
        };
        let at = first_from(self.cursor).or_else(|| first_from(0)).must().ok()?;
        let word = self.words.get_mut(at).must().ok()?;
        let slot = 32 * at + lowest_bit(*word);
        *word &= *word - 1;
        self.cursor = if *word == 0 { at + 1 } else { at };
        self.len -= 1;
        Some(slot)
    }
}
