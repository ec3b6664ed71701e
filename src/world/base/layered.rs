//! One base placed on another.

mod cursor;

use self::cursor::{Cursor, Source};
use super::Base;
use crate::bits::{Crc32, bytes};
use crate::cells::{self, Cells, LastChunk, Sink, Target};
use crate::error::{Argument, Error};
use crate::grid::{self, MAX_EDGE, Pos, Region, per_axis};
use crate::metadata::Record;
use crate::voxel::Voxel;

/// A bounded base `T`, such as a [`Level`](crate::level::Level), placed on another base `U`: a castle on
/// generated hills. Its records move with it. A layered base can lie under the next piece in turn.
///
/// Its [identity](Base::identity) comes from those of both bases, the offset and the carved box. Saves
/// therefore outlive a mended level only if it stays in its place.
///
/// ```
/// use pocketvox::level::Level;
/// use pocketvox::world::{Generator, Layered};
/// use pocketvox::{Block, Error, Region, World};
///
/// fn play(castle: &[u8], buffer: &mut [u8]) -> Result<(), Error> {
///     let plain = Generator::new(1, |[_, y, _]| if y < 0 { Block::of::<1>() } else { Block::AIR });
///     let base = Layered::new(Level::<Block, 16>::open(castle)?, [100, 0, -40], plain)?;
///     let world = World::with_window(base, buffer, Region::sized([4, -1, -4], [6, 4, 6]))?;
///     Ok(())
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Layered<T, U> {
    top: T,
    under: U,
    offset: Pos,
    /// Where the top's cells land.
    placed: Region,
    /// The part of that in which the top's air hides what is under it.
    carved: Region,
}

impl<T: Cells, U: Cells<Voxel = T::Voxel>> Layered<T, U> {
    /// Adds `offset` to the position of each of `top`'s cells. What lies `under` shows through its air.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the cells would leave `i32`.
    pub fn new(top: T, offset: Pos, under: U) -> Result<Self, Error> {
        let bounds = top.bounds();
        let fits =
            |corner: Pos| per_axis(|a| corner[a].checked_add(offset[a]).is_some()) == [true; 3];
        let placed = match bounds.is_empty() {
            true => Region::EMPTY,
            false if fits(bounds.min) && fits(bounds.max) => bounds.shifted(offset),
            false => return Err(Argument::Coordinate.into()),
        };
        Ok(Self { top, under, offset, placed, carved: Region::EMPTY })
    }

    /// Makes the top's air in `region` hide the cells and records under it, as for a dungeon in rock.
    /// The box is in the top's own coordinates.
    #[must_use]
    pub fn carving(self, region: Region) -> Self {
        let region = region.intersection(self.top.bounds());
        Self {
            carved: if region.is_empty() { Region::EMPTY } else { region.shifted(self.offset) },
            ..self
        }
    }

    /// The base on top, in its own coordinates. A level has its colours and materials there.
    pub const fn top(&self) -> &T {
        &self.top
    }

    /// Where a cell of the top lands, unless that is beyond `i32`.
    pub(crate) fn landing(&self, pos: Pos) -> Option<Pos> {
        let [x, y, z] = per_axis(|a| pos[a].checked_add(self.offset[a]));
        Some([x?, y?, z?])
    }

    /// The top's cell, if it hides the one under it.
    #[inline]
    fn covering(&self, pos: Pos) -> Option<T::Voxel> {
        let value =
            self.placed.contains(pos).then(|| self.top.get(grid::sub(pos, self.offset)))??;
        (value != T::Voxel::AIR || self.carved.contains(pos)).then_some(value)
    }

    /// Lays the top over a target that holds what is under it.
    fn cover(&self, target: &mut Target<'_, T::Voxel>) {
        let corner = target.region.min;
        let mut piece = [T::Voxel::AIR; MAX_EDGE];
        target.write_rows(self.placed, corner, |start, row| {
            let mut pos = grid::add(start, corner);
            for row in row.chunks_mut(MAX_EDGE) {
                let piece = bytes::part_mut(&mut piece, 0, row.len());
                cells::read_row(&self.top, grid::sub(pos, self.offset), piece);
                for (cell, &mut value) in row.iter_mut().zip(piece) {
                    if value != T::Voxel::AIR || self.carved.contains(pos) {
                        *cell = value;
                    }
                    pos[0] = pos[0].wrapping_add(1);
                }
            }
        });
    }
}

