//! Reading a cube and its neighbouring layers into bitmasks.

use super::mesher::{Rows, place, set_bits, value_at};
use super::{Class, Materials, Mesher};
use crate::bits::gather;
use crate::cells::{Cells, are_joined};
use crate::error::Error;
use crate::grid::{Axis, Edge, Face, Pos, Region};
use crate::voxel::Voxel;

#[inline(always)]
pub(super) fn row_at<const EDGE: usize>(rows: &Rows<EDGE>, y: usize, z: usize) -> u32 {
    rows.get(z).and_then(|layer| layer.get(y)).copied().unwrap_or(0)
}

/// The cubes in a row, and the opaque ones.
#[inline(always)]
fn classify_row<V: Voxel, const EDGE: usize>(
    row: &[V; EDGE],
    classify: &impl Fn(V) -> Class,
) -> (u32, u32) {
    if usize::BITS < 64 {
        return row.iter().rfold((0, 0), |(cubes, opaque), &value| {
            let class = classify(value);
            (
                cubes << 1 | u32::from(class != Class::NotCube),
                opaque << 1 | u32::from(class == Class::Opaque),
            )
        });
    }
    let cubes = gather(row, |&value| classify(value) != Class::NotCube);
    (cubes as u32, gather(row, |&value| classify(value) == Class::Opaque) as u32)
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
            Edge::of::<EDGE>().cells_at([0; 3]).moved_to(origin).ok_or(Error::OutOfBounds)?;
        if classify(V::AIR) == Class::NotCube
            && source.air_around(origin).is_some_and(|air| air.encloses(cube))
        {
            self.cubes.as_flattened_mut().fill(0);
            return Ok(());
        }
        source.read_box(cube, self.cells.as_flattened_mut().as_flattened_mut())?;
        self.classify(&classify);
        self.load_borders(source, &cube, &classify)
    }

    #[inline(never)]
    fn classify(&mut self, classify: &impl Fn(V) -> Class) {
        let mut see_through = 0;
        let masks = self.cubes.as_flattened_mut().iter_mut().zip(self.opaque.as_flattened_mut());
        for ((cubes, opaque), row) in masks.zip(self.cells.as_flattened()) {
            (*cubes, *opaque) = classify_row(row, classify);
            see_through |= *cubes & !*opaque;
        }
        self.see_through = see_through;
    }

    fn load_borders(
        &mut self,
        source: &impl Cells<Voxel = V>,
        cube: &Region,
        classify: &impl Fn(V) -> Class,
    ) -> Result<(), Error> {
        for face in Face::ALL {
            if !self.touches(face) {
                continue;
            }
            let (mut layer, axis) = (*cube, face.axis());
            let beyond = if face.is_positive() {
                cube.max[axis].checked_add(1)
            } else {
                cube.min[axis].checked_sub(1)
            };
            match beyond {
                Some(beyond) => {
                    (layer.min[axis], layer.max[axis]) = (beyond, beyond);
                    source.read_box(layer, self.border.as_flattened_mut())?;
                }
                None => self.border.as_flattened_mut().fill(V::AIR),
            }
            self.hide_side(face, classify);
        }
        Ok(())
    }

    /// Whether any cube lies on this side, so that the cells beyond it matter.
    #[inline(never)]
    fn touches(&self, face: Face) -> bool {
        let side = Self::side(face);
        match face.axis() {
            Axis::X => {
                self.cubes.as_flattened().iter().fold(0, |all, row| all | row) >> side & 1 == 1
            }
            Axis::Y => (0..EDGE).any(|z| row_at(&self.cubes, side, z) != 0),
            Axis::Z => (0..EDGE).any(|y| row_at(&self.cubes, y, side) != 0),
        }
    }

    #[inline(never)]
    fn hide_side(&mut self, face: Face, classify: &impl Fn(V) -> Class) {
        for (v, (row, hidden)) in self.border.iter().zip(&mut self.hidden[face]).enumerate() {
            let (cubes, opaque) = classify_row(row, classify);
            *hidden = opaque;
            for u in set_bits(cubes & !opaque) {
                let [x, y, z] = place(face.axis(), Self::side(face), u, v);
                let inside = value_at(&self.cells, [x, y, z]);
                let is_clear =
                    (row_at(&self.cubes, y, z) & !row_at(&self.opaque, y, z)) >> x & 1 == 1;
                let is_joined = is_clear
                    && row
                        .get(u)
                        .is_some_and(|&outside| are_joined(&self.materials, inside, outside));
                *hidden |= u32::from(is_joined) << u;
            }
        }
    }
}
