//! A bitmap that tells in constant time how many set bits precede any bit.
//!
//! ```text
//! | bitmap | the running count before each block of 128 bits but the first |
//! ```

use crate::bits::{self, bytes};

pub(super) const BLOCK: usize = 128;

#[derive(Clone, Copy)]
pub(super) struct Ranked<'a> {
    /// It may run on past the counts.
    bytes: &'a [u8],
    bits: usize,
}

/// The width of each running count.
#[inline]
pub(super) const fn count_width(bits: usize) -> u32 {
    bits::width_for(bits)
}

/// The bytes of a ranked bitmap of this many bits.
#[inline]
pub(super) const fn stored_len(bits: usize) -> usize {
    bits.div_ceil(8) + bits::packed_len(bits.saturating_sub(1) / BLOCK, count_width(bits))
}

impl<'a> Ranked<'a> {
    #[inline]
    pub(super) const fn new(bytes: &'a [u8], bits: usize) -> Self {
        Self { bytes, bits }
    }

    #[inline]
    pub(super) fn contains(&self, bit: usize) -> bool {
        bytes::u8_at(self.bytes, bit / 8) >> (bit % 8) & 1 == 1
    }

    /// The set bits before this one.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    pub(super) fn rank(&self, bit: usize) -> usize {
        let (block, inside) = (bit / BLOCK, bit % BLOCK);
        let before = self.count_before(block);
        if usize::BITS == 64 {
            // Both words of the block are counted with no branch. The first counts whole if the bit
            // lies in the second.
            let word = |half: usize| bytes::load::<8>(self.bytes, block * (BLOCK / 8) + 8 * half);
            let whole = word(0) & 0u64.wrapping_sub(inside as u64 / 64);
            let partial = word(inside / 64) & ((1 << (inside % 64)) - 1);
            return before + (whole.count_ones() + partial.count_ones()) as usize;
        }
        let Some([whole @ .., last]) = self.bytes.get(block * (BLOCK / 8)..bit / 8 + 1) else {
            return before;
        };
        let partial = bits::byte_ones(last & bits::mask(bit as u32 % 8) as u8);
        whole.iter().fold(before + partial, |rank, &byte| rank + bits::byte_ones(byte))
    }

    /// The set bits up to this one and with it.
    pub(super) fn rank_after(&self, bit: usize) -> usize {
        self.rank(bit) + usize::from(self.contains(bit))
    }

    #[cfg_attr(target_pointer_width = "64", inline(always))]
    fn count_before(&self, block: usize) -> usize {
        // A PC is quicker without the branch.
        if usize::BITS < 64 && block == 0 {
            return 0;
        }
        let counts = bytes::tail(self.bytes, self.bits.div_ceil(8));
        let width = count_width(self.bits);
        let count = bits::field_at(counts, block.saturating_sub(1) * width as usize, width);
        if block == 0 { 0 } else { count }
    }

    /// The number of set bits, or else the first running count that is wrong.
    pub(super) fn total(&self) -> Result<usize, usize> {
        let mut total = 0;
        for block in 0..self.bits.div_ceil(BLOCK) {
            if self.count_before(block) != total {
                return Err(self.count_before(block));
            }
            let last = (block * BLOCK + BLOCK - 1).min(self.bits - 1);
            total = self.rank_after(last);
        }
        Ok(total)
    }
}
