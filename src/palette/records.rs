//! The records of a [`PaletteChunk`].

use super::PaletteChunk;
use crate::bits::bytes;
use crate::buffer::Buffer;
use crate::buffer::sealed::Bytes;
use crate::error::{Argument, Error};
use crate::grid::{Edge, Pos};
use crate::metadata::{self, Head, Records, Splice};
use crate::voxel::Voxel;

/// A chunk's record buffer with its capacity erased.
pub(crate) struct RecordStore<'a> {
    len: &'a mut u32,
    buffer: &'a mut dyn Bytes,
}

impl<'a> RecordStore<'a> {
    pub(super) fn new(len: &'a mut u32, buffer: &'a mut dyn Bytes) -> Self {
        Self { len, buffer }
    }

    fn resize(&mut self, len: usize) -> Result<(), Error> {
        if len > metadata::MAX_BYTES {
            return Err(Argument::Payload.into());
        }
        self.buffer.ensure(len)?;
        *self.len = len as u32;
        Ok(())
    }

    /// Adds a record, even if its key is taken, and returns its payload to be filled.
    pub(crate) fn append(&mut self, head: Head) -> Result<&mut [u8], Error> {
        let at = *self.len as usize;
        self.resize(at + head.stored_len())?;
        let bytes = self.buffer.bytes_mut();
        metadata::write(bytes, at, head, &[])?;
        Ok(bytes::part_mut(bytes, at + metadata::HEAD_LEN, head.len.into()))
    }

    fn set(&mut self, head: Head, payload: &[u8]) -> Result<(), Error> {
        let splice =
            Splice::new(bytes::part(self.buffer.bytes(), 0, *self.len as usize), head, payload);
        self.resize(splice.new_len())?;
        Ok(splice.apply(self.buffer.bytes_mut())?)
    }

    fn remove(&mut self, cell: usize, kind: Option<u16>) -> Result<usize, Error> {
        let list = bytes::part_mut(self.buffer.bytes_mut(), 0, *self.len as usize);
        let (len, removed) = metadata::remove(list, cell, kind)?;
        *self.len = len as u32;
        Ok(removed)
    }
}

/// Records. Each takes 8 bytes and its payload from the second buffer.
impl<V: Voxel, const EDGE: usize, B: Buffer, R: Buffer> PaletteChunk<V, EDGE, B, R> {
    /// All records, in the order of their insertion.
    pub fn records(&self) -> Records<'_> {
        let list = bytes::part(self.records.bytes(), 0, self.records_len as usize);
        Records::new(list, Edge::of::<EDGE>(), [0; 3])
    }

    /// The payload of the record with this key. If a file repeated the key, it is the first.
    pub fn record(&self, pos: Pos, kind: u16) -> Option<&[u8]> {
        metadata::payload_of(self.records(), pos, kind)
    }

    /// Adds a record, or replaces its payload in its place.
    ///
    /// ```
    /// use pocketvox::{Block, Fixed, PaletteChunk, budget};
    ///
    /// const CHEST: u16 = 7;
    /// let mut chunk = PaletteChunk::<Block, 10, Fixed<0>, Fixed<{ budget::records(1, 4) }>>::new();
    /// chunk.set_record([1, 2, 3], CHEST, b"gold")?;
    /// assert_eq!(chunk.record([1, 2, 3], CHEST), Some(&b"gold"[..]));
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::OutOfBounds`], [`Error::Full`], or [`Error::Invalid`] above 65,535 bytes.
    pub fn set_record(&mut self, pos: Pos, kind: u16, payload: &[u8]) -> Result<(), Error> {
        let head = Head::new(Self::cell(pos)?, kind, payload)?;
        self.parts().1.set(head, payload)?;
        self.shape.dirty = true;
        Ok(())
    }

    /// Removes the record with this key, and says whether there was one.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`].
    pub fn remove_record(&mut self, pos: Pos, kind: u16) -> Result<bool, Error> {
        Ok(self.remove_matching(pos, Some(kind))? != 0)
    }

    /// Removes all of a cell's records, and says how many there were.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`].
    pub fn remove_records(&mut self, pos: Pos) -> Result<usize, Error> {
        self.remove_matching(pos, None)
    }

    /// Removes every record.
    pub fn clear_records(&mut self) {
        self.shape.dirty |= self.records_len != 0;
        self.records_len = 0;
    }

    fn remove_matching(&mut self, pos: Pos, kind: Option<u16>) -> Result<usize, Error> {
        let cell = Self::cell(pos)?;
        let removed = self.parts().1.remove(cell, kind)?;
        self.shape.dirty |= removed != 0;
        Ok(removed)
    }
}
