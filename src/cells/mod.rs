//! The trait for reading cells, which queries and conversions are written against.

mod choice;
mod flat;
pub(crate) mod geometry;
mod last_chunk;
mod lines;
mod mask;
mod material;
mod sink;
mod table;
mod target;

pub use flat::Flat;
pub(crate) use last_chunk::LastChunk;
pub(crate) use lines::Lines;
pub(crate) use mask::Mask;
pub(crate) use material::are_joined;
pub use material::{ByValue, Class, Materials};
pub(crate) use sink::{Indices, Sink, StoredBox};
pub(crate) use table::{TABLE_WIDTH, Table, entry};
pub(crate) use target::Target;

use crate::bits::bytes;
use crate::error::Error;
use crate::grid::{MAX_EDGE, Pos, Region};
use crate::stored::Stored;
use crate::voxel::Voxel;

/// How far up roofs are looked for where the top of the terrain is not known.
pub(crate) const ROOF_SEARCH: i32 = 256;

/// Anything that holds cells: chunks, views, levels, worlds, or a type of your own.
///
/// A chunk answers in its own coordinates, from 0 to its edge; a level or world in world
/// coordinates. Only [`bounds`](Self::bounds) and [`get`](Self::get) are required.
///
/// ```
/// use pocketvox::{Block, Cells, Pos, Region};
///
/// struct Plain;
///
/// impl Cells for Plain {
///     type Voxel = Block;
///
///     fn bounds(&self) -> Region {
///         Region::ALL
///     }
///
///     fn get(&self, [_, y, _]: Pos) -> Option<Block> {
///         Some(if y < 0 { Block::of::<1>() } else { Block::AIR })
///     }
/// }
///
/// let mut column = [Block::AIR; 2];
/// Plain.read_box(Region::new([7, -1, 7], [7, 0, 7]), &mut column)?;
/// assert_eq!(column, [Block::of::<1>(), Block::AIR]);
/// # Ok::<(), pocketvox::Error>(())
/// ```
pub trait Cells {
    /// What a cell holds.
    type Voxel: Voxel;

    /// The cells that exist.
    fn bounds(&self) -> Region;

    /// The cell at `pos`, or `None` outside the bounds.
    fn get(&self, pos: Pos) -> Option<Self::Voxel>;

    /// Copies a box to the start of `out`: x fastest, then y, then z. Cells outside the bounds
    /// are written as air.
    ///
    /// # Errors
    /// [`Error::SliceTooShort`] if `out` is smaller than the box.
    fn read_box(&self, region: Region, out: &mut [Self::Voxel]) -> Result<(), Error> {
        let out = Target::check(region, out)?;
        for (cell, pos) in out.iter_mut().zip(region.positions()) {
            *cell = self.get(pos).unwrap_or(Self::Voxel::AIR);
        }
        Ok(())
    }

    /// A box around `pos` that holds nothing but air, if one is known at little cost. Rays and
    /// worlds skip it whole.
    fn air_around(&self, pos: Pos) -> Option<Region> {
        let _ = pos;
        None
    }

    /// The cells that light, the view, rays and bodies see. They take all others for air.
    ///
    /// It is the bounds, except that a [`World`](crate::World) also shows what lies beyond its window.
    /// Endless terrain can leave out its sky, which spares light the search for roofs.
    fn extent(&self) -> Region {
        self.bounds()
    }

    /// Hands `changed` boxes around all cells that have changed since an earlier call returned
    /// `edits`, and returns the number for the next call.
    ///
    /// A [`World`](crate::World) remembers its last few edits, and names a larger box for older ones.
    /// Other cells tell of no changes.
    fn changes_since(&self, edits: u32, changed: &mut dyn FnMut(Region)) -> u32 {
        let _ = (edits, changed);
        0
    }

    /// [`Self::read_box`] over the whole extent, into values or a mask. A source that has palettes
    /// hands over its stored boxes instead.
    #[doc(hidden)]
    fn read_into(&self, out: &mut dyn Sink<Self::Voxel>) -> Result<(), Error> {
        read_by_boxes(self, out)
    }

    /// The stored values of a line that is no longer than a chunk. An edit asks for it from deep in the
    /// stack, where there is no room to gather indices, so a source that has palettes reads the cells singly.
    #[doc(hidden)]
    fn read_line(&self, line: &Region, out: &mut [u32]) -> Result<(), Error> {
        let mut cells = [Self::Voxel::AIR; MAX_EDGE];
        self.read_box(*line, bytes::part_mut(&mut cells, 0, out.len()))?;
        out.iter_mut().zip(&cells).for_each(|(stored, cell)| *stored = cell.to_stored());
        Ok(())
    }

