//! The work that a store does, counted by keys that note each comparison.

use core::cell::Cell;
use core::cmp::Ordering;
use std::vec;

use super::slots::sealed;
use super::{Borrowed, Key, Slots, VoxelStore};
use crate::voxel::Block;

std::thread_local!(static COMPARISONS: Cell<usize> = const { Cell::new(0) });

#[derive(Clone, Copy, Debug, Eq)]
struct Counted(u32);

impl PartialEq for Counted {
    fn eq(&self, other: &Self) -> bool {
        COMPARISONS.set(COMPARISONS.get() + 1);
        self.0 == other.0
    }
}

impl Ord for Counted {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl PartialOrd for Counted {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<Counted> for u32 {
    fn from(key: Counted) -> Self {
        key.0
    }
}

impl sealed::Key for Counted {
    fn from_index(index: u32) -> Self {
        Self(index)
    }
}

impl Key for Counted {
    const FREE: Self = Self(u32::MAX);
}

const SLOTS: usize = 1 << 14;
const KEYS: u32 = SLOTS as u32 * 6 / 10;

fn fill<S: Slots<Key = Counted, Value = Block>>(slots: S, first: u32, count: u32) -> VoxelStore<S> {
    let mut store = VoxelStore::with_slots(slots);
    let key = |n: u32| Counted(n.wrapping_mul(2 * n + 1).wrapping_mul(0x85EB_CA6B).rotate_left(13));
    (first..first + count).for_each(|n| assert_eq!(store.set(key(n), Block::of::<1>()), Ok(true)));
    store
}

/// Whether it succeeded, and the comparisons for each pair.
fn extend<S: Slots<Key = Counted, Value = Block>>(
    store: &mut VoxelStore<S>,
    count: u32,
) -> (bool, usize) {
    let (mut keys, mut values) = (vec![Counted(0); SLOTS], vec![Block::AIR; SLOTS]);
    let pairs: std::vec::Vec<_> =
        fill(Borrowed::new(&mut keys, &mut values).unwrap(), KEYS, count).iter().collect();
    COMPARISONS.set(0);
    (store.try_extend(pairs).is_ok(), COMPARISONS.get() / count as usize)
}

#[test]
fn extending_a_fixed_store_from_one_of_its_capacity_is_linear_even_when_refused() {
    let (mut keys, mut values) = (vec![Counted(0); SLOTS], vec![Block::AIR; SLOTS]);
    let mut store = fill(Borrowed::new(&mut keys, &mut values).unwrap(), 0, KEYS);
    for (count, fits) in [(KEYS, false), (10, true), (KEYS / 5, true)] {
        let (is_ok, comparisons) = extend(&mut store, count);
        assert!(is_ok == fits && comparisons < 100, "{comparisons} for each of {count}");
    }
}

#[cfg(feature = "alloc")]
#[test]
fn extending_a_growing_store_from_one_of_its_capacity_is_linear() {
    let mut store = fill(<super::Growing<Block, Counted> as super::OwnedSlots>::NEW, 0, KEYS);
    let (is_ok, comparisons) = extend(&mut store, KEYS);
    assert!(is_ok && store.len() == 2 * KEYS as usize && comparisons < 100, "{comparisons}");
}
