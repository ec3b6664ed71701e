//! Scattered cells in a hash table: [`VoxelStore`], and [`SparseChunk`] on top of it.
//!
//! A voxel costs 8 bytes however many different values there are, and air costs nothing. That
//! suits chunks that are mostly empty and change often; `memory-budget.md` shows where a
//! [`PaletteChunk`](crate::PaletteChunk) takes over.

// A probe is inlined into its caller. Otherwise a set takes a tenth more instructions on a Cortex-M0.

mod chunk;
mod group;
mod iter;
mod probe;
mod slots;
mod store;
#[cfg(test)]
mod tests;

pub use chunk::SparseChunk;
pub use iter::Iter;
#[cfg(feature = "alloc")]
pub use slots::Growing;
pub(crate) use slots::slots_for;
pub use slots::{Borrowed, Inline, Key, OwnedSlots, Slots};
pub use store::VoxelStore;
