//! Turning what the flood has entered into faces, with their values and their light.

use core::ops::ControlFlow;

use super::flood::{Entered, Flood};
use super::ring::Offset;
use super::{HEIGHT, Neighbourhood};
use crate::bits::lowest_bit;
use crate::cells::Materials;
use crate::grid::{Axis, Face, Pos};
use crate::light::Brightness;
use crate::view::{Seen, View};
use crate::voxel::Voxel;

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
        let Some(flood) = Flood::new(&self.columns, &view.eye, self.spiral.distance) else {
            return ControlFlow::Continue(());
        };
        let mut faces = Faces {
            neighbourhood: self,
            materials: &view.materials,
            eye: view.eye.cell,
            eye_offset: self.columns.ring.offset_of(view.eye.cell),
            rising: flood.rising,
            emit,
        };
        flood.run(&view.eye, &mut |entered| faces.of_column(entered))
    }
}

struct Faces<'a, V, M, E> {
    neighbourhood: &'a Neighbourhood<'a, V>,
    materials: &'a M,
    eye: Pos,
    /// The eye's column, from the middle of the square.
    eye_offset: Offset,
    /// The cells at the height of the eye and above.
    rising: u32,
    emit: E,
}

impl<V: Voxel, M: Materials<V>, B, E: FnMut(Seen<V>, Brightness) -> ControlFlow<B>>
    Faces<'_, V, M, E>
{
    /// A ray enters a column by a side, and then goes up or down it.
    fn of_column(&mut self, column: &Entered) -> ControlFlow<B> {
        let Offset { x, z } = column.offset;
        if column.along_x != 0 {
            let before = Offset { x: x - x.signum(), z };
            self.sides(column, column.along_x, Face::new(Axis::X, x < 0), before)?;
        }
        if column.along_z != 0 {
            let before = Offset { x, z: z - z.signum() };
            self.sides(column, column.along_z, Face::new(Axis::Z, z < 0), before)?;
        }
        let cells = column.along_y | column.models;
        if cells & self.rising != 0 {
            self.outwards(column, cells & self.rising, Face::NegY)?;
        }
        if cells & !self.rising != 0 {
            self.outwards(column, cells & !self.rising, Face::PosY)?;
        }
        ControlFlow::Continue(())
    }

    /// Gives one side of some cubes. `before` is the column that they were entered from.
    fn sides(
        &mut self,
        column: &Entered,
        cubes: u32,
        face: Face,
        before: Offset,
    ) -> ControlFlow<B> {
        let columns = &self.neighbourhood.columns;
        let Offset { x, z } = self.eye_offset;
        let before = columns.ring.slot(Offset { x: x + before.x, z: z + before.z });
        let mut cubes = self.without_joined(cubes, column.slot, before, |plane| plane);
        while cubes != 0 {
            let y = lowest_bit(cubes) as u32 % HEIGHT;
            cubes &= cubes - 1;
            self.give(column, y, Some(face), columns.light_at(before, y))?;
        }
        ControlFlow::Continue(())
    }

    /// Gives the bottoms of some cubes going up, or their tops going down, and the models among them.
    fn outwards(&mut self, column: &Entered, cells: u32, face: Face) -> ControlFlow<B> {
        let columns = &self.neighbourhood.columns;
        let slot = column.slot;
        let is_down = face == Face::PosY;
        let mut cells =
            self.without_joined(
                cells,
                slot,
                slot,
                |plane| if is_down { plane >> 1 } else { plane << 1 },
            );
        while cells != 0 {
            let y = if is_down { highest_bit(cells) } else { lowest_bit(cells) } as u32 % HEIGHT;
            cells ^= 1 << y;
            if column.models >> y & 1 != 0 {
                self.give(column, y, None, self.neighbourhood.light_of_model(slot, y))?;
                continue;
            }
            let light = match (is_down, y) {
                (true, 31) => columns.light_above(slot),
                (true, _) => columns.light_at(slot, y + 1),
                (false, 0) => Brightness::default(),
                (false, _) => columns.light_at(slot, y - 1),
            };
            self.give(column, y, Some(face), light)?;
        }
        ControlFlow::Continue(())
    }

    /// Leaves out the see-through cells that were entered from their own material. `align` moves a
    /// plane of the column `before`, so that each cell there lies beside the one that it leads to.
    fn without_joined(
        &self,
        cells: u32,
        slot: usize,
        before: usize,
        align: impl Fn(u32) -> u32,
    ) -> u32 {
        let columns = &self.neighbourhood.columns;
        let see_through = cells & columns.classes(slot).see_through();
        if see_through == 0 {
            return cells;
        }
        let doubtful = see_through & align(columns.classes(before).see_through());
        let digits = columns.kinds(slot).iter().zip(columns.kinds(before));
        let mut unlike =
            doubtful & digits.fold(0, |unlike, (own, &other)| unlike | own ^ align(other));

        let mut faces = cells & !doubtful;
        while unlike != 0 {
            let y = lowest_bit(unlike) as u32 % HEIGHT;
            unlike &= unlike - 1;
            let digits = columns.kinds(before).iter();
            let other =
                digits.rfold(0, |number, &plane| number << 1 | (align(plane) >> y & 1) as usize);
            let value = |number| self.neighbourhood.kinds.get(number).value;
            if !self.materials.are_one(value(columns.kind_at(slot, y)), value(other)) {
                faces |= 1 << y;
            }
        }
        faces
    }

    /// Gives a face of a cell, or with `None` its model.
    fn give(
        &mut self,
        column: &Entered,
        y: u32,
        face: Option<Face>,
        light: Brightness,
    ) -> ControlFlow<B> {
        let Neighbourhood { columns, kinds, .. } = self.neighbourhood;
        let Offset { x, z } = column.offset;
        let pos = [self.eye[0] + x, columns.ring.middle[1] + y as i32, self.eye[2] + z];
        let depth = (x.abs() + (pos[1] - self.eye[1]).abs() + z.abs()) as u16;
        let value = kinds.get(columns.kind_at(column.slot, y)).value;
        let seen = match face {
            Some(face) => Seen { pos, face, value, depth, is_model: false },
            None => Seen::model(pos, value, depth),
        };
        (self.emit)(seen, light)
    }
}

impl<V: Voxel> Neighbourhood<'_, V> {
    /// A model that blocks light, such as a slab, has none in its cell, so it takes that from above.
    fn light_of_model(&self, slot: usize, y: u32) -> Brightness {
        let optics = self.kinds.get(self.columns.kind_at(slot, y)).optics;
        if !optics.blocks || optics.glow != 0 {
            self.columns.light_at(slot, y)
        } else if y + 1 < HEIGHT {
            self.columns.light_at(slot, y + 1)
        } else {
            self.columns.light_above(slot)
        }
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
