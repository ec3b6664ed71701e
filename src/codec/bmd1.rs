//! BMD1, the records of a VCH1 chunk.
//!
//! ```text
//! | BMD1 | version u16 | 0 u16 | record count u32 | records … |
//! ```

use core::ops::Range;

use super::fields::{self, Fields};
use super::stream::{Halt, Input, Output};
use crate::error::{Field, FormatError};
use crate::grid::Edge;
use crate::metadata::{self, Head};

const MAGIC: Range<usize> = 0..4;
const VERSION: Range<usize> = 4..6;
const RESERVED: Range<usize> = 6..8;
const COUNT: Range<usize> = 8..HEAD_LEN;
pub(super) const HEAD_LEN: usize = 12;

const BMD1: u32 = u32::from_le_bytes(*b"BMD1");

/// The parser of one section. It reserves nothing on the word of a count.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Section {
    pub(super) edge: Edge,
    count_at: u64,
    pub(super) count: u32,
    records_left: u32,
    pub(crate) bytes_left: u32,
}

impl Section {
    /// Reads the head of a section of `len` bytes; with 0 there is none.
    pub(crate) fn open(input: &mut Input<'_>, edge: Edge, len: u32) -> Result<Self, Halt> {
        let count_at = input.offset() + COUNT.start as u64;
        let mut section = Self { edge, count_at, count: 0, records_left: 0, bytes_left: 0 };
        if len == 0 {
            return Ok(section);
        }
        let bytes = input.array::<HEAD_LEN>()?;
        let mut fields = Fields::new(&bytes, input);
        fields.check(Field::RecordMagic, MAGIC, |magic| magic == BMD1)?;
        fields.check(Field::RecordVersion, VERSION, |version| version == 1)?;
        fields.check(Field::Reserved, RESERVED, |reserved| reserved == 0)?;
        section.count = fields.get(COUNT);
        section.records_left = section.count;
        section.bytes_left = len - HEAD_LEN as u32;
        section.check_count(input)?;
        Ok(section)
    }

    fn check_count(&self, input: &mut Input<'_>) -> Result<(), Halt> {
        let too_many = self.records_left > self.bytes_left / metadata::HEAD_LEN as u32;
        if too_many || (self.records_left == 0 && self.bytes_left != 0) {
            let error = FormatError::new(Field::RecordCount, self.count.into(), self.count_at);
            return Err(input.fail(error));
        }
        Ok(())
    }

    /// The next record's head. The caller reads its payload before asking again.
    pub(crate) fn next(&mut self, input: &mut Input<'_>) -> Result<Option<Head>, Halt> {
        self.check_count(input)?;
        if self.records_left == 0 {
            return Ok(None);
        }
        let offset = input.offset();
        let head = Head::parse(&input.array::<{ metadata::HEAD_LEN }>()?);
        head.check(self.edge, self.bytes_left as usize, offset)
            .map_err(|error| input.fail(error))?;
        self.records_left -= 1;
        self.bytes_left -= head.stored_len() as u32;
        Ok(Some(head))
    }
}

/// Writes the head of a section, unless it would have no records.
pub(crate) fn write_section_head(output: &mut Output<'_>, count: u32) -> Result<(), Halt> {
    if count == 0 {
        return Ok(());
    }
    output.put(&fields::to_bytes::<HEAD_LEN>(&[(MAGIC, BMD1), (VERSION, 1), (COUNT, count)]))
}
