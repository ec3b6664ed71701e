//! A simulated flash that enforces its rules and loses power on demand.

use pocketvox::save::{Geometry, Storage};

pub use self::Fault::{PowerCut, TornWord};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    PowerCut,
    TornWord,
}

#[derive(Clone, Debug)]
pub struct Flash {
    pub geometry: Geometry,
    pub bytes: Vec<u8>,
    /// Which bytes are erased and not yet written.
    writable: Vec<bool>,
    /// The bytes that can still be written or erased. With none left, a sync fails too.
    pub power: Option<usize>,
    pub work_done: usize,
    pub bytes_read: usize,
    pub synced: bool,
    pub noise: u32,
    /// Whether reading a torn byte is an error, until it is erased.
    pub has_ecc: bool,
    torn: Vec<bool>,
    /// Bytes that no write or erase changes.
    pub worn: std::ops::Range<usize>,
}

impl Flash {
    pub fn new(geometry: Geometry) -> Self {
        let len = geometry.capacity as usize;
        Self {
            geometry,
            bytes: vec![0xFF; len],
            writable: vec![false; len],
            power: None,
            work_done: 0,
            bytes_read: 0,
            synced: true,
            noise: 1,
            has_ecc: false,
            torn: vec![false; len],
            worn: 0..0,
        }
    }

    fn span(&self, address: u32, len: usize, unit: u32) -> std::ops::Range<usize> {
        assert!(
            len != 0 && address.is_multiple_of(unit) && len.is_multiple_of(unit as usize),
            "misaligned"
        );
        assert!(address as usize + len <= self.bytes.len());
        address as usize..address as usize + len
    }

    /// Spends power on one byte. If there is none, the whole unit around it is left with any bits.
    fn spend(&mut self, at: usize, unit: u32) -> Result<(), Fault> {
        self.synced = false;
        if self.power == Some(0) {
            for at in (at - at % unit as usize..).take(unit as usize) {
                self.noise = self.noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                let choices = [self.bytes[at], self.bytes[at], 0xFF, (self.noise >> 16) as u8];
                (self.bytes[at], self.writable[at]) = (choices[self.noise as usize >> 30], false);
                self.torn[at] = self.has_ecc;
            }
            return Err(PowerCut);
        }
        (self.power, self.work_done) = (self.power.map(|left| left - 1), self.work_done + 1);
        Ok(())
    }
}

impl Storage for Flash {
    type Error = Fault;

    fn geometry(&self) -> Geometry {
        self.geometry
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Fault> {
        let span = self.span(address, buffer.len(), self.geometry.read_size);
        self.bytes_read += span.len();
        if self.torn[span.clone()].contains(&true) {
            buffer.fill(0xEC);
            return Err(TornWord);
        }
        buffer.copy_from_slice(&self.bytes[span]);
        Ok(())
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Fault> {
        for (at, &byte) in self.span(address, bytes.len(), self.geometry.write_size).zip(bytes) {
            assert!(self.writable[at], "written without an erase");
            self.spend(at, self.geometry.write_size)?;
            let kept = if self.worn.contains(&at) { self.bytes[at] } else { byte };
            (self.bytes[at], self.writable[at]) = (kept, false);
        }
        Ok(())
    }

    fn erase(&mut self, address: u32, len: u32) -> Result<(), Fault> {
        for at in self.span(address, len as usize, self.geometry.erase_size) {
            self.spend(at, self.geometry.erase_size)?;
            // A unit of one byte stands for SRAM, where the old bytes stay.
            let stays = self.geometry.erase_size == 1 || self.worn.contains(&at);
            let erased = if stays { self.bytes[at] } else { 0xFF };
            (self.bytes[at], self.writable[at], self.torn[at]) = (erased, true, false);
        }
        Ok(())
    }

    fn sync(&mut self) -> Result<(), Fault> {
        self.synced = self.power != Some(0);
        if self.synced { Ok(()) } else { Err(PowerCut) }
    }

    fn is_damage(&self, error: &Fault) -> bool {
        *error == TornWord
    }
}

/// The flash behind a driver of `embedded-storage`, with units of 4, 16 and 64 bytes.
#[cfg(feature = "embedded-storage")]
pub mod driver {
    use embedded_storage::nor_flash::{
        ErrorType, NorFlash, NorFlashError, NorFlashErrorKind, ReadNorFlash,
    };

    use super::{Fault, Flash, Storage};

    pub struct Driver<'a>(pub &'a mut Flash);

    impl NorFlashError for Fault {
        fn kind(&self) -> NorFlashErrorKind {
            NorFlashErrorKind::Other
        }
    }

    impl ErrorType for Driver<'_> {
        type Error = Fault;
    }

    impl ReadNorFlash for Driver<'_> {
        const READ_SIZE: usize = 4;

        fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Fault> {
            self.0.read(address, buffer)
        }

        fn capacity(&self) -> usize {
            self.0.bytes.len()
        }
    }

    impl NorFlash for Driver<'_> {
        const WRITE_SIZE: usize = 16;
        const ERASE_SIZE: usize = 64;

        fn erase(&mut self, from: u32, to: u32) -> Result<(), Fault> {
            self.0.erase(from, to - from)
        }

        fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Fault> {
            self.0.write(address, bytes)
        }
    }
}
