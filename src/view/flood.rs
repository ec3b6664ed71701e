//! The flood from the eye, a row of cells along x in each word.
//!
//! It goes through the four quadrants of y and z in turn, and through each in tiles of 32 × 8 × 4
//! cells, outwards. A tile is read only if the flood enters it. Tiles side by side along x are in
//! different strips, which share one column of cells:
//!
//! ```text
//!              | left strip      P|
//!                                |  middle strip   P       |        P: the pivot, from which
//!                                                         |P     right strip |   a row spreads
//! ```
//!
//! The middle strip's pivot is the eye's column. Quadrants share the eye's row and layer too. The
//! first to flood a shared cell gives its faces, which keeps them in order.
//!
//! The caller drives it, and reads and draws between its steps, so that their stack does not add up.

use super::Eye;
use super::clip::{DEPTH, HEIGHT, Quadrant, Rows};
use crate::bits::bytes::tail_mut;
use crate::error::{Error, Invariant};
use crate::grid::{self, Pos, Region};

const ROWS: usize = HEIGHT * DEPTH;

/// The cells of a row that the flood has reached, and the see-through ones among them.
type Reached = [u32; 2];

/// For each axis, the cubes of a row that the flood entered along it, and those of them that are
/// see-through and were entered from a see-through cell.
pub(super) type Entered = [[u32; 2]; 3];

/// The words that serve one tile at a time: three masks, and what each row entered.
const TILE_WORDS: usize = (3 + 6) * ROWS;

/// The strips on each side of the middle one.
const fn side_strips(range: u32) -> usize {
    range as usize / 31 + 1
}

/// A strip remembers the last row of each layer of a tile, and the last layer of all its tiles.
const fn strip_len(range: u32) -> usize {
    DEPTH + (range as usize + 2).next_multiple_of(HEIGHT)
}

pub(super) const fn words(range: u32) -> usize {
    TILE_WORDS + 2 * (2 * side_strips(range) + 1) * strip_len(range)
}

pub(super) struct Flood<'a> {
    eye: &'a Eye,
    tile: &'a mut [u32; TILE_WORDS],
    strips: &'a mut [Reached],
    pub(super) quadrant: Quadrant,
    /// The quadrants that have been begun.
    begun: u8,
    /// Whether the flood got anywhere in this layer of tiles.
    is_alive: bool,
    /// Where the middle strip begins, counted from the eye.
    middle: i8,
    strip: i8,
    /// How many strips it has entered to the left and to the right.
    used: [u8; 2],
    /// The tile's bit 0 along x from the eye, and its nearest row and layer.
    place: [i32; 3],
    /// A bit for each row of the tile that is entered at its pivot.
    entries: u32,
    /// A bit for each row in which the flood left to the left, and to the right.
    exits: [u32; 2],
    /// The box around the tile's cells that are in view.
    pub(super) region: Region,
    /// A bit for each row that has cubes with faces.
    pub(super) struck: u32,
}

struct Masks<'a> {
    clip: &'a mut Rows,
    opaque: &'a mut [u32],
    clear: &'a mut [u32],
    entered: &'a mut [Entered],
}

impl<'a> Masks<'a> {
    #[inline(always)]
    fn of(words: &'a mut [u32; TILE_WORDS]) -> Option<Self> {
        let (clip, words) = words.split_at_mut(ROWS);
        let (opaque, words) = words.split_at_mut(ROWS);
        let (clear, words) = words.split_at_mut(ROWS);
        let clip = clip.as_chunks_mut().0.first_chunk_mut()?;
        Some(Self { clip, opaque, clear, entered: words.as_chunks_mut().0.as_chunks_mut().0 })
    }
}

/// What a strip remembers of the rows that lie beside and behind those of a tile.
#[inline(always)]
fn memory(
    strips: &mut [Reached],
    range: u32,
    strip: i8,
    row: i32,
) -> Option<(&mut [Reached; DEPTH], &mut [Reached; HEIGHT])> {
    let at = side_strips(range).wrapping_add_signed(strip.into()) * strip_len(range);
    let (beside, behind) = tail_mut(strips, at).split_first_chunk_mut().must().ok()?;
    Some((beside, tail_mut(behind, row as usize).first_chunk_mut().must().ok()?))
}

