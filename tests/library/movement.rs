//! Bodies that fall, slide and step up.

use pocketvox::query::{self, Aabb, MAX_DISTANCE, ONE, Shape};
use pocketvox::world::Generator;
use pocketvox::{Argument, Axis, Block, Cells, Face, Fixed, Pos, Region, World};

const STONE: Block = Block::of::<1>();
const SLAB: Block = Block::of::<2>();

fn solid(block: Block) -> bool {
    !block.is_air()
}

fn stone_where(is_stone: impl Fn(Pos) -> bool) -> impl Cells<Voxel = Block> {
    Generator::new(0, move |pos| if is_stone(pos) { STONE } else { Block::AIR })
}

fn around(centre: [f32; 3], half: f32) -> Aabb {
    Aabb::from_f32(centre.map(|n| n - half), centre.map(|n| n + half)).unwrap()
}

/// Moves a centre as a game that keeps it in floats does, and returns how far it went.
fn sweep(cells: &impl Cells<Voxel = Block>, at: &mut [f32; 3], half: f32, to: (Axis, i64)) -> i64 {
    let allowed = around(*at, half).sweep(cells, to.0, to.1, solid).unwrap();
    at[to.0] += query::to_f32(allowed);
    allowed
}

#[test]
fn a_body_with_a_float_centre_never_passes_a_wall_and_glides_along_it() {
    for (wall, face) in (-1000..=1000).flat_map(|wall| Face::ALL.map(|face| (wall, face))) {
        let (axis, outwards) = (face.axis(), face.normal()[face.axis()]);
        let cells = stone_where(|pos| pos[axis] == wall);
        let surface = (wall + i32::from(face.is_positive())) as f32;
        for half in (6..=19).map(|twentieths| twentieths as f32 / 20.0) {
            let mut at = [0.5; 3];
            at[axis] = surface + outwards as f32 * (half + 0.37);
            for push in [ONE, ONE / 3, 3, 2 * ONE] {
                sweep(&cells, &mut at, half, (axis, -push * i64::from(outwards)));
            }
            let gap = (at[axis] - surface) * outwards as f32 - half;
            assert!(gap.abs() < 0.001, "{face:?} of {wall}, half {half}: {gap}");
            assert_eq!(sweep(&cells, &mut at, half, (axis.others()[0], ONE)), ONE);
        }
    }
}

#[test]
fn a_buried_body_can_leave_either_way() {
    let floor = stone_where(|[_, y, _]| y == 7);
    for (depth, distance) in [(0.01, -ONE), (0.01, ONE), (0.6, -3 * ONE), (0.000_01, ONE)] {
        let body = around([0.5, 8.4 - depth, 0.5], 0.4);
        assert_eq!(body.sweep(&floor, Axis::Y, distance, solid), Ok(distance));
    }
}

#[test]
fn a_sweep_skips_air_whole_unless_air_blocks() {
    let window = Region::sized([0; 3], [1, 100, 1]);
    let mut world = World::<_, _, 16>::over_air(Fixed::<512>::new(), window).unwrap();
    world.set([3, 0, 3], STONE).unwrap();
    let (body, asked) = (around([3.5, 1590.5, 3.5], 0.5), std::cell::Cell::new(0));
    let fall = body.sweep(&world, Axis::Y, -2000 * ONE, |block| {
        asked.set(asked.get() + 1);
        solid(block)
    });
    assert!(fall == Ok(-1589 * ONE) && asked.get() <= 100 + 3, "{fall:?} {asked:?}");
    assert_eq!(body.sweep(&world, Axis::Y, -9 * ONE, |block| block.is_air()), Ok(0));
}

fn shape(block: Block) -> Option<Shape> {
    solid(block).then_some(if block == SLAB { Shape::SLAB } else { Shape::CUBE })
}

/// A floor below y = 0, and these blocks.
fn yard(blocks: &[(Pos, Block)]) -> impl Cells<Voxel = Block> {
    Generator::new(0, move |pos: Pos| match blocks.iter().find(|block| block.0 == pos) {
        Some(block) => block.1,
        None if pos[1] < 0 => STONE,
        None => Block::AIR,
    })
}

/// Half a cell wide and 1¾ tall, in the middle of the cell at the origin.
fn player() -> Aabb {
    Aabb::from_f32([0.25, 0.0, 0.25], [0.75, 1.75, 0.75]).unwrap()
}

