//! Reading a cube and its neighbouring layers into bitmasks.

use super::masks::{Masks, set_bits};
use super::mesher::{place, value_at};
use super::{Class, Materials, Mesher};
use crate::bits::gather;
use crate::cells::{Cells, are_joined};
use crate::error::Error;
use crate::grid::{Face, Pos, Region, per_axis};
use crate::voxel::Voxel;

/// The cubes in a row, and the opaque ones.
#[inline(always)]
pub(super) fn classify_row<V: Voxel, const EDGE: usize>(
    row: &[V; EDGE],
    classify: &impl Fn(V) -> Class,
) -> (u32, u32) {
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

// What follows is out of line, so that its temporaries are gone from the stack while cells are read.

#[inline(never)]
fn cube_at<const EDGE: usize>(origin: &Pos) -> Option<Region> {
    let [x, y, z] = per_axis(|a| origin[a].checked_add(EDGE as i32 - 1));
    Some(Region::new(*origin, [x?, y?, z?]))
}

/// The cells that touch one side of a cube, unless they lie beyond `i32`.
#[inline(never)]
fn layer_beyond(cube: &Region, face: Face) -> Option<Region> {
    let (mut layer, axis) = (*cube, face.axis());
    let beyond = if face.is_positive() {
        cube.max[axis].checked_add(1)
    } else {
        cube.min[axis].checked_sub(1)
    }?;
    (layer.min[axis], layer.max[axis]) = (beyond, beyond);
    Some(layer)
}

#[inline(never)]
fn is_air(source: &impl Cells, cube: &Region) -> bool {
    source.air_around(cube.min).is_some_and(|air| air.encloses(*cube))
}

#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(super) fn read<C: Cells>(
    source: &C,
    region: &Region,
    out: &mut [C::Voxel],
) -> Result<(), Error> {
    source.read_box(*region, out)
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
        let cube = &cube_at::<EDGE>(&origin).ok_or(Error::OutOfBounds)?;
        if !classify(V::AIR).is_cube() && is_air(source, cube) {
            self.masks.cubes.as_flattened_mut().fill(0);
            return Ok(());
        }
        read(source, cube, self.cells.as_flattened_mut().as_flattened_mut())?;
        self.classify(&classify);
        for face in Face::ALL {
            if self.masks.touches(face) {
                match &layer_beyond(cube, face) {
                    Some(layer) => read(source, layer, self.border.as_flattened_mut())?,
                    None => self.border.as_flattened_mut().fill(V::AIR),
                }
                self.hide_side(face, &classify);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn classify(&mut self, classify: &impl Fn(V) -> Class) {
        let mut see_through = 0;
        let masks = self
            .masks
            .cubes
            .as_flattened_mut()
            .iter_mut()
            .zip(self.masks.opaque.as_flattened_mut());
        for ((cubes, opaque), row) in masks.zip(self.cells.as_flattened()) {
            (*cubes, *opaque) = classify_row(row, classify);
            see_through |= *cubes & !*opaque;
        }
        self.masks.see_through = see_through;
    }

    #[inline(never)]
    fn hide_side(&mut self, face: Face, classify: &impl Fn(V) -> Class) {
        for (v, row) in self.border.iter().enumerate() {
            let (cubes, mut hidden) = classify_row(row, classify);
            for u in set_bits(cubes & !hidden) {
                let inside = place(face.axis(), Masks::<EDGE>::side(face), u, v);
                let is_joined =
                    |&outside| are_joined(&self.materials, value_at(&self.cells, inside), outside);
                hidden |= u32::from(
                    self.masks.is_see_through(inside) && row.get(u).is_some_and(is_joined),
                ) << u;
            }
            self.masks.hidden[face][v] = hidden;
        }
    }
}
