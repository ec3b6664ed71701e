//! Moving a world's window.

use core::ffi::c_void;

use vox::Region;

use crate::status::{PvStatus, finished, status, tell};
use crate::types::PvPos;
use crate::world::{PvChunkFn, PvWorld, WorldAt, on_world, visitor};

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

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_world_move_window(
    world: *mut PvWorld,
    min: PvPos,
    store: PvChunkFn,
    context: *mut c_void,
) -> PvStatus {
    status(|| {
        // The callback reads the world through C's pointer, so it runs before the world is borrowed
        // to move.
        let store = &visitor(world, store, context)?;
        finished(on_world!(world => store_leaving(world, min, store)))?;
        on_world!(mut world => world.move_window(min.into(), |_, _| Ok(())))
    })
}

#[inline(never)]
fn store_leaving<const EDGE: usize>(
    world: &WorldAt<EDGE>,
    min: PvPos,
    store: impl Fn(vox::Pos) -> bool,
) -> bool {
    let next = Region::sized(min.into(), world.window().size());
    // Both walks take the window's chunks in the same order.
    let mut unsaved = world.unsaved_chunks();
    let mut next_unsaved = unsaved.next();
    world.window().positions().all(|chunk| {
        let is_unsaved = next_unsaved == Some(chunk);
        if is_unsaved {
            next_unsaved = unsaved.next();
        }
        next.contains(chunk)
            || !(is_unsaved || world.is_changed(chunk) == Some(true))
            || store(chunk)
    })
}
