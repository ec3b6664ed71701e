//! Instructions of the store and its peers on a Cortex-M0.

#![no_std]
#![no_main]

#[path = "../shared/stores.rs"]
mod stores;

use measure::m0;

#[cortex_m_rt::entry]
fn main() -> ! {
    m0::start();
    stores::compare("instructions", |work| m0::cost(work).0);
    measure::finish()
}
