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
use super::clip::Cut;
use super::quadrant::{DEPTH, HEIGHT, Quadrant, Rows};
use super::source::{Entered, Scene};
use crate::bits::bytes::tail_mut;
use crate::error::{Error, Invariant};
use crate::grid::{self, Axis, Region, per_axis};

/// The cells of a row that the flood has reached, and the see-through ones among them.
type Reached = [u32; 2];

/// A bit for each row of a tile in which the flood left it to the left, and to the right.
type Exits = [u32; 2];

/// The strips on each side of the middle one.
const fn side_strips(range: u32) -> usize {
    range as usize / 31 + 1
}

/// A strip remembers the last row of each layer of a tile, and the last layer of all its tiles.
const fn strip_len(range: u32) -> usize {
    DEPTH + (range as usize + 2).next_multiple_of(HEIGHT)
}

/// The scratch holds three masks of one tile, and then what the strips remember.
pub(super) const fn words(range: u32) -> usize {
    3 * HEIGHT * DEPTH + 2 * (2 * side_strips(range) + 1) * strip_len(range)
}

pub(super) struct Flood<'a> {
    eye: &'a Eye,
    scene: &'a mut dyn Scene,
    in_view: &'a mut Rows,
    /// These two have the rows of the box that was read, which may be smaller than the tile.
    opaque: &'a mut [u32],
    see_through: &'a mut [u32],
    strips: &'a mut [Reached],
    /// The eye's bit in the middle strip. It is off centre, so that more of the view fits there.
    eye_bit: i32,
    /// Whether the flood got anywhere in this layer of tiles.
    is_alive: bool,
}

impl<'a> Flood<'a> {
    pub(super) fn new(
        eye: &'a Eye,
        scene: &'a mut dyn Scene,
        scratch: &'a mut [u32],
    ) -> Result<Self, Error> {
        let needed = words(eye.range.into());
        let mut rest = scratch.get_mut(..needed).ok_or(Error::SliceTooShort { needed })?;
        let mut mask = || rest.split_off_mut(..HEIGHT * DEPTH).must();
        Ok(Self {
            eye,
            scene,
            in_view: mask()?.as_chunks_mut().0.first_chunk_mut().must()?,
            opaque: mask()?,
            see_through: mask()?,
            strips: rest.as_chunks_mut().0,
            eye_bit: 16 - eye.frustum.lean(),
            is_alive: false,
        })
    }

    /// Reports all that it enters to the scene, until that breaks.
    pub(super) fn run(&mut self, extent: &Region) -> ControlFlow<()> {
        self.scene.report_eye()?;
        let cuts = Cut::all(self.eye, Axis::X, 0, 2 * i32::from(self.eye.range) + 3);
        for signs in [[1, 1], [1, -1], [-1, 1], [-1, -1]] {
            let quadrant = &Quadrant::new(self.eye, cuts, extent, signs);
            if quadrant.owns(quadrant.y.room, quadrant.z.room) {
                self.flood_quadrant(quadrant)?;
            }
        }
        ControlFlow::Continue(())
    }

    fn flood_quadrant(&mut self, quadrant: &Quadrant<'_>) -> ControlFlow<()> {
        self.strips.as_flattened_mut().fill(0);
        // The strips that were ever entered on each side, since the flood may go on within them.
        let mut used = [0; 2];
        for layer in (0..quadrant.z.room + 1).step_by(DEPTH) {
            for row in (0..quadrant.y.room + 1).step_by(HEIGHT) {
                let has_eye = row == 0 && layer == 0;
                let exits = self.flood_tile(quadrant, 0, [row, layer], has_eye.into())?;
                for (side, sign) in [(0, -1), (1, 1)] {
                    let mut entries = exits[side];
                    for strip in 1..side_strips(self.eye.range.into()) as i32 + 1 {
                        if entries == 0 && strip > used[side] {
                            break;
                        }
                        used[side] = used[side].max(strip);
                        entries =
                            self.flood_tile(quadrant, sign * strip, [row, layer], entries)?[side];
                    }
                }
            }
            if !core::mem::take(&mut self.is_alive) {
                break;
            }
        }
        ControlFlow::Continue(())
    }

