//! Faces, rays and boxes against brute force.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use pocketvox::mesh::{Class, Mesher, Quad};
use pocketvox::query::{Aabb, ONE, Ray, SKIN, Shape};
use pocketvox::{Axis, Block, Cells, Face, Fixed, Pos, Region, World};

use super::{Dice, Value};

pub fn classify(block: Block) -> Class {
    match (0..6).find(|&number| Block::nth(number) == block) {
        Some(0 | 5) => Class::NotCube,
        Some(3 | 4) => Class::SeeThrough,
        _ => Class::Opaque,
    }
}

pub fn ops(data: &[u8]) {
    let mut dice = Dice::new(data);
    let mut world =
        World::<_, _, 4>::over_air(Fixed::<8192>::new(), Region::new([-2, -1, -1], [1, 1, 0]))
            .unwrap();
    let bounds = world.bounds();
    for _ in 0..dice.below(24) {
        let (pos, size) = (dice.pos(bounds), [(); 3].map(|()| dice.pick(&[1, 1, 2, 3, 9])));
        world.fill_box(Region::sized(pos, size).intersection(bounds), dice.value()).unwrap();
    }
    let origin = [(); 3].map(|()| dice.between(-6, 2));
    match dice.below(16) {
        0 => check_mesh::<1>(&world, origin),
        1..10 => check_mesh::<4>(&world, origin),
        10..15 => check_mesh::<10>(&world, origin),
        _ => check_mesh::<32>(&world, origin.map(|n| if n < -2 { n - 24 } else { n })),
    }
    while dice.has_more() {
        match dice.below(4) {
            0 => check_ray(&world, &mut dice),
            1 => check_box(&world, &mut dice),
            _ => check_slide(&world, &mut dice),
        }
    }
}

fn add(a: Pos, b: Pos) -> Pos {
    [0, 1, 2].map(|axis| a[axis] + b[axis])
}

pub fn check_mesh<const EDGE: usize>(source: &impl Cells<Voxel = Block>, origin: Pos) {
    let at = |local| source.get(add(origin, local)).unwrap_or(Block::AIR);
    let mut expected = BTreeSet::new();
    for local in Region::sized([0; 3], [EDGE as u32; 3])
        .positions()
        .filter(|&local| classify(at(local)) != Class::NotCube)
    {
        for face in Face::ALL {
            let neighbour = at(add(local, face.normal()));
            if classify(neighbour) != Class::Opaque && neighbour != at(local) {
                expected.insert((local, face));
            }
        }
    }
    let mut mesher = Box::new(Mesher::<Block, EDGE>::new());
    // What an earlier chunk left behind must not matter.
    mesher
        .load_at(&pocketvox::world::Generator::new(0, |_| Block::nth(1)), [0; 3], classify)
        .unwrap();
    mesher.load_at(source, origin, classify).unwrap();
    let light = |cell: [u8; 3], face: Face| (cell[0] / 3 + cell[2] / 2 + face as u8) % 2;
    for style in 0..3 {
        let mut quads = Vec::new();
        let mut keep = |quad, key| {
            quads.push((quad, key));
            ControlFlow::<()>::Continue(())
        };
        let _ = match style {
            0 => mesher.faces(|quad| keep(quad, None)),
            1 => mesher.quads(|quad| keep(quad, None)),
            _ => mesher.quads_by_key(light, |quad, key| keep(quad, Some(key))),
        };
        assert!(style == 2 || quads.len() == [mesher.face_count(), mesher.quad_count()][style]);
        let mut covered = BTreeSet::new();
        for (quad, key) in quads {
            for cell in checked_cells(&quad).positions() {
                assert!(covered.insert((cell, quad.face)) && at(cell) == quad.value);
                assert!(key.is_none_or(|key| key == light(cell.map(|n| n as u8), quad.face)));
            }
        }
        assert_eq!(covered, expected);
    }
}

/// The cells under a quad, once its corners are known to lie on them and to wind outwards.
fn checked_cells(quad: &Quad<Block>) -> Region {
    let (axis, [u, v]) = (quad.face.axis(), quad.face.axis().others());
    let mut size = [1; 3];
    (size[u], size[v]) = (quad.size[0].into(), quad.size[1].into());
    let cells = Region::sized(quad.cell.map(i32::from), size);
    let corners = quad.corners().map(|corner| corner.map(i32::from));
    let mut outline = Region::new(cells.min, add(cells.max, [1; 3]));
    let plane = cells.min[axis] + i32::from(quad.face.is_positive());
    (outline.min[axis], outline.max[axis]) = (plane, plane);
    assert_eq!(
        corners.iter().fold(Region::EMPTY, |all, &corner| all.union(Region::at(corner))),
        outline
    );
    for triangle in Quad::<Block>::TRIANGLES.chunks(3) {
        let [a, b] = [1, 2].map(|n| add(corners[triangle[n]], corners[triangle[0]].map(|n| -n)));
        let cross = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]);
        assert_eq!(quad.face.opposite().normal(), quad.face.normal().map(|n| -n));
        assert_eq!(cross, quad.face.normal().map(|n| n * cells.volume() as i32));
    }
    cells
}

