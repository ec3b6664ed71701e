//! The cells that are kept around the player.

use std::cell::Cell;
use std::ops::ControlFlow;

use pocketvox::light::{Brightness, Light, Lighting, Optics};
use pocketvox::mesh::Class;
use pocketvox::neighbourhood::{Kind, Layout, MAX_RADIUS, Neighbourhood, READ_COST};
use pocketvox::query::{Aabb, ONE, Shape, centre};
use pocketvox::view::{Frustum, Seen, View};
use pocketvox::world::{BoxGenerator, Canvas, Generator, Scratch};
use pocketvox::{
    Argument, Block, Cells, Chunk10, Error, Face, Fixed, Flat, Pos, Region, World, budget, save,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::models::light::optics;
use crate::models::neighbourhood::{Held, Table};
use crate::models::view::Camera;
use crate::models::{self, Value};
use crate::world::Random;

const ROCK: Block = Block::of::<1>();
const SLAB: Block = Block::of::<2>();
const KINDS: [Kind<Block>; 3] =
    [Kind::AIR, Kind::opaque(ROCK), Kind::new(SLAB, Class::Model, Optics::OPAQUE)];
const LAYOUT: Layout = Layout::new(5, KINDS.len());

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_time: 5000, ..ProptestConfig::default() })]

    #[test]
    fn a_settled_neighbourhood_equals_a_flood_fill_and_misses_no_face(data in vec(any::<u8>(), 400..900)) {
        models::neighbourhood::ops(&data);
    }
}

fn plain(height: i32) -> Generator<impl Fn(Pos) -> Block + Copy> {
    Generator::new(0, move |[_, y, _]| if y < height { ROCK } else { Block::AIR })
        .with_sky_at(height)
}

fn settle(near: &mut Neighbourhood<'_, Block>, cells: &impl Cells<Voxel = Block>, player: Pos) {
    assert!(near.step(cells, player, u32::MAX).is_settled);
}

fn all_around(near: &Neighbourhood<'_, Block>, eye: Pos) -> Vec<(Seen<Block>, Brightness)> {
    let mut all = Vec::new();
    let _ = near.faces(&View::new(centre(eye), Frustum::ALL, 255).unwrap(), |seen, light| {
        all.push((seen, light));
        ControlFlow::<()>::Continue(())
    });
    all
}

#[test]
fn in_noise_it_agrees_with_light_away_from_its_sides_and_with_rays_everywhere() {
    let mut random = Random(3);
    let bounds = Region::new([-14, -2, -14], [14, 40, 14]);
    let mut cell = |[_, y, _]: Pos| match random.below(400) {
        luck @ 0..3 => Block::nth(3 + luck as u16),
        luck => Block::nth((luck < if y % 20 == 18 { 380 } else { 50 }).into()),
    };
    let cells: Vec<_> = bounds.positions().map(&mut cell).collect();
    let noise = Flat::new(bounds, &cells).unwrap();
    let table = Table::of(6);
    let layout = Layout::new(12, 6).with_separate_light();
    let mut memory = vec![0; layout.words()];
    let mut near = Neighbourhood::new(layout, &table.kinds, 0, &mut memory).unwrap();
    settle(&mut near, &noise, [0; 3]);

    let mut scratch = vec![0; Light::<13>::WORDS];
    let light =
        Light::<13>::of_cube(&noise, [-6, 9, -6], &Lighting::new(optics), &mut scratch).unwrap();
    for local @ [x, y, z] in Region::sized([0; 3], [13; 3]) {
        assert_eq!(near.light([x - 6, y + 9, z - 6]), light.at(local));
    }

    let held = Held::of(&noise, &table, near.bounds());
    held.check_light(&near, true);
    let mut hit = 0;
    for direction in [[3, 0, 1], [-1, -2, 1], [0, 1, 0], [-2, 1, -5]] {
        let eye = [ONE / 3, 9 * ONE + 77, -2 * ONE];
        let camera = Camera { eye, direction, degrees: 75, screen: [3, 2], range: 12 };
        hit += held.check_view(&near, &camera, |_, _| false, 60);
    }
    assert!(hit > 200, "{hit}");
}

