//! The store's known faults, and what it promises about wear and size.

use pocketvox::sparse::{Borrowed, Inline, Slots, SparseChunk, VoxelStore};
use pocketvox::{Argument, Block, Cells, Chunk16, Error, PackedVoxel, Transform, VoxelEntry};

use crate::models::store::check_invariant;
use crate::models::{Packed, Value, cells_of};
use crate::world::Random;

type Tiny = VoxelStore<Inline<Block, 8>>;

/// Different keys with these home slots.
fn keys_at(homes: &[usize]) -> Vec<u16> {
    let nth = |place: usize| {
        (0..).filter(|&key| Tiny::new().home_slot(key) == homes[place]).nth(place).unwrap()
    };
    (0..homes.len()).map(nth).collect()
}

fn orders(items: &[u16]) -> Vec<Vec<u16>> {
    let with_first = |place: usize| {
        orders(&[&items[..place], &items[place + 1..]].concat())
            .into_iter()
            .map(move |rest| [vec![items[place]], rest].concat())
    };
    if items.is_empty() { vec![vec![]] } else { (0..items.len()).flat_map(with_first).collect() }
}

fn fill<S: Slots<Key = u16, Value = Block>>(
    mut store: VoxelStore<S>,
    keys: &[u16],
) -> VoxelStore<S> {
    keys.iter().for_each(|&key| assert_eq!(store.set(key, Block::nth(key + 1)), Ok(true)));
    store
}

#[test]
fn every_order_of_insertion_and_deletion_keeps_the_invariant() {
    for homes in [&[1, 2, 1][..], &[6, 7, 7, 0, 6], &[7, 7, 7, 7, 0], &[5, 7, 1, 0, 7]] {
        let orders = orders(&keys_at(homes));
        for (inserted, deleted) in orders.iter().flat_map(|a| orders.iter().map(move |b| (a, b))) {
            let mut store = fill(Tiny::new(), inserted);
            for (place, &key) in deleted.iter().enumerate() {
                assert!(store.delete(key) && !store.has(key));
                check_invariant(&store);
                assert!(
                    deleted[place + 1..].iter().all(|&key| store.get(key) == Block::nth(key + 1))
                );
            }
        }
    }
}

#[test]
fn a_full_store_misses_overwrites_and_deletes_and_refuses_a_new_key() {
    let keys = keys_at(&[7; 7]);
    let mut store = fill(Tiny::default(), &keys[..6]);
    let before = store.clone();
    assert_eq!(
        (store.get(keys[6]), store.set(keys[6], Block::nth(1))),
        (Block::AIR, Err(Error::Full { needed: 64 }))
    );
    assert!(store == before && store.raw_keys() == before.raw_keys());
    assert_eq!((store.set(keys[0], Block::nth(999)), store.len()), (Ok(false), 6));
    assert!(
        store != before && store.delete(keys[0]) && store.set(keys[6], Block::nth(1)) == Ok(true)
    );
}

#[test]
fn retain_can_change_values_and_air_removes() {
    let mut store = fill(Tiny::new(), &[1, 2, 3]);
    store.retain(|key, value| {
        *value = Block::from_raw(key - 1);
        key != 3
    });
    assert_eq!(
        (format!("{store:?}"), store.values().collect::<Vec<_>>()),
        ("{2: Block(1)}".to_owned(), vec![Block::from_raw(1)])
    );
    assert_eq!((store.try_clone().unwrap(), store.is_empty()), (store.clone(), false));
}

#[test]
fn a_million_paints_and_erasures_leave_no_wear() {
    let (mut worn, mut random) = (VoxelStore::<Inline<Block, 1024>>::new(), Random(1));
    for _ in 0..1_000_000 {
        let key = random.below(1400) as u16 * 2;
        if !worn.delete(key) && worn.len() < 768 {
            worn.set(key, Block::nth(1)).unwrap();
        }
    }
    let mut keys: Vec<_> = worn.keys().collect();
    keys.sort();
    let fresh = fill(VoxelStore::<Inline<Block, 1024>>::new(), &keys);
    assert!(keys.len() > 600);
    assert_eq!((worn.capacity(), check_invariant(&worn)), (1024, check_invariant(&fresh)));
}

#[test]
fn borrowed_slots_must_be_a_power_of_two_of_one_length() {
    for (keys, values) in [(0, 0), (1, 1), (6, 6), (4, 8)] {
        assert_eq!(
            Borrowed::new(&mut vec![0u16; keys], &mut vec![Block::AIR; values]).err(),
            Some(Argument::Slots.into())
        );
    }
    let (mut keys, mut values) = ([0u16; 8], [Block::AIR; 8]);
    let store = VoxelStore::with_slots(Borrowed::new(&mut keys, &mut values).unwrap());
    assert_eq!(store.reserved_bytes(), size_of_val(&store) + 32);
}

