//! A lit picture from an eye, through the library's view and light alone.
//!
//! Faces come nearest first, so there is no depth buffer: each pixel only remembers how much of what
//! lies behind it can still show.

use std::convert::Infallible;
use std::ops::ControlFlow;

use pocketvox::level::Material;
use pocketvox::light::{Light, Lighting, Optics};
use pocketvox::mesh::Class;
use pocketvox::view::{self, Seen};
use pocketvox::{Cells, Error, Voxel, grid};

use super::camera::{Camera, SCREEN, Vector, dot};
use super::canvas::{Canvas, Rgb};

const EDGE: usize = 16;
const REACH: usize = 15;
type Cube<'a> = Light<'a, EDGE, REACH>;

const ZENITH: Rgb = [84.0, 140.0, 220.0];
const HORIZON: Rgb = [206.0, 226.0, 244.0];
const DARKNESS: Rgb = [0.10, 0.11, 0.16];
const DAYLIGHT: Rgb = [0.94, 0.92, 0.84];
const LAMPLIGHT: Rgb = [1.0, 0.72, 0.36];
/// The share of the daylight that each face gets, from −X to +Z.
const SUN: [f32; 6] = [0.70, 0.80, 0.55, 1.0, 0.62, 0.88];

/// How a value looks.
#[derive(Clone, Copy)]
pub(super) struct Paint {
    pub(super) kind: u32,
    pub(super) colour: Rgb,
    pub(super) material: Material,
}

/// A face with the light at its corners.
struct Lit<V> {
    seen: Seen<V>,
    corners: [Rgb; 4],
}

/// The picture, and how many faces are in it.
pub(super) fn draw<V: Voxel>(
    cells: &dyn Cells<Voxel = V>,
    camera: &Camera,
    paint: &dyn Fn(V) -> Paint,
) -> Result<(Canvas, usize), Error> {
    let classify = |value| match value {
        _ if value == V::AIR => Class::NotCube,
        _ if paint(value).material.is_glass() => Class::SeeThrough,
        _ => Class::Opaque,
    };
    let view = camera.view.with_materials(|a, b| paint(a).kind == paint(b).kind);
    let (mut scratch, mut faces) = (vec![0; view::scratch_words(camera.range)], Vec::new());
    let ControlFlow::<Infallible>::Continue(()) =
        view.faces(&cells, classify, &mut scratch, |seen| {
            faces.push(Lit { seen, corners: [[0.0; 3]; 4] });
            ControlFlow::Continue(())
        })?;
    light(cells, &mut faces, paint)?;

    let [width, height] = SCREEN.map(usize::from);
    let (mut canvas, mut showing) = (Canvas::new(width, height), vec![1.0; width * height]);
    canvas.pixels.fill([0.0; 3]);
    for face in &faces {
        draw_face(&mut canvas, &mut showing, camera, face, paint(face.seen.value));
    }
    for (index, (pixel, showing)) in canvas.pixels.iter_mut().zip(showing).enumerate() {
        let sky = sky(camera.ray([index % width, index / width]));
        *pixel = [0, 1, 2].map(|c| pixel[c] + sky[c] * showing);
    }
    Ok((canvas.halved(), faces.len()))
}

/// Lights the faces a cube at a time.
fn light<V: Voxel>(
    cells: &dyn Cells<Voxel = V>,
    faces: &mut [Lit<V>],
    paint: &dyn Fn(V) -> Paint,
) -> Result<(), Error> {
    let lighting = Lighting::new(|value| match paint(value).material {
        _ if value == V::AIR => Optics::CLEAR,
        material => {
            let optics = if material.is_glass() { Optics::CLEAR } else { Optics::OPAQUE };
            optics.glowing(if material.glows() { 8 + material.emission / 32 } else { 0 })
        }
    });
    let cube = |face: &&mut Lit<V>| grid::split::<EDGE>(face.seen.pos).0;
    let (mut faces, mut scratch): (Vec<_>, _) = (faces.iter_mut().collect(), vec![0; Cube::WORDS]);
    faces.sort_by_key(cube);
    for group in faces.chunk_by_mut(|a, b| cube(a) == cube(b)) {
        let light = Cube::of_chunk(&cells, cube(&group[0]), &lighting, &mut scratch)?;
        for face in group {
            face.corners = corner_light(&light, &face.seen).ok_or(Error::OutOfBounds)?;
        }
    }
    Ok(())
}

