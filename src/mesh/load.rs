//! Reading a cube and its neighbouring layers into bitmasks.

use super::layer::place;
use super::masks::{Masks, set_bits};
use super::{Class, Materials, Mesher};
use crate::bits::gather;
use crate::cells::{Cells, are_joined};
use crate::error::Error;
use crate::grid::{Face, Pos, Region};
use crate::voxel::Voxel;

/// The cubes in a row, and the opaque ones.
#[inline(always)] // A row has too few cells to pay for a call.
pub(super) fn classify_row<V: Voxel, const EDGE: usize>(
    row: &[V; EDGE],
    classify: &impl Fn(V) -> Class,
) -> (u32, u32) {
    // Small cores make one pass, and vectors one for each answer.
    if usize::BITS < 64 {
        return row.iter().rfold((0, 0), |(cubes, opaque), &value| {
            let class = classify(value);
            (
                cubes << 1 | u32::from(class.is_cube()),
                opaque << 1 | u32::from(class == Class::Opaque),
            )
        });
    }
    let cubes = gather(row, |&value| classify(value).is_cube());
    (cubes as u32, gather(row, |&value| classify(value) == Class::Opaque) as u32)
}

/// The cells that touch one side of a cube, unless they lie beyond `i32`.
fn layer_beyond(cube: &Region, face: Face) -> Option<Region> {
    let axis = face.axis();
    let (side, step) = if face.is_positive() { (cube.max, 1) } else { (cube.min, -1) };
    let mut layer = *cube;
    layer.min[axis] = side[axis].checked_add(step)?;
    layer.max[axis] = layer.min[axis];
    Some(layer)
}

impl<V: Voxel, const EDGE: usize, M: Materials<V>> Mesher<V, EDGE, M> {
    /// Reads a chunk of `source`, as [`World::take_remesh`](crate::World::take_remesh) names it, and
    /// the cells that touch it.
    ///
    /// # Errors
    /// As [`Self::load_at`].
    #[inline]
    pub fn load_chunk(
        &mut self,
        source: &impl Cells<Voxel = V>,
        chunk: Pos,
        classify: impl Fn(V) -> Class,
    ) -> Result<(), Error> {
        let cells = Region::at(chunk).scaled(EDGE as i32).ok_or(Error::OutOfBounds)?;
        self.load_at(source, cells.min, classify)
    }

    /// Reads the cube of `source` whose lowest corner is `origin`, and the cells that touch it.
    /// Cells outside the source's bounds count as air.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the cube leaves `i32`, or what `read_box` returns.
    pub fn load_at(
        &mut self,
        source: &impl Cells<Voxel = V>,
        origin: Pos,
        classify: impl Fn(V) -> Class,
    ) -> Result<(), Error> {
        let cube =
            Region::new([0; 3], [EDGE as i32 - 1; 3]).moved_to(origin).ok_or(Error::OutOfBounds)?;
        let is_air = || source.air_around(origin).is_some_and(|air| air.encloses(cube));
        if !classify(V::AIR).is_cube() && is_air() {
            self.masks.cubes.as_flattened_mut().fill(0);
            return Ok(());
        }
        source.read_box(cube, self.cells.as_flattened_mut().as_flattened_mut())?;
        self.classify(&classify);
        for face in Face::ALL {
            if self.masks.touches(face) {
                match layer_beyond(&cube, face) {
                    Some(layer) => source.read_box(layer, self.border.as_flattened_mut())?,
                    None => self.border.as_flattened_mut().fill(V::AIR),
                }
                self.hide_side(face, &classify);
            }
        }
        Ok(())
    }

    #[inline(never)] // Its loop needs all registers.
    fn classify(&mut self, classify: &impl Fn(V) -> Class) {
        let mut see_through = 0;
        let Masks { cubes, opaque, .. } = &mut self.masks;
        let masks = cubes.as_flattened_mut().iter_mut().zip(opaque.as_flattened_mut());
        for ((cubes, opaque), row) in masks.zip(self.cells.as_flattened()) {
            (*cubes, *opaque) = classify_row(row, classify);
            see_through |= *cubes & !*opaque;
        }
        self.masks.see_through = see_through;
    }

    /// Notes which faces on one side the border hides.
    #[inline(never)] // Its locals would lie under every read on the stack.
    fn hide_side(&mut self, face: Face, classify: &impl Fn(V) -> Class) {
        let cells = self.cells.as_flattened().as_flattened();
        for (v, row) in self.border.iter().enumerate() {
            let (cubes, mut hidden) = classify_row(row, classify);
            // A see-through cell hides only a see-through cell of its own material.
            for u in set_bits(cubes & !hidden) {
                let inside @ [x, y, z] = place(face.axis(), Masks::<EDGE>::side(face), u, v);
                if let Some((&own, &outside)) = cells.get(x + (y + z * EDGE) * EDGE).zip(row.get(u))
                    && self.masks.is_see_through(inside)
                    && are_joined(&self.materials, own, outside)
                {
                    hidden |= 1 << u;
                }
            }
            self.masks.hidden[face][v] = hidden;
        }
    }
}
