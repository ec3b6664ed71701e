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

use core::ops::ControlFlow;

use super::Eye;
use super::clip::{DEPTH, HEIGHT, Quadrant, Rows};
use crate::bits::bytes::tail_mut;
use crate::error::{Error, Invariant};
use crate::grid::{self, Pos, Region};

const ROWS: usize = HEIGHT * DEPTH;

/// The cells of a row that the flood has reached, and the see-through ones among them.
type Reached = [u32; 2];

/// The strips on each side of the middle one.
const fn side_strips(range: u32) -> usize {
    range as usize / 31 + 1
}

/// A strip remembers the last layer of all its tiles, and the last row of each layer of one.
const fn strip_len(range: u32) -> usize {
    (range as usize + 2).next_multiple_of(HEIGHT) + DEPTH
}

pub(super) const fn words(range: u32) -> usize {
    3 * ROWS + 2 * (2 * side_strips(range) + 1) * strip_len(range)
}

/// The cubes of a row that the flood has run into.
pub(super) struct Row {
    /// The cell of bit 0.
    pub(super) first: Pos,
    /// The bit of the eye's column, which may lie outside the word.
    pub(super) eye: i32,
    pub(super) signs: [i32; 2],
    /// The steps from the eye's row.
    pub(super) depth: i32,
    /// For each axis, the cubes that were entered along it.
    pub(super) entered: [u32; 3],
    /// Those of them that are see-through and were entered from a see-through cell.
    pub(super) doubtful: [u32; 3],
}

/// The cells that the flood goes through, and who gets their faces.
pub(super) trait Scene {
    /// Masks the opaque cells of a box, and the see-through ones if it may have any.
    fn read(&mut self, region: &Region, opaque: &mut [u32], clear: &mut [u32]) -> bool;

    fn faces(&mut self, row: &mut Row) -> ControlFlow<()>;
}

pub(super) struct Flood<'a> {
    eye: &'a Eye,
    bounds: &'a Region,
    scene: &'a mut dyn Scene,
}

/// One tile's memory.
struct Masks<'a> {
    clip: &'a mut Rows,
    opaque: &'a mut [u32],
    clear: &'a mut [u32],
}

/// Where a tile lies, and how the flood gets in.
struct Tile<'a> {
    /// Its bit 0 along x from the eye, and its nearest row and layer.
    place: [i32; 3],
    pivot: u32,
    /// A bit for each row that is entered at its pivot.
    entries: u32,
    behind: &'a mut [Reached; HEIGHT],
    beside: &'a mut [Reached; DEPTH],
}

/// What became of a tile.
#[derive(Clone, Copy, Default)]
struct Exits {
    /// A bit for each row in which the flood reached the lowest column, and the highest.
    sides: [u32; 2],
    reached: u32,
}

impl<'a> Flood<'a> {
    pub(super) fn new(eye: &'a Eye, bounds: &'a Region, scene: &'a mut dyn Scene) -> Self {
        Self { eye, bounds, scene }
    }

    #[inline(never)]
    pub(super) fn run(&mut self, scratch: &mut [u32]) -> Result<ControlFlow<()>, Error> {
        let needed = words(self.eye.range.into());
        let (masks, strips) = scratch
            .get_mut(..needed)
            .and_then(|words| words.split_first_chunk_mut::<{ 3 * ROWS }>())
            .ok_or(Error::SliceTooShort { needed })?;
        let (clip, masks) = masks.split_at_mut(ROWS);
        let (opaque, clear) = masks.split_at_mut(ROWS);
        let clip = clip.as_chunks_mut().0.first_chunk_mut().must()?;
        let mut masks = Masks { clip, opaque, clear };
        Ok([[1, 1], [1, -1], [-1, 1], [-1, -1]].into_iter().try_for_each(|signs| {
            strips.fill(0);
            let quadrant = Quadrant::new(self.eye, self.bounds, signs);
            self.quadrant(&quadrant, &mut masks, strips.as_chunks_mut().0)
        }))
    }

