//! Cost follows the change: the bytes of RAM and of a save, and the reads of the base.

use std::cell::Cell;

use pocketvox::world::{Base, Generator, Scratch};
use pocketvox::{Block, Cells, Chunk10, Pos, Record, Region, World, budget, grid, save};

use crate::budget::{assert_documented, grouped};
use crate::models::io::written;
use crate::workloads::{LAND, houses_and_tunnels, land, scattered};

struct Costs {
    changed: usize,
    /// With the buckets and the reserve, as the sets left it.
    ram: usize,
    save: usize,
}

fn play<const EDGE: usize>(sets: &[(Pos, Block)]) -> Costs {
    let reads = Cell::new(0);
    let base = Generator::new(1, |pos| {
        reads.set(reads.get() + 1);
        land(pos)
    });
    let window = grid::chunks_covering::<EDGE>(LAND);
    let (mut buffer, scratch) = (vec![0; 1 << 21], &mut Scratch::new());
    let mut world = World::<_, _, EDGE>::with_window(base, &mut buffer[..], window).unwrap();
    for &(pos, block) in sets {
        world.set(pos, block).unwrap();
        assert!(reads.replace(0) == 1, "the set of {pos:?}");
    }
    let mut changes: std::collections::BTreeMap<_, _> = sets.iter().copied().collect();
    changes.retain(|&pos, block| *block != land(pos));
    let ram = world.used_bytes();

    let file = written(|pipe| save::write(&world, &[], pipe, scratch));
    save::load(&mut world, &file[..], scratch).unwrap();
    assert_eq!(reads.get(), 0);
    assert!(world.used_bytes() <= ram);
    assert!(
        sets.iter()
            .all(|(pos, _)| world.get(*pos) == changes.get(pos).copied().or(Some(land(*pos))))
    );
    world.compact();
    let chunks = window.positions().filter(|&chunk| world.is_changed(chunk) == Some(true)).count();
    assert!(
        world.used_bytes() - world.reserve_bytes()
            <= budget::changed_cells::<Block>(changes.len(), chunks)
    );
    Costs { changed: changes.len(), ram, save: file.len() }
}

#[test]
fn play_over_a_generator_has_the_documented_costs() {
    let (built, scattered) = (houses_and_tunnels(), scattered());
    // With the most RAM, and the length of the same save in version 1.
    let rows = [
        ("Houses and tunnels, edge 16", play::<16>(&built), 28_500, 27_187),
        ("Houses and tunnels, edge 10", play::<10>(&built), 31_000, 20_503),
        ("Scattered, edge 16", play::<16>(&scattered), 24_000, 9090),
        ("Scattered, edge 10", play::<10>(&scattered), 32_000, 9628),
    ];
    let rows = rows.map(|(name, Costs { changed, ram, save }, most, version_1)| {
        let for_each = ram as f64 / changed as f64;
        assert!(ram <= most && save <= version_1 + version_1 / 10, "{name}: {ram}, {save}");
        let [changed, ram, save] = [changed, ram, save].map(grouped);
        format!("| {name} | {changed} | {ram} | {for_each:.1} | {save} |")
    });
    assert_documented(&rows);
}

/// A chunk with many records, which counts how often it is asked for one.
struct Archive {
    records: usize,
    reads: Cell<usize>,
}

impl Cells for Archive {
    type Voxel = Block;

    fn bounds(&self) -> Region {
        Region::sized([0; 3], [10; 3])
    }

    fn get(&self, _: Pos) -> Option<Block> {
        Some(Block::AIR)
    }
}

fn nth_record(number: usize, payload: &[u8]) -> Record<'_> {
    Record {
        pos: grid::position::<10>(number % 1000).unwrap(),
        kind: (number / 1000) as u16,
        payload,
    }
}

impl Base<10> for Archive {
    fn identity(&self) -> u32 {
        1
    }

    fn next_record(&self, _: Pos, cursor: &mut usize) -> Option<Record<'_>> {
        self.reads.set(self.reads.get() + 1);
        *cursor += 1;
        (*cursor <= self.records).then(|| nth_record(*cursor - 1, b"old"))
    }
}

#[test]
fn saving_and_loading_read_none_of_the_bases_records() {
    const RECORDS: usize = 10_000;
    let (base, scratch) = (&Archive { records: RECORDS, reads: 0.into() }, &mut Scratch::new());
    let mut buffer = vec![0; 1 << 19];
    let mut world = World::over(base, &mut buffer[..]).unwrap();
    let replaced = (0..RECORDS).map(|number| nth_record(number, [b"old", b"new"][number % 2]));
    for step in [0, 1] {
        match step {
            0 => world.set_record([5; 3], 3, b"one").unwrap(),
            _ => world.put_chunk([0; 3], &Chunk10::new(), replaced.clone()).unwrap(),
        }
        base.reads.set(0);
        let file = written(|pipe| save::write(&world, &[], pipe, scratch));
        save::load(&mut world, &file[..], scratch).unwrap();
        assert_eq!(base.reads.get(), 0);
        assert_eq!(world.records().count(), RECORDS);
    }
    assert!(world.records().eq(replaced));
}

#[test]
fn listing_changed_records_reads_the_bases_once_and_their_order_is_no_change() {
    const RECORDS: usize = 300;
    let base = &Archive { records: RECORDS, reads: 0.into() };
    let mut buffer = vec![0; 1 << 14];
    let mut world = World::over(base, &mut buffer[..]).unwrap();
    for number in (0..RECORDS).rev() {
        world.set_record(nth_record(number, b"").pos, 0, b"new").unwrap();
    }
    base.reads.set(0);
    assert_eq!(world.records().filter(|record| record.payload == b"new").count(), RECORDS);
    assert_eq!(base.reads.get(), RECORDS + 1);

    assert_eq!(world.is_changed([0; 3]), Some(true));
    let reversed = (0..RECORDS).rev().map(|number| nth_record(number, b"old"));
    world.put_chunk([0; 3], &Chunk10::new(), reversed).unwrap();
    assert_eq!(world.is_changed([0; 3]), Some(false));
}

#[test]
fn clearing_the_bases_records_reads_each_a_few_times() {
    const RECORDS: usize = 300;
    let base = &Archive { records: RECORDS, reads: 0.into() };
    let mut buffer = vec![0; 1 << 14];
    let mut world = World::over(base, &mut buffer[..]).unwrap();
    world.clear_records(world.bounds()).unwrap();
    assert!(base.reads.get() < 5 * RECORDS, "{}", base.reads.get());
    assert_eq!(world.records().count(), 0);
}

#[test]
fn a_chunk_of_many_values_is_saved_and_visited_without_the_base() {
    let reads = Cell::new(0);
    let base = Generator::new(1, |pos| {
        reads.set(reads.get() + 1);
        land(pos)
    });
    let (mut buffer, scratch) = (vec![0; 1 << 14], &mut Scratch::new());
    let mut world =
        World::<_, _, 16>::with_window(base, &mut buffer[..], Region::at([0; 3])).unwrap();
    let cells: Vec<_> =
        world.bounds().positions().step_by(13).zip((1000..1300).map(Block::from_raw)).collect();
    cells.iter().for_each(|&(pos, block)| world.set(pos, block).unwrap());
    let file = written(|pipe| save::write(&world, &[], pipe, scratch));
    save::load(&mut world, &file[..], scratch).unwrap();
    assert!(world.changed_cells([0; 3]).eq(cells));
    assert_eq!(reads.get(), 300, "one for each set");
}
