//! Numbers in seven bits a byte, lowest first. The top bit says that another byte follows.

/// The most bytes that a `u32` takes.
pub(crate) const MAX_LEN: usize = 5;

/// Writes a number to the start of `room`, and gives the bytes that it took.
pub(crate) fn encode(mut number: u32, room: &mut [u8; MAX_LEN]) -> &[u8] {
    let mut len = 0;
    for byte in room.iter_mut() {
        *byte = number as u8;
        len += 1;
        number >>= 7;
        if number == 0 {
            break;
        }
        *byte |= 0x80;
    }
    room.get(..len).unwrap_or_default()
}

/// Reads a number from the bytes that `next` gives. `None` if they end first, or if it has too many.
pub(crate) fn decode(mut next: impl FnMut() -> Option<u8>) -> Option<u32> {
    let mut number = 0;
    for place in 0..MAX_LEN {
        let byte = next()?;
        number |= u32::from(byte & 0x7F) << (7 * place);
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

/// Takes a number off the start of a slice.
pub(crate) fn take(bytes: &mut &[u8]) -> Option<u32> {
    decode(|| bytes.split_off_first().copied())
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_come_back_from_as_few_bytes_as_hold_them() {
        for bits in 0..=32u32 {
            let number = u32::MAX.unbounded_shr(32 - bits);
            let room = &mut [0; _];
            let mut bytes = super::encode(number, room);
            assert_eq!(bytes.len() as u32, bits.div_ceil(7).max(1));
            assert_eq!(super::take(&mut &bytes[..bytes.len() - 1]), None);
            assert_eq!((super::take(&mut bytes), bytes.len()), (Some(number), 0));
        }
    }
}
