//! A small hash that spares the sets of a growing chunk the search of a long palette.
//!
//! ```text
//! | 8-bit indices | palette | room for the rest of 256 entries | shortcuts |
//! ```
//!
//! A shortcut is the entry where a value of that hash was last found. It is checked before use, so
//! a collision or a renumbered palette costs only time. The shortcuts lie past the longest palette,
//! where no edit writes, and go with the spare heap when the chunk is compacted.

use super::MAX_VALUES;
use super::edit::Shape;
use super::hints::hash;
use super::layout::value_at;
use crate::bits::bytes;
use crate::buffer::Buffer;
use crate::grid::Edge;
use crate::voxel::Voxel;

/// Only chunks with indices this wide have shortcuts. Narrower ones would pay for wide indices.
pub(super) const WIDTH: u8 = 8;

/// Twice as many shortcuts as values keeps collisions rare.
const HASH_BITS: u32 = 9;

const fn start<V: Voxel>(edge: Edge) -> usize {
    Shape::<V>::indexed(edge, MAX_VALUES).len()
}

fn place<V: Voxel>(edge: Edge, value: V) -> usize {
    start::<V>(edge) + hash(value, HASH_BITS)
}

/// The first entry that holds `value`, in a chunk whose indices are [`WIDTH`] bits wide.
pub(super) fn find<V: Voxel>(
    edge: Edge,
    shape: &Shape<V>,
    buffer: &mut impl Buffer,
    value: V,
) -> Option<usize> {
    if let Some(entry) = buffer.bytes().get(place(edge, value)).map(|&entry| usize::from(entry))
        && entry < usize::from(shape.count)
        && value_at(buffer.bytes(), shape.layout(edge).entry_at::<V>(entry)) == Some(value)
    {
        return Some(entry);
    }
    search_and_note(edge, shape, buffer, value)
}

#[cold]
fn search_and_note<V: Voxel>(
    edge: Edge,
    shape: &Shape<V>,
    buffer: &mut impl Buffer,
    value: V,
) -> Option<usize> {
    let entry = shape.view(edge, buffer.bytes())?.palette.find(value)?;
    // Without the memory, the next set searches again.
    if buffer.ensure(start::<V>(edge) + (1 << HASH_BITS)).is_ok() {
        bytes::store(buffer.bytes_mut(), place(edge, value), 1, entry as u32);
    }
    Some(entry)
}

/// Must come before a palette is decoded. That may repeat a value, and an old shortcut could lead
/// to the second entry, so that equal edits would give different files.
pub(super) fn forget<V: Voxel>(edge: Edge, buffer: &mut impl Buffer) {
    buffer.bytes_mut().get_mut(start::<V>(edge)..).unwrap_or_default().fill(0);
}
