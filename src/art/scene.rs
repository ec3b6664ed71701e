//! A level of any format, in memory with its side data.

use std::boxed::Box;
use std::string::String;
use std::vec::Vec;

use super::any_world::AnyWorld;
use super::copy::{Source, copy};
use super::error::{Error, cannot_hold, position};
use super::placement::{Placement, Point, narrow};
use super::progress::{Report, unreported};
use super::warning::Warning;
use crate::buffer::Buffer;
use crate::codec::VwrHeader;
use crate::grid::{Pos, Region};
use crate::level::{Extras, Marker, Material};
use crate::stored::Stored;
use crate::voxel::{Block, PackedVoxel};
use crate::world::{Base, World};

/// Cells and all that comes with them. [`Import`](super::Import) reads one from a file.
///
/// ```
/// use pocketvox::art::{Format, Import, Scene};
/// use pocketvox::level::Marker;
/// use pocketvox::{Block, Region, World};
///
/// let mut world = World::<_, _, 16>::over_air(Vec::new(), Region::new([-1; 3], [0; 3]))?;
/// world.set([-5, 2, 7], Block::of::<9>())?;
/// let mut scene = Scene::new(&world)?;
/// scene.markers.push(Marker { name: "spawn".into(), pos: [-5, 3, 7] });
///
/// let mut vox = Vec::new();
/// scene.write(Format::Vox, &mut vox)?;
/// let back = Import::new().read(&vox)?;
/// assert_eq!(back.world.typed::<Block, 16>()?.get([-5, 2, 7]), Some(Block::of::<9>()));
/// assert_eq!(back.markers, scene.markers);
/// # Ok::<(), pocketvox::art::Error>(())
/// ```
#[derive(Debug)]
pub struct Scene {
    /// Its cells and records, in the smallest buffer that holds them.
    pub world: Box<dyn AnyWorld>,
    /// Red, green, blue and alpha for each block kind or id.
    pub colours: Option<Vec<[u8; 4]>>,
    /// The named places.
    pub markers: Vec<Marker<String>>,
    /// The material of each block kind or id.
    pub materials: Vec<Material>,
    /// The header of the VWR1 file that it came from.
    pub vwr_header: Option<VwrHeader>,
    /// The identity to write. Without one, it is a checksum of the cells and records.
    pub identity: Option<u32>,
    /// What reading it left out or changed.
    pub warnings: Vec<Warning>,
    /// The identity that it was read with, which stays when it is changed.
    pub(super) original_identity: Option<u32>,
    pub(super) unknown_sections: Vec<[u8; 4]>,
    pub(super) finishes: Vec<Finish>,
    pub(super) report: Report,
}

/// An attribute of a MagicaVoxel material that a level has no place for, but a `.vox` file keeps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Finish {
    pub(super) kind: u16,
    pub(super) name: &'static str,
    pub(super) amount: f32,
}

