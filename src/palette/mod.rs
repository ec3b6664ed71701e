//! Palette-compressed cells: each cell is an index, as narrow as the palette allows.
//!
//! ```text
//! | indices, one bit stream | palette, 2 or 4 bytes an entry |
//! ```
//!
//! [`PaletteChunk`] stores a whole chunk this way, and a world stores the box around a chunk's
//! solid cells. Both edit in place through `rework`. Every index is below the palette count; an
//! entry may be unused.

mod chunk;
mod edit;
mod hints;
mod layout;
mod load;
mod records;
mod rework;
mod survey;

pub use chunk::PaletteChunk;
pub(crate) use edit::{Editor, Shape};
pub(crate) use layout::{Layout, Packed, Palette, index_bytes, value_at};
pub(crate) use records::RecordStore;
pub(crate) use rework::{Remap, reshape};
pub(crate) use survey::{Rows, Survey};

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
