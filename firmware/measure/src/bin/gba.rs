//! Cycles on the Game Boy Advance: code in ROM, the world in the slow RAM, the mesher on the stack.

#![no_std]
#![no_main]

use core::hint::black_box;
use core::ops::ControlFlow;

use measure::gba::{self, FRAME, cycles};
use measure::{Loaded, Random, load, percentile, report, report_at_most};
use pocketvox::mesh::{Class, Mesher};
use pocketvox::query::{ONE, Ray, centre};
use pocketvox::world::Scratch;
use pocketvox::{Block, Error, grid};

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    let buffer = gba::slow_ram();
    for level in measure::two_levels() {
        measure(level.name, level.vwr, buffer).expect("the level is valid");
    }
    measure::finish()
}

fn measure(name: &str, file: &[u8], buffer: &mut [u8]) -> Result<(), Error> {
    let report = |what: &str, cycles: u32| report("cycles", format_args!("{what}, {name}"), cycles);
    let mut samples = [0; 1000];

    let mut world = load(file, buffer, 25, &mut Scratch::new())?;
    let chunks = remesh_each_chunk(&mut world, &mut samples)?;
    report(
        "Change a cell and remesh greedily, median solid chunk",
        percentile(&mut samples[..chunks], 50),
    );

    let mut random = Random(1);
    for sample in &mut samples[..100] {
        let (from, direction) = (centre(random.pos(100)), random.pos(200).map(|n| 2 * n - 199));
        *sample = cycles(&mut || {
            _ = black_box(
                Ray::new(from, direction, 8 * ONE)
                    .map(|ray| ray.cast(&world, |block| !block.is_air())),
            )
        });
    }
    report("Ray of 8 cells, median", percentile(&mut samples[..100], 50));

    // The sets go on for as long as a tenth of the buffer is free.
    let mut world = load(file, buffer, 20, &mut Scratch::new())?;
    let (tenth, mut sets) = ((world.used_bytes() + world.free_bytes()) / 10, 0);
    while sets < samples.len() && world.free_bytes() >= tenth {
        let (pos, block) = (random.pos(100), Block::new(random.below(15) as u16, 0)?);
        samples[sets] = cycles(&mut || world.set(pos, block).expect("there is room"));
        sets += 1;
    }
    report("Set in a level loaded whole, median", percentile(&mut samples[..sets], 50));
    report_at_most(
        "cycles",
        format_args!("Set in a level loaded whole, worst with a tenth free, {name}"),
        percentile(&mut samples[..sets], 100),
        FRAME,
    );
    Ok(())
}

/// Digs out one cell of each solid chunk and remeshes it. Returns the number of chunks.
fn remesh_each_chunk(world: &mut Loaded<'_>, samples: &mut [u32]) -> Result<usize, Error> {
    let (mut mesher, mut count) = (Mesher::<Block, 10>::new(), 0);
    for cells in world.window().positions().filter_map(grid::chunk_cells::<10>) {
        let Some((pos, block)) = world.solids_in(cells).next() else { continue };
        samples[count] = cycles(&mut || {
            world.set(pos, Block::AIR).expect("there is room");
            mesher.load_at(world, cells.min, Class::air_or_opaque).expect("it is in range");
            let _ = mesher.quads(|quad| {
                black_box(quad);
                ControlFlow::<()>::Continue(())
            });
        });
        world.set(pos, block)?;
        count += 1;
    }
    Ok(count)
}