/// Each corner takes the mean of the lit cells that meet there, and is darkened by its occlusion.
fn corner_light<V>(light: &Cube<'_>, seen: &Seen<V>) -> Option<[Rgb; 4]> {
    let (cell, [u, v]) = (grid::split::<EDGE>(seen.pos).1, seen.face.axis().others());
    let occlusion = light.shade(cell.map(|n| n as u8), seen.face)?.occlusion.corners();
    let mut corners = [[0.0; 3]; 4];
    for ((lit, corner), occlusion) in corners.iter_mut().zip(seen.corners()).zip(occlusion) {
        let (mut sum, mut count) = ([0.0; 2], 0.0f32);
        // A closed corner hides the cell behind it.
        for (du, dv) in
            [(0, 0), (1, 0), (0, 1), (1, 1)].into_iter().take(4 - occlusion as usize / 3)
        {
            let mut near = [0, 1, 2].map(|a| cell[a] + seen.face.normal()[a]);
            near[u] += du * (2 * i32::from(corner[u]) - 1);
            near[v] += dv * (2 * i32::from(corner[v]) - 1);
            let level = light.at(near)?;
            if level.sky > 0 || (du, dv) == (0, 0) || occlusion == 0 {
                sum = [sum[0] + f32::from(level.sky), sum[1] + f32::from(level.block)];
                count += 1.0;
            }
        }
        let [sky, lamp] = sum.map(|sum| (sum / count / REACH as f32).powi(2));
        let (day, open) = (sky * SUN[seen.face], 1.0 - 0.15 * f32::from(occlusion));
        let lamp = lamp * (1.0 - 0.8 * sky);
        *lit = [0, 1, 2].map(|c| (DARKNESS[c] + DAYLIGHT[c] * day + LAMPLIGHT[c] * lamp) * open);
    }
    Some(corners)
}

fn draw_face<V>(
    canvas: &mut Canvas,
    showing: &mut [f32],
    camera: &Camera,
    Lit { seen, corners }: &Lit<V>,
    paint: Paint,
) {
    let (axis, [u, v]) = (seen.face.axis(), seen.face.axis().others());
    let offsets = seen.corners().map(|corner| camera.offset(seen.pos, corner));
    let opacity = 1.0 - f32::from(paint.material.transparency).min(216.0) / 255.0;
    // Opaque faces overlap by a hair, so that no ray slips between two. Glass would show it.
    let inside = if paint.material.is_glass() { 0.0..1.0 } else { -1e-7..1.000_000_1 };
    let mut lights = [[0.0; 3]; 4];
    for (corner, light) in seen.corners().iter().zip(corners) {
        lights[usize::from(corner[u] + 2 * corner[v])] =
            if paint.material.glows() { [1.0; 3] } else { *light };
    }
    let ([columns, rows], grain) = (camera.cover(offsets), grain(seen));
    for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
        let index = y * canvas.width + x;
        if showing[index] < 0.002 {
            continue;
        }
        let ray = camera.ray([x, y]);
        let along = offsets[0][axis] / ray[axis];
        let [s, t] = [u, v].map(|a| ray[a] * along - offsets[0][a]);
        if along > 0.0 && inside.contains(&s) && inside.contains(&t) {
            let light = mix(mix(lights[0], lights[1], s), mix(lights[2], lights[3], s), t);
            let colour = [0, 1, 2].map(|c| (paint.colour[c] * light[c] * grain).min(255.0));
            let haze = (along * dot(ray, ray).sqrt() / f64::from(camera.range)).min(1.0);
            let (colour, share) = (mix(colour, sky(ray), haze * haze), showing[index] * opacity);
            canvas.pixels[index] = [0, 1, 2].map(|c| canvas.pixels[index][c] + colour[c] * share);
            showing[index] -= share;
        }
    }
}

/// A slight tint of each cell's own, which shows the size of things.
fn grain<V>(seen: &Seen<V>) -> f32 {
    let mixed =
        |hash: u32, &part: &i32| (hash ^ hash >> 15 ^ part as u32).wrapping_mul(0x9E37_79B9);
    0.965 + (seen.pos.iter().fold(1, mixed) >> 30) as f32 * 0.015
}

fn sky(ray: Vector) -> Rgb {
    mix(HORIZON, ZENITH, (ray[1] / dot(ray, ray).sqrt() * 1.6 + 0.1).clamp(0.0, 1.0))
}

fn mix(from: Rgb, to: Rgb, share: f64) -> Rgb {
    [0, 1, 2].map(|c| from[c] + (to[c] - from[c]) * share as f32)
}
