//! The settings for reading a file, and reading it.

use std::path::Path;
use std::string::String;
use std::vec::Vec;

use super::canvas::{Drawn, Rules};
use super::error::{Error, ErrorKind};
use super::format::{Format, read_file};
use super::progress::{Report, unreported};
use super::scene::Scene;
use super::warning::Warning;
use super::{json, native, vox};
use crate::grid::Pos;
use crate::level::{self, Extras};

/// How to read a file. Each setting matches the tool's flag of the same name, which messages name.
///
/// ```
/// use pocketvox::art::Import;
///
/// let map = r#"{"version": 1, "layers": [
///     {"visible": true, "order": 0, "voxels": {"5,-3,5": {"block": 7}}}]}"#;
/// let scene = Import::new().edge(8).origin([0, 0, 0]).read(map.as_bytes())?;
/// assert_eq!(scene.world.get([0, 0, 0]), 7 << 8);
/// # Ok::<(), pocketvox::art::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Import {
    pub(super) edge: Option<usize>,
    pub(super) origin: Option<Pos>,
    pub(super) stored_indices: bool,
    pub(super) report: Report,
    identity: Option<u32>,
    marker_only: Vec<String>,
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
        Self {
            edge: None,
            origin: None,
            stored_indices: false,
            report: unreported,
            identity: None,
            marker_only: Vec::new(),
            ram_limit: None,
        }
    }

    /// The chunk edge: 8, 10, 16 or 32. Without it, an editor's file gets 16.
    pub fn edge(self, edge: impl Into<Option<usize>>) -> Self {
        Self { edge: edge.into(), ..self }
    }

    /// Moves the art so that the lowest corner of the box around its solid cells and records lies
    /// here. Markers move with it. The corner of a chunk often saves RAM, but saves that were made
    /// before the move no longer fit.
    pub fn origin(self, origin: impl Into<Option<Pos>>) -> Self {
        Self { origin: origin.into(), ..self }
    }

    /// The level's identity, so that saves outlive a mended level.
    pub fn identity(self, identity: impl Into<Option<u32>>) -> Self {
        Self { identity: identity.into(), ..self }
    }

    /// Takes kinds from the colour indices in a MagicaVoxel file, even where the editor shows others
    /// because the palette was reordered. The first release did so.
    pub fn stored_indices(self, stored_indices: bool) -> Self {
        Self { stored_indices, ..self }
    }

    /// Leaves out the voxels of MagicaVoxel objects of this name, and keeps their markers. A final
    /// `*` stands for any ending. Call it once for each name.
    pub fn marker_only(mut self, name: impl Into<String>) -> Self {
        self.marker_only.push(name.into());
        self
    }

    /// Refuses a level that needs more bytes than this when it is fully loaded into a world.
    pub fn ram_limit(self, bytes: impl Into<Option<usize>>) -> Self {
        Self { ram_limit: bytes.into(), ..self }
    }

    /// Has long work, here and on the scene, call `report` with what it is doing, how much is done
    /// and how much there is. Each piece of work ends with a call in which the two are equal.
    pub fn progress(self, report: fn(&'static str, u64, u64)) -> Self {
        Self { report, ..self }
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
    /// If they are damaged or pass a limit.
    pub fn read(&self, bytes: &[u8]) -> Result<Scene, Error> {
        let mut scene = match Format::of(bytes)? {
            Format::Vch => self.arrange(native::read_vch(bytes, self.report)?),
            Format::Vwr => self.arrange(native::read_vwr(bytes, self.report)?),
            Format::Pvx => self.arrange(native::read_pvx(bytes, self.report)?),
            Format::Vox => self.draw(&|rules| vox::read(bytes, self, rules)),
            Format::Json => self.draw(&|rules| json::read(bytes, self, rules)),
        }?;
        scene.identity = self.identity.or(scene.identity);
        for name in &self.marker_only {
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

    pub(super) fn only_marks(&self, object: &str) -> bool {
        self.marker_only.iter().any(|name| matches(name, object))
    }

    fn arrange(&self, scene: Scene) -> Result<Scene, Error> {
        let edge = self.edge.unwrap_or(scene.world.edge());
        if edge == scene.world.edge() && self.origin.is_none() {
            return Ok(scene);
        }
        scene.arranged(edge, self.origin)
    }

    /// Reads an editor's file, and warns if the first release made another level of it.
    fn draw(&self, read: &dyn Fn(Rules) -> Result<Drawn, Error>) -> Result<Scene, Error> {
        let Drawn { mut scene, rules_matter } = read(Rules::Current)?;
        // The first release had neither of the last two settings, so no game shipped with them.
        let may_lose_saves =
            self.identity.is_none() && self.origin.is_none() && self.marker_only.is_empty();
        // What it refused has no saves either.
        if rules_matter
            && may_lose_saves
            && let Ok(first) = read(Rules::FirstRelease)
        {
            let identity = |scene: &Scene| {
                level::inspect(&scene.world.to_pvx(&Extras::default())?).map(|info| info.identity)
            };
            let old = identity(&first.scene)?;
            if old != identity(&scene)? {
                scene.warnings.push(Warning::ReadOtherwiseBefore(old));
            }
        }
        Ok(scene)
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
}
