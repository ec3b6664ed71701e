//! A world against a flat array of all its cells, loaded whole and over a base, and a level in ROM
//! against a world.

use std::hint::black_box;
use std::time::Instant;

use pocketvox::level::{self, Extras};
use pocketvox::world::{Base, Generator};
use pocketvox::{Block, Cells, Flat, Pos, Region, Voxel, World, grid};

use crate::inputs::{Level, Random, block, hills, levels};
use crate::race::{NO_GOAL, Table, Times, race};

const QUERIES: usize = 1 << 17;
const EDITS: usize = 2000;
const WINDOW: Region = Region::new([0; 3], [9; 3]);

fn flat_index([x, y, z]: Pos) -> usize {
    (x + 100 * y + 10_000 * z) as usize
}

fn sum(queries: &[Pos], get: impl Fn(Pos) -> Option<Block>) -> u64 {
    queries.iter().map(|&pos| get(pos).map_or(0, |block| u64::from(block.raw()))).sum()
}

/// Random cells of the chunks that hold anything.
fn solid_queries(cells: &impl Cells) -> Vec<Pos> {
    let is_solid = |&chunk: &Pos| {
        let mut all = grid::chunk_cells::<10>(chunk).into_iter().flatten();
        all.any(|pos| cells.get(pos).is_some_and(|cell| cell != Voxel::AIR))
    };
    let solid: Vec<_> = WINDOW.positions().filter(is_solid).collect();
    let mut random = Random(3);
    (0..QUERIES)
        .map(|_| solid[random.below(solid.len())].map(|n| 10 * n + random.below(10) as i32))
        .collect()
}

/// Scattered sets in a new world over a base, and then reads of that world.
fn over_base(table: &mut Table, name: &str, base: &impl Base<10, Voxel = Block>) {
    let queries = solid_queries(base);
    let edits: Vec<_> =
        queries.iter().zip(0..EDITS).map(|(&pos, number)| (pos, block(number % 4))).collect();
    let (mut buffer, mut flat) = (vec![0; 1 << 20], vec![Block::AIR; 1_000_000]);
    base.read_box(Region::sized([0; 3], [100; 3]), &mut flat).expect("it has that size");
    let mut world =
        World::with_window(base, &mut buffer[..], WINDOW).expect("the buffer is large enough");
    let times = race(
        &mut || {
            world.reset(WINDOW).expect("the buffer is large enough");
            edits.iter().for_each(|&(pos, block)| world.set(pos, block).expect("there is room"));
            sum(&queries[..8], |pos| world.get(pos))
        },
        [&mut || {
            edits.iter().for_each(|&(pos, block)| flat[flat_index(pos)] = block);
            sum(&queries[..8], |pos| black_box(&flat).get(flat_index(pos)).copied())
        }],
    );
    table.add(&format!("world set, over {name}"), "flat array", NO_GOAL, [times.per(EDITS, EDITS)]);

    let from_flat = &mut || sum(&queries, |pos| flat.get(flat_index(pos)).copied());
    let times = race(&mut || sum(&queries, |pos| world.get(pos)), [from_flat]);
    table.add(
        &format!("world get, over {name}"),
        "flat array",
        NO_GOAL,
        [times.per(QUERIES, QUERIES)],
    );

    let corners: Vec<_> = queries[..64].iter().map(|pos| pos.map(|n| n - n % 10)).collect();
    let (flat, cubes) =
        (Flat::new(world.bounds(), &flat).expect("it has that size"), corners.len());
    let times = race(&mut || read_cubes(&world, &corners), [&mut || read_cubes(&flat, &corners)]);
    table.add(
        &format!("world read a chunk, over {name}"),
        "flat array",
        NO_GOAL,
        [times.per(cubes, cubes)],
    );
}

fn read_cubes(source: &impl Cells<Voxel = Block>, corners: &[Pos]) -> u64 {
    let mut cells = [Block::AIR; 1000];
    let read = |(number, &corner): (usize, &Pos)| {
        source.read_box(Region::sized(corner, [10; 3]), &mut cells).expect("it has that size");
        u64::from(black_box(&cells)[number * 15].raw())
    };
    corners.iter().enumerate().map(read).sum()
}

fn gets(table: &mut Table, name: &str, world: &Level) {
    let queries = solid_queries(world);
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
    over_base(table, name, &level);
}

/// Sets these cells one by one in a buffer that is `spare` percent larger than they need.
fn builder(cells: &[(Pos, Block)], window: Region, spare: usize) -> impl FnMut() -> u64 {
    let mut sized = World::<_, _, 10>::over_air(Vec::new(), window).expect("there is memory");
    cells.iter().for_each(|&(pos, block)| sized.set(pos, block).expect("there is memory"));
    sized.compact();
    let mut buffer = vec![0; sized.used_bytes() * (100 + spare) / 100];
    move || {
        let mut world = World::<_, _, 10>::over_air(&mut buffer[..], window)
            .expect("the buffer is large enough");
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

/// The longest of many scattered sets in a world of this many chunks, with a tenth of its buffer free.
/// Each set's time is its least in five runs, so that what the machine does besides is left out.
fn worst_set(chunks: [u32; 3], kib: usize) -> f64 {
    const SETS: usize = 100_000;
    let window = Region::sized([0; 3], chunks);
    let mut full = World::<_, _, 10>::over_air(Vec::new(), window).expect("there is memory");
    for (chunk, number) in window.positions().zip(0..) {
        let cells = grid::chunk_cells::<10>([0; 3]).expect("it is in range");
        let rock: Vec<_> =
            (0..1000).map(|cell| block(1 + (cell * 7 + number) % (2 + number % 7))).collect();
        full.put_chunk(chunk, &Flat::new(cells, &rock).expect("it has that size"), [])
            .expect("there is memory");
    }
    full.compact();
    let (mut buffer, mut least) = (vec![0; full.used_bytes() * 5 / 4], vec![f64::INFINITY; SETS]);
    assert!((buffer.len() / 1024).abs_diff(kib) <= kib / 32, "{} KiB", buffer.len() / 1024);
    let tenth = buffer.len() / 10;
    for _ in 0..5 {
        let mut world = World::<_, _, 10>::over_air(&mut buffer[..], window)
            .expect("the buffer is large enough");
        world.copy_from(&full, full.bounds(), [0; 3]).expect("there is room");
        let mut random = Random(6);
        for least in &mut least {
            let pos = chunks.map(|len| random.below(10 * len as usize) as i32);
            let (value, start) = (block(random.below(20)), Instant::now());
            world.set(pos, value).expect("there is room");
            *least = least.min(start.elapsed().as_secs_f64());
            // A chunk goes back to what it was whenever the buffer comes near the limit.
            while world.free_bytes() < tenth + 1024 {
                let chunk = chunks.map(|len| random.below(len as usize) as i32);
                let cells = grid::chunk_cells::<10>(chunk).expect("it is in range");
                world.copy_from(&full, cells, cells.min).expect("there is room");
            }
        }
    }
    least.into_iter().fold(0.0, f64::max)
}

pub(crate) fn run(table: &mut Table) {
    for (name, world) in levels() {
        gets(table, name, &world);
        builds(table, name, &world);
    }
    over_base(table, "a generator", &Generator::new(0, hills));
    let times = Times { ours: worst_set([36, 37, 37], 16 << 10), peer: worst_set([9, 3, 9], 81) };
    table.add("worst set, 16 MiB world", "the same in 81 KiB", 1.0 / 3.0, [times]);
}
