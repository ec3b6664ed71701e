//! The map from a cell's index to its value.

use core::fmt;

use super::iter::Iter;
use super::probe;
use super::slots::{Inline, Key, OwnedSlots, Slots, max_len, slots_for};
use crate::bits::bytes::copy;
use crate::error::{Argument, Error};
use crate::voxel::Voxel;

/// A hash table from a cell's index to its value, in two flat arrays.
///
/// It probes linearly and deletes by shifting the cluster back, so painting and erasing never wear
/// it out. Air is never stored: a missing key reads as air, and writing air deletes.
///
/// ```
/// use pocketvox::Block;
/// use pocketvox::sparse::{Inline, VoxelStore};
///
/// let mut store = VoxelStore::<Inline<Block, 64>>::new();
/// assert!(store.set(7, Block::of::<1>())?, "the key is new");
/// assert_eq!((store.get(7), store.get(8)), (Block::of::<1>(), Block::AIR));
/// assert!(store.delete(7));
/// # Ok::<(), pocketvox::Error>(())
/// ```
pub struct VoxelStore<S> {
    slots: S,
    len: u32,
}

impl<S: OwnedSlots> VoxelStore<S> {
    /// An empty store. A growing one has not allocated yet.
    pub const fn new() -> Self {
        Self::with_slots(S::NEW)
    }

    /// A copy with the same capacity.
    ///
    /// # Errors
    /// [`Error::Full`] if an allocation fails.
    pub fn try_clone(&self) -> Result<Self, Error> {
        let mut slots = if S::INLINE { S::NEW } else { Self::allocate(self.capacity())? };
        let (keys, values) = slots.arrays_mut();
        copy(keys, 0, self.raw_keys());
        copy(values, 0, self.raw_values());
        Ok(Self { slots, len: self.len })
    }
}

impl<S: Slots> VoxelStore<S> {
    /// An empty store in the given slots, such as [`Borrowed`](super::Borrowed) ones.
    pub const fn with_slots(slots: S) -> Self {
        Self { slots, len: 0 }
    }

    /// The voxels stored.
    pub const fn len(&self) -> usize {
        self.len as usize
    }

    /// Whether none is.
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of slots, which is the length of the raw slices.
    pub fn capacity(&self) -> usize {
        self.raw_keys().len()
    }

    /// The voxels that fit without growing: 3/4 of the capacity.
    pub fn max_len(&self) -> usize {
        max_len(self.capacity())
    }

    /// All bytes set aside for the store: the value itself and its slots.
    pub fn reserved_bytes(&self) -> usize {
        size_of::<Self>() + if S::INLINE { 0 } else { Self::bytes_for(self.capacity()) }
    }

    /// The value at `key`, or air.
    #[inline]
    pub fn get(&self, key: S::Key) -> S::Value {
        probe::find(self.raw_keys(), self.slots.hasher(), key, |found| {
            let value = found.and_then(|slot| self.raw_values().get(slot));
            value.copied().unwrap_or(S::Value::AIR)
        })
    }

    /// Whether `key` is stored.
    #[inline]
    pub fn has(&self, key: S::Key) -> bool {
        key != S::Key::FREE && self.find(key).is_some()
    }

    /// Stores a value, and says whether the key was new. Air deletes, and is never new.
    ///
    /// # Errors
    /// [`Error::Full`] for a new key that does not fit, or [`Error::Invalid`] for [`Key::FREE`].
    #[inline]
    pub fn set(&mut self, key: S::Key, value: S::Value) -> Result<bool, Error> {
        if value == S::Value::AIR && key != S::Key::FREE {
            self.delete(key);
            return Ok(false);
        }
        self.insert(key, value)
    }

    /// Removes `key`, and says whether it was stored.
    #[inline]
    pub fn delete(&mut self, key: S::Key) -> bool {
        let slot = self.find(key).filter(|_| key != S::Key::FREE);
        slot.inspect(|&slot| self.remove_slot(slot)).is_some()
    }

    /// Removes everything. The capacity stays.
    pub fn clear(&mut self) {
        let (keys, values) = self.slots.arrays_mut();
        keys.fill(S::Key::FREE);
        values.fill(S::Value::AIR);
        self.len = 0;
    }