#[test]
fn a_diagonal_move_meets_the_pillar_on_its_line_and_not_those_beside_it() {
    let motion = [6 * ONE, -ONE, 6 * ONE];
    let met = player().slide(&yard(&[([3, 0, 3], STONE)]), motion, 0, shape).unwrap();
    assert_eq!(met.moved, [2 * ONE + ONE / 4, 0, 6 * ONE]);
    let contacts = met.contacts.map(|contact| contact.map(|met| (met.pos, met.face)));
    assert_eq!(contacts, [Some(([3, 0, 3], Face::NegX)), Some(([0, -1, 0], Face::PosY)), None]);

    let beside = [([3, 0, 0], STONE), ([0, 0, 3], STONE)];
    let free = player().slide(&yard(&beside), motion, 0, shape).unwrap();
    assert_eq!((free.moved, free.on_ground()), ([6 * ONE, 0, 6 * ONE], true));
}

#[test]
fn seams_in_a_floor_or_a_wall_stop_nothing() {
    let corner = stone_where(|[x, y, _]| y < 0 || x > 0);
    let body = Aabb::new([0; 3], [ONE; 3]).unwrap();
    for along in [-5 * ONE, 5 * ONE] {
        let slide = body.slide(&corner, [5 * ONE, -5 * ONE, along], ONE, shape).unwrap();
        assert_eq!(slide.moved, [0, 0, along]);
    }
}

#[test]
fn a_body_steps_up_only_from_the_ground_within_its_step_and_with_room() {
    let walk = |body: Aabb, blocks: &[(Pos, Block)], rise, step| {
        let slide = body.slide(&yard(blocks), [2 * ONE, rise, 0], step, shape).unwrap();
        (slide.moved[0], slide.climbed)
    };
    let (stairs, stopped) = ([([1, 0, 0], SLAB), ([2, 0, 0], STONE)], (ONE / 4, 0));
    assert_eq!(walk(player(), &stairs, -100, ONE / 2), (2 * ONE, ONE));
    assert_eq!(walk(player(), &stairs, 0, ONE / 2), (2 * ONE, ONE));
    assert_eq!(walk(player(), &stairs, 0, ONE / 4), stopped);
    assert_eq!(walk(player(), &stairs, 100, ONE / 2), stopped);
    assert_eq!(walk(player().moved(Axis::Y, ONE / 4).unwrap(), &stairs, -100, ONE), stopped);
    for roof in [[0, 2, 0], [1, 2, 0]] {
        assert_eq!(walk(player(), &[stairs[0], (roof, STONE)], 0, ONE / 2), stopped);
    }
    let wall = [([1, 0, 0], STONE), ([1, 1, 0], SLAB)];
    assert_eq!(walk(player(), &wall, 0, ONE), stopped);
    assert_eq!(walk(player(), &wall, 0, 2 * ONE), (2 * ONE, ONE + ONE / 2));
}

#[test]
fn a_sliding_body_with_a_float_centre_stays_in_its_room() {
    let mut random = crate::world::Random(7);
    for corner in (-1000..1000).step_by(37) {
        let room = Region::sized([corner; 3], [4; 3]);
        let (walls, mut at) = (stone_where(|pos| !room.contains(pos)), [corner as f32 + 2.0; 3]);
        for _ in 0..100 {
            let motion = [(); 3].map(|()| (random.below(601) as i64 - 300) << random.below(11));
            let slide = around(at, 0.9).slide(&walls, motion, ONE / 2, shape).unwrap();
            at = [0, 1, 2].map(|a| at[a] + query::to_f32(slide.moved[a]));
            assert!(at.iter().all(|n| (0.899..3.101).contains(&(n - corner as f32))), "{at:?}");
        }
    }
}

#[test]
fn the_longest_move_takes_time_by_its_length_and_bad_ones_are_refused() {
    let nothing = stone_where(|_| false);
    let slide = |body: Aabb, motion, step| body.slide(&nothing, motion, step, shape);
    let far = [MAX_DISTANCE, -MAX_DISTANCE, MAX_DISTANCE - 1];
    assert_eq!(slide(player(), far, 0).map(|slide| slide.moved), Ok(far));
    for (motion, step) in [([0, i64::MIN, 0], 0), ([0; 3], -1), ([0; 3], MAX_DISTANCE + 1)] {
        assert_eq!(slide(player(), motion, step), Err(Argument::Distance.into()));
    }
    let last = Shape::CUBE.at([i32::MAX; 3]);
    assert_eq!(slide(last, [0, 0, 1], 0), Err(Argument::Coordinate.into()));
    for (min, max) in [([0; 3], [16, 17, 16]), ([0, 0, 4], [4; 3])] {
        assert_eq!(Shape::new(min, max), Err(Argument::Shape.into()));
    }
}

#[test]
fn no_step_leads_out_of_i32() {
    let ledge = stone_where(|[x, y, _]| y < i32::MAX || x > 0);
    let slide = Shape::CUBE.at([0, i32::MAX, 0]).slide(&ledge, [ONE, 0, 0], ONE, shape).unwrap();
    assert_eq!(slide.moved, [0; 3]);
}
