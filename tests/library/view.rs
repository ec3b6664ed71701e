//! What an eye sees.

use std::ops::ControlFlow;

use pocketvox::mesh::{Class, Mesher};
use pocketvox::query::{ONE, centre};
use pocketvox::view::{self, Frustum, MAX_RANGE, View};
use pocketvox::world::{Air, BoxGenerator, Canvas, Generator, Layered};
use pocketvox::{Argument, Block, Cells, Chunk10, Error, Face, Flat, Pos, Region};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::models::terrain::{Terrain, hills};
use crate::models::view::{Camera, Materials, check, faces};
use crate::models::{self, Value};
use crate::world::Random;

const APART: Materials = |_, _| false;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_time: 5000, ..ProptestConfig::default() })]

    #[test]
    fn a_view_holds_every_face_that_a_ray_hits_once_and_in_order(data in vec(any::<u8>(), 100..400)) {
        models::view::ops(&data);
    }
}

fn all_around(
    cells: &impl Cells<Voxel = Block>,
    eye: Pos,
    materials: Materials,
) -> Vec<(Pos, Face)> {
    let view = View::new(centre(eye), Frustum::ALL, 12).unwrap();
    faces(cells, view, 12, materials).iter().map(|seen| (seen.pos, seen.face)).collect()
}

#[test]
fn a_closed_room_shows_its_walls_and_nothing_beyond() {
    let room = Region::new([-1, 0, -2], [2, 2, 2]);
    let walls = Generator::new(0, |pos| {
        Block::nth((room.with_border(1).contains(pos) != room.contains(pos) || pos[1] < -3).into())
    });
    assert_eq!(all_around(&walls, [0, 1, 0], APART).len(), 2 * (4 * 3 + 3 * 5 + 4 * 5));
}

#[test]
fn an_eye_inside_rock_sees_only_the_six_faces_around_it() {
    assert_eq!(all_around(&Generator::new(0, |_| Block::nth(1)), [5; 3], APART).len(), 6);
}

#[test]
fn glass_shows_what_lies_behind_it_and_one_material_has_no_inner_walls() {
    let row = [0, 3, 3, 4, 1, 1].map(Block::nth);
    let tube = Generator::new(0, |pos| match pos {
        [x @ 0..6, 0, 0] => row[x as usize],
        _ => Block::nth(2),
    });
    let ahead = |materials| {
        let faces = all_around(&tube, [0; 3], materials).into_iter();
        faces.filter(|seen| seen.1 == Face::NegX).map(|seen| seen.0[0]).collect::<Vec<_>>()
    };
    assert_eq!((ahead(APART), ahead(|_, _| true)), (vec![1, 3, 4], vec![1, 4]));
}

#[test]
fn the_longest_range_misses_nothing_at_the_frustums_rim() {
    let mut random = Random(5);
    for _ in 0..6 {
        let shell = Generator::new(0, |pos: Pos| {
            Block::nth((pos.iter().map(|n| n * n).sum::<i32>() > 252 * 252).into())
        });
        let camera = Camera {
            eye: random.pos(ONE as usize).map(i64::from),
            direction: random.pos(2001).map(|n| n - 1000),
            degrees: 3,
            screen: [3, 2],
            range: MAX_RANGE,
        };
        assert!(check(&shell, &camera, APART, 40) > 80);
    }
}

#[test]
fn endless_hills_are_seen_at_any_angle() {
    for (direction, degrees) in [([5, -2, 1], 75), ([0, -1, 0], 120), ([-1, -1, -9], 179)] {
        let camera =
            Camera { eye: centre([-70, 6, 9]), direction, degrees, screen: [16, 9], range: 33 };
        assert!(check(&Terrain::NEW, &camera, APART, 60) > 20);
    }
}

fn check_view_and_light(cells: &impl Cells<Voxel = Block>) -> usize {
    let look = |(eye, direction): (Pos, Pos)| {
        models::light::check::<10, 7>(cells, [eye[0] - 5, -6, eye[2] - 5], 12);
        let camera = Camera { eye: centre(eye), direction, degrees: 90, screen: [4, 3], range: 40 };
        check(cells, &camera, APART, 32)
    };
    [([-6, 7, 2], [3, -2, 0]), ([30, 4, 25], [-1, 0, -1]), ([3, 6, 3], [1, -4, 1])]
        .map(look)
        .iter()
        .sum()
}

#[test]
fn every_kind_of_base_is_seen_and_lit_as_the_plain_models_say() {
    let painted = BoxGenerator::new(0, |canvas: &mut Canvas<'_, '_, Block>| {
        canvas.region().positions().for_each(|pos| canvas.set(pos, hills(pos)));
    });
    let tower: Vec<_> = (0..5 * 9 * 5).map(|n| Block::nth(n % 7 % 4)).collect();
    let tower = Flat::new(Region::sized([0; 3], [5, 9, 5]), &tower).unwrap();
    let nothing = Flat::<Block>::new(Region::EMPTY, &[]).unwrap();

    assert_eq!(check_view_and_light(&Air::new()), 0);
    let bare = check_view_and_light(&Terrain::NEW);
    assert!(bare > 100);
    assert_eq!(check_view_and_light(&painted), bare);
    assert_eq!(check_view_and_light(&&Layered::new(nothing, [0; 3], &painted).unwrap()), bare);
    let on_hills = Layered::new(tower, [1, -4, 0], Terrain::NEW).unwrap();
    assert!(check_view_and_light(&on_hills.carving(Region::ALL)) > 100);
    assert!(check_view_and_light(&Layered::new(tower, [1, -4, 0], Air::new()).unwrap()) > 10);
}

