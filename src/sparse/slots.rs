//! Where a store's two arrays live: inline, borrowed or on the heap.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::fmt::Debug;

use super::probe::Hasher;
use crate::error::{Argument, Error};
use crate::voxel::Voxel;

const MAX_SLOTS: usize = 1 << 30;

/// The most voxels in a table: 3/4 of its slots, so that probes stay short and always end.
#[inline]
pub(super) const fn max_len(slots: usize) -> usize {
    slots - slots.div_ceil(4)
}

/// The fewest slots that hold `voxels`, or `usize::MAX` if no table does.
pub(crate) const fn slots_for(voxels: usize) -> usize {
    let mut slots = 2;
    while max_len(slots) < voxels {
        if slots == MAX_SLOTS {
            return usize::MAX;
        }
        slots *= 2;
    }
    slots
}

const fn is_slot_count(slots: usize) -> bool {
    slots.is_power_of_two() && slots >= 2 && slots <= MAX_SLOTS
}

/// A store's key: `u16` for edges up to 32, `u32` above. Sealed.
pub trait Key: Copy + Ord + Debug + Into<u32> + sealed::Key + 'static {
    /// What free slots hold: the type's largest value. It cannot be stored.
    const FREE: Self;
}

/// A store's memory: [`Inline`], [`Borrowed`], or with `alloc` `Growing`. Sealed.
pub trait Slots: sealed::Arrays<Self::Key, Self::Value> {
    /// The keys.
    type Key: Key;
    /// The values.
    type Value: Voxel;
}

/// Slots that can be made from nothing: [`Inline`] or `Growing`. Sealed.
pub trait OwnedSlots: Slots {
    /// The slots before anything is stored in them.
    const NEW: Self;
}

pub(super) mod sealed {
    use super::Hasher;

    pub trait Key: Sized {
        /// `index` must fit.
        fn from_index(index: u32) -> Self;

        fn as_narrow(_keys: &[Self]) -> Option<&[u16]> {
            None
        }
    }

    pub trait Arrays<K, V>: Sized {
        const INLINE: bool = false;

        fn arrays(&self) -> (&[K], &[V]);

        fn arrays_mut(&mut self) -> (&mut [K], &mut [V]);

        fn hasher(&self) -> Hasher;

        /// A free table of this size, if this kind grows and memory allows.
        fn allocate(_slots: usize) -> Option<Self> {
            None
        }
    }
}

impl Key for u16 {
    const FREE: Self = Self::MAX;
}

impl sealed::Key for u16 {
    #[inline(always)]
    fn from_index(index: u32) -> Self {
        index as Self
    }

    #[inline(always)]
    fn as_narrow(keys: &[Self]) -> Option<&[u16]> {
        Some(keys)
    }
}

impl Key for u32 {
    const FREE: Self = Self::MAX;
}

impl sealed::Key for u32 {
    #[inline(always)]
    fn from_index(index: u32) -> Self {
        index
    }
}

/// `N` slots stored inline, for up to 3/4 `N` voxels.
///
/// [`budget::store_slots`](crate::budget::store_slots) gives `N`. Anything but a power of two, at
/// least 2, fails to build:
///
/// ```compile_fail,E0080
/// use pocketvox::sparse::{Inline, VoxelStore};
///
/// let store = VoxelStore::<Inline<pocketvox::Block, 100>>::new();
/// ```
#[derive(Clone, Debug)]
pub struct Inline<V, const N: usize, K = u16> {
    keys: [K; N],
    values: [V; N],
}

impl<V: Voxel, const N: usize, K: Key> Slots for Inline<V, N, K> {
    type Key = K;
    type Value = V;
}

impl<V: Voxel, const N: usize, K: Key> OwnedSlots for Inline<V, N, K> {
    const NEW: Self = {
        assert!(is_slot_count(N), "the number of slots must be a power of two, at least 2");
        Self { keys: [K::FREE; N], values: [V::AIR; N] }
    };
}

impl<V, const N: usize, K> sealed::Arrays<K, V> for Inline<V, N, K> {
    const INLINE: bool = true;

    #[inline(always)]
    fn arrays(&self) -> (&[K], &[V]) {
        (&self.keys, &self.values)
    }

    #[inline(always)]
    fn arrays_mut(&mut self) -> (&mut [K], &mut [V]) {
        (&mut self.keys, &mut self.values)
    }

    #[inline(always)]
    fn hasher(&self) -> Hasher {
        const { Hasher::for_slots(N) }
    }
}

/// Slots in two slices of the caller's.
#[derive(Debug)]
pub struct Borrowed<'a, V, K = u16> {
    keys: &'a mut [K],
    values: &'a mut [V],
    hasher: Hasher,
}

impl<'a, V: Voxel, K: Key> Borrowed<'a, V, K> {
    /// Takes the slices over, and clears them.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless they have one length that is a power of two, at least 2.
    pub fn new(keys: &'a mut [K], values: &'a mut [V]) -> Result<Self, Error> {
        if keys.len() != values.len() || !is_slot_count(keys.len()) {
            return Err(Argument::Slots.into());
        }
        keys.fill(K::FREE);
        values.fill(V::AIR);
        Ok(Self { hasher: Hasher::for_slots(keys.len()), keys, values })
    }
}

impl<V: Voxel, K: Key> Slots for Borrowed<'_, V, K> {
    type Key = K;
    type Value = V;
}

impl<V, K> sealed::Arrays<K, V> for Borrowed<'_, V, K> {
    #[inline(always)]
    fn arrays(&self) -> (&[K], &[V]) {
        (self.keys, self.values)
    }

    #[inline(always)]
    fn arrays_mut(&mut self) -> (&mut [K], &mut [V]) {
        (self.keys, self.values)
    }

    #[inline(always)]
    fn hasher(&self) -> Hasher {
        self.hasher
    }
}

/// Slots on the heap, doubled when a new key would pass 3/4 load.
#[cfg(feature = "alloc")]
#[derive(Debug)]
pub struct Growing<V, K = u16> {
    keys: Vec<K>,
    values: Vec<V>,
    hasher: Hasher,
}

#[cfg(feature = "alloc")]
impl<V: Voxel, K: Key> Slots for Growing<V, K> {
    type Key = K;
    type Value = V;
}

#[cfg(feature = "alloc")]
impl<V: Voxel, K: Key> OwnedSlots for Growing<V, K> {
    const NEW: Self = Self { keys: Vec::new(), values: Vec::new(), hasher: Hasher::for_slots(2) };
}

#[cfg(feature = "alloc")]
impl<V: Voxel, K: Key> sealed::Arrays<K, V> for Growing<V, K> {
    #[inline(always)]
    fn arrays(&self) -> (&[K], &[V]) {
        (&self.keys, &self.values)
    }

    #[inline(always)]
    fn arrays_mut(&mut self) -> (&mut [K], &mut [V]) {
        (&mut self.keys, &mut self.values)
    }

    #[inline(always)]
    fn hasher(&self) -> Hasher {
        self.hasher
    }

    fn allocate(slots: usize) -> Option<Self> {
        let mut table = Self::NEW;
        if slots != 0 {
            table.keys.try_reserve_exact(slots).ok()?;
            table.values.try_reserve_exact(slots).ok()?;
            table.keys.resize(slots, K::FREE);
            table.values.resize(slots, V::AIR);
            table.hasher = Hasher::for_slots(slots);
        }
        Some(table)
    }
}
