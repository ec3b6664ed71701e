//! The visible faces of a chunk, one by one or merged into quads, with no heap.
//!
//! A [`Mesher`] reads a cube of cells and its six neighbouring layers from any
//! [`Cells`](crate::Cells), and keeps one bit for each cell in rows along x. A whole row's faces
//! are then a shift and a mask. After an edit, [`Mesher::remesh_planes`] redoes only the planes of
//! faces that it touched.

mod cull;
mod greedy;
mod layer;
mod load;
mod masks;
mod mesher;
mod plane;
mod quad;
mod remesh;
mod slab;

pub use mesher::Mesher;
pub use plane::Plane;
pub use quad::Quad;

pub use crate::cells::{ByValue, Class, Materials};
