//! Moving a world's window.

use core::ffi::c_void;

use crate::status::{PvStatus, finished, status, tell};
use crate::types::PvPos;
use crate::world::{PvChunkFn, PvWorld, on_world, visitor};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_world_travel(world: *mut PvWorld, min: PvPos) -> PvStatus {
    status(|| Ok(on_world!(mut world => world.travel(min.into()))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_world_follow(
    world: *mut PvWorld,
    pos: PvPos,
    moved: Option<&mut bool>,
) -> PvStatus {
    status(|| {
        tell(moved, on_world!(mut world => world.follow(pos.into()))?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_visit_kept(
    world: *const PvWorld,
    visit: PvChunkFn,
    context: *mut c_void,
) -> PvStatus {
    status(|| {
        let visit = visitor(world, visit, context)?;
        finished(on_world!(world => world.kept_chunks().all(visit)))
    })
}