#[test]
fn a_frustum_of_planes_keeps_the_cells_on_their_inner_side() {
    let floor = Generator::new(0, |[_, y, _]: Pos| Block::nth((y < 0).into()));
    let frustum = Frustum::new([[i32::MIN, 0, 0], [0, 0, 7], [0; 3], [0; 3]]);
    let seen = faces(&floor, View::new(centre([0; 3]), frustum, 9).unwrap(), 9, APART);
    let expected = all_around(&floor, [0; 3], APART).into_iter().filter(|&([x, _, z], _)| {
        x <= 0 && z >= 0 && (2 * x + 1).pow(2) + (2 * z - 1).pow(2) < 18 * 18
    });
    assert!(expected.clone().count() > 60 && seen.iter().all(|s| s.pos[0] <= 0 && s.pos[2] >= 0));
    assert!(expected.into_iter().all(|(pos, _)| seen.iter().any(|seen| seen.pos == pos)));
}

#[test]
fn corners_are_those_of_the_meshers_quads() {
    let (mut chunk, mut mesher) = (Chunk10::new(), Mesher::<Block, 10>::new());
    chunk.set([0; 3], Block::nth(1)).unwrap();
    mesher.load_at(&chunk, [0; 3], Class::air_or_opaque).unwrap();
    let from = |eye| faces(&chunk, View::new(centre(eye), Frustum::ALL, 9).unwrap(), 9, APART);
    let seen = [from([3; 3]), from([-3; 3])].concat();
    assert_eq!(seen.len(), 6);
    let _ = mesher.faces(|quad| {
        assert!(seen.iter().any(|seen| (seen.face, seen.corners()) == (quad.face, quad.corners())));
        ControlFlow::<()>::Continue(())
    });
}

#[test]
fn a_view_works_at_the_ends_of_i32_and_stops_when_told() {
    let rock = [Block::nth(1); 8];
    for (corner, eye) in [(i32::MIN, i32::MIN + 3), (i32::MAX - 1, i32::MAX - 3)] {
        let rock = Flat::new(Region::sized([corner; 3], [2; 3]), &rock).unwrap();
        assert_eq!(all_around(&rock, [eye; 3], APART).len(), 12);
        assert_eq!(all_around(&rock, [!eye; 3], APART), []);
        let view = View::new(centre([eye; 3]), Frustum::ALL, 5).unwrap();
        let (mut scratch, mut calls) = ([0; view::scratch_words(5)], 0);
        let outcome = view.faces(&rock, Class::air_or_opaque, &mut scratch, |seen| {
            calls += 1;
            ControlFlow::Break(seen.depth)
        });
        assert_eq!((outcome, calls), (Ok(ControlFlow::Break(6)), 1));
    }
}

#[test]
fn bad_cameras_and_a_short_scratch_are_refused() {
    assert_eq!(Frustum::looking([0; 3], 75, [4, 3]), Err(Argument::Direction.into()));
    for (degrees, screen) in [(0, [4, 3]), (180, [4, 3]), (75, [0, 3]), (75, [4, 0])] {
        assert_eq!(Frustum::looking([1; 3], degrees, screen), Err(Argument::FieldOfView.into()));
    }
    assert_eq!(View::new([0; 3], Frustum::ALL, MAX_RANGE + 1), Err(Argument::Range.into()));
    assert_eq!(View::new([i64::MIN; 3], Frustum::ALL, 1), Err(Argument::Coordinate.into()));
    let (view, needed) = (View::new([0; 3], Frustum::ALL, 24).unwrap(), view::scratch_words(24));
    let short = &mut vec![0; needed - 1];
    let outcome = view.faces(&Chunk10::new(), Class::air_or_opaque, short, ControlFlow::Break);
    assert_eq!(outcome, Err(Error::SliceTooShort { needed }));
}

#[test]
#[cfg(feature = "alloc")]
fn a_changed_world_over_a_level_is_seen_and_lit_as_the_plain_models_say() {
    use pocketvox::World;
    use pocketvox::level::{self, Extras, Level};

    let (mut random, window) = (Random(11), Region::sized([0; 3], [4, 2, 4]));
    let mut built = World::<_, _, 10>::over_air(Vec::new(), window).unwrap();
    let mut edit = |most: usize| {
        let size = [(); 3].map(|()| 1 + random.below(most) as u32);
        (Region::sized(random.pos(40), size), Block::nth(random.below(7) as u16))
    };
    for most in [16, 8, 1, 1, 1].repeat(60) {
        let (cells, value) = edit(most);
        built.fill_box(cells.intersection(built.bounds()), value).unwrap();
    }
    let file = level::write(&built, &Extras::default()).unwrap();
    let mut world = World::over(Level::<Block, 10>::open(&file).unwrap(), Vec::new()).unwrap();
    let mut hit = 0;
    for most in [1, 1, 4].repeat(6) {
        let (cells, value) = edit(most);
        world.fill_box(cells.intersection(world.bounds()), value).unwrap();
        let [x, y, z] = edit(1).0.min;
        let (eye, direction) = (centre([x, y / 2, z]), [20 - x, -3, 20 - z]);
        let camera = Camera { eye, direction, degrees: 75, screen: [4, 3], range: 24 };
        hit += check(&world, &camera, |_, _| false, 24);
        models::light::check::<10, 7>(&world, [x - 5, y / 3, z - 5], i32::MAX);
    }
    assert!(hit > 1000, "{hit}");
}
