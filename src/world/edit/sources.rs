//! Where the cells and records of a bulk edit come from: one value, a world, or any cells.

use core::cell::Cell;

use super::overlay::CellSource;
use super::records::RecordEdit;
use crate::bits::{self, bytes};
use crate::cells::Cells;
use crate::error::Error;
use crate::grid::{self, Axis, MAX_EDGE, Pos, Positions, Region};
use crate::metadata::Record;
use crate::voxel::{Transform, Voxel};
use crate::world::base::AnyBase;
use crate::world::read::{self, ChunkRecords};
use crate::world::store::Deltas;

/// A bit for each cell of a row.
const fn all_of(row: &[u32]) -> u32 {
    u32::MAX.unbounded_shr(u32::BITS - row.len() as u32)
}

/// One stored value.
pub(in crate::world) struct Fill(pub(in crate::world) u32);

impl CellSource for Fill {
    fn read_row(&self, _: &Deltas<'_>, _: Pos, row: &mut [u32]) -> u32 {
        row.fill(self.0);
        all_of(row)
    }
}

/// Where the cells of a box land, turned and mirrored.
#[derive(Clone, Copy)]
pub(in crate::world) struct Landing {
    from: Region,
    pub(in crate::world) target: Region,
    transform: Transform,
}

impl Landing {
    /// The lowest corner of the turned box lands on `to`.
    pub(in crate::world) fn new(
        from: Region,
        to: Pos,
        transform: Transform,
    ) -> Result<Self, Error> {
        let [x, y, z] = from.size();
        let size = if transform.quarter_turns() & 1 == 0 { [x, y, z] } else { [z, y, x] };
        let target = Region::sized(to, size);
        if target.size() == size {
            Ok(Self { from, target, transform })
        } else {
            Err(Error::OutOfBounds)
        }
    }

    /// Where a cell of the source's box lands.
    #[inline(never)] // Its corners would lie under the records on the stack.
    fn forward(&self, pos: Pos) -> Pos {
        let [x, y, z] = grid::sub(pos, self.from.min);
        let [far_x, _, far_z] = grid::sub(self.from.max, pos);
        let turned = [[x, z], [z, far_x], [far_x, far_z], [far_z, x]];
        let [x, z] = turned[usize::from(self.transform.quarter_turns() & 3)];
        self.mirrored(grid::add(self.target.min, [x, y, z]))
    }

    /// Where a cell of the target comes from.
    #[inline(never)] // Its corners would lie under the records on the stack.
    fn back(&self, pos: Pos) -> Pos {
        let pos = self.mirrored(pos);
        let [x, y, z] = grid::sub(pos, self.target.min);
        let [far_x, _, far_z] = grid::sub(self.target.max, pos);
        let turned = [[x, z], [far_z, x], [far_x, far_z], [z, far_x]];
        let [x, z] = turned[usize::from(self.transform.quarter_turns() & 3)];
        grid::add(self.from.min, [x, y, z])
    }

    fn mirrored(&self, pos: Pos) -> Pos {
        let flips = [self.transform.flips_x(), self.transform.flips_y(), self.transform.flips_z()];
        let other = grid::add(self.target.min, grid::sub(self.target.max, pos));
        grid::per_axis(|a| if flips[a] { other[a] } else { pos[a] })
    }

    /// The line of the source that lands on a row, and whether it runs against the row.
    #[inline(never)] // Its frame would lie under the source on the stack.
    fn line_for(&self, start: Pos, len: usize) -> (Region, bool) {
        // A paste asks for every row several times, and turning its corner would double the price.
        if self.transform == Transform::IDENTITY {
            let min = grid::add(self.from.min, grid::sub(start, self.target.min));
            return (Region::new(min, grid::add(min, [len as i32 - 1, 0, 0])), false);
        }
        let turns = self.transform.quarter_turns();
        let axis = if turns & 1 == 0 { Axis::X } else { Axis::Z };
        let is_reversed = (turns >= 2) != self.transform.flips_x();
        let mut line = Region::at(self.back(start));
        if is_reversed {
            line.min[axis] -= len as i32 - 1;
        } else {
            line.max[axis] += len as i32 - 1;
        }
        (line, is_reversed)
    }

    /// Hands `visit` those of the source's records that land among these cells, as they will be.
    #[inline(always)] // A frame of its own would add 100 bytes to the deepest call of all.
    fn land<'r>(
        &self,
        records: &mut impl Iterator<Item = Record<'r>>,
        cells: &Region,
        visit: &mut dyn FnMut(&Record<'_>),
    ) {
        for record in records.filter(|record| self.from.contains(record.pos)) {
            let pos = self.forward(record.pos);
            if cells.contains(pos) {
                visit(&Record { pos, ..record });
            }
        }
    }
}

/// A box of a world, which may be the one that is edited.
pub(in crate::world) struct Copying<'a> {
    /// `None` for the world that is edited.
    pub(in crate::world) other: Option<Deltas<'a>>,
    pub(in crate::world) base: &'a dyn AnyBase,
    pub(in crate::world) landing: Landing,
}