    /// Visits each voxel once, and removes it unless `keep` returns true and leaves it solid.
    pub fn retain(&mut self, mut keep: impl FnMut(S::Key, &mut S::Value) -> bool) {
        // From a free slot on, a deletion moves only keys that are still to be visited.
        let Some(free) = self.raw_keys().iter().position(|&key| key == S::Key::FREE) else {
            return;
        };
        for step in 1..self.capacity() {
            let slot = (free + step) & (self.capacity() - 1);
            loop {
                let (keys, values) = self.slots.arrays_mut();
                let (Some(&key), Some(value)) = (keys.get(slot), values.get_mut(slot)) else {
                    break;
                };
                if key == S::Key::FREE || (keep(key, value) && *value != S::Value::AIR) {
                    break;
                }
                self.remove_slot(slot);
            }
        }
    }

    /// Sets every pair, or none. The iterator is walked up to ten times, and twice where there is
    /// room for each pair whose key is new.
    ///
    /// # Errors
    /// As [`Self::set`]. New keys must fit before those that the pairs delete are gone.
    pub fn try_extend<I>(&mut self, pairs: I) -> Result<(), Error>
    where
        I: IntoIterator<Item = (S::Key, S::Value), IntoIter: Clone>,
    {
        let (mut pairs, mut new_keys) = (pairs.into_iter(), 0usize);
        for (key, value) in pairs.clone() {
            if key == S::Key::FREE {
                return Err(Argument::Key.into());
            }
            new_keys = new_keys.saturating_add(usize::from(self.is_new(key, value)));
        }
        // A key that comes twice was counted twice, so the pairs may fit all the same.
        let is_tight = new_keys > self.max_len() - self.len();
        let claimed = if is_tight { self.claim_slots(&pairs) } else { Ok(()) };
        let written = claimed
            .and_then(|()| pairs.try_for_each(|(key, value)| self.set(key, value).map(drop)));
        if is_tight {
            self.retain(|_, _| true);
        }
        written
    }

    fn is_new(&self, key: S::Key, value: S::Value) -> bool {
        value != S::Value::AIR && !self.has(key)
    }

    /// Gives new keys their slots, holding air, which is how they are found again to undo.
    ///
    /// Another table of this capacity gives its keys in the order of their slots here too. Taken in
    /// that order they would fill one end of this table solid, so each round takes every eighth.
    fn claim_slots(
        &mut self,
        pairs: &(impl Iterator<Item = (S::Key, S::Value)> + Clone),
    ) -> Result<(), Error> {
        const ROUNDS: usize = 8;
        for round in 0..ROUNDS {
            for (number, (key, value)) in pairs.clone().enumerate() {
                if number % ROUNDS == round && self.is_new(key, value) {
                    self.insert(key, S::Value::AIR)?;
                }
            }
        }
        Ok(())
    }

    /// Makes room for `additional` more voxels.
    ///
    /// # Errors
    /// [`Error::Full`] if the slots are fixed and too few, or an allocation fails.
    pub fn try_reserve(&mut self, additional: usize) -> Result<(), Error> {
        let wanted = self.len().saturating_add(additional);
        if wanted <= self.max_len() { Ok(()) } else { self.rehash(slots_for(wanted).max(8)) }
    }

    /// Moves a growing store to the smallest table that holds it, if that can be allocated.
    pub fn shrink_to_fit(&mut self) {
        let slots = if self.is_empty() { 0 } else { slots_for(self.len()) };
        if slots < self.capacity() {
            // Staying in the larger table is the right result of a failure.
            let _ = self.rehash(slots);
        }
    }

