//! Endless hills with caves, water, trees and flowers, painted a column at a time.
//!
//! A save holds only what the player has changed. So if you change the land, change [`IDENTITY`].

use pocketvox::world::{BoxGenerator, Canvas};
use pocketvox::{Block, Region};

use crate::blocks::{DIRT, FLOWER, GRASS, LEAVES, LOG, ORE, SAND, STONE, WATER};

const IDENTITY: u32 = 1;

/// The height of the water's surface.
const SEA: i32 = 12;
const SEA_BED: i32 = 10;

/// The tallest tree on the highest hill ends below this.
pub const SKY: i32 = 30;

pub const fn land() -> BoxGenerator<Block> {
    let paint: fn(&mut Canvas<'_, '_, Block>) = paint;
    BoxGenerator::new(IDENTITY, paint).with_sky_at(SKY)
}

/// The height of the highest cell of the ground.
pub fn ground_at(x: i32, z: i32) -> i32 {
    Noise::at(x, z).ground()
}

fn paint(canvas: &mut Canvas<'_, '_, Block>) {
    for [x, z] in canvas.columns() {
        paint_column(x, z, |bottom, top, block| {
            if bottom <= top {
                canvas.fill(Region::new([x, bottom, z], [x, top, z]), block);
            }
        });
    }
}

/// `run` fills the cells between two heights, over whatever an earlier run put there.
fn paint_column(x: i32, z: i32, mut run: impl FnMut(i32, i32, Block)) {
    let noise = Noise::at(x, z);
    let ground = noise.ground();
    let luck = hash(x, z, 5);

    let top_of_stone = ground - 3;
    run(i32::MIN, top_of_stone, STONE);
    let ore = (luck & 31) as i32;
    run(ore, ore.min(top_of_stone), ORE);
    run(top_of_stone + 1, ground - 1, DIRT);
    if let Some([floor, ceiling]) = noise.cave() {
        run(floor, ceiling.min(ground - 1), Block::AIR);
    }

    if ground <= SEA {
        run(ground, ground, SAND);
        run(ground + 1, SEA - 1, WATER);
    } else {
        run(ground, ground, GRASS);
        if luck >> 8 & 31 == 0 {
            run(ground + 1, ground + 1, FLOWER);
        }
    }

    if let Some(Tree { root, steps_to_trunk }) = Tree::over(x, z) {
        let crown = if steps_to_trunk <= 1 { root + 7 } else { root + 5 };
        run((root + 4).max(ground + 1), crown, LEAVES);
        if steps_to_trunk == 0 {
            run(root + 1, root + 5, LOG);
        }
    }
}

/// Smooth random numbers from 0 to 255 for one column.
struct Noise {
    hills: i32,
    bumps: i32,
    cave_course: i32,
    cave_depth: i32,
}

impl Noise {
    fn at(x: i32, z: i32) -> Self {
        let [hills, cave_course, cave_depth, _] = smooth(x, z, 4, 11).to_le_bytes().map(i32::from);
        let bumps = i32::from(smooth(x, z, 3, 23) as u8);
        Self { hills, bumps, cave_course, cave_depth }
    }

    fn ground(&self) -> i32 {
        (7 + (11 * self.hills + 4 * self.bumps) / 256).max(SEA_BED)
    }

    /// The lowest and the highest cell. Caves wind along the lines where their noise is at its middle.
    fn cave(&self) -> Option<[i32; 2]> {
        let half_height = match (self.cave_course - 128).abs() {
            0..9 => 2,
            9..16 => 1,
            _ => return None,
        };
        let middle = 3 + self.cave_depth / 32;
        Some([middle - half_height, middle + half_height])
    }
}

/// A tree, as one column sees it.
struct Tree {
    /// The height of the ground under its trunk.
    root: i32,
    steps_to_trunk: i32,
}

impl Tree {
    /// A quarter of the plots of 8 × 8 columns have a tree, whose crown stays inside the plot.
    fn over(x: i32, z: i32) -> Option<Self> {
        let luck = hash(x >> 3, z >> 3, 37);
        let trunk_x = (x & !7) + 2 + (luck & 3) as i32;
        let trunk_z = (z & !7) + 2 + (luck >> 2 & 3) as i32;
        let along_x = (x - trunk_x).abs();
        let along_z = (z - trunk_z).abs();
        if luck >> 8 & 3 != 0 || along_x > 2 || along_z > 2 || along_x + along_z > 3 {
            return None;
        }
        let root = ground_at(trunk_x, trunk_z);
        (root > SEA).then_some(Self { root, steps_to_trunk: along_x + along_z })
    }
}

/// Four smooth random numbers, a byte each. They blend between points `1 << bits` cells apart.
fn smooth(x: i32, z: i32, bits: u32, seed: u32) -> u32 {
    let point = |right: i32, ahead: i32| hash((x >> bits) + right, (z >> bits) + ahead, seed);
    let near = blend(point(0, 0), point(1, 0), x, bits);
    let far = blend(point(0, 1), point(1, 1), x, bits);
    blend(near, far, z, bits)
}

/// Blends each byte of two words, by where `place` lies between two points.
fn blend(from: u32, to: u32, place: i32, bits: u32) -> u32 {
    // With a gap after each byte, one product serves two.
    const EVERY_OTHER_BYTE: u32 = 0x00FF_00FF;
    let share = place as u32 % (1 << bits);
    let rest = (1 << bits) - share;
    let two_bytes = |from: u32, to: u32| {
        let sum = (from & EVERY_OTHER_BYTE) * rest + (to & EVERY_OTHER_BYTE) * share;
        sum >> bits & EVERY_OTHER_BYTE
    };
    two_bytes(from, to) | two_bytes(from >> 8, to >> 8) << 8
}

fn hash(x: i32, z: i32, seed: u32) -> u32 {
    let mut mixed = seed;
    mixed ^= (x as u32).wrapping_mul(0x27D4_EB2D);
    mixed ^= (z as u32).wrapping_mul(0x1656_67B1);
    mixed ^= mixed >> 15;
    mixed = mixed.wrapping_mul(0x2C1B_3C6D);
    mixed ^ mixed >> 13
}
