//! Remembering which entry a value has, so that a bulk load seldom searches the palette.

use core::marker::PhantomData;

use crate::voxel::Voxel;

/// Small machines trade some speed for stack: fewer hints, and no copy of their values.
const BITS: u32 = if usize::BITS == 64 { 8 } else { 5 };
const VALUES: usize = if usize::BITS == 64 { 1 << BITS } else { 0 };

/// The cells that [`Hints::recall`] takes at once.
const GROUP: usize = 16;

/// The entry last found for each hash of a value. It is checked, so a collision costs only time.
pub(super) struct Hints<V> {
    entries: [u8; 1 << BITS],
    /// The stored value in each of those entries.
    values: [u32; VALUES],
    voxel: PhantomData<V>,
}

impl<V: Voxel> Hints<V> {
    pub(super) const NEW: Self =
        Self { entries: [0; 1 << BITS], values: [0; VALUES], voxel: PhantomData };

    /// Must come before all else, with the value in entry 0.
    #[inline(always)]
    pub(super) fn start_with(&mut self, first: V) {
        self.values.fill(first.to_stored());
    }

    /// An entry that may hold `value`.
    #[inline(always)]
    pub(super) fn guess(&self, value: V) -> u8 {
        self.entries[hash(value, BITS)]
    }

    #[inline(always)]
    pub(super) fn note(&mut self, value: V, entry: u8) {
        self.entries[hash(value, BITS)] = entry;
        if let Some(stored) = self.values.get_mut(hash(value, BITS)) {
            *stored = value.to_stored();
        }
    }

    /// Prepares `entries` for [`Self::recall`]. A loop of its own becomes vector code.
    #[inline(always)]
    pub(super) fn write_hashes(run: &[V], entries: &mut [u16]) {
        entries.iter_mut().zip(run).for_each(|(entry, &value)| *entry = hash(value, BITS) as u16);
    }

    /// Replaces a group's hashes with guesses, and says whether all are right. Its one branch is for
    /// sky and rock, which come in long runs.
    #[inline(always)]
    pub(super) fn recall(&self, group: &[V; GROUP], entries: &mut [u16; GROUP]) -> bool {
        let mut differences = 0;
        let mut guess = |hash: u16, value: V| {
            let hash = usize::from(hash) % (1 << BITS);
            differences |= self.values.get(hash).map_or(1, |stored| stored ^ value.to_stored());
            self.entries[hash].into()
        };
        if group.iter().fold(true, |same, &value| same & (value == group[0])) {
            *entries = [guess(entries[0], group[0]); GROUP];
        } else {
            entries.iter_mut().zip(group).for_each(|(entry, &value)| *entry = guess(*entry, value));
        }
        differences == 0
    }
}

/// A hash of this many bits. A block's kind is mostly a small number, whose low bits are then a
/// perfect hash.
#[inline(always)]
pub(super) fn hash<V: Voxel>(value: V, bits: u32) -> usize {
    let stored = value.to_stored() as usize;
    ((stored >> (2 * V::BYTES)) ^ ((stored % 16) << (bits - 4))) % (1 << bits)
}
