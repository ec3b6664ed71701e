//! The cartridge's SRAM. agb's own save slots are not used, since one wrong bit makes agb format them.

use pocketvox::save::ByteAccess;

pub const LEN: u32 = 32 * 1024;
const SRAM: *mut u8 = 0x0E00_0000 as *mut u8;

/// Emulators and flash carts look for this text, at a multiple of 4, to learn what kind of memory to give.
#[repr(align(4))]
struct SaveType(#[expect(dead_code, reason = "only they read it")] [u8; 12]);

static SAVE_TYPE: SaveType = SaveType(*b"SRAM_V113\0\0\0");

pub struct Cartridge;

/// SRAM cannot be read by code in the cartridge, so this runs from RAM. It is assembly so that no build
/// turns it into a call back to the cartridge.
#[unsafe(link_section = ".iwram")]
#[unsafe(naked)]
unsafe extern "C" fn read_from_ram(address: *const u8) -> u8 {
    core::arch::naked_asm!("ldrb r0, [r0]", "bx lr")
}

impl ByteAccess for Cartridge {
    fn capacity(&self) -> u32 {
        // This keeps the text in the ROM.
        core::hint::black_box(&SAVE_TYPE);
        LEN
    }

    fn load(&mut self, address: u32) -> u8 {
        // SAFETY: the address is below the capacity, and all of that is mapped.
        unsafe { read_from_ram(SRAM.add(address as usize)) }
    }

    fn store(&mut self, address: u32, byte: u8) {
        // SAFETY: as in `load`.
        unsafe { SRAM.add(address as usize).write_volatile(byte) }
    }
}
