//! Moving the window over an endless base.

use crate::buffer::Buffer;
use crate::error::Error;
use crate::grid::{self, Edge, Pos};
use crate::world::{Base, World};

/// Travel.
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// Moves the window so that its lowest chunk is `min`. Changed chunks that leave it stay in the
    /// buffer as they are, and saves hold them too. It takes the same short time whatever was changed.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the window would leave `i32`, or [`Error::Evicted`] if it may bring in a
    /// chunk that only a journal has. The window has then not moved.
    pub fn travel(&mut self, min: Pos) -> Result<(), Error> {
        let new = &self.state.window.moved_to(Edge::of::<EDGE>(), min)?;
        if !self.window().encloses(self.state.journal.evicted.intersection(new.chunks)) {
            self.state.journal.check_present(&new.chunks)?;
        }
        self.store().move_window(new);
        Ok(())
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
        let min = self.state.window.following(Edge::of::<EDGE>(), pos);
        let size = self.window().size();
        let (lowest, highest) =
            const { (i32::MIN / EDGE as i32, (i32::MAX - (EDGE as i32 - 1)) / EDGE as i32) };
        grid::per_axis(|a| min[a].min(highest - (size[a].max(1) as i32 - 1)).max(lowest))
    }

    /// The changed chunks outside the window, in no order.
    pub fn kept_chunks(&self) -> impl Iterator<Item = Pos> {
        self.changed_chunks().filter(|&chunk| !self.window().contains(chunk))
    }
}
