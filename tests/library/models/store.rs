//! A store against a `BTreeMap`, with algorithm R's invariant checked after every step.

use std::collections::BTreeMap;

use pocketvox::sparse::{Borrowed, Inline, Key, Slots, VoxelStore};
use pocketvox::{Argument, Block, Error, Voxel};

use super::{Dice, Packed, Value};

pub fn ops(data: &[u8]) {
    let mut dice = Dice::new(data);
    match dice.below(6) {
        0 => run(VoxelStore::<Inline<Block, 8>>::new(), false, dice),
        1 => run(VoxelStore::<Inline<Packed, 32>>::new(), false, dice),
        2 => run(VoxelStore::<Inline<Block, 16, u32>>::new(), false, dice),
        #[cfg(feature = "alloc")]
        3 => run(VoxelStore::<pocketvox::sparse::Growing<Packed>>::new(), true, dice),
        _ => {
            let slots = 2 << dice.below(6);
            let (mut keys, mut values) = (vec![3u16; slots], vec![Block::nth(3); slots]);
            run(
                VoxelStore::with_slots(Borrowed::new(&mut keys, &mut values).unwrap()),
                false,
                dice,
            );
        }
    }
}

/// Checks the invariant, and returns the probes that finding every key takes.
pub fn check_invariant<S: Slots>(store: &VoxelStore<S>) -> usize {
    let (keys, capacity) = (store.raw_keys(), store.capacity());
    let (mut count, mut probes) = (0, 0);
    for (place, (&key, &value)) in keys.iter().zip(store.raw_values()).enumerate() {
        assert_eq!(key == S::Key::FREE, value == S::Value::AIR);
        if key != S::Key::FREE {
            let mut slot = store.home_slot(key);
            while slot != place {
                assert!(
                    keys[slot] != S::Key::FREE,
                    "a free slot lies between {key:?} and its home"
                );
                assert!(keys[slot] != key, "{key:?} occurs twice");
                (slot, probes) = ((slot + 1) % capacity, probes + 1);
            }
            count += 1;
        }
    }
    assert!(count == store.len() && count <= capacity * 3 / 4);
    probes + count
}

/// Often a key whose home is near the table's end, so that clusters form and wrap round.
fn key<S: Slots<Key: From<u16>>>(store: &VoxelStore<S>, dice: &mut Dice<'_>) -> S::Key {
    let capacity = store.capacity().max(2);
    match dice.below(16) {
        0..7 => {
            let home = (capacity * 2 - 3 + dice.below(5)) % capacity;
            let mut colliding =
                (0..u16::MAX).map(S::Key::from).filter(|&key| store.home_slot(key) == home);
            colliding.nth(dice.below(4)).unwrap_or(0.into())
        }
        7..12 => store.keys().nth(dice.below(store.len() + 1)).unwrap_or(0.into()),
        12..15 => dice.any::<u16>().into(),
        _ => S::Key::FREE,
    }
}

fn write<K: Ord, V: Voxel>(model: &mut BTreeMap<K, V>, key: K, value: V) -> bool {
    if value == V::AIR {
        model.remove(&key);
        return false;
    }
    model.insert(key, value).is_none()
}

fn run<S: Slots<Key: From<u16>, Value: Value>>(
    mut store: VoxelStore<S>,
    grows: bool,
    mut dice: Dice<'_>,
) {
    let mut model = BTreeMap::new();
    while dice.has_more() {
        let (chosen, room) = (
            key(&store, &mut dice),
            if grows { usize::MAX } else { store.max_len() - model.len() },
        );
        match dice.below(32) {
            0..17 => {
                let value = dice.value();
                match store.set(chosen, value) {
                    Ok(is_new) => assert!(
                        chosen != S::Key::FREE && is_new == write(&mut model, chosen, value)
                    ),
                    Err(Error::Full { .. }) => {
                        assert!(room == 0 && value != S::Value::AIR && !model.contains_key(&chosen))
                    }
                    Err(error) => assert_eq!((error, chosen), (Argument::Key.into(), S::Key::FREE)),
                }
            }
            17..27 => assert_eq!(store.delete(chosen), model.remove(&chosen).is_some()),
            27 => {
                let (pattern, mut visited) = (dice.any::<u32>(), Vec::new());
                let keeps = |key: S::Key| pattern >> (key.into() % 32) & 1 == 1;
                store.retain(|key, _| {
                    visited.push(key);
                    keeps(key)
                });
                visited.sort();
                assert!(visited.iter().eq(model.keys()));
                model.retain(|&key, _| keeps(key));
            }
            28 => {
                let pairs: Vec<_> =
                    (0..dice.below(6)).map(|_| (key(&store, &mut dice), dice.value())).collect();
                let new = pairs
                    .iter()
                    .filter(|(key, value)| *value != S::Value::AIR && !model.contains_key(key));
                let new = new.map(|pair| pair.0).collect::<std::collections::BTreeSet<_>>();
                let allowed = new.len() <= room && pairs.iter().all(|pair| pair.0 != S::Key::FREE);
                assert_eq!(store.try_extend(pairs.iter().copied()).is_ok(), allowed);
                for (key, value) in pairs.into_iter().filter(|_| allowed) {
                    write(&mut model, key, value);
                }
            }
            29 => {
                let additional = dice.below(40);
                assert_eq!(store.try_reserve(additional).is_ok(), additional <= room);
                assert!(additional > room || store.max_len() >= model.len() + additional);
            }
            30 => store.shrink_to_fit(),
            _ => {
                store.clear();
                model.clear();
            }
        }
        check_invariant(&store);
        assert_eq!(store.iter().len(), model.len());
        assert_eq!(store.iter().collect::<BTreeMap<_, _>>(), model);
        for key in model.keys().copied().chain([chosen]) {
            assert_eq!(
                (store.has(key), store.get(key)),
                model.get(&key).map_or((false, S::Value::AIR), |&value| (true, value))
            );
        }
    }
}
