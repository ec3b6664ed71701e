//! Which kinds are glass and which glow: two bytes for each kind, from 0 to the last that is either.
//! They are no part of a level's identity.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::Level;
use super::sections::{self, Section};
use crate::error::FormatError;
use crate::voxel::Voxel;

/// How a block kind or id treats light. The default is opaque and dark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Material {
    /// 0 if it is opaque; for glass, from 1 to 255 for fully clear.
    pub transparency: u8,
    /// 0 if it is dark; if it glows, from 1 to 255 for the brightest.
    pub emission: u8,
}

impl Material {
    /// Whether it can be seen through.
    pub const fn is_glass(self) -> bool {
        self.transparency != 0
    }

    /// Whether it gives light.
    pub const fn glows(self) -> bool {
        self.emission != 0
    }

    const fn from_bytes(&[transparency, emission]: &[u8; 2]) -> Self {
        Self { transparency, emission }
    }
}

impl<'a, V: Voxel, const EDGE: usize> Level<'a, V, EDGE> {
    /// The material of a block kind or id. One that the art says nothing about is opaque and dark.
    ///
    /// ```
    /// use pocketvox::Block;
    /// use pocketvox::level::Level;
    ///
    /// /// From 0 to 15.
    /// fn light_of(level: &Level<Block, 16>, block: Block) -> u8 {
    ///     level.material(block.kind().into()).emission.div_ceil(17)
    /// }
    /// ```
    pub fn material(&self, kind: u32) -> Material {
        let table = self.sections.bytes(sections::MATERIALS).as_chunks().0;
        table.get(kind as usize).map_or(Material::default(), Material::from_bytes)
    }

    /// The material of each kind from 0, as far as the level lists them. A game that asks for every
    /// cell does well to copy these to a table, since [`Self::material`] first has to find them.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = Material> + Clone + use<'a, V, EDGE> {
        self.sections.bytes(sections::MATERIALS).as_chunks().0.iter().map(Material::from_bytes)
    }
}

pub(super) fn check(section: &Section<'_>) -> Result<(), FormatError> {
    if section.bytes.len().is_multiple_of(2) { Ok(()) } else { Err(section.wrong_size()) }
}

#[cfg(feature = "alloc")]
pub(super) fn material_section(materials: &[Material]) -> Result<Vec<u8>, crate::error::Full> {
    let last = materials.iter().rposition(|&material| material != Material::default());
    let listed = materials.iter().take(last.map_or(0, |last| last + 1));
    super::append::collect(listed.flat_map(|material| [material.transparency, material.emission]))
}
