//! Palette-compressed cells: each cell is an index, as narrow as the palette allows.
//!
//! ```text
//! | indices, one bit stream | palette, 2 or 4 bytes an entry |
//! ```
//!
//! [`PaletteChunk`] stores a whole chunk this way. A world stores only some of a chunk's cells, as a
//! `patch`. Every index is below the palette count; an entry may be unused.

mod chunk;
mod edit;
mod hints;
mod layout;
mod load;
mod patch;
mod records;
mod rework;
mod survey;
mod transcode;

pub use chunk::PaletteChunk;
pub(crate) use edit::{Editor, Shape};
pub(crate) use layout::{Packed, Palette, index_bytes, value_at};
pub(crate) use patch::{Packing, Patch, Values};
pub(crate) use records::RecordStore;
pub(crate) use survey::{Rows, Survey, sorted_entry};
pub(crate) use transcode::{ABSENT, Row, Transcoder};

/// The most values in a [`PaletteChunk`] or a VCH1 chunk.
pub const MAX_VALUES: usize = 256;

/// The bits that a cell takes with this many palette entries: 0 for one, up to 8 for 256.
/// `None` for none or more than 256.
pub const fn bits_per_cell(entries: usize) -> Option<u32> {
    match entries {
        1..=MAX_VALUES => Some(crate::bits::width_for(entries)),
        _ => None,
    }
}
