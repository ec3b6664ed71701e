//! Cycles of sets, saves and loads on the Game Boy Advance: code and level in ROM, the world in the
//! slow RAM, the save in SRAM.

#![no_std]
#![no_main]

use gba_hardware::CartridgeRam;
use measure::gba::{self, FRAME, cycles};
use measure::{Random, Sample, percentile, report_at_most};
use pocketvox::level::{Level, OverLevel};
use pocketvox::save::{self, Banks, Saving, Sram};
use pocketvox::world::{Scratch, Step};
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
    let (mut world, scratch) = (World::over(Level::open(pvx)?, buffer)?, &mut Scratch::new());
    let (mut samples, mut random) = ([0; EDITS], Random(1));

    let scattered: [Pos; EDITS] = core::array::from_fn(|_| random.pos(100));
    change_each(&mut world, scattered, &mut samples);
    at_most("Set over a level, scattered, median", percentile(&mut samples, 50), 15_000);
    at_most("Set over a level, scattered, worst", percentile(&mut samples, 100), 70_000);

    let open = || Banks::new(Sram(CartridgeRam), 0..CartridgeRam::LEN);
    let (mut banks, cells) = (open(), scattered.map(|pos| world.get(pos)));
    banks.delete()?;
    let saved = cycles(&mut || {
        let step = Saving::new(&world, b"state").step(&mut world, &mut banks, usize::MAX, scratch);
        assert!(matches!(step, Ok(Step::Done)));
    });
    at_most("Save 200 scattered edits to banks", saved, 4 * FRAME);
    world.reset(world.window())?;
    let loaded = cycles(&mut || {
        let mut banks = open();
        let reader = banks.reader().expect("there is a save");
        assert!(save::load(&mut world, reader, scratch).is_ok());
    });
    assert!(scattered.map(|pos| world.get(pos)) == cells);
    at_most("Scan the banks and load them", loaded, 8 * FRAME);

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
