//! Turning what the flood has entered into faces, with their values and their light.

use core::ops::ControlFlow;

use super::flood::{Entered, Flood};
use super::planes::Column;
use super::ring::Offset;
use super::{HEIGHT, Neighbourhood};
use crate::bits::lowest_bit;
use crate::cells::Materials;
use crate::grid::{Axis, Face, Pos};
use crate::light::Brightness;
use crate::view::{Seen, View};
use crate::voxel::Voxel;

const TOP_CELL: u32 = 1 << (HEIGHT - 1);

impl<V: Voxel> Neighbourhood<'_, V> {
    /// Hands `emit` every face that a ray from the eye can hit, and some hidden ones, until it
    /// breaks. Each comes with the light in the cell before it, and a model with that in its own.
    ///
    /// The faces come column by column, from the nearest outwards. None comes twice, and each comes
    /// before all that it covers. So a game that breaks off loses only what is farthest.
    ///
    /// They are those of [`View::faces`] over the cells that have been read, except that the range
    /// counts along the ground: a column is seen from top to bottom or not at all. It ends at
    /// [`MAX_RADIUS`](super::MAX_RADIUS) columns, and an eye beside the neighbourhood sees nothing.
    pub fn faces<B>(
        &self,
        view: &View<impl Materials<V>>,
        emit: impl FnMut(Seen<V>, Brightness) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let Some(flood) = Flood::new(&self.columns, &view.eye) else {
            return ControlFlow::Continue(());
        };
        let mut faces = Faces {
            neighbourhood: self,
            eye: view.eye.cell,
            floor: self.columns.ring.middle[1],
            rising: flood.rising,
            materials: &view.materials,
            emit,
        };
        let (reached, around_eye) = flood.start();
        faces.of_any_column(&around_eye)?;
        flood.run(reached, &mut |entered| faces.of_column(entered))
    }
}

struct Faces<'a, V, M, E> {
    neighbourhood: &'a Neighbourhood<'a, V>,
    eye: Pos,
    floor: i32,
    /// The cells at the height of the eye and above.
    rising: u32,
    materials: &'a M,
    emit: E,
}

