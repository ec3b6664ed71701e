//! The header of a VCH1 chunk.
//!
//! ```text
//! 0      4        5     6     7      8        10  12     16           20            24
//! | VCH1 | version | edge | bits | flags | entries | 0 | cells | index bytes | record bytes |
//! ```
//!
//! Version 1 ends at byte 20.

use super::bmd1;
use super::stream::{Halt, Input, Output};
use crate::bits::bytes::{store, u16_at, u32_at};
use crate::bits::width_for;
use crate::error::Field;
use crate::grid::Edge;
use crate::palette::{MAX_VALUES, index_bytes};

const MAGIC: u32 = u32::from_le_bytes(*b"VCH1");
const VERSION: u8 = 2;
const V1_LEN: usize = 20;
const LEN: usize = 24;
const HAS_RECORDS: u8 = 1;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    pub(crate) edge: Edge,
    pub(crate) width: u32,
    pub(crate) count: usize,
    /// The size of the BMD1 section, or 0.
    pub(crate) section_len: u32,
}

impl Header {
    /// The header that pocketvox writes. One value takes 1 bit a cell: the reference wants it so.
    pub(crate) const fn new(edge: Edge, count: usize, section_len: u32) -> Self {
        let width = if count == 1 { 1 } else { width_for(count) };
        Self { edge, width, count, section_len }
    }

    pub(crate) const fn index_len(&self) -> usize {
        index_bytes(self.edge.volume(), self.width)
    }

    /// The bytes of palette and indices.
    pub(crate) const fn cells_len(&self) -> usize {
        2 * self.count + self.index_len()
    }

    /// The whole chunk's size in the current version.
    pub(crate) const fn chunk_len(&self) -> usize {
        (LEN + self.cells_len()).saturating_add(self.section_len as usize)
    }

    pub(crate) fn read(input: &mut Input<'_>, edge: Edge) -> Result<Self, Halt> {
        let bytes = input.array::<V1_LEN>()?;
        let [_, _, _, _, version, stored_edge, width, flags, ..] = bytes;
        let count = usize::from(u16_at(&bytes, 8));
        let mut header = Self::new(edge, count, 0);
        if (count, width) == (1, 0) {
            header.width = 0;
        }
        let mut reject = |field, found, at| Err(input.reject(field, found, V1_LEN - at));
        if u32_at(&bytes, 0) != MAGIC {
            return reject(Field::Magic, u32_at(&bytes, 0), 0);
        } else if version != 1 && version != VERSION {
            return reject(Field::Version, version.into(), 4);
        } else if usize::from(stored_edge) != edge.len() {
            return Err(input.reject_for(Field::Edge, stored_edge, edge.len() as u8, V1_LEN - 5));
        } else if flags > if version == 1 { 0 } else { HAS_RECORDS } {
            return reject(Field::Flags, flags.into(), 7);
        } else if count == 0 || count > MAX_VALUES {
            return reject(Field::PaletteCount, count as u32, 8);
        } else if u32::from(width) != header.width {
            return Err(input.reject_for(Field::Bits, width, header.width as u8, V1_LEN - 6));
        } else if u16_at(&bytes, 10) != 0 {
            return reject(Field::Reserved, u16_at(&bytes, 10).into(), 10);
        } else if u32_at(&bytes, 12) != edge.volume() as u32 {
            return reject(Field::CellCount, u32_at(&bytes, 12), 12);
        } else if u32_at(&bytes, 16) != header.index_len() as u32 {
            return reject(Field::IndexBytes, u32_at(&bytes, 16), 16);
        }
        if version == VERSION {
            let len = u32::from_le_bytes(input.array()?);
            if if flags == HAS_RECORDS { len < bmd1::HEAD_LEN as u32 } else { len != 0 } {
                return Err(input.reject(Field::RecordBytes, len, 4));
            }
            header.section_len = len;
        }
        Ok(header)
    }

    #[inline]
    pub(crate) fn write(&self, output: &mut Output<'_>) -> Result<(), Halt> {
        let flags = if self.section_len == 0 { 0 } else { HAS_RECORDS };
        let mut bytes = [0; LEN];
        store(&mut bytes, 0, 4, MAGIC);
        store(
            &mut bytes,
            4,
            4,
            u32::from_le_bytes([VERSION, self.edge.len() as u8, self.width as u8, flags]),
        );
        store(&mut bytes, 8, 4, self.count as u32);
        store(&mut bytes, 12, 4, self.edge.volume() as u32);
        store(&mut bytes, 16, 4, self.index_len() as u32);
        store(&mut bytes, 20, 4, self.section_len);
        output.put(&bytes)
    }
}