#[test]
fn a_body_is_stopped_by_ground_that_is_unread_or_below_the_floor() {
    let mut memory = [0; LAYOUT.words()];
    let mut near = Neighbourhood::new(LAYOUT, &KINDS, 0, &mut memory).unwrap();
    let body = Aabb::from_f32([3.2, 9.0, 3.2], [3.8, 10.8, 3.8]).unwrap();
    for (height, budget) in [(4, 0), (4, 20), (4, u32::MAX), (-5, u32::MAX)] {
        let ground = plain(height);
        near.restart(0).unwrap();
        near.step(&ground, [0; 3], budget);
        let shape = |block: Block| (!block.is_air()).then_some(Shape::CUBE);
        let fall = body.slide(&near.over(&ground), [0, -30 * ONE, 0], 0, shape).unwrap();
        assert_eq!(fall.body.min()[1], i64::from(height) * ONE);
    }
}

#[test]
fn a_step_reads_no_more_than_its_budget_and_a_walk_only_what_enters() {
    let columns = Cell::new(0);
    let counted = BoxGenerator::new(0, |canvas: &mut Canvas<'_, '_, Block>| {
        columns.update(|count| count + canvas.columns().count());
        canvas.fill(Region::ALL, ROCK);
    })
    .with_sky_at(4);
    let mut memory = [0; LAYOUT.words()];
    let mut near = Neighbourhood::new(LAYOUT, &KINDS, 0, &mut memory).unwrap();

    assert_eq!(near.step(&counted, [0; 3], 0).read, 0);
    let progress = near.step(&counted, [0; 3], 9 * (READ_COST + 1));
    assert_eq!((progress.read, progress.is_settled, columns.get()), (2, false, 9));
    settle(&mut near, &counted, [0; 3]);
    assert_eq!(columns.take(), 11 * 11);
    settle(&mut near, &counted, [1, 20, -1]);
    assert_eq!(columns.take(), 11 + 10);

    let body = Aabb::from_f32([0.2, 3.5, 0.2], [0.8, 5.0, 0.8]).unwrap();
    assert!(body.touches(&near.over(&counted), |block| block == ROCK));
    assert_eq!(columns.get(), 0);
}

#[test]
fn a_world_tells_it_of_sets_fills_and_loads_and_a_move_of_the_window_costs_nothing() {
    let window = Region::new([-1, 0, -1], [0, 3, 0]);
    let mut world = World::<_, _, 10>::with_window(plain(4), Fixed::<4096>::new(), window).unwrap();
    let mut memory = [0; LAYOUT.words()];
    let mut near = Neighbourhood::new(LAYOUT, &KINDS, 0, &mut memory).unwrap();
    let sees = |near: &Neighbourhood<'_, Block>, pos| {
        all_around(near, [0, 9, 0]).iter().any(|(seen, _)| seen.pos == pos)
    };
    let mut untouched = [0; 256];
    save::write(&world, b"", &mut untouched[..], &mut Scratch::new()).unwrap();
    settle(&mut near, &world, [0; 3]);

    world.set([2, 6, 2], ROCK).unwrap();
    world.set([-3, 6, 1], SLAB).unwrap();
    assert_eq!(near.over(&world).get([2, 6, 2]), Some(ROCK));
    near.step(&world, [0; 3], 0);
    assert!(sees(&near, [2, 6, 2]) && sees(&near, [-3, 6, 1]));

    world.fill_box(Region::new([-10, 35, -10], [9, 35, 9]), ROCK).unwrap();
    settle(&mut near, &world, [0; 3]);
    assert_eq!(near.light([0, 9, 0]), Some(Brightness::default()));

    world.travel([5, 0, 5]).unwrap();
    assert!(near.step(&world, [0; 3], 1).is_settled && sees(&near, [2, 6, 2]));

    save::load(&mut world, &untouched[..], &mut Scratch::new()).unwrap();
    settle(&mut near, &world, [0; 3]);
    assert!(!sees(&near, [2, 6, 2]));
    assert_eq!(near.light([0, 9, 0]), Some(Brightness { sky: 7, block: 7 }));
}

#[test]
fn cells_that_tell_of_no_changes_need_one_line() {
    let mut chunk = Chunk10::new();
    let mut memory = [0; LAYOUT.words()];
    let mut near = Neighbourhood::new(LAYOUT, &KINDS, 0, &mut memory).unwrap();
    settle(&mut near, &chunk, [0; 3]);
    chunk.set([1, 1, 1], ROCK).unwrap();
    near.refresh(Region::at([1, 1, 1]));
    assert_eq!(near.over(&chunk).get([1, 1, 1]), Some(ROCK));
    settle(&mut near, &chunk, [0; 3]);
    assert_eq!(all_around(&near, [0; 3]).len(), 3);
}