    /// Floods the tile of a strip that starts at this row and layer. `entries` has a bit for each of
    /// its rows that is entered at the pivot.
    fn flood_tile(
        &mut self,
        quadrant: &Quadrant<'_>,
        strip: i32,
        [first_row, first_layer]: [i32; 2],
        entries: u32,
    ) -> ControlFlow<(), Exits> {
        let mut exits = [0; 2];
        let range = self.eye.range.into();
        let Ok((beside, behind)) = borders(self.strips, range, strip, first_row).must() else {
            return ControlFlow::Break(());
        };
        if first_row == 0 {
            *beside = [[0; 2]; DEPTH];
        }
        if behind.iter().chain(&*beside).fold(entries, |all, row| all | row[0]) == 0 {
            return ControlFlow::Continue(exits);
        }
        let place = [31 * strip - self.eye_bit, first_row, first_layer];
        let Some(region) = quadrant.clip(place, self.in_view) else {
            *behind = [[0; 2]; HEIGHT];
            *beside = [[0; 2]; DEPTH];
            return ControlFlow::Continue(exits);
        };
        let has_see_through = self.scene.read(&region, self.opaque, self.see_through);

        let pivot: u32 = match strip {
            ..0 => 1 << 31,
            0 => 1 << self.eye_bit,
            1.. => 1,
        };
        // The pivot of a side strip is the shared column, whose faces have been given.
        let own = if strip == 0 { u32::MAX } else { !pivot };
        let [shift, y, z] = grid::sub(quadrant.cell(place), region.min);
        let height = region.size()[1] as i32;
        for ((rows, beside), layer) in self.in_view.iter().zip(beside).zip(0..) {
            let layer_at = y + (z + layer * quadrant.z.sign) * height;
            for ((&in_view, behind), row) in rows.iter().zip(&mut *behind).zip(0..) {
                let number = layer * HEIGHT as i32 + row;
                let entry = if entries >> number & 1 != 0 { pivot } else { 0 };
                let seeds = (behind[0] | beside[0] | entry) & in_view;
                let mut reached = [0; 2];
                if seeds != 0 {
                    let at = (layer_at + row * quadrant.y.sign) as usize;
                    let word = |mask: &[u32]| mask.get(at).must().map_or(0, |bits| bits << -shift);
                    let opaque = word(self.opaque) & in_view;
                    let clear = if has_see_through { word(self.see_through) & in_view } else { 0 };
                    // A model is in both masks: the flood passes it, and reports it like a cube.
                    // An entry is always open, so an eye inside an opaque cell looks out of it.
                    let open = in_view & (!opaque | clear | entry);
                    let cubes = (opaque & !entry | clear) & own;
                    let see_through = clear & !opaque;
                    reached[0] = spread_along(seeds & open, open, pivot);
                    reached[1] = reached[0] & see_through;
                    self.is_alive |= reached[0] != 0;
                    if reached[0] & (1 | 1 << 31) != 0 {
                        exits[0] |= (reached[0] & 1) << number;
                        exits[1] |= reached[0] >> 31 << number;
                    }

                    let [x, row, layer] = grid::add(place, [0, row, layer]);
                    if cubes != 0
                        && (step_along(reached[0], pivot) | seeds) & cubes != 0
                        && quadrant.owns(row, layer)
                    {
                        let along = [step_along(reached[0], pivot), step_along(reached[1], pivot)];
                        let from = [along, *beside, *behind];
                        self.scene.report(&Entered {
                            first: quadrant.cell([x, row, layer]),
                            cubes: per_axis(|a| from[a][0] & cubes),
                            from_see_through: per_axis(|a| from[a][1] & see_through),
                        })?;
                    }
                }
                *behind = reached;
                *beside = reached;
            }
        }
        ControlFlow::Continue(exits)
    }
}

/// What a strip remembers of the rows that lie beside a tile along y, and behind it along z.
fn borders(
    strips: &mut [Reached],
    range: u32,
    strip: i32,
    row: i32,
) -> Option<(&mut [Reached; DEPTH], &mut [Reached; HEIGHT])> {
    let at = side_strips(range).wrapping_add_signed(strip as isize) * strip_len(range);
    let (beside, behind) = tail_mut(strips, at).split_first_chunk_mut()?;
    Some((beside, tail_mut(behind, row as usize).first_chunk_mut()?))
}

/// The cells of a row that lie one step farther from the pivot than these.
const fn step_along(cells: u32, pivot: u32) -> u32 {
    let left = pivot - 1;
    (cells & !left) << 1 | (cells & (left | pivot)) >> 1
}

/// Spreads seeds away from the pivot through a row's open cells.
const fn spread_along(seeds: u32, open: u32, pivot: u32) -> u32 {
    if seeds == open {
        return open;
    }
    // Adding a seed to its run of ones carries it to the run's end. No carry runs to the left.
    let right = open & !(pivot - 1);
    let mut reached = (right.wrapping_add(seeds & right) ^ right) & right | seeds;
    while let more @ 1.. = reached >> 1 & open & (pivot - 1) & !reached {
        reached |= more;
    }
    reached
}
