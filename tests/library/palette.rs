//! The faults that palette chunks are known for.

use pocketvox::{Block, Cells, Chunk10, Error, Fixed, PaletteChunk, Region, budget, grid};

use crate::models::io::written;
use crate::models::{Value, cells_of};

type Roomy<const EDGE: usize> = PaletteChunk<Block, EDGE, Fixed<4608>, Fixed<64>>;

fn cell(index: usize) -> [i32; 3] {
    grid::position::<10>(index).unwrap()
}

#[test]
fn the_bits_per_cell_follow_the_table() {
    let widths = [0, 1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65, 128, 129, 256, 257]
        .map(budget::bits_per_cell);
    assert_eq!(widths[1..17], [0, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8].map(Some));
    assert_eq!((widths[0], widths[17]), (None, None));
}

#[test]
fn a_full_palette_reuses_an_orphan_and_not_a_shared_entry() {
    let mut cells: Vec<_> =
        (0..1000).map(|index| Block::nth(if index < 16 { index } else { 7 })).collect();
    let mut chunk = Chunk10::from_slice(&cells).unwrap();
    assert_eq!(chunk.set(cell(500), Block::nth(99)), Err(Error::Full { needed: 666 }));
    assert!(!chunk.is_dirty());
    for (index, value) in [(3, 7), (500, 99), (4, 100)] {
        chunk.set(cell(index), Block::nth(value)).unwrap();
        cells[index] = Block::nth(value);
        assert_eq!(cells_of(&chunk), cells);
    }
}

#[test]
fn one_cell_takes_ten_thousand_different_values() {
    let mut chunk =
        PaletteChunk::<Block, 4, Fixed<{ budget::palette_chunk::<Block>(4, 2) }>>::new();
    for value in (1..=10_000).map(Block::nth) {
        chunk.set([1, 2, 3], value).unwrap();
        assert!(chunk.solids().eq([([1, 2, 3], value)]));
    }
}

#[test]
fn every_cell_survives_every_widening_and_the_257th_value_is_refused() {
    let stone = Block::nth(1000);
    let (mut chunk, mut cells) = (Roomy::<10>::uniform(stone), vec![stone; 1000]);
    for number in 0..255 {
        cells[999 - number] = Block::nth(number as u16);
        chunk.set(cell(999 - number), cells[999 - number]).unwrap();
        assert_eq!((cells_of(&chunk), chunk.palette_len()), (cells.clone(), number + 2));
    }
    assert_eq!(chunk.set(cell(0), Block::nth(2000)), Err(Error::TooManyValues { chunk: None }));
    assert_eq!(chunk.set(cell(999), Block::nth(2000)), Ok(()));
}

#[test]
fn slot_zero_need_not_be_air_and_erasing_makes_a_chunk_empty() {
    let mut cells = [Block::AIR; 1000];
    cells[0] = Block::nth(1);
    let mut chunk = Chunk10::from_slice(&cells).unwrap();
    assert_eq!(
        (chunk.solids().count(), chunk.is_empty(), chunk.air_around([1; 3])),
        (1, false, None)
    );
    chunk.set([0; 3], Block::AIR).unwrap();
    assert!(chunk.is_empty() && chunk.is_uniform() && chunk.palette_len() == 2);
}

#[test]
fn a_repeated_entry_survives_decoding_and_goes_with_growth_or_compaction() {
    for (third, distinct) in [(0, 2), (1, 2)] {
        let mut cells: Vec<_> = (0..1000).map(|index| Block::nth(index % 3)).collect();
        let mut file = written(|pipe| Chunk10::from_slice(&cells).unwrap().write_vch1(pipe));
        file[28..30].copy_from_slice(&Block::nth(third).raw().to_le_bytes());
        cells.iter_mut().skip(2).step_by(3).for_each(|cell| *cell = Block::nth(third));

        let mut chunk =
            PaletteChunk::<Block, 10, Fixed<{ budget::palette_chunk::<Block>(10, 3) }>>::new();
        chunk.read_vch1(&file[..]).unwrap();
        assert_eq!(written(|pipe| chunk.write_vch1(pipe)), file);
        let mut compacted = chunk.clone();
        compacted.compact();
        assert_eq!((compacted.palette_len(), cells_of(&compacted)), (distinct, cells.clone()));
        chunk.set(cell(5), Block::nth(50)).unwrap();
        cells[5] = Block::nth(50);
        assert_eq!(cells_of(&chunk), cells);
    }
}

#[test]
fn every_width_unpacks_at_odd_and_even_edges_for_both_cell_types() {
    crate::models::widths::check_all();
}

