//! Reading and writing single cells, boxes of them, and those that pass a test.

use crate::buffer::Buffer;
use crate::cells::{self, Cells, LastChunk, Sink, Target};
use crate::error::Error;
use crate::grid::{self, Edge, Pos, Region};
use crate::stored::Stored;
use crate::voxel::Voxel;
use crate::world::edit::CellWrite;
use crate::world::read::{self, Search};
use crate::world::{Base, World};

/// Cells.
impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// The cell at `pos`, or `None` outside the window.
    #[inline]
    pub fn get(&self, pos: Pos) -> Option<A::Voxel> {
        let (chunk, local) = self.state.window.locate(Edge::of::<EDGE>(), pos)?;
        let own = self.own_cell(chunk, local);
        Some(own.or_else(|| self.base().get(pos)).unwrap_or(A::Voxel::AIR))
    }

    #[inline(always)] // As for `Delta::get`.
    fn own_cell(&self, chunk: Pos, local: Pos) -> Option<A::Voxel> {
        let delta = self.deltas().find_in_line(chunk)?;
        delta.get(Edge::of::<EDGE>(), A::Voxel::BYTES as u8, local).map(A::Voxel::from_stored)
    }

    fn write(&mut self, pos: Pos, value: A::Voxel, may_stall: bool) -> Result<(), Error> {
        let place = self.state.window.locate(Edge::of::<EDGE>(), pos);
        let (chunk, local) = place.ok_or(Error::OutOfBounds)?;
        let under = self.base().get(pos).map_or(0, Stored::to_stored);
        let value = Some(value.to_stored()).filter(|&value| value != under);
        let store = &mut self.store();
        store.may_stall = may_stall;
        store.set(&CellWrite { chunk, local, value, under }, pos)
    }

    /// Writes one cell. Its records stay. Writing the value that it has is no edit.
    ///
    /// It reads one cell of the base, and while a tenth of the buffer is free its time does not grow
    /// with the world. In a fuller buffer it may first have to take back all slack, which
    /// [`Self::try_set`] refuses to do.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`], or [`Error::Full`] if the world after the write does not fit with
    /// its [reserve](Self::reserve_bytes). Erasing can need room too.
    #[inline]
    pub fn set(&mut self, pos: Pos, value: A::Voxel) -> Result<(), Error> {
        self.write(pos, value, true)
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
    /// room. Once [`Self::maintain`] is done, it does not give that error until the world has changed.
    #[inline]
    pub fn try_set(&mut self, pos: Pos, value: A::Voxel) -> Result<(), Error> {
        self.write(pos, value, self.state.upkeep.is_done)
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
    /// palette has no such value; one that comes from a generator has no palette.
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
        let mut search = self.search(region, &test);
        let mut cells = [A::Voxel::AIR; Search::MOST_CELLS];
        let mut untested = 0..0;
        core::iter::from_fn(move || {
            loop {
                for number in &mut untested {
                    let value = *cells.get(number)?;
                    if test(value) {
                        return Some((search.position(number), value));
                    }
                }
                let rows = self.next_rows(&mut search, &test)?;
                untested = 0..rows.width() * rows.size()[1] as usize;
                if cells::read_extent(self, rows, &mut cells).is_err() {
                    cells.fill(A::Voxel::AIR);
                }
            }
        })
    }

    fn search(&self, mut region: Region, test: &impl Fn(A::Voxel) -> bool) -> Search {
        if !test(A::Voxel::AIR) {
            region = region.intersection(self.base().extent().union(self.state.changed));
        }
        Search::new(&self.deltas(), region.intersection(self.bounds()))
    }

    fn next_rows(&self, search: &mut Search, test: &impl Fn(A::Voxel) -> bool) -> Option<Region> {
        let in_base = |chunk: &Region| self.base().passing_box(chunk, test);
        search.next_rows(&self.deltas(), &|stored| test(A::Voxel::from_stored(stored)), &in_base)
    }

    /// The cells that the world stores for a chunk, with no look at the base: those that differ from
    /// it, and any others that a [fill](Self::fill_box) has stored. The chunk may lie outside the window.
    ///
    /// ```
    /// use pocketvox::world::Generator;
    /// use pocketvox::{Block, Region, World};
    ///
    /// let (mut buffer, rock) = ([0; 256], Generator::new(1, |_| Block::of::<1>()));
    /// let mut world = World::<_, _, 16>::with_window(rock, &mut buffer, Region::sized([0; 3], [4; 3]))?;
    /// world.set([20, 2, 5], Block::AIR)?;
    /// assert!(world.changed_cells([1, 0, 0]).eq([([20, 2, 5], Block::AIR)]));
    /// # Ok::<(), pocketvox::Error>(())
    /// ```
    pub fn changed_cells(&self, chunk: Pos) -> impl Iterator<Item = (Pos, A::Voxel)> {
        let edge = Edge::of::<EDGE>();
        let cells = self.deltas().patch_of(chunk).cells();
        cells.map(move |(cell, value)| {
            (grid::add(edge.origin(chunk), edge.position(cell)), A::Voxel::from_stored(value))
        })
    }
}

