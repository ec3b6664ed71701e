//! A simulated flash that enforces its rules and loses power on demand.

use pocketvox::save::{Geometry, Storage};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PowerCut;

#[derive(Clone, Debug)]
pub struct Flash {
    pub geometry: Geometry,
    pub bytes: Vec<u8>,
    /// Which bytes are erased and not yet written.
    writable: Vec<bool>,
    /// The bytes that can still be written or erased. With none left, a sync fails too.
    pub power: Option<usize>,
    pub work_done: usize,
    pub synced: bool,
    pub noise: u32,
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
            synced: true,
            noise: 1,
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
    fn spend(&mut self, at: usize, unit: u32) -> Result<(), PowerCut> {
        self.synced = false;
        if self.power == Some(0) {
            for at in (at - at % unit as usize..).take(unit as usize) {
                self.noise = self.noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                let choices = [self.bytes[at], self.bytes[at], 0xFF, (self.noise >> 16) as u8];
                (self.bytes[at], self.writable[at]) = (choices[self.noise as usize >> 30], false);
            }
            return Err(PowerCut);
        }
        (self.power, self.work_done) = (self.power.map(|left| left - 1), self.work_done + 1);
        Ok(())
    }
}

impl Storage for Flash {
    type Error = PowerCut;

    fn geometry(&self) -> Geometry {
        self.geometry
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), PowerCut> {
        buffer.copy_from_slice(
            &self.bytes[self.span(address, buffer.len(), self.geometry.read_size)],
        );
        Ok(())
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), PowerCut> {
        for (at, &byte) in self.span(address, bytes.len(), self.geometry.write_size).zip(bytes) {
            assert!(self.writable[at], "written without an erase");
            self.spend(at, self.geometry.write_size)?;
            (self.bytes[at], self.writable[at]) = (byte, false);
        }
        Ok(())
    }

    fn erase(&mut self, address: u32, len: u32) -> Result<(), PowerCut> {
        for at in self.span(address, len as usize, self.geometry.erase_size) {
            self.spend(at, self.geometry.erase_size)?;
            // A unit of one byte stands for SRAM, where the old bytes stay.
            let erased = if self.geometry.erase_size == 1 { self.bytes[at] } else { 0xFF };
            (self.bytes[at], self.writable[at]) = (erased, true);
        }
        Ok(())
    }

    fn sync(&mut self) -> Result<(), PowerCut> {
        self.synced = self.power != Some(0);
        if self.synced { Ok(()) } else { Err(PowerCut) }
    }
}
