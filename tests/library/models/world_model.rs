//! A world as flat arrays and lists of records, and the bytes that it needs.

use std::collections::BTreeMap;

use pocketvox::world::Base;
use pocketvox::{Buffer, Pos, Region, World, grid};

use super::{OwnedRecord, Value, distinct, own, read_box, record_bytes};

#[derive(Clone, Debug)]
pub struct Chunk<V> {
    pub cells: Vec<V>,
    /// At their world positions.
    pub records: Vec<OwnedRecord>,
}

/// The order of different keys is no part of a world's contents.
impl<V: PartialEq> PartialEq for Chunk<V> {
    fn eq(&self, other: &Self) -> bool {
        let by_key = |chunk: &Self| {
            let mut records = chunk.records.clone();
            records.sort_by_key(|record| (record.0, record.1));
            records
        };
        self.cells == other.cells && by_key(self) == by_key(other)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Model<V, const EDGE: usize>(pub BTreeMap<Pos, Chunk<V>>);

impl<V: Value, const EDGE: usize> Model<V, EDGE> {
    pub fn cells(chunk: Pos) -> Region {
        grid::chunk_cells::<EDGE>(chunk).unwrap()
    }

    pub fn of_base(base: &impl Base<EDGE, Voxel = V>, window: Region) -> Self {
        let chunk = |chunk| {
            let (cells, mut cursor) =
                (Self::cells(chunk).positions().map(|pos| base.get(pos).unwrap_or(V::AIR)), 0);
            let records = std::iter::from_fn(|| base.next_record(chunk, &mut cursor).map(own));
            (chunk, Chunk { cells: cells.collect(), records: records.collect() })
        };
        Self(window.positions().map(chunk).collect())
    }

    pub fn of_world<A: Base<EDGE, Voxel = V>, B: Buffer>(world: &World<A, B, EDGE>) -> Self {
        let chunk = |chunk| {
            let region = Self::cells(chunk);
            (
                chunk,
                Chunk {
                    cells: read_box(world, region),
                    records: world.records_in(region).map(own).collect(),
                },
            )
        };
        Self(world.window().positions().map(chunk).collect())
    }

    pub fn get(&self, pos: Pos) -> Option<V> {
        let (chunk, local) = grid::split::<EDGE>(pos);
        Some(self.0.get(&chunk)?.cells[grid::index::<EDGE>(local)?])
    }

    pub fn set(&mut self, pos: Pos, value: V) {
        let (chunk, local) = grid::split::<EDGE>(pos);
        self.0.get_mut(&chunk).unwrap().cells[grid::index::<EDGE>(local).unwrap()] = value;
    }

    pub fn records_at(&mut self, pos: Pos) -> &mut Vec<OwnedRecord> {
        &mut self.0.get_mut(&grid::split::<EDGE>(pos).0).unwrap().records
    }
}

/// What a delta takes besides its cells and records, at the most: its share of the buckets, and a far position.
pub const DELTA_EXTRA: usize = 1 + 12;

/// The bytes of the smaller of a list and a box that store the cells which differ from `under`.
fn patch_bytes<V: Value>(cells: &[V], under: &[V], edge: usize) -> usize {
    let stored: Vec<_> = (0..cells.len()).filter(|&cell| cells[cell] != under[cell]).collect();
    let at = |cell: usize| {
        Region::at([cell % edge, cell / edge % edge, cell / edge / edge].map(|n| n as i32))
    };
    let volume =
        stored.iter().fold(Region::EMPTY, |all, &cell| all.union(at(cell))).volume() as usize;
    let values = distinct(&stored.iter().map(|&cell| cells[cell]).collect::<Vec<_>>());
    let item = if values.next_power_of_two() * cells.len() <= 1 << 16 { 2 } else { 3 };
    let list =
        if values > 255 { usize::MAX } else { 12 + stored.len() * item + values * size_of::<V>() };
    list.min(box_bytes::<V>(volume, values + usize::from(stored.len() < volume)))
}

fn box_bytes<V>(volume: usize, entries: usize) -> usize {
    18 + (volume * entries.next_power_of_two().ilog2() as usize).div_ceil(8)
        + entries * size_of::<V>()
}

impl<V: Value> Chunk<V> {
    pub fn has_records_of(&self, base: &Self) -> bool {
        Self { cells: base.cells.clone(), records: self.records.clone() } == *base
    }

    /// The bytes of its delta after compaction, if it has the base's records and stores nothing that equals the base.
    pub fn cell_bytes(&self, base: &Self, edge: usize) -> usize {
        patch_bytes(&self.cells, &base.cells, edge)
    }

    /// The most that its delta takes after compaction. One that `may_store_same` can store what equals the base.
    pub fn most_bytes(&self, base: &Self, edge: usize, may_store_same: bool) -> usize {
        let records = 4 + record_bytes(&self.records) + 6 * base.records.len();
        if may_store_same {
            return box_bytes::<V>(self.cells.len(), distinct(&self.cells) + 1)
                + records
                + DELTA_EXTRA;
        }
        if self == base {
            return 0;
        }
        self.cell_bytes(base, edge)
            + if self.has_records_of(base) { 0 } else { records }
            + DELTA_EXTRA
    }
}
