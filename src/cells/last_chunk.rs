//! What a source remembers between reads of nearby cells.

use crate::grid::{Crop, Pos};

/// A level's note of the chunk that it read last, so that it need not find and parse it again. One
/// serves a single source, for as long as that is borrowed.
#[derive(Clone, Copy, Debug)]
#[allow(unreachable_pub, reason = "a public trait names it")]
pub struct LastChunk {
    /// The chunk's lowest corner, once there is one.
    pub(crate) origin: Option<Pos>,
    pub(crate) crop: Crop,
    /// How the chunk is stored and where its parts lie, in the source's own terms.
    pub(crate) codes: [u8; 3],
    pub(crate) offsets: [usize; 3],
}

impl LastChunk {
    pub(crate) const NONE: Self =
        Self { origin: None, crop: Crop::EMPTY, codes: [0; 3], offsets: [0; 3] };
}
