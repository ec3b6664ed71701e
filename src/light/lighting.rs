//! What the game says about light.

use crate::voxel::Voxel;

/// What a value does to light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Optics {
    pub(crate) blocks: bool,
    pub(crate) glow: u8,
}

impl Optics {
    /// Lets light through: air, glass, a flower.
    pub const CLEAR: Self = Self { blocks: false, glow: 0 };
    /// Blocks light.
    pub const OPAQUE: Self = Self { blocks: true, glow: 0 };

    /// The same, and a source of block light of this level. One above the reach counts as the reach.
    #[must_use]
    pub const fn glowing(self, level: u8) -> Self {
        Self { glow: if level < 15 { level } else { 15 }, ..self }
    }

    /// The simplest optics: air is clear, everything else is opaque, and nothing glows.
    pub fn air_or_opaque<V: Voxel>(value: V) -> Self {
        if value == V::AIR { Self::CLEAR } else { Self::OPAQUE }
    }
}

/// A game's rules of light: the [`Optics`] of each value, and where the sky begins.
#[derive(Clone, Copy, Debug)]
pub struct Lighting<F> {
    pub(super) optics: F,
    /// The height of the last cell below the sky.
    pub(super) top: i32,
}

impl<F> Lighting<F> {
    /// Rules under which the sky begins above the source's [extent](crate::Cells::extent). Over a base
    /// that states no top, that is 256 cells above a world's window.
    pub const fn new<V>(optics: F) -> Self
    where
        F: Fn(V) -> Optics,
    {
        Self { optics, top: i32::MAX }
    }

    /// The same, but all cells from this height up count as air. Bounds with no top need it,
    /// and a tall source is spared the search for roofs.
    #[must_use]
    pub const fn with_sky_at(mut self, height: i32) -> Self {
        self.top = height.saturating_sub(1);
        self
    }
}
