//! The proof that nothing panics. This program is linked and never run.
//!
//! It takes the address of every allocator-free public function, so each is compiled for any
//! arguments at all. The panic handler calls a symbol that does not exist, so the link succeeds
//! only if the optimiser has removed every path to a panic.

#![no_std]
#![no_main]

/// Keeps functions, by their paths.
macro_rules! functions {
    ($($function:expr),* $(,)?) => { $(core::hint::black_box($function as *const ());)* };
}

/// Keeps methods of one type.
macro_rules! methods {
    ($owner:ty: $($method:ident),* $(,)?) => { functions!($(<$owner>::$method),*); };
}

/// Keeps a call whose types only its arguments can name, and drains the iterator if it gives one.
macro_rules! call {
    ($function:path: $($name:ident: $kind:ty),* $(; $drain:ident)?) => {
        functions!((|$($name: $kind),*| { let _ = core::hint::black_box($function($($name),*)$(.$drain(opaque::consume))?); }) as fn($($kind),*));
    };
}

mod chunks;
mod levels;
mod markers;
mod opaque;
mod seeing;
mod storage;
mod values;
mod worlds;

use pocketvox::level::Level;
use pocketvox::world::{Air, Generator};
use pocketvox::{Block, Fixed, PackedVoxel, PaletteChunk, Pos, World, sparse};

type Bytes = &'static mut [u8];
type Packed = Option<PackedVoxel>;
type Rom = Level<'static, Block, 10>;

#[unsafe(no_mangle)]
extern "C" fn _start() {
    if cfg!(feature = "palette") {
        chunks::palette::<Block, 10, Fixed<536>, Fixed<64>>();
    }
    if cfg!(feature = "vch1") {
        chunks::vch1::<10, Fixed<536>, Fixed<64>>();
    }
    if cfg!(feature = "vwr") {
        chunks::vwr::<Fixed<536>, Fixed<64>>();
    }
    if cfg!(feature = "sparse") {
        chunks::sparse::<sparse::Inline<Block, 1024>, 16>();
    }
    if cfg!(feature = "level") {
        worlds::level::<Block, 10>();
    }
    if cfg!(feature = "neighbourhood") {
        seeing::neighbourhood_in_a_game();
    }
    if cfg!(feature = "all") {
        one_world::<Rom>();
        worlds::streams::<Rom, Bytes>();
        chunks::palette_extras::<Block, 10, 536, 64>();
        chunks::vch1_extras::<10, Fixed<536>, Fixed<64>>();
    } else {
        one_world::<Air<Block>>();
    }
    if cfg!(feature = "cells") {
        methods!(PaletteChunk<Block, 10, Bytes>: get, set);
        methods!(sparse::SparseChunk<sparse::Borrowed<Block>>: get, set, delete);
        methods!(World<Rom, Bytes, 10>: get, set);
        methods!(World<Air<Packed>, Bytes, 7>: get, set);
    }
    if cfg!(feature = "proof") {
        other_forms();
    }
    if cfg!(feature = "planted") {
        functions!((|bytes: &[u8], at: usize| bytes[at]) as fn(&[u8], usize) -> u8);
    }
}

fn one_world<A: pocketvox::world::Base<10, Voxel = Block> + 'static>() {
    if cfg!(feature = "world") {
        worlds::world::<A, Bytes, 10>();
    }
    if cfg!(feature = "save") {
        worlds::save::<A, Bytes, 10>();
    }
    if cfg!(feature = "mesh") {
        worlds::mesh::<World<A, Bytes, 10>, 10>();
    }
    if cfg!(feature = "query") {
        worlds::query::<World<A, Bytes, 10>>();
    }
}

fn other_forms() {
    type Terrain = Generator<fn(Pos) -> Packed>;
    chunks::palette::<Packed, 32, Bytes, Bytes>();
    chunks::vch1::<3, Bytes, Bytes>();
    chunks::sparse::<sparse::Borrowed<Packed, u32>, 64>();
    chunks::sparse_extras();
    worlds::level::<Packed, 16>();
    worlds::world::<Terrain, Fixed<4096>, 16>();
    worlds::save::<Terrain, Fixed<4096>, 16>();
    worlds::mesh::<opaque::Opaque, 32>();
    worlds::query::<opaque::Opaque>();
    storage::all();
    seeing::all();
    levels::all();
    markers::all();
    values::all();
    worlds::pieces();
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn a_panic_is_reachable() -> !;
    }
    a_panic_is_reachable()
}
