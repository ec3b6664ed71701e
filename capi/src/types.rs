//! Positions and boxes as C passes them.

use vox::{Pos, Region};

/// A kind in bits 4-15 and a variant in bits 0-3. Only 0 is air.
pub type PvBlock = u16;

/// A cell or a chunk. Y is up.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PvPos {
    pub x: i32,
    pub y: i32,
    pub z: i32,
}

/// A box of cells or chunks, with both corners included.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PvBox {
    pub min: PvPos,
    pub max: PvPos,
}

impl From<PvPos> for Pos {
    fn from(PvPos { x, y, z }: PvPos) -> Self {
        [x, y, z]
    }
}

impl From<Pos> for PvPos {
    fn from([x, y, z]: Pos) -> Self {
        Self { x, y, z }
    }
}

impl From<PvBox> for Region {
    fn from(PvBox { min, max }: PvBox) -> Self {
        Self::new(min.into(), max.into())
    }
}

impl From<Region> for PvBox {
    fn from(Region { min, max }: Region) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}
