//! Cell values: [`Block`] and [`PackedVoxel`], and the trait that containers are generic over.

mod block;
mod packed;

use core::fmt::Debug;

use crate::stored::Stored;
pub use block::Block;
pub use packed::{PackedVoxel, Transform, VoxelEntry};

/// What a cell holds: [`Block`] (2 bytes) or `Option<`[`PackedVoxel`]`>` (4 bytes). Sealed.
pub trait Voxel: Copy + Ord + Debug + 'static + Stored {
    /// The empty cell.
    const AIR: Self;
}

impl Voxel for Block {
    const AIR: Self = Block::AIR;
}

impl Stored for Block {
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

impl Stored for Option<PackedVoxel> {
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
