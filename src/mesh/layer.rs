//! Merging the faces of one layer of cells into rectangles.

use core::ops::ControlFlow;

use super::Quad;
use crate::bits::bytes::{tail, tail_mut};
use crate::bits::lowest_bit;
use crate::grid::{Axis, Face, per_axis};
use crate::voxel::Voxel;

/// The cell at `u` and `v` in a layer square to `axis`.
pub(super) const fn place(axis: Axis, layer: usize, u: usize, v: usize) -> [usize; 3] {
    match axis {
        Axis::X => [layer, u, v],
        Axis::Y => [u, layer, v],
        Axis::Z => [u, v, layer],
    }
}

/// The cells whose faces lie in one plane. `u` and `v` run along the two other axes.
pub(super) struct Layer<'a, V> {
    pub(super) face: Face,
    /// The face's axis, which is a constant where speed matters more than size.
    pub(super) axis: Axis,
    pub(super) layer: usize,
    /// From the layer's first cell on.
    pub(super) cells: &'a [V],
    pub(super) u_step: usize,
    pub(super) v_step: usize,
}

// These are the kernel of greedy meshing. In line, the steps and the key fold into its loops.
impl<V: Voxel> Layer<'_, V> {
    #[inline(always)]
    pub(super) fn cell(&self, u: usize, v: usize) -> [u8; 3] {
        let cell = place(self.axis, self.layer, u, v);
        per_axis(|a| cell[a] as u8)
    }

    #[inline(always)]
    pub(super) fn cells_from(&self, u: usize, v: usize) -> &[V] {
        tail(self.cells, u * self.u_step + v * self.v_step)
    }

    /// Grows each rectangle of row `v` along that row first, then over the rows that follow it, from
    /// which it takes its faces. `rows` starts with row `v`, and has one at each `row_step`.
    #[inline(always)]
    pub(super) fn merge_row<K: PartialEq, B, const EDGE: usize>(
        &self,
        v: usize,
        rows: &mut [u32],
        row_step: usize,
        key: &impl Fn([u8; 3], Face) -> K,
        emit: &mut impl FnMut(Quad<V>, K) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut row = rows.first().copied().unwrap_or(0);
        while row != 0 {
            let u = lowest_bit(row);
            let from_corner @ &[value, ..] = self.cells_from(u, v) else { break };
            let own_key = key(self.cell(u, v), self.face);
            let alike = |du: usize, dv: usize| {
                from_corner.get(du * self.u_step + dv * self.v_step) == Some(&value)
                    && key(self.cell(u + du, v + dv), self.face) == own_key
            };
            // The run starts as the row's lowest bit, and takes in the next while that is alike.
            let mut run = row & row.wrapping_neg();
            let mut width = 1;
            while row & !run & run << 1 != 0 && alike(width, 0) {
                run |= run << 1;
                width += 1;
            }
            row &= !run;
            let mut height = 1;
            let mut later = tail_mut(rows, row_step);
            while v + height < EDGE
                && let Some(next) = later.first_mut()
                && *next & run == run
                && (0..width).all(|du| alike(du, height))
            {
                *next &= !run;
                later = tail_mut(later, row_step);
                height += 1;
            }
            let size = [width as u8, height as u8];
            emit(Quad { cell: self.cell(u, v), size, face: self.face, value }, own_key)?;
        }
        ControlFlow::Continue(())
    }
}
