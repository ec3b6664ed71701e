//! The layout of the caller's scratch: the area within reach of a cube, and the cube's light.
//!
//! ```text
//! | open | lit | roofed | spare | levels |
//! ```
//!
//! `open` and `lit` have a word for each row along x of the area, y fastest. An area more than 32
//! cells wide has a second strip of such rows, which starts at column 30, so that each strip has its
//! own copy of the other's nearest column. `roofed` has a word for each z of each strip.

/// Where the second strip starts.
pub(super) const STRIP: usize = 30;

pub(super) struct Sizes {
    pub(super) edge: usize,
    pub(super) reach: usize,
    /// The area's side.
    pub(super) side: usize,
    pub(super) strips: usize,
    /// The rows of one strip.
    pub(super) rows: usize,
    /// The side of the cube with its border, whose light is kept.
    pub(super) kept: usize,
    /// The planes of `levels`, and the words of each.
    pub(super) planes: usize,
    pub(super) plane_len: usize,
    pub(super) levels_at: usize,
    pub(super) words: usize,
}

impl Sizes {
    pub(super) const fn new(edge: usize, reach: usize) -> Self {
        let side = edge + 2 * reach;
        let strips = if side > 32 { 2 } else { 1 };
        let rows = side * side;
        let kept = edge + 2;
        let planes = reach.ilog2() as usize + 1;
        let plane_len = kept * kept * kept.div_ceil(16);
        let levels_at = strips * (2 * rows + side) + side * side.div_ceil(2);
        let words = levels_at + planes * plane_len;
        Self { edge, reach, side, strips, rows, kept, planes, plane_len, levels_at, words }
    }

    /// The strip that has a column of the area.
    pub(super) const fn strip_of(&self, column: usize) -> usize {
        (self.strips > 1 && column >= STRIP) as usize
    }
}
