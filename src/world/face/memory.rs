//! What a world's bytes are spent on, and giving them back.

use crate::buffer::Buffer;
use crate::cells::Target;
use crate::error::Error;
use crate::grid::Pos;
use crate::world::store::MAX_BUFFER;
use crate::world::{Base, Scratch, Step, World};

/// Memory.
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// The bytes of the buffer that are in use. After [`Self::compact`] it is the smallest buffer
    /// that holds this world, on any target.
    pub const fn used_bytes(&self) -> usize {
        self.state.used()
    }

    /// The bytes of the buffer that are not. A world uses at most 1 GiB of it.
    pub fn free_bytes(&self) -> usize {
        self.buffer.reserved().min(MAX_BUFFER) - self.state.used()
    }

    /// All bytes set aside for the world: the value itself and its buffer.
    pub fn reserved_bytes(&self) -> usize {
        size_of::<Self>() + self.buffer.outside()
    }

    /// The bytes that a chunk takes besides its directory entry, its cache included; `None` outside the window.
    pub fn chunk_bytes(&self, chunk: Pos) -> Option<usize> {
        Some(self.blocks().chunk_len(self.state.window().index_of(chunk)?))
    }

    /// A bound on what one [`Self::set`] anywhere can add now: that of a new value in the worst corner
    /// of the worst chunk.
    pub fn worst_set_bytes(&self) -> usize {
        self.reader().worst_set_bytes()
    }

    /// Takes back a little of the slack that edits have left: a step tidies one chunk or moves about
    /// 2 KiB. Call it in idle frames, and until it is [`Step::Done`] after [`Error::NeedsMaintenance`].
    ///
    /// It changes no cell, and never has to be called. Only when less than a tenth of the buffer is free
    /// does it compare chunks with the base, and only for an edit that waits does it drop caches.
    pub fn maintain(&mut self) -> Step {
        if self.engine().maintain() { Step::Pending } else { Step::Done }
    }

    /// Gives every chunk its smallest form, drops caches, and returns spare heap.
    ///
    /// An edit does this by itself before it would report [`Error::Full`], so call it only to measure.
    /// [`Self::maintain`] is the way to do the work during play.
    pub fn compact(&mut self) {
        self.engine().compact();
    }

    /// Keeps a copy of a costly base's chunk in RAM, beside the chunk's changes. It does not count as
    /// changed, never reaches a save, and gives way when an edit needs the room.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`], or [`Error::Full`] for a chunk with no changes. One that has any simply
    /// stays uncached if there is no room.
    pub fn cache_chunk(
        &mut self,
        chunk: Pos,
        scratch: &mut Scratch<A::Voxel, EDGE>,
    ) -> Result<(), Error> {
        let place = &self.place(chunk)?;
        if self.blocks().reads_base(place.index) {
            // A costly generator gets the whole chunk in one call.
            Target::exact(place.cells, scratch.parts().0).read_all(self.base());
            let is_changed = self.blocks().may_differ(place.index);
            self.engine()
                .cache(place.index, scratch)
                .or_else(|refusal| if is_changed { Ok(()) } else { Err(refusal) })?;
        }
        Ok(())
    }

    /// Makes a chunk the base's again, cells and records, and frees its bytes.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`].
    pub fn revert_chunk(&mut self, chunk: Pos) -> Result<(), Error> {
        let place = &self.place(chunk)?;
        self.engine().revert(place);
        Ok(())
    }
}
