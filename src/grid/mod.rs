//! Coordinates and boxes.
//!
//! Y is up. Wherever cells stand in a row, x runs fastest, then y, then z.

// The arithmetic here and the kernels in `bits` are the steps of every read and write. Without their
// inline attributes, reading a cell, a box or a file takes 5 to 13% more instructions on a Cortex-M0.

mod crop;
mod edge;
mod face;
mod region;
mod window;

pub(crate) use crop::Crop;
pub(crate) use edge::Edge;
pub use face::{Axis, Face};
pub use region::{Positions, Region};
pub(crate) use window::Window;

/// The x, y and z of a cell or a chunk.
pub type Pos = [i32; 3];

/// The largest edge of a palette chunk, a world's chunks or a mesher.
pub const MAX_EDGE: usize = 32;

/// Splits a world position into its chunk and its place inside that chunk.
///
/// ```
/// assert_eq!(pocketvox::grid::split::<10>([25, -1, -10]), ([2, -1, -1], [5, 9, 0]));
/// ```
pub const fn split<const EDGE: usize>(pos: Pos) -> (Pos, Pos) {
    const { assert!(EDGE >= 1 && EDGE <= 1 << 16, "the edge must lie in 1..=65536") };
    let (edge, [x, y, z]) = (EDGE as i32, pos);
    (
        [x.div_euclid(edge), y.div_euclid(edge), z.div_euclid(edge)],
        [x.rem_euclid(edge), y.rem_euclid(edge), z.rem_euclid(edge)],
    )
}

/// The cells of a chunk, or `None` if some lie beyond the range of `i32`.
pub fn chunk_cells<const EDGE: usize>(chunk: Pos) -> Option<Region> {
    const { assert!(EDGE >= 1 && EDGE <= 1 << 16, "the edge must lie in 1..=65536") };
    Region::at(chunk).scaled(EDGE as i32)
}

/// The chunks that hold any of these cells.
pub const fn chunks_covering<const EDGE: usize>(cells: Region) -> Region {
    if cells.is_empty() {
        return Region::EMPTY;
    }
    Region::new(split::<EDGE>(cells.min).0, split::<EDGE>(cells.max).0)
}

/// The index `x + y × EDGE + z × EDGE²` of a cell in a chunk, or `None` outside it.
#[inline]
pub const fn index<const EDGE: usize>(local: Pos) -> Option<usize> {
    Edge::of::<EDGE>().index(local)
}

/// The inverse of [`index`].
pub const fn position<const EDGE: usize>(index: usize) -> Option<Pos> {
    let edge = Edge::of::<EDGE>();
    if index < edge.volume() { Some(edge.position(index)) } else { None }
}

/// Wraps, so that a difference which is too large stays out of every bound.
pub(crate) const fn sub(a: Pos, b: Pos) -> Pos {
    [a[0].wrapping_sub(b[0]), a[1].wrapping_sub(b[1]), a[2].wrapping_sub(b[2])]
}

/// Undoes [`sub`].
pub(crate) const fn add(a: Pos, b: Pos) -> Pos {
    [a[0].wrapping_add(b[0]), a[1].wrapping_add(b[1]), a[2].wrapping_add(b[2])]
}

/// Builds a value for each axis. Unlike `array::from_fn`, it is always unrolled.
#[inline(always)]
pub(crate) fn per_axis<T>(mut value: impl FnMut(Axis) -> T) -> [T; 3] {
    [value(Axis::X), value(Axis::Y), value(Axis::Z)]
}
