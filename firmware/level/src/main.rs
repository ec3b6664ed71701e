//! Starts in the chapel that `build.rs` makes from `chapel.vox`, and breaks one of its windows.

#![no_std]
#![no_main]

use pocketvox::level::Level;
use pocketvox::{Block, Error, World};
use semihosting::{println, process};

static ROM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/chapel.pvx"));

fn play() -> Result<(), Error> {
    let level = Level::<Block, 16>::open(ROM)?;
    let mut buffer = [0; 2048];
    let mut world = World::over(level, &mut buffer[..])?;

    let spawn @ [x, y, z] = level.marker("spawn").expect("the art has an object named spawn");
    println!("level: {} bytes, with the spawn at {spawn:?}", ROM.len());
    assert_eq!(world.get(spawn), Some(Block::AIR), "the spawn's own voxel is left out");
    assert_ne!(world.get([x, y - 1, z]), Some(Block::AIR), "it stands on the floor");

    let material = |block: Block| level.material(block.kind().into());
    let lamps = world.solids().filter(|&(_, block)| material(block).glows()).count();
    let (pane, _) =
        world.solids().find(|&(_, block)| material(block).is_glass()).expect("a window");
    println!("level: {lamps} cells glow, and the first glass is at {pane:?}");
    assert_eq!(lamps, level.markers().filter(|marker| marker.name == "lamp").count());
    world.set(pane, Block::AIR)
}

#[cortex_m_rt::entry]
fn main() -> ! {
    play().expect("the level opens and fits");
    process::exit(0)
}
