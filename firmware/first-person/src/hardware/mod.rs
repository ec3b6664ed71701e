//! The little of the Game Boy Advance that the game needs. All `unsafe` access to it is in here.

mod screen;
mod sram;

use core::fmt::{self, Write};

pub use self::screen::{HEIGHT, Row, Screen, WIDTH};
pub use self::sram::CartridgeRam;
use crate::keys::Keys;

core::arch::global_asm!(
    r#"
    .section .text.start, "ax"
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
2:  cmp r1, r2                  @ Copies the data and the hot code, then clears what follows them.
    ldrlo r4, [r0], #4
    movhs r4, #0
    cmp r1, r3
    strlo r4, [r1], #4
    blo 2b
    b main
    .ltorg
"#
);

/// The cycles in which the screen is drawn once. That is a sixtieth of a second.
pub const REFRESH: u32 = 280_896;

const LOW_TIMER: usize = 0x0400_0108;
const LOW_TIMER_CONTROL: usize = 0x0400_010A;
const HIGH_TIMER: usize = 0x0400_010C;
const HIGH_TIMER_CONTROL: usize = 0x0400_010E;
const PAD: usize = 0x0400_0130;

fn read(register: usize) -> u16 {
    // SAFETY: every caller in this module passes the address of a 16-bit register.
    unsafe { (register as *const u16).read_volatile() }
}

fn write(register: usize, value: u16) {
    // SAFETY: as in `read`.
    unsafe { (register as *mut u16).write_volatile(value) }
}

pub fn held_keys() -> Keys {
    Keys(!read(PAD) & 0x3FF)
}

/// Counts cycles, with two timers in cascade.
pub struct Clock;

impl Clock {
    pub fn start() -> Self {
        const ON: u16 = 0x80;
        const CASCADE: u16 = 0x04;
        write(HIGH_TIMER_CONTROL, ON | CASCADE);
        write(LOW_TIMER_CONTROL, ON);
        Self
    }

    /// The cycles since the start. They wrap round after four minutes.
    pub fn now(&self) -> u32 {
        loop {
            let high = read(HIGH_TIMER);
            let low = read(LOW_TIMER);
            if high == read(HIGH_TIMER) {
                return u32::from(high) << 16 | u32::from(low);
            }
        }
    }

    pub fn since(&self, then: u32) -> u32 {
        self.now().wrapping_sub(then)
    }
}

/// Writes a line to mGBA's log. Real hardware ignores it.
pub fn log(line: fmt::Arguments<'_>) {
    const TEXT: usize = 0x04FF_F600;
    const SEND: usize = 0x04FF_F700;
    const ENABLE: usize = 0x04FF_F780;

    struct Line {
        len: usize,
    }

    impl Write for Line {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for byte in text.bytes().take(255 - self.len) {
                // SAFETY: the log's buffer holds 256 bytes.
                unsafe { ((TEXT + self.len) as *mut u8).write_volatile(byte) };
                self.len += 1;
            }
            Ok(())
        }
    }

    write(ENABLE, 0xC0DE);
    let _ = Line { len: 0 }.write_fmt(line);
    write(SEND, 0x103);
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    log(format_args!("{info}"));
    loop {
        screen::wait_for_blank();
    }
}
