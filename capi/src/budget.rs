//! The sizes of the memory that the caller brings.

use vox::{Block, budget};

use crate::memory::{ALIGNMENT_BYTES, PV_HANDLE_BYTES};

/// Enough scratch space for loading and saving at edge 10.
pub const PV_SCRATCH_BYTES_10: usize = 2515;
/// The same at edge 16.
pub const PV_SCRATCH_BYTES_16: usize = 8707;
/// Enough scratch space for meshing at edge 10.
pub const PV_MESHER_BYTES_10: usize = 3647;
/// The same at edge 16.
pub const PV_MESHER_BYTES_16: usize = 12167;

const _: () = assert!(
    pv_scratch_bytes(10) == PV_SCRATCH_BYTES_10 && pv_scratch_bytes(16) == PV_SCRATCH_BYTES_16
);
const _: () =
    assert!(pv_mesher_bytes(10) == PV_MESHER_BYTES_10 && pv_mesher_bytes(16) == PV_MESHER_BYTES_16);

/// The memory of a world with this many chunks in its window and no changes: `PV_HANDLE_BYTES` and
/// 4 for each chunk. Here and below, an argument out of range gives `SIZE_MAX`.
#[unsafe(no_mangle)]
pub const extern "C" fn pv_world_bytes(chunks: usize) -> usize {
    budget::world_directory(chunks).saturating_add(PV_HANDLE_BYTES)
}

/// The most that one changed chunk with this many different blocks adds, without records.
#[unsafe(no_mangle)]
pub const extern "C" fn pv_chunk_bytes(edge: u32, values: usize) -> usize {
    budget::world_chunk::<Block>([edge as usize; 3], values, 0)
}

/// The scratch space for loading and saving.
#[unsafe(no_mangle)]
pub const extern "C" fn pv_scratch_bytes(edge: u32) -> usize {
    budget::scratch::<Block>(edge as usize).saturating_add(ALIGNMENT_BYTES)
}

/// The scratch space for meshing.
#[unsafe(no_mangle)]
pub const extern "C" fn pv_mesher_bytes(edge: u32) -> usize {
    budget::mesher::<Block>(edge as usize).saturating_add(ALIGNMENT_BYTES)
}

/// The save memory that two copies of a save of this size need.
#[unsafe(no_mangle)]
pub const extern "C" fn pv_banks_bytes(save_len: usize, erase_size: usize) -> usize {
    budget::banks(save_len, erase_size)
}
