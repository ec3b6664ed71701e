//! Sky light, block light and ambient occlusion, worked out for a chunk when it is needed.
//!
//! A cell that blocks no light and has no blocker above it has full sky light, and a cell that glows
//! has its glow as block light. Both fall by one with each step into a cell that does not block.
//! What lies outside the source's [extent](Cells::extent) is air under the same sky. Nothing is
//! stored: a [`Light`] lives in the caller's scratch until the chunk has been meshed or drawn.
//!
//! ```
//! use core::ops::ControlFlow;
//! use pocketvox::light::{Light, Lighting, Optics};
//! use pocketvox::mesh::{Class, Mesher};
//! use pocketvox::{Block, Chunk10, Region};
//!
//! const TORCH: Block = Block::of::<2>();
//! let lighting = Lighting::new(|block| match block {
//!     TORCH => Optics::CLEAR.glowing(7),
//!     _ => Optics::air_or_opaque(block),
//! });
//! let mut cave = Chunk10::new();
//! cave.fill_box(Region::sized([0; 3], [10; 3]), Block::of::<1>())?;
//! cave.fill_box(Region::new([1, 1, 1], [8, 2, 1]), Block::AIR)?;
//! cave.set([1, 1, 1], TORCH)?;
//!
//! let mut scratch = [0; Light::<10>::WORDS];
//! let light = Light::<10>::of_chunk(&cave, [0; 3], &lighting, &mut scratch)?;
//! assert_eq!(light.at([4, 2, 1]).map(|light| (light.sky, light.block)), Some((0, 3)));
//!
//! let mut mesher = Mesher::<Block, 10>::new();
//! mesher.load_chunk(&cave, [0; 3], Class::air_or_opaque)?;
//! let _ = mesher.quads_by_key(|cell, face| light.shade(cell, face), |quad, shade| {
//!     let shade = shade.unwrap_or_default();
//!     let _vertices = (quad.corners(), shade.occlusion.corners(), shade.occlusion.triangles());
//!     ControlFlow::<()>::Continue(())
//! });
//! # Ok::<(), pocketvox::Error>(())
//! ```

mod flood;
mod levels;
mod lighting;
mod occlusion;
mod sizes;
mod source;
mod stale;

use core::fmt;

use self::flood::Flood;
pub use self::lighting::{Lighting, Optics};
pub use self::occlusion::Occlusion;
use self::sizes::{STRIP, Sizes};
use self::source::{Scene, Source};
use self::stale::Touched;
use crate::bits::bytes::tail;
use crate::cells::Cells;
use crate::error::{Error, Invariant};
use crate::grid::{self, Edge, Face, Pos, Region, per_axis};

/// The light in a cell, from 0 up to the reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Brightness {
    /// From the sky.
    pub sky: u8,
    /// From cells that glow.
    pub block: u8,
}

/// How a face is lit. Faces with equal shades can be merged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Shade {
    /// The light in the cell before it.
    pub light: Brightness,
    /// How hemmed in its corners are by cells that block light.
    pub occlusion: Occlusion,
}

/// The light in a cube of `EDGE`³ cells and in the cells that touch it.
///
/// Full light is `REACH`, so it carries `REACH − 1` cells. A reach outside 1..=15 or an edge
/// outside 1..=32 fails to build.
pub struct Light<'a, const EDGE: usize, const REACH: usize = 7>(&'a [u32]);

