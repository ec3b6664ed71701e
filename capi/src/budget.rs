//! The sizes of the memory that the caller brings, and the library's version.

use vox::{Block, budget, view};

use crate::edges::{EDGES, for_edge};
use crate::handle::PV_HANDLE_BYTES;
use crate::light::{for_reach, light_bytes};
use crate::memory::ALIGNMENT_BYTES;
use crate::palette;
use crate::status::PvStatus;

pub const PV_SCRATCH_BYTES_10: usize = 2403;
pub const PV_SCRATCH_BYTES_16: usize = 9219;
pub const PV_MESHER_BYTES_10: usize = 3647;
pub const PV_MESHER_BYTES_16: usize = 12167;

const _: () = assert!(scratch_bytes(10) == PV_SCRATCH_BYTES_10);
const _: () = assert!(scratch_bytes(16) == PV_SCRATCH_BYTES_16);
const _: () = assert!(mesher_bytes(10) == PV_MESHER_BYTES_10);
const _: () = assert!(mesher_bytes(16) == PV_MESHER_BYTES_16);

pub const PV_FAR_CHUNK_BYTES: usize = 12;
const _: () = assert!(budget::far_chunks(1) == PV_FAR_CHUNK_BYTES);

const fn scratch_bytes(edge: usize) -> usize {
    budget::scratch::<Block>(edge).saturating_add(ALIGNMENT_BYTES)
}

const fn mesher_bytes(edge: usize) -> usize {
    budget::mesher::<Block>(edge).saturating_add(ALIGNMENT_BYTES)
}

/// A mesher, a callback with its context, and the padding of both.
pub(crate) const fn joining_mesher_bytes(edge: usize) -> usize {
    mesher_bytes(edge).saturating_add(32)
}

fn at_edge(edge: u32, bytes: impl FnOnce(usize) -> usize) -> usize {
    if EDGES.contains(&edge) { bytes(edge as usize) } else { usize::MAX }
}

#[unsafe(no_mangle)]
pub extern "C" fn pv_version() -> u32 {
    const fn number(text: &str) -> u32 {
        let Ok(number) = u32::from_str_radix(text, 10) else {
            panic!("a version is three numbers")
        };
        number
    }
    const {
        number(env!("CARGO_PKG_VERSION_MAJOR")) * 10_000
            + number(env!("CARGO_PKG_VERSION_MINOR")) * 100
            + number(env!("CARGO_PKG_VERSION_PATCH"))
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn pv_world_bytes(chunks: usize) -> usize {
    let _ = chunks;
    PV_HANDLE_BYTES + budget::EMPTY_WORLD
}

#[unsafe(no_mangle)]
pub extern "C" fn pv_reserve_bytes(edge: u32, values: usize) -> usize {
    at_edge(edge, |edge| budget::world_reserve::<Block>(edge, values))
}

#[unsafe(no_mangle)]
pub extern "C" fn pv_chunk_bytes(edge: u32, values: usize) -> usize {
    at_edge(edge, |edge| budget::world_chunk::<Block>([edge; 3], values, 0))
}

#[unsafe(no_mangle)]
pub extern "C" fn pv_changed_cells_bytes(cells: usize, chunks: usize) -> usize {
    budget::changed_cells::<Block>(cells, chunks)
}

#[unsafe(no_mangle)]
pub extern "C" fn pv_scratch_bytes(edge: u32) -> usize {
    at_edge(edge, scratch_bytes)
}

#[unsafe(no_mangle)]
pub extern "C" fn pv_mesher_bytes(edge: u32) -> usize {
    at_edge(edge, mesher_bytes)
}

#[unsafe(no_mangle)]
pub extern "C" fn pv_joining_mesher_bytes(edge: u32) -> usize {
    at_edge(edge, joining_mesher_bytes)
}

#[unsafe(no_mangle)]
pub extern "C" fn pv_view_bytes(range: u32) -> usize {
    if range > view::MAX_RANGE {
        return usize::MAX;
    }
    view::scratch_words(range) * size_of::<u32>() + ALIGNMENT_BYTES
}

#[unsafe(no_mangle)]
pub extern "C" fn pv_light_bytes(edge: u32, reach: u32) -> usize {
    let words = || Ok::<_, PvStatus>(for_edge!(edge => for_reach!(reach => Lit::WORDS)));
    words().map_or(usize::MAX, light_bytes)
}

#[unsafe(no_mangle)]
pub extern "C" fn pv_palette_bytes(edge: u32, values: usize) -> usize {
    at_edge(edge, |edge| {
        budget::palette_chunk::<Block>(edge, values).saturating_add(palette::HANDLE_BYTES)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn pv_journal_range_bytes(
    save_len: usize,
    chunks: usize,
    tear_size: usize,
    erase_size: usize,
) -> usize {
    let entries = budget::journal_entry(0).saturating_mul(chunks);
    let live = budget::journal_commit(save_len, tear_size).saturating_add(entries);
    budget::journal(live, erase_size)
}
