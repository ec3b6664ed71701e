//! Where the wanted cells of a chunk's stored box lie in a mask.

use crate::cells::Parts;
use crate::grid::{Axis, Crop, Pos, per_axis};

/// The wanted cells of a chunk's stored box, and their place in a mask. It is never empty.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    /// Counted from the stored box's corner.
    pub(crate) from: [u8; 3],
    pub(crate) size: [u8; 3],
    /// The bit and the row of the first, and the rows from one layer to the next.
    pub(crate) shift: u8,
    pub(crate) row: usize,
    pub(crate) layer: usize,
}

impl Span {
    /// For a mask whose lowest corner is `corner`.
    #[inline(never)]
    pub(super) fn of(stored: &Crop, piece: &Parts, corner: &Pos, height: usize) -> Option<Self> {
        let (mut span, mut place) =
            (Self { from: [0; 3], size: [0; 3], shift: 0, row: 0, layer: height }, [0; 3]);
        for a in [Axis::Y, Axis::X, Axis::Z] {
            let (low, origin) = (i32::from(stored.min[a]), piece.origin[a]);
            let first = (piece.cells.min[a] - origin).max(low);
            let end = (piece.cells.max[a] - origin + 1).min(low + i32::from(stored.size[a]));
            if first >= end {
                return None;
            }
            (span.from[a], span.size[a]) = ((first - low) as u8, (end - first) as u8);
            place[a] = (origin + first - corner[a]) as usize;
        }
        Some(Self { shift: place[0] as u8, row: place[1] + place[2] * height, ..span })
    }

    /// The mask's rows in one of its layers.
    #[inline(always)]
    pub(crate) fn rows<'a>(&self, z: usize, rows: &'a mut [u32]) -> &'a mut [u32] {
        crate::bits::bytes::part_mut(rows, self.row + z * self.layer, self.size[1].into())
    }

    /// The number of the first cell in one of its layers, among those of the stored box.
    #[inline(always)]
    pub(crate) fn first_cell(&self, z: usize, stored: &Crop) -> usize {
        let [x, y, first] = per_axis(|a| usize::from(self.from[a]));
        x + (y + (first + z) * usize::from(stored.size[1])) * stored.width()
    }

    /// Inverts all its bits.
    #[inline(never)]
    pub(crate) fn flip(&self, rows: &mut [u32]) {
        let cells = u32::MAX >> (32 - self.size[0]) << self.shift;
        (0..self.size[2].into()).for_each(|z| flip_rows(self.rows(z, rows), cells));
    }
}

#[inline(never)]
fn flip_rows(rows: &mut [u32], cells: u32) {
    rows.iter_mut().for_each(|row| *row ^= cells);
}
