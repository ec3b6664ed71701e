//! Where the cells and records of a bulk edit come from: one value, a world, or any cells.

use core::cell::Cell;

use super::overlay::CellSource;
use super::records::Visit;
use crate::bits;
use crate::cells::Cells;
use crate::error::Error;
use crate::grid::{self, Axis, MAX_EDGE, Pos, Region, per_axis};
use crate::metadata::Record;
use crate::voxel::{Transform, Voxel};
use crate::world::base::AnyBase;
use crate::world::read::ChunkRecords;
use crate::world::store::Deltas;

/// A bit for each cell of a row.
const fn all_of(row: &[u32]) -> u32 {
    u32::MAX.unbounded_shr(u32::BITS - row.len() as u32)
}

/// One stored value.
pub(crate) struct Fill(pub(crate) u32);

impl CellSource for Fill {
    fn read_row(&self, _: &Deltas<'_>, _: Pos, row: &mut [u32]) -> u32 {
        row.fill(self.0);
        all_of(row)
    }
}

/// Where the cells of a box land. Any turn and mirroring comes to swapping x and z or not, and then
/// reversing some axes.
pub(crate) struct Mapping {
    /// The lowest corner of the source's box.
    from: Pos,
    pub(crate) target: Region,
    transform: Transform,
    /// The target's axes that run against the source's.
    reversed: [bool; 3],
}

impl Mapping {
    /// The lowest corner of the turned box lands on `to`. The box must lie within the source's `bounds`.
    pub(crate) fn new(
        bounds: &Region,
        from: &Region,
        to: Pos,
        transform: Transform,
    ) -> Result<Self, Error> {
        let turns = transform.quarter_turns();
        let reversed = [
            transform.flips_x() != (turns >= 2),
            transform.flips_y(),
            transform.flips_z() != matches!(turns, 1 | 2),
        ];
        let size = swapped(transform, from.size());
        let target = Region::sized(to, size);
        let mapping = Self { from: from.min, target, transform, reversed };
        if bounds.encloses(*from) && target.size() == size {
            Ok(mapping)
        } else {
            Err(Error::OutOfBounds)
        }
    }

    /// Where a cell of the source lands. One outside its box lands outside the target.
    fn forward(&self, pos: Pos) -> Pos {
        let Region { min, max } = &self.target;
        let offset = swapped(self.transform, grid::sub(pos, self.from));
        per_axis(|a| {
            if self.reversed[a] {
                max[a].wrapping_sub(offset[a])
            } else {
                min[a].wrapping_add(offset[a])
            }
        })
    }

    /// Where a cell of the target comes from.
    fn back(&self, pos: Pos) -> Pos {
        let Region { min, max } = &self.target;
        let offset = per_axis(|a| {
            if self.reversed[a] { max[a].wrapping_sub(pos[a]) } else { pos[a].wrapping_sub(min[a]) }
        });
        grid::add(self.from, swapped(self.transform, offset))
    }

    /// The line of the source that lands on a row.
    #[inline(never)] // Its frame would lie under the source on the stack.
    fn line_for(&self, start: Pos, len: usize) -> Region {
        let axis = swapped(self.transform, Axis::ALL)[0];
        let mut line = Region::at(self.back(start));
        if self.reversed[0] {
            line.min[axis] -= len as i32 - 1;
        } else {
            line.max[axis] += len as i32 - 1;
        }
        line
    }

    /// One of the source's records as it will be, unless it lies outside the source's box.
    fn land<'r>(&self, record: &Record<'r>) -> Option<Record<'r>> {
        let pos = self.forward(record.pos);
        self.target.contains(pos).then_some(Record { pos, ..*record })
    }

    /// Hands `visit` one of the source's records as it will be, if it lands in this chunk.
    pub(crate) fn land_in(&self, record: &Record<'_>, chunk: &ChunkRecords<'_>, visit: Visit<'_>) {
        if let Some(record) = &self.land(record).filter(|record| chunk.contains(record.pos)) {
            visit(record);
        }
    }
}

/// An odd number of quarter turns swaps x and z.
fn swapped<T>(transform: Transform, [x, y, z]: [T; 3]) -> [T; 3] {
    if transform.quarter_turns() & 1 == 0 { [x, y, z] } else { [z, y, x] }
}

