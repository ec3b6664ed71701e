//! The least that a Rust game for the browser does. `capi/run` gives it a manifest.

#![no_std]

use pocketvox::{Block, Region, World};

/// Writes a block to a new world, and reads it back.
#[unsafe(no_mangle)]
pub extern "C" fn round_trip(block: u16) -> u16 {
    let mut buffer = [0; 1024];
    let Ok(mut world) = World::<_, _, 16>::over_air(&mut buffer[..], Region::at([0; 3])) else {
        return 0;
    };
    let written = world.set([1, 2, 3], Block::from_raw(block)).ok();
    written.and(world.get([1, 2, 3])).map_or(0, Block::raw)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    core::arch::wasm32::unreachable()
}
