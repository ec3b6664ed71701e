//! Files of each version of each format, which must open in every later release. They are never regenerated.
//!
//! Between them they use every layout of a level and every form of a save, with both cell types.

use pocketvox::level::{Level, Material};
use pocketvox::save::{self, Banks, Geometry, Journal, Sram, Status};
use pocketvox::world::{Layered, Scratch};
use pocketvox::{Block, Fixed, Pos, Region, World, grid};

use crate::models::flash::Flash;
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

#[test]
fn a_level_has_its_markers_and_materials() {
    let level = Level::<Block, 8>::open(include_bytes!("frozen/annotated.pvx")).unwrap();
    assert_eq!(Model::of_base(&level, level.window()), Model::of_world(&world::<Block>()));
    assert_eq!(level.identity(), 0x7393_3B07);
    assert_eq!(
        level.markers().map(|marker| (marker.name, marker.pos)).collect::<Vec<_>>(),
        [("spawn", [1, -2, 3]), ("café", [-70_000, 0, 9])]
    );
    let placed = Layered::new(level, [10, 0, -3], Terrain::NEW).unwrap();
    assert_eq!([placed.marker("spawn"), placed.marker("none")], [Some([11, -2, 0]), None]);
    assert_eq!(
        [1, 2].map(|kind| level.material(kind)),
        [Material { transparency: 200, emission: 0 }, Material { transparency: 0, emission: 9 }]
    );
}

const AWAY: Pos = [1, 0, -1];

fn new_world<V: Value>() -> Frozen<V> {
    World::with_window(Terrain::NEW, Fixed::new(), WINDOW).unwrap()
}

/// Leaves a list, a box with gaps, whole chunks and changed records, all outside the window.
fn play<V: Value>(world: &mut Frozen<V>) {
    for (pos, value) in [([1, 0, 1], 7), ([5, 1, 2], 7), ([2, 7, 7], 8)] {
        world.set(pos, V::nth(value)).unwrap();
    }
    let house = Region::new([9, 1, 1], [14, 5, 6]);
    for pos in house.positions().filter(|&[x, y, z]| x == 9 || y == 5 || z == 6) {
        world.set(pos, V::nth(20 + pos[1] as u16 % 2)).unwrap();
    }
    for chunk in [[-1, 0, 0], [-1, 2, 0]] {
        for pos in grid::chunk_cells::<8>(chunk).unwrap().positions() {
            world.set(pos, V::nth(pattern(chunk, grid::split::<8>(pos).1))).unwrap();
        }
    }
    world.fill_box(grid::chunk_cells::<8>([2, 0, 0]).unwrap(), V::AIR).unwrap();
    world.set_record([1, 0, 0], 1, b"replaced").unwrap();
    world.set_record([3, 3, 3], 9, b"added").unwrap();
    world.remove_record([17, 8, 0], 1).unwrap();
    world.travel(AWAY).unwrap();
    world.set([30, 9, -1], V::nth(3)).unwrap();
}

fn assert_played<V: Value>(mut loaded: Frozen<V>, mut travel: impl FnMut(&mut Frozen<V>, Pos)) {
    let mut expected = new_world::<V>();
    play(&mut expected);
    for min in [AWAY, WINDOW.min] {
        travel(&mut loaded, min);
        expected.travel(min).unwrap();
        assert_eq!(Model::of_world(&loaded), Model::of_world(&expected));
    }
}

#[test]
fn saves_of_version_2_load_with_the_chunks_outside_their_window() {
    fn check<V: Value>(file: &[u8]) {
        let mut loaded = new_world::<V>();
        save::load(&mut loaded, file, &mut Scratch::new()).unwrap();
        assert_eq!((file[4], save::read_state(file, &mut [0; 9])), (2, Ok(&b"state"[..])));
        assert_played(loaded, |world, min| world.travel(min).unwrap());
    }
    check::<Block>(include_bytes!("frozen/blocks-2.sav"));
    check::<Packed>(include_bytes!("frozen/packed-2.sav"));
}

#[test]
fn one_chunks_changes_of_version_2_apply() {
    let (file, mut loaded) = (&include_bytes!("frozen/chunk-2.changes")[..], new_world::<Block>());
    assert_eq!(save::apply_changes(&mut loaded, file, &mut Scratch::new()), Ok([0; 3]));
    let mut expected = new_world();
    play(&mut expected);
    expected.travel(WINDOW.min).unwrap();
    assert_eq!(
        (file[4], &Model::of_world(&loaded).0[&[0; 3]]),
        (2, &Model::of_world(&expected).0[&[0; 3]])
    );
}

const NOR: Geometry = Geometry { capacity: 8192, read_size: 4, write_size: 8, erase_size: 128 };

/// Slot 0 was deleted. Slot 1 has two commits with a restart between them, and a chunk that was reverted.
/// In version 2 the first commit is in the run.
#[test]
fn journals_of_both_versions_have_their_slots_and_carry_on() {
    for file in [include_bytes!("frozen/slots.journal"), include_bytes!("frozen/slots-2.journal")] {
        let mut flash = Flash::new(NOR);
        flash.bytes = file.to_vec();
        assert_eq!(Journal::in_slot(&mut flash, 0..8192, 0, 2).scan(), Ok(Status::Empty));
        for (state, next) in [(&b"second"[..], b"third"), (b"third", b"final")] {
            let mut journal = Journal::in_slot(&mut flash, 0..8192, 1, 2);
            let (mut loaded, scratch) = (new_world::<Block>(), &mut Scratch::new());
            assert_eq!(journal.resume(&mut loaded, scratch), Ok(Status::Good));
            assert_eq!(journal.read_state(&mut [0; 9]), Ok(state));
            assert_eq!(loaded.window().min, AWAY);
            journal.save(&mut loaded, next, scratch).unwrap();
            assert_played(loaded, |world, min| journal.travel(world, min, scratch).unwrap());
        }
    }
}
