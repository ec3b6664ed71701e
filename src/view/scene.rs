//! The typed side of a view: reading masks from a source, and turning bits into faces.

use core::cell::Cell;
use core::ops::ControlFlow;

use super::Seen;
use super::flood::{Row, Scene};
use crate::cells::{Cells, Class, Held, Mask, Materials, are_joined};
use crate::grid::{Axis, Face, Pos, Region, per_axis};
use crate::voxel::Voxel;

/// The see-through values that have been read so far.
#[derive(Clone, Copy)]
enum Clear<V> {
    None,
    /// All are of this one's material, so no face lies between any two and none need be compared.
    Like(V),
    Mixed,
}

pub(super) struct Source<'a, C: Cells, K, M, E> {
    cells: &'a C,
    classify: K,
    materials: &'a M,
    emit: E,
    clear: Cell<Clear<C::Voxel>>,
    held: Held,
}

impl<'a, C: Cells, K, M, E> Source<'a, C, K, M, E> {
    pub(super) fn new(cells: &'a C, classify: K, materials: &'a M, emit: E) -> Self {
        Self {
            cells,
            classify,
            materials,
            emit,
            clear: Cell::new(Clear::None),
            held: Held::NOTHING,
        }
    }
}

impl<C: Cells, K, M, E> Scene for Source<'_, C, K, M, E>
where
    K: Fn(C::Voxel) -> Class,
    M: Materials<C::Voxel>,
    E: FnMut(Seen<C::Voxel>) -> ControlFlow<()>,
{
    fn read(&mut self, region: &Region, opaque: &mut [u32], clear: &mut [u32]) -> bool {
        let has_clear = Cell::new(false);
        let is_opaque = |value| {
            let class = (self.classify)(value);
            if class == Class::SeeThrough {
                has_clear.set(true);
                self.clear.set(match self.clear.get() {
                    Clear::None => Clear::Like(value),
                    Clear::Like(known) if are_joined(self.materials, known, value) => {
                        Clear::Like(known)
                    }
                    _ => Clear::Mixed,
                });
            }
            class == Class::Opaque
        };
        Mask::read(self.cells, region, &is_opaque, opaque);
        if has_clear.get() {
            let is_clear = |value| (self.classify)(value) == Class::SeeThrough;
            Mask::read(self.cells, region, &is_clear, clear);
        }
        has_clear.get()
    }

    fn faces(&mut self, row: &mut Row) -> ControlFlow<()> {
        if !matches!(self.clear.get(), Clear::Mixed) {
            row.entered = per_axis(|a| row.entered[a] & !row.doubtful[a]);
        }
        let cubes = row.entered[0] | row.entered[1] | row.entered[2];
        // Outwards from the eye's column: first to the right, then to the left.
        let split = row.eye.clamp(0, 32) as u32;
        let (mut right, mut bit) = (cubes.unbounded_shr(split), split as i32);
        while right != 0 {
            if right & 1 != 0 {
                self.cube(row, bit, 1)?;
            }
            (right, bit) = (right >> 1, bit + 1);
        }
        let (mut left, mut bit) = (cubes.unbounded_shl(32 - split), split as i32 - 1);
        while left != 0 {
            if left >> 31 != 0 {
                self.cube(row, bit, -1)?;
            }
            (left, bit) = (left << 1, bit - 1);
        }
        ControlFlow::Continue(())
    }
}

impl<C: Cells, K, M, E> Source<'_, C, K, M, E>
where
    M: Materials<C::Voxel>,
    E: FnMut(Seen<C::Voxel>) -> ControlFlow<()>,
{
    #[inline(never)]
    fn cube(&mut self, row: &Row, bit: i32, way: i32) -> ControlFlow<()> {
        let pos = [row.first[0].wrapping_add(bit), row.first[1], row.first[2]];
        let value = self.value_at(pos);
        let depth = (row.depth + (bit - row.eye) * way) as u16;
        let ways = [way, row.signs[0], row.signs[1]];
        for axis in Axis::ALL {
            if row.entered[axis] >> bit & 1 == 0 {
                continue;
            }
            if row.doubtful[axis] >> bit & 1 != 0 {
                let mut before = pos;
                before[axis] = pos[axis].wrapping_sub(ways[axis]);
                if are_joined(self.materials, value, self.value_at(before)) {
                    continue;
                }
            }
            (self.emit)(Seen { pos, face: Face::new(axis, ways[axis] < 0), value, depth })?;
        }
        ControlFlow::Continue(())
    }

    /// A source of the game's own may take back what it said of a cell.
    #[inline(never)]
    fn value_at(&mut self, pos: Pos) -> C::Voxel {
        self.cells.get_held(pos, &mut self.held).unwrap_or(C::Voxel::AIR)
    }
}
