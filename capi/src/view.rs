//! The faces that an eye may see.

use core::ffi::c_void;

use vox::Block;
use vox::view::{self, Frustum, Seen, View};

use crate::memory;
use crate::mesh::{Joins, PvClassifyFn, PvJoinsFn, classifier};
use crate::status::{PvStatus, Refusal, finished, given, status};
use crate::types::{PvBlock, PvPos, going_on};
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

impl PvEye {
    pub(crate) unsafe fn view(&self, joins: Joins) -> Result<View<Joins>, Refusal> {
        let frustum = match self.frustum.as_ref() {
            Some(frustum) => Frustum::new(frustum.normals),
            None => Frustum::looking(self.direction, self.degrees, self.screen)?,
        };
        Ok(View::new(self.origin, frustum, self.range)?.with_materials(joins))
    }
}

#[repr(C)]
pub struct PvSeen {
    pub pos: PvPos,
    pub corners: [[u8; 3]; 4],
    pub depth: u16,
    pub block: PvBlock,
    pub face: u8,
    pub is_model: bool,
}

impl From<Seen<Block>> for PvSeen {
    fn from(seen: Seen<Block>) -> Self {
        Self {
            pos: seen.pos.into(),
            corners: seen.corners(),
            depth: seen.depth,
            block: seen.value.raw(),
            face: seen.face as u8,
            is_model: seen.is_model,
        }
    }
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
        let view = eye.view(Joins(joins, context))?;
        let words = memory::scratch_of(scratch, scratch_len, view::scratch_words(eye.range))?;
        let (classify, emit) = (classifier(classify, context), given(emit)?);
        let emit = |seen: Seen<Block>| going_on(emit(context, &seen.into()));
        finished(on_world!(world => view.faces(world, classify, words, emit))?.is_continue())
    })
}
