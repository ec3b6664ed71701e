//! Placing an editor's voxels and markers in a world, within the limits.

use std::boxed::Box;
use std::string::String;
use std::vec::Vec;

use super::any_world::{AnyWorld, any_blank};
use super::error::Error;
use super::placement::{Point, narrow};
use super::progress::Progress;
use super::scene::Scene;
use super::settings::Settings;
use crate::grid::{Pos, Region};
use crate::level::Marker;

/// Voxels that a file may place, overlaps included, unless it holds more itself.
const MAX_PLACED: u64 = 1 << 25;
/// Thinly scattered voxels can cost far more than their number suggests.
const MAX_WORLD_BYTES: usize = 128 << 20;
/// A scene graph can use one long name many times.
const MAX_MARKER_BYTES: usize = 32 << 20;
const DEFAULT_EDGE: usize = 16;

/// What a file will place, found without placing it.
#[derive(Default)]
pub(super) struct Outline {
    corners: Option<[Point; 2]>,
    pub(super) voxels: u64,
}

impl Outline {
    pub(super) fn include(&mut self, point: Point) {
        let [min, max] = self.corners.get_or_insert([point; 2]);
        for a in 0..3 {
            (min[a], max[a]) = (min[a].min(point[a]), max[a].max(point[a]));
        }
    }
}

pub(super) struct Canvas<'a> {
    settings: &'a Settings,
    world: Box<dyn AnyWorld>,
    offset: Point,
    max_bytes: usize,
    markers: Vec<Marker<String>>,
    marker_bytes: usize,
    progress: Progress,
}

impl<'a> Canvas<'a> {
    pub(super) fn new(
        settings: &'a Settings,
        outline: &Outline,
        packed: bool,
        file_len: usize,
    ) -> Result<Self, Error> {
        if outline.voxels > MAX_PLACED.max(file_len as u64 / 4) {
            return Err(Error::limit(format_args!(
                "the scene places {} voxels, above the limit of {MAX_PLACED}",
                outline.voxels
            )));
        }
        let corner = outline.corners.map(|[min, _]| min);
        let offset = settings.placement(corner)?.offset(corner);
        let cells = match outline.corners {
            Some([min, max]) => {
                Region::new(narrow(min, offset, "a voxel")?, narrow(max, offset, "a voxel")?)
            }
            None => Region::EMPTY,
        };
        Ok(Self {
            settings,
            world: any_blank(packed, settings.edge.unwrap_or(DEFAULT_EDGE), cells)?,
            offset,
            max_bytes: MAX_WORLD_BYTES.max(file_len),
            markers: Vec::new(),
            marker_bytes: 0,
            progress: Progress::new(settings.report, "placing voxels", outline.voxels),
        })
    }

    /// The outline holds every point that is placed, so each fits.
    fn cell(&self, point: Point) -> Pos {
        [0, 1, 2].map(|a| (point[a] + self.offset[a]) as i32)
    }

    pub(super) fn get(&self, point: Point) -> u32 {
        self.world.get(self.cell(point))
    }

    pub(super) fn put(&mut self, point: Point, raw: u32) -> Result<(), Error> {
        self.world.set(self.cell(point), raw)?;
        if self.world.used_bytes() > self.max_bytes {
            return Err(Error::limit(
                "the scene needs more than the limit of 128 MiB; try a smaller --edge",
            ));
        }
        self.progress.advance(1);
        Ok(())
    }

    pub(super) fn mark(&mut self, name: &str, point: Point) -> Result<(), Error> {
        self.marker_bytes += name.len();
        if name.len() > usize::from(u16::MAX) || self.marker_bytes > MAX_MARKER_BYTES {
            return Err(Error::limit(
                "the objects' names pass the limit of 65,535 bytes each or 32 MiB in all",
            ));
        }
        let pos = narrow(point, self.offset, "a named object")?;
        self.markers.push(Marker { name: name.into(), pos });
        Ok(())
    }

    pub(super) fn finish(mut self) -> Scene {
        self.world.compact();
        Scene { markers: self.markers, ..Scene::around(self.world, self.settings.report) }
    }
}
