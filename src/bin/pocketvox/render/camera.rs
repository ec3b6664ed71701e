//! Where a first-person picture is taken from, and what its pixels look at.

use pocketvox::Pos;
use pocketvox::query::ONE;
use pocketvox::view::{Frustum, MAX_RANGE, View};

use crate::failure::Failure;
use crate::units::parse_list;

pub(super) type Vector = [f64; 3];

/// The picture is drawn at twice its final size.
pub(super) const SCREEN: [u16; 2] = [2400, 1350];

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "First person")]
pub(super) struct Options {
    /// Draw a lit picture from this point, in cells
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    #[arg(requires = "look", conflicts_with = "heat")]
    eye: Option<Vector>,
    /// The point in the middle of the picture
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    #[arg(requires = "eye")]
    look: Option<Vector>,
    /// The angle across the picture
    #[arg(long, value_name = "DEGREES", default_value_t = 75, requires = "eye")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..180))]
    fov: u32,
    /// How far the eye sees
    #[arg(long, value_name = "CELLS", default_value_t = MAX_RANGE, requires = "eye")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_RANGE)))]
    range: u32,
    /// Kinds to see through, besides those that the level's materials name
    #[arg(long, value_name = "KIND,…", value_parser = parse_kinds, requires = "eye")]
    glass: Vec<Kinds>,
    /// Kinds that glow, besides those that the level's materials name
    #[arg(long, value_name = "KIND,…", value_parser = parse_kinds, requires = "eye")]
    glow: Vec<Kinds>,
}

impl Options {
    pub(super) fn is_glass(&self, kind: u32) -> bool {
        self.glass.iter().any(|kinds| kinds.contains(&kind))
    }

    pub(super) fn glows(&self, kind: u32) -> bool {
        self.glow.iter().any(|kinds| kinds.contains(&kind))
    }
}

/// The kinds in one use of a flag.
type Kinds = Vec<u32>;

fn parse_kinds(text: &str) -> Result<Kinds, &'static str> {
    parse_list(text).ok_or("expected kinds, such as 5,6")
}

fn parse_point(text: &str) -> Result<Vector, &'static str> {
    let point = parse_list(text).and_then(|parts| Vector::try_from(parts).ok());
    let cells = f64::from(i32::MIN)..f64::from(i32::MAX);
    point
        .filter(|point| point.iter().all(|part| cells.contains(part)))
        .ok_or("expected three numbers within 32-bit coordinates, such as 12,3.5,-40")
}

pub(super) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn unit(vector: Vector) -> Option<Vector> {
    let length = dot(vector, vector).sqrt();
    (length > 0.0).then(|| vector.map(|part| part / length))
}

pub(super) struct Camera {
    pub(super) view: View,
    pub(super) range: u32,
    eye: Vector,
    /// Right, down and forward. A pixel is one unit wide at the `focal` distance.
    axes: [Vector; 3],
    focal: f64,
}

impl Camera {
    /// `None` if no eye was given.
    pub(super) fn new(options: &Options) -> Result<Option<Self>, Failure> {
        let (Some(eye), Some(look)) = (options.eye, options.look) else { return Ok(None) };
        let forward = unit([0, 1, 2].map(|a| look[a] - eye[a]))
            .ok_or_else(|| Failure::Usage("--look must be another point than --eye".into()))?;
        // The picture must be upright about the very direction and eye that the view gets.
        let direction = forward.map(|part| (part * 1e9) as i32);
        let eye = eye.map(|part| (part * ONE as f64) as i64);
        let f = direction.map(|part| f64::from(part) / 1e9);
        let r = unit([-f[2], 0.0, f[0]]).unwrap_or([1.0, 0.0, 0.0]);
        let down = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| f[i] * r[j] - f[j] * r[i]);
        Ok(Some(Self {
            view: View::new(eye, Frustum::looking(direction, options.fov, SCREEN)?, options.range)?,
            range: options.range,
            eye: eye.map(|part| part as f64 / ONE as f64),
            axes: [r, down, f],
            focal: f64::from(SCREEN[0]) / 2.0 / (f64::from(options.fov) / 2.0).to_radians().tan(),
        }))
    }

    /// A corner of a cell, counted from the eye.
    pub(super) fn offset(&self, cell: Pos, corner: [u8; 3]) -> Vector {
        [0, 1, 2].map(|a| f64::from(cell[a]) + f64::from(corner[a]) - self.eye[a])
    }

    /// The way through the middle of a pixel, not of unit length.
    pub(super) fn ray(&self, pixel: [usize; 2]) -> Vector {
        let [x, y] = [0, 1].map(|n| pixel[n] as f64 + 0.5 - f64::from(SCREEN[n]) / 2.0);
        let [right, down, forward] = self.axes;
        [0, 1, 2].map(|a| right[a] * x + down[a] * y + forward[a] * self.focal)
    }

    /// The columns and the rows of pixels that a polygon of offsets may cover.
    pub(super) fn cover(&self, corners: [Vector; 4]) -> [std::ops::Range<usize>; 2] {
        const NEAR: f64 = 1e-9;
        let corners = corners.map(|corner| self.axes.map(|axis| dot(axis, corner)));
        let (mut low, mut high) = ([f64::MAX; 2], [f64::MIN; 2]);
        for (from, to) in [0, 1, 2, 3].map(|n| (corners[n], corners[(n + 1) % 4])) {
            // An edge that passes behind the eye is cut there.
            let share = (NEAR - from[2]) / (to[2] - from[2]);
            let cut =
                [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share, NEAR];
            let points = [(from, from[2] >= NEAR), (cut, (from[2] < NEAR) != (to[2] < NEAR))];
            for (point, _) in points.into_iter().filter(|point| point.1) {
                for n in 0..2 {
                    let place = point[n] / point[2] * self.focal + f64::from(SCREEN[n]) / 2.0;
                    (low[n], high[n]) = (low[n].min(place), high[n].max(place));
                }
            }
        }
        [0, 1].map(|n| low[n] as usize..(high[n].ceil() as usize).min(SCREEN[n].into()))
    }
}
