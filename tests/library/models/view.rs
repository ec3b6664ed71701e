//! Views against a ray for each pixel.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use pocketvox::mesh::Class;
use pocketvox::query::{ONE, Ray};
use pocketvox::view::{self, Frustum, Seen, View};
use pocketvox::world::Base;
use pocketvox::{Block, Cells, Face, Fixed, Pos, Region, World};

use super::terrain::Terrain;
use super::{Dice, Value, seen_at};

pub type Materials = fn(Block, Block) -> bool;

/// As the mesher's model has it, but for one value that is drawn as a model.
pub fn classify(block: Block) -> Class {
    if block == Block::nth(5) { Class::Model } else { super::query::classify(block) }
}

/// Boxes of a few values in a world of small chunks, over air or hills.
pub fn with_world(dice: &mut Dice<'_>, window: Region, check: impl Check) {
    fn fill<A: Base<5, Voxel = Block>>(
        mut world: World<A, Fixed<32_768>, 5>,
        dice: &mut Dice<'_>,
        check: impl Check,
    ) {
        let bounds = world.bounds();
        for _ in 0..dice.below(32) {
            let size = [(); 3].map(|()| dice.pick(&[1, 1, 1, 2, 3, 9, 40]));
            let cells = Region::sized(dice.pos(bounds), size).intersection(bounds);
            world.fill_box(cells, dice.value()).unwrap();
        }
        check.run(&mut world, dice);
    }
    if dice.below(4) == 3 {
        fill(World::with_window(Terrain::NEW, Fixed::new(), window).unwrap(), dice, check);
    } else {
        fill(World::over_air(Fixed::new(), window).unwrap(), dice, check);
    }
}

/// What a driver does with a world, whatever its base.
pub trait Check {
    fn run<A: Base<5, Voxel = Block>>(
        self,
        world: &mut World<A, Fixed<32_768>, 5>,
        dice: &mut Dice<'_>,
    );
}

pub fn ops(data: &[u8]) {
    let mut dice = Dice::new(data);
    let size = dice.pick(&[[4, 4, 4], [16, 2, 2], [2, 5, 6]]);
    with_world(&mut dice, Region::sized([-2, -1, -1], size), Look);
}

struct Look;

impl Check for Look {
    fn run<A: Base<5, Voxel = Block>>(
        self,
        world: &mut World<A, Fixed<32_768>, 5>,
        dice: &mut Dice<'_>,
    ) {
        let camera = Camera::any(dice, world.bounds().with_border(3));
        check(world, &camera, dice.pick(&[|_, _| false, |_, _| true]), 16);
    }
}

pub struct Camera {
    pub eye: [i64; 3],
    pub direction: [i32; 3],
    pub degrees: u32,
    pub screen: [u16; 2],
    pub range: u32,
}

type Vector = [f64; 3];

fn dot(a: Vector, b: Vector) -> f64 {
    (0..3).map(|n| a[n] * b[n]).sum()
}

fn unit(a: Vector) -> Vector {
    a.map(|n| n / dot(a, a).sqrt())
}

impl Camera {
    pub fn any(dice: &mut Dice<'_>, around: Region) -> Self {
        let eye = [0, 1, 2].map(|a| {
            let fractions = [0, ONE / 2, ONE - 1, dice.any::<u16>().into()];
            i64::from(dice.between(around.min[a], around.max[a])) * ONE + dice.pick(&fractions)
        });
        let direction =
            [(); 3].map(|()| if dice.below(4) == 3 { dice.any() } else { dice.between(-3, 3) });
        let any_angle = dice.between(1, 179) as u32;
        Self {
            eye,
            direction: if direction == [0; 3] { [0, -1, 0] } else { direction },
            degrees: dice.pick(&[75, 90, 179, any_angle]),
            screen: dice.pick(&[[4, 3], [1, 1], [240, 400], [65_535, 1], [1, 65_535]]),
            range: dice.pick(&[24, 24, 0, 1, 7, 30, 31, 62, 90]),
        }
    }

    pub fn view(&self) -> View {
        let frustum = Frustum::looking(self.direction, self.degrees, self.screen).unwrap();
        View::new(self.eye, frustum, self.range).unwrap()
    }

    pub fn cell(&self) -> Pos {
        self.eye.map(|n| n.div_euclid(ONE) as i32)
    }

