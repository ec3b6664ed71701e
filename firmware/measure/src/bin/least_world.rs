//! The least world, whose flash is measured on a Cortex-M0: one over air, with get and set. It is linked
//! and never run.

#![no_std]
#![no_main]

use core::hint::black_box;

use measure as _;
use pocketvox::{Block, Region, World};

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        black_box(play());
    }
}

fn play() -> Option<()> {
    let (buffer, window): (&mut [u8], Region) = black_box((&mut [], Region::EMPTY));
    let mut world = World::<_, _, 10>::over_air(buffer, window).ok()?;
    loop {
        black_box(world.get(black_box([0; 3])));
        world.set(black_box([0; 3]), black_box(Block::AIR)).ok()?;
    }
}
