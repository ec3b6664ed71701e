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

    /// The sum of `bytes` over the chunks, and their directory.
    pub fn bytes(&self, base: &Self, bytes: fn(&Chunk<V>, &Chunk<V>, usize) -> usize) -> usize {
        self.0.iter().map(|(chunk, own)| 4 + bytes(own, &base.0[chunk], EDGE)).sum()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Nothing,
    List,
    Box,
    WholeList,
    WholeBox,
}

/// The bytes of a list and of a box that store the cells which differ from `under`.
fn patch_bytes<V: Value>(cells: &[V], under: &[V], edge: usize) -> Option<[usize; 2]> {
    let stored: Vec<_> = (0..cells.len()).filter(|&cell| cells[cell] != under[cell]).collect();
    let at = |cell: usize| {
        Region::at([cell % edge, cell / edge % edge, cell / edge / edge].map(|n| n as i32))
    };
    let volume = stored.iter().map(|&cell| at(cell)).reduce(|a, b| a.union(b))?.volume() as usize;
    let values = distinct(&stored.iter().map(|&cell| cells[cell]).collect::<Vec<_>>());
    let entries = values + usize::from(stored.len() < volume);
    let item = if values.next_power_of_two() * cells.len() <= 1 << 16 { 2 } else { 3 };
    let list =
        if values > 255 { usize::MAX } else { 8 + stored.len() * item + values * size_of::<V>() };
    Some([
        list,
        14 + (volume * entries.next_power_of_two().ilog2() as usize).div_ceil(8)
            + entries * size_of::<V>(),
    ])
}

impl<V: Value> Chunk<V> {
    pub fn has_records_of(&self, base: &Self) -> bool {
        Self { cells: base.cells.clone(), records: self.records.clone() } == *base
    }

    fn record_list_bytes(&self) -> usize {
        if self.records.is_empty() { 0 } else { 4 + record_bytes(&self.records) }
    }

    /// The smallest form of its cells, and the bytes of a slot that holds only them.
    pub fn form(&self, base: &Self, edge: usize) -> (usize, Form) {
        let air = vec![V::AIR; self.cells.len()];
        match [&base.cells, &air].map(|under| patch_bytes(&self.cells, under, edge)) {
            [Some([list, boxed]), Some([whole_list, whole_box])] => {
                let forms = [Form::List, Form::Box, Form::WholeList, Form::WholeBox];
                [list, boxed, whole_list, whole_box].into_iter().zip(forms).min().unwrap()
            }
            _ => (0, Form::Nothing),
        }
    }

    /// The most that its slot takes after compaction. It may take less if a fill has claimed cells, or
    /// for listing only the records that differ.
    pub fn bytes(&self, base: &Self, edge: usize) -> usize {
        let is_air = self.cells.iter().all(|&value| value == V::AIR);
        if self == base || is_air && self.records.is_empty() {
            return 0;
        }
        self.form(base, edge).0.max(8)
            + if self.has_records_of(base) { 0 } else { self.record_list_bytes() }
    }

    /// What a whole copy of it takes, which `budget::world_chunk` promises is enough.
    pub fn whole_bytes(&self, base: &Self, edge: usize) -> usize {
        match patch_bytes(&self.cells, &vec![V::AIR; self.cells.len()], edge) {
            _ if self == base => 0,
            None if self.records.is_empty() => 0,
            bytes => bytes.map_or(14, |[_, boxed]| boxed) + self.record_list_bytes(),
        }
    }
}