impl Scene {
    /// A copy of a world's window, with no side data.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn new<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
        world: &World<A, B, EDGE>,
    ) -> Result<Self, Error> {
        let source = Source::new::<EDGE>(world, world.records());
        let copy = copy::<_, EDGE>(&source, world.bounds(), [0; 3], unreported)?;
        Ok(Self::around(Box::new(copy), unreported))
    }

    pub(super) fn around(world: Box<dyn AnyWorld>, report: Report) -> Self {
        Self {
            world,
            colours: None,
            markers: Vec::new(),
            materials: Vec::new(),
            vwr_header: None,
            identity: None,
            warnings: Vec::new(),
            original_identity: None,
            unknown_sections: Vec::new(),
            finishes: Vec::new(),
            report,
        }
    }

    /// The cells that count as the level. One from VWR1 keeps its cube in chunks of any edge.
    pub fn extent(&self) -> Region {
        let (cube, bounds) = (self.vwr_header.map(|header| header.bounds()), self.world.bounds());
        let fits = |cube: &Region| {
            bounds.encloses(*cube) && (*cube == bounds || cube.encloses(self.world.contents()))
        };
        cube.filter(fits).unwrap_or(bounds)
    }

    /// Its side data, as the level writer takes it.
    pub fn extras(&self) -> Extras<'_> {
        Extras {
            colours: self.colours.as_deref(),
            vwr_header: self.vwr_header,
            identity: self.identity,
            markers: &self.markers,
            materials: &self.materials,
        }
    }

    /// A copy in chunks of this [edge](super::Import::edge), at this [origin](super::Import::origin)
    /// if one is given. A save names chunks, so the copy keeps its identity only if neither changes.
    ///
    /// # Errors
    /// If the edge is not 8, 10, 16 or 32, or the level would pass a window's limits.
    pub fn arranged(&self, edge: usize, origin: Option<Pos>) -> Result<Self, Error> {
        self.placed(edge, origin.map_or(Placement::UNMOVED, Placement::Origin))
    }

    /// The lowest corner of the box around its solid cells and records, if it has any.
    pub(super) fn corner(&self) -> Option<Point> {
        lowest_corner(self.world.contents())
    }

    pub(super) fn placed(&self, edge: usize, placement: Placement) -> Result<Self, Error> {
        let is_moved = placement != Placement::UNMOVED;
        let contents = if is_moved { self.world.contents() } else { Region::EMPTY };
        let offset = placement.offset(lowest_corner(contents));
        let mut cells = self.extent();
        let mut vwr_header = self.vwr_header;
        let mut warnings = self.warnings.clone();
        if !contents.is_empty() {
            let corner = |pos| moved(pos, offset, "a voxel");
            cells = Region::new(corner(contents.min)?, corner(contents.max)?);
            vwr_header = vwr_header.and_then(|header| moved_header(header, cells, offset));
            cells = vwr_header.map_or(cells, |header| header.bounds());
        }
        if vwr_header.is_none() && self.vwr_header.is_some() {
            warnings
                .push(Warning::LeftOut("the header fields of the cube that the world has left"));
        }
        let markers = self.markers.iter().map(|Marker { name, pos }| {
            Ok(Marker { name: name.clone(), pos: moved(*pos, offset, "a marker")? })
        });
        Ok(Self {
            world: self.world.rechunk(edge, cells, offset.map(|n| n as i32), self.report)?,
            colours: self.colours.clone(),
            markers: markers.collect::<Result<_, Error>>()?,
            materials: self.materials.clone(),
            vwr_header,
            identity: self.identity.filter(|_| edge == self.world.edge() && offset == [0; 3]),
            warnings,
            unknown_sections: self.unknown_sections.clone(),
            finishes: self.finishes.clone(),
            ..*self
        })
    }

    /// Hands `visit` every solid cell as a block, chunk by chunk, until the first error.
    pub(super) fn visit_blocks(
        &self,
        visit: &mut dyn FnMut(Pos, Block) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (world, mut solids) = (&*self.world, Vec::new());
        for (chunk, _) in world.stored_chunks() {
            world.solids_in(world.cells_of(chunk), &mut |pos, raw| solids.push((pos, raw)));
            for (pos, raw) in solids.drain(..) {
                let block = match world.is_packed() {
                    true => Block::try_from(Option::<PackedVoxel>::from_stored(raw)),
                    false => Ok(Block::from_stored(raw)),
                };
                let refuse = |error| {
                    cannot_hold(format_args!("cell {} is no 16-bit block: {error}", position(pos)))
                };
                visit(pos, block.map_err(refuse)?)?;
            }
        }
        Ok(())
    }
}

fn lowest_corner(cells: Region) -> Option<Point> {
    (!cells.is_empty()).then(|| cells.min.map(i64::from))
}

fn moved(pos: Pos, offset: Point, what: &str) -> Result<Pos, Error> {
    narrow(pos.map(i64::from), offset, what)
}

/// The header with its spawn moved, if its cube still holds that and these cells.
fn moved_header(mut header: VwrHeader, cells: Region, offset: Point) -> Option<VwrHeader> {
    header.spawn = header.spawn.map(|spawn| moved(spawn, offset, "the spawn")).transpose().ok()?;
    let all = header.spawn.map_or(cells, |spawn| cells.union(Region::at(spawn)));
    header.bounds().encloses(all).then_some(header)
}
