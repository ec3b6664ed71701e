//! Light, shades, and the chunks that an edit makes stale.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use pocketvox::light::{Brightness, Light, Lighting, Occlusion, Optics};
use pocketvox::mesh::{Class, Mesher};
use pocketvox::world::{Air, Generator};
use pocketvox::{Argument, Block, Chunk10, Error, Face, Fixed, Flat, Pos, Region, World};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::models::light::{check, optics};
use crate::models::terrain::Terrain;
use crate::models::{self, Value};
use crate::world::Random;

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_time: 5000, ..ProptestConfig::default() })]

    #[test]
    fn light_equals_a_flood_fill_and_no_stale_chunk_is_left_out(data in vec(any::<u8>(), 100..400)) {
        models::light::ops(&data);
    }
}

#[test]
fn roofed_noise_is_lit_right_in_areas_of_one_word_and_of_two() {
    let (mut random, bounds) = (Random(6), Region::sized([-15; 3], [62; 3]));
    let mut cell = |[_, y, _]: Pos| match random.below(3000) {
        0 => Block::nth(4),
        1..4 => Block::nth(6 + random.below(999) as u16),
        luck => Block::nth((luck > if y == 40 { 6 } else { 2200 } && y <= 40).into()),
    };
    let cells: Vec<_> = bounds.positions().map(&mut cell).collect();
    let noise = Flat::new(bounds, &cells).unwrap();
    check::<10, 7>(&noise, [3, 28, -9], i32::MAX);
    check::<16, 7>(&noise, [0; 3], i32::MAX);
    check::<18, 7>(&noise, [0, 20, 0], i32::MAX);
    check::<10, 15>(&noise, [9, 25, 9], i32::MAX);
    check::<32, 15>(&noise, [0; 3], i32::MAX);
}

#[test]
fn a_roof_casts_its_shadow_from_the_top_of_the_tallest_world() {
    let window = Region::sized([0; 3], [1, 2048, 1]);
    let mut world = World::<_, _, 32>::over_air(Fixed::<9000>::new(), window).unwrap();
    world.fill_box(Region::new([0, 65_535, 0], [4, 65_535, 4]), Block::nth(1)).unwrap();
    let (lighting, mut scratch) = (Lighting::new(optics), [0; Light::<3>::WORDS]);
    let light = Light::<3>::of_chunk(&world, [0; 3], &lighting, &mut scratch).unwrap();
    assert_eq!(light.at([2, 0, 2]), Some(Brightness { sky: 4, block: 0 }));
}

#[test]
fn an_endless_source_needs_the_height_of_its_sky() {
    let (hills, mut scratch) = (Terrain::<Block>::NEW, [0; Light::<10>::WORDS]);
    let endless = Light::<10>::of_chunk(&hills, [0; 3], &Lighting::new(optics), &mut scratch);
    assert_eq!(endless.err(), Some(Argument::Sky.into()));
    check::<10, 7>(&hills, [-1003, -7, 55], 2);
}

#[test]
fn light_works_up_to_the_ends_of_i32_and_refuses_a_short_scratch() {
    let (lighting, mut scratch) = (Lighting::new(optics), [0; Light::<10>::WORDS]);
    assert!(size_of_val(&scratch) <= 8192);
    let lamp = [Block::nth(4)];
    for (origin, beyond) in [(i32::MIN + 7, i32::MIN + 6), (i32::MAX - 16, i32::MAX - 15)] {
        let source = Flat::new(Region::at([origin; 3]), &lamp).unwrap();
        let mut light = |origin| {
            let light = Light::<10>::of_cube(&source, origin, &lighting, &mut scratch)?;
            assert_eq!(
                (light.at([i32::MAX; 3]), light.shade([0, 10, 0], Face::NegY)),
                (None, None)
            );
            Ok(light.at([0, -1, 0]))
        };
        assert_eq!(light([origin; 3]), Ok(Some(Brightness { sky: 6, block: 6 })));
        assert_eq!(light([origin, origin, beyond]), Err(Error::OutOfBounds));
        assert_eq!(light([!origin; 3].map(|n| n / 2)), Ok(Some(Brightness { sky: 7, block: 0 })));
    }
    let short = Light::<10>::of_chunk(&Chunk10::new(), [0; 3], &lighting, &mut scratch[1..]);
    assert_eq!(short.err(), Some(Error::SliceTooShort { needed: Light::<10>::WORDS }));
    let rock = Generator::new(0, |_| Block::nth(1));
    assert_eq!(Occlusion::of(&rock, [i32::MAX; 3], Face::PosY, |_| true).corners(), [0; 4]);
}

