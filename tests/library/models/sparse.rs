//! A sparse chunk, its box and its conversions, against a map.

use std::collections::BTreeMap;

use pocketvox::sparse::{Inline, Slots, SparseChunk};
use pocketvox::{Block, Cells, Error, Fixed, PaletteChunk, Pos, Region, Voxel};

use super::store::check_invariant;
use super::{Dice, Packed, Value, cells_of};

pub fn ops(data: &[u8]) {
    let mut dice = Dice::new(data);
    match dice.below(4) {
        0 => run(SparseChunk::<Inline<Block, 16>, 4>::new([1, -2, 3]), dice),
        1 => run(SparseChunk::<Inline<Packed, 64, u32>, 1024>::new([0; 3]), dice),
        #[cfg(feature = "alloc")]
        2 => run(SparseChunk::<pocketvox::sparse::Growing<Packed>, 32>::new([0; 3]), dice),
        _ => run(SparseChunk::<Inline<Packed, 32>>::new([0; 3]), dice),
    }
}

fn run<S: Slots<Value: Value>, const EDGE: usize>(
    mut chunk: SparseChunk<S, EDGE>,
    mut dice: Dice<'_>,
) {
    let (bounds, air) = (chunk.bounds(), S::Value::AIR);
    let (mut model, mut written) = (BTreeMap::<Pos, S::Value>::new(), Region::EMPTY);
    let tight = |model: &BTreeMap<Pos, _>| {
        model.keys().fold(Region::EMPTY, |all, &pos| all.union(Region::at(pos)))
    };
    while dice.has_more() {
        let known = model.keys().nth(dice.below(2 * model.len() + 1)).copied();
        let (pos, op) = (known.unwrap_or_else(|| dice.pos(bounds)), dice.below(16));
        if dice.any() {
            chunk.clear_dirty();
        }
        let (was_dirty, was_empty) = (chunk.is_dirty(), model.is_empty());
        let was_solid = model.contains_key(&pos);
        let result = match op {
            0..9 => {
                let value = dice.value();
                chunk.set(pos, value).map(|()| {
                    model.insert(pos, value);
                    model.retain(|_, value| *value != air);
                    written = written.union(tight(&model));
                })
            }
            9..13 => chunk.delete(pos).map(|was| assert_eq!(was, model.remove(&pos).is_some())),
            13 => {
                chunk.tighten();
                written = tight(&model);
                Ok(())
            }
            _ => {
                // Through a palette chunk and back, which keeps one corner.
                let mut dense = PaletteChunk::<S::Value, 4, Fixed<512>>::new();
                let origin = pos.map(|n| n.clamp(0, EDGE as i32 - 1) & !3);
                let corner = Region::sized(origin, [4; 3]);
                dense.load_from(&chunk, origin).unwrap();
                assert!(
                    cells_of(&dense)
                        .into_iter()
                        .eq(corner.positions().map(|pos| *model.get(&pos).unwrap_or(&air)))
                );
                model = dense.solids().collect();
                written = tight(&model);
                chunk.load_from(&dense, [0; 3])
            }
        };
        match result {
            Ok(()) => assert!(op >= 13 || bounds.contains(pos)),
            Err(Error::OutOfBounds) => assert!(!bounds.contains(pos)),
            Err(Error::Full { .. }) => {
                assert!(model.len() == chunk.store().max_len() && !model.contains_key(&pos))
            }
            Err(error) => panic!("{error}"),
        }
        check_invariant(chunk.store());
        let is_write = match op {
            0..13 => was_solid || model.contains_key(&pos),
            13 => false,
            _ => !was_empty,
        };
        assert_eq!(chunk.is_dirty(), was_dirty || result.is_ok() && is_write);
        assert_eq!((chunk.len(), chunk.is_empty()), (model.len(), model.is_empty()));
        assert_eq!(chunk.solids().collect::<BTreeMap<_, _>>(), model);
        let around = written.with_border(1);
        for pos in [pos, written.min, written.max, around.min, around.max, dice.pos(bounds)] {
            let expected = bounds.contains(pos).then(|| *model.get(&pos).unwrap_or(&air));
            assert_eq!((chunk.get(pos), Cells::get(&chunk, pos)), (expected, expected));
            assert_eq!(chunk.may_contain(pos), written.contains(pos));
            let index = SparseChunk::<S, EDGE>::linear_index(pos);
            assert_eq!(index.and_then(SparseChunk::<S, EDGE>::position), expected.map(|_| pos));
        }
    }
}
