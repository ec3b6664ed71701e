//! The bytes of banks, as `docs/banks.md` gives them.

pub fn crc32c(bytes: &[u8]) -> u32 {
    let bits = bytes.iter().flat_map(|byte| (0..8).map(move |place| u32::from(byte >> place & 1)));
    !bits.fold(!0, |crc, bit| (crc >> 1) ^ (((crc ^ bit) & 1) * 0x82F6_3B78))
}

/// One copy of a payload.
pub fn copy(sequence: u32, payload: &[u8]) -> Vec<u8> {
    let head = [sequence, payload.len() as u32].map(u32::to_le_bytes);
    let body = [b"PVXB", head.as_flattened(), payload].concat();
    [&body[..], &crc32c(&body).to_le_bytes()].concat()
}

/// A range of `len` bytes to which these payloads were written in turn.
pub fn holding(len: usize, payloads: &[&[u8]]) -> Vec<u8> {
    let mut range = vec![0xFF; len];
    for (sequence, payload) in (0..).zip(payloads) {
        let copy = copy(sequence, payload);
        range[sequence as usize % 2 * (len / 2)..][..copy.len()].copy_from_slice(&copy);
    }
    range
}
