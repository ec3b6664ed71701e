//! A set of 256 palette slots.

#[derive(Clone, Copy)]
pub(crate) struct SlotSet([u32; 8]);

impl SlotSet {
    pub(crate) const EMPTY: Self = Self([0; 8]);

    pub(crate) fn insert(&mut self, slot: u8) {
        self.0[usize::from(slot >> 5)] |= 1 << (slot & 31);
    }

    pub(crate) fn contains(&self, slot: u8) -> bool {
        self.0[usize::from(slot >> 5)] >> (slot & 31) & 1 == 1
    }

    pub(crate) fn remove(&mut self, slot: u8) {
        self.0[usize::from(slot >> 5)] &= !(1 << (slot & 31));
    }

    pub(crate) fn len(&self) -> usize {
        self.count_below(u8::MAX) + usize::from(self.contains(u8::MAX))
    }

    pub(crate) fn count_below(&self, slot: u8) -> usize {
        let partial = self.0[usize::from(slot >> 5)] & super::mask(u32::from(slot & 31));
        self.0
            .iter()
            .take(usize::from(slot >> 5))
            .chain([&partial])
            .map(|word| word.count_ones() as usize)
            .sum()
    }
}
