//! The end of an nRF51's flash as a save memory. If your board's HAL has an `embedded-storage` driver,
//! use `pocketvox::save::Nor(driver)` in place of this file.

use core::convert::Infallible;

use pocketvox::save::{Geometry, Storage};

/// What `memory.x` keeps free.
const START: u32 = 248 * 1024;
pub const LEN: u32 = 8 * 1024;
const PAGE: u32 = 1024;
const WORD: u32 = 4;

/// The registers of the flash controller, and the values of `CONFIG`.
const READY: u32 = 0x4001_E400;
const CONFIG: u32 = 0x4001_E504;
const ERASE_PAGE: u32 = 0x4001_E508;
const READING: u32 = 0;
const WRITING: u32 = 1;
const ERASING: u32 = 2;

pub struct Flash;

fn load(address: u32) -> u32 {
    // SAFETY: this file passes only its registers and whole words of the save's flash.
    unsafe { (address as *const u32).read_volatile() }
}

fn store(address: u32, word: u32) {
    // SAFETY: as in `load`. No code or data of the program lies there.
    unsafe { (address as *mut u32).write_volatile(word) };
    while load(READY) == 0 {}
}

/// The chip's addresses of the units in a part of the save's flash.
fn units(address: u32, len: usize, unit: u32) -> impl Iterator<Item = u32> {
    assert!(address.is_multiple_of(unit) && address <= LEN && len <= (LEN - address) as usize);
    (START + address..START + address + len as u32).step_by(unit as usize)
}

impl Storage for Flash {
    type Error = Infallible;

    fn geometry(&self) -> Geometry {
        Geometry { capacity: LEN, read_size: WORD, write_size: WORD, erase_size: PAGE }
    }

    fn tear_size(&self) -> u32 {
        WORD
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Infallible> {
        for (at, word) in units(address, buffer.len(), WORD).zip(buffer.as_chunks_mut().0) {
            *word = load(at).to_le_bytes();
        }
        Ok(())
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Infallible> {
        store(CONFIG, WRITING);
        for (at, word) in units(address, bytes.len(), WORD).zip(bytes.as_chunks().0) {
            store(at, u32::from_le_bytes(*word));
        }
        store(CONFIG, READING);
        Ok(())
    }

    fn erase(&mut self, address: u32, len: u32) -> Result<(), Infallible> {
        store(CONFIG, ERASING);
        units(address, len as usize, PAGE).for_each(|page| store(ERASE_PAGE, page));
        store(CONFIG, READING);
        Ok(())
    }

    fn sync(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
