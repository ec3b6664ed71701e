//! The defined results of rays, boxes and meshes at their edges.

use std::ops::ControlFlow;

use pocketvox::mesh::{Class, Mesher};
use pocketvox::query::{self, Aabb, MAX_DISTANCE, ONE, Ray, Shape, centre};
use pocketvox::world::Generator;
use pocketvox::{
    Argument, Axis, Block, Cells, Chunk10, Error, Face, Fixed, Flat, Pos, Region, World,
};

use crate::models::query::check_mesh;
use crate::models::{Value, read_box};
use crate::world::Random;

fn solid(block: Block) -> bool {
    !block.is_air()
}

fn with(cells: &[Pos]) -> Chunk10 {
    let mut chunk = Chunk10::new();
    cells.iter().for_each(|&pos| chunk.set(pos, Block::nth(1)).unwrap());
    chunk
}

#[test]
fn rays_from_inside_from_outside_and_through_an_edge_have_defined_results() {
    let cast = |cells: &[Pos], origin, direction, reach| {
        Ray::new(origin, direction, reach)
            .unwrap()
            .cast(&with(cells), solid)
            .map(|hit| (hit.pos, hit.face, hit.before, hit.distance))
    };
    assert_eq!(cast(&[[1; 3]], centre([1; 3]), [1, 2, 3], 0), Some(([1; 3], None, None, 0)));
    let far = centre([-30_000, 1, 1]);
    assert_eq!(
        cast(&[[0, 1, 1]], far, [1, 0, 0], MAX_DISTANCE),
        Some(([0, 1, 1], Some(Face::NegX), Some([-1, 1, 1]), 30_000 * ONE - ONE / 2))
    );
    assert_eq!(cast(&[[0, 1, 1]], far, [i32::MIN, 0, 0], MAX_DISTANCE), None);
    assert_eq!(
        cast(&[[1, 0, 0], [0, 1, 0]], centre([0; 3]), [1, 1, 0], ONE).map(|hit| hit.0),
        Some([1, 0, 0])
    );
    assert_eq!(
        [ONE / 2 - 1, ONE / 2]
            .map(|reach| cast(&[[1, 0, 0]], centre([0; 3]), [9, 0, 0], reach).is_some()),
        [false, true]
    );
    let endless = Generator::new(0, |_| Block::AIR);
    assert_eq!(
        Ray::new(centre([i32::MAX - 2; 3]), [1; 3], MAX_DISTANCE).unwrap().cast(&endless, solid),
        None
    );
}

#[test]
fn a_ray_skips_the_air_before_a_changed_chunk_whole() {
    let mut world =
        World::<_, _, 16>::over_air(Fixed::<512>::new(), Region::sized([0; 3], [100, 1, 1]))
            .unwrap();
    world.set([1599, 3, 3], Block::nth(1)).unwrap();
    let asked = std::cell::Cell::new(0);
    let hit = Ray::new(centre([0, 3, 3]), [1, 0, 0], 2000 * ONE).unwrap().cast(&world, |block| {
        asked.set(asked.get() + 1);
        solid(block)
    });
    // It asks about air itself, about the first cell, and about each cell of the last chunk.
    assert_eq!((hit.map(|hit| hit.pos), asked.get()), (Some([1599, 3, 3]), 1 + 1 + 16));
}

#[test]
fn zero_nan_and_infinite_inputs_are_errors_and_floats_match_fixed_point() {
    let ray = |origin: f32, direction: f32, reach: f32| {
        Ray::from_f32([0.0, origin, 0.0], [0.0, 0.0, direction], reach).err()
    };
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_eq!(
            [ray(bad, 1.0, 1.0), ray(0.0, bad, 1.0), ray(0.0, 1.0, bad)],
            [Argument::Coordinate, Argument::Direction, Argument::Distance].map(|a| Some(a.into()))
        );
    }
    assert_eq!(
        [ray(3e9, 1.0, 1.0), ray(0.0, 0.0, 1.0), ray(0.0, 1.0, -1.0)],
        [Argument::Coordinate, Argument::Direction, Argument::Distance].map(|a| Some(a.into()))
    );
    assert_eq!(
        Ray::from_f32([-0.5, 1.25, 2.0], [1e-40, -2e-40, 0.0], 3.0)
            .map(|ray| ray.cast(&with(&[[0, 0, 2]]), solid).is_some()),
        Ok(true)
    );
    assert_eq!(
        Ray::from_f32([-0.5, 1.25, 2.0], [1.0, -2.0, 0.0], 3.0),
        Ray::new([-ONE / 2, ONE + ONE / 4, 2 * ONE], [1, -2, 0], 3 * ONE)
    );
    assert_eq!(
        (query::to_f32(-ONE / 4), Ray::new([i64::MAX; 3], [1; 3], 0)),
        (-0.25, Err(Argument::Coordinate.into()))
    );
}

#[test]
fn a_box_must_be_solid_and_stay_in_range() {
    let body = Aabb::from_f32([0.0; 3], [1.0; 3]).unwrap();
    assert_eq!((body.min(), body.max(), body.cells()), ([0; 3], [ONE; 3], Region::at([0; 3])));
    assert_eq!(
        [Aabb::new([0; 3], [1, 0, 1]), body.moved(Axis::X, i64::MIN), body.moved(Axis::Z, 1 << 47)],
        [Err(Argument::Coordinate.into()); 3]
    );
    assert_eq!(
        body.sweep(&Chunk10::new(), Axis::Y, i64::MIN, solid),
        Err(Argument::Distance.into())
    );
}

