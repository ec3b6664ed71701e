//! Testing the stored cells of a box through their palettes.

use super::visit_list;
use crate::bits;
use crate::cells::mask::{SMALL, Sieve, Span};
use crate::cells::{Mask, Parts, entry};
use crate::grid::Region;
use crate::voxel::Voxel;
use crate::world::patch::{Form, Patch};
use crate::world::store::Deltas;

/// Replaces the base's answers in `part` with those of the stored cells. Over air, every cell has had
/// the same answer, which is then `known`.
pub(in crate::world) fn test_changes<V: Voxel>(
    world: &Deltas<'_>,
    part: &Region,
    mask: &mut Mask<'_, V>,
    known: Option<bool>,
) {
    world.visit_patches(part, &mut |patch, piece| match patch.layout.form {
        Form::List => visit_list(patch, piece, &mut |pos, value| {
            mask.put(pos, (mask.test)(V::from_stored(value)))
        }),
        Form::Box => test_box(patch, piece, mask, known),
    });
}

fn test_box<V: Voxel>(
    patch: &Patch<'_>,
    piece: &Parts,
    mask: &mut Mask<'_, V>,
    known: Option<bool>,
) {
    let layout = &patch.layout;
    let Some(span) = &mask.span(&layout.crop, piece) else { return };
    let entries @ 1..=SMALL = usize::from(layout.entries) else {
        return test_cells(patch, span, mask);
    };
    let chosen = mask.unusual(patch.palette(), entries, known == Some(true));
    let sieve = &Sieve { stream: patch.stream(), width: layout.width.into(), chosen };
    match known {
        Some(_) => sieve.flip_box(&layout.crop, span, u32::MAX >> (SMALL - entries), mask.rows),
        None => replace_rows(sieve, patch, span, mask.rows),
    }
}

/// Gives the stored cells the sieve's answers, whatever they had.
fn replace_rows(passing: &Sieve<'_>, patch: &Patch<'_>, span: &Span, rows: &mut [u32]) {
    let (crop, len) = (&patch.layout.crop, span.size[0].into());
    let stored = &Sieve { chosen: !u32::from(patch.layout.has_gaps), ..*passing };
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
fn test_cells<V: Voxel>(patch: &Patch<'_>, span: &Span, mask: &mut Mask<'_, V>) {
    let (layout, mut last) = (&patch.layout, None);
    for z in 0..span.size[2].into() {
        let mut first = span.first_cell(z, &layout.crop);
        for row in span.rows(z, mask.rows) {
            for (cell, x) in (first..).zip(span.shift..span.shift + span.size[0]) {
                let number = bits::get(patch.stream(), cell, layout.width.into());
                let passes = match last {
                    Some((known, passes)) if known == number => passes,
                    _ => (mask.test)(entry(patch.palette(), number)),
                };
                last = Some((number, passes));
                if number != 0 || !layout.has_gaps {
                    *row = *row & !(1 << x) | u32::from(passes) << x;
                }
            }
            first += layout.crop.width();
        }
    }
}
