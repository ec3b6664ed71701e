//! From a chunk's index to its blob.
//!
//! ```text
//! | blob count u32 | ranked bitmap of chunks that are not air | blob numbers | blob offsets |
//! ```
//!
//! The numbers are left out when no two chunks share a blob.

use core::marker::PhantomData;

use super::blob::Blob;
use super::ranked::{self, Ranked};
use super::sections::Section;
use crate::bits::{self, bytes, packed_len, width_for};
use crate::cells::Target;
use crate::error::{Field, FormatError};
use crate::grid::{Pos, Window};
use crate::voxel::Voxel;

#[derive(Clone, Copy)]
pub(super) struct Directory<'a, V> {
    stored: Ranked<'a>,
    numbers: Option<&'a [u8]>,
    number_width: u32,
    offsets: &'a [u8],
    offset_width: u32,
    blobs: &'a [u8],
    cell: PhantomData<V>,
}

impl<'a, V: Voxel> Directory<'a, V> {
    pub(super) const EMPTY: Self = Self {
        stored: Ranked::new(&[], 0),
        numbers: None,
        number_width: 0,
        offsets: &[],
        offset_width: 0,
        blobs: &[],
        cell: PhantomData,
    };

    #[inline(never)]
    pub(super) fn open(
        section: Section<'a>,
        cells: Section<'a>,
        window: &Window,
    ) -> Result<Self, FormatError> {
        let mut at = 4 + ranked::stored_len(window.len());
        if section.bytes.len() < at {
            return Err(section.wrong_size());
        }
        let stored = Ranked::new(bytes::tail(section.bytes, 4), window.len());
        let chunks = stored.total().map_err(|found| section.error(Field::Directory, found, 4))?;
        let blobs = bytes::u32_at(section.bytes, 0) as usize;
        if blobs > chunks || (blobs == 0 && chunks != 0) {
            return Err(section.error(Field::Directory, blobs, 0));
        }
        let numbers = (blobs < chunks).then(|| bytes::tail(section.bytes, at));
        if numbers.is_some() {
            at = section.check_stream(at, chunks, blobs, Field::Directory)?;
        }
        let (offsets, offset_width) =
            (bytes::tail(section.bytes, at), width_for(cells.bytes.len()));
        if offsets.len() != packed_len(blobs, offset_width) {
            return Err(section.wrong_size());
        }
        let directory = Self {
            stored,
            numbers,
            number_width: width_for(blobs),
            offsets,
            offset_width,
            blobs: cells.bytes,
            ..Self::EMPTY
        };
        // Blobs lie in their order with no gaps, so each is checked once however often it is used.
        let mut end = 0;
        for number in 0..blobs {
            if directory.offset(number) != end {
                return Err(section.error(
                    Field::Directory,
                    directory.offset(number),
                    at + number * offset_width as usize / 8,
                ));
            }
            end = Blob::<V>::check(&cells, end, window.edge)?;
        }
        if end == cells.bytes.len() { Ok(directory) } else { Err(cells.wrong_size()) }
    }

    #[inline(always)]
    fn offset(&self, number: usize) -> usize {
        bits::get_wide(self.offsets, number, self.offset_width)
    }

    #[inline(always)]
    pub(super) fn is_stored(&self, index: usize) -> bool {
        self.stored.contains(index)
    }

    #[inline(always)]
    fn blob(&self, index: usize) -> Option<Blob<'a, V>> {
        if !self.is_stored(index) {
            return None;
        }
        let rank = self.stored.rank(index);
        let number =
            self.numbers.map_or(rank, |numbers| bits::get(numbers, rank, self.number_width));
        Blob::parse(self.blobs.get(self.offset(number)..)?)
    }

    /// One cell; `None` is air.
    #[inline]
    pub(super) fn get(&self, index: usize, local: Pos) -> Option<V> {
        self.blob(index)?.get(local)
    }

    /// [`Self::blob`] out of line, for callers that read many cells.
    #[inline(never)]
    fn shared_blob(&self, index: usize) -> Option<Blob<'a, V>> {
        self.blob(index)
    }

    /// Writes the stored part of a row that is all air.
    #[inline(always)]
    pub(super) fn read_row(&self, index: usize, local: &Pos, row: &mut [V]) {
        if let Some(blob) = &self.shared_blob(index)
            && let Some((start, part)) = &mut blob.crop.clip(*local, row)
        {
            blob.read_run(start, part);
        }
    }

    /// Writes every chunk to a target that is all air.
    #[inline(never)]
    pub(super) fn write_to(&self, window: &Window, target: &mut Target<'_, V>) {
        window.visit(window.chunks_touching(target.region), &mut |place| {
            if let Some(blob) = &self.shared_blob(place.index) {
                target.write_rows(
                    blob.crop.region().shifted(place.cells.min),
                    place.cells.min,
                    |start, row| blob.read_run(&start, row),
                );
            }
        });
    }
}
