//! A set of numbers below 256.

#[derive(Clone, Copy)]
pub(crate) struct ByteSet([u32; 8]);

impl ByteSet {
    pub(crate) const EMPTY: Self = Self([0; 8]);

    pub(crate) fn insert(&mut self, number: u8) {
        self.0[usize::from(number >> 5)] |= 1 << (number & 31);
    }

    pub(crate) fn contains(&self, number: u8) -> bool {
        self.0[usize::from(number >> 5)] >> (number & 31) & 1 == 1
    }

    pub(crate) fn remove(&mut self, number: u8) {
        self.0[usize::from(number >> 5)] &= !(1 << (number & 31));
    }

    pub(crate) fn len(&self) -> usize {
        self.count_below(u8::MAX) + usize::from(self.contains(u8::MAX))
    }

    pub(crate) fn count_below(&self, number: u8) -> usize {
        let partial = self.0[usize::from(number >> 5)] & super::mask(u32::from(number & 31));
        self.0
            .iter()
            .take(usize::from(number >> 5))
            .chain([&partial])
            .map(|word| word.count_ones() as usize)
            .sum()
    }
}
