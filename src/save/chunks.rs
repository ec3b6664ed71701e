//! A world as a journal sees it: entries by chunk, with the marks that say which are due.

use super::entry::{self, At, Incoming, Tag, Version};
use crate::buffer::Buffer;
use crate::codec::stream::{Halt, Input, Output};
use crate::error::{Error, Field, FormatError};
use crate::grid::{Pos, Region};
use crate::world::{AnyScratch, Base, Link, Mark, Scratch, Store, Window, World};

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
        let (format, [a, b, c, d]) = (self.store.state.format, self.identity.to_le_bytes());
        [format.value_len, format.edge.len() as u8, a, b, c, d]
    }

    pub(super) const fn link(&mut self) -> &mut Link {
        &mut self.store.state.link
    }

    /// In chunks.
    pub(super) const fn window(&self) -> Region {
        self.store.state.window.chunks
    }

    fn moved_window(&self, min: Pos) -> Result<Window, Error> {
        Ok(self.store.state.window.moved_to(self.store.state.format.edge, min)?)
    }

    /// The window with another lowest chunk, if that is within the limits.
    pub(super) fn window_at(&self, min: Pos) -> Result<Region, Error> {
        Ok(self.moved_window(min)?.chunks)
    }

    /// Moves the window. It fails only where [`Self::window_at`] does.
    pub(super) fn move_to(&mut self, min: Pos) -> Result<(), Error> {
        self.store.move_window(&self.moved_window(min)?);
        Ok(())
    }

    /// Drops every chunk and mark, and moves the window. The link stays as it is.
    pub(super) fn clear_at(&mut self, min: Pos) -> Result<(), Error> {
        Ok(self.store.clear(&self.moved_window(min)?)?)
    }

    pub(super) const fn due_len(&self) -> usize {
        self.store.state.marked(Mark::Due)
    }

    pub(super) fn is_due(&self, chunk: Pos) -> bool {
        self.store.deltas().find(chunk).is_some_and(|delta| delta.has(Mark::Due))
    }

    /// A chunk that is due. Calls go round them.
    pub(super) fn next_due(&mut self) -> Result<Option<Pos>, Error> {
        Ok(self.store.next_due()?)
    }

    /// Notes that a chunk has been written. It is unsaved until the next commit.
    pub(super) fn clear_due(&mut self, chunk: Pos) -> Result<(), Error> {
        Ok(self.store.mark_written(chunk)?)
    }

    /// Notes that all chunks which have been written are safe.
    pub(super) fn mark_committed(&mut self) -> Result<(), Error> {
        Ok(self.store.mark_saved(Mark::Written)?)
    }

    pub(super) fn make_unsaved_due(&mut self) -> Result<(), Error> {
        Ok(self.store.make_written_due()?)
    }

    pub(super) fn make_all_due(&mut self) -> Result<(), Error> {
        Ok(self.store.make_all_due()?)
    }

    /// Whether RAM has the truth about a chunk, so that it must not be fetched.
    pub(super) fn holds(&self, chunk: Pos) -> bool {
        self.store.deltas().find(chunk).is_some_and(|delta| delta.is_unsaved() || !delta.is_empty())
    }

    /// The bytes that [`Self::write_entry`] writes. A chunk that is the base's has none.
    pub(super) fn entry_len(&self, chunk: Pos) -> usize {
        Output::measure(|output| self.write_entry(chunk, output)) as usize
    }

    pub(super) fn write_entry(&self, chunk: Pos, output: &mut Output<'_>) -> Result<(), Halt> {
        match self.store.deltas().find(chunk).filter(|delta| !delta.is_empty()) {
            Some(delta) => entry::write(output, At::Skipping(0), &(delta.patch(), delta.records())),
            None => Ok(()),
        }
    }

    /// Makes a chunk, wherever it lies, what the rest of `input` says, and leaves it committed. An error
    /// changes nothing.
    pub(super) fn install(&mut self, chunk: Pos, input: &mut Input<'_>) -> Result<(), Halt> {
        if input.offset() == input.limit {
            return self.discard(chunk).map_err(|error| input.fail(error));
        }
        self.install_alone(chunk, input, Version::Two, false)
    }

    /// Reads an entry that skips nothing, names no chunk and fills the rest of `input`.
    pub(super) fn install_alone(
        &mut self,
        chunk: Pos,
        input: &mut Input<'_>,
        version: Version,
        is_unsaved: bool,
    ) -> Result<(), Halt> {
        let (offset, (at, tag)) = (input.offset(), Tag::read(input, version)?);
        if at != At::Skipping(0) || !self.is_in_range(chunk) {
            let found = if let At::Skipping(skipped) = at { skipped as u64 } else { 0 };
            return Err(input.fail(FormatError::new(Field::Position, found, offset)));
        }
        Incoming { chunk, is_unsaved, is_alone: true }.install(
            input,
            &tag,
            &mut self.store,
            self.scratch,
        )
    }

    /// Whether all cells of a chunk lie within `i32`.
    pub(super) fn is_in_range(&self, chunk: Pos) -> bool {
        Window::new(self.store.state.format.edge, Region::at(chunk)).is_ok()
    }

    /// Drops a chunk as if it had never been loaded.
    pub(super) fn discard(&mut self, chunk: Pos) -> Result<(), Error> {
        Ok(self.store.discard(chunk)?)
    }

    /// Drops the committed chunks outside a box, even those in the window.
    pub(super) fn drop_committed(&mut self, keep: Region) -> Result<(), Error> {
        Ok(self.store.drop_committed(&keep)?)
    }
}
