//! The store against `hashbrown` with each of two hashers.

use std::hash::BuildHasher;
use std::hint::black_box;

use hashbrown::{DefaultHashBuilder, HashMap};
use pocketvox::sparse::{Growing, VoxelStore};
use pocketvox::{PackedVoxel, Transform, grid};
use rustc_hash::FxBuildHasher;

use crate::inputs::{Random, depth};
use crate::race::{NO_GOAL, Table, Times, goal, race};

/// Long enough that the branch predictor cannot learn the sequence.
const QUERIES: usize = 1 << 16;

type Store = VoxelStore<Growing<Option<PackedVoxel>>>;

/// The wrappers vanish on both sides, so that each library decides what of its own is inlined.
trait Map: Default {
    fn put(&mut self, key: u16, voxel: PackedVoxel) -> bool;
    fn erase(&mut self, key: u16) -> bool;
    fn find(&self, key: u16) -> Option<PackedVoxel>;
    fn sweep(&self) -> u64;
}

fn number(cell: Option<PackedVoxel>) -> u64 {
    cell.map_or(0, |voxel| voxel.block_id().into())
}

impl Map for Store {
    #[inline(always)]
    fn put(&mut self, key: u16, voxel: PackedVoxel) -> bool {
        self.set(key, Some(voxel)) == Ok(true)
    }

    #[inline(always)]
    fn erase(&mut self, key: u16) -> bool {
        self.delete(key)
    }

    #[inline(always)]
    fn find(&self, key: u16) -> Option<PackedVoxel> {
        self.get(key)
    }

    fn sweep(&self) -> u64 {
        self.iter().map(|(key, cell)| u64::from(key) ^ number(cell)).sum()
    }
}

impl<H: BuildHasher + Default> Map for HashMap<u16, PackedVoxel, H> {
    #[inline(always)]
    fn put(&mut self, key: u16, voxel: PackedVoxel) -> bool {
        self.insert(key, voxel).is_none()
    }

    #[inline(always)]
    fn erase(&mut self, key: u16) -> bool {
        self.remove(&key).is_some()
    }

    #[inline(always)]
    fn find(&self, key: u16) -> Option<PackedVoxel> {
        self.get(&key).copied()
    }

    fn sweep(&self) -> u64 {
        self.iter().map(|(&key, &voxel)| u64::from(key) ^ number(Some(voxel))).sum()
    }
}

#[derive(Clone, Copy)]
enum Case {
    Hit,
    Miss,
    Insert,
    Sweep,
    Churn,
}

struct Workload {
    voxels: Vec<(u16, PackedVoxel)>,
    hits: Vec<u16>,
    misses: Vec<u16>,
}

impl Workload {
    fn new(count: usize, is_terrain: bool) -> Self {
        let mut random = Random(count as u64);
        let mut keys = random.shuffled((0..4096).collect::<Vec<u16>>());
        if is_terrain {
            // The surface first, then the layers below it, then those above.
            keys.sort_by_key(|&key| {
                (grid::position::<16>(key.into()).map(|pos| depth(pos) as u32), key)
            });
        }
        let (present, absent) = keys.split_at(count);
        let voxel = |key: u16| {
            PackedVoxel::new(u32::from(key % 50) + 1, Transform::IDENTITY)
                .expect("the id is in range")
        };
        let mut sample =
            |keys: &[u16]| (0..QUERIES).map(|_| keys[random.below(keys.len())]).collect();
        Self {
            voxels: present.iter().map(|&key| (key, voxel(key))).collect(),
            hits: sample(present),
            misses: sample(absent),
        }
    }

    fn build<M: Map>(&self) -> M {
        let mut map = M::default();
        self.voxels.iter().for_each(|&(key, voxel)| _ = map.put(key, voxel));
        map
    }

    fn run<M: Map>(&self, case: Case, map: &mut M) -> u64 {
        let map = black_box(map);
        match case {
            Case::Hit => self.hits.iter().map(|&key| number(map.find(key))).sum(),
            Case::Miss => self.misses.iter().map(|&key| number(map.find(key))).sum(),
            Case::Insert => number(black_box(self.build::<M>()).find(self.hits[0])),
            Case::Sweep => map.sweep(),
            Case::Churn => {
                // Moves a voxel to an empty cell and back, so the count never passes its start.
                let (voxel, moves) =
                    (self.voxels[0].1, self.hits.iter().zip(&self.misses).take(QUERIES / 4));
                moves
                    .map(|(&from, &to)| {
                        u64::from(
                            map.erase(from)
                                & map.put(to, voxel)
                                & map.erase(to)
                                & map.put(from, voxel),
                        )
                    })
                    .sum()
            }
        }
    }

    fn race(&self, case: Case) -> Times {
        let mut ours = self.build::<Store>();
        let mut fold = self.build::<HashMap<_, _, DefaultHashBuilder>>();
        let mut fx = self.build::<HashMap<_, _, FxBuildHasher>>();
        let operations =
            if matches!(case, Case::Insert | Case::Sweep) { self.voxels.len() } else { QUERIES };
        race(
            &mut || self.run(case, &mut ours),
            [&mut || self.run(case, &mut fold), &mut || self.run(case, &mut fx)],
        )
        .per(operations, operations)
    }
}

pub(crate) fn run(table: &mut Table) {
    let workloads = [64, 512, 3000]
        .map(|count| [true, false].map(|is_terrain| Workload::new(count, is_terrain)));
    let cases = [
        ("hit", Case::Hit, goal(1.3, 1.0)),
        ("miss", Case::Miss, goal(1.3, 1.0)),
        ("insert, growing", Case::Insert, goal(1.6, 1.5)),
        ("sweep", Case::Sweep, 1.1),
        ("paint and erase", Case::Churn, goal(1.0, 0.8)),
    ];
    for (name, case, goal) in cases {
        let races: Vec<_> =
            workloads.as_flattened().iter().map(|workload| workload.race(case)).collect();
        table.add(&format!("store {name}"), "hashbrown", goal, races.iter().copied());
        table.add(
            &format!("store {name}, nearly full and random"),
            "hashbrown",
            NO_GOAL,
            races.last().copied(),
        );
    }
}
