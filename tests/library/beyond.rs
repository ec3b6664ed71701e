//! Light, views, rays and bodies see the base beyond a world's window, and read it by boxes.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use pocketvox::light::{Brightness, Light, Lighting, Optics};
use pocketvox::mesh::Class;
use pocketvox::query::{Aabb, ONE, Ray, Shape, centre};
use pocketvox::view::{self, Frustum, View};
use pocketvox::world::{Base, BoxGenerator, Canvas, Generator, Layered};
use pocketvox::{Axis, Block, Cells, Error, Fixed, Flat, Pos, Region, World};

const ROCK: Block = Block::of::<1>();
const LAMP: Block = Block::of::<2>();

fn optics(block: Block) -> Optics {
    if block == LAMP { Optics::OPAQUE.glowing(7) } else { Optics::air_or_opaque(block) }
}

fn rock_if(is_rock: bool) -> Block {
    if is_rock { ROCK } else { Block::AIR }
}

/// A world whose window holds the cells from 0 to 29.
fn world_over<A: Base<10>>(base: A) -> World<A, Fixed<4096>, 10> {
    World::with_window(base, Fixed::new(), Region::sized([0; 3], [3; 3])).unwrap()
}

fn light_at(cells: &impl Cells<Voxel = Block>, pos: Pos) -> Brightness {
    let mut scratch = [0; Light::<10>::WORDS];
    let light = Light::<10>::of_cube(cells, pos, &Lighting::new(optics), &mut scratch).unwrap();
    light.at([0; 3]).unwrap()
}

fn count_faces(cells: &impl Cells<Voxel = Block>, eye: Pos) -> usize {
    let view = View::new(centre(eye), Frustum::ALL, 12).unwrap();
    let mut count = 0;
    let outcome =
        view.faces(cells, Class::air_or_opaque, &mut [0; view::scratch_words(12)], |_| {
            count += 1;
            ControlFlow::<()>::Continue(())
        });
    assert_eq!(outcome, Ok(ControlFlow::Continue(())));
    count
}

#[test]
fn a_body_five_cells_outside_the_window_stands_on_the_ground() {
    let world = world_over(Generator::new(0, |[_, y, _]| rock_if(y < 4)));
    let is_solid = |block: Block| !block.is_air();
    let body = Aabb::from_f32([35.2, 6.0, 5.2], [35.8, 7.8, 5.8]).unwrap();

    let fall =
        body.slide(&world, [0, -5 * ONE, 0], 0, |block| is_solid(block).then_some(Shape::CUBE));
    assert_eq!(fall.map(|fall| (fall.moved[1], fall.on_ground())), Ok((-2 * ONE, true)));
    assert_eq!(body.sweep(&world, Axis::Y, -5 * ONE, is_solid), Ok(-2 * ONE));
    assert!(body.moved(Axis::Y, -3 * ONE).unwrap().touches(&world, is_solid));
    let down = Ray::new(centre([35, 50, 5]), [0, -1, 0], 99 * ONE).unwrap();
    assert_eq!(down.cast(&world, is_solid).map(|hit| hit.pos), Some([35, 3, 5]));
}

#[test]
fn a_view_does_not_end_at_the_window() {
    let plain = Generator::new(0, |[_, y, _]| rock_if(y < 4));
    assert_eq!(count_faces(&world_over(plain), [28, 6, 1]), count_faces(&plain, [28, 6, 1]));
}

#[test]
fn a_sealed_cavern_under_69_cells_of_rock_is_dark() {
    // The cavern is wider and higher than the window.
    let cavern = Region::new([-20, 2, -20], [50, 40, 50]);
    let mountain = Generator::new(0, |pos: Pos| rock_if(pos[1] < 110 && !cavern.contains(pos)));
    for pos in [[15, 2, 15], [0, 29, 0]] {
        assert_eq!(light_at(&world_over(mountain), pos).sky, 0);
        assert_eq!(light_at(&world_over(mountain.with_sky_at(110)), pos).sky, 0);
    }
}

#[test]
fn a_roof_is_looked_for_256_cells_above_the_window_or_up_to_the_stated_sky() {
    let roof_at = |height: i32| Generator::new(0, move |[_, y, _]| rock_if(y == height));
    assert_eq!(light_at(&world_over(roof_at(29 + 256)), [0; 3]).sky, 0);
    assert_eq!(light_at(&world_over(roof_at(29 + 257)), [0; 3]).sky, 7);
    assert_eq!(light_at(&world_over(roof_at(900).with_sky_at(1000)), [0; 3]).sky, 0);
}

