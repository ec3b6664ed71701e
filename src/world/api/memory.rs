//! What a world's bytes are spent on, and giving them back.

use crate::buffer::Buffer;
use crate::error::Error;
use crate::grid::Pos;
use crate::world::store::{MAX_BUFFER, TABLE_SHARE};
use crate::world::{Base, Step, World};

/// Memory.
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// The bytes of the buffer that are in use, the reserve included. After [`Self::compact`] it is the
    /// smallest buffer that holds this world, on any target.
    pub const fn used_bytes(&self) -> usize {
        let (used, capacity) = (self.state.in_use(), self.state.capacity());
        // Marks may borrow from the reserve.
        if used < capacity { used } else { capacity }
    }

    /// The bytes that are kept free so that any chunk can be rewritten beside its old bytes: as many as
    /// the largest chunk takes. [`budget::world_reserve`](crate::budget::world_reserve) bounds it.
    pub const fn reserve_bytes(&self) -> usize {
        self.state.reserve()
    }

    /// The bytes of the buffer that edits can still fill. A world uses at most 1 GiB of it.
    pub fn free_bytes(&self) -> usize {
        self.buffer.reserved().min(MAX_BUFFER) - self.used_bytes()
    }

    /// All bytes set aside for the world: the value itself and its buffer.
    pub fn reserved_bytes(&self) -> usize {
        size_of::<Self>() + self.buffer.outside()
    }

    /// The bytes that a chunk's changes take; `None` outside the window.
    pub fn chunk_bytes(&self, chunk: Pos) -> Option<usize> {
        let delta = self.deltas().find(chunk).filter(|delta| !delta.is_empty());
        self.window().contains(chunk).then(|| delta.map_or(0, |delta| delta.len() + TABLE_SHARE))
    }

    /// A bound on what one [`Self::set`] anywhere can add to [`Self::used_bytes`] now: that of a new
    /// value in the worst corner of the worst chunk.
    pub fn worst_set_bytes(&self) -> usize {
        self.deltas().worst_set_bytes()
    }

    /// Takes back a little of the slack that edits have left: a step tidies one chunk or moves about
    /// 2 KiB. Call it in idle frames, and until it is [`Step::Done`] after [`Error::NeedsMaintenance`].
    ///
    /// It changes no cell, reads nothing of the base, and never has to be called.
    pub fn maintain(&mut self) -> Step {
        // Only a broken invariant fails, and the next edit that meets it says so.
        if self.store().maintain() == Ok(true) { Step::Pending } else { Step::Done }
    }

    /// Gives every chunk its smallest form, and returns spare heap.
    ///
    /// An edit does this by itself before it would report [`Error::Full`], so call it only to measure.
    /// [`Self::maintain`] is the way to do the work during play.
    pub fn compact(&mut self) {
        // As in `maintain`.
        let _ = self.store().compact();
    }

    /// Makes a chunk the base's again, cells and records, and frees its bytes.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`].
    pub fn revert_chunk(&mut self, chunk: Pos) -> Result<(), Error> {
        self.cells_of(chunk)?;
        self.store().revert(chunk)
    }
}