#[test]
fn short_slices_long_payloads_and_far_origins_are_refused() {
    let (mut chunk, too_short) =
        (Roomy::<3>::uniform(Block::nth(1)), Err(Error::SliceTooShort { needed: 27 }));
    assert_eq!(
        (chunk.unpack(&mut [Block::AIR; 26]), chunk.load_slice(&[Block::AIR; 26])),
        (too_short, too_short)
    );
    assert_eq!(chunk.read_box(Region::sized([1; 3], [3; 3]), &mut []), too_short);
    assert_eq!(chunk.set_record([0; 3], 0, &[0; 65_536]), Err(pocketvox::Argument::Payload.into()));
    assert_eq!(chunk.load_from(&Chunk10::default(), [i32::MAX - 1; 3]), Err(Error::OutOfBounds));
    assert!(chunk == Roomy::<3>::uniform(Block::nth(1)) && !chunk.is_dirty());
}

#[test]
fn copies_are_equal_by_content_and_clearing_records_leaves_the_cells() {
    let mut chunk = Roomy::<3>::new();
    chunk.set([1; 3], Block::nth(1)).unwrap();
    chunk.set_record([1; 3], 4, b"chest").unwrap();
    let mut copy = chunk.try_clone().unwrap();
    assert!(copy == chunk && copy.is_dirty() && copy.used_bytes() == 8 + 4 + 13);
    copy.clear_records();
    assert!(
        copy != chunk && copy.record([1; 3], 4).is_none() && cells_of(&copy) == cells_of(&chunk)
    );
    assert_eq!(
        format!("{copy:?}"),
        "PaletteChunk { edge: 3, palette_len: 2, used_bytes: 12, dirty: true, .. }"
    );
}

#[cfg(feature = "alloc")]
#[test]
fn a_growing_chunk_gives_its_heap_back() {
    let mut chunk = pocketvox::GrowingChunk::<Block, 10>::new();
    let empty = chunk.reserved_bytes();
    (0..200).for_each(|index| chunk.set(cell(index), Block::nth(index as u16)).unwrap());
    assert!(chunk.reserved_bytes() >= empty + 1400);
    chunk.fill_box(Region::new([2, 0, 0], [9; 3]), Block::AIR).unwrap();
    let cells = cells_of(&chunk);
    chunk.compact();
    assert_eq!(
        (chunk.reserved_bytes(), cells_of(&chunk)),
        (empty + budget::palette_chunk::<Block>(10, 40), cells)
    );
}

#[cfg(feature = "alloc")]
#[test]
fn a_growing_chunk_of_many_values_stores_what_a_fixed_one_does() {
    let mut cells: Vec<_> = (0..1000).map(|index| Block::nth(index % 200)).collect();
    let mut growing = pocketvox::GrowingChunk::<Block, 10>::from_slice(&cells).unwrap();
    let mut fixed = PaletteChunk::<Block, 10, Fixed<1512>>::from_slice(&cells).unwrap();
    for step in 0..6000 {
        // The values drift, so the palette fills up and is renumbered again and again.
        let (index, value) = (step * 7 % 1000, Block::nth((step / 25 + step * 13 % 190) as u16));
        cells[index] = value;
        growing.set(cell(index), value).unwrap();
        fixed.set(cell(index), value).unwrap();
        assert_eq!(growing.used_bytes(), fixed.used_bytes());
        if step % 100 == 99 {
            assert_eq!(cells_of(&growing), cells);
            let file = written(|pipe| fixed.write_vch1(pipe));
            assert_eq!(written(|pipe| growing.write_vch1(pipe)), file);
        }
    }
}

#[cfg(feature = "alloc")]
#[test]
fn a_growing_chunk_takes_the_first_of_two_equal_entries_whatever_it_held_before() {
    let cells: Vec<_> = (0..1000).map(|index| Block::nth(index % 200)).collect();
    let mut growing = pocketvox::GrowingChunk::<Block, 10>::from_slice(&cells).unwrap();
    growing.set(cell(150), Block::nth(150)).unwrap();
    let mut file = written(|pipe| growing.write_vch1(pipe));
    // Entry 2 now repeats entry 150.
    file[28..30].copy_from_slice(&Block::nth(150).raw().to_le_bytes());

    let mut fixed = PaletteChunk::<Block, 10, Fixed<1512>>::new();
    growing.read_vch1(&file[..]).unwrap();
    fixed.read_vch1(&file[..]).unwrap();
    growing.set(cell(7), Block::nth(150)).unwrap();
    fixed.set(cell(7), Block::nth(150)).unwrap();
    assert_eq!(written(|pipe| growing.write_vch1(pipe)), written(|pipe| fixed.write_vch1(pipe)));
}
