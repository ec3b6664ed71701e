//! Light against a plain flood fill.

use std::collections::{BTreeSet, VecDeque};

use pocketvox::light::{Brightness, Light, Lighting, Occlusion, Optics};
use pocketvox::world::Base;
use pocketvox::{Block, Cells, Face, Fixed, Pos, Region, World, grid};

use super::view::{Check, with_world};
use super::{Dice, Value, seen_at};

/// Whether a value blocks light, and its glow.
pub fn rule(block: Block) -> (bool, u8) {
    match (0..6).find(|&number| Block::nth(number) == block) {
        Some(0 | 3) => (false, 0),
        Some(1 | 2) => (true, 0),
        Some(4) => (true, 200),
        Some(_) => (false, 4),
        None => (block.raw() & 32 == 0, (block.raw() as u8 % 32).saturating_sub(16)),
    }
}

pub fn optics(block: Block) -> Optics {
    let (blocks, glow) = rule(block);
    (if blocks { Optics::OPAQUE } else { Optics::CLEAR }).glowing(glow)
}

fn add(a: Pos, b: Pos) -> Pos {
    [0, 1, 2].map(|axis| a[axis] + b[axis])
}

/// The light in a box, and which of its cells block.
pub struct Filled {
    region: Region,
    blocks: Vec<bool>,
    levels: [Vec<u8>; 2],
}

impl Filled {
    /// Right in `cells`. Everything from `sky` up is air.
    pub fn new(source: &impl Cells<Voxel = Block>, cells: Region, reach: u8, sky: i32) -> Self {
        let rule_at = |pos: Pos| if pos[1] < sky { rule(seen_at(source, pos)) } else { (false, 0) };
        let top = source.bounds().max[1].min(sky);
        Self::within(cells.with_border(reach.into()), reach, top, rule_at)
    }

    /// With no light from outside `region` but the sky's, and no roof above `top`.
    pub fn within(
        region: Region,
        reach: u8,
        top: i32,
        rule_at: impl Fn(Pos) -> (bool, u8),
    ) -> Self {
        let (blocks, glows): (Vec<_>, Vec<_>) = region.positions().map(&rule_at).unzip();
        let mut filled = Self { region, blocks, levels: [vec![0; glows.len()], glows] };
        let top = top.max(region.max[1]);
        for [x, _, z] in Region::new(region.min, [region.max[0], region.min[1], region.max[2]]) {
            for y in (region.min[1]..=top).rev().take_while(|&y| !rule_at([x, y, z]).0) {
                if let Some(index) = filled.index([x, y, z]) {
                    filled.levels[0][index] = reach;
                }
            }
        }
        for kind in 0..2 {
            filled.levels[kind].iter_mut().for_each(|level| *level = reach.min(*level));
            let lit = region.positions().zip(&filled.levels[kind]).filter(|cell| *cell.1 > 1);
            let mut queue: VecDeque<_> = lit.map(|cell| cell.0).collect();
            while let Some(pos) = queue.pop_front() {
                let passed = filled.levels[kind][filled.index(pos).unwrap()] - 1;
                for next in Face::ALL.map(|face| add(pos, face.normal())) {
                    if let Some(index) = filled.index(next)
                        && !filled.blocks[index]
                        && filled.levels[kind][index] < passed
                    {
                        filled.levels[kind][index] = passed;
                        queue.push_back(next);
                    }
                }
            }
        }
        filled
    }

    fn index(&self, pos: Pos) -> Option<usize> {
        let ([width, height, _], min) = (self.region.size().map(|n| n as i32), self.region.min);
        let index = || pos[0] - min[0] + (pos[1] - min[1] + (pos[2] - min[2]) * height) * width;
        self.region.contains(pos).then(|| index() as usize)
    }

    pub fn at(&self, pos: Pos) -> Brightness {
        let index = self.index(pos).unwrap();
        Brightness { sky: self.levels[0][index], block: self.levels[1][index] }
    }

    /// The light before a face, and the occlusion of its corners.
    fn shade(&self, pos: Pos, face: Face) -> (Brightness, [u8; 4]) {
        let ([u, v], before) = (face.axis().others(), add(pos, face.normal()));
        let blocks = |along_u, along_v| {
            let mut cell = before;
            (cell[u], cell[v]) = (cell[u] + along_u, cell[v] + along_v);
            u8::from(self.blocks[self.index(cell).unwrap()])
        };
        let mut corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)].map(|(du, dv)| {
            let sides = blocks(du, 0) + blocks(0, dv);
            if sides == 2 { 3 } else { sides + blocks(du, dv) }
        });
        if matches!(face, Face::NegX | Face::PosY | Face::NegZ) {
            corners.swap(1, 3);
        }
        (self.at(before), corners)
    }
}

