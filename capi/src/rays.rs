//! Rays.

use core::ffi::c_void;

use vox::query::{Hit, Ray};
use vox::{Block, Cells};

use crate::shapes::{PvShapeFn, with_shapes};
use crate::status::{PvStatus, Refusal, finished, found, given, status};
use crate::types::{PV_NO_FACE, PvBlock, PvBlocksFn, PvPos, predicate};
use crate::world::{PvWorld, on_world};

pub const PV_ONE: i64 = 65536;
const _: () = assert!(PV_ONE == vox::query::ONE);

#[repr(C)]
pub struct PvRay {
    pub origin: [i64; 3],
    pub reach: i64,
    pub direction: [i32; 3],
}

fn checked(ray: Option<&PvRay>) -> Result<Ray, Refusal> {
    let &PvRay { origin, reach, direction } = given(ray)?;
    Ok(Ray::new(origin, direction, reach)?)
}

#[repr(C)]
pub struct PvHit {
    pub distance: i64,
    pub pos: PvPos,
    pub before: PvPos,
    pub block: PvBlock,
    pub face: u8,
}

impl From<Hit<Block>> for PvHit {
    fn from(hit: Hit<Block>) -> Self {
        Self {
            distance: hit.distance,
            pos: hit.pos.into(),
            before: hit.before.unwrap_or(hit.pos).into(),
            block: hit.value.raw(),
            face: hit.face.map_or(PV_NO_FACE, |face| face as u8),
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_cast_ray(
    world: *const PvWorld,
    ray: Option<&PvRay>,
    blocks: PvBlocksFn,
    context: *mut c_void,
    hit: Option<&mut PvHit>,
) -> PvStatus {
    status(|| {
        let (hit, ray, blocks) = (given(hit)?, checked(ray)?, predicate(blocks, context));
        *hit = found(on_world!(world => ray.cast(world, blocks)))?.into();
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_visit_hits(
    world: *const PvWorld,
    ray: Option<&PvRay>,
    blocks: PvBlocksFn,
    visit: Option<extern "C" fn(context: *mut c_void, hit: *const PvHit) -> bool>,
    context: *mut c_void,
) -> PvStatus {
    status(|| {
        let (visit, ray, blocks) = (given(visit)?, checked(ray)?, predicate(blocks, context));
        let visit = |hit: Hit<Block>| visit(context, &hit.into());
        finished(on_world!(world => ray.hits(world, blocks).all(visit)))
    })
}

pub(crate) fn cast_by(
    cells: &impl Cells<Voxel = Block>,
    ray: Option<&PvRay>,
    shape: PvShapeFn,
    context: *mut c_void,
    hit: Option<&mut PvHit>,
) -> Result<(), Refusal> {
    let (hit, ray) = (given(hit)?, checked(ray)?);
    *hit = found(with_shapes(shape, context, |shapes| ray.cast_at_shapes(cells, shapes))?)?.into();
    Ok(())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_cast_ray_at_shapes(
    world: *const PvWorld,
    ray: Option<&PvRay>,
    shape: PvShapeFn,
    context: *mut c_void,
    hit: Option<&mut PvHit>,
) -> PvStatus {
    status(|| on_world!(world => cast_by(world, ray, shape, context, hit)))
}
