//! A level of any format, loaded with its side data.

use std::path::{Path, PathBuf};

use pocketvox::codec::{ChunkView, Cursor, VwrHeader, VwrReader};
use pocketvox::level::{Extras, Level};
use pocketvox::world::{Air, Base, Scratch, Step};
use pocketvox::{Block, Error, Region, World};

use crate::any_world::{AnyWorld, Edge, HostWorld, Raw, copy_of, with_edge, with_types};
use crate::failure::{Failure, about};
use crate::input::{Format, Input};
use crate::progress::Progress;
use crate::{demo, import};

pub(crate) struct Scene {
    pub(crate) name: PathBuf,
    pub(crate) world: Box<dyn AnyWorld>,
    pub(crate) colours: Option<Vec<[u8; 4]>>,
    pub(crate) vwr_header: Option<VwrHeader>,
    /// The identity in the `.pvx` file that it came from.
    pub(crate) identity: Option<u32>,
    /// The same, but it stays when the scene is changed so that old saves no longer apply.
    pub(crate) original_identity: Option<u32>,
    /// The sections of that file which this release does not know.
    pub(crate) unknown_sections: Vec<String>,
}

impl Scene {
    pub(crate) fn new(name: &Path, world: Box<dyn AnyWorld>) -> Self {
        Self {
            name: name.to_owned(),
            world,
            colours: None,
            vwr_header: None,
            identity: None,
            original_identity: None,
            unknown_sections: Vec::new(),
        }
    }

    pub(crate) fn demo() -> Result<Self, Failure> {
        Ok(Self {
            colours: Some(demo::COLOURS.to_vec()),
            ..Self::new(Path::new("demo level"), Box::new(demo::world()?))
        })
    }

    /// A file, or the demo level without one.
    pub(crate) fn open(path: Option<&Path>, edge: Option<Edge>) -> Result<Self, Failure> {
        match path {
            Some(path) => Self::load(&Input::read(path)?, edge),
            None => Self::demo()?.with_edge(edge),
        }
    }

    pub(crate) fn load(input: &Input<'_>, edge: Option<Edge>) -> Result<Self, Failure> {
        let Input { path, bytes, .. } = input;
        about(path, || {
            let mut scene = match input.format {
                Format::Vch => Self::new(
                    path,
                    with_edge!(stated_edge(bytes, 5)?, EDGE => load_vch::<EDGE>(bytes))?,
                ),
                Format::Vwr => load_vwr(path, bytes)?,
                Format::Pvx => {
                    with_types!(bytes.get(5) == Some(&4), stated_edge(bytes, 6)?, V, EDGE => load_pvx::<V, EDGE>(path, bytes))?
                }
                Format::Vox => import::vox::load(path, bytes, edge.unwrap_or(Edge::Sixteen))?,
                Format::Json => import::json::load(path, bytes, edge.unwrap_or(Edge::Sixteen))?,
                Format::Save | Format::Banks => {
                    return Err(Failure::new(
                        "a save is not a level; `pocketvox patch` makes one from it and its base",
                    ));
                }
            };
            scene = scene.with_edge(edge)?;
            scene.world.compact();
            Ok(scene)
        })
    }

    /// The same side data around other cells, which old saves do not fit.
    #[allow(dead_code)]
    pub(crate) fn edited<A: Base<EDGE, Voxel: Raw>, const EDGE: usize>(
        self,
        world: &World<A, Vec<u8>, EDGE>,
    ) -> Result<Self, Failure> {
        let world = copy_of::<EDGE, EDGE, _, _>(world, world.bounds(), [0; 3])?;
        Ok(Self { world, identity: None, ..self })
    }

    pub(crate) fn with_edge(mut self, edge: Option<Edge>) -> Result<Self, Failure> {
        if let Some(edge) = edge.filter(|&edge| edge as usize != self.world.edge()) {
            self.world = self.world.rechunk(edge, self.extent(), [0; 3])?;
            // A save names chunks, so it cannot outlive a change of their size.
            self.identity = None;
        }
        Ok(self)
    }

    /// The cells that count as the level. One from VWR1 keeps its cube in chunks of any edge.
    pub(crate) fn extent(&self) -> Region {
        let cube = self.vwr_header.map(|header| header.bounds());
        let fits = |cube: &Region| {
            self.world.bounds().encloses(*cube)
                && (*cube == self.world.bounds() || cube.encloses(self.world.contents()))
        };
        cube.filter(fits).unwrap_or(self.world.bounds())
    }

    pub(crate) fn extras(&self) -> Extras<'_> {
        let mut extras = Extras::default();
        (extras.colours, extras.vwr_header, extras.identity) =
            (self.colours.as_deref(), self.vwr_header, self.identity);
        extras
    }
}

/// The edge at byte `at`. A file too short to have one goes on to the decoder, which says so.
pub(crate) fn stated_edge(bytes: &[u8], at: usize) -> Result<Edge, Failure> {
    let edge = Edge::new(bytes.get(at).map_or(10, |&edge| edge.into()));
    about(Path::new(&format!("byte {at}")), || edge)
}

fn load_vch<const EDGE: usize>(bytes: &[u8]) -> Result<Box<dyn AnyWorld>, Error> {
    let view = ChunkView::<EDGE>::open(bytes)?;
    let mut world = HostWorld::<Block, EDGE>::over_air(Vec::new(), Region::at([0; 3]))?;
    world.put_chunk([0; 3], &view, view.records())?;
    Ok(Box::new(world))
}

/// A table row takes 20 bytes, so this many bits are enough for any file of this size.
pub(crate) fn vwr_seen_bits(file: &[u8]) -> Vec<u8> {
    vec![0; file.len() / 160 + 1]
}

fn load_vwr(path: &Path, bytes: &[u8]) -> Result<Scene, Error> {
    let mut seen = vwr_seen_bits(bytes);
    let mut reader = VwrReader::open(Cursor::new(bytes), &mut seen)?;
    let mut world = World::new(Air::new(), Vec::new());
    let mut progress = Progress::new("loading chunks", reader.rows_left() as u64);
    while world.load_vwr(&mut reader, 256, &mut Scratch::new())? == Step::Pending {
        progress.advance(256);
    }
    Ok(Scene { vwr_header: Some(reader.header()), ..Scene::new(path, Box::new(world)) })
}

fn load_pvx<V: Raw, const EDGE: usize>(path: &Path, bytes: &[u8]) -> Result<Scene, Error> {
    let level = Level::<V, EDGE>::open(bytes)?;
    Ok(Scene {
        colours: level.colours().map(<[_]>::to_vec),
        vwr_header: level.vwr_header(),
        identity: Some(level.identity()),
        original_identity: Some(level.identity()),
        unknown_sections: level
            .unknown_sections()
            .map(|(tag, _)| tag.escape_ascii().to_string())
            .collect(),
        ..Scene::new(
            path,
            copy_of::<EDGE, EDGE, _, _>(&World::over(level, Vec::new())?, level.bounds(), [0; 3])?,
        )
    })
}
