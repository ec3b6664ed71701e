//! The directory at the start of a world's buffer: four bytes for each chunk.
//!
//! ```text
//! bit 0: to be remeshed    bit 1: unsaved    bits 2–31: 0 the base's, 1 air, else a slot's offset
//! ```

use crate::bits::bytes;

pub(crate) const ENTRY_LEN: usize = 4;

/// The largest buffer whose offsets fit an entry.
pub(super) const MAX_BUFFER: usize = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Remesh = 1,
    Unsaved = 2,
}

/// Where a chunk's contents are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    Base,
    Air,
    Slot(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry(u32);

impl Entry {
    /// A chunk that has just come into the window.
    pub(super) const FRESH: Self = Self(Mark::Remesh as u32);

    #[inline(always)]
    pub(super) fn read(buffer: &[u8], index: usize) -> Self {
        let field = buffer.as_chunks::<ENTRY_LEN>().0.get(index);
        debug_assert!(field.is_some());
        Self(field.map_or(0, |field| u32::from_le_bytes(*field)))
    }

    #[inline]
    pub(super) fn write(self, buffer: &mut [u8], index: usize) {
        bytes::store(buffer, index * ENTRY_LEN, ENTRY_LEN, self.0);
    }

    #[inline(always)]
    pub(super) const fn home(self) -> Home {
        match self.0 >> 2 {
            0 => Home::Base,
            1 => Home::Air,
            at => Home::Slot(at as usize),
        }
    }

    #[inline]
    pub(super) const fn has(self, mark: Mark) -> bool {
        self.0 & mark as u32 != 0
    }

    pub(super) const fn with(self, mark: Mark) -> Self {
        Self(self.0 | mark as u32)
    }
}

/// Points a chunk's entry somewhere else, keeping its marks.
pub(super) fn rehome(buffer: &mut [u8], index: usize, home: Home) {
    let target = match home {
        Home::Base => 0,
        Home::Air => 1,
        Home::Slot(at) => at as u32,
    };
    Entry(Entry::read(buffer, index).0 & 3 | target << 2).write(buffer, index);
}

/// Sets or clears a mark, and says whether that changed it.
#[inline]
pub(super) fn set_mark(buffer: &mut [u8], index: usize, mark: Mark, on: bool) -> bool {
    let Some(low) = buffer.get_mut(index * ENTRY_LEN) else { return false };
    let changes = (*low & mark as u8 != 0) != on;
    if changes {
        *low ^= mark as u8;
    }
    changes
}
