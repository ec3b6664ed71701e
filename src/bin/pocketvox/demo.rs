//! The demo level: an island of 100³ cells with a castle, a lighthouse and a wood.
//!
//! The tool, the examples, the benchmarks and the firmware all include this file. It uses only
//! integers, so every machine makes the same level.

use pocketvox::world::Air;
use pocketvox::{Block, Error, Pos, Region, World};

const STONE: Block = Block::of::<1>();
const DIRT: Block = Block::of::<2>();
const GRASS: Block = Block::of::<3>();
const SAND: Block = Block::of::<4>();
const WATER: Block = Block::of::<5>();
const WOOD: Block = Block::of::<6>();
const LEAVES: Block = Block::of::<7>();
const SNOW: Block = Block::of::<8>();
const WALL: Block = Block::of::<9>();
const ROOF: Block = Block::of::<10>();
const PLANKS: Block = Block::of::<11>();
const GOLD: Block = Block::of::<12>();
const BLOSSOM: Block = Block::of::<13>();
const PATH: Block = Block::of::<14>();

/// Red, green, blue and alpha for each block kind.
pub(crate) const COLOURS: [[u8; 4]; 15] = [
    [0, 0, 0, 0],
    [138, 140, 150, 255],
    [134, 98, 66, 255],
    [112, 178, 78, 255],
    [232, 212, 152, 255],
    [66, 146, 208, 255],
    [104, 72, 44, 255],
    [52, 128, 68, 255],
    [246, 248, 252, 255],
    [208, 200, 186, 255],
    [198, 66, 56, 255],
    [186, 140, 86, 255],
    [255, 208, 60, 255],
    [242, 164, 192, 255],
    [184, 164, 128, 255],
];

const SEA_LEVEL: i32 = 5;
const CASTLE: Pos = [62, 14, 46];

type Demo = World<Air<Block>, Vec<u8>, 10>;

pub(crate) fn world() -> Result<Demo, Error> {
    let mut world = World::over_air(Vec::new(), Region::sized([0; 3], [10; 3]))?;
    for [x, _, z] in Region::sized([0; 3], [100, 1, 100]).positions() {
        let top = height(x, z);
        for y in 0..=top.max(SEA_LEVEL) {
            world.set([x, y, z], ground([x, y, z], top))?;
        }
    }
    plant_trees(&mut world)?;
    build_castle(&mut world)?;
    build_harbour(&mut world)?;
    world.set_record([62, 15, 46], 1, b"chest: 40 coins, a brass key")?;
    world.set_record([62, 7, 84], 2, b"sign: the castle lies north")?;
    world.set_record([62, 8, 92], 3, b"spawn")?;
    world.set_record([20, 30, 84], 4, b"lamp: on at dusk")?;
    world.compact();
    Ok(world)
}

fn hash(x: i32, z: i32) -> i32 {
    let mixed = (x as u32).wrapping_mul(0x9E37_79B9) ^ (z as u32).wrapping_mul(0x85EB_CA6B);
    ((mixed ^ mixed >> 15).wrapping_mul(0x2C1B_3C6D) >> 24) as i32
}

/// Smooth noise from 0 to 255.
fn noise(x: i32, z: i32, step: i32) -> i32 {
    let (left, near, u, v) = (x / step, z / step, x % step, z % step);
    let row = |z: i32| hash(left, z) * (step - u) + hash(left + 1, z) * u;
    (row(near) * (step - v) + row(near + 1) * v) / (step * step)
}

fn distance(x: i32, z: i32) -> i32 {
    (x * x + z * z).isqrt()
}

fn height(x: i32, z: i32) -> i32 {
    let island = (14 - distance(x - 48, z - 46).pow(2) / 180 + noise(x, z, 13) / 56 - 3).max(1);
    let peak =
        |px: i32, pz: i32, top: i32| top - distance(x - px, z - pz) * 7 / 4 + noise(x, z, 5) / 40;
    let land = island.max(peak(28, 26, 46)).max(peak(46, 16, 30)).max(peak(17, 46, 26));
    let beyond_walls = ((x - CASTLE[0]).abs().max((z - CASTLE[2]).abs()) - 15).max(0);
    land.max(CASTLE[1] - beyond_walls)
        .min(CASTLE[1] + 3 * beyond_walls)
        .max(peak(20, 84, 12).min(9))
}

