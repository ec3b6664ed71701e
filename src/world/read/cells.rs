//! Reading a box of cells into the caller's slice. These kernels know the cell type and the base.

use crate::bits;
use crate::cells::Target;
use crate::grid::{self, Crop, Edge, Place, Pos, Region};
use crate::palette::Patch;
use crate::voxel::Voxel;
use crate::world::store::Blocks;

/// Writes a chunk's part of a target that is all air. `base` writes a part of the base.
#[inline(always)]
pub(in crate::world) fn write_chunk<V: Voxel>(
    world: &Blocks<'_>,
    place: &Place,
    target: &mut Target<'_, V>,
    is_over_nothing: bool,
    base: impl FnOnce(&Region, &mut Target<'_, V>),
) {
    let is_changed = world.may_differ(place.index);
    let is_over_air = is_over_nothing || is_changed && !world.shows_base(place.index);
    if !is_over_air && (world.state.caches() == 0 || !write_cache(world, place, target)) {
        base(&target.region.intersection(place.cells), target);
    }
    if is_changed {
        write_changes(world, place, target, is_over_air);
    }
}

/// Says false if the chunk has none.
#[inline(never)]
fn write_cache<V: Voxel>(world: &Blocks<'_>, place: &Place, target: &mut Target<'_, V>) -> bool {
    world
        .cache(place.index)
        .inspect(|copy| copy.packed().write_to(place.cells.min, target))
        .is_some()
}

#[inline(never)]
fn write_changes<V: Voxel>(
    world: &Blocks<'_>,
    place: &Place,
    target: &mut Target<'_, V>,
    is_over_air: bool,
) {
    let patch = &world.patch(&world.slot(place.index));
    if patch.packing.is_list() {
        let part = place.crop(&target.region);
        visit_list(patch, world.state.edge(), part, &mut |local, value| {
            let cell = Region::at(grid::add(*local, place.cells.min));
            target.write_rows(cell, cell.min, |_, row| row.fill(V::from_stored(value)));
        });
    } else if is_over_air || !patch.packing.has_gaps {
        patch.packed().write_to(place.cells.min, target);
    } else {
        write_around_gaps(patch, &place.cells.min, target);
    }
}

#[inline(never)]
fn write_around_gaps<V: Voxel>(patch: &Patch<'_>, origin: &Pos, target: &mut Target<'_, V>) {
    let packed = patch.packed::<V>();
    target.write_rows(packed.crop.region().shifted(*origin), *origin, |start, row| {
        let Some(first) = packed.crop.index(start) else { return };
        for (cell, number) in row.iter_mut().zip(first..) {
            if let index @ 1.. = bits::get(packed.indices, number, packed.width) {
                *cell = packed.palette.get(index);
            }
        }
    });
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
