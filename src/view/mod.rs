//! The faces that an eye may see, found afresh for each frame, with no mesh.
//!
//! A ray never turns back on any axis. So a flood that starts at the eye, only ever steps away from
//! it and stays inside the frustum reaches every cell that a ray can, and the cubes that it runs
//! into give the faces. It reads only the cells near where it goes, and keeps nothing.
//!
//! ```
//! use core::ops::ControlFlow;
//! use pocketvox::query::centre;
//! use pocketvox::mesh::Class;
//! use pocketvox::view::{self, Frustum, View};
//! use pocketvox::{Block, Chunk10, Region};
//!
//! let mut chunk = Chunk10::new();
//! chunk.fill_box(Region::new([0, 0, 4], [9, 9, 9]), Block::of::<1>())?;
//!
//! let mut scratch = [0; view::scratch_words(24)];
//! let view = View::new(centre([5, 5, 2]), Frustum::looking([0, 0, 1], 75, [240, 160])?, 24)?;
//! let mut faces = 0;
//! let _ = view.faces(&chunk, Class::air_or_opaque, &mut scratch, |seen| {
//!     assert_eq!(seen.pos[2], 4); // Nothing behind the wall's first layer.
//!     faces += 1;
//!     ControlFlow::<()>::Continue(())
//! })?;
//! assert_eq!(faces, 9); // The wall is so near that three cells by three fill the picture.
//! # Ok::<(), pocketvox::Error>(())
//! ```

pub(crate) mod clip;
mod flood;
mod frustum;
mod quadrant;
mod source;

use core::cell::Cell;
use core::ops::ControlFlow;

pub use self::frustum::Frustum;
use self::source::{SeeThrough, Source};
use crate::cells::geometry::{cell_of, corner_steps};
use crate::cells::{ByValue, Cells, Class, LastChunk, Materials};
use crate::error::{Argument, Error};
use crate::grid::{Face, Pos, per_axis};

/// The longest range of a view, in cells.
pub const MAX_RANGE: u32 = 255;

/// The length of the scratch for a view of this range, or any shorter one.
pub const fn scratch_words(range: u32) -> usize {
    flood::words(if range < MAX_RANGE { range } else { MAX_RANGE })
}

/// An eye, what it looks at and how far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct View<M = ByValue> {
    pub(crate) eye: Eye,
    pub(crate) materials: M,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(crate) struct Eye {
    pub(crate) cell: Pos,
    /// Where it lies in its cell.
    pub(crate) fraction: [u16; 3],
    pub(crate) range: u8,
    pub(crate) frustum: Frustum,
}

/// A face that the eye may see, or a cell with a [model](Class::Model).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Seen<V> {
    /// Its cell.
    pub pos: Pos,
    /// The way it looks, which is always towards the eye.
    pub face: Face,
    /// The cell's value.
    pub value: V,
    /// The steps along the three axes from the eye's cell. A face only ever covers faces of greater
    /// depth, so a painter draws the deepest first. [`View::faces`] gives at most `2 × range + 3`.
    pub depth: u16,
    /// Whether the value is a [`Class::Model`]. Such a cell comes once, and `face` is then always
    /// [`Face::PosY`].
    pub is_model: bool,
}

impl<V> Seen<V> {
    pub(crate) const fn model(pos: Pos, value: V, depth: u16) -> Self {
        Self { pos, face: Face::PosY, value, depth, is_model: true }
    }

    /// The four corners, counted from `pos`, in the order of
    /// [`Quad::corners`](crate::mesh::Quad::corners).
    pub fn corners(&self) -> [[u8; 3]; 4] {
        let [u, v] = self.face.axis().others();
        let mut corners = [[0; 3]; 4];
        for (corner, steps) in corners.iter_mut().zip(corner_steps(self.face)) {
            corner[self.face.axis()] = self.face.is_positive().into();
            [corner[u], corner[v]] = steps;
        }
        corners
    }
}

impl View {
    /// The view from `eye`, in units of [`ONE`](crate::query::ONE), as far as `range` cells.
    ///
    /// # Errors
    /// [`Error::Invalid`] for an eye beyond `i32` cells or a range above [`MAX_RANGE`].
    pub fn new(eye: [i64; 3], frustum: Frustum, range: u32) -> Result<Self, Error> {
        let range = u8::try_from(range).map_err(|_| Argument::Range)?;
        let eye =
            Eye { cell: cell_of(eye)?, fraction: per_axis(|a| eye[a] as u16), range, frustum };
        Ok(Self { eye, materials: ByValue })
    }
}

impl<M> View<M> {
    /// The same view, with no faces between see-through cells that `materials` takes for one.
    pub fn with_materials<N>(self, materials: N) -> View<N> {
        View { eye: self.eye, materials }
    }

    /// Hands `emit` every face that a ray from the eye can hit, and some hidden ones, until it
    /// breaks. None comes twice, and each comes before all that it covers.
    ///
    /// They are among the faces that a [`Mesher`](crate::mesh::Mesher) gives, except that an eye
    /// inside an opaque cell sees the cubes around it. Cells outside the
    /// [extent](Cells::extent) are no cubes. The [models](Class::Model) in view come among the faces.
    ///
    /// # Errors
    /// [`Error::SliceTooShort`] if `scratch` is shorter than [`scratch_words`].
    pub fn faces<C: Cells, B>(
        &self,
        cells: &C,
        classify: impl Fn(C::Voxel) -> Class,
        scratch: &mut [u32],
        emit: impl FnMut(Seen<C::Voxel>) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B>, Error>
    where
        M: Materials<C::Voxel>,
    {
        let mut source = Source {
            view: self,
            cells,
            last_chunk: LastChunk::NONE,
            classify,
            see_through: Cell::new(SeeThrough::None),
            emit,
            outcome: ControlFlow::Continue(()),
        };
        flood::run(&self.eye, &mut source, &cells.extent(), scratch)?;
        Ok(source.outcome)
    }
}
