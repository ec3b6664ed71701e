//! Save memories, and ways to keep bytes in them through a power cut. Nothing here knows of worlds.
//!
//! The public items are exported by `save`.

pub(crate) mod banks;
pub(crate) mod log;
pub(crate) mod memory;
