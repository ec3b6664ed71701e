//! Merging visible faces into rectangles.

use core::convert::Infallible;
use core::ops::ControlFlow;

use super::layer::Layer;
use super::masks::set_bits;
use super::{Materials, Mesher, Quad};
use crate::bits::bytes::{tail, tail_mut};
use crate::bits::gather;
use crate::grid::{Axis, Face};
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
            let filled = self.cull(face);
            if face.axis() == Axis::X {
                self.masks.turn_faces_along_y(filled);
            }
            // A copy for each axis makes the strides constants, but small machines spare the flash.
            match face.axis() {
                axis if usize::BITS < 64 => self.merge(axis, face, filled, &key, &mut emit),
                Axis::X => self.merge(Axis::X, face, filled, &key, &mut emit),
                Axis::Y => self.merge(Axis::Y, face, filled, &key, &mut emit),
                Axis::Z => self.merge(Axis::Z, face, filled, &key, &mut emit),
            }?;
        }
        ControlFlow::Continue(())
    }

    #[inline(always)] // A constant axis must reach the kernel.
    fn merge<K: PartialEq, B>(
        &mut self,
        axis: Axis,
        face: Face,
        filled: u32,
        key: &impl Fn([u8; 3], Face) -> K,
        emit: &mut impl FnMut(Quad<V>, K) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        // Rows stay grouped by z, which is the layer for Z faces and v for the others.
        let (row_step, layer_step, u_step, v_step) = match axis {
            Axis::X => (EDGE, 1, EDGE, EDGE * EDGE),
            Axis::Y => (EDGE, EDGE, 1, EDGE * EDGE),
            Axis::Z => (1, EDGE * EDGE, 1, EDGE),
        };
        let cells = self.cells.as_flattened().as_flattened();
        let faces = &mut self.masks.faces;
        for z in set_bits(filled) {
            let lines = faces.get(z).map_or(0, |rows| gather(rows, |&row| row != 0) as u32);
            for line in set_bits(lines) {
                let (layer, v) = if axis == Axis::Z { (z, line) } else { (line, z) };
                let rows = tail_mut(faces.as_flattened_mut(), z * EDGE + line);
                Layer { face, axis, layer, cells: tail(cells, layer * layer_step), u_step, v_step }
                    .merge_row::<K, B, EDGE>(v, rows, row_step, key, emit)?;
            }
        }
        ControlFlow::Continue(())
    }
}
