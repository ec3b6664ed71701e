//! The pyramid that a camera sees, in integers.

use crate::error::{Argument, Error};
use crate::grid::per_axis;

/// Unit vectors, sines and cosines have this many bits of fraction.
const UNIT_BITS: u32 = 14;

/// Four planes through the eye. What lies on the inner side of all four is in view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Frustum {
    /// Unit vectors or zero, each part within [`Self::ERROR`] of its true value.
    pub(crate) normals: [[i16; 3]; 4],
}

impl Frustum {
    /// Every direction.
    pub const ALL: Self = Self { normals: [[0; 3]; 4] };

    pub(crate) const ERROR: i32 = 12;

    /// The frustum of any camera, rolled or off-centre too, from its planes' inward normals. They
    /// may have any length, and one that is zero hides nothing.
    pub fn new(normals: [[i32; 3]; 4]) -> Self {
        let mut frustum = Self::ALL;
        for (to, normal) in frustum.normals.iter_mut().zip(&normals) {
            let normal = unit(normal);
            *to = per_axis(|a| normal[a] as i16);
        }
        frustum
    }

    /// The frustum of an upright camera that looks along `direction`, of any length, and sees
    /// `degrees` across a screen of `[width, height]`. Straight up or down, +X is to its right.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a zero direction, degrees outside 1..=179, or an empty screen.
    pub fn looking(direction: [i32; 3], degrees: u32, screen: [u16; 2]) -> Result<Self, Error> {
        let [width, height] = screen;
        if direction == [0; 3] {
            return Err(Argument::Direction.into());
        } else if !(1..180).contains(&degrees) || width == 0 || height == 0 {
            return Err(Argument::FieldOfView.into());
        }
        // Right is level and square to forward, and up is the cross product of the two.
        let forward = unit(&direction);
        let right = match unit(&[direction[2], 0, direction[0]]) {
            [0, _, 0] => [1 << UNIT_BITS, 0, 0],
            [z, _, x] => [-z, 0, x],
        };
        let up = [
            -right[2] * forward[1],
            right[2] * forward[0] - right[0] * forward[2],
            right[0] * forward[1],
        ];
        let up = per_axis(|a| up[a] >> UNIT_BITS);

        let (sine, cosine) = (sine_of_half(degrees), sine_of_half(180 - degrees));
        let mut normals = [[0; 3]; 4];
        let sides = [(right, [width, width]), (up, [height, width])];
        for (pair, (side, [along, across])) in normals.as_chunks_mut().0.iter_mut().zip(sides) {
            // The tangent of the half angle grows with the screen's side.
            let (sine, cosine) = (sine * u64::from(along), cosine * u64::from(across));
            let excess =
                (u64::BITS - (sine | cosine).leading_zeros()).saturating_sub(UNIT_BITS + 1);
            let (sine, cosine) = ((sine >> excess) as i32, (cosine >> excess) as i32);
            let plane = |cosine: i32| per_axis(|a| forward[a] * sine + side[a] * cosine);
            *pair = [plane(cosine), plane(-cosine)];
        }
        Ok(Self::new(normals))
    }

    /// About where the middle of what it sees lies along x, from −15 to 15.
    pub(super) fn lean(&self) -> i32 {
        let [x, y, z] = per_axis(|a| self.normals.iter().map(|n| i32::from(n[a])).sum::<i32>());
        let largest = x.unsigned_abs().max(y.unsigned_abs()).max(z.unsigned_abs());
        (20 * x.unsigned_abs() / largest.max(1)).min(15) as i32 * x.signum()
    }
}

/// The same direction with a length of one. Zero stays zero.
fn unit(vector: &[i32; 3]) -> [i32; 3] {
    let [x, y, z] = per_axis(|a| vector[a].unsigned_abs());
    // With 15 bits in the largest part, the sum of the squares fits 32.
    let zeros = ((x | y | z) | 1).leading_zeros();
    let sizes = [x << zeros >> 17, y << zeros >> 17, z << zeros >> 17];
    let length = square_root(sizes.iter().map(|size| size * size).sum());
    per_axis(|a| ((sizes[a] << UNIT_BITS) / length.max(1)) as i32 * vector[a].signum())
}

/// Rounds down.
fn square_root(square: u32) -> u32 {
    (0..16).rfold(0, |root, bit| {
        let trial = root | 1 << bit;
        if trial * trial <= square { trial } else { root }
    })
}

/// The sine of half of up to 180 degrees, with 30 bits of fraction, by its Taylor series.
fn sine_of_half(degrees: u32) -> u64 {
    const ONE: u32 = 1 << 30;
    const HALF_A_DEGREE: u32 = 9_370_165;
    const RATIOS: [u32; 4] = [ONE / (8 * 9), ONE / (6 * 7), ONE / (4 * 5), ONE / (2 * 3)];
    let times = |a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 30) as u32;
    let angle = degrees * HALF_A_DEGREE;
    let square = times(angle, angle);
    times(angle, RATIOS.iter().fold(ONE, |rest, &ratio| ONE - times(times(square, ratio), rest)))
        .into()
}
