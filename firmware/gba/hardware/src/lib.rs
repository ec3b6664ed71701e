//! The little of the Game Boy Advance that the game needs: start-up, screen, pad, SRAM, a cycle
//! counter and mGBA's log. The program supplies `extern "C" fn main() -> !`.

#![no_std]

use core::fmt::{self, Write};

use pocketvox::save::ByteAccess;

core::arch::global_asm!(
    r#"
    .section .text.start, "ax"
    .arm
    .global start
start:
    b 1f
    .space 188                  @ The header, which agb-gbafix fills in.
    .ascii "SRAM_V113\0\0\0"    @ Tells emulators and flash carts which save memory to fit.
1:  ldr sp, =0x03007F00
    ldr r0, =0x04000204         @ The wait states of a retail cartridge, with prefetch.
    ldr r1, =0x4317
    strh r1, [r0]
    ldr r0, =data_image
    ldr r1, =data_start
    ldr r2, =data_end
    ldr r3, =bss_end
2:  cmp r1, r2                  @ Copies the data, then clears what follows it.
    ldrlo r4, [r0], #4
    movhs r4, #0
    cmp r1, r3
    strlo r4, [r1], #4
    blo 2b
    ldr r0, =main
    bx r0
    .ltorg
    .thumb
"#
);

pub const WIDTH: usize = 240;
pub const HEIGHT: usize = 160;

/// A colour number for each pixel, aligned for copying by words.
#[repr(C, align(4))]
pub struct Frame(pub [[u8; WIDTH]; HEIGHT]);

fn read(address: usize) -> u16 {
    // SAFETY: every caller in this file passes the address of a 16-bit register.
    unsafe { (address as *const u16).read_volatile() }
}

fn write(address: usize, value: u16) {
    // SAFETY: as in `read`, or an address in palette memory.
    unsafe { (address as *mut u16).write_volatile(value) }
}

pub fn set_colour(number: u8, [red, green, blue]: [u8; 3]) {
    write(
        0x0500_0000 + 2 * usize::from(number),
        u16::from(red >> 3) | u16::from(green >> 3) << 5 | u16::from(blue >> 3) << 10,
    );
}

pub fn wait_for_frame() {
    while read(0x0400_0006) >= HEIGHT as u16 {}
    while read(0x0400_0006) < HEIGHT as u16 {}
}

/// Copies a frame to the hidden page of mode 4, and shows that page.
pub fn show(frame: &Frame) {
    const SECOND_PAGE: u16 = 0x10;
    let page = !read(0x0400_0000) & SECOND_PAGE;
    let (from, to) = (
        (&raw const *frame).cast::<u32>(),
        if page == 0 { 0x0600_0000 } else { 0x0600_A000 } as *mut u32,
    );
    // SAFETY: both hold a whole frame and are aligned. Video memory ignores single bytes.
    (0..WIDTH * HEIGHT / 4)
        .for_each(|word| unsafe { to.add(word).write_volatile(from.add(word).read()) });
    write(0x0400_0000, 0x0404 | page);
}

pub mod key {
    pub const A: u16 = 1;
    pub const B: u16 = 2;
    pub const SELECT: u16 = 4;
    pub const RIGHT: u16 = 0x10;
    pub const LEFT: u16 = 0x20;
    pub const UP: u16 = 0x40;
    pub const DOWN: u16 = 0x80;
    pub const R: u16 = 0x100;
    pub const L: u16 = 0x200;
}

pub fn held_keys() -> u16 {
    !read(0x0400_0130) & 0x3FF
}

/// The cartridge's 32 KiB of battery-backed RAM, which takes only single bytes.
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
        "   adds r0, r0, r2",
        "   adds r1, r1, r2",
        "   rsbs r2, r2, #0",
        "   beq 2f",
        "1: ldrb r3, [r0, r2]",
        "   strb r3, [r1, r2]",
        "   adds r2, #1",
        "   bne 1b",
        "2: bx lr",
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

/// The cycles that `work` takes, counted by timers 2 and 3 in cascade.
pub fn cycles(work: &mut dyn FnMut()) -> u32 {
    write(0x0400_010E, 0);
    write(0x0400_010E, 0x84);
    write(0x0400_010A, 0x80);
    work();
    write(0x0400_010A, 0);
    u32::from(read(0x0400_010C)) << 16 | u32::from(read(0x0400_0108))
}

/// Writes a line to mGBA's log. Real hardware ignores it.
pub fn log(line: fmt::Arguments<'_>) {
    struct Line(usize);

    impl Write for Line {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for byte in text.bytes().take(255 - self.0) {
                // SAFETY: the log's buffer holds 256 bytes.
                unsafe { ((0x04FF_F600 + self.0) as *mut u8).write_volatile(byte) };
                self.0 += 1;
            }
            Ok(())
        }
    }

    write(0x04FF_F780, 0xC0DE);
    let _ = Line(0).write_fmt(line);
    write(0x04FF_F700, 0x103);
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    log(format_args!("{info}"));
    loop {
        wait_for_frame();
    }
}