#[test]
fn a_face_is_split_so_that_its_one_dark_corner_lies_in_one_triangle() {
    for (x, z) in [(0, 0), (0, 2), (2, 0), (2, 2)] {
        let mut chunk = Chunk10::new();
        chunk.set([x, 1, z], Block::nth(1)).unwrap();
        let occlusion = Occlusion::of(&chunk, [1, 0, 1], Face::PosY, |block| !block.is_air());
        let darkness = occlusion.triangles().map(|corner| occlusion.corners()[corner]);
        assert_eq!(darkness.iter().sum::<u8>(), 1);
    }
}

#[test]
fn merged_quads_agree_on_the_occlusion_of_the_corners_that_they_share() {
    let (mut chunk, mut mesher) = (Chunk10::new(), Mesher::<Block, 10>::new());
    chunk.fill_box(Region::sized([0; 3], [10, 1, 10]), Block::nth(1)).unwrap();
    chunk.fill_box(Region::new([3, 1, 2], [7, 3, 5]), Block::nth(1)).unwrap();
    let (lighting, mut scratch) = (Lighting::new(Optics::air_or_opaque), [0; Light::<10>::WORDS]);
    let light = Light::<10>::of_chunk(&chunk, [0; 3], &lighting, &mut scratch).unwrap();
    mesher.load_at(&chunk, [0; 3], Class::air_or_opaque).unwrap();
    let (mut corners, mut quads) = (BTreeMap::new(), 0);
    let _ = mesher.quads_by_key(
        |cell, face| light.shade(cell, face),
        |quad, shade| {
            for (corner, dark) in quad.corners().iter().zip(shade.unwrap().occlusion.corners()) {
                assert_eq!(*corners.entry((*corner, quad.face)).or_insert(dark), dark);
            }
            quads += 1;
            ControlFlow::<()>::Continue(())
        },
    );
    assert_eq!([[3, 1, 2], [7, 1, 2]].map(|at| corners[&(at, Face::PosY)]), [1, 2]);
    assert!(quads < mesher.face_count() / 4);
}

#[test]
fn an_edit_names_only_the_chunks_that_it_touches() {
    let window = Region::sized([0; 3], [3, 5, 3]);
    let mut world = World::<Air<Block>, _, 10>::over_air(Fixed::<4096>::new(), window).unwrap();
    world.fill_box(Region::new([0; 3], [29, 4, 29]), Block::nth(1)).unwrap();
    let (lighting, mut scratch) = (Lighting::new(optics), [0; Light::<10>::WORDS]);
    let mut set = |pos, number| {
        let (old, mut stale) = (world.get(pos).unwrap(), Vec::new());
        world.set(pos, Block::nth(number)).unwrap();
        let name = |chunk| stale.push(chunk);
        Light::<10>::stale_after_set(&world, pos, old, &lighting, &mut scratch, name).unwrap();
        stale
    };
    assert_eq!(set([12, 5, 12], 1), [[1, 0, 1]]);
    assert_eq!(set([12, 5, 12], 2), [[0; 3]; 0]);
    assert_eq!(set([10, 4, 15], 0), [[0, 0, 1], [1, 0, 1]]);
    assert_eq!(set([15, 9, 15], 1), [[1, 0, 1]]);
    assert_eq!(set([27, 45, 27], 1), [[2, 0, 2], [2, 4, 2]]);
    assert_eq!(set([12, 5, 12], 4), [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]]);
    let after_box = |cells| Light::<10>::stale_after_box(&world, cells);
    assert_eq!(after_box(Region::at([2, 22, 23])), Region::new([0, 0, 1], [0, 2, 2]));
    assert!(after_box(Region::new([0, 1, 0], [0; 3])).is_empty());
}

