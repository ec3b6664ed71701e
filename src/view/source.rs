//! The typed side of a view: reading masks from a source, and turning bits into faces.
//!
//! The flood sees it as a [`Scene`], so a program has one flood for all its types of cells.

use core::cell::Cell;
use core::ops::ControlFlow;

use super::{Seen, View};
use crate::bits::lowest_bit;
use crate::cells::{Cells, Class, LastChunk, Mask, Materials, are_joined};
use crate::grid::{self, Axis, Face, Pos, Region, per_axis};
use crate::voxel::Voxel;

pub(super) trait Scene {
    /// Masks the opaque cells of a box, and the see-through ones if it says that it may have any.
    /// A model is in both masks.
    fn read(&self, region: &Region, opaque: &mut [u32], see_through: &mut [u32]) -> bool;

    /// Gives the model in the eye's cell, if there is one. The flood never enters that cell.
    fn report_eye(&mut self) -> ControlFlow<()>;

    /// Gives the faces and models of a row.
    fn report(&mut self, row: &Entered) -> ControlFlow<()>;
}

/// What the flood has entered in one row.
pub(super) struct Entered {
    /// The cell at bit 0.
    pub(super) first: Pos,
    /// For each axis, the cubes and models that were entered along it.
    pub(super) cubes: [u32; 3],
    /// For each axis, the see-through cells that were entered from see-through ones.
    pub(super) from_see_through: [u32; 3],
}

/// The see-through values that have been read so far.
#[derive(Clone, Copy)]
pub(super) enum SeeThrough<V> {
    None,
    /// All are of this one's material, so no face lies between any two and none need be compared.
    Like(V),
    Mixed,
}

pub(super) struct Source<'a, C: Cells, K, M, E, B> {
    pub(super) view: &'a View<M>,
    pub(super) cells: &'a C,
    pub(super) last_chunk: LastChunk,
    pub(super) classify: K,
    pub(super) see_through: Cell<SeeThrough<C::Voxel>>,
    pub(super) emit: E,
    /// What `emit` last returned.
    pub(super) outcome: ControlFlow<B>,
}

impl<C: Cells, K, M, E, B> Scene for Source<'_, C, K, M, E, B>
where
    K: Fn(C::Voxel) -> Class,
    M: Materials<C::Voxel>,
    E: FnMut(Seen<C::Voxel>) -> ControlFlow<B>,
{
    fn read(&self, region: &Region, opaque: &mut [u32], see_through: &mut [u32]) -> bool {
        // Every value in the box is put to the test, so the first mask tells if a second is needed.
        let has_second = Cell::new(false);
        let is_opaque = |value| {
            let class = (self.classify)(value);
            if matches!(class, Class::SeeThrough | Class::Model) {
                has_second.set(true);
            }
            if class == Class::SeeThrough {
                self.see_through.update(|known| match known {
                    SeeThrough::None => SeeThrough::Like(value),
                    SeeThrough::Like(like) if are_joined(&self.view.materials, like, value) => {
                        known
                    }
                    _ => SeeThrough::Mixed,
                });
            }
            matches!(class, Class::Opaque | Class::Model)
        };
        Mask::read(self.cells, region, &is_opaque, opaque);
        if has_second.get() {
            let passes = |value| matches!((self.classify)(value), Class::SeeThrough | Class::Model);
            Mask::read(self.cells, region, &passes, see_through);
        }
        has_second.get()
    }

    fn report_eye(&mut self) -> ControlFlow<()> {
        let pos = self.view.eye.cell;
        let value = self.cells.get_nearby(pos, &mut self.last_chunk);
        let model = value.filter(|&value| (self.classify)(value) == Class::Model);
        model.map_or(ControlFlow::Continue(()), |model| self.give(Seen::model(pos, model, 0)))
    }

    fn report(&mut self, row: &Entered) -> ControlFlow<()> {
        let is_mixed = matches!(self.see_through.get(), SeeThrough::Mixed);
        let faces = if is_mixed {
            row.cubes
        } else {
            per_axis(|a| row.cubes[a] & !row.from_see_through[a])
        };
        let [first, y, z] = grid::sub(row.first, self.view.eye.cell);
        let to_the_right = u32::MAX.unbounded_shl((-first).max(0) as u32);

        // A face comes before all that it covers, so they go outwards: to the right, then the left.
        let mut cubes = faces[0] | faces[1] | faces[2];
        while cubes != 0 {
            let right = cubes & to_the_right;
            let bit = if right != 0 { lowest_bit(right) as u32 } else { cubes.ilog2() };
            cubes ^= 1 << bit;
            let steps = [first + bit as i32, y, z];
            let depth = (steps[0].abs() + y.abs() + z.abs()) as u16;
            let pos = grid::add(row.first, [bit as i32, 0, 0]);
            let value = self.value_at(pos);
            if (self.classify)(value) == Class::Model {
                self.give(Seen::model(pos, value, depth))?;
                continue;
            }
            for axis in Axis::ALL {
                if faces[axis] >> bit & 1 == 0 {
                    continue;
                }
                let face = Face::new(axis, steps[axis] < 0);
                if row.from_see_through[axis] >> bit & 1 != 0 {
                    let before = self.value_at(grid::add(pos, face.normal()));
                    if are_joined(&self.view.materials, value, before) {
                        continue;
                    }
                }
                self.give(Seen { pos, face, value, depth, is_model: false })?;
            }
        }
        ControlFlow::Continue(())
    }
}

impl<C: Cells, K, M, E: FnMut(Seen<C::Voxel>) -> ControlFlow<B>, B> Source<'_, C, K, M, E, B> {
    /// A source of the game's own may take back what it said of a cell, which then counts as air.
    fn value_at(&mut self, pos: Pos) -> C::Voxel {
        self.cells.get_nearby(pos, &mut self.last_chunk).unwrap_or(C::Voxel::AIR)
    }

    fn give(&mut self, seen: Seen<C::Voxel>) -> ControlFlow<()> {
        (self.emit)(seen).map_break(|stop| self.outcome = ControlFlow::Break(stop))
    }
}