#[test]
fn light_that_is_kept_stays_right_after_moves_when_the_reach_exceeds_the_edge() {
    type Small<'a> = Light<'a, 3, 7>;
    let cave = Generator::new(0, |pos| match pos {
        [12, 1, 1] => LAMP,
        [_, y, _] => rock_if(y == 4),
    });
    let window = Region::sized([0; 3], [4, 2, 1]);
    let mut world = World::<_, _, 3>::with_window(cave, Fixed::<1024>::new(), window).unwrap();
    let light_of = |world: &World<_, _, 3>, chunk| {
        let mut scratch = [0; Small::WORDS];
        let light = Small::of_chunk(world, chunk, &Lighting::new(optics), &mut scratch).unwrap();
        Region::sized([0; 3], [3; 3]).positions().map(|pos| light.at(pos)).collect::<Vec<_>>()
    };
    let mut kept = BTreeMap::new();
    for min in [[0, 0, 0], [1, 0, 0], [2, 0, 0], [2, -1, 0], [0, -1, 0]] {
        world.travel(min).unwrap();
        while let Some(chunk) = world.take_remesh() {
            kept.insert(chunk, light_of(&world, chunk));
        }
        for chunk in world.window() {
            assert_eq!(kept[&chunk], light_of(&world, chunk), "{chunk:?} from {min:?}");
        }
    }
}

#[test]
fn a_generator_is_air_from_its_stated_sky_up_and_is_not_asked_there() {
    let by_cell = Generator::new(0, |[_, y, _]| {
        assert!(y < 5);
        ROCK
    });
    let by_box = BoxGenerator::new(0, |canvas: &mut Canvas<'_, '_, Block>| {
        assert!(canvas.region().max[1] < 5);
        canvas.fill(Region::ALL, ROCK);
    });
    fn check(base: impl Base<10, Voxel = Block> + Copy) {
        let mut cells = [LAMP; 8];
        base.read_box(Region::new([0, 4, 0], [1, 5, 1]), &mut cells).unwrap();
        assert_eq!(cells, [1, 1, 0, 0, 1, 1, 0, 0].map(|n| rock_if(n == 1)));
        assert_eq!([4, 5].map(|y| base.get([0, y, 0])), [Some(ROCK), Some(Block::AIR)]);
        assert_eq!(light_at(&base, [0, 5, 0]).sky, 7);
        assert_eq!(light_at(&world_over(base), [0, 5, 0]).sky, 7);
        assert_eq!(world_over(base).solids().count(), 30 * 5 * 30);
    }
    check(by_cell.with_sky_at(5));
    check(by_box.with_sky_at(5));
}

/// A plain that is quick at boxes and knows its sky. It counts what it is asked for.
#[derive(Default)]
struct Counting {
    gets: Cell<usize>,
    boxes: Cell<usize>,
    cells_of_sky: Cell<usize>,
}

impl Cells for Counting {
    type Voxel = Block;

    fn bounds(&self) -> Region {
        Region::ALL
    }

    fn get(&self, [_, y, _]: Pos) -> Option<Block> {
        self.gets.update(|count| count + 1);
        Some(rock_if(y < 14))
    }

    fn read_box(&self, region: Region, out: &mut [Block]) -> Result<(), Error> {
        self.boxes.update(|count| count + 1);
        for (cell, [_, y, _]) in out.iter_mut().zip(region) {
            self.cells_of_sky.update(|count| count + usize::from(y >= 14));
            *cell = rock_if(y < 14);
        }
        Ok(())
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        Some(Region::new([i32::MIN, 14, i32::MIN], [i32::MAX; 3])).filter(|sky| sky.contains(pos))
    }
}

impl Base<10> for Counting {
    fn identity(&self) -> u32 {
        0
    }
}

#[test]
fn light_and_views_read_a_base_by_boxes_and_skip_its_sky() {
    let base = Counting::default();
    let mut world = world_over(&base);
    world.set([12, 14, 12], LAMP).unwrap();

    base.gets.set(0);
    base.boxes.set(0);
    base.cells_of_sky.set(0);
    assert_eq!(light_at(&world, [13, 14, 12]), Brightness { sky: 7, block: 6 });
    assert_eq!((base.gets.get(), base.cells_of_sky.get()), (0, 0));
    assert!((1..300).contains(&base.boxes.get()), "{} boxes", base.boxes.get());

    // A view gets the value of each cube that it reports, and of the eye's cell.
    let faces = count_faces(&world, [15, 16, 15]);
    assert!(faces > 100 && base.gets.get() <= faces + 1, "{} gets", base.gets.get());
    assert_eq!(base.cells_of_sky.get(), 0);
}

#[test]
fn the_base_under_a_piece_is_read_by_boxes_too() {
    let base = Counting::default();
    let lamp = Flat::new(Region::at([0; 3]), &[LAMP]).unwrap();
    let layered = Layered::new(lamp, [12, 14, 12], &base).unwrap();
    let lighting = Lighting::new(optics).with_sky_at(40);
    let mut scratch = [0; Light::<10>::WORDS];
    let light = Light::<10>::of_cube(&layered, [13, 14, 12], &lighting, &mut scratch).unwrap();
    assert_eq!(light.at([0; 3]), Some(Brightness { sky: 7, block: 6 }));
    assert_eq!(base.gets.get(), 0);
}
