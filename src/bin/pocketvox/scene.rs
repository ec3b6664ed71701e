//! Opening a level as the flags say, and telling the user what was left out.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use pocketvox::art::{self, Import};
use pocketvox::world::Base;
use pocketvox::{Pos, World};

use crate::any_world::Edge;
use crate::failure::{Failure, about, warn};
use crate::input::{Format, Input};
use crate::{demo, progress, units};

/// How to read a level.
#[derive(clap::Args, Clone, Default)]
pub(crate) struct Reading {
    /// The chunk edge [default: the file's, or 16 for .vox and .json]
    #[arg(long)]
    pub(crate) edge: Option<Edge>,
    /// Move the level by this much
    #[arg(long, value_name = "X,Y,Z", value_parser = units::parse_position, allow_hyphen_values = true)]
    #[arg(conflicts_with = "origin")]
    pub(crate) offset: Option<Pos>,
    /// Move the level so that its lowest corner lies here; 0,0,0 often saves RAM. Not with --identity
    #[arg(long, value_name = "X,Y,Z", value_parser = units::parse_position, allow_hyphen_values = true)]
    pub(crate) origin: Option<Pos>,
    /// The level's identity in hex, so that saves outlive a mended level [default: the file's, or a
    /// checksum of its contents]
    #[arg(long, value_name = "HEX", value_parser = units::parse_identity)]
    pub(crate) identity: Option<u32>,
    /// Take kinds from the indices in a .vox file, even if its palette was reordered in the editor
    #[arg(long)]
    pub(crate) stored_indices: bool,
    /// Take kinds from the numbers that the editor shows. With --identity, a reordered palette needs
    /// this or --stored-indices
    #[arg(long, conflicts_with = "stored_indices")]
    pub(crate) shown_indices: bool,
    /// Keep only the markers of .vox objects of this name, not their voxels; a final * matches any
    /// ending. May be repeated
    #[arg(long, value_name = "NAME")]
    pub(crate) marker_only: Vec<String>,
}

impl Reading {
    pub(crate) fn import(&self) -> Import {
        let mut import = Import::new()
            .edge(self.edge.map(|edge| edge as usize))
            .offset(self.offset)
            .origin(self.origin)
            .identity(self.identity)
            .progress(progress::report);
        if self.stored_indices || self.shown_indices {
            import = import.stored_indices(self.stored_indices);
        }
        self.marker_only.iter().fold(import, Import::marker_only)
    }

    pub(crate) fn moves(&self) -> bool {
        self.origin.is_some() || self.offset.is_some()
    }

    /// A file, or the demo level without one.
    pub(crate) fn open(&self, path: Option<&Path>) -> Result<Scene, Failure> {
        if let Some(path) = path {
            return Scene::load(&Input::read(path)?, &self.import());
        }
        let mut art = art::Scene::new(&demo::world()?)?;
        art.colours = Some(demo::COLOURS.to_vec());
        if self.edge.is_some() || self.moves() {
            // The flags apply as they would to the file that `pocketvox demo` writes.
            let mut file = Vec::new();
            art.write(art::Format::Pvx, &mut file)?;
            art = self.import().read(&file)?;
        }
        Ok(Scene { name: "demo level".into(), art })
    }
}

/// A level, and what to call it in messages.
pub(crate) struct Scene {
    pub(crate) name: PathBuf,
    art: art::Scene,
}

impl Deref for Scene {
    type Target = art::Scene;

    fn deref(&self) -> &art::Scene {
        &self.art
    }
}

impl Scene {
    /// [`Reading::open`] with no flag but the edge.
    pub(crate) fn open(path: Option<&Path>, edge: Option<Edge>) -> Result<Self, Failure> {
        Reading { edge, ..Reading::default() }.open(path)
    }

    pub(crate) fn load(input: &Input<'_>, import: &Import) -> Result<Self, Failure> {
        let art = about(input.path, || match input.format {
            Format::Level(_) => Ok(import.read(&input.bytes)?),
            _ => Err(Failure::new(
                "a save is not a level; `pocketvox patch` makes one from it and its base",
            )),
        })?;
        art.warnings.iter().for_each(|warning| warn(input.path, warning));
        Ok(Self { name: input.path.into(), art })
    }

    /// The same side data around other cells, which old saves do not fit.
    pub(crate) fn edited<A: Base<EDGE>, const EDGE: usize>(
        mut self,
        world: &World<A, Vec<u8>, EDGE>,
    ) -> Result<Self, Failure> {
        (self.art.world, self.art.identity) = (art::Scene::new(world)?.world, None);
        Ok(self)
    }
}
