//! The caller's scratch: the cells within reach of a cube as rows of bits, and the cube's light.
//!
//! ```text
//! | open | lit | cover | spare | levels |
//! ```
//!
//! `open` and `lit` have a word for each row along x, y fastest. A window more than 32 cells wide
//! has a second strip of such rows, which starts at column 30, so that each strip has its own
//! copy of the other's nearest column. `cover` has a word for each z of each strip.
//!
//! `levels` holds the cube and its border in Gray code, a plane for each bit. A step of the flood
//! then changes one plane, and a second flood leaves its difference from the first. A word is 16
//! cells along x, with sky light in its lower half and block light in its upper.

use super::Brightness;
use crate::bits::bytes::{part, part_mut, tail};
use crate::error::{Error, Invariant};
use crate::grid::{self, Pos, Region};

/// Where the second strip starts.
pub(super) const STRIP: usize = 30;

/// The sizes of a window, and where its parts start.
pub(super) struct Sizes {
    pub(super) reach: usize,
    /// The window's side.
    pub(super) side: usize,
    pub(super) strips: usize,
    /// The rows of one strip.
    pub(super) rows: usize,
    /// The side of the cube with its border.
    inner: usize,
    planes: usize,
    /// The words of one plane of `levels`.
    plane: usize,
    cover_at: usize,
    levels_at: usize,
    pub(super) words: usize,
}

impl Sizes {
    pub(super) const fn new(edge: usize, reach: usize) -> Self {
        let (side, inner, planes) = (edge + 2 * reach, edge + 2, reach.ilog2() as usize + 1);
        let (strips, rows) = (if side > 32 { 2 } else { 1 }, side * side);
        let (plane, cover_at) = (inner * inner * inner.div_ceil(16), 2 * strips * rows);
        let levels_at = cover_at + strips * side + side * side.div_ceil(2);
        let words = levels_at + planes * plane;
        Self { reach, side, strips, rows, inner, planes, plane, cover_at, levels_at, words }
    }

    pub(super) const fn lit_at(&self) -> usize {
        self.cover_at / 2
    }

    pub(super) const fn spare_at(&self) -> usize {
        self.cover_at + self.strips * self.side
    }

    pub(super) const fn edge(&self) -> usize {
        self.inner - 2
    }
}

pub(super) struct Window<'a> {
    pub(super) sizes: &'static Sizes,
    pub(super) words: &'a mut [u32],
}

pub(super) struct Parts<'a> {
    /// The cells that light can enter.
    pub(super) open: &'a mut [u32],
    /// The cells that the flood has reached.
    pub(super) lit: &'a mut [u32],
    /// The columns that are roofed.
    pub(super) cover: &'a mut [u32],
    /// Half a strip's rows, and at least two layers.
    pub(super) spare: &'a mut [u32],
    levels: &'a mut [u32],
}

/// Where a kind of light lies in a word of `levels`.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Sky = 0,
    Block = 16,
}

impl<'a> Window<'a> {
    #[inline(always)]
    pub(super) fn new(sizes: &'static Sizes, scratch: &'a mut [u32]) -> Result<Self, Error> {
        let words = scratch.get_mut(..sizes.words);
        Ok(Self { sizes, words: words.ok_or(Error::SliceTooShort { needed: sizes.words })? })
    }

