//! The fixed part of a header, whose fields are little-endian numbers named by their ranges of bytes.

use core::ops::Range;

use super::stream::{Halt, Input};
use crate::bits::bytes::{part, store};
use crate::error::{Field, FormatError};

/// `N` bytes that have just been read from `input`. A field that is wrong halts it.
pub(super) struct Fields<'i, 'a, const N: usize> {
    input: &'i mut Input<'a>,
    bytes: &'i [u8; N],
}

impl<'i, 'a, const N: usize> Fields<'i, 'a, N> {
    pub(super) const fn new(bytes: &'i [u8; N], input: &'i mut Input<'a>) -> Self {
        Self { input, bytes }
    }

    #[inline(always)] // A constant range needs no loop, which shows in opening a trusted level.
    pub(super) fn get(&self, at: Range<usize>) -> u32 {
        let bytes = part(self.bytes, at.start, at.len());
        bytes.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte))
    }

    /// The number at `at`, if it is valid.
    pub(super) fn check(
        &mut self,
        field: Field,
        at: Range<usize>,
        is_valid: impl FnOnce(u32) -> bool,
    ) -> Result<u32, Halt> {
        let (found, back) = (self.get(at.clone()), N - at.start);
        if is_valid(found) { Ok(found) } else { Err(self.input.reject(field, found, back)) }
    }

    /// The error for a field that is wrong, with the value that was expected there.
    pub(super) fn mismatch(&mut self, field: Field, at: Range<usize>, expected: u8) -> Halt {
        let offset = self.input.offset() - (N - at.start) as u64;
        self.input.fail(FormatError::new(field, self.get(at).into(), offset).expecting(expected))
    }
}

/// A header with these fields, and zeros elsewhere.
pub(super) fn to_bytes<const N: usize>(fields: &[(Range<usize>, u32)]) -> [u8; N] {
    let mut bytes = [0; N];
    for (at, value) in fields {
        store(&mut bytes, at.start, at.len(), *value);
    }
    bytes
}
