//! pocketvox for C: a world of 16-bit blocks at edge 10 or 16, in the caller's memory.

#![no_std]

mod base;
mod budget;
mod cells;
mod files;
mod io;
mod memory;
mod queries;
mod saves;
mod status;
mod types;
mod world;

/// Nothing here can panic, but a `no_std` library must name a handler.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
