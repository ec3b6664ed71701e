//! The steps of a flood, over a window's rows of bits.

use super::window::{Parts, STRIP, Sizes, Window};
use crate::bits::bytes::{part, part_mut, tail};

/// A bit for each two layers along z, which is set if a step lit a cell in either.
pub(super) type Layers = u32;

const fn layer_bit(z: usize) -> Layers {
    1 << (z / 2)
}

/// Lights the cells that have nothing above them, and no others.
#[inline(never)]
pub(super) fn light_columns(window: &mut Window<'_>) -> Layers {
    let (side, Parts { open, lit, cover, .. }) = (window.sizes.side, window.parts());
    if cover.iter().all(|&cover| cover == u32::MAX) {
        return 0;
    }
    for (layer, cover) in cover.iter().enumerate() {
        fall(part_mut(lit, layer * side, side), part(open, layer * side, side), !cover);
    }
    Layers::MAX
}

#[inline(never)]
fn fall(lit: &mut [u32], open: &[u32], mut sky: u32) {
    for (lit, open) in lit.iter_mut().zip(open).rev() {
        sky &= open;
        *lit = sky;
    }
}

/// Lights the cells of the spare rows, which hold a box of this height and depth from row `y` of
/// layer `z`.
#[inline(always)]
pub(super) fn add_lamps(
    window: &mut Window<'_>,
    strip: usize,
    [y, z]: [usize; 2],
    [height, depth]: [usize; 2],
) -> Layers {
    let (side, Parts { lit, spare, .. }, mut changed) = (window.sizes.side, window.parts(), 0);
    for layer in 0..depth {
        let rows = part_mut(lit, (strip * side + z + layer) * side + y, height);
        if join(rows, tail(spare, layer * height)) != 0 {
            changed |= layer_bit(z + layer);
        }
    }
    changed
}

/// Returns all bits of `more`.
#[inline(never)]
fn join(rows: &mut [u32], more: &[u32]) -> u32 {
    rows.iter_mut().zip(more).fold(0, |all, (row, more)| {
        *row |= more;
        all | more
    })
}

/// Spreads the lit cells by a step, to those of `level`. Only the layers beside those that the last
/// step `changed` can gain any.
#[inline(never)]
pub(super) fn dilate(window: &mut Window<'_>, level: usize, changed: Layers) -> Layers {
    let (&Sizes { side, reach, strips, rows, .. }, parts) = (window.sizes, window.parts());
    let (Parts { open, lit, spare, .. }, margin, mut added) = (parts, reach - level, 0);
    for strip in 0..strips {
        // What a layer gains waits in the spare rows until the next has been worked out without it.
        let Some((mut gains, mut waiting)) = spare.split_at_mut_checked(side) else { break };
        let (mut waiting_at, mut waiting_len) = (0, 0);
        for z in margin..side - margin + 1 {
            // A layer beyond the cube's border has that much less to spare in y.
            let first = margin + (reach - 1).saturating_sub(z.min(side - 1 - z));
            let (at, mut len) = ((strip * side + z) * side + first, 0);
            if z < side - margin
                && changed & (layer_bit(z - 1) | layer_bit(z + 1) | layer_bit(z)) != 0
            {
                let gains = part_mut(gains, 0, side - 2 * first);
                if gain(gains, tail(open, at), tail(lit, at - side), side) {
                    (len, added) = (gains.len(), added | layer_bit(z));
                }
            }
            if waiting_len != 0 {
                join(part_mut(lit, waiting_at, waiting_len), waiting);
            }
            core::mem::swap(&mut gains, &mut waiting);
            (waiting_at, waiting_len) = (at, len);
        }
    }
    if let Some((low, high @ [_, ..])) = lit.split_at_mut_checked(rows) {
        for (low, high) in low.iter_mut().zip(high) {
            (*low, *high) = (*low | *high << STRIP, *high | *low >> STRIP);
        }
    }
    added
}

/// Writes the dark, open cells of some rows that have a lit neighbour, and says whether there are
/// any. `lit` starts one layer before those rows.
#[inline(never)]
fn gain(gains: &mut [u32], open: &[u32], lit: &[u32], side: usize) -> bool {
    let len = gains.len();
    let rows = |at: usize| tail(lit, at).get(..len);
    let Some(own) = rows(side) else { return false };
    // Most rows are all lit or all rock, and often whole layers.
    if darken(gains, open, own) == 0 {
        return false;
    }
    let (Some(before), Some(below), Some(above), Some(after)) =
        (rows(0), rows(side - 1), rows(side + 1), rows(2 * side))
    else {
        return false;
    };
    let mut any = 0;
    for (y, gain) in gains.iter_mut().enumerate().filter(|(_, gain)| **gain != 0) {
        let at = |rows: &[u32]| rows.get(y).copied().unwrap_or(0);
        *gain &= at(own) << 1 | at(own) >> 1 | at(before) | at(below) | at(above) | at(after);
        any |= *gain;
    }
    any != 0
}

#[inline(always)]
fn darken(dark: &mut [u32], open: &[u32], lit: &[u32]) -> u32 {
    dark.iter_mut().zip(open).zip(lit).fold(0, |any, ((dark, open), lit)| {
        *dark = open & !lit;
        any | *dark
    })
}
