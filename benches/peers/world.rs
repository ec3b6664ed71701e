//! A world against a flat array of all its cells, and a level in ROM against a world.

use std::hint::black_box;

use pocketvox::level::{self, Extras};
use pocketvox::{Block, Cells, Pos, Region, World, grid};

use crate::inputs::{Level, Random, levels};
use crate::race::{Table, race};

const QUERIES: usize = 1 << 17;

fn flat_index([x, y, z]: Pos) -> usize {
    (x + 100 * y + 10_000 * z) as usize
}

fn sum(queries: &[Pos], get: impl Fn(Pos) -> Option<Block>) -> u64 {
    queries.iter().map(|&pos| get(pos).map_or(0, |block| u64::from(block.raw()))).sum()
}

fn gets(table: &mut Table, name: &str, world: &Level) {
    let solid: Vec<_> =
        world.window().positions().filter(|&chunk| world.chunk_bytes(chunk) != Some(0)).collect();
    let mut random = Random(3);
    let queries: Vec<_> = (0..QUERIES)
        .map(|_| solid[random.below(solid.len())].map(|n| 10 * n + random.below(10) as i32))
        .collect();
    let mut flat = vec![Block::AIR; 1_000_000];
    world.read_box(world.bounds(), &mut flat).expect("the level is 100³");
    let from_world = &mut || sum(&queries, |pos| world.get(pos));
    let times = race(from_world, [&mut || sum(&queries, |pos| flat.get(flat_index(pos)).copied())]);
    table.add(
        &format!("world get, {name}"),
        "flat array",
        1.0 / 6.0,
        [times.per(QUERIES, QUERIES)],
    );

    let rom = level::write(world, &Extras::default()).expect("there is memory");
    let level = level::Level::<Block, 10>::open(&rom).expect("it was just written");
    let times = race(&mut || sum(&queries, |pos| level.get(pos)), [from_world]);
    table.add(
        &format!(".pvx get, {name}"),
        "loaded world",
        1.0 / 2.5,
        [times.per(QUERIES, QUERIES)],
    );
}

/// Sets these cells one by one in a buffer that is `spare` percent larger than they need.
fn builder(cells: &[(Pos, Block)], window: Region, spare: usize) -> impl FnMut() -> u64 {
    let mut sized = World::<_, _, 10>::over_air(Vec::new(), window).expect("there is memory");
    cells.iter().for_each(|&(pos, block)| sized.set(pos, block).expect("there is memory"));
    sized.compact();
    let mut buffer = vec![0; sized.used_bytes() * (100 + spare) / 100];
    move || {
        let mut world =
            World::<_, _, 10>::over_air(&mut buffer[..], window).expect("the directory fits");
        let refused = cells.iter().filter(|&&(pos, block)| world.set(pos, block).is_err()).count();
        assert_eq!(refused, 0, "a half-built level did not fit");
        black_box(&world).get(cells[0].0).is_some_and(|block| block == cells[0].1).into()
    }
}

fn builds(table: &mut Table, name: &str, world: &Level) {
    // The level alone, and ten times side by side.
    let [once, tenfold] = [1, 10].map(|copies| {
        let moved = |copy: i32| {
            world.solids().map(move |([x, y, z], block)| ([x + 100 * copy, y, z], block))
        };
        let mut cells: Vec<_> = (0..copies).flat_map(moved).collect();
        cells.sort_by_key(|&([x, y, z], _)| [z, y, x]);
        (
            grid::chunks_covering::<10>(Region::sized([0; 3], [100 * copies as u32, 100, 100])),
            [cells.clone(), Random(4).shuffled(cells)],
        )
    });
    for (index, order, spare) in [(0, "scan", 25), (1, "random", 25), (0, "scan", 5)] {
        let (few, many) = (&once.1[index], &tenfold.1[index]);
        let mut small = builder(few, once.0, spare);
        if spare == 25 {
            let mut flat = vec![Block::AIR; 1_000_000];
            let times = race(
                &mut small,
                [&mut || {
                    few.iter().for_each(|&(pos, block)| flat[flat_index(pos)] = block);
                    (black_box(&flat)[flat_index(few[0].0)] == few[0].1).into()
                }],
            );
            table.add(
                &format!("world build, {order} order, {name}"),
                "flat array",
                1.0 / 120.0,
                [times.per(few.len(), few.len())],
            );
        }
        let times =
            race(&mut builder(many, tenfold.0, spare), [&mut small]).per(many.len(), few.len());
        table.add(
            &format!("tenfold build, {order} order, {spare}% spare, {name}"),
            "the level once",
            0.5,
            [times],
        );
    }
}

pub(crate) fn run(table: &mut Table) {
    for (name, world) in levels() {
        gets(table, name, &world);
        builds(table, name, &world);
    }
}
