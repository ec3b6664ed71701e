//! A neighbourhood against a flood fill and against rays, under walks, jumps, edits and partial steps.

use std::ops::ControlFlow;

use pocketvox::light::{Brightness, Occlusion};
use pocketvox::mesh::Class;
use pocketvox::neighbourhood::{Kind, Layout, Neighbourhood, REACH};
use pocketvox::query::centre;
use pocketvox::view::{Frustum, View};
use pocketvox::world::Base;
use pocketvox::{Block, Cells, Face, Fixed, Flat, Pos, Region, World};

use super::light::{Filled, optics, rule};
use super::view::{Camera, Check, Materials, check_faces, classify, with_world};
use super::{Dice, Value, seen_at};

/// The game's table, and a plain way to look a value up in it.
pub struct Table {
    values: Vec<Block>,
    pub kinds: Vec<Kind<Block>>,
}

impl Table {
    /// The first six values have every class and all sorts of optics.
    pub fn of(count: u16) -> Self {
        let mut values: Vec<_> = (0..count).map(Block::nth).collect();
        values.sort();
        let kinds = values.iter().map(|&value| Kind::new(value, classify(value), optics(value)));
        Self { kinds: kinds.collect(), values }
    }

    fn standing_for(&self, value: Block) -> Block {
        if value.is_air() {
            return value;
        }
        let below = self.values[1..].iter().rfind(|&&listed| listed <= value);
        *below.unwrap_or(&self.values[1])
    }
}

pub fn ops(data: &[u8]) {
    let mut dice = Dice::new(data);
    with_world(&mut dice, Region::sized([-2; 3], [4, 9, 4]), Play);
}

struct Play;

impl Check for Play {
    fn run<A: Base<5, Voxel = Block>>(
        self,
        world: &mut World<A, Fixed<32_768>, 5>,
        dice: &mut Dice<'_>,
    ) {
        let table = Table::of(dice.pick(&[6, 6, 16, 17, 100, 256]));
        let radius = dice.pick(&[4, 2, 0, 1, 3, 7]);
        let is_separate = dice.any();
        let layout = Layout::new(radius, table.kinds.len());
        let layout = if is_separate { layout.with_separate_light() } else { layout };
        // What the memory held before must not matter.
        let mut memory = vec![dice.pick(&[0xA5A5_FFFF, 0, u32::MAX]); layout.words()];
        let floor = dice.pick(&[-10, -3, -30, 4]);
        let mut near = Neighbourhood::new(layout, &table.kinds, floor, &mut memory).unwrap();

        let bounds = world.bounds();
        let mut player = [0; 3];
        for _ in 0..dice.below(40) {
            match dice.below(16) {
                0..4 => player = player.map(|at: i32| at + dice.between(-1, 1)),
                4 => player = [0, 1, 2].map(|a| dice.between(bounds.min[a] - 4, bounds.max[a] + 4)),
                5..10 => {
                    let size = [(); 3].map(|()| dice.pick(&[1, 1, 1, 1, 1, 2, 9]));
                    let cells = Region::sized(dice.pos(bounds), size).intersection(bounds);
                    world.fill_box(cells, dice.value()).unwrap();
                    check_cells(&near, world, cells.with_border(1));
                }
                11 if dice.below(4) == 3 => near.refresh(dice.region(bounds)),
                10 if dice.below(4) == 3 => near.restart(dice.between(-12, 0)).unwrap(),
                _ => take_a_step(&mut near, world, player, dice.pick(&[1, 0, 9, 40, 300, 9999])),
            }
        }
        check_cells(&near, world, Region::sized(dice.pos(bounds), [4; 3]));

        let mut settle_at = |player| {
            assert!((0..100).any(|_| near.step(world, player, 1000).is_settled));
            let held = Held::of(world, &table, near.bounds());
            held.check_light(&near, is_separate);
            held
        };
        settle_at(player);
        // A move leaves no light behind from the columns that it drops.
        let held = settle_at(player.map(|at| at + dice.between(-2, 2)));
        for _ in 0..2 {
            let mut around = near.bounds();
            around.min[1] -= 3;
            around.max[1] += 3;
            let materials = dice.pick(&[|_, _| false, |_, _| true]);
            held.check_view(&near, &Camera::any(dice, around), materials, 12);
        }
    }
}

