//! Which cells of a row lie in the frustum and the range.
//!
//! Rows are counted outwards from the eye's, so that rounding every step the same way can only let
//! too much through.

use super::frustum::square_root;
use super::{Eye, Frustum};
use crate::cells::geometry::FRACTION_BITS;
use crate::grid::{Axis, Region, per_axis};

/// The bits of fraction in a plane's limit, and in a distance.
const FINE: u32 = 8;
const COARSE: u32 = 6;

/// A plane as a limit on x that is linear in a row's place.
#[derive(Clone, Copy)]
struct Plane {
    limit: i32,
    per_row: i32,
    per_layer: i32,
}

/// The rows on one side of the eye in y and on one side in z.
pub(super) struct Quadrant {
    /// The first `lower` planes limit −x, and the others +x.
    planes: [Plane; 4],
    lower: usize,
    /// 1 or −1, for y and z.
    pub(super) signs: [i32; 2],
    /// How far the flood may go: to −x, to +x, and outwards in y and z.
    pub(super) reach: [i32; 4],
    /// For the same four ways, how far the eye lies from the side of its cell that is behind it.
    behind: [i32; 4],
    range_squared: i32,
}

impl Quadrant {
    #[inline(never)]
    pub(super) fn new(eye: &Eye, bounds: &Region, signs: [i32; 2]) -> Self {
        let (range, blank) = (i32::from(eye.range), Plane { limit: 0, per_row: 0, per_layer: 0 });
        let mut quadrant = Self {
            planes: [blank; 4],
            lower: 0,
            signs,
            reach: [0; 4],
            behind: [0; 4],
            range_squared: (range << COARSE) * (range << COARSE),
        };
        let ways = [(Axis::X, -1), (Axis::X, 1), (Axis::Y, signs[0]), (Axis::Z, signs[1])];
        let limits = quadrant.reach.iter_mut().zip(&mut quadrant.behind);
        for ((reach, behind), (axis, sign)) in limits.zip(ways) {
            // No path leads back, so the flood need not pass the bounds.
            let (cell, fraction) = (eye.cell[axis], i32::from(eye.fraction[axis]));
            let (room, inside) = if sign > 0 {
                (bounds.max[axis].saturating_sub(cell), fraction)
            } else {
                (cell.saturating_sub(bounds.min[axis]), (1 << FRACTION_BITS) - fraction)
            };
            *reach = room.min(range + 1).max(0);
            *behind = -(-inside >> (FRACTION_BITS - COARSE));
        }
        let mut upper = quadrant.planes.len();
        for normal in &eye.frustum.normals {
            let place = if normal[0] > 0 {
                quadrant.lower += 1;
                quadrant.lower - 1
            } else {
                upper -= 1;
                upper
            };
            if let Some(plane) = quadrant.planes.get_mut(place) {
                *plane = Plane::new(eye, per_axis(|a| normal[a].into()), signs);
            }
        }
        quadrant
    }

    /// The least distance along a way from the eye to a cell so many steps out, squared.
    #[inline(always)]
    fn squared(steps: i32, behind: i32) -> i32 {
        let distance = ((steps << COARSE) - behind).max(0);
        distance * distance
    }

    /// Writes, for each of `height` rows from `row` in each layer from `layer`, the bits of the
    /// cells in view among the 32 from `first` along x. Returns all of them joined.
    #[inline(never)]
    pub(super) fn clip<const HEIGHT: usize>(
        &self,
        [first, row, layer]: [i32; 3],
        layers: &mut [[u32; HEIGHT]],
    ) -> u32 {
        let mut all = 0;
        let (lower, upper) = self.planes.split_at_checked(self.lower).unwrap_or((&[], &[]));
        let nearest = Self::squared(row, self.behind[2]) + Self::squared(layer, self.behind[3]);
        let radius = square_root((self.range_squared - nearest).max(0) as u32) as i32;
        let most = |way: usize| {
            let (reach, behind) = if way == 0 {
                (self.reach[0], self.behind[0])
            } else {
                (self.reach[1], self.behind[1])
            };
            reach.min((radius + behind) >> COARSE)
        };
        let (most_left, most_right) = (most(0).min(-first), most(1).min(first + 31));
        for (rows, layer) in layers.iter_mut().zip(layer..) {
            *rows = [0; HEIGHT];
            if layer > self.reach[3] {
                continue;
            }
            let rest = self.range_squared - Self::squared(layer, self.behind[3]);
            let (mut round_left, mut round_right) = (most_left, most_right);
            for (bits, row) in rows.iter_mut().zip(row..self.reach[2] + 1) {
                let rest = rest - Self::squared(row, self.behind[2]);
                if rest < 0 {
                    break;
                }
                while Self::squared(round_left, self.behind[0]) > rest {
                    round_left -= 1;
                }
                while Self::squared(round_right, self.behind[1]) > rest {
                    round_right -= 1;
                }
                let within = |most: i32, plane: &Plane| {
                    most.min((plane.limit + plane.per_row * row + plane.per_layer * layer) >> FINE)
                };
                let low = -lower.iter().fold(round_left, within) - first;
                let high = upper.iter().fold(round_right, within) - first;
                if low <= high {
                    *bits = u32::MAX >> (31 - (high - low)) << low;
                    all |= *bits;
                }
            }
        }
        all
    }
}

impl Plane {
    /// A cell is inside if its farthest corner along the normal is.
    #[inline(never)]
    fn new(eye: &Eye, normal: [i32; 3], signs: [i32; 2]) -> Self {
        // A plane along x is tilted by less than the normal's error, to have a limit at all.
        const LEAST: u32 = 4;
        let corner = |a: Axis| {
            let side = if normal[a] > 0 { 1 << FRACTION_BITS } else { 0 };
            ((normal[a] * (side - i32::from(eye.fraction[a]))) >> FRACTION_BITS) + 1
        };
        let margin = (Frustum::ERROR + LEAST as i32) * (i32::from(eye.range) + 4);
        let divisor = normal[0].unsigned_abs().max(LEAST);
        let rounded_up = |value: i32| {
            let size = value.unsigned_abs() << FINE;
            if value < 0 { -((size / divisor) as i32) } else { size.div_ceil(divisor) as i32 }
        };
        Self {
            limit: rounded_up(corner(Axis::X) + corner(Axis::Y) + corner(Axis::Z) + margin),
            per_row: rounded_up(normal[1] * signs[0] + Frustum::ERROR),
            per_layer: rounded_up(normal[2] * signs[1] + Frustum::ERROR),
        }
    }
}
