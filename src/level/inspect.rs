//! What kind of level a file holds.

use super::{LEAST_LEN, MAGIC, read_header};
use crate::codec::Preamble;
use crate::error::{Error, Field, FormatError};
use crate::grid::{Edge, Region};

/// What a level's header says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct LevelInfo {
    /// 2 for blocks, and 4 for packed voxels.
    pub cell_bytes: u8,
    /// The edge of its chunks, from 1 to 32.
    pub edge: u8,
    /// What its saves are tied to.
    pub identity: u32,
    /// The chunks that it covers.
    pub window: Region,
    /// The file's length in bytes.
    pub len: u32,
}

/// Tells which [`Level`](super::Level) type opens the file at the start of `bytes`. If the header is
/// good it reads no further, and leaves the checksum and the rest to [`Level::open`](super::Level::open).
///
/// # Errors
/// [`Error::Format`].
pub fn inspect(bytes: &[u8]) -> Result<LevelInfo, Error> {
    // Damage can look like any other fault, so a wrong checksum is reported in its place.
    read(bytes).or_else(|fault| Preamble::open(bytes, MAGIC, LEAST_LEN).and(Err(fault)))
}

fn read(bytes: &[u8]) -> Result<LevelInfo, Error> {
    let (preamble, body) = read_header(bytes)?;
    let Preamble { cell_bytes, edge, len, identity, .. } = preamble;
    if !matches!(cell_bytes, 2 | 4) {
        return Err(FormatError::new(Field::CellType, cell_bytes.into(), 5).into());
    }
    let checked = Edge::checked(edge).ok_or(FormatError::new(Field::Edge, edge.into(), 6))?;
    let window = Preamble::parse_window(crate::bits::bytes::tail(body, Preamble::LEN), checked)?;
    Ok(LevelInfo { cell_bytes, edge, identity, window: window.chunks(), len })
}
