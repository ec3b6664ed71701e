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
    #[inline(never)]
    pub(super) fn lay_out(section: &'a [u8], blobs: &'a [u8], chunks: usize) -> Self {
        let stored = Ranked::new(bytes::tail(section, 4), chunks);
        let solid_chunks = chunks.checked_sub(1).map_or(0, |last| stored.rank_after(last));
        let count = solid_chunks.min(bytes::u32_at(section, 0) as usize);
        let (rest, number_width) =
            (bytes::tail(section, 4 + ranked::stored_len(chunks)), width_for(count));
        let numbers = (count < solid_chunks).then_some(rest);
        Self {
            stored,
            numbers,
            offsets: bytes::tail(
                rest,
                numbers.map_or(0, |_| packed_len(solid_chunks, number_width)),
            ),
            blobs,
            number_width: number_width as u8,
            offset_width: width_for(blobs.len()) as u8,
        }
    }

    #[inline(always)]
    pub(super) fn offset(&self, number: usize) -> usize {
        let width = u32::from(self.offset_width);
        bits::wide_field_at(self.offsets, number * width as usize, width) as usize
    }

    /// Whether a chunk is more than air.
    #[inline(always)]
    pub(super) fn has(&self, index: usize) -> bool {
        self.stored.contains(index)
    }

    /// A chunk's blob; `None` for air.
    #[inline(always)]
    pub(super) fn blob(&self, index: usize, cell_bytes: usize) -> Option<Blob> {
        self.find(index).map(|at| Blob::parse(self.blobs, at, cell_bytes))
    }

    /// Where that blob lies.
    #[inline(always)]
    pub(super) fn find(&self, index: usize) -> Option<usize> {
        self.has(index).then(|| self.find_stored(index))
    }

    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    fn find_stored(&self, index: usize) -> usize {
        let rank = self.stored.rank(index);
        let number =
            self.numbers.map_or(rank, |numbers| bits::get(numbers, rank, self.number_width.into()));
        self.offset(number).min(self.blobs.len())
    }
}
