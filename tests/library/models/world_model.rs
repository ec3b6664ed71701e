//! A world as flat arrays and lists of records, and the least bytes that it needs.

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

    /// The bytes of one chunk's slot in its smallest form.
    pub fn chunk_bytes(&self, chunk: Pos, base: &Self) -> usize {
        let own = &self.0[&chunk];
        let solids =
            Self::cells(chunk).positions().zip(&own.cells).filter(|(_, value)| **value != V::AIR);
        let crop = solids.fold(Region::EMPTY, |all, (pos, _)| all.union(Region::at(pos)));
        if *own == base.0[&chunk] || (crop.is_empty() && own.records.is_empty()) {
            return 0;
        }
        let values =
            distinct(&crop.positions().map(|pos| self.get(pos).unwrap()).collect::<Vec<_>>());
        let bits = (0..).find(|bits| 1 << bits >= values).unwrap();
        let records = if own.records.is_empty() { 0 } else { 4 + record_bytes(&own.records) };
        14 + (crop.volume() as usize * bits).div_ceil(8) + values * size_of::<V>() + records
    }

    /// The smallest buffer that holds the world.
    pub fn bytes(&self, base: &Self) -> usize {
        self.0.keys().map(|&chunk| 4 + self.chunk_bytes(chunk, base)).sum()
    }
}
