//! Testing a box of cells through the palettes.

use super::cells::visit_list;
use crate::bits;
use crate::cells::{Cells, Mask};
use crate::grid::{self, Place, Pos, Region};
use crate::palette::Patch;
use crate::voxel::Voxel;
use crate::world::store::Blocks;

/// Tests `part` of a chunk, whose bits are clear.
#[inline(always)]
pub(in crate::world) fn test_chunk<V: Voxel>(
    world: &Blocks<'_>,
    place: &Place,
    part: &Region,
    mask: &mut Mask<'_, V>,
    base: &impl Cells<Voxel = V>,
) {
    if !test_backdrop(world, place, part, mask) {
        let inside = part.intersection(base.bounds());
        if inside != *part && (mask.test)(V::AIR) {
            mask.fill(part, true);
            mask.fill(&inside, false);
        }
        if !inside.is_empty() {
            base.test_part(&inside, mask);
        }
    }
    if world.may_differ(place.index) {
        test_changes(world, place, part, mask);
    }
}

/// Tests what lies under a chunk's changes. Says false if that has to come from the base.
#[inline(never)]
fn test_backdrop<V: Voxel>(
    world: &Blocks<'_>,
    place: &Place,
    part: &Region,
    mask: &mut Mask<'_, V>,
) -> bool {
    let is_whole = !world.shows_base(place.index);
    let copy = world.cache(place.index).filter(|_| !is_whole);
    if !is_whole && copy.is_none() {
        return false;
    }
    mask.fill(part, (mask.test)(V::AIR));
    copy.inspect(|copy| test_box(copy, &place.cells.min, part, mask));
    true
}

#[inline(never)]
fn test_changes<V: Voxel>(
    world: &Blocks<'_>,
    place: &Place,
    part: &Region,
    mask: &mut Mask<'_, V>,
) {
    let patch = &world.patch(&world.slot(place.index));
    if !patch.packing.is_list() {
        return test_box(patch, &place.cells.min, part, mask);
    }
    visit_list(patch, world.state.edge(), place.crop(part), &mut |local, value| {
        mask.fill(
            &Region::at(grid::add(*local, place.cells.min)),
            (mask.test)(V::from_stored(value)),
        );
    });
}

/// Replaces the bits of a box's stored cells.
#[inline(never)]
fn test_box<V: Voxel>(patch: &Patch<'_>, origin: &Pos, part: &Region, mask: &mut Mask<'_, V>) {
    let (packed, test, has_gaps) = (patch.packed::<V>(), mask.test, patch.packing.has_gaps);
    let part = packed.crop.region().shifted(*origin).intersection(*part);
    if part.is_empty() {
        return;
    }
    let answered = packed.palette.len().min(u32::BITS as usize);
    let answers = (0..answered)
        .rfold(0, |bits, index| bits << 1 | u32::from(test(packed.palette.get(index))));
    mask.update_rows(&part, *origin, |start, old| {
        let Some(first) = packed.crop.index(start) else { return old };
        (0..part.width()).rfold(0, |bits, x| {
            bits << 1
                | match bits::get(packed.indices, first + x, packed.width) {
                    0 if has_gaps => old >> x & 1,
                    index @ ..32 => answers >> index & 1,
                    index => test(packed.palette.get(index)).into(),
                }
        })
    });
}
