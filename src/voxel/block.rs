//! The 16-bit cell of VCH1 chunks.

use crate::error::{Argument, Error};

/// A 16-bit cell: a kind in bits 4–15 and a variant in bits 0–3. Only raw 0 is air.
///
/// ```
/// use pocketvox::Block;
///
/// const STONE: Block = Block::of::<1>();
/// let mossy = Block::new(1, 3)?;
/// assert_eq!((mossy.kind(), mossy.variant(), mossy.raw()), (STONE.kind(), 3, 0x13));
/// # Ok::<(), pocketvox::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[repr(transparent)]
pub struct Block(u16);

impl Block {
    /// The empty cell.
    pub const AIR: Self = Self(0);
    /// The largest kind.
    pub const MAX_KIND: u16 = 4095;
    /// The largest variant.
    pub const MAX_VARIANT: u8 = 15;

    /// Joins a kind and a variant.
    ///
    /// # Errors
    /// [`Error::Invalid`] if either is above its maximum.
    pub const fn new(kind: u16, variant: u8) -> Result<Self, Error> {
        if kind > Self::MAX_KIND {
            Err(Error::Invalid(Argument::Kind))
        } else if variant > Self::MAX_VARIANT {
            Err(Error::Invalid(Argument::Variant))
        } else {
            Ok(Self(kind << 4 | variant as u16))
        }
    }

    /// Variant 0 of a kind, for constants. A kind above the maximum fails to build.
    pub const fn of<const KIND: u16>() -> Self {
        const { assert!(KIND <= Self::MAX_KIND, "a block's kind is at most 4095") };
        Self(KIND << 4)
    }

    /// The block with these 16 bits.
    pub const fn from_raw(raw: u16) -> Self {
        Self(raw)
    }

    /// All 16 bits.
    pub const fn raw(self) -> u16 {
        self.0
    }

    /// The block's type.
    pub const fn kind(self) -> u16 {
        self.0 >> 4
    }

    /// The four bits that a game may use for a direction, a growth stage or a colour.
    pub const fn variant(self) -> u8 {
        (self.0 & 15) as u8
    }

    /// Whether all 16 bits are zero. Kind 0 with another variant is not air.
    pub const fn is_air(self) -> bool {
        self.0 == 0
    }
}
