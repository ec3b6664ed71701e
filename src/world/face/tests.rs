//! Tests of what a world answers through interfaces that are not public.

use crate::buffer::Fixed;
use crate::cells::Mask;
use crate::grid::{self, Pos, Region};
use crate::voxel::Block;
use crate::world::{Air, Base, Generator, Scratch, World};

fn noise([x, y, z]: Pos, values: i32) -> Block {
    Block::from_raw((x * 7 + y * y * 3 + z * 11 + x * z).rem_euclid(values) as u16)
}

/// Chunks in every form: untouched, lists, boxes with and without gaps, whole, and cached.
fn check(base: impl Base<6, Voxel = Block>) {
    let window = Region::sized([-2, -1, -1], [5, 2, 2]);
    let mut world = World::with_window(base, Fixed::<16_384>::new(), window).unwrap();
    let mut state = 1u32;
    let mut random = |limit: u32| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((state >> 16) % limit) as i32
    };
    for step in 0..300 {
        let mut region = || {
            let min = grid::add([-14, -7, -7], [random(30), random(12), random(12)]);
            Region::sized(min, [1 + random(32), 1 + random(8), 1 + random(8)].map(|n| n as u32))
        };
        let (cells, read) = (region().intersection(world.bounds()), region());
        let (chunk, values) = (grid::split::<6>(cells.min).0, [2, 3, 9, 30, 70][step % 5]);
        let source = Generator::new(0, |pos| noise(pos, values));
        match random(7) {
            _ if cells.is_empty() => Ok(()),
            0 => world.fill_box(cells, noise(cells.min, 3)),
            1 => world.paste(&source, cells, cells.min),
            2 => world.put_chunk(chunk, &source, []),
            3 => world.cache_chunk(chunk, &mut Scratch::new()).map(drop),
            4 => world.revert_chunk(chunk).map(drop),
            _ => world.set(cells.max, noise(cells.min, 5)),
        }
        .unwrap();
        let few = 1u64 << random(9) | 1 << random(9);
        let chosen = [few, !few, few * 0x3579_BDF1][step % 3];
        let test = |block: Block| chosen >> (block.raw() % 64) & 1 == 1;
        let mut rows = [u32::MAX; 64];
        Mask::read(&world, &read, &test, &mut rows);
        for (number, pos) in read.positions().enumerate() {
            let bit = rows[number / read.width()] >> (number % read.width()) & 1;
            assert_eq!(bit == 1, world.get(pos).is_some_and(test), "{pos:?} at step {step}");
        }
    }
}

#[test]
fn a_mask_equals_testing_each_cell_over_air_and_over_a_base() {
    check(Air::new());
    check(Generator::new(0, |pos| noise(pos, 4)));
}