fn ground([x, y, z]: Pos, top: i32) -> Block {
    match top - y {
        ..0 => WATER,
        0..2 if top > 35 + hash(x, z) % 4 => SNOW,
        _ if top > 19 + hash(x, z) % 3 => STONE,
        0..2 if top <= SEA_LEVEL + 1 => SAND,
        0 if (x - CASTLE[0]).abs() <= 1 && z > CASTLE[2] => PATH,
        0 => GRASS,
        depth if depth < 3 => DIRT,
        _ if hash(x + 101 * y, z) == 0 => GOLD,
        _ => STONE,
    }
}

/// Fills the square of this radius around a column, from its `y` up.
fn pillar(
    world: &mut Demo,
    [x, y, z]: Pos,
    radius: i32,
    height: i32,
    block: Block,
) -> Result<(), Error> {
    world.fill_box(
        Region::new([x - radius, y, z - radius], [x + radius, y + height - 1, z + radius]),
        block,
    )
}

fn plant_trees(world: &mut Demo) -> Result<(), Error> {
    for [column, _, row] in Region::new([1, 0, 1], [13, 0, 13]).positions() {
        let luck = hash(row, column);
        let (x, z) = (7 * column + luck % 4 - 2, 7 * row + luck / 4 % 4 - 2);
        let clear = (x - CASTLE[0]).abs() > if (z - CASTLE[2]).abs() > 17 { 4 } else { 17 };
        let (y, leaves) = (height(x, z), if luck % 5 == 0 { BLOSSOM } else { LEAVES });
        if clear && luck > 50 && distance(x - 20, z - 84) > 8 && world.get([x, y, z]) == Some(GRASS)
        {
            let crown = y + 3 + luck % 3;
            pillar(world, [x, crown, z], 2, 2, leaves)?;
            pillar(world, [x, crown + 2, z], 1, 2, leaves)?;
            pillar(world, [x, y + 1, z], 0, crown - y, WOOD)?;
        }
    }
    Ok(())
}

fn tower(world: &mut Demo, [x, y, z]: Pos, radius: i32, height: i32) -> Result<(), Error> {
    pillar(world, [x, y, z], radius, height, WALL)?;
    pillar(world, [x, y, z], radius - 1, height, Block::AIR)?;
    for (dx, dz) in [(radius, 0), (-radius, 0), (0, radius), (0, -radius)] {
        pillar(world, [x + dx, y + height - 4, z + dz], 0, 2, Block::AIR)?;
    }
    for step in 0..=radius + 1 {
        pillar(world, [x, y + height + 2 * step, z], radius + 1 - step, 2, ROOF)?;
    }
    world.set([x, y + height + 2 * radius + 4, z], GOLD)
}

fn build_castle(world: &mut Demo) -> Result<(), Error> {
    let [x, y, z] = [CASTLE[0], CASTLE[1] + 1, CASTLE[2]];
    pillar(world, [x, y, z], 11, 7, WALL)?;
    for offset in (-10..=10).step_by(2) {
        for (dx, dz) in [(offset, 11), (offset, -11), (11, offset), (-11, offset)] {
            world.set([x + dx, y + 7, z + dz], WALL)?;
        }
    }
    pillar(world, [x, y, z], 9, 7, Block::AIR)?;
    for (dx, dz) in [(11, 11), (11, -11), (-11, 11), (-11, -11)] {
        tower(world, [x + dx, y, z + dz], 2, 11)?;
    }
    tower(world, [x, y, z], 4, 20)?;
    world.fill_box(Region::new([x - 1, y, z + 4], [x + 1, y + 3, z + 11]), Block::AIR)?;
    world.set([x, y, z], GOLD)
}

fn build_harbour(world: &mut Demo) -> Result<(), Error> {
    world.fill_box(Region::new([61, 7, 80], [63, 7, 96]), PLANKS)?;
    for (x, z) in [(60, 88), (64, 88), (60, 92), (64, 92), (60, 96), (64, 96)] {
        pillar(world, [x, 2, z], 0, 7, WOOD)?;
    }
    world.fill_box(Region::new([70, 5, 91], [79, 6, 94]), PLANKS)?;
    world.fill_box(Region::new([71, 9, 92], [78, 14, 92]), SNOW)?;
    pillar(world, [74, 7, 93], 0, 10, WOOD)?;
    for band in 0..5 {
        pillar(world, [20, 10 + 4 * band, 84], 2, 4, if band % 2 == 0 { SNOW } else { ROOF })?;
    }
    pillar(world, [20, 29, 84], 3, 1, STONE)?;
    pillar(world, [20, 30, 84], 1, 3, GOLD)?;
    pillar(world, [20, 33, 84], 2, 1, ROOF)
}
