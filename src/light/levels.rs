//! The light of a cube and its border, as a plane for each binary digit of a level.
//!
//! Levels are in Gray code. A step of the flood then flips bits in only one plane, and a second
//! flood over the first leaves just their difference. A word is 16 cells along x, with sky light in
//! its lower half and block light in its upper. Words go by y, then z, then the group of 16.

use super::Brightness;
use super::sizes::{STRIP, Sizes};
use crate::bits::bytes::{part, part_mut, tail};
use crate::grid::{Pos, Region, per_axis};

/// Which light is meant, and the bit at which it starts in a word.
#[derive(Clone, Copy)]
pub(super) enum Channel {
    Sky = 0,
    Block = 16,
}

/// Counts the levels from `above` down to, but not with, `below` for the `lit` cells of the area. A
/// cell's level is how many it was counted for.
pub(super) fn count(
    sizes: &Sizes,
    levels: &mut [u32],
    lit: &[u32],
    channel: Channel,
    [above, below]: [usize; 2],
) {
    let changes = (above ^ above >> 1) ^ (below ^ below >> 1);
    for plane in (0..sizes.planes).filter(|plane| changes >> plane & 1 != 0) {
        let mut done = 0;
        while done < sizes.kept {
            // These columns end with their group of 16, or where they pass to the second strip.
            let column = sizes.reach - 1 + done;
            let strip = sizes.strip_of(column);
            let end = if strip + 1 < sizes.strips { STRIP } else { sizes.side };
            let width = (sizes.kept - done).min(16 - done % 16).min(end - column);
            let to_bit = (done % 16 + channel as usize) as u32;
            let turn = ((column - strip * STRIP) as u32).wrapping_sub(to_bit);
            let field = ((1 << width) - 1) << to_bit;

            let from = strip * sizes.rows + (sizes.reach - 1) * (sizes.side + 1);
            let to = plane * sizes.plane_len + done / 16 * sizes.kept * sizes.kept;
            for z in 0..sizes.kept {
                let words = part_mut(levels, to + z * sizes.kept, sizes.kept);
                for (word, row) in words.iter_mut().zip(tail(lit, from + z * sizes.side)) {
                    *word ^= row.rotate_right(turn) & field;
                }
            }
            done += width;
        }
    }
}

/// The light in a cell, counted from the cube's corner.
pub(super) fn brightness(sizes: &Sizes, levels: &[u32], local: Pos) -> Option<Brightness> {
    let [x, y, z] = per_axis(|a| local[a].wrapping_add(1) as u32 as usize);
    if x >= sizes.kept || y >= sizes.kept || z >= sizes.kept {
        return None;
    }
    let at = y + (z + x / 16 * sizes.kept) * sizes.kept;
    // Both channels are decoded at once. A binary digit is the parity of the Gray ones down to it.
    let mut both = 0;
    let mut parity = 0;
    for plane in (0..sizes.planes).rev() {
        parity ^= levels.get(plane * sizes.plane_len + at)? >> (x % 16) & 0x1_0001;
        both = both << 1 | parity;
    }
    Some(Brightness { sky: both as u8, block: (both >> Channel::Block as u32) as u8 })
}

/// The box around the cells whose levels are not 0, counted from the cube's corner.
// In line, it would add to a frame that lies under the flood's reads.
#[inline(never)]
pub(super) fn box_of_nonzero(sizes: &Sizes, levels: &[u32]) -> Region {
    let edge = sizes.edge as i32;
    let places = Region::new([-1, -1, 0], [edge, edge, (edge + 1) / 16]);
    let mut all = Region::EMPTY;
    for plane in 0..sizes.planes {
        let words = part(levels, plane * sizes.plane_len, sizes.plane_len);
        for (word, [y, z, group]) in words.iter().zip(places) {
            let cells = (word | word >> Channel::Block as u32) as u16;
            if let Some(high) = cells.checked_ilog2() {
                let cell = |bit: u32| [16 * group + bit as i32 - 1, y, z];
                all = all.union(Region::new(cell(cells.trailing_zeros()), cell(high)));
            }
        }
    }
    all
}
