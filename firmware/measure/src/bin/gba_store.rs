//! Cycles of the store and its peers on the Game Boy Advance, with every table in the fast RAM.

#![no_std]
#![no_main]

#[path = "../shared/stores.rs"]
mod stores;

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    stores::compare("cycles", measure::gba::cycles);
    measure::finish()
}
