//! Builds a tower on the chapel that `build.rs` makes from `chapel.vox`. Each start loads the save, adds
//! one block, saves, and restarts the chip. It prints through semihosting, so it needs QEMU or a debugger.

#![no_std]
#![no_main]

mod flash;

use cortex_m::peripheral::SCB;
use pocketvox::level::Level;
use pocketvox::save::{Journal, Status};
use pocketvox::world::{Scratch, Step};
use pocketvox::{Block, Error, World};
use semihosting::{println, process};

use crate::flash::Flash;

static LEVEL: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/chapel.pvx"));

const BRICK: Block = Block::of::<1>();
const TOWER_HEIGHT: u8 = 12;

/// The bytes that a frame may add to the journal.
const SAVE_BUDGET: usize = 128;

/// Returns whether the tower is finished.
fn play() -> Result<bool, Error> {
    let (level, mut buffer) = (Level::<Block, 10>::open(LEVEL)?, [0; 2048]);
    // Two more layers of chunks, to build above the art.
    let mut window = level.window();
    window.max[1] += 2;
    let mut world = World::with_window(level, &mut buffer[..], window)?;

    // The game's own state is the height of its tower.
    let (mut journal, scratch) = (Journal::new(Flash, 0..flash::LEN), &mut Scratch::new());
    let mut state = [0];
    let status = journal.load(&mut world, scratch)?;
    if status != Status::Empty {
        journal.read_state(&mut state)?;
    }
    let [height] = state;

    let [x, _, z] = level.marker("spawn").expect("the art has an object named spawn");
    let storey = |number: u8| [x, level.bounds().max[1] + 1 + i32::from(number), z];
    let bricks = (0..TOWER_HEIGHT).filter(|&number| world.get(storey(number)) == Some(BRICK));
    println!("started {status:?}: the state says {height}, and {} bricks stand", bricks.count());
    if height == TOWER_HEIGHT {
        return Ok(true);
    }

    world.set(storey(height), BRICK)?;
    while journal.step(&mut world, &[height + 1], SAVE_BUDGET, scratch)? == Step::Pending {
        // A frame of the game goes here. It may edit the world.
    }
    Ok(false)
}

#[cortex_m_rt::entry]
fn main() -> ! {
    if play().expect("the level opens, and the save loads") {
        process::exit(0)
    }
    SCB::sys_reset()
}