#[test]
fn a_roof_far_above_the_top_casts_its_shadow() {
    let mut memory = [0; LAYOUT.words()];
    for (height, sky) in [(32, 0), (31 + 256, 0), (31 + 257, 7)] {
        let roof =
            Generator::new(0, |[_, y, _]| if y == height || y == 31 { ROCK } else { Block::AIR });
        let mut near = Neighbourhood::new(LAYOUT, &KINDS, 0, &mut memory).unwrap();
        settle(&mut near, &roof, [0; 3]);
        let tops = all_around(&near, [0, 33, 0]);
        assert_eq!(tops.len(), 11 * 11);
        assert!(tops.iter().all(|(seen, light)| (seen.face, light.sky) == (Face::PosY, sky)));
    }
}

#[test]
fn a_slab_that_blocks_light_is_lit_from_above_and_a_variant_looks_like_its_kind() {
    let mossy = Block::new(1, 3).unwrap();
    let cells = [mossy, SLAB];
    let pair = Flat::new(Region::sized([0; 3], [2, 1, 1]), &cells).unwrap();
    let mut memory = [0; LAYOUT.words()];
    let mut near = Neighbourhood::new(LAYOUT, &KINDS, 0, &mut memory).unwrap();
    settle(&mut near, &pair, [0; 3]);
    let seen = all_around(&near, [0, 3, 0]);
    let seen: Vec<_> =
        seen.iter().map(|(seen, light)| (seen.value, seen.is_model, light.sky)).collect();
    assert_eq!(seen, [(ROCK, false, 7), (SLAB, true, 7)]);
    assert_eq!(near.over(&pair).get([0; 3]), Some(mossy));
}

#[test]
fn the_largest_one_works_up_to_the_ends_of_i32() {
    let layout = Layout::new(MAX_RADIUS, 3);
    let mut memory = vec![0; layout.words()];
    let floor = i32::MAX - 31;
    let mut near = Neighbourhood::new(layout, &KINDS, floor, &mut memory).unwrap();
    near.step(&plain(floor + 1), [i32::MAX, 0, i32::MIN], 100);
    settle(&mut near, &plain(floor + 1), [i32::MIN, 0, i32::MAX]);
    let Region { min, max } = near.bounds();
    assert_eq!((min[0], max[1], max[2]), (i32::MIN, i32::MAX, i32::MAX));
    assert_eq!(all_around(&near, [min[0] + 37, i32::MAX, min[2] + 37]).len(), 75 * 75);
    assert_eq!(all_around(&near, [min[0], i32::MAX, min[2]]).len(), 38 * 38);
    assert!(all_around(&near, [0; 3]).is_empty());
    assert_eq!(near.light([i32::MAX, floor, i32::MIN]), None);
    near.refresh(Region::ALL);
}

#[test]
fn bad_arguments_are_refused_by_name() {
    let mut memory = [0; LAYOUT.words()];
    let mut refusal = |layout, kinds: &[Kind<Block>], floor| {
        Neighbourhood::new(layout, kinds, floor, &mut memory).err()
    };
    let [air, rock, slab] = KINDS;
    assert_eq!(refusal(Layout::new(MAX_RADIUS + 1, 3), &KINDS, 0), Some(Argument::Radius.into()));
    assert_eq!(refusal(LAYOUT, &KINDS, i32::MAX - 30), Some(Argument::Coordinate.into()));
    for kinds in [&[air][..], &[rock, slab], &[air, slab, rock], &[air, rock, rock]] {
        assert_eq!(refusal(LAYOUT, kinds, 0), Some(Argument::Kinds.into()));
    }
    for count in [2, 257] {
        assert_eq!(refusal(Layout::new(5, count), &KINDS, 0), Some(Argument::Kinds.into()));
    }
    let larger = Layout::new(5, 17);
    assert_eq!(refusal(larger, &KINDS, 0), Some(Error::SliceTooShort { needed: larger.words() }));
    assert_eq!(budget::neighbourhood(larger) - budget::neighbourhood(LAYOUT), 4 * 11 * 11);
    assert_eq!(budget::neighbourhood(Layout::new(u32::MAX, 3)), usize::MAX);
}

#[test]
fn glass_behind_water_shows_unless_they_are_one_material() {
    let (water, glass) = (Block::of::<1>(), Block::of::<2>());
    let clear = |value| Kind::new(value, Class::SeeThrough, Optics::CLEAR);
    let kinds = [Kind::AIR, clear(water), clear(glass)];
    let walls = Generator::new(0, |[x, y, _]| match (x, y) {
        (1, 4..8) => water,
        (2, 4..8) => glass,
        _ => Block::AIR,
    });
    let mut memory = [0; LAYOUT.words()];
    let mut near = Neighbourhood::new(LAYOUT, &kinds, 0, &mut memory).unwrap();
    settle(&mut near, &walls.with_sky_at(8), [0; 3]);
    for (are_one, expected) in [(false, &[4, 5, 6, 7][..]), (true, &[])] {
        let view = View::new(centre([0, 5, 0]), Frustum::ALL, 9).unwrap();
        let mut heights = Vec::new();
        let _ = near.faces(&view.with_materials(|_, _| are_one), |seen, _| {
            if let ([2, y, 0], Face::NegX) = (seen.pos, seen.face) {
                heights.push(y);
            }
            ControlFlow::<()>::Continue(())
        });
        heights.sort();
        assert_eq!(heights, expected);
    }
}