impl<'a, const EDGE: usize, const REACH: usize> Light<'a, EDGE, REACH> {
    const SIZES: &'static Sizes = &{
        assert!(REACH >= 1 && REACH <= 15, "the reach must lie in 1..=15");
        Sizes::new(Edge::of::<EDGE>().len(), REACH)
    };

    /// The length of the scratch.
    pub const WORDS: usize = Self::SIZES.words;

    /// Lights a chunk of `source`, as [`World::take_remesh`](crate::World::take_remesh) names it.
    ///
    /// # Errors
    /// As [`Self::of_cube`].
    pub fn of_chunk<C: Cells>(
        source: &C,
        chunk: Pos,
        lighting: &Lighting<impl Fn(C::Voxel) -> Optics>,
        scratch: &'a mut [u32],
    ) -> Result<Self, Error> {
        let cells = grid::chunk_cells::<EDGE>(chunk).ok_or(Error::OutOfBounds)?;
        Self::of_cube(source, cells.min, lighting, scratch)
    }

    /// Lights the cube of `source` whose lowest corner is `origin`.
    ///
    /// # Errors
    /// [`Error::SliceTooShort`] if `scratch` is shorter than [`Self::WORDS`], [`Error::OutOfBounds`]
    /// if cells within reach leave `i32`, or [`Error::Invalid`] if the sky lies more than 131,072
    /// cells up; see [`Lighting::with_sky_at`].
    pub fn of_cube<C: Cells>(
        source: &C,
        origin: Pos,
        lighting: &Lighting<impl Fn(C::Voxel) -> Optics>,
        scratch: &'a mut [u32],
    ) -> Result<Self, Error> {
        let words = Self::words(scratch)?;
        let scene = &Source::new(source, lighting);
        let mut flood = Flood::new(Self::SIZES, scene, origin, words)?;
        flood.read();
        flood.run();
        Ok(Self(words))
    }

    fn words(scratch: &mut [u32]) -> Result<&mut [u32], Error> {
        scratch.get_mut(..Self::WORDS).ok_or(Error::SliceTooShort { needed: Self::WORDS })
    }

    /// The light in a cell, counted from the cube's corner. `None` outside `−1..=EDGE`.
    pub fn at(&self, local: Pos) -> Option<Brightness> {
        levels::brightness(Self::SIZES, tail(self.0, Self::SIZES.levels_at), local)
    }

    /// The shade of a face of one of the cube's cells, as a key for
    /// [`Mesher::quads_by_key`](crate::mesh::Mesher::quads_by_key). `None` outside the cube.
    pub fn shade(&self, cell: [u8; 3], face: Face) -> Option<Shade> {
        let cell = per_axis(|a| i32::from(cell[a]));
        grid::index::<EDGE>(cell)?;
        let before = grid::add(cell, face.normal());
        let occlusion = Occlusion::around(face, |step| self.blocks(grid::add(before, step)));
        Some(Shade { light: self.at(before)?, occlusion })
    }

    /// Whether a cell of the cube or its border blocks light. The scratch starts with the open ones.
    fn blocks(&self, local: Pos) -> bool {
        let [x, y, z] = per_axis(|a| (local[a] + REACH as i32) as usize);
        let strip = Self::SIZES.strip_of(x);
        let row = self.0.get(y + z * Self::SIZES.side + strip * Self::SIZES.rows);
        row.must().is_ok_and(|row| row >> (x - strip * STRIP) & 1 == 0)
    }

    /// Hands `stale` each chunk that needs light again now that the cell at `pos`, which held
    /// `old`, has been set. Call it after each set, before the next.
    ///
    /// It names every chunk with a cell that is not air whose [shade](Self::shade) has changed, or
    /// the light of any of the 26 cells around it, which smooth shading reads. It names few others.
    /// That costs about as much as lighting one and a half chunks, and nothing if the
    /// two values have the same optics. A chunk whose own cells changed is left to
    /// [`World::take_remesh`](crate::World::take_remesh).
    ///
    /// # Errors
    /// As [`Self::of_cube`].
    pub fn stale_after_set<C: Cells>(
        source: &C,
        pos: Pos,
        old: C::Voxel,
        lighting: &Lighting<impl Fn(C::Voxel) -> Optics>,
        scratch: &mut [u32],
        stale: impl FnMut(Pos),
    ) -> Result<(), Error> {
        let words = Self::words(scratch)?;
        let scene = &Source::new(source, lighting);
        let old = (lighting.optics)(old);
        let new = scene.optics_at(pos);
        if new != old && scene.bounds().contains(pos) {
            let changed = stale::changed_cells(Self::SIZES, scene, pos, old, words)?;
            let may_shade = new.blocks != old.blocks;
            let floor = source.bounds().min[1];
            let touched = Touched::new(Self::SIZES, scene, pos, changed, may_shade, floor);
            touched.name_chunks::<EDGE, C>(source, words, stale);
        }
        Ok(())
    }

    /// The chunks that may need light again after any edit of a box of cells: those within reach of
    /// it, and all below them.
    pub fn stale_after_box(source: &impl Cells, cells: Region) -> Region {
        let mut lit = cells.with_border(REACH as u32);
        if !lit.is_empty() {
            lit.min[1] = i32::MIN;
        }
        grid::chunks_covering::<EDGE>(lit.intersection(source.bounds()))
    }
}

impl<const EDGE: usize, const REACH: usize> fmt::Debug for Light<'_, EDGE, REACH> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Light").field("edge", &EDGE).field("reach", &REACH).finish_non_exhaustive()
    }
}
