//! Seeded numbers, generated terrain, and the levels to measure on.

use pocketvox::codec::{Cursor, VwrReader};
use pocketvox::world::{Air, Scratch, Step};
use pocketvox::{Block, Pos, Region, World};

pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn below(&mut self, limit: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * limit as u64) >> 32) as usize
    }

    pub(crate) fn shuffled<T>(&mut self, mut items: Vec<T>) -> Vec<T> {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
        items
    }
}

pub(crate) fn block(kind: usize) -> Block {
    Block::from_raw(kind as u16 * 16)
}

/// How far below the surface of some hills a cell lies. The hills reach from 5 to 11.
pub(crate) fn depth([x, y, z]: Pos) -> i32 {
    (8.5 + 2.0 * (x as f32 * 0.4).sin() + 1.5 * (z as f32 * 0.3 + 1.0).cos()) as i32 - y
}

/// Grass, dirt and stone under air.
pub(crate) fn hills(pos: Pos) -> Block {
    block(match depth(pos) {
        ..0 => 0,
        0 => 1,
        1..3 => 2,
        _ => 3,
    })
}

/// A chunk of hills with exactly this many values: those past the fourth are scattered ores.
pub(crate) fn terrain(edge: usize, values: usize) -> Vec<Block> {
    let positions = Region::sized([0, (16 - edge as i32) / 2, 0], [edge as u32; 3]).positions();
    let mut cells: Vec<_> = positions.map(|pos| hills(pos).min(block(values - 1))).collect();
    let solid = Random(5).shuffled(
        (0..cells.len())
            .filter(|&cell| cells[cell] == block(3) || cells[cell] == block(2))
            .collect(),
    );
    for (number, &cell) in
        solid.iter().take(values.max(solid.len() / 8)).enumerate().filter(|_| values > 4)
    {
        cells[cell] = block(4 + number % (values - 4));
    }
    cells
}

pub(crate) type Level = World<Air<Block>, Vec<u8>, 10>;

/// The demo level, and two real ones if `POCKETVOX_CORPUS` is set.
pub(crate) fn levels() -> Vec<(&'static str, Level)> {
    let mut levels = vec![("demo", crate::demo::world().expect("the demo level builds"))];
    let Some(corpus) = std::env::var_os("POCKETVOX_CORPUS") else { return levels };
    for name in ["world031", "world044"] {
        let file = std::fs::read(std::path::Path::new(&corpus).join(format!("levels/{name}.vwr")))
            .expect("the corpus has it");
        let (mut seen, mut world) = ([0; 125], World::new(Air::new(), Vec::new()));
        let mut reader = VwrReader::open(Cursor::new(&file), &mut seen).expect("it is valid");
        assert_eq!(world.load_vwr(&mut reader, usize::MAX, &mut Scratch::new()), Ok(Step::Done));
        world.compact();
        levels.push((name, world));
    }
    levels
}