impl<'a> Flood<'a> {
    #[inline(always)]
    pub(super) fn split(eye: &Eye, scratch: &'a mut [u32]) -> Result<Scratch<'a>, Error> {
        let needed = words(eye.range.into());
        let parts = scratch.get_mut(..needed).and_then(<[u32]>::split_first_chunk_mut);
        parts.ok_or(Error::SliceTooShort { needed })
    }

    #[inline(always)]
    pub(super) fn new(eye: &'a Eye, (tile, strips): Scratch<'a>) -> Self {
        Self {
            eye,
            tile,
            strips: strips.as_chunks_mut().0,
            quadrant: Quadrant::NONE,
            begun: 0,
            is_alive: false,
            middle: (eye.frustum.lean() - 16) as i8,
            strip: 0,
            used: [0; 2],
            place: [0; 3],
            entries: 0,
            exits: [0; 2],
            region: Region::EMPTY,
            struck: 0,
        }
    }

    /// Goes on to the next tile that it enters in view. Says false if there is none.
    #[inline(never)]
    pub(super) fn next_tile(&mut self, bounds: &dyn Fn() -> Region) -> bool {
        while self.next_strip() || self.next_row() || self.next_quadrant(bounds) {
            self.place[0] = i32::from(self.middle) + 31 * i32::from(self.strip);
            if self.enter().is_some() {
                return true;
            }
        }
        false
    }

    /// After the middle strip come those to its left, and then those to its right.
    fn next_strip(&mut self) -> bool {
        let most = side_strips(self.eye.range.into());
        let sides = self.exits.iter_mut().zip(&mut self.used).zip([-1, 1]);
        for ((exits, used), way) in sides.skip(usize::from(self.strip > 0)) {
            let done = (self.strip * way).max(0) as u8;
            if usize::from(done) < most && (*exits != 0 || done < *used) {
                (self.strip, self.entries) = ((done + 1) as i8 * way, core::mem::take(exits));
                *used = (done + 1).max(*used);
                return true;
            }
        }
        (self.strip, self.entries, self.exits) = (0, 0, [0; 2]);
        false
    }

    fn next_row(&mut self) -> bool {
        let ([_, row, layer], [.., rows, layers]) = (&mut self.place, self.quadrant.reach);
        *row += HEIGHT as i32;
        if *row <= rows {
            return true;
        }
        (*row, *layer) = (0, *layer + DEPTH as i32);
        *layer <= layers && core::mem::take(&mut self.is_alive)
    }

    #[inline(never)]
    fn next_quadrant(&mut self, bounds: &dyn Fn() -> Region) -> bool {
        while let Some(&signs) = [[1, 1], [1, -1], [-1, 1], [-1, -1]].get(usize::from(self.begun)) {
            self.begun += 1;
            self.quadrant.turn(self.eye, &bounds(), signs);
            // A quadrant of nothing but shared cells has no faces of its own.
            let [.., rows, layers] = self.quadrant.reach;
            if (rows > 0 || signs[0] > 0) && (layers > 0 || signs[1] > 0) {
                self.strips.as_flattened_mut().fill(0);
                (self.place, self.entries, self.used, self.is_alive) = ([0; 3], 1, [0; 2], false);
                return true;
            }
        }
        false
    }

    /// Clips the tile, unless the flood does not get there.
    #[inline(never)]
    fn enter(&mut self) -> Option<()> {
        let (beside, behind) =
            memory(self.strips, self.eye.range.into(), self.strip, self.place[1])?;
        if self.place[1] == 0 {
            *beside = [[0; 2]; DEPTH];
        }
        if behind.iter().chain(&*beside).fold(self.entries, |all, row| all | row[0]) == 0 {
            return None;
        }
        let clip = Masks::of(self.tile)?.clip;
        self.quadrant.clip(&self.place, clip);
        let Some(corners) = corners(clip) else {
            (*behind, *beside) = ([[0; 2]; HEIGHT], [[0; 2]; DEPTH]);
            return None;
        };
        let (near, far) = (self.cell(corners[0]), self.cell(corners[1]));
        self.region = Region::new(
            grid::per_axis(|a| near[a].min(far[a])),
            grid::per_axis(|a| near[a].max(far[a])),
        );
        Some(())
    }

    /// The cell at a bit, a row and a layer of the tile.
    #[inline(always)]
    fn cell(&self, in_tile: [i32; 3]) -> Pos {
        let ([x, row, layer], signs) = (grid::add(self.place, in_tile), self.quadrant.signs);
        grid::add(self.eye.cell, [x, row * signs[0], layer * signs[1]])
    }

    /// The region, and where its opaque and its see-through cells go.
    #[inline(always)]
    pub(super) fn masks(&mut self) -> (&Region, [&mut [u32]; 2]) {
        let (opaque, rest) = self.tile[ROWS..].split_at_mut(ROWS);
        (&self.region, [opaque, &mut rest[..ROWS]])
    }

    /// Floods the tile, whose masks have been read. The second counts only if `has_clear`.
    #[inline(never)]
    pub(super) fn spread(&mut self, has_clear: bool) -> Option<()> {
        let [shift, y, z] = grid::sub(self.cell([0; 3]), self.region.min);
        let (height, [sign_y, sign_z]) = (self.region.size()[1] as i32, self.quadrant.signs);
        let (shift, mut layer_at) = (shift.wrapping_neg(), y + z * height);
        let pivot = match self.strip {
            ..0 => 1 << 31,
            0 => 1 << -self.middle,
            1.. => 1,
        };
        let (own, left) = (if self.strip == 0 { u32::MAX } else { !pivot }, pivot - 1);
        let (beside, behind) =
            memory(self.strips, self.eye.range.into(), self.strip, self.place[1])?;
        let Masks { clip, opaque, clear, entered } = Masks::of(self.tile)?;
        let (mut number, mut anywhere, mut struck, mut exits) = (0, 0, 0, [0; 2]);
        for (clip, beside) in clip.iter().zip(beside) {
            let mut at = layer_at;
            for (&clip, behind) in clip.iter().zip(&mut *behind) {
                let entry = if self.entries >> number & 1 != 0 { pivot } else { 0 };
                let (seeds, mut reached) = ((behind[0] | beside[0] | entry) & clip, [0; 2]);
                if seeds != 0 {
                    let word =
                        |rows: &[u32]| rows.get(at as usize).must().map(|row| row << shift & clip);
                    let opaque = word(opaque).ok()?;
                    let clear = if has_clear { word(clear).ok()? } else { 0 };
                    // A model is in both masks. The flood passes it, and reports it as it does a cube.
                    let walls = opaque & !clear & !entry;
                    let cubes = (opaque & !entry | clear) & own;
                    let clear = clear & !opaque;
                    reached[0] = spread_along(seeds & !walls, clip & !walls, pivot);
                    reached[1] = reached[0] & clear;
                    if cubes != 0 {
                        let along = |bits: u32| (bits & !left) << 1 | (bits & (left | pivot)) >> 1;
                        if (along(reached[0]) | seeds) & cubes != 0 {
                            let from = [[along(reached[0]), along(reached[1])], *beside, *behind];
                            *entered.get_mut(number)? = grid::per_axis(|a| {
                                [from[a][0] & cubes, from[a][1] & clear & cubes]
                            });
                            struck |= 1 << number;
                        }
                    }
                    anywhere |= reached[0];
                    if reached[0] & (1 | 1 << 31) != 0 {
                        exits[0] |= (reached[0] & 1) << number;
                        exits[1] |= reached[0] >> 31 << number;
                    }
                }
                (*behind, *beside) = (reached, reached);
                (at, number) = (at + sign_y, number + 1);
            }
            layer_at += height * sign_z;
        }
        self.is_alive |= anywhere != 0;
        self.struck = struck & !self.shared_rows();
        self.exits = match self.strip {
            ..0 => [exits[0], self.exits[1]],
            0 => exits,
            1.. => [0, exits[1]],
        };
        Some(())
    }

    /// A bit for each row of the tile whose faces an earlier quadrant has given.
    fn shared_rows(&self) -> u32 {
        const FIRST_LAYER: u32 = (1 << HEIGHT) - 1;
        let ([_, row, layer], [sign_y, sign_z]) = (self.place, self.quadrant.signs);
        let rows = if row == 0 && sign_y < 0 { u32::MAX / FIRST_LAYER } else { 0 };
        rows | if layer == 0 && sign_z < 0 { FIRST_LAYER } else { 0 }
    }

    #[inline(always)]
    pub(super) fn entered(&self, number: usize) -> Option<&Entered> {
        self.tile[3 * ROWS..].as_chunks().0.as_chunks().0.get(number)
    }

    /// The bit of the eye's column, which may lie outside the tile.
    pub(super) const fn eye_bit(&self) -> i32 {
        -self.place[0]
    }

    /// The cell at a bit of a row, and its steps from the eye.
    #[inline(always)]
    pub(super) fn locate(&self, number: usize, bit: i32) -> (Pos, u16) {
        let in_tile = [bit, (number % HEIGHT) as i32, (number / HEIGHT) as i32];
        let [x, row, layer] = grid::add(self.place, in_tile);
        (self.cell(in_tile), (x.abs() + row + layer) as u16)
    }
}

type Scratch<'a> = (&'a mut [u32; TILE_WORDS], &'a mut [u32]);

/// The lowest and the highest bit, row and layer of a tile that has any bits.
#[inline(never)]
fn corners(tile: &Rows) -> Option<[[i32; 3]; 2]> {
    let (mut columns, mut rows, mut layers) = (0u32, [0; HEIGHT], [0; DEPTH]);
    for (all, layer) in layers.iter_mut().zip(tile) {
        for (row, bits) in rows.iter_mut().zip(layer) {
            (*row, *all) = (*row | bits, *all | bits);
        }
        columns |= *all;
    }
    let ends = |words: &[u32]| {
        let is_used = |&bits: &u32| bits != 0;
        Some([words.iter().position(is_used)? as i32, words.iter().rposition(is_used)? as i32])
    };
    let ([near_y, far_y], [near_z, far_z]) = (ends(&rows)?, ends(&layers)?);
    let [left, right] = [columns.trailing_zeros() as i32, 31 - columns.leading_zeros() as i32];
    Some([[left, near_y, near_z], [right, far_y, far_z]])
}

/// Spreads seeds away from the pivot through a row's open cells.
#[inline(always)]
fn spread_along(seeds: u32, open: u32, pivot: u32) -> u32 {
    if seeds == open {
        return open;
    }
    // Adding a seed to its run of ones carries it to the run's end.
    let right = open & !(pivot - 1);
    let mut reached = (right.wrapping_add(seeds & right) ^ right) & right | seeds;
    while let more @ 1.. = reached >> 1 & open & (pivot - 1) & !reached {
        reached |= more;
    }
    reached
}
