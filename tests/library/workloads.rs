//! What players do to generated terrain of 256 × 96 × 256 cells, as lists of sets.

use pocketvox::{Block, Pos, Region};

use crate::world::Random;

pub const LAND: Region = Region::sized([0; 3], [256, 96, 256]);

const fn block(id: u16) -> Block {
    Block::from_raw(id << 4)
}

fn height(x: i32, z: i32) -> i32 {
    let wave = |n: i32, half: i32| (n.rem_euclid(2 * half) - half).abs();
    44 + wave(x + z / 3, 37) / 3 + wave(z - x / 5, 23) / 3
}

/// Grass on dirt on stone, with ores and caves.
pub fn land([x, y, z]: Pos) -> Block {
    let noise = |x: i32, y: i32, z: i32| {
        ((x * 7919 + y * 104_729 + z * 1_299_709) as u32).wrapping_mul(0x9E37_79B1) >> 24
    };
    block(match height(x, z) - y {
        ..0 => 0,
        0 => 1,
        1..4 => 2,
        _ if noise(x / 4, y / 3, z / 4) < 12 => 0,
        _ if noise(x, y, z) < 6 => 4 + noise(z, x, y) as u16 % 3,
        _ => 3,
    })
}

fn on_the_ground(random: &mut Random) -> Pos {
    let [x, _, z] = random.pos(232).map(|n| n + 12);
    [x, height(x, z), z]
}

/// 25 houses, 30 winding tunnels and 400 holes.
pub fn houses_and_tunnels() -> Vec<(Pos, Block)> {
    let (mut sets, random) = (Vec::new(), &mut Random(15));
    for _ in 0..25 {
        let house = Region::sized(on_the_ground(random), [7, 5, 7]);
        let room = Region::sized(house.min.map(|n| n + 1), [5, 3, 5]);
        sets.extend(house.positions().map(|pos @ [x, y, z]| {
            let id = match y - house.min[1] {
                _ if room.contains(pos) => 0,
                0 => 10,
                4 => 11,
                2 if (x + z) % 3 == 0 => 12,
                _ => 13,
            };
            (pos, block(id))
        }));
    }
    for _ in 0..30 {
        let (mut pos, mut heading) = (on_the_ground(random), random.below(4));
        for step in 0..100 {
            heading = (heading + [1, 3].get(random.below(16)).unwrap_or(&0)) % 4;
            pos[heading % 2 * 2] = (pos[heading % 2 * 2] + [1, -1][heading / 2]).clamp(0, 255);
            pos[1] -= i32::from(step < 12 || random.below(6) == 0);
            let torch = block(if step % 10 == 9 { 14 } else { 0 });
            sets.extend([(pos, Block::AIR), ([pos[0], pos[1] + 1, pos[2]], torch)]);
        }
    }
    sets.extend((0..400).map(|_| (on_the_ground(random), Block::AIR)));
    sets
}

/// 2,000 cells anywhere, each given one of eight blocks.
pub fn scattered() -> Vec<(Pos, Block)> {
    let random = &mut Random(16);
    let mut set = || {
        let pos = LAND.size().map(|len| random.below(len as usize) as i32);
        (pos, block(10 + random.below(8) as u16))
    };
    (0..2000).map(|_| set()).collect()
}
