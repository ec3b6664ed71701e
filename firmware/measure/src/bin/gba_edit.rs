//! Cycles of sets, saves and loads on the Game Boy Advance: code and level in ROM, the world and
//! the save in the slow RAM.

#![no_std]
#![no_main]

use measure::gba::{self, cycles};
use measure::{Random, Sample, percentile, report, report_at_most};
use pocketvox::level::{Level, OverLevel};
use pocketvox::save;
use pocketvox::world::Scratch;
use pocketvox::{Block, Error, Pos, Region, World};

const EDITS: usize = 200;

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    let buffer = &mut gba::slow_ram()[..64 * 1024];
    for level in measure::two_levels() {
        measure(level, buffer).expect("the level is valid");
    }
    measure::finish()
}

fn measure(Sample { name, pvx, .. }: Sample, buffer: &mut [u8]) -> Result<(), Error> {
    let at_most = |what: &str, cycles, limit| {
        report_at_most("cycles", format_args!("{what}, {name}"), cycles, limit)
    };
    let (file, buffer) = buffer.split_at_mut(4096);
    let (mut world, scratch) = (World::over(Level::open(pvx)?, buffer)?, &mut Scratch::new());
    let (mut samples, mut random) = ([0; EDITS], Random(1));

    let scattered: [Pos; EDITS] = core::array::from_fn(|_| random.pos(100));
    change_each(&mut world, scattered, &mut samples);
    at_most("Set over a level, scattered, median", percentile(&mut samples, 50), 15_000);
    at_most("Set over a level, scattered, worst", percentile(&mut samples, 100), 70_000);

    let cells = scattered.map(|pos| world.get(pos));
    let saved = cycles(&mut || assert!(save::write(&world, b"state", &mut *file, scratch).is_ok()));
    report("cycles", format_args!("Write 200 scattered edits as a whole save, {name}"), saved);
    let loaded = cycles(&mut || assert!(save::load(&mut world, &*file, scratch).is_ok()));
    assert!(scattered.map(|pos| world.get(pos)) == cells);
    report("cycles", format_args!("Load that save, {name}"), loaded);

    world.reset(world.window())?;
    change_each(&mut world, Region::sized([42, 1, 41], [5, 5, 8]), &mut samples);
    at_most("Set over a level, a room in one chunk, median", percentile(&mut samples, 50), 15_000);
    at_most("Set over a level, a room in one chunk, worst", percentile(&mut samples, 100), 70_000);
    Ok(())
}

/// Digs out each cell that is solid and builds in each that is not, and times those sets.
fn change_each(
    world: &mut OverLevel<'_, 10>,
    cells: impl IntoIterator<Item = Pos>,
    samples: &mut [u32; EDITS],
) {
    for ((sample, pos), number) in samples.iter_mut().zip(cells).zip(0..) {
        let is_air = world.get(pos) == Some(Block::AIR);
        let block = if is_air { Block::from_raw(1 + number % 3) } else { Block::AIR };
        *sample = cycles(&mut || world.set(pos, block).expect("there is room"));
    }
}
