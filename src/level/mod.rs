//! `.pvx`, the cartridge format: smaller than a compressed file, yet read in place.
//!
//! ```text
//! | preamble | window | tag, length, section | … | CRC-32 |
//! ```
//!
//! [`Level::open`] checks a file once, and [`Level::open_trusted`] leaves that to the build. After
//! that every cell reads in constant time with no RAM, and the level can be the base of a
//! [`World`]. `docs/pvx.md` gives the bytes.

#[cfg(feature = "alloc")]
mod append;
mod blob;
mod check;
mod directory;
#[cfg(feature = "alloc")]
mod distinct;
#[cfg(feature = "alloc")]
mod encode;
mod gather;
#[cfg(feature = "alloc")]
mod identity;
mod inspect;
mod markers;
mod materials;
mod ranked;
mod read;
mod records;
mod sections;
#[cfg(all(test, feature = "alloc"))]
mod tests;
#[cfg(feature = "alloc")]
mod write;

use core::fmt;
use core::marker::PhantomData;

#[cfg(feature = "alloc")]
pub use write::{Extras, write};

use self::directory::Directory;
#[cfg(feature = "art")]
pub(crate) use self::encode::solids_of;
pub use self::inspect::{LevelInfo, inspect};
pub use self::markers::Marker;
pub use self::materials::Material;
use self::read::Chunks;
use self::records::RecordTable;
use self::sections::Sections;
use crate::codec::stream::{Input, Progress};
use crate::codec::{Cursor, Preamble, VwrHeader};
use crate::error::{Error, Field, FormatError};
use crate::grid::{Edge, Region, Window};
use crate::metadata::{Record, Records};
use crate::voxel::{Block, Voxel};
use crate::world::World;

const MAGIC: [u8; 4] = *b"PVXL";
const HEADER_LEN: usize = Preamble::LEN + Preamble::WINDOW_LEN;
const LEAST_LEN: usize = HEADER_LEN + Preamble::CRC_LEN;

/// A world over a level in ROM, in a borrowed buffer: what most games hold.
pub type OverLevel<'a, const EDGE: usize, V = Block> =
    World<Level<'a, V, EDGE>, &'a mut [u8], EDGE>;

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
    chunks: Chunks<'a>,
    records: RecordTable<'a>,
    sections: Sections<'a>,
    identity: u32,
    cell: PhantomData<V>,
}

impl<'a, V: Voxel, const EDGE: usize> Level<'a, V, EDGE> {
    /// A level with no cells, for a `static` world that gets its level later.
    pub const EMPTY: Self = Self {
        chunks: Chunks {
            window: Window::empty(Edge::of::<EDGE>()),
            directory: Directory::EMPTY,
            cell_bytes: V::BYTES as u8,
        },
        records: RecordTable::EMPTY,
        sections: Sections::NONE,
        identity: 0,
        cell: PhantomData,
    };

    /// Checks the file at the start of `bytes`, in time linear in its size. It needs no alignment,
    /// and what follows it is ignored.
    ///
    /// # Errors
    /// [`Error::Format`], also for a file of another cell type or edge.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let (preamble, body) = Preamble::open(bytes, MAGIC, LEAST_LEN)?;
        let level = Self::lay_out(&preamble, body)?;
        check::level(body, &level.chunks, V::is_stored)?;
        Ok(level)
    }

    /// Opens a file that [`Self::open`] accepted when the game was built, and reads only its header
    /// and the heads of its sections. That takes no noticeable time, and leaves the checks out of
    /// the program. Damage may then give wrong cells and records, but never a panic.
    ///
    /// # Errors
    /// [`Error::Format`] for a file that is no level, is cut short, or has another cell type or edge.
    pub fn open_trusted(bytes: &'a [u8]) -> Result<Self, Error> {
        let (preamble, body) = read_header(bytes)?;
        Ok(Self::lay_out(&preamble, body)?)
    }

    /// Finds where everything lies in a file without its checksum.
    fn lay_out(preamble: &Preamble, body: &'a [u8]) -> Result<Self, FormatError> {
        preamble.check::<V>(Edge::of::<EDGE>())?;
        let sections = Sections::unchecked(body);
        let records = RecordTable::parse(sections.bytes(sections::RECORDS));
        Ok(Self {
            chunks: Chunks::lay_out(body, Edge::of::<EDGE>(), V::BYTES as u8)?,
            records: records.unwrap_or(RecordTable::EMPTY),
            sections,
            identity: preamble.identity,
            cell: PhantomData,
        })
    }

    /// The chunks that it covers.
    pub const fn window(&self) -> Region {
        self.chunks.window.chunks()
    }

    /// The cells that it covers.
    pub const fn bounds(&self) -> Region {
        self.chunks.window.cells()
    }

    /// The box around its solid cells and records, without the air that fills up its chunks. This is
    /// what a stamp puts down. It takes a look at each chunk, and is empty for a level of air.
    pub fn piece(&self) -> Region {
        let solids = self.chunks.all_solids();
        self.records().fold(solids, |all, record| all.union(Region::at(record.pos)))
    }

    /// All records, chunk by chunk.
    pub fn records(&self) -> impl Iterator<Item = Record<'a>> + Clone {
        // `flat_map` would take three times the stack.
        let mut rest = Records::new(&[], Edge::of::<EDGE>(), [0; 3]);
        let mut number = 0;
        core::iter::from_fn(move || {
            loop {
                if let record @ Some(_) = rest.next() {
                    return record;
                }
                rest = self.records.nth(number, &self.chunks.window)?;
                number += 1;
            }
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

/// The header of a file, and the file up to its checksum.
fn read_header(file: &[u8]) -> Result<(Preamble, &[u8]), Error> {
    let read = |input: &mut Input<'_>| Preamble::read(input, MAGIC, LEAST_LEN);
    let preamble = Input::run(&mut Cursor::new(file), Progress::START, read)?;
    let cut_short = FormatError::new(Field::Truncated, file.len() as u64, file.len() as u64);
    let whole = file.get(..preamble.len as usize).ok_or(cut_short)?;
    let (body, _) = whole.split_last_chunk::<{ Preamble::CRC_LEN }>().ok_or(cut_short)?;
    Ok((preamble, body))
}

impl<V: Voxel, const EDGE: usize> fmt::Debug for Level<'_, V, EDGE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Level")
            .field("edge", &EDGE)
            .field("window", &self.window())
            .field("identity", &format_args!("{:#010x}", self.identity))
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "defmt")]
impl<V: Voxel, const EDGE: usize> defmt::Format for Level<'_, V, EDGE> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(
            f,
            "Level(edge {}, {}, identity {:#010x})",
            EDGE,
            self.window(),
            self.identity
        );
    }
}