#[test]
fn meshing_stops_when_told_and_works_at_the_end_of_i32() {
    let (mut mesher, corner) = (Mesher::<Block, 2>::default(), [i32::MAX - 1, i32::MIN, 0]);
    let rock = Flat::new(Region::sized(corner, [2; 3]), &const { [Block::of::<1>(); 8] }).unwrap();
    assert_eq!(
        (mesher.face_count(), mesher.load_at(&rock, [i32::MAX; 3], Class::air_or_opaque)),
        (0, Err(Error::OutOfBounds))
    );
    assert_eq!(mesher.load_chunk(&rock, corner, Class::air_or_opaque), Err(Error::OutOfBounds));
    mesher.load_at(&rock, corner, Class::air_or_opaque).unwrap();
    assert_eq!((mesher.face_count(), mesher.quad_count()), (24, 6));
    assert_eq!(mesher.quads(|quad| ControlFlow::Break(quad.size)), ControlFlow::Break([2, 2]));
    assert_eq!(mesher.faces(|quad| ControlFlow::Break(quad.size)), ControlFlow::Break([1, 1]));
}

#[test]
fn noise_meshes_right_from_a_flat_array_at_edges_16_and_32() {
    let (mut random, bounds) = (Random(3), Region::sized([-1; 3], [34; 3]));
    let cells: Vec<_> = bounds
        .positions()
        .map(|pos| Block::nth(if pos[1] < 5 { 1 } else { random.below(6) as u16 }))
        .collect();
    check_mesh::<16>(&Flat::new(bounds, &cells).unwrap(), [0; 3]);
    check_mesh::<32>(&Flat::new(bounds, &cells).unwrap(), [0; 3]);
}

#[test]
fn remeshing_the_marked_chunks_equals_remeshing_everything() {
    let (mut world, mut random) = (
        World::<_, _, 4>::over_air(Fixed::<8192>::new(), Region::sized([0; 3], [3; 3])).unwrap(),
        Random(4),
    );
    let mesh = |world: &World<_, _, 4>, chunk: Pos| {
        let (mut mesher, mut quads) = (Mesher::<Block, 4>::new(), Vec::new());
        mesher.load_chunk(world, chunk, crate::models::query::classify).unwrap();
        let _ = mesher.quads(|quad| {
            quads.push(quad);
            ControlFlow::<()>::Continue(())
        });
        (chunk, quads)
    };
    let mut meshes = std::collections::BTreeMap::new();
    for step in 0..400 {
        let (pos, value) = (
            [0, 1, 2].map(|a| world.bounds().min[a] + random.below(10) as i32),
            Block::nth(random.below(5) as u16),
        );
        match step % 20 {
            0 => world.travel(random.pos(2)),
            1..8 => world.fill_box(Region::sized(pos, [3; 3]), value),
            _ => world.set(pos, value),
        }
        .unwrap();
        while let Some(chunk) = world.take_remesh() {
            meshes.extend([mesh(&world, chunk)]);
        }
        meshes.retain(|&chunk, _| world.window().contains(chunk));
        assert!(meshes == world.window().positions().map(|chunk| mesh(&world, chunk)).collect());
    }
    assert!(read_box(&&world, Cells::bounds(&&world)).into_iter().any(solid));
}

#[test]
fn a_ray_meets_shapes_where_it_meets_the_same_boxes_built_of_small_cubes() {
    let mut random = crate::world::Random(9);
    let mut hits = 0;
    for _ in 0..3000 {
        let min = [(); 3].map(|()| random.below(12) as u8);
        let max = min.map(|low| low + 1 + random.below(16 - usize::from(low)) as u8);
        let shape = Shape::new(min, max).unwrap();
        let block = [Block::of::<1>()];
        let cell = Flat::new(Region::at([0; 3]), &block).unwrap();
        // The same box, sixteen times as large.
        let large = Region::new(min.map(i32::from), max.map(|end| i32::from(end) - 1));
        let cubes =
            Generator::new(0, |pos| if large.contains(pos) { block[0] } else { Block::AIR });

        let origin = [(); 3].map(|()| (random.below(128) as i64 - 32) * ONE / 64);
        let direction = [(); 3].map(|()| random.below(7) as i32 - 3);
        let reach = random.below(32) as i64 * ONE / 16;
        let Ok(ray) = Ray::new(origin, direction, reach) else { continue };
        let hit = ray.cast_at_shapes(&cell, |block| (!block.is_air()).then_some(shape));
        let large_ray = Ray::new(origin.map(|at| 16 * at), direction, 16 * reach).unwrap();
        let expected = large_ray.cast(&cubes, |block| !block.is_air());
        let expected = expected.map(|hit| (hit.face, hit.distance / 16));
        assert_eq!(hit.map(|hit| (hit.face, hit.distance)), expected, "{ray:?} {shape:?}");
        hits += usize::from(hit.is_some());
    }
    assert!(hits > 50, "{hits}");
}