impl<T: Cells, U: Cells<Voxel = T::Voxel>> Cells for Layered<T, U> {
    type Voxel = T::Voxel;

    fn bounds(&self) -> Region {
        self.under.bounds().union(self.placed)
    }

    #[inline]
    fn get(&self, pos: Pos) -> Option<T::Voxel> {
        self.get_nearby(pos, &mut { LastChunk::NONE })
    }

    fn read_box(&self, region: Region, out: &mut [T::Voxel]) -> Result<(), Error> {
        let target = &mut Target::over(region, out)?;
        self.under.read_box(region, target.cells)?;
        self.cover(target);
        Ok(())
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        self.air_nearby(pos, &mut { LastChunk::NONE })
    }

    fn extent(&self) -> Region {
        self.under.extent().union(self.placed)
    }

    fn air_nearby(&self, pos: Pos, last_chunk: &mut LastChunk) -> Option<Region> {
        // The air underneath counts as far as the top leaves it alone, or is air itself.
        let air = self.under.air_nearby(pos, last_chunk)?;
        if air.intersection(self.placed).is_empty() {
            return Some(air);
        } else if self.placed.contains(pos) {
            let own =
                self.top.air_around(grid::sub(pos, self.offset))?.intersection(self.top.bounds());
            return Some(air.intersection(own.shifted(self.offset)));
        }
        self.placed.side_of(pos).map(|side| air.intersection(side))
    }

    #[inline]
    fn get_nearby(&self, pos: Pos, last_chunk: &mut LastChunk) -> Option<T::Voxel> {
        // The bounds are one box around both, so a cell in them may lie in neither.
        let between = || self.bounds().contains(pos).then_some(T::Voxel::AIR);
        self.covering(pos).or_else(|| self.under.get_nearby(pos, last_chunk)).or_else(between)
    }

    fn read_line(&self, line: &Region, out: &mut [u32]) -> Result<(), Error> {
        cells::read_singly(self, line, out)
    }

    fn read_into(&self, out: &mut dyn Sink<T::Voxel>) -> Result<(), Error> {
        let region = *out.region();
        // Away from the top, what lies under it can use its palettes.
        if region.intersection(self.placed).is_empty() && self.under.bounds().encloses(region) {
            self.under.read_into(out)
        } else {
            cells::read_by_boxes(self, out)
        }
    }
}

impl<T: Base<EDGE>, U: Base<EDGE, Voxel = T::Voxel>, const EDGE: usize> Base<EDGE>
    for Layered<T, U>
{
    fn identity(&self) -> u32 {
        let mut crc = Crc32::NEW;
        let identities = [self.top.identity() as i32, self.under.identity() as i32, 0];
        for number in [identities, self.offset, self.carved.min, self.carved.max].as_flattened() {
            crc.update(&number.to_le_bytes());
        }
        crc.value()
    }

    fn next_record(&self, chunk: Pos, cursor: &mut usize) -> Option<Record<'_>> {
        let landing = grid::chunk_cells::<EDGE>(chunk)?.intersection(self.placed);
        if landing.is_empty() {
            return self.under.next_record(chunk, cursor);
        }
        let top_chunks =
            grid::chunks_covering::<EDGE>(landing.shifted(grid::sub([0; 3], self.offset)));
        loop {
            let mut place = Cursor::unpack(*cursor);
            let record = match place.source {
                Source::Under => place.next(&|inner| self.under.next_record(chunk, inner)),
                Source::Top(number) => {
                    let from = top_chunks.positions().nth(number)?;
                    let record = place.next(&|inner| self.top.next_record(from, inner));
                    record
                        .map(|record| Record { pos: grid::add(record.pos, self.offset), ..record })
                }
            };
            let Some(record) = record else {
                *cursor = Cursor::at_start_of(place.source.next()).pack();
                continue;
            };
            *cursor = place.pack();
            // A top chunk's other records land in other chunks.
            let shows = match place.source {
                Source::Under => self.covering(record.pos).is_none(),
                Source::Top(_) => landing.contains(record.pos),
            };
            if shows {
                return Some(record);
            }
        }
    }

    fn passing_box(&self, cells: &Region, test: &dyn Fn(T::Voxel) -> bool) -> Region {
        self.under.passing_box(cells, test).union(cells.intersection(self.placed))
    }
}
