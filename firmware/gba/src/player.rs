//! The player: two cells tall, and one step at a time.

use gba_hardware::key;
use pocketvox::query::{Aabb, ONE};
use pocketvox::{Axis, Block, Error, Pos};

use crate::Game;

/// Planks, wall, roof and gold.
const MATERIALS: [Block; 4] =
    [Block::of::<11>(), Block::of::<9>(), Block::of::<10>(), Block::of::<12>()];
const STEPS: [(u16, [i32; 2]); 4] =
    [(key::UP, [0, -1]), (key::RIGHT, [1, 0]), (key::DOWN, [0, 1]), (key::LEFT, [-1, 0])];

#[derive(Clone, Copy)]
pub struct Player {
    pub feet: Pos,
    facing: usize,
    material: usize,
}

fn is_solid(block: Block) -> bool {
    !block.is_air()
}

fn body(feet: Pos) -> Result<Aabb, Error> {
    let min = feet.map(|n| i64::from(n) * ONE);
    Aabb::new(min, [min[0] + ONE, min[1] + 2 * ONE, min[2] + ONE])
}

impl Player {
    pub const STATE_LEN: usize = 7;

    pub fn at(feet: Pos) -> Self {
        Self { feet, facing: 2, material: 0 }
    }

    pub fn to_state(self) -> [u8; Self::STATE_LEN] {
        let [[a, b], [c, d], [e, f]] = self.feet.map(|n| (n as i16).to_le_bytes());
        [a, b, c, d, e, f, (self.facing | self.material << 2) as u8]
    }

    pub fn from_state([a, b, c, d, e, f, rest]: [u8; Self::STATE_LEN]) -> Self {
        Self {
            feet: [[a, b], [c, d], [e, f]].map(|bytes| i16::from_le_bytes(bytes).into()),
            facing: usize::from(rest & 3),
            material: usize::from(rest >> 2 & 3),
        }
    }

    pub fn material(&self) -> Block {
        MATERIALS[self.material]
    }

    fn ahead(&self, up: i32) -> Pos {
        let ([x, y, z], [dx, dz]) = (self.feet, STEPS[self.facing].1);
        [x + dx, y + up, z + dz]
    }

    /// The highest block ahead that is in reach.
    pub fn target(&self, world: &Game) -> Option<Pos> {
        [1, 0, -1, -2]
            .into_iter()
            .map(|up| self.ahead(up))
            .find(|&pos| world.get(pos).is_some_and(is_solid))
    }

    pub fn act(&mut self, keys: u16, world: &mut Game) -> Result<(), Error> {
        if let Some(facing) = STEPS.iter().position(|&(key, _)| keys & key != 0) {
            self.facing = facing;
            return self.walk(world);
        }
        match self.target(world) {
            Some(pos) if keys & key::A != 0 => world.set(pos, Block::AIR)?,
            target if keys & key::B != 0 => {
                world.set(
                    target.map_or(self.ahead(-1), |[x, y, z]| [x, y + 1, z]),
                    self.material(),
                )?;
            }
            _ if keys & key::R != 0 => self.material = (self.material + 1) % MATERIALS.len(),
            _ if keys & key::L != 0 => {
                self.material = (self.material + MATERIALS.len() - 1) % MATERIALS.len()
            }
            _ => {}
        }
        Ok(())
    }

    /// Steps ahead, up by one cell if need be, and falls to the ground.
    fn walk(&mut self, world: &Game) -> Result<(), Error> {
        for feet in [self.ahead(0), self.ahead(1)] {
            if world.bounds().contains(feet) && !body(feet)?.touches(world, is_solid) {
                let fall =
                    body(feet)?.sweep(world, Axis::Y, -i64::from(feet[1]) * ONE, is_solid)?;
                self.feet = [feet[0], feet[1] + (fall / ONE) as i32, feet[2]];
                break;
            }
        }
        Ok(())
    }
}
