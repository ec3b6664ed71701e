//! What a world costs.

use super::checked;
use crate::grid::{Crop, Edge, MAX_EDGE};
use crate::voxel::Voxel;
use crate::world::{self, Format, Header, Layout};

/// What a [`World`](crate::World) with no changes takes, whatever its window.
pub const EMPTY_WORLD: usize = world::EMPTY_LEN;

/// The sizes of a box do not depend on the edge, and a list is longest at the largest.
const fn format<V: Voxel>() -> Format {
    Format::new(Edge::of::<MAX_EDGE>(), V::BYTES)
}

/// The most that one changed chunk takes in a world: from the `size` of the box around its changed cells,
/// the different values in that box, where the unchanged cells count as one, and its
/// [`records`](super::records). [`changed_cells`] is far less for a few cells that lie far apart.
pub const fn world_chunk<V: Voxel>(size: [usize; 3], values: usize, record_bytes: usize) -> usize {
    let [x, y, z] = size;
    if x > MAX_EDGE || y > MAX_EDGE || z > MAX_EDGE || values > x * y * z {
        return usize::MAX;
    }
    let crop = Crop { min: [0; 3], size: [x as u8, y as u8, z as u8] };
    let mut header = Header::new([0; 3], Layout::boxed(format::<V>(), crop, 0, values, false));
    // A record's head takes up to 9 bytes here, where `records` counts 8, but only with 16 KiB of payload.
    header.records_len = record_bytes.saturating_add(record_bytes >> 14);
    header.delta_len().saturating_add(world::TABLE_SHARE)
}

/// The most that a world keeps free, beside what its chunks take, if no chunk has more different
/// `values` than this, the unchanged cells counting as one. Add the [`records`](super::records) of the
/// chunk that has most. [`World::reserve_bytes`](crate::World::reserve_bytes) gives what it is now.
pub const fn world_reserve<V: Voxel>(edge: usize, values: usize) -> usize {
    world_chunk::<V>([edge; 3], values, 0)
}

/// The most that this many changed cells take in a world of any edge, if they lie in at most `chunks`
/// chunks and none of those has more than 255 different ones. Cells that lie close together take far less.
///
/// ```
/// use pocketvox::{Block, budget};
///
/// // A level of 1,000 chunks in which the player may change 2,000 cells anywhere, to 15 blocks.
/// const BUFFER: usize = budget::changed_cells::<Block>(2000, 1000) + budget::world_reserve::<Block>(10, 16);
/// assert_eq!(BUFFER, 23_555);
/// ```
pub const fn changed_cells<V: Voxel>(cells: usize, chunks: usize) -> usize {
    let deltas = if chunks < cells { chunks } else { cells };
    let header = Header::empty([0; 3], format::<V>()).delta_len() + world::TABLE_SHARE;
    deltas
        .saturating_mul(header)
        .saturating_add(cells.saturating_mul(3 + V::BYTES))
        .saturating_add(EMPTY_WORLD)
}

/// What this many changed chunks take besides if they lie far out: 2,048 chunks or more from the origin
/// along x or z, or 128 along y.
pub const fn far_chunks(chunks: usize) -> usize {
    chunks.saturating_mul(world::FAR_LEN)
}

/// A [`Scratch`](world::Scratch).
pub const fn scratch<V: Voxel>(edge: usize) -> usize {
    match checked(edge) {
        Some(edge) => edge.volume() * size_of::<V>() + edge.len() * edge.len() * size_of::<u32>(),
        None => usize::MAX,
    }
}