#[test]
fn a_shadow_that_falls_between_things_names_only_those_within_its_reach() {
    let window = Region::sized([0; 3], [2, 6, 2]);
    let mut world = World::<Air<Block>, _, 10>::over_air(Fixed::<4096>::new(), window).unwrap();
    // Beside the edit, touching a cell six steps from its shadow, and one seven steps away.
    for pos in [[10, 55, 5], [12, 35, 5], [10, 15, 9]] {
        world.set(pos, Block::nth(1)).unwrap();
    }
    world.set([5, 55, 5], Block::nth(1)).unwrap();
    let (lighting, mut scratch) = (Lighting::new(optics), [0; Light::<10>::WORDS]);
    let mut stale = Vec::new();
    let name = |chunk| stale.push(chunk);
    Light::<10>::stale_after_set(&world, [5, 55, 5], Block::AIR, &lighting, &mut scratch, name)
        .unwrap();
    assert_eq!(stale, [[1, 3, 0], [0, 5, 0]]);
}

#[test]
fn a_hole_in_a_floor_names_no_chunk_on_the_side_that_was_lit_already() {
    let window = Region::sized([0; 3], [3, 1, 3]);
    let mut world = World::<Air<Block>, _, 10>::over_air(Fixed::<4096>::new(), window).unwrap();
    world.fill_box(Region::new([0; 3], [29, 0, 29]), Block::nth(1)).unwrap();
    // This slit lights the underside of the floor beyond it better than the hole can.
    world.fill_box(Region::new([17, 0, 0], [17, 0, 29]), Block::AIR).unwrap();
    world.set([15, 0, 15], Block::AIR).unwrap();
    let (lighting, mut scratch) = (Lighting::new(optics), [0; Light::<10>::WORDS]);
    let mut stale = Vec::new();
    let name = |chunk| stale.push(chunk);
    Light::<10>::stale_after_set(&world, [15, 0, 15], Block::nth(1), &lighting, &mut scratch, name)
        .unwrap();
    assert_eq!(stale, [[0, 0, 1], [1, 0, 1]]);
}

#[test]
fn a_torch_names_the_chunk_whose_corner_its_last_light_touches() {
    let window = Region::sized([0; 3], [2, 1, 1]);
    let mut world = World::<Air<Block>, _, 10>::over_air(Fixed::<4096>::new(), window).unwrap();
    world.fill_box(Region::new([0; 3], [19, 0, 9]), Block::nth(1)).unwrap();
    world.set([3, 1, 5], Block::nth(4)).unwrap();
    let (lighting, mut scratch) = (Lighting::new(optics), [0; Light::<10>::WORDS]);
    let beside = Light::<10>::of_chunk(&world, [1, 0, 0], &lighting, &mut scratch).unwrap();
    assert_eq!(beside.at([-1, 1, 5]).map(|light| light.block), Some(1));
    let mut stale = Vec::new();
    let name = |chunk| stale.push(chunk);
    Light::<10>::stale_after_set(&world, [3, 1, 5], Block::AIR, &lighting, &mut scratch, name)
        .unwrap();
    assert_eq!(stale, [[0, 0, 0], [1, 0, 0]]);
}

#[test]
fn a_lid_on_a_short_shaft_names_the_far_end_of_the_tunnel_at_its_foot() {
    let window = Region::sized([0; 3], [2, 1, 1]);
    let mut world = World::<Air<Block>, _, 10>::over_air(Fixed::<4096>::new(), window).unwrap();
    world.fill_box(world.bounds(), Block::nth(1)).unwrap();
    world.fill_box(Region::new([10, 7, 0], [19, 9, 9]), Block::AIR).unwrap();
    world.fill_box(Region::new([4, 5, 5], [4, 9, 5]), Block::AIR).unwrap();
    world.fill_box(Region::new([4, 5, 5], [12, 5, 5]), Block::AIR).unwrap();
    let (lighting, mut scratch) = (Lighting::new(optics), [0; Light::<10>::WORDS]);
    let far_end = Light::<10>::of_chunk(&world, [1, 0, 0], &lighting, &mut scratch).unwrap();
    assert_eq!(far_end.at([0, 5, 5]).map(|light| light.sky), Some(1));

    world.set([4, 9, 5], Block::nth(1)).unwrap();
    let mut stale = Vec::new();
    let name = |chunk| stale.push(chunk);
    Light::<10>::stale_after_set(&world, [4, 9, 5], Block::AIR, &lighting, &mut scratch, name)
        .unwrap();
    assert_eq!(stale, [[0, 0, 0], [1, 0, 0]]);
}
