//! Counting bits. Small cores have no instruction for it, and a table beats the compiler's routines.

const HAS_INSTRUCTIONS: bool = usize::BITS == 64;

/// The bits that tell `count` things apart: 0 for one, 1 for two, 2 for three or four.
#[inline]
pub(crate) const fn width_for(count: usize) -> u32 {
    if HAS_INSTRUCTIONS {
        usize::BITS - count.saturating_sub(1).leading_zeros()
    } else {
        width_by_table(count)
    }
}

#[cfg_attr(target_pointer_width = "64", inline)]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
const fn width_by_table(count: usize) -> u32 {
    const LENGTHS: [u8; 16] = [0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4];
    let (mut largest, mut width) = (count.saturating_sub(1), 0);
    while largest >= LENGTHS.len() {
        (largest, width) = (largest >> 4, width + 4);
    }
    width + LENGTHS[largest] as u32
}

/// The set bits of a byte.
#[inline(always)]
pub(crate) fn byte_ones(byte: u8) -> usize {
    static ONES: [u8; 256] = {
        let (mut table, mut byte) = ([0; 256], 0);
        while byte < table.len() {
            table[byte] = byte.count_ones() as u8;
            byte += 1;
        }
        table
    };
    ONES[usize::from(byte)].into()
}

/// The set bits of a word, soonest when its high bytes are zero.
#[inline(always)]
pub(crate) fn ones(mut word: u32) -> usize {
    let mut count = 0;
    while word != 0 {
        (count, word) = (count + byte_ones(word as u8), word >> 8);
    }
    count
}

/// The place of the lowest set bit of a word that has one.
#[inline(always)]
pub(crate) fn lowest_bit(word: u32) -> usize {
    if HAS_INSTRUCTIONS { word.trailing_zeros() as usize } else { lowest_by_table(word) }
}

/// Each five bits in a row of this number differ, so its shift by a bit's place tells that place.
#[inline(always)]
fn lowest_by_table(word: u32) -> usize {
    const DE_BRUIJN: u32 = 0x077C_B531;
    static PLACES: [u8; 32] = {
        let (mut table, mut place) = ([0; 32], 0);
        while place < table.len() {
            table[(DE_BRUIJN << place >> 27) as usize] = place as u8;
            place += 1;
        }
        table
    };
    PLACES[((word & word.wrapping_neg()).wrapping_mul(DE_BRUIJN) >> 27) as usize].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_agree_with_the_instructions() {
        let near_powers = (0..32)
            .flat_map(|place| [-1, 0, 1].map(|step| (1u32 << place).wrapping_add_signed(step)));
        for word in
            near_powers.chain((0..5000u32).map(|n| n.wrapping_mul(0x9E37_79B9))).chain(0..300)
        {
            assert_eq!(
                width_by_table(word as usize),
                u32::BITS - word.saturating_sub(1).leading_zeros()
            );
            assert_eq!(ones(word), word.count_ones() as usize);
            assert!(word == 0 || lowest_by_table(word) == word.trailing_zeros() as usize);
        }
    }
}
