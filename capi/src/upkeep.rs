//! What a world's bytes are spent on, and giving them back.

use vox::Error;
use vox::world::Step;

use crate::status::{PvStatus, given, status, tell};
use crate::types::PvPos;
use crate::world::{PvWorld, on_world};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_world_maintain(
    world: *mut PvWorld,
    done: Option<&mut bool>,
) -> PvStatus {
    status(|| {
        tell(done, on_world!(mut world => world.maintain()) == Step::Done);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_world_compact(world: *mut PvWorld) -> PvStatus {
    status(|| {
        on_world!(mut world => world.compact());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_worst_set_bytes(
    world: *const PvWorld,
    bytes: Option<&mut usize>,
) -> PvStatus {
    status(|| {
        *given(bytes)? = on_world!(world => world.worst_set_bytes());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_world_reserve(
    world: *const PvWorld,
    bytes: Option<&mut usize>,
) -> PvStatus {
    status(|| {
        *given(bytes)? = on_world!(world => world.reserve_bytes());
        Ok(())
    })
}

#[repr(C)]
pub struct PvChunkInfo {
    pub bytes: usize,
    pub is_changed: bool,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_chunk_info(
    world: *const PvWorld,
    chunk: PvPos,
    info: Option<&mut PvChunkInfo>,
) -> PvStatus {
    status(|| {
        let (info, chunk) = (given(info)?, chunk.into());
        let known = on_world!(world => world.chunk_bytes(chunk).zip(world.is_changed(chunk)));
        let (bytes, is_changed) = known.ok_or(Error::OutOfBounds)?;
        *info = PvChunkInfo { bytes, is_changed };
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_chunk_revert(world: *mut PvWorld, chunk: PvPos) -> PvStatus {
    status(|| Ok(on_world!(mut world => world.revert_chunk(chunk.into()))?))
}
