//! Testing a box of cells through the palettes: first the base, then the chunks that differ from it.
//!
//! Views and light stand on this with frames of their own, so what can be a call beside the deepest
//! one, and not above it, is.

use super::cells::visit_list;
use crate::bits::{self, bytes};
use crate::cells::mask::{self, SMALL, Sieve, Span};
use crate::cells::{Cells, Mask, Parts, entry};
use crate::grid::{self, Crop, Edge, Region};
use crate::palette::Patch;
use crate::voxel::Voxel;
use crate::world::store::Blocks;

/// Tests `part` of the window, whose bits are clear. There is no `base` if it is all air.
#[inline(always)]
pub(in crate::world) fn test_part<V: Voxel>(
    world: &Blocks<'_>,
    part: &Region,
    mask: &mut Mask<'_, V>,
    base: Option<&impl Cells<Voxel = V>>,
) {
    let (air, has_caches) = ((mask.test)(V::AIR), world.state.caches() != 0);
    match base {
        Some(base) if has_caches => test_around_caches(world, part, mask, base, air),
        Some(base) => test_base(part, mask, base, air),
        None if air => mask.fill(part, true),
        None => {}
    }
    test_changes(world, part, mask, [air, base.is_none()]);
}

#[inline(always)]
fn test_base<V: Voxel>(
    part: &Region,
    mask: &mut Mask<'_, V>,
    base: &impl Cells<Voxel = V>,
    air: bool,
) {
    if air {
        mask.fill(part, true);
    }
    if let Some(inside) = &mask::inside(base, part) {
        if air {
            mask.fill(inside, false);
        }
        base.test_part(inside, mask);
    }
}

#[inline(never)]
fn test_around_caches<V: Voxel>(
    world: &Blocks<'_>,
    part: &Region,
    mask: &mut Mask<'_, V>,
    base: &impl Cells<Voxel = V>,
    air: bool,
) {
    let mut piece = Parts::START;
    while piece.advance(world.state.window(), part) {
        if !test_cache(world, &piece, mask, air) {
            test_base(&piece.cells, mask, base, air);
        }
    }
}

/// Says false if the piece has to come from the base.
#[inline(never)]
fn test_cache<V: Voxel>(
    world: &Blocks<'_>,
    piece: &Parts,
    mask: &mut Mask<'_, V>,
    air: bool,
) -> bool {
    let Some(copy) = &world.cache(piece.index) else { return !world.shows_base(piece.index) };
    mask.fill(&piece.cells, air);
    test_patch(copy, world.state.edge(), piece, mask, Some(air));
    true
}

#[inline(never)]
fn test_changes<V: Voxel>(
    world: &Blocks<'_>,
    part: &Region,
    mask: &mut Mask<'_, V>,
    [air, is_over_air]: [bool; 2],
) {
    let mut piece = Parts::START;
    while piece.advance(world.state.window(), part) {
        if world.may_differ(piece.index) {
            let (patch, hides_base) = &patch_of(world, piece.index);
            if *hides_base && !is_over_air {
                mask.fill(&piece.cells, air);
            }
            let known = (*hides_base || is_over_air).then_some(air);
            test_patch(patch, world.state.edge(), &piece, mask, known);
        }
    }
}

#[inline(never)]
fn patch_of<'a>(world: &Blocks<'a>, index: usize) -> (Patch<'a>, bool) {
    let slot = &world.slot(index);
    (world.patch(slot), slot.hides_base)
}

/// Replaces the bits of a patch's stored cells. Over air, they all have air's answer, `known`.
#[inline(always)]
fn test_patch<V: Voxel>(
    patch: &Patch<'_>,
    edge: Edge,
    piece: &Parts,
    mask: &mut Mask<'_, V>,
    known: Option<bool>,
) {
    if !patch.packing.is_list() {
        test_box(patch, piece, mask, known);
    } else if patch.packing.stored != 0 {
        test_list(patch, edge, piece, mask);
    }
}

#[inline(never)]
fn test_box<V: Voxel>(
    patch: &Patch<'_>,
    piece: &Parts,
    mask: &mut Mask<'_, V>,
    known: Option<bool>,
) {
    let (packing, width) = (&patch.packing, patch.packing.width.into());
    let Some(span) = &mask.span(&packing.crop, piece) else { return };
    let palette = bytes::tail(patch.bytes, bits::packed_len(packing.crop.volume(), width));
    let entries @ 1..=SMALL = usize::from(packing.values) + usize::from(packing.has_gaps) else {
        return test_cells(patch, palette, span, mask);
    };
    let chosen = mask.unusual(palette, entries, known == Some(true));
    let sieve = &Sieve { stream: patch.bytes, width, chosen };
    match known {
        Some(_) => sieve.flip_box(&packing.crop, span, u32::MAX >> (SMALL - entries), mask.rows),
        None => replace_rows(sieve, patch, span, mask.rows),
    }
}

/// Gives the stored cells the sieve's answers, whatever they had.
#[inline(never)]
fn replace_rows(passing: &Sieve<'_>, patch: &Patch<'_>, span: &Span, rows: &mut [u32]) {
    let (crop, len) = (&patch.packing.crop, span.size[0].into());
    let stored = &Sieve { chosen: !u32::from(patch.packing.has_gaps), ..*passing };
    for z in 0..span.size[2].into() {
        let mut first = span.first_cell(z, crop);
        for row in span.rows(z, rows) {
            if let cells @ 1.. = stored.line(first, len) << span.shift {
                *row = *row & !cells | passing.line(first, len) << span.shift & cells;
            }
            first += crop.width();
        }
    }
}

/// For a large palette, whose entries are tested as they are met.
#[inline(never)]
fn test_cells<V: Voxel>(patch: &Patch<'_>, palette: &[u8], span: &Span, mask: &mut Mask<'_, V>) {
    let (packing, mut last) = (&patch.packing, (usize::MAX, 0));
    for z in 0..span.size[2].into() {
        let mut first = span.first_cell(z, &packing.crop);
        for row in span.rows(z, mask.rows) {
            for (cell, x) in (first..).zip(span.shift..span.shift + span.size[0]) {
                let slot = bits::get(patch.bytes, cell, packing.width.into());
                if slot != last.0 {
                    last = (slot, (mask.test)(entry(palette, slot)).into());
                }
                if slot != 0 || !packing.has_gaps {
                    *row = *row & !(1 << x) | last.1 << x;
                }
            }
            first += packing.crop.width();
        }
    }
}

#[inline(never)]
fn test_list<V: Voxel>(list: &Patch<'_>, edge: Edge, piece: &Parts, mask: &mut Mask<'_, V>) {
    let part = Crop::of(piece.cells.shifted(grid::sub([0; 3], piece.origin)));
    visit_list(list, edge, part, &mut |local, value| {
        mask.put(grid::add(*local, piece.origin), (mask.test)(V::from_stored(value)));
    });
}
