//! The 31-bit cell of sparse chunks, and its conversions.

use core::num::NonZeroU32;

use super::{Block, Voxel};
use crate::error::{Argument, Error};
use crate::grid::Axis;

/// A block id in bits 8–30 and a [`Transform`] in bits 0–7.
///
/// It is never air, so a cell is an `Option<PackedVoxel>`, which is also 4 bytes.
///
/// ```
/// use pocketvox::{PackedVoxel, Transform};
///
/// let stairs = PackedVoxel::new(70_000, Transform::from_bits(0b101))?;
/// assert_eq!(stairs.block_id(), 70_000);
/// assert_eq!(stairs.transform().quarter_turns(), 1);
/// assert!(stairs.transform().flips_x());
/// # Ok::<(), pocketvox::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
pub struct PackedVoxel(NonZeroU32);

impl PackedVoxel {
    /// The largest block id.
    pub const MAX_BLOCK_ID: u32 = (1 << 23) - 1;
    /// The raw form of an empty cell. Every voxel's raw form is positive.
    pub const VOXEL_ABSENT: i32 = -1;

    /// Packs an id and a transform.
    ///
    /// # Errors
    /// [`Error::Invalid`] for id 0, which is air, and above [`Self::MAX_BLOCK_ID`].
    pub const fn new(block_id: u32, transform: Transform) -> Result<Self, Error> {
        match Self::from_bits(block_id << 8 | transform.0 as u32) {
            Some(voxel) if block_id <= Self::MAX_BLOCK_ID => Ok(voxel),
            _ => Err(Error::Invalid(Argument::BlockId)),
        }
    }

    /// The block id, from 1 to [`Self::MAX_BLOCK_ID`].
    pub const fn block_id(self) -> u32 {
        self.bits() >> 8
    }

    /// How the block is turned and flipped.
    pub const fn transform(self) -> Transform {
        Transform(self.bits() as u8)
    }

    /// Both fields, as an entry.
    pub const fn unpack(self) -> VoxelEntry {
        VoxelEntry { block_id: self.block_id(), transform: self.transform() }
    }

    /// A cell as foreign code expects it: the packed bits, or [`Self::VOXEL_ABSENT`].
    pub const fn to_raw(cell: Option<Self>) -> i32 {
        match cell {
            Some(voxel) => voxel.bits() as i32,
            None => Self::VOXEL_ABSENT,
        }
    }

    /// The inverse of [`Self::to_raw`]. Every negative number is an empty cell.
    ///
    /// # Errors
    /// [`Error::Invalid`] for 0 to 255, whose block id is 0.
    pub const fn from_raw(raw: i32) -> Result<Option<Self>, Error> {
        match Self::from_bits(raw as u32) {
            None if raw >= 0 => Err(Error::Invalid(Argument::BlockId)),
            cell => Ok(cell),
        }
    }

    #[inline]
    pub(super) const fn bits(self) -> u32 {
        self.0.get()
    }

    #[inline]
    pub(super) const fn from_bits(bits: u32) -> Option<Self> {
        match NonZeroU32::new(bits) {
            Some(nonzero) if bits as i32 > 0xFF => Some(Self(nonzero)),
            _ => None,
        }
    }
}

#[cfg(feature = "arbitrary")]
impl<'a> arbitrary::Arbitrary<'a> for PackedVoxel {
    fn arbitrary(input: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<Self> {
        Self::new(input.int_in_range(1..=Self::MAX_BLOCK_ID)?, input.arbitrary()?)
            .map_err(|_| arbitrary::Error::IncorrectFormat)
    }
}

/// How a block or a [stamp](crate::World::stamp) is turned and flipped. Bits 5–7 are the game's own.
///
/// The turn comes first, and a quarter turn takes +X to −Z. The flips follow, along the world's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct Transform(u8);

impl Transform {
    /// No turn and no flip.
    pub const IDENTITY: Self = Self(0);

    /// The transform with these 8 bits.
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits)
    }

    /// This many quarter turns about Y, and no flip.
    pub const fn turned(quarter_turns: u8) -> Self {
        Self(quarter_turns & 3)
    }

    /// The same, and then mirrored along an axis.
    #[must_use]
    pub const fn mirrored(self, axis: Axis) -> Self {
        self.then(Self([4, 16, 8][axis as usize]))
    }

    /// This transform followed by `next`. The game's own bits stay this one's.
    #[must_use]
    pub const fn then(self, next: Self) -> Self {
        // A quarter turn makes a flip along X one along Z.
        let swaps = next.0 & 1 == 1 && self.flips_x() != self.flips_z();
        let flips = self.0 & !3 ^ next.0 & 0x1C ^ if swaps { 0x0C } else { 0 };
        Self(flips | (self.quarter_turns() + next.quarter_turns()) & 3)
    }

    /// A stored cell after this transform. Only a packed voxel has one of its own to change.
    #[inline]
    pub(crate) const fn turn_stored<V: Voxel>(self, stored: u32) -> u32 {
        if V::BYTES == 4 && stored != 0 {
            stored & !0xFF | Self(stored as u8).then(self).0 as u32
        } else {
            stored
        }
    }

    /// All 8 bits.
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Quarter turns about Y, from 0 to 3 (bits 0–1).
    pub const fn quarter_turns(self) -> u8 {
        self.0 & 3
    }

    /// Whether X is mirrored (bit 2).
    pub const fn flips_x(self) -> bool {
        self.0 & 4 != 0
    }

    /// Whether Z is mirrored (bit 3).
    pub const fn flips_z(self) -> bool {
        self.0 & 8 != 0
    }

    /// Whether Y is mirrored (bit 4).
    pub const fn flips_y(self) -> bool {
        self.0 & 16 != 0
    }
}

/// The fields of a [`PackedVoxel`], unpacked and unchecked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct VoxelEntry {
    /// Which block it is.
    pub block_id: u32,
    /// How it is turned and flipped.
    pub transform: Transform,
}

impl TryFrom<VoxelEntry> for PackedVoxel {
    type Error = Error;

    fn try_from(entry: VoxelEntry) -> Result<Self, Error> {
        Self::new(entry.block_id, entry.transform)
    }
}

/// Kind becomes id and variant becomes transform. Raw blocks 1–15 have id 0 and are refused.
impl TryFrom<Block> for Option<PackedVoxel> {
    type Error = Error;

    fn try_from(block: Block) -> Result<Self, Error> {
        if block.is_air() {
            return Ok(None);
        }
        PackedVoxel::new(block.kind().into(), Transform(block.variant())).map(Some)
    }
}

/// Id becomes kind and transform becomes variant, if they fit.
impl TryFrom<Option<PackedVoxel>> for Block {
    type Error = Error;

    fn try_from(cell: Option<PackedVoxel>) -> Result<Self, Error> {
        let Some(voxel) = cell else { return Ok(Self::AIR) };
        let kind = u16::try_from(voxel.block_id()).map_err(|_| Argument::Kind)?;
        Self::new(kind, voxel.transform().0)
    }
}