    fn quadrant(
        &mut self,
        quadrant: &Quadrant,
        masks: &mut Masks<'_>,
        strips: &mut [Reached],
    ) -> ControlFlow<()> {
        let [.., rows, layers] = quadrant.reach;
        // A quadrant of nothing but shared cells has no faces of its own.
        if (rows == 0 && quadrant.signs[0] < 0) || (layers == 0 && quadrant.signs[1] < 0) {
            return ControlFlow::Continue(());
        }
        let (range, middle) = (self.eye.range.into(), self.eye.frustum.lean() - 16);
        let (len, most) = (strip_len(range), side_strips(range));
        let (mut used, mut layer, mut is_alive) = ([0; 2], 0, true);
        while layer <= layers && core::mem::take(&mut is_alive) {
            let mut row = 0;
            while row <= rows {
                let mut visit = |strip: isize, pivot: u32, entries: u32| {
                    let memory = tail_mut(strips, most.wrapping_add_signed(strip) * len);
                    let Ok((beside, behind)) = memory
                        .split_first_chunk_mut()
                        .and_then(|(beside, rest)| {
                            Some((beside, tail_mut(rest, row as usize).first_chunk_mut()?))
                        })
                        .must()
                    else {
                        return ControlFlow::Break(());
                    };
                    if row == 0 {
                        *beside = [[0; 2]; DEPTH];
                    }
                    let place = [middle + 31 * strip as i32, row, layer];
                    let tile = Tile { place, pivot, entries, behind, beside };
                    let exits = self.tile(quadrant, tile, masks)?;
                    is_alive |= exits.reached != 0;
                    ControlFlow::Continue(exits.sides)
                };
                let [left, right] = visit(0, 1 << -middle, u32::from(row == 0 && layer == 0))?;
                let sides = [(-1, 1 << 31, left), (1, 1, right)];
                for ((way, pivot, mut entries), used) in sides.into_iter().zip(&mut used) {
                    let mut strip = 0;
                    while strip < most && (entries != 0 || strip < *used) {
                        strip += 1;
                        let [left, right] = visit(way * strip as isize, pivot, entries)?;
                        entries = if way < 0 { left } else { right };
                    }
                    *used = strip;
                }
                row += HEIGHT as i32;
            }
            layer += DEPTH as i32;
        }
        ControlFlow::Continue(())
    }

    #[inline(never)]
    fn tile(
        &mut self,
        quadrant: &Quadrant,
        mut tile: Tile<'_>,
        masks: &mut Masks<'_>,
    ) -> ControlFlow<(), Exits> {
        let seeds = tile.behind.iter().chain(&*tile.beside).fold(0, |all, row| all | row[0]);
        if seeds | tile.entries == 0 {
            return ControlFlow::Continue(Exits::default());
        }
        quadrant.clip(&tile.place, masks.clip);
        let columns = masks.clip.as_flattened().iter().fold(0, |all, bits| all | bits);
        if columns == 0 {
            (*tile.behind, *tile.beside) = ([[0; 2]; HEIGHT], [[0; 2]; DEPTH]);
            return ControlFlow::Continue(Exits::default());
        }
        let layout = self.read(quadrant, &tile, columns, masks);
        self.spread(quadrant, &mut tile, masks, &layout)
    }

    /// Reads the box around the tile's cells that are in view.
    #[inline(never)]
    fn read(
        &mut self,
        quadrant: &Quadrant,
        tile: &Tile<'_>,
        columns: u32,
        masks: &mut Masks<'_>,
    ) -> Layout {
        let (mut rows, mut layers) = (0u32, 0u32);
        for (layer, clip) in masks.clip.iter().enumerate() {
            let used = clip.iter().rfold(0, |used, &bits| used << 1 | u32::from(bits != 0));
            (rows, layers) = (rows | used, layers | u32::from(used != 0) << layer);
        }
        let span = |bits: u32| [bits.trailing_zeros() as i32, 31 - bits.leading_zeros() as i32];
        let ([left, right], [near_y, far_y], [near_z, far_z]) =
            (span(columns), span(rows), span(layers));
        let ([sign_y, sign_z], [first, row, layer]) = (quadrant.signs, tile.place);
        let low_y = if sign_y > 0 { near_y } else { far_y };
        let low_z = if sign_z > 0 { near_z } else { far_z };
        let low = [first + left, (row + low_y) * sign_y, (layer + low_z) * sign_z];
        let min = grid::add(self.eye.cell, low);
        let region =
            Region::new(min, grid::add(min, [right - left, far_y - near_y, far_z - near_z]));
        let per_layer = (far_y - near_y + 1) * sign_z;
        Layout {
            has_clear: self.scene.read(&region, masks.opaque, masks.clear),
            shift: left as u32,
            start: -low_y * sign_y - low_z * per_layer,
            per_layer,
        }
    }

