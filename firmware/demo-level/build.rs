//! Makes a level from code when the firmware is built. `firmware/level` makes one from art.

#[path = "../../src/bin/pocketvox/demo.rs"]
mod demo;

use std::error::Error;
use std::path::PathBuf;

use pocketvox::level::{self, Extras};
use pocketvox::world::Scratch;
use pocketvox::{PackedVoxel, World, grid};

fn main() -> Result<(), Box<dyn Error>> {
    let (out, world) = (PathBuf::from(std::env::var("OUT_DIR")?), demo::world()?);
    let mut extras = Extras::default();
    extras.colours = Some(&demo::COLOURS);
    std::fs::write(out.join("demo.pvx"), level::write(&world, &extras)?)?;

    let mut packed =
        World::<_, _, 16>::over_air(Vec::new(), grid::chunks_covering::<16>(world.bounds()))?;
    for (pos, block) in world.solids() {
        packed.set(pos, Option::<PackedVoxel>::try_from(block)?)?;
    }
    world
        .records()
        .try_for_each(|record| packed.set_record(record.pos, record.kind, record.payload))?;
    std::fs::write(out.join("packed.pvx"), level::write(&packed, &extras)?)?;

    let mut vwr = Vec::new();
    world.write_vwr(world.vwr_header()?, &mut vwr, &mut Scratch::new())?;
    std::fs::write(out.join("demo.vwr"), vwr)?;
    println!("cargo::rerun-if-changed=../../src/bin/pocketvox/demo.rs");
    Ok(())
}
