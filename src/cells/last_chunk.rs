//! What a source remembers between reads of nearby cells.

/// A source's note of the chunk that it read last, so that it need not find and parse it again. One
/// serves a single source, for as long as that is borrowed.
#[derive(Clone, Copy, Debug)]
#[allow(unreachable_pub, reason = "a public trait names it")]
pub struct LastChunk(pub(crate) [u32; 8]);

impl LastChunk {
    pub(crate) const NONE: Self = Self([0; 8]);
}