impl Copying<'_> {
    /// The source's chunks from which anything lands among these cells.
    #[inline(never)] // Its boxes would lie under the records on the stack.
    fn chunks_for(&self, source: &Deltas<'_>, cells: &Region) -> Positions {
        let part = cells.intersection(self.landing.target);
        let from = Region::new(self.landing.back(part.min), self.landing.back(part.max));
        source.state.format.edge.chunks_covering(&from).positions()
    }
}

impl CellSource for Copying<'_> {
    fn read_row(&self, world: &Deltas<'_>, start: Pos, row: &mut [u32]) -> u32 {
        read::read_row(
            self.other.as_ref().unwrap_or(world),
            self.base,
            self.landing.back(start),
            row,
        );
        all_of(row)
    }
}

impl RecordEdit for Copying<'_> {
    fn replaces(&self, pos: Pos, _: u16) -> bool {
        self.landing.target.contains(pos)
    }

    fn visit_new(&self, world: &Deltas<'_>, cells: &Region, visit: &mut dyn FnMut(&Record<'_>)) {
        let source = self.other.as_ref().unwrap_or(world);
        for chunk in self.chunks_for(source, cells) {
            self.landing.land(&mut ChunkRecords::of(source, self.base, chunk).iter(), cells, visit);
        }
    }
}

/// A box of any cells, and the records among them.
pub(in crate::world) struct Placing<'a, V, R> {
    pub(in crate::world) source: &'a dyn Cells<Voxel = V>,
    pub(in crate::world) records: R,
    pub(in crate::world) landing: Landing,
    pub(in crate::world) skips_air: bool,
    /// What the game makes of a value once it is turned. Without it, no value is.
    pub(in crate::world) turn: Option<&'a dyn Fn(V, Transform) -> V>,
    /// The error of the source, which the store knows only as a bad source.
    failure: Cell<Option<Error>>,
}

impl<'a, V, R> Placing<'a, V, R> {
    pub(in crate::world) const fn new(
        source: &'a dyn Cells<Voxel = V>,
        records: R,
        landing: Landing,
    ) -> Self {
        Self { source, records, landing, skips_air: false, turn: None, failure: Cell::new(None) }
    }

    /// Whether a record that lands has more than 65,535 bytes.
    #[inline(never)] // Its copy of the records would lie under the whole edit on the stack.
    pub(in crate::world) fn has_long_record<'r>(&self) -> bool
    where
        R: Iterator<Item = Record<'r>> + Clone,
    {
        let mut landing =
            self.records.clone().filter(|record| self.landing.from.contains(record.pos));
        landing.any(|record| record.payload.len() > u16::MAX.into())
    }

    /// The error to give for an edit that has failed.
    pub(in crate::world) fn explain(&self, error: Error) -> Error {
        self.failure.get().unwrap_or(error)
    }
}

impl<V: Voxel, R> Placing<'_, V, R> {
    /// Makes the source's cells those of the row that they land on.
    #[inline(never)] // Its frame would lie under the source on the stack.
    fn convert(&self, cells: &[V], is_reversed: bool, row: &mut [u32]) -> u32 {
        if is_reversed {
            row.iter_mut()
                .zip(cells.iter().rev())
                .for_each(|(stored, cell)| *stored = cell.to_stored());
        } else {
            row.iter_mut().zip(cells).for_each(|(stored, cell)| *stored = cell.to_stored());
        }
        let written =
            if self.skips_air { bits::differences(row, &[0; MAX_EDGE]) } else { all_of(row) };
        if let Some(turn) = self.turn {
            let transform = self.landing.transform;
            for stored in row.iter_mut().filter(|stored| **stored != 0) {
                *stored = turn(V::from_stored(transform.turn_stored::<V>(*stored)), transform)
                    .to_stored();
            }
        }
        written
    }
}

impl<V: Voxel, R> CellSource for Placing<'_, V, R> {
    fn read_row(&self, _: &Deltas<'_>, start: Pos, row: &mut [u32]) -> u32 {
        let mut cells = [V::AIR; MAX_EDGE];
        let cells = bytes::part_mut(&mut cells, 0, row.len());
        let (line, is_reversed) = self.landing.line_for(start, row.len());
        if let Err(error) = self.source.read_line(line, cells) {
            self.failure.set(Some(error));
            return 0;
        }
        self.convert(cells, is_reversed, row)
    }

    fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }
}

impl<'r, V: Voxel, R: Iterator<Item = Record<'r>> + Clone> RecordEdit for Placing<'_, V, R> {
    /// Where air is skipped, a record stays unless one lands on its key.
    fn replaces(&self, pos: Pos, kind: u16) -> bool {
        if !self.landing.target.contains(pos) {
            return false;
        }
        let from = self.landing.back(pos);
        !self.skips_air
            || self.source.get(from).is_some_and(|value| value != V::AIR)
            || self.records.clone().any(|new| new.pos == from && new.kind == kind)
    }

    fn visit_new(&self, _: &Deltas<'_>, cells: &Region, visit: &mut dyn FnMut(&Record<'_>)) {
        self.landing.land(&mut self.records.clone(), cells, visit);
    }
}
