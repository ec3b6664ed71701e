//! Reading the stored cells of a box.

use crate::cells::{Indices, Sink, StoredBox};
use crate::grid::{self, Crop, Pos, Positions, Region};
use crate::voxel::Voxel;
use crate::world::patch::{Form, Patch};
use crate::world::store::Deltas;

/// Lays the stored cells over a sink that holds the base's.
pub(in crate::world) fn lay_over<V: Voxel>(
    world: &Deltas<'_>,
    out: &mut dyn Sink<V>,
    is_over_air: bool,
) {
    let region = &{ *out.region() };
    visit_patches(world, region, &mut |patch, chunk| match patch.layout.form {
        Form::List => {
            visit_list(patch, chunk, region, &mut |pos, value| out.put(pos, V::from_stored(value)));
        }
        Form::Box => out.put_box(&mut StoredBox {
            chunk,
            crop: patch.layout.crop,
            palette: patch.palette(),
            width: patch.layout.width,
            has_gaps: patch.layout.has_gaps,
            is_over_air,
            indices: Indices::Plain(patch.stream()),
        }),
    });
}

/// Hands `visit` each patch that has cells in a chunk of this box, with that chunk's cells.
#[inline(never)] // Each cell type would carry a copy.
fn visit_patches(world: &Deltas<'_>, region: &Region, visit: &mut dyn FnMut(&Patch<'_>, &Region)) {
    for chunk in &mut changed_chunks(world, region) {
        if let Some(patch) = &world.find(chunk).map(|delta| delta.patch())
            && patch.layout.cells != 0
        {
            visit(patch, &world.state.cells_of(chunk));
        }
    }
}

/// The chunks of a box that may have changes.
#[inline(never)] // Its boxes would lie under the gathering on the stack.
fn changed_chunks(world: &Deltas<'_>, region: &Region) -> Positions {
    world.state.format.edge.chunks_covering(&region.intersection(world.state.changed)).positions()
}

/// Hands `visit` the cells of a chunk's list that lie in `region`, with their stored values.
#[inline(never)] // Each cell type would carry a copy.
fn visit_list(list: &Patch<'_>, chunk: &Region, region: &Region, visit: &mut dyn FnMut(Pos, u32)) {
    let part = chunk.intersection(*region);
    let wanted = Crop::of(part.shifted(grid::sub([0; 3], chunk.min)));
    let number = |corner| list.edge.index(grid::sub(corner, chunk.min)).unwrap_or(0);
    let last = number(part.max);
    for item in list.search(number(part.min)).0..list.layout.cells.into() {
        let (cell, entry) = list.item(item);
        if cell > last {
            break;
        }
        let local = list.edge.position(cell);
        if wanted.index(local).is_some() {
            visit(grid::add(chunk.min, local), list.value(entry));
        }
    }
}
