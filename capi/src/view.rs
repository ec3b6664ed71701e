//! The faces that an eye may see.

use core::ffi::c_void;
use core::ops::ControlFlow;

use vox::Block;
use vox::view::{self, Frustum, Seen, View};

use crate::memory;
use crate::mesh::{Joins, PvClassifyFn, PvJoinsFn, classifier};
use crate::status::{PvStatus, finished, given, status};
use crate::types::{PvBlock, PvPos};
use crate::world::{PvWorld, on_world};

#[repr(C)]
pub struct PvFrustum {
    pub normals: [[i32; 3]; 4],
}

#[repr(C)]
pub struct PvEye {
    pub origin: [i64; 3],
    pub direction: [i32; 3],
    pub degrees: u32,
    pub screen: [u16; 2],
    pub range: u32,
    pub frustum: *const PvFrustum,
}

#[repr(C)]
pub struct PvSeen {
    pub pos: PvPos,
    pub corners: [[u8; 3]; 4],
    pub depth: u16,
    pub block: PvBlock,
    pub face: u8,
}

#[repr(C)]
pub struct PvSeeing {
    pub context: *mut c_void,
    pub classify: PvClassifyFn,
    pub joins: PvJoinsFn,
    pub emit: Option<extern "C" fn(context: *mut c_void, seen: *const PvSeen) -> bool>,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_view(
    world: *const PvWorld,
    eye: Option<&PvEye>,
    seeing: Option<&PvSeeing>,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| {
        let (eye, &PvSeeing { context, classify, joins, emit }) = (given(eye)?, given(seeing)?);
        let frustum = match eye.frustum.as_ref() {
            Some(frustum) => Frustum::new(frustum.normals),
            None => Frustum::looking(eye.direction, eye.degrees, eye.screen)?,
        };
        let view = View::new(eye.origin, frustum, eye.range)?.with_materials(Joins(joins, context));
        let words = memory::scratch_of(scratch, scratch_len, view::scratch_words(eye.range))?;
        let (classify, emit) = (classifier(classify, context), given(emit)?);
        let emit = |seen: Seen<Block>| {
            let (pos, block, face) = (seen.pos.into(), seen.value.raw(), seen.face as u8);
            let seen = PvSeen { pos, corners: seen.corners(), depth: seen.depth, block, face };
            if emit(context, &seen) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        finished(on_world!(world => view.faces(world, classify, words, emit))?.is_continue())
    })
}
