//! Reading and writing single cells, boxes of them, and those that pass a test.

use crate::bits::bytes;
use crate::buffer::Buffer;
use crate::cells::{Cells, Held, Mask, Parts, Target};
use crate::error::Error;
use crate::grid::{Edge, Pos, Region};
use crate::stored::Stored;
use crate::voxel::Voxel;
use crate::world::read::{self, Search};
use crate::world::store::{Peek, peek};
use crate::world::{Base, World};

/// Cells.
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// The cell at `pos`, or `None` outside the window.
    #[cfg_attr(target_pointer_width = "32", inline)]
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    pub fn get(&self, pos: Pos) -> Option<A::Voxel> {
        self.get_or(pos, || self.base().get(pos))
    }

    #[inline(always)]
    fn get_or(&self, pos: Pos, in_base: impl FnOnce() -> Option<A::Voxel>) -> Option<A::Voxel> {
        let (index, local) = self.state.window().locate(Edge::of::<EDGE>(), pos)?;
        let own = match peek(self.buffer.bytes(), Edge::of::<EDGE>(), index, local) {
            Peek::Slot { value, is_own } if self.base().is_nothing() || is_own => {
                return Some(value);
            }
            Peek::Base | Peek::Slot { .. } => None,
            Peek::Unknown => self.blocks().own_cell(index, &local),
        };
        Some(own.map(A::Voxel::from_stored).or_else(in_base).unwrap_or(A::Voxel::AIR))
    }

    /// Writes one cell. Its records stay. Writing the value that it has is no edit.
    ///
    /// It reads one cell of the base, and while a tenth of the buffer is free its time does not grow
    /// with the world. In a fuller buffer it may first have to take back all slack, which
    /// [`Self::try_set`] refuses to do.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`], or [`Error::Full`] if the world after the write does not fit. Erasing
    /// can need room too.
    #[inline]
    pub fn set(&mut self, pos: Pos, value: A::Voxel) -> Result<(), Error> {
        self.engine().set(&pos, value.to_stored())
    }

    /// [`Self::set`] for a frame that must not stall.
    ///
    /// ```
    /// use pocketvox::world::{OverAir, Step};
    /// use pocketvox::{Block, Error, Pos};
    ///
    /// /// Says whether the block is there yet. If not, call it again in the next frame.
    /// fn place(world: &mut OverAir<16>, pos: Pos, block: Block) -> Result<bool, Error> {
    ///     match world.try_set(pos, block) {
    ///         Err(Error::NeedsMaintenance) => {
    ///             let _ = world.maintain();
    ///             Ok(false)
    ///         }
    ///         result => result.map(|()| true),
    ///     }
    /// }
    /// ```
    ///
    /// # Errors
    /// As [`Self::set`], or [`Error::NeedsMaintenance`] where that would work on other chunks to find
    /// room. Once [`Self::maintain`] is done, the same call does not give that error again.
    #[inline]
    pub fn try_set(&mut self, pos: Pos, value: A::Voxel) -> Result<(), Error> {
        let mut engine = self.engine();
        engine.store.is_patient = false;
        engine.set(&pos, value.to_stored())
    }

    /// Every cell that is not air, chunk by chunk.
    pub fn solids(&self) -> impl Iterator<Item = (Pos, A::Voxel)> {
        self.solids_in(self.bounds())
    }

    /// The cells of a box that are not air, chunk by chunk.
    pub fn solids_in(&self, region: Region) -> impl Iterator<Item = (Pos, A::Voxel)> {
        self.find(region, |value| value != A::Voxel::AIR)
    }

    /// The cells of a box whose values pass `test`, chunk by chunk. A chunk is skipped unread if its
    /// palette has no such value; one that comes from a generator has no palette, unless it is cached.
    ///
    /// ```
    /// use pocketvox::{Block, Region, World};
    ///
    /// let (mut buffer, lamp) = ([0; 512], Block::of::<7>());
    /// let mut world = World::<_, _, 16>::over_air(&mut buffer[..], Region::sized([0; 3], [2; 3]))?;
    /// world.fill_box(Region::sized([0; 3], [32, 2, 32]), Block::of::<1>())?;
    /// world.set([20, 2, 5], lamp)?;
    /// assert!(world.find(world.bounds(), |block| block == lamp).eq([([20, 2, 5], lamp)]));
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    pub fn find(
        &self,
        region: Region,
        test: impl Fn(A::Voxel) -> bool,
    ) -> impl Iterator<Item = (Pos, A::Voxel)> {
        let (cells, piece) = ([A::Voxel::AIR; Search::PIECE], Region::EMPTY);
        Found {
            world: self,
            test,
            search: Search::new(region),
            cells,
            piece,
            next: 0,
            row_end: 0,
            len: 0,
        }
    }
}

