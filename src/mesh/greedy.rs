//! Merging visible faces into rectangles.

use core::convert::Infallible;
use core::ops::ControlFlow;

use super::mesher::{place, set_bits};
use super::{Materials, Mesher, Quad};
use crate::bits::bytes::{tail, tail_mut};
use crate::bits::gather;
use crate::grid::{Axis, Face, per_axis};
use crate::voxel::Voxel;

impl<V: Voxel, const EDGE: usize, M: Materials<V>> Mesher<V, EDGE, M> {
    /// How many quads [`Self::quads`] gives.
    pub fn quad_count(&mut self) -> usize {
        let mut count = 0;
        let ControlFlow::<Infallible>::Continue(()) = self.quads(|_| {
            count += 1;
            ControlFlow::Continue(())
        });
        count
    }

    /// Hands `emit` the visible faces, merged where their cells are equal, until it breaks.
    pub fn quads<B>(&mut self, mut emit: impl FnMut(Quad<V>) -> ControlFlow<B>) -> ControlFlow<B> {
        self.quads_by_key(|_, _| (), |quad, ()| emit(quad))
    }

    /// As [`Self::quads`], but faces merge only if `key` gives the same for them, such as their
    /// light. It gets the cell in the cube's own coordinates, and may be asked more than once.
    pub fn quads_by_key<K: PartialEq, B>(
        &mut self,
        key: impl Fn([u8; 3], Face) -> K,
        mut emit: impl FnMut(Quad<V>, K) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        for face in Face::ALL {
            self.cull(face);
            if face.axis() == Axis::X {
                self.turn_rows_along_y();
            }
            // A copy for each axis makes the strides constants, but small machines spare the flash.
            match face.axis() {
                axis if usize::BITS < 64 => self.merge(axis, face, &key, &mut emit),
                Axis::X => self.merge(Axis::X, face, &key, &mut emit),
                Axis::Y => self.merge(Axis::Y, face, &key, &mut emit),
                Axis::Z => self.merge(Axis::Z, face, &key, &mut emit),
            }?;
        }
        ControlFlow::Continue(())
    }

    /// Grows each rectangle along its row first, then over the rows that follow it.
    #[inline(always)]
    fn merge<K: PartialEq, B>(
        &mut self,
        axis: Axis,
        face: Face,
        key: &impl Fn([u8; 3], Face) -> K,
        emit: &mut impl FnMut(Quad<V>, K) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        // Rows stay grouped by z, which is the layer for Z faces and v for the others.
        let (row_step, u_step, v_step) = match axis {
            Axis::X => (EDGE, EDGE, EDGE * EDGE),
            Axis::Y => (EDGE, 1, EDGE * EDGE),
            Axis::Z => (1, 1, EDGE),
        };
        let cells = self.cells.as_flattened().as_flattened();
        for z in 0..EDGE {
            for line in
                set_bits(self.planes.get(z).map_or(0, |rows| gather(rows, |&row| row != 0) as u32))
            {
                let (layer, v) = if axis == Axis::Z { (z, line) } else { (line, z) };
                let Some((row, later)) =
                    tail_mut(self.planes.as_flattened_mut(), z * EDGE + line).split_first_mut()
                else {
                    break;
                };
                let cell = |u, v| per_axis(|a| place(axis, layer, u, v)[a] as u8);
                while *row != 0 {
                    let u = row.trailing_zeros() as usize;
                    let [x, y, z] = place(axis, layer, u, v);
                    let from_corner @ &[value, ..] = tail(cells, x + (y + z * EDGE) * EDGE) else {
                        break;
                    };
                    let own_key = key(cell(u, v), face);
                    let alike = |du: usize, dv: usize| {
                        from_corner.get(du * u_step + dv * v_step) == Some(&value)
                            && key(cell(u + du, v + dv), face) == own_key
                    };
                    let (mut run, mut width, mut height) = (1u32 << u, 1, 1);
                    while *row & !run & run << 1 != 0 && alike(width, 0) {
                        (run, width) = (run | run << 1, width + 1);
                    }
                    *row &= !run;
                    while v + height < EDGE
                        && let Some(next) = later.get_mut(height * row_step - 1)
                        && *next & run == run
                        && (0..width).all(|du| alike(du, height))
                    {
                        *next &= !run;
                        height += 1;
                    }
                    emit(
                        Quad { cell: cell(u, v), size: [width as u8, height as u8], face, value },
                        own_key,
                    )?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Faces that look along x cannot merge along it, so each layer's bits are transposed.
    fn turn_rows_along_y(&mut self) {
        for layer in &mut self.planes {
            let rows = core::mem::replace(layer, [0; EDGE]);
            for x in set_bits(rows.iter().fold(0, |all, row| all | row)) {
                if let Some(column) = layer.get_mut(x) {
                    *column = gather(&rows, |row| row >> x & 1 == 1) as u32;
                }
            }
        }
    }
}
