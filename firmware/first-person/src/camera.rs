//! From the world to the camera's space, in which x goes right, y up and z into the screen.

use core::ops::{Add, Mul};

use pocketvox::query::ONE;

use crate::angle::{SINE_BITS, cosine, sine};
use crate::player::Player;

/// The bits of fraction in a length.
pub const CELL_BITS: u32 = 12;
pub const CELL: i32 = 1 << CELL_BITS;

#[derive(Clone, Copy, Default)]
pub struct Vector {
    pub x: i32,
    pub y: i32,
    pub z: i32,
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl Mul<i32> for Vector {
    type Output = Self;

    fn mul(self, factor: i32) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

impl Vector {
    /// A part of it, where [`CELL`] is the whole.
    pub fn part(self, share: i32) -> Self {
        let Self { x, y, z } = self * share;
        Self { x: x >> CELL_BITS, y: y >> CELL_BITS, z: z >> CELL_BITS }
    }
}

/// Every corner is a sum of whole steps from one origin. So faces that share a corner agree on it
/// exactly, and no cracks open between them.
pub struct Camera {
    /// One step along each of the world's axes.
    pub steps: [Vector; 3],
    /// The eye's cell, as the [place](crate::scene::Thing::place) of a thing, and its lowest corner.
    eye: [i8; 3],
    origin: Vector,
}

impl Camera {
    pub fn of(player: &Player) -> Self {
        let tilted = |part: i32| (-part * sine(player.pitch)) >> SINE_BITS;
        let right = [-cosine(player.yaw), 0, sine(player.yaw)];
        let up = [tilted(sine(player.yaw)), cosine(player.pitch), tilted(cosine(player.yaw))];
        let forward = player.forward();

        let length = |sine: i32| sine >> (SINE_BITS - CELL_BITS);
        let steps: [Vector; 3] = core::array::from_fn(|axis| Vector {
            x: length(right[axis]),
            y: length(up[axis]),
            z: length(forward[axis]),
        });
        let mut origin = Vector::default();
        for (step, eye) in steps.iter().zip(player.eye()) {
            let inside_cell = eye.rem_euclid(ONE) as i32 / (ONE as i32 / CELL);
            origin = origin + step.part(-inside_cell);
        }
        Self { steps, eye: player.cell().map(|at| at as i8), origin }
    }

    /// The lowest corner of a cell.
    pub fn corner_of(&self, place: [i8; 3]) -> Vector {
        self.origin
            + self.step_to(core::array::from_fn(|axis| place[axis].wrapping_sub(self.eye[axis])))
    }

    /// So many steps along the world's axes.
    pub fn step_to(&self, [x, y, z]: [i8; 3]) -> Vector {
        let [along_x, along_y, along_z] = self.steps;
        along_x * x.into() + along_y * y.into() + along_z * z.into()
    }
}
