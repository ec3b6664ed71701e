//! Moving the window over an endless base.

use crate::buffer::Buffer;
use crate::error::Error;
use crate::grid::{self, Pos};
use crate::world::store::{Kept, KeptAs};
use crate::world::{Base, World};

/// Travel.
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// Moves the window so that its lowest chunk is `min`. Changed chunks that leave it stay in the
    /// buffer, at 16 bytes each beyond their slots, and are back when the window is. Saves hold them too.
    ///
    /// # Errors
    /// [`Error::Full`], [`Error::Invalid`] if the window would leave `i32`, or [`Error::Evicted`] if it
    /// would bring in a chunk that only a journal has. The window has then not moved.
    pub fn travel(&mut self, min: Pos) -> Result<(), Error> {
        let new = &self.state.window().moved_to(min)?;
        self.engine().move_to(new, true)
    }

    /// [Travels](Self::travel) so that a cell stays near the middle of the window, and says whether the
    /// window moved. Call it every frame: a player who paces across a chunk's border does not move it to
    /// and fro. To keep the window at one height, pass a fixed y.
    ///
    /// ```
    /// use pocketvox::world::Generator;
    /// use pocketvox::{Block, Region, World};
    ///
    /// let plain = Generator::new(1, |[_, y, _]| if y < 0 { Block::of::<1>() } else { Block::AIR });
    /// let mut buffer = [0; 512];
    /// let mut world = World::<_, _, 16>::with_window(plain, &mut buffer, Region::new([-2, -1, -2], [2, 0, 2]))?;
    ///
    /// world.set([3, -1, 3], Block::AIR)?;
    /// world.follow([5000, 0, 0])?;
    /// assert_eq!(world.get([3, -1, 3]), None);
    /// world.follow([0, 0, 0])?;
    /// assert_eq!(world.get([3, -1, 3]), Some(Block::AIR));
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Self::travel`]. At the ends of `i32` the window simply stops.
    pub fn follow(&mut self, pos: Pos) -> Result<bool, Error> {
        let min = self.following(pos);
        if min == self.window().min {
            return Ok(false);
        }
        self.travel(min).map(|()| true)
    }

    /// The lowest chunk of the window that [`Self::follow`] takes.
    pub(crate) fn following(&self, pos: Pos) -> Pos {
        let ((chunk, local), size) = (grid::split::<EDGE>(pos), self.window().size());
        let min = self.state.window().following(chunk, local);
        let (lowest, highest) =
            const { (i32::MIN / EDGE as i32, (i32::MAX - (EDGE as i32 - 1)) / EDGE as i32) };
        grid::per_axis(|a| min[a].min(highest - (size[a].max(1) as i32 - 1)).max(lowest))
    }

    /// The changed chunks outside the window, in no order.
    pub fn kept_chunks(&self) -> impl Iterator<Item = Pos> {
        self.kept().filter_map(|kept| (kept.kept_as != KeptAs::Base).then_some(kept.chunk))
    }

    pub(super) fn kept(&self) -> impl Iterator<Item = Kept> {
        let mut at = 0;
        core::iter::from_fn(move || self.blocks().next_kept(&mut at, usize::MAX))
    }

    /// Moves the window so that its lowest chunk is `min`, and leaves it to the game to store the chunks
    /// that go. [`Self::travel`] keeps them itself, and is the better way.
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
    /// What `store` returns, or an error of [`Self::travel`] other than [`Error::Full`]. The window
    /// has then not moved.
    pub fn move_window<E: From<Error>>(
        &mut self,
        min: Pos,
        mut store: impl FnMut(&Self, Pos) -> Result<(), E>,
    ) -> Result<(), E> {
        let new = &self.state.window().moved_to(min).map_err(Error::from)?;
        let mut step = [0; 3];
        while let Some(place) = &self.reader().next_leaving(new, &mut step) {
            if self.blocks().is_unsaved(place.index) || self.is_changed(place.chunk) == Some(true) {
                store(self, place.chunk)?;
            }
        }
        Ok(self.engine().move_to(new, false)?)
    }
}
