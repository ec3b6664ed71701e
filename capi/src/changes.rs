//! Single chunks' changes, for a game that keeps them itself.

use core::ffi::c_void;

use vox::{Error, save};

use crate::io::PvWriter;
use crate::memory;
use crate::status::{PV_INCONSISTENT, PvStatus, given, status, tell};
use crate::types::PvPos;
use crate::world::{PvWorld, on_world};

/// Where changes give their own length, as a little-endian `u32`.
const LENGTH_AT: usize = 8;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_changes_len(
    world: *const PvWorld,
    chunk: PvPos,
    scratch: *mut c_void,
    scratch_len: usize,
    len: Option<&mut usize>,
) -> PvStatus {
    status(|| {
        let len = given(len)?;
        *len = on_world!(world => {
            save::changes_len(world, chunk.into(), memory::scratch(scratch, scratch_len)?)
        })?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_changes_write(
    world: *const PvWorld,
    chunk: PvPos,
    writer: Option<&PvWriter>,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| {
        let writer = PvWriter::checked(writer)?;
        Ok(on_world!(world => {
            save::write_changes(world, chunk.into(), writer, memory::scratch(scratch, scratch_len)?)
        })?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_changes_apply(
    world: *mut PvWorld,
    changes: *const c_void,
    changes_len: usize,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    pv_changes_apply_first(world, changes, changes_len, scratch, scratch_len, None, None)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_changes_apply_first(
    world: *mut PvWorld,
    changes: *const c_void,
    changes_len: usize,
    scratch: *mut c_void,
    scratch_len: usize,
    chunk: Option<&mut PvPos>,
    used: Option<&mut usize>,
) -> PvStatus {
    status(|| {
        let changes = memory::bytes(changes, changes_len)?;
        let applied = on_world!(mut world => {
            save::apply_changes(world, changes, memory::scratch(scratch, scratch_len)?)
        });
        // In both cases the checksum has vouched for the length.
        if let Ok(pos) | Err(Error::ChunkOutside { chunk: pos }) = applied {
            let len = changes.get(LENGTH_AT..).and_then(<[u8]>::first_chunk);
            tell(used, u32::from_le_bytes(*len.ok_or(PV_INCONSISTENT)?) as usize);
            tell(chunk, pos.into());
        }
        Ok(applied.map(drop)?)
    })
}
