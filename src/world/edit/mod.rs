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
//! Each write leaves the world whole, or changes nothing. An edit then calls [`Store::commit`] for each
//! chunk that it has changed, and is counted once in the `History`. Tidying is no edit and does neither.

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
pub(crate) use self::overlay::CellSource;
pub(super) use self::records::{RecordEdit, Visit};
pub(crate) use self::rewrite::NewCells;
pub(super) use self::set::CellWrite;
pub(super) use self::sources::{Fill, Mapping, Piece, WorldPart};
use super::refusal::Refusal;
use super::store::{Header, Mark, Store};
use crate::error::Error;
use crate::grid::{Crop, Pos};

impl Store<'_> {
    /// Marks the delta at `at` as due for saving, and for remeshing all that touches the box of its
    /// `cells` that has changed. New marks leave `promised` bytes free for the rest of the edit.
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

    /// Makes a chunk the base's again. Its delta shrinks to its marks, so it needs no room.
    pub(super) fn revert(&mut self, chunk: Pos) -> Result<(), Error> {
        self.state.journal.check_whole(chunk)?;
        let Some(delta) = self.deltas().find(chunk).filter(|delta| !delta.is_empty()) else {
            return Ok(());
        };
        let cells = delta.patch().crop();
        let empty = &Header::empty(chunk, self.state.format);
        let at = self.resize(delta.at, delta.len(), empty.delta_len())?;
        empty.write(self.bytes_from(at), chunk)?;
        self.state.history.note(&self.state.cells_of(chunk));
        Ok(self.commit(at, chunk, cells, 0)?)
    }
}
