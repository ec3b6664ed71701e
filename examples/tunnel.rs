//! Digs a tunnel through the demo level's mountain in a fixed budget, and carries on when it is full.
//!
//! `cargo run --example tunnel`

#[allow(dead_code, reason = "the colours are not drawn here")]
#[path = "../src/bin/pocketvox/demo.rs"]
mod demo;

use pocketvox::level::{self, Extras, Level};
use pocketvox::{Block, Error, Fixed, Region, World, grid};

/// Room to dig through about five chunks.
const BUDGET: usize = 160;

fn main() -> Result<(), Error> {
    // A game has these bytes in ROM, from `include_bytes!`.
    let rom = level::write(&demo::world()?, &Extras::default())?;
    let mut world = World::over(Level::<Block, 10>::open(&rom)?, Fixed::<BUDGET>::new())?;

    let slice = |x: i32| Region::new([x, 11, 25], [x, 13, 26]);
    let mut oldest_open = 0;
    for x in 0..100 {
        while let Err(error) = world.fill_box(slice(x), Block::AIR) {
            let Error::Full { needed } = error else { return Err(error) };
            // The refused edit changed nothing, so the game is free to choose. This one lets the
            // far end of the tunnel cave in, which gives its chunk's bytes back.
            let (chunk, _) = grid::split::<10>(slice(oldest_open).min);
            println!("x = {x}: {needed} of {BUDGET} bytes needed, so chunk {chunk:?} caves in");
            world.revert_chunk(chunk)?;
            oldest_open += 10;
        }
    }
    println!(
        "The tunnel is open from x = {oldest_open} on, in {} of {BUDGET} bytes.",
        world.used_bytes()
    );
    Ok(())
}