    /// The box that a stamp takes. Whatever is stored in whole chunks leaves out their padding.
    #[doc(hidden)]
    fn piece(&self) -> Region {
        self.bounds()
    }

    /// [`Self::get`] over the whole extent, for a run of nearby cells. It may leave its chunk in `last_chunk`.
    #[doc(hidden)]
    #[inline]
    fn get_nearby(&self, pos: Pos, last_chunk: &mut LastChunk) -> Option<Self::Voxel> {
        let _ = last_chunk;
        self.get(pos)
    }

    /// [`Self::air_around`] over the whole extent, in the same run of nearby cells.
    #[doc(hidden)]
    #[inline]
    fn air_nearby(&self, pos: Pos, last_chunk: &mut LastChunk) -> Option<Region> {
        let _ = last_chunk;
        self.air_around(pos)
    }
}

impl<C: Cells + ?Sized> Cells for &C {
    type Voxel = C::Voxel;

    fn bounds(&self) -> Region {
        C::bounds(self)
    }

    #[inline]
    fn get(&self, pos: Pos) -> Option<C::Voxel> {
        C::get(self, pos)
    }

    fn read_box(&self, region: Region, out: &mut [C::Voxel]) -> Result<(), Error> {
        C::read_box(self, region, out)
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        C::air_around(self, pos)
    }

    fn extent(&self) -> Region {
        C::extent(self)
    }

    fn changes_since(&self, edits: u32, changed: &mut dyn FnMut(Region)) -> u32 {
        C::changes_since(self, edits, changed)
    }

    fn read_into(&self, out: &mut dyn Sink<C::Voxel>) -> Result<(), Error> {
        C::read_into(self, out)
    }

    fn read_line(&self, line: &Region, out: &mut [u32]) -> Result<(), Error> {
        C::read_line(self, line, out)
    }

    fn piece(&self) -> Region {
        C::piece(self)
    }

    #[inline]
    fn get_nearby(&self, pos: Pos, last_chunk: &mut LastChunk) -> Option<C::Voxel> {
        C::get_nearby(self, pos, last_chunk)
    }

    #[inline]
    fn air_nearby(&self, pos: Pos, last_chunk: &mut LastChunk) -> Option<Region> {
        C::air_nearby(self, pos, last_chunk)
    }
}

/// The part of a box that lies below the air which a source knows of at its top.
pub(crate) fn below_air<C: Cells + ?Sized>(source: &C, region: Region) -> Region {
    let top_layer = Region::new([region.min[0], region.max[1], region.min[2]], region.max);
    match source.air_nearby(region.max, &mut { LastChunk::NONE }) {
        Some(air) if air.encloses(region) => Region::EMPTY,
        Some(air) if air.encloses(top_layer) => {
            Region::new(region.min, [region.max[0], air.min[1] - 1, region.max[2]])
        }
        _ => region,
    }
}

/// [`Cells::read_into`] for a source that has only [`Cells::read_box`].
pub(crate) fn read_by_boxes<C: Cells + ?Sized>(
    source: &C,
    out: &mut dyn Sink<C::Voxel>,
) -> Result<(), Error> {
    let trim = |region: Region| below_air(source, region.intersection(source.extent()));
    out.read_from(&|region, cells| source.read_box(region, cells), &trim)
}

/// [`Cells::read_box`] over the whole extent.
///
/// # Errors
/// As [`Cells::read_box`].
pub fn read_extent<C: Cells + ?Sized>(
    source: &C,
    region: Region,
    out: &mut [C::Voxel],
) -> Result<(), Error> {
    source.read_into(&mut Target::over(region, out)?)
}

/// [`Cells::read_line`] a cell at a time.
pub(crate) fn read_singly<C: Cells>(
    source: &C,
    line: &Region,
    out: &mut [u32],
) -> Result<(), Error> {
    let mut last_chunk = LastChunk::NONE;
    let mut pos = line.min;
    for cell in out {
        let value = source.bounds().contains(pos).then(|| source.get_nearby(pos, &mut last_chunk));
        *cell = value.flatten().map_or(0, Stored::to_stored);
        let Some(next) = line.after(pos) else { break };
        pos = next;
    }
    Ok(())
}

/// Fills `row` with the cells along x from `start`, which must stay within `i32`.
pub(crate) fn read_row<C: Cells + ?Sized>(source: &C, start: Pos, row: &mut [C::Voxel]) {
    let end = [start[0].wrapping_add(row.len() as i32 - 1), start[1], start[2]];
    // The row has the box's size, so only a faulty implementation can refuse.
    if source.read_box(Region::new(start, end), row).is_err() {
        row.fill(C::Voxel::AIR);
    }
}
