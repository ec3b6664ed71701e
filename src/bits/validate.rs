//! Checking every field of a stream against a limit or for a value, a word at a time.

use super::stream::{USABLE_BITS, get, word_at};

/// A word with 1 in each whole field, how many fields those are, and their bits.
fn lanes(width: u32) -> (usize, usize, u32) {
    let (mut ones, mut per_word, mut step) = (0usize, 0, 0);
    while step + width <= USABLE_BITS {
        ones |= 1 << step;
        per_word += 1;
        step += width;
    }
    (ones, per_word, step)
}

/// Whether any of `fields` fields of at least one bit is `value`.
pub(crate) fn contains(stream: &[u8], fields: usize, width: u32, value: usize) -> bool {
    let (ones, per_word, step) = lanes(width);
    let (mut checked, mut bit) = (0, 0);
    while fields - checked >= per_word {
        // Subtracting 1 borrows into the top bit of the lowest field that is zero, and of none below.
        let differences = word_at(stream, bit) ^ (ones * value);
        if differences.wrapping_sub(ones) & !differences & ones << (width - 1) != 0 {
            return true;
        }
        (checked, bit) = (checked + per_word, bit + step as usize);
    }
    (checked..fields).any(|index| get(stream, index, width) == value)
}

/// The first of `fields` fields whose value is `limit` or more. `limit` is at least 1.
pub(crate) fn first_at_least(
    stream: &[u8],
    fields: usize,
    width: u32,
    limit: usize,
) -> Option<usize> {
    if limit >> width != 0 || super::groups::all_below(stream, fields, width, limit) == fields {
        return None;
    }
    let (ones, per_word, step) = lanes(width);
    // A field is too large exactly when adding `2^width - limit` to it carries out. The top bits
    // are left out of the sum, so that no carry reaches the next field.
    let top = ones << (width - 1);
    let low = top - ones;
    let bias = ones * ((1 << width) - limit);
    let (mut checked, mut bit) = (0, 0);
    while fields - checked >= per_word {
        let word = word_at(stream, bit);
        let sum = (word & low) + (bias & low);
        if (word & sum | bias & (word | sum)) & top != 0 {
            break;
        }
        checked += per_word;
        bit += step as usize;
    }
    (checked..fields).find(|&index| get(stream, index, width) >= limit)
}

#[cfg(test)]
mod tests {
    use super::super::{mask, packed_len, put};
    use super::*;

    #[test]
    fn a_value_is_found_in_any_field_and_not_in_the_padding() {
        for (width, value) in
            (1..=4).flat_map(|width| (0..1 << width).map(move |value| (width, value)))
        {
            let mut stream = std::vec![0; packed_len(140, width)];
            for index in 0..140 {
                let other = (value + 1 + index % mask(width) as usize) & mask(width) as usize;
                put(&mut stream, index, width, if index < 131 { other } else { value });
            }
            assert!(!contains(&stream, 131, width, value));
            for index in 0..131 {
                let mut stream = stream.clone();
                put(&mut stream, index, width, value);
                assert!(contains(&stream, 131, width, value));
            }
        }
    }

    #[test]
    fn two_equal_faults_do_not_cancel_out() {
        for (width, gap) in (2..=8).flat_map(|width| (1..400).map(move |gap| (width, gap))) {
            let full = mask(width) as usize;
            for first in [0, 399 - gap] {
                let mut stream = std::vec![0; packed_len(400, width)];
                put(&mut stream, first, width, full);
                put(&mut stream, first + gap, width, full);
                assert_eq!(first_at_least(&stream, 400, width, full), Some(first));
            }
        }
    }

    #[test]
    fn a_stream_of_one_value_fails_at_its_start_or_not_at_all() {
        for width in 1..=8 {
            let values = 0..=mask(width) as usize;
            for value in values.clone() {
                let mut stream = std::vec![0; packed_len(100, width)];
                (0..100).for_each(|index| put(&mut stream, index, width, value));
                for limit in values.clone().skip(1) {
                    let expected = (value >= limit).then_some(0);
                    assert_eq!(first_at_least(&stream, 100, width, limit), expected);
                }
            }
        }
    }

    #[test]
    fn one_bad_field_is_found_anywhere_and_padding_is_ignored() {
        for (width, fields) in (1..=15).flat_map(|width| [27, 300].map(|fields| (width, fields))) {
            let full = mask(width) as usize;
            for limit in [1, full / 2 + 1, (full / 2 + 2).min(full), full] {
                let mut stream = std::vec![0xFF; packed_len(fields, width) + 8];
                (0..fields).for_each(|index| {
                    put(&mut stream, index, width, limit - 1 - index * 7 % limit)
                });
                assert_eq!(first_at_least(&stream, fields, width, limit), None);
                for (index, bad) in (0..fields).flat_map(|index| [(index, limit), (index, full)]) {
                    let mut damaged = stream.clone();
                    put(&mut damaged, index, width, bad);
                    assert_eq!(first_at_least(&damaged, fields, width, limit), Some(index));
                }
            }
        }
    }
}