impl<A: Base<EDGE>, B: Buffer, const EDGE: usize> World<A, B, EDGE> {
    /// A box of air around a cell, given the base's.
    fn air_over(&self, pos: Pos, in_base: impl FnOnce() -> Option<Region>) -> Option<Region> {
        let absent = self.deltas().absent_around(pos)?;
        let extent = self.base().extent();
        let air =
            if extent.is_empty() { Region::ALL } else { extent.side_of(pos).or_else(in_base)? };
        Some(air.intersection(absent))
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

    fn read_box(&self, region: Region, out: &mut [A::Voxel]) -> Result<(), Error> {
        let target = &mut Target::over(region, out)?;
        self.read_into(target)?;
        target.clear_outside(&self.bounds());
        Ok(())
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        let window = Some(self.bounds()).filter(|window| window.contains(pos))?;
        Some(self.air_over(pos, || self.base().air_around(pos))?.intersection(window))
    }

    fn extent(&self) -> Region {
        self.base().extent().union(self.bounds()).union(self.state.changed)
    }

    fn changes_since(&self, edits: u32, changed: &mut dyn FnMut(Region)) -> u32 {
        self.state.history.changes_since(edits, changed);
        self.edits()
    }

    fn read_line(&self, line: &Region, out: &mut [u32]) -> Result<(), Error> {
        cells::read_singly(self, line, out)
    }

    fn read_into(&self, out: &mut dyn Sink<A::Voxel>) -> Result<(), Error> {
        self.base().read_into(out)?;
        read::lay_over(&self.deltas(), out, self.base().is_nothing());
        Ok(())
    }

    fn piece(&self) -> Region {
        let mut piece = Region::EMPTY;
        self.records().for_each(|record| piece = piece.union(Region::at(record.pos)));
        // A stamp has no stack for the buffer of `solids`. Cells within the box so far need no reading.
        let is_solid = |value| value != A::Voxel::AIR;
        let search = &mut self.search(Region::ALL, &is_solid);
        while let Some(rows) = self.next_rows(search, &is_solid) {
            for pos in rows {
                if !piece.contains(pos) && self.get(pos).is_some_and(is_solid) {
                    piece = piece.union(Region::at(pos));
                }
            }
        }
        piece
    }

    #[inline]
    fn get_nearby(&self, pos: Pos, last_chunk: &mut LastChunk) -> Option<A::Voxel> {
        let place = self.state.window.locate(Edge::of::<EDGE>(), pos);
        let own = match place {
            Some((chunk, local)) => self.own_cell(chunk, local),
            None => self.deltas().own_cell(pos).map(A::Voxel::from_stored),
        };
        let between = || (place.is_some() || self.extent().contains(pos)).then_some(A::Voxel::AIR);
        own.or_else(|| {
            self.base().get_nearby(pos, last_chunk).filter(|_| !self.base().is_nothing())
        })
        .or_else(between)
    }

    fn air_nearby(&self, pos: Pos, last_chunk: &mut LastChunk) -> Option<Region> {
        self.air_over(pos, || self.base().air_nearby(pos, last_chunk))
    }
}
