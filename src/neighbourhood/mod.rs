//! The cells around the player, kept unpacked and lit, for a first-person game.
//!
//! A [`View`](crate::view::View) unpacks the same cells in every frame, and
//! [`Light`](crate::light::Light) lights a chunk from nothing at every change. A [`Neighbourhood`]
//! keeps both, for a square of columns that follows the player. It needs no heap and no floats.
//!
//! ```
//! use core::ops::ControlFlow;
//! use pocketvox::light::Optics;
//! use pocketvox::mesh::Class;
//! use pocketvox::neighbourhood::{Kind, Layout, Neighbourhood};
//! use pocketvox::query::centre;
//! use pocketvox::view::{Frustum, View};
//! use pocketvox::{Block, Chunk10, Region};
//!
//! const ROCK: Block = Block::of::<1>();
//! const TORCH: Block = Block::of::<2>();
//! const KINDS: [Kind<Block>; 3] =
//!     [Kind::AIR, Kind::opaque(ROCK), Kind::new(TORCH, Class::Model, Optics::CLEAR.glowing(7))];
//! const LAYOUT: Layout = Layout::new(8, KINDS.len());
//!
//! let mut cave = Chunk10::new();
//! cave.fill_box(Region::sized([0; 3], [10; 3]), ROCK)?;
//! cave.fill_box(Region::new([1, 1, 1], [8, 2, 1]), Block::AIR)?;
//! cave.set([6, 1, 1], TORCH)?;
//!
//! let mut memory = [0; LAYOUT.words()];
//! let mut near = Neighbourhood::new(LAYOUT, &KINDS, 0, &mut memory)?;
//! let player = [2, 2, 1];
//! while !near.step(&cave, player, 100).is_settled {}
//! assert_eq!(near.light(player).map(|light| light.block), Some(2));
//!
//! let view = View::new(centre(player), Frustum::looking([1, 0, 0], 75, [240, 160])?, 8)?;
//! let torch = near.faces(&view, |seen, light| match seen.is_model {
//!     true => ControlFlow::Break((seen.pos, light.block)),
//!     false => ControlFlow::Continue(()),
//! });
//! assert_eq!(torch, ControlFlow::Break(([6, 1, 1], 7)));
//! # Ok::<(), pocketvox::Error>(())
//! ```

// A column is a few words, each with a bit for all 32 of its cells, so light and the view work on a
// whole column at once:
//
//           class  kind  light
//   air        00  0000    111
//   water      01  0101    111
//   sand       11  0100    000
//   stone      11  0001    000

mod cached;
mod column_set;
mod columns;
mod faces;
mod flood;
mod follow;
mod kinds;
mod layout;
mod planes;
mod read;
mod relight;
mod ring;

use core::fmt;

pub use self::cached::Cached;
use self::columns::Columns;
use self::follow::Spiral;
pub use self::kinds::Kind;
use self::kinds::Kinds;
pub use self::layout::Layout;
use self::planes::Column;
use crate::error::{Argument, Error};
use crate::grid::{self, Face, Pos, Region};
use crate::light::{Brightness, Occlusion};
use crate::voxel::Voxel;

/// The cells in a column.
pub const HEIGHT: u32 = u32::BITS;

/// The largest radius, in columns. A view keeps four words on the stack for each.
pub const MAX_RADIUS: u32 = 37;

/// Full light. It is one less with each step, so it carries six cells.
pub const REACH: u8 = 7;

/// How much of a [step's](Neighbourhood::step) budget it takes to read [`HEIGHT`] cells.
pub const READ_COST: u32 = 8;

/// The columns around the player, [`HEIGHT`] cells high, with their light.
///
/// Once it has settled, its light is that of a flood fill of the cells that it holds. Roofs up to 256
/// cells above them cast their shadows, but no light comes in from outside except straight from the
/// sky. So it equals [`Light`](crate::light::Light) six cells in from the sides, the floor and the top.
pub struct Neighbourhood<'a, V> {
    columns: Columns<'a>,
    kinds: Kinds<'a, V>,
    spiral: Spiral,
    is_turn_of_stale: bool,
    /// What the cells last returned from `changes_since`.
    edits: u32,
}

/// How far a neighbourhood has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Progress {
    /// All columns that lie fewer steps than this from the player's, along x and along z, have been
    /// read. A view of a shorter range has no gaps.
    pub read: u32,
    /// Whether the step found nothing left to do: all cells and all light are right.
    pub is_settled: bool,
}

impl<'a, V: Voxel> Neighbourhood<'a, V> {
    /// A neighbourhood that has read nothing yet, whose columns go up from the height `floor`.
    ///
    /// # Errors
    /// [`Error::SliceTooShort`] if `memory` is shorter than [`Layout::words`]. [`Error::Invalid`] if
    /// the layout is out of range, the table breaks the rules of [`Kind`] or is longer than the layout
    /// allows, or the columns would leave `i32`.
    pub fn new(
        layout: Layout,
        kinds: &'a [Kind<V>],
        floor: i32,
        memory: &'a mut [u32],
    ) -> Result<Self, Error> {
        layout.check()?;
        let mut neighbourhood = Self {
            kinds: Kinds::new(kinds, layout.kinds)?,
            columns: Columns::new(layout, memory)?,
            spiral: Spiral::at(0),
            is_turn_of_stale: false,
            edits: 0,
        };
        neighbourhood.restart(floor)?;
        Ok(neighbourhood)
    }

    /// Forgets all that it has read, for another floor or before it follows other cells.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the columns would leave `i32`.
    pub fn restart(&mut self, floor: i32) -> Result<(), Error> {
        floor.checked_add(HEIGHT as i32 - 1).ok_or(Argument::Coordinate)?;
        self.columns.ring.middle[1] = floor;
        self.columns.forget();
        self.spiral = Spiral::at(0);
        Ok(())
    }

    /// The cells that it holds once it has settled.
    pub fn bounds(&self) -> Region {
        self.columns.ring.bounds()
    }

    /// The light in a cell, for a sprite or for smooth shading. `None` if the cell has not been read.
    pub fn light(&self, pos: Pos) -> Option<Brightness> {
        self.locate(pos).map(|(column, y)| self.columns.light_at(column, y))
    }

    /// The ambient occlusion of a face by opaque cubes. It can be asked for while
    /// [`faces`](Self::faces) hands that face out.
    pub fn occlusion(&self, pos: Pos, face: Face) -> Occlusion {
        let before = grid::add(pos, face.normal());
        Occlusion::around(face, |step| {
            let cell = self.locate(grid::add(before, step));
            cell.is_some_and(|(column, y)| column.opaque() >> y & 1 != 0)
        })
    }

    /// The kind at a height of a column.
    fn kind_at(&self, column: Column<'_>, y: u32) -> Kind<V> {
        self.kinds.get(self.columns.kind_at(column, y))
    }

    /// The column of a cell that has been read, and its height over the floor.
    fn locate(&self, pos: Pos) -> Option<(Column<'_>, u32)> {
        let ring = &self.columns.ring;
        let y = pos[1].wrapping_sub(ring.middle[1]) as u32;
        if y >= HEIGHT {
            return None;
        }
        Some((self.columns.column(self.columns.find(ring.offset_of(pos))?), y))
    }
}

impl<V> fmt::Debug for Neighbourhood<'_, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bounds = self.columns.ring.bounds();
        f.debug_struct("Neighbourhood").field("bounds", &bounds).finish_non_exhaustive()
    }
}
