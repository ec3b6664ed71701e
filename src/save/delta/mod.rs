//! A chunk's delta as bytes, which the manual calls its *entry*. Whole saves, a chunk's changes and the
//! journal all store it so.
//!
//! ```text
//! | tag | cells, in the tag's form | records, if the tag says so |
//!
//! singles: | varint of cells skipped << 2 | same value << 1 | more follow | value, unless the same | …
//! indexed: | box u32, bit 30: has gaps | values − 1 u8 | values | indices |
//! raw:     | box u32 | a value for each cell |
//! records: | count | varint of cell << 1 | no payload | kind | unless so: length, payload | …
//! ```
//!
//! Version 1 has no gaps and no "same value" bit, and lists all of a chunk's records. `docs/saves.md` has
//! the details.

mod read;
mod tag;
mod write;

pub(super) use self::read::Origin;
pub(super) use self::tag::{At, Tag, Version};
pub(super) use self::write::write;