    /// Forward, right and up, and the tangents of the half angles.
    fn axes(&self) -> ([Vector; 3], [f64; 2]) {
        let f @ [x, _, z] = unit(self.direction.map(f64::from));
        let r = if x == 0.0 && z == 0.0 { [1.0, 0.0, 0.0] } else { unit([-z, 0.0, x]) };
        let up = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| r[i] * f[j] - r[j] * f[i]);
        // glibc's `tan` has an instruction that QEMU's 32-bit PowerPC refuses.
        let wide = libm::tan((f64::from(self.degrees) / 2.0).to_radians());
        ([f, r, up], [wide, wide * f64::from(self.screen[1]) / f64::from(self.screen[0])])
    }

    /// Whether some of a cell lies near enough to each plane and to the range.
    fn is_near(&self, pos: Pos) -> bool {
        let ([forward, right, up], [wide, tall]) = self.axes();
        let middle =
            [0, 1, 2].map(|a| ((2 * i64::from(pos[a]) + 1) * ONE / 2 - self.eye[a]) as f64);
        let middle = middle.map(|n| n / ONE as f64);
        let slack = 0.9 + f64::from(self.range) / 80.0;
        let inside = |side: Vector, tangent: f64| {
            (dot(middle, side).abs() - dot(middle, forward) * tangent) / libm::hypot(tangent, 1.0)
                < slack
        };
        dot(middle, middle).sqrt() < f64::from(self.range) + 0.9
            && inside(right, wide)
            && inside(up, tall)
    }
}

pub fn faces(
    cells: &impl Cells<Voxel = Block>,
    view: View,
    range: u32,
    materials: Materials,
) -> Vec<Seen<Block>> {
    // What an earlier frame left behind must not matter.
    let (mut scratch, mut all) = (vec![0xA5A5_FFFF; view::scratch_words(range)], Vec::new());
    let outcome = view.with_materials(materials).faces(cells, classify, &mut scratch, |seen| {
        all.push(seen);
        ControlFlow::<()>::Continue(())
    });
    assert_eq!(outcome, Ok(ControlFlow::Continue(())));
    all
}

/// Holds a view to the rays of a screen of `pixels`², edges included. Returns how many faces they hit.
pub fn check(
    cells: &impl Cells<Voxel = Block>,
    camera: &Camera,
    materials: Materials,
    pixels: i32,
) -> usize {
    let all = faces(cells, camera.view(), camera.range, materials);
    for seen in &all {
        assert!(camera.is_near(seen.pos), "{seen:?}");
        assert!(u32::from(seen.depth) <= 2 * camera.range + 3);
    }
    check_faces(cells, camera, materials, pixels, &all)
}

/// [`check`] for faces from anywhere.
pub fn check_faces(
    cells: &impl Cells<Voxel = Block>,
    camera: &Camera,
    materials: Materials,
    pixels: i32,
    all: &[Seen<Block>],
) -> usize {
    let eye_cell = camera.cell();
    let is_face = |pos: Pos, face: Face| {
        let before = [0, 1, 2].map(|a| pos[a] + face.normal()[a]);
        let [own, other] = [pos, before].map(|pos| seen_at(cells, pos));
        match (classify(own), classify(other)) {
            (Class::NotCube | Class::Model, _) => false,
            (_, Class::Opaque) => before == eye_cell,
            (Class::SeeThrough, Class::SeeThrough) => own != other && !materials(own, other),
            _ => true,
        }
    };
    // A model has no face.
    let mut found = BTreeMap::new();
    for (order, seen) in all.iter().enumerate() {
        let face = (!seen.is_model).then_some(seen.face);
        assert!(found.insert((seen.pos, face), (order, seen.depth)).is_none(), "{seen:?}");
        assert_eq!(seen_at(cells, seen.pos), seen.value);
        assert_eq!(seen.is_model, classify(seen.value) == Class::Model);
        if let Some(face) = face {
            let axis = face.axis();
            assert!(is_face(seen.pos, face), "{seen:?}");
            assert_eq!((eye_cell[axis] - seen.pos[axis]).signum(), face.normal()[axis]);
        }
    }

    let (([forward, right, up], [wide, tall]), mut hit) = (camera.axes(), BTreeSet::new());
    for [u, v, _] in Region::new([0; 3], [pixels, pixels, 0]) {
        let [u, v] = [u, v].map(|n| f64::from(2 * n - pixels) / f64::from(pixels));
        let along = unit([0, 1, 2].map(|a| forward[a] + right[a] * u * wide + up[a] * v * tall));
        let reach = i64::from(camera.range) * ONE;
        let ray = Ray::new(camera.eye, along.map(|n| (n * 1e9) as i32), reach).unwrap();
        let mut nearer = None;
        for step in ray.hits(cells, |block| classify(block) != Class::NotCube) {
            let is_model = classify(step.value) == Class::Model;
            let face = step.face.filter(|_| !is_model);
            if is_model || face.is_some_and(|face| is_face(step.pos, face)) {
                let &(order, depth) = found.get(&(step.pos, face)).expect("a face was missed");
                assert!(nearer.is_none_or(|(before, less)| before < order && less < depth));
                nearer = Some((order, depth));
                hit.insert((step.pos, face));
            }
            if face.is_some() && classify(step.value) == Class::Opaque {
                break;
            }
        }
    }
    hit.len()
}
