//! Which cells of a row lie in the frustum and the range.
//!
//! Rows are counted outwards from the eye's, so that rounding every step the same way can only let
//! too much through.

use super::{Eye, Frustum};
use crate::cells::geometry::FRACTION_BITS;
use crate::grid::{Axis, Region, per_axis};

/// A tile's rows along y, and its layers along z.
pub(super) const HEIGHT: usize = 8;
pub(super) const DEPTH: usize = 4;

/// A word for each row of a tile, from the nearest outwards.
pub(super) type Rows = [[u32; HEIGHT]; DEPTH];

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
    /// One that reaches nowhere.
    pub(super) const NONE: Self = Self {
        planes: [Plane { limit: 0, per_row: 0, per_layer: 0 }; 4],
        lower: 0,
        signs: [0; 2],
        reach: [0; 4],
        behind: [0; 4],
        range_squared: 0,
    };

    /// Becomes the quadrant with these signs.
    #[inline(never)]
    pub(super) fn turn(&mut self, eye: &Eye, bounds: &Region, signs: [i32; 2]) {
        let range = i32::from(eye.range);
        (self.lower, self.signs) = (0, signs);
        self.range_squared = (range << COARSE) * (range << COARSE);
        let ways = [(Axis::X, -1), (Axis::X, 1), (Axis::Y, signs[0]), (Axis::Z, signs[1])];
        let limits = self.reach.iter_mut().zip(&mut self.behind);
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
        let mut upper = self.planes.len();
        for normal in &eye.frustum.normals {
            let place = if normal[0] > 0 {
                self.lower += 1;
                self.lower - 1
            } else {
                upper -= 1;
                upper
            };
            if let Some(plane) = self.planes.get_mut(place) {
                *plane = Plane::new(eye, per_axis(|a| normal[a].into()), signs);
            }
        }
    }

    /// The least distance along a way from the eye to a cell so many steps out, squared.
    #[inline(always)]
    fn squared(steps: i32, behind: i32) -> i32 {
        let distance = ((steps << COARSE) - behind).max(0);
        distance * distance
    }

    /// Writes the bits of the cells in view for a tile whose bit 0 lies at `first` along x, and
    /// whose nearest row and layer are these.
    #[inline(never)]
    pub(super) fn clip(&self, place: &[i32; 3], tile: &mut Rows) {
        self.clip_to_range(place, tile);
        let first = place[0];
        for (number, plane) in self.planes.iter().enumerate() {
            if number < self.lower {
                plane.cut(place, -first, tile, |bits, cells| bits >> cells << cells);
            } else {
                plane.cut(place, first + 31, tile, |bits, cells| bits << cells >> cells);
            }
        }
    }

    #[inline(never)]
    fn clip_to_range(&self, &[first, row, layer]: &[i32; 3], tile: &mut Rows) {
        let [behind_left, behind_right, behind_y, behind_z] = self.behind;
        let mut across = [i32::MAX; HEIGHT];
        for (across, row) in across.iter_mut().zip(row..self.reach[2] + 1) {
            *across = Self::squared(row, behind_y);
        }
        *tile = [[0; HEIGHT]; DEPTH];
        let (mut most_left, mut most_right) =
            (self.reach[0].min(-first), self.reach[1].min(first + 31));
        for (rows, layer) in tile.iter_mut().zip(layer..self.reach[3] + 1) {
            let rest = self.range_squared - Self::squared(layer, behind_z);
            // Rows only get shorter outwards, and the bits change only when an end leaves the range.
            let (mut left, mut right, mut bits, mut needed) = (most_left, most_right, 0, i32::MAX);
            for (number, (row, &across)) in rows.iter_mut().zip(&across).enumerate() {
                if across > rest {
                    break;
                } else if rest - across < needed {
                    let ends = [
                        Self::shorten(&mut left, behind_left, rest - across),
                        Self::shorten(&mut right, behind_right, rest - across),
                    ];
                    if left + right < 0 {
                        break;
                    } else if number == 0 {
                        (most_left, most_right) = (left, right);
                    }
                    bits = u32::MAX >> (31 - (left + right)) << (-left - first);
                    needed = ends[0].max(ends[1]);
                }
                *row = bits;
            }
        }
    }

    /// Takes steps back until their squared distance is at most `most`, and returns it.
    #[inline(always)]
    fn shorten(steps: &mut i32, behind: i32, most: i32) -> i32 {
        loop {
            match Self::squared(*steps, behind) {
                squared if squared <= most => return squared,
                _ => *steps -= 1,
            }
        }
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
            let size = (value.unsigned_abs() << FINE) + if value < 0 { 0 } else { divisor - 1 };
            (size / divisor) as i32 * value.signum()
        };
        Self {
            limit: rounded_up(corner(Axis::X) + corner(Axis::Y) + corner(Axis::Z) + margin),
            per_row: rounded_up(normal[1] * signs[0] + Frustum::ERROR),
            per_layer: rounded_up(normal[2] * signs[1] + Frustum::ERROR),
        }
    }

    /// Has `trim` take from each row the cells beyond the plane, at the end that lies `end` cells
    /// out from the eye.
    #[inline(always)]
    fn cut(&self, place: &[i32; 3], end: i32, tile: &mut Rows, trim: impl Fn(u32, i32) -> u32) {
        let limit = self.limit + self.per_row * place[1] + self.per_layer * place[2];
        let mut excess = ((end + 1) << FINE) - 1 - limit;
        let widest = (-self.per_row * (HEIGHT as i32 - 1)).max(0);
        for rows in tile {
            if (excess + widest) >> FINE > 0 {
                let mut excess = excess;
                for bits in rows {
                    match excess >> FINE {
                        ..=0 => {}
                        cells @ 1..32 => *bits = trim(*bits, cells),
                        32.. => *bits = 0,
                    }
                    excess -= self.per_row;
                }
            }
            excess -= self.per_layer;
        }
    }
}