/// Often on a cell's border or in its middle, where ties happen.
pub fn point(dice: &mut Dice<'_>) -> [i64; 3] {
    [(); 3].map(|()| {
        let hair = dice.pick(&[1, SKIN / 2, SKIN / 2 + 1, SKIN, SKIN + 1]);
        let fractions = [0, 0, ONE / 2, ONE / 2, hair, ONE - hair, dice.any::<u16>().into()];
        i64::from(dice.between(-10, 9)) * ONE + dice.pick(&fractions)
    })
}

fn check_ray(world: &impl Cells<Voxel = Block>, dice: &mut Dice<'_>) {
    let (origin, reach) = (point(dice), i64::from(dice.between(0, 80)) * ONE / 2);
    let direction =
        [(); 3].map(|()| if dice.below(8) == 7 { dice.any() } else { dice.between(-3, 3) });
    let takes_air = dice.below(8) == 7;
    let accepts =
        |block| if takes_air { block == Block::AIR } else { classify(block) != Class::NotCube };
    let Ok(ray) = Ray::new(origin, direction, reach) else { return assert_eq!(direction, [0; 3]) };

    // Every border that the ray crosses, ordered by time and then by axis.
    let slope = direction.map(|n| i128::from(n).abs());
    let mut crossings = Vec::new();
    for axis in Axis::ALL.into_iter().filter(|&axis| direction[axis] != 0) {
        let first = if direction[axis] > 0 {
            ONE - origin[axis].rem_euclid(ONE)
        } else {
            origin[axis].rem_euclid(ONE)
        };
        crossings.extend((0..42).map(|n| (i128::from(first + n * ONE), axis)));
    }
    crossings.sort_by(|a, b| (a.0 * slope[b.1], a.1).cmp(&(b.0 * slope[a.1], b.1)));
    let length = (slope.iter().map(|n| n * n).sum::<i128>() as f64).sqrt();
    let start = (origin.map(|n| n.div_euclid(ONE) as i32), None, None, 0.0);
    let steps = crossings.into_iter().scan(start.0, |cell, (along, axis)| {
        let before = *cell;
        cell[axis] += direction[axis].signum();
        Some((
            *cell,
            Some(Face::new(axis, direction[axis] < 0)),
            Some(before),
            along as f64 * length / slope[axis] as f64,
        ))
    });
    let expected =
        [start].into_iter().chain(steps).filter(|step| world.get(step.0).is_some_and(accepts));

    // The length of the direction is rounded, so a hit at the very end of the reach may go either way.
    assert_eq!(ray.cast(world, accepts), ray.hits(world, accepts).next());
    let mut hits = ray.hits(world, accepts);
    for (pos, face, before, distance) in expected {
        let Some(hit) = hits.next() else {
            assert!(distance > reach as f64 - 0.01);
            break;
        };
        assert_eq!(
            (hit.pos, hit.face, hit.before, Some(hit.value)),
            (pos, face, before, world.get(pos))
        );
        assert!((hit.distance as f64 - distance).abs() < 1.01 && hit.distance <= reach);
    }
    assert_eq!(hits.next(), None);
}

fn body(dice: &mut Dice<'_>) -> Aabb {
    let min = point(dice);
    let max = min.map(|n| n + dice.pick(&[1, ONE / 2, ONE, 2 * ONE, 2 * ONE + 7]));
    Aabb::new(min, max).unwrap()
}

/// Whether a body reaches into a box along one axis, by more than a margin that leaves some of it.
fn overlaps(body: &Aabb, block: &Aabb, axis: Axis, margin: i64) -> bool {
    let margin = margin.min((body.max()[axis] - body.min()[axis] - 1) / 2);
    block.min()[axis] < body.max()[axis] - margin && body.min()[axis] + margin < block.max()[axis]
}

fn boxes(world: &impl Cells<Voxel = Block>, shape: fn(Block) -> Option<Shape>) -> Vec<Aabb> {
    let cells = world.bounds().positions();
    cells.filter_map(|cell| Some(shape(world.get(cell).unwrap())?.at(cell))).collect()
}

/// How much of a move along one axis these boxes allow.
fn allowed(boxes: &[Aabb], body: &Aabb, axis: Axis, distance: i64) -> i64 {
    let in_line =
        |block: &&Aabb| axis.others().iter().all(|&other| overlaps(body, block, other, SKIN / 2));
    let gaps = boxes.iter().filter(in_line).map(|block| match distance {
        1.. => block.min()[axis] - body.max()[axis],
        _ => body.min()[axis] - block.max()[axis],
    });
    gaps.filter(|&gap| gap >= -SKIN).fold(distance.abs(), i64::min).max(0) * distance.signum()
}

fn cube(block: Block) -> Option<Shape> {
    (classify(block) == Class::Opaque).then_some(Shape::CUBE)
}

