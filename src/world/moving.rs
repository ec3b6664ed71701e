//! Moving the window over an endless base.

use super::directory::{Entry, Home, Mark};
use super::editor::Editor;
use super::slot::Slot;
use super::walk::Walk;
use super::{Base, World};
use crate::bits::bytes;
use crate::buffer::Buffer;
use crate::error::Error;
use crate::grid::{Axis, Pos, Region, Window};
use crate::voxel::Voxel;

impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// Moves the window so that its lowest chunk is `min`. Chunks that come in are the base's.
    ///
    /// First `store` is called for each chunk that would leave and that differs from the base or is
    /// unsaved. It can keep the chunk with [`save::write_changes`](crate::save::write_changes), to be
    /// [applied](crate::save::apply_changes) when the chunk is back. Drop the kept copy then: a chunk
    /// that has become the base's again is not always handed over a second time.
    ///
    /// ```
    /// use pocketvox::world::Scratch;
    /// use pocketvox::{Block, Error, Region, World, save};
    ///
    /// let mut buffer = [0; 256];
    /// let mut world = World::<_, _, 8>::over_air(&mut buffer[..], Region::sized([0; 3], [2, 1, 1]))?;
    /// world.set([3, 3, 3], Block::of::<1>())?;
    ///
    /// let (mut kept, mut scratch) = ([0; 64], Scratch::new());
    /// world.move_window([1, 0, 0], |world, chunk| -> Result<(), Error> {
    ///     Ok(save::write_changes(world, chunk, &mut kept[..], &mut scratch)?)
    /// })?;
    /// assert_eq!(world.get([3, 3, 3]), None);
    ///
    /// world.move_window([0, 0, 0], |_, _| Ok::<(), Error>(()))?;
    /// save::apply_changes(&mut world, &kept, &mut scratch)?;
    /// assert_eq!(world.get([3, 3, 3]), Some(Block::of::<1>()));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// What `store` returns, or [`Error::Invalid`] if the window would leave `i32`. The window has
    /// then not moved.
    pub fn move_window<E: From<Error>>(
        &mut self,
        min: Pos,
        mut store: impl FnMut(&Self, Pos) -> Result<(), E>,
    ) -> Result<(), E> {
        let new = self.state.window.moved_to(min).map_err(Error::from)?;
        let (walk, mut step) = (Walk::new(self.window(), [false; 3]), [0; 3]);
        while let Some(place) = &walk.next(&self.state.window, &mut step) {
            if new.place(place.chunk).is_none()
                && (self.entry(place.index).has(Mark::Unsaved) || self.reader().is_changed(place))
            {
                store(self, place.chunk)?;
            }
        }
        self.editor().shift_window(&new);
        Ok(())
    }
}

impl<V: Voxel> Editor<'_, V> {
    #[inline(never)]
    fn shift_window(&mut self, new: &Window) {
        let old = self.state.window;
        let (from, to) = (old.chunks(), new.chunks());
        if from == to {
            return;
        }
        for place in old.places(from).filter(|place| !to.contains(place.chunk)) {
            self.replace(place.index, Home::Base);
        }
        let settled = unaffected(from, to);
        // All entries move by one distance, so walking towards it overwrites none too early.
        let backwards = [to.min[2], to.min[1], to.min[0]] < [from.min[2], from.min[1], from.min[0]];
        let (mut to_remesh, mut unsaved) = (0, 0);
        let heap = self.heap();
        let (walk, mut step) = (Walk::new(to, [backwards; 3]), [0; 3]);
        while let Some(place) = walk.next(new, &mut step) {
            let entry =
                old.place(place.chunk).map_or(Entry::FRESH, |was| Entry::read(heap, was.index));
            let entry =
                if settled.contains(place.chunk) { entry } else { entry.with(Mark::Remesh) };
            entry.write(heap, place.index);
            if let Home::Slot(at) = entry.home() {
                Slot { owner: place.index, ..Slot::read::<V>(heap, at) }
                    .write::<V>(bytes::tail_mut(heap, at));
            }
            to_remesh += u32::from(entry.has(Mark::Remesh));
            unsaved += u32::from(entry.has(Mark::Unsaved));
        }
        let state = &mut *self.state;
        (state.window, state.to_remesh, state.first_to_remesh, state.unsaved) =
            (*new, to_remesh, 0, unsaved);
        state.edits = state.edits.wrapping_add(1);
    }
}

/// The chunks that keep all their neighbours, and so their meshes.
fn unaffected(from: Region, to: Region) -> Region {
    let mut kept = from.intersection(to);
    for axis in Axis::ALL.into_iter().filter(|&axis| from.min[axis] != to.min[axis]) {
        (kept.min[axis], kept.max[axis]) =
            (kept.min[axis].saturating_add(1), kept.max[axis].saturating_sub(1));
    }
    kept
}