impl<V: Voxel, M: Materials<V>, B, E: FnMut(Seen<V>, Brightness) -> ControlFlow<B>>
    Faces<'_, V, M, E>
{
    /// Most columns have nothing to show but the top of one opaque cube, so that case has a short path.
    fn of_column(&mut self, entered: Entered<'_>) -> ControlFlow<B> {
        let Entered { column, offset, along_x, along_y, along_z, models } = entered;
        let other_tops =
            along_y & (along_y.wrapping_sub(1) | self.rising | TOP_CELL | column.see_through());
        if along_x | along_z | models | other_tops != 0 || along_y == 0 {
            return self.of_any_column(&entered);
        }
        let y = lowest_bit(along_y) as u32 % HEIGHT;
        let light = self.neighbourhood.columns.light_at(column, (y + 1) % HEIGHT);
        self.give(column, offset, y, Some(Face::PosY), light)
    }

    /// A ray enters a column by a side, and then goes up or down it.
    // In line, it would take the registers of the flood's loop.
    #[inline(never)]
    fn of_any_column(&mut self, entered: &Entered<'_>) -> ControlFlow<B> {
        let &Entered { column, offset, .. } = entered;
        let near = self.neighbourhood;
        let columns = &near.columns;
        let sides = [
            (entered.along_x, Axis::X, offset.x, 1),
            (entered.along_z, Axis::Z, offset.z, columns.ring.side),
        ];
        for (cubes, axis, steps, slots_apart) in sides {
            if cubes == 0 {
                continue;
            }
            let back = if steps < 0 { slots_apart } else { -slots_apart };
            let before = columns.column_round(column.slot as i32 + back);
            let mut cubes = cubes ^ self.joined(cubes, column, before, 0);
            while cubes != 0 {
                let y = lowest_bit(cubes) as u32 % HEIGHT;
                cubes &= cubes - 1;
                let face = Face::new(axis, steps < 0);
                self.give(column, offset, y, Some(face), columns.light_at(before, y))?;
            }
        }

        let mut cells = entered.along_y;
        if cells & column.see_through() != 0 {
            // The lowest cell and the top one can be entered from outside the column.
            cells ^= self.joined(cells & self.rising & !1, column, column, -1);
            cells ^= self.joined(cells & !self.rising & !TOP_CELL, column, column, 1);
        }
        cells |= entered.models;
        while cells != 0 {
            let above = cells & self.rising;
            let y = if above != 0 { lowest_bit(above) } else { highest_bit(cells) } as u32 % HEIGHT;
            cells ^= 1 << y;
            let (face, light) = if entered.models >> y & 1 != 0 {
                (None, near.light_of_model(column, y))
            } else if above != 0 {
                (Some(Face::NegY), columns.light_below(column, y))
            } else {
                (Some(Face::PosY), columns.light_above(column, y))
            };
            self.give(column, offset, y, face, light)?;
        }
        ControlFlow::Continue(())
    }

    /// Those of some cubes that are see-through and were entered from their own material. The cells
    /// that they were entered from lie `up` higher, in the column `before`.
    fn joined(&self, cubes: u32, column: Column<'_>, before: Column<'_>, up: i32) -> u32 {
        let both = cubes & column.see_through() & before.see_through().rotate_right(up as u32);
        if both == 0 || !self.neighbourhood.kinds.has_unlike_see_through {
            return both;
        }
        both ^ self.neighbourhood.unlike(both, [column, before], up, self.materials)
    }

    /// Gives a face of a cell, or with `None` its model.
    fn give(
        &mut self,
        column: Column<'_>,
        offset: Offset,
        y: u32,
        face: Option<Face>,
        light: Brightness,
    ) -> ControlFlow<B> {
        let pos = [self.eye[0] + offset.x, self.floor + y as i32, self.eye[2] + offset.z];
        let depth = (offset.x.abs() + (pos[1] - self.eye[1]).abs() + offset.z.abs()) as u16;
        let value = self.neighbourhood.kind_at(column, y).value;
        let seen = match face {
            Some(face) => Seen { pos, face, value, depth, is_model: false },
            None => Seen::model(pos, value, depth),
        };
        (self.emit)(seen, light)
    }
}

impl<V: Voxel> Neighbourhood<'_, V> {
    /// A model that blocks light, such as a slab, has none in its cell, so it takes that from above.
    fn light_of_model(&self, column: Column<'_>, y: u32) -> Brightness {
        let optics = self.kind_at(column, y).optics;
        if optics.blocks && optics.glow == 0 {
            self.columns.light_above(column, y)
        } else {
            self.columns.light_at(column, y)
        }
    }

    /// Those of some cells whose material is not that of the cell `up` higher in another column.
    #[cold]
    fn unlike(
        &self,
        cells: u32,
        [own, other]: [Column<'_>; 2],
        up: i32,
        materials: &impl Materials<V>,
    ) -> u32 {
        // Cells of one kind are of one material, and that is found for a whole column at once.
        let digits = self.columns.kinds(own.slot).zip(self.columns.kinds(other.slot));
        let other_kinds =
            digits.fold(0, |differ, (own, other)| differ | own ^ other.rotate_right(up as u32));
        let mut doubtful = cells & other_kinds;
        let mut unlike = 0;
        while doubtful != 0 {
            let y = lowest_bit(doubtful) as u32 % HEIGHT;
            doubtful &= doubtful - 1;
            let other_value = self.kind_at(other, y.wrapping_add_signed(up) % HEIGHT).value;
            if !materials.are_one(self.kind_at(own, y).value, other_value) {
                unlike |= 1 << y;
            }
        }
        unlike
    }
}

/// The place of the highest set bit of a word that has one.
///
/// A column mostly has one top in view. Small cores have no instruction for this, so dropping the
/// lower bits one by one is quickest.
fn highest_bit(mut bits: u32) -> usize {
    while bits & bits.wrapping_sub(1) != 0 {
        bits &= bits - 1;
    }
    lowest_bit(bits)
}
