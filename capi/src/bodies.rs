//! Boxes that move among the cells.

use core::ffi::c_void;

use vox::query::{Aabb, Contact};
use vox::{Axis, Block, Cells};

use crate::shapes::{PvShapeFn, with_shapes};
use crate::status::{PV_INVALID, PvStatus, Refusal, given, status, tell};
use crate::types::{PV_NO_FACE, PvBlock, PvBlocksFn, PvPos, predicate};
use crate::world::{PvWorld, on_world};

#[repr(C)]
pub struct PvBody {
    pub min: [i64; 3],
    pub max: [i64; 3],
}

fn checked(body: Option<&PvBody>) -> Result<Aabb, Refusal> {
    let &PvBody { min, max } = given(body)?;
    Ok(Aabb::new(min, max)?)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_body_touches(
    world: *const PvWorld,
    body: Option<&PvBody>,
    blocks: PvBlocksFn,
    context: *mut c_void,
    touches: Option<&mut bool>,
) -> PvStatus {
    status(|| {
        let (touches, body, blocks) = (given(touches)?, checked(body)?, predicate(blocks, context));
        *touches = on_world!(world => body.touches(world, blocks));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_body_sweep(
    world: *const PvWorld,
    body: Option<&PvBody>,
    axis: u32,
    blocks: PvBlocksFn,
    context: *mut c_void,
    distance: Option<&mut i64>,
) -> PvStatus {
    status(|| {
        let (distance, body, blocks) =
            (given(distance)?, checked(body)?, predicate(blocks, context));
        let axis = *Axis::ALL.get(axis as usize).ok_or(PV_INVALID)?;
        *distance = on_world!(world => body.sweep(world, axis, *distance, blocks))?;
        Ok(())
    })
}

#[repr(C)]
pub struct PvMove {
    pub motion: [i64; 3],
    pub step: i64,
}

#[repr(C)]
pub struct PvContact {
    pub pos: PvPos,
    pub block: PvBlock,
    pub face: u8,
}

impl From<Option<Contact<Block>>> for PvContact {
    fn from(contact: Option<Contact<Block>>) -> Self {
        match contact {
            Some(met) => Self { pos: met.pos.into(), block: met.value.raw(), face: met.face as u8 },
            None => Self { pos: [0; 3].into(), block: 0, face: PV_NO_FACE },
        }
    }
}

#[repr(C)]
pub struct PvSlide {
    pub moved: [i64; 3],
    pub climbed: i64,
    pub contacts: [PvContact; 3],
    pub on_ground: bool,
}

pub(crate) fn slide_by(
    cells: &impl Cells<Voxel = Block>,
    body: Option<&mut PvBody>,
    wish: Option<&PvMove>,
    shape: PvShapeFn,
    context: *mut c_void,
    slide: Option<&mut PvSlide>,
) -> Result<(), Refusal> {
    let (aabb, wish) = (checked(body.as_deref())?, given(wish)?);
    let ended =
        with_shapes(shape, context, |shapes| aabb.slide(cells, wish.motion, wish.step, shapes))??;
    tell(body, PvBody { min: ended.body.min(), max: ended.body.max() });
    let (contacts, on_ground) = (ended.contacts.map(Into::into), ended.on_ground());
    tell(slide, PvSlide { moved: ended.moved, climbed: ended.climbed, contacts, on_ground });
    Ok(())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_body_slide(
    world: *const PvWorld,
    body: Option<&mut PvBody>,
    wish: Option<&PvMove>,
    shape: PvShapeFn,
    context: *mut c_void,
    slide: Option<&mut PvSlide>,
) -> PvStatus {
    status(|| on_world!(world => slide_by(world, body, wish, shape, context, slide)))
}
