//! The parts of one chunk's entry that writing and reading share.
//!
//! ```text
//! | tag | cells, in the tag's form | records, if the tag says so |
//!
//! tag:     varint of (chunks skipped since the last entry) << 3 | has records << 2 | form
//! singles: | varint of (cells skipped) << 1 | more follow | value | …
//! indexed: | box u32 | entries − 1 u8 | palette | indices |
//! raw:     | box u32 | a value for each cell |
//! records: | count | varint of cell << 1 | as in the base | kind | unless so: length, payload | …
//! ```

use crate::bits::bytes;
use crate::codec::stream::{Halt, Input, Output};
use crate::error::Field;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Unchanged = 0,
    Singles = 1,
    Indexed = 2,
    Raw = 3,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tag {
    pub(super) skipped: usize,
    pub(super) has_records: bool,
    pub(super) form: Form,
}

impl Tag {
    #[inline(never)]
    pub(super) fn write(self, output: &mut Output<'_>) -> Result<(), Halt> {
        write_varint(
            output,
            self.skipped << 3 | usize::from(self.has_records) << 2 | self.form as usize,
        )
    }

    pub(super) fn read(input: &mut Input<'_>) -> Result<Self, Halt> {
        let tag = read_varint(input)?;
        let form = [Form::Unchanged, Form::Singles, Form::Indexed, Form::Raw][tag & 3];
        Ok(Self { skipped: tag >> 3, has_records: tag & 4 != 0, form })
    }
}

/// Four bytes of seven bits hold every number in a save.
const MAX_VARINT_LEN: usize = 4;

pub(super) const fn varint_len(number: usize) -> usize {
    1 + (number >= 1 << 7) as usize + (number >= 1 << 14) as usize + (number >= 1 << 21) as usize
}

/// Seven bits a byte, lowest first; the top bit says that more follow.
#[inline(never)]
pub(super) fn write_varint(output: &mut Output<'_>, mut number: usize) -> Result<(), Halt> {
    let mut field = [0; MAX_VARINT_LEN];
    let field = bytes::part_mut(&mut field, 0, varint_len(number));
    for byte in field.iter_mut() {
        *byte = number as u8 & 0x7F | u8::from(number > 0x7F) << 7;
        number >>= 7;
    }
    debug_assert!(number == 0);
    output.put(field)
}

#[inline(never)]
pub(super) fn read_varint(input: &mut Input<'_>) -> Result<usize, Halt> {
    let mut number = 0;
    for place in 0..MAX_VARINT_LEN {
        let [byte] = input.array()?;
        number |= usize::from(byte & 0x7F) << (7 * place);
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(input.reject(Field::Varint, number as u32, MAX_VARINT_LEN))
}
