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

/// Reports all that the flood enters within `extent` to the scene, until that breaks.
pub(super) fn run(
    eye: &Eye,
    scene: &mut dyn Scene,
    extent: &Region,
    scratch: &mut [u32],
) -> Result<(), Error> {
    let needed = words(eye.range.into());
    let mut rest = scratch.get_mut(..needed).ok_or(Error::SliceTooShort { needed })?;
    let mut mask = || rest.split_off_mut(..HEIGHT * DEPTH).must();
    let mut flood = Flood {
        scene,
        in_view: mask()?.as_chunks_mut().0.first_chunk_mut().must()?,
        opaque: mask()?,
        see_through: mask()?,
        range: eye.range.into(),
        eye_bit: 16 - eye.frustum.lean(),
        is_alive: false,
    };
    let cuts = &Cut::all(eye, Axis::X, 0, 2 * i32::from(eye.range) + 3);
    if flood.scene.report_eye().is_continue() {
        for &signs in &[[1, 1], [1, -1], [-1, 1], [-1, -1]] {
            let quadrant = &Quadrant::new(eye, cuts, extent, signs);
            if flood.quadrant(quadrant, rest.as_chunks_mut().0).is_break() {
                break;
            }
        }
    }
    Ok(())
}

struct Flood<'a> {
    scene: &'a mut dyn Scene,
    in_view: &'a mut Rows,
    /// These two have the rows of the box that was read, which may be smaller than the tile.
    opaque: &'a mut [u32],
    see_through: &'a mut [u32],
    range: u32,
    /// The eye's bit in the middle strip. It is off centre, so that more of the view fits there.
    eye_bit: i32,
    /// Whether the flood got anywhere in this layer of tiles.
    is_alive: bool,
}

/// A tile that the flood has entered, and whose masks have been read.
struct Tile<'a> {
    strip: i32,
    place: [i32; 3],
    /// A bit for each row that is entered at the pivot.
    entries: u32,
    beside: &'a mut [Reached; DEPTH],
    behind: &'a mut [Reached; HEIGHT],
    /// The box that was read.
    region: Region,
    has_see_through: bool,
}

impl Flood<'_> {
    fn quadrant(&mut self, quadrant: &Quadrant<'_>, strips: &mut [Reached]) -> ControlFlow<()> {
        if !quadrant.owns(quadrant.y.room, quadrant.z.room) {
            return ControlFlow::Continue(());
        }
        strips.as_flattened_mut().fill(0);
        let most = side_strips(self.range) as i32;
        // The strips that were ever entered on each side, since the flood may go on within them.
        let mut used = [0; 2];
        for layer in (0..quadrant.z.room + 1).step_by(DEPTH) {
            for row in (0..quadrant.y.room + 1).step_by(HEIGHT) {
                let mut tile =
                    |strip, entries| self.tile(quadrant, strips, [strip, row, layer], entries);
                let has_eye = row == 0 && layer == 0;
                let exits = tile(0, has_eye.into())?;
                for (used, sign) in used.iter_mut().zip([-1, 1]) {
                    let outwards = |[left, right]: Exits| if sign < 0 { left } else { right };
                    let mut entries = outwards(exits);
                    let mut strip = 1;
                    while strip <= most && (entries != 0 || strip <= *used) {
                        entries = outwards(tile(sign * strip, entries)?);
                        *used = strip.max(*used);
                        strip += 1;
                    }
                }
            }
            if !core::mem::take(&mut self.is_alive) {
                break;
            }
        }
        ControlFlow::Continue(())
    }

    /// Reads and floods the tile of a strip that starts at this row and layer, if it is entered.
    fn tile(
        &mut self,
        quadrant: &Quadrant<'_>,
        strips: &mut [Reached],
        [strip, row, layer]: [i32; 3],
        entries: u32,
    ) -> ControlFlow<(), Exits> {
        let Ok((beside, behind)) = borders(strips, self.range, strip, row).must() else {
            return ControlFlow::Break(());
        };
        if row == 0 {
            *beside = [[0; 2]; DEPTH];
        }
        if behind.iter().chain(&*beside).fold(entries, |all, row| all | row[0]) == 0 {
            return ControlFlow::Continue([0; 2]);
        }
        let place = [31 * strip - self.eye_bit, row, layer];
        let Some(region) = quadrant.clip(place, self.in_view) else {
            *behind = [[0; 2]; HEIGHT];
            *beside = [[0; 2]; DEPTH];
            return ControlFlow::Continue([0; 2]);
        };
        let has_see_through = self.scene.read(&region, self.opaque, self.see_through);
        self.spread(
            quadrant,
            Tile { strip, place, entries, beside, behind, region, has_see_through },
        )
    }

    /// Floods a tile row by row, and reports each row in which it enters a cube.
    // In line, its frame would lie under the source's reads.
    #[inline(never)]
    fn spread(&mut self, quadrant: &Quadrant<'_>, tile: Tile<'_>) -> ControlFlow<(), Exits> {
        let pivot: u32 = match tile.strip {
            ..0 => 1 << 31,
            0 => 1 << self.eye_bit,
            1.. => 1,
        };
        // The pivot of a side strip is the shared column, whose faces have been given.
        let own = if tile.strip == 0 { u32::MAX } else { !pivot };
        let [x, y, z] = grid::sub(quadrant.cell(tile.place), tile.region.min);
        let height = tile.region.size()[1] as i32;
        let mut exits = [0; 2];
        let mut row_bit = 1u32;
        for ((rows, beside), layer) in self.in_view.iter().zip(tile.beside).zip(0..) {
            let layer_at = y + (z + layer * quadrant.z.sign) * height;
            for ((&in_view, behind), row) in rows.iter().zip(&mut *tile.behind).zip(0..) {
                let entry = if tile.entries & row_bit != 0 { pivot } else { 0 };
                let seeds = (behind[0] | beside[0] | entry) & in_view;
                let mut reached = [0; 2];
                if seeds != 0 {
                    let at = (layer_at + row * quadrant.y.sign) as usize;
                    let word =
                        |mask: &[u32]| mask.get(at).must().map_or(0, |bits| bits << -x) & in_view;
                    let opaque = word(self.opaque);
                    let passable = if tile.has_see_through { word(self.see_through) } else { 0 };
                    // A model is in both masks: the flood passes it, and reports it like a cube.
                    // An entry is always open, so an eye inside an opaque cell looks out of it.
                    let open = in_view & (!opaque | passable | entry);
                    let cubes = (opaque & !entry | passable) & own;
                    let see_through = passable & !opaque;
                    reached[0] = spread_along(seeds & open, open, pivot);
                    reached[1] = reached[0] & see_through;
                    self.is_alive |= reached[0] != 0;
                    if reached[0] & (1 | 1 << 31) != 0 {
                        exits[0] |= (reached[0] & 1) * row_bit;
                        exits[1] |= (reached[0] >> 31) * row_bit;
                    }

                    let place = grid::add(tile.place, [0, row, layer]);
                    if cubes != 0
                        && (step_along(reached[0], pivot) | seeds) & cubes != 0
                        && quadrant.owns(place[1], place[2])
                    {
                        let along = [step_along(reached[0], pivot), step_along(reached[1], pivot)];
                        let from = [along, *beside, *behind];
                        self.scene.report(&Entered {
                            first: quadrant.cell(place),
                            cubes: per_axis(|a| from[a][0] & cubes),
                            from_see_through: per_axis(|a| from[a][1] & see_through),
                        })?;
                    }
                }
                *behind = reached;
                *beside = reached;
                row_bit <<= 1;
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
