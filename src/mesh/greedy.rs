//! Merging visible faces into rectangles.

use core::convert::Infallible;
use core::ops::ControlFlow;

use super::mesher::{place, set_bits};
use super::{Mesher, Quad};
use crate::grid::{Axis, Face};
use crate::voxel::Voxel;

impl<V: Voxel, const EDGE: usize> Mesher<V, EDGE> {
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
            let axis = face.axis();
            if axis == Axis::X {
                self.turn_rows_along_y();
            }
            // Rows stay grouped by z, which is the layer for Z faces and v for the others.
            let (layer_step, v_step) = if axis == Axis::Z { (EDGE, 1) } else { (1, EDGE) };
            let strides = match axis {
                Axis::X => [1, EDGE, EDGE * EDGE],
                Axis::Y => [EDGE, 1, EDGE * EDGE],
                Axis::Z => [EDGE * EDGE, 1, EDGE],
            };
            let (rows, cells) =
                (self.planes.as_flattened_mut(), self.cells.as_flattened().as_flattened());
            for layer in 0..EDGE {
                let cell = |u, v| {
                    let [x, y, z] = place(axis, layer, u, v);
                    [x as u8, y as u8, z as u8]
                };
                let value_at = |u, v| {
                    let index = layer * strides[0] + u * strides[1] + v * strides[2];
                    cells.get(index).copied().unwrap_or(V::AIR)
                };
                for v in 0..EDGE {
                    let row_index = layer * layer_step + v * v_step;
                    let mut row = rows.get(row_index).copied().unwrap_or(0);
                    while row != 0 {
                        let u = row.trailing_zeros() as usize;
                        let (value, own_key) = (value_at(u, v), key(cell(u, v), face));
                        let alike =
                            |u, v| value_at(u, v) == value && key(cell(u, v), face) == own_key;
                        let (mut run, mut width) = (1u32 << u, 1);
                        while row & !run & run << 1 != 0 && alike(u + width, v) {
                            (run, width) = (run | run << 1, width + 1);
                        }
                        row &= !run;
                        let mut height = 1;
                        while v + height < EDGE
                            && let Some(next) = rows.get_mut(row_index + height * v_step)
                            && *next & run == run
                            && (u..u + width).all(|u| alike(u, v + height))
                        {
                            *next &= !run;
                            height += 1;
                        }
                        emit(
                            Quad {
                                cell: cell(u, v),
                                size: [width as u8, height as u8],
                                face,
                                value,
                            },
                            own_key,
                        )?;
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Faces that look along x cannot merge along it, so each layer's bits are transposed.
    fn turn_rows_along_y(&mut self) {
        for layer in &mut self.planes {
            for (y, &row) in core::mem::replace(layer, [0; EDGE]).iter().enumerate() {
                for x in set_bits(row) {
                    if let Some(column) = layer.get_mut(x) {
                        *column |= 1 << y;
                    }
                }
            }
        }
    }
}