#[test]
fn a_chunk_has_the_specified_index_and_entry_forms() {
    type Chunk = SparseChunk<Inline<Packed, 8>>;
    assert_eq!((Chunk::EDGE, Chunk::SHIFT, Chunk::MASK), (16, 4, 15));
    assert_eq!(
        (Chunk::linear_index([1, 2, 3]), Chunk::position(0x321), Chunk::position(0x1000)),
        (Some(0x321), Some([1, 2, 3]), None)
    );
    assert_eq!(Chunk::new([i32::MAX, 0, 0]).origin(), None);

    let (mut chunk, entry) = (
        Chunk::new([1, -1, 0]),
        VoxelEntry { block_id: 70_000, transform: Transform::from_bits(5) },
    );
    chunk.set_entry([1, 2, 3], entry).unwrap();
    assert_eq!(
        chunk.set_entry([0; 3], VoxelEntry { block_id: 0, ..entry }),
        Err(Argument::BlockId.into())
    );
    assert_eq!(
        (chunk.coords(), chunk.origin(), chunk.entry([1, 2, 3]), chunk.entry([17, 1, 3])),
        ([1, -1, 0], Some([16, -16, 0]), Some(entry), None)
    );
    assert!(
        chunk.entries().eq([(0x321, entry)])
            && PackedVoxel::to_raw(chunk.get([0; 3]).flatten()) == PackedVoxel::VOXEL_ABSENT
    );
    assert!(
        chunk.clone() == chunk.try_clone().unwrap()
            && chunk != Chunk::new([1, -1, 0])
            && chunk.air_around([0; 3]).is_none()
    );
    let empty = Chunk::new([1, -1, 0]);
    assert_eq!((empty.air_around([3; 3]), empty.air_around([16; 3])), (Some(empty.bounds()), None));
    assert_eq!(
        format!("{chunk:?}"),
        "SparseChunk { edge: 16, coords: [1, -1, 0], len: 1, dirty: true, .. }"
    );
}

#[test]
fn deleting_what_is_absent_leaves_either_chunk_clean() {
    let (mut sparse, mut dense) = (SparseChunk::<Inline<Block, 8>>::new([0; 3]), Chunk16::new());
    assert_eq!((sparse.delete([1; 3]), sparse.set([1; 3], Block::AIR)), (Ok(false), Ok(())));
    assert_eq!((dense.remove_record([1; 3], 7), dense.remove_records([1; 3])), (Ok(false), Ok(0)));
    sparse.clear();
    dense.clear_records();
    assert_eq!((sparse.is_dirty(), dense.is_dirty()), (false, false));
}

#[test]
fn a_sparse_chunk_goes_through_vch1_and_back_unless_it_is_too_small() {
    let (mut sparse, mut dense, mut file) =
        (SparseChunk::<Inline<Block, 8>>::new([0; 3]), Chunk16::new(), [0; 2100]);
    (1..=6).for_each(|n| sparse.set([n, 15 - n, 2 * n], Block::nth(n as u16)).unwrap());
    dense.load_from(&sparse, [0; 3]).unwrap();
    dense.write_vch1(&mut file[..]).unwrap();
    let view = pocketvox::codec::ChunkView::<16>::open(&file).unwrap();
    let (mut back, mut small) = (
        SparseChunk::<Inline<Block, 8>>::new([0; 3]),
        SparseChunk::<Inline<Block, 4>>::new([0; 3]),
    );
    small.set([0; 3], Block::nth(9)).unwrap();
    back.load_from(&view, [0; 3]).unwrap();
    assert!(back == sparse && cells_of(&back) == cells_of(&view));
    assert_eq!(
        (small.load_from(&view, [0; 3]), small.get([0; 3])),
        (Err(Error::Full { needed: 32 }), Some(Block::nth(9)))
    );
}

#[cfg(feature = "alloc")]
mod growing {
    use pocketvox::sparse::Growing;

    use super::*;

    type Store = VoxelStore<Growing<Block>>;

    /// The slots that inserting these keys one by one walks over, in every table on the way.
    fn probes_to_build(keys: &[u16]) -> usize {
        let (mut store, mut probes) = (Store::new(), 0);
        for &key in keys {
            if store.len() == store.max_len() {
                probes += check_invariant(&store);
            }
            store.set(key, Block::nth(1)).unwrap();
        }
        probes + check_invariant(&store)
    }

    #[test]
    fn copying_in_iteration_order_costs_at_most_twice_a_random_order() {
        let mut random = Random(2);
        for (count, stride) in [(3000, 1), (3072, 1), (1500, 2), (700, 5), (3000, 0), (1537, 0)] {
            let keys = if stride == 0 {
                random.shuffled((0..4096).collect())
            } else {
                (0..4096).step_by(stride).collect()
            };
            let source = fill(Store::new(), &keys[..count]);
            let in_order: Vec<_> = source.keys().collect();
            assert!(
                probes_to_build(&in_order)
                    <= 2 * probes_to_build(&random.shuffled(in_order.clone())),
                "{count} keys by {stride}"
            );
            let mut copy = Store::new();
            copy.try_extend(&source).unwrap();
            assert!(copy == source && copy.capacity() == source.capacity());
        }
    }

    #[test]
    fn it_grows_past_three_quarters_and_shrinks_on_request() {
        let mut store = fill(Store::new(), &(0..48).collect::<Vec<_>>());
        assert_eq!((store.set(0, Block::nth(9)), store.capacity()), (Ok(false), 64));
        assert_eq!((store.set(48, Block::nth(9)), store.capacity()), (Ok(true), 128));
        store.retain(|key, _| key < 3);
        store.shrink_to_fit();
        assert_eq!((store.capacity(), store.try_clone().unwrap().len()), (4, 3));
        store.clear();
        store.shrink_to_fit();
        assert_eq!(
            (store.capacity(), store.try_reserve(usize::MAX)),
            (0, Err(Error::Full { needed: usize::MAX }))
        );
    }

    #[test]
    fn wide_keys_fill_a_large_table_with_short_probes() {
        let mut store = VoxelStore::<Growing<Block, u32>>::new();
        (0..90_000).for_each(|key| assert_eq!(store.set(key * 3, Block::nth(1)), Ok(true)));
        assert!(check_invariant(&store) < 4 * store.len());
    }
}
