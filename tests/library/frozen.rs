//! Files of format version 1 that must open in every later release. They are never regenerated.
//!
//! Between them they use every layout of a level and every form of a save, with both cell types.

use pocketvox::level::Level;
use pocketvox::save::{self, Banks, Sram, Status};
use pocketvox::world::Scratch;
use pocketvox::{Block, Fixed, Pos, Region, World, grid};

use crate::models::terrain::Terrain;
use crate::models::world_model::Model;
use crate::models::{Packed, Value};

pub const WINDOW: Region = Region::new([-1, 0, 0], [2, 2, 0]);
pub const BLOCK_LEVEL: &[u8] = include_bytes!("frozen/blocks.pvx");

pub type Frozen<V> = World<Terrain<V>, Fixed<16_384>, 8>;

/// Each chunk is shaped for another layout; two are equal, and two are air.
fn pattern(chunk: Pos, [x, y, z]: Pos) -> u16 {
    let noise = (x * 7 + y * 13 + z * 29 + x * y * z) as u16;
    match chunk[0] + 1 + 4 * chunk[1] {
        0 => 1 + noise % 4,
        1 => (1 + (x + y % 2) % 3) as u16,
        2 => (1 + (y + z % 2) % 5) as u16,
        3 => (1 + (z + x % 2) % 5) as u16,
        4 if noise.is_multiple_of(11) => 2 + noise % 3,
        4..=6 => 1,
        7 if [x, y, z] == [1, 2, 3] || [x, y, z] == [7, 6, 5] => 9,
        8 => (1 + x + 8 * y + 64 * z) as u16,
        9 if x > 2 && y < 4 => 6 + noise % 2,
        _ => 0,
    }
}

pub fn world<V: Value>() -> Frozen<V> {
    let mut world = World::with_window(Terrain::NEW, Fixed::new(), WINDOW).unwrap();
    for pos in world.bounds().positions() {
        let (chunk, local) = grid::split::<8>(pos);
        world.set(pos, V::nth(pattern(chunk, local))).unwrap();
    }
    world.set_record([0; 3], 0, b"replaced").unwrap();
    world.set_record([-8, 23, 7], 40_000, &[7; 200]).unwrap();
    world.set_record([23, 23, 0], 1, b"on air").unwrap();
    world.remove_record([9, 16, 0], 1).unwrap();
    world
}

fn check<V: Value>(rom: &[u8], identity: u32, file: &[u8]) {
    let (level, expected) = (Level::<V, 8>::open(rom).unwrap(), Model::of_world(&world::<V>()));
    assert_eq!(
        (Model::of_base(&level, level.window()), level.identity()),
        (expected.clone(), identity)
    );
    assert_eq!(level.colours(), Some(&[[0; 4], [1, 2, 3, 255]][..]));
    assert_eq!(
        level.vwr_header().map(|header| (header.chunks_per_axis, header.sky, header.spawn)),
        Some((3, 5, Some([1, 2, 3])))
    );

    let mut loaded = Frozen::<V>::with_window(Terrain::NEW, Fixed::new(), WINDOW).unwrap();
    save::load(&mut loaded, file, &mut Scratch::new()).unwrap();
    assert_eq!(
        (Model::of_world(&loaded), save::read_state(file, &mut [0; 9])),
        (expected, Ok(&b"state"[..]))
    );
}

#[test]
fn levels_and_saves_of_both_cell_types_open_with_their_contents() {
    check::<Block>(BLOCK_LEVEL, 0x7393_3B07, include_bytes!("frozen/blocks.sav"));
    check::<Packed>(
        include_bytes!("frozen/packed.pvx"),
        0xD2F8_F50F,
        include_bytes!("frozen/packed.sav"),
    );
}

#[test]
fn banks_hold_one_chunks_changes() {
    let mut memory = *include_bytes!("frozen/chunk.banks");
    let len = memory.len() as u32;
    let (mut banks, mut changes) = (Banks::new(Sram(&mut memory[..]), 0..len), [0; 256]);
    assert_eq!(banks.scan(), Ok(Status::Good));
    let len =
        pocketvox::embedded_io::Read::read(&mut banks.reader().unwrap(), &mut changes).unwrap();
    let mut loaded = Frozen::<Block>::with_window(Terrain::NEW, Fixed::new(), WINDOW).unwrap();
    assert_eq!(save::apply_changes(&mut loaded, &changes[..len], &mut Scratch::new()), Ok([0; 3]));
    assert_eq!(Model::of_world(&loaded).0[&[0; 3]], Model::of_world(&world::<Block>()).0[&[0; 3]]);
}

/// A game that builds its level anew with a later release must still load its players' saves.
#[cfg(feature = "alloc")]
#[test]
fn equal_contents_keep_their_identity() {
    let rom = pocketvox::level::write(&world::<Block>(), &Default::default()).unwrap();
    assert_eq!(
        Level::<Block, 8>::open(&rom).unwrap().identity(),
        Level::<Block, 8>::open(BLOCK_LEVEL).unwrap().identity()
    );
}
