//! The cartridge's battery-backed RAM, which takes only single bytes.

use pocketvox::save::ByteAccess;

pub struct CartridgeRam;

impl CartridgeRam {
    pub const LEN: u32 = 32 * 1024;

    /// The first of `len` bytes, which must lie in SRAM.
    fn bytes(address: u32, len: usize) -> *mut u8 {
        assert!(address <= Self::LEN && len <= (Self::LEN - address) as usize);
        (0x0E00_0000 + address) as *mut u8
    }
}

/// Copies single bytes, lowest first. SRAM cannot be read by code in the cartridge, so this runs from
/// RAM. It is assembly so that no build turns it into a call back to the cartridge.
#[unsafe(link_section = ".iwram")]
#[unsafe(naked)]
unsafe extern "C" fn copy_bytes(from: *const u8, to: *mut u8, len: usize) {
    core::arch::naked_asm!(
        "1: subs r2, r2, #1",
        "   bxlo lr",
        "   ldrb r3, [r0], #1",
        "   strb r3, [r1], #1",
        "   b 1b",
    )
}

impl ByteAccess for CartridgeRam {
    fn capacity(&self) -> u32 {
        Self::LEN
    }

    fn load(&mut self, address: u32) -> u8 {
        let mut byte = [0];
        self.load_many(address, &mut byte);
        byte[0]
    }

    fn store(&mut self, address: u32, byte: u8) {
        self.store_many(address, &[byte]);
    }

    fn load_many(&mut self, first: u32, buffer: &mut [u8]) {
        // SAFETY: both are that long.
        unsafe { copy_bytes(Self::bytes(first, buffer.len()), buffer.as_mut_ptr(), buffer.len()) }
    }

    fn store_many(&mut self, first: u32, bytes: &[u8]) {
        // SAFETY: both are that long.
        unsafe { copy_bytes(bytes.as_ptr(), Self::bytes(first, bytes.len()), bytes.len()) }
    }
}
