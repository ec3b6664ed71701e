//! Changing a world.
//!
//! | File | Its job |
//! |---|---|
//! | `set` | One cell, in its delta's place where that is possible |
//! | `rewrite`, `pack` | A chunk's new delta, beside the old one. All other edits end there |
//! | `bulk`, `overlay`, `sources` | Boxes of cells over many chunks, and where their cells come from |
//! | `records` | What an edit makes of a chunk's records |
//! | `load` | Chunks that come from a stream |
//! | `upkeep` | Finding room: at once for an edit, or in steps |
//!
//! Each write leaves the world whole, or changes nothing. [`Store::commit`] then tells everyone of it.

mod bulk;
mod load;
mod overlay;
mod pack;
mod records;
mod rewrite;
mod set;
mod sources;
mod upkeep;

pub(crate) use self::bulk::Bulk;
pub(crate) use self::load::Loading;
pub(crate) use self::overlay::CellSource;
pub(super) use self::records::{Differences, OnCell};
pub(crate) use self::rewrite::NewCells;
pub(super) use self::set::CellWrite;
pub(super) use self::sources::{Copying, Fill, Landing, Placing};
use super::refusal::Refusal;
use super::store::{Mark, Store};
use crate::error::Error;
use crate::grid::{Crop, Pos};

impl Store<'_> {
    /// Marks and counts a write to the delta at `at`, which has changed a box of its chunk's cells. New
    /// marks leave `promised` bytes free for the rest of the edit.
    pub(super) fn commit(
        &mut self,
        at: usize,
        chunk: Pos,
        cells: Crop,
        promised: usize,
    ) -> Result<(), Refusal> {
        self.change_marks(at, Mark::Due.flag(), Mark::Written.flag())?;
        self.state.upkeep.begin_again();
        self.mark_for_remesh(chunk, cells, promised)
    }

    /// Makes a chunk the base's again. A delta only shrinks, so it needs no room.
    pub(super) fn revert(&mut self, chunk: Pos) -> Result<(), Error> {
        self.state.link.check_whole(chunk)?;
        let Some(delta) = self.deltas().find(chunk).filter(|delta| !delta.is_empty()) else {
            return Ok(());
        };
        let (at, cells) = (delta.at, delta.patch().crop());
        self.empty_delta(at, chunk)?;
        self.state.history.note(&self.state.cells_of(chunk));
        Ok(self.commit(at, chunk, cells, 0)?)
    }
}
