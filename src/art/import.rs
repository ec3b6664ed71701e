//! The settings for reading a file, and reading it.

use std::path::Path;
use std::string::String;

use super::error::{Error, ErrorKind};
use super::format::{Format, read_file};
use super::placement::Placement;
use super::scene::Scene;
use super::settings::{Settings, matches};
use super::warning::Warning;
use super::{json, native, vox};
use crate::grid::Pos;

/// How to read a file. Each setting matches the tool's flag of the same name, which messages name.
///
/// ```
/// use pocketvox::art::Import;
///
/// let map = r#"{"version": 1, "layers": [
///     {"visible": true, "order": 0, "voxels": {"5,-3,5": {"block": 7}}}]}"#;
/// let scene = Import::new().edge(8).offset([-5, 3, -5]).read(map.as_bytes())?;
/// assert_eq!(scene.world.get([0, 0, 0]), 7 << 8);
/// # Ok::<(), pocketvox::art::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Import {
    settings: Settings,
    ram_limit: Option<usize>,
}

impl Default for Import {
    fn default() -> Self {
        Self::new()
    }
}

impl Import {
    /// Keeps the file's coordinates, and its edge if it has one.
    pub const fn new() -> Self {
        Self { settings: Settings::DEFAULT, ram_limit: None }
    }

    /// The chunk edge: 8, 10, 16 or 32. Without it, an editor's file gets 16.
    pub fn edge(mut self, edge: impl Into<Option<usize>>) -> Self {
        self.settings.edge = edge.into();
        self
    }

    /// Moves the art and its markers by this many cells. The old cells stay where they are when the
    /// art grows, so saves still fit.
    pub fn offset(mut self, offset: impl Into<Option<Pos>>) -> Self {
        self.settings.offset = offset.into();
        self
    }

    /// Moves the art and its markers so that the lowest corner of the box around its solid cells and
    /// records lies here. The corner of a chunk often saves RAM.
    ///
    /// That corner shifts when the art grows. So together with an [identity](Self::identity) it is
    /// refused, and the error gives the [offset](Self::offset) that makes the same move.
    pub fn origin(mut self, origin: impl Into<Option<Pos>>) -> Self {
        self.settings.origin = origin.into();
        self
    }

    /// The level's identity, so that saves outlive a mended level.
    pub fn identity(mut self, identity: impl Into<Option<u32>>) -> Self {
        self.settings.identity = identity.into();
        self
    }

    /// Which numbers become kinds if a MagicaVoxel palette was reordered: the indices in the file,
    /// which reordering never changes, or else those that the editor shows.
    ///
    /// Without this call they are those shown. But with an [identity](Self::identity), whose saves
    /// hold kinds, a reordered palette is refused until you choose.
    pub fn stored_indices(mut self, stored_indices: bool) -> Self {
        self.settings.stored_indices = Some(stored_indices);
        self
    }

    /// Leaves out the voxels of MagicaVoxel objects of this name, and keeps their markers. A final
    /// `*` stands for any ending. Call it once for each name.
    pub fn marker_only(mut self, name: impl Into<String>) -> Self {
        self.settings.marker_only.push(name.into());
        self
    }

    /// Refuses a level that needs more bytes than this when it is fully loaded into a world.
    pub fn ram_limit(self, bytes: impl Into<Option<usize>>) -> Self {
        Self { ram_limit: bytes.into(), ..self }
    }

    /// Has long work, here and on the scene, call `report` with what it is doing, how much is done
    /// and how much there is. Each piece of work ends with a call in which the two are equal.
    pub fn progress(mut self, report: fn(&'static str, u64, u64)) -> Self {
        self.settings.report = report;
        self
    }

    /// Reads a file of any [`Format`].
    ///
    /// # Errors
    /// As [`Self::read`] and [`read_file`], with the file's name.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Scene, Error> {
        let path = path.as_ref();
        read_file(path).and_then(|bytes| self.read(&bytes)).map_err(|error| error.about(path))
    }

    /// Reads the bytes of a file of any [`Format`].
    ///
    /// # Errors
    /// If they are damaged or pass a limit, or the settings would put saves at risk.
    pub fn read(&self, bytes: &[u8]) -> Result<Scene, Error> {
        let settings = &self.settings;
        let mut scene = match Format::of(bytes)? {
            Format::Vch => self.arrange(native::read_vch(bytes, settings.report)?),
            Format::Vwr => self.arrange(native::read_vwr(bytes, settings.report)?),
            Format::Pvx => self.arrange(native::read_pvx(bytes, settings.report)?),
            Format::Vox => vox::read(bytes, settings),
            Format::Json => json::read(bytes, settings),
        }?;
        scene.identity = settings.identity.or(scene.identity);
        for name in &settings.marker_only {
            if !scene.markers.iter().any(|marker| matches(name, &marker.name)) {
                scene.warnings.push(Warning::NoSuchMarker(name.clone()));
            }
        }
        match (scene.world.used_bytes(), self.ram_limit) {
            (needed, Some(limit)) if needed > limit => Err(Error::new(
                ErrorKind::OverBudget { needed },
                format_args!(
                    "needs {needed} bytes of RAM, {} over the limit of {limit}",
                    needed - limit
                ),
            )),
            _ => Ok(scene),
        }
    }

    /// Gives a level that came in chunks of its own the edge and the place that were asked for.
    fn arrange(&self, scene: Scene) -> Result<Scene, Error> {
        let edge = self.settings.edge.unwrap_or(scene.world.edge());
        // Finding the corner reads the level, and only an origin needs it.
        let corner = self.settings.origin.and_then(|_| scene.corner());
        let placement = self.settings.placement(corner)?;
        if edge == scene.world.edge() && placement == Placement::UNMOVED {
            return Ok(scene);
        }
        scene.placed(edge, placement)
    }
}