fn shape(block: Block) -> Option<Shape> {
    match (0..6).find(|&number| Block::nth(number) == block) {
        Some(0) => None,
        Some(3) => Some(Shape::SLAB),
        Some(4) => Shape::new([6, 0, 6], [10, 12, 10]).ok(),
        Some(5) => Shape::new([0, 15, 3], [16; 3]).ok(),
        _ => Some(Shape::CUBE),
    }
}

fn check_box(world: &impl Cells<Voxel = Block>, dice: &mut Dice<'_>) {
    let (body, axis, distance) = (body(dice), dice.pick(&Axis::ALL), point(dice)[0]);
    let (blocks, cubes) = (|block| cube(block).is_some(), boxes(world, cube));
    let touches = cubes.iter().any(|cube| Axis::ALL.iter().all(|&a| overlaps(&body, cube, a, 0)));
    assert_eq!(
        (body.touches(world, blocks), body.sweep(world, axis, distance, blocks)),
        (touches, Ok(allowed(&cubes, &body, axis, distance)))
    );
}

fn shifted(body: &Aabb, by: [i64; 3]) -> Aabb {
    Axis::ALL.into_iter().fold(*body, |body, axis| body.moved(axis, by[axis]).unwrap())
}

fn check_slide(world: &impl Cells<Voxel = Block>, dice: &mut Dice<'_>) {
    let (mut body, boxes) = (body(dice), boxes(world, shape));
    if (0..3).any(|a| body.max()[a] - body.min()[a] <= SKIN) {
        body = Aabb::new(body.min(), body.min().map(|n| n + ONE * 3 / 5)).unwrap();
    }
    // Along one axis the result is exact. The first move is a fall, so that steps can follow.
    for (axis, distance) in [(Axis::Y, -9 * ONE), (dice.pick(&Axis::ALL), point(dice)[0] / 4)] {
        let along = |distance| Axis::ALL.map(|a| if a == axis { distance } else { 0 });
        let slide = body.slide(world, along(distance), 0, shape).unwrap();
        assert_eq!(slide.moved, along(allowed(&boxes, &body, axis, distance)));
        assert_eq!(slide.contacts[axis].is_some(), slide.moved != along(distance));
        body = if dice.below(4) == 3 { body } else { slide.body };
    }

    let motion = point(dice).map(|part| part / dice.pick(&[1, 2, 8, 1 << 16, i64::MAX]));
    let step = dice.pick(&[0, 0, ONE / 2, ONE, 3 * ONE]);
    let slide = body.slide(world, motion, step, shape).unwrap();
    assert_eq!(slide.body, shifted(&body, slide.moved));
    assert!(slide.climbed == 0 || (slide.climbed > 0 && step > 0 && motion[1] <= 0));
    let mut own = slide.moved;
    own[1] -= slide.climbed;
    for axis in Axis::ALL {
        let Some(contact) = slide.contacts[axis] else {
            assert_eq!(own[axis], motion[axis]);
            continue;
        };
        assert!((0..motion[axis].abs()).contains(&(own[axis] * motion[axis].signum())));
        assert_eq!(contact.face, Face::new(axis, motion[axis] < 0));
        assert_eq!(Some(contact.value), world.get(contact.pos));
        let block = shape(contact.value).unwrap().at(contact.pos);
        let sunk = match motion[axis] {
            1.. => slide.body.max()[axis] - block.min()[axis],
            _ => block.max()[axis] - slide.body.min()[axis],
        };
        assert!((0..=SKIN).contains(&sunk) || (axis == Axis::Y && slide.climbed > 0));
    }

    // Without steps, each axis follows the motion until it is stopped, which gives the whole path.
    let at = |share: i64| {
        let part = |a: usize| (motion[a].abs() * share / 512).min(own[a].abs());
        shifted(&body, [0, 1, 2].map(|a| part(a) * motion[a].signum()))
    };
    let path: Vec<_> =
        if slide.climbed == 0 { (0..=512).map(at).collect() } else { vec![slide.body] };
    let is_in = |body: &Aabb, block: &Aabb, margin| {
        Axis::ALL.iter().all(|&axis| overlaps(body, block, axis, margin))
    };
    let around = body.cells().union(slide.body.cells());
    // Legs are rounded, which moves a slow axis's part of the path by a few units.
    for block in boxes.iter().filter(|block| around.encloses(block.cells())) {
        assert!(is_in(&body, block, SKIN) || !path.iter().any(|body| is_in(body, block, SKIN + 4)));
    }
    // What stopped it lay on that path.
    for (axis, contact) in Axis::ALL.into_iter().zip(slide.contacts).filter(|_| slide.climbed == 0)
    {
        if let Some(contact) = contact.filter(|_| motion[axis].abs() > ONE / 4) {
            let block = shape(contact.value).unwrap().at(contact.pos);
            let there = at(own[axis].abs() * 512 / motion[axis].abs());
            assert!(is_in(&there, &block, -ONE / 16));
        }
    }
}
