//! Runs the tour in 16 KiB of RAM, and compares each stage with the host's result.

#![no_std]
#![no_main]

mod stages;

use core::cell::RefCell;

use cortex_m::interrupt::{self, Mutex};
use defmt_semihosting as _;
use semihosting::process::exit;

use crate::stages::{Memory, STAGES};

const HOST_DIGESTS: [u32; STAGES.len()] = include!(concat!(env!("OUT_DIR"), "/host_digests.rs"));

static MEMORY: Mutex<RefCell<Memory>> = Mutex::new(RefCell::new(Memory::NEW));

#[cortex_m_rt::entry]
fn main() -> ! {
    let digests = interrupt::free(|token| stages::run(&mut MEMORY.borrow(token).borrow_mut()))
        .unwrap_or_else(|error| {
            defmt::error!("the tour failed: {}", error);
            exit(1)
        });
    for ((stage, digest), host) in STAGES.into_iter().zip(digests).zip(HOST_DIGESTS) {
        defmt::info!("{=str}: {=u32:08x}, on the host {=u32:08x}", stage, digest, host);
    }
    exit((digests != HOST_DIGESTS).into())
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    defmt::error!("panic");
    exit(2)
}
