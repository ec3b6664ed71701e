//! What has changed: the chunks to remesh, the unsaved ones, and the edit counter.

use crate::buffer::Buffer;
use crate::grid::Pos;
use crate::world::{Base, Mark, World};

/// Tracking changes.
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// Takes one chunk off the set of those to remesh.
    ///
    /// A chunk is in the set when it is new to the window, or a cell in it or within one cell of it
    /// has changed. Its mark is cleared now, so an edit during the rebuild marks it again. In a
    /// full buffer, or when the window moves while chunks wait, the set may also hold unchanged chunks.
    pub fn take_remesh(&mut self) -> Option<Pos> {
        self.store().take_remesh().unwrap_or(None)
    }

    /// How many chunks wait to be remeshed.
    pub fn remesh_len(&self) -> usize {
        self.deltas().remesh_len()
    }

    /// Whether any chunk, in the window or kept outside it, was edited since the last save or load.
    pub const fn has_unsaved(&self) -> bool {
        self.state.marked(Mark::Due) + self.state.marked(Mark::Written) != 0
            || !self.state.unsaved.is_empty()
    }

    /// The chunks that were edited since the last save or load, in no order. In a full buffer, chunks
    /// that have become the base's again may be given as all of a box around them.
    pub fn unsaved_chunks(&self) -> impl Iterator<Item = Pos> {
        let marked =
            self.deltas().all().filter(|delta| delta.is_unsaved()).map(|delta| delta.chunk());
        marked.filter(|&chunk| !self.state.unsaved.contains(chunk)).chain(self.state.unsaved)
    }

    /// Clears the unsaved marks. Call it once a save that you wrote yourself is safely stored. A world
    /// that is saved through a journal keeps them until that has stored the chunks.
    pub fn mark_saved(&mut self) {
        if !self.state.journal.is_followed() {
            // The marks that a broken invariant leaves only ask for one more save.
            let _ = self.store().mark_saved(Mark::Due);
        }
    }

    /// Whether a chunk's cells or records differ from the base's; `None` outside the window.
    pub fn is_changed(&self, chunk: Pos) -> Option<bool> {
        self.window().contains(chunk).then(|| self.deltas().is_changed(self.any_base(), chunk))
    }

    /// The chunks for which the world stores cells or records, in the window or outside it, in no order.
    /// It takes no time for the size of the window.
    pub fn changed_chunks(&self) -> impl Iterator<Item = Pos> {
        self.deltas().all().filter(|delta| !delta.is_empty()).map(|delta| delta.chunk())
    }

    /// A counter that moves with every edit, load and move of the window. It wraps round.
    pub const fn edits(&self) -> u32 {
        self.state.history.edits
    }
}
