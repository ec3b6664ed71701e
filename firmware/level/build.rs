//! Makes the level when the firmware is built. A game would read its own art here instead.

#[path = "../../src/bin/pocketvox/demo.rs"]
mod demo;

use std::error::Error;
use std::path::PathBuf;

use pocketvox::level::{self, Extras};
use pocketvox::world::Scratch;

fn main() -> Result<(), Box<dyn Error>> {
    let (out, world) = (PathBuf::from(std::env::var("OUT_DIR")?), demo::world()?);
    let mut extras = Extras::default();
    extras.colours = Some(&demo::COLOURS);
    std::fs::write(out.join("demo.pvx"), level::write(&world, &extras)?)?;

    let mut vwr = Vec::new();
    world.write_vwr(world.vwr_header()?, &mut vwr, &mut Scratch::new())?;
    std::fs::write(out.join("demo.vwr"), vwr)?;
    println!("cargo::rerun-if-changed=../../src/bin/pocketvox/demo.rs");
    Ok(())
}