    #[inline(never)]
    fn spread(
        &mut self,
        quadrant: &Quadrant,
        tile: &mut Tile<'_>,
        masks: &Masks<'_>,
        layout: &Layout,
    ) -> ControlFlow<(), Exits> {
        let (pivot, left) = (tile.pivot, tile.pivot - 1);
        let (mut exits, mut mark) = (Exits::default(), 1u32);
        for ((clip, beside), layer) in masks.clip.iter().zip(&mut *tile.beside).zip(0..) {
            let mut at = layout.start + layer * layout.per_layer;
            for ((&clip, behind), row) in clip.iter().zip(&mut *tile.behind).zip(0..) {
                let entry = if tile.entries & mark != 0 { pivot } else { 0 };
                let seeds = (behind[0] | beside[0] | entry) & clip;
                let mut reached = [0; 2];
                if seeds != 0 {
                    let word = |rows: &[u32]| rows.get(at as usize).must().map_or(0, |&word| word);
                    let opaque = word(masks.opaque) << layout.shift & clip & !entry;
                    let open = clip & !opaque;
                    let all = spread_along(seeds & open, open, pivot);
                    let mut clear = 0;
                    if layout.has_clear {
                        clear = word(masks.clear) << layout.shift & clip;
                    }
                    reached = [all, all & clear];
                    if opaque | clear != 0 {
                        let along = |bits: u32| (bits & !left) << 1 | (bits & (left | pivot)) >> 1;
                        let from = [[along(all), along(reached[1])], *beside, *behind];
                        if (from[0][0] | seeds) & (opaque | clear) != 0 {
                            let place = grid::add(tile.place, [0, row, layer]);
                            self.faces(quadrant, place, pivot, &from, [opaque | clear, clear])?;
                        }
                    }
                    exits.reached |= all;
                    if all & (1 | 1 << 31) != 0 {
                        exits.sides[0] |= if all & 1 != 0 { mark } else { 0 };
                        exits.sides[1] |= if all >> 31 != 0 { mark } else { 0 };
                    }
                }
                (*behind, *beside) = (reached, reached);
                (at, mark) = (at + quadrant.signs[0], mark << 1);
            }
        }
        ControlFlow::Continue(exits)
    }

    /// Hands over the cubes of a row that were entered `from` along each axis, unless another
    /// quadrant or strip has done so.
    #[inline(never)]
    fn faces(
        &mut self,
        quadrant: &Quadrant,
        [first, row, layer]: [i32; 3],
        pivot: u32,
        from: &[Reached; 3],
        [mut cubes, clear]: [u32; 2],
    ) -> ControlFlow<()> {
        let signs = quadrant.signs;
        if (row == 0 && signs[0] < 0) || (layer == 0 && signs[1] < 0) {
            return ControlFlow::Continue(());
        } else if !(-31..0).contains(&first) {
            cubes &= !pivot;
        }
        self.scene.faces(&mut Row {
            first: grid::add(self.eye.cell, [first, row * signs[0], layer * signs[1]]),
            eye: -first,
            signs,
            depth: row + layer,
            entered: grid::per_axis(|a| from[a][0] & cubes),
            doubtful: grid::per_axis(|a| from[a][1] & cubes & clear),
        })
    }
}

/// Where a tile's rows lie in the masks that were read, whose rows rise with y and z.
struct Layout {
    has_clear: bool,
    shift: u32,
    start: i32,
    per_layer: i32,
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
