//! VCH1 chunks and VWR1 worlds over [`embedded_io`] streams, with no allocation.
//!
//! | To | Use |
//! |---|---|
//! | Write or read a chunk | [`write_vch1`](crate::PaletteChunk::write_vch1), [`read_vch1`](crate::PaletteChunk::read_vch1) |
//! | Read a chunk where it lies in ROM | [`ChunkView`] |
//! | Pass records that do not fit in RAM | [`RecordReader`], [`RecordWriter`] |
//! | Read or write a world, a chunk at a time | [`VwrReader`], [`VwrWriter`] |
//!
//! `docs/formats.md` gives the bytes.

mod bmd1;
mod cursor;
mod fields;
mod fuse;
mod header;
mod preamble;
mod records;
#[cfg(feature = "std")]
mod std_io;
pub(crate) mod stream;
pub(crate) mod vch1;
mod view;
mod vwr;

pub(crate) use bmd1::{Section, write_section_head};
pub use cursor::Cursor;
pub(crate) use header::Header;
pub(crate) use preamble::Preamble;
pub use records::{RecordHead, RecordReader, RecordTotals, RecordWriter};
#[cfg(feature = "std")]
pub use std_io::FromStd;
pub use view::ChunkView;
pub use vwr::{VwrHeader, VwrReader, VwrRow, VwrWriter};
