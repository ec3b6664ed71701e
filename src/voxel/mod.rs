//! Cell values: [`Block`] and [`PackedVoxel`], and the trait that containers are generic over.

mod block;
mod packed;

use core::fmt::Debug;

pub use block::Block;
pub use packed::{PackedVoxel, Transform, VoxelEntry};

/// What a cell holds: [`Block`] (2 bytes) or `Option<`[`PackedVoxel`]`>` (4 bytes). Sealed.
pub trait Voxel: Copy + Ord + Debug + 'static + sealed::Stored {
    /// The empty cell.
    const AIR: Self;
}

pub(crate) mod sealed {
    /// A value as buffers and files hold it: little-endian, with air as zero.
    pub trait Stored: Sized {
        const BYTES: usize;

        fn to_stored(self) -> u32;

        /// Reads the first `BYTES` bytes of `stored`. What is no value reads as air.
        fn from_stored(stored: u32) -> Self;

        fn is_stored(stored: u32) -> bool {
            Self::from_stored(stored).to_stored() == stored
        }
    }
}

impl Voxel for Block {
    const AIR: Self = Block::AIR;
}

impl sealed::Stored for Block {
    const BYTES: usize = 2;

    #[inline]
    fn to_stored(self) -> u32 {
        self.raw().into()
    }

    #[inline]
    fn from_stored(stored: u32) -> Self {
        Self::from_raw(stored as u16)
    }
}

impl Voxel for Option<PackedVoxel> {
    const AIR: Self = None;
}

impl sealed::Stored for Option<PackedVoxel> {
    const BYTES: usize = 4;

    #[inline]
    fn to_stored(self) -> u32 {
        self.map_or(0, PackedVoxel::bits)
    }

    #[inline]
    fn from_stored(stored: u32) -> Self {
        PackedVoxel::from_bits(stored)
    }
}
