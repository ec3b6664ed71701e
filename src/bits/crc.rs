//! CRCs of 32 bits, four bits at a time: a table takes 64 bytes of flash, not 1,024.

/// As zlib computes it.
pub(crate) type Crc32 = Crc<0xEDB8_8320>;

/// Castagnoli's. A CRC is blind to the contents of a payload that ends in the same CRC of itself,
/// so whatever wraps a checksummed file uses this one.
pub(crate) type Crc32c = Crc<0x82F6_3B78>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Crc<const POLYNOMIAL: u32>(u32);

impl<const POLYNOMIAL: u32> Crc<POLYNOMIAL> {
    pub(crate) const NEW: Self = Self(!0);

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

    pub(crate) fn of(bytes: &[u8]) -> u32 {
        let mut crc = Self::NEW;
        crc.update(bytes);
        crc.value()
    }

    #[inline(never)] // It has many callers, and flash is dear.
    pub(crate) fn update(&mut self, bytes: &[u8]) {
        let table = &Self::TABLE;
        for &byte in bytes {
            let crc = self.0 ^ u32::from(byte);
            let crc = (crc >> 4) ^ table[(crc & 15) as usize];
            self.0 = (crc >> 4) ^ table[(crc & 15) as usize];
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
        assert_eq!(super::Crc32c::of(b"123456789"), 0xE306_9283);
    }
}
