//! The rows on one side of the eye in y and on one side in z, and which of their cells are in view.
//!
//! A place in a quadrant is `[x, row, layer]`. All three count from the eye's cell, but rows and
//! layers count outwards, so they are never negative.

use super::Eye;
use super::clip::{Cut, Way};
use crate::grid::{self, Axis, Pos, Region, per_axis};

/// A tile's rows along y, and its layers along z.
pub(super) const HEIGHT: usize = 8;
pub(super) const DEPTH: usize = 4;

/// A word for each row of a tile, from the nearest outwards.
pub(super) type Rows = [[u32; HEIGHT]; DEPTH];

pub(super) struct Quadrant<'a> {
    eye: &'a Eye,
    cuts: [Cut; 4],
    left: Way,
    right: Way,
    pub(super) y: Way,
    pub(super) z: Way,
}

// In line, the work of `new` and `clip` would add to the frames that lie under the source's reads.
impl<'a> Quadrant<'a> {
    #[inline(never)]
    pub(super) fn new(eye: &'a Eye, cuts: &[Cut; 4], extent: &Region, signs: [i32; 2]) -> Self {
        let mut cuts = *cuts;
        cuts.iter_mut().for_each(|cut| *cut = cut.outwards(signs));
        let way = |axis: Axis, sign: i32| {
            // No path leads back, so the flood need not pass the extent.
            let room = if sign > 0 {
                extent.max[axis].saturating_sub(eye.cell[axis])
            } else {
                eye.cell[axis].saturating_sub(extent.min[axis])
            };
            Way::new(eye, axis, sign, room.min(i32::from(eye.range) + 1).max(0))
        };
        let (left, right) = (way(Axis::X, -1), way(Axis::X, 1));
        Self { eye, cuts, left, right, y: way(Axis::Y, signs[0]), z: way(Axis::Z, signs[1]) }
    }

    /// Whether it gives a row's faces. The eye's row and layer belong to the positive side.
    pub(super) const fn owns(&self, row: i32, layer: i32) -> bool {
        (row > 0 || self.y.sign > 0) && (layer > 0 || self.z.sign > 0)
    }

    pub(super) const fn cell(&self, [x, row, layer]: [i32; 3]) -> Pos {
        grid::add(self.eye.cell, [x, row * self.y.sign, layer * self.z.sign])
    }

    /// Writes the cells in view of the tile that starts at `place`. Returns the box around them.
    #[inline(never)]
    pub(super) fn clip(&self, place: [i32; 3], tile: &mut Rows) -> Option<Region> {
        self.clip_to_range(place, tile);
        for mut cut in self.cuts {
            cut.advance(place);
            for rows in &mut *tile {
                // A side that cuts neither end of a layer cuts none of it.
                if cut.kept(0) & cut.kept(HEIGHT as i32 - 1) != u32::MAX {
                    rows.iter_mut().zip(0..).for_each(|(bits, row)| *bits &= cut.kept(row));
                }
                cut.advance([0, 0, 1]);
            }
        }
        let [near, far] = corners(tile)?;
        let (near, far) = (self.cell(grid::add(place, near)), self.cell(grid::add(place, far)));
        Some(Region::new(per_axis(|a| near[a].min(far[a])), per_axis(|a| near[a].max(far[a]))))
    }

    fn clip_to_range(&self, [first, row, layer]: [i32; 3], tile: &mut Rows) {
        *tile = [[0; HEIGHT]; DEPTH];
        // Rows only get shorter outwards, so each starts from the ends of the one before it.
        let mut longest = [self.left.room.min(-first), self.right.room.min(first + 31)];
        for (rows, layer) in tile.iter_mut().zip(layer..self.z.room + 1) {
            let in_layer = self.eye.range_squared() - self.z.squared(layer);
            let [mut left, mut right] = longest;
            // The bits change only when an end leaves the range, which it does below `needed`.
            let mut bits = 0;
            let mut needed = i32::MAX;
            for (word, y) in rows.iter_mut().zip(row..self.y.room + 1) {
                let in_row = in_layer - self.y.squared(y);
                if in_row < 0 {
                    break;
                } else if in_row < needed {
                    needed = shorten(self.left, &mut left, in_row)
                        .max(shorten(self.right, &mut right, in_row));
                    if left + right < 0 {
                        break;
                    } else if y == row {
                        longest = [left, right];
                    }
                    bits = u32::MAX >> (31 - (left + right)) << (-left - first);
                }
                *word = bits;
            }
        }
    }
}

/// Takes steps back along a way until their squared distance is at most `most`, and returns it.
fn shorten(way: Way, steps: &mut i32, most: i32) -> i32 {
    while way.squared(*steps) > most {
        *steps -= 1;
    }
    way.squared(*steps)
}

/// The lowest and the highest bit, row and layer of a tile that has any bits.
fn corners(tile: &Rows) -> Option<[[i32; 3]; 2]> {
    let mut rows = [0; HEIGHT];
    let mut layers = [0; DEPTH];
    for (layer, words) in layers.iter_mut().zip(tile) {
        for (row, bits) in rows.iter_mut().zip(words) {
            *row |= bits;
            *layer |= bits;
        }
    }
    let ends = |words: &[u32]| {
        let is_used = |&bits: &u32| bits != 0;
        Some([words.iter().position(is_used)? as i32, words.iter().rposition(is_used)? as i32])
    };
    let ([near_y, far_y], [near_z, far_z]) = (ends(&rows)?, ends(&layers)?);
    let columns = layers.iter().fold(0, |all, bits| all | bits);
    let [left, right] = [columns.trailing_zeros() as i32, columns.checked_ilog2()? as i32];
    Some([[left, near_y, near_z], [right, far_y, far_z]])
}