    /// Every key with its value.
    #[inline]
    pub fn iter(&self) -> Iter<'_, S::Key, S::Value> {
        Iter::new(self.raw_keys(), self.raw_values(), self.len())
    }

    /// Every key.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = S::Key> + Clone {
        self.iter().map(|(key, _)| key)
    }

    /// Every value.
    pub fn values(&self) -> impl ExactSizeIterator<Item = S::Value> + Clone {
        self.iter().map(|(_, value)| value)
    }

    /// The key in each slot, for a sweep of your own. Free slots hold [`Key::FREE`].
    #[inline]
    pub fn raw_keys(&self) -> &[S::Key] {
        self.slots.arrays().0
    }

    /// The value in each slot. Free slots hold air.
    #[inline]
    pub fn raw_values(&self) -> &[S::Value] {
        self.slots.arrays().1
    }

    /// The slot where the search for `key` starts, for measuring probe lengths. It changes with the
    /// capacity, and may change between releases.
    pub fn home_slot(&self, key: S::Key) -> usize {
        self.slots.hasher().home(key)
    }

    #[inline(always)]
    fn find(&self, key: S::Key) -> Option<usize> {
        probe::find(self.raw_keys(), self.slots.hasher(), key, |found| found)
    }

    /// The faster way while a table fills, because a wide load waits for the narrow stores before it.
    #[inline(always)]
    fn find_singly(&self, key: S::Key) -> probe::Found {
        probe::find_singly(self.raw_keys(), self.home_slot(key), key)
    }

    #[inline]
    fn insert(&mut self, key: S::Key, value: S::Value) -> Result<bool, Error> {
        if key == S::Key::FREE {
            return Err(Argument::Key.into());
        }
        let mut found = self.find_singly(key);
        if found.is_err() && self.len() == self.max_len() {
            self.try_reserve(1)?;
            found = self.find_singly(key);
        }
        let (Ok(slot) | Err(slot)) = found;
        let (keys, values) = self.slots.arrays_mut();
        probe::write(keys, values, slot, key, value);
        self.len += u32::from(found.is_err());
        Ok(found.is_err())
    }

    #[inline]
    fn remove_slot(&mut self, slot: usize) {
        let hasher = self.slots.hasher();
        let (keys, values) = self.slots.arrays_mut();
        probe::remove(keys, values, hasher, slot);
        self.len -= 1;
    }

    #[cold]
    fn rehash(&mut self, capacity: usize) -> Result<(), Error> {
        let mut slots = Self::allocate(capacity)?;
        let hasher = slots.hasher();
        let (keys, values) = slots.arrays_mut();
        self.iter().for_each(|(key, value)| {
            probe::write(keys, values, probe::first_free(keys, hasher, key), key, value)
        });
        self.slots = slots;
        Ok(())
    }

    #[inline(always)]
    fn allocate(capacity: usize) -> Result<S, Error> {
        S::allocate(capacity).ok_or(Error::Full { needed: Self::bytes_for(capacity) })
    }

    const fn bytes_for(capacity: usize) -> usize {
        capacity.saturating_mul(size_of::<S::Key>() + size_of::<S::Value>())
    }
}

impl<S: OwnedSlots> Default for VoxelStore<S> {
    fn default() -> Self {
        Self::new()
    }
}

/// Only for inline slots, where it cannot fail. Others have [`VoxelStore::try_clone`].
impl<V: Voxel, const N: usize, K: Key> Clone for VoxelStore<Inline<V, N, K>> {
    fn clone(&self) -> Self {
        Self { slots: self.slots.clone(), len: self.len }
    }
}

impl<'a, S: Slots> IntoIterator for &'a VoxelStore<S> {
    type Item = (S::Key, S::Value);
    type IntoIter = Iter<'a, S::Key, S::Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// By content, whatever the capacity and the order of the slots.
impl<S: Slots, T: Slots<Key = S::Key, Value = S::Value>> PartialEq<VoxelStore<T>>
    for VoxelStore<S>
{
    fn eq(&self, other: &VoxelStore<T>) -> bool {
        self.len == other.len && self.iter().all(|(key, value)| other.get(key) == value)
    }
}

impl<S: Slots> Eq for VoxelStore<S> {}

impl<S: Slots> fmt::Debug for VoxelStore<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

#[cfg(feature = "defmt")]
impl<S: Slots> defmt::Format for VoxelStore<S> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "VoxelStore({} voxels in {} slots)", self.len(), self.capacity());
    }
}
