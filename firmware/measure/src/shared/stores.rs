//! The store beside `heapless::IndexMap` and `hashbrown`, with 600 random cells of a 16³ chunk in 1,024
//! slots. `heapless` counts with the faster of its own hasher and `rustc-hash`, and `hashbrown` with
//! the latter, since its own needs atomics.
//!
//! It is no part of the library, since it brings an allocator that other programs must not have.

use core::alloc::{GlobalAlloc, Layout};
use core::cell::UnsafeCell;
use core::hash::BuildHasher;
use core::hint::black_box;

use hashbrown::HashMap;
use heapless::index_map::{FnvIndexMap, IndexMap};
use measure::{Random, report, report_at_most};
use pocketvox::Block;
use pocketvox::sparse::{Inline, VoxelStore};
use rustc_hash::FxBuildHasher;

const KEYS: usize = 600;
const SLOTS: usize = 1024;
const CASES: [&str; 5] = ["insert", "hit", "miss", "paint and erase", "sweep"];
/// The cases before it must beat both peers.
const SWEEP: usize = 4;

/// Counts the instructions or the cycles of some work.
pub type Counter = fn(&mut dyn FnMut()) -> u32;

/// Room for one table of `hashbrown` at a time, in the same RAM as the others lie in.
struct OneBlock(UnsafeCell<[u64; 704]>, UnsafeCell<bool>);

// SAFETY: the programs have one thread and no interrupts.
unsafe impl Sync for OneBlock {}

// SAFETY: the block is handed out only while it is free, and only for layouts that it suits.
unsafe impl GlobalAlloc for OneBlock {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let suits = layout.size() <= size_of_val(&self.0) && layout.align() <= align_of::<u64>();
        // SAFETY: nothing else refers to the flag.
        if suits && !unsafe { self.1.get().replace(true) } {
            self.0.get().cast()
        } else {
            core::ptr::null_mut()
        }
    }

    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {
        // SAFETY: as above.
        unsafe { self.1.get().write(false) }
    }
}

#[global_allocator]
static HEAP: OneBlock = OneBlock(UnsafeCell::new([0; _]), UnsafeCell::new(false));

trait Map {
    fn put(&mut self, key: u16, block: Block) -> bool;
    fn erase(&mut self, key: u16) -> bool;
    fn find(&self, key: u16) -> Block;
    fn sweep(&self) -> u32;
}

impl Map for VoxelStore<Inline<Block, SLOTS>> {
    fn put(&mut self, key: u16, block: Block) -> bool {
        self.set(key, block) == Ok(true)
    }

    fn erase(&mut self, key: u16) -> bool {
        self.delete(key)
    }

    fn find(&self, key: u16) -> Block {
        self.get(key)
    }

    fn sweep(&self) -> u32 {
        self.iter().map(|(key, block)| u32::from(key ^ block.raw())).sum()
    }
}

impl<H: BuildHasher> Map for IndexMap<u16, Block, H, SLOTS> {
    fn put(&mut self, key: u16, block: Block) -> bool {
        self.insert(key, block) == Ok(None)
    }

    fn erase(&mut self, key: u16) -> bool {
        self.swap_remove(&key).is_some()
    }

    fn find(&self, key: u16) -> Block {
        self.get(&key).copied().unwrap_or(Block::AIR)
    }

    fn sweep(&self) -> u32 {
        self.iter().map(|(key, block)| u32::from(key ^ block.raw())).sum()
    }
}

impl<H: BuildHasher> Map for HashMap<u16, Block, H> {
    fn put(&mut self, key: u16, block: Block) -> bool {
        self.insert(key, block).is_none()
    }

    fn erase(&mut self, key: u16) -> bool {
        self.remove(&key).is_some()
    }

    fn find(&self, key: u16) -> Block {
        self.get(&key).copied().unwrap_or(Block::AIR)
    }

    fn sweep(&self) -> u32 {
        self.iter().map(|(key, block)| u32::from(key ^ block.raw())).sum()
    }
}

/// For each case, the mean cost of an operation and the sum of the answers.
#[inline(never)]
fn run(
    map: &mut impl Map,
    [present, absent]: &[[u16; KEYS]; 2],
    count: Counter,
) -> [(u32, u32); 5] {
    let block = |key: u16| Block::from_raw(key % 64 + 1);
    let time = |operations: usize, work: &mut dyn FnMut() -> u32| {
        let mut answer = 0;
        (count(&mut || answer = work()).div_ceil(operations as u32), answer)
    };
    let map = black_box(map);
    [
        time(KEYS, &mut || present.iter().map(|&key| u32::from(map.put(key, block(key)))).sum()),
        time(KEYS, &mut || present.iter().map(|&key| u32::from(map.find(key).raw())).sum()),
        time(KEYS, &mut || absent.iter().map(|&key| u32::from(map.find(key).raw())).sum()),
        time(4 * KEYS, &mut || {
            let moved = |(&from, &to): (&u16, &u16)| {
                map.erase(from)
                    & map.put(to, block(from))
                    & map.erase(to)
                    & map.put(from, block(from))
            };
            present.iter().zip(absent).map(moved).map(u32::from).sum()
        }),
        time(KEYS, &mut || map.sweep()),
    ]
}

#[inline(never)]
fn run_new<M: Map>(new: fn() -> M, keys: &[[u16; KEYS]; 2], count: Counter) -> [(u32, u32); 5] {
    run(&mut new(), keys, count)
}

/// Reports every case to `table`. No table grows or is allocated while it is counted.
pub fn compare(table: &str, count: Counter) {
    let (mut random, mut taken) = (Random(5), [0u8; 512]);
    let keys = [(); 2].map(|()| {
        core::array::from_fn(|_| {
            loop {
                let key = random.below(4096) as usize;
                if taken[key / 8] >> (key % 8) & 1 == 0 {
                    taken[key / 8] |= 1 << (key % 8);
                    break key as u16;
                }
            }
        })
    });
    let ours = run_new(VoxelStore::new, &keys, count);
    let heapless = [
        run_new(FnvIndexMap::new, &keys, count),
        run_new(IndexMap::<_, _, FxBuildHasher, SLOTS>::default, &keys, count),
    ];
    let hashbrown =
        run_new(|| HashMap::with_capacity_and_hasher(KEYS, FxBuildHasher), &keys, count);
    for (case, name) in CASES.into_iter().enumerate() {
        let (cost, answer) = ours[case];
        assert!(heapless.iter().chain([&hashbrown]).all(|peer| peer[case].1 == answer), "{name}");
        let (heapless, hashbrown) =
            (heapless[0][case].0.min(heapless[1][case].0), hashbrown[case].0);
        if case < SWEEP {
            report_at_most(table, format_args!("Store: {name}"), cost, heapless.min(hashbrown) - 1);
        } else {
            report(table, format_args!("Store: {name}"), cost);
        }
        report(table, format_args!("Peer: {name}, `heapless::IndexMap`"), heapless);
        report(table, format_args!("Peer: {name}, `hashbrown`"), hashbrown);
    }
}