struct Found<'a, A: Cells, B, const EDGE: usize, T> {
    world: &'a World<A, B, EDGE>,
    test: T,
    search: Search,
    /// The rows in `cells` from the current one on.
    piece: Region,
    next: usize,
    row_end: usize,
    len: usize,
    cells: [A::Voxel; Search::PIECE],
}

impl<A: Base<EDGE>, B: Buffer, const EDGE: usize, T: Fn(A::Voxel) -> bool>
    Found<'_, A, B, EDGE, T>
{
    #[inline(never)]
    fn read_piece(&mut self) -> Option<()> {
        let (world, test) = (self.world, &self.test);
        let in_base = |cells: &Region| world.base().passing_box(cells, test);
        self.piece = self.search.next_piece(
            &world.blocks(),
            &|stored| test(A::Voxel::from_stored(stored)),
            &in_base,
        )?;
        (self.next, self.row_end) = (0, self.piece.width());
        self.len = self.row_end * self.piece.size()[1] as usize;
        world.write_to(&mut Target::exact(
            self.piece,
            bytes::part_mut(&mut self.cells, 0, self.len),
        ));
        Some(())
    }
}

impl<A: Base<EDGE>, B: Buffer, const EDGE: usize, T: Fn(A::Voxel) -> bool> Iterator
    for Found<'_, A, B, EDGE, T>
{
    type Item = (Pos, A::Voxel);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let row = self.cells.get(self.next..self.row_end)?;
            if let Some((skipped, &value)) =
                row.iter().enumerate().find(|&(_, &value)| (self.test)(value))
            {
                self.next += skipped + 1;
                let [_, y, z] = self.piece.min;
                return Some((
                    [self.piece.max[0] - (self.row_end - self.next) as i32, y, z],
                    value,
                ));
            } else if self.row_end < self.len {
                (self.next, self.row_end) = (self.row_end, self.row_end + self.piece.width());
                self.piece.min[1] += 1;
            } else {
                self.next = self.row_end;
                self.read_piece()?;
            }
        }
    }
}

impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    #[inline(always)]
    fn air_or(&self, pos: Pos, in_base: impl FnOnce() -> Option<Region>) -> Option<Region> {
        let (index, local) = self.state.window().locate(Edge::of::<EDGE>(), pos)?;
        let (air, shows_base) = self.blocks().absent_around(index, &pos, &local)?;
        if !shows_base
            || self.base().is_nothing()
            || self.base().bounds().intersection(air).is_empty()
        {
            return Some(air);
        }
        in_base().map(|base| base.intersection(air))
    }

    /// Writes the world's cells to a target that is all air.
    #[inline(never)]
    pub(crate) fn write_to(&self, target: &mut Target<'_, A::Voxel>) {
        let (blocks, base) = (&self.blocks(), self.base());
        let mut part = Parts::START;
        while part.advance(self.state.window(), &target.region) {
            read::write_chunk(blocks, &part, target, base.is_nothing(), |part, target| {
                base.write_part(part, target)
            });
        }
    }
}

impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> Cells for World<A, B, EDGE> {
    type Voxel = A::Voxel;

    fn bounds(&self) -> Region {
        Self::bounds(self)
    }

    #[inline]
    fn get(&self, pos: Pos) -> Option<A::Voxel> {
        Self::get(self, pos)
    }

    #[inline(always)]
    fn read_box(&self, region: Region, out: &mut [A::Voxel]) -> Result<(), Error> {
        // The target is used where it lies, since a move would take its room twice on the stack.
        Target::new(region, out)
            .as_mut()
            .map(|target| self.write_to(target))
            .map_err(|error| *error)
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        self.air_or(pos, || self.base().air_around(pos))
    }

    #[inline]
    fn get_held(&self, pos: Pos, held: &mut Held) -> Option<A::Voxel> {
        self.get_or(pos, || self.base().get_held(pos, held))
    }

    fn air_held(&self, pos: Pos, held: &mut Held) -> Option<Region> {
        self.air_or(pos, || self.base().air_held(pos, held))
    }

    #[inline(never)]
    fn test_part(&self, part: &Region, mask: &mut Mask<'_, A::Voxel>) {
        let base = (!self.base().is_nothing()).then_some(self.base());
        read::test_part(&self.blocks(), part, mask, base);
    }
}
