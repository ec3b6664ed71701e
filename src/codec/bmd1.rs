//! BMD1, the records of a VCH1 chunk.
//!
//! ```text
//! | BMD1 | version u16 | 0 u16 | record count u32 | records … |
//! ```

use super::stream::{Halt, Input, Output};
use crate::bits::bytes::{store, u16_at, u32_at};
use crate::error::{Field, FormatError};
use crate::grid::Edge;
use crate::metadata::{self, Head};

pub(super) const HEAD_LEN: usize = 12;
const MAGIC: u32 = u32::from_le_bytes(*b"BMD1");
const VERSION: u16 = 1;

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
    #[inline(never)]
    pub(crate) fn open(input: &mut Input<'_>, edge: Edge, len: u32) -> Result<Self, Halt> {
        let mut section =
            Self { edge, count_at: input.offset() + 8, count: 0, records_left: 0, bytes_left: 0 };
        if len == 0 {
            return Ok(section);
        }
        let head = input.array::<HEAD_LEN>()?;
        if u32_at(&head, 0) != MAGIC {
            return Err(input.reject(Field::RecordMagic, u32_at(&head, 0), HEAD_LEN));
        } else if u16_at(&head, 4) != VERSION {
            return Err(input.reject(Field::RecordVersion, u16_at(&head, 4).into(), 8));
        } else if u16_at(&head, 6) != 0 {
            return Err(input.reject(Field::Reserved, u16_at(&head, 6).into(), 6));
        }
        section.count = u32_at(&head, 8);
        (section.records_left, section.bytes_left) = (section.count, len - HEAD_LEN as u32);
        section.check_count(input)?;
        Ok(section)
    }

    fn check_count(&self, input: &mut Input<'_>) -> Result<(), Halt> {
        let too_many = self.records_left > self.bytes_left / metadata::HEAD_LEN as u32;
        if too_many || (self.records_left == 0 && self.bytes_left != 0) {
            return Err(input.fail(FormatError::new(
                Field::RecordCount,
                self.count.into(),
                self.count_at,
            )));
        }
        Ok(())
    }

    /// The next record's head. The caller reads its payload before asking again.
    #[inline(never)]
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
    let mut head = [0; HEAD_LEN];
    store(&mut head, 0, 4, MAGIC);
    store(&mut head, 4, 4, VERSION.into());
    store(&mut head, 8, 4, count);
    output.put(&head)
}
