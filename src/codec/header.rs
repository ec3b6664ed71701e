//! The header of a VCH1 chunk.
//!
//! ```text
//! 0      4        5     6     7      8        10  12     16           20            24
//! | VCH1 | version | edge | bits | flags | entries | 0 | cells | index bytes | record bytes |
//! ```
//!
//! Version 1 ends at byte 20.

use core::ops::Range;

use super::bmd1;
use super::fields::{self, Fields};
use super::stream::{Halt, Input, Output};
use crate::bits::width_for;
use crate::error::Field;
use crate::grid::Edge;
use crate::palette::{MAX_VALUES, index_bytes};

const MAGIC: Range<usize> = 0..4;
const VERSION: Range<usize> = 4..5;
const EDGE: Range<usize> = 5..6;
const BITS: Range<usize> = 6..7;
const FLAGS: Range<usize> = 7..8;
const ENTRIES: Range<usize> = 8..10;
const RESERVED: Range<usize> = 10..12;
const CELLS: Range<usize> = 12..16;
const INDEX_BYTES: Range<usize> = 16..V1_LEN;
const RECORD_BYTES: Range<usize> = V1_LEN..LEN;
const V1_LEN: usize = 20;
const LEN: usize = 24;

const VCH1: u32 = u32::from_le_bytes(*b"VCH1");
const NEWEST: u32 = 2;
const HAS_RECORDS: u32 = 1;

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
        let mut fields = Fields::new(&bytes, input);
        fields.check(Field::Magic, MAGIC, |magic| magic == VCH1)?;
        let version = fields.check(Field::Version, VERSION, |n| (1..=NEWEST).contains(&n))?;
        if fields.get(EDGE) as usize != edge.len() {
            return Err(fields.mismatch(Field::Edge, EDGE, edge.len() as u8));
        }
        let known_flags = if version == 1 { 0 } else { HAS_RECORDS };
        let flags = fields.check(Field::Flags, FLAGS, |flags| flags <= known_flags)?;
        let counts = 1..=MAX_VALUES as u32;
        let count = fields.check(Field::PaletteCount, ENTRIES, |count| counts.contains(&count))?;

        let mut header = Self::new(edge, count as usize, 0);
        match fields.get(BITS) {
            // Other writers leave out the indices of a chunk of one value.
            0 if count == 1 => header.width = 0,
            width if width == header.width => {}
            _ => return Err(fields.mismatch(Field::Bits, BITS, header.width as u8)),
        }
        fields.check(Field::Reserved, RESERVED, |reserved| reserved == 0)?;
        fields.check(Field::CellCount, CELLS, |cells| cells == edge.volume() as u32)?;
        fields.check(Field::IndexBytes, INDEX_BYTES, |len| len == header.index_len() as u32)?;

        if version != 1 {
            let len = u32::from_le_bytes(input.array()?);
            let fits = if flags == HAS_RECORDS { len >= bmd1::HEAD_LEN as u32 } else { len == 0 };
            if !fits {
                return Err(input.reject(Field::RecordBytes, len, RECORD_BYTES.len()));
            }
            header.section_len = len;
        }
        Ok(header)
    }

    pub(crate) fn write(&self, output: &mut Output<'_>) -> Result<(), Halt> {
        output.put(&fields::to_bytes::<LEN>(&[
            (MAGIC, VCH1),
            (VERSION, NEWEST),
            (EDGE, self.edge.len() as u32),
            (BITS, self.width),
            (FLAGS, if self.section_len == 0 { 0 } else { HAS_RECORDS }),
            (ENTRIES, self.count as u32),
            (CELLS, self.edge.volume() as u32),
            (INDEX_BYTES, self.index_len() as u32),
            (RECORD_BYTES, self.section_len),
        ]))
    }
}
