//! Palette-compressed cells: each cell is an index, as narrow as the palette allows.
//!
//! ```text
//! | indices, one bit stream | palette, 2 or 4 bytes an entry |
//! ```
//!
//! [`PaletteChunk`] stores a whole chunk this way. Every index is below the palette count; an entry
//! may be unused. A world stores only some of a chunk's cells, and finds their palette by a `census`.

mod census;
mod chunk;
mod edit;
mod hints;
mod layout;
mod load;
mod records;
mod renumber;
mod shortcuts;

pub(crate) use census::{Census, Row, Rows, sorted_place, take_run};
pub use chunk::PaletteChunk;
pub(crate) use edit::{Editor, Shape};
pub(crate) use layout::{Packed, Palette, index_bytes};
pub(crate) use records::RecordStore;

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
