//! Keys as bytes: three signed numbers, each doubled, inverted if negative, and stored as a varint.

use crate::bits::{bytes, varint};
use crate::grid::Pos;

pub(crate) const MAX_POSITION_LEN: usize = 3 * varint::MAX_LEN;
/// A window's size is at most 65,536 chunks an axis, which takes three bytes.
pub(crate) const MAX_WINDOW_LEN: usize = MAX_POSITION_LEN + 3 * 3;

/// Writes a position to the start of `room`, and returns its length.
pub(super) fn write(pos: &Pos, room: &mut [u8]) -> usize {
    let mut len = 0;
    for coordinate in pos {
        let digits = &mut [0; _];
        let number = varint::encode((coordinate << 1 ^ coordinate >> 31) as u32, digits);
        bytes::copy(room, len, number);
        len += number.len();
    }
    len
}

/// Takes a position off the front.
pub(super) fn read(bytes: &mut &[u8]) -> Option<Pos> {
    let mut pos = [0; 3];
    for coordinate in &mut pos {
        let number = varint::take(bytes)?;
        *coordinate = (number >> 1) as i32 ^ -((number & 1) as i32);
    }
    Some(pos)
}
