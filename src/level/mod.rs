//! `.pvx`, the cartridge format: smaller than a compressed file, yet read in place.
//!
//! ```text
//! | preamble | window | tag, length, section | … | CRC-32 |
//! ```
//!
//! [`Level::open`] checks a file once. After that every cell reads in constant time with no RAM,
//! and the level can be the base of a [`World`](crate::World). `docs/pvx.md` gives the bytes.

mod annotations;
#[cfg(feature = "alloc")]
mod append;
mod blob;
mod directory;
#[cfg(feature = "alloc")]
mod distinct;
#[cfg(feature = "alloc")]
mod encode;
mod inspect;
mod ranked;
mod records;
mod sections;
#[cfg(feature = "alloc")]
mod write;

use core::fmt;

#[cfg(feature = "alloc")]
pub use write::{Extras, write};

pub use self::annotations::*;
use self::directory::Directory;
pub use self::inspect::{LevelInfo, inspect};
use self::records::RecordTable;
use self::sections::Sections;
use crate::cells::{Cells, Target};
use crate::codec::{Preamble, VwrHeader};
use crate::error::Error;
use crate::grid::{self, Edge, Pos, Region, Window};
use crate::metadata::{Record, Records};
use crate::voxel::Voxel;
use crate::world::Base;

const MAGIC: [u8; 4] = *b"PVXL";
const HEADER_LEN: usize = Preamble::LEN + Preamble::WINDOW_LEN;

/// A `.pvx` file in ROM.
///
/// ```
/// use pocketvox::level::Level;
/// use pocketvox::{Block, Error, World};
///
/// /// In a game, `rom` is `include_bytes!("castle.pvx")`.
/// fn play(rom: &[u8], buffer: &mut [u8]) -> Result<(), Error> {
///     let level = Level::<Block, 10>::open(rom)?;
///     let mut world = World::over(level, buffer)?;
///     world.set([12, 3, 40], Block::AIR)
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Level<'a, V, const EDGE: usize> {
    window: Window,
    directory: Directory<'a, V>,
    records: RecordTable<'a>,
    sections: Sections<'a>,
    identity: u32,
}

impl<'a, V: Voxel, const EDGE: usize> Level<'a, V, EDGE> {
    /// A level with no cells, for a `static` world that gets its level later.
    pub const EMPTY: Self = Self {
        window: Window::empty(Edge::of::<EDGE>()),
        directory: Directory::EMPTY,
        records: RecordTable::EMPTY,
        sections: Sections::NONE,
        identity: 0,
    };

    /// Checks the file at the start of `bytes`, in time linear in its size. It needs no alignment,
    /// and what follows it is ignored.
    ///
    /// # Errors
    /// [`Error::Format`], also for a file of another cell type or edge.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let edge = Edge::of::<EDGE>();
        let (preamble, body) = Preamble::open(bytes, MAGIC, HEADER_LEN + Preamble::CRC_LEN)?;
        preamble.check::<V>(edge)?;
        let window = Preamble::parse_window(crate::bits::bytes::tail(body, Preamble::LEN), edge)?;
        let sections = Sections::find(body)?;
        sections.colours()?;
        sections.vwr_header()?;
        Ok(Self {
            directory: Directory::open(
                sections.required(sections::DIRECTORY)?,
                sections.required(sections::CELLS)?,
                &window,
            )?,
            records: RecordTable::open(sections.get(sections::RECORDS), &window)?,
            sections,
            identity: preamble.identity,
            window,
        })
    }

    /// The chunks that it covers.
    pub const fn window(&self) -> Region {
        self.window.chunks()
    }

    /// The cells that it covers.
    pub const fn bounds(&self) -> Region {
        self.window.cells()
    }

    /// The cell at `pos`, or `None` outside the level.
    #[inline]
    pub fn get(&self, pos: Pos) -> Option<V> {
        let (index, local) = self.window.locate(Edge::of::<EDGE>(), pos)?;
        Some(self.directory.get(index, local).unwrap_or(V::AIR))
    }

    /// All records, chunk by chunk.
    pub fn records(&self) -> impl Iterator<Item = Record<'a>> {
        self.records.chunks().flat_map(|(index, list)| {
            let origin = self.window.place_at(index).map_or([0; 3], |place| place.cells.min);
            Records::new(list, Edge::of::<EDGE>(), origin)
        })
    }

    /// Red, green, blue and alpha for each block kind or id, if the file has a colour table.
    pub fn colours(&self) -> Option<&'a [[u8; 4]]> {
        self.sections.colours().ok()?
    }

    /// The header of the VWR1 file that it was made from, if any.
    pub fn vwr_header(&self) -> Option<VwrHeader> {
        self.sections.vwr_header().ok()?
    }

    /// The tag and the bytes of each section that this release skips.
    pub fn unknown_sections(&self) -> impl Iterator<Item = ([u8; 4], &'a [u8])> + use<'a, V, EDGE> {
        self.sections.unknown()
    }

    /// What its saves are tied to: a checksum of its cells and records, or the game's own number.
    pub const fn identity(&self) -> u32 {
        self.identity
    }
}

impl<V: Voxel, const EDGE: usize> Cells for Level<'_, V, EDGE> {
    type Voxel = V;

    fn bounds(&self) -> Region {
        Self::bounds(self)
    }

    #[inline]
    fn get(&self, pos: Pos) -> Option<V> {
        Self::get(self, pos)
    }

    fn read_box(&self, region: Region, out: &mut [V]) -> Result<(), Error> {
        self.directory.write_to(&self.window, &mut Target::new(region, out)?);
        Ok(())
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        let (index, local) = self.window.locate(Edge::of::<EDGE>(), pos)?;
        (!self.directory.is_stored(index))
            .then(|| Edge::of::<EDGE>().cells_at(grid::sub(pos, local)))
    }
}

impl<V: Voxel, const EDGE: usize> Base<EDGE> for Level<'_, V, EDGE> {
    fn identity(&self) -> u32 {
        self.identity
    }

    fn next_record(&self, chunk: Pos, cursor: &mut usize) -> Option<Record<'_>> {
        let rest = self.records.of_chunk(self.window.index_of(chunk)?).get(*cursor..)?;
        Records::new(rest, Edge::of::<EDGE>(), Edge::of::<EDGE>().origin(chunk))
            .next()
            .inspect(|record| *cursor += record.stored_len())
    }

    fn read_row(&self, start: Pos, row: &mut [V]) {
        row.fill(V::AIR);
        if let Some((index, local)) = &self.window.locate(Edge::of::<EDGE>(), start) {
            self.directory.read_row(*index, local, row);
        }
    }
}

impl<V: Voxel, const EDGE: usize> fmt::Debug for Level<'_, V, EDGE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Level")
            .field("edge", &EDGE)
            .field("window", &self.window())
            .field("identity", &self.identity)
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "defmt")]
impl<V: Voxel, const EDGE: usize> defmt::Format for Level<'_, V, EDGE> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Level(edge {}, {}, identity {:08x})", EDGE, self.window(), self.identity);
    }
}
