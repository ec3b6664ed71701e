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

use core::ops::RangeInclusive;

use super::Brightness;
use crate::bits::bytes::{tail, tail_mut};
use crate::error::{Error, Invariant};
use crate::grid::{self, Pos, Region};

/// Where the second strip starts.
pub(super) const STRIP: usize = 30;

#[derive(Clone, Copy)]
pub(super) struct Sizes {
    pub(super) reach: usize,
    /// The window's side.
    pub(super) side: usize,
    /// The side of the cube with its border.
    inner: usize,
    planes: usize,
}

impl Sizes {
    pub(super) const fn new(edge: usize, reach: usize) -> Self {
        Self { reach, side: edge + 2 * reach, inner: edge + 2, planes: reach.ilog2() as usize + 1 }
    }

    pub(super) const fn edge(self) -> usize {
        self.inner - 2
    }

    pub(super) const fn strips(self) -> usize {
        if self.side > 32 { 2 } else { 1 }
    }

    /// The rows of one strip.
    pub(super) const fn rows(self) -> usize {
        self.side * self.side
    }

    /// The words of one plane of `levels`.
    const fn plane(self) -> usize {
        self.inner * self.inner * self.inner.div_ceil(16)
    }

    const fn spare(self) -> usize {
        self.side * self.side.div_ceil(2)
    }

    pub(super) const fn words(self) -> usize {
        self.strips() * (2 * self.rows() + self.side) + self.spare() + self.planes * self.plane()
    }
}

pub(super) struct Window<'a> {
    pub(super) sizes: Sizes,
    /// The cells that light can enter.
    pub(super) open: &'a mut [u32],
    /// The cells that the flood has reached.
    pub(super) lit: &'a mut [u32],
    /// The columns that are roofed above the window.
    pub(super) cover: &'a mut [u32],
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
    #[inline(never)]
    pub(super) fn new(sizes: Sizes, mut scratch: &'a mut [u32]) -> Result<Self, Error> {
        let mut take = |len| {
            scratch.split_off_mut(..len).ok_or(Error::SliceTooShort { needed: sizes.words() })
        };
        let window = Self {
            sizes,
            open: take(sizes.strips() * sizes.rows())?,
            lit: take(sizes.strips() * sizes.rows())?,
            cover: take(sizes.strips() * sizes.side)?,
            spare: take(sizes.spare())?,
            levels: take(sizes.planes * sizes.plane())?,
        };
        window.levels.fill(0);
        Ok(window)
    }

    /// Counts each of `levels` for the lit cells. A cell's level is how many it was counted for.
    pub(super) fn note(&mut self, kind: Kind, levels: RangeInclusive<usize>) {
        let gray = |level: usize| level ^ level >> 1;
        let changes = gray(*levels.end()) ^ gray(*levels.start() - 1);
        for plane in (0..self.sizes.planes).filter(|plane| changes >> plane & 1 != 0) {
            self.flip(plane, kind);
        }
    }

    #[inline(never)]
    fn flip(&mut self, plane: usize, kind: Kind) {
        let Sizes { reach, side, inner, .. } = self.sizes;
        let mut words = tail_mut(self.levels, plane * self.sizes.plane());
        let mut done = 0;
        while done < inner {
            let (first, width) = (reach - 1 + done, (inner - done).min(16));
            let field = (1 << width) - 1;
            done += 16;
            for z in reach - 1..reach - 1 + inner {
                let Some(words) = words.split_off_mut(..inner) else { return };
                let rows =
                    |strip: usize| tail(self.lit, strip * self.sizes.rows() + z * side + reach - 1);
                if first + width <= 32 {
                    for (word, row) in words.iter_mut().zip(rows(0)) {
                        *word ^= (row >> first & field) << kind as u32;
                    }
                } else {
                    for (word, (&low, &high)) in words.iter_mut().zip(rows(0).iter().zip(rows(1))) {
                        let row = u64::from(low) | u64::from(high) << STRIP;
                        *word ^= ((row >> first) as u32 & field) << kind as u32;
                    }
                }
            }
        }
    }

    /// `sizes` are the window's own, as constants.
    #[inline(always)]
    pub(super) fn brightness(&self, sizes: Sizes, local: Pos) -> Option<Brightness> {
        let [x, y, z] = grid::per_axis(|a| local[a].wrapping_add(1) as u32 as usize);
        if x >= sizes.inner || y >= sizes.inner || z >= sizes.inner {
            return None;
        }
        let at = y + (z + x / 16 * sizes.inner) * sizes.inner;
        // Both kinds are decoded at once. A binary digit is the parity of the Gray ones down to it.
        let (mut both, mut parity) = (0, 0);
        for plane in (0..sizes.planes).rev() {
            parity ^= self.levels.get(plane * sizes.plane() + at)? >> (x % 16) & 0x1_0001;
            both = both << 1 | parity;
        }
        Some(Brightness { sky: both as u8, block: (both >> Kind::Block as u32) as u8 })
    }

    /// Whether a cell of the cube or its border blocks light.
    #[inline(always)]
    pub(super) fn blocks(&self, sizes: Sizes, local: Pos) -> bool {
        let [x, y, z] = grid::per_axis(|a| (local[a] + sizes.reach as i32) as usize);
        let strip = usize::from(sizes.strips() > 1 && x >= STRIP);
        let row = self.open.get(y + (z + strip * sizes.side) * sizes.side);
        row.must().is_ok_and(|row| row >> (x - strip * STRIP) & 1 == 0)
    }

    /// The box around the cells whose levels are not 0, counted from the cube's corner.
    #[inline(never)]
    pub(super) fn noted(&self) -> Region {
        let inner = self.sizes.inner as i32;
        let (mut words, mut all) = (self.levels.iter(), Region::EMPTY);
        for _ in 0..self.sizes.planes {
            for group in 0..self.sizes.inner.div_ceil(16) as i32 {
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
