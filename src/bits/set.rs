//! A set of 256 palette slots.

#[derive(Clone, Copy)]
pub(crate) struct SlotSet([u32; 8]);

impl SlotSet {
    pub(crate) const LEN: usize = 256;
    pub(crate) const EMPTY: Self = Self([0; 8]);

    #[inline]
    pub(crate) fn insert(&mut self, slot: u8) {
        self.0[usize::from(slot >> 5)] |= 1 << (slot & 31);
    }

    #[inline]
    pub(crate) fn contains(&self, slot: u8) -> bool {
        self.0[usize::from(slot >> 5)] >> (slot & 31) & 1 == 1
    }

    pub(crate) fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }
}
