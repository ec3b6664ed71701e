//! Boxes that move among the cells.

use core::cell::Cell;
use core::ffi::c_void;

use vox::query::{Aabb, Contact, Shape, Slide};
use vox::{Axis, Block, Cells, Error};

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
pub struct PvShape {
    pub min: [u8; 3],
    pub max: [u8; 3],
}

pub type PvShapeFn =
    Option<extern "C" fn(context: *mut c_void, block: PvBlock, shape: *mut PvShape) -> bool>;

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

/// A call of its own, so that the stack holds the work of only one edge.
#[inline(never)]
fn slide_in(
    world: &impl Cells<Voxel = Block>,
    body: &Aabb,
    wish: &PvMove,
    shape: &dyn Fn(Block) -> Option<Shape>,
) -> Result<Slide<Block>, Error> {
    body.slide(world, wish.motion, wish.step, shape)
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
    status(|| {
        let (aabb, wish, fault) = (checked(body.as_deref())?, given(wish)?, Cell::new(None));
        let shape = |block: Block| {
            let Some(shape) = shape else { return (!block.is_air()).then_some(Shape::CUBE) };
            let mut given = PvShape { min: [0; 3], max: [16; 3] };
            shape(context, block.raw(), &mut given).then_some(())?;
            Shape::new(given.min, given.max).map_err(|error| fault.set(Some(error))).ok()
        };
        let ended = &on_world!(world => slide_in(world, &aabb, wish, &shape));
        let ended = ended.as_ref().map_err(|&error| error)?;
        fault.get().map_or(Ok(()), Err)?;
        tell(body, PvBody { min: ended.body.min(), max: ended.body.max() });
        let (contacts, on_ground) = (ended.contacts.map(Into::into), ended.on_ground());
        tell(slide, PvSlide { moved: ended.moved, climbed: ended.climbed, contacts, on_ground });
        Ok(())
    })
}
