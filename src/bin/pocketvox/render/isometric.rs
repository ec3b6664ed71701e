//! Drawing the three faces of each cell that look towards +X, +Y and +Z, with a depth buffer.

use pocketvox::{Axis, Pos};

use super::canvas::{Canvas, Rgb};
use crate::any_world::AnyWorld;
use crate::progress::Progress;

/// The picture is drawn at twice its final size.
const WIDTH: f64 = 2400.0;
const MAX_HEIGHT: f64 = 2000.0;
const MARGIN: f64 = 48.0;

/// Where a step along each axis leads on the screen.
const STEPS: [[f64; 2]; 3] = [[1.0, 0.5], [0.0, -1.1], [-1.0, 0.5]];
const LIGHT: [f32; 3] = [0.66, 1.0, 0.82];

fn project(pos: Pos) -> [f64; 2] {
    [0, 1].map(|n| (0..3).map(|a| f64::from(pos[a]) * STEPS[a][n]).sum())
}

struct Painter<'a> {
    world: &'a dyn AnyWorld,
    canvas: Canvas,
    depths: Vec<f32>,
    scale: f64,
    /// The projected point at the canvas's top left corner.
    corner: [f64; 2],
}

pub(super) fn draw(world: &dyn AnyWorld, colour: &dyn Fn(Pos, u32) -> Rgb) -> Canvas {
    let (mut low, mut high, mut solids) = ([f64::MAX; 2], [f64::MIN; 2], 0);
    world.solids_in(world.bounds(), &mut |pos, _| {
        let point = project(pos);
        (low, high) = (
            [0, 1].map(|n| low[n].min(point[n] - 1.1)),
            [0, 1].map(|n| high[n].max(point[n] + 1.0)),
        );
        solids += 1;
    });
    if solids == 0 {
        return Canvas::new(WIDTH as usize / 2, MARGIN as usize);
    }
    let [width, height] = [0, 1].map(|n| high[n] - low[n]);
    let scale = ((WIDTH - 2.0 * MARGIN) / width).min((MAX_HEIGHT - 2.0 * MARGIN) / height);
    let canvas = Canvas::new(WIDTH as usize, (height * scale + 2.0 * MARGIN) as usize);
    let corner = [low[0] - (WIDTH / scale - width) / 2.0, low[1] - MARGIN / scale];
    let mut painter =
        Painter { world, depths: vec![f32::MIN; canvas.pixels.len()], canvas, scale, corner };
    let mut progress = Progress::new("drawing", solids);
    world.solids_in(world.bounds(), &mut |pos, raw| {
        for axis in Axis::ALL {
            if !painter.is_solid(pos, &[(axis, 1)]) {
                painter.face(pos, axis, colour(pos, raw));
            }
        }
        progress.advance(1);
    });
    painter.canvas.halved()
}

impl Painter<'_> {
    fn is_solid(&self, mut pos: Pos, steps: &[(Axis, i32)]) -> bool {
        steps.iter().for_each(|&(axis, step)| pos[axis] = pos[axis].wrapping_add(step));
        self.world.get(pos) != 0
    }

    fn face(&mut self, pos: Pos, axis: Axis, colour: Rgb) {
        let [u, v] = axis.others();
        // Each corner is darkened by the cells that stand around it.
        let shades = [(-1, -1), (1, -1), (-1, 1), (1, 1)].map(|(du, dv)| {
            let around = [(du, 0), (0, dv), (du, dv)].into_iter();
            1.0 - 0.13
                * around
                    .filter(|&(du, dv)| self.is_solid(pos, &[(axis, 1), (u, du), (v, dv)]))
                    .count() as f32
        });
        let origin =
            [0, 1].map(|n| (project(pos)[n] + STEPS[axis][n] - self.corner[n]) * self.scale);
        let [along_u, along_v] = [u, v].map(|a| STEPS[a].map(|step| step * self.scale));
        let area = along_u[0] * along_v[1] - along_u[1] * along_v[0];
        let span = |n: usize| {
            let (back, forth) = (
                along_u[n].min(0.0) + along_v[n].min(0.0),
                along_u[n].max(0.0) + along_v[n].max(0.0),
            );
            (origin[n] + back) as usize..=(origin[n] + forth) as usize
        };
        let depth = (0..3).map(|a| pos[a].abs_diff(self.world.bounds().min[a]) as f32).sum();
        for (x, y) in span(1).flat_map(|y| span(0).map(move |x| (x, y))) {
            let [dx, dy] = [x as f64 + 0.5 - origin[0], y as f64 + 0.5 - origin[1]];
            let (s, t) = (
                (dx * along_v[1] - dy * along_v[0]) / area,
                (dy * along_u[0] - dx * along_u[1]) / area,
            );
            // A face smaller than a pixel still gets one, so that a lone cell of a huge scene shows.
            let inside = self.scale < 1.0 || [s, t].iter().all(|n| (-1e-6..=1.000_001).contains(n));
            let index = y * self.canvas.width + x;
            if inside && self.depths.get(index).is_some_and(|&nearest| depth >= nearest) {
                let mix = |a: f32, b: f32, by: f64| a + (b - a) * by.clamp(0.0, 1.0) as f32;
                let shade = LIGHT[axis]
                    * mix(mix(shades[0], shades[1], s), mix(shades[2], shades[3], s), t);
                (self.canvas.pixels[index], self.depths[index]) =
                    (colour.map(|channel| channel * shade), depth);
            }
        }
    }
}
