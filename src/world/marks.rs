//! What has changed: the chunks to remesh, the unsaved ones, and the edit counter.

use super::directory::{self, Mark};
use super::{Base, World};
use crate::buffer::Buffer;
use crate::grid::Pos;

/// Tracking changes.
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// Takes one chunk off the set of those to remesh.
    ///
    /// A chunk is in the set when it is new to the window, or a cell in it or within one cell of it
    /// has changed. Its mark is cleared now, so an edit during the rebuild marks it again.
    pub fn take_remesh(&mut self) -> Option<Pos> {
        if self.state.to_remesh == 0 {
            return None;
        }
        let (state, buffer) = (&mut self.state, self.buffer.bytes_mut());
        let index = (state.first_to_remesh..state.window.len())
            .find(|&index| directory::set_mark(buffer, index, Mark::Remesh, false))?;
        (state.first_to_remesh, state.to_remesh) = (index + 1, state.to_remesh - 1);
        state.window.place_at(index).map(|place| place.chunk)
    }

    /// How many chunks wait to be remeshed.
    pub const fn remesh_len(&self) -> usize {
        self.state.to_remesh as usize
    }

    /// Whether any chunk in the window was edited since the last save or load.
    pub const fn has_unsaved(&self) -> bool {
        self.state.unsaved != 0
    }

    /// The chunks that were edited since the last save or load.
    pub fn unsaved_chunks(&self) -> impl Iterator<Item = Pos> {
        let chunks = self.window().positions().enumerate();
        chunks.filter_map(|(index, chunk)| self.entry(index).has(Mark::Unsaved).then_some(chunk))
    }

    /// Clears the unsaved marks. Call it once a save that you wrote yourself is safely stored.
    pub fn mark_saved(&mut self) {
        for index in 0..self.state.window.len() {
            directory::set_mark(self.buffer.bytes_mut(), index, Mark::Unsaved, false);
        }
        self.state.unsaved = 0;
    }

    /// Whether a chunk's cells or records differ from the base's; `None` outside the window.
    pub fn is_changed(&self, chunk: Pos) -> Option<bool> {
        Some(self.reader().is_changed(&self.place(chunk).ok()?))
    }

    /// A counter that moves with every edit, load and move of the window. It wraps round.
    pub const fn edits(&self) -> u32 {
        self.state.edits
    }
}
