//! Values as numbers, for the kernels that move them without knowing what they mean.

/// A value as buffers and files hold it: little-endian, with air as zero. It also seals `Voxel`.
#[allow(unreachable_pub, reason = "a public trait names it")]
pub trait Stored: Sized {
    const BYTES: usize;

    fn to_stored(self) -> u32;

    /// Reads the first `BYTES` bytes of `stored`. What is no value reads as air.
    fn from_stored(stored: u32) -> Self;

    fn is_stored(stored: u32) -> bool {
        Self::from_stored(stored).to_stored() == stored
    }
}
