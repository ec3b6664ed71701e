//! Reading a box of cells into the caller's slice.

use super::visit_list;
use crate::cells::Target;
use crate::palette::{Packed, Palette};
use crate::voxel::Voxel;
use crate::world::patch::Form;
use crate::world::store::Deltas;

/// Lays the stored cells over a target that holds the base's.
pub(in crate::world) fn lay_over<V: Voxel>(
    world: &Deltas<'_>,
    target: &mut Target<'_, V>,
    is_over_air: bool,
) {
    world.visit_patches(&{ target.region }, &mut |patch, part| match patch.layout.form {
        Form::List => {
            visit_list(patch, part, &mut |pos, value| target.put(pos, V::from_stored(value)))
        }
        Form::Box => {
            let packed = Packed {
                crop: patch.layout.crop,
                width: patch.layout.width.into(),
                indices: patch.stream(),
                palette: Palette::new(patch.palette()),
            };
            // The entry of the gaps is air, and writing it is quicker than skipping it.
            packed.write_over(&part.origin, patch.layout.has_gaps && !is_over_air, target);
        }
    });
}