    #[inline(always)]
    pub(super) fn parts(&mut self) -> Parts<'_> {
        let (sizes, mut words) = (self.sizes, &mut *self.words);
        let mut take = |len| words.split_off_mut(..len).must().unwrap_or_default();
        let (half, covers) = (sizes.lit_at(), sizes.strips * sizes.side);
        let (open, lit, cover) = (take(half), take(half), take(covers));
        let spare = take(sizes.levels_at - sizes.spare_at());
        Parts { open, lit, cover, spare, levels: words }
    }

    #[inline(never)]
    pub(super) fn clear_levels(&mut self) {
        self.parts().levels.fill(0);
    }

    /// Counts the levels from `above` down to, but not with, `below` for the lit cells. A cell's
    /// level is how many it was counted for.
    #[inline(always)]
    pub(super) fn note(&mut self, kind: Kind, above: usize, below: usize) {
        let mut changes = above ^ above >> 1 ^ below ^ below >> 1;
        for plane in 0..self.sizes.planes {
            if changes & 1 != 0 {
                self.flip(plane, kind);
            }
            changes >>= 1;
        }
    }

    #[inline(never)]
    fn flip(&mut self, plane: usize, kind: Kind) {
        let (sizes, Parts { lit, levels, .. }) = (self.sizes, self.parts());
        let (mut at, mut done) = (plane * sizes.plane, 0);
        while done < sizes.inner {
            // A group is split where it passes from the first strip to the second.
            let (column, bit) = (sizes.reach - 1 + done, done % 16);
            let strip = usize::from(sizes.strips > 1 && column >= STRIP);
            let end = if strip + 1 < sizes.strips { STRIP } else { sizes.side };
            let width = (sizes.inner - done).min(16 - bit).min(end - column);
            let to = (bit + kind as usize) as u32;
            let (turn, field) =
                (((column - strip * STRIP) as u32).wrapping_sub(to), ((1 << width) - 1) << to);
            let mut from = strip * sizes.rows + (sizes.reach - 1) * (sizes.side + 1);
            for z in 0..sizes.inner {
                let words = part_mut(levels, at + z * sizes.inner, sizes.inner);
                flip_rows(words, tail(lit, from), turn, field);
                from += sizes.side;
            }
            done += width;
            at += if done % 16 == 0 { sizes.inner * sizes.inner } else { 0 };
        }
    }

    /// `sizes` are the window's own, as constants.
    #[inline(always)]
    pub(super) fn brightness(&self, sizes: &Sizes, local: Pos) -> Option<Brightness> {
        let [x, y, z] = grid::per_axis(|a| local[a].wrapping_add(1) as u32 as usize);
        if x >= sizes.inner || y >= sizes.inner || z >= sizes.inner {
            return None;
        }
        let at = sizes.levels_at + y + (z + x / 16 * sizes.inner) * sizes.inner;
        // Both kinds are decoded at once. A binary digit is the parity of the Gray ones down to it.
        let (mut both, mut parity) = (0, 0);
        for plane in (0..sizes.planes).rev() {
            parity ^= self.words.get(plane * sizes.plane + at)? >> (x % 16) & 0x1_0001;
            both = both << 1 | parity;
        }
        Some(Brightness { sky: both as u8, block: (both >> Kind::Block as u32) as u8 })
    }

    /// Whether a cell of the cube or its border blocks light.
    #[inline(always)]
    pub(super) fn blocks(&self, sizes: &Sizes, local: Pos) -> bool {
        let [x, y, z] = grid::per_axis(|a| (local[a] + sizes.reach as i32) as usize);
        let strip = usize::from(sizes.strips > 1 && x >= STRIP);
        let row = self.words.get(y + (z + strip * sizes.side) * sizes.side);
        row.must().is_ok_and(|row| row >> (x - strip * STRIP) & 1 == 0)
    }

    /// The box around the cells whose levels are not 0, counted from the cube's corner.
    #[inline(never)]
    pub(super) fn noted(&self) -> Region {
        let (sizes, inner) = (self.sizes, self.sizes.inner as i32);
        let levels = part(self.words, sizes.levels_at, sizes.planes * sizes.plane);
        let (mut words, mut all) = (levels.iter(), Region::EMPTY);
        for _ in 0..sizes.planes {
            for group in 0..sizes.inner.div_ceil(16) as i32 {
                for z in -1..inner - 1 {
                    for (y, &word) in (-1..inner - 1).zip(&mut words).filter(|row| *row.1 != 0) {
                        let cells = (word | word >> Kind::Block as u32) as u16;
                        let [low, high] = [cells.trailing_zeros(), 15 - cells.leading_zeros()];
                        let cell = |bit: u32| [16 * group + bit as i32 - 1, y, z];
                        all = all.union(Region::new(cell(low), cell(high)));
                    }
                }
            }
        }
        all
    }
}

#[inline(never)]
fn flip_rows(words: &mut [u32], rows: &[u32], turn: u32, field: u32) {
    words.iter_mut().zip(rows).for_each(|(word, row)| *word ^= row.rotate_right(turn) & field);
}
