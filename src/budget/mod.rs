//! What everything costs, in bytes. `memory-budget.md` has the tables and the advice.
//!
//! The sizes are `const fn`s, so they can stand in a type, and they are the same on every target.
//! Arguments out of range give `usize::MAX`, which no buffer has. Live values report their own bytes
//! through `used_bytes` and `reserved_bytes`.
//!
//! ```
//! use pocketvox::{Block, Fixed, PaletteChunk, budget};
//!
//! const CELLS: usize = budget::palette_chunk::<Block>(10, 16);
//! assert_eq!(CELLS, 536);
//! assert_eq!(size_of::<PaletteChunk<Block, 10, Fixed<CELLS>>>(), 556);
//! ```

mod entropy;

use crate::grid::{Crop, Edge, MAX_EDGE};
use crate::palette::{Packing, Shape};
pub use crate::save::journal_sizes::{journal, journal_commit, journal_entry};
use crate::voxel::Voxel;
use crate::{metadata, save, sparse, world};

pub use self::entropy::entropy;
pub use crate::palette::{MAX_VALUES, bits_per_cell};

const fn checked(edge: usize) -> Option<Edge> {
    if edge > MAX_EDGE { None } else { Edge::checked(edge as u8) }
}

/// The cell buffer of a [`PaletteChunk`](crate::PaletteChunk) that holds up to `values` different
/// values, air included.
pub const fn palette_chunk<V: Voxel>(edge: usize, values: usize) -> usize {
    match checked(edge) {
        Some(edge) if values <= MAX_VALUES => Shape::<V>::indexed(edge, values).len(),
        _ => usize::MAX,
    }
}

/// The record buffer of a chunk with `count` records and this many bytes of payload in all.
pub const fn records(count: usize, payload_bytes: usize) -> usize {
    count.saturating_mul(metadata::HEAD_LEN).saturating_add(payload_bytes)
}

/// A whole palette chunk of [`Fixed`](crate::Fixed) buffers of these sizes.
pub const fn fixed_chunk<V: Voxel>(cell_bytes: usize, record_bytes: usize) -> usize {
    let buffers = cell_bytes.div_ceil(4).saturating_add(record_bytes.div_ceil(4)).saturating_mul(4);
    buffers.saturating_add(size_of::<Shape<V>>() + 3 * size_of::<u32>())
}

/// The slots that a [`VoxelStore`](sparse::VoxelStore) needs for this many voxels.
pub const fn store_slots(voxels: usize) -> usize {
    sparse::slots_for(voxels)
}

/// A whole [`Inline`](sparse::Inline) store for this many voxels.
pub const fn store<V: Voxel, K: sparse::Key>(voxels: usize) -> usize {
    store_slots(voxels)
        .saturating_mul(size_of::<K>() + size_of::<V>())
        .saturating_add(size_of::<u32>())
}

/// A whole [`SparseChunk`](sparse::SparseChunk) of inline slots for this many voxels.
pub const fn sparse_chunk<V: Voxel, K: sparse::Key>(voxels: usize) -> usize {
    // Its coordinates, its box and its dirty flag.
    store::<V, K>(voxels).saturating_add(12 + 12 + 4)
}

/// The directory of a [`World`](crate::World) whose window has this many chunks: all that it needs
/// before its first edit.
pub const fn world_directory(chunks: usize) -> usize {
    chunks.saturating_mul(world::ENTRY_LEN)
}

/// The most that one changed chunk takes in a world, whatever its base: from the `size` of the box around
/// its solid cells, the different values in that box, and its [`records`]. [`changed_cells`] is far less
/// for a chunk of which only a part has changed.
pub const fn world_chunk<V: Voxel>(size: [usize; 3], values: usize, record_bytes: usize) -> usize {
    let [x, y, z] = size;
    if x > MAX_EDGE || y > MAX_EDGE || z > MAX_EDGE || values > x * y * z {
        return usize::MAX;
    }
    let crop = Crop { min: [0; 3], size: [x as u8, y as u8, z as u8] };
    world::Slot::len_of(&Packing::boxed(crop, V::BYTES as u8, 0, values, false), record_bytes)
}

/// The most that this many changed cells take in a world of any edge, if they lie in at most `chunks`
/// chunks and none of those has more than 255 different ones. Cells that lie close together take far less.
///
/// ```
/// use pocketvox::{Block, budget};
///
/// // A level of 1,000 chunks in which the player may change 2,000 cells anywhere.
/// const BUFFER: usize = budget::world_directory(1000) + budget::changed_cells::<Block>(2000, 1000);
/// assert_eq!(BUFFER, 22_000);
/// ```
pub const fn changed_cells<V: Voxel>(cells: usize, chunks: usize) -> usize {
    let slots = if chunks < cells { chunks } else { cells };
    let header = world::Slot::len_of(&Packing::empty(V::BYTES as u8), 0);
    slots.saturating_mul(header).saturating_add(cells.saturating_mul(3 + V::BYTES))
}

/// What this many changed chunks take, beyond their slots, while they are outside the window.
pub const fn kept_chunks(chunks: usize) -> usize {
    chunks.saturating_mul(world::Kept::HEAD_LEN)
}

/// A [`Scratch`](world::Scratch).
pub const fn scratch<V: Voxel>(edge: usize) -> usize {
    match checked(edge) {
        Some(edge) => (edge.volume() + MAX_VALUES) * size_of::<V>(),
        None => usize::MAX,
    }
}

/// A [`Mesher`](crate::mesh::Mesher).
pub const fn mesher<V: Voxel>(edge: usize) -> usize {
    if checked(edge).is_none() {
        return usize::MAX;
    }
    let (masks, cells) = ((3 * edge + 6) * edge + 1, (edge + 1) * edge * edge);
    masks * size_of::<u32>() + cells * size_of::<V>()
}

/// A save with no changes and this much of the game's own state.
pub const fn empty_save(state_bytes: usize) -> usize {
    state_bytes.saturating_add(save::EMPTY_LEN)
}

/// The address range that [`Banks`](save::Banks) need for a payload of this size.
pub const fn banks(payload_bytes: usize, erase_size: usize) -> usize {
    save::range_for(payload_bytes, erase_size)
}
