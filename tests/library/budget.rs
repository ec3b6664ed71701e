//! `memory-budget.md` against the code, and the code's sizes against the real types.

use pocketvox::mesh::Mesher;
use pocketvox::sparse::{Inline, SparseChunk, VoxelStore};
use pocketvox::world::Scratch;
use pocketvox::{Block, Cells, Chunk10, Chunk16, Fixed, Flat, PaletteChunk, Region, budget};

use crate::models::{Packed, Value};

const PAGE: &str = include_str!("../../memory-budget.md");
const EDGES: [usize; 4] = [8, 10, 16, 32];

pub fn grouped(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// The page has these rows, and their table has none after them.
pub fn assert_documented(rows: &[String]) {
    let table = rows.join("\n") + "\n\n";
    assert!(
        PAGE.replace('\r', "").contains(&format!("--:|\n{table}")),
        "memory-budget.md should have:\n{table}"
    );
}

fn row(cells: impl IntoIterator<Item = String>) -> String {
    format!("| {} |", cells.into_iter().collect::<Vec<_>>().join(" | "))
}

fn whole_chunk<V: Value>(edge: usize, values: usize) -> usize {
    budget::fixed_chunk::<V>(budget::palette_chunk::<V>(edge, values), 0)
}

#[test]
fn the_palette_table_matches_the_code() {
    let cost = |edge: usize, values| {
        format!(
            "{} ({:.2})",
            grouped(whole_chunk::<Block>(edge, values)),
            whole_chunk::<Block>(edge, values) as f64 / edge.pow(3) as f64
        )
    };
    let line = |values: usize| {
        row([values.to_string(), budget::bits_per_cell(values).unwrap().to_string()]
            .into_iter()
            .chain(EDGES.map(|edge| cost(edge, values))))
    };
    assert_documented(&[1, 2, 4, 8, 16, 32, 64, 128, 256].map(line));
}

#[test]
fn the_store_table_matches_the_code() {
    let line = |voxels: usize| {
        let (store, chunk) =
            (budget::store::<Packed, u16>(voxels), budget::sparse_chunk::<Packed, u16>(voxels));
        let rival = (1..=256)
            .take_while(|&values| whole_chunk::<Packed>(16, values) <= chunk)
            .last()
            .unwrap();
        row([
            grouped(voxels),
            grouped(budget::store_slots(voxels)),
            grouped(store),
            format!("{:.2}", store as f64 / voxels as f64),
            grouped(chunk),
            rival.to_string(),
        ])
    };
    assert_documented(&[48, 96, 192, 384, 768].map(line));
    assert!(budget::store::<Packed, u16>(768) as f64 / 768.0 <= 8.3);
}

#[cfg(feature = "alloc")]
#[test]
fn a_growing_store_averages_what_the_page_says() {
    let mut store = VoxelStore::<pocketvox::sparse::Growing<Packed>>::new();
    let costs = (1..=3072).map(|count| {
        store.set(count, Packed::nth(1)).unwrap();
        store.reserved_bytes() as f64 / f64::from(count)
    });
    let mean = costs.collect::<Vec<_>>()[63..].iter().sum::<f64>() / 3009.0;
    assert!(
        mean <= 11.5 && (usize::BITS < 64 || PAGE.contains(&format!("averages {mean:.1} bytes"))),
        "{mean}"
    );
}

#[test]
fn the_world_and_scratch_table_matches_the_code() {
    let line = |name: &str, size: &dyn Fn(usize) -> usize| {
        row([name.to_owned()].into_iter().chain(EDGES.map(|edge| grouped(size(edge)))))
    };
    assert_documented(&[
        line("A chunk of one value", &|edge| budget::world_chunk::<Block>([edge; 3], 1, 0)),
        line("A floor of 4 values, 2 cells thick", &|edge| {
            budget::world_chunk::<Block>([edge, 2, edge], 4, 0)
        }),
        line("A whole chunk of 16 values, and the reserve for it", &|edge| {
            budget::world_reserve::<Block>(edge, 16)
        }),
        line("`Scratch`", &budget::scratch::<Block>),
        line("`Mesher`", &budget::mesher::<Block>),
    ]);
    assert!(PAGE.contains(&format!("empty save takes {} bytes", budget::empty_save(0))));
}

#[test]
fn the_formulas_give_the_sizes_of_the_real_types() {
    assert_eq!(
        [size_of::<Chunk10>(), Chunk16::new().reserved_bytes()],
        [whole_chunk::<Block>(10, 16), whole_chunk::<Block>(16, 16)]
    );
    assert_eq!([size_of::<Chunk10>(), size_of::<Chunk16>()], [556, 2100]);
    assert_eq!(
        size_of::<PaletteChunk<Packed, 3, Fixed<13>, Fixed<{ budget::records(2, 1) }>>>(),
        budget::fixed_chunk::<Packed>(13, 17)
    );
    assert_eq!(size_of::<VoxelStore<Inline<Packed, 1024>>>(), budget::store::<Packed, u16>(768));
    assert_eq!(
        SparseChunk::<Inline<Block, 2, u32>>::new([0; 3]).reserved_bytes(),
        budget::sparse_chunk::<Block, u32>(1)
    );
    assert_eq!(
        [size_of::<Scratch<Block, 10>>(), size_of::<Scratch<Packed, 7>>()],
        [budget::scratch::<Block>(10), budget::scratch::<Packed>(7)]
    );
    assert_eq!(
        [size_of::<Mesher<Block, 7>>(), size_of::<Mesher<Packed, 16>>()],
        [budget::mesher::<Block>(7), budget::mesher::<Packed>(16)]
    );
}

#[test]
fn arguments_out_of_range_give_a_size_that_no_buffer_has() {
    let chunks = [
        budget::palette_chunk::<Block>(0, 2),
        budget::palette_chunk::<Block>(266, 2),
        budget::palette_chunk::<Block>(10, 257),
    ];
    let worlds = [
        budget::world_chunk::<Block>([33, 1, 1], 1, 0),
        budget::world_chunk::<Block>([1; 3], 2, 0),
        budget::scratch::<Block>(33),
    ];
    let others = [
        budget::mesher::<Block>(0),
        budget::world_reserve::<Block>(33, 2),
        budget::store::<Block, u16>(usize::MAX),
    ];
    assert_eq!([chunks, worlds, others], [[usize::MAX; 3]; 3]);
}

#[test]
fn entropy_is_that_of_the_value_counts() {
    let entropy = |value: fn(u16) -> u16| {
        let cells: Vec<_> = (0..512).map(|index| Block::nth(value(index))).collect();
        let flat = Flat::new(Region::sized([0; 3], [8; 3]), &cells).unwrap();
        budget::entropy(&flat, flat.bounds().with_border(2))
    };
    assert_eq!(
        [entropy(|_| 3), entropy(|n| n % 2), entropy(|n| (n % 4).min(2)), entropy(|n| n % 128)],
        [0.0, 1.0, 1.5, 7.0]
    );
}
