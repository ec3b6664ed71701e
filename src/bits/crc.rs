//! CRC-32 as zlib computes it, four bits at a time: its table takes 64 bytes of flash, not 1,024.

const POLYNOMIAL: u32 = 0xEDB8_8320;

const TABLE: [u32; 16] = {
    let mut table = [0; 16];
    let mut nibble = 0;
    while nibble < 16 {
        let mut crc = nibble as u32;
        let mut round = 0;
        while round < 4 {
            crc = (crc >> 1) ^ ((crc & 1) * POLYNOMIAL);
            round += 1;
        }
        table[nibble] = crc;
        nibble += 1;
    }
    table
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Crc32(u32);

impl Crc32 {
    pub(crate) const NEW: Self = Self(!0);

    pub(crate) fn of(bytes: &[u8]) -> u32 {
        let mut crc = Self::NEW;
        crc.update(bytes);
        crc.value()
    }

    pub(crate) fn update(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let crc = self.0 ^ u32::from(byte);
            let crc = (crc >> 4) ^ TABLE[(crc & 15) as usize];
            self.0 = (crc >> 4) ^ TABLE[(crc & 15) as usize];
        }
    }

    pub(crate) const fn value(self) -> u32 {
        !self.0
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn gives_the_standard_check_value() {
        assert_eq!(super::Crc32::of(b"123456789"), 0xCBF4_3926);
    }
}
