//! The header that levels and saves share, which says what kind of world they belong to.
//!
//! ```text
//! 0       4         5              6      7   8            12             16
//! | magic | version | bytes a cell | edge | 0 | length u32 | identity u32 |
//! ```
//!
//! The length is the whole file's. Its last four bytes are a CRC-32 of the rest.

use crate::bits::Crc32;
use crate::bits::bytes::{store, u32_at};
use crate::codec::Cursor;
use crate::codec::stream::{Halt, Input, Output, Progress};
use crate::error::{Error, Field, FormatError};
use crate::grid::{Axis, Edge, Pos, Region, Window, per_axis};
use crate::voxel::Voxel;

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
    #[inline(never)]
    pub(crate) fn read(
        input: &mut Input<'_>,
        magic: [u8; 4],
        least_len: usize,
    ) -> Result<Self, Halt> {
        let bytes = input.array::<{ Self::LEN }>()?;
        let [_, _, _, _, version, cell_bytes, edge, reserved, ..] = bytes;
        let len = u32_at(&bytes, 8);
        if u32_at(&bytes, 0) != u32::from_le_bytes(magic) {
            Err(input.reject(Field::Magic, u32_at(&bytes, 0), Self::LEN))
        } else if version == 0 || version > newest_version(magic) {
            Err(input.reject_for(Field::Version, version, newest_version(magic), Self::LEN - 4))
        } else if reserved != 0 {
            Err(input.reject(Field::Reserved, reserved.into(), Self::LEN - 7))
        } else if (len as usize) < least_len {
            Err(input.reject(Field::Length, len, Self::LEN - 8))
        } else {
            Ok(Self { version, cell_bytes, edge, len, identity: u32_at(&bytes, 12) })
        }
    }

    /// Reads the header of a file in memory and checks its checksum. Returns the file without the
    /// checksum and what follows it.
    #[inline(never)]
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
            return Err(
                FormatError::new(Field::Truncated, file.len() as u64, file.len() as u64).into()
            );
        };
        if Crc32::of(body) != u32::from_le_bytes(*crc) {
            return Err(FormatError::new(
                Field::Checksum,
                u32::from_le_bytes(*crc).into(),
                body.len() as u64,
            )
            .into());
        }
        Ok((preamble, body))
    }

    /// Whether the file suits a world of this cell type and edge.
    pub(crate) fn check<V: Voxel>(&self, edge: Edge) -> Result<(), FormatError> {
        self.check_sizes(V::BYTES as u8, edge)
    }

    pub(crate) fn check_sizes(&self, cell_bytes: u8, edge: Edge) -> Result<(), FormatError> {
        if self.cell_bytes != cell_bytes {
            Err(FormatError::new(Field::CellType, self.cell_bytes.into(), 5).expecting(cell_bytes))
        } else if usize::from(self.edge) != edge.len() {
            Err(FormatError::new(Field::Edge, self.edge.into(), 6).expecting(edge.len() as u8))
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    pub(crate) fn write(&self, output: &mut Output<'_>, magic: [u8; 4]) -> Result<(), Halt> {
        let mut bytes = [0; Self::LEN];
        store(&mut bytes, 0, 4, u32::from_le_bytes(magic));
        store(&mut bytes, 4, 4, u32::from_le_bytes([self.version, self.cell_bytes, self.edge, 0]));
        store(&mut bytes, 8, 4, self.len);
        store(&mut bytes, 12, 4, self.identity);
        output.put(&bytes)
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
    #[inline(always)]
    pub(crate) fn parse_window(bytes: &[u8], edge: Edge) -> Result<Window, FormatError> {
        Self::parse_window_with(bytes, |chunks| Window::new(edge, chunks).ok())
    }

    /// The same, with the limits that `check` sets.
    #[inline(always)]
    pub(crate) fn parse_window_with<W>(
        bytes: &[u8],
        check: impl FnOnce(Region) -> Option<W>,
    ) -> Result<W, FormatError> {
        let (chunks, longest) = &Self::chunks_of_window(bytes);
        let window = chunks.and_then(check);
        window.ok_or(FormatError::new(Field::Window, (*longest).into(), Self::LEN as u64))
    }

    /// The box, unless it is flat or leaves `i32`, and its longest side.
    #[inline(never)]
    fn chunks_of_window(bytes: &[u8]) -> (Option<Region>, u32) {
        let (mut chunks, mut longest, mut zeros, mut fits) = (Region::EMPTY, 0, 0, true);
        for a in Axis::ALL {
            let (min, size) =
                (u32_at(bytes, 4 * a as usize) as i32, u32_at(bytes, 12 + 4 * a as usize));
            let (max, overflows) = min.overflowing_add_unsigned(size.saturating_sub(1));
            (chunks.min[a], chunks.max[a], longest) = (min, max, longest.max(size));
            (zeros, fits) = (zeros + u8::from(size == 0), fits && !overflows);
        }
        let empty = (zeros == 3).then_some(Region::EMPTY);
        (if fits && zeros == 0 { Some(chunks) } else { empty }, longest)
    }
}
