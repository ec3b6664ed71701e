//! Filling flat polygons: cut off what lies behind the eye, project the corners, trace the edges, and
//! fill each row between its two ends.

use crate::camera::{CELL, CELL_BITS, Vector};
use crate::hardware::{HEIGHT, Row, WIDTH};

/// The bits of fraction in a place on the screen.
const PIXEL_BITS: u32 = 4;
const PIXEL: i32 = 1 << PIXEL_BITS;

/// The bits of fraction in an edge's slope.
const SLOPE_BITS: u32 = 12;

/// The distance from the eye to the screen: half its width, over the tangent of half the view's angle.
const FOCAL_LENGTH: i32 = WIDTH as i32 / 2 * PIXEL * 1000 / 767;
const _: () = assert!(crate::scene::DEGREES == 75, "the tangent above is that of 37.5 degrees");

/// What is nearer to the eye than this is cut off.
const NEAR: i32 = CELL / 8;

#[derive(Clone, Copy)]
pub enum Paint {
    Solid(u16),
    /// Mixed with what lies behind.
    Tint(u16),
}

/// A place on the screen, from its top left corner.
#[derive(Clone, Copy, Default)]
struct Point {
    x: i32,
    y: i32,
}

pub struct Raster<'a> {
    page: &'a mut [Row; HEIGHT],
    /// Where the polygon in hand begins and ends in each row.
    left: [i32; HEIGHT],
    right: [i32; HEIGHT],
}

impl<'a> Raster<'a> {
    pub fn new(page: &'a mut [Row; HEIGHT]) -> Self {
        Self { page, left: [0; HEIGHT], right: [0; HEIGHT] }
    }

    /// Fills a quad whose corners count from `origin`, and go counter-clockwise as the eye sees them.
    pub fn quad(&mut self, origin: Vector, corners: &[Vector; 4], paint: Paint) {
        // No corner lies two cells nearer than its origin, so most quads need no cutting.
        if origin.z >= NEAR + 2 * CELL {
            let [a, b, c, d] = *corners;
            let points = [
                project(origin + a),
                project(origin + b),
                project(origin + c),
                project(origin + d),
            ];
            self.polygon(&points, paint);
        } else {
            self.near_quad(&corners.map(|corner| origin + corner), paint);
        }
    }

    /// Fills the part of a quad that lies beyond the near plane.
    fn near_quad(&mut self, corners: &[Vector; 4], paint: Paint) {
        // Cutting off a corner makes two of it.
        let mut points = [Point::default(); 6];
        let mut len = 0;
        let mut from = corners[3];
        for &to in corners {
            if (from.z < NEAR) != (to.z < NEAR) {
                points[len] = project(crossing(from, to));
                len += 1;
            }
            if to.z >= NEAR {
                points[len] = project(to);
                len += 1;
            }
            from = to;
        }
        self.polygon(&points[..len], paint);
    }

    fn polygon(&mut self, points: &[Point], paint: Paint) {
        let Some(&(mut from)) = points.last() else { return };
        let mut from_row = first_row_below(from);
        let mut top = from_row;
        let mut bottom = from_row;
        for &to in points {
            let to_row = first_row_below(to);
            // Going counter-clockwise, the left side leads down and the right side up.
            if from_row < to_row {
                trace(from, to, from_row, &mut self.left[from_row..to_row]);
            } else if to_row < from_row {
                trace(to, from, to_row, &mut self.right[to_row..from_row]);
            }
            top = top.min(to_row);
            bottom = bottom.max(to_row);
            from = to;
            from_row = to_row;
        }

        let ends = self.left[top..bottom].iter().zip(&self.right[top..bottom]);
        for (row, (&left, &right)) in self.page[top..bottom].iter_mut().zip(ends) {
            let left = left.max(0) as usize;
            let right = right.clamp(0, WIDTH as i32) as usize;
            match paint {
                Paint::Solid(colour) => row.fill(left, right, colour),
                Paint::Tint(colour) => row.tint(left, right, colour),
            }
        }
    }
}

/// Where an edge passes the near plane. It is the same whichever way round its ends are given.
fn crossing(one: Vector, other: Vector) -> Vector {
    let [behind, before] = if one.z < other.z { [one, other] } else { [other, one] };
    let share = divided((NEAR - behind.z) << CELL_BITS, before.z - behind.z);
    Vector { z: NEAR, ..behind + (before + behind * -1).part(share) }
}

/// The point lies beyond the near plane, and within two cells of what the eye sees.
fn project(Vector { x, y, z }: Vector) -> Point {
    const SCALE_BITS: u32 = 16;
    const DEPTHS_IN_A_STEP: usize = 8;
    const LEN: usize = 64 * CELL as usize / DEPTHS_IN_A_STEP;
    /// How large things look at each depth. The console cannot divide.
    static SCALES: [i32; LEN] = {
        let mut scales = [0; LEN];
        let mut step = 1;
        while step < LEN {
            scales[step] = (FOCAL_LENGTH << SCALE_BITS) / (step * DEPTHS_IN_A_STEP) as i32;
            step += 1;
        }
        scales
    };
    let scale = SCALES[z as usize / DEPTHS_IN_A_STEP % LEN];
    Point {
        x: WIDTH as i32 * PIXEL / 2 + ((x * scale) >> SCALE_BITS),
        y: HEIGHT as i32 * PIXEL / 2 - ((y * scale) >> SCALE_BITS),
    }
}

/// A pixel belongs to a polygon if its middle does.
fn first_row_below(point: Point) -> usize {
    ((point.y + PIXEL / 2 - 1) >> PIXEL_BITS).clamp(0, HEIGHT as i32) as usize
}

/// Writes the first pixel to the right of an edge, for each of its rows from `first_row` down.
fn trace(upper: Point, lower: Point, first_row: usize, ends: &mut [i32]) {
    let slope = divided((lower.x - upper.x) << SLOPE_BITS, lower.y - upper.y);
    let down_to_middle = first_row as i32 * PIXEL + PIXEL / 2 - upper.y;
    let mut x = (upper.x + PIXEL / 2 - 1) << (SLOPE_BITS - PIXEL_BITS);
    x += (slope * down_to_middle) >> PIXEL_BITS;
    for end in ends {
        *end = x >> SLOPE_BITS;
        x += slope;
    }
}

/// A quotient by way of a reciprocal, for a divisor between 1 and the height of the tallest polygon.
fn divided(number: i32, divisor: i32) -> i32 {
    const BITS: u32 = 30;
    const LEN: usize = 1 << 15;
    static RECIPROCALS: [i32; LEN] = {
        let mut table = [0; LEN];
        let mut divisor = 1;
        while divisor < LEN {
            table[divisor] = (1 << BITS) / divisor as i32;
            divisor += 1;
        }
        table
    };
    ((i64::from(number) * i64::from(RECIPROCALS[divisor as usize % LEN])) >> BITS) as i32
}
