//! Finding equal items, so that a file stores each once.

use alloc::vec::Vec;

use super::append::{collect, push};
use crate::error::Full;

/// Items that are told apart by their contents.
pub(super) struct Distinct {
    /// For each item, the number of its kind.
    pub(super) numbers: Vec<usize>,
    /// For each kind, in the order of their first appearance, the first item of it.
    pub(super) firsts: Vec<usize>,
}

impl Distinct {
    pub(super) fn of<K: Ord>(items: usize, contents: impl Fn(usize) -> K) -> Result<Self, Full> {
        // Until the last loop, an item's number is that of an earlier, equal item, or else its own.
        // Equal items often follow each other, and only the first of those needs sorting.
        let repeats = |item: usize| item != 0 && contents(item - 1) == contents(item);
        let mut numbers = collect((0..items).map(|item| item - usize::from(repeats(item))))?;
        let mut sorted = collect((0..items).filter(|&item| numbers[item] == item))?;
        sorted.sort_unstable_by_key(|&item| (contents(item), item));
        for kind in sorted.chunk_by(|&a, &b| contents(a) == contents(b)) {
            kind.iter().for_each(|&item| numbers[item] = kind[0]);
        }
        let mut firsts = Vec::new();
        for item in 0..items {
            numbers[item] = if numbers[item] == item {
                push(&mut firsts, item)?;
                firsts.len() - 1
            } else {
                numbers[numbers[item]]
            };
        }
        Ok(Self { numbers, firsts })
    }
}
