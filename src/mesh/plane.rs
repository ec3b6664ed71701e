//! One plane of faces in one chunk, as a remesh hands it to the game.

use core::fmt;
use core::ops::ControlFlow;

use super::Quad;
use super::layer::Layer;
use super::masks::set_bits;
use crate::bits::bytes::tail_mut;
use crate::grid::{Face, Pos};
use crate::voxel::Voxel;

/// The faces of a chunk that look one way from one layer of its cells.
///
/// No quad leaves its plane, so a plane's new quads replace exactly the old ones that it
/// [holds](Self::holds). See [`Mesher::remesh_planes`](super::Mesher::remesh_planes).
pub struct Plane<'a, V, const EDGE: usize> {
    pub(super) chunk: Pos,
    pub(super) layer: Layer<'a, V>,
    pub(super) rows: &'a mut [u32; EDGE],
}

impl<V: Voxel, const EDGE: usize> Plane<'_, V, EDGE> {
    /// The chunk, in whose coordinates its quads are.
    pub const fn chunk(&self) -> Pos {
        self.chunk
    }

    /// The way that its faces look.
    pub const fn face(&self) -> Face {
        self.layer.face
    }

    /// Its cells' coordinate in the chunk, on the axis of [`Self::face`].
    pub const fn layer(&self) -> u8 {
        self.layer.layer as u8
    }

    /// Whether a quad of its chunk lies in it.
    #[inline]
    pub fn holds(&self, quad: &Quad<V>) -> bool {
        quad.face == self.face() && quad.cell[self.layer.axis] == self.layer()
    }

    /// Its share of [`Mesher::faces`](super::Mesher::faces).
    pub fn faces<B>(self, mut emit: impl FnMut(Quad<V>) -> ControlFlow<B>) -> ControlFlow<B> {
        for (v, &row) in self.rows.iter().enumerate() {
            for u in set_bits(row) {
                let &[value, ..] = self.layer.cells_from(u, v) else { break };
                emit(Quad { cell: self.layer.cell(u, v), size: [1, 1], face: self.face(), value })?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Its share of [`Mesher::quads`](super::Mesher::quads).
    pub fn quads<B>(self, mut emit: impl FnMut(Quad<V>) -> ControlFlow<B>) -> ControlFlow<B> {
        self.quads_by_key(|_, _| (), |quad, ()| emit(quad))
    }

    /// Its share of [`Mesher::quads_by_key`](super::Mesher::quads_by_key).
    pub fn quads_by_key<K: PartialEq, B>(
        self,
        key: impl Fn([u8; 3], Face) -> K,
        mut emit: impl FnMut(Quad<V>, K) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        for v in 0..EDGE {
            self.layer.merge_row::<K, B, EDGE>(v, tail_mut(self.rows, v), 1, &key, &mut emit)?;
        }
        ControlFlow::Continue(())
    }
}

impl<V: Voxel, const EDGE: usize> fmt::Debug for Plane<'_, V, EDGE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plane")
            .field("chunk", &self.chunk)
            .field("face", &self.face())
            .field("layer", &self.layer())
            .finish_non_exhaustive()
    }
}