fn take_a_step(
    near: &mut Neighbourhood<'_, Block>,
    cells: &impl Cells<Voxel = Block>,
    player: Pos,
    budget: u32,
) {
    let progress = near.step(cells, player, budget);
    let Region { min, max } = near.bounds();
    assert_eq!([min[0] + max[0], min[2] + max[2]], [2 * player[0], 2 * player[2]]);
    for pos @ [x, _, z] in Region::new(min, [max[0], min[1], max[2]]) {
        let distance = x.abs_diff(player[0]).max(z.abs_diff(player[2]));
        assert!(near.light(pos).is_some() || (distance >= progress.read && !progress.is_settled));
    }

    // A view in the middle of the work shows only what has been read.
    let eye = centre([player[0], min[1] + 12, player[2]]);
    let view = View::new(eye, Frustum::ALL, 9).unwrap();
    let _ = near.faces(&view, |seen, _| {
        assert!(near.light(seen.pos).is_some());
        ControlFlow::<()>::Continue(())
    });
}

/// However far it has got, rays and bodies get the very cells of the source.
fn check_cells(near: &Neighbourhood<'_, Block>, cells: &impl Cells<Voxel = Block>, region: Region) {
    let cached = near.over(cells);
    for pos in region.positions().take(200) {
        assert_eq!(cached.get(pos), cells.get(pos), "{pos:?}");
    }
}

/// What a settled neighbourhood must hold.
pub struct Held {
    bounds: Region,
    cells: Vec<Block>,
    light: Filled,
}

impl Held {
    pub fn of(source: &impl Cells<Voxel = Block>, table: &Table, bounds: Region) -> Self {
        let value_at = |pos| table.standing_for(seen_at(source, pos));
        let cells = bounds.positions().map(value_at).collect();
        // The endless terrain of the tests has no cell above a height of 1.
        let top = if source.bounds() == Region::ALL { 1 } else { source.bounds().max[1] };
        let light = Filled::within(bounds, REACH, top, |pos| rule(value_at(pos)));
        Self { bounds, cells, light }
    }

    pub fn check_light(&self, near: &Neighbourhood<'_, Block>, is_separate: bool) {
        for pos in self.bounds {
            let apart = self.light.at(pos);
            let level = apart.sky.max(apart.block);
            let expected =
                if is_separate { apart } else { Brightness { sky: level, block: level } };
            assert_eq!(near.light(pos), Some(expected), "{pos:?}");
        }
    }

    /// Returns how many faces the rays hit.
    pub fn check_view(
        &self,
        near: &Neighbourhood<'_, Block>,
        camera: &Camera,
        materials: Materials,
        pixels: i32,
    ) -> usize {
        let cells = Flat::new(self.bounds, &self.cells).unwrap();
        let eye = camera.cell();
        let mut all = Vec::new();
        let mut last_steps = 0;
        let outcome = near.faces(&camera.view().with_materials(materials), |seen, light| {
            let steps = seen.pos[0].abs_diff(eye[0]) + seen.pos[2].abs_diff(eye[2]);
            assert!(steps >= last_steps && steps <= 2 * camera.range + 2, "{seen:?}");
            assert_eq!(u32::from(seen.depth), steps + seen.pos[1].abs_diff(eye[1]));
            last_steps = steps;

            let step = if seen.is_model { [0; 3] } else { seen.face.normal() };
            let lit = near.light([0, 1, 2].map(|a| seen.pos[a] + step[a]));
            assert!(lit.is_none_or(|lit| lit == light), "{seen:?}");
            assert!(lit.is_some() || matches!(seen.face, Face::NegY | Face::PosY));
            let is_opaque = |block| classify(block) == Class::Opaque;
            let occlusion = Occlusion::of(&cells, seen.pos, seen.face, is_opaque);
            assert_eq!(near.occlusion(seen.pos, seen.face), occlusion);
            all.push(seen);
            ControlFlow::<()>::Continue(())
        });
        assert_eq!(outcome, ControlFlow::Continue(()));
        check_faces(&cells, camera, materials, pixels, &all)
    }
}
