//! The header that levels and saves share, which says what kind of world they belong to.
//!
//! ```text
//! 0       4         5              6      7   8            12             16
//! | magic | version | bytes a cell | edge | 0 | length u32 | identity u32 |
//! ```
//!
//! The length is the whole file's. Its last four bytes are a CRC-32 of the rest.

use core::ops::Range;

use super::Cursor;
use super::fields::{self, Fields};
use super::stream::{Halt, Input, Output, Progress};
use crate::bits::Crc32;
use crate::bits::bytes::u32_at;
use crate::error::{Error, Field, FormatError};
use crate::grid::{Axis, Edge, Pos, Region, Window, per_axis};
use crate::voxel::Voxel;

const MAGIC: Range<usize> = 0..4;
const VERSION: Range<usize> = 4..5;
const CELL_BYTES: Range<usize> = 5..6;
const EDGE: Range<usize> = 6..7;
const RESERVED: Range<usize> = 7..8;
const LENGTH: Range<usize> = 8..12;
const IDENTITY: Range<usize> = 12..Preamble::LEN;

/// The newest version of the files with this magic.
const fn newest_version(magic: [u8; 4]) -> u8 {
    if matches!(&magic, b"PVXS" | b"PVXC") { 2 } else { 1 }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Preamble {
    pub(crate) version: u8,
    pub(crate) cell_bytes: u8,
    pub(crate) edge: u8,
    pub(crate) len: u32,
    pub(crate) identity: u32,
}

impl Preamble {
    pub(crate) const LEN: usize = 16;
    pub(crate) const CRC_LEN: usize = 4;
    /// A window: its lowest chunk as three `i32`, and its size as three `u32`.
    pub(crate) const WINDOW_LEN: usize = 24;

    #[cfg(feature = "alloc")]
    pub(crate) const fn new<V: Voxel>(edge: Edge, len: u32, identity: u32) -> Self {
        Self { version: 1, cell_bytes: V::BYTES as u8, edge: edge.len() as u8, len, identity }
    }

    /// Reads the header of a file that has at least `least_len` bytes.
    pub(crate) fn read(
        input: &mut Input<'_>,
        magic: [u8; 4],
        least_len: usize,
    ) -> Result<Self, Halt> {
        let bytes = input.array::<{ Self::LEN }>()?;
        let mut fields = Fields::new(&bytes, input);
        fields.check(Field::Magic, MAGIC, |found| found == u32::from_le_bytes(magic))?;
        let version = fields.get(VERSION) as u8;
        if version == 0 || version > newest_version(magic) {
            return Err(fields.mismatch(Field::Version, VERSION, newest_version(magic)));
        }
        fields.check(Field::Reserved, RESERVED, |reserved| reserved == 0)?;
        Ok(Self {
            version,
            cell_bytes: fields.get(CELL_BYTES) as u8,
            edge: fields.get(EDGE) as u8,
            len: fields.check(Field::Length, LENGTH, |len| len as usize >= least_len)?,
            identity: fields.get(IDENTITY),
        })
    }

    /// Reads the header of a file in memory and checks its checksum. Returns the file without the
    /// checksum and what follows it.
    pub(crate) fn open(
        file: &[u8],
        magic: [u8; 4],
        least_len: usize,
    ) -> Result<(Self, &[u8]), Error> {
        let start = Progress::START;
        let preamble =
            Input::run(&mut Cursor::new(file), start, |input| Self::read(input, magic, least_len))?;
        let len = preamble.len as usize;
        let Some((body, crc)) = file.get(..len).and_then(<[u8]>::split_last_chunk) else {
            let end = file.len() as u64;
            return Err(FormatError::new(Field::Truncated, end, end).into());
        };
        let crc = u32::from_le_bytes(*crc);
        if Crc32::of(body) != crc {
            return Err(FormatError::new(Field::Checksum, crc.into(), body.len() as u64).into());
        }
        Ok((preamble, body))
    }

    /// Whether the file suits a world of this cell type and edge.
    pub(crate) fn check<V: Voxel>(&self, edge: Edge) -> Result<(), FormatError> {
        self.check_sizes(V::BYTES as u8, edge)
    }

    pub(crate) fn check_sizes(&self, cell_bytes: u8, edge: Edge) -> Result<(), FormatError> {
        let wrong = |field, at: Range<usize>, found: u8| {
            FormatError::new(field, found.into(), at.start as u64)
        };
        if self.cell_bytes != cell_bytes {
            Err(wrong(Field::CellType, CELL_BYTES, self.cell_bytes).expecting(cell_bytes))
        } else if usize::from(self.edge) != edge.len() {
            Err(wrong(Field::Edge, EDGE, self.edge).expecting(edge.len() as u8))
        } else {
            Ok(())
        }
    }

    pub(crate) fn write(&self, output: &mut Output<'_>, magic: [u8; 4]) -> Result<(), Halt> {
        output.put(&fields::to_bytes::<{ Self::LEN }>(&[
            (MAGIC, u32::from_le_bytes(magic)),
            (VERSION, self.version.into()),
            (CELL_BYTES, self.cell_bytes.into()),
            (EDGE, self.edge.into()),
            (LENGTH, self.len),
            (IDENTITY, self.identity),
        ]))
    }

    pub(crate) fn write_checksum(output: &mut Output<'_>) -> Result<(), Halt> {
        output.put(&output.progress.checksum().to_le_bytes())
    }

    pub(crate) fn write_position(output: &mut Output<'_>, pos: Pos) -> Result<(), Halt> {
        pos.iter().try_for_each(|coordinate| output.put(&coordinate.to_le_bytes()))
    }

    pub(crate) fn position_at(bytes: &[u8], at: usize) -> Pos {
        per_axis(|a| u32_at(bytes, at + 4 * a as usize) as i32)
    }

    pub(crate) fn write_window(output: &mut Output<'_>, chunks: Region) -> Result<(), Halt> {
        Self::write_position(output, chunks.min)?;
        Self::write_position(output, per_axis(|a| chunks.size()[a] as i32))
    }

    /// Parses the window that follows the header.
    pub(crate) fn parse_window(bytes: &[u8], edge: Edge) -> Result<Window, FormatError> {
        Self::parse_window_with(bytes, |chunks| Window::new(edge, chunks).ok())
    }

    /// The same, with the limits that `check` sets.
    pub(crate) fn parse_window_with<W>(
        bytes: &[u8],
        check: impl FnOnce(Region) -> Option<W>,
    ) -> Result<W, FormatError> {
        let min = Self::position_at(bytes, 0);
        let size = per_axis(|a| u32_at(bytes, 12 + 4 * a as usize));
        let chunks = Region::sized(min, size);
        // A box that is flat, or that was cut short at the end of `i32`, has lost its size.
        let is_whole = Axis::ALL.into_iter().all(|a| chunks.size()[a] == size[a]);
        if is_whole && let Some(window) = check(chunks) {
            return Ok(window);
        }
        let longest = size.into_iter().fold(0, u32::max);
        Err(FormatError::new(Field::Window, longest.into(), Self::LEN as u64))
    }
}
