//! From a chunk's index to its blob.
//!
//! ```text
//! | blob count u32 | ranked bitmap of chunks that are not air | blob numbers | blob offsets |
//! ```
//!
//! The numbers are left out when no two chunks share a blob.

use super::blob::Blob;
use super::ranked::{self, Ranked};
use crate::bits::{self, bytes, packed_len, width_for};

#[derive(Clone, Copy)]
pub(super) struct Directory<'a> {
    stored: Ranked<'a>,
    numbers: Option<&'a [u8]>,
    offsets: &'a [u8],
    pub(super) blobs: &'a [u8],
    number_width: u8,
    offset_width: u8,
}

impl<'a> Directory<'a> {
    pub(super) const EMPTY: Self = Self {
        stored: Ranked::new(&[], 0),
        numbers: None,
        offsets: &[],
        blobs: &[],
        number_width: 0,
        offset_width: 0,
    };

    /// Finds the parts of a directory of `chunks` chunks in constant time, whatever its bytes are.
    pub(super) fn lay_out(section: &'a [u8], blobs: &'a [u8], chunks: usize) -> Self {
        let stored = Ranked::new(bytes::tail(section, 4), chunks);
        let solid_chunks = chunks.checked_sub(1).map_or(0, |last| stored.rank_after(last));
        let count = solid_chunks.min(bytes::u32_at(section, 0) as usize);
        let number_width = width_for(count);
        let mut offsets = bytes::tail(section, 4 + ranked::stored_len(chunks));
        let numbers = (count < solid_chunks).then_some(offsets);
        if numbers.is_some() {
            offsets = bytes::tail(offsets, packed_len(solid_chunks, number_width));
        }
        Self {
            stored,
            numbers,
            offsets,
            blobs,
            number_width: number_width as u8,
            offset_width: width_for(blobs.len()) as u8,
        }
    }

    /// Where a blob starts among all.
    #[inline]
    pub(super) fn offset(&self, number: usize) -> usize {
        let width = u32::from(self.offset_width);
        bits::wide_field_at(self.offsets, number * width as usize, width) as usize
    }

    /// A chunk's blob; `None` for air.
    // A world reads its base from the deepest point of its stack. So this has no frame, and on small
    // cores its two steps are calls, whose frames do not add up.
    #[inline(always)]
    pub(super) fn blob(&self, index: usize, cell_bytes: usize) -> Option<Blob> {
        if !self.stored.contains(index) {
            return None;
        }
        Some(Blob::parse(self.blobs, self.offset_of_chunk(index), cell_bytes))
    }

    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    fn offset_of_chunk(&self, index: usize) -> usize {
        let rank = self.stored.rank(index);
        let number =
            self.numbers.map_or(rank, |numbers| bits::get(numbers, rank, self.number_width.into()));
        self.offset(number).min(self.blobs.len())
    }
}
