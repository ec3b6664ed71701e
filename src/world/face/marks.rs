//! What has changed: the chunks to remesh, the unsaved ones, and the edit counter.

use crate::buffer::Buffer;
use crate::grid::Pos;
use crate::world::{Base, World};

/// Tracking changes.
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// Takes one chunk off the set of those to remesh.
    ///
    /// A chunk is in the set when it is new to the window, or a cell in it or within one cell of it
    /// has changed. Its mark is cleared now, so an edit during the rebuild marks it again.
    pub fn take_remesh(&mut self) -> Option<Pos> {
        let index = self.engine().store.take_remesh()?;
        self.state.window().place_at(index).map(|place| place.chunk)
    }

    /// How many chunks wait to be remeshed.
    pub const fn remesh_len(&self) -> usize {
        self.state.remesh_len()
    }

    /// Whether any chunk, in the window or kept outside it, was edited since the last save or load.
    pub const fn has_unsaved(&self) -> bool {
        self.state.has_unsaved()
    }

    /// The chunks that were edited since the last save or load, those outside the window last.
    pub fn unsaved_chunks(&self) -> impl Iterator<Item = Pos> {
        let inside = self.window().positions().enumerate();
        let inside =
            inside.filter_map(|(index, chunk)| self.blocks().is_unsaved(index).then_some(chunk));
        inside.chain(self.kept().filter_map(|kept| kept.is_unsaved.then_some(kept.chunk)))
    }

    /// Clears the unsaved marks. Call it once a save that you wrote yourself is safely stored. A
    /// chunk that a journal has yet to store stays marked.
    pub fn mark_saved(&mut self) {
        self.engine().store.mark_saved();
    }

    /// Whether a chunk's cells or records differ from the base's; `None` outside the window.
    pub fn is_changed(&self, chunk: Pos) -> Option<bool> {
        let (place, world) = (&self.place(chunk).ok()?, self.reader());
        Some(world.is_changed(place, &world.blocks.slot(place.index)))
    }

    /// A counter that moves with every edit, load and move of the window. It wraps round.
    pub const fn edits(&self) -> u32 {
        self.history().edits
    }
}
