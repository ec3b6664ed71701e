//! The start of a delta, and the numbers in it.
//!
//! ```text
//! varint of chunks skipped since the last delta << 3 | has records << 2 | form
//!
//! In version 2, form 3 means that a byte follows:
//! bits 0–1 the form    bit 2 all records are listed    bit 3 the chunk's x, y and z follow, as i32
//! ```

use crate::bits::varint;
use crate::codec::Preamble;
use crate::codec::stream::{Halt, Input, Output};
use crate::error::Field;
use crate::grid::Pos;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Version {
    One = 1,
    Two = 2,
}

impl Version {
    pub(crate) const fn of(preamble: &Preamble) -> Self {
        if preamble.version == 1 { Self::One } else { Self::Two }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Unchanged = 0,
    Singles = 1,
    Indexed = 2,
    Raw = 3,
}

/// What a delta says of its chunk's records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RecordForm {
    Unchanged,
    /// Those that differ. One with no payload is gone.
    Changes,
    /// All of them. One with no payload is as in the base.
    Listed,
}

/// Which chunk a delta is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum At {
    /// The one that comes after skipping this many.
    Skipping(usize),
    /// Only version 2 can say this.
    Chunk(Pos),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tag {
    pub(super) version: Version,
    pub(super) form: Form,
    pub(super) records: RecordForm,
}

const EXTENDED: usize = 3;
const LISTED: u8 = 4;
const HAS_CHUNK: u8 = 8;

impl Tag {
    pub(super) fn write(&self, output: &mut Output<'_>, at: &At) -> Result<(), Halt> {
        let (skipped, has_chunk) = match *at {
            At::Skipping(skipped) => (skipped, 0),
            At::Chunk(_) => (0, HAS_CHUNK),
        };
        let listed = if self.records == RecordForm::Listed { LISTED } else { 0 };
        let more = self.form as u8 | has_chunk | listed;
        let is_extended = more >= Form::Raw as u8;
        let form = if is_extended { EXTENDED } else { self.form as usize };
        let has_records = usize::from(self.records != RecordForm::Unchanged);
        write_varint(output, skipped << 3 | has_records << 2 | form)?;
        if is_extended {
            output.put(&[more])?;
        }
        if let At::Chunk(chunk) = *at { Preamble::write_position(output, chunk) } else { Ok(()) }
    }

    pub(crate) fn read(input: &mut Input<'_>, version: Version) -> Result<(At, Self), Halt> {
        let first = read_varint(input)?;
        let mut at = At::Skipping(first >> 3);
        let mut more = first as u8 & 3;
        if version == Version::Two && first & 3 == EXTENDED {
            [more] = input.array()?;
            if more >> 4 != 0 || more & HAS_CHUNK != 0 && first >> 3 != 0 {
                return Err(input.reject(Field::Flags, more.into(), 1));
            } else if more & HAS_CHUNK != 0 {
                at = At::Chunk(Preamble::position_at(&input.array::<12>()?, 0));
            }
        }
        let records = match first & 4 {
            0 => RecordForm::Unchanged,
            _ if version == Version::One || more & LISTED != 0 => RecordForm::Listed,
            _ => RecordForm::Changes,
        };
        let form =
            [Form::Unchanged, Form::Singles, Form::Indexed, Form::Raw][usize::from(more & 3)];
        Ok((at, Self { version, form, records }))
    }
}

/// Four bytes of seven bits hold every number in a save.
const MAX_VARINT_LEN: usize = 4;

pub(super) fn write_varint(output: &mut Output<'_>, number: usize) -> Result<(), Halt> {
    debug_assert!(number >> (7 * MAX_VARINT_LEN) == 0);
    output.put(varint::encode(number as u32, &mut [0; _]))
}

pub(super) fn read_varint(input: &mut Input<'_>) -> Result<usize, Halt> {
    let mut len = 0;
    let mut read = Ok(());
    let number = varint::decode(|| {
        len += 1;
        // A zero ends a number that is too long, so that the error can give it.
        if len > MAX_VARINT_LEN {
            return Some(0);
        }
        input.array().map(|[byte]| byte).map_err(|halt| read = Err(halt)).ok()
    });
    read?;
    match number {
        Some(number) if len <= MAX_VARINT_LEN => Ok(number as usize),
        _ => Err(input.reject(Field::Varint, number.unwrap_or(0), MAX_VARINT_LEN)),
    }
}
