//! Reading a box of cells into the caller's slice. These kernels know the cell type and the base.

use crate::cells::{Parts, Target};
use crate::grid::{self, Crop, Edge, Pos, Region};
use crate::palette::Patch;
use crate::voxel::Voxel;
use crate::world::store::Blocks;

/// Writes one chunk's part of a target that is all air. `base` writes the same part of the base.
#[inline(always)]
pub(in crate::world) fn write_chunk<V: Voxel>(
    world: &Blocks<'_>,
    part: &Parts,
    target: &mut Target<'_, V>,
    is_over_nothing: bool,
    base: impl FnOnce(&Region, &mut Target<'_, V>),
) {
    let is_changed = world.may_differ(part.index);
    let is_over_air = is_over_nothing || is_changed && !world.shows_base(part.index);
    if !is_over_air && (world.state.caches() == 0 || !write_cache(world, part, target)) {
        base(&part.cells, target);
    }
    if is_changed {
        write_changes(world, part, target, is_over_air);
    }
}

/// Says false if the chunk has none.
#[inline(never)]
fn write_cache<V: Voxel>(world: &Blocks<'_>, part: &Parts, target: &mut Target<'_, V>) -> bool {
    world.cache(part.index).inspect(|copy| copy.packed().write_to(part.origin, target)).is_some()
}

#[inline(never)]
fn write_changes<V: Voxel>(
    world: &Blocks<'_>,
    part: &Parts,
    target: &mut Target<'_, V>,
    is_over_air: bool,
) {
    let patch = &patch_of(world, part.index);
    if patch.packing.is_list() {
        write_list(patch, world.state.edge(), part, target);
    } else {
        patch.packed().write_over(&part.origin, patch.packing.has_gaps && !is_over_air, target);
    }
}

#[inline(never)]
fn write_list<V: Voxel>(list: &Patch<'_>, edge: Edge, part: &Parts, target: &mut Target<'_, V>) {
    visit_list(list, edge, crop_of(part), &mut |local, value| {
        target.put(grid::add(*local, part.origin), V::from_stored(value));
    });
}

/// A call, so that the slot's header is off the stack while the cells are read.
#[inline(never)]
fn patch_of<'a>(world: &Blocks<'a>, index: usize) -> Patch<'a> {
    world.patch(&world.slot(index))
}

#[inline(never)]
fn crop_of(Parts { cells, origin, .. }: &Parts) -> Crop {
    Crop::of(Region::new(grid::sub(cells.min, *origin), grid::sub(cells.max, *origin)))
}

/// Hands `visit` the cells of a list that lie in `part`, with their stored values.
#[inline(never)]
pub(super) fn visit_list(
    list: &Patch<'_>,
    edge: Edge,
    part: Crop,
    visit: &mut dyn FnMut(&Pos, u32),
) {
    let Region { min, max } = part.region();
    let (Some(first), Some(last), 1..) = (edge.index(min), edge.index(max), list.packing.stored)
    else {
        return;
    };
    let values = list.values();
    for number in list.items_before(first)..list.packing.stored.into() {
        let (cell, entry) = list.packing.item(list.bytes, number);
        if cell > last {
            break;
        }
        let local = edge.position(cell);
        if part.index(local).is_some() {
            visit(&local, values.get(entry));
        }
    }
}
