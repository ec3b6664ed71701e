//! The one way in which a source hands over a box of cells.
//!
//! ```text
//! level, world ─ stored boxes ─ lines of indices ─┐           ┌─ Target: a value for each cell
//! world        ─ single cells ────────────────────┼─  Sink  ──┤
//! all others   ─ read_box ────────────────────────┘           └─ Mask: a bit for each cell
//! ```

#![allow(unreachable_pub, reason = "a public trait names these")]

use super::Lines;
use crate::error::Error;
use crate::grid::{Axis, Crop, Pos, Region};

/// A source's [`read_box`](super::Cells::read_box).
pub(super) type ReadBox<'a, V> = &'a dyn Fn(Region, &mut [V]) -> Result<(), Error>;

/// Takes the cells of a box. A source starts with [`Self::clear`] or [`Self::read_from`], and may
/// then put cells over those.
pub trait Sink<V> {
    /// The cells that are wanted.
    fn region(&self) -> &Region;

    /// Makes them all air.
    fn clear(&mut self);

    /// Takes them all from a source that has no palettes. `trim` cuts from a box what the source
    /// knows to be air.
    fn read_from(
        &mut self,
        read_box: ReadBox<'_, V>,
        trim: &dyn Fn(Region) -> Region,
    ) -> Result<(), Error>;

    /// Takes one of the wanted cells.
    fn put(&mut self, pos: Pos, value: V);

    /// Takes whichever cells of a stored box are wanted.
    fn put_box(&mut self, stored: &mut StoredBox<'_>);
}

/// A box in one chunk whose cells are indices into a palette. Nothing is assumed of the indices,
/// which may be a damaged level's.
#[allow(missing_debug_implementations, reason = "no user can name it")]
pub struct StoredBox<'a> {
    /// The chunk's cells, and the box among them.
    pub(crate) chunk: &'a Region,
    pub(crate) crop: Crop,
    pub(crate) palette: &'a [u8],
    /// The bits of an index.
    pub(crate) width: u8,
    /// Whether entry 0, which is then air, stands for the cell that lies under the box.
    pub(crate) has_gaps: bool,
    /// Whether the sink has nothing but air there.
    pub(crate) is_over_air: bool,
    pub(crate) indices: Indices<'a>,
}

/// Where a stored box has its indices.
pub(crate) enum Indices<'a> {
    /// In a bit stream with one for each cell.
    Plain(&'a [u8]),
    /// In a layout of the source's own, which fills in a word for each of some lines along this axis.
    Gathered(Axis, &'a mut dyn FnMut(&mut Lines)),
}