/// A box of a world, which may be the one that is edited. It is never turned.
pub(crate) struct WorldPart<'a> {
    /// `None` for the world that is edited.
    pub(crate) other: Option<&'a Deltas<'a>>,
    pub(crate) base: &'a dyn AnyBase,
    pub(crate) mapping: &'a Mapping,
}

impl WorldPart<'_> {
    /// Hands `visit` the records that land in a chunk.
    pub(crate) fn visit_records(
        &self,
        world: &Deltas<'_>,
        to: &ChunkRecords<'_>,
        visit: Visit<'_>,
    ) {
        let source = self.other.unwrap_or(world);
        let chunks = &self.chunks_for(source, to);
        let mut next = Some(chunks.min);
        while let Some(chunk) = next {
            next = chunks.after(chunk);
            for record in &mut ChunkRecords::of(source, self.base, chunk).iter() {
                self.mapping.land_in(&record, to, visit);
            }
        }
    }

    /// The source's chunks from which anything lands in a chunk.
    #[inline(never)] // Its boxes would lie under the records on the stack.
    fn chunks_for(&self, source: &Deltas<'_>, to: &ChunkRecords<'_>) -> Region {
        let part = to.cells().intersection(self.mapping.target);
        let from = Region::new(self.mapping.back(part.min), self.mapping.back(part.max));
        source.state.format.edge.chunks_covering(&from)
    }
}

impl CellSource for WorldPart<'_> {
    fn read_row(&self, world: &Deltas<'_>, start: Pos, row: &mut [u32]) -> u32 {
        self.other.unwrap_or(world).read_row(self.base, self.mapping.back(start), row);
        all_of(row)
    }
}

/// A box of any cells, and the records among them.
pub(crate) struct Piece<'a, V> {
    cells: &'a dyn Cells<Voxel = V>,
    /// Hands out all of the source's records.
    pub(crate) records: &'a dyn Fn(Visit<'_>),
    pub(crate) mapping: &'a Mapping,
    pub(crate) skips_air: bool,
    /// What the game makes of a value once it is turned. Without it, no value is.
    pub(crate) turn: Option<&'a dyn Fn(V, Transform) -> V>,
    /// The error of the cells, which the store knows only as a bad source.
    failure: Cell<Option<Error>>,
}

impl<'a, V: Voxel> Piece<'a, V> {
    pub(crate) const fn new(cells: &'a dyn Cells<Voxel = V>, mapping: &'a Mapping) -> Self {
        let failure = Cell::new(None);
        Self { cells, records: &|_| {}, mapping, skips_air: false, turn: None, failure }
    }

    /// Whether any of the records that land passes a test, as it will be.
    pub(crate) fn lands_any(&self, test: &dyn Fn(&Record<'_>) -> bool) -> bool {
        let mut is_found = false;
        (self.records)(&mut |record| {
            is_found |= self.mapping.land(record).is_some_and(|new| test(&new))
        });
        is_found
    }

    /// Whether the world's records under a key go. Where air is skipped, they stay unless one lands on it.
    pub(crate) fn replaces(&self, pos: Pos, kind: u16) -> bool {
        self.mapping.target.contains(pos)
            && (!self.skips_air
                || self.cells.get(self.mapping.back(pos)).is_some_and(|value| value != V::AIR)
                || self.lands_any(&|new| new.pos == pos && new.kind == kind))
    }
}

impl<V: Voxel> CellSource for Piece<'_, V> {
    fn read_row(&self, _: &Deltas<'_>, start: Pos, row: &mut [u32]) -> u32 {
        if let Err(error) = self.cells.read_line(&self.mapping.line_for(start, row.len()), row) {
            self.failure.set(Some(error));
            return 0;
        }
        if self.mapping.reversed[0] {
            // At opt-level "z", `reverse` keeps a bounds check that could panic.
            let mut cells = row.iter_mut();
            while let (Some(first), Some(last)) = (cells.next(), cells.next_back()) {
                core::mem::swap(first, last);
            }
        }
        let written =
            if self.skips_air { bits::differences(row, &[0; MAX_EDGE]) } else { all_of(row) };
        if let Some(turn) = self.turn {
            let transform = self.mapping.transform;
            for stored in row.iter_mut().filter(|stored| **stored != 0) {
                let turned = V::from_stored(transform.turn_stored::<V>(*stored));
                *stored = turn(turned, transform).to_stored();
            }
        }
        written
    }

    fn failure(&self) -> Option<Error> {
        self.failure.get()
    }
}
