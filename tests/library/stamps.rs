//! Building with pieces.

use pocketvox::world::{Air, Stamp};
use pocketvox::{Block, Cells, Error, Fixed, Flat, Record, Region, Transform, World};

use crate::models::world::landing;
use crate::models::{Packed, Value, cells_of};

fn site<V: Value, const BYTES: usize>() -> World<Air<V>, Fixed<BYTES>, 4> {
    World::over_air(Fixed::new(), Region::sized([0; 3], [2; 3])).unwrap()
}

#[test]
fn a_piece_lands_with_its_records_and_its_voxels_turned_in_every_orientation() {
    let cells: Vec<_> = (0..24).map(Packed::nth).collect();
    let piece = Flat::new(Region::sized([0; 3], [2, 3, 4]), &cells).unwrap();
    let lock = Record { pos: [1, 0, 3], kind: 1, payload: b"key 7" };
    for transform in (0..32).map(Transform::from_bits) {
        let (mut world, floor) = (site::<Packed, 4096>(), Packed::nth(99));
        world.fill_box(world.bounds(), floor).unwrap();
        world
            .stamp(&piece, [lock], Stamp::at([3; 3]).transformed(transform).skipping_air())
            .unwrap();
        let land = |pos| landing(pos, [2, 3, 4], transform).map(|n| n + 3);
        for (pos, &value) in piece.bounds().positions().zip(&cells) {
            assert_eq!(world.get(land(pos)), Some(value.turned(transform).or(floor)));
        }
        assert_eq!(world.find(world.bounds(), |value| value != floor).count(), 23);
        assert!(world.records().eq([Record { pos: land(lock.pos), ..lock }]));
    }
}

#[test]
fn a_stamp_that_does_not_fit_leaves_no_part_of_itself() {
    let cells: Vec<_> = (1..=216).map(Block::nth).collect();
    let piece = Flat::new(Region::sized([0; 3], [6; 3]), &cells).unwrap();
    let mut world = site::<Block, 400>();
    world.set([1; 3], Block::nth(500)).unwrap();
    let before = cells_of(&world);
    assert!(matches!(world.stamp(&piece, [], Stamp::at([1; 3])), Err(Error::Full { .. })));
    assert_eq!(world.stamp(&piece, [], Stamp::at([3; 3])), Err(Error::OutOfBounds));
    assert_eq!(cells_of(&world), before);
    world.stamp(&piece, [], Stamp::at([0; 3]).part(Region::new([4; 3], [5; 3]))).unwrap();
    assert_eq!((world.solids().count(), world.get([1; 3])), (8, Some(Block::nth(216))));
}

#[test]
fn cut_and_paste_moves_a_chest() {
    let (mut world, cut) = (site::<Block, 400>(), Region::new([2; 3], [4; 3]));
    world.set_record([3; 3], 1, b"gold").unwrap();
    world.copy_within(cut, [5; 3]).unwrap();
    world.clear_records(cut).unwrap();
    assert!(world.records().eq([Record { pos: [6; 3], kind: 1, payload: b"gold" }]));
}

#[cfg(feature = "alloc")]
#[test]
fn a_level_in_rom_is_a_piece() {
    let level = pocketvox::level::Level::<Block, 8>::open(crate::frozen::BLOCK_LEVEL).unwrap();
    let mut world = World::<_, _, 10>::over_air(Vec::new(), Region::sized([0; 3], [4; 3])).unwrap();
    world.stamp(&level, level.records(), Stamp::at([0; 3])).unwrap();
    let landed = Region::sized([0; 3], level.piece().size());
    assert_eq!(
        crate::models::read_box(&world, landed),
        crate::models::read_box(&level, level.piece())
    );
    assert_eq!(world.records().count(), level.records().count());
}

#[cfg(feature = "alloc")]
#[test]
fn a_level_or_a_world_lands_without_the_padding_of_its_chunks() {
    let (wall, hut) = (Block::nth(1), Region::sized([15, 3, -2], [3, 2, 3]));
    let mut yard = World::<_, _, 16>::over_air(Vec::new(), Region::new([-1; 3], [1; 3])).unwrap();
    yard.fill_box(hut, wall).unwrap();
    yard.set_record([18, 3, -2], 1, b"mat").unwrap();
    let rom = pocketvox::level::write(&yard, &Default::default()).unwrap();
    let level = pocketvox::level::Level::<Block, 16>::open(&rom).unwrap();
    for is_level in [false, true] {
        let (mut world, rock) = (site::<Block, 1024>(), Block::nth(2));
        world.fill_box(world.bounds(), rock).unwrap();
        match is_level {
            true => world.stamp(&level, level.records(), Stamp::at([1; 3])).unwrap(),
            false => world.stamp(&yard, yard.records(), Stamp::at([1; 3])).unwrap(),
        }
        // The piece is a cell wider than the hut, for its record.
        assert_eq!(world.find(world.bounds(), |block| block != rock).count(), 4 * 2 * 3);
        assert!(
            Region::sized([1; 3], hut.size()).positions().all(|pos| world.get(pos) == Some(wall))
        );
        assert_eq!(world.record([4, 1, 1], 1), Some(&b"mat"[..]));
    }
}

#[test]
fn on_skipped_air_a_record_replaces_only_the_one_of_its_kind() {
    let mut world = site::<Block, 512>();
    world.set_record([1; 3], 1, b"old").unwrap();
    world.set_record([1; 3], 2, b"other").unwrap();
    let air = Flat::new(Region::at([0; 3]), &[Block::AIR]).unwrap();
    let sign = Record { pos: [0; 3], kind: 1, payload: b"new" };
    world.stamp(&air, [sign], Stamp::at([1; 3]).skipping_air()).unwrap();
    let mut found: Vec<_> = world.records().map(|record| (record.kind, record.payload)).collect();
    found.sort();
    assert_eq!(found, [(1, &b"new"[..]), (2, b"other")]);
}
