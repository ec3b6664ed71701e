//! Counting cycles on the Game Boy Advance, in mGBA.

use core::mem::MaybeUninit;

pub use gba_hardware::cycles;
pub(crate) use gba_hardware::log as print;

/// The cycles of one frame.
pub const FRAME: u32 = 280_896;

type Buffer = [u8; 224 * 1024];

/// Most of the large, slow RAM, zeroed. It can be taken once.
pub fn slow_ram() -> &'static mut [u8] {
    #[unsafe(link_section = ".ewram")]
    static mut BUFFER: MaybeUninit<Buffer> = MaybeUninit::uninit();
    static mut IS_TAKEN: bool = false;
    // SAFETY: there is one thread, the flag lets only one reference out, and the bytes are filled
    // before they are read.
    unsafe {
        assert!(!(&raw mut IS_TAKEN).replace(true));
        let buffer = (&raw mut BUFFER).cast::<Buffer>();
        buffer.write_bytes(0, 1);
        &mut *buffer
    }
}

/// Ends the program.
pub fn finish() -> ! {
    print(format_args!("finished"));
    loop {
        gba_hardware::wait_for_frame();
    }
}
