//! What a world's bytes are spent on, and giving them back.

use super::directory::{Home, MAX_BUFFER};
use super::slot::slot_len;
use super::{Base, Scratch, World};
use crate::buffer::Buffer;
use crate::error::Error;
use crate::grid::{Axis, Crop, Pos, per_axis};
use crate::palette::{Layout, Survey};

/// Memory.
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// The bytes of the buffer that are in use. After [`Self::compact`] it is the smallest buffer
    /// that holds this world, on any target.
    pub const fn used_bytes(&self) -> usize {
        self.state.used
    }

    /// The bytes of the buffer that are not. A world uses at most 1 GiB of it.
    pub fn free_bytes(&self) -> usize {
        self.buffer.reserved().min(MAX_BUFFER) - self.state.used
    }

    /// All bytes set aside for the world: the value itself and its buffer.
    pub fn reserved_bytes(&self) -> usize {
        size_of::<Self>() + self.buffer.outside()
    }

    /// The bytes that a chunk takes besides its directory entry; `None` outside the window.
    pub fn chunk_bytes(&self, chunk: Pos) -> Option<usize> {
        Some(self.reader().stored_len(self.place(chunk).ok()?.index))
    }

    /// A bound on what one [`Self::set`] anywhere can add now: that of a new value in the worst
    /// corner of the worst chunk. It reads every cell.
    pub fn worst_set_bytes(&self) -> usize {
        let (world, mut survey) = (self.reader(), Survey::new());
        let growths = world.window.places(self.window()).map(|place| {
            let records_len = world.job(&place).survey(&mut survey);
            let Layout { crop, count, .. } = survey.layout;
            let reach = |a: Axis| (crop.min[a] + crop.size[a]).max(EDGE as u8 - crop.min[a]);
            let grown =
                Crop { min: [0; 3], size: if count == 0 { [1; 3] } else { per_axis(reach) } };
            let new_air = !survey.has_air && grown.volume() > crop.volume() + 1;
            let count = (usize::from(count) + 1 + usize::from(new_air)).min(grown.volume());
            slot_len::<A::Voxel>(Layout::cropped(grown, count), records_len)
                .saturating_sub(world.stored_len(place.index))
        });
        growths.max().unwrap_or(0)
    }

    /// Gives every chunk its smallest form, drops cached ones, and returns spare heap.
    ///
    /// An edit does this by itself before it would report [`Error::Full`], so call it only to
    /// measure, or to do the work at a quiet moment.
    pub fn compact(&mut self) {
        let mut editor = self.editor();
        editor.reclaim(true);
        editor.defragment();
        self.buffer.release(self.state.used);
    }

    /// Keeps a chunk of a costly base in RAM. It does not count as changed, and gives way when an
    /// edit needs the room.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] or [`Error::Full`].
    pub fn cache_chunk(
        &mut self,
        chunk: Pos,
        scratch: &mut Scratch<A::Voxel, EDGE>,
    ) -> Result<(), Error> {
        let place = self.place(chunk)?;
        Ok(self.editor().cache(&place, &mut scratch.erased())?)
    }

    /// Makes a chunk the base's again, cells and records, and frees its bytes.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`].
    pub fn revert_chunk(&mut self, chunk: Pos) -> Result<(), Error> {
        let (place, mut editor) = (self.place(chunk)?, self.editor());
        if editor.reader().may_differ(place.index) {
            editor.touch(&place, &place.cells);
        }
        editor.replace(place.index, Home::Base);
        Ok(())
    }
}
