//! A set of columns, with a bit for each slot of the ring.

use crate::bits::lowest_bit;
use crate::error::Invariant;

pub(super) struct Marks<'a> {
    words: &'a mut [u32],
    /// The word in which [`Self::take`] looks first.
    cursor: usize,
    /// False only if it is empty, which spares an idle step the search.
    may_have_any: bool,
}

impl<'a> Marks<'a> {
    pub(super) const fn words_for(slots: usize) -> usize {
        slots.div_ceil(32)
    }

    /// Whatever the words hold is in the set.
    pub(super) const fn new(words: &'a mut [u32]) -> Self {
        Self { words, cursor: 0, may_have_any: true }
    }

    pub(super) fn has(&self, slot: usize) -> bool {
        self.words.get(slot / 32).must().is_ok_and(|word| word >> (slot % 32) & 1 != 0)
    }

    pub(super) fn set(&mut self, slot: usize, is_in: bool) {
        if let Ok(word) = self.words.get_mut(slot / 32).must() {
            *word = *word & !(1 << (slot % 32)) | u32::from(is_in) << (slot % 32);
            self.may_have_any |= is_in;
        }
    }

    pub(super) fn clear(&mut self) {
        self.words.fill(0);
        self.may_have_any = false;
    }

    /// Adds every slot, and the spare bits after the last. Such a set is not for [`Self::take`].
    pub(super) fn fill(&mut self) {
        self.words.fill(u32::MAX);
    }

    /// Takes a slot out. It goes round and round, so that no slot waits for ever.
    pub(super) fn take(&mut self) -> Option<usize> {
        if !self.may_have_any {
            return None;
        }
        for _ in 0..self.words.len() {
            let word = self.words.get_mut(self.cursor).must().ok()?;
            if *word != 0 {
                let slot = 32 * self.cursor + lowest_bit(*word);
                *word &= *word - 1;
                if *word == 0 {
                    self.advance();
                }
                return Some(slot);
            }
            self.advance();
        }
        self.may_have_any = false;
        None
    }

    const fn advance(&mut self) {
        self.cursor = if self.cursor + 1 < self.words.len() { self.cursor + 1 } else { 0 };
    }
}
