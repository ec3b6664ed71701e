//! What a world costs.

use super::checked;
use crate::grid::{Crop, MAX_EDGE};
use crate::palette::{MAX_VALUES, Packing};
use crate::voxel::Voxel;
use crate::world;

/// The directory of a [`World`](crate::World) whose window has this many chunks: all that it needs
/// before its first edit.
pub const fn world_directory(chunks: usize) -> usize {
    chunks.saturating_mul(world::ENTRY_LEN)
}

/// The most that one changed chunk takes in a world, whatever its base: from the `size` of the box around
/// its solid cells, the different values in that box, and its [`records`](super::records). [`changed_cells`] is far less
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
