//! The guide's game, whose flash is measured on a Cortex-M0: a world over a level, a ray, a set, greedy
//! meshing and the journal. It is linked and never run.
//!
//! Everything that it works on comes through `black_box`, so no level is counted and nothing is
//! optimised away.

#![no_std]
#![no_main]

use core::hint::black_box;
use core::ops::ControlFlow;

use measure as _;
use pocketvox::level::Level;
use pocketvox::mesh::{Class, Mesher};
use pocketvox::query::{ONE, Ray, centre};
use pocketvox::save::{Journal, Sram, Status};
use pocketvox::world::Scratch;
use pocketvox::{Block, PackedVoxel, Voxel, World};

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        black_box(play::<Block>());
        if cfg!(feature = "second-cell-type") {
            black_box(play::<Option<PackedVoxel>>());
        }
    }
}

#[inline(never)]
fn play<V: Voxel>() -> Option<()> {
    let (rom, buffer, sram): (&[u8], &mut [u8], &mut [u8]) = black_box((&[], &mut [], &mut []));
    #[cfg(feature = "trusted")]
    let level = Level::<V, 10>::open_trusted(rom).ok()?;
    #[cfg(not(feature = "trusted"))]
    let level = Level::<V, 10>::open(rom).ok()?;
    let mut world = World::over(level, buffer).ok()?;
    let (mut mesher, mut scratch) = (Mesher::<V, 10>::new(), Scratch::new());
    let mut journal = Journal::new(Sram(sram), black_box(0..8192));
    let mut score = [0; 4];
    if journal.load(&mut world, &mut scratch).ok()? != Status::Empty {
        journal.read_state(&mut score).ok()?;
    }
    loop {
        let eye = world.base().marker("spawn").unwrap_or_default();
        let aim = Ray::new(centre(eye), black_box([0, -1, 0]), 40 * ONE).ok()?;
        if let Some(hit) = aim.cast(&world, |cell| cell != V::AIR) {
            world.set(hit.pos, black_box(V::AIR)).ok()?;
        }
        while let Some(chunk) = world.take_remesh() {
            mesher.load_chunk(&world, chunk, Class::air_or_opaque).ok()?;
            let _ = mesher.quads(|quad| {
                black_box(quad);
                ControlFlow::<()>::Continue(())
            });
        }
        let _ = journal.step(&mut world, &black_box(score), 128, &mut scratch).ok()?;
    }
}