#[test]
fn a_pillar_of_lamps_lights_its_side_when_its_twin_has_just_left_the_ring() {
    let lamp = Block::of::<2>();
    let glowing = Kind::new(lamp, Class::Opaque, Optics::OPAQUE.glowing(4));
    let kinds = [Kind::AIR, Kind::opaque(ROCK), glowing];
    // The ring is 11 columns wide, so the pillar enters a slot that the wall of lamps leaves.
    let pillars = Generator::new(0, |[x, _, z]| match (x, z) {
        (0, _) | (11, 0) => lamp,
        (_, 0) => Block::AIR,
        _ => ROCK,
    })
    .with_sky_at(32);
    let layout = LAYOUT.with_separate_light();
    let mut memory = vec![0; layout.words()];
    let mut near = Neighbourhood::new(layout, &kinds, 0, &mut memory).unwrap();
    for (player, beside) in [(5, 1), (6, 10)] {
        settle(&mut near, &pillars, [player, 0, 0]);
        assert_eq!(near.light([beside, 9, 0]).unwrap().block, 3);
    }
}

#[test]
fn a_changed_column_does_not_wait_for_those_that_are_unread() {
    let height = Cell::new(4);
    let rising = |[_, y, _]: Pos| if y < height.get() { ROCK } else { Block::AIR };
    let ground = Generator::new(0, rising).with_sky_at(9);
    let mut memory = [0; LAYOUT.words()];
    let mut near = Neighbourhood::new(LAYOUT, &KINDS, 0, &mut memory).unwrap();
    near.step(&ground, [0; 3], READ_COST);
    height.set(6);
    near.refresh(Region::at([0, 5, 0]));
    assert!(near.step(&ground, [0; 3], 2 * (READ_COST + 1)).read < 2);
    let seen = all_around(&near, [0, 8, 0]);
    assert!(seen.iter().any(|(seen, _)| (seen.pos, seen.face) == ([0, 5, 0], Face::PosY)));
}

#[test]
fn the_search_for_a_roof_counts_towards_the_budget() {
    /// Air with no top, which counts the columns that are read.
    struct Sky(Cell<u32>);

    impl Cells for Sky {
        type Voxel = Block;

        fn bounds(&self) -> Region {
            Region::ALL
        }

        fn get(&self, [_, y, _]: Pos) -> Option<Block> {
            self.0.update(|count| count + u32::from(y == 0));
            Some(Block::AIR)
        }

        fn air_around(&self, [_, y, _]: Pos) -> Option<Region> {
            (y >= 32).then_some(Region::new([i32::MIN, 32, i32::MIN], [i32::MAX; 3]))
        }
    }

    let (sky, mut memory) = (Sky(Cell::new(0)), [0; LAYOUT.words()]);
    let mut near = Neighbourhood::new(LAYOUT, &KINDS, 0, &mut memory).unwrap();
    near.step(&sky, [0; 3], 9 * (READ_COST + 8));
    assert!((8..=9).contains(&sky.0.get()), "{}", sky.0.get());
}

#[test]
fn an_eye_far_above_it_misses_no_face() {
    let (table, mut random) = (Table::of(6), Random(8));
    let layout = Layout::new(9, 6);
    let mut memory = vec![0; layout.words()];
    let mut near = Neighbourhood::new(layout, &table.kinds, 0, &mut memory).unwrap();
    let ground = plain(2);
    settle(&mut near, &ground, [0; 3]);
    let held = Held::of(&ground, &table, near.bounds());
    let mut hit = 0;
    for _ in 0..20 {
        let [x, _, z] = random.pos(16);
        let eye = [i64::from(x) * ONE / 16, 240 * ONE, i64::from(z) * ONE / 16];
        let direction = [x - 8, -400, z - 8];
        let camera = Camera { eye, direction, degrees: 2, screen: [1, 1], range: 255 };
        hit += held.check_view(&near, &camera, |_, _| false, 40);
    }
    assert!(hit > 200, "{hit}");
}