pub fn ops(data: &[u8]) {
    let mut dice = Dice::new(data);
    let size = dice.pick(&[[3, 3, 3], [2, 9, 2], [8, 2, 2]]);
    with_world(&mut dice, Region::sized([-1; 3], size), Shine);
}

struct Shine;

impl Check for Shine {
    fn run<A: Base<5, Voxel = Block>>(
        self,
        world: &mut World<A, Fixed<32_768>, 5>,
        dice: &mut Dice<'_>,
    ) {
        let bounds = world.bounds();
        let origin = [0, 1, 2].map(|a| dice.between(bounds.min[a] - 9, bounds.max[a]));
        let sky = if dice.below(4) == 3 { dice.between(-6, 12) } else { i32::MAX };
        match dice.below(32) {
            0..8 => check::<10, 7>(world, origin, sky),
            8..10 => check::<1, 1>(world, origin, sky),
            10..12 => check::<3, 2>(world, origin, sky),
            12 => check::<16, 8>(world, origin, sky),
            13 => check::<3, 15>(world, origin, sky),
            14 => check::<29, 3>(world, origin, sky),
            15..22 => check_edits::<5, 3>(world, dice, sky),
            22..29 => check_edits::<8, 4>(world, dice, sky),
            29..31 => check_edits::<10, 7>(world, dice, sky),
            _ => check_edits::<1, 2>(world, dice, sky),
        }
    }
}

pub fn check<const EDGE: usize, const REACH: usize>(
    source: &impl Cells<Voxel = Block>,
    origin: Pos,
    sky: i32,
) {
    let cube = Region::sized([0; 3], [EDGE as u32; 3]);
    let filled = Filled::new(
        source,
        Region::sized(origin, [EDGE as u32; 3]).with_border(1),
        REACH as u8,
        sky,
    );
    // What an earlier chunk left behind must not matter.
    let mut scratch = vec![0xA5A5_FFFF; Light::<EDGE, REACH>::WORDS];
    let lighting = Lighting::new(optics).with_sky_at(sky);
    let light = Light::<EDGE, REACH>::of_cube(source, origin, &lighting, &mut scratch).unwrap();
    for local in cube.with_border(2) {
        let expected = cube.with_border(1).contains(local).then(|| filled.at(add(origin, local)));
        assert_eq!(light.at(local), expected, "{local:?}");
    }
    for (local, face) in cube.positions().zip(Face::ALL.into_iter().cycle().step_by(5)) {
        let (pos, shade) = (add(origin, local), light.shade(local.map(|n| n as u8), face).unwrap());
        assert_eq!((shade.light, shade.occlusion.corners()), filled.shade(pos, face));
        if pos[1] + 1 < sky && local[2] == 0 {
            assert_eq!(Occlusion::of(source, pos, face, |block| rule(block).0), shade.occlusion);
        }
    }
}

/// No chunk whose shades change is left out, and none is named twice.
fn check_edits<const EDGE: usize, const REACH: usize>(
    world: &mut World<impl Base<5, Voxel = Block>, Fixed<32_768>, 5>,
    dice: &mut Dice<'_>,
    sky: i32,
) {
    let (bounds, lighting) = (world.bounds(), Lighting::new(optics).with_sky_at(sky));
    let mut scratch = vec![0; Light::<EDGE, REACH>::WORDS];
    let mut before = Filled::new(world, bounds.with_border(1), REACH as u8, sky);
    for _ in 0..=dice.below(3) {
        let pos = [0, 1, 2].map(|a| dice.between(bounds.min[a], bounds.max[a]));
        let old = world.get(pos).unwrap();
        world.set(pos, dice.value()).unwrap();
        let mut stale = BTreeSet::new();
        let name = |chunk| assert!(stale.insert(chunk));
        Light::<EDGE, REACH>::stale_after_set(world, pos, old, &lighting, &mut scratch, name)
            .unwrap();
        let after = Filled::new(world, bounds.with_border(1), REACH as u8, sky);
        for (cell, _) in world.solids() {
            let mut around = Region::at(cell).with_border(1).positions();
            if around.any(|pos| before.at(pos) != after.at(pos))
                || Face::ALL.iter().any(|&face| before.shade(cell, face) != after.shade(cell, face))
            {
                assert!(stale.contains(&grid::split::<EDGE>(cell).0), "{cell:?} after {pos:?}");
            }
        }
        let at_most = Light::<EDGE, REACH>::stale_after_box(world, Region::at(pos));
        assert!(stale.iter().all(|&chunk| at_most.contains(chunk)));
        before = after;
    }
}
