//! Faces, rays and boxes against brute force.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use pocketvox::mesh::{Class, Mesher, Quad};
use pocketvox::query::{Aabb, ONE, Ray};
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
        if dice.any() { check_ray(&world, &mut dice) } else { check_box(&world, &mut dice) }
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
fn point(dice: &mut Dice<'_>) -> [i64; 3] {
    [(); 3].map(|()| {
        let fractions = [0, 0, ONE / 2, ONE / 2, 1, ONE - 1, dice.any::<u16>().into()];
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
        [start].into_iter().chain(steps).find(|step| world.get(step.0).is_some_and(accepts));

    // The length of the direction is rounded, so a hit at the very end of the reach may go either way.
    match (ray.cast(world, accepts), expected) {
        (Some(hit), Some((pos, face, before, distance))) => {
            assert_eq!(
                (hit.pos, hit.face, hit.before, Some(hit.value)),
                (pos, face, before, world.get(pos))
            );
            assert!((hit.distance as f64 - distance).abs() < 1.01 && hit.distance <= reach);
        }
        (None, Some((.., distance))) => assert!(distance > reach as f64),
        (hit, None) => assert_eq!(hit, None),
    }
}

fn check_box(world: &impl Cells<Voxel = Block>, dice: &mut Dice<'_>) {
    let min = point(dice);
    let max = min.map(|n| n + dice.pick(&[1, ONE / 2, ONE, 2 * ONE, 2 * ONE + 7]));
    let (axis, distance) = (dice.pick(&Axis::ALL), point(dice)[0]);
    let blocks = |block| classify(block) == Class::Opaque;
    let overlaps = |cell: Pos, axis: Axis| {
        i64::from(cell[axis]) * ONE < max[axis] && min[axis] < i64::from(cell[axis] + 1) * ONE
    };
    let (mut touches, mut allowed) = (false, distance);
    for cell in world
        .bounds()
        .positions()
        .filter(|&cell| axis.others().iter().all(|&other| overlaps(cell, other)))
    {
        if blocks(world.get(cell).unwrap()) {
            let (ahead, behind) = (
                i64::from(cell[axis]) * ONE - max[axis],
                i64::from(cell[axis] + 1) * ONE - min[axis],
            );
            touches |= overlaps(cell, axis);
            allowed = allowed.min(if ahead >= 0 { ahead } else { i64::MAX }).max(if behind <= 0 {
                behind
            } else {
                i64::MIN
            });
        }
    }
    let body = Aabb::new(min, max).unwrap();
    assert_eq!(
        (body.touches(world, blocks), body.sweep(world, axis, distance, blocks)),
        (touches, Ok(allowed))
    );
}
