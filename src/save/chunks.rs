//! A world as a journal sees it: deltas by chunk, with the marks that say which are due.

use super::delta::{self, At};
use crate::buffer::Buffer;
use crate::codec::stream::{Halt, Output};
use crate::error::Error;
use crate::grid::{Pos, Region};
use crate::world::{AnyScratch, Base, JournalState, Mark, Scratch, Store, Window, World};

/// A world with its types erased, beside its scratch space.
pub(super) struct Chunks<'a> {
    pub(super) store: Store<'a>,
    pub(super) identity: u32,
    pub(super) scratch: &'a mut dyn AnyScratch,
}

impl<'a> Chunks<'a> {
    pub(super) fn of<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
        world: &'a mut World<A, B, EDGE>,
        scratch: &'a mut Scratch<A::Voxel, EDGE>,
    ) -> Self {
        Self { identity: world.base().identity(), store: world.store(), scratch }
    }

    /// The bytes of a cell, the edge, and the base's identity.
    pub(super) fn label(&self) -> [u8; 6] {
        let format = self.store.state.format;
        let [a, b, c, d] = self.identity.to_le_bytes();
        [format.value_len, format.edge.len() as u8, a, b, c, d]
    }

    pub(super) const fn link(&mut self) -> &mut JournalState {
        &mut self.store.state.journal
    }

    /// In chunks.
    pub(super) const fn window(&self) -> Region {
        self.store.state.window.chunks
    }

    /// The window with another lowest chunk, if that is within the limits.
    pub(super) fn window_at(&self, min: Pos) -> Result<Window, Error> {
        Ok(self.store.state.window.moved_to(self.store.state.format.edge, min)?)
    }

    /// Drops every chunk and mark, and moves the window. The link stays as it is.
    pub(super) fn clear_at(&mut self, min: Pos) -> Result<(), Error> {
        Ok(self.store.clear(&self.window_at(min)?)?)
    }

    pub(super) const fn due_len(&self) -> usize {
        self.store.state.marked(Mark::Due)
    }

    pub(super) fn is_due(&self, chunk: Pos) -> bool {
        self.store.deltas().find(chunk).is_some_and(|delta| delta.has(Mark::Due))
    }

    /// Whether RAM has the truth about a chunk, so that it must not be fetched.
    pub(super) fn holds(&self, chunk: Pos) -> bool {
        self.store.deltas().find(chunk).is_some_and(|delta| delta.is_unsaved() || !delta.is_empty())
    }

    /// The bytes that [`Self::write_delta`] writes. A chunk that is the base's has none.
    pub(super) fn delta_len(&self, chunk: Pos) -> usize {
        Output::measure(|output| self.write_delta(chunk, output)) as usize
    }

    pub(super) fn write_delta(&self, chunk: Pos, output: &mut Output<'_>) -> Result<(), Halt> {
        match self.store.deltas().find(chunk).filter(|delta| !delta.is_empty()) {
            Some(delta) => delta::write(output, At::Skipping(0), &(delta.patch(), delta.records())),
            None => Ok(()),
        }
    }

    /// Whether all cells of a chunk lie within `i32`.
    pub(super) fn is_in_range(&self, chunk: Pos) -> bool {
        Window::new(self.store.state.format.edge, Region::at(chunk)).is_ok()
    }
}
