//! Positions, boxes, faces and tests of a block, as C passes them.

use core::ffi::c_void;
use core::ops::ControlFlow;

use vox::{Block, Face, Pos, Region};

use crate::status::{PV_INVALID, Refusal};

pub type PvBlock = u16;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct PvPos {
    pub x: i32,
    pub y: i32,
    pub z: i32,
}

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

pub const PV_NO_FACE: u8 = 255;

pub(crate) fn face_of(number: u8) -> Result<Face, Refusal> {
    Face::ALL.get(usize::from(number)).copied().ok_or(PV_INVALID.into())
}

pub type PvBlocksFn = Option<extern "C" fn(context: *mut c_void, block: PvBlock) -> bool>;

/// With no callback, all but air passes.
pub(crate) fn predicate(blocks: PvBlocksFn, context: *mut c_void) -> impl Fn(Block) -> bool {
    move |block| blocks.map_or(!block.is_air(), |blocks| blocks(context, block.raw()))
}

/// What a callback's answer means to a walk.
pub(crate) const fn going_on(answer: bool) -> ControlFlow<()> {
    if answer { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}
