//! Cycles of play on the Game Boy Advance: code and level in ROM, the world in the slow RAM, the
//! mesher on the stack.

#![no_std]
#![no_main]

use core::hint::black_box;
use core::ops::ControlFlow;

use measure::gba::{self, FRAME, cycles};
use measure::{Random, Sample, percentile, report, report_at_most};
use pocketvox::level::Level;
use pocketvox::mesh::{Class, Mesher, Quad};
use pocketvox::{Block, Cells, Error, Pos, Region, World, grid};

type Rom = Level<'static, Block, 10>;
type Played<'a> = World<Rom, &'a mut [u8], 10>;

const EDITS: usize = 200;
const PADDED: usize = 12;

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    let buffer = gba::slow_ram();
    for level in measure::two_levels() {
        measure(level, buffer).expect("the level is valid");
    }
    measure::finish()
}

fn draw(quad: Quad<Block>) -> ControlFlow<()> {
    black_box(quad);
    ControlFlow::Continue(())
}

#[inline(never)]
fn mesh(mesher: &mut Mesher<Block, 10>, world: &Played<'_>, chunk: Pos) {
    mesher.load_chunk(world, chunk, Class::air_or_opaque).expect("it is in range");
    let _ = mesher.quads(draw);
}

fn measure(Sample { name, pvx, .. }: Sample, buffer: &mut [u8]) -> Result<(), Error> {
    let plain = |what: &str, cycles| report("cycles", format_args!("{what}, {name}"), cycles);
    let at_most = |what: &str, cycles, limit| {
        report_at_most("cycles", format_args!("{what}, {name}"), cycles, limit)
    };
    let (mut samples, mut mesher) = ([0; 400], Mesher::new());

    plain("Open a level", cycles(&mut || _ = black_box(Rom::open(black_box(pvx)))));
    at_most(
        "Open a trusted level",
        cycles(&mut || _ = black_box(Rom::open_trusted(black_box(pvx)))),
        10_000,
    );

    let level = Rom::open_trusted(pvx)?;
    let (buffer, flat) = buffer.split_at_mut(128 * 1024);
    let world = World::over(level, &mut *buffer)?;
    let (mut chunks, mut solids) = (0, 0u32);
    let solid_chunks = || level.window().positions().filter(|&chunk| !is_air(&level, chunk));
    for (sample, chunk) in samples.iter_mut().zip(solid_chunks()) {
        (*sample, chunks) = (cycles(&mut || mesh(&mut mesher, &world, chunk)), chunks + 1);
    }
    at_most("Mesh an untouched chunk, median", percentile(&mut samples[..chunks], 50), 240_000);
    plain("Mesh an untouched chunk, worst", percentile(&mut samples[..chunks], 100));
    let flat = flat.first_chunk_mut().expect("there is room");
    for (sample, chunk) in samples.iter_mut().zip(solid_chunks()) {
        flatten(&level, chunk, flat);
        *sample = cycles(&mut || cull_flat(black_box(flat)));
    }
    plain("Peer: cull a flat byte array in RAM, median", percentile(&mut samples[..chunks], 50));

    let all = cycles(&mut || {
        world.solids().for_each(|solid| (_, solids) = (black_box(solid), solids + 1))
    });
    at_most("`solids()`, for each solid cell", all.div_ceil(solids), 1000);

    let samples = &mut samples[..EDITS];
    play(World::over(level, &mut *buffer)?, samples, &mut |world, _| {
        while let Some(chunk) = world.take_remesh() {
            mesh(&mut mesher, world, chunk);
        }
    });
    at_most("Edit and remesh all marked chunks, median", percentile(samples, 50), 380_000);
    play(World::over(level, &mut *buffer)?, samples, &mut |world, pos| {
        let planes = mesher
            .remesh_planes(world, Region::at(pos), Class::air_or_opaque, |plane| plane.quads(draw));
        assert!(planes.is_ok());
    });
    at_most("Edit and remesh by planes, median", percentile(samples, 50), 165_000);
    at_most("Edit and remesh by planes, worst of 200", percentile(samples, 100), FRAME);
    Ok(())
}

fn is_air(level: &Rom, chunk: Pos) -> bool {
    grid::chunk_cells::<10>(chunk)
        .is_none_or(|cells| level.air_around(cells.min).is_some_and(|air| air.encloses(cells)))
}

/// Digs and builds in turn at the top of random columns, and times each edit with its remesh.
fn play(mut world: Played<'_>, samples: &mut [u32], remesh: &mut dyn FnMut(&mut Played<'_>, Pos)) {
    while world.take_remesh().is_some() {}
    let mut random = Random(1);
    for (number, sample) in samples.iter_mut().enumerate() {
        let [x, y, z] = loop {
            let (x, z) = (random.below(100), random.below(100));
            if let Some(y) = (0..99).rfind(|&y| world.get([x, y, z]) != Some(Block::AIR)) {
                break [x, y, z];
            }
        };
        let (pos, block) = if number % 2 == 0 {
            ([x, y, z], Block::AIR)
        } else {
            ([x, y + 1, z], Block::of::<3>())
        };
        *sample = cycles(&mut || {
            world.set(pos, block).expect("there is room");
            remesh(&mut world, pos);
        });
    }
}

/// A chunk and its border as a byte for each cell, which is how a game would hold it without us.
fn flatten(level: &Rom, chunk: Pos, flat: &mut [u8; PADDED.pow(3)]) {
    let mut layer = [Block::AIR; PADDED * PADDED];
    for (bytes, z) in flat.chunks_mut(layer.len()).zip(-1..) {
        let corner = [chunk[0] * 10 - 1, chunk[1] * 10 - 1, chunk[2] * 10 + z];
        level
            .read_box(Region::sized(corner, [PADDED as u32, PADDED as u32, 1]), &mut layer)
            .expect("it fits");
        bytes.iter_mut().zip(layer).for_each(|(byte, block)| *byte = block.raw().min(255) as u8);
    }
}

/// Hands out each face that no neighbour hides, and merges none.
#[inline(never)]
fn cull_flat(cells: &[u8; PADDED.pow(3)]) {
    const LAYER: usize = PADDED * PADDED;
    for z in 1..PADDED - 1 {
        for y in 1..PADDED - 1 {
            for x in 1..PADDED - 1 {
                let at = x + y * PADDED + z * LAYER;
                if cells[at] == 0 {
                    continue;
                }
                let neighbours = [at - 1, at + 1, at - PADDED, at + PADDED, at - LAYER, at + LAYER];
                for (face, next) in neighbours.into_iter().enumerate() {
                    if cells[next] == 0 {
                        black_box([x as u8, y as u8, z as u8, face as u8, cells[at]]);
                    }
                }
            }
        }
    }
}
