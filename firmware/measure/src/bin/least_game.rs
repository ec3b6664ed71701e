//! The least game, whose flash is measured on a Cortex-M0: a world over a level with get, set, greedy
//! meshing, and a stepped save and a load in banks. It is linked and never run.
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
use pocketvox::save::{self, Banks, Saving, Sram};
use pocketvox::world::{Scratch, Step};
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
    let mut banks = Banks::new(Sram(sram), black_box(0..32_768));
    if let Ok(reader) = banks.reader() {
        save::load(&mut world, reader, &mut scratch).ok()?;
    }
    loop {
        black_box(world.get(black_box([0; 3])));
        world.set(black_box([0; 3]), black_box(V::AIR)).ok()?;
        while let Some(chunk) = world.take_remesh() {
            mesher.load_chunk(&world, chunk, Class::air_or_opaque).ok()?;
            let _ = mesher.quads(|quad| {
                black_box(quad);
                ControlFlow::<()>::Continue(())
            });
        }
        let mut saving = Saving::new(&world, black_box(&b"state"[..]));
        while saving.step(&mut world, &mut banks, black_box(256), &mut scratch).ok()?
            == Step::Pending
        {}
    }
}
