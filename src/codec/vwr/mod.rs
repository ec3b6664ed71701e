//! VWR1: a cube of 10³ VCH1 chunks behind a table.
//!
//! ```text
//! | header | table, a 20-byte row for each chunk | chunks … |
//! row: | offset u64 | size u32 | x u16 | y u16 | z u16 | flags u16 |
//! ```

mod header;
mod reader;
mod writer;

use core::ops::Range;

pub use header::VwrHeader;
pub use reader::{VwrReader, VwrRow};
pub use writer::VwrWriter;

const EDGE: usize = VwrHeader::EDGE;

const ROW_OFFSET: Range<usize> = 0..8;
const ROW_SIZE: Range<usize> = 8..12;
const ROW_POSITION: [usize; 3] = [12, 14, 16];
const ROW_FLAGS: Range<usize> = 18..ROW_LEN;
const ROW_LEN: usize = 20;
const ROW_IS_EMPTY: u16 = 1;
