//! The boxes that blocks fill, as the caller's callback gives them.

use core::cell::Cell;
use core::ffi::c_void;

use vox::query::Shape;
use vox::{Block, Error};

use crate::types::PvBlock;

#[repr(C)]
pub struct PvShape {
    pub min: [u8; 3],
    pub max: [u8; 3],
}

pub type PvShapeFn =
    Option<extern "C" fn(context: *mut c_void, block: PvBlock, shape: *mut PvShape) -> bool>;

/// Runs `work` with the callback's shapes, and fails if one of those was no box inside its cell.
pub(crate) fn with_shapes<T>(
    callback: PvShapeFn,
    context: *mut c_void,
    work: impl FnOnce(&dyn Fn(Block) -> Option<Shape>) -> T,
) -> Result<T, Error> {
    let fault = Cell::new(None);
    let result = work(&|block| {
        let Some(callback) = callback else { return (!block.is_air()).then_some(Shape::CUBE) };
        let mut given = PvShape { min: [0; 3], max: [16; 3] };
        callback(context, block.raw(), &mut given).then_some(())?;
        Shape::new(given.min, given.max).map_err(|error| fault.set(Some(error))).ok()
    });
    fault.get().map_or(Ok(result), Err)
}
